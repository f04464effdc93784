from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

import grnopt
from grnopt import baselines

CASE = grnopt.datasets.continuous(n_genes=5, simulator="tanh")
HOLES = np.random.default_rng(0).random(CASE.data.values.shape) < 0.1
DATA = replace(CASE.data, values=np.where(HOLES, np.nan, CASE.data.values))


def test_correlations_are_those_of_pandas_and_stay_within_a_series():
    frame = DATA.to_frame()
    later = frame.groupby("series").shift(-1)
    for method, targets in (baselines.correlation, frame), (baselines.lagged_correlation, later):
        table = method(DATA)
        pairs = zip(table.regulator, table.target, strict=True)
        np.testing.assert_allclose(table.weight, [frame[r].corr(targets[t]) for r, t in pairs])
        assert table.weight.abs().is_monotonic_decreasing
        assert table.present.tolist() == [True] * 10 + [False] * 10


def test_the_forest_finds_the_edges_and_follows_its_seed():
    pytest.importorskip("sklearn")
    first, second = (baselines.random_forest(DATA, seed=3, n_trees=10) for _ in range(2))
    pd.testing.assert_frame_equal(first, second)
    assert grnopt.evaluate(first, CASE.truth).auroc > 0.8


def test_the_prior_clamps_and_constant_genes():
    data = replace(DATA, clamps={series: {"G2": 0} for series in DATA.names})
    data = replace(data, values=np.where(np.arange(5) == 2, 0.1, data.values))
    table = baselines.lagged_correlation(data, grnopt.Prior(["G1"]))
    assert set(table.regulator) == {"G1"}
    assert set(table.query("weight == 0").target) == {"G2", "G3"}
