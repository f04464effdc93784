"""The sampler for hidden values that smoothing cannot reach."""

from collections.abc import Iterator, Sequence
from functools import partial
from operator import attrgetter
from typing import NamedTuple

import numpy as np

import grnopt
from grnopt import Ints, States

from . import gibbs
from .family import packed
from .gaps import gain
from .gibbs import FIRST, NOISE, RATE, SIZE, TABLE, WIDEST, in_lanes
from .posterior import Posterior
from .priors import Shortlists, priors_of
from .sampled import Sample, Sampled, edge_counts
from .tuning import TUNING


class Chain(NamedTuple):
    """Its samples after the burn-in, its last courses, and its cost if it was annealed."""

    samples: list[Sample]
    courses: grnopt.Bits
    cost: float


class Chains(grnopt.Sampler[Chain]):
    """Each chain starts from a network that the counts suggest.

    With no adjacent observations they suggest nothing, and no gene's rule can be learnt alone: the
    state within a gap means nothing until other rules predict it and read it. Sampling would use
    the hidden values as mere wires. So more chains run, each burns in by annealing, and the best
    few are averaged, since quite different networks can bridge the gaps about as well.

    Args:
        start: the posterior from counts alone, with each gene's `shortlists` of sets and weights.
        steps: how many of the steps of `states` make one step of the network.
        misread: the chance that a value is misread; None has it drawn too.
        gaps: what to anneal on, if anything.
    """

    def __init__(
        self,
        start: Posterior,
        shortlists: Shortlists,
        states: States,
        steps: int,
        misread: float | None,
        gaps: gibbs.Gaps | None,
    ) -> None:
        self._start, self._shortlists, self._states = start, shortlists, states
        self._steps, self._misread, self._gaps = steps, misread, gaps
        self._priors, self._rough = priors_of(start, shortlists, start.counted.grid.divided(steps))
        held = states.clamps[states.series] >= 0
        free = ~held & (np.diff(states.series, append=-1) == 0)[:, None]
        lanes = in_lanes(states.values, -1), in_lanes(free, 0), in_lanes(held, 0)
        self._data = gibbs.Data(*lanes, start.counted.seen.resting)

        self.chains, self.stride = TUNING.chains, TUNING.moves * TUNING.sweeps_a_turn
        self.turns = int(np.clip(TUNING.work / len(states.values), *TUNING.turns))
        self._annealed, self._burn_in = 0.0, TUNING.burn_in
        if gaps:
            affordable = TUNING.annealed_work // (gaps.checked.size * len(shortlists))
            annealed = min(affordable + 1, TUNING.annealed_turns)
            self.chains, self.turns = TUNING.runs, annealed + min(TUNING.settled_turns, self.turns)
            self._annealed = annealed / self.turns
            self._burn_in += self._annealed * (1 - self._burn_in)

    def run(self, turns: Iterator[float], rng: np.random.Generator) -> Chain:
        data, priors, samples = self._data, self._priors, list[Sample]()
        rules = np.array([self._first_rule(gene, rng) for gene in range(len(self._shortlists))])
        rules, cost = self._anneal(rules, self._gaps, turns, rng) if self._gaps else (rules, 0.0)
        misread = TUNING.first_error if self._misread is None else self._misread
        # Where annealing found nothing, sampled edges would only wander about their prior.
        courses, moves = self._first_courses(), TUNING.moves if cost < np.inf else 0
        for turn, share in enumerate(turns):
            heed = min(TUNING.first_heed + (1 - TUNING.first_heed) * share / self._burn_in, 1.0)
            for power in () if turn else (0.0, heed):  # the first rules get courses that fit them
                gibbs.sweep(rules, courses, data, priors, misread, power, 0, rng)
            for _ in range(TUNING.sweeps_a_turn):
                gibbs.sweep(rules, courses, data, priors, misread, heed, moves, rng)
            if self._misread is None:
                wrong = (data.seen != courses)[(data.seen >= 0) & ~data.held]
                right = (~wrong).sum() + 1 / TUNING.first_error
                misread = rng.beta(TUNING.error_shape + wrong.sum(), right)
            if share >= self._burn_in:
                samples.append(Sample(rules.copy(), misread))
        return Chain(samples, gibbs.in_order(courses, len(self._states.values)), cost)

    def conclude(self, chains: Sequence[Chain]) -> Sampled | None:
        best = sorted((chain for chain in chains if chain.samples), key=attrgetter("cost"))
        if not (best := best[: TUNING.chains]):
            return None
        # The chains' last courses count as further series, to which the final rules are fitted.
        states, values = self._states, np.vstack([chain.courses for chain in best])
        bounds = np.append(0, np.tile(np.diff(states.bounds), len(best)).cumsum())
        completed = States(values.astype(np.int8), bounds, np.tile(states.clamps, (len(best), 1)))
        counted = [best[0]] * (TUNING.best_run if self._gaps else 1) + best[1:]
        samples = [sample for chain in counted for sample in chain.samples]
        worth = self._agreement(best[:2]) / TUNING.agreement if self._gaps else 1.0
        return Sampled(
            self._start, self._priors, self._rough, samples, completed, self._steps, min(worth, 1.0)
        )

    def _agreement(self, chains: Sequence[Chain]) -> float:
        """The share of the chains' edges that they have in common. Where the best two runs of
        annealing have few, it has not found the optimum, and even those few are often wrong."""
        shares = [edge_counts(c.samples, self._rough.shape[1]) / len(c.samples) for c in chains]
        return float((np.min(shares, axis=0).sum() + 1e-9) / (np.mean(shares, axis=0).sum() + 1e-9))

    def _anneal(
        self, first: Ints, gaps: gibbs.Gaps, turns: Iterator[float], rng: np.random.Generator
    ) -> tuple[Ints, float]:
        """The annealed rules and their cost, or the first ones if they explain as much."""
        rules, noise = first.copy(), TUNING.annealed_noise
        rules[:, NOISE] = np.abs(self._priors.noises - noise).argmin()
        anneal = partial(gibbs.anneal, rules, gaps, self._priors, noise)
        misfit, wrong, prior = anneal(TUNING.hot, 0, rng)
        first_prior = prior
        for share in turns:
            heat = TUNING.hot * (TUNING.cold / TUNING.hot) ** min(share / self._annealed, 1)
            misfit, wrong, prior = anneal(heat, self.stride, rng)
            if share >= self._annealed:
                break
        # Annealing takes the noise to be low, and so finds rules even in coin flips.
        if gain(gaps, wrong) + prior < first_prior:
            first[:, NOISE] = len(self._priors.noises) - 1
            return first, np.inf
        return rules, misfit - prior

    def _first_rule(self, gene: int, rng: np.random.Generator) -> Ints:
        start, priors, (sets, weights) = self._start, self._priors, self._shortlists[gene]
        listed = (np.isin(sets.regulators, priors.genes[gene]) | (sets.regulators < 0)).all(axis=1)
        mass = (weights.sum(axis=1) + 1e-300) * (listed & (sets.sizes <= WIDEST))
        # The first set has only the required edges, and without counts no other is better.
        row = 0 if self._gaps else rng.choice(len(mass), p=mass / mass.sum())
        own = tuple(sets.regulators[row, : sets.sizes[row]].tolist())
        places = [priors.genes[gene].tolist().index(regulator) for regulator in own]
        rate, noise = start.timing(gene)
        on = (1 + start.counted.table(gene, own, rate, noise)) / 2
        wiring = grnopt.Wiring(gene, own, tuple(priors.signs[gene, places].tolist()), -1)
        rule = np.zeros(FIRST + WIDEST, np.int64)
        rule[TABLE] = packed(start.problem.fit(wiring, np.column_stack([1 - on, on])).table)
        rule[SIZE], rule[FIRST : FIRST + len(own)] = len(own), places
        rule[RATE] = np.abs(start.counted.grid.rates[gene] - rate).argmin()
        rule[NOISE] = np.abs(priors.noises - noise).argmin()
        return rule

    def _first_courses(self) -> grnopt.Bits:
        """Each value is held until the next that was seen."""
        values = self._states.values
        latest = np.maximum.accumulate(np.arange(len(values))[:, None] * (values >= 0))
        return in_lanes(np.take_along_axis(values, latest, 0).clip(0).astype(np.uint8), 0)
