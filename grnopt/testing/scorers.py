"""The contract of a scorer: every fast path must agree with scoring one network at a time."""

import warnings
from collections.abc import Iterable, Sequence
from concurrent.futures import ThreadPoolExecutor
from copy import deepcopy
from itertools import product

import numpy as np

from grnopt._base.arrays import Floats
from grnopt._base.errors import GrnoptWarning, PairingError
from grnopt._base.plugin import AGN, BNP, MEAN
from grnopt.data.prior import Prior
from grnopt.data.series import TimeSeries
from grnopt.inference.infer import infer
from grnopt.inference.score import score
from grnopt.registry.lookup import get_discretizer, get_model, get_scorer
from grnopt.scoring.model import Model
from grnopt.scoring.objective import GeneObjective, Objective
from grnopt.scoring.problem import Problem
from grnopt.scoring.scorer import Scorer
from grnopt.search.searcher import Searcher
from grnopt.search.task import Task
from grnopt.topology.space import Space
from grnopt.topology.wiring import Batch, Sets, Wiring

from .contract import check_basics, checking, require, require_same, shipped
from .samples import NETWORK, PRIOR, WIDEST, data_sets, wide_problem

_N_NETWORKS = 12


def check_scorer(
    scorer: str | Scorer | type[Scorer],
    *,
    models: Iterable[str | Model] = (AGN, BNP),
    data: TimeSeries | None = None,
) -> None:
    """Check that batches, one-step moves, the split by gene, threads and a pickled copy all give
    the plain score of one network; that the scorer's declarations are true; and that
    `grnopt.score` gives back a result's score.

    Args:
        models: the models to pair it with.
        data: a few genes to check it on, in place of the built-in complete, gappy and continuous
            series. The scorer may refuse some of these pairings with a PairingError, but not all.
    """
    scorer = get_scorer(scorer)
    check_basics(scorer)
    samples, prior = (data_sets(), PRIOR) if data is None else ({"the given data": data}, Prior())
    served, models = False, list(models)
    for model, (label, series) in product(map(get_model, models), samples.items()):
        with checking(scorer, f"model {model.name}, {label}"):
            problem = Problem(series, model, get_discretizer(MEAN), prior, budget=_N_NETWORKS)
            try:
                trial = _Trial(scorer, problem)
            except PairingError:
                continue
            served = True
            trial.check()
            if data is None:
                trial.check_direction()
            _check_result(scorer, problem)
    for model in map(get_model, models if data is None else ()):
        with checking(scorer, f"model {model.name}, sets of up to {WIDEST} regulators"):
            _check_wide_sets(scorer, model)
    with checking(scorer):
        require(served, "refuses every pairing. Give check_scorer models= and data= that it serves")


def _check_wide_sets(scorer: Scorer, model: Model) -> None:
    """Large sets often take another path, which must not draw in the rest of their batch."""
    data, prior = wide_problem()
    problem = Problem(data, model, get_discretizer(MEAN), prior, budget=_N_NETWORKS)
    try:
        plain, fast = scorer.objective(problem), scorer.objective(problem)
    except PairingError:
        return
    space = problem.space(signed=not scorer.ignores_signs)
    batch = space.batch(space.to_choices(np.tri(WIDEST + 1, space.n_variables, -1, np.int8)))
    found, breach = fast.score(batch), "scores a set otherwise beside larger sets than alone"
    require_same(_scores(found, len(batch.index)), _plain(plain, _networks(batch)), breach)


def _draw(space: Space, rng: np.random.Generator, n: int) -> list[list[Wiring]]:
    """Networks from the empty to the full."""
    kept = rng.random((n, space.n_variables)) < np.linspace(0, 1, n)[:, None]
    batch = space.batch(space.to_choices(np.where(kept, space.sample(rng, n), space.empty)))
    return _networks(batch)


def _networks(batch: Batch) -> list[list[Wiring]]:
    return [[batch.wirings[i] for i in row] for row in batch.index]


def _scores(found: Floats, n: int) -> Floats:
    require(np.shape(found) == (n,), f"returns shape {np.shape(found)} for {n} candidates")
    require(not np.isnan(found).any(), "returns NaN")
    return np.array(found, float)


def _plain(objective: Objective, networks: Iterable[Sequence[Wiring]]) -> Floats:
    return np.concatenate([_scores(objective.score(Batch.of(one)), 1) for one in networks])


def _score_gene(objective: GeneObjective, target: int, sets: Sets) -> Floats:
    given = deepcopy(sets)
    scores = _scores(objective.score_gene(target, given), len(sets.sizes))
    require(all(map(np.array_equal, given, sets, strict=True)), "changes the sets that it is given")
    return scores


