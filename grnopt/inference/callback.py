"""What the callback of `infer` is given."""

from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cached_property, partial

import numpy as np

from grnopt.data.series import TimeSeries
from grnopt.networks.network import Network
from grnopt.search.watching import Sighting

from .assembly import network_of


@dataclass(frozen=True, eq=False)
class Step:
    """A network that a search has reached.

    Attributes:
        evaluation: how many have been spent, counted as in `Result.n_evaluations`.
        score: that of the whole network, in the scorer's own units. Where the noise is estimated
            between rounds of search, it is under the estimate of the moment.
        seconds: since `infer` was called.
        target: where genes are searched one by one, the gene whose search has just ended.
        improved: whether the network is the new best. Fewer edges at an equal score count.
    """

    evaluation: int
    score: float
    seconds: float
    target: str | None
    improved: bool
    _fit: Callable[[], Network] = field(repr=False)

    @cached_property
    def network(self) -> Network:
        """The whole network. Its rules are fitted only when it is asked for."""
        return self._fit()


def tell(callback: Callable[[Step], object], data: TimeSeries, seen: Sighting) -> bool:
    """Call the callback, and say whether it wants the run to stop."""
    problem, fit = seen.objective.problem, partial(network_of, data, seen.objective, seen.wirings)
    target = None if seen.target is None else problem.genes[seen.target]
    step = Step(seen.evaluation, seen.score, problem.clock.elapsed, target, seen.improved, fit)
    try:
        answer = callback(step)
    except StopIteration:
        return True
    # Not any true value: `lambda step: log.write(...)` returns a count.
    return isinstance(answer, bool | np.bool_) and bool(answer)
