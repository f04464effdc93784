"""The attractors under updates of one gene at a time, through biodivine-aeon."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from typing import TYPE_CHECKING

import numpy as np

from grnopt._base.arrays import Bits
from grnopt._base.errors import GrnoptError

from .attractors import Attractor, Outline, single_clamp
from .basins import MAX_CYCLES
from .logic import expression
from .rule import Rule
from .simulation import AnyClamps, held_genes

if TYPE_CHECKING:
    from biodivine_aeon import ColoredVertexSet, VertexModel

MAX_GENES = 500
MAX_NODES = 10_000  # in the decision diagram of a set of states; the time grows with it
MAX_FIXED_POINTS = MAX_CYCLES
MAX_COMPLEX = 1 << 12  # each takes a search of its own
MAX_LISTED_STATES = 1 << 18  # of all the complex attractors together
_CURE = "Hold its inputs with clamps=."


def asynchronous_attractors(rules: Mapping[str, Rule], clamps: AnyClamps) -> list[Attractor]:
    """The sets of states that no update leaves and in which each state leads to every other."""
    if len(genes := tuple(rules)) > MAX_GENES:
        raise GrnoptError(
            f"Asynchronous attractors are found for up to {MAX_GENES:,} genes, not {len(genes):,}."
        )
    with _in_our_words():
        fixed, others = _search(rules, held_genes(single_clamp(clamps), genes))
    found = [Attractor(genes, state[None]) for state in _sorted(fixed.vertices(), len(genes))]
    room, outlines = MAX_LISTED_STATES, [(_outline(one, genes), one) for one in others]
    for outline, one in sorted(outlines, key=lambda pair: pair[0]):
        room -= outline.size
        states = _sorted(one.vertices(), len(genes)) if room >= 0 else outline
        found.append(Attractor(genes, states))
    return found


@contextmanager
def _in_our_words() -> Iterator[None]:
    """AEON reports a limit and Ctrl-C by errors of its own, some of which cannot be imported."""
    try:
        yield
    except Exception as error:
        if (kind := type(error).__name__) == "CancelledError":
            raise KeyboardInterrupt from None
        if kind not in ("BddSizeLimitExceededError", "InterruptedError"):
            raise
        raise GrnoptError(
            "The network is too tangled for its asynchronous attractors to be found: a set of its "
            f"states takes over {MAX_NODES:,} nodes to describe. Hold some genes with clamps=."
        ) from None


def _search(
    rules: Mapping[str, Rule], held: Mapping[int, int]
) -> tuple[ColoredVertexSet, list[ColoredVertexSet]]:
    """All fixed points in one set, and a set for each complex attractor."""
    try:
        import biodivine_aeon as aeon
    except ImportError:
        raise GrnoptError(
            "Asynchronous attractors need biodivine-aeon: pip install 'grnopt[asynchronous]'."
        ) from None
    graph = aeon.AsynchronousGraph(aeon.BooleanNetwork.from_bnet(_bnet(rules, held)))
    limited = aeon.FixedPointsConfig(graph, bdd_size_limit=MAX_NODES)
    fixed = aeon.FixedPointsComp.with_config(limited).symbolic()
    if (n_fixed := fixed.cardinality()) > MAX_FIXED_POINTS:
        raise GrnoptError(
            f"The network has {n_fixed:,} fixed points, and at most {MAX_FIXED_POINTS:,} are "
            f"listed. {_CURE}"
        )
    # Every attractor lies where constants and clamps have had all their effects, and a complex
    # one lies where no fixed point can be reached.
    settled = graph.mk_subspace(aeon.Percolation.percolate_subspace(graph, dict[str, bool]()))
    graph = graph.restrict(settled)
    basins = aeon.Reachability.backward_superset(
        {"graph": graph, "max_symbolic_size": MAX_NODES}, fixed
    )
    others = aeon.Attractors.attractors(
        {"graph": graph, "max_symbolic_size": MAX_NODES, "solution_count": MAX_COMPLEX + 1},
        settled.minus(basins),
    )
    if len(others) > MAX_COMPLEX:
        raise GrnoptError(f"The network has more than {MAX_COMPLEX:,} complex attractors. {_CURE}")
    return fixed, others


def _bnet(rules: Mapping[str, Rule], held: Mapping[int, int]) -> str:
    """AEON sorts genes by name and takes only identifiers, so they go by their numbers."""
    ids = {gene: f"g{i:09}" for i, gene in enumerate(rules)}
    formulas = (
        held[i] if i in held else expression(rule.table, [ids[r] for r in rule.regulators])
        for i, rule in enumerate(rules.values())
    )
    return "\n".join(f"{id_}, {f}" for id_, f in zip(ids.values(), formulas, strict=True))


def _outline(attractor: ColoredVertexSet, genes: tuple[str, ...]) -> Outline:
    steady = attractor.vertices().enclosing_subspace() or {}
    values = sorted((int(gene), int(value)) for gene, value in steady.items())
    first = attractor.vertices().pick_singleton()
    return Outline(attractor.cardinality(), _sorted(first, len(genes)).tobytes(), tuple(values))


def _sorted(states: Iterable[VertexModel], n_genes: int) -> Bits:
    """A row for each state, in dictionary order."""
    raw = b"".join(sorted(bytes(state.values()) for state in states))
    return np.frombuffer(raw, np.uint8).reshape(-1, n_genes).copy()
