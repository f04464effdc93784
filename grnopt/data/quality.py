"""What looks wrong in the data, and the data without it."""

from __future__ import annotations

import warnings
from dataclasses import replace
from typing import TYPE_CHECKING

import numpy as np

from grnopt._base.arrays import Bools, Floats, Ints
from grnopt._base.errors import listed

from .levels import strays
from .technical import batch_effects, depths, log_scale, panel, shifted
from .time_grid import misfits

if TYPE_CHECKING:
    from .series import TimeSeries

_FEWEST_GENES = 5  # to judge a sample by
_BLANK = 0.9  # the share of a failed sample's genes that have one value
_FAR = 4.0  # a failed sample's distance from its neighbours, in their own and in usual steps


def flat_genes(data: TimeSeries) -> Bools:
    """The genes that never change, or were never measured."""
    return np.asarray(~(np.fmin.reduce(data.values) < np.fmax.reduce(data.values)))


def odd_times(data: TimeSeries) -> str:
    """A sentence on the times that look mistyped, if there are any and no step was given."""
    rows, step = misfits(data.times, data.bounds)
    if data.rounds or not len(rows):
        return ""
    places = [f"{data.times[row]:.10g} in series {data.names[data.series[row]]}" for row in rows]
    return f"The times keep a step of {step:g}, but for time {listed(places)}."


def odd_values(data: TimeSeries) -> str:
    """A sentence on the values that look mistyped, if all the others are two levels."""
    if data.is_boolean or not len(cells := strays(data.values[:, ~data.is_input])):
        return ""
    genes = np.flatnonzero(~data.is_input)
    places = [
        f"{data.values[row, genes[k]]:g} for {data.genes[genes[k]]} in {data.place(row)}"
        for row, k in cells[:20]
    ]
    return f"The values are two levels, but for {listed(places, 3)}."


def failed_samples(data: TimeSeries) -> Ints:
    """The rows of continuous data that are blank, or far from two neighbours that agree."""
    rows, genes = np.flatnonzero(data.measured), ~flat_genes(data) & ~data.is_input
    if data.is_boolean or genes.sum() < _FEWEST_GENES or len(rows) < 4:
        return rows[:0]
    values = panel(data.values[rows][:, genes])
    series = np.where(data.steady[rows], -1 - np.arange(len(rows)), data.series[rows])
    with warnings.catch_warnings(action="ignore", category=RuntimeWarning):  # empty rows
        return rows[_blank(values, series) | _astray(log_scale(values), series)]


def _blank(values: Floats, series: Ints) -> Bools:
    counts = (~np.isnan(values)).sum(axis=1)
    alike = (values == _medians(values)[:, None]).sum(axis=1) / counts
    blank = (alike >= _BLANK) & (counts >= _FEWEST_GENES) & (np.nanmedian(alike) < 0.5)
    # Ratios to the first sample, and reporters, start every series at one value.
    starts = (np.diff(series, prepend=-1) != 0) & (series >= 0)
    return np.asarray(blank & ~(starts & (blank[starts].mean() > 0.5)))


def _astray(logs: Floats, series: Ints) -> Bools:
    def changes(steps: int) -> Floats:
        """Less the change in depth, which is no failure."""
        change = logs[steps:] - logs[:-steps]
        change[series[steps:] != series[:-steps]] = np.nan
        return np.abs(change - _medians(change)[:, None])

    one, two = changes(1), changes(2)
    usual = _medians(one.T)
    usual[usual == 0] = np.nan
    near, across = _medians(one / usual), _medians(two / usual)
    astray = np.minimum(near[:-1], near[1:]) > _FAR * np.maximum(across, 1)
    return np.pad(astray & ((~np.isnan(two / usual)).sum(axis=1) >= _FEWEST_GENES), 1)


def _medians(values: Floats) -> Floats:
    """Of each row's numbers. np.nanmedian takes long rows one at a time."""
    middle = ((~np.isnan(values)).sum(axis=1, keepdims=True) - 1) // 2
    return np.take_along_axis(np.sort(values, axis=1), middle, axis=1)[:, 0]


def cleaned(data: TimeSeries) -> tuple[TimeSeries, dict[str, object]]:
    """The data without failed samples, depth and batch effects, and what was found of each."""
    found: dict[str, object] = {}
    if data.is_boolean:
        return data, found
    values, genes = data.values.copy(), ~flat_genes(data) & ~data.is_input
    if len(failed := failed_samples(data)):
        values[failed], found["failed"] = np.nan, [data.place(row) for row in failed]
    if not genes.any():
        return data, found
    own = values[:, genes]
    if (offsets := depths(log_scale(own))) is not None:
        own, found["depth"] = shifted(own, offsets), float(offsets.std())
    if len(set(data.batches)) > 1:
        rows = np.flatnonzero(~np.isnan(own).all(axis=1))
        pairs = np.stack([rows[:-1], rows[1:]])[:, np.diff(data.series[rows]) == 0]
        if (effects := batch_effects(log_scale(own), data.batches, pairs)) is not None:
            own, found["batch"] = shifted(own, effects), float(effects.std())
    values[:, genes] = own
    return (replace(data, values=values) if found else data), found