class _Trial:
    """Plain scores come from one objective and all others from a second, so that a cache cannot
    make a wrong fast path agree with itself."""

    def __init__(self, scorer: Scorer, problem: Problem) -> None:
        self.scorer, self.problem = scorer, problem
        self.plain, self.fast = scorer.objective(problem), scorer.objective(problem)
        require(isinstance(self.plain, Objective), "must return an Objective from objective()")
        self.rng = np.random.default_rng(0)
        self.space = problem.space(signed=not scorer.ignores_signs)
        self.networks = _draw(self.space, self.rng, _N_NETWORKS)
        self.expected = _plain(self.plain, self.networks)

    def check(self) -> None:
        again = _plain(self.scorer.objective(self.problem), self.networks[::-1])[::-1]
        require_same(again, self.expected, "gives a network another score when asked again")
        if isinstance(self.plain, GeneObjective) and isinstance(self.fast, GeneObjective):
            self._check_genes(self.plain, self.fast, "")
        self._check_batches()
        if self.plain.hint is not None and self.fast.hint is not None:
            require(isinstance(self.plain.hint, GeneObjective), "has a hint that does not split")
            self._check_genes(self.plain.hint, self.fast.hint, "has a hint that ")
        if self.scorer.ignores_signs:
            self._check_signs()
        require(
            self.scorer.higher_is_better or not self.scorer.log_probability,
            "sets log_probability, which needs higher_is_better",
        )
        copy = shipped(self.fast, "has an objective that cannot be pickled")
        require_same(_plain(copy, self.networks), self.expected, "scores otherwise once pickled")
        fresh = self.scorer.objective(self.problem)
        with ThreadPoolExecutor(4) as pool:
            threaded = list(pool.map(fresh.score_one, self.networks))
        require_same(threaded, self.expected, "scores otherwise from several threads at once")

    def _check_batches(self) -> None:
        # Shuffled, with repeats, and with wirings that no row uses, as a worker's share has.
        wirings = [wiring for network in self.networks for wiring in network]
        rows = self.rng.integers(_N_NETWORKS, size=_N_NETWORKS)
        batch = Batch(wirings, np.arange(len(wirings)).reshape(_N_NETWORKS, -1)[rows])
        found = _scores(self.fast.score(batch), len(rows))
        require_same(found, self.expected[rows], "scores a network otherwise in a batch than alone")

        neighbours = self.space.neighbours(self.space.sample(self.rng)[0])
        moves = self.space.batch(self.space.to_choices(self.rng.permutation(neighbours)[:16]))
        found = _scores(self.fast.score(moves), len(moves.index))
        expected = _plain(self.plain, _networks(moves))
        require_same(found, expected, "scores one-step moves otherwise than each alone")

    def _check_genes(self, plain: GeneObjective, fast: GeneObjective, subject: str) -> None:
        def alone(wirings: Iterable[Wiring]) -> Floats:
            return np.concatenate([_score_gene(plain, w.target, Sets.of([w])) for w in wirings])

        def compare(target: int, sets: Sets, breach: str) -> None:
            expected = alone(sets.wirings(target))
            require_same(_score_gene(fast, target, sets), expected, subject + breach)

        sums = [alone(network).sum() for network in self.networks]
        breach = "has gene scores that do not sum to the network's score"
        require_same(sums, _plain(plain, self.networks), subject + breach)
        for target, space in enumerate(self.space.split()[:5]):
            own = [self.networks[i][target] for i in self.rng.permutation(_N_NETWORKS)]
            breach = "scores a set otherwise in a batch than alone; shorter rows are padded with -1"
            compare(target, Sets.of(own), breach)
            bases = space.to_choices(space.sample(self.rng, 3))
            shorter = [[choice for choice in row if choice >= 0][1:] for row in bases.tolist()]
            moves = space.extend(space.rows([(), *shorter])).choices[:60]
            if len(moves):
                breach = "scores one-step moves otherwise than each alone; the added regulator"
                compare(target, space.sets(moves), f"{breach} comes last, out of order")

    def _check_signs(self) -> None:
        def signed(wiring: Wiring) -> Wiring:
            signs = self.rng.choice((1, -1), len(wiring.signs)).tolist()
            variant = int(self.rng.choice(self.problem.variants[wiring.target]))
            return wiring._replace(signs=tuple(signs), variant=variant)

        found = _plain(self.fast, [list(map(signed, network)) for network in self.networks])
        require_same(found, self.expected, "sets ignores_signs, but other signs give another score")

    def check_direction(self) -> None:
        """Rivals keep each gene's number of regulators, so that no penalty on size can decide."""
        truth = self.problem.wirings_of(NETWORK, signed=not self.scorer.ignores_signs)
        rivals = []
        for _ in range(_N_NETWORKS):
            rival = list(truth)
            for target in (0, 4):  # their one regulator is not fixed by the prior
                allowed = self.problem.candidates(target).regulators
                others = np.setdiff1d(allowed, truth[target].regulators)
                rival[target] = truth[target]._replace(regulators=(int(self.rng.choice(others)),))
            rivals.append(rival)
        lead = self.plain.score_one(truth) - _plain(self.plain, rivals)
        require(
            not (lead < 0 if self.scorer.higher_is_better else lead > 0).all(),
            "ranks the true network below every wrong one. Is higher_is_better set rightly?",
        )


class _Sampler(Searcher):
    def search(self, task: Task) -> None:
        task.evaluate(task.space.sample(task.rng, _N_NETWORKS))


def _check_result(scorer: Scorer, problem: Problem) -> None:
    with warnings.catch_warnings(action="ignore", category=GrnoptWarning):
        result = infer(
            problem.data,
            problem.model,
            scorer,
            _Sampler(),
            prior=problem.prior,
            budget=_N_NETWORKS,
            progress=False,
        )
        again = score(problem.data, result.network, scorer)
    require_same(again, result.score, "gives a result's network another score than the search did")
