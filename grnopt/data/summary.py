"""How a TimeSeries prints: what was understood of the experiment, and what looks wrong."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator
from itertools import pairwise
from typing import TYPE_CHECKING

import numpy as np

from grnopt._base.arrays import Floats
from grnopt._base.errors import listed

from .quality import failed_samples, flat_genes, odd_times, odd_values

if TYPE_CHECKING:
    from .series import TimeSeries

_MOST_DESIGNS = 8
_FEW_TRANSITIONS = 20  # with fewer, even one clear regulator among dozens of genes is a guess


def describe(data: TimeSeries) -> str:
    timed = ~data.steady
    rows = np.flatnonzero(data.measured & timed)
    firsts = rows[np.diff(data.points[rows], prepend=-1) > 0]
    pairs = np.diff(data.series[firsts]) == 0
    n_series, n_steady = len(np.unique(data.series[timed])), int(data.steady.sum())
    sizes = [_counted(len(data.genes), "gene")]
    sizes += [_counted(len(data.inputs), "input")] if data.inputs else []
    if n_series:
        sizes += [f"{n_series:,} series", _counted(int(timed.sum()), "sample"), _step(data)]
    sizes += [_counted(n_steady, "steady state")] if n_steady else []
    missing, gaps = (
        np.isnan(data.values).mean(),
        int((np.diff(data.positions[firsts]) > 1)[pairs].sum()),
    )
    lines = [
        f"TimeSeries: {', '.join(sizes)}",
        f"{missing:.{1 if 0 < missing < 0.01 else 0}%} missing, "
        f"{_counted(int(pairs.sum()), 'usable transition')}"
        + f" ({gaps:,} longer than one step)"
        * bool(gaps and data.on_grid),
        f"genes: {listed(data.genes, 10)}",
        *_designs(data),
        *_treatments(data),
        *(f"left out: {part}" for part in data.left_out),
        *(f"Check: {doubt}" for doubt in _doubts(data, int(pairs.sum()) + n_steady) if doubt),
    ]
    return "\n".join(lines)


def _counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'s' * (number != 1)}"


def _step(data: TimeSeries) -> str:
    step = f"{data.step:g} {data.unit}".strip()
    return f"step {step}" if data.on_grid else f"uneven times (smallest step {step})"


def _designs(data: TimeSeries) -> list[str]:
    """A line for each set of series that were sampled alike."""
    alike = defaultdict(list)
    for name, (start, stop) in zip(data.names, pairwise(data.bounds), strict=True):
        alike[data.times[start:stop].tobytes(), data.conditions.get(name)].append(name)
    lines = [
        f"{'series' if condition is None else f'condition {condition}, series'} {listed(names)}: "
        + _sampling(np.frombuffer(times), data.unit)
        for (times, condition), names in list(alike.items())[:_MOST_DESIGNS]
    ]
    rest = sum(map(len, list(alike.values())[_MOST_DESIGNS:]))
    return lines + [f"... and {rest:,} more"] * bool(rest)


def _sampling(times: Floats, unit: str) -> str:
    distinct, counts = np.unique(times[~np.isnan(times)], return_counts=True)
    shown = [f"{time:g}" for time in distinct]
    if len(shown) > 12:
        shown = [*shown[:4], "...", *shown[-2:]]
    parts = [f"times {', '.join(shown)} {unit}".strip()] if shown else []
    if counts.max(initial=0) > 1:
        low, high = counts.min(), counts.max()
        parts.append(f"{high if low == high else f'{low} to {high}'} replicates each")
    if n_steady := len(times) - counts.sum():
        parts.append("steady state" + f" ({n_steady} replicates)" * int(n_steady > 1))
    return "; ".join(parts)


def _treatments(data: TimeSeries) -> Iterator[str]:
    for name, doses in data.doses.items():
        yield f"input {name}: doses {listed([f'{dose:g}' for dose in np.unique(doses)])}"
    if data.stimulus:
        yield f"stimulus: {data.stimulus[0]:g} to {data.stimulus[1]:g}"
    if held := [f"{g}={v} in {name}" for name, of in data.clamps.items() for g, v in of.items()]:
        yield f"clamps: {listed(held)}"
    if len(batches := dict.fromkeys(data.batches)) > 1:
        yield f"batches: {listed(batches)}"


def _doubts(data: TimeSeries, n_evidence: int) -> Iterator[str]:
    yield from (odd_times(data), odd_values(data))
    if len(flat := np.flatnonzero(flat_genes(data))):
        yield f"Flat genes say nothing of the network: {listed([data.genes[g] for g in flat])}."
    if len(failed := failed_samples(data)):
        yield f"These samples look failed: {listed([data.place(row) for row in failed])}."
    if n_evidence < _FEW_TRANSITIONS:
        yield "There are too few transitions to be sure of any edge."
