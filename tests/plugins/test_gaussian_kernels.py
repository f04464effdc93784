"""Each kernel of the gaussian scorer against the dense or plain form of the same thing."""

from itertools import combinations

import numpy as np
import pandas as pd
import pytest
from scipy.special import log_ndtr, logsumexp

import grnopt
from grnopt_plugins.gaussian.factors import Factors
from grnopt_plugins.gaussian.kalman import Filter
from grnopt_plugins.gaussian.levels import Lag, _fade, _fill, predictors
from grnopt_plugins.gaussian.listed import fit_listed
from grnopt_plugins.gaussian.regression import FIXED, Regression
from grnopt_plugins.gaussian.timeline import Timeline
from grnopt_plugins.gaussian.tuning import TUNING


def timeline_of(times, series=0):
    frame = pd.DataFrame({"time": times, "series": series, "A": 1.0})
    return Timeline.of(grnopt.TimeSeries.from_frame(frame), np.ones(len(frame)))


def ragged(rng):
    """Two series with uneven steps, and three rows of values with holes."""
    timeline = timeline_of(rng.uniform(0.2, 3, 16).cumsum(), np.repeat([0, 1], [9, 7]))
    values = rng.random((3, len(timeline.steps)))
    values[rng.random(values.shape) < 0.3] = np.nan
    return timeline, values


def stretches(timeline):
    return [slice(a, b) for a, b in zip(timeline.bounds, timeline.bounds[1:], strict=False)]


def test_long_intervals_are_broken_up():
    timeline = timeline_of([0, 2, 4, 10, 100, 102], [0, 0, 0, 0, 1, 1])
    assert timeline.times.tolist() == [0, 2, 4, 6, 8, 10, 100, 102]
    assert timeline.rows.tolist() == [0, 1, 2, -1, -1, 3, 4, 5]
    assert timeline.steps.tolist() == [0, 1, 1, 1, 1, 1, 0, 1]
    assert timeline.pulse(timeline.times, 1, 6).tolist() == [0, 0.5, 1, 1, 0, 0, 0, 0]
    assert timeline.pulse(timeline.elapsed, 1, 6).tolist() == [0, 0.5, 1, 1, 0, 0, 0, 0.5]


def test_a_huge_gap_adds_few_points():
    assert len(timeline_of([0, 1, 2, 3, 1e6]).times) < 20


@pytest.mark.parametrize("seed", range(5))
def test_the_filter_whitens_the_dense_model(seed):
    rng = np.random.default_rng(seed)
    timeline, values = ragged(rng)
    response, drive = values[0], rng.normal(size=len(timeline.steps))
    rate, error = rng.uniform(0.1, 2), rng.uniform(0.05, 0.95)
    gene = Filter.of(response, timeline, rate, error, 1.0)
    whitened = gene.whiten(drive[None].copy(), 3.0)[0] / 3

    squares = log_det = count = 0
    for part in stretches(timeline):
        first, *seen = part.start + np.flatnonzero(~np.isnan(response[part]))
        mean = [response[first]]
        for t in range(first + 1, part.stop):
            mean.append(drive[t] + np.exp(-rate * timeline.steps[t]) * (mean[-1] - drive[t]))
        age = (timeline.times[seen] - timeline.times[first]) / timeline.unit
        start = np.exp(-rate * np.add.outer(age, age))
        wander = np.exp(-rate * np.abs(np.subtract.outer(age, age))) - start
        covariance = wander * (1 - error) / (1 - np.exp(-2 * rate))
        covariance += error * (start + np.eye(len(seen)))
        miss = response[seen] - np.take(mean, seen - first)
        squares += miss @ np.linalg.solve(covariance, miss)
        log_det, count = log_det + np.linalg.slogdet(covariance)[1], count + len(seen)
    assert np.sum((gene.innovations - whitened) ** 2) == pytest.approx(squares)
    assert (gene.log_det, gene.count) == pytest.approx((log_det, count))


