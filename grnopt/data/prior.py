"""What is known of the network before the data are seen."""

import math
from collections import Counter, defaultdict
from collections.abc import Hashable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import NamedTuple

import numpy as np
import pandas as pd

from grnopt._base.arrays import Bools, Floats, Ints, Values
from grnopt._base.checks import check_choice, check_count
from grnopt._base.errors import GrnoptError, listed, suggest, warn

MAX_REGULATORS = 20
DEFAULT_CAP = 6
_WEIGHTED_CAP = 10
_ALL_BUT_KNOWN = 0.999


class Belief(NamedTuple):
    """One row of a prior.

    `present` is None where it is to be inferred. `sign` is 0 where it is to be inferred.
    """

    regulator: str
    target: str
    present: bool | None
    sign: int = 0
    probability: float | None = None

    @property
    def likely(self) -> bool:
        """Whether the edge is known, or more probable than not."""
        return bool(self.present) or (self.probability or 0) > 0.5


@dataclass(frozen=True, eq=False)
class Candidates:
    """The genes that may regulate one target, in index order, and what is known of each.

    Attributes:
        regulators: gene indices.
        signs: +1 or -1 where known, else 0.
        required: whether the edge is known to be present.
        probabilities: the prior probability of the edge; NaN where none was given.
        cap: the most regulators that the target may have, the required ones included.
    """

    regulators: Ints
    signs: Values
    required: Bools
    probabilities: Floats
    cap: int


