import math
from dataclasses import replace
from itertools import product

import numpy as np
import pytest
from scipy.special import logsumexp

import grnopt
from grnopt.data.prior import Belief
from grnopt_plugins.bayes import gibbs, simd, smoothed, smoother
from grnopt_plugins.bayes.counted import Counted
from grnopt_plugins.bayes.family import Family, packed, unpacked
from grnopt_plugins.bayes.gaps import pack
from grnopt_plugins.bayes.grid import Grid
from grnopt_plugins.bayes.hyperprior import Hyperprior, SparsePrior, log_subsets, sum_over_cells
from grnopt_plugins.bayes.observations import Observations
from grnopt_plugins.bayes.tuning import TUNING
from tables import prior_of, problem_of, series_of

RATES = np.array([0.05, 0.2, 0.5])
SETS = [(), (1,), (2,), (0, 1), (0, 2), (0, 3), (3, 1, 2)]


def sets_of(sets):
    return grnopt.Sets.of([grnopt.Wiring(0, own, (0,) * len(own)) for own in sets])


def counted(data, rates, noises=RATES):
    problem = problem_of(data)
    grid = Grid(np.array(noises), np.tile(rates, (len(data.genes), 1)))
    return Counted(problem, grid, Observations.of(problem, problem.states()))


def chances(means):
    """Of each pattern of independent -1/+1 values with these means; the first is bit 0."""
    weights = np.ones(1)
    for mean in means:
        weights = np.concatenate([weights * (1 - mean) / 2, weights * (1 + mean) / 2])
    return weights


def summed_over_tables(before, after, own, rate):
    patterns = before[:, own] @ (1 << np.arange(len(own)))
    tables = np.array(list(product((0, 1), repeat=1 << len(own))))
    each = np.log(np.where(tables[:, patterns] == after, 1 - rate, rate)).sum(axis=1)
    return logsumexp(each) - math.log(len(tables))


@pytest.mark.parametrize("seed", range(3))
def test_both_evidences_are_the_sum_over_all_tables_for_known_values(seed):
    values = np.random.default_rng(seed).integers(2, size=(9, 4))
    expected = [[summed_over_tables(values[:-1], values[1:, 0], s, r) for r in RATES] for s in SETS]
    sets, signs = sets_of(SETS), 2.0 * values - 1
    for rows in (np.arange(7).repeat(100), np.arange(1), np.arange(3)):
        found = counted(series_of(values), [1.0]).evidence(0, sets.rows(rows))
        np.testing.assert_allclose(found, np.array(expected)[rows])
    found, _ = smoothed._filter(
        signs[:-1], signs[1:, 0].copy(), sets.regulators, sets.sizes, 1 - 2 * RATES
    )
    np.testing.assert_allclose(found, expected, atol=1e-3)


@pytest.mark.parametrize(
    ("n_steps", "missing", "width", "noises"),
    [
        (300, 0, 0, RATES),
        (300, 0, 1, RATES),
        (300, 0, 6, TUNING.noises),
        (300, 0.1, 4, TUNING.noises),
        (20_000, 0.01, 9, TUNING.noises),
        (8_000, 0, 11, TUNING.noises),
        (30, 0, 3, [0.0]),
    ],
)
def test_the_sum_over_noises_matches_the_plain_evidence(n_steps, missing, width, noises):
    rng = np.random.default_rng(width)
    values = rng.integers(2, size=(n_steps, 12)).astype(float)
    values[1:, 0] = values[:-1, 1] * values[:-1, 2]
    values[rng.random(values.shape) < missing] = np.nan
    drawn = [tuple(rng.permutation(12)[: rng.integers(width + 1)].tolist()) for _ in range(150)]
    sets = sets_of([tuple(range(1, width + 1)), *drawn])
    source = counted(series_of(values), [1.0], noises)
    log_weights = np.log(rng.dirichlet(np.ones(len(noises))))
    expected = logsumexp(source.evidence(0, sets) + log_weights, axis=1)
    assert np.isfinite(expected[0])
    np.testing.assert_allclose(source.summed(0, sets, log_weights), expected, rtol=1e-12)


