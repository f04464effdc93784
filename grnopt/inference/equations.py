"""The continuous dynamics of a result."""

import numpy as np
import pandas as pd

from grnopt._base.arrays import Ints
from grnopt.networks.equations import Equations
from grnopt.search.rounds import CUT_SHORT, Searched
from grnopt.search.task import N_DRAWS

from .ranking import weighed


def fitted_equations(searched: Searched, candidates: pd.DataFrame, seed: int) -> Equations | None:
    """Fitted to networks drawn from the posterior, or without one to the network found."""
    fit, rng = searched.plan.objective.equations, np.random.default_rng(seed)
    if fit is None or searched.plan.problem.experiment.is_boolean:
        return None
    if candidates["probability"].isna().any() or searched.stopped_by in CUT_SHORT:
        edges = [(0, w.target, regulator) for w in searched.wirings for regulator in w.regulators]
        return fit(np.array(edges, int).reshape(-1, 3), 1, rng)
    if any(ledger.draws for ledger in searched.ledgers):
        return fit(_believed(searched, rng), N_DRAWS, rng)
    return fit(
        independent_edges(candidates, searched.plan.problem.genes, N_DRAWS, rng), N_DRAWS, rng
    )


def independent_edges(
    candidates: pd.DataFrame, genes: tuple[str, ...], n_draws: int, rng: np.random.Generator
) -> Ints:
    """Rows of draw, target and regulator, in the order of the targets. Each edge is drawn by its
    probability."""
    chances = candidates["probability"].to_numpy()
    drawn = [np.flatnonzero(rng.random(len(chances)) < chances) for _ in range(n_draws)]
    chosen = candidates.iloc[np.concatenate(drawn)]
    ends = (pd.Index(genes).get_indexer(pd.Index(chosen[end])) for end in ("target", "regulator"))
    edges = np.column_stack([np.repeat(range(n_draws), list(map(len, drawn))), *ends])
    return np.asarray(edges[edges[:, 1].argsort(kind="stable")])


def _believed(searched: Searched, rng: np.random.Generator) -> Ints:
    """The search's draws, each edge kept by the chance that the score means what it says."""
    plan, parts = searched.plan, []
    for target, best in enumerate(searched.wirings):
        draws = searched.ledgers[target].draws or [[best]] * N_DRAWS
        rows = [(d, target, r) for d, (wiring,) in enumerate(draws) for r in wiring.regulators]
        edges = np.array(rows, int).reshape(-1, 3)
        doubt = 1 - weighed(plan, target, edges[:, 2], np.ones(len(edges)))
        parts.append(edges[rng.random(len(edges)) >= doubt])
    return np.concatenate(parts)
