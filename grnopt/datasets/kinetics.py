"""Simulators of continuous expression, unlike one another and unlike the gaussian scorer's model.

Each takes (n_genes, seed) and returns the data and the true signed edges. Two keywords give a
further experiment on the same network, measured on the same scale, if the other arguments stay:

- `knockouts`: genes that are held off from the first sample on. The data carry them as clamps.
- `experiment`: 0 keeps the first states and the noise in the dynamics, so that the difference from
  the plain data is the knock-outs' effect, plus error of measurement. Any other number draws anew.
"""

from collections.abc import Callable, Iterable, Sequence
from copy import deepcopy
from functools import partial

import numpy as np
import pandas as pd
from numpy.random import Generator

from grnopt._base.arrays import Bools, Floats, Ints
from grnopt._base.checks import check_count
from grnopt.data.conditions import check_clamp
from grnopt.data.series import TimeSeries

from .courses import as_series, names

Simulated = tuple[TimeSeries, pd.DataFrame]
Measure = Callable[[Floats, Generator], Floats]

SUBSTEPS = 10  # of the integration, between samples
OFF = -3.0  # a knocked-out gene's level on a log scale, where 0 is the usual one


def wiring(
    n_genes: int, rng: Generator, hubs: bool = False, n_regulators: int | None = None
) -> Ints:
    """(targets, regulators, signs): about two edges into each gene, and none from itself."""
    weights = np.minimum(rng.pareto(1.0, n_genes) + 0.05, 20) if hubs else np.ones(n_genes)
    weights[n_regulators or n_genes :] = 0
    edges = []
    for target in range(n_genes):
        chances = np.where(np.arange(n_genes) == target, 0, weights)
        degree = min(5, rng.poisson(1.2) + (rng.random() < 0.8), int(np.count_nonzero(chances)))
        for regulator in rng.choice(n_genes, degree, replace=False, p=chances / chances.sum()):
            edges.append((target, regulator, rng.choice([-1, 1])))
    return np.array(edges, int).reshape(-1, 3).T


def truth(n_genes: int, targets: Ints, regulators: Ints, signs: Ints) -> pd.DataFrame:
    """A wiring as an edge table."""
    genes = np.array(names(n_genes))
    return pd.DataFrame({"regulator": genes[regulators], "target": genes[targets], "sign": signs})


def summed(effects: Floats, targets: Ints, n_genes: int) -> Floats:
    """Each gene's sum over its edges, for effects of (series, edges)."""
    return np.array([np.bincount(targets, row, n_genes) for row in effects])


def _experiment(
    run: Callable[[Generator, Bools], Floats],
    measure: Measure,
    rng: Generator,
    n_genes: int,
    knockouts: Iterable[str],
    experiment: int,
    times: Sequence[float] | None = None,
    centred: bool = False,
) -> TimeSeries:
    """`run` gives the true (series, times, genes) values, with the marked genes held off."""
    genes = names(n_genes)
    knockouts = [knockouts] if isinstance(knockouts, str) else knockouts
    held = check_clamp(dict.fromkeys(knockouts, 0), genes)
    further = check_count(experiment, "experiment", 0)
    own = np.random.default_rng([*deepcopy(rng).bytes(8), further]) if further else deepcopy(rng)
    plain = run(rng, np.zeros(n_genes, bool))
    values = measure(plain, deepcopy(rng))
    reference = values.mean(axis=(0, 1)) if centred else 0
    if held or experiment:
        # Measured together, so that what is drawn for each gene, such as its depth, is the same.
        both = np.concatenate([plain, run(own, np.isin(genes, list(held)))])
        values = measure(both, rng)[len(plain) :]
    return as_series(values - reference, times, knockouts=held)


def with_error(values: Floats, rng: Generator, axes: tuple[int, int, int] = (0, 1, 2)) -> Floats:
    """Normal error, drawn along the axes in this order."""
    return values + 0.15 * rng.normal(size=values.transpose(axes).shape).transpose(axes)


def discrete(
    n_genes: int,
    seed: int,
    n_series: int = 8,
    length: int = 16,
    n_regulators: int | None = None,
    *,
    knockouts: Iterable[str] = (),
    experiment: int = 0,
) -> Simulated:
    """x(t + 1) = a x(t) + sum b tanh(x_j(t)) + noise, measured with error."""
    rng = np.random.default_rng(seed)
    targets, regulators, signs = edges = wiring(n_genes, rng, n_regulators=n_regulators)
    strengths, kept = signs * rng.uniform(0.3, 0.8, len(signs)), rng.uniform(0.2, 0.7, n_genes)

    def run(rng: Generator, off: Bools) -> Floats:
        values = rng.normal(size=(length, n_series, n_genes))
        values[0][:, off] = OFF
        for t in range(1, length):
            drive = summed(strengths * np.tanh(values[t - 1][:, regulators]), targets, n_genes)
            values[t] = np.where(off, OFF, kept * values[t - 1] + drive + 0.4 * values[t])
        return values.swapaxes(0, 1)

    measure = partial(with_error, axes=(1, 0, 2))
    return _experiment(run, measure, rng, n_genes, knockouts, experiment), truth(n_genes, *edges)


