"""Learning from all genes what each gene's score takes as given.

A survey shortlists each gene's regulator sets. The shortlists give the hyperprior, and the rules
through which hidden values are smoothed; the smoothed values give better shortlists; and so on.
The seed plays no part, so the objective is a fixed function of the data and the prior.
"""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import partial
from itertools import compress, count

import numpy as np

import grnopt
from grnopt import Floats, Ints

from .annealing import anneal, hardly_adjacent, needs_annealing
from .counted import Counted
from .hyperprior import Hyperprior, SparsePrior, handicaps, varies
from .posterior import Posterior
from .smoothed import Smoothed
from .smoother import Smoother
from .tuning import TUNING

_RATES = np.array(TUNING.rates)


def calibrate(problem: grnopt.Problem, measurement_noise: float | None) -> Posterior:
    calibration = _Calibration(problem, measurement_noise)
    for _ in range(TUNING.rounds if problem.states().complete else TUNING.rounds_with_gaps):
        if not calibration.refine():
            break
    return calibration.finish()


class _Calibration:
    """The latest shortlists, and what has been learnt from them."""

    def __init__(self, problem: grnopt.Problem, measurement_noise: float | None) -> None:
        self._problem, self._states = problem, problem.states()
        self._handicaps, self._varies = handicaps(self._states), varies(self._states)
        self._misread, self._misread_given = measurement_noise or 0.0, measurement_noise is not None
        self._smoother: Smoother | None = None
        self._counted, self._rates = Counted(problem, _RATES), _RATES
        self._prior = Hyperprior.initial(len(_RATES))
        self._objective = self._posterior(self._prior, self._counted)
        self._sets, self._weights = list[grnopt.Sets](), list[Floats]()
        self._survey(self._objective, None)
        self._apparent = self._prior.rates  # of the recorded values, misread ones included
        if problem.model.noise is not None:
            self._rates = np.array([float(problem.model.noise)])
            self._prior = replace(self._prior, rates=np.ones(1))
        self._unsmoothed = self._prior, self._sets, self._weights

    def _posterior(
        self,
        prior: Hyperprior,
        counted: Counted,
        smoothed: Smoothed | None = None,
        free: bool = True,
    ) -> Posterior:
        edges = SparsePrior(self._problem, prior, self._handicaps)
        return Posterior(self._problem, edges, counted, smoothed, free_tables=free)

    def _survey(self, objective: Posterior, starts: Sequence[list[list[int]]] | None) -> bool:
        """Learn from a round of search, unless the time ran out before its end."""
        findings = grnopt.survey(objective, None if starts is None else dict(enumerate(starts)))
        by_gene = {gene: objective.shortlist(gene, sets) for gene, sets, *_ in findings}
        if len(by_gene) < len(self._problem.genes):
            return False
        shortlists = [by_gene[gene] for gene in range(len(by_gene))]
        self._objective, self._sets = objective, [shortlist.sets for shortlist in shortlists]
        self._prior = self._prior.learn(list(compress(shortlists, self._varies)))
        self._weights = [self._prior.weigh(shortlist) for shortlist in shortlists]
        return True

    def _mean_rates(self) -> Floats:
        return np.array([own.sum(axis=0) @ self._objective.source.rates for own in self._weights])

    def _smoothed(self) -> Smoothed | None:
        active = [_active(self._prior, weights) for weights in self._weights]
        return Smoothed(self._smoother, self._rates, active) if self._smoother else None

    def _estimate(self, support: Floats) -> float:
        """The rate of misreading to go on with.

        Rules fitted to the recorded values follow some misread ones, and so speak against any.
        Unless they do so clearly, the first round tries putting all errors down to misreading.
        """
        rates = np.array(TUNING.misread_rates)
        if self._objective.smoothed is None:
            doubt = max(TUNING.doubt, TUNING.doubt_per_value * (self._states.values >= 0).sum())
            trial = rates[np.abs(rates - np.median(self._mean_rates())).argmin()]
            return min(float(trial), TUNING.first_misread) if support[0] > -doubt else 0.0
        return float(rates[support.argmax()]) if support.max() > TUNING.convincing else 0.0

    def refine(self) -> bool:
        """Smooth through the best rules so far and search again. Says whether to go on."""
        states, clock = self._states, self._problem.clock
        certain = states.complete and not self._misread
        if (certain and self._misread_given) or clock.expired(0.5):
            return False
        if annealed := self._smoother is None and needs_annealing(states):
            rules, starts = anneal(self._problem)
        else:
            rules = list(map(self._objective.guesses, count(), self._sets, self._weights))
            starts = [[row[row >= 0].tolist() for row in sets.regulators] for sets in self._sets]
        before, smooth = (
            (self._misread, self._smoother),
            partial(Smoother, states, rules, clock=clock),
        )
        self._smoother = smooth(self._misread)
        if not (annealed or self._misread_given or clock.expired(0.5)):
            estimate = self._estimate(self._smoother.support(self._mean_rates(), self._rates))
            if estimate != self._misread:
                self._misread, self._smoother = estimate, smooth(estimate)
        if states.complete and not self._misread:
            self._smoother = None
            self._prior, self._sets, self._weights = self._unsmoothed
            return False
        if not self._survey(self._posterior(self._prior, self._counted, self._smoothed()), starts):
            self._misread, self._smoother = before
            return False
        # With no edge to anchor them, more rounds would use hidden values as mere wires.
        return not annealed or any(guess.regulators for own in rules for guess in own)

    def finish(self) -> Posterior:
        problem, counted, smoothed = self._problem, self._counted, self._smoothed()
        if problem.model.noise is not None:
            floor = self._misread + _RATES[0] if smoothed else 0
            counted = Counted(problem, np.maximum(self._rates, floor))
        final = self._posterior(self._prior, counted, smoothed, problem.model.free_tables)
        final.estimates, final.notes = {"measurement_noise": self._misread}, tuple(self._notes())
        if smoothed:
            final.noise = min(float(self._mean_rates().mean()), 0.499)
        if smoothed and self._states.complete:
            likeliest = grnopt.Transitions.of(smoothed.smoother.likeliest())
            apparent = replace(self._prior, rates=self._apparent)
            final.hint = self._posterior(apparent, Counted(problem, _RATES, likeliest))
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
    active = own >= TUNING.active_share * own.max()
    active[commonest] |= not active[max(commonest - 1, 0) : commonest + 2].any()
    return np.flatnonzero(active)
