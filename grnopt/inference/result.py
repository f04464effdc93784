"""What `infer` returns."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, TypedDict

import pandas as pd

from grnopt._base.files import FilePath
from grnopt.data.series import TimeSeries
from grnopt.networks.network import Network
from grnopt.scoring.problem import Preparation
from grnopt.search.rounds import CUT_SHORT

from .display import result_html, result_text

if TYPE_CHECKING:
    from matplotlib.axes import Axes

COLUMNS = ["regulator", "target", "sign", "gain", "probability"]


class Settings(TypedDict):
    """How a run was set up.

    Attributes:
        model, scorer, searcher, discretizer: the plugins' names.
        options: their options, by kind.
        picked: the kinds that were chosen for the user.
        data: the digest of the series.
        estimates: what the scorer estimated from the data.
    """

    model: str
    scorer: str
    searcher: str
    discretizer: str
    options: dict[str, dict[str, Any]]
    picked: list[str]
    budget: int | None
    patience: int | None
    time_limit: float | None
    seed: int
    data: str
    versions: dict[str, str]
    estimates: dict[str, Any]


@dataclass(frozen=True, eq=False, repr=False)
class Result:
    """An inferred network, how it was found, and how far to trust it.

    Attributes:
        score: in the scorer's own units; NaN if a run was cut short before every gene had one.
        gene_scores: each target's share of the score; None if the scorer does not split.
        candidates: the ranking, with a column `present` that marks the network's edges.
        history: evaluation, best_score and seconds at each improvement.
        stopped_by: "searcher" (its own stop), "exhausted", "budget", "patience", "stall",
            "time_limit" or "interrupt".
        approximate: whether hidden states were integrated out only approximately.
        thresholds: each gene's cut between off and on in the rules, unless the data were 0/1.
        notes: what the user was warned of.
        preparation: what was spent before the search; None in a result saved by version 0.1.0.
        activities: a row for each sample and a column for each regulator with known targets, if
            the scorer estimated their activity from those.
        draws: 20 networks drawn from the posterior, if the search sampled or swept it.
    """

    network: Network
    score: float
    gene_scores: pd.Series[float] | None
    candidates: pd.DataFrame
    n_evaluations: int
    history: pd.DataFrame
    settings: Settings
    stopped_by: str
    approximate: bool
    thresholds: pd.DataFrame | None
    notes: tuple[str, ...]
    seconds: float
    preparation: Preparation | None = None
    activities: pd.DataFrame | None = None
    draws: tuple[Network, ...] = ()

    @property
    def edges(self) -> pd.DataFrame:
        """The network's edges: regulator, target, sign, gain, probability; the surest first."""
        return self.ranking()[self.candidates["present"]].reset_index(drop=True)

    def ranking(self) -> pd.DataFrame:
        """The same columns for candidate edges too, best first.

        The order is by probability. If some edges have none, or the search was stopped early, the
        network's own edges come first, and a gain stands in for a missing probability.
        """
        table = self.candidates[COLUMNS].copy()
        # A table with more rows than this is not taken for known edges.
        table.attrs["n_edges"] = int(self.candidates["present"].sum())
        return table

    @property
    def pairing(self) -> dict[str, str]:
        """The names of the model, the scorer and the searcher."""
        settings = self.settings
        return {
            "model": settings["model"],
            "scorer": settings["scorer"],
            "searcher": settings["searcher"],
        }

    @property
    def noise(self) -> float:
        """The flip rate, as given or as estimated."""
        return self.network.noise

    @property
    def cut_short(self) -> bool:
        """Whether Ctrl-C or the time limit ended the search."""
        return self.stopped_by in CUT_SHORT

    def save(self, path: FilePath) -> None:
        """Write the whole result as JSON, for `load_result`."""
        from grnopt.io.results import save_result

        save_result(self, path)

    def write_ranking(self, path: FilePath, form: str = "csv") -> None:
        """Write the ranking, best first.

        Args:
            form: "csv" has the ranking's columns and `present`, 1 for the network's edges; in a
                .tsv file tabs separate them. "dream" (no header) and "beeline" have regulator,
                target and a weight from 0 to 1: the probability, or without one the rank.
        """
        from grnopt.io.edges.rankings import write_ranking

        write_ranking(self.candidates, path, form)

    def plot(self, ax: Axes | None = None, *, genes: Iterable[str] | None = None) -> Axes:
        """Draw the signed edges, among all genes or these. The surer an edge, the bolder."""
        from grnopt.plots.network import plot_network

        return plot_network(self.network.genes, self.edges, genes, ax)

    def plot_fit(self, data: TimeSeries, ax: Axes | None = None) -> Axes:
        """Draw each observed value against what the rules predict from the time points before."""
        from grnopt.plots.fit import plot_fit

        return plot_fit(self, data, ax)

    def plot_history(self, ax: Axes | None = None) -> Axes:
        """Draw the best score against the evaluations spent."""
        from grnopt.plots.history import plot_history

        return plot_history(self, ax)

    def __repr__(self) -> str:
        return result_text(self)

    def _repr_html_(self) -> str:
        return result_html(self)
