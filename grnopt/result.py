"""What `infer` returns."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import pandas as pd

from .network import Network

COLUMNS = ["regulator", "target", "sign", "gain", "probability"]


@dataclass(frozen=True, eq=False, repr=False)
class Result:
    """An inferred network, how it was found, and how far to trust it.

    Attributes:
        score: in the scorer's own units.
        gene_scores: each target's share of the score; None if the scorer does not split.
        candidates: the ranking, with a column `present` that marks the network's edges.
        history: evaluation, best_score and seconds at each improvement.
        settings: the plugins' names and options and the other arguments of the run; under
            "picked", which of them were chosen for the user.
        stopped_by: "searcher" (its own stop), "exhausted", "budget", "patience", "stall",
            "time_limit" or "interrupt".
        approximate: whether hidden states were integrated out only approximately.
        thresholds: a row of cuts for each gene, if the data were discretised.
        notes: what the searcher warned of.
    """

    network: Network
    score: float
    gene_scores: pd.Series[float] | None
    candidates: pd.DataFrame
    n_evaluations: int
    history: pd.DataFrame
    settings: Mapping[str, Any]
    stopped_by: str
    approximate: bool
    thresholds: pd.DataFrame | None
    notes: tuple[str, ...]
    seconds: float

    @property
    def edges(self) -> pd.DataFrame:
        """The network's edges: regulator, target, sign, gain, probability; the surest first."""
        return self.candidates.loc[self.candidates["present"], COLUMNS].reset_index(drop=True)

    def ranking(self) -> pd.DataFrame:
        """The same columns for candidate edges too, by probability, else by gain."""
        return self.candidates[COLUMNS].copy()

    @property
    def noise(self) -> float:
        """The flip rate, as given or as estimated."""
        return self.network.noise

    @property
    def cut_short(self) -> bool:
        """Whether Ctrl-C or the time limit ended the search."""
        return self.stopped_by in ("interrupt", "time_limit")

    def __repr__(self) -> str:
        picked = self.settings["picked"]
        pairing = ", ".join(
            f"{kind} {self.settings[kind]}{' (picked)' * (kind in picked)}"
            for kind in ("model", "scorer", "searcher")
        )
        edges = self.edges.dropna(axis=1, how="all")
        lines = [
            f"{len(self.network.genes)} genes, {len(edges)} edges: {pairing}",
            f"score {self.score:.6g}{' (approximate)' * self.approximate}, noise {self.noise:.3g}, "
            f"{self.n_evaluations:,} evaluations in {self.seconds:.2f} s, "
            f"{'CUT SHORT' if self.cut_short else 'stopped'} by: {self.stopped_by}",
            *self.notes,
        ]
        return "\n".join(lines)
