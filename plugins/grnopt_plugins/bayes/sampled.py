"""The objective for genes that keep their own time and are partly hidden."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np
from scipy.special import logit

import grnopt
from grnopt import Floats, Problem, States

from .counted import Counted
from .gibbs import FIRST, NOISE, RATE, SIZE, WIDEST, Chain, Data, Priors, sweep
from .grid import Grid
from .hyperprior import Hyperprior, log_subsets
from .observations import Observations
from .posterior import Posterior
from .tuning import TUNING


class _Sample(NamedTuple):
    """A chain's state after one sweep."""

    rules: grnopt.Ints
    tables: grnopt.Bits
    misread: float


class Sampled(grnopt.GeneObjective):
    """Each edge adds the log odds of its share among networks drawn with their hidden courses.

    Args:
        start: the posterior from counts alone, with each gene's `shortlists` of sets and weights.
        steps: how many of the steps of `states` make one step of the network.
        misread: the chance that a value is misread; None has it drawn too.
    """

    independent = approximate = True

    def __init__(
        self,
        start: Posterior,
        shortlists: Sequence[tuple[grnopt.Sets, Floats]],
        states: States,
        steps: int,
        misread: float | None,
    ) -> None:
        super().__init__(problem := start.problem)
        grid, rough = start.counted.grid.divided(steps), _shares(shortlists)
        held = (states.clamps[states.series] >= 0).T
        free = ~held & (np.diff(states.series, prepend=-1) == 0)
        data = Data(states.values.T.copy(), free.copy(), held.copy(), start.counted.seen.resting)
        priors, samples, courses = _priors(start, grid, rough), list[_Sample](), []
        for rng in map(np.random.default_rng, range(TUNING.chains)):
            chain = _first(start, shortlists, data, priors, rng)
            samples += _run(chain, data, priors, misread, rng, problem.clock)
            courses.append(chain.courses.T.astype(np.int8))
            if problem.clock.expired(0.5):
                break

        rules, n = np.array([sample.rules for sample in samples]), len(samples)
        draw, gene, slot = np.nonzero(np.arange(WIDEST) < rules[:, :, [SIZE]])
        np.add.at(rough, (gene, rules[draw, gene, FIRST + slot]), 1)  # the counts break ties at 0
        odds = logit((rough / (n + 1)).clip(1e-9, 1 - 1 / (n + 2)))
        self._odds = np.pad(np.where(priors.odds > -np.inf, odds, -np.inf), ((0, 0), (0, 1)))
        rates = np.take_along_axis(grid.rates, rules[:, :, RATE].T, axis=1).mean(axis=1)
        noises = grid.noises[rules[:, :, NOISE]].mean(axis=0)
        self.rates, self.noise = 1 - (1 - rates) ** steps, min(float(noises.mean()), 0.499)
        misread = round(float(np.mean([sample.misread for sample in samples])), 3)
        self.estimates, self.notes = {"measurement_noise": misread, "steps": steps}, start.notes

        counted = Counted(problem, grid, Observations.of(problem, _stacked(states, courses)))
        self._completed = Posterior(start.prior, counted, None, np.column_stack([rates, noises]))
        self._completed.noise = self.noise
        kept = np.linspace(0, n - 1, TUNING.draws).astype(int)
        self.draws = [list(self._rules_in(samples[i])) for i in kept]

    def _rules_in(self, sample: _Sample) -> Iterator[grnopt.Rule]:
        for gene, (rule, table) in enumerate(
            zip(sample.rules.tolist(), sample.tables, strict=True)
        ):
            size = rule[SIZE]
            wiring = grnopt.Wiring(gene, tuple(rule[FIRST : FIRST + size]), (0,) * size, -1)
            yield self._completed.rule_of(wiring, table[: 1 << size])

    def score_gene(self, target: int, sets: grnopt.Sets) -> Floats:
        return np.asarray(self._odds[target, sets.regulators].sum(axis=1))

    def rules(self, wirings: Sequence[grnopt.Wiring]) -> list[grnopt.Rule]:
        return self._completed.rules(wirings)


def _run(
    chain: Chain,
    data: Data,
    priors: Priors,
    misread: float | None,
    rng: np.random.Generator,
    clock: grnopt.Clock,
) -> Iterator[_Sample]:
    """The samples after the burn-in, or if the time runs out, at least one."""
    work = TUNING.work / (TUNING.chains * TUNING.moves * data.seen.shape[1])
    n_sweeps = int(np.clip(work, *TUNING.sweeps_of_chains))
    error = TUNING.first_error if misread is None else misread
    for turn in range(n_sweeps):
        progress = turn / n_sweeps / TUNING.burn_in
        # The first sweeps only make courses that fit the first rules.
        heed = min(TUNING.first_heed + progress, 1.0) if turn else 0.0
        sweep(chain, data, priors, error, heed, TUNING.moves * (turn > 1), rng)
        if misread is None:
            wrong = (data.seen != chain.courses)[(data.seen >= 0) & ~data.held]
            error = rng.beta(1 + wrong.sum(), 1 / TUNING.first_error + (~wrong).sum())
        if (late := clock.expired(0.5)) or progress >= 1:
            yield _Sample(chain.rules.astype(np.int32), chain.tables.copy(), error)
        if late:
            return


