"""Finding the series that measure one course again."""

from dataclasses import replace

import numpy as np
import pytest

from grnopt.datasets.courses import as_series
from grnopt.datasets.edgeless import wandering
from grnopt_plugins.gaussian.courses import merge_replicates
from grnopt_plugins.gaussian.tuning import TUNING


def measured(counts, n_genes, seed):
    """Each course as often as `counts` says, shuffled, and which course each series is."""
    rng = np.random.default_rng(seed)
    course = rng.permutation(np.repeat(np.arange(len(counts)), counts))
    values = wandering(rng, (len(counts), 12, n_genes), 0.8)[course]
    return as_series(8 + values + 0.3 * rng.normal(size=values.shape)), course


@pytest.mark.parametrize("most", [TUNING.most_compared, 200_000])
def test_replicates_are_found_among_hundreds_of_series(most, monkeypatch):
    monkeypatch.setitem(vars(TUNING), "most_compared", most)
    data, course = measured([1, 2, 3, 40, 100] * 3, 100, 0)
    merged = merge_replicates(data)
    firsts = np.sort(np.unique(course, return_index=True)[1])
    assert merged.names == tuple(data.names[i] for i in firsts)
    assert np.diff(merged.bounds).tolist() == (12 * np.bincount(course)[course[firsts]]).tolist()


def test_alike_series_under_another_treatment_do_not_hide_a_replicate():
    data, _ = measured([40], 40, 1)
    clamps = {name: {data.genes[i // 2]: 0} for i, name in enumerate(data.names)}
    assert merge_replicates(replace(data, clamps=clamps)).names == data.names[::2]
