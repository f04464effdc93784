from collections import Counter

import numpy as np
import pytest

import grnopt
from grnopt.analysis.holdout import folds
from grnopt.datasets import edgeless


def transitions(data):
    follows = np.flatnonzero(np.diff(data.series) == 0)
    return [(data.values[row, 0], data.values[row + 1, 0]) for row in follows]


@pytest.mark.parametrize("n_series", [1, 2, 7])
def test_each_transition_is_held_out_once_and_never_fitted_then(relaxing, n_series):
    data = relaxing(n_series)
    parts = folds(data, 4, 0)
    assert Counter(t for _, held in parts for t in transitions(held)) == Counter(transitions(data))
    for fitted, held in parts:
        assert sorted(transitions(fitted) + transitions(held)) == sorted(transitions(data))


def test_a_real_network_is_predictive(relaxing):
    data = relaxing()
    check = grnopt.check(data)
    assert check.predictive is True
    genes, changes = check.genes.set_index("gene"), data.to_frame().groupby("series").diff()
    assert genes.no_change.to_numpy() == pytest.approx((changes[list("ABCD")] ** 2).mean())
    assert genes.error["B"] < genes.loc["B", ["no_change", "gene_mean", "own_past"]].min() / 2
    edges = check.edges.set_index(["regulator", "target"])
    assert edges.recurrence["A", "B"] == edges.recurrence["B", "C"] == 1
    assert repr(check).startswith("The network predicts samples")


def test_boolean_rules_are_checked_on_zeros_and_ones(chain):
    check = grnopt.check(chain.simulate(12, 40), scorer="bayes", seed=3)
    assert check.predictive
    assert check.genes.set_index("gene").error["B"] == pytest.approx(0.13, abs=0.04)


@pytest.mark.parametrize(("memory", "error"), [(0, 0), (0.8, 0), (0.9, 0.5)])
def test_noise_is_not_predictive_however_smooth(memory, error):
    check = grnopt.check(edgeless.unrelated(8, 0, memory, error=error))
    assert check.predictive is False
    assert "do not rely" in check.verdict


def test_what_cannot_be_checked(relaxing, continuous):
    with pytest.raises(grnopt.GrnoptError, match="two series, or one of four"):
        grnopt.check(relaxing(1).take(np.arange(3)))
    with pytest.raises(grnopt.GrnoptError, match="may have seen"):
        grnopt.check(relaxing(), start=continuous)


def test_dream4_is_predictive(shared):
    assert grnopt.check(grnopt.datasets.dream(shared / "dream4", 10)(0).data).predictive