def _stacked(states: States, courses: Sequence[grnopt.Values]) -> States:
    """The chains' last courses as if they were further series."""
    bounds = np.append(0, np.tile(np.diff(states.bounds), len(courses)).cumsum())
    return States(np.vstack(courses), bounds, np.tile(states.clamps, (len(courses), 1)))


def _shares(shortlists: Sequence[tuple[grnopt.Sets, Floats]]) -> Floats:
    """(targets, regulators): each edge's share of its target's shortlist."""
    shares = np.zeros((len(shortlists), len(shortlists) + 1))
    for row, (sets, weights) in zip(shares, shortlists, strict=True):
        np.add.at(row, sets.regulators, weights.sum(axis=1, keepdims=True))
    return shares[:, :-1].clip(0, 1)


def _priors(start: Posterior, grid: Grid, rough: Floats) -> Priors:
    problem: Problem = start.problem
    n = len(problem.genes)
    odds, ordinary, signs = (
        np.full((n, n), -np.inf),
        np.zeros((n, n), bool),
        np.zeros((n, n), np.int8),
    )
    subsets, caps = np.zeros((n, WIDEST + 1)), np.zeros(n, np.int64)
    for gene in range(n):
        c = problem.candidates(gene)
        given = c.probabilities > 0
        own = np.where(given, logit(c.probabilities), start.prior.log_odds(gene)[c.regulators])
        odds[gene, c.regulators], signs[gene, c.regulators] = (
            np.where(c.required, np.inf, own),
            c.signs,
        )
        ordinary[gene, c.regulators] = ~given & ~c.required & (c.regulators != gene)
        subsets[gene], caps[gene] = (
            log_subsets(int(ordinary[gene].sum()))[: WIDEST + 1],
            min(c.cap, WIDEST),
        )
    # What the counts favour is proposed more often.
    wanted = np.isfinite(odds) * (rough**0.25 + TUNING.stray_proposals / n)
    proposals = wanted.cumsum(axis=1) / np.maximum(wanted.sum(axis=1, keepdims=True), 1e-300)
    shares = np.full(
        (3, len(Hyperprior.initial((1,)).sizes)), TUNING.prior_genes / len(TUNING.rates)
    )
    shares[0] = TUNING.prior_genes * Hyperprior.initial((1,)).sizes
    return Priors(
        odds,
        ordinary,
        signs,
        proposals,
        subsets,
        caps,
        grid.rates.copy(),
        grid.noises.clip(TUNING.least_noise),
        shares,
    )


def _first(
    start: Posterior,
    shortlists: Sequence[tuple[grnopt.Sets, Floats]],
    data: Data,
    priors: Priors,
    rng: np.random.Generator,
) -> Chain:
    """A network drawn from the shortlists, and courses that hold each value until the next."""
    rules = np.zeros((len(shortlists), FIRST + WIDEST + 1), np.int64)
    tables = np.zeros((len(shortlists), 1 << WIDEST), np.uint8)
    for gene, (sets, weights) in enumerate(shortlists):
        mass = (weights.sum(axis=1) + 1e-300) * (sets.sizes <= WIDEST)
        row = rng.choice(len(mass), p=mass / mass.sum())
        own = tuple(sets.regulators[row, : sets.sizes[row]].tolist())
        rate, noise = start.timing(gene)
        on = (1 + start.counted.table(gene, own, rate, noise)) / 2
        wiring = grnopt.Wiring(gene, own, tuple(priors.signs[gene, own].tolist()), -1)
        tables[gene, : len(on)] = start.problem.fit(wiring, np.column_stack([1 - on, on])).table
        rules[gene, SIZE], rules[gene, FIRST : FIRST + len(own)] = len(own), own
        rules[gene, RATE] = np.abs(start.counted.grid.rates[gene] - rate).argmin()
        rules[gene, NOISE] = np.abs(priors.noises - noise).argmin()
    latest = np.maximum.accumulate(np.arange(data.seen.shape[1]) * (data.seen >= 0), axis=1)
    courses = np.take_along_axis(data.seen, latest, axis=1).clip(0).astype(np.uint8)
    return Chain(rules, tables, courses, np.zeros_like(courses))
