"""Networks drawn from a result's posterior."""

from dataclasses import replace
from functools import cache

import numpy as np
import pandas as pd

from grnopt._base.checks import check_count
from grnopt.data.prior import MAX_REGULATORS
from grnopt.inference.equations import independent_edges
from grnopt.inference.result import Result
from grnopt.networks.equations import Equations
from grnopt.networks.network import Network
from grnopt.networks.rule import Rule


def sample(result: Result, n: int, seed: int) -> list[Network]:
    n, rng = check_count(n, "n"), np.random.default_rng(check_count(seed, "seed", 0))
    kept = result.draws or (result.network,)
    if result.equations is not None and len(result.equations.basals) > 1:
        kept = _networks(result, _signed(result.equations), len(result.equations.basals))
    elif result.source and not result.source.by_rules and not result.cut_short:
        candidates, genes = result.candidates.dropna(subset="sign"), result.network.genes
        if candidates["probability"].notna().all():
            draws, targets, regulators = independent_edges(candidates, genes, n, rng).T
            names = np.array(genes, object)
            edges = pd.DataFrame(
                {"draw": draws, "target": names[targets], "regulator": names[regulators]}
            )
            kept = _networks(result, edges.merge(candidates), n)
    return [kept[i] for i in rng.permutation(np.resize(rng.permutation(len(kept)), n))]


def _signed(equations: Equations) -> pd.DataFrame:
    """An edge's sign is that of its curve's rise over the usual range of a gene."""
    (draws, targets, regulators), names = equations.edges.T, np.array(equations.genes, object)
    low, high = equations.curves(np.array([0.25, 1]))
    signs = np.where(equations.weights @ (high - low) < 0, -1, 1)
    return pd.DataFrame(
        {"draw": draws, "target": names[targets], "regulator": names[regulators], "sign": signs}
    )


def _networks(result: Result, edges: pd.DataFrame, n_draws: int) -> tuple[Network, ...]:
    """Continuous data say who regulates, and with what sign, but not by which Boolean rule."""
    found = result.network

    @cache
    def rule(gene: str, signed: tuple[tuple[str, int], ...]) -> Rule:
        """That of the network found if the regulators are its, or else their majority's vote."""
        own = dict(found.rules[gene].edges)
        names, signs = [name for name, _ in signed], [own.get(name) or s for name, s in signed]
        if own.keys() == set(names):
            return found.rules[gene]
        repressors = sum(1 << i for i, sign in enumerate(signs) if sign < 0)
        favouring = np.bitwise_count(np.arange(1 << len(names)) ^ repressors)
        return Rule(names, 2 * favouring >= len(names), signs) if names else Rule.input(gene)

    drawn: list[dict[str, list[tuple[str, int]]]] = [
        {gene: [] for gene in found.genes} for _ in range(n_draws)
    ]
    for draw, target, regulator, sign in edges[["draw", "target", "regulator", "sign"]].to_numpy():
        drawn[draw][target].append((regulator, int(sign)))
    return tuple(
        replace(found, rules={g: rule(g, tuple(own[:MAX_REGULATORS])) for g, own in each.items()})
        for each in drawn
    )
