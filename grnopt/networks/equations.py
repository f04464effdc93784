"""Continuous dynamics, as a scorer fitted them: several draws of one system of equations."""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from grnopt._base.arrays import Bools, Floats, Ints
from grnopt._base.kernels import kernel
from grnopt.data.scale import Scale

CEILING = 1.05  # no data speak for levels far above the highest seen


@dataclass(frozen=True, eq=False)
class Equations:
    """On its `scale`, each gene x relaxes towards a level that its regulators' activities set:

        dx/dt = rate (basal + sum over edges of weights . curves(activity) - x)

    Attributes:
        genes: the order of every axis of genes, inputs included.
        interval: the unit of time, in the data's units. NaN if the data were all steady states.
        rates: of decay, for each gene.
        aheads, lifetimes: a gene's activity fades with this lifetime towards its level during an
            interval, in which the interval's end has the share `ahead`.
        noises: the standard deviation of a gene's measurements, one interval after the last.
        gains: how far a measurement moves the estimate of the gene's true level.
        basals: (draws, genes).
        edges: (edges, 3), each a draw, a target and a regulator.
        weights: (edges, curves).
    """

    genes: tuple[str, ...]
    scale: Scale
    interval: float
    rates: Floats
    aheads: Floats
    lifetimes: Floats
    noises: Floats
    gains: Floats
    basals: Floats
    edges: Ints
    weights: Floats

    @staticmethod
    def curves(activity: Floats) -> Floats:
        """Along a new last axis: a line, and Hill functions of low, middle and high threshold."""
        return _all_curves(activity.ravel()).reshape(*activity.shape, 4)

    def levels(self, activity: Floats) -> Floats:
        """What each draw's genes relax towards, under that draw's row of activities."""
        return _levels(self.basals, self.edges, self.weights, activity)

    @cached_property
    def _by_target(self) -> tuple[Ints, Floats]:
        order = self.edges[:, 1].argsort(kind="stable")
        return self.edges[order], self.weights[order]

    def distances(self, activity: Floats) -> Floats:
        """(draws, draws, genes), from (draws, steps, genes): the summed squares by which the second
        draw's `levels` differ from the first's, under the first's activities."""
        by_gene = np.ascontiguousarray(activity.reshape(-1, len(self.genes)).T)
        curves = np.ascontiguousarray(self.curves(by_gene).swapaxes(1, 2))
        return _distances(self.basals, *self._by_target, curves).transpose(1, 2, 0)

    def advance(
        self, states: Floats, activity: Floats, held: Bools, time: float = 1.0
    ) -> tuple[Floats, Floats]:
        """The (draws, genes) states and activities after this many intervals, taken in one step.
        The `held` genes keep their states."""
        lost = np.where(held, 0, -np.expm1(-self.rates * time))
        faded = -np.expm1(-time / np.maximum(self.lifetimes, 1e-9))
        own = self.basals, self.edges, self.weights
        return _advance(*own, states, activity, lost, faded, self.aheads)


@kernel
def _curves(a: float) -> tuple[float, float, float, float]:
    two, three, four = a * a, a * a * a, a * a * a * a
    return a, two / (two + 0.15**2), three / (three + 0.35**3), four / (four + 0.6**4)


@kernel
def _all_curves(activity: Floats) -> Floats:
    curves = np.empty((len(activity), 4))
    for i, a in enumerate(activity):
        curves[i, 0], curves[i, 1], curves[i, 2], curves[i, 3] = _curves(a)
    return curves


@kernel
def _levels(basals: Floats, edges: Ints, weights: Floats, activity: Floats) -> Floats:
    levels = basals.copy()
    for e in range(len(edges)):
        a, b, c, d = _curves(activity[edges[e, 0], edges[e, 2]])
        effect = a * weights[e, 0] + b * weights[e, 1] + c * weights[e, 2] + d * weights[e, 3]
        levels[edges[e, 0], edges[e, 1]] += effect
    for draw in range(len(levels)):
        for gene in range(levels.shape[1]):
            levels[draw, gene] = min(max(levels[draw, gene], 0.0), CEILING)
    return levels


@kernel
def _distances(basals: Floats, edges: Ints, weights: Floats, curves: Floats) -> Floats:
    (n_draws, n_genes), n_rows, e = basals.shape, curves.shape[2], 0
    distances, levels = np.zeros((n_genes, n_draws, n_draws)), np.empty((n_draws, n_rows))
    by_truth = levels.reshape(n_draws, n_draws, -1)
    for gene in range(n_genes):
        for draw in range(n_draws):
            for row in range(n_rows):
                levels[draw, row] = basals[draw, gene]
        while e < len(edges) and edges[e, 1] == gene:
            draw, regulator = edges[e, 0], edges[e, 2]
            for k in range(weights.shape[1]):
                weight = weights[e, k]
                for row in range(n_rows):
                    levels[draw, row] += weight * curves[regulator, k, row]
            e += 1
        for draw in range(n_draws):
            for row in range(n_rows):
                levels[draw, row] = min(max(levels[draw, row], 0.0), CEILING)
        for truth in range(n_draws):
            for rival in range(n_draws):
                total = 0.0
                for step in range(by_truth.shape[2]):
                    total += (by_truth[rival, truth, step] - by_truth[truth, truth, step]) ** 2
                distances[gene, truth, rival] = total
    return distances


@kernel
def _advance(
    basals: Floats,
    edges: Ints,
    weights: Floats,
    states: Floats,
    activity: Floats,
    lost: Floats,
    faded: Floats,
    aheads: Floats,
) -> tuple[Floats, Floats]:
    following, acting = states.copy(), activity.copy()
    for _ in range(2):  # the interval's end is not known until it has been guessed
        for d in range(len(states)):
            for g in range(states.shape[1]):
                level = states[d, g] + aheads[g] * (following[d, g] - states[d, g])
                acting[d, g] = activity[d, g] + faded[g] * (level - activity[d, g])
        levels = _levels(basals, edges, weights, acting)
        for d in range(len(states)):
            for g in range(states.shape[1]):
                following[d, g] = states[d, g] + lost[g] * (levels[d, g] - states[d, g])
    return following, acting
