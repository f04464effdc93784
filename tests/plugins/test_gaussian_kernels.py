"""Each kernel of the gaussian scorer against the dense or plain form of the same thing."""

from dataclasses import replace
from itertools import combinations

import numpy as np
import pandas as pd
import pytest
from scipy.sparse import csr_array
from scipy.special import log_ndtr, logit, logsumexp

import grnopt
from grnopt.datasets import kinetics
from grnopt_plugins.gaussian.calibration import Calibration
from grnopt_plugins.gaussian.design import Design, _lay_out
from grnopt_plugins.gaussian.equations import Fitter, _substitute
from grnopt_plugins.gaussian.factors import Factors
from grnopt_plugins.gaussian.kalman import Filter
from grnopt_plugins.gaussian.kinetics import SCALE, climb
from grnopt_plugins.gaussian.levels import Lag, _fade, _filled, predictors, previous
from grnopt_plugins.gaussian.listed import fit_listed
from grnopt_plugins.gaussian.objective import GaussianObjective
from grnopt_plugins.gaussian.regression import FIXED, Regression
from grnopt_plugins.gaussian.resemblance import _closest
from grnopt_plugins.gaussian.sparsity import _log_odds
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


def filtered(response, timeline, rate, error, steady, drive):
    """One gene's filter, and the drive's part in its innovations."""
    own = np.array([[np.log(rate), logit(error), np.log(steady)]])
    genes = Filter.of(response[None], timeline, own)
    whitened = genes.whiten(np.array(drive)[None, :, None], np.array([3.0]))
    return Filter._make(part[0] for part in genes), whitened[0, :, 0] / 3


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
    gene, whitened = filtered(response, timeline, rate, error, 1.0, drive)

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
    assert (gene.log_dets, gene.counts) == pytest.approx((log_det, count))


@pytest.mark.parametrize("seed", range(5))
def test_filling_and_fading(seed):
    timeline, values = ragged(np.random.default_rng(seed))
    held, lines = (_filled(values, timeline, interpolate=line) for line in (False, True))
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
    """A random regression on series of 12 points, of which every other is stimulated."""

    offset = -3.0

    def __init__(self, seed, n_regulators, stimulated, n_series=4):
        rng, n = np.random.default_rng(seed), 12 * n_series
        self.columns = rng.normal(size=(2 * (FIXED + n_regulators), n))
        pulse = np.tile(np.arange(12) < 6, n_series) * rng.uniform(1, 3, n) * stimulated
        self.pulses = np.repeat(np.eye(n_series), 12, axis=1) * pulse
        pushed = np.resize([2, 0, -0.6, 0], n_series) @ self.pulses
        self.y, self.weight = self.columns[2 * FIXED] + pushed + rng.normal(size=n), 4.25 * n_series
        terms = self.y, self.columns.T, self.weight, self.offset
        self.fast = Regression(*(np.array([term], order="C") for term in terms))
        if stimulated:
            self.fast = self.fast.stimulated(pulse[None], np.arange(0, n + 1, 12), np.ones(1))

    def design(self, regulators, hit=()):
        pairs = [*range(FIXED), *(FIXED + r for r in regulators if r >= 0)]
        return np.vstack([*self.columns.reshape(-1, 2, len(self.y))[pairs], self.pulses[list(hit)]])

    def evidence(self, regulators, hit=()):
        design = self.design(regulators, hit)
        covariance = np.eye(len(self.y)) + design.T @ design
        misfit = self.y @ np.linalg.solve(covariance, self.y)
        return self.offset - np.linalg.slogdet(covariance)[1] / 2 - self.weight * np.log(misfit)

    def joint(self, regulators, hit):
        prior = len(hit) * logit(TUNING.hit) + len(self.pulses) * np.log(1 - TUNING.hit)
        return self.evidence(regulators, hit) + prior

    def flipped(self, regulators, hit):
        """The joint with each series flipped in or out, less that with none."""
        each = [self.joint(regulators, hit ^ {s}) for s in range(len(self.pulses))]
        return np.array(each) - self.joint(regulators, hit)


