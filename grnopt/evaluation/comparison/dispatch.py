"""Getting runs done through joblib. No backend is named, so `parallel_config` can move them."""

from __future__ import annotations

from collections.abc import Generator, Iterable, Iterator, Mapping
from concurrent.futures import BrokenExecutor
from functools import partial

import joblib

from .run import Outcome, Run


def _numbered(number: int, run: Run) -> tuple[int, Outcome]:
    return number, run.execute()


def _stream(runs: Iterable[tuple[int, Run]], n_jobs: int) -> Iterator[tuple[int, Outcome]]:
    # A run is bound into its function because Dask's backend would scatter an argument to one
    # worker, and lose it with that worker.
    calls = (joblib.delayed(partial(_numbered, *item))() for item in runs)
    # No batches, so that each run is handed back as it ends. No read-only memory maps, for which
    # every kernel would be compiled a second time.
    pool = joblib.Parallel(n_jobs, return_as="generator_unordered", batch_size=1, max_nbytes=None)
    yield from pool(calls)


def dispatch(runs: Mapping[int, Run], n_jobs: int) -> Generator[tuple[int, Outcome], None, None]:
    """Each run's number and outcome, as it ends."""
    waiting, begun = dict(reversed(list(runs.items()))), {}

    def feed() -> Iterator[tuple[int, Run]]:
        while waiting:
            number, run = waiting.popitem()
            begun[number] = run
            yield number, run

    while waiting:
        try:
            for number, outcome in _stream(feed(), n_jobs):
                del begun[number]
                yield number, outcome
        except BrokenExecutor:
            # A dying process takes the whole pool with it. Alone, only the culprit does so again.
            for number in list(begun):
                try:
                    yield from _stream([(number, begun.pop(number))], n_jobs)
                except BrokenExecutor as error:
                    cause = " ".join(str(error).split())
                    yield number, Outcome.without_result("failed", f"Its process died. {cause}")
