"""The times at which the model is stepped."""

from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise

import numpy as np

from grnopt import Floats, Ints, TimeSeries

from .tuning import TUNING


@dataclass(frozen=True, eq=False)
class Timeline:
    """The measured time points, with unmeasured ones added to break up long intervals, and after
    them the steady states.

    Attributes:
        rows: each point's row in the data; -1 for an added one.
        times: in the data's units.
        steps: the time since the point before, in median intervals; 0 where a series starts.
        series: each point's series in the data.
        bounds: the points at which the series start, then the first steady state.
        replicates: how many samples were averaged at each point.
        unit: the median interval between measurements, in the data's units.
    """

    rows: Ints
    times: Floats
    steps: Floats
    series: Ints
    bounds: Ints
    replicates: Floats
    unit: float

    @classmethod
    def of(cls, data: TimeSeries, replicates: Floats) -> Timeline:
        """`replicates` has a count for each row of the data."""
        measured = np.flatnonzero(data.measured & ~data.steady)
        steady = np.flatnonzero(data.measured & data.steady)
        times, series = data.times[measured], data.series[measured]
        starts = np.diff(series, prepend=-1) != 0
        spans = np.where(starts, 0.0, np.diff(times, prepend=0))
        unit = np.median(spans[spans > 0]) if spans.any() else 1.0
        # Just short of a half, so that the unit of time cannot tip an interval of 1.5 steps.
        pieces = np.floor(spans / unit + 0.499).clip(1, TUNING.most_pieces).astype(np.int64)
        last = np.cumsum(pieces) - 1
        rows = np.full(pieces.sum(), -1)
        rows[last] = measured
        lengths = np.repeat(spans / pieces, pieces)
        to_come = np.repeat(last, pieces) - np.arange(len(rows))
        every, timeless = np.append(rows, steady), np.zeros(len(steady))
        return cls(
            rows=every,
            times=np.append(np.repeat(times, pieces) - to_come * lengths, timeless),
            steps=np.append(lengths / unit, timeless),
            series=np.append(np.repeat(series, pieces), data.series[steady]),
            bounds=np.append(last[starts], len(rows)),
            replicates=np.where(every >= 0, replicates[every], 1.0),
            unit=float(unit),
        )

    @property
    def steady(self) -> slice:
        """The points that are steady states."""
        return slice(self.bounds[-1], len(self.rows))

    @cached_property
    def elapsed(self) -> Floats:
        """The time since the series began, in the data's units."""
        began = np.repeat(self.times[self.bounds[:-1]], np.diff(self.bounds))
        return self.times - np.pad(began, (0, len(self.times) - len(began)))

    def values(self, data: TimeSeries) -> Floats:
        """(points, genes), NaN at the added points."""
        return np.where(self.rows[:, None] >= 0, data.values[self.rows], np.nan)

    def pieces(self, rows: Floats) -> Floats:
        """(rows, points) as (rows, pieces, places): the series side by side, padded with 0. A long
        one is cut into several, each with its own history."""
        return np.where(self.places >= 0, rows[:, self.places], 0.0)

    @cached_property
    def places(self) -> Ints:
        """The points of `pieces`, padded with -1."""
        pieces = [
            piece
            for start, stop in pairwise(self.bounds)
            for piece in np.array_split(
                np.arange(start, stop), max(round((stop - start) / TUNING.course_points), 1)
            )
        ]
        table = np.full((len(pieces), max(map(len, pieces), default=0)), -1)
        for row, piece in zip(table, pieces, strict=True):
            row[: len(piece)] = piece
        return table

    def pulse(self, clock: Floats, start: float, stop: float) -> Floats:
        """How much of the interval that ends at each point lies between two readings of a clock,
        which is `times` or `elapsed`."""
        before = np.roll(clock, 1)
        inside = np.maximum(np.minimum(clock, stop) - np.maximum(before, start), 0)
        return np.asarray(inside / np.where(self.steps > 0, clock - before, np.inf))
