"""Learning from all genes what each gene's score takes as given.

A pilot search shortlists each gene's regulator sets. The shortlists give the hyperprior, and the
rules through which hidden values are smoothed; the smoothed values give better shortlists; and so
on. The seed plays no part, so the objective is a fixed function of the data and the prior.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import partial

import numpy as np

import grnopt
from grnopt import Floats, Ints

from .annealing import anneal, hardly_adjacent, needs_annealing
from .counted import Counted
from .hyperprior import Edges, Hyperprior
from .pilot import Choices, fly, guesses
from .posterior import Posterior
from .smoother import MISREAD_RATES, Smoother
from .soft import Soft

_RATES = np.array([0.002, 0.02, 0.05, 0.1, 0.18, 0.32, 0.5])
_ROUNDS_WITH_GAPS, _ROUNDS_WITHOUT = 5, 2
_CONVINCING, _DOUBT, _DOUBT_PER_VALUE = 10.0, 25.0, 0.003  # nats for and against misreading


def calibrate(problem: grnopt.Problem, measurement_noise: float | None) -> Posterior:
    calibration = _Calibration(problem, measurement_noise)
    for _ in range(_ROUNDS_WITHOUT if problem.states().complete else _ROUNDS_WITH_GAPS):
        if not calibration.refine():
            break
    return calibration.finish()


class _Calibration:
    """The latest shortlists, and what has been learnt from them."""

    def __init__(self, problem: grnopt.Problem, measurement_noise: float | None) -> None:
        self._problem, self._states, self._edges = problem, problem.states(), Edges(problem)
        self._misread, self._misread_given = measurement_noise or 0.0, measurement_noise is not None
        self._smoother: Smoother | None = None
        self._counted, self._rates = Counted(problem, _RATES), _RATES
        self._prior = Hyperprior.initial(len(_RATES))
        initial = Posterior(problem, self._edges, self._prior, self._counted)
        self._survey(initial, [None] * len(problem.genes))
        self._apparent = self._prior.rates  # of the recorded values, misread ones included
        if problem.model.noise is not None:
            self._rates = np.array([float(problem.model.noise)])
            self._prior = replace(self._prior, rates=np.ones(1))
        self._unsmoothed = self._prior, self._pilots, self._weights

    def _survey(self, objective: Posterior, starts: Sequence[Choices | None]) -> None:
        problem, work = self._problem, partial(fly, objective)
        pilots = list(grnopt.spread(work, list(enumerate(starts)), problem.n_jobs, problem.clock))
        shortlists = [pilot.shortlist for pilot in pilots]
        self._objective, self._pilots = objective, pilots
        self._prior = objective.prior.learn(shortlists, self._edges.varies)
        self._weights = [self._prior.weigh(shortlist) for shortlist in shortlists]

    def _mean_rates(self) -> Floats:
        return np.array([own.sum(axis=0) @ self._objective.source.rates for own in self._weights])

    def _soft(self) -> Soft | None:
        active = [_active(self._prior, weights) for weights in self._weights]
        return Soft(self._smoother, self._rates, active) if self._smoother else None

    def _estimate(self, support: Floats) -> float:
        """The rate of misreading to go on with.

        Rules fitted to the recorded values follow some misread ones, and so speak against any.
        Unless they do so clearly, the first round tries putting all errors down to misreading.
        """
        if self._objective.soft is None:
            doubt = max(_DOUBT, _DOUBT_PER_VALUE * (self._states.values >= 0).sum())
            trial = MISREAD_RATES[np.abs(MISREAD_RATES - np.median(self._mean_rates())).argmin()]
            return min(float(trial), 0.1) if support[0] > -doubt else 0.0
        return float(MISREAD_RATES[support.argmax()]) if support.max() > _CONVINCING else 0.0

    def refine(self) -> bool:
        """Smooth through the best rules so far and search again. Says whether to go on."""
        states, problem = self._states, self._problem
        certain = states.complete and not self._misread
        if (certain and self._misread_given) or problem.clock.expired(0.5):
            return False
        starts: Sequence[Choices] = [pilot.choices for pilot in self._pilots]
        if annealed := self._smoother is None and needs_annealing(states):
            rules, starts = anneal(problem)
        else:
            rules = list(map(partial(guesses, self._objective), self._pilots, self._weights))
        self._smoother = Smoother(states, rules, self._misread)
        if not (annealed or self._misread_given):
            estimate = self._estimate(self._smoother.support(self._mean_rates(), self._rates))
            if estimate != self._misread:
                self._misread, self._smoother = estimate, Smoother(states, rules, estimate)
        if states.complete and not self._misread:
            self._smoother = None
            self._prior, self._pilots, self._weights = self._unsmoothed
            return False
        self._survey(
            Posterior(problem, self._edges, self._prior, self._counted, self._soft()), starts
        )
        # With no edge to anchor them, more rounds would use hidden values as mere wires.
        return not annealed or any(guess.regulators for own in rules for guess in own)

    def finish(self) -> Posterior:
        problem, edges, counted, soft = self._problem, self._edges, self._counted, self._soft()
        if problem.model.noise is not None:
            floor = self._misread + _RATES[0] if soft else 0
            counted = Counted(problem, np.maximum(self._rates, floor))
        free_tables = problem.model.free_tables
        final = Posterior(problem, edges, self._prior, counted, soft, free_tables=free_tables)
        final.estimates, final.notes = {"measurement_noise": self._misread}, tuple(self._notes())
        final.piloted = [
            pilot.choices[weights.sum(axis=1).argmax()]
            for pilot, weights in zip(self._pilots, self._weights, strict=True)
        ]
        if soft:
            final.noise = min(float(self._mean_rates().mean()), 0.499)
        if soft and self._states.complete:
            denoised = Counted(problem, _RATES, grnopt.Transitions.of(soft.smoother.likeliest()))
            apparent = replace(self._prior, rates=self._apparent)
            final.hint = Posterior(problem, edges, apparent, denoised)
        return final

    def _notes(self) -> Iterator[str]:
        if hardly_adjacent(self._states):
            yield (
                "Hardly any two observations are adjacent. Other networks may bridge the gaps as "
                "well as this one, and the probabilities do not allow for them. Known edges help."
            )
        if self._problem.model.noise == 0 and self._misread and not self._misread_given:
            yield (
                f"No network explains these data at noise 0 unless {self._misread:.0%} of the "
                "values were misread, as was assumed. If not, leave the noise to be estimated."
            )


def _active(prior: Hyperprior, weights: Floats) -> Ints:
    """The rates that matter to a gene: its own likeliest, and the commonest if that is far off."""
    if len(prior.rates) == 1:
        return np.zeros(1, int)
    own, commonest = weights.sum(axis=0), int(prior.rates.argmax())
    active = own >= 0.6 * own.max()
    active[commonest] |= not active[max(commonest - 1, 0) : commonest + 2].any()
    return np.flatnonzero(active)
