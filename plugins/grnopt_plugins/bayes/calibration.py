"""Learning from all genes what each gene's score takes as given.

A pilot search shortlists each gene's regulator sets. The shortlists give the hyperprior, and the
rules through which hidden values are smoothed; the smoothed values give better shortlists; and so
on. Nothing here is random, so the objective is a fixed function of the data and the prior.
"""

from __future__ import annotations

from collections.abc import Sequence
from functools import partial
from typing import NamedTuple

import numpy as np

import grnopt
from grnopt import Floats, Ints

from .counted import Counted
from .hyperprior import Hyperprior, Shortlist
from .posterior import Posterior
from .smoother import Guess, Smoother
from .soft import Soft

_RATES = np.array([0.001, 0.008, 0.025, 0.05, 0.09, 0.15, 0.24, 0.36, 0.5])
_ROUNDS = 5
_GUESSES = 4
_KEPT = 12


class _Pilot(NamedTuple):
    choices: list[tuple[int, ...]]
    shortlist: Shortlist


def calibrate(problem: grnopt.Problem, measurement_noise: float | None) -> Posterior:
    states, given = problem.states(), problem.model.noise
    rates = _RATES if given is None else np.array([float(given)])
    counted = Counted(problem, _RATES if measurement_noise or not states.complete else rates)
    objective = Posterior(problem, Hyperprior.initial(len(counted.rates)), counted)
    pilots = _search(objective, None)
    prior = objective.prior.learn([pilot.shortlist for pilot in pilots])

    misread, noise, soft = measurement_noise or 0.0, None, None
    for _ in range(_ROUNDS):
        weights = [_weights(prior, pilot.shortlist) for pilot in pilots]
        current = (soft or counted).rates
        guesses = [
            _guesses(objective, gene, pilots[gene].shortlist, w, current)
            for gene, w in enumerate(weights)
        ]
        noise = np.array([w.sum(axis=0) @ current for w in weights])
        smoother = Smoother(states, guesses, misread)
        if measurement_noise is None:
            estimate = smoother.measurement_noise(noise, rates)
            if estimate != misread:
                misread, smoother = estimate, Smoother(states, guesses, estimate)
        if states.complete and not misread:
            soft = None
            break
        if len(current) != len(rates):
            prior = Hyperprior(prior.sizes, prior.self_loop, np.ones(1))
        soft = Soft(smoother, rates, [_active(prior, w) for w in weights])
        objective = Posterior(problem, prior, counted, soft)
        if problem.clock.expired(0.5):
            break
        pilots = _search(objective, pilots)
        prior = prior.learn([pilot.shortlist for pilot in pilots])

    if soft:
        weights = [_weights(prior, pilot.shortlist) for pilot in pilots]
        soft = Soft(soft.smoother, rates, [_active(prior, w) for w in weights])
    final = Posterior(problem, prior, counted, soft, free_tables=problem.model.free_tables)
    final.estimates = {
        "measurement_noise": misread,
        "rates": prior.rates.round(2),
        "sizes": prior.sizes[:7].round(2),
    }
    if soft:
        final.noise = min(float(np.mean([w.sum(axis=0) @ rates for w in weights])), 0.499)
    return final


def _search(objective: Posterior, previous: Sequence[_Pilot] | None) -> list[_Pilot]:
    problem = objective.problem
    items = [(gene, previous and previous[gene].choices) for gene in range(len(problem.genes))]
    return list(grnopt.spread(partial(_pilot, objective), items, problem.n_jobs))


def _pilot(objective: Posterior, item: tuple[int, list[tuple[int, ...]] | None]) -> _Pilot:
    gene, previous = item
    space = objective.problem.space(gene, signed=False)
    leaders: dict[tuple[int, ...], float] = {}

    def search(task: grnopt.Task) -> None:
        if previous is None:
            leaders.update(grnopt.climb(task))
        else:
            scores = task.evaluate_choices(space.rows(previous))
            leaders.update(zip(previous, scores, strict=True))
            leaders.update(grnopt.polish(task))

    if not objective.problem.clock.expired(0.5):
        grnopt.Task(objective, space).run(search)
    best = sorted(leaders, key=leaders.__getitem__, reverse=True)
    choices = list(dict.fromkeys([(), *best[: _KEPT if objective.soft else None]]))
    return _Pilot(choices, objective.shortlist(gene, space.sets(space.rows(choices))))


def _weights(prior: Hyperprior, shortlist: Shortlist) -> Floats:
    """(sets, rates) posterior probabilities."""
    joint = np.maximum(prior.joint(shortlist.evidence, shortlist.features), -1e300)
    weights = np.exp(joint - joint.max())
    return np.asarray(weights / weights.sum())


def _guesses(
    objective: Posterior, gene: int, shortlist: Shortlist, weights: Floats, rates: Floats
) -> list[Guess]:
    """The likeliest few rules. The rest of the probability goes to the first, the smallest."""
    mass = weights.sum(axis=1)
    shares = {int(row): mass[row] for row in np.argsort(-mass)[:_GUESSES] if mass[row] > 0.03}
    if (rest := 1 - sum(shares.values())) > 0.03:
        shares[0] = shares.get(0, 0) + rest
    guesses = []
    for row, share in shares.items():
        evidence = weights[row] + 1e-300
        if row == 0:
            evidence = np.exp(np.nan_to_num(shortlist.evidence[0] - shortlist.evidence[0].max()))
        rate = max(evidence @ rates / evidence.sum(), 0.003)
        regulators = tuple(shortlist.sets.regulators[row, : shortlist.sets.sizes[row]].tolist())
        means = objective.table(gene, regulators, rate) * (1 - 2 * rate)
        guesses.append(Guess(regulators, means * share / sum(shares.values())))
    return guesses


def _active(prior: Hyperprior, weights: Floats) -> Ints:
    """The rates that matter to a gene: its own likeliest, and the commonest among genes."""
    own = weights.sum(axis=0) if weights.shape[1] == len(prior.rates) else prior.rates
    active = own >= 0.3 * own.max()
    active[prior.rates.argmax()] = True
    return np.flatnonzero(active)
