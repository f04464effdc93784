"""From measurements in any unit to the responses and predictors of the regression."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from grnopt import Bools, Clock, Floats, Ints, TimeSeries, kernel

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
        scaled: (sources, points) from 0 to 1; NaN where unknown. A clamped gene is at 0 or 1.
        responses: (genes, points), the same after a variance-stabilising power, standardised. NaN
            also where the gene is clamped, and throughout if it never varies.
        flat: the genes that never vary.
    """

    scaled: Floats
    responses: Floats
    flat: Bools
    is_input: Bools

    @classmethod
    def of(cls, data: TimeSeries, timeline: Timeline, sources: Ints, clock: Clock) -> Levels:
        values, clamps = timeline.values(data).T, data.clamped[timeline.series].T
        some = slice(None, None, len(values) // TUNING.factor_panel + 1)
        free = _rescale(np.where(clamps[some] < 0, values[some], np.nan))
        unlogs = bool(np.median(_gain_of_unlogging(free, timeline)) > 0)
        blocks = _blocks(len(values), len(timeline.rows), clock)
        parts = [_levels(values[block].copy(), clamps[block], timeline, unlogs) for block in blocks]
        scaled, responses = map(np.concatenate, zip(*parts, strict=True))
        return cls(scaled[sources], responses, ~np.less(*_limits(scaled))[:, 0], data.is_input)


def _blocks(n_genes: int, n_points: int, clock: Clock) -> Iterator[slice]:
    """Genes in blocks that bound the memory, and between which the time limit can strike."""
    stride = max(_VALUES_AT_ONCE // n_points, 1)
    for first in range(0, n_genes, stride):
        if first:
            clock.check()
        yield slice(first, first + stride)


def _levels(
    values: Floats, clamps: Ints, timeline: Timeline, unlogs: bool
) -> tuple[Floats, Floats]:
    scaled = _rescale(values)
    if unlogs:
        curved = (
            _gain_of_unlogging(np.where(clamps < 0, scaled, np.nan), timeline) > TUNING.clear_gain
        )
        scaled = np.where(curved, _rescale(np.exp(TUNING.unlog * scaled)), scaled)
    shifted = scaled + _offsets(scaled)
    powers = _powers(np.where(clamps < 0, shifted, np.nan), timeline)
    stable = shifted**powers
    responses = standardise(np.where(clamps < 0, stable, np.nan))
    # Raw intensities span decades, and would otherwise be 0 but for a few peaks.
    peaked = (powers == TUNING.powers[-1]) & (mean(scaled) < TUNING.peaked)
    scaled = _rescale(np.where(peaked, stable, scaled))
    responses[np.nansum(responses**2, axis=1) == 0] = np.nan
    return np.where(clamps < 0, scaled, clamps), responses


def stabilised(values: Floats) -> Floats:
    """Rows on a scale on which a few peaks do not outweigh the rest."""
    scaled = _rescale(values)
    return np.where(mean(scaled) < TUNING.peaked, np.log(scaled + _offsets(scaled)), scaled)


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


def mean(values: Floats) -> Floats:
    """Along the last axis, of what is not NaN; 0 if there is nothing."""
    count = np.count_nonzero(values == values, axis=-1, keepdims=True)
    return np.asarray(np.nansum(values, axis=-1, keepdims=True) / np.maximum(count, 1))


def standardise(values: Floats) -> Floats:
    centred = values - mean(values)
    spread = np.sqrt(mean(centred**2))
    return centred / np.where(spread > 1e-9, spread, np.inf)


def unit(rows: Floats) -> Floats:
    """Each row at length 1, unless it is 0."""
    return np.asarray(rows / (np.linalg.norm(rows, axis=1, keepdims=True) + 1e-12))


def _powers(shifted: Floats, timeline: Timeline) -> Floats:
    """For each gene, the power that makes a first-order autoregression most likely (Box-Cox)."""
    pairs = _pairs(shifted, timeline)
    mean_log = mean(np.log(pairs[0]))
    losses = [_loss(pairs**power / power) - (power - 1) * mean_log for power in TUNING.powers]
    return np.asarray(np.take(TUNING.powers, np.argmin(np.round(losses, 8), axis=0)))


def _gain_of_unlogging(scaled: Floats, timeline: Timeline) -> Floats:
    """For each gene, the nats by which an exponential makes that autoregression more likely.

    Logs of amounts near their noise floor are noisiest at the bottom, and hide effects at the top.
    """
    pairs, rate = _pairs(scaled, timeline), TUNING.unlog / 2
    gain = _loss(pairs) - _loss(np.exp(rate * pairs) / rate) + rate * mean(pairs[0])
    return np.asarray(gain * (~np.isnan(pairs[0])).sum(axis=1, keepdims=True))


def _pairs(values: Floats, timeline: Timeline) -> Floats:
    """Each value and the one before it, which for a steady state is the mean; NaN if either is."""
    before = previous(values, timeline)
    before[:, timeline.steady] = mean(values)
    return np.where(np.isnan(values + before), np.nan, (values, before))


def _loss(pairs: Floats) -> Floats:
    """The log standard deviation of each row of values about its line on those before."""
    now, before = pairs[0], standardise(pairs[1])
    return np.log(mean((now - mean(now) - mean(before * now) * before) ** 2) + 1e-12) / 2


def _filled(values: Floats, timeline: Timeline, *, interpolate: bool) -> Floats:
    filled = values.copy()
    if np.isnan(filled).any():  # complete data need not wait for the kernel to compile
        _fill(filled, timeline.steps, timeline.bounds, interpolate)
    return filled


def previous(values: Floats, timeline: Timeline) -> Floats:
    """The last value before each point in its series; NaN if there is none."""
    last = np.roll(_filled(values, timeline, interpolate=False), 1, axis=1)
    last[:, timeline.bounds[:-1]] = last[:, timeline.steady] = np.nan
    return last


@kernel
def _fill(values: Floats, steps: Floats, bounds: Ints, interpolate: bool) -> None:
    """In place, replace each NaN by the series' last value, or by a line to its next one.

    Without `interpolate` nothing is taken from the future, so a series' leading NaNs remain.
    """
    for row in values:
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


def activities(levels: Floats, timeline: Timeline, lag: Lag, *, causal: bool) -> Floats:
    """Each row's activity during the interval that ends at each point."""
    memory = np.exp(-timeline.steps / lag.lifetime) if lag.lifetime else 0 * timeline.steps
    filled = _filled(levels, timeline, interpolate=not causal)
    filled = np.where(np.isnan(filled), mean(levels), filled)
    return _fade(filled, memory, 0.0 if causal else lag.ahead, timeline.bounds)


def predictors(
    scaled: Floats, timeline: Timeline, lag: Lag, clock: Clock, *, causal: bool
) -> Floats:
    """(genes, 2, points): two curves of each gene's activity, of which its effects are sums.

    The curves are the principal components of a line and of Hill functions with low, middle and
    high thresholds. The first rises with activity. If `causal`, nothing is taken from a point
    itself or later.
    """
    curves = np.empty((len(scaled), 2, len(timeline.rows)))
    for genes in _blocks(len(scaled), len(timeline.rows), clock):
        activity = activities(scaled[genes], timeline, lag, causal=causal)
        hills = [1 - 1 / (1 + (activity / half) ** n) for half, n in TUNING.hill]
        family = standardise(np.stack([activity, *hills], axis=1))
        axes = np.linalg.eigh(family @ family.mT)[1][:, :, [-1, -2]]
        axes *= np.where(axes.sum(axis=1, keepdims=True) < 0, -1, 1) * (1, TUNING.bend)
        curves[genes] = axes.mT @ family / np.sqrt(family.shape[1])
    if causal:
        curves[:, :, timeline.steady] = 0
    return curves
