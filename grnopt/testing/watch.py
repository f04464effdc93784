"""Running a searcher that may misbehave: leave the space, swallow the stop, or never return."""

import ctypes
import threading
from collections.abc import Callable
from concurrent.futures import Future, wait
from typing import Any

import numpy as np

from grnopt._base.arrays import Floats, Ints
from grnopt._base.clock import Stop
from grnopt._base.errors import GrnoptError
from grnopt.search.ledger import Ledger
from grnopt.search.task import Moves, Task

from .contract import ContractError

_STOPS_IGNORED = 20


class WatchedTask(Task):
    """A task that also checks rows of choices, which a real one trusts for the sake of speed."""

    _outcome: Future[Ledger]
    _stops = 0

    def evaluate_choices(self, choices: Ints) -> Floats:
        self._check_rows(choices)
        return super().evaluate_choices(choices)

    def additions(self, bases: Ints, *args: Any, **kwargs: Any) -> Moves:
        self._check_rows(bases)
        return super().additions(bases, *args, **kwargs)

    def _check_rows(self, rows: Ints) -> None:
        if ((rows < -1) | (rows >= self.space.n_choices)).any():
            raise GrnoptError("The searcher left the space: a row holds an unknown choice.")
        proper = self.space.to_choices(self.space.to_candidates(rows))
        if not np.array_equal((proper >= 0).sum(axis=1), (rows >= 0).sum(axis=1)):
            raise GrnoptError("The searcher left the space: a row sets one variable twice.")

    def _spend(self, rows: Ints, free: bool = False) -> Floats:
        try:
            return super()._spend(rows, free)
        except Stop:
            self._stops += 1
            if self._stops > _STOPS_IGNORED:
                breach = "never stops: it catches the exception by which the task ends a search"
                self._outcome.set_exception(ContractError(breach))
                threading.Event().wait()  # it would catch any other exception too
            raise

    def run_within(self, search: Callable[[Task], object], seconds: float) -> Ledger:
        """`run`, in a thread that is ended if it takes too long."""
        self._outcome = Future()

        def work() -> None:
            try:
                self._outcome.set_result(self.run(search))
            except BaseException as error:
                self._outcome.set_exception(error)

        thread = threading.Thread(target=work, daemon=True)
        thread.start()
        if wait([self._outcome], seconds).done:
            return self._outcome.result()
        # The one way to end a loop that never calls the task.
        ctypes.pythonapi.PyThreadState_SetAsyncExc(
            ctypes.c_ulong(thread.ident or 0), ctypes.py_object(SystemExit)
        )
        raise ContractError(
            f"never stops: it was still running after {seconds:g} s. If it is only slow, give "
            "check_searcher more seconds="
        )
