"""Whatever grnopt writes of a network, with any gene names, it reads back the same."""

import numpy as np
import pandas as pd
import pytest

import grnopt
from grnopt.io.edges.rankings import write_ranking
from networks import AWKWARD, UNPRINTABLE, arbitrary_network

NAMES = [*AWKWARD, "# x", "#", "Total", "mean", "Cell size", "target", "regulator", "sign", "TF"]
NAMES += ["Gene1", "Gene2", "gene", "activates", "+", "-", "?", "-1", "0.5", "and1", "RegulonDB"]
NAMES += ["a", "a;b", "a, b, c", "a|b", "x y z w", '"q', "'", "Note:", "1,5", "```", "2", "3"]
SEEDS = range(60)

pytestmark = pytest.mark.filterwarnings("ignore:.*are read as different genes")


def network_of(seed):
    return arbitrary_network(seed, NAMES, size=[1, 2, 3, 5, 12][seed % 5])


def rows(table):
    return sorted(table.fillna(0).to_numpy().tolist())


@pytest.mark.parametrize("suffix", [".csv", ".tsv", ".sif"])
def test_edges(tmp_path, suffix):
    for network in map(network_of, SEEDS):
        network.write(path := tmp_path / f"edges{suffix}")
        back = grnopt.read_edges(path)
        assert rows(back) == rows(network.edges), path.read_text()
        assert grnopt.read_prior(path) == grnopt.Prior.from_frame(network.edges)
        assert suffix != ".sif" or set(back.attrs["genes"]) == set(network.genes)


@pytest.mark.parametrize("suffix", [".bnet", ".sbml", ".graphml"])
def test_rules(tmp_path, suffix):
    for network in map(network_of, SEEDS):
        network.write(path := tmp_path / f"network{suffix}")
        assert grnopt.read_network(path, network.noise) == network


@pytest.mark.parametrize(
    ("name", "form"), [("r.csv", "csv"), ("r.tsv", "csv"), ("r.txt", "dream"), ("r.csv", "beeline")]
)
def test_rankings(tmp_path, name, form):
    for seed in SEEDS:
        rng, genes = np.random.default_rng(seed), network_of(seed).genes
        pairs = [(a, b) for a in genes for b in genes]
        table = pd.DataFrame([pairs[i] for i in rng.permutation(len(pairs))])
        chances = np.sort(rng.random(len(table)).round(seed % 4))[::-1]
        table = table.set_axis(["regulator", "target"], axis=1).assign(
            sign=1.0, gain=-np.arange(len(table)), probability=chances, present=chances > 0.5
        )
        write_ranking(table, path := tmp_path / name, form)
        back = grnopt.read_ranking(path).to_numpy().tolist()
        assert back == table.iloc[:, [0, 1, 4]].to_numpy().tolist(), path.read_text()
        if form == "csv":
            assert rows(grnopt.read_edges(path)) == rows(table[table["present"]].iloc[:, :3])


@pytest.mark.parametrize("name", [*UNPRINTABLE, '"'])
def test_a_name_that_a_list_cannot_hold_is_refused(tmp_path, name):
    with pytest.raises(grnopt.GrnoptError, match="cannot hold the name"):
        grnopt.Network({name: grnopt.Rule([name], [0, 1])}).write(tmp_path / "edges.csv")
