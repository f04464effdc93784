"""Telling an onlooker of a search, which it may stop."""

import math
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import NamedTuple

import numpy as np

from grnopt.scoring.objective import GeneObjective, Objective
from grnopt.topology.wiring import Sets, Wiring

from .ledger import Ledger


class Sighting(NamedTuple):
    """A whole network that a search has reached, with its score in the scorer's own units."""

    objective: Objective
    wirings: Sequence[Wiring]
    score: float
    evaluation: int
    improved: bool
    target: int | None = None


class Watch(NamedTuple):
    """`tell` answers whether to stop. With `everything`, it also hears of what is no better."""

    tell: Callable[[Sighting], bool]
    everything: bool = False


class Patchwork:
    """The whole network while its genes are searched one by one.

    It starts from `wirings`, and each gene's best takes its place when that gene's search ends.
    """

    def __init__(
        self,
        watch: Watch,
        objective: GeneObjective,
        sign: float,
        wirings: Sequence[Wiring],
        ledgers: Sequence[Ledger],
    ) -> None:
        self._watch, self._objective, self._sign = watch, objective, sign
        self._wirings, self._used = list(wirings), np.array([ledger.used for ledger in ledgers])
        self._sampled = ledgers[0].sampled
        self._scores = np.array([objective.score_gene(w.target, Sets.of([w]))[0] for w in wirings])

    def begin(self) -> bool:
        """Tell of the network before any search. Returns whether to stop."""
        return self._tell(True, None)

    def update(self, ledger: Ledger, wiring: Wiring) -> bool:
        """Take in the end of one gene's search. Returns whether to stop."""
        gene, score = wiring.target, self._sign * ledger.score
        changed = wiring != self._wirings[gene]
        # A search under a small budget may end on less than the gene's empty candidate.
        improved = changed and ledger.score >= self._sign * self._scores[gene]
        self._wirings[gene], self._scores[gene], self._used[gene] = wiring, score, ledger.used
        return (improved or self._watch.everything) and self._tell(bool(improved), gene)

    def _tell(self, improved: bool, gene: int | None) -> bool:
        score, spent = sum(self._scores.tolist()), self._sampled + math.ceil(self._used.mean())
        wirings = tuple(self._wirings)
        return self._watch.tell(Sighting(self._objective, wirings, score, spent, improved, gene))


def in_order[T](numbered: Iterable[tuple[int, T]]) -> Iterator[tuple[int, T]]:
    """Items numbered from 0, each as soon as those before it have come, or never will."""
    early, due = dict[int, T](), 0
    for number, item in numbered:
        early[number] = item
        while due in early:
            yield due, early.pop(due)
            due += 1
    yield from sorted(early.items())
