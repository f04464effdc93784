"""The discrete space of topologies that a searcher explores."""

import math
from collections.abc import Iterable, Iterator, Sequence
from decimal import Decimal
from functools import cached_property
from itertools import accumulate, pairwise
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from grnopt._base.arrays import Bools, Ints, Values
from grnopt._base.errors import GrnoptError, PairingError
from grnopt.data.prior import Candidates

from . import choices as kernels
from .choices import ADDS, PART, SLOT, VALUE, VARIABLE
from .part import Part, make_part
from .wiring import Batch, Sets, Wiring

MAX_VARIABLES = 1_000_000
_ROWS_AT_ONCE = 1 << 15


class Extensions(NamedTuple):
    """Row i of `choices` is base number `bases[i]` with the choice `added[i]`."""

    choices: Ints
    bases: Ints
    added: Ints


class Space:
    """One variable for each unknown edge, open sign and open variant of one gene or of all.

    A *candidate* is an int8 vector with a value for each variable. An edge's value is 0 if it is
    absent, else its sign, or 1 where signs are not searched.

    Local search has a faster, sparse form. A *choice* sets one variable to a value other than
    the one in `empty`, and a candidate is an int32 row of choice numbers, padded with -1.
    """

    def __init__(
        self, genes: Sequence[int], parts: Sequence[Part], names: Sequence[str] = ()
    ) -> None:
        #: The names of all the problem's genes, which `targets` and `regulators` index.
        self.names = names
        #: The target genes that the space covers.
        self.genes = tuple(genes)
        self._parts = parts
        self._room = np.array([part.room for part in parts], np.int32)
        self._wirings: dict[int, Wiring] = {}
        self._table = parts[0].table
        #: The candidate with no optional edge.
        self.empty: Values = parts[0].empty
        #: Each variable's regulator; -1 for a variant.
        self.regulators: Ints = parts[0].regulators
        if len(parts) > 1:
            self._table = np.concatenate([part.table for part in parts])
            self.empty = np.concatenate([part.empty for part in parts])
            self.regulators = np.concatenate([part.regulators for part in parts])
            self._table[:, PART] = np.repeat(np.arange(len(parts)), [len(p.table) for p in parts])
            offsets = np.cumsum([0] + [len(part.empty) for part in parts], dtype=np.int32)
            self._table[:, VARIABLE] += offsets[self._table[:, PART]]
        self.n_variables, self.n_choices = len(self.empty), len(self._table)
        #: The number of candidates.
        self.size = math.prod(part.size for part in parts)
        #: The most choices that a candidate can hold.
        self.depth = sum(part.depth for part in parts)

    @classmethod
    def of(
        cls,
        genes: Iterable[tuple[int, Candidates, tuple[int, ...]]],
        values: tuple[int, ...],
        names: Sequence[str] = (),
    ) -> Space:
        """From each gene's (index, candidates, variants), and the values of a present edge."""
        targets, parts, n_variables = [], [], 0
        for target, candidates, variants in genes:
            targets.append(target)
            parts.append(make_part(candidates, variants, values))
            n_variables += len(parts[-1].empty)
            if n_variables > MAX_VARIABLES:
                raise PairingError(
                    f"A search over whole networks takes up to {MAX_VARIABLES:,} unknown edges. "
                    "Narrow them with a prior, or use a scorer that splits by gene, such as bayes."
                )
        return cls(targets, parts, names)

    def __repr__(self) -> str:
        size = f"{self.size:,}" if self.size < 10**15 else f"{Decimal(self.size):.2e}"
        return f"{size} candidates on {self.n_variables:,} variables"

    def split(self) -> list[Space]:
        """A space for each gene. Their variables, end to end, are those of this space."""
        pairs = zip(self.genes, self._parts, strict=True)
        return [Space([gene], [part], self.names) for gene, part in pairs]

    # Variables and vectors

    @cached_property
    def targets(self) -> Ints:
        """Each variable's target gene. A gene's variables are consecutive."""
        return np.repeat(self.genes, [len(part.empty) for part in self._parts])

    @cached_property
    def optional(self) -> Bools:
        """Which variables are edges that may be absent. These count against the cap."""
        return np.asarray(self.choice_adds[self._starts[:-1]])

    @cached_property
    def values(self) -> list[tuple[int, ...]]:
        """The values that each variable may take, its value in `empty` first."""
        others, starts = self.choice_values.tolist(), self._starts.tolist()
        return [(v, *others[starts[i] : starts[i + 1]]) for i, v in enumerate(self.empty.tolist())]

    def sample(self, rng: np.random.Generator, n: int = 1) -> Values:
        """(n, variables): each variable drawn uniformly, then repaired to fit the cap."""
        pick = rng.integers(np.diff(self._starts) + 1, size=(n, self.n_variables))
        drawn = np.where(pick, self.choice_values[self._starts[:-1] + pick - 1], self.empty)
        return self.repair(drawn, rng)

    def repair(self, candidates: ArrayLike, rng: np.random.Generator) -> Values:
        """A copy of (n, variables) candidates, less random edges of any gene over its cap."""
        repaired = np.array(candidates, np.int8, ndmin=2)
        for columns, room in self._capped:
            block = repaired[:, columns]
            if np.count_nonzero(block, axis=1).max(initial=0) > room:
                order = np.argsort(rng.random(block.shape) + (block == 0), axis=1)
                np.put_along_axis(block, order[:, room:], 0, axis=1)
        return repaired

    def neighbours(self, candidate: ArrayLike) -> Values:
        """The candidates that differ from this one in one variable."""
        current = np.asarray(candidate, np.int8)
        reset = np.flatnonzero(current != self.empty)
        allowed = self.choice_values != current[self.choice_variables]
        for columns, room in self._capped:
            if np.count_nonzero(current[columns]) >= room:
                choices = slice(self._starts[columns.start], self._starts[columns.stop])
                allowed[choices] &= current[self.choice_variables[choices]] != 0
        variables = np.concatenate([reset, self.choice_variables[allowed]])
        found = np.tile(current, (len(variables), 1))
        found[np.arange(len(found)), variables] = np.concatenate(
            [self.empty[reset], self.choice_values[allowed]]
        )
        return found

    @cached_property
    def _starts(self) -> Ints:
        return np.searchsorted(self.choice_variables, np.arange(self.n_variables + 1))

    @cached_property
    def _capped(self) -> list[tuple[slice, int]]:
        """The optional edges and the room of each gene that could break its cap."""
        found, first = [], 0
        for part in self._parts:
            n_optional = int(self.optional[first : first + len(part.empty)].sum())
            if n_optional > part.room:
                found.append((slice(first, first + n_optional), part.room))
            first += len(part.empty)
        return found

    # Choices

    @property
    def choice_variables(self) -> Ints:
        return self._table[:, VARIABLE]

    @property
    def choice_values(self) -> Ints:
        return self._table[:, VALUE]

    @cached_property
    def choice_adds(self) -> Bools:
        """Which choices add an edge."""
        return np.asarray(self._table[:, SLOT] == ADDS)

    @cached_property
    def blocks(self) -> list[range]:
        """The choice numbers of each gene that has any."""
        ends = accumulate((len(part.table) for part in self._parts), initial=0)
        return [range(first, end) for first, end in pairwise(ends) if first < end]

    def to_choices(self, candidates: ArrayLike) -> Ints:
        """Vectors as rows of choices. Refuses one that is not in the space."""
        given = np.atleast_2d(candidates)
        vectors = np.array(given, np.int8, order="C")
        if vectors.shape[1:] != (self.n_variables,) or (vectors != given).any():
            raise GrnoptError(f"A candidate must be {self.n_variables} of the space's values.")
        rows, outside = kernels.sparsen(vectors, self.empty, self._starts, self._table, self._room)
        if outside >= 0:
            raise GrnoptError(
                "The searcher left the space: a candidate breaks the cap or has a value that its "
                "variable cannot take. Draw from space.values and call space.repair."
            )
        return rows

    def to_candidates(self, choices: Ints) -> Values:
        """Rows of choices as vectors."""
        vectors = np.tile(self.empty, (len(choices), 1))
        row, column = np.nonzero(choices >= 0)
        made = choices[row, column]
        vectors[row, self.choice_variables[made]] = self.choice_values[made]
        return vectors

    @staticmethod
    def rows(sets: Iterable[Iterable[int]]) -> Ints:
        """Collections of choices as padded rows."""
        lists = [list(choices) for choices in sets]
        width = max(map(len, lists), default=0)
        return np.array([row + [-1] * (width - len(row)) for row in lists], np.int32, ndmin=2)

    def choices_of(self, sets: Iterable[Iterable[int]]) -> Ints:
        """Sets of regulators as rows of choices, in one gene's space without signs."""
        required = self._parts[0].required[:, 0].tolist()
        optional = ([gene for gene in regulators if gene not in required] for regulators in sets)
        return self.rows(self.regulators.searchsorted(genes).tolist() for genes in optional)

    def extend(
        self, bases: Ints, among: range | None = None, later: bool = False, itself: bool = False
    ) -> Extensions:
        """Each base with each further choice that fits, `among` these if given.

        With `later`, only the choices after a base's last. With `itself`, also each base as it
        is, for which `added` is the number just before the range.
        """
        among = range(self.n_choices) if among is None else among
        rows = np.empty((len(bases) * (len(among) + 1), bases.shape[1] + 1), np.int32)
        origins = np.empty((2, len(rows)), np.int32)
        n = kernels.extend(
            bases, self._table, self._room, among.start, among.stop, later, itself, rows, origins
        )
        return Extensions(rows[:n], origins[0, :n], origins[1, :n])

    def enumerate(self, depth: int | None = None) -> Iterator[Ints]:
        """Every candidate of up to `depth` choices once, as blocks of rows."""
        limit = self.depth if depth is None else min(depth, self.depth)
        stride = max(_ROWS_AT_ONCE // max(self.n_choices, 1), 1)

        def below(bases: Ints) -> Iterator[Ints]:
            if len(bases):
                yield bases
            if bases.shape[1] < limit:
                for i in range(0, len(bases), stride):
                    yield from below(self.extend(bases[i : i + stride], later=True).choices)

        return below(self.rows([()]))

    def keys(self, choices: Ints) -> list[int]:
        """A number for each row that is the same for the same candidate."""
        hashes = self._hashes(choices)
        return list((hashes.sum(axis=1) if len(self._parts) > 1 else hashes.ravel()).tolist())

    def _hashes(self, choices: Ints) -> kernels.Keys:
        hashes = np.empty((len(choices), len(self._parts)), np.uint64)
        kernels.keys(choices, self._table, hashes)
        return hashes

    # What scorers are given

    def sets(self, choices: Ints, part: int = 0) -> Sets:
        """Rows that hold the choices of one gene, as its wirings."""
        own = self._parts[part]
        n, width = len(choices), len(own.required) + choices.shape[1]
        edges = np.empty((n, width), np.int32), np.empty((n, width), np.int8)
        sets = Sets(*edges, np.empty(n, np.int8), np.empty(n, np.int32))
        kernels.decode(choices, self._table, own.required, own.variant, *sets)
        if own.depth > own.room:
            kernels.amend(choices, self._table, *sets)
        return sets.rows(slice(None)) if choices.shape[1] > own.room else sets

    def batch(self, choices: Ints) -> Batch:
        """Rows of choices as whole networks."""
        n_parts, hashes = len(self._parts), self._hashes(choices)
        if len(choices) == 1:
            distinct, first, index = hashes[0], np.arange(n_parts), np.arange(n_parts)
        else:
            distinct, first, index = np.unique(hashes, return_index=True, return_inverse=True)
        wirings = []
        for key, place in zip(distinct.tolist(), first.tolist(), strict=True):
            if key not in self._wirings:
                row, part = choices[place // n_parts], place % n_parts
                own = row[(row >= 0) & (self._table[row, PART] == part)] if len(row) else row
                self._wirings[key] = self.sets(own[None], part).wirings(self.genes[part])[0]
            wirings.append(self._wirings[key])
        if len(self._wirings) > 100_000:
            self._wirings.clear()
        return Batch(wirings, index.reshape(hashes.shape))

    def wirings(self, choices: Iterable[int]) -> Sequence[Wiring]:
        """One candidate's wiring for each of `genes`."""
        return self.networks([choices])[0]

    def networks(self, candidates: Sequence[Iterable[int]]) -> list[Sequence[Wiring]]:
        """`wirings` for each of several candidates."""
        if len(self.genes) == 1:
            return [[own] for own in self.sets(self.rows(candidates)).wirings(self.genes[0])]
        return [self.batch(self.rows([choices])).wirings for choices in candidates]