@dataclass(frozen=True, repr=False)
class Prior:
    """Limits on the network, and beliefs about single edges.

    Args:
        regulators: the only genes that may regulate; None allows all.
        max_regulators: the cap on a gene's in-degree. None means 6, or the number of regulators
            listed for that gene if that is larger.
        self_loops: whether a gene may regulate itself.
    """

    regulators: Iterable[str] | None = None
    max_regulators: int | None = None
    self_loops: bool = True
    beliefs: tuple[Belief, ...] = field(default=(), kw_only=True, repr=False)
    others: str = field(default="unknown", kw_only=True)

    def __post_init__(self) -> None:
        check_choice(self.others, "others", "unknown", "absent")
        if self.max_regulators is not None:
            object.__setattr__(
                self, "max_regulators", check_count(self.max_regulators, "max_regulators", 0)
            )
            if self.max_regulators > MAX_REGULATORS:
                raise GrnoptError(f"max_regulators can be at most {MAX_REGULATORS}.")
        check_choice(self.self_loops, "self_loops", True, False)
        object.__setattr__(self, "self_loops", bool(self.self_loops))
        if self.regulators is not None:
            object.__setattr__(self, "regulators", tuple(sorted(_names(self.regulators))))
        object.__setattr__(self, "beliefs", _distinct(self.beliefs))
        self._check_required()

    @classmethod
    def from_frame(
        cls,
        edges: pd.DataFrame,
        others: str = "unknown",
        *,
        regulators: Iterable[str] | None = None,
        max_regulators: int | None = None,
        self_loops: bool = True,
        genes: Iterable[str] | None = None,
        columns: Mapping[str, Hashable] | Sequence[Hashable] | None = None,
        weights: str | None = None,
        zero: str | None = None,
    ) -> Prior:
        """From columns regulator, target and sign, or their usual synonyms; or from a matrix in
        which columns regulate rows.

        A sign is + or 1, - or -1 (known), 0 (known absent), +- or empty (present, sign to be
        inferred), or ? (to be inferred). A `probability` makes its edge uncertain, except in
        `result.edges`, which are taken as known.

        Args:
            others: "absent" rules out the pairs that are not listed.
            genes: keep only what concerns these genes, and warn of the other names.
            columns: the regulator, target and sign columns, as a list or as a mapping such as
                ``{"sign": "effect"}``. For a matrix, what they are: "regulators" or "targets".
            weights: what numbers mean that might only rank the rows: "known" edges, unless
                they are 0, or "probabilities".
            zero: what a 0 means where the table leaves that open: "absent" or "represses".
        """
        from grnopt.io.edges.statements import statements

        limits = cls(regulators, max_regulators, self_loops, others=others)
        table = statements(edges, "The edge table", columns, weights, zero)
        return with_beliefs(limits, beliefs_in(table), genes)

    def to_frame(self) -> pd.DataFrame:
        """The beliefs, as `from_frame` takes them: regulator, target, sign, probability."""
        rows = [
            (regulator, target, _symbol(present, sign), math.nan if chance is None else chance)
            for regulator, target, present, sign, chance in self.beliefs
        ]
        return pd.DataFrame(rows, columns=["regulator", "target", "sign", "probability"])

    @cached_property
    def has_probabilities(self) -> bool:
        return bool(self.crowded) or any(belief.probability is not None for belief in self.beliefs)

    @cached_property
    def crowded(self) -> list[str]:
        """The targets with more known regulators than a rule can hold, as in large databases."""
        in_degrees = Counter(belief.target for belief in self.beliefs if belief.present)
        return sorted(target for target, n in in_degrees.items() if n > MAX_REGULATORS)

    def unmatched(self, genes: Iterable[str]) -> list[str]:
        """The names in the prior that are not among these genes."""
        return _unmatched(self.regulators, self.beliefs, genes)

    def restrict(self, genes: Iterable[str]) -> Prior:
        """The prior without what it says of other genes. A warning names those."""
        return with_beliefs(self, self.beliefs, genes)

    def __repr__(self) -> str:
        parts = [] if self.regulators is None else [f"regulators: {listed(self.regulators)}"]
        if self.max_regulators is not None:
            parts.append(f"max_regulators={self.max_regulators}")
        if not self.self_loops:
            parts.append("self_loops=False")
        kinds = Counter(belief.present for belief in self.beliefs)
        words = {True: "present", None: "uncertain", False: "absent"}
        if counts := [f"{kinds[kind]:,} {word}" for kind, word in words.items() if kinds[kind]]:
            parts.append(f"edges: {', '.join(counts)}")
        if self.beliefs or self.others == "absent":
            parts.append(f"other pairs {self.others}")
        return f"Prior({'; '.join(parts)})"

    def _check_required(self) -> None:
        allowed = None if self.regulators is None else set(self.regulators)
        cap = math.inf if self.max_regulators is None else self.max_regulators
        in_degree: dict[str, int] = defaultdict(int)
        for regulator, target, *_ in (belief for belief in self.beliefs if belief.present):
            in_degree[target] += 1
            if regulator == target and not self.self_loops:
                conflict = "self_loops=False"
            elif allowed is not None and regulator not in allowed:
                conflict = f"{regulator} is not among its regulators"
            elif in_degree[target] > cap:
                conflict = f"{target} may have at most {cap} regulators (max_regulators)"
            else:
                continue
            raise GrnoptError(
                f"The prior contradicts itself: it requires {regulator} -> {target}, but "
                f"{conflict}. Drop the edge, mark it ? or lift the limit."
            )

    def resolve(self, genes: Sequence[str], inputs: Sequence[str] = ()) -> ResolvedPrior:
        """The prior in terms of indices into these genes. Those that are `inputs` may regulate
        without being listed, and have no regulators."""
        index = {gene: i for i, gene in enumerate(genes)}
        if unknown := self.unmatched(genes):
            raise GrnoptError(
                f"The prior names genes that are not in the data: {listed(unknown)}. "
                f"{suggest(unknown[0], genes)} Rename them, or drop them with "
                "prior.restrict(data.genes)."
            )
        allowed = np.full(len(genes), self.regulators is None)
        allowed[[index[name] for name in (*(self.regulators or ()), *inputs)]] = True
        rows: dict[int, dict[int, Belief]] = defaultdict(dict)
        crowded = set(self.crowded)
        for belief in self.beliefs:
            if belief.present and belief.target in crowded:
                belief = belief._replace(present=None, probability=_ALL_BUT_KNOWN)
            if belief.target not in inputs:
                rows[index[belief.target]][index[belief.regulator]] = belief
            elif belief.present:
                raise GrnoptError(
                    f"The prior requires {belief.regulator} -> {belief.target}, but an input has "
                    "no regulators. Drop the edge."
                )
        return ResolvedPrior(self, allowed, dict(rows), {index[name] for name in inputs})