def test_the_vector_log_is_log():
    for x in [*np.geomspace(1e-299, 9, 500), *np.linspace(0.5, 2, 500)]:
        assert simd.log(x) == pytest.approx(math.log(x), rel=1e-15, abs=1e-14)


@pytest.mark.parametrize("seed", range(3))
def test_the_soft_kernel_matches_plain_filtering(seed):
    rng = np.random.default_rng(seed)
    before, after = rng.normal(0, 2, (300, 4)).clip(-1, 1), rng.uniform(-1, 1, 300)
    listed = SETS + [(2, 3)] * 140  # more than one block of lanes
    sets = sets_of(listed)
    found, _ = smoothed._filter(before, after, sets.regulators, sets.sizes, 1 - 2 * RATES)
    for row, column in product([*range(8), -1], range(3)):
        own, total = listed[row], 0.0
        m = np.zeros(1 << len(own))
        for means, signal in zip(before[:, own], after * (1 - 2 * RATES[column]), strict=True):
            w = chances(means)
            total += math.log((1 + signal * w @ m) / 2)
            m = np.clip(
                m + signal * w * (1 - m**2) / (1 + signal * w @ m),
                -smoothed._SUREST,
                smoothed._SUREST,
            )
        assert found[row, column] == pytest.approx(total, abs=1e-7)


def test_the_prior_prices_ordinary_listed_and_required_edges():
    values = np.random.default_rng(0).integers(2, size=(20, 6))
    beliefs = (*prior_of("B A +").beliefs, Belief("C", "A", None, 0, 0.8))
    problem = problem_of(series_of(values, "ABCDEF"), prior=grnopt.Prior(beliefs=beliefs))
    learnt, sets = Hyperprior.initial((3,)), sets_of([(1,), (1, 2), (1, 0, 3, 4)])
    prior = SparsePrior(problem, learnt, np.zeros(6))
    features = prior.features(0, sets)
    expected = [[0, 0, 0], [0, 0, math.log(4)], [2, 1, -math.log(3)]]
    np.testing.assert_allclose(features, expected, atol=1e-12)
    evidence = np.array([[-1, -2, -90], [-np.inf, -5, -np.inf], [-700, -701, -702.0]])
    found = sum_over_cells(evidence, np.log(learnt.cells)) + prior.score_gene(0, sets)
    np.testing.assert_allclose(found, logsumexp(learnt._joint(evidence, features), axis=1))


@pytest.mark.parametrize("misread", [0, 0.1])
def test_smoothing_is_exact_where_the_graph_is_a_tree(misread):
    nan, rng = np.nan, np.random.default_rng(1)
    values = np.array([[1, nan, nan], [nan, nan, nan], [0, nan, 1]])
    inputs = [(0,), (2,), (1, 0)]
    means = [rng.uniform(-0.9, 0.9, 1 << len(own)) for own in inputs]
    guesses = [[smoother.Guess(own, m)] for own, m in zip(inputs, means, strict=True)]
    states = problem_of(series_of(values)).states()
    found = smoother.Smoother(states, guesses, misread, np.empty((2, 0, 3)))

    runs = np.array(list(product((0, 1), repeat=9))).reshape(-1, 3, 3)
    weights = np.where(np.isnan(values), 1, np.where(runs == values, 1 - misread, misread))
    weights = weights.prod(axis=(1, 2))
    for step, gene in product((0, 1), range(3)):
        patterns = runs[:, step][:, inputs[gene]] @ (1 << np.arange(len(inputs[gene])))
        weights = weights * (1 + (2 * runs[:, step + 1, gene] - 1) * means[gene][patterns])
    expected = np.tensordot(weights / weights.sum(), 2 * runs - 1, 1)
    # A misread first value closes one weak loop.
    np.testing.assert_allclose(
        grnopt.Beliefs.means(found._total), expected, atol=0.02 if misread else 1e-9
    )