def linear(
    n_genes: int,
    seed: int,
    n_series: int = 8,
    length: int = 16,
    exponentiate: bool = False,
    *,
    knockouts: Iterable[str] = (),
    experiment: int = 0,
) -> Simulated:
    """A stable linear stochastic differential equation; exponentiated, it spans decades.

    Cutting a gene out of a feedback loop may leave the rest unstable.
    """
    rng = np.random.default_rng(seed)
    targets, regulators, signs = edges = wiring(n_genes, rng)
    matrix = -np.eye(n_genes)
    matrix[targets, regulators] = signs * rng.uniform(0.45, 1.2, len(signs))
    matrix *= rng.uniform(0.3, 1, (n_genes, 1))
    matrix -= np.eye(n_genes) * max(0, np.linalg.eigvals(matrix).real.max() + 0.05)

    def run(rng: Generator, off: Bools) -> Floats:
        state, dt, course = 2 * rng.normal(size=(n_series, n_genes)), 0.07, []
        for _ in range(length * SUBSTEPS):
            course.append(state := np.where(off, OFF, state))
            state = state + dt * state @ matrix.T + 0.2 * np.sqrt(dt) * rng.normal(size=state.shape)
        return np.stack(course[::SUBSTEPS], axis=1)

    def measure(values: Floats, rng: Generator) -> Floats:
        return np.exp(with_error(values, rng)) if exponentiate else with_error(values, rng)

    return _experiment(run, measure, rng, n_genes, knockouts, experiment), truth(n_genes, *edges)


def hill(
    n_genes: int,
    seed: int,
    measure: Measure,
    *,
    hubs: bool = False,
    window: tuple[float, float] | None = None,
    times: Sequence[int] = range(16),
    n_series: int = 8,
    centred: bool = False,
    knockouts: Iterable[str] = (),
    experiment: int = 0,
) -> Simulated:
    """mRNA and protein with Hill kinetics, AND or OR logic, and chemical Langevin noise.

    Series start at random, or at rest if there is a window, in which a fifth of the genes are then
    pushed. The window is not passed on with the data. A knock-out has no mRNA, and the protein that
    it began with decays. `centred` takes each gene's mean in the plain data off its values.
    """
    rng = np.random.default_rng(seed)
    targets, regulators, signs = edges = wiring(n_genes, rng, hubs)
    half, steepness = rng.uniform(0.2, 0.6, len(signs)), rng.uniform(1.5, 4, len(signs))
    decay = rng.uniform(0.3, 1.2, n_genes) * (1.5 if window else 0.6) / SUBSTEPS
    turnover = rng.uniform(0.7, 3, n_genes) / SUBSTEPS
    needs_all, basal = rng.random(n_genes) < 0.5, rng.uniform(0.2, 0.8, n_genes)
    degree = np.bincount(targets, minlength=n_genes)

    def transcription(protein: Floats) -> Floats:
        bound = 1 - 1 / (1 + (protein[:, regulators] / half) ** steepness)
        on = np.where(signs > 0, bound, 1 - bound)
        every = np.exp(summed(np.log(0.1 + 0.9 * on), targets, n_genes))
        some = summed(on, targets, n_genes) / np.maximum(degree, 1)
        return np.where(degree, 0.03 + 0.97 * np.where(needs_all, every, some), basal)

    def run(rng: Generator, off: Bools) -> Floats:
        mrna = protein = rng.random((1 if window else n_series, n_genes)) * np.ones((n_series, 1))
        push = (rng.random(mrna.shape) < 0.2) * rng.uniform(-1, 1, mrna.shape)
        course = []
        for tick in range(-300 if window else 0, max(times) * SUBSTEPS + 1):
            if tick >= 0:
                course.append(mrna := np.where(off, 0, mrna))
            pushed = window is not None and window[0] <= tick / SUBSTEPS < window[1]
            made = np.clip(transcription(protein) + pushed * push, 0.01, 1.3)
            noise = 0.04 * np.sqrt(decay * (made + mrna)) * rng.normal(size=mrna.shape)
            mrna = np.maximum(mrna + decay * (made - mrna) + noise, 1e-4)
            protein = protein + turnover * (np.where(off & (tick >= 0), 0, mrna) - protein)
        return np.stack([course[t * SUBSTEPS] for t in times], axis=1)

    data = _experiment(run, measure, rng, n_genes, knockouts, experiment, times, centred)
    return data, truth(n_genes, *edges)


def intensities(mrna: Floats, rng: Generator) -> Floats:
    """As on a microarray, with a background."""
    background = 0.01 * np.abs(rng.normal(size=mrna.shape))
    return 5000 * (mrna * rng.lognormal(0, 0.1, mrna.shape) + background)


def counts(mrna: Floats, rng: Generator) -> Floats:
    """Negative binomial reads, each gene at a depth of its own."""
    depth = rng.lognormal(5, 1, mrna.shape[-1])
    return np.asarray(rng.poisson(mrna * depth * rng.gamma(100, 0.01, mrna.shape)), float)


def logs(mrna: Floats, rng: Generator) -> Floats:
    """Logs to base 2, with a background."""
    return np.log2(mrna + 0.02) + 0.12 * rng.normal(size=mrna.shape)


SIMULATORS: dict[str, Callable[..., Simulated]] = {
    "Hill, hubs, pulse, intensities": partial(hill, measure=intensities, hubs=True, window=(2, 9)),
    "Hill, hubs, counts": partial(hill, measure=counts, hubs=True),
    "Hill, log ratios": partial(hill, measure=logs, centred=True),
    "Hill, uneven times": partial(
        hill, measure=intensities, times=(0, 1, 2, 3, 4, 6, 8, 11, 15, 20)
    ),
    "linear": linear,
    "linear, exponentiated": partial(linear, exponentiate=True),
    "discrete time, tanh": discrete,
}
