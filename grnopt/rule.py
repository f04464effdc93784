"""One gene's Boolean update rule."""

from __future__ import annotations

from collections.abc import Sequence
from functools import lru_cache

import numpy as np
from numpy.typing import ArrayLike

from .arrays import Bits, Bools
from .errors import GrnoptError
from .expression import expression

MAX_REGULATORS = 20


class Rule:
    """A truth table over named regulators.

    Args:
        regulators: gene names. The first is the lowest bit of a pattern.
        table: the next value for each of the 2^k patterns.
        signs: +1 or -1 for each regulator whose sign is declared, else 0. A sign that is not
            declared is read off the table, and stays 0 where the rule is not monotone in it.
        observed: for a rule learnt from data, which patterns the data held.
    """

    __slots__ = ("acts", "observed", "regulators", "signs", "table")

    def __init__(
        self,
        regulators: Sequence[str],
        table: ArrayLike,
        signs: Sequence[int] | None = None,
        observed: ArrayLike | None = None,
    ) -> None:
        self.regulators = tuple(regulators)
        size = len(self.regulators)
        if size > MAX_REGULATORS or len(set(self.regulators)) < size:
            raise GrnoptError(f"A rule takes up to {MAX_REGULATORS} regulators, each once.")
        self.table: Bits = np.array(table, np.uint8)
        raw = self.table.tobytes()
        if self.table.shape != (1 << size,) or raw.strip(b"\0\1"):
            raise GrnoptError(f"A rule on {size} regulators needs {1 << size} values, each 0 or 1.")
        self.observed: Bools | None = None if observed is None else np.array(observed, bool)
        effects = _effects(raw) if size > 8 else _remembered_effects(raw)
        #: Whether the table depends on each regulator at all.
        self.acts = tuple(up or down for up, down in effects)
        self.signs = tuple(
            int(declared) or up - down
            for declared, (up, down) in zip(signs or (0,) * size, effects, strict=True)
        )

    @property
    def expression(self) -> str:
        """The rule in ``! & | ( ) 0 1``."""
        return expression(self.table, self.regulators)

    @property
    def unobserved(self) -> list[dict[str, int]]:
        """The patterns that the data never showed, for which the table holds a guess."""
        patterns = [] if self.observed is None else np.flatnonzero(~self.observed).tolist()
        return [{name: p >> i & 1 for i, name in enumerate(self.regulators)} for p in patterns]

    def __str__(self) -> str:
        unseen = 0 if self.observed is None else int((~self.observed).sum())
        mark = f"  [{unseen} of {len(self.table)} patterns never observed]" if unseen else ""
        return self.expression + mark

    def __repr__(self) -> str:
        return f"<Rule {self}>"

    def _key(self) -> tuple[object, ...]:
        return self.regulators, self.table.tobytes(), self.signs

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Rule) and self._key() == other._key()

    def __hash__(self) -> int:
        return hash(self._key())


def _effects(raw: bytes) -> tuple[tuple[bool, bool], ...]:
    """For each regulator: can switching it on raise the output, and can it lower it?"""
    table = np.frombuffer(raw, np.uint8)
    halves = (table.reshape(-1, 2, 1 << i) for i in range(len(raw).bit_length() - 1))
    return tuple((bool((h[:, 1] > h[:, 0]).any()), bool((h[:, 1] < h[:, 0]).any())) for h in halves)


_remembered_effects = lru_cache(4096)(_effects)
