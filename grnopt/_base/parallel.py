"""Spreading work through joblib. No backend is named, so `parallel_config` can move it all."""

from __future__ import annotations

import time
from collections.abc import Callable, Iterator, Sequence
from typing import TypeVar

import joblib

from .clock import Clock

T = TypeVar("T")
R = TypeVar("R")

_WORTH_SENDING = 0.15  # seconds of work, to processes that are running
_WORTH_STARTING = 4.0  # processes take a second or two to start, and then stay for later calls

_seconds_offered = 0.0


def count_workers(n_jobs: int) -> int:
    return 1 if n_jobs == 1 else int(joblib.effective_n_jobs(n_jobs))


def _apply(work: Callable[[T], R], items: Sequence[T]) -> list[R]:
    return [work(item) for item in items]


def spread(
    work: Callable[[T], R], items: Sequence[T], n_jobs: int, clock: Clock | None = None
) -> Iterator[R]:
    """`work` on each item, in order, in worker processes if that pays.

    With a clock, Ctrl-C marks it as interrupted and the remaining items run here: `work` should
    then be quick.
    """
    done = 0
    try:
        for result in _spread(work, items, n_jobs if clock is None or clock.remaining > 0 else 1):
            done += 1
            yield result
    except BaseException as error:
        if clock is None or not clock.takes(error):
            raise
        yield from map(work, items[done:])


def _spread(work: Callable[[T], R], items: Sequence[T], n_jobs: int) -> Iterator[R]:
    """Threads would not do: between its short kernel calls a search holds the GIL. The first two
    items run here, to load the kernels and to show the pace.
    """
    global _seconds_offered
    if n_jobs == 1 or len(items) < 4:
        yield from map(work, items)
        return
    yield work(items[0])
    began = time.perf_counter()
    yield work(items[1])
    rest = items[2:]
    seconds = (time.perf_counter() - began) * len(rest)
    _seconds_offered += seconds
    if (seconds < _WORTH_SENDING or _seconds_offered < _WORTH_STARTING) and not _configured():
        yield from map(work, rest)
        return
    size = -(-len(rest) // int(n_jobs * min(max(2 * seconds, 2), 8)))
    calls = (joblib.delayed(_apply)(work, rest[i : i + size]) for i in range(0, len(rest), size))
    # No memory maps: they are read-only, and kernels would be compiled again for them.
    for block in joblib.Parallel(n_jobs, return_as="generator", batch_size=1, max_nbytes=None)(
        calls
    ):
        yield from block


def _configured() -> bool:
    """Whether the user has chosen a backend, such as a cluster, and so expects it to be used."""
    backend, _ = joblib.parallel.get_active_backend()
    return not isinstance(backend, joblib.parallel.BACKENDS["loky"])
