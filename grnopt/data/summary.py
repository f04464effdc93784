"""How a TimeSeries prints."""

from __future__ import annotations

from typing import TYPE_CHECKING

import numpy as np

from grnopt._base.errors import listed

if TYPE_CHECKING:
    from .series import TimeSeries


def describe(data: TimeSeries) -> str:
    """Genes, series, step, share missing and usable transitions, in a few lines."""
    rows = np.flatnonzero(data.measured)
    pairs = np.diff(data.series[rows]) == 0
    steps, lost = len(data.times), int(np.isnan(data.values).sum())
    if data.on_grid:
        steps, adjacent = int(data.lengths.sum()), np.diff(data.positions[rows]) == 1
        grid = f"step {data.step:g}"
        gaps = int((pairs & ~adjacent).sum())
        usable = f" ({pairs.sum() - gaps:,} of one step, {gaps:,} across gaps)" * (gaps > 0)
    else:
        grid, usable = f"uneven times (smallest step {data.step:g})", ""
    missing = 1 - (data.values.size - lost) / (steps * len(data.genes))
    lines = [
        f"TimeSeries: {len(data.genes):,} gene{'s' * (len(data.genes) != 1)}, "
        f"{len(data.names):,} series, {steps:,} time points, {grid}",
        f"{missing:.{1 if 0 < missing < 0.01 else 0}%} missing, "
        f"{pairs.sum():,} usable transitions{usable}",
        f"genes: {listed(data.genes, 10)}",
        f"series: {listed(data.names, 10)}",
    ]
    if data.stimulus:
        lines.append(f"stimulus: {data.stimulus[0]:g} to {data.stimulus[1]:g}")
    held = [f"{g}={v} in {name}" for name, of in data.clamps.items() for g, v in of.items()]
    return "\n".join(lines + [f"clamps: {listed(held)}"] * bool(held))
