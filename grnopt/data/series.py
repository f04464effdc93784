"""Expression measured over time."""

from __future__ import annotations

import hashlib
import html
import json
import warnings
from collections.abc import Hashable, Iterable, Sequence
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
from .summary import describe

if TYPE_CHECKING:
    from matplotlib.axes import Axes


@dataclass(frozen=True, eq=False, repr=False)
class TimeSeries:
    """One or more series of measurements of the same genes.

    Build one with `read_series`, `from_frame` or `from_anndata`.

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

    def __post_init__(self) -> None:
        for array in (self.values, self.times, self.bounds):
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

        return to_series([frame_samples(frame, time, series)], step, stimulus, clamps)

    @classmethod
    def from_anndata(
        cls,
        adata: Any,
        time: str | Sequence[str] = "time",
        series: str | None = None,
        bins: int | None = None,
        *,
        layer: str | None = None,
        genes: Iterable[str] | None = None,
        step: float | None = None,
        stimulus: tuple[float, float] | None = None,
        clamps: Clamps | None = None,
    ) -> TimeSeries:
        """From single cells, dense or sparse: each time point is the mean of its cells.

        Args:
            time: a key of ``adata.obs``, or a key for each branch of a trajectory, which becomes
                a series. A cell whose time is NaN is left out.
            series: a key of ``adata.obs`` that tells series apart.
            bins: cut pseudotime into this many equal intervals; one without cells is a gap.
            layer: take this layer instead of ``adata.X``.
            genes: take only these.
        """
        from grnopt.io.series.samples import to_series
        from grnopt.io.series.single_cells import cell_samples

        samples = cell_samples(adata, time, series, bins, layer, genes)
        return to_series([samples], step, stimulus, clamps)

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

    @cached_property
    def on_grid(self) -> bool:
        """Whether every time is, or is rounded to, a whole number of steps into its series."""
        return self.rounds or time_grid.is_even(self.times, self.bounds, self.step)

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
        return bool(((self.values == 0) | (self.values == 1) | np.isnan(self.values)).all())

    @cached_property
    def breaks(self) -> Ints:
        """The rows that follow a gap too long to be carried across step by step."""
        return time_grid.breaks(self.positions, self.bounds) if self.on_grid else self.bounds[:0]

    def on_steps(self) -> TimeSeries:
        """The same data with a row for every step, NaN in the gaps.

        A series is cut in two at each of `breaks`, so that memory follows the data.
        """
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
        )

    def select(self, genes: Iterable[str]) -> TimeSeries:
        """The same series with only these genes, in this order."""
        columns = _find(genes, self.genes, "gene")
        kept = {self.genes[j]: j for j in columns}
        clamps = {
            name: {gene: value for gene, value in held.items() if gene in kept}
            for name, held in self.clamps.items()
        }
        values = self.values.take(columns, axis=1)
        return replace(self, genes=tuple(kept), values=values, clamps=clamps)

    def most_variable(self, n: int) -> TimeSeries:
        """The same series with only the n genes of the largest variance, the largest first."""
        with warnings.catch_warnings(action="ignore", category=RuntimeWarning):  # empty genes
            variances = np.nan_to_num(np.nanvar(self.values, axis=0), nan=-1)
        order = np.lexsort((self.genes, -variances))
        return self.select(self.genes[j] for j in order[: check_count(n, "The number of genes")])

    def select_series(self, names: Iterable[Hashable]) -> TimeSeries:
        """Only these series, in this order, at the same step."""
        chosen = _find(names, self.names, "series")
        rows = np.concatenate([np.arange(*self.bounds[s : s + 2]) for s in chosen])
        kept = tuple(self.names[s] for s in chosen)
        return replace(
            self,
            values=self.values[rows],
            times=self.times[rows],
            bounds=np.concatenate([[0], np.cumsum(np.diff(self.bounds)[chosen])]),
            names=kept,
            clamps={name: held for name, held in self.clamps.items() if name in kept},
        )

    def to_frame(self) -> pd.DataFrame:
        """Columns series, time, then the genes."""
        frame = pd.DataFrame(self.values, columns=list(self.genes), copy=True)
        frame.insert(0, "time", self.times, allow_duplicates=True)
        frame.insert(0, "series", [self.names[s] for s in self.series], allow_duplicates=True)
        return frame

    def write(self, path: FilePath) -> None:
        """Write CSV, or TSV if the name ends in .tsv or .txt, that `read_series` reads back equal.

        A step that the times do not imply, a stimulus and clamps go in a first line of comment.
        """
        from grnopt.io.series.write import write_series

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
        digest = hashlib.sha256(json.dumps(about).encode())
        for array in (self.bounds, self.times, self.values, self.clamped):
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
    position = {str(name): i for i, name in enumerate(known)}
    if not names:
        raise GrnoptError(f"No {kind} was selected. Name at least one.")
    if unknown := [name for name in names if name not in position]:
        raise GrnoptError(f"No such {kind}: {listed(unknown)}. {suggest(unknown[0], position)}")
    return [position[name] for name in names]
