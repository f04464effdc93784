"""What a result keeps of its data."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from grnopt.data.series import TimeSeries
from grnopt.scoring.problem import Problem


@dataclass(frozen=True, eq=False)
class Source:
    """Enough to answer in the data's units without the data.

    Attributes:
        summary: the data as they print.
        step: the time of one update of the rules, in `unit`s.
        inputs: the names of the treatments.
        by_rules: whether the network's rules are the dynamics that were scored.
        levels: for each gene and input, its `first` measured value, and its mean value when it is
            `off` and when it is `on`.
    """

    summary: str
    step: float
    unit: str
    inputs: tuple[str, ...]
    by_rules: bool
    levels: pd.DataFrame

    @classmethod
    def of(cls, data: TimeSeries, problem: Problem, *, by_rules: bool) -> Source:
        """The levels are those that the scorer saw, which may have left out a failed sample."""
        every = problem.experiment.select(data.with_inputs().genes)
        cuts = problem.thresholds()[pd.Index(problem.genes).get_indexer(pd.Index(every.genes)), 0]
        values, averaged = every.values, every.averaged()
        # Steady states come last, and a gene that the first sample lacks has its next value.
        ordered = averaged.values[np.argsort(averaged.steady, kind="stable")]
        first = ordered[np.isnan(ordered).argmin(axis=0), np.arange(len(every.genes))]
        with np.errstate(invalid="ignore"):  # a gene may never be on
            off, on = (
                values.sum(axis=0, where=side) / side.sum(axis=0)
                for side in (values <= cuts, values > cuts)
            )
        levels = pd.DataFrame({"first": first, "off": off, "on": on}, every.genes)
        if data.levels is not None:
            levels.loc[~every.is_input, ["off", "on"]] = data.levels
        levels = levels.fillna({"off": levels["on"], "on": levels["off"]}).fillna(0.0)
        return cls(repr(data), data.usual_step, data.unit, data.inputs, by_rules, levels)
