"""The objective that the sampler's networks lead to."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from scipy.special import logit

import grnopt
from grnopt import Floats, Ints

from .counted import Counted
from .family import unpacked
from .gibbs import FIRST, NOISE, RATE, SIZE, TABLE, WIDEST, Priors
from .grid import Grid
from .observations import Observations
from .posterior import Posterior

_UNSEEN = 1e-9  # the probability of an edge that neither the chains nor the counts ever had
_DOUBT = "no observations are adjacent, and quite different networks bridge the gaps"


class Sample(NamedTuple):
    """A chain's state after one turn."""

    rules: Ints
    misread: float


def edge_counts(samples: Sequence[Sample], n_candidates: int) -> Floats:
    """(targets, candidates) how many of the samples have each edge."""
    rules = np.array([sample.rules for sample in samples])
    counts = np.zeros((rules.shape[1], n_candidates))
    draw, gene, slot = np.nonzero(np.arange(WIDEST) < rules[:, :, [SIZE]])
    np.add.at(counts, (gene, rules[draw, gene, FIRST + slot]), 1)
    return counts


class Sampled(grnopt.GeneObjective):
    """Each edge adds the log odds of its share among networks drawn with their hidden courses.

    Args:
        start: the posterior from counts alone.
        rough: each candidate's share under that. It counts as one more sample, to break ties.
        completed: series with their hidden values drawn.
        steps: how many of their steps make one step of the network.
        worth: the chance that the chains have found the networks that matter.
    """

    independent = approximate = True

    def __init__(
        self,
        start: Posterior,
        priors: Priors,
        rough: Floats,
        samples: Sequence[Sample],
        completed: grnopt.States,
        steps: int,
        worth: float,
    ) -> None:
        super().__init__(problem := start.problem)
        rules, n = np.array([sample.rules for sample in samples]), len(samples)
        counts = rough + edge_counts(samples, rough.shape[1])
        self._rules, self._priors, self._worth = rules, priors, worth
        self._odds = logit((counts / (n + 1)).clip(_UNSEEN, 1 - 1 / (n + 2)))

        drawn = np.take_along_axis(priors.rates, rules[:, :, RATE].T, axis=1)
        rates, self.rate_errors = drawn.mean(axis=1), ((1 - drawn) ** steps).std(axis=1)
        noises = priors.noises[rules[:, :, NOISE]].mean(axis=0)
        self.rates, self.noise = 1 - (1 - rates) ** steps, min(float(noises.mean()), 0.499)
        misread = round(float(np.mean([sample.misread for sample in samples])), 3)
        doubt = {"worth": round(worth, 3), "doubt": _DOUBT} if worth < 0.9 else {}
        self.estimates = {"measurement_noise": misread, "steps": steps, **doubt}
        self.notes = start.notes

        grid = Grid(priors.noises, priors.rates)
        counted = Counted(problem, grid, Observations.of(problem, completed))
        self._completed = Posterior(start.prior, counted, None, np.column_stack([rates, noises]))
        self._completed.noise = self.noise
        for target, odds in enumerate(self._odds):  # for a run that ends before the search does
            likeliest = np.argsort(-odds - (priors.odds[target] == np.inf))[: priors.caps[target]]
            own = np.sort(likeliest[odds[likeliest] > 0])
            regulators, signs = (
                priors.genes[target, own].tolist(),
                priors.signs[target, own].tolist(),
            )
            problem.rough[target] = grnopt.Wiring(target, tuple(regulators), tuple(signs), -1)

    def score_gene(self, target: int, sets: grnopt.Sets) -> Floats:
        odds = np.full(len(self._odds) + 1, logit(_UNSEEN))
        odds[self._priors.genes[target]] = self._odds[target]
        odds[-1] = 0  # the padding of a set
        return np.asarray(odds[sets.regulators].sum(axis=1))

    def worth(self, target: int, regulators: Ints) -> float:
        return self._worth

    def rules(self, wirings: Sequence[grnopt.Wiring]) -> list[grnopt.Rule]:
        return self._completed.rules(wirings)

    def draws(self, n: int) -> list[list[grnopt.Rule]]:
        spaced = self._rules[np.linspace(0, len(self._rules) - 1, n).round().astype(int)]
        return [[self._rule(*own) for own in enumerate(rules)] for rules in spaced.tolist()]

    def _rule(self, gene: int, rule: list[int]) -> grnopt.Rule:
        places = rule[FIRST : FIRST + rule[SIZE]]
        own, signs = self._priors.genes[gene, places], self._priors.signs[gene, places]
        order = np.argsort(own)
        # As an array, the table has an axis for each regulator, the last one first.
        table = unpacked(rule[TABLE], len(own)).reshape((2,) * len(own)).T.transpose(order).T
        wiring = grnopt.Wiring(gene, tuple(own[order].tolist()), tuple(signs[order].tolist()), -1)
        return self._completed.rule_of(wiring, table.ravel(), np.ones(table.size))
