"""The progress bar."""

import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager


def wanted(progress: bool | None) -> bool:
    """None means: on a terminal or in a notebook."""
    if progress is None:
        return "ipykernel" in sys.modules or (sys.stderr is not None and sys.stderr.isatty())
    return progress


@contextmanager
def bar(shown: bool, total: int | None, unit: str) -> Iterator[Callable[[int], object]]:
    """Yields a function to call with the count so far."""
    if not shown:
        yield lambda _count: None
        return
    from tqdm import tqdm

    with tqdm(total=total, unit=f" {unit}", leave=False) as meter:
        yield lambda count: meter.update(count - meter.n)


@contextmanager
def compile_notice(shown: bool) -> Iterator[None]:
    """Say, once, why the first run is slow."""
    from numba.core import event

    class Notice(event.Listener):  # type: ignore[misc]
        pending = shown

        def on_start(self, _event: object) -> None:
            if self.pending:
                self.pending = False
                print("grnopt: compiling kernels; this happens only on first use.", file=sys.stderr)

        def on_end(self, _event: object) -> None:
            pass

    with event.install_listener("numba:compile", Notice()):
        yield
