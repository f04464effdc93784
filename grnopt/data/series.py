"""Expression measured over time."""

from __future__ import annotations

import hashlib
import html
import json
from collections.abc import Hashable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from grnopt._base.arrays import Bools, Floats, Ints, Values
from grnopt._base.checks import check_count
from grnopt._base.errors import GrnoptError, PairingError, listed, suggest
from grnopt._base.files import FilePath

from . import time_grid
from .conditions import Clamps, check_clamps, check_stimulus
from .levels import two_levels
from .quality import odd_times
from .replicates import averaged, tie_order
from .summary import describe
from .variability import liveliest

if TYPE_CHECKING:
    from matplotlib.axes import Axes


@dataclass(frozen=True, eq=False, repr=False)
class TimeSeries:
    """The samples of an experiment: series over time, and steady states.

    Build one with `read_series`, `from_samples`, `from_frame` or `from_anndata`.

    Attributes:
        genes: the column names.
        values: (rows, genes), series after series, each in time order; NaN = not measured.
        times: the time of each row. Rows of one series at one time are replicates. A steady state
            has the time NaN, and comes last in its series.
        bounds: series s is rows ``bounds[s]:bounds[s + 1]``.
        names: a label for each series.
        step: the time that one update of the network takes.
        rounds: whether times off the grid are rounded to it, as they are when `step` was given.
        stimulus: (start, stop) of a window in which each series gets an unknown stimulus.
        clamps: {series: {gene: 0 or 1}}, the genes knocked out or over-expressed.
        doses: {input: its dose in each row}. An input may regulate, and is never a target.
        conditions: {series: condition}, for series that were followed under a named condition.
        samples, batches: each row's name and batch, or () if the source gave none.
        unit: of the times, such as "min", if the source gave one.
        left_out: what the source held besides, in words, for the summary.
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
    doses: Mapping[str, Floats] = field(default_factory=dict)
    conditions: Mapping[Hashable, str] = field(default_factory=dict)
    samples: tuple[str, ...] = ()
    batches: tuple[str, ...] = ()
    unit: str = ""
    left_out: tuple[str, ...] = ()

    def __post_init__(self) -> None:
        for array in (self.values, self.times, self.bounds, *self.doses.values()):
            array.flags.writeable = False  # what is derived from them is cached
        object.__setattr__(self, "stimulus", check_stimulus(self.stimulus))
        object.__setattr__(self, "clamps", check_clamps(self.clamps, self.names, self.genes))

    @classmethod
    def from_frame(
        cls,
        frame: pd.DataFrame,
        time: str = "time",
        series: str | None = "series",
        step: float | None = None,
        stimulus: tuple[float, float] | None = None,
        clamps: Clamps | None = None,
    ) -> TimeSeries:
        """From a row per time point and a column per gene, in which NaN is not measured.

        The series column may be absent. Empty rows count as time points when the step is worked
        out. `step`, `stimulus` and `clamps` are as for `read_series`.
        """
        from grnopt.io.series.frames import frame_samples
        from grnopt.io.series.samples import to_series

        return to_series(frame_samples(frame, time, series), step, stimulus, clamps)

    @classmethod
    def from_samples(
        cls,
        values: pd.DataFrame,
        samples: pd.DataFrame | FilePath,
        inputs: str | Sequence[str] | None = None,
        *,
        columns: Mapping[str, str | Sequence[str]] | None = None,
        step: float | None = None,
        stimulus: tuple[float, float] | None = None,
        clamps: Clamps | None = None,
    ) -> TimeSeries:
        """From a row per sample, indexed by its name, and the sheet that says what each is.

        The other arguments are as for `read_series`.
        """
        from grnopt.io.series.frames import named_samples
        from grnopt.io.series.options import Options, named_columns
        from grnopt.io.series.samples import to_series
        from grnopt.io.series.sheet import described, open_sheet

        options = Options(named_columns(columns, inputs))
        found = described(named_samples(values), open_sheet(samples), options)
        return to_series(found, step, stimulus, clamps)

    @classmethod
    def from_anndata(
        cls,
        adata: Any,
        time: str | Sequence[str] = "time",
        series: str | None = None,
        bins: int | None = None,
        *,
        inputs: str | Sequence[str] | None = None,
        columns: Mapping[str, str | Sequence[str]] | None = None,
        average: bool | None = None,
        layer: str | None = None,
        genes: Iterable[str] | None = None,
        step: float | None = None,
        stimulus: tuple[float, float] | None = None,
        clamps: Clamps | None = None,
    ) -> TimeSeries:
        """From single cells or bulk samples, dense or sparse. ``adata.obs`` is the sample sheet.

        Args:
            time: a key of ``adata.obs``, or a key for each branch of a trajectory, which becomes
                a series.
            series, inputs, columns: as for `read_series`.
            bins: cut pseudotime into this many equal intervals; one without cells is a gap.
            average: whether the rows are cells. Those described alike are then averaged, and one
                without a time is left out. None: they are, unless a sample or replicate column
                tells all rows apart.
            layer: take this layer instead of ``adata.X``.
            genes: take only these.
        """
        from grnopt.io.series.options import Options, named_columns
        from grnopt.io.series.samples import to_series
        from grnopt.io.series.single_cells import cell_samples

        named = named_columns(columns, inputs, time=None if time == "time" else time, series=series)
        samples = cell_samples(adata, Options(named), bins, layer, genes, average)
        return to_series(samples, step, stimulus, clamps)

    @cached_property
    def series(self) -> Ints:
        """The index of the series that each row belongs to."""
        return np.repeat(np.arange(len(self.names)), np.diff(self.bounds))

    @cached_property
    def measured(self) -> Bools:
        """The rows in which any gene was measured."""
        return np.asarray(~np.isnan(self.values).all(axis=1))

    @cached_property
    def steady(self) -> Bools:
        """The rows that are steady states."""
        return np.isnan(self.times)

    @cached_property
    def points(self) -> Ints:
        """A rising number for each row, which replicates share."""
        times = np.where(self.steady, np.inf, self.times)
        return np.append(0, (times[1:] != times[:-1]) | (np.diff(self.series) > 0)).cumsum()

    @cached_property
    def groups(self) -> Ints:
        """A number for each series, which the series of one condition share."""
        keys = [(n in self.conditions, self.conditions.get(n, n)) for n in self.names]
        return pd.factorize(np.fromiter(keys, object, len(keys)))[0]

    @property
    def inputs(self) -> tuple[str, ...]:
        """The names of the treatments."""
        return tuple(self.doses)

    @cached_property
    def is_input(self) -> Bools:
        """Which of `genes` are inputs: none, until `with_inputs` puts them there."""
        return np.array([gene in self.doses for gene in self.genes])

    @cached_property
    def clamped(self) -> Values:
        """(series, genes): 0 or 1 where a gene is held, -1 where it is free."""
        held = np.full((len(self.names), len(self.genes)), -1, np.int8)
        for name, genes in self.clamps.items():
            for gene, value in genes.items():
                held[self.names.index(name), self.genes.index(gene)] = value
        return held

    @cached_property
    def on_grid(self) -> bool:
        """Whether every time is, or is rounded to, a whole number of steps into its series."""
        return self.rounds or time_grid.is_even(self.times, self.bounds, self.step)

    @cached_property
    def usual_step(self) -> float:
        """The time that a network's rates refer to: `step`, or off the grid the median spacing."""
        spacings = np.diff(self.times)[np.diff(self.series) == 0]
        return float(self.step if self.on_grid else np.median(spacings[spacings > 0]))

    @cached_property
    def positions(self) -> Floats:
        """How many whole steps each row lies into its series."""
        return time_grid.positions(self.times, self.bounds, self.step)

    @property
    def lengths(self) -> Floats:
        """How many time points each series has on the grid, gaps included."""
        return self.positions[self.bounds[1:] - 1] + 1

    @cached_property
    def is_boolean(self) -> bool:
        """Whether the genes take just two values, such as 0 and 1."""
        return self.levels is not None

    @cached_property
    def levels(self) -> tuple[float, float] | None:
        """The values that stand for off and on, if the genes take no others."""
        return two_levels(self.values[:, ~self.is_input] if self.doses else self.values)

    @cached_property
    def breaks(self) -> Ints:
        """The rows that follow a gap too long to be carried across step by step."""
        return time_grid.breaks(self.positions, self.bounds) if self.on_grid else self.bounds[:0]

    @cached_property
    def odd_times(self) -> str:
        """A sentence on the times that look mistyped; empty if none do."""
        return odd_times(self)

    def with_inputs(self) -> TimeSeries:
        """The same data with each input as a further gene, whose value is its dose."""
        new = {name: doses for name, doses in self.doses.items() if name not in self.genes}
        if not new:
            return self
        values = np.column_stack([self.values, *new.values()])
        values[~self.measured] = np.nan
        return replace(self, genes=(*self.genes, *new), values=values)

    def averaged(self) -> TimeSeries:
        """One row for each set of replicates: their mean, or for two levels their majority."""
        return averaged(self)

    def courses(self) -> TimeSeries:
        """Without steady states, and with replicates averaged: a row for each time of a series."""
        if self.steady.all():
            raise PairingError(
                "The data hold only steady states, and this needs series over time. Check the "
                "times, or leave the scorer open to have one picked that uses steady states."
            )
        return (self.take(~self.steady) if self.steady.any() else self).averaged()

    def on_steps(self) -> TimeSeries:
        """The `courses` with a row for every step, NaN in the gaps.

        A series is cut in two at each of `breaks`, so that memory follows the data.
        """
        if (courses := self.courses()) is not self:
            return courses.on_steps()
        if doubt := self.odd_times:
            raise PairingError(
                f"{doubt} Correct it, or give step= to say what time one update takes."
            )
        if not self.on_grid:
            raise PairingError(
                f"The times are not multiples of their smallest spacing, {self.step:g}, and this "
                "scorer needs a grid. Give step= to round them to one."
            )
        cuts = np.union1d(self.bounds, self.breaks)
        firsts, piece = cuts[:-1], np.repeat(np.arange(len(cuts) - 1), np.diff(cuts))
        positions = (self.positions - self.positions[firsts][piece]).astype(np.int64)
        lengths = positions[cuts[1:] - 1] + 1
        time_grid.check_size(lengths.sum(), self.step, len(self.genes))
        bounds = np.append(0, lengths.cumsum())
        if (
            np.array_equal(cuts, self.bounds)
            and (bounds[piece] + positions == np.arange(len(piece))).all()
        ):
            return self
        values = np.full((bounds[-1], len(self.genes)), np.nan)
        values[(bounds[piece] + positions)[self.measured]] = self.values[self.measured]
        steps = np.arange(bounds[-1]) - np.repeat(bounds[:-1], lengths)
        latest = np.searchsorted(bounds[piece] + positions, np.arange(bounds[-1]), "right") - 1
        wholes = [self.names[s] for s in self.series[firsts]]
        names = [
            f"{name} from {self.times[row]:g}" if row in self.breaks else name
            for name, row in zip(wholes, firsts, strict=True)
        ]
        return replace(
            self,
            values=values,
            times=np.repeat(self.times[firsts], lengths) + steps * self.step,
            bounds=bounds,
            names=tuple(names),
            clamps={new: self.clamps.get(old, {}) for new, old in zip(names, wholes, strict=True)},
            doses={name: doses[latest] for name, doses in self.doses.items()},
            conditions={},
            samples=(),
            batches=(),
        )

    def select(self, genes: Iterable[str]) -> TimeSeries:
        """The same samples with only these genes, in this order. The inputs stay."""
        columns = _find(genes, (*self.genes, *self.inputs), "gene")
        if not (columns := [j for j in columns if j < len(self.genes)]):
            raise GrnoptError("Only inputs were selected. Name at least one gene.")
        kept = {self.genes[j]: j for j in columns}
        clamps = {
            name: {gene: value for gene, value in held.items() if gene in kept}
            for name, held in self.clamps.items()
        }
        values = self.values.take(columns, axis=1)
        return replace(self, genes=tuple(kept), values=values, clamps=clamps)

    def most_variable(self, n: int, keep: Iterable[str] = ()) -> TimeSeries:
        """Only the n genes that vary most beyond what is usual at their level, the liveliest first.

        The genes of `keep`, such as the regulators, are kept as well.
        """
        chosen = [self.genes[j] for j in liveliest(self)[: check_count(n, "The number of genes")]]
        return self.select([*chosen, *([keep] if isinstance(keep, str) else keep)])

    def select_series(self, names: Iterable[Hashable]) -> TimeSeries:
        """Only these series, in this order, at the same step."""
        chosen = _find(names, self.names, "series")
        return self.take(np.concatenate([np.arange(*self.bounds[s : s + 2]) for s in chosen]))

    def take(self, rows: Ints | Bools) -> TimeSeries:
        """Only these rows, at the same step. Those of a series must be together and in order."""
        rows = np.arange(len(self.times))[rows]
        firsts = np.flatnonzero(np.diff(self.series[rows], prepend=-1))
        kept = dict.fromkeys(self.names[s] for s in self.series[rows[firsts]])
        return replace(
            self,
            values=self.values[rows],
            times=self.times[rows],
            bounds=np.append(firsts, len(rows)),
            names=tuple(kept),
            clamps={name: held for name, held in self.clamps.items() if name in kept},
            doses={name: doses[rows] for name, doses in self.doses.items()},
            conditions={name: of for name, of in self.conditions.items() if name in kept},
            samples=self.samples and tuple(self.samples[row] for row in rows),
            batches=self.batches and tuple(self.batches[row] for row in rows),
        )

    def place(self, row: int) -> str:
        """How a message names this row."""
        when = "steady state" if self.steady[row] else f"time {self.times[row]:.10g}"
        return (
            self.samples[row]
            if self.samples
            else f"{when} of series {self.names[self.series[row]]}"
        )

    def to_frame(self) -> pd.DataFrame:
        """A row for each sample: series, time (NaN for a steady state), then the genes."""
        frame = pd.DataFrame(self.values, columns=list(self.genes), copy=True)
        frame.insert(0, "time", self.times, allow_duplicates=True)
        frame.insert(0, "series", [self.names[s] for s in self.series], allow_duplicates=True)
        return frame

    def to_sheet(self) -> pd.DataFrame:
        """The sample sheet of the rows of `to_frame`, as `from_samples` takes it.

        Samples without names are numbered from 0. Ordered categories keep the order of the series.
        """
        from grnopt.io.series.written import sheet_of

        return sheet_of(self)

    def write(self, path: FilePath) -> None:
        """Write CSV, or TSV if the name ends in .tsv or .txt, that `read_series` reads back equal.

        What the columns cannot hold, such as a stimulus or clamps, goes in a first line of comment.
        """
        from grnopt.io.series.written import write_series

        write_series(self, path)

    def plot(self, ax: Axes | None = None) -> Axes:
        """A heat map of the data, with the gaps marked."""
        from grnopt.plots.series import plot_series

        return plot_series(self, ax)

    @property
    def digest(self) -> str:
        """SHA-256 of all that can affect a result: the same on any machine, and for equal data."""
        names = list(map(str, self.names))
        about = [self.genes, names, float(self.step), self.on_grid, self.stimulus]
        order, extras = tie_order(self), []
        # What an experiment lacks adds nothing, so that stored digests stay valid.
        if self.doses:
            about.append({"inputs": sorted(self.doses)})
            extras += [self.doses[name][order] for name in sorted(self.doses)]
        if len(set(self.batches)) > 1:
            about.append(
                {"batches": [self.batches[row] for row in np.arange(len(self.times))[order]]}
            )
        if self.groups.max() < len(names) - 1:
            about.append({"conditions": self.groups.tolist()})
        digest = hashlib.sha256(json.dumps(about).encode())
        for array in (self.bounds, self.times, self.values[order], self.clamped, *extras):
            # One pattern of bits for every NaN, and for both zeros.
            digest.update(np.where(np.isnan(array), np.inf, array + 0.0).astype("<f8").tobytes())
        return digest.hexdigest()

    def __eq__(self, other: object) -> bool:
        return self.digest == other.digest if isinstance(other, TimeSeries) else NotImplemented

    def __hash__(self) -> int:
        return hash((self.genes, self.values.shape))

    def __repr__(self) -> str:
        return describe(self)

    def _repr_html_(self) -> str:
        corner = self.select(self.genes[:10]).to_frame().to_html(max_rows=10, index=False)
        return f"<pre>{html.escape(repr(self))}</pre>{corner}"


def _find(wanted: Iterable[Hashable], known: Sequence[Hashable], kind: str) -> list[int]:
    """The positions of the wanted names, each once; 7157 finds "7157"."""
    several = isinstance(wanted, Iterable) and not isinstance(wanted, str)
    names = dict.fromkeys(map(str, wanted if several else [wanted]))
    position = {str(name): i for i, name in reversed(list(enumerate(known)))}
    if not names:
        raise GrnoptError(f"No {kind} was selected. Name at least one.")
    if unknown := [name for name in names if name not in position]:
        raise GrnoptError(f"No such {kind}: {listed(unknown)}. {suggest(unknown[0], position)}")
    return [position[name] for name in names]
