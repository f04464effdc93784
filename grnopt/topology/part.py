"""One gene's share of a search space."""

import math
from dataclasses import dataclass
from functools import lru_cache

import numpy as np

from grnopt._base.arrays import Ints, Values
from grnopt.data.prior import Candidates

from .choices import ADDS, VARIANT


@dataclass(frozen=True, eq=False)
class Part:
    """The variables of one gene: its optional edges, the open signs of its required edges, and
    its variant.

    Attributes:
        required: (edges, 2) regulator and sign of each required edge in the empty candidate.
        variant: the variant in the empty candidate.
        room: how many optional edges the gene may have at once.
        regulators, empty: for each variable, its regulator (-1 for the variant) and empty value.
        table: the choices, as `choices` describes them.
        size: the number of distinct wirings.
        depth: the most choices that a candidate can hold.
    """

    required: Ints
    variant: int
    room: int
    regulators: Ints
    empty: Values
    table: Ints
    size: int
    depth: int


def signs_allowed(values: tuple[int, ...], known: int) -> list[int]:
    """Which of a model's edge values a required edge may take, given its known sign or 0."""
    return [value or known for value in values if value * known >= 0] or [known]


@lru_cache(4)  # genes of which the prior says nothing share their candidates, and so their part
def make_part(candidates: Candidates, variants: tuple[int, ...], values: tuple[int, ...]) -> Part:
    edge_values = np.array(values)
    optional = ~candidates.required
    regulators, known = candidates.regulators[optional], candidates.signs[optional]
    variable, column = np.nonzero(known[:, None] * edge_values >= 0)
    value = edge_values[column]
    table = np.zeros((len(variable), 6), np.int32)
    table.T[:] = (
        variable,
        np.where(value, value, 1),
        0 * variable,
        regulators[variable],
        np.where(value, value, known[variable]),
        np.full(len(variable), ADDS),
    )

    required, open_variables = [], []
    for slot, i in enumerate(np.flatnonzero(candidates.required)):
        regulator, sign = int(candidates.regulators[i]), int(candidates.signs[i])
        allowed = signs_allowed(values, sign)
        required.append((regulator, allowed[0]))
        open_variables.append((regulator, slot, allowed))
    open_variables.append((-1, VARIANT, list(variants)))
    open_variables = [entry for entry in open_variables if len(entry[2]) > 1]
    more = [
        (len(regulators) + i, v, 0, regulator, v, slot)
        for i, (regulator, slot, allowed) in enumerate(open_variables)
        for v in allowed[1:]
    ]

    room = min(candidates.cap - len(required), len(regulators))
    n_subsets = _count_subsets(np.bincount(np.bincount(variable)).tolist(), room)
    return Part(
        required=np.array(required, np.int32).reshape(-1, 2),
        variant=variants[0],
        room=room,
        regulators=np.array([*regulators.tolist(), *(e[0] for e in open_variables)], np.int32),
        empty=np.array([0] * len(regulators) + [e[2][0] for e in open_variables], np.int8),
        table=np.concatenate([table, np.array(more, np.int32).reshape(-1, 6)]),
        size=n_subsets * math.prod(len(allowed) for *_, allowed in open_variables),
        depth=room + len(open_variables),
    )


def _count_subsets(edges_with: list[int], room: int) -> int:
    """The ways to set up to `room` edges, where `edges_with[v]` of them can take v values."""
    ways = [1] + [0] * room
    for n_values, n_edges in enumerate(edges_with):
        ways = [
            sum(ways[k - j] * math.comb(n_edges, j) * n_values**j for j in range(k + 1))
            for k in range(room + 1)
        ]
    return sum(ways)
