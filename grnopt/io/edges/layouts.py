"""The layouts of a file of edges: a table with or without a header, SIF, or a list of genes."""

from itertools import dropwhile
from pathlib import PurePath
from statistics import median_high
from typing import NamedTuple

import pandas as pd

from grnopt._base.errors import GrnoptError
from grnopt._base.files import unguard
from grnopt.io.series.labels import GENE
from grnopt.io.tables.names import heading, warn_of_dates
from grnopt.io.tables.numbers import number
from grnopt.io.tables.table import Table

from .columns import HEADINGS, SIGNS, meaning, roles

Rows = dict[int, list[str]]

_MAX_TITLE_ROWS = 50
_LIST_HEADINGS = GENE | {*HEADINGS["regulator"].split(), "tfs", "transcriptionfactors"} - {"gene1"}


class EdgeFile(NamedTuple):
    """The edges, indexed by row number, or None for a mere list; and the genes that stand alone."""

    edges: pd.DataFrame | None
    lone: list[str]


def read_edge_file(table: Table) -> EdgeFile:
    """The file's rows, as text under their own headings or under 0, 1, 2 if they have none."""
    rows = {number: table.cells(i) for i, number in enumerate(table.rows)}
    if margin := min((_indent(cells) for cells in rows.values() if len(cells) > 1), default=0):
        rows = {number: cells[margin:] or cells for number, cells in rows.items()}
    top = next((n for n in list(rows)[:_MAX_TITLE_ROWS] if _is_header(n, rows)), None)
    header = [] if top is None else rows[top]
    rows = {
        number: cells
        for number, cells in rows.items()
        if number > (top or 0) and cells and cells != header and not _is_comment(cells)
    }
    if header:
        found = EdgeFile(_frame(_without_notes(rows), header, table.source), [])
    elif not rows:
        raise GrnoptError(f"{table.source} is empty. Give it a row for each edge.")
    elif _is_sif(table, rows):
        found = _sif(rows, table.source)
    elif (names := _as_list(table, rows)) is not None:
        found = EdgeFile(None, names)
    else:
        rows = _without_notes(_without_title(rows))
        found = EdgeFile(_frame(rows, list(range(max(map(len, rows.values())))), table.source), [])
    warn_of_dates(found.lone, table.source)
    return found


def _indent(cells: list[str]) -> int:
    return next((j for j, cell in enumerate(cells) if cell), 0)


def _is_comment(cells: list[str]) -> bool:
    return cells[0].startswith("#") and (len(cells) == 1 or not cells[0][1:2].isdigit())


def _is_sign(cell: str) -> bool:
    return cell.casefold() in SIGNS or number(cell) is not None


def _is_header(number: int, rows: Rows) -> bool:
    """Genes may be called Gene1 and Gene2: then a sign follows, or they come again."""
    cells = rows[number]
    found = roles(cells)
    both = {"regulator", "target"} <= found.keys()
    if both and len(found) > 2:
        return True
    if len(cells) < 2 or not found or any(map(_is_sign, cells)):
        return False
    again = any(cells[0] in other or cells[1] in other for other in rows.values() if other != cells)
    return not again and (len(found) > 1 or (number == min(rows) and not _is_prose(cells)))


def _without_title(rows: Rows) -> Rows:
    """Less the prose above the first edge: it is narrower than the edges, or set apart."""
    usual = median_high(map(len, rows.values()))

    def is_title(row: int, cells: list[str]) -> bool:
        odd = len(cells) < usual or row + 1 not in rows
        return len(cells) == 1 or (odd and _is_prose(cells))

    return dict(dropwhile(lambda item: is_title(*item), rows.items())) or rows


def _without_notes(rows: Rows) -> Rows:
    """Less the prose under the last edge."""
    kept = dict(rows)
    while kept and len(cells := kept[next(reversed(kept))]) == 1 and _is_prose(cells):
        kept.popitem()
    return kept


def _is_prose(cells: list[str]) -> bool:
    wordy = any(" " in cell or cell.endswith(":") for cell in cells)
    return wordy and not any(map(_is_sign, cells[2:]))


def _frame(rows: Rows, header: list[str] | list[int], source: str) -> pd.DataFrame:
    counted = all(cells[0] == str(i + 1) for i, cells in enumerate(rows.values()))
    if counted and any(len(cells) == len(header) + 1 for cells in rows.values()):
        rows = {row: cells[1:] for row, cells in rows.items()}  # R's row names
    for row, cells in rows.items():
        if len(cells) > len(header):
            raise GrnoptError(
                f"{source}, row {row} has {len(cells)} cells, but the header has {len(header)}. "
                "Put in quotes any cell that holds the separator."
            )
    padded = [[*map(unguard, cells), *[""] * (len(header) - len(cells))] for cells in rows.values()]
    return pd.DataFrame(padded, index=list(rows), columns=header, dtype=object)


def _is_sif(table: Table, rows: Rows) -> bool:
    edges = [cells for cells in rows.values() if len(cells) > 2]
    if ".sif" in PurePath(table.source.lower()).suffixes:
        return True
    between = all(cells[1].casefold() in SIGNS or cells[1] in ("1", "-1") for cells in edges)
    return bool(edges) and between and not all(_is_sign(cells[2]) for cells in edges)


def _sif(rows: Rows, source: str) -> EdgeFile:
    """Cytoscape's `source relation target ...`. Any relation but a sign leaves the sign open."""
    edges, numbers, lone = [], [], []
    for row, cells in rows.items():
        if len(cells) == 2:
            raise GrnoptError(
                f"{source}, row {row}: a SIF line is a gene alone, or regulator, relation and "
                "target. Add the one that is missing."
            )
        if len(cells) == 1:
            lone.append(unguard(cells[0]))
        for target in filter(None, cells[2:]):
            sign = cells[1] if meaning(cells[1]) else "+-"
            edges.append((unguard(cells[0]), unguard(target), sign))
            numbers.append(row)
    columns = ["regulator", "target", "mode"]
    return EdgeFile(pd.DataFrame(edges, index=numbers, columns=columns, dtype=object), lone)


def _as_list(table: Table, rows: Rows) -> list[str] | None:
    """The names, if the file holds one a line or all on one line."""
    lines = list(rows.values())
    if len(lines) == 1 and len(lines[0]) > 2 and not any(map(_is_sign, lines[0][1:3])):
        return list(map(unguard, filter(None, lines[0])))
    several = [cells for cells in lines if len(cells) > 1]
    if several and table.separator not in ", ":
        return None
    if 2 * len(several) > len(lines) or any(_is_sign(c) for cells in several for c in cells[2:3]):
        return None
    # What looked like a separator is part of a name, as in ARG5,6.
    names = [unguard(table.separator.join(cells)) for cells in lines]
    top = next((i for i, name in enumerate(names[:5]) if heading(name) in _LIST_HEADINGS), -1)
    return names[top + 1 :]
