"""What cuts a run short: the time limit and Ctrl-C."""

import math
import signal
import threading
import time
import traceback
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from types import FrameType

# Once a run is cut short, it may spend this long on scoring and ranking what it has found.
_GRACE_SHARE, _LEAST_GRACE, _GRACE_AFTER_CTRL_C = 0.2, 0.25, 1.0
# An exception inside these is swallowed, becomes a SystemError, or leaves a module half imported.
_FRAGILE = ("numba.", "llvmlite.", "importlib.")


class Stop(BaseException):
    """Ends a search. Not an Exception, so that no plugin's `except Exception` swallows it."""


def is_interrupt(error: BaseException | None) -> bool:
    """Whether the error is a Ctrl-C, however many others have been wrapped round it."""
    while error is not None and not isinstance(error, KeyboardInterrupt):
        error = error.__cause__
    return error is not None


@dataclass
class Clock:
    """Wall time, so that it means the same in a worker process."""

    limit: float = math.inf
    started: float = field(default_factory=time.time)
    interrupted: bool = False
    cut_short: bool = False
    _abortable: bool = False
    _grace_ends: float | None = None

    @property
    def elapsed(self) -> float:
        return time.time() - self.started

    @property
    def remaining(self) -> float:
        return 0.0 if self.interrupted else self.limit - self.elapsed

    def expired(self, share: float = 1.0) -> bool:
        """Whether `share` of the time is spent. Ask only when a yes will cut work short."""
        spent = self.interrupted or self.elapsed >= share * self.limit
        self.cut_short |= spent
        return spent

    def check(self) -> None:
        """End the search or the preparation that is under way, if the time is spent."""
        if self.expired():
            raise Stop("interrupt" if self.interrupted else "time_limit")

    def overdue(self) -> bool:
        """Whether the grace for finishing, which starts when this is first asked, is spent too."""
        if self.remaining > 0:
            return False
        if self._grace_ends is None:
            left = max(_GRACE_SHARE * self.limit + self.remaining, _LEAST_GRACE)
            self._grace_ends = self.elapsed + (_GRACE_AFTER_CTRL_C if self.interrupted else left)
        return self.elapsed > self._grace_ends and self.expired()

    @contextmanager
    def abortable(self, at_once: bool = True) -> Iterator[None]:
        """A block that Ctrl-C may end, at once or at a second press. The run goes on after it."""
        outer, is_main = self._abortable, threading.current_thread() is threading.main_thread()
        try:
            if is_main:
                self._abortable = at_once
            yield
        except BaseException as error:
            if not is_interrupt(error):
                raise
            self.interrupted = True
        finally:
            if is_main:
                self._abortable = outer

    @contextmanager
    def listening(self) -> Iterator[None]:
        """Let a first Ctrl-C raise only where that is safe. Elsewhere it just stops the clock."""

        def on_ctrl_c(_signal: int, frame: FrameType | None) -> None:
            again, self.interrupted = self.interrupted, True
            modules = (str(f.f_globals.get("__name__")) for f, _ in traceback.walk_stack(frame))
            if again or (self._abortable and not any(m.startswith(_FRAGILE) for m in modules)):
                raise KeyboardInterrupt

        ours = threading.current_thread() is threading.main_thread()
        if ours := ours and signal.getsignal(signal.SIGINT) is signal.default_int_handler:
            signal.signal(signal.SIGINT, on_ctrl_c)
        try:
            yield
        finally:
            if ours:
                signal.signal(signal.SIGINT, signal.default_int_handler)
