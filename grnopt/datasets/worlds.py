"""Boolean series whose genes keep their own time, sampled unevenly, with gaps and misreading."""

from collections.abc import Callable, Sequence
from functools import partial

import numpy as np
from numpy.typing import ArrayLike

from grnopt._base.arrays import Floats
from grnopt.data.series import TimeSeries
from grnopt.networks.network import Network
from grnopt.networks.rule import Rule

from .courses import as_series, names


def canalizing(n_genes: int, rng: np.random.Generator) -> Network:
    """Nested canalizing rules on 2.2 regulators on average, and at most 5."""
    genes, rules = names(n_genes), {}
    for gene in genes:
        size = min(1 + rng.poisson(1.2), 5, n_genes - 1)
        regulators = rng.choice([other for other in genes if other != gene], size, replace=False)
        rules[gene] = canalizing_rule(regulators.tolist(), rng)
    return Network(rules)


def canalizing_rule(regulators: Sequence[str], rng: np.random.Generator) -> Rule:
    """The first regulator that has its deciding value settles the gene's."""
    size = len(regulators)
    inputs, outputs = rng.integers(2, size=(2, max(size, 1)))
    table = np.full(1 << size, 1 - outputs[-1])
    for i in reversed(range(size)):
        table[np.arange(1 << size) >> i & 1 == inputs[i]] = outputs[i]
    return Rule(regulators, table)


def sample(
    truth: Network,
    rng: np.random.Generator,
    rate: float | Floats = 1.0,
    steps: ArrayLike = range(31),
    misread: float = 0.0,
    missing: float = 0.0,
    unit: float = 1.0,
    *,
    noise: float = 0.05,
    n_series: int = 10,
) -> TimeSeries:
    """Series from random states. Of the network, only its rules are used.

    Args:
        rate: the probability that a gene is updated in a step; a number, or one for each gene.
        steps, unit: after how many steps each sample is taken. Its time is that in `unit`s.
        misread, missing: the probability that a value is recorded wrongly, and that a sample is
            lost.
        noise: the probability that an update goes against the rule.
    """
    taken = np.asarray(steps)
    state, course = rng.integers(2, size=(n_series, len(truth.genes))), []
    for _ in range(int(taken.max()) + 1):
        course.append(state)
        updated = truth.step(state) ^ (rng.random(state.shape) < noise)
        state = np.where(rng.random(state.shape) < rate, updated, state)
    states = np.stack(course, axis=1)[:, taken.astype(int)]
    values = (states ^ (rng.random(states.shape) < misread)).astype(float)
    values[rng.random(values.shape[:2]) < missing] = np.nan
    return as_series(values, taken / unit, truth.genes)


def own_rates(truth: Network, rng: np.random.Generator) -> TimeSeries:
    return sample(truth, rng, rng.uniform(0.15, 1, len(truth.genes)))


def uneven(truth: Network, rng: np.random.Generator) -> TimeSeries:
    return sample(truth, rng, 0.1, np.cumsum(rng.integers(3, 15, 31)) - 3, unit=10)


WORLDS: dict[str, Callable[[Network, np.random.Generator], TimeSeries]] = {
    "synchronous": sample,
    "rate 0.5": partial(sample, rate=0.5),
    "rate 0.2": partial(sample, rate=0.2),
    "each gene its own rate": own_rates,
    "each state sampled three times": partial(sample, steps=np.arange(93) / 3, unit=1 / 3),
    "rate 0.5, 5% misread": partial(sample, rate=0.5, misread=0.05),
    "asynchronous": partial(sample, rate=0.1, steps=np.arange(31) * 10, unit=10),
    "asynchronous, uneven times": uneven,
    "rate 0.5, 70% missing": partial(sample, rate=0.5, missing=0.7),
}
