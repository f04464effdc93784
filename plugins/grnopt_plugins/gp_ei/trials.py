"""The scored candidates that the Gaussian process is fitted to."""

import numpy as np

import grnopt
from grnopt import Floats, Ints, Values

from .menus import Offer
from .tuning import TUNING


class Trials:
    """The latest and the best of the scored candidates, best first.

    Attributes:
        candidates, hints: each trial's values, and its hint.
        distances: (n, n), ||C - C'||^2 over the whole network.
        gene_kernel: (n, n), the sum over genes of `sizes` x exp(-||C_g - C'_g||^2 / length).
        sizes: how much room each gene has for its edges to interact.
    """

    def __init__(self, space: grnopt.Space, firsts: Ints) -> None:
        self.space, self._firsts = space, firsts
        self.sizes = np.minimum(np.diff(firsts, append=space.n_variables), 4.0)
        self.candidates: Values = np.empty((0, space.n_variables), np.int8)
        self.hints, self._scores, self._ages = np.empty(0), np.empty(0), np.empty(0)
        self.distances, self.gene_kernel = np.empty((0, 0)), np.empty((0, 0))

    def __len__(self) -> int:
        return len(self._scores)

    def beaten_by(self, score: float) -> bool:
        return bool(score > self._scores[0])

    @property
    def shortfalls(self) -> Floats:
        """Each score less the best. An impossible one counts as twice as bad as any other."""
        possible = np.isfinite(self._scores)
        if not possible.any():
            return np.zeros(len(self))
        gaps = self._scores - self._scores[0]
        return np.where(possible, gaps, 2 * gaps[possible].min() or -1.0)

    def add(self, candidate: Values, score: float, hint: float) -> None:
        candidates, scores = np.vstack([self.candidates, candidate]), np.append(self._scores, score)
        ages, keep = np.append(self._ages + 1, 0), np.argsort(-scores, kind="stable")
        if len(keep) > TUNING.window:
            half = TUNING.window // 2
            keep = np.delete(keep, half + ages[keep[half:]].argmax())
        apart = self._apart(candidates, candidate)
        row = (np.exp(-apart / TUNING.gene_length) * self.sizes).sum(axis=1)
        self.distances = _bordered(self.distances, apart.sum(axis=1), keep)
        self.gene_kernel = _bordered(self.gene_kernel, row, keep)
        self.candidates, self._scores, self._ages = candidates[keep], scores[keep], ages[keep]
        self.hints = np.append(self.hints, hint)[keep]

    def distances_to(self, offer: Offer) -> Floats:
        """(n, rows): ||C_g - C'_g||^2 between each wiring on offer and that of each trial."""
        space = self.space
        variables = space.choice_variables[offer.used]
        values = space.choice_values[offer.used, None].astype(float)
        empty = space.empty[variables, None]
        # What each choice adds to the distance from the empty wiring: (v - x)^2 - (e - x)^2.
        steps = (values - empty) * (values + empty - 2.0 * self.candidates.T[variables])
        return self._apart(self.candidates, space.empty).take(offer.genes, 1) + offer.total(steps)

    def _apart(self, candidates: Values, other: Values) -> Floats:
        """(n, genes) squared distances."""
        squares = np.square(candidates - other, dtype=np.int16)
        return np.add.reduceat(squares, self._firsts, axis=1, dtype=np.int32).astype(float)


def _bordered(matrix: Floats, border: Floats, keep: Ints) -> Floats:
    """The symmetric matrix with one more row and column, reordered."""
    grown = np.empty((len(border), len(border)))
    grown[:-1, :-1], grown[-1], grown[:, -1] = matrix, border, border
    return grown.take(keep, axis=0).take(keep, axis=1)
