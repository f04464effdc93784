"""From measurements in any unit to the responses and predictors of the regression."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import pandas as pd

from grnopt import Clock, Floats, Ints, TimeSeries, kernel

from .timeline import Timeline
from .tuning import TUNING

_VALUES_AT_ONCE = 1 << 17


class Lag(NamedTuple):
    """How a regulator's activity follows its expression, as a protein follows its transcript.

    Attributes:
        ahead: the share of an interval's end, against its start, in the level during it.
        lifetime: of the activity, in median intervals.
    """

    ahead: float
    lifetime: float


@dataclass(frozen=True, eq=False)
class Levels:
    """Each gene's course along a timeline, free of its unit and origin.

    Attributes:
        scaled: (genes, points) from 0 to 1; NaN where unknown. A clamped gene is at 0 or 1.
        responses: the same after a variance-stabilising power, standardised. NaN also where the
            gene is clamped, and throughout if it never varies.
        history: (genes, 3, points), the last response before each point and the two changes
            that led to it; 0 where there is none.
        twins: a label that genes share if their courses are the same; -1 if a gene never varies.
    """

    scaled: Floats
    responses: Floats
    history: Floats
    twins: Ints

    @classmethod
    def of(cls, data: TimeSeries, timeline: Timeline, clock: Clock) -> Levels:
        values, clamps = timeline.values(data).T, data.clamped[timeline.series].T
        blocks = _blocks(len(values), len(timeline.rows), clock)
        parts = [_levels(values[block].copy(), clamps[block], timeline) for block in blocks]
        scaled, responses, history = map(np.concatenate, zip(*parts, strict=True))
        courses = np.rint(np.nan_to_num(scaled, nan=-1) * 999_983).astype(np.int32)
        twins = pd.factorize(np.array([course.tobytes() for course in courses], object))[0]
        twins[~np.less(*_limits(scaled))[:, 0]] = -1
        return cls(scaled, responses, history, twins)


def _blocks(n_genes: int, n_points: int, clock: Clock) -> Iterator[slice]:
    """Genes in blocks that bound the memory, and between which the time limit can strike."""
    stride = max(_VALUES_AT_ONCE // n_points, 1)
    for first in range(0, n_genes, stride):
        if first:
            clock.check()
        yield slice(first, first + stride)


def _levels(values: Floats, clamps: Ints, timeline: Timeline) -> tuple[Floats, Floats, Floats]:
    scaled = _rescale(values)
    shifted = scaled + _offsets(scaled)
    powers = _powers(np.where(clamps < 0, shifted, np.nan), timeline)
    stable = shifted**powers
    responses = _standardise(np.where(clamps < 0, stable, np.nan))
    # Raw intensities span decades, and would otherwise be 0 but for a few peaks.
    peaked = (powers == TUNING.powers[-1]) & (_mean(scaled) < TUNING.peaked)
    scaled = _rescale(np.where(peaked, stable, scaled))
    responses[np.nansum(responses**2, axis=1) == 0] = np.nan
    last = _previous(responses, timeline)
    change = last - _previous(last, timeline)
    history = np.stack([last, change, _previous(change, timeline)], axis=1)
    return np.where(clamps < 0, scaled, clamps), responses, np.nan_to_num(history)


def _limits(values: Floats) -> tuple[Floats, Floats]:
    return np.fmin.reduce(values, 1, keepdims=True), np.fmax.reduce(values, 1, keepdims=True)


def _rescale(values: Floats) -> Floats:
    """Each row from 0 to 1, or 1/2 if it varies by no more than rounding."""
    low, high = _limits(values)
    flat = ~(high - low > 1e-12 * np.maximum(np.abs(low), np.abs(high)))
    return np.asarray((values - low) / np.where(flat, np.inf, high - low) + flat / 2)


def _offsets(scaled: Floats) -> Floats:
    """What to add before a power is taken: a low value of each row's own, such as one count."""
    positive = scaled > 1e-12
    ordered = np.sort(np.where(positive, scaled, 1), axis=1)
    low = np.take_along_axis(ordered, positive.sum(axis=1, keepdims=True) // 20, axis=1)
    return np.asarray(np.minimum(low, TUNING.offset))


def _mean(values: Floats) -> Floats:
    """Along the last axis, of what is not NaN; 0 if there is nothing."""
    count = np.count_nonzero(values == values, axis=-1, keepdims=True)
    return np.asarray(np.nansum(values, axis=-1, keepdims=True) / np.maximum(count, 1))


def _standardise(values: Floats) -> Floats:
    centred = values - _mean(values)
    spread = np.sqrt(_mean(centred**2))
    return centred / np.where(spread > 1e-9, spread, np.inf)


def _powers(shifted: Floats, timeline: Timeline) -> Floats:
    """For each gene, the power that makes a first-order autoregression most likely (Box-Cox)."""
    before = _previous(shifted, timeline)
    now, before = np.where(np.isnan(shifted + before), np.nan, (shifted, before))
    mean_log = _mean(np.log(now))
    losses = []
    for power in TUNING.powers:
        y, x = now**power / power, _standardise(before**power)
        residual = y - _mean(y) - _mean(x * y) * x
        losses.append(np.log(_mean(residual**2) + 1e-12) / 2 - (power - 1) * mean_log)
    return np.asarray(np.take(TUNING.powers, np.argmin(np.round(losses, 8), axis=0)))


def _previous(values: Floats, timeline: Timeline) -> Floats:
    """The last value before each point in its series; NaN if there is none."""
    previous = np.roll(_fill(values, timeline.steps, timeline.bounds, False), 1, axis=1)
    previous[:, timeline.bounds[:-1]] = np.nan
    return previous


@kernel
def _fill(values: Floats, steps: Floats, bounds: Ints, interpolate: bool) -> Floats:
    """Rows with each NaN replaced by the series' last value, or by a line to its next one.

    Without `interpolate` nothing is taken from the future, so a series' leading NaNs remain.
    """
    filled = values.copy()
    for row in filled:
        for s in range(len(bounds) - 1):
            known, span = -1, 0.0
            for t in range(bounds[s], bounds[s + 1]):
                span += steps[t]
                if np.isnan(row[t]):
                    row[t] = row[known] if known >= 0 else np.nan
                    continue
                if interpolate:
                    slope = (row[t] - row[known]) / span if known >= 0 and span > 0 else 0.0
                    for u in range(t - 1, max(known, bounds[s] - 1), -1):
                        row[u] = row[u + 1] - slope * steps[u + 1]
                known, span = t, 0.0
    return filled


@kernel
def _fade(values: Floats, memory: Floats, ahead: float, bounds: Ints) -> Floats:
    """A fading mean of each row's level during the intervals up to each point."""
    faded = values.copy()
    for g in range(len(values)):
        for s in range(len(bounds) - 1):
            for t in range(bounds[s] + 1, bounds[s + 1]):
                level = (1 - ahead) * values[g, t - 1] + ahead * values[g, t]
                faded[g, t] = memory[t] * faded[g, t - 1] + (1 - memory[t]) * level
    return faded


def predictors(
    scaled: Floats, timeline: Timeline, lag: Lag, clock: Clock, *, causal: bool
) -> Floats:
    """(genes, 2, points): two curves of each gene's activity, of which its effects are sums.

    The curves are the principal components of a line and of Hill functions with low, middle and
    high thresholds. The first rises with activity. If `causal`, nothing is taken from a point
    itself or later.
    """
    memory = np.exp(-timeline.steps / lag.lifetime) if lag.lifetime else 0 * timeline.steps
    ahead = 0.0 if causal else lag.ahead
    curves = np.empty((len(scaled), 2, len(memory)))
    for genes in _blocks(len(scaled), len(memory), clock):
        block = scaled[genes]
        filled = _fill(block, timeline.steps, timeline.bounds, not causal)
        filled = np.where(np.isnan(filled), _mean(block), filled)
        activity = _fade(filled, memory, ahead, timeline.bounds)
        hills = [1 - 1 / (1 + (activity / half) ** n) for half, n in TUNING.hill]
        family = _standardise(np.stack([activity, *hills], axis=1))
        axes = np.linalg.eigh(family @ family.mT)[1][:, :, [-1, -2]]
        axes *= np.where(axes.sum(axis=1, keepdims=True) < 0, -1, 1) * (1, TUNING.bend)
        curves[genes] = axes.mT @ family / np.sqrt(family.shape[1])
    return curves
