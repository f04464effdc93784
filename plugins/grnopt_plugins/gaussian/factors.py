"""Noise that genes share: growth, stress, a batch, or any regulator that was not measured.

Each gene has its own random loading on each factor. Summing the loadings out leaves noise that is
correlated across points, and shrinking the data along the factors makes it independent again
(generalised least squares). The factors are those of what the network leaves unexplained, so a
measured regulator is not mistaken for one.
"""

from typing import NamedTuple

import numpy as np

from grnopt import Floats

from .levels import unit
from .tuning import TUNING


class Factors(NamedTuple):
    """Orthonormal (factors, points) `axes`, and the share of the data along each to take away."""

    axes: Floats
    shares: Floats

    @classmethod
    def none(cls, n_points: int) -> Factors:
        return cls(np.empty((0, n_points)), np.empty(0))

    @classmethod
    def of(cls, residuals: Floats) -> Factors:
        """The axes of (genes, points) residuals whose variance is beyond that of chance."""
        residuals = residuals[residuals.any(axis=1)]
        n_genes, n_points = len(residuals), int(residuals.any(axis=0).sum())
        if min(n_genes, n_points) < 3 or is_misfit(residuals):
            return cls.none(residuals.shape[1])
        _, sizes, axes = np.linalg.svd(unit(residuals), full_matrices=False)
        variances, ratio = sizes**2 * n_points / n_genes, n_points / n_genes
        edge, n, noise = TUNING.factor_margin * (1 + np.sqrt(ratio)) ** 2, 0, 1.0
        most = min(TUNING.most_factors, len(sizes) // 3)
        while (more := min(int((variances > edge * noise).sum()), most)) > n:
            left = variances[more:].sum() / (n_points - more) / (1 - more / n_genes)
            n, noise = more, max(left, 1e-6)
        # Chance inflates a sample's leading variances; this undoes it.
        half = (variances[:n] / noise + 1 - ratio) / 2
        true = half + np.sqrt(np.maximum(half**2 - variances[:n] / noise, 0))
        return cls(axes[:n].copy(), 1 - 1 / np.sqrt(true))

    def remove(self, rows: Floats) -> Floats:
        """The rows with the factors' share taken away."""
        return rows - (rows @ self.axes.T * self.shares) @ self.axes if len(self.shares) else rows

    def remove_from_columns(self, columns: Floats) -> Floats:
        """The same in place, for (genes, points, columns)."""
        if len(self.shares):
            columns -= self.axes.T * self.shares @ (self.axes @ columns)
        return columns


def is_misfit(residuals: Floats) -> bool:
    """Whether the courses are foretold almost exactly. What is left is then the error of the
    model's curves, which genes share without any hidden cause."""
    squares = (residuals**2).sum(axis=1) / np.maximum(np.count_nonzero(residuals, axis=1), 1)
    return not len(squares) or bool(np.median(squares) < TUNING.exact**2)
