"""The penalised conditional Tsallis entropy of Lopes, de Oliveira and Cesar (2011)."""

from dataclasses import dataclass
from functools import lru_cache
from typing import Any

import numpy as np

import grnopt
from grnopt import Floats, Ints, kernel

_REMEMBERED = 64  # counts, below which a pattern's term is looked up


@dataclass(frozen=True)
class Tsallis(grnopt.CountScorer):
    """Penalised conditional Tsallis entropy of each gene given its regulators; lower is better.

    With m patterns, n of them observed, pattern g seen r_g times in D transitions (Lopes et al.
    2011, Eq. 6):

        J = [alpha (m - n) S(Y) + sum_g (r_g + alpha) S(Y | g)] / (alpha m + D)

    where S(P) = (1 - sum p^q) / (q - 1), and Shannon's entropy in nats at q = 1.

    Args:
        q: the entropic parameter.
        alpha: the weight given to each pattern, observed or not.
        levels: 2 or 3 expression levels.
    """

    q: float = 2.5
    alpha: float = 1.0
    levels: int = 2

    name = "tsallis"
    higher_is_better = False

    def __post_init__(self) -> None:
        grnopt.check_positive(self.q, "q")
        grnopt.check_positive(self.alpha, "alpha", or_zero=True)
        grnopt.check_choice(self.levels, "levels", 2, 3)
        object.__setattr__(self, "levels", int(self.levels))

    def score_counts(self, counts: grnopt.Counts) -> Floats:
        size = 1 << sum(counts.total.tolist()).bit_length()
        table, q = counts.table.transpose(1, 2, 0), float(self.q)
        return _criterion(
            table,
            counts.total,
            counts.sizes,
            counts.unmatched.T,
            _terms(q, size),
            q,
            float(self.alpha),
        )


@lru_cache(16)
def _terms(q: float, size: int) -> Floats:
    """For n below `size`, rows u(n) and v(n) such that counts n_i with sum r have the entropy
    (u(r) - sum u(n_i)) v(r). Empty where n^q would overflow."""
    n = np.arange(size, dtype=float)
    if q * np.log(size) > 600:
        return np.empty((0, 2))
    log = np.log(np.maximum(n, 1))
    # n (n^(q-1) - 1) / (q - 1), in the form that stays exact as q nears 1
    u = n * (log if q == 1 else np.expm1((q - 1) * log) / (q - 1))
    return np.column_stack([u, np.exp(-q * log)])


@kernel
def _criterion(
    table: Ints, total: Ints, sizes: Ints, unmatched: Ints, terms: Floats, q: float, alpha: float
) -> Floats:
    """`table` is (patterns, levels, sets). A pattern that was not seen has the marginal entropy."""
    three, tabulated = len(total) == 3, len(terms) > 0

    def entropy(a: Any, b: Any, c: Any) -> Any:
        r = np.uint32(a + b + c)
        if tabulated:
            return (
                terms[r, 0] - terms[a, 0] - terms[b, 0] - (terms[c, 0] if three else 0)
            ) * terms[r, 1]
        return (1 - (a / r) ** q - (b / r) ** q - (c / r) ** q) / (q - 1)

    unsigned = np.uint32  # as an index it needs no check for a count from the end
    n_transitions = total[0] + total[1] + (total[2] if three else 0)
    marginal = entropy(unsigned(total[0]), unsigned(total[1]), unsigned(total[2] if three else 0))
    scores, n_patterns = np.empty(len(sizes)), np.empty(len(sizes), np.int64)
    for row in range(len(sizes)):
        n_patterns[row] = 3 ** sizes[row] if three else 1 << sizes[row]
        scores[row] = marginal * (
            unmatched[0, row] + unmatched[1, row] + three * unmatched[-1, row]
        )

    def weighted(a: Any, b: Any, c: Any) -> Any:
        return (a + b + c + alpha) * (entropy(a, b, c) if a + b + c else marginal)

    # In a large batch the same small counts come again and again.
    side = unsigned(0 if three else min(np.sqrt(table.size / 64), _REMEMBERED))
    known = np.empty((side, _REMEMBERED))
    for a in range(side):
        for b in range(min(side, n_transitions + 1 - a)):
            known[a, b] = weighted(unsigned(a), unsigned(b), unsigned(0))
    for g in range(len(table)):
        for row in range(len(sizes)):
            off, on = unsigned(table[g, 0, row]), unsigned(table[g, 1, row])
            if off < side and on < side:
                own = known[off, on]
            else:
                own = weighted(off, on, unsigned(table[g, 2, row] if three else 0))
            scores[row] += own if g < n_patterns[row] else 0.0
    for row in range(len(sizes)):
        scores[row] = (
            scores[row] / (alpha * n_patterns[row] + n_transitions) if n_transitions else 0
        )
    return scores


@grnopt.hookimpl
def register_scorers(register: grnopt.Register) -> None:
    register(Tsallis)
