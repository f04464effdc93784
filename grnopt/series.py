"""Expression measured over time."""

from __future__ import annotations

from collections.abc import Hashable, Iterable, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np
import pandas as pd

from .arrays import Bools, Floats, Ints, Values
from .errors import GrnoptError, PairingError, check_positive, listed, suggest

MAX_GRID_STEPS = 10_000_000
MAX_GRID_VALUES = 500_000_000

Clamps = Mapping[Hashable, Mapping[str, int]]


@dataclass(frozen=True, eq=False, repr=False)
class TimeSeries:
    """One or more series of measurements of the same genes. Build one with `from_frame`.

    Attributes:
        genes: the column names.
        values: (rows, genes), series after series, each in time order; NaN = not measured.
        times: the time of each row.
        bounds: series s is rows ``bounds[s]:bounds[s + 1]``.
        names: a label for each series.
        step: the time that one update of the network takes.
        rounds: whether times off the grid are rounded to it, as they are when `step` was given.
        stimulus: (start, stop) of a window in which each series gets an unknown stimulus.
        clamps: {series: {gene: 0 or 1}}, the genes knocked out or over-expressed.
    """

    genes: tuple[str, ...]
    values: Floats
    times: Floats
    bounds: Ints
    names: tuple[Hashable, ...]
    step: float
    rounds: bool = False
    stimulus: tuple[float, float] | None = None
    clamps: Clamps = field(default_factory=dict)

    @classmethod
    def from_frame(
        cls,
        frame: pd.DataFrame,
        time: str = "time",
        series: str = "series",
        step: float | None = None,
        stimulus: tuple[float, float] | None = None,
        clamps: Clamps | None = None,
    ) -> TimeSeries:
        """From a row per time point and a column per gene. The series column may be absent."""
        if time not in frame.columns:
            raise GrnoptError(f"There is no column {time!r}. Name the time column with time=.")
        labels = frame[series] if series in frame.columns else np.ones(len(frame), int)
        codes, names = pd.factorize(np.asarray(labels))
        table = frame.drop(columns=[time, series], errors="ignore")
        times = frame[time].to_numpy(float)
        order = np.lexsort((times, codes))
        spacing = np.diff(times[order])[np.diff(codes[order]) == 0]
        return cls(
            genes=tuple(map(str, table.columns)),
            values=table.to_numpy(float)[order],
            times=times[order],
            bounds=np.concatenate([[0], np.cumsum(np.bincount(codes))]),
            names=tuple(names.tolist()),
            step=float(spacing.min(initial=np.inf))
            if step is None
            else check_positive(step, "step"),
            rounds=step is not None,
            stimulus=stimulus,
            clamps=clamps or {},
        )

    @cached_property
    def series(self) -> Ints:
        """The index of the series that each row belongs to."""
        return np.repeat(np.arange(len(self.names)), np.diff(self.bounds))

    @cached_property
    def measured(self) -> Bools:
        """The rows in which any gene was measured."""
        return np.asarray(~np.isnan(self.values).all(axis=1))

    @cached_property
    def clamped(self) -> Values:
        """(series, genes): 0 or 1 where a gene is held, -1 where it is free."""
        held = np.full((len(self.names), len(self.genes)), -1, np.int8)
        for name, genes in self.clamps.items():
            for gene, value in genes.items():
                held[self.names.index(name), self.genes.index(gene)] = value
        return held

    @property
    def _positions(self) -> Floats:
        return (self.times - self.times[self.bounds[:-1]][self.series]) / self.step

    @cached_property
    def on_grid(self) -> bool:
        """Whether every time is a whole number of steps from the start of its series."""
        return self.rounds or bool(np.abs(self._positions - self._positions.round()).max() < 1e-3)

    def grid(self) -> tuple[Floats, Ints]:
        """The values with a row for every step, NaN in the gaps, and each series' row bounds."""
        if not self.on_grid:
            raise PairingError(
                f"The times are not multiples of their smallest spacing, {self.step:g}. "
                "Give step= to round them to a grid."
            )
        positions = self._positions.round()
        lengths = positions[self.bounds[1:] - 1] + 1
        if lengths.sum() > min(MAX_GRID_STEPS, MAX_GRID_VALUES / len(self.genes)):
            raise PairingError(f"A step of {self.step:g} gives too many steps. Give step=.")
        bounds = np.concatenate([[0], np.cumsum(lengths)]).astype(np.int64)
        values = np.full((bounds[-1], len(self.genes)), np.nan)
        values[bounds[self.series] + positions.astype(np.int64)] = self.values
        return values, bounds

    def select(self, genes: Iterable[str]) -> TimeSeries:
        """The same series with only these genes, in this order."""
        genes = tuple(genes)
        column = {gene: i for i, gene in enumerate(self.genes)}
        if unknown := [gene for gene in genes if gene not in column]:
            raise GrnoptError(f"No such gene: {listed(unknown)}. {suggest(unknown[0], column)}")
        clamps = {
            name: {gene: value for gene, value in held.items() if gene in genes}
            for name, held in self.clamps.items()
        }
        values = self.values.take([column[gene] for gene in genes], axis=1)
        return replace(self, genes=genes, values=values, clamps=clamps)

    def to_frame(self) -> pd.DataFrame:
        """Columns series, time, then the genes."""
        frame = pd.DataFrame(self.values, columns=list(self.genes), copy=True)
        frame.insert(0, "time", self.times)
        frame.insert(0, "series", [self.names[s] for s in self.series])
        return frame
