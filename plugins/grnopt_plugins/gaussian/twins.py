"""Genes that are one gene measured twice, as by two probes."""

from collections.abc import Sequence

import numpy as np

from grnopt import Bools, Floats, Ints

from .levels import Levels, previous, unit
from .timeline import Timeline
from .tuning import TUNING

_TOGETHER = 64


class Twins:
    """Two genes are twins if they differ only by error: they move together, neither leads, what
    differs has no memory, and they share what their own past did not foretell."""

    def __init__(self, levels: Levels, sources: Ints, timeline: Timeline) -> None:
        self._levels, self._sources, self._timeline = levels, sources, timeline
        self._found = dict[int, tuple[int, ...]]()
        self._of_sources = unit(np.nan_to_num(levels.responses[sources]))

    def of(self, target: int) -> tuple[int, ...]:
        """Those of the sources that are the target or its twin."""
        if target not in self._found:
            self.find([target])
        return self._found[target]

    def find(self, targets: Sequence[int]) -> None:
        """Look at many targets at once, which is far quicker."""
        new, sources = [target for target in targets if target not in self._found], self._sources
        for first in range(0, len(new), _TOGETHER):
            block = np.array(new[first : first + _TOGETHER])
            likeness = unit(np.nan_to_num(self._levels.responses[block])) @ self._of_sources.T
            same = (likeness > TUNING.twin_copy) | (sources == block[:, None])
            close = (likeness > TUNING.twin_likeness) & ~same
            for row in np.flatnonzero(close.any(axis=1)):
                same[row, close[row]] = self._differ_by_error(block[row], sources[close[row]])
            for target, own in zip(block.tolist(), same, strict=True):
                self._found[target] = tuple(sources[own].tolist())

    def among(self, targets: Ints, regulators: Ints) -> Bools:
        """Which in each target's row of regulators are the target or its twin."""
        same = np.zeros(regulators.shape, bool)
        for row, target in enumerate(targets.tolist()):
            for twin in self.of(target):
                same[row] |= regulators[row] == twin
        return same

    def _differ_by_error(self, target: int, others: Ints) -> Bools:
        now = self._levels.responses[np.append(target, others)]
        before = np.nan_to_num(previous(now, self._timeline))
        follows = (before != 0) & ~np.isnan(now)
        follows &= follows[0]
        now, before = np.where(follows, (now, before), 0)
        memory = (now * before).sum(axis=1) / ((before**2).sum(axis=1) + 1e-12)
        surprises = now - memory[:, None] * before
        apart, was_apart = now[1:] - now[0] * follows[1:], before[1:] - before[0] * follows[1:]
        change = (now - before)[1:] + (now - before)[0]
        return np.asarray(
            (np.abs(_cosine(apart, was_apart)) < TUNING.twin_memory)
            & (np.abs(_cosine(apart + was_apart, change)) < TUNING.twin_lead)
            & (_cosine(surprises[1:], surprises[:1]) > TUNING.twin_surprise)
        )


def _cosine(a: Floats, b: Floats) -> Floats:
    return np.asarray((unit(a) * unit(b)).sum(axis=1))
