import numpy as np
import pandas as pd
import pytest

from grnopt import GrnoptError, Network, Rule, datasets
from networks import all_states, arbitrary_network, plain_step


@pytest.mark.parametrize("seed", range(5))
def test_step_matches_the_tables(seed):
    network, states = arbitrary_network(seed), all_states(8)
    assert list(map(tuple, network.step(states))) == [plain_step(network, s) for s in states]


def test_step_takes_one_state_booleans_and_named_columns():
    network = Network({"A": Rule(["B"], [1, 0]), "B": Rule(["B"], [0, 1])})
    assert network.step([True, True]).tolist() == [0, 1]
    assert network.step(pd.DataFrame({"B": [1], "A": [0]})).tolist() == [[0, 1]]
    assert network.step(np.empty((0, 2))).shape == (0, 2)


@pytest.mark.parametrize("states", [[0, 1], [[2] * 10], [[np.nan] * 10], 1])
def test_step_refuses_what_is_no_state(states):
    with pytest.raises(GrnoptError, match="10 values"):
        datasets.cell_cycle().step(states)


def test_with_noise_changes_only_the_noise():
    network = datasets.cell_cycle()
    quiet = network.with_noise(0.01)
    assert (quiet.noise, network.noise, quiet.rules) == (0.01, 0.1, network.rules)
    with pytest.raises(GrnoptError, match="flip rate"):
        network.with_noise(0.5)


@pytest.mark.parametrize("rules", [{}, {"A": Rule(["B"], [0, 1])}, {"A": "A"}, {1: Rule([], [0])}])
def test_bad_networks_are_refused(rules):
    with pytest.raises(GrnoptError):
        Network(rules)


def test_networkx_graph_has_every_gene_and_signed_edge():
    network = arbitrary_network(1)
    graph = network.to_networkx()
    assert tuple(graph) == network.genes
    assert set(graph.edges(data="sign")) == set(network.edges.fillna(0).itertuples(index=False))


def test_cell_cycle_has_39_edges_of_which_37_act():
    network = datasets.cell_cycle()
    assert len(network.edges) == 39
    assert sum(sum(rule.acts) for rule in network.rules.values()) == 37


def test_cell_cycle_is_the_published_threshold_network(shared):
    network = datasets.cell_cycle()
    edges = pd.read_csv(shared / "alali2022/network.csv", dtype=str)
    index, weights = network.genes.index, np.zeros((10, 10))
    for regulator, target, sign in edges.itertuples(index=False):
        weights[index(target), index(regulator)] = -1 if sign.startswith("-") else 1
    assert all(weights[index(t), index(r)] == s for r, t, s in network.edges.to_numpy())
    assert (network.step(all_states(10)) == (all_states(10) @ weights.T - 0.5 > 0)).all()


def test_cell_cycle_prior_leaves_the_published_edges_open(shared):
    published = pd.read_csv(shared / "alali2022/prior.csv", dtype=str).query("sign == '?'")
    unknown = {b[:2] for b in datasets.cell_cycle_prior().beliefs if b.present is None}
    assert unknown == set(zip(published["regulator"], published["target"], strict=True))
