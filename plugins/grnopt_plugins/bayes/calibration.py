"""Learning from all genes what each gene's score takes as given.

A survey shortlists each gene's regulator sets. The shortlists give the hyperprior, and the rules
through which hidden values are smoothed; the smoothed values give better shortlists; and so on.
The seed plays no part, so the objective is a fixed function of the data and the prior.
"""

from collections.abc import Iterator, Sequence
from copy import copy
from dataclasses import replace
from itertools import compress
from typing import Self

import numpy as np

import grnopt
from grnopt import Floats, Ints

from .chains import Chains
from .counted import Counted
from .gaps import short_gaps
from .gibbs import WIDEST
from .grid import Grid
from .hyperprior import Hyperprior, SparsePrior, handicaps, varies
from .observations import Observations
from .posterior import Posterior
from .smoothed import Smoothed
from .smoother import Guess, Smoother
from .surprises import Surprises
from .timing import Timing
from .tuning import TUNING

Starts = dict[int, list[list[int]]]

_TOO_WIDE = (
    f"With over {WIDEST} known regulators of one gene, hidden values are not sampled. Gaps were "
    "left out, and uneven intervals taken as equal."
)


def calibrate(problem: grnopt.Problem, measurement_noise: float | None) -> grnopt.Objective:
    """Counts serve where nothing is hidden. Synchronous genes are smoothed if adjacent
    observations give rules to start from. All else is left to the sampler."""
    timing = Timing.of(problem)
    found = Calibration(problem, timing.coarse, measurement_noise, timing.uneven)
    too_wide = any(sets.sizes.min() > WIDEST for sets, _ in found.shortlists)
    gaps = short_gaps(timing.coarse) if found.grid.synchronous and not too_wide else None
    if not found.shortlists or (found.grid.synchronous and gaps is None):
        return found.refined().finish()
    final, steps = found.finish(), 1 if gaps else _steps(found, timing, measurement_noise)
    if steps and not too_wide:
        states = timing.fine() if steps > 1 else timing.coarse
        final.sampler = Chains(final, found.shortlists, states, steps, measurement_noise, gaps)
    elif timing.uneven or not timing.coarse.complete:
        final.notes += (_TOO_WIDE,)
    return final


def _steps(found: Calibration, timing: Timing, measurement_noise: float | None) -> int:
    """How many steps to sample for each step of the data; 0 if nothing seems to be hidden."""
    haste, recoil = Surprises.of(timing.coarse, found.guesses())
    # Misreading looks hasty too, about as much as it recoils.
    hasty = haste > TUNING.telling and haste > 2 * recoil and timing.problem.rates is None
    if timing.uneven or hasty:
        return TUNING.hidden_steps
    misread = recoil > TUNING.telling if measurement_noise is None else measurement_noise > 0
    return int(misread or not timing.coarse.complete)


