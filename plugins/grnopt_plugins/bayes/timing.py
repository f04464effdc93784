"""The data on the steps of the model, which may be shorter than those between samples."""

from __future__ import annotations

from dataclasses import dataclass, replace

import numpy as np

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
        synchronous = problem.rates is not None and (problem.rates == 1).all()
        if data.on_grid or data.odd_times or synchronous:  # the last two are refused off the grid
            return cls(problem, problem.states(), uneven=False)
        return cls(problem, States.of(data.take(data.measured), problem.thresholds()), uneven=True)

    def fine(self) -> tuple[States, int]:
        """The states with hidden steps between the samples, and how many make a coarse step."""
        data = self.problem.data
        spacings = np.diff(data.times)[np.diff(data.series) == 0]
        step = (np.median(spacings) if self.uneven else data.step) / TUNING.hidden_steps
        finer = replace(data, step=float(step), rounds=True).on_steps()
        return States.of(finer, self.problem.thresholds()), TUNING.hidden_steps
