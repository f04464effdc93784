"""Running a network forward."""

from __future__ import annotations

from collections.abc import Mapping
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from .arrays import Bits, Ints
from .errors import GrnoptError, check_count, check_noise
from .jit import kernel
from .rule import Rule
from .series import TimeSeries

if TYPE_CHECKING:
    from .network import Network


class Dynamics(NamedTuple):
    """All rules in flat arrays: gene g reads ``regulators[starts[g]:starts[g + 1]]``, and its
    table begins at ``tables[offsets[g]]``."""

    regulators: Ints
    starts: Ints
    tables: Bits
    offsets: Ints

    @classmethod
    def of(cls, rules: Mapping[str, Rule]) -> Dynamics:
        index = {gene: i for i, gene in enumerate(rules)}
        return cls(
            np.array([index[r] for rule in rules.values() for r in rule.regulators], np.int64),
            np.cumsum([0] + [len(rule.regulators) for rule in rules.values()]),
            np.concatenate([rule.table for rule in rules.values()]),
            np.cumsum([0] + [len(rule.table) for rule in rules.values()]),
        )

    def step(self, states: Bits) -> Bits:
        following = np.zeros_like(states)
        _advance(*self, states, following)
        return following


@kernel
def _advance(
    regulators: Ints, starts: Ints, tables: Bits, offsets: Ints, states: Bits, flips: Bits
) -> None:
    """Turn each row of `flips` into f(state) xor flips. It may be the next row of `states`."""
    for row in range(len(flips)):
        for gene in range(flips.shape[1]):
            pattern = 0
            for i in range(starts[gene + 1] - 1, starts[gene] - 1, -1):
                pattern = 2 * pattern + states[row, regulators[i]]
            flips[row, gene] ^= tables[offsets[gene] + pattern]


def simulate(
    network: Network, length: int, n_series: int, missing: float, seed: int, measurement: float
) -> TimeSeries:
    length, n_series = check_count(length, "length"), check_count(n_series, "n_series")
    if not 0 <= missing <= 1:
        raise GrnoptError(f"missing is a share of the time points, from 0 to 1, not {missing!r}.")
    check_noise(measurement, "measurement_noise")
    # Separate streams: the same seed gives the same trajectory whatever is hidden or misread.
    run, hide, misread = np.random.default_rng(check_count(seed, "seed", 0)).spawn(3)
    shape = (n_series, length, len(network.genes))
    states = (run.random(shape, np.float32) < network.noise).view(np.uint8)
    states[:, 0] = run.integers(2, size=(n_series, shape[2]))
    for one in states:
        _advance(*network._dynamics, one[:-1], one[1:])
    if measurement:
        states ^= misread.random(shape, np.float32) < measurement
    values = states.astype(float)
    for series in values:
        series[1 + hide.permutation(length - 1)[: round(missing * length)]] = np.nan
    return TimeSeries(
        genes=network.genes,
        values=values.reshape(-1, shape[2]),
        times=np.tile(np.arange(length, dtype=float), n_series),
        bounds=np.arange(n_series + 1) * length,
        names=tuple(range(1, n_series + 1)),
        step=1.0,
    )