class ResolvedPrior:
    """Gives each target's candidates on demand, so that nothing is stored per gene pair."""

    def __init__(
        self, prior: Prior, allowed: Bools, rows: dict[int, dict[int, Belief]], inputs: set[int]
    ) -> None:
        self._prior, self._allowed, self._rows, self._inputs = prior, allowed, rows, inputs
        self._unlisted = allowed & (prior.others == "unknown")
        self._plain = self._build(-1)
        self._last = -1, self._plain  # a gene's search asks again and again

    def __getitem__(self, target: int) -> Candidates:
        no_loop = self._unlisted[target] and not self._prior.self_loops
        if no_loop or target in self._rows or target in self._inputs:
            gene, candidates = self._last
            if gene != target:
                self._last = _, candidates = target, self._build(target)
            return candidates
        return self._plain

    def required(self, target: int) -> list[tuple[int, int]]:
        """(regulator, sign) of the target's required edges, without building its candidates."""
        rows = self._rows.get(target)
        return (
            sorted((r, belief.sign) for r, belief in rows.items() if belief.present) if rows else []
        )

    def shape(self, target: int) -> Hashable:
        """Equal for two targets whose candidates differ only in which genes they are."""
        rows = self._rows.get(target, {}).items()
        kinds = (
            Counter(
                (
                    r == target,
                    self._allowed[r],
                    belief.present,
                    belief.sign,
                    belief.probability is None,
                )
                for r, belief in rows
            )
            if rows
            else {}
        )
        return self._unlisted[target], target in self._inputs, frozenset(kinds.items())

    def _build(self, target: int) -> Candidates:
        rows = self._rows.get(target, {})
        possible = self._unlisted & (target not in self._inputs)
        for regulator, belief in rows.items():
            possible[regulator] = self._allowed[regulator] and belief.present is not False
        if target >= 0 and not self._prior.self_loops:
            possible[target] = False
        regulators = np.flatnonzero(possible).astype(np.int32)
        signs = np.zeros(len(regulators), np.int8)
        required = np.zeros(len(regulators), bool)
        probabilities = np.full(len(regulators), np.nan)
        named = [regulator for regulator in rows if possible[regulator]]
        for regulator, i in zip(named, np.searchsorted(regulators, named), strict=True):
            _, _, required[i], signs[i], probabilities[i] = rows[regulator]
        cap = self._prior.max_regulators
        if cap is None:
            # A long list of probabilities would fill any cap, and tables double with each edge.
            firm = len(named) - int(np.isfinite(probabilities).sum())
            cap = min(max(DEFAULT_CAP, firm, min(len(named), _WEIGHTED_CAP)), MAX_REGULATORS)
        return Candidates(regulators, signs, required, probabilities, cap)


def beliefs_in(table: pd.DataFrame) -> tuple[Belief, ...]:
    """The rows that `statements` makes of an edge table."""
    present, chance = table["present"].to_numpy(), table["probability"].to_numpy()
    columns = (
        table["regulator"],
        table["target"],
        np.where(np.isnan(present), np.array(None), present == 1),
        table["sign"].fillna(0).astype(int),
        np.where(np.isnan(chance), np.array(None), chance),
    )
    return tuple(map(Belief._make, zip(*(column.tolist() for column in columns), strict=True)))


def with_beliefs(limits: Prior, beliefs: Sequence[Belief], genes: Iterable[str] | None) -> Prior:
    """These limits with these beliefs, less all that names a gene outside `genes`."""
    regulators = limits.regulators
    known = None if genes is None else _names(genes)
    if known is not None and (unknown := _unmatched(regulators, beliefs, known)):
        if len(unknown) == len(_unmatched(regulators, beliefs, ())):
            raise GrnoptError(
                f"None of the prior's genes is in the data: {listed(unknown)}. "
                f"{suggest(unknown[0], sorted(known))} Name the genes alike in both."
            )
        kept = [belief for belief in beliefs if known.issuperset(belief[:2])]
        folded = {gene.casefold() for gene in known}
        by_case = [name for name in unknown if name.casefold() in folded]
        warn(
            f"Dropped from the prior, since they are not in the data: {listed(unknown, 20)}"
            + f", with {len(beliefs) - len(kept):,} of its {len(beliefs):,} edges" * bool(beliefs)
            + f". Some differ only in letter case: {listed(by_case)}" * bool(by_case)
            + "."
        )
        beliefs, regulators = kept, None if regulators is None else known.intersection(regulators)
    return replace(limits, regulators=regulators, beliefs=tuple(beliefs))


def _names(genes: Iterable[str]) -> set[str]:
    if not isinstance(genes, Iterable):
        raise GrnoptError(f"Expected a list of gene names, not {type(genes).__name__}.")
    return {genes} if isinstance(genes, str) else set(map(str, genes))


def _unmatched(
    regulators: Iterable[str] | None, beliefs: Iterable[Belief], genes: Iterable[str]
) -> list[str]:
    named = {name for belief in beliefs for name in belief[:2]}
    return sorted(named.union(regulators or ()) - _names(genes))


def _symbol(present: bool | None, sign: int) -> str:
    if present is None:
        return ("?", "+?", "-?")[sign]
    return ("+-", "+", "-")[sign] if present else "0"


def _distinct(beliefs: Iterable[Belief]) -> tuple[Belief, ...]:
    """One belief for each pair. A row that gives the sign completes one that does not."""
    by_pair: dict[tuple[str, str], Belief] = {}
    for belief in beliefs:
        pair = belief.regulator, belief.target
        if (other := by_pair.setdefault(pair, belief)) is belief:
            continue
        if belief.sign * other.sign < 0 or belief._replace(sign=other.sign) != other:
            raise GrnoptError(
                f"The prior contradicts itself: it lists {belief.regulator} -> {belief.target} "
                "twice, differently. Keep one row."
            )
        by_pair[pair] = belief if belief.sign else other
    return tuple(by_pair[pair] for pair in sorted(by_pair))
