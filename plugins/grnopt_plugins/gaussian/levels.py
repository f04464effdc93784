"""From measurements in any unit to the responses and predictors of the regression."""

from __future__ import annotations

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from grnopt import Floats, Ints, TimeSeries, kernel

from .timeline import Timeline

_POWERS = (1.0, 0.75, 0.5, 0.25, 0.01)  # the last is all but the logarithm
_OFFSET = 0.05  # at most, of the range; keeps the logarithm of the lowest level finite
_PEAKED = 0.2  # a mean this low in the range marks a gene that is better read on the log scale
_HILL = ((0.15, 2), (0.35, 3), (0.6, 4))  # half-saturation, as a share of the range, and steepness
_BEND = 0.5  # the prior size of the second curve, as a share of what the Hill functions give it
_VALUES_AT_ONCE = 1 << 19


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
    def of(cls, data: TimeSeries, timeline: Timeline) -> Levels:
        values, clamps = timeline.values(data).T.copy(), data.clamped[timeline.series].T.copy()
        scaled = _rescale(values)
        shifted = scaled + _offsets(scaled)
        powers = _powers(np.where(clamps < 0, shifted, np.nan), timeline)
        stable = shifted**powers
        responses = _standardise(np.where(clamps < 0, stable, np.nan))
        # Raw intensities span decades, and would otherwise be 0 but for a few peaks.
        peaked = (powers == _POWERS[-1]) & (_mean(scaled) < _PEAKED)
        scaled = _rescale(np.where(peaked, stable, scaled))
        responses[np.nansum(responses**2, axis=1) == 0] = np.nan
        scaled = np.where(clamps < 0, scaled, clamps)
        courses = np.rint(np.nan_to_num(scaled, nan=-1) * 999_983).astype(np.int32)
        twins = np.unique(courses, axis=0, return_inverse=True)[1]
        twins[~np.less(*_limits(scaled))[:, 0]] = -1
        last = _previous(responses, timeline)
        change = last - _previous(last, timeline)
        history = np.stack([last, change, _previous(change, timeline)], axis=1)
        return cls(scaled, responses, np.nan_to_num(history), twins)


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
    return np.asarray(np.minimum(low, _OFFSET))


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
    for power in _POWERS:
        y, x = now**power / power, _standardise(before**power)
        residual = y - _mean(y) - _mean(x * y) * x
        losses.append(np.log(_mean(residual**2) + 1e-12) / 2 - (power - 1) * mean_log)
    return np.asarray(np.take(_POWERS, np.argmin(np.round(losses, 8), axis=0)))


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


def predictors(scaled: Floats, timeline: Timeline, lag: Lag, *, causal: bool) -> Floats:
    """(genes, 2, points): two curves of each gene's activity, of which its effects are sums.

    The curves are the principal components of a line and of Hill functions with low, middle and
    high thresholds. The first rises with activity. If `causal`, nothing is taken from a point
    itself or later.
    """
    memory = np.exp(-timeline.steps / lag.lifetime) if lag.lifetime else 0 * timeline.steps
    ahead = 0.0 if causal else lag.ahead
    curves = np.empty((len(scaled), 2, len(memory)))
    stride = max(_VALUES_AT_ONCE // len(memory), 1)
    for first in range(0, len(scaled), stride):
        block = scaled[first : first + stride]
        filled = _fill(block, timeline.steps, timeline.bounds, not causal)
        filled = np.where(np.isnan(filled), _mean(block), filled)
        activity = _fade(filled, memory, ahead, timeline.bounds)
        hills = [1 - 1 / (1 + (activity / half) ** n) for half, n in _HILL]
        family = _standardise(np.stack([activity, *hills], axis=1))
        axes = np.linalg.eigh(family @ family.mT)[1][:, :, [-1, -2]]
        axes *= np.where(axes.sum(axis=1, keepdims=True) < 0, -1, 1) * (1, _BEND)
        curves[first : first + stride] = axes.mT @ family / np.sqrt(family.shape[1])
    return curves
