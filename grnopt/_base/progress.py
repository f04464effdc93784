"""Progress: a bar on a terminal, and elsewhere a line now and then."""

import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from datetime import timedelta

_FIRST_LINE, _BETWEEN_LINES = 10.0, 60.0  # seconds
_LONG = 60.0  # seconds still to come, that are worth advice

#: A bar, lines for a log, or nothing.
Shown = bool | None


def wanted(progress: bool | None) -> Shown:
    """None means a bar on a terminal or in a notebook, and stays None elsewhere."""
    watched = "ipykernel" in sys.modules or (sys.stderr is not None and sys.stderr.isatty())
    return (watched or None) if progress is None else progress


@contextmanager
def bar(
    shown: Shown, total: int | None, unit: str, advice: str = ""
) -> Iterator[Callable[[int], object]]:
    """Yields a function to call with the count so far. A long wait gets the advice, once."""
    if shown is False:
        yield lambda _count: None
    elif shown is None:
        yield _Lines(total, unit, advice, lambda line: print(line, file=sys.stderr, flush=True))
    else:
        from tqdm import tqdm

        with tqdm(total=total, unit=f" {unit}", leave=False) as meter:
            lines = _Lines(total, unit, advice, lambda line: meter.write(line, sys.stderr), False)

            def report(count: int) -> None:
                meter.update(count - meter.n)
                lines(count)

            yield report


class _Lines:
    """Unless it `repeats`, it writes only the line with the advice."""

    def __init__(
        self,
        total: int | None,
        unit: str,
        advice: str,
        write: Callable[[str], object],
        repeats: bool = True,
    ) -> None:
        self._total, self._unit, self._advice = total, unit, advice
        self._write, self._repeats = write, repeats
        self._first: tuple[float, int] | None = None  # the pace leaves out loading and compiling
        self._due = 0.0

    def __call__(self, count: int) -> None:
        now = time.monotonic()
        if self._first is None:
            self._first, self._due = (now, count), now + _FIRST_LINE
        if now < self._due or count == self._first[1]:
            return
        self._due, line, advice = now + _BETWEEN_LINES, f"{count:,} {self._unit}.", ""
        if self._total:
            left = (now - self._first[0]) * (self._total - count) / (count - self._first[1])
            wait = timedelta(seconds=round(left))
            line = f"{count:,} of {self._total:,} {self._unit}; about {wait} left in this stage."
            if left < _FIRST_LINE:
                return
            if left > _LONG:
                advice, self._advice = self._advice, ""
        if advice or self._repeats:
            self._write(f"grnopt: {line} {advice}".strip())


@contextmanager
def compile_notice(shown: Shown) -> Iterator[None]:
    """Say, once, why the first run is slow."""
    from numba.core import event

    class Notice(event.Listener):  # type: ignore[misc]
        pending = bool(shown)

        def on_start(self, _event: object) -> None:
            if self.pending:
                self.pending = False
                print("grnopt: compiling kernels; this happens only on first use.", file=sys.stderr)

        def on_end(self, _event: object) -> None:
            pass

    with event.install_listener("numba:compile", Notice()):
        yield
