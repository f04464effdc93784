"""Spreading work through joblib. No backend is named, so `parallel_config` can move it all."""

import signal
import sys
import time
from collections.abc import Callable, Generator, Iterable, Iterator, Sequence
from concurrent.futures import BrokenExecutor
from contextlib import AbstractContextManager, contextmanager
from functools import lru_cache, partial
from itertools import islice, takewhile

import joblib
from threadpoolctl import ThreadpoolController

from .clock import Clock
from .errors import GrnoptError

type Calls[R] = Iterable[tuple[int, Callable[[], R]]]

_WORTH_SENDING = 0.15  # seconds of work, to processes that are running
_WORTH_STARTING = 4.0  # processes take a second or two to start, and then stay for later calls

_seconds_offered = 0.0


class WorkerDied(GrnoptError):
    """A call ended its process, even when it was tried again alone."""


def count_workers(n_jobs: int) -> int:
    return 1 if n_jobs == 1 else int(joblib.effective_n_jobs(n_jobs))


def one_blas_thread() -> AbstractContextManager[object]:
    """Use as `with one_blas_thread():`, after importing what will do the linear algebra.

    On small products more threads only spin, and the rounding varies with their number.
    """
    pools = _thread_pools(len(sys.modules))
    limit: AbstractContextManager[object] = pools.limit(limits=1, user_api="blas")
    return limit


@lru_cache(1)
def _thread_pools(_modules: int) -> ThreadpoolController:
    """Finding them takes milliseconds, and only an import can add one, as SciPy's does."""
    return ThreadpoolController()


def in_workers[R](calls: Calls[R], n_jobs: int) -> Generator[tuple[int, R | WorkerDied]]:
    """Each numbered call's result, as it ends. The calls are drawn only as workers come free."""
    waiting, begun = iter(calls), {}

    def feed() -> Calls[R]:
        for number, call in waiting:
            begun[number] = call
            yield number, call

    while True:
        try:
            for number, result in _stream(feed(), n_jobs):
                del begun[number]
                yield number, result
            return
        except BrokenExecutor:
            # A dying process takes the whole pool with it. Alone, only the culprit does so again.
            for number in list(begun):
                try:
                    yield from _stream([(number, begun.pop(number))], n_jobs)
                except BrokenExecutor as error:
                    yield number, WorkerDied(f"Its process died. {' '.join(str(error).split())}")


def _numbered[R](number: int, call: Callable[[], R]) -> tuple[int, R]:
    return number, call()


def _stream[R](calls: Calls[R], n_jobs: int) -> Iterator[tuple[int, R]]:
    # Arguments are bound into the function, since Dask's backend would scatter them to one worker
    # and lose them with it. Memory maps are read-only, and kernels would be compiled anew for them.
    jobs = (joblib.delayed(partial(_numbered, *call))() for call in calls)
    streams = joblib.parallel.get_active_backend()[0].supports_return_generator
    order = "generator_unordered" if streams else "list"
    with joblib.Parallel(n_jobs, return_as=order, batch_size=1, max_nbytes=None) as pool:
        if streams:
            with _deaf_children():
                ended = pool(jobs)
            yield from ended
        while batch := list(islice(jobs, count_workers(n_jobs))):
            yield from pool(batch)


@contextmanager
def _deaf_children() -> Iterator[None]:
    """Processes started here never get Ctrl-C, at which each would print a traceback."""
    mask = getattr(signal, "pthread_sigmask", None)  # Windows has none
    before = mask and mask(signal.SIG_BLOCK, [signal.SIGINT])
    try:
        yield
    finally:
        if mask:
            mask(signal.SIG_SETMASK, before)


def spread[T, R](
    work: Callable[[T], R], items: Sequence[T], n_jobs: int, clock: Clock | None = None
) -> Iterator[R]:
    """`work` on each item, in order, in worker processes if that pays.

    With a clock, Ctrl-C marks it as interrupted and the remaining items run here: `work` should
    then be quick.
    """
    own, done = clock or Clock(), dict[int, R]()
    with own.abortable():
        done.update(spread_until(work, items, n_jobs, own, own.expired))
    if own.interrupted and clock is None:
        raise KeyboardInterrupt
    return (done[i] if i in done else work(item) for i, item in enumerate(items))


def spread_until[T, R](
    work: Callable[[T], R], items: Sequence[T], n_jobs: int, clock: Clock, stop: Callable[[], bool]
) -> Iterator[tuple[int, R]]:
    """(position, result) for each item that is reached before `stop()`, in any order.

    Threads would not do: between its short kernel calls a search holds the GIL. The first two
    items run here, to load the kernels and to show the pace.
    """
    global _seconds_offered
    numbered = list(enumerate(items))
    here = _work_until(work, numbered, stop)
    yield from islice(here, 1)
    began = time.perf_counter()
    yield from islice(here, 1)
    rest = numbered[2:]
    seconds = (time.perf_counter() - began) * len(rest)
    _seconds_offered += seconds * (n_jobs > 1)
    pays = seconds > _WORTH_SENDING and _seconds_offered > _WORTH_STARTING
    if n_jobs == 1 or len(rest) < 2 or clock.remaining <= 0 or not (pays or _configured()):
        yield from here
        return
    size = -(-len(rest) // int(n_jobs * min(max(2 * seconds, 2), 8)))
    firsts = takewhile(lambda _: not stop(), range(0, len(rest), size))
    ended = in_workers(
        ((i, partial(_block, work, rest[i : i + size], stop)) for i in firsts), n_jobs
    )
    while True:
        block = None
        with clock.abortable():
            block = next(ended, (0, None))[1]
        if block is None:
            return
        if isinstance(block, WorkerDied):
            raise WorkerDied(f"A worker was lost twice on the same genes. {block} Try n_jobs=1.")
        yield from block


def _work_until[T, R](
    work: Callable[[T], R], items: Sequence[tuple[int, T]], stop: Callable[[], bool]
) -> Iterator[tuple[int, R]]:
    for turn, (position, item) in enumerate(items):
        if turn and stop():
            return
        yield position, work(item)


def _block[T, R](
    work: Callable[[T], R], items: Sequence[tuple[int, T]], stop: Callable[[], bool]
) -> list[tuple[int, R]]:
    return list(_work_until(work, items, stop))


def on_cluster() -> bool:
    """Whether joblib is configured to use Dask."""
    return type(joblib.parallel.get_active_backend()[0]).__name__ == "DaskDistributedBackend"


def _configured() -> bool:
    """Whether the user has chosen a backend, such as a cluster, and so expects it to be used."""
    backend, _ = joblib.parallel.get_active_backend()
    return not isinstance(backend, joblib.parallel.BACKENDS["loky"])