def test_weighing_noise_against_misreading_matches_a_plain_sum():
    rng = np.random.default_rng(0)
    predicted, onward = rng.uniform(-1, 1, (2, 2000, 2))
    seen = rng.integers(-1, 2, (2000, 2)).astype(float)
    found = smoother._weigh(predicted, seen, onward, np.array([0.9, 0.5]), np.array([0.8]))
    for i, obeyed in enumerate([0.9, 0.5]):
        terms = [
            (1 + x * obeyed * predicted) * (1 + x * 0.8 * seen) * (1 + x * onward) for x in (-1, 1)
        ]
        np.testing.assert_allclose(found[:, i, 0], np.log(sum(terms) / 2).sum(axis=0))


@pytest.mark.parametrize("seed", range(4))
def test_the_annealed_misfit_matches_a_plain_run(seed):
    network, rng = grnopt.random_network(5, 1.2, seed=seed), np.random.default_rng(seed)
    start, end = rng.integers(2, size=(2, 70, 5))
    lengths, noise = rng.integers(1, 4, 70), 0.1
    excused = np.log1p((noise / (1 - noise)) ** np.array([-2.0, -1, 0]))
    expected = 0.0
    for state, last, length in zip(start, end, lengths, strict=True):
        for _ in range(length - 1):
            state = network.step(state)
        wrong = (network.step(state) != last).sum()
        mended = wrong - (network.step(state ^ np.eye(5, dtype=int)) != last).sum(axis=1).min()
        expected += wrong * math.log(9) - (excused[-mended] if mended > 0 and length > 1 else 0)

    rules = np.zeros((5, 10), np.int64)
    for row, rule in zip(rules, network.rules.values(), strict=True):
        own = [network.genes.index(r) for r in rule.regulators]
        row[: gibbs.FIRST + len(own)] = len(own), 0, 0, packed(rule.table), *own
    checked = [pack(np.tile((lengths == n)[:, None], 5)) for n in range(4)]
    gaps = gibbs.Gaps(*map(pack, (start == 1, end == 1, start == 2)), np.array(checked))
    scratch = np.empty((9, 5, 2), np.uint64), np.empty(128, np.uint64)
    found = gibbs._misfit(rules, np.tile(np.arange(5), (5, 1)), gaps, noise, excused, *scratch)
    assert found == pytest.approx(expected)


def step_chance(value, now, following, rate, noise):
    on = (1 - rate) * now + rate * np.where(value, 1 - noise, noise)
    return np.where(following, on, 1 - on)


@pytest.mark.parametrize("own", [(), (1,), (0, 2), (3, 1, 2)])
def test_the_timed_evidence_is_the_sum_over_all_tables(own):
    values = np.random.default_rng(len(own)).integers(2, size=(16, 4))
    data = series_of(values)
    resting = values[12:13] if 0 not in own else values[:0]
    data = replace(data, times=np.append(data.times[:12], [np.nan] * 4)).take(
        np.arange(12 + len(resting))
    )
    tables, bits = np.array(list(product((0, 1), repeat=1 << len(own)))), 1 << np.arange(len(own))
    expected = []
    for rate, noise in product((1, 0.3), RATES):
        moves = step_chance(
            tables[:, values[:11, own] @ bits], values[:11, 0], values[1:12, 0], rate, noise
        )
        rests = step_chance(tables[:, resting[:, own] @ bits], 0, resting[:, 0], 1, noise)
        expected.append(np.log((moves.prod(axis=1) * rests.prod(axis=1)).mean()))
    found = counted(data, [1, 0.3]).evidence(0, sets_of([own]))
    np.testing.assert_allclose(found[0], expected, atol=1e-3)


@pytest.mark.parametrize("n_steps", [5, 1500])
def test_the_likelihood_in_lanes_matches_a_plain_forward_pass(n_steps):
    rng = np.random.default_rng(0)
    rises, weights = rng.uniform(0.01, 0.99, (2, n_steps, 2)).astype(np.float32)
    state, expected = np.ones(2), 0.0
    for rise, weight in zip(rises, weights, strict=True):
        state = (state * weight) @ np.column_stack([1 - rise, rise])
        expected, state = expected + math.log(state.sum()), state / state.sum()
    lanes = [gibbs.in_lanes(part, 1)[:, : -gibbs.LANES].copy() for part in (rises, weights)]
    found = gibbs._likelihood(*lanes, np.empty(4 * gibbs.LANES, np.float32))
    assert found == pytest.approx(expected, abs=1e-3)
    np.testing.assert_array_equal(gibbs.in_order(gibbs.in_lanes(rises, 1), n_steps), rises)


