from itertools import combinations

import numpy as np
import pandas as pd
import pytest
from numpy import nan

import grnopt


def levels_of(name, values, levels):
    values = np.array(values, float)
    cuts = grnopt.get_discretizer(name).thresholds(values.reshape(len(values), -1), levels)
    return (values.reshape(len(values), -1, 1) > cuts).sum(axis=2)


def within(values, labels):
    return sum(np.var(values[labels == k]) * np.sum(labels == k) for k in set(labels.tolist()))


def least_within(values, levels):
    """Tries every way to cut the sorted values."""
    choices = combinations(np.unique(values)[:-1], min(levels, len(set(values))) - 1)
    return min(within(values, (values[:, None] > np.array(c)).sum(axis=1)) for c in choices)


@pytest.mark.parametrize(("levels", "expected"), [(2, "00000011"), (3, "00001112")])
def test_mean_reference_values(levels, expected):
    found = levels_of("mean", [0, 1, 2, 3, 4, 5, 6, 20], levels)
    assert "".join(map(str, found[:, 0])) == expected


@pytest.mark.parametrize("levels", [2, 3, 4])
def test_kmeans_is_optimal(levels):
    rng = np.random.default_rng(levels)
    values = np.hstack([rng.lognormal(size=(13, 12)), rng.integers(5, size=(13, 12)) + 1e6])
    values[1:][rng.random((12, 24)) < np.linspace(0, 0.8, 24)] = nan
    for gene, labels in zip(values.T, levels_of("kmeans", values, levels).T, strict=True):
        seen = ~np.isnan(gene)
        assert within(gene[seen], labels[seen]) == pytest.approx(least_within(gene[seen], levels))


@pytest.mark.parametrize("name", ["mean", "kmeans"])
def test_fewer_values_than_levels(name):
    assert not levels_of(name, [0.1] * 7, 2).any()
    assert not levels_of(name, [0.1] * 7, 3).any()
    assert levels_of(name, [5, 9, 5, 9], 3)[:, 0].tolist() == [0, 2, 0, 2]


@pytest.mark.parametrize(("name", "cut"), [("mean", 4), ("kmeans", 7)])
def test_missing_stays_missing_and_binary_data_are_left_alone(name, cut):
    def states(values):
        data = grnopt.TimeSeries.from_frame(pd.DataFrame({"time": range(5), "A": values}))
        result = grnopt.infer(data, scorer="tsallis", searcher="sffs", discretizer=name)
        problem = grnopt.Problem(data, grnopt.get_model("agn"), grnopt.get_discretizer(name))
        return problem.states().values[:, 0].tolist(), result.thresholds

    levels, thresholds = states([0, 1, nan, 2, 13])
    assert (levels, thresholds.loc["A", 0]) == ([0, 0, grnopt.MISSING, 0, 1], cut)
    assert states([1, 1, nan, 1, 1])[0] == [1, 1, grnopt.MISSING, 1, 1]