@pytest.mark.parametrize("n", [40, 80, 400])
def test_evidence_is_the_dense_one_whatever_was_scored_before(n):
    dense, rng = Dense(0, n, stimulated=False), np.random.default_rng(0)
    scattered = np.array([rng.permutation(n)[:5] for _ in range(300)], np.int32)
    scattered[np.arange(5) >= rng.integers(6, size=(300, 1))] = -1
    run = np.array([[3, 9, j, -1, -1] for j in range(10, 30)], np.int32)
    sets = np.concatenate([run, scattered, run])
    expected = [dense.evidence(row) for row in sets]
    np.testing.assert_allclose(dense.fast.evidence(sets)[0], expected, rtol=1e-9)
    np.testing.assert_allclose(dense.fast.evidence(sets[::-1].copy())[0, ::-1], expected, rtol=1e-9)


@pytest.mark.parametrize("guess", [(0, 0, 0, 0), (1, 0, 1, 0), (0, 1, 0, 0), (1, 1, 1, 1)])
@pytest.mark.parametrize("seed", range(5))
def test_the_sum_over_stimuli_is_near_the_whole_sum_from_any_guess(seed, guess):
    dense = Dense(seed, 4, stimulated=True)
    dense.fast.hit = np.array([guess], bool)
    sets = np.array([[-1, -1], [0, 1], [0, -1], [0, 1], [0, 2], [2, 0], [3, 1]], np.int32)
    hits = [hit for size in range(5) for hit in combinations(range(4), size)]
    whole = [logsumexp([dense.joint(row, hit) for hit in hits]) for row in sets]
    (scores,) = dense.fast.evidence(sets)
    np.testing.assert_allclose(scores, whole, atol=0.15)
    np.testing.assert_allclose(scores[[1, 4]], scores[[3, 5]])


@pytest.mark.parametrize("seed", range(3))
def test_among_many_series_the_hits_settle_where_no_flip_helps(seed):
    dense = Dense(seed, 2, stimulated=True, n_series=40)
    (score,) = dense.fast.full_evidence()
    hit = set(np.flatnonzero(dense.fast.hit))
    flipped = dense.flipped([0, 1], hit)
    assert hit >= set(range(0, 40, 4))
    assert flipped.max() < 0.01
    product = dense.joint([0, 1], hit) + np.logaddexp(0, flipped).sum()
    assert score == pytest.approx(product, abs=0.01)


def test_the_equations_integrate_out_each_series_push():
    data = replace(kinetics.discrete(6, 0)[0], stimulus=(2, 7))
    problem = grnopt.Problem(data, grnopt.get_model("agn"), grnopt.get_discretizer("mean"))
    state, rng = Calibration.of(problem, 400, 2), np.random.default_rng(0)
    dynamics, own = state.dynamics, state.kinetics[:1]
    response, timeline = dynamics.levels.responses[:1], dynamics.timeline
    each = dynamics.pulse * (timeline.series == np.array([[1], [4]]))
    inputs, fitter = rng.normal(size=(*response.shape, 3)), Fitter(data, dynamics, own, problem)
    genes, (products,) = fitter._products(response, each.sum(axis=0)[None], own, inputs)
    plain = Filter.of(response, timeline, own)
    (pulses,) = plain.whiten(each.T[None].copy(), TUNING.stimulus * own[:, SCALE])
    covariance = np.eye(len(pulses)) + pulses @ pulses.T
    np.testing.assert_allclose(products, inputs[0].T @ np.linalg.solve(covariance, inputs[0]))
    added = (genes.log_dets - plain.log_dets) * dynamics.power(genes.counts)
    assert added == pytest.approx(np.linalg.slogdet(covariance)[1])


