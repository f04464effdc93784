"""Spreading work through joblib. No backend is named, so `parallel_config` can move it all."""

from __future__ import annotations

import time
from collections.abc import Callable, Iterator, Sequence
from typing import TYPE_CHECKING, Any, TypeVar

import numpy as np

from .arrays import Floats
from .wiring import Batch

if TYPE_CHECKING:
    from .objective import Objective

T = TypeVar("T")
R = TypeVar("R")

_WORTH_THREADS = 0.05  # seconds of work
_WORTH_PROCESSES = 4.0  # they take a second or two to start, but do not share the GIL


def count_workers(n_jobs: int) -> int:
    if n_jobs == 1:
        return 1
    import joblib

    return int(joblib.effective_n_jobs(n_jobs))


def _pool(n_jobs: int, prefer: str, **options: Any) -> Any:
    import joblib

    return joblib.Parallel(n_jobs, prefer=prefer, **options)


def score_in_parallel(objective: Objective, batch: Batch, n_jobs: int) -> Floats:
    n = len(batch.index)
    if min(n, n_jobs) == 1 or n * objective.cost < _WORTH_THREADS:
        return objective.score(batch)
    shares = np.array_split(batch.index, min(n, n_jobs))
    calls = ((objective.score, (Batch(batch.wirings, index),), {}) for index in shares)
    return np.concatenate(_pool(n_jobs, "threads")(calls))


def _apply(work: Callable[[T], R], items: Sequence[T]) -> list[R]:
    return [work(item) for item in items]


def spread(work: Callable[[T], R], items: Sequence[T], n_jobs: int) -> Iterator[R]:
    """`work` on each item, in order. The first two run here, to load kernels and set the pace."""
    if n_jobs == 1 or len(items) < 4:
        yield from map(work, items)
        return
    yield work(items[0])
    began = time.perf_counter()
    yield work(items[1])
    rest = items[2:]
    seconds = (time.perf_counter() - began) * len(rest)
    if seconds < _WORTH_THREADS:
        yield from map(work, rest)
        return
    size = -(-len(rest) // int(n_jobs * min(max(seconds, 4), 50)))
    calls = ((_apply, (work, rest[i : i + size]), {}) for i in range(0, len(rest), size))
    prefer = "processes" if seconds > _WORTH_PROCESSES else "threads"
    for block in _pool(n_jobs, prefer, return_as="generator", batch_size=1)(calls):
        yield from block
