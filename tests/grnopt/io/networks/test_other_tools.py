"""Our files, as BoolNet and AEON read them."""

import shutil
import subprocess

import pytest

from grnopt import Network, Rule, datasets, random_network, read_network
from grnopt.io.networks.names import stand_ins
from networks import AWKWARD, all_states, arbitrary_network

# BoolNet holds a gene with a constant rule at that value, which would shrink the basins.
R_SCRIPT = """
if (!requireNamespace("BoolNet", quietly = TRUE)) quit(status = 77)
for (path in commandArgs(TRUE)) {
  network <- if (endsWith(path, "sbml")) BoolNet::loadSBML(path) else BoolNet::loadNetwork(path)
  network$fixed[] <- -1
  found <- BoolNet::getAttractors(network)
  for (i in seq_along(found$attractors)) {
    states <- apply(BoolNet::getAttractorSequence(found, i), 1, paste, collapse = "")
    cat(path, found$attractors[[i]]$basinSize, sort(states), "\n")
  }
}
"""


def own_networks():
    awkward = [arbitrary_network(seed, AWKWARD[seed * 12 :][:12], size=12) for seed in range(3)]
    timed = Network(random_network(11, 3, "bnp").rules | {"I": Rule.input("I")}, rates=0.5)
    return [datasets.cell_cycle(), timed, *awkward[1:], awkward[0].with_rates(0.3)]


def check_with_boolnet(networks, folder):
    if not shutil.which("Rscript"):
        pytest.skip("R is not installed")
    expected, names = set(), []
    for i, network in enumerate(networks):
        for name in f"{i}.bnet", f"{i}.sbml":
            network.write(folder / name)
            names.append(name)
            for attractor in network.attractors():
                states = sorted("".join(map(str, state)) for state in attractor)
                expected.add((name, str(attractor.basin), *states))
    (folder / "attractors.R").write_text(R_SCRIPT)
    run = subprocess.run(
        ["Rscript", "attractors.R", *names], cwd=folder, capture_output=True, text=True
    )
    if run.returncode == 77:
        pytest.skip("BoolNet is not installed")
    assert run.returncode == 0, run.stderr
    assert {tuple(line.split()) for line in run.stdout.splitlines()} == expected


def test_boolnet_finds_the_same_attractors(tmp_path):
    check_with_boolnet(own_networks(), tmp_path)


def test_boolnet_finds_the_same_attractors_in_published_models(shared, tmp_path):
    networks = map(read_network, sorted((shared / "models").glob("*net")))
    check_with_boolnet([network for network in networks if len(network.genes) <= 12], tmp_path)


@pytest.mark.parametrize("network", own_networks(), ids=range(5))
def test_aeon_reads_the_same_rules(tmp_path, network):
    aeon = pytest.importorskip("biodivine_aeon")
    network.write(tmp_path / "n.bnet")
    network.write(tmp_path / "n.sbml")
    theirs, ids = aeon.BooleanNetwork.from_file(str(tmp_path / "n.bnet")), stand_ins(network.genes)
    assert sorted(theirs.variable_names()) == sorted(ids.values())
    states = all_states(len(ids))[::37]
    for column, id_ in enumerate(ids.values()):
        function = theirs.get_update_function(id_).as_expression()
        values = [function(dict(zip(ids.values(), map(bool, s), strict=True))) for s in states]
        assert values == network.step(states)[:, column].tolist()
    from_sbml = aeon.BooleanNetwork.from_file(str(tmp_path / "n.sbml"))
    assert from_sbml.regulation_count() == sum(sum(r.acts) for r in network.rules.values())
    for model in theirs, from_sbml:
        aeon.AsynchronousGraph(model)  # raises if an edge or its sign does not fit the rule