def test_the_fit_is_ridge_regression_with_the_likely_stimuli():
    dense = Dense(1, 3, stimulated=True)
    design = dense.design(range(3), hit=[0, 2])
    ridge = np.linalg.solve(design @ design.T + np.eye(len(design)), design @ dense.y)
    (coefficients,), (stimulated,), (noise,) = dense.fast.fit()
    np.testing.assert_allclose(coefficients, ridge[:-2])
    np.testing.assert_allclose(stimulated, ridge[-2:] @ design[-2:])
    assert noise == pytest.approx((dense.y - ridge @ design) @ dense.y / (2 * dense.weight))


def test_a_sign_weighs_the_evidence_by_its_posterior_probability():
    dense, signs = Dense(2, 4, stimulated=False), np.array([-1, 0, 1, -1], np.int8)
    sets = np.array([[0, 1, 2], [3, 1, -1], [1, -1, -1]], np.int32)
    for row, score in zip(sets, dense.fast.evidence(sets, signs)[0], strict=True):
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
    gene, whitened = filtered(values.A.to_numpy(), timeline, 0.5, 0.2, 3.0, [5.0, 6, 0.7])
    spread = np.sqrt(3 * (0.8 / (1 - np.exp(-1)) + 0.2 / 4))
    assert gene.innovations[2] == pytest.approx(0.9 / spread)
    assert whitened[2] == pytest.approx(0.7 / spread)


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


@pytest.mark.parametrize("seed", range(3))
def test_the_columns_are_the_history_and_the_chosen_curves(seed):
    rng = np.random.default_rng(seed)
    timeline, values = ragged(rng)
    values = np.hstack([values, rng.random((3, 2))])  # two steady states
    timeline = replace(timeline, rows=np.append(timeline.rows, [16, 17]))
    curves, places = rng.random((values.shape[1], 5, 2)), rng.integers(5, size=(3, 2))
    inputs = np.empty((*values.shape, 8))
    _lay_out(values, timeline.bounds, np.arange(3.0), (2.0, 3.0, 4.0), curves, places, inputs)
    last = previous(values, timeline)
    change = last - previous(last, timeline)
    history = np.nan_to_num([2 * last, 3 * change, 4 * previous(change, timeline)])
    for g, columns in enumerate(inputs):
        chosen = curves[:, places[g]].reshape(-1, 4)
        np.testing.assert_allclose(
            columns, np.c_[np.full(len(columns), g), history[:, g].T, chosen]
        )


def test_genes_side_by_side_are_fitted_as_each_alone():
    data = replace(kinetics.discrete(12, 0)[0], stimulus=(2, 7))
    problem = grnopt.Problem(data, grnopt.get_model("agn"), grnopt.get_discretizer("mean"))
    dynamics, rng = Calibration.of(problem, 400, 2).dynamics, np.random.default_rng(0)
    targets, sets, own = np.arange(4), [(1, 5, 7), (), (2, 3), (9,)], rng.uniform(0.2, 1, (4, 4))
    together = Design.of(dynamics, targets, sets)
    for g in targets:
        alone = Design.of(dynamics, targets[[g]], [sets[g]])
        for ask in (Design.residuals, Design.effects, lambda d, k: d.regression(k).full_evidence()):
            np.testing.assert_allclose(ask(together, own)[g], ask(alone, own[[g]])[0], atol=1e-9)


def test_each_gene_climbs_to_its_own_peak_within_the_limits():
    peaks = np.array([[2.2, 0.1], [-3.1, 4.0], [9.0, -1.8]])

    def merit(rows, trial):
        return -((trial - peaks[rows]) ** 2).sum(axis=1)

    best, top = climb(merit, np.zeros((3, 2)), {0: 1.0, 1: 2.0}, (-5, 5))
    assert best.tolist() == [[2, 0], [-3, 4], [5, -2]]
    np.testing.assert_allclose(top, merit(np.arange(3), best))


