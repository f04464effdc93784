"""Simulators of continuous expression, unlike one another and unlike the gaussian scorer's model.

Each takes (n_genes, seed) and returns the data and the true signed edges.
"""

from functools import partial

import numpy as np
import pandas as pd

import grnopt

SUBSTEPS = 10  # of the integration, between samples


def as_series(values, times=None, **options):
    """From an array of (series, times, genes)."""
    n_series, length, n_genes = values.shape
    frame = pd.DataFrame(values.reshape(-1, n_genes), columns=names(n_genes))
    times = np.tile(np.arange(length) if times is None else times, n_series)
    frame = frame.assign(time=times, series=np.repeat(np.arange(n_series), length))
    return grnopt.TimeSeries.from_frame(frame, **options)


def names(n_genes):
    return np.array([f"G{i + 1}" for i in range(n_genes)])


def wiring(n_genes, rng, hubs=False, n_regulators=None):
    """(targets, regulators, signs): about two edges into each gene, and none from itself."""
    weights = np.minimum(rng.pareto(1.0, n_genes) + 0.05, 20) if hubs else np.ones(n_genes)
    weights[n_regulators or n_genes :] = 0
    edges = []
    for target in range(n_genes):
        chances = np.where(np.arange(n_genes) == target, 0, weights)
        degree = min(5, rng.poisson(1.2) + (rng.random() < 0.8), np.count_nonzero(chances))
        for regulator in rng.choice(n_genes, degree, replace=False, p=chances / chances.sum()):
            edges.append((target, regulator, rng.choice([-1, 1])))
    return np.array(edges).T


def truth(n_genes, targets, regulators, signs):
    genes = names(n_genes)
    return pd.DataFrame({"regulator": genes[regulators], "target": genes[targets], "sign": signs})


def summed(effects, targets, n_genes):
    """Each gene's sum over its edges, for effects of (series, edges)."""
    return np.array([np.bincount(targets, row, n_genes) for row in effects])


def discrete(n_genes, seed, n_series=8, length=16, n_regulators=None):
    """x(t + 1) = a x(t) + sum b tanh(x_j(t)) + noise, measured with error."""
    rng = np.random.default_rng(seed)
    targets, regulators, signs = edges = wiring(n_genes, rng, n_regulators=n_regulators)
    strengths, kept = signs * rng.uniform(0.3, 0.8, len(signs)), rng.uniform(0.2, 0.7, n_genes)
    values = rng.normal(size=(length, n_series, n_genes))
    for t in range(1, length):
        drive = summed(strengths * np.tanh(values[t - 1][:, regulators]), targets, n_genes)
        values[t] = kept * values[t - 1] + drive + 0.4 * values[t]
    values += 0.15 * rng.normal(size=values.shape)
    return as_series(values.swapaxes(0, 1)), truth(n_genes, *edges)


def linear(n_genes, seed, n_series=8, length=16, exponentiate=False):
    """A stable linear stochastic differential equation; exponentiated, it spans decades."""
    rng = np.random.default_rng(seed)
    targets, regulators, signs = edges = wiring(n_genes, rng)
    matrix = -np.eye(n_genes)
    matrix[targets, regulators] = signs * rng.uniform(0.45, 1.2, len(signs))
    matrix *= rng.uniform(0.3, 1, (n_genes, 1))
    matrix -= np.eye(n_genes) * max(0, np.linalg.eigvals(matrix).real.max() + 0.05)
    state, dt, course = 2 * rng.normal(size=(n_series, n_genes)), 0.07, []
    for _ in range(length * SUBSTEPS):
        course.append(state)
        state = state + dt * state @ matrix.T + 0.2 * np.sqrt(dt) * rng.normal(size=state.shape)
    values = np.stack(course[::SUBSTEPS], axis=1)
    values += 0.15 * rng.normal(size=values.shape)
    return as_series(np.exp(values) if exponentiate else values), truth(n_genes, *edges)


