"""A quick search of one gene, whose findings calibrate the score."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

import grnopt
from grnopt import Floats

from .hyperprior import Shortlist
from .posterior import Posterior
from .smoother import Guess

_KEPT = 8  # sets on a shortlist, where beliefs make them dear to score
_GUESSES, _LEAST_SHARE = 4, 0.03

Choices = Sequence[tuple[int, ...]]


class Pilot(NamedTuple):
    """The shortlisted sets of a gene, the smallest first, as choices in its unsigned space."""

    gene: int
    choices: Choices
    shortlist: Shortlist


def fly(objective: Posterior, item: tuple[int, Choices | None]) -> Pilot:
    """Search a gene afresh, or near the sets of an earlier shortlist."""
    gene, previous = item
    space = objective.problem.space(gene, signed=False)
    leaders: dict[tuple[int, ...], float] = {}

    def search(task: grnopt.Task) -> None:
        if previous is None:
            leaders.update(grnopt.climb(task))
        else:
            leaders.update(zip(previous, task.evaluate_choices(space.rows(previous)), strict=True))
            leaders.update(grnopt.polish(task))

    if not objective.problem.clock.expired(0.5):
        grnopt.Task(objective, space).run(search)
    best = sorted(leaders, key=leaders.__getitem__, reverse=True)
    choices = list(dict.fromkeys([(), *best[: _KEPT if objective.soft else None]]))
    return Pilot(gene, choices, objective.shortlist(gene, space.sets(space.rows(choices))))


def guesses(objective: Posterior, pilot: Pilot, weights: Floats) -> list[Guess]:
    """The gene's likeliest few rules, from its (sets, rates) posterior. The rest of the
    probability goes to the smallest set."""
    mass, sets = weights.sum(axis=1), pilot.shortlist.sets
    shares = {row: mass[row] for row in np.argsort(-mass)[:_GUESSES] if mass[row] > _LEAST_SHARE}
    if (rest := 1 - sum(shares.values())) > _LEAST_SHARE:
        shares[0] = shares.get(0, 0) + rest
    found = []
    for row, share in shares.items():
        by_rate = weights[row] + 1e-300
        rate = max(by_rate @ objective.source.rates / by_rate.sum(), 0.003)
        regulators = tuple(sets.regulators[row, : sets.sizes[row]].tolist())
        means = objective.source.table(pilot.gene, regulators, rate) * (1 - 2 * rate)
        found.append(Guess(regulators, means * share / sum(shares.values())))
    return found
