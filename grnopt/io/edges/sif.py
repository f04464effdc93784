"""Cytoscape's `source relation target ...`, with CellNOpt's gates."""

import re
from collections.abc import Sequence

import pandas as pd

from grnopt._base.errors import GrnoptError, warn

from .cells import meaning


def sif_edges(rows: dict[int, Sequence[str]], source: str) -> pd.DataFrame:
    """The edges, with the lone genes in `attrs`. Any relation but a sign leaves the sign open."""
    edges, lone = [], []
    for row, cells in _without_title(rows, source).items():
        if len(cells) == 2:
            raise GrnoptError(
                f"{source}, row {row}: a SIF line is a gene alone, or regulator, relation and "
                "target. Add the one that is missing."
            )
        lone += [cells[0]] * (len(cells) == 1)
        edges += [(row, cells[0], end, cells[1]) for end in cells[2:] if end]
    # A gate passes each of its inputs on to each of its targets.
    if all(sign in ("1", "-1", "+1", "+", "-") for *_, sign in edges):
        inner = {edge[1] for edge in edges} & {edge[2] for edge in edges}
        for gate in sorted(filter(re.compile(r"and_?\d+", re.IGNORECASE).fullmatch, inner)):
            edges = [edge for edge in edges if gate not in edge[1:3]] + [
                (row, regulator, target, "1" if ("-" in first) == ("-" in second) else "-1")
                for row, regulator, _, first in (edge for edge in edges if edge[2] == gate)
                for _, _, target, second in (edge for edge in edges if edge[1] == gate)
            ]
    table = pd.DataFrame(edges, columns=["row", "regulator", "target", "mode"]).set_index("row")
    table["mode"] = [cell if meaning(cell) else "" for cell in table["mode"]]
    table.attrs = {"genes": tuple(lone), "literal": True}  # SIF has its own way to list targets
    return table


def _without_title(rows: dict[int, Sequence[str]], source: str) -> dict[int, Sequence[str]]:
    """Less a first line of words that the others do not use, or such as `Targets of lexA`."""
    lines = [row for row, cells in rows.items() if cells[1:]]
    if not lines[1:]:
        return rows
    first, relation, *ends = rows[lines[0]]
    used = {cell for row in lines[1:] for cell in rows[row]}
    linked = ends and used.issuperset(ends) and relation not in ("of", "for", "from", "in")
    if linked or meaning(relation) or used & {first, relation}:
        return rows
    warn(f"{source}, row {lines[0]} is left out as a title. If it is an edge, move it down.")
    return {row: cells for row, cells in rows.items() if row != lines[0]}
