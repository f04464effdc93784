"""The layouts of a file of edges: a table with or without a header, SIF, or a list of genes."""

from collections.abc import Sequence
from itertools import dropwhile, islice
from pathlib import PurePath
from statistics import median_high
from typing import NamedTuple

import pandas as pd

from grnopt._base.errors import GrnoptError
from grnopt._base.files import FilePath, unguard
from grnopt.io.series.labels import GENE
from grnopt.io.tables.names import heading
from grnopt.io.tables.numbers import number
from grnopt.io.tables.table import Table, read_table

from .cells import SIGNS, are_values, is_weight
from .columns import HEADINGS, PAIR, Named, named_columns, roles
from .matrices import AXES
from .sif import read_sif, sif_edges

Cells = Sequence[str]
Rows = dict[int, Cells]

_TOP_ROWS = 100
_LIST_HEADINGS = GENE | set(HEADINGS["regulator"].split()) - {"gene1"}
# RegulonDB's older files have no header. By the place of the signs, these are their columns.
_REGULONDB = {
    2: ["TF", "regulatedName", "function"],
    4: ["ID", "TF", "ID", "regulatedName", "function"],
    5: ["ID", "TF", "regulatorGeneName", "ID", "regulatedName", "function"],
}


class EdgeFile(NamedTuple):
    """The edges, indexed by row number, or None for a mere list; and the genes that stand alone."""

    edges: pd.DataFrame | None
    lone: list[str]


def read_edge_file(
    path: FilePath, columns: Named, separator: str | None, sheet: str | None
) -> EdgeFile:
    """The file's rows, as text under their own headings or under 1, 2, 3 if they have none."""
    sif = ".sif" in PurePath(str(path).lower()).suffixes
    table = read_sif(path) if sif and not separator else None
    table = table or read_table(path, separator=separator, sheet=sheet)
    # Tuples, which the garbage collector stops walking: that halves the time of a large file.
    every: Rows = dict(
        zip(table.rows, map(tuple, map(table.cells, range(len(table)))), strict=True)
    )
    indents = [_indent(cells) for cells in islice(every.values(), _TOP_ROWS) if cells[1:]]
    if margin := min(indents, default=0):
        every = {n: cells if any(cells[:margin]) else cells[margin:] for n, cells in every.items()}
    named = set() if columns in AXES else set(map(heading, named_columns(columns).values()))
    top = next((n for n in islice(every, _TOP_ROWS) if _is_header(n, every, named)), 0)
    header = every.get(top, [])
    rows = {
        n: cells
        for (n, cells), line in zip(every.items(), table.lines, strict=True)
        if n > top and cells and cells != header
        if cells[0][:1] != "#" or not _is_comment(cells, line, sif)
    }
    if not (rows or header):
        raise GrnoptError(f"{path} is empty. Give it a row for each edge.")
    if list(roles(header).items()) in ([], [("regulator", 0), ("target", 2), ("sign", 1)]) and (
        sif or (not header and columns is None and _is_sif(rows))
    ):
        return EdgeFile(*sif_edges(rows, str(path)))
    if not header and (names := _as_list(table, rows)) is not None:
        return EdgeFile(None, names)
    rows = _without_notes(rows if header else _without_title(rows))
    if not header and (columns in AXES or _is_matrix(list(islice(rows.values(), _TOP_ROWS)))):
        header = rows.pop(min(rows))
    elif not header and "RegulonDB" in "".join(table.lines[: table.rows.index(min(rows))]):
        first = rows[min(rows)]
        header = next((h for j, h in _REGULONDB.items() if first[j:] and first[j] in SIGNS), [])
        rows = {n: cells[: len(header) or None] for n, cells in rows.items()}
    frame, guarded = _frame(rows, header, str(path)), any("'" in line for line in table.lines)
    return EdgeFile(frame.map(unguard, na_action="ignore") if guarded else frame, [])


def read_edge_table(
    path: FilePath, columns: Named, separator: str | None, sheet: str | None
) -> pd.DataFrame:
    """The same, for a file that must have edges."""
    edges, lone = read_edge_file(path, columns, separator, sheet)
    if edges is None:
        raise GrnoptError(f"{path} lists genes, not edges. Give each row a regulator and a target.")
    edges.attrs["genes"] = tuple(lone)
    return edges


