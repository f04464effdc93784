"""Each candidate edge's gain and probability, once the search is over."""

from collections.abc import Sequence
from enum import Enum
from functools import partial
from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy.special import expit

from grnopt._base.arrays import Bools, Floats, Ints
from grnopt._base.parallel import spread_until
from grnopt.networks.rule import Rule
from grnopt.scoring.objective import GeneObjective, score_in_parallel
from grnopt.search.rounds import Plan, Searched
from grnopt.topology.wiring import Batch, Sets, Wiring

KEPT_PER_TARGET = 200
_SECONDS_FOR_GAINS = 3.0  # by the objective's own guess of its cost, so that runs repeat exactly
_MOST_REGULATORS_ADDED_TO = 12  # beyond this, a table for every absent edge is too dear


_Posterior = tuple[Ints, Floats]
_NO_EDGES: _Posterior = np.empty(0, int), np.empty(0)


class _Scope(Enum):
    """Which edges get a gain: none, the network's own, or every candidate."""

    NONE, OWN, ALL = range(3)


class _Column(NamedTuple):
    """The candidate edges into one gene."""

    regulators: Ints
    present: Bools
    signs: Floats
    gains: Floats
    probabilities: Floats


def _changes(plan: Plan, wiring: Wiring, absent: Ints, known: Ints) -> tuple[Sets, Ints]:
    """The wiring, then it less each edge, then it plus each absent edge in each value it may
    take; and for these last rows, which absent edge they add."""
    size = len(wiring.regulators)
    if plan.scorer.ignores_signs:
        which, added = np.arange(len(absent)), known
    else:
        values = np.array(plan.problem.model.edge_values)
        which, column = np.nonzero(known[:, None] * values >= 0)
        added = values[column] if any(plan.problem.model.edge_values) else known[which]
    n = size + 1 + len(which)
    regulators, signs = np.empty((n, size + 1), np.int32), np.empty((n, size + 1), np.int8)
    for rows, own, pad in ((regulators, wiring.regulators, -1), (signs, wiring.signs, 0)):
        rows[:] = *own, pad
        for i in range(size):
            rows[1 + i] = *own[:i], *own[i + 1 :], pad, pad
    regulators[size + 1 :, size], signs[size + 1 :, size] = absent[which], added
    sizes = np.full(n, size + 1, np.int32)
    sizes[: size + 1] = [size] + [size - 1] * size
    return Sets(regulators, signs, np.full(n, wiring.variant, np.int8), sizes), which


def _score_changes(plan: Plan, wirings: Sequence[Wiring], target: int, sets: Sets) -> Floats:
    if isinstance(plan.objective, GeneObjective):
        return np.asarray(plan.objective.score_gene(target, sets), float)
    index = np.tile(np.arange(len(wirings)), (len(sets.sizes), 1))
    index[:, target] = len(wirings) + np.arange(len(index))
    batch = Batch([*wirings, *sets.wirings(target)], index)
    return score_in_parallel(plan.objective, batch, plan.problem.n_jobs)


def _column(
    plan: Plan, wirings: Sequence[Wiring], scope: _Scope, item: tuple[int, _Posterior | None]
) -> tuple[_Column, float]:
    """The target's column, and the score from which its gains are measured."""
    target, posterior = item
    wiring, candidates = wirings[target], plan.problem.searched(target)
    regulators, size = candidates.regulators, len(wiring.regulators)
    own = np.searchsorted(regulators, wiring.regulators)
    present = np.zeros(len(regulators), bool)
    present[own] = True
    signs = np.where(candidates.signs, candidates.signs, np.nan)
    gains, probabilities = np.full((2, len(regulators)), np.nan)

    scores = np.array([np.nan])
    if scope is not _Scope.NONE and (plan.splits or len(regulators)):
        adds = scope is _Scope.ALL and size <= _MOST_REGULATORS_ADDED_TO
        absent = np.flatnonzero(~present & adds)
        sets, which = _changes(plan, wiring, regulators[absent], candidates.signs[absent])
        scores = _score_changes(plan, wirings, target, sets)
        with np.errstate(invalid="ignore"):  # an impossible network has no gains
            change = (scores[1:] - scores[0]) * (1 if plan.scorer.higher_is_better else -1)
        gains[own] = -change[:size]
        # Where an edge can take several values, the best is written last.
        order = (
            np.argsort(change[size:], kind="stable") if len(which) > len(absent) else slice(None)
        )
        gains[absent[which[order]]] = change[size:][order]
        added = np.sign(sets.signs[size + 1 :, size][order])
        signs[absent[which[order]]] = np.where(added, added, np.nan)
    signs = np.where(np.isnan(signs), plan.objective.signs(target, regulators), signs)

    if posterior is not None:
        probabilities[:] = candidates.required
        probabilities[np.searchsorted(regulators, posterior[0])] = posterior[1]
    if plan.objective.independent:
        probabilities = np.where(candidates.required, 1, expit(gains))
    probabilities = weighed(plan, target, regulators, probabilities)
    return _shortened(_Column(regulators, present, signs, gains, probabilities)), float(scores[0])


def weighed(plan: Plan, target: int, regulators: Ints, posterior: Floats) -> Floats:
    """The posterior as far as the objective can be trusted, and beyond that the user's prior."""
    if np.equal(worth := plan.objective.worth(target, regulators), 1).all():
        return posterior
    candidates = plan.problem.candidates(target)
    prior = np.where(candidates.required, 1, np.nan_to_num(candidates.probabilities))
    prior = prior[candidates.regulators.searchsorted(regulators)]
    return np.asarray(prior + worth * (posterior - prior))


