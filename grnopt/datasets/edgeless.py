"""Continuous series in which no gene regulates another, so that every edge found is false."""

import numpy as np

from grnopt._base.arrays import Floats
from grnopt.data.series import TimeSeries

from .courses import as_series


def unrelated(
    n_genes: int,
    seed: int,
    memory: float = 0.8,
    order: int = 1,
    error: float = 0.0,
    n_series: int = 5,
    length: int = 20,
) -> TimeSeries:
    """Independent noise, passed `order` times through a first-order filter. No gene has an edge."""
    rng = np.random.default_rng(seed)
    values = rng.normal(size=(n_series, 50 + length, n_genes))
    for _ in range(order):
        for t in range(1, 50 + length):
            values[:, t] += memory * values[:, t - 1]
    values = values[:, 50:]
    return as_series(values + error * values.std() * rng.normal(size=values.shape))


def wandering(rng: np.random.Generator, shape: tuple[int, int, int], memory: float) -> Floats:
    """Independent courses of unit variance, as (series, times, genes)."""
    values = rng.normal(size=(shape[0], 40 + shape[1], shape[2]))
    for t in range(1, values.shape[1]):
        values[:, t] += memory * values[:, t - 1]
    return np.asarray(values[:, 40:] * np.sqrt(1 - memory**2))


def replicated(n_genes: int, seed: int) -> TimeSeries:
    """Independent genes: one course of 12 times, measured three to five times."""
    rng = np.random.default_rng(seed)
    errors = rng.uniform(0.1, 0.6) * rng.normal(size=(rng.integers(3, 6), 12, n_genes))
    return as_series(8 + wandering(rng, (1, 12, n_genes), 0.8) + errors)


def drugged(n_genes: int, seed: int) -> TimeSeries:
    """Independent genes, some of which answer a drug, each in its own time. Three series get it."""
    rng, times = np.random.default_rng(seed), np.array([0, 0.5, 1, 2, 3, 4, 6, 8, 12, 24])
    pace = times[:, None] / rng.uniform(0.5, 6, n_genes)
    shapes = np.where(rng.random(n_genes) < 0.5, -np.expm1(-pace), pace * np.exp(1 - pace))
    sizes = 1.5 * rng.normal(size=n_genes) * (rng.random(n_genes) < rng.uniform(0.3, 1))
    doses = np.append(np.zeros(3), rng.uniform(0.5, 1.5, 3) ** (seed % 2))[:, None, None]
    noise = 0.15 * wandering(rng, (6, len(times), n_genes), rng.uniform(0, 0.6))
    return as_series(np.exp(rng.normal(6, 1, n_genes) + doses * shapes * sizes + noise), times)


def sequenced(n_genes: int, seed: int) -> TimeSeries:
    """Independent genes, as counts from libraries of varying depth."""
    rng = np.random.default_rng(seed)
    logs = rng.normal(5, 1.2, n_genes) + 0.3 * wandering(rng, (5, 15, n_genes), 0.6)
    return as_series(rng.poisson(np.exp(logs + rng.normal(0, 0.5, (5, 15, 1)))).astype(float))


def driven(n_genes: int, seed: int) -> TimeSeries:
    """Independent genes, but for one or two unmeasured factors that they all follow."""
    rng = np.random.default_rng(seed)
    factors = wandering(rng, (6, 16, 1 + seed % 2), rng.uniform(0, 0.9))
    shared = factors @ rng.normal(rng.integers(2), 1, (factors.shape[2], n_genes))
    own = wandering(rng, (6, 16, n_genes), 0.6)
    return as_series(own + shared + 0.2 * rng.normal(size=own.shape))


CONFOUNDED = {
    "replicates of one course": replicated,
    "a drug": drugged,
    "counts of varying depth": sequenced,
    "shared factors": driven,
}