class Calibration:
    """The latest shortlists, and what has been learnt from them. It starts from counts alone.

    Args:
        timed: whether the genes cannot be synchronous.
    """

    grid: Grid
    _prior: Hyperprior
    _objective: Posterior

    def __init__(
        self, problem: grnopt.Problem, states: grnopt.States, misread: float | None, timed: bool
    ) -> None:
        self._problem, self._states, self._seen = problem, states, Observations.of(problem, states)
        self._handicaps, self._varies = handicaps(states), varies(states)
        self._misread, self._misread_given = misread or 0.0, misread is not None
        self._smoother: Smoother | None = None
        n_genes = len(problem.genes)
        self._sets, self._weights, self._fit = list[grnopt.Sets](), list[Floats](), 0.0
        self._timings = np.tile([1.0, 0.05], (n_genes, 1))
        free = np.tile(TUNING.rates, (n_genes, 1))
        given = np.ones(n_genes) if problem.rates is None else problem.rates
        self._start(free if timed and problem.rates is None else given[:, None])
        self._survey(self._objective, None)
        loops = self._prior.self_loop > TUNING.few_loops  # as slow genes appear to have
        if self._sets and loops and self.grid.synchronous and problem.rates is None:
            self._try_rates(free)
        self._apparent = self.grid, self._prior  # of the recorded values, misread ones included
        if problem.model.noise is not None:
            self.grid = self.grid._replace(noises=np.array([float(problem.model.noise)]))
            self._prior = replace(self._prior, cells=self._prior.cells.sum(axis=1, keepdims=True))
        self._unsmoothed = self._prior, self._sets, self._weights, self._objective, self._timings

    @property
    def shortlists(self) -> list[tuple[grnopt.Sets, Floats]]:
        """Each gene's likeliest sets and their weights; none if the time ran out first."""
        return list(zip(self._sets, self._weights, strict=True))

    def _start(self, rates: Floats) -> None:
        self.grid = Grid(np.array(TUNING.noises), rates)
        self._prior = Hyperprior.initial(self.grid.shape)
        self._objective = self._posterior(self._prior, self.grid)

    def _try_rates(self, rates: Floats) -> None:
        """Let genes keep their own time, if that explains more than self-loops do."""
        rival = copy(self)
        rival._start(rates)
        rival._learn(
            rival._objective,
            [_with_and_without(gene, sets) for gene, sets in enumerate(self._sets)],
        )
        margin = TUNING.own_time[0] + TUNING.own_time[1] * self._varies.sum()
        # A network in which most genes regulate themselves is no likelier than that.
        if rival._fit - self._fit > (0 if self._prior.self_loop > TUNING.most_loops else margin):
            rival._survey(rival._posterior(rival._prior, rival.grid), None)
            vars(self).update(vars(rival))

    def _posterior(
        self, prior: Hyperprior, grid: Grid, smoothed: Smoothed | None = None
    ) -> Posterior:
        edges = SparsePrior(self._problem, prior, self._handicaps)
        return Posterior(edges, Counted(self._problem, grid, self._seen), smoothed, self._timings)

    def _survey(self, objective: Posterior, starts: Starts | None) -> bool:
        """Learn from a round of search, unless the time ran out before its end."""
        findings = grnopt.survey(objective, starts)
        by_gene = {gene: sets for gene, sets, *_ in findings}
        if done := len(by_gene) == len(self._problem.genes):
            self._learn(objective, [by_gene[gene] for gene in range(len(by_gene))])
        return done

    def _learn(self, objective: Posterior, sets: Sequence[grnopt.Sets]) -> None:
        shortlists = [objective.shortlist(gene, own) for gene, own in enumerate(sets)]
        self._objective, self._sets = objective, [shortlist.sets for shortlist in shortlists]
        self._fit, self._prior = self._prior.learn(list(compress(shortlists, self._varies)))
        self._weights = [self._prior.weigh(shortlist) for shortlist in shortlists]
        self._timings = np.array(
            [
                objective.source.grid.means(gene, own.sum(axis=0))
                for gene, own in enumerate(self._weights)
            ]
        )

    def _leads(self) -> Starts:
        each = enumerate(sets.regulators.tolist() for sets in self._sets)
        return {gene: [[r for r in row if r >= 0] for row in rows] for gene, rows in each}

    def guesses(self) -> list[list[Guess]]:
        return [self._objective.guesses(gene, *own) for gene, own in enumerate(self.shortlists)]

    def _smooth(self, rules: list[list[Guess]], misread: float) -> Smoother:
        return Smoother(self._states, rules, misread, self._seen.resting, self._problem.clock)

    def _smoothed(self) -> Smoothed | None:
        active = [_active(self._prior, weights) for weights in self._weights]
        return Smoothed(self._smoother, self.grid, active) if self._smoother else None

    def _estimate(self, support: Floats) -> float:
        """The rate of misreading to go on with.

        Rules fitted to the recorded values follow some misread ones, and so speak against any.
        Unless they do so clearly, the first round tries putting all errors down to misreading.
        """
        rates = np.array(TUNING.misread_rates)
        if self._objective.smoothed is None:
            doubt = max(TUNING.doubt, TUNING.doubt_per_value * (self._states.values >= 0).sum())
            trial = rates[np.abs(rates - np.median(self._timings[:, 1])).argmin()]
            return min(float(trial), TUNING.first_misread) if support[0] > -doubt else 0.0
        return float(rates[support.argmax()]) if support.max() > TUNING.convincing else 0.0

    def refined(self) -> Self:
        """After some rounds of smoothing, if any value is in doubt."""
        rounds = TUNING.rounds if self._states.complete else TUNING.rounds_with_gaps
        for _ in range(rounds if self._sets else 0):
            if not self._refine():
                break
        return self

    def _refine(self) -> bool:
        """Smooth through the best rules so far and search again. Says whether to go on."""
        states, clock = self._states, self._problem.clock
        if (states.complete and not self._misread and self._misread_given) or clock.expired(0.5):
            return False
        rules = self.guesses()
        before = self._misread, self._smoother
        self._smoother = self._smooth(rules, self._misread)
        if not (self._misread_given or clock.expired(0.5)):
            estimate = self._estimate(self._smoother.support(self._timings[:, 1], self.grid.noises))
            if estimate != self._misread:
                self._misread, self._smoother = estimate, self._smooth(rules, estimate)
        if states.complete and not self._misread:
            self._smoother = None
            self._prior, self._sets, self._weights, self._objective, self._timings = (
                self._unsmoothed
            )
            return False
        if not self._survey(
            self._posterior(self._prior, self.grid, self._smoothed()), self._leads()
        ):
            self._misread, self._smoother = before
            return False
        return True

    def finish(self) -> Posterior:
        problem, smoothed = self._problem, self._smoothed()
        final = self._posterior(self._prior, self.grid, smoothed)
        final.notes = tuple(self._notes())
        final.estimates = {"measurement_noise": self._misread}
        if not problem.model.free_tables and self.grid.synchronous:
            floor = (
                self._misread + TUNING.noises[0]
                if smoothed and problem.model.noise is not None
                else 0
            )
            grid = self.grid._replace(noises=np.maximum(self.grid.noises, floor))
            final.modelled = Counted(problem, grid, replace(self._seen, steady=None))
        if not (smoothed or final.modelled) and len(problem.genes) > TUNING.most_searched_twice:
            final.leads = self._leads()
        if smoothed or not self.grid.synchronous or self._seen.steady:
            final.noise = min(float(self._timings[:, 1].mean()), 0.499)
        if not self.grid.synchronous:
            final.rates, final.rate_errors = (
                self._timings[:, 0].copy(),
                np.zeros(len(self._timings)),
            )
            for gene, weights in enumerate(self._weights):
                squares = (self.grid.cells(gene)[0] - final.rates[gene]) ** 2
                final.rate_errors[gene] = np.sqrt(weights.sum(axis=0) @ squares)
        if smoothed and self._states.complete:
            likeliest = grnopt.Transitions.of(smoothed.smoother.likeliest())
            grid, apparent = self._apparent
            prior = SparsePrior(
                problem, replace(self._prior, cells=apparent.cells), self._handicaps
            )
            counted = Counted(problem, grid, replace(self._seen, transitions=likeliest))
            final.hint = Posterior(prior, counted, None, self._timings)
        return final

    def _notes(self) -> Iterator[str]:
        if self._problem.model.noise == 0 and self._misread and not self._misread_given:
            yield (
                f"No network explains these data at noise 0 unless {self._misread:.0%} of the "
                "values were misread, as was assumed. If not, leave the noise to be estimated."
            )


def _with_and_without(gene: int, sets: grnopt.Sets) -> grnopt.Sets:
    """The sets, and each without its self-loop."""
    wirings = sets.wirings(gene)
    bare = [w.without(w.regulators.index(gene)) for w in wirings if gene in w.regulators]
    return grnopt.Sets.of([*wirings, *bare])


def _active(prior: Hyperprior, weights: Floats) -> Ints:
    """The noises that matter to a gene: its own likeliest, and the commonest if that is far off."""
    if prior.cells.size == 1:
        return np.zeros(1, int)
    own, commonest = weights.sum(axis=0), int(prior.cells.argmax())
    active = own >= TUNING.active_share * own.max()
    active[commonest] |= not active[max(commonest - 1, 0) : commonest + 2].any()
    return np.flatnonzero(active)