@pytest.mark.parametrize("seed", range(5))
def test_filling_and_fading(seed):
    timeline, values = ragged(np.random.default_rng(seed))
    held, lines = (_fill(values, timeline.steps, timeline.bounds, line) for line in (False, True))
    faded = _fade(lines, np.full(len(timeline.steps), 0.3), 0.25, timeline.bounds)
    for part in stretches(timeline):
        for g, row in enumerate(values[:, part]):
            times, known = timeline.times[part], ~np.isnan(row)
            line = np.interp(times, times[known], row[known])
            np.testing.assert_array_equal(held[g, part], pd.Series(row).ffill())
            np.testing.assert_allclose(lines[g, part], line)
            during = pd.Series([line[0], *(0.75 * line[:-1] + 0.25 * line[1:])])
            np.testing.assert_allclose(faded[g, part], during.ewm(alpha=0.7, adjust=False).mean())


def test_a_gene_does_not_see_the_value_that_it_predicts():
    values = np.array([[0.1, 0.9, 0.4, np.nan, 0.2], [0.1, 0.9, 0.4, np.nan, 0.8]])
    timeline = timeline_of(range(5))
    own, other = (
        predictors(values, timeline, Lag(0.25, 0.7), grnopt.Clock(), causal=causal)
        for causal in (True, False)
    )
    np.testing.assert_allclose(own[0], own[1])
    assert not np.allclose(other[0], other[1])


class Dense:
    """A random regression on 4 series of 12 points, of which two are stimulated."""

    weight, offset = 17.0, -3.0

    def __init__(self, seed, n_regulators, stimulated):
        rng = np.random.default_rng(seed)
        self.columns = rng.normal(size=(2 * (FIXED + n_regulators), 48))
        pulse = np.tile(np.arange(12) < 6, 4) * rng.uniform(1, 3, 48) * stimulated
        self.pulses = np.repeat(np.eye(4), 12, axis=1) * pulse
        self.y = self.columns[2 * FIXED] + [2, 0, -0.6, 0] @ self.pulses + rng.normal(size=48)
        self.fast = Regression(
            self.y, self.columns, pulse, np.arange(0, 49, 12), self.weight, self.offset
        )

    def design(self, regulators, hit=()):
        pairs = [*range(FIXED), *(FIXED + r for r in regulators if r >= 0)]
        return np.vstack([*self.columns.reshape(-1, 2, 48)[pairs], self.pulses[list(hit)]])

    def evidence(self, regulators, hit=()):
        design = self.design(regulators, hit)
        covariance = np.eye(48) + design.T @ design
        misfit = self.y @ np.linalg.solve(covariance, self.y)
        return self.offset - np.linalg.slogdet(covariance)[1] / 2 - self.weight * np.log(misfit)

    def joint(self, regulators, hit):
        prior = len(hit) * np.log(TUNING.hit) + (4 - len(hit)) * np.log(1 - TUNING.hit)
        return self.evidence(regulators, hit) + prior


def test_evidence_is_the_dense_one_whatever_was_scored_before():
    dense, rng = Dense(0, 80, stimulated=False), np.random.default_rng(0)
    scattered = np.array([rng.permutation(80)[:5] for _ in range(150)], np.int32)
    scattered[np.arange(5) >= rng.integers(6, size=(150, 1))] = -1
    run = np.array([[3, 9, j, -1, -1] for j in range(10, 30)], np.int32)
    sets = np.concatenate([run, scattered, run])
    expected = [dense.evidence(row) for row in sets]
    np.testing.assert_allclose(dense.fast.evidence(sets), expected, rtol=1e-9)
    np.testing.assert_allclose(dense.fast.evidence(sets[::-1].copy())[::-1], expected, rtol=1e-9)


