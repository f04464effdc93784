"""The times at which the model is stepped."""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from grnopt import Floats, Ints, TimeSeries

from .tuning import TUNING


@dataclass(frozen=True, eq=False)
class Timeline:
    """The measured time points, with unmeasured ones added to break up long intervals.

    Attributes:
        rows: each point's row in the data; -1 for an added one.
        times: in the data's units.
        steps: the time since the point before, in median intervals; 0 where a series starts.
        series: each point's series in the data.
        bounds: the points at which the series start, then their number.
        unit: the median interval between measurements, in the data's units.
    """

    rows: Ints
    times: Floats
    steps: Floats
    series: Ints
    bounds: Ints
    unit: float

    @classmethod
    def of(cls, data: TimeSeries) -> Timeline:
        measured = np.flatnonzero(data.measured)
        times, series = data.times[measured], data.series[measured]
        starts = np.diff(series, prepend=-1) != 0
        spans = np.where(starts, 0.0, np.diff(times, prepend=times[0]))
        unit = np.median(spans[spans > 0]) if spans.any() else 1.0
        # Just short of a half, so that the unit of time cannot tip an interval of 1.5 steps.
        pieces = np.floor(spans / unit + 0.499).clip(1, TUNING.most_pieces).astype(np.int64)
        last = np.cumsum(pieces) - 1
        rows = np.full(last[-1] + 1, -1)
        rows[last] = measured
        lengths = np.repeat(spans / pieces, pieces)
        to_come = np.repeat(last, pieces) - np.arange(len(rows))
        return cls(
            rows=rows,
            times=np.repeat(times, pieces) - to_come * lengths,
            steps=lengths / unit,
            series=np.repeat(series, pieces),
            bounds=np.append(last[starts], len(rows)),
            unit=float(unit),
        )

    @cached_property
    def elapsed(self) -> Floats:
        """The time since the series began, in the data's units."""
        return self.times - np.repeat(self.times[self.bounds[:-1]], np.diff(self.bounds))

    def values(self, data: TimeSeries) -> Floats:
        """(points, genes), NaN at the added points."""
        return np.where(self.rows[:, None] >= 0, data.values[self.rows], np.nan)

    def pulse(self, clock: Floats, start: float, stop: float) -> Floats:
        """How much of the interval that ends at each point lies between two readings of a clock,
        which is `times` or `elapsed`."""
        before = np.roll(clock, 1)
        inside = np.maximum(np.minimum(clock, stop) - np.maximum(before, start), 0)
        return np.asarray(inside / np.where(self.steps > 0, clock - before, np.inf))