def test_drawn_coefficients_solve_their_sets_triangle():
    rng = np.random.default_rng(0)
    factors, luck = np.tril(rng.uniform(1, 2, (2, 4, 4))), rng.normal(size=(3, 3))
    places, which, found = np.array([[0, 1, 3], [0, 2, 4]]), np.array([1, 0, 1]), np.zeros((3, 5))
    _substitute(factors, places, which, luck.copy(), found)
    for draw, own in enumerate(which):
        expected = np.linalg.solve(factors[own, :3, :3].T, factors[own, 3, :3] + luck[draw])
        np.testing.assert_allclose(found[draw, places[own]], expected)


def test_the_closest_member_of_each_regulon():
    rng = np.random.default_rng(0)
    likeness, regulons, closest = (
        rng.normal(size=(9, 4)),
        rng.random((6, 9)) < 0.2,
        np.zeros((4, 6)),
    )
    sparse = csr_array(regulons)
    _closest(likeness, sparse.indptr, sparse.indices, closest)
    np.testing.assert_array_equal(closest.T, [likeness[own].max(0, initial=0) for own in regulons])


def test_the_prior_odds_leave_the_targets_own_edges_out():
    rng, candidates, odds = np.random.default_rng(0), np.array([0, 2, 3, 5]), np.zeros(6)
    (others, expected), own = rng.uniform(0, 9, (2, 6)), np.array([0, 0, 0.2, 0, 0, 0.9])
    edges = np.array([5, 2, -1]), np.array([0.9, 0.2, 0.7])
    _log_odds(3, candidates, 0.2, 1.5, 2.0, others + own, expected + 0.2, True, *edges, odds)
    chances = np.minimum(0.2 * 1.5 * (2 + others) / (2 + 1.5 * expected), 0.5)
    chances[3] = 0.2
    np.testing.assert_allclose(odds[candidates], logit(chances[candidates]))


def test_targets_that_share_their_candidates_columns_score_as_without(monkeypatch):
    data, rng = kinetics.discrete(80, 0)[0], np.random.default_rng(0)
    values = data.values.copy()
    values[:, 1], values[5, 2] = values[:, 0], np.nan  # a twin, and a gene with a filter of its own
    signed = pd.DataFrame({"regulator": ["G1", "G9"], "target": "G2", "sign": ["-?", "+?"]})
    problem = grnopt.Problem(
        replace(data, values=values, stimulus=(2, 7)),
        grnopt.get_model("agn"),
        grnopt.get_discretizer("mean"),
        grnopt.Prior.from_frame(signed),
    )
    state = Calibration.of(problem, 400, 2)
    dynamics = replace(state.dynamics, factors=Factors(np.eye(2, len(values), 3), np.full(2, 0.5)))
    pairs = [grnopt.Wiring(0, (a, int(rng.integers(a + 1, 80))), (0, 0)) for a in range(79)]
    hits = rng.random((80, len(data.names))) < 0.3

    def scores():
        objective = GaussianObjective(dynamics, state.kinetics, state.sparsity, hits)
        return [objective.score_gene(target, grnopt.Sets.of(pairs)) for target in range(80)]

    alone = scores()
    monkeypatch.setitem(vars(TUNING), "most_unscreened", 10)
    np.testing.assert_allclose(scores(), alone, rtol=1e-9)


@pytest.mark.parametrize(("gains", "changes"), [([40] + [-0.5] * 9, False), ([0.5] * 10, True)])
def test_one_gene_cannot_change_the_lag(gains, changes, monkeypatch):
    data = kinetics.discrete(10, 0)[0]
    problem = grnopt.Problem(data, grnopt.get_model("agn"), grnopt.get_discretizer("mean"))
    state, other = Calibration.of(problem, 400, 2), TUNING.quick_lags[0]

    def tune(design, _stride):
        return None, np.take(gains, design.targets) * (design.dynamics.lag == other)

    monkeypatch.setattr(state, "tune", tune)
    state.choose_lag(state.panel)
    assert state.dynamics.lag == (other if changes else TUNING.usual_lag)
