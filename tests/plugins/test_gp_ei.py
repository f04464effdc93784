import itertools

import numpy as np
import pytest
from scipy import integrate, optimize, stats

import grnopt
from grnopt_plugins.gp_ei import acquisition, per_gene, topology, trials
from grnopt_plugins.gp_ei.menus import Menus, _sum_rows
from landscapes import Landscape, optimum, whole_task


def test_rows_are_summed_without_their_padding():
    table = np.random.default_rng(0).normal(size=(5, 3))
    sums = _sum_rows(table, np.array([[0, 4], [-1, 2], [-1, -1]]))
    assert sums == pytest.approx(np.array([table[0] + table[4], table[2], np.zeros(3)]))


@pytest.mark.parametrize("z", [3, 0, -2, -24.9, -25.1, -300])
def test_log_improvement_is_the_integral_even_far_in_the_tail(z):
    width = 1 / max(-z, 1)
    relative, _ = integrate.quad(lambda t: t * np.exp(t * z - t * t / 2), 0, 40 * width)
    expected = np.log(2 * relative) + stats.norm.logpdf(z)
    assert acquisition.log_improvement(2.0 * z, 4.0) == pytest.approx(expected, abs=1e-5)


class Stage:
    """A search of 216 candidates after twelve scores, and every candidate written out."""

    def __init__(self, seed, hint):
        objective = Landscape.of(3, np.sinh, regulators=["G0"])
        objective.hint = Landscape(objective.problem, seed=1)
        self.task = task = whole_task(objective, seed)
        self.space, menus = task.space, Menus(task, hint)
        self.trials = trials.Trials(task.space, menus.firsts)
        for candidate in np.unique(task.space.sample(task.rng, 12), axis=0):
            score = task.evaluate(candidate)[0]
            self.offer = offer = menus.offer(task.best, candidate)
            self.trials.add(candidate, score, offer.latest_hint)
        rows = [range(a, b) for a, b in itertools.pairwise(offer.starts)]
        self.picks = np.array(list(itertools.product(*rows)))
        self.all = task.space.to_candidates(offer.choices[self.picks].reshape(216, -1))
        self.hints = (task.hint(self.all) - task.hint(task.best)) * hint
        self.tried = (self.trials.candidates[:, None] == self.all).all(axis=2).argmax(axis=1)

    def prior(self, forecast):
        """Each candidate's mean, variance, and covariance with the trials."""
        means, variances, shared, terms = (
            table.T[self.picks].sum(axis=1) for table in forecast[:4]
        )
        covariances = terms + forecast.factors.T[self.picks].prod(axis=1)
        return means, variances + (shared**2).sum(axis=1), covariances

    def posterior(self, forecast):
        means, variances, covariances = self.prior(forecast)
        solved = np.linalg.solve(forecast.upper.T, covariances.T)
        return means + covariances @ forecast.weights, variances - (solved**2).sum(axis=0)


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize("hint", [False, True])
def test_the_papers_posterior_is_equation_15(seed, hint):
    stage = Stage(seed, hint)
    residuals = stage.trials.shortfalls - stage.hints[stage.tried]
    distances = ((stage.all[:, None] - stage.all[stage.tried]) ** 2).sum(axis=2)
    fit = topology.fit(distances[stage.tried].astype(float), residuals)
    across = fit.variance * np.exp(-distances / np.exp(fit.log_length))
    gain = across @ np.linalg.inv(across[stage.tried])
    means, variances = stage.posterior(topology.Topology().forecast(stage.trials, stage.offer))
    expected = stage.hints + fit.mean + gain @ (residuals - fit.mean)
    assert means * fit.variance**0.5 == pytest.approx(expected, abs=1e-3)
    assert variances == pytest.approx(1 - (gain * across).sum(axis=1) / fit.variance, abs=1e-5)


