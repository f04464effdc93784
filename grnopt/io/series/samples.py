"""From samples in the order of their tables to series in time order."""

from collections import Counter
from collections.abc import Callable, Hashable, Sequence
from dataclasses import dataclass
from pathlib import PurePath
from typing import NamedTuple

import numpy as np
import pandas as pd

from grnopt._base.arrays import Bools, Floats, Ints
from grnopt._base.checks import check_positive
from grnopt._base.errors import GrnoptError, listed, warn
from grnopt.data import time_grid
from grnopt.data.conditions import Clamps
from grnopt.data.series import TimeSeries
from grnopt.io.tables.names import check_gene_count

from .times import Times


@dataclass(frozen=True, eq=False)
class Samples:
    """What one table holds, whatever its layout.

    Attributes:
        values: (samples, genes).
        place: the row or column of sample i, for messages.
        labels: each sample's series, if the table says.
        after_blank: the samples that follow an empty row.
    """

    source: str
    genes: Sequence[str]
    values: Floats
    times: Times
    place: Callable[[int], str]
    labels: Sequence[Hashable] | None = None
    after_blank: Bools | None = None


class Arranged(NamedTuple):
    """The first fields of a TimeSeries."""

    genes: tuple[str, ...]
    values: Floats
    times: Floats
    bounds: Ints
    names: tuple[Hashable, ...]


def to_series(
    tables: Sequence[Samples],
    step: float | None = None,
    stimulus: tuple[float, float] | None = None,
    clamps: Clamps | None = None,
    rounds: bool = True,
) -> TimeSeries:
    rows, rounds = arrange(tables), rounds and step is not None
    if step is None:
        step = time_grid.smallest_spacing(rows.times, rows.bounds)
    data = TimeSeries(*rows, check_positive(step, "step"), rounds, stimulus, clamps or {})
    if data.on_grid:
        time_grid.check_size(data.lengths.sum(), data.step)
        _check_rounding(data)
    return data


def _check_rounding(data: TimeSeries) -> None:
    rows = np.flatnonzero(data.measured)
    same = (np.diff(data.positions[rows]) == 0) & (np.diff(data.series[rows]) == 0)
    if same.any():
        first, second = rows[same.argmax() :][:2]
        raise GrnoptError(
            f"step={data.step:g} rounds the times {data.times[first]:g} and "
            f"{data.times[second]:g} of series {data.names[data.series[first]]} to the same "
            "point. Give a smaller step=, or drop one of the two samples."
        )


def arrange(tables: Sequence[Samples]) -> Arranged:
    """Split each table into series, sort these by time, and align the genes by name."""
    parts = [_arrange(samples) for samples in tables]
    if len(parts) == 1:
        return parts[0]
    genes = _all_genes(tables)
    column = {gene: j for j, gene in enumerate(genes)}
    starts = np.cumsum([0] + [len(part.times) for part in parts])
    values = np.full((starts[-1], len(genes)), np.nan)
    for start, part in zip(starts, parts, strict=False):
        values[start : start + len(part.times), [column[gene] for gene in part.genes]] = part.values
    units = [samples.times.unit for samples in tables]
    finest = min(filter(None, units), default=1)
    times = [part.times * ((u or finest) / finest) for part, u in zip(parts, units, strict=True)]
    ends = [start + part.bounds[1:] for start, part in zip(starts, parts, strict=False)]
    bounds = np.concatenate([[0], *ends])
    return Arranged(genes, values, np.concatenate(times), bounds, _all_names(tables, parts))


def _all_genes(tables: Sequence[Samples]) -> tuple[str, ...]:
    counts = Counter(gene for samples in tables for gene in samples.genes)
    check_gene_count(len(counts), "The list of files")
    for samples in tables:
        if all(counts[gene] == 1 for gene in samples.genes):
            raise GrnoptError(
                f"{samples.source} shares no gene with the other files: it has "
                f"{listed(samples.genes)}. Name the genes alike in every file."
            )
    if partial := [gene for gene, count in counts.items() if count < len(tables)]:
        warn(f"Some genes are not in every file, and count as missing there: {listed(partial)}.")
    return tuple(counts)


def _all_names(tables: Sequence[Samples], parts: Sequence[Arranged]) -> tuple[Hashable, ...]:
    """The tables' own labels, with the file's name if they clash; else 1, 2, ..."""
    own = [(s.source, name) for s, part in zip(tables, parts, strict=True) for name in part.names]
    if any(samples.labels is not None for samples in tables):
        for names in ([n for _, n in own], [f"{PurePath(file).stem}_{n}" for file, n in own]):
            if len(set(map(str, names))) == len(names):
                return tuple(names)
    return tuple(range(1, len(own) + 1))


def _arrange(samples: Samples) -> Arranged:
    times = samples.times.values
    if not (timed := np.isfinite(times)).all():
        lost = np.flatnonzero(~timed)
        if len(lost := lost[~np.isnan(samples.values[lost]).all(axis=1)]):
            raise GrnoptError(
                f"{samples.source}, {samples.place(lost[0])}: the time is missing or infinite. "
                "Fill it in, or delete the sample."
            )
    if not len(kept := np.flatnonzero(timed)):
        raise GrnoptError(f"{samples.source} holds no time points. Add a sample for each time.")
    names: Sequence[Hashable]
    if samples.labels is None:
        blanks = None if samples.after_blank is None else samples.after_blank[kept]
        codes = split_series(times[kept], blanks)
        names = range(1, codes.max() + 2)
    else:
        codes, labels = pd.factorize(np.fromiter(samples.labels, object)[kept])
        names = labels.tolist()
        if (codes < 0).any():
            raise GrnoptError(
                f"{samples.source}, {samples.place(kept[codes.argmin()])}: the series has no "
                "label. Fill it in."
            )
    by_time = np.lexsort((times[kept], codes))
    order, codes = kept[by_time], codes[by_time]
    if (repeated := (np.diff(times[order]) == 0) & (np.diff(codes) == 0)).any():
        k = repeated.argmax()
        within = "" if samples.labels is None else f" in series {names[codes[k]]}"
        raise GrnoptError(
            f"{samples.source}: time {times[order[k]]:g} is repeated{within}, in "
            f"{samples.place(order[k])} and {samples.place(order[k + 1])}. Correct it, or tell the "
            "samples apart with a series or replicate column."
        )
    bounds = np.concatenate([[0], np.cumsum(np.bincount(codes))])
    values = np.ascontiguousarray(samples.values[order])
    return Arranged(tuple(samples.genes), values, times[order], bounds, tuple(names))


def split_series(times: Floats, after_blank: Bools | None = None) -> Ints:
    """Each sample's series, from the times alone; all 0 unless one of two patterns is plain.

    Time starts again: it rises in runs, each of which begins at the first time or after an empty
    row. Or there are replicates: every time comes equally often, side by side, and the k-th
    samples of all times make series k.
    """
    change = np.diff(times)
    falls = np.flatnonzero(change < 0) + 1
    announced = times[falls] == times[0]
    if after_blank is not None and not after_blank[1:].all():
        announced |= after_blank[falls]
    runs = np.diff(falls, prepend=0, append=len(times))
    if len(falls) and announced.all() and change.all() and runs.min() > 1:
        return np.repeat(np.arange(len(runs)), runs)
    distinct = len(np.unique(times))
    if distinct > 1 and len(times) % distinct == 0:
        blocks = times.reshape(distinct, -1)
        if (blocks == blocks[:, :1]).all():
            return np.tile(np.arange(blocks.shape[1]), distinct)
    return np.zeros(len(times), np.int64)
