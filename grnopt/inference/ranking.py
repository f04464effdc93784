"""Each candidate edge's gain and probability, once the search is over."""

from __future__ import annotations

from collections.abc import Sequence
from functools import partial
from typing import NamedTuple

import numpy as np
import pandas as pd

from grnopt._base.arrays import Bools, Floats, Ints
from grnopt._base.parallel import spread
from grnopt.networks.rule import Rule
from grnopt.scoring.objective import GeneObjective, score_in_parallel
from grnopt.search.rounds import Found, Plan
from grnopt.topology.wiring import Batch, Sets, Wiring

KEPT_PER_TARGET = 200
_SECONDS_FOR_GAINS = 3.0  # by the objective's own guess of its cost, so that runs repeat exactly
_MOST_REGULATORS_ADDED_TO = 12  # beyond this, a table for every absent edge is too dear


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
    values = np.array((0,) if plan.scorer.ignores_signs else plan.problem.model.edge_values)
    which, column = np.nonzero(known[:, None] * values >= 0)
    head = Sets.of([wiring, *map(wiring.without, range(size))])
    n = size + 1 + len(which)
    regulators = np.full((n, size + 1), -1, np.int32)
    signs, sizes = np.zeros((n, size + 1), np.int8), np.full(n, size + 1, np.int32)
    regulators[:, :size], signs[:, :size] = wiring.regulators, wiring.signs
    regulators[: size + 1, :size], signs[: size + 1, :size] = head.regulators, head.signs
    sizes[: size + 1] = head.sizes
    regulators[size + 1 :, size] = absent[which]
    signs[size + 1 :, size] = values[column] if values.any() else known[which]
    return Sets(regulators, signs, np.full(n, wiring.variant, np.int8), sizes), which


def _score_changes(plan: Plan, wirings: Sequence[Wiring], target: int, sets: Sets) -> Floats:
    if isinstance(plan.objective, GeneObjective):
        return np.asarray(plan.objective.score_gene(target, sets), float)
    index = np.tile(np.arange(len(wirings)), (len(sets.sizes), 1))
    index[:, target] = len(wirings) + np.arange(len(index))
    batch = Batch([*wirings, *sets.wirings(target)], index)
    return score_in_parallel(plan.objective, batch, plan.problem.n_jobs)


def _column(
    plan: Plan,
    wirings: Sequence[Wiring],
    reach: int,
    item: tuple[int, tuple[Ints, Floats] | None],
) -> _Column:
    """`reach` is 0 for no gains, 1 for those of the network's own edges, 2 for all."""
    target, posterior = item
    wiring, candidates = wirings[target], plan.problem.candidates(target)
    regulators, size = candidates.regulators, len(wiring.regulators)
    own = np.searchsorted(regulators, wiring.regulators)
    present = np.zeros(len(regulators), bool)
    present[own] = True
    signs = np.where(candidates.signs, candidates.signs, np.nan)
    gains, probabilities = np.full((2, len(regulators)), np.nan)

    if reach and len(regulators) and plan.problem.clock.remaining > 0:
        absent = np.flatnonzero(~present & (reach > 1 and size <= _MOST_REGULATORS_ADDED_TO))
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

    if posterior is not None:
        probabilities[:] = candidates.required
        probabilities[np.searchsorted(regulators, posterior[0])] = posterior[1]
    column = _Column(regulators, present, signs, gains, probabilities)
    if len(regulators) <= KEPT_PER_TARGET:
        return column
    if posterior is None and np.isnan(gains).all():
        return _Column._make(values[own] for values in column)  # nothing ranks the others
    merit = np.nan_to_num(gains, nan=-np.inf)
    if posterior is not None:
        merit = np.where(probabilities > 0, probabilities, -1 / (1 + np.exp(merit.clip(-30, 30))))
    keep = np.argpartition(np.where(present, -np.inf, -merit), KEPT_PER_TARGET)[:KEPT_PER_TARGET]
    keep.sort()
    return _Column._make(values[keep] for values in column)


def _posteriors(found: Found) -> list[tuple[Ints, Floats] | None]:
    """For each gene: regulators and their probabilities, if the searcher gave them."""
    plan = found.plan
    posteriors: list[tuple[Ints, Floats] | None] = [None] * len(found.wirings)
    if all(ledger.posterior is None for ledger in found.ledgers):
        return posteriors
    for search, ledger in enumerate(found.ledgers):
        space = plan.space(search)
        if ledger.posterior is not None or space.size == 1:
            variables, values = ledger.posterior or (np.empty(0, int), np.empty(0))
            for gene in space.genes:
                mine = space.targets[variables] == gene
                posteriors[gene] = space.regulators[variables[mine]], values[mine]
    return posteriors


def _reach(found: Found) -> int:
    plan = found.plan
    if plan.splits:
        return 2
    affordable = max(_SECONDS_FOR_GAINS / plan.objective.cost, found.ledgers[0].used)
    n_edges = sum(len(wiring.regulators) + 1 for wiring in found.wirings)
    return (n_edges <= affordable) + (n_edges + plan.space(0).n_choices <= affordable)


def candidate_edges(found: Found, rules: Sequence[Rule]) -> pd.DataFrame:
    """The result's table of candidate edges, best first."""
    plan, problem = found.plan, found.plan.problem
    items = list(enumerate(_posteriors(found)))
    work = partial(_column, plan, found.wirings, _reach(found))
    columns = list(spread(work, items, problem.n_jobs if plan.splits else 1, problem.clock))
    for column, rule in zip(columns, rules, strict=True):
        column.signs[column.present] = [np.sign(sign) or np.nan for sign in rule.signs]
    targets = np.repeat(np.arange(len(columns)), [len(column.regulators) for column in columns])
    every = _Column(*map(np.concatenate, zip(*columns, strict=True)))
    # Rounded, so that the last bits of a sum do not decide the order.
    gains, probabilities = every.gains.round(11), every.probabilities.round(12)
    order = np.lexsort((~every.present, -gains, -probabilities))
    names = np.array(problem.genes, object)
    return pd.DataFrame(
        {
            "regulator": names[every.regulators[order]],
            "target": names[targets[order]],
            "sign": every.signs[order],
            "gain": gains[order],
            "probability": probabilities[order],
            "present": every.present[order],
        }
    )
