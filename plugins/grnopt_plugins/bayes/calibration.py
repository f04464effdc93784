"""Learning from all genes what each gene's score takes as given.

A pilot search shortlists each gene's regulator sets. The shortlists give the hyperprior, and the
rules through which hidden values are smoothed; the smoothed values give better shortlists; and so
on. The seed plays no part, so the objective is a fixed function of the data and the prior.
"""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from functools import partial

import numpy as np

import grnopt
from grnopt import Floats, Ints

from .annealing import anneal, hardly_adjacent, needs_annealing
from .counted import Counted
from .hyperprior import Edges, Hyperprior
from .pilot import Choices, Pilot, fly, guesses
from .posterior import Posterior
from .smoother import Smoother
from .soft import Soft

_RATES = np.array([0.002, 0.02, 0.05, 0.1, 0.18, 0.32, 0.5])
_ROUNDS_WITH_GAPS, _ROUNDS_WITHOUT = 5, 2


def calibrate(problem: grnopt.Problem, measurement_noise: float | None) -> Posterior:
    states, edges, given = problem.states(), Edges(problem), problem.model.noise
    rates = _RATES if given is None else np.array([float(given)])
    counted = Counted(problem, _RATES)
    objective = Posterior(problem, edges, Hyperprior.initial(len(_RATES)), counted)
    pilots, prior = _survey(objective, [None] * len(problem.genes))
    weights = [prior.weigh(pilot.shortlist) for pilot in pilots]
    apparent = prior.rates
    if given is not None:
        prior = replace(prior, rates=np.ones(1))
    misread, soft = measurement_noise or 0.0, None

    for number in range(_ROUNDS_WITHOUT if states.complete else _ROUNDS_WITH_GAPS):
        if (states.complete and measurement_noise == 0) or problem.clock.expired(0.5):
            break
        starts: Sequence[Choices] = [pilot.choices for pilot in pilots]
        if number == 0 and needs_annealing(states):
            rules, starts = anneal(problem)
            smoother = Smoother(states, rules, misread)
        else:
            rules = [guesses(objective, *pair) for pair in zip(pilots, weights, strict=True)]
            smoother = Smoother(states, rules, misread)
            if measurement_noise is None:
                estimate = smoother.measurement_noise(_mean_rates(objective, weights), rates)
                if estimate != misread:
                    misread, smoother = estimate, Smoother(states, rules, estimate)
        if states.complete and not misread:
            soft = None
            break
        soft = Soft(smoother, rates, [_active(prior, w) for w in weights])
        objective = Posterior(problem, edges, prior, counted, soft)
        pilots, prior = _survey(objective, starts)
        weights = [prior.weigh(pilot.shortlist) for pilot in pilots]
        soft = Soft(smoother, rates, [_active(prior, w) for w in weights])
        # With no edge to anchor them, more rounds would use hidden values as mere wires.
        unanchored = not any(guess.regulators for own in rules for guess in own)
        if unanchored and needs_annealing(states):
            break

    if given is not None:
        counted = Counted(problem, np.maximum(rates, misread + 0.002) if soft else rates)
    final = Posterior(problem, edges, prior, counted, soft, free_tables=problem.model.free_tables)
    final.piloted = [
        pilot.choices[w.sum(axis=1).argmax()] for pilot, w in zip(pilots, weights, strict=True)
    ]
    final.estimates = {"measurement_noise": misread}
    if hardly_adjacent(states):
        final.notes += (
            "Hardly any two observations are adjacent. Other networks may bridge the gaps as "
            "well as this one, and the probabilities do not allow for them. Known edges help most.",
        )
    if given == 0 and misread and measurement_noise is None:
        final.notes += (
            f"No network explains these data at noise 0 unless {misread:.0%} of the values were "
            "misread, which has been assumed. Leave the noise to be estimated if that is not so.",
        )
    if soft and states.complete:
        denoised = Counted(problem, _RATES, grnopt.Transitions.of(soft.smoother.likeliest()))
        final.hint = Posterior(problem, edges, replace(prior, rates=apparent), denoised)
    if soft:
        final.noise = min(float(_mean_rates(objective, weights).mean()), 0.499)
    return final


def _survey(
    objective: Posterior, starts: Sequence[Choices | None]
) -> tuple[list[Pilot], Hyperprior]:
    work, problem = partial(fly, objective), objective.problem
    pilots = list(grnopt.spread(work, list(enumerate(starts)), problem.n_jobs, problem.clock))
    shortlists = [pilot.shortlist for pilot in pilots]
    return pilots, objective.prior.learn(shortlists, objective.edges.varies)


def _mean_rates(objective: Posterior, weights: Sequence[Floats]) -> Floats:
    return np.array([own.sum(axis=0) @ objective.source.rates for own in weights])


def _active(prior: Hyperprior, weights: Floats) -> Ints:
    """The rates that matter to a gene: its own likeliest, and the commonest if that is far off."""
    if len(prior.rates) == 1:
        return np.zeros(1, int)
    own, commonest = weights.sum(axis=0), int(prior.rates.argmax())
    active = own >= 0.6 * own.max()
    active[commonest] |= not active[max(commonest - 1, 0) : commonest + 2].any()
    return np.flatnonzero(active)
