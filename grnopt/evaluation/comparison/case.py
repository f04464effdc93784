"""One data set of a comparison."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import KW_ONLY, dataclass

import pandas as pd

from grnopt._base.arrays import Floats
from grnopt._base.errors import GrnoptError
from grnopt.data.prior import Prior
from grnopt.data.series import TimeSeries
from grnopt.evaluation.metrics import assess
from grnopt.inference.result import Result
from grnopt.networks.network import Network
from grnopt.networks.rule import Rule


@dataclass(frozen=True, eq=False)
class Case:
    """Data to infer from, with the true network if it is known.

    Args:
        truth: a Network or an edge table. Without one, runs are judged on held-out data.
        effective, self_edges, genes: which edges and gene pairs count, as in `evaluate`.
    """

    data: TimeSeries
    truth: Network | pd.DataFrame | None = None
    prior: Prior | None = None
    _: KW_ONLY
    effective: bool = False
    self_edges: bool | None = None
    genes: Sequence[str] | None = None

    def __post_init__(self) -> None:
        if not isinstance(self.data, TimeSeries):
            raise GrnoptError("A Case's data must be a TimeSeries, such as read_series returns.")
        if not isinstance(self.prior, Prior | None):
            raise GrnoptError("A Case's prior must be a Prior, such as read_prior returns.")
        if self.genes is not None:
            object.__setattr__(self, "genes", tuple(self.genes))
        # Names that disagree are better found now than after every run.
        names = (*self.data.genes, *self.data.inputs)
        if self.prior is not None:
            self.prior.resolve(names, self.data.inputs)
        if self.truth is not None:
            self.assess(Network(dict.fromkeys(names, Rule((), [0]))))

    def assess(self, result: Result | Network | pd.DataFrame) -> tuple[pd.Series[float], Floats]:
        """The result's metrics and its precision-recall curve."""
        assert self.truth is not None
        return assess(result, self.truth, self.effective, self.self_edges, self.genes)
