"""The data on the steps of the model, which may be shorter than those between samples."""

from dataclasses import dataclass, replace

from grnopt import Problem, States

from .tuning import TUNING


@dataclass(frozen=True, eq=False)
class Timing:
    """How a problem's samples lie in time.

    Attributes:
        coarse: a step for each step of the data, or if their times are `uneven`, for each sample.
    """

    problem: Problem
    coarse: States
    uneven: bool

    @classmethod
    def of(cls, problem: Problem) -> Timing:
        data = problem.data
        # Off the grid, `states` refuses odd times and synchronous genes.
        if data.on_grid or data.odd_times or problem.synchronous:
            return cls(problem, problem.states(), uneven=False)
        return cls(problem, States.of(data.take(data.measured), problem.thresholds()), uneven=True)

    def fine(self) -> States:
        """The states with hidden steps between the samples."""
        data = self.problem.data
        finer = replace(data, step=data.usual_step / TUNING.hidden_steps, rounds=True).on_steps()
        return States.of(finer, self.problem.thresholds())