def family_of(n_genes, model="agn"):
    data = series_of(np.eye(n_genes))
    return Family.of(grnopt.Problem(data, grnopt.get_model(model), grnopt.get_discretizer("mean")))


def test_the_nested_canalizing_tables_are_all_listed():
    assert np.diff(family_of(2).bounds[0]).tolist() == [2, 2, 8, 64, 736, 10_624, 0]


def sampled(seen, family, sweeps):
    """The rules after each sweep. Any other gene may regulate, and all sizes are as likely."""
    n, (rate, noise) = seen.shape[1], (0.7, 0.1)
    other = np.array([np.delete(np.arange(n), gene) for gene in range(n)])
    free = np.tile(np.arange(len(seen))[:, None] < len(seen) - 1, n)
    lanes = [gibbs.in_lanes(*part) for part in ((seen, -1), (free, 0), (free & False, 0))]
    data, shares = gibbs.Data(*lanes, np.empty((2, 0, n), np.int8)), np.full((4, 21), 1e6)
    shares[3, 0] *= not family.closed
    priors = gibbs.Priors(
        other, 0.0 * other, other >= 0, np.zeros(other.shape, np.int8),
        np.tile((np.arange(1, n) / (n - 1)) ** 2, (n, 1)), np.tile(log_subsets(n - 1)[:7], (n, 1)),
        np.full(n, n - 1), np.full((n, 1), rate), np.array([noise]), shares, *family[:2],
    )  # fmt: skip
    rules, rng = np.zeros((n, 10), np.int64), np.random.default_rng(0)
    courses = data.seen.clip(0).astype(np.uint8)
    for _ in range(sweeps):
        gibbs.sweep(rules, courses, data, priors, 0.0, 1.0, 20, rng)
        yield rules.copy()


def test_the_sampler_draws_from_the_exact_posterior():
    """Two genes, each with no regulator or the other, and three hidden values."""
    seen = np.array([[0, 1, -1, 1, 0, 0, 1, 1], [1, -1, 1, 1, -1, 0, 0, 1]], np.int8)
    rules = [(0, (0,)), (0, (1,)), *((1, t) for t in product((0, 1), repeat=2))]
    weights = np.zeros((2, 2))
    for hidden, pair in product(product((0, 1), repeat=3), product(rules, repeat=2)):
        courses, weight = seen.copy(), 1.0
        courses[seen < 0] = hidden
        for gene, (size, table) in enumerate(pair):
            values = np.take(table, courses[1 - gene, :-1] * size)
            moves = step_chance(values, courses[gene, :-1], courses[gene, 1:], 0.7, 0.1)
            weight *= moves.prod() / 2 ** len(table)
        weights[pair[0][0], pair[1][0]] += weight
    drawn = np.zeros((2, 2))
    for own in sampled(seen.T, family_of(2), 4_000):
        drawn[tuple(own[:, gibbs.SIZE])] += 1
    np.testing.assert_allclose(drawn / drawn.sum(), weights / weights.sum(), atol=0.03)


@pytest.mark.parametrize(("model", "listed"), [("agn", 0.5), ("bnp", 1)])
def test_without_data_the_moves_keep_the_prior(model, listed):
    family = family_of(4, model)
    rules = np.vstack(list(sampled(np.zeros((1, 4), np.int8), family, 3_000)))
    np.testing.assert_allclose(np.bincount(rules[:, gibbs.SIZE]) / len(rules), 0.25, atol=0.03)
    tables = rules[rules[:, gibbs.SIZE] == 3, gibbs.TABLE]
    known = family.listed[1, slice(*family.bounds[0, 3:5])]
    assert np.isin(tables, known).mean() == pytest.approx(listed, abs=0.06)
    assert np.mean([unpacked(table, 3) for table in tables]) == pytest.approx(0.5, abs=0.04)
