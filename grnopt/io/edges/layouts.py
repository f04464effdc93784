"""The layouts of a file of edges: a table with or without a header, SIF, or a list of genes."""

import re
from collections.abc import Sequence
from itertools import dropwhile
from pathlib import PurePath
from statistics import median_high

import numpy as np
import pandas as pd

from grnopt._base.arrays import Bools
from grnopt._base.errors import GrnoptError, listed, warn
from grnopt._base.files import FilePath
from grnopt.io.series.labels import GENE
from grnopt.io.tables.names import heading
from grnopt.io.tables.numbers import number
from grnopt.io.tables.table import Table, read_table
from grnopt.io.tables.text import find_separator

from .cells import SIGNS, are_values, is_weight
from .columns import HEADINGS, PAIR, Named, named_columns, roles
from .matrices import AXES
from .sif import sif_edges

Cells = Sequence[str]
Rows = dict[int, Cells]

_TOP_ROWS = 200
_TAB = re.compile(r"[^,;\s] *\t+ *[^,;\s]")  # not mere padding
_LIST_HEADINGS = GENE | set(HEADINGS["regulator"].split()) - {"gene1"}
# RegulonDB's older files have no header. By the place of the signs, these are their columns.
_REGULONDB = {
    2: ["TF", "regulatedName", "function"],
    4: ["ID", "TF", "ID", "regulatedName", "function"],
    5: ["ID", "TF", "regulatorGeneName", "ID", "regulatedName", "function"],
}


def read_edge_file(
    path: FilePath, columns: Named, **reading: str | None
) -> pd.DataFrame | list[str]:
    """The rows as text, under their own headings or under 1, 2, 3; or a mere list of genes."""
    sif = ".sif" in PurePath(str(path).lower()).suffixes
    guess = _sif_separator if sif else _separator
    table = read_table(path, guess, **reading).without_margin()
    every = _rows(table, _TOP_ROWS)
    named = set() if columns in AXES else set(map(heading, named_columns(columns).values()))
    top = next((n for n in every if _is_header(n, every, named - {"", "none"})), 0)
    top = 0 if sif and len(roles(every.get(top, []))) == 1 else top  # `Gene network` is a title
    header = every.get(top, [])
    table = table.take((table.places > top) & ~_comments(table, sif))
    if not (len(table) or header):
        raise GrnoptError(f"{path} is empty. Give it a row for each edge.")
    rows = _rows(table, _TOP_ROWS)
    if list(roles(header).items()) in ([], [("regulator", 0), ("target", 2), ("sign", 1)]) and (
        sif or (not header and columns is None and _is_sif(rows))
    ):
        return sif_edges(_rows(table), str(path))
    if not header and (genes := _as_list(table)) is not None:
        return genes
    if not header:
        rows = _without_title(rows)
        first, top = rows[min(rows)], min(rows) - 1
        if columns in AXES or _is_matrix(list(rows.values())):
            header, top = first, top + 1
        elif any("RegulonDB" in "".join(cells) for n, cells in every.items() if n <= top):
            header = next((h for j, h in _REGULONDB.items() if first[j:] and first[j] in SIGNS), [])
            header = header and [*header, *["evidence"] * table.lengths.max()]
    edges = _frame(table.take(table.places > top), list(header))
    if not header and columns is None and edges.shape[1] == 2 and _first_stands_apart(edges):
        raise GrnoptError(
            f"{path}, row {edges.index[0]}: {listed(edges.iloc[0])} may be headings, as no other "
            'row has them. If so, call them regulator and target. If not, say columns="1,2".'
        )
    if not header and columns is None and _seems_reversed(edges):
        warn(
            f"{path} has no header, and is read with more regulators than targets, which is rare. "
            'Say which comes first: columns="1,2" for the regulator, or columns="2,1".'
        )
    return edges


def read_edge_table(path: FilePath, columns: Named, **reading: str | None) -> pd.DataFrame:
    """The same, for a file that must have edges."""
    if isinstance(edges := read_edge_file(path, columns, **reading), list):
        raise GrnoptError(f"{path} lists genes, not edges. Give each row a regulator and a target.")
    return edges


def _separator(text: str) -> str:
    """Names such as ARG5,6 mislead a guess, so tabs in every row settle it."""
    lines = list(filter(str.strip, text[:100_000].splitlines()))[:_TOP_ROWS]
    if all(map(_TAB.search, lines)):
        return "\t"
    return "," if text.startswith("regulator,target,") else find_separator(text)


