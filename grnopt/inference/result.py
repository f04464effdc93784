"""What `infer` returns."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, TypedDict

import pandas as pd
from numpy.typing import ArrayLike

from grnopt._base.files import FilePath
from grnopt.data.series import TimeSeries
from grnopt.networks.equations import Equations
from grnopt.networks.network import Network
from grnopt.scoring.problem import Preparation
from grnopt.search.rounds import CUT_SHORT

from .display import result_html, result_text
from .source import Source

if TYPE_CHECKING:
    import networkx as nx
    from matplotlib.axes import Axes

    from grnopt.analysis.check import Check

    Levels = Mapping[str, float] | pd.Series[float]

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
            "time_limit", "interrupt" or "callback".
        approximate: whether hidden states were integrated out only approximately.
        thresholds: each gene's cut between off and on in the rules, unless the data were 0/1.
        notes: what the user was warned of.
        preparation: what was spent before the search; None in a result saved by version 0.1.0.
        activities: a row for each sample and a column for each regulator with known targets, if
            the scorer estimated their activity from those.
        draws: Boolean networks drawn from the posterior, if the search sampled or swept it.
        equations: the continuous dynamics, with draws of their own, if the scorer fits any.
        source: what is kept of the data; None in a result saved by version 0.1.0.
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
    equations: Equations | None = None
    source: Source | None = None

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
        """Whether Ctrl-C, the time limit or the callback ended the search."""
        return self.stopped_by in CUT_SHORT

    def sample(self, n: int, seed: int = 0) -> list[Network]:
        """Networks drawn from the posterior. They repeat if n is more than were kept, and without
        a posterior each is the network found."""
        from grnopt.analysis.sample import sample

        return sample(self, n, seed)

    def predict(
        self,
        times: ArrayLike,
        start: Levels | None = None,
        clamps: Mapping[str, int] | None = None,
        inputs: Levels | None = None,
    ) -> pd.DataFrame:
        """Each gene's course: gene, time, mean, low, high.

        `mean` is the expected level in the data's units, or for 0/1 data the probability of being
        on. `low` and `high` bound 90% of the drawn networks' means; NaN without a posterior.

        Args:
            times: since `start`, in the data's units.
            start: every gene's level. By default the first measured state.
            clamps: {gene: 0 or 1} from the start on: no expression, or the highest level seen.
            inputs: {treatment: dose} from the start on. By default the first sample's doses.
        """
        from grnopt.analysis.predict import predict

        return predict(self, times, start, clamps, inputs)

    def effects(
        self, clamps: Mapping[str, int], start: Levels | None = None, inputs: Levels | None = None
    ) -> pd.DataFrame:
        """Where each gene settles under the clamps: gene, baseline, mean, low, high, p_up.

        `baseline` is where it settles without them. `p_up` is the share of the drawn networks in
        which the clamps raise it, with half of those in which they do nothing. The rest is as in
        `predict`.
        """
        from grnopt.analysis.predict import effects

        return effects(self, clamps, start, inputs)

    def suggest(
        self,
        n: int = 5,
        start: Levels | None = None,
        genes: Iterable[str] | None = None,
        size: int = 1,
        inputs: Levels | None = None,
        value: int | None = None,
    ) -> pd.DataFrame:
        """The experiments that would teach most, the best first: clamps, information, settles.

        An experiment is a time course from `start` under `size` clamps, among `genes` or all.
        `value` allows only knock-outs (0), or only over-expression (1).
        `information` is the expected gain about the network in nats, beyond that of the rows above.
        `settles` lists the uncertain edges that it would decide, as (regulator, target).
        """
        from grnopt.analysis.suggest import suggest

        return suggest(self, n, start, genes, size, inputs, value)

    def save(self, path: FilePath) -> None:
        """Write the whole result as JSON, for `load_result`."""
        from grnopt.io.results import save_result

        save_result(self, path)

    def write(self, path: FilePath) -> None:
        """Write the network as `Network.write` does. In .graphml, .csv and .tsv each edge also has
        its gain and probability."""
        from grnopt.io.networks import write_network

        write_network(self.network, path, self.edges)

    def to_networkx(self) -> nx.DiGraph[str]:
        """The network's graph, whose edges also have their `gain` and `probability`."""
        from grnopt.io.networks.graphml import to_networkx

        return to_networkx(self.network, self.edges)

    def report(
        self, path: FilePath, data: TimeSeries | None = None, check: Check | None = None
    ) -> None:
        """Write one HTML file for a colleague, which needs no Python and no connection.

        With the `data` it has each gene's course, and with what `grnopt.check` gave, its verdict.
        """
        from grnopt.io.report import write_report

        write_report(self, path, data, check)

    def write_ranking(self, path: FilePath, form: str = "csv") -> None:
        """Write the ranking, best first.

        Args:
            form: "csv" has the ranking's columns and `present`, 1 for the network's edges; in a
                .tsv file tabs separate them. "dream" (no header) and "beeline" have regulator,
                target and a weight from 0 to 1: the probability, or without one the rank.
        """
        from grnopt.io.edges.rankings import write_ranking

        write_ranking(self.candidates, path, form)

    def plot(
        self,
        ax: Axes | None = None,
        *,
        genes: Iterable[str] | None = None,
        around: Iterable[str] | None = None,
        cutoff: float | None = None,
    ) -> Axes:
        """Draw the signed edges. The surer an edge, the bolder.

        Args:
            genes: only these.
            around: only this gene, or these, with their regulators and targets.
            cutoff: draw the candidates of at least this probability, and only their genes.
        """
        from grnopt.plots.network import plot_network

        edges = self.edges if cutoff is None else self.candidates
        return plot_network(self.network.genes, edges, genes, ax, around, cutoff)

    def plot_courses(
        self, courses: pd.DataFrame, ax: Axes | None = None, *, genes: Iterable[str] | None = None
    ) -> Axes:
        """Draw what `predict` returned, with its bands: for these genes, or the liveliest six."""
        from grnopt.plots.answers import plot_courses

        return plot_courses(self, courses, genes, ax)

    def plot_effects(
        self, effects: pd.DataFrame, ax: Axes | None = None, *, genes: Iterable[str] | None = None
    ) -> Axes:
        """Draw what `effects` returned: for these genes, or the twenty that move most."""
        from grnopt.plots.answers import plot_effects

        return plot_effects(self, effects, genes, ax)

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