@pytest.mark.parametrize("seed", range(5))
def test_the_greedy_sum_over_stimuli_is_near_the_whole_sum(seed):
    dense = Dense(seed, 4, stimulated=True)
    sets = np.array([[-1, -1], [0, -1], [0, 1], [0, 2], [2, 0], [3, 1]], np.int32)
    hits = [hit for size in range(5) for hit in combinations(range(4), size)]
    whole = [logsumexp([dense.joint(row, hit) for hit in hits]) for row in sets]
    scores = dense.fast.evidence(sets)
    np.testing.assert_allclose(scores, whole, atol=0.15)
    assert scores[3] == pytest.approx(scores[4])


def test_the_fit_is_ridge_regression_with_the_likely_stimuli():
    dense = Dense(1, 3, stimulated=True)
    design = dense.design(range(3), hit=[0, 2])
    ridge = np.linalg.solve(design @ design.T + np.eye(len(design)), design @ dense.y)
    coefficients, stimulated, noise = dense.fast.fit()
    np.testing.assert_allclose(coefficients, ridge[:-2])
    np.testing.assert_allclose(stimulated, ridge[-2:] @ design[-2:])
    assert noise == pytest.approx((dense.y - ridge @ design) @ dense.y / (2 * dense.weight))


def test_a_sign_weighs_the_evidence_by_its_posterior_probability():
    dense, signs = Dense(2, 4, stimulated=False), np.array([-1, 0, 1, -1], np.int8)
    sets = np.array([[0, 1, 2], [3, 1, -1], [1, -1, -1]], np.int32)
    for row, score in zip(sets, dense.fast.evidence(sets, signs), strict=True):
        design, own = dense.design(row), row[row >= 0]
        covariance = np.linalg.inv(design @ design.T + np.eye(len(design)))
        means = covariance @ design @ dense.y
        noise = (dense.y - means @ design) @ dense.y / (2 * dense.weight)
        z = (means / np.sqrt(noise * covariance.diagonal()))[2 * FIXED :: 2]
        expected = dense.evidence(row) + (np.log(2) + log_ndtr(signs[own] * z)).sum()
        assert score == pytest.approx(expected)


def test_a_steady_state_is_the_end_of_a_long_wait_and_replicates_cut_its_error():
    sheet = pd.DataFrame({"sample": list("abc"), "time": [0, 1, None], "condition": "wt"})
    values = pd.DataFrame({"A": [0.3, 0.5, 0.9]}, list("abc"))
    timeline = Timeline.of(grnopt.TimeSeries.from_samples(values, sheet), np.array([1.0, 1, 4]))
    gene = Filter.of(values.A.to_numpy(), timeline, 0.5, 0.2, 3.0)
    spread = np.sqrt(3 * (0.8 / (1 - np.exp(-1)) + 0.2 / 4))
    assert gene.innovations[2] == pytest.approx(0.9 / spread)
    assert gene.whiten(np.array([[5.0, 6, 0.7]]), 1.0)[0, 2] == pytest.approx(0.7 / spread)


@pytest.mark.parametrize("n_factors", [0, 1, 3])
def test_shared_factors_are_counted_and_whitened(n_factors):
    rng = np.random.default_rng(n_factors)
    courses = rng.normal(size=(n_factors, 80))
    first, fresh = (
        rng.normal(size=(2, 150, 80)) + rng.normal(size=(2, 150, n_factors)) @ courses / 2
    )
    factors = Factors.of(first)
    assert len(factors.shares) == n_factors
    assert factors.remove(fresh).var() == pytest.approx(1, abs=0.15)


def test_the_fit_to_listed_pairs_recovers_the_weights_and_the_coverage():
    rng = np.random.default_rng(0)
    features, weights = np.c_[np.ones(40_000), rng.normal(size=(40_000, 2))], [-3, 4, -1]
    listed = rng.random(40_000) < 0.7 / (1 + np.exp(-features @ weights))
    found, coverage = fit_listed(features, 1.0 * listed, np.ones(40_000), 1.0)
    np.testing.assert_allclose(found, weights, atol=0.2)
    assert coverage == pytest.approx(0.7, abs=0.03)