def _sif_separator(text: str) -> str:
    """Tabs if there are any, else spaces; unless a spreadsheet has made it CSV."""
    if _TAB.search(text) or all(line.endswith("\t") for line in text.split("\n") if line):
        return "\t"
    return find_separator(text) if re.search(r"(?m)^[^#\s]\S*[,;] *[^\s,;]+[,;]", text) else " "


def _rows(table: Table, most: int | None = None) -> Rows:
    table = table.take(slice(most))
    return dict(zip(table.places.tolist(), table.rows(), strict=True))


def _comments(table: Table, sif: bool) -> Bools:
    """The rows that start with #. Quotes make it a name, and `#1` is one anyway."""
    found = table.starting("#")
    marked = table.take(found)
    named = marked.quoted | np.array([cell[1:2].isdigit() for cell in marked.column(0)], bool)
    found[found] = ~(named & (sif | (marked.lengths > 1)))
    return found


def _is_sign(cell: str) -> bool:
    return cell.casefold() in SIGNS or number(cell) is not None


def _is_header(number: int, rows: Rows, named: set[str]) -> bool:
    """Genes may be called Gene1 and Gene2: then a sign follows, or they come again."""
    cells = rows[number]
    found = roles(cells)
    if len(cells) > 1 and any(heading(cell) in named for cell in cells if not _is_sign(cell)):
        return True
    if found.keys() > set(PAIR) or (len(found) > 1 and not cells[0]):
        return True
    if len(cells) < 2 or not found or any(map(_is_sign, cells)):
        return False
    again = any(cells[0] in other or cells[1] in other for other in rows.values() if other != cells)
    return not again and (len(found) > 1 or (number == min(rows) and not _is_prose(cells)))


def _first_stands_apart(pairs: pd.DataFrame) -> bool:
    """Whether the first pair shares no gene with the others, though nearly all of those do."""
    apart = ~pd.concat([pairs[1], pairs[2]]).duplicated(keep=False).to_numpy().reshape(2, -1).any(0)
    return bool(apart[0] and 10 * apart[1:].sum() < len(apart) - 1)


def _seems_reversed(edges: pd.DataFrame) -> bool:
    """Whether the first column has ten genes or more, and twice as many as the second."""
    return edges.shape[1] > 1 and edges[1].nunique() >= max(10, 2 * edges[2].nunique())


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


def _is_prose(cells: Cells) -> bool:
    wordy = any(" " in cell or cell.endswith(":") for cell in cells)
    return wordy and not any(map(_is_sign, cells[2:]))


def _frame(table: Table, header: list[str]) -> pd.DataFrame:
    """The rows under the header, less its repeats, and less notes and totals under the last."""
    table = table.take(~table.repeating(header)) if header else table
    while len(table) > 1:
        first, *others = table.cells(-1)
        note = _is_prose([first]) and not others
        if not (note or (heading(first) == "total" and not any(others[:1]))):
            break
        table = table.take(slice(-1))
    width = table.lengths.max(initial=0)
    if header and width == len(header) + 1:
        counted = table.column(0) == [str(i + 1) for i in range(len(table))]
        if counted or are_values(table.sample(1000).grid([1, 2]).flat):
            header = ["", *header]  # R gives its row names no heading
    labels = pd.Index(header or range(1, width + 1))
    table.check_width(len(labels))
    return table.frame(range(len(labels))).set_axis(labels, axis=1)


def _is_sif(rows: Rows) -> bool:
    edges = [cells for cells in rows.values() if len(cells) > 2]
    between = all(cells[1].casefold() in SIGNS or cells[1] in ("1", "-1") for cells in edges)
    return bool(edges) and between and not all(_is_sign(cells[2]) for cells in edges)


def _as_list(table: Table) -> list[str] | None:
    """The names, if the file holds one a line or all on one line."""
    if len(table) == 1 and len(cells := table.cells(0)) > 2 and not any(map(_is_sign, cells[1:3])):
        return list(filter(None, cells))
    several = table.take(table.lengths > 1)
    if len(several) and (table.separator not in ", " or 2 * len(several) > len(table)):
        return None
    if any(map(_is_sign, several.column(2))):
        return None
    # What looked like a separator is part of a name, as in ARG5,6.
    names = list(map(table.separator.join, table.rows()))
    top = next((i for i, name in enumerate(names[:5]) if heading(name) in _LIST_HEADINGS), -1)
    return names[top + 1 :]
