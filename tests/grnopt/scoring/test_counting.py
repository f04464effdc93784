import numpy as np
import pytest

import grnopt
from tables import problem_of, series_of


def plain_counts(before, after, target, regulators, levels):
    table, unmatched = np.zeros((levels ** len(regulators), levels), int), np.zeros(levels, int)
    for source, value in zip(before[:, regulators], after[:, target], strict=True):
        if value >= 0 and (source < 0).any():
            unmatched[value] += 1
        elif value >= 0:
            table[source @ levels ** np.arange(len(regulators)), value] += 1
    return table, unmatched


@pytest.mark.parametrize("seed", range(12))
def test_counts_match_a_plain_loop(seed):
    rng = np.random.default_rng(seed)
    levels, n = 2 + seed % 2, [0, 1, 63, 64, 65, 200][seed // 2]
    before, after = rng.integers(levels, size=(2, n, 7), dtype=np.int8)
    before[:, :3][rng.random((n, 3)) < 0.2] = -1
    after[rng.random(after.shape) < 0.1] = -1
    sets = [tuple(rng.permutation(7)[: rng.integers(5)].tolist()) for _ in range(20)]
    sets += [(*sets[0][:2], last) for last in range(7) if last not in sets[0][:2]]
    sets += [(5, last) for last in rng.choice([3, 4, 6], 300).tolist()]  # a long run, without gaps
    batch = grnopt.Sets.of([grnopt.Wiring(2, own, (0,) * len(own)) for own in sets])
    counts = grnopt.Transitions(before, after, levels).count(2, batch)
    for row, own in enumerate(sets):
        table, unmatched = plain_counts(before, after, 2, list(own), levels)
        np.testing.assert_array_equal(counts.table[row, : len(table)], table)
        assert not counts.table[row, len(table) :].any()
        np.testing.assert_array_equal(counts.unmatched[row], unmatched)
        np.testing.assert_array_equal(counts.total, table.sum(axis=0) + unmatched)


def test_a_gap_is_no_step_and_series_are_not_joined():
    data = series_of([[[0], [1], [np.nan], [1]], [[0], [0], [0], [np.nan]]])
    assert problem_of(data).transitions().table(0, (0,)).tolist() == [[2, 1], [0, 0]]


def test_a_clamped_gene_regulates_but_gives_no_evidence_of_its_own():
    values = [[[0, 0], [0, 1], [0, 1]], [[1, 0], [1, 0], [1, 0]]]
    transitions = problem_of(series_of(values, "AB", clamps={0: {"A": 0}})).transitions()
    assert transitions.table(0, ()).tolist() == [[0, 2]]
    assert transitions.table(1, (0,)).tolist() == [[0, 2], [2, 0]]
