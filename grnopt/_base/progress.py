"""Progress: a bar on a terminal, and elsewhere a line now and then."""

import sys
import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack, contextmanager
from datetime import timedelta

_FIRST_LINE, _BETWEEN_LINES = 10.0, 60.0  # seconds
_STEADY = 2.0  # seconds of a stage, after which its pace can be believed
_LONG = 60.0  # seconds still to come, that are worth advice

#: A bar, lines for a log, or nothing.
Shown = bool | None


def wanted(progress: bool | None) -> Shown:
    """None means a bar on a terminal or in a notebook, and stays None elsewhere."""
    watched = "ipykernel" in sys.modules or (sys.stderr is not None and sys.stderr.isatty())
    return (watched or None) if progress is None else progress


class Progress:
    """That of one run, stage by stage. A long wait gets the advice, once."""

    def __init__(self, shown: Shown, advice: str = "") -> None:
        self._shown, self._advice, self._due = shown, advice, time.monotonic() + _FIRST_LINE

    @contextmanager
    def stage(
        self, total: int | None, unit: str, ahead: int = 0
    ) -> Iterator[Callable[[int], object]]:
        """Yields a function to call with the count so far. `ahead` is a guess at the later stages'
        work, in this one's units."""
        with ExitStack() as stack:
            meter, first = None, list[tuple[float, int]]()
            if self._shown:
                from tqdm import tqdm

                meter = stack.enter_context(tqdm(total=total, unit=f" {unit}", leave=False))

            def report(count: int) -> None:
                now = time.monotonic()
                if not first:  # the pace leaves out loading and compiling
                    first.append((now, count))
                if meter is not None:
                    meter.update(count - meter.n)
                ((began, before),) = first
                if now < max(self._due, began + _STEADY) or count == before:
                    return
                if line := self._line(count, total, unit, ahead, (now - began) / (count - before)):
                    (print if meter is None else meter.write)(f"grnopt: {line}", file=sys.stderr)
                    self._due = now + _BETWEEN_LINES

            yield (lambda _count: None) if self._shown is False else report

    def blocks[T](
        self, blocks: Iterable[T], size: Callable[[T], int], total: int, unit: str, ahead: int = 0
    ) -> Iterator[T]:
        """The blocks, as a stage. Each counts for its size once the caller is done with it."""
        count = 0
        with self.stage(total, unit, ahead) as report:
            for block in blocks:
                yield block
                report(count := count + size(block))

    def _line(self, count: int, total: int | None, unit: str, ahead: int, pace: float) -> str:
        """Beside a bar, only the line with the advice is written."""
        line, advice = f"{count:,} {unit}.", ""
        if total:
            if (left := pace * (total - count + ahead)) < _FIRST_LINE:
                return ""
            wait = f"{'very roughly' if ahead else 'about'} {timedelta(seconds=round(left))}"
            line = f"{count:,} of {total:,} {unit}; {wait} to go."
            if left > _LONG:
                advice, self._advice = self._advice, ""
        return f"{line} {advice}".strip() if advice or not self._shown else ""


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
