"""Reading, writing, simulating and finding attractors, beside BoolNet where R has it.

Times are CPU seconds, the least of three runs; BoolNet's leave out the start of R.
"""

import argparse
import tempfile
from collections.abc import Callable, Iterator
from pathlib import Path

from measuring import boolnet, seconds

import grnopt

# One run of a slow call is enough; quick ones are repeated, since R's clock counts milliseconds.
R_PROGRAM = """
network <- loadNetwork("{path}")
network$fixed[] <- -1  # or genes with constant rules are left out of the state space
timed <- function(n) sum(system.time(for (i in 1:n) {call})[1:2]) / n
first <- timed(1)
cat(if (first > 2) first else min(replicate(3, timed(ceiling(0.1 / (first + 0.001))))))
"""

Task = tuple[str, Callable[[], object], Path, str]


def tasks(folder: Path, models: Path | None) -> Iterator[Task]:
    """Each task's label, grnopt's call, the network's file, and BoolNet's call."""

    def written(network: grnopt.Network) -> Path:
        network.write(path := folder / f"{len(list(folder.iterdir()))}.bnet")
        return path

    big = grnopt.random_network(1_000, 3, noise=0.05)
    bnet, sbml, out = written(big), folder / "big.sbml", folder / "out"
    big.write(sbml)
    for label, ours, theirs in [
        ("read .bnet", lambda: grnopt.read_network(bnet), f'loadNetwork("{bnet}")'),
        ("write .bnet", lambda: big.write(f"{out}.bnet"), f'saveNetwork(network, "{out}")'),
        ("read SBML", lambda: grnopt.read_network(sbml), f'loadSBML("{sbml}")'),
        ("write SBML", lambda: big.write(f"{out}.sbml"), f'toSBML(network, "{out}")'),
        (
            "simulate 10 x 30 states",
            lambda: big.simulate(30, 10),
            "generateTimeSeries(network, 10, 30)",
        ),
    ]:
        yield f"{label}, 1,000 genes", ours, bnet, theirs

    cases = {"cell cycle": grnopt.datasets.cell_cycle()}
    cases |= {f"random {n}": grnopt.random_network(n, 2) for n in (20, 24, 100)}
    if models:
        for name in "bbm055_rios_gonadal", "grieco_mapk":
            cases[name] = grnopt.read_network(models / f"{name}.bnet")
    for name, network in cases.items():
        exact = len(network.genes) <= 24
        label = f"{'exact' if exact else 'sampled'} attractors, {name}"
        options = "" if exact else ", startStates = 10000"
        yield label, network.attractors, written(network), f"getAttractors(network{options})"


def boolnet_seconds(path: Path, call: str) -> float:
    """NaN without R or BoolNet, or if the call fails."""
    printed = boolnet(R_PROGRAM.format(path=path, call=call))
    return float(printed.split()[-1] if printed else "nan")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, help="a folder with models/ in it")
    parser.add_argument("--no-peer", action="store_true", help="leave BoolNet out")
    args = parser.parse_args()
    print(f"{'':44}{'grnopt':>10}{'BoolNet':>10}{'ratio':>8}")
    with tempfile.TemporaryDirectory() as folder:
        for label, ours, path, call in tasks(Path(folder), args.data and args.data / "models"):
            ours()  # compiles and imports
            mine = seconds(ours)
            theirs = float("nan") if args.no_peer else boolnet_seconds(path, call)
            print(f"{label:44}{mine:10.4f}{theirs:10.4f}{theirs / mine:8.1f}", flush=True)


if __name__ == "__main__":
    main()
