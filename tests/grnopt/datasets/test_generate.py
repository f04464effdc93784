import networkx as nx
import numpy as np
import pytest

from grnopt import GrnoptError, get_model, random_network


@pytest.mark.parametrize("topology", ["er", "ba"])
@pytest.mark.parametrize("model", ["agn", "bnp"])
@pytest.mark.parametrize("mean", [0, 1, 2.5])
def test_mean_in_degree(topology, model, mean):
    network = random_network(1_000, mean, model, topology, noise=0.05)
    edges = network.edges
    assert len(edges) / 1_000 == pytest.approx(mean, abs=0.15)
    assert not (edges["regulator"] == edges["target"]).any()
    assert (len(network.genes), network.noise) == (1_000, 0.05)


def test_erdos_renyi_degrees_are_poisson():
    edges = random_network(3_000, 3).edges
    for end in "regulator", "target":
        degrees = np.bincount(edges[end].str[1:].astype(int))[1:]
        assert degrees.var() == pytest.approx(3, rel=0.12)


def test_barabasi_albert_hubs_are_regulators():
    edges = random_network(1_000, 2, topology="ba").edges
    assert edges["regulator"].value_counts().max() > 30
    assert edges["target"].value_counts().max() == 2


def test_barabasi_albert_networks_have_feedback():
    graphs = (random_network(100, 2, topology="ba", seed=seed).to_networkx() for seed in range(5))
    assert np.mean([max(map(len, nx.strongly_connected_components(g))) for g in graphs]) > 30


@pytest.mark.parametrize("topology", ["er", "ba"])
@pytest.mark.parametrize("n_genes", [1, 2, 4])
def test_a_full_network_needs_its_self_loops(topology, n_genes):
    assert len(random_network(n_genes, n_genes, topology=topology).edges) == n_genes**2


@pytest.mark.parametrize("topology", ["er", "ba"])
def test_bnp_rules_are_signed_thresholds(topology):
    network = random_network(60, 3, get_model("bnp", bias=-0.5), topology)
    for rule in network.rules.values():
        bits = np.arange(len(rule.table))[:, None] >> np.arange(len(rule.signs)) & 1
        assert (rule.table == (bits @ rule.signs > 0.5)).all()
    assert set(network.edges["sign"]) == {1, -1}


def test_agn_tables_are_fair_coins():
    tables = np.concatenate([rule.table for rule in random_network(500, 3).rules.values()])
    assert tables.mean() == pytest.approx(0.5, abs=0.02)


def test_the_seed_decides():
    assert random_network(20, 2, seed=4) == random_network(20, 2, seed=4) != random_network(20, 2)


@pytest.mark.parametrize(
    "arguments", [(0, 1), (5, -1), (5, 6), (100, 11), (10**9, 2), (5, 1, "x"), (5, 1, "agn", "x")]
)
def test_bad_arguments_are_refused(arguments):
    with pytest.raises(GrnoptError):
        random_network(*arguments)
