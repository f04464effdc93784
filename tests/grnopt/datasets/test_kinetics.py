"""Further experiments on a simulated network."""

import networkx as nx
import numpy as np
import pytest

import grnopt
from grnopt.datasets import kinetics


@pytest.mark.parametrize("simulate", kinetics.SIMULATORS.values(), ids=kinetics.SIMULATORS)
def test_a_further_experiment_has_the_same_network_and_scale(simulate):
    (plain, truth), (later, same) = simulate(10, 1), simulate(10, 1, knockouts="G2", experiment=1)
    assert truth.equals(same)
    assert dict(later.clamps) == {series: {"G2": 0} for series in range(8)}
    assert later.values[:, 1].mean() < np.quantile(plain.values[:, 1], 0.15)
    again = simulate(10, 1, experiment=2)[0]
    assert not np.array_equal(again.values, plain.values)
    shift = np.median(again.values, axis=0) - np.median(plain.values, axis=0)
    assert np.median(np.abs(shift) / plain.values.std(axis=0)) < 1


def test_a_knockout_moves_only_what_lies_downstream():
    exact = {"measure": lambda mrna, rng: mrna, "hubs": True}
    plain, truth = kinetics.hill(20, 0, **exact)
    graph = nx.from_pandas_edgelist(truth, "regulator", "target", create_using=nx.DiGraph)
    gene = min(set(truth.regulator), key=lambda gene: (len(nx.descendants(graph, gene)), gene))
    knocked = kinetics.hill(20, 0, **exact, knockouts=[gene])[0]
    moved = np.array(plain.genes)[(knocked.values != plain.values).any(axis=0)]
    assert set(moved) == {gene} | nx.descendants(graph, gene) != set(plain.genes)


def test_an_unknown_knockout_is_refused():
    with pytest.raises(grnopt.GrnoptError, match="no such gene: 'G99'"):
        kinetics.linear(5, 0, knockouts=["G99"])
