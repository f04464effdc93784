"""Whole networks drawn from the posterior."""

import numpy as np

from grnopt.networks.rule import Rule
from grnopt.search.rounds import CUT_SHORT, Searched
from grnopt.search.task import N_DRAWS

MOST_GENES = 1_000  # beyond this the draws would outweigh the result


def drawn_rules(searched: Searched, seed: int) -> list[list[Rule]]:
    """For each draw, a rule for each gene. None unless every gene's search gave draws."""
    objective, ledgers = searched.plan.objective, searched.ledgers
    if len(searched.wirings) > MOST_GENES:
        return []
    if sampled := objective.draws(N_DRAWS):
        return sampled
    if searched.stopped_by in CUT_SHORT:
        return []
    # A search with nothing to choose has only its one wiring to draw.
    own = [[w] for w in searched.wirings] if searched.plan.splits else [list(searched.wirings)]
    fixed = [(ledger.stopped_by, ledger.used) == ("exhausted", 1) for ledger in ledgers]
    if not searched.plan.scorer.log_probability or not all(
        ledger.draws or alone for ledger, alone in zip(ledgers, fixed, strict=True)
    ):
        return []
    columns = [ledger.draws or [only] * N_DRAWS for ledger, only in zip(ledgers, own, strict=True)]
    rng = np.random.default_rng(seed)
    return [
        objective.draw_rules([wiring for part in parts for wiring in part], rng)
        for parts in zip(*columns, strict=True)
    ]
