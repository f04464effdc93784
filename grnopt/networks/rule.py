"""One gene's Boolean update rule."""

from collections.abc import Iterable, Sequence
from functools import lru_cache

import numpy as np
from numpy.typing import ArrayLike

from grnopt._base.arrays import Bits, Bools
from grnopt._base.errors import GrnoptError
from grnopt.data.prior import MAX_REGULATORS

from .logic import as_integer, columns, expression
from .sums import as_sum

MAX_PATTERNS = 1 << 30  # in all the tables of a network, at a byte each


class Rule:
    """A truth table over named regulators.

    Args:
        regulators: gene names. The first is the lowest bit of a pattern.
        table: the next value for each of the 2^k patterns.
        signs: +1 or -1 for each regulator whose sign is declared, else 0. A sign that is not
            declared is read off the table, and stays 0 where the rule is not monotone in it.
            One that the table goes against is refused.
        observed: for a rule learnt from data, which patterns the data held.
    """

    __slots__ = ("acts", "is_input", "observed", "regulators", "signs", "table")

    def __init__(
        self,
        regulators: Sequence[str],
        table: ArrayLike,
        signs: Sequence[int] | None = None,
        observed: ArrayLike | None = None,
    ) -> None:
        self.regulators = (regulators,) if isinstance(regulators, str) else tuple(regulators)
        size = len(self.regulators)
        if size > MAX_REGULATORS or len(set(self.regulators)) < size:
            raise GrnoptError(f"A rule takes up to {MAX_REGULATORS} regulators, each once.")
        given = np.asarray(table)
        if given.dtype != np.uint8:  # a cast would turn 0.5 or 256 into 0
            given = np.where(given == 1, 1, np.where(given == 0, 0, 2))
        self.table: Bits = given.astype(np.uint8)
        raw = self.table.tobytes()
        if self.table.shape != (1 << size,) or raw.strip(b"\0\1"):
            raise GrnoptError(f"A rule on {size} regulators needs {1 << size} values, each 0 or 1.")
        self.observed: Bools | None = None if observed is None else np.array(observed, bool)
        if self.observed is not None and self.observed.shape != self.table.shape:
            raise GrnoptError(f"observed needs one value for each of the {1 << size} patterns.")
        if signs is not None and len(signs) != size:
            raise GrnoptError(f"A rule on {size} regulators needs {size} signs, or none.")
        acts, shown = _effects(raw) if size > 8 else _remembered_effects(raw)
        #: Whether the table depends on each regulator at all.
        self.acts = acts
        self.signs, self.is_input = shown, False
        if signs is not None:
            if wrong := self._against(signs):
                raise GrnoptError(
                    f"The rule {self.expression} goes against the sign given for "
                    f"{self.regulators[wrong[0]]}. Correct it, or give 0 to leave it open."
                )
            self.signs = tuple([int(sign) or own for sign, own in zip(signs, shown, strict=True)])

    @classmethod
    def input(cls, gene: str) -> Rule:
        """The rule of a gene that nothing in the network sets. It keeps its value, as a gene that
        follows itself does, but that is no edge."""
        rule = cls([gene], [0, 1])
        rule.is_input = True
        return rule

    @classmethod
    def unless_contradicted(
        cls,
        regulators: Sequence[str],
        table: ArrayLike,
        signs: Sequence[int],
        observed: ArrayLike | None = None,
    ) -> Rule:
        """The rule with those of the signs that its table bears out."""
        try:
            return cls(regulators, table, signs, observed)
        except GrnoptError:
            wrong = cls(regulators, table)._against(signs)
            return cls(
                regulators, table, [s * (i not in wrong) for i, s in enumerate(signs)], observed
            )

    def _against(self, signs: Sequence[int]) -> list[int]:
        each = enumerate(zip(signs, self.acts, self.signs, strict=False))
        return [i for i, (sign, acts, shown) in each if sign and acts and sign * shown <= 0]

    @property
    def directions(self) -> tuple[int, ...]:
        """The signs as +1, -1 or 0, even from a model whose edges take other values."""
        return tuple([(sign > 0) - (sign < 0) for sign in self.signs])

    @property
    def edges(self) -> list[tuple[str, int]]:
        """Each regulator with its direction. An input has none."""
        return [] if self.is_input else list(zip(self.regulators, self.directions, strict=True))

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
        return "input" if self.is_input else self._readable() + mark

    def _readable(self) -> str:
        """The expression, or a sum if that is shorter and the expression repeats a name."""
        logic = self.expression
        if sum(map(logic.count, (" & ", " | "))) < max(sum(self.acts), 1):
            return logic
        return min(logic, as_sum(self.table, self.regulators) or logic, key=len)

    def __repr__(self) -> str:
        return f"<Rule {self}>"

    def __eq__(self, other: object) -> bool:
        """Rules are equal if their edges and outputs are, in whatever order they list them."""
        if not isinstance(other, Rule) or self._edges != other._edges:
            return False
        # Reshaped in Fortran order, a table has an axis for each regulator in turn.
        mine, theirs = (r.table.reshape((2,) * len(r.acts), order="F") for r in (self, other))
        axes = [other.regulators.index(name) for name in self.regulators]
        return np.array_equal(mine, theirs.transpose(axes))

    def __hash__(self) -> int:
        return hash((self._edges, np.count_nonzero(self.table)))

    @property
    def _edges(self) -> frozenset[tuple[str, int]]:
        return frozenset(zip(self.regulators, self.signs, strict=True))


def check_in_degrees(in_degrees: Iterable[int]) -> None:
    """Refuse, before any is built, truth tables that together would fill the memory."""
    if sum(1 << min(size, MAX_REGULATORS) for size in in_degrees) > MAX_PATTERNS:
        raise GrnoptError(
            f"The truth tables would have more than {MAX_PATTERNS:,} rows in all. Give the genes "
            "fewer regulators."
        )


def text_of(bits: Bits | Bools) -> str:
    """A table as a string of 0s and 1s."""
    return (bits.view(np.uint8) + ord("0")).tobytes().decode()


def bits_of(text: str) -> Bits:
    """The table that `text_of` was given."""
    return np.frombuffer(text.encode(), np.uint8) - np.uint8(ord("0"))


def _effects(raw: bytes) -> tuple[tuple[bool, ...], tuple[int, ...]]:
    """For each regulator: whether it acts, and its sign if the table is monotone in it."""
    size, table = len(raw).bit_length() - 1, as_integer(np.frombuffer(raw, np.uint8))
    acts, signs = [], []
    for i, on in enumerate(columns(size)):
        when_on, when_off = table & on, (table & ~on) << (1 << i)
        acts.append(when_on != when_off)
        signs.append(bool(when_on & ~when_off) - bool(when_off & ~when_on))
    return tuple(acts), tuple(signs)


_remembered_effects = lru_cache(4096)(_effects)
