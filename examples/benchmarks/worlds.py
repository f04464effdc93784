"""Boolean worlds whose genes keep their own time, simulated without grnopt's own code.

30 genes, nested canalizing rules of mean degree 2.2, 5% noise, 10 series of 31 samples.
"""

from functools import partial

import numpy as np
import pandas as pd

import grnopt


def canalizing(n_genes, rng):
    genes, rules = [f"G{i + 1}" for i in range(n_genes)], {}
    for gene in genes:
        size = min(1 + rng.poisson(1.2), 5)
        regulators = rng.choice([other for other in genes if other != gene], size, replace=False)
        inputs, outputs = rng.integers(2, size=(2, size))
        table = np.full(1 << size, 1 - outputs[-1])
        for i in reversed(range(size)):
            table[np.arange(1 << size) >> i & 1 == inputs[i]] = outputs[i]
        rules[gene] = grnopt.Rule(regulators.tolist(), table)
    return grnopt.Network(rules)


def sample(truth, rng, rate=1.0, steps=None, misread=0.0, missing=0.0, unit=1.0):
    """`steps` says after how many steps each sample is taken; its time is that in `unit`s."""
    steps = np.arange(31) if steps is None else np.asarray(steps)
    state, course = rng.integers(2, size=(10, len(truth.genes))), []
    for _ in range(int(steps.max()) + 1):
        course.append(state)
        updated = truth.step(state) ^ (rng.random(state.shape) < 0.05)
        state = np.where(rng.random(state.shape) < rate, updated, state)
    values = np.stack(course, axis=1)[:, steps.astype(int)]
    values = (values ^ (rng.random(values.shape) < misread)).astype(float)
    values[rng.random(values.shape[:2]) < missing] = np.nan
    frame = pd.DataFrame(values.reshape(-1, len(truth.genes)), columns=truth.genes)
    frame = frame.assign(time=np.tile(steps / unit, 10), series=np.repeat(range(10), len(steps)))
    return grnopt.TimeSeries.from_frame(frame)


def own_rates(truth, rng):
    return sample(truth, rng, rng.uniform(0.15, 1, len(truth.genes)))


def uneven(truth, rng):
    return sample(truth, rng, 0.1, np.cumsum(rng.integers(3, 15, 31)) - 3, unit=10)


WORLDS = {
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