def _indent(cells: Cells) -> int:
    return next((j for j, cell in enumerate(cells) if cell), 0)


def _is_comment(cells: Cells, line: str, sif: bool) -> bool:
    """Of a row that starts with #. Quotes make it a name, and `#1` is one anyway."""
    named = line.startswith('"') or cells[0][1:2].isdigit()
    return not (named and (sif or len(cells) > 1))


def _is_sign(cell: str) -> bool:
    return cell.casefold() in SIGNS or number(cell) is not None


def _is_header(number: int, rows: Rows, named: set[str]) -> bool:
    """Genes may be called Gene1 and Gene2: then a sign follows, or they come again."""
    cells = rows[number]
    found = roles(cells)
    if len(cells) > 1 and any(
        heading(cell) in named - {"", "none"} for cell in cells if not _is_sign(cell)
    ):
        return True
    if found.keys() > set(PAIR) or (len(found) > 1 and not cells[0]):
        return True
    if len(cells) < 2 or not found or any(map(_is_sign, cells)):
        return False
    again = any(cells[0] in other or cells[1] in other for other in rows.values() if other != cells)
    return not again and (len(found) > 1 or (number == min(rows) and not _is_prose(cells)))


def _is_matrix(lines: list[Cells]) -> bool:
    """Whether numbers and signs stand under a row of names. Numeric IDs need more to show it."""
    (corner, *names), body = lines[0], lines[1:]
    if corner and any(map(is_weight, names)):
        return False
    if not are_values(cell for cells in body for cell in cells[1:3]):
        return False
    wider = any(len(cells) > len(names) + 1 for cells in body)
    labelled = not corner or wider or heading(corner) in GENE or roles(corner.split("/"))
    return bool(labelled) or not names[-1].isdecimal() or names == [cells[0] for cells in body]


def _without_title(rows: Rows) -> Rows:
    """Less the prose above the first edge: it is narrower than the edges, or set apart."""
    usual = median_high(map(len, rows.values()))

    def is_title(row: int, cells: Cells) -> bool:
        odd = len(cells) < usual or row + 1 not in rows
        return len(cells) == 1 or (odd and _is_prose(cells))

    return dict(dropwhile(lambda item: is_title(*item), rows.items())) or rows


def _without_notes(rows: Rows) -> Rows:
    """Less the prose under the last edge."""
    while rows and len(cells := rows[next(reversed(rows))]) == 1 and _is_prose(cells):
        rows.popitem()
    return rows


def _is_prose(cells: Cells) -> bool:
    wordy = any(" " in cell or cell.endswith(":") for cell in cells)
    return wordy and not any(map(_is_sign, cells[2:]))


def _frame(rows: Rows, header: Cells, source: str) -> pd.DataFrame:
    lines = list(rows.values())
    width = max(map(len, lines), default=0)
    if header and width == len(header) + 1:
        counted = all(cells[0] == str(i + 1) for i, cells in enumerate(lines))
        if counted or are_values(cell for cells in lines for cell in cells[1:3]):
            header = ("", *header)  # R gives its row names no heading
    if header and width > len(header):
        row = next(row for row, cells in rows.items() if len(cells) > len(header))
        raise GrnoptError(
            f"{source}, row {row} has {len(rows[row])} cells, but the header has {len(header)}. "
            "Put in quotes any cell that holds the separator."
        )
    frame = pd.DataFrame(lines, pd.Index(list(rows), name="row"), dtype=object)
    labels = pd.Index(list(map(unguard, header)) or range(1, width + 1))
    return frame.reindex(columns=range(len(labels))).set_axis(labels, axis=1)


def _is_sif(rows: Rows) -> bool:
    edges = [cells for cells in rows.values() if len(cells) > 2]
    between = all(cells[1].casefold() in SIGNS or cells[1] in ("1", "-1") for cells in edges)
    return bool(edges) and between and not all(_is_sign(cells[2]) for cells in edges)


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
