"""The time limit of a run."""

import math
import time
from dataclasses import dataclass, field


@dataclass
class Clock:
    """Wall time, so that it means the same in a worker process."""

    limit: float = math.inf
    started: float = field(default_factory=time.time)
    interrupted: bool = False
    cut_short: bool = False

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

    def takes(self, error: BaseException) -> bool:
        """Whether the error is a Ctrl-C, which then marks the run as interrupted."""
        # Numba wraps one that arrives while a kernel is handing back its arrays.
        taken = any(isinstance(e, KeyboardInterrupt) for e in (error, error.__cause__))
        self.interrupted |= taken
        return taken