def _shortened(column: _Column) -> _Column:
    """The network's own edges and the best others, KEPT_PER_TARGET in all."""
    if len(column.regulators) <= KEPT_PER_TARGET:
        return column
    if np.isnan(column.probabilities[0]) and np.isnan(column.gains).all():
        return _Column._make(values[column.present] for values in column)  # nothing ranks the rest
    merit = np.nan_to_num(column.gains, nan=-np.inf)
    if not np.isnan(column.probabilities[0]):
        by_gain = -1 / (1 + np.exp(merit.clip(-30, 30)))  # below every probability
        merit = np.where(column.probabilities > 0, column.probabilities, by_gain)
    keep = np.argpartition(np.where(column.present, -np.inf, -merit), KEPT_PER_TARGET)
    return _Column._make(values[np.sort(keep[:KEPT_PER_TARGET])] for values in column)


def _bare(plan: Plan, wiring: Wiring, posterior: _Posterior | None) -> _Column:
    """The column of a gene for whose gains there was no time."""
    likely, chances = posterior or _NO_EDGES
    regulators = np.union1d(likely, np.array(wiring.regulators, int))
    signs, gains, probabilities = np.full((3, len(regulators)), np.nan)
    probabilities[regulators.searchsorted(likely)] = chances
    if posterior:
        probabilities = weighed(plan, wiring.target, regulators, probabilities)
    present = np.isin(regulators, wiring.regulators)
    return _shortened(_Column(regulators, present, signs, gains, probabilities))


def _posteriors(searched: Searched) -> list[_Posterior | None]:
    """For each gene: regulators and their probabilities, if the searcher gave them."""
    posteriors: list[_Posterior | None] = [None] * len(searched.wirings)
    if any(ledger.posterior is not None for ledger in searched.ledgers):
        for search, ledger in enumerate(searched.ledgers):
            # A search with nothing to choose has no posterior to report, and needs none.
            if ledger.posterior is not None or (ledger.stopped_by, ledger.used) == ("exhausted", 1):
                targets, regulators, values = ledger.posterior or (_NO_EDGES[0], *_NO_EDGES)
                for gene in [search] if searched.plan.splits else range(len(posteriors)):
                    posteriors[gene] = regulators[targets == gene], values[targets == gene]
    return posteriors


def _scope(searched: Searched) -> _Scope:
    """Gains of whole networks may take a few seconds, or as many evaluations as the search did."""
    plan = searched.plan
    if plan.splits:
        return _Scope.ALL
    affordable = max(_SECONDS_FOR_GAINS / plan.objective.cost, searched.ledgers[0].used)
    n_edges = sum(len(wiring.regulators) + 1 for wiring in searched.wirings)
    if n_edges > affordable:
        return _Scope.NONE
    return _Scope.ALL if n_edges + plan.largest.n_choices <= affordable else _Scope.OWN


def candidate_edges(searched: Searched, rules: Sequence[Rule]) -> tuple[pd.DataFrame, Floats]:
    """The result's table of candidate edges, best first, and the score at each gene's wiring.

    If the run is cut short, genes get their gains for as long as its grace lasts, those with
    edges first. The others have no score, and list only their own and their likely edges.
    """
    plan, problem, wirings = searched.plan, searched.plan.problem, searched.wirings
    posteriors, scores = _posteriors(searched), np.full(len(wirings), np.nan)
    items = sorted(enumerate(posteriors), key=lambda item: not wirings[item[0]].regulators)
    work, clock = partial(_column, plan, wirings, _scope(searched)), problem.clock
    columns: dict[int, _Column] = {}
    n_jobs = problem.n_jobs if plan.splits else 1
    ended = spread_until(work, items, n_jobs, clock, clock.overdue)
    for i, (column, score) in problem.progress.blocks(
        ended, lambda _: 1, len(items), "genes ranked"
    ):
        columns[items[i][0]], scores[items[i][0]] = column, score
    for gene, posterior in items:
        if gene not in columns and (posterior or wirings[gene].regulators):
            columns[gene] = _bare(plan, wirings[gene], posterior)
    columns = dict(sorted(columns.items()))
    for gene, column in columns.items():
        column.signs[column.present] = [np.sign(sign) or np.nan for _, sign in rules[gene].edges]
    every = _Column(*map(np.concatenate, zip(*columns.values(), strict=True)))
    names = np.array(problem.genes, object)
    table = pd.DataFrame(
        {
            "regulator": names[every.regulators],
            "target": names[list(columns)].repeat([len(c.regulators) for c in columns.values()]),
            "sign": every.signs,
            # Rounded, so that the last bits of a sum do not decide the order.
            "gain": every.gains.round(11),
            "probability": every.probabilities.round(12),
            "present": every.present,
        }
    )
    gains, probabilities = table["gain"].to_numpy(), table["probability"].to_numpy()
    # Probabilities alone set the order only if a search that ran its course gave one to every edge.
    settled = searched.stopped_by in ("searcher", "exhausted") and not np.isnan(probabilities).any()
    lead = every.present & (not settled)
    order = np.lexsort((~every.present, -gains, -chances(probabilities, gains), ~lead))
    return table.take(order).reset_index(drop=True), scores


def chances(probabilities: Floats, gains: Floats) -> Floats:
    """Where only some edges have a probability, the gains of the others are their log odds."""
    if (missing := np.isnan(probabilities)).all():
        return probabilities
    return np.where(missing, (1 + np.tanh(gains / 2)) / 2, probabilities)
