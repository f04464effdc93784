"""What `infer` picks when it is not told. docs/choosing.md states the same rule.

It picks among grnopt's own plugins, by what they declare.
"""

import math
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from grnopt._base.errors import GrnoptError
from grnopt.data.prior import Prior
from grnopt.data.quality import odd_values
from grnopt.data.series import TimeSeries
from grnopt.registry.lookup import built_in
from grnopt.scoring.fitting import errors
from grnopt.scoring.model import Model
from grnopt.scoring.objective import GeneObjective
from grnopt.scoring.problem import Problem
from grnopt.scoring.scorer import Scorer
from grnopt.search.rounds import Plan
from grnopt.search.searcher import Searcher
from grnopt.search.survey import survey


@dataclass(frozen=True)
class Tuning:
    exhaustive_seconds: float = 10.0  # what a user will wait for the true optimum
    exhaustive_per_gene: int = 30_000  # beyond this many candidates sampling is quicker
    small_budget: int = 1_000  # up to here a surrogate's millisecond a step is worth paying
    sampled_scans: int = 100  # a budget must allow a sampler this many tries of each edge
    sampled_variables: int = 60  # a sampler of whole networks mixes on no more than this many
    sampled_cost: float = 2e-4  # seconds a network, at which its 30,000 evaluations are quick
    known_targets: int = 30  # with fewer, what finds known edges cannot be told from chance
    persistent: float = 4.0  # the z-score of keeping one's value that rules out synchrony
    widest_checked: int = 10  # candidates of a gene; with more, no pattern is seen twice
    clear_nats: float = 8.0  # a gene that loses this much rules threshold rules out


TUNING = Tuning()


def given(data: TimeSeries, prior: Prior) -> Iterator[str]:
    """What these inputs hold of the things that a scorer may declare under `uses`."""
    if not data.is_boolean:
        yield "continuous values"
        if _teaches(prior):
            yield "known edges"
    if data.steady.any():
        yield "steady states"
    if data.stimulus is not None:
        yield "stimulus"
    if prior.has_probabilities:
        yield "prior probabilities"


def _teaches(prior: Prior) -> bool:
    """Whether there are enough known edges to learn from, and other pairs to predict."""
    targets = {belief.target for belief in prior.beliefs if belief.likely}
    return prior.others == "unknown" and len(targets) >= TUNING.known_targets


def pick_model(scorer: Scorer | None) -> Model:
    """Free tables, unless the scorer would give them every regulator that the cap allows."""
    free = scorer is None or scorer.penalises_edges
    return built_in(Model, lambda model: model.free_tables == free)


def _mostly_known(prior: Prior) -> bool:
    """Whether the prior gives the signs of more edges than it leaves unknown."""
    signed = sum(bool(belief.present and belief.sign) for belief in prior.beliefs)
    unknown = sum(belief.present is None for belief in prior.beliefs)
    return prior.others == "absent" and signed >= max(unknown, 1)


def _synchronous(problem: Problem) -> bool:
    """Whether genes seem to update once a step. Those that do not keep their value more often
    than their known regulators explain."""
    data = problem.experiment
    if data.steady.all() or not data.on_grid or problem.rates is not None:
        return problem.synchronous
    excess = variance = 0.0
    for gene in range(len(problem.genes)):
        regulators = problem.candidates(gene).regulators.tolist()
        if gene not in regulators and len(regulators) <= TUNING.widest_checked:
            # (patterns, own value, next value), for Cochran and Mantel-Haenszel's test.
            counts = problem.transitions().table(gene, (gene, *regulators)).reshape(-1, 2, 2)
            n, own, following = (
                counts.sum(axis=(1, 2)).clip(2),
                counts.sum(axis=2),
                counts.sum(axis=1),
            )
            excess += (counts[:, 1, 1] - own[:, 1] * following[:, 1] / n).sum()
            variance += (own.prod(axis=1) * following.prod(axis=1) / n**2 / (n - 1)).sum()
    return bool(excess <= TUNING.persistent * math.sqrt(variance) + 1e-9)


def _explains(problem: Problem) -> bool:
    """Whether the model's best rules make the adjacent observations at least as probable as
    free tables on the same regulators do, with the tables summed out, and no gene clearly less."""
    whole = built_in(Scorer, lambda scorer: not scorer.penalises_edges).objective(problem)
    pairs = whole if isinstance(whole, GeneObjective) else whole.hint
    if pairs is None:
        return True
    odds = np.log(np.geomspace(1e-3, 1, 40))  # of a flip
    fits = np.zeros((2, len(problem.genes), len(odds)))
    for gene, sets, *_ in survey(pairs, signed=True):
        (wiring,) = sets.rows(slice(1)).wirings(gene)
        counts = problem.transitions().table(gene, wiring.regulators)
        either = np.logaddexp(*(np.outer(column, odds) for column in counts.T)) - np.log(2)
        fits[0, gene] = errors(problem.model.table(wiring, None), counts) * odds
        fits[1, gene] = either.sum(axis=0)
        fits[:, gene] -= counts.sum() * np.log1p(np.exp(odds))
    own, free = (fit[:, fit.sum(axis=0).argmax()] for fit in fits)
    return bool(own.sum() >= free.sum() and (own > free - TUNING.clear_nats).all())


def pick_scorer(problem: Problem, model_is_open: bool) -> tuple[Problem, Scorer]:
    """The plainest log probability that uses all that is given, and the problem to give it.

    It need not penalise edges if few are unknown, the genes are synchronous, and the rules have
    nothing to learn. An open model then becomes one that learns no tables, if that fits the data.
    """
    data = problem.experiment
    if doubt := odd_values(data):
        raise GrnoptError(
            f"{doubt} Correct it, or name a scorer to say whether the data are continuous."
        )
    needs = set(given(data, problem.prior))
    if data.steady.all():  # with no transitions, only levels can tell
        needs.add("continuous values")
    settled = data.is_boolean and _mostly_known(problem.prior) and _synchronous(problem)
    if settled and model_is_open:
        fixed = problem.under(built_in(Model, lambda model: not model.learns_tables))
        problem = fixed if _explains(fixed) else problem
    penalises = bool(needs) or problem.model.learns_tables or not settled
    return problem, built_in(
        Scorer,
        lambda s: s.log_probability and s.penalises_edges == penalises and needs <= set(s.uses),
    )


def pick_searcher(plan: Plan, budget: int | None) -> Searcher:
    strategy = _strategy(plan, budget or math.inf)
    return built_in(Searcher, lambda searcher: searcher.strategy == strategy)


def _strategy(plan: Plan, budget: float) -> str:
    if plan.objective.independent:
        return "greedy"
    space, cost = plan.largest, plan.objective.cost
    most = TUNING.exhaustive_per_gene if plan.splits else TUNING.exhaustive_seconds / cost
    if space.size <= min(most, budget):
        return "exhaustive"
    if budget <= TUNING.small_budget and not plan.splits:
        return "surrogate"
    small = space.n_variables <= TUNING.sampled_variables and cost <= TUNING.sampled_cost
    samples = budget >= TUNING.sampled_scans * space.n_choices and (plan.splits or small)
    return "sampling" if plan.scorer.log_probability and samples else "greedy"
