"""The layouts of a file of edges: a table with or without a header, SIF, or a list of genes."""

import re
from collections.abc import Sequence
from itertools import dropwhile
from pathlib import PurePath
from statistics import median_high

import numpy as np
import pandas as pd

from grnopt._base.arrays import Bools
from grnopt._base.errors import GrnoptError, listed
from grnopt._base.files import FilePath, unguard
from grnopt.io.series.labels import GENE
from grnopt.io.tables.names import heading
from grnopt.io.tables.numbers import number
from grnopt.io.tables.table import Table, read_table

from .cells import SIGNS, are_values, is_weight
from .columns import HEADINGS, PAIR, Named, named_columns, roles
from .matrices import AXES
from .sif import sif_edges

Cells = Sequence[str]
Rows = dict[int, Cells]

_TOP_ROWS = 200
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
    table = read_table(path, **reading)
    separator = reading["separator"] or _separator(table, sif)
    if separator != table.separator:
        table = read_table(path, **reading | {"separator": separator})
    every = _rows(table, _TOP_ROWS)  # the layout shows in these, and pandas reads the rest
    margin = min((_indent(cells) for cells in every.values() if cells[1:]), default=0)
    every = {n: cells if any(cells[:margin]) else cells[margin:] for n, cells in every.items()}
    named = set() if columns in AXES else set(map(heading, named_columns(columns).values()))
    top = next((n for n in every if _is_header(n, every, named - {"", "none"})), 0)
    top = 0 if sif and len(roles(every.get(top, []))) == 1 else top  # `Gene network` is a title
    header = every.get(top, [])
    table = table.take((table.places > top) & ~_comments(table, sif))
    if not (len(table) or header):
        raise GrnoptError(f"{path} is empty. Give it a row for each edge.")
    rows = {n: cells[margin:] or cells for n, cells in _rows(table, _TOP_ROWS).items()}
    if list(roles(header).items()) in ([], [("regulator", 0), ("target", 2), ("sign", 1)]) and (
        sif or (not header and columns is None and _is_sif(rows))
    ):
        return sif_edges({n: c[margin:] or c for n, c in _rows(table).items()}, str(path))
    if not header and _as_list(table, rows) is not None:
        return _as_list(table, _rows(table)) or []
    if not header:
        rows = _without_title(rows)
        first, top = rows[min(rows)], min(rows) - 1
        if columns in AXES or _is_matrix(list(rows.values())):
            header, top = first, top + 1
        elif any("RegulonDB" in "".join(cells) for n, cells in every.items() if n <= top):
            header = next((h for j, h in _REGULONDB.items() if first[j:] and first[j] in SIGNS), [])
            header = header and [*header, *["evidence"] * max(map(len, rows.values()))]
    width = max(map(len, [header, *rows.values()])) + 1  # one more, to see a row that is too long
    edges = _frame(table.take(table.places > top), header, range(margin, margin + width))
    if not header and columns is None and edges.shape[1] == 2 and _first_stands_apart(edges):
        raise GrnoptError(
            f"{path}, row {edges.index[0]}: {listed(edges.iloc[0])} may be headings, as no other "
            'row has them. If so, call them regulator and target. If not, say columns="1,2".'
        )
    return edges


def read_edge_table(path: FilePath, columns: Named, **reading: str | None) -> pd.DataFrame:
    """The same, for a file that must have edges."""
    if isinstance(edges := read_edge_file(path, columns, **reading), list):
        raise GrnoptError(f"{path} lists genes, not edges. Give each row a regulator and a target.")
    return edges


def _separator(table: Table, sif: bool) -> str:
    """Names such as ARG5,6 mislead a guess. SIF has tabs if there are any, else spaces."""
    lines = table.take(slice(None if sif else _TOP_ROWS)).lines
    tabs = [re.search(r"[^,;\s] *\t+ *[^,;\s]", line) for line in lines]  # not mere padding
    if (any if sif else all)(tabs) or (sif and all(line.endswith("\t") for line in lines)):
        return "\t"
    if sif and not any(re.match(r"[^# ][^ ]*[,;] *[^ ,;]+[,;]", line) for line in lines):
        return " "  # unless a spreadsheet has made it CSV
    return "," if lines[0].startswith("regulator,target,") else table.separator


def _indent(cells: Cells) -> int:
    return next((j for j, cell in enumerate(cells) if cell), 0)


def _rows(table: Table, most: int | None = None) -> Rows:
    return {int(row): table.cells(i) for i, row in enumerate(table.places[:most])}


def _comments(table: Table, sif: bool) -> Bools:
    """The rows that start with #. Quotes make it a name, and `#1` is one anyway."""
    found = table.starting("#") | table.starting('"#') | table.starting(" ")
    for i in np.flatnonzero(found).tolist():
        first, *others = table.cells(i) or [""]
        named = table.line(i).startswith('"') or first[1:2].isdigit()
        found[i] = first.startswith("#") and not (named and (sif or others))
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
    once = ~pd.Series(pairs.to_numpy().ravel()).duplicated(keep=False)
    apart = once.to_numpy()[::2] & once.to_numpy()[1::2]
    return bool(apart[0] and 10 * apart[1:].sum() < len(apart) - 1)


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


def _frame(table: Table, header: Cells, columns: range) -> pd.DataFrame:
    """The rows under the header, less its repeats, and less notes and totals under the last."""
    header = list(map(unguard, header))
    if not len(table):
        return pd.DataFrame(columns=header)
    frame = table.frame(columns)
    cells = frame.apply(lambda column: column.map(lambda c: unguard(c.strip()))).to_numpy(object)
    filled = cells != ""
    kept = filled.any(axis=1) & ((cells[:, : len(header)] != header).any(axis=1) | (not header))
    for i in range(len(cells) - 1, 0, -1):
        note = _is_prose(cells[i, :1].tolist()) and not filled[i, 1:].any()
        if kept[i] and not (note or (heading(cells[i, 0]) == "total" and not filled[i, 1])):
            break
        kept[i] = False
    cells, filled, rows = cells[kept], filled[kept], table.index[kept]
    width = len(np.trim_zeros(filled.any(axis=0), "b"))
    if header and width == len(header) + 1:
        counted = all(cell == str(i + 1) for i, cell in enumerate(cells[:, 0]))
        if counted or are_values(cells[:, 1:3].flat):
            header = ["", *header]  # R gives its row names no heading
    if header and width > len(header):
        i = int(filled[:, len(header) :].any(axis=1).argmax())
        raise GrnoptError(
            f"{table.source}, row {rows[i]} has {len(np.trim_zeros(filled[i], 'b'))} cells, but "
            f"the header has {len(header)}. Put in quotes any cell that holds the separator."
        )
    labels = pd.Index(header or range(1, width + 1))
    return pd.DataFrame(cells[:, : len(labels)], rows, labels, object)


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