def test_the_papers_hyperparameters_maximise_the_marginal_likelihood():
    rng = np.random.default_rng(0)
    points = np.unique(rng.integers(-1, 2, (30, 5)), axis=0)
    distances = ((points[:, None] - points) ** 2).sum(axis=2).astype(float)
    scores = rng.multivariate_normal(np.full(len(points), 3.0), 4 * np.exp(-distances / 5))

    def loss(theta):
        covariance = np.exp(theta[1] - distances / np.exp(theta[2]))
        return -stats.multivariate_normal.logpdf(scores - theta[0], cov=covariance)

    fit, best = topology.fit(distances, scores), optimize.minimize(loss, [3, 1, 1])
    assert loss([fit.mean, np.log(fit.variance), fit.log_length]) < best.fun + 0.05


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize("hint", [False, True])
def test_the_per_gene_tables_hold_the_documented_kernel(seed, hint):
    stage = Stage(seed, hint)
    space, surrogate = stage.space, per_gene.PerGene(stage.space, stage.offer)
    _, variances, covariances = stage.prior(surrogate.forecast(stage.trials, stage.offer))
    made = stage.all[:, space.choice_variables] == space.choice_values
    edges, hints = made[:, space.choice_adds].sum(axis=1), stage.hints / surrogate.unit
    features = np.column_stack([made, stage.all, edges, hints])
    features -= features[stage.tried[0]]
    apart = ((stage.all[:, None] - stage.all) ** 2).reshape(216, 216, 3, 2).sum(axis=3)
    *linear, gene, network = surrogate.variances
    kernel = features * linear @ features.T + 100 + network * np.exp(-apart.sum(axis=2) / 6)
    kernel += gene * 2 * np.exp(-apart / 2).sum(axis=2)
    assert variances == pytest.approx(kernel.diagonal())
    assert covariances == pytest.approx(kernel[:, stage.tried])


@pytest.mark.parametrize("seed", range(4))
@pytest.mark.parametrize("paper", [False, True])
def test_the_pruned_search_finds_the_greatest_improvement(seed, paper):
    stage = Stage(seed, hint=False)
    offer = stage.offer
    surrogate = topology.Topology() if paper else per_gene.PerGene(stage.space, offer)
    forecast = surrogate.forecast(stage.trials, offer)
    values = np.array([*map(acquisition.log_improvement, *stage.posterior(forecast), strict=True)])
    barred = [*stage.tried, values.argmax()]
    values[barred] = -np.inf
    taken = np.sort(offer.keys[stage.picks[barred]].sum(axis=1))
    allowed, pick = acquisition.Allowed(offer.starts, offer.keys, taken), offer.best.copy()

    local = acquisition.ascend(forecast, allowed, pick)
    assert local == pytest.approx(values[(stage.picks != pick).sum(axis=1) <= 1].max())
    pick, value = acquisition.exhaust(forecast, allowed, pick, local)
    assert value == pytest.approx(values.max())
    assert values[(stage.picks == pick).all(axis=1)] == pytest.approx(values.max())


def test_the_window_keeps_the_best_and_the_latest():
    space = Landscape.of(4).problem.space()
    kept, rng = trials.Trials(space, np.arange(0, 20, 5)), np.random.default_rng(0)
    for age, candidate in enumerate(space.sample(rng, 200)):
        kept.add(candidate, -age, age)
    assert kept.hints.tolist() == [*range(80), *range(120, 200)]
    differences = kept.candidates[:, None] - kept.candidates
    assert (kept.distances == (differences**2).sum(axis=2)).all()


def test_it_solves_a_sum_over_genes_in_few_evaluations():
    objective = Landscape.of(5, regulators=["G0", "G1"])
    ledger = whole_task(objective, budget=45).run(grnopt.get_searcher("gp-ei").search)
    assert ledger.score == pytest.approx(optimum(objective))


@pytest.mark.parametrize(
    "searcher", ["gp-ei", "gp-ei:hint=False", "gp-ei:kernel=topology,hint=False"]
)
def test_the_papers_problem(shared, searcher):
    result = grnopt.infer(
        grnopt.read_series(shared / "alali2022" / "series.csv"),
        model=grnopt.get_model("bnp", noise=0.1, bias=-0.5),
        scorer=grnopt.get_scorer("likelihood", start="uniform"),
        searcher=searcher,
        prior=grnopt.read_prior(shared / "alali2022" / "prior.csv", others="absent"),
        budget=100,
    )
    assert result.score == pytest.approx(-211.28159814, abs=1e-7)
    assert result.n_evaluations == 100
