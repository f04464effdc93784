"""What a run spends on getting its code ready, which is no part of the method's time."""

from __future__ import annotations

import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager

import numpy as np
from numba.core import event
from numpy.typing import ArrayLike

from grnopt._base.arrays import Floats

_LIBRARY = 20  # new modules; fewer are a plugin's own files, which take no time to speak of


class Stopwatch(event.Listener):  # type: ignore[misc]
    """Notes when Numba compiles or loads kernels, and whether a library was imported."""

    def __init__(self) -> None:
        self._started, self._modules = time.perf_counter(), len(sys.modules)
        self._open: list[tuple[float, int]] = []
        self.pauses: list[tuple[float, float]] = []

    def on_start(self, _event: object) -> None:
        self._open.append((self._now, len(sys.modules)))

    def on_end(self, _event: object) -> None:
        if not self._open:  # another thread was compiling before this watch was started
            return
        since, modules = self._open.pop()
        if not self._open:
            self.pauses.append((since, self._now))
            self._modules += len(sys.modules) - modules

    @property
    def _now(self) -> float:
        return time.perf_counter() - self._started

    @property
    def imported_library(self) -> bool:
        return len(sys.modules) - self._modules >= _LIBRARY

    def net(self, seconds: ArrayLike) -> Floats:
        """These times since the start, less the pauses before each."""
        times = np.asarray(seconds, float)
        begins, ends = np.reshape(self.pauses, (-1, 2)).T
        return np.asarray(times - np.clip(times[..., None] - begins, 0, ends - begins).sum(axis=-1))


@contextmanager
def stopwatch() -> Iterator[Stopwatch]:
    watch = Stopwatch()
    with event.install_listener("numba:compiler_lock", watch):
        yield watch
