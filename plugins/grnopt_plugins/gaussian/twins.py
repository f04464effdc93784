"""Genes that are one gene measured twice, as by two probes."""

import numpy as np

from grnopt import Bools, Floats, Ints

from .levels import Levels, unit
from .tuning import TUNING


class Twins:
    """Two genes are twins if they differ only by error: they move together, neither leads, what
    differs has no memory, and they share what their own past did not foretell."""

    def __init__(self, levels: Levels, sources: Ints) -> None:
        self._levels, self._sources, self._found = levels, sources, dict[int, Ints]()
        self._of_sources = unit(np.nan_to_num(levels.responses[sources]))

    def of(self, target: int) -> Ints:
        """Those of the sources that are the target or its twin."""
        if (found := self._found.get(target)) is None:
            course = unit(np.nan_to_num(self._levels.responses[[target]]))[0]
            likeness = self._of_sources @ course
            same = (likeness > TUNING.twin_copy) | (self._sources == target)
            if len(close := np.flatnonzero((likeness > TUNING.twin_likeness) & ~same)):
                same[close] = self._differ_by_error(target, self._sources[close])
            found = self._found[target] = self._sources[same]
        return found

    def _differ_by_error(self, target: int, others: Ints) -> Bools:
        genes = np.append(target, others)
        now, before = self._levels.responses[genes], self._levels.history[genes, 0]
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
