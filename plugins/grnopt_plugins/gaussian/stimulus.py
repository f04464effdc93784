"""Finding when a stimulus acted, from the data."""

from collections.abc import Sequence
from itertools import combinations, product

import numpy as np

from grnopt import Clock, Floats

from .design import Design
from .tuning import TUNING

Window = tuple[float, float]


def find_window(
    designs: Sequence[Design], kinetics: Floats, clock: Clock, near: Window | None
) -> Window | None:
    """The most probable window, in time since each series began, for the designs' targets. None if
    the data are likelier without one. `near` is an earlier answer."""
    timeline = designs[0].dynamics.timeline
    times = np.unique(timeline.elapsed[timeline.rows >= 0])
    if len(timeline.bounds) < 2:
        return None
    # The same moment in two series can differ in its last bits.
    times = times[np.diff(times, prepend=-np.inf) > 1e-6 * timeline.unit]
    times = times[_evenly(len(times), TUNING.fine_times)]
    evidence: dict[tuple[int, int], float] = {}

    def best_of(windows: Sequence[tuple[int, int]]) -> tuple[int, int]:
        new = [window for window in windows if window not in evidence]
        pulses = [timeline.pulse(timeline.elapsed, times[a], times[b]) for a, b in new]
        totals = np.zeros(len(new))
        for design in designs if new else ():
            if clock.expired(0.5):
                break
            fits = design.regressions(kinetics[design.targets], pulses)
            totals += [fit.full_evidence().sum() for fit in fits]
        evidence.update(zip(new, totals.tolist(), strict=True))
        return max(windows, key=evidence.__getitem__)

    coarse = list(combinations(_evenly(len(times), TUNING.coarse_times), 2))
    if not coarse:
        return None
    if near is not None:
        coarse = [(int(times.searchsorted(near[0])), int(times.searchsorted(near[1])))]
    best, stride = best_of(coarse), max(len(times) // (2 * TUNING.coarse_times), 1)
    while stride:
        around = product(*((end, end - stride, end + stride) for end in best))
        better = best_of([(a, b) for a, b in around if 0 <= a < b < len(times)])
        best, stride = better, stride // 2 if better == best else stride
    none = best_of([(0, 0)])
    n_windows = len(times) * (len(times) - 1) / 2
    if clock.expired(0.5) or evidence[best] - evidence[none] < np.log(n_windows) + TUNING.margin:
        return None
    return float(times[best[0]]), float(times[best[1]])


def _evenly(n: int, most: int) -> list[int]:
    """Up to `most` indices, spread from 0 to n - 1."""
    return list(dict.fromkeys(np.linspace(0, n - 1, most).round().astype(int).tolist()))