def hill(n_genes, seed, measure, *, hubs=False, window=None, times=range(16), n_series=8):
    """mRNA and protein with Hill kinetics, AND or OR logic, and chemical Langevin noise.

    Series start at random, or at rest if there is a window, in which a fifth of the genes are then
    pushed. The window is not passed on with the data.
    """
    rng = np.random.default_rng(seed)
    targets, regulators, signs = edges = wiring(n_genes, rng, hubs)
    half, steepness = rng.uniform(0.2, 0.6, len(signs)), rng.uniform(1.5, 4, len(signs))
    decay = rng.uniform(0.3, 1.2, n_genes) * (1.5 if window else 0.6) / SUBSTEPS
    turnover = rng.uniform(0.7, 3, n_genes) / SUBSTEPS
    needs_all, basal = rng.random(n_genes) < 0.5, rng.uniform(0.2, 0.8, n_genes)
    degree = np.bincount(targets, minlength=n_genes)

    def transcription(protein):
        bound = 1 - 1 / (1 + (protein[:, regulators] / half) ** steepness)
        on = np.where(signs > 0, bound, 1 - bound)
        every = np.exp(summed(np.log(0.1 + 0.9 * on), targets, n_genes))
        some = summed(on, targets, n_genes) / np.maximum(degree, 1)
        return np.where(degree, 0.03 + 0.97 * np.where(needs_all, every, some), basal)

    mrna = protein = rng.random((1 if window else n_series, n_genes)) * np.ones((n_series, 1))
    push = (rng.random(mrna.shape) < 0.2) * rng.uniform(-1, 1, mrna.shape)
    course = []
    for tick in range(-300 if window else 0, max(times) * SUBSTEPS + 1):
        course += [mrna] * (tick >= 0)
        pushed = bool(window) and window[0] <= tick / SUBSTEPS < window[1]
        made = np.clip(transcription(protein) + pushed * push, 0.01, 1.3)
        noise = 0.04 * np.sqrt(decay * (made + mrna)) * rng.normal(size=mrna.shape)
        mrna = np.maximum(mrna + decay * (made - mrna) + noise, 1e-4)
        protein = protein + turnover * (mrna - protein)
    values = measure(np.stack([course[t * SUBSTEPS] for t in times], axis=1), rng)
    return as_series(values, times), truth(n_genes, *edges)


def intensities(mrna, rng):
    background = 0.01 * np.abs(rng.normal(size=mrna.shape))
    return 5000 * (mrna * rng.lognormal(0, 0.1, mrna.shape) + background)


def counts(mrna, rng):
    depth = rng.lognormal(5, 1, mrna.shape[-1])
    return rng.poisson(mrna * depth * rng.gamma(100, 0.01, mrna.shape)).astype(float)


def log_ratios(mrna, rng):
    logs = np.log2(mrna + 0.02) + 0.12 * rng.normal(size=mrna.shape)
    return logs - logs.mean(axis=(0, 1))


def unrelated(n_genes, seed, memory=0.8, order=1, error=0.0, n_series=5, length=20):
    """Independent noise, passed `order` times through a first-order filter. No gene has an edge."""
    rng = np.random.default_rng(seed)
    values = rng.normal(size=(n_series, 50 + length, n_genes))
    for _ in range(order):
        for t in range(1, 50 + length):
            values[:, t] += memory * values[:, t - 1]
    values = values[:, 50:]
    return as_series(values + error * values.std() * rng.normal(size=values.shape))


SIMULATORS = {
    "Hill, hubs, pulse, intensities": partial(hill, measure=intensities, hubs=True, window=(2, 9)),
    "Hill, hubs, counts": partial(hill, measure=counts, hubs=True),
    "Hill, log ratios": partial(hill, measure=log_ratios),
    "Hill, uneven times": partial(
        hill, measure=intensities, times=(0, 1, 2, 3, 4, 6, 8, 11, 15, 20)
    ),
    "linear": linear,
    "linear, exponentiated": partial(linear, exponentiate=True),
    "discrete time, tanh": discrete,
}


def wandering(rng, shape, memory):
    """Independent courses of unit variance, as (series, times, genes)."""
    values = rng.normal(size=(shape[0], 40 + shape[1], shape[2]))
    for t in range(1, values.shape[1]):
        values[:, t] += memory * values[:, t - 1]
    return values[:, 40:] * np.sqrt(1 - memory**2)


def replicated(n_genes, seed):
    """Independent genes: one course of 12 times, measured three to five times."""
    rng = np.random.default_rng(seed)
    errors = rng.uniform(0.1, 0.6) * rng.normal(size=(rng.integers(3, 6), 12, n_genes))
    return as_series(8 + wandering(rng, (1, 12, n_genes), 0.8) + errors)


def drugged(n_genes, seed):
    """Independent genes, some of which answer a drug, each in its own time. Three series get it."""
    rng, times = np.random.default_rng(seed), np.array([0, 0.5, 1, 2, 3, 4, 6, 8, 12, 24])
    pace = times[:, None] / rng.uniform(0.5, 6, n_genes)
    shapes = np.where(rng.random(n_genes) < 0.5, -np.expm1(-pace), pace * np.exp(1 - pace))
    sizes = 1.5 * rng.normal(size=n_genes) * (rng.random(n_genes) < rng.uniform(0.3, 1))
    doses = np.append(np.zeros(3), rng.uniform(0.5, 1.5, 3) ** (seed % 2))[:, None, None]
    noise = 0.15 * wandering(rng, (6, len(times), n_genes), rng.uniform(0, 0.6))
    return as_series(np.exp(rng.normal(6, 1, n_genes) + doses * shapes * sizes + noise), times)


def sequenced(n_genes, seed):
    """Independent genes, as counts from libraries of varying depth."""
    rng = np.random.default_rng(seed)
    logs = rng.normal(5, 1.2, n_genes) + 0.3 * wandering(rng, (5, 15, n_genes), 0.6)
    return as_series(rng.poisson(np.exp(logs + rng.normal(0, 0.5, (5, 15, 1)))).astype(float))


def driven(n_genes, seed):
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
