"""A delimited file or a sheet as rows of cells.

Rows stay unsplit lines until they are asked for, so that a block of numbers can go to NumPy's
parser without a Python string being made for each cell.
"""

from __future__ import annotations

import csv
import re
from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import repeat
from operator import contains
from typing import Any

import clevercsv
import numpy as np

from grnopt._base.arrays import Floats
from grnopt._base.checks import check_choice
from grnopt._base.errors import GrnoptError, warn
from grnopt._base.files import FilePath

from .names import heading
from .numbers import Notation, check_finite, is_missing, number, numbers
from .text import decode, read_bytes
from .workbook import sheet_lines

SEPARATORS = ["\t", ";", ",", " "]

_CHUNK_CELLS = 50_000
_TOTALS = {"total", "totals", "grandtotal", "sum", "mean", "average"}
_PADDING = re.compile(r"(?<=[\t;, ]) +| +(?=[\t;,])")
_SWAP_MARKS = str.maketrans(",.", ".,")


@dataclass(frozen=True)
class Table:
    """The rows that are not empty.

    Attributes:
        source: the file's name, for messages.
        rows: each line's row number in the file, from 1.
        separator: a space stands for any run of spaces.
        decimal: the decimal mark, if it is known.
    """

    source: str
    lines: Sequence[str]
    rows: Sequence[int]
    separator: str
    decimal: str | None = None

    def __len__(self) -> int:
        return len(self.lines)

    def take(self, indices: Iterable[int]) -> Table:
        """The table with only these lines."""
        indices = list(indices)
        lines, rows = [self.lines[i] for i in indices], [self.rows[i] for i in indices]
        return replace(self, lines=lines, rows=rows)

    def where(self, i: int) -> str:
        """File and row of line i."""
        return f"{self.source}, row {self.rows[i]}"

    def _split(self, line: str, most: int = -1) -> list[str]:
        if '"' not in line:
            return line.split(self.separator if self.separator != " " else None, most)
        if most >= 0 and self.separator != " ":
            quoted, quote, rest = line.rpartition('"')
            line = quoted + quote + self.separator.join(rest.split(self.separator, most)[:most])
        try:
            return next(csv.reader([line], delimiter=self.separator, skipinitialspace=True))
        except csv.Error as error:
            raise GrnoptError(f"{self.source}: {error}. Check its quotation marks.") from None

    def cells(self, i: int, most: int | None = None) -> list[str]:
        """Line i's cells, or its first `most`, without padding and without trailing empty ones."""
        cells = self._split(self.lines[i], -1 if most is None else most)[:most]
        cells = [cell.strip() for cell in cells]
        while cells and not cells[-1]:
            cells.pop()
        return cells

    def column(self, j: int) -> list[str]:
        """Cell j of every line."""
        # NumPy splits whole lines, and knows no padding before a quote.
        if len(self) > 1000 and len(self.lines[0]) < 100 and not self._holds(' "'):
            with suppress(ValueError):
                return list(map(str.strip, self._load(self.lines, [j], object)[:, 0].tolist()))
        starts = (self._split(line, j + 1) for line in self.lines)
        return [cells[j].strip() if j < len(cells) else "" for cells in starts]

    def _holds(self, text: str) -> bool:
        return any(map(contains, self.lines, repeat(text)))

    @cached_property
    def _quoted(self) -> bool:
        return self._holds('"')

    def widths(self) -> list[int]:
        """How many cells each line has, the empty ones included."""
        mark = self.separator
        if mark == " ":
            return [len(self._split(line)) for line in self.lines]
        if not self._quoted:
            return [line.count(mark) + 1 for line in self.lines]
        return [
            line.count(mark) + 1
            if mark not in line[: line.rfind('"') + 1]
            else len(self._split(line))
            for line in self.lines
        ]

    def sample(self, count: int) -> Table:
        """About this many lines, evenly spread."""
        return self.take(range(0, len(self), max(1, len(self) // count)))

    @cached_property
    def _some_cells(self) -> set[str]:
        sample = self.sample(30)
        return {cell for i in range(len(sample)) for cell in sample.cells(i, 30)}

    @cached_property
    def notation(self) -> Notation:
        """How the table writes its numbers."""
        if self.decimal:
            return Notation.stating(self.decimal)
        seen = Notation().seeing(self._some_cells)
        commas = self.separator == ";" and any(
            "," in cell and number(cell) is not None for cell in self._some_cells
        )
        if commas and "." not in seen.decimal and "," not in seen.thousands:
            return replace(seen, decimal=seen.decimal | {","})  # why else use semicolons?
        return seen

    def numbers(self, columns: Sequence[int], gene: Callable[[int, int], str]) -> Floats:
        """(lines, columns) values. `gene(i, k)` says whose cell line i has in `columns[k]`."""
        width = len(columns)

        def where(i: int, k: int) -> str:
            return f"{self.where(i)}, {gene(i, k)}"

        def closely(start: int, lines: Sequence[str]) -> Floats:
            padding = [""] * (max(columns) + 1)
            cells = [
                row[j] for line in lines for row in [self._split(line) + padding] for j in columns
            ]
            found = numbers(cells, lambda i: where(start + i // width, i % width), self.notation)
            return found.reshape(len(lines), width)

        values, size = np.empty((len(self), width)), max(1, _CHUNK_CELLS // width)
        for start in range(0, len(self), size):
            lines = self.lines[start : start + size]
            chunk = self._quickly(lines, columns)
            values[start : start + size] = closely(start, lines) if chunk is None else chunk
        return check_finite(values, where)

    def _quickly(self, lines: Sequence[str], columns: Sequence[int]) -> Floats | None:
        """The numbers by NumPy's parser; None if some cell needs a closer look."""
        mark = self.separator
        if mark != "," and self.notation.is_decimal(","):
            lines = [line.translate(_SWAP_MARKS) for line in lines]
        elif not self.notation.is_decimal("."):
            return None
        with suppress(ValueError):
            return np.asarray(self._load(lines, columns, float))
        text, nan = f"{mark}\n".join(lines) + mark, f"{mark}nan{mark}"
        for word in self._missing_words:
            if (gap := f"{mark}{word}{mark}") in text:  # twice, since neighbours share a separator
                text = text.replace(gap, nan).replace(gap, nan)
        with suppress(ValueError):
            return np.asarray(self._load(text.split("\n"), columns, float))
        return None

    @cached_property
    def _missing_words(self) -> set[str]:
        words = {"", "NA", *filter(is_missing, self._some_cells)}
        quoted = {f'"{word}"' for word in words if self._quoted}
        return (words - {""} if self.separator == " " else words) | quoted

    def _load(self, lines: Sequence[str], columns: Sequence[int], kind: type) -> Any:
        delimiter = None if self.separator == " " else self.separator
        return np.loadtxt(
            lines, kind, comments=None, delimiter=delimiter, usecols=columns, ndmin=2, quotechar='"'
        )


def read_table(
    path: FilePath,
    *,
    separator: str | None = None,
    decimal: str | None = None,
    sheet: str | None = None,
) -> Table:
    """Open delimited text in any usual encoding, or an xlsx workbook."""
    check_choice(separator, "separator", None, *SEPARATORS, "|")
    check_choice(decimal, "decimal", None, ".", ",")
    content, source = read_bytes(path), str(path)
    if content.startswith(b"\xd0\xcf\x11\xe0"):
        raise GrnoptError(f"{source} is an old or locked Excel file. Save it as xlsx or CSV.")
    if content.startswith(b"PK\x03\x04"):
        lines, separator = sheet_lines(content, source, sheet), "\t"
    else:
        lines = decode(content, source).split("\n")
        separator = separator or _separator(lines)
    lines = _join_quoted(lines, separator, source)
    nothing = f'{separator} \t\xa0"\x1a'
    kept = [i for i, line in enumerate(lines) if line.lstrip(nothing) and line != "```"]
    lines = [lines[i].strip() for i in kept] if separator == " " else [lines[i] for i in kept]
    return _without_total(Table(source, lines, [i + 1 for i in kept], separator, decimal))


def _without_total(table: Table) -> Table:
    if len(table) < 3 or not (last := table.cells(-1, 1)):
        return table
    if heading(last[0]) not in _TOTALS or last == table.cells(-2, 1):
        return table
    warn(f"{table.where(-1)}: {last[0]!r} is taken for a summary of the rows above, and left out.")
    return table.take(range(len(table) - 1))


def _separator(lines: list[str]) -> str:
    rows = [line for line in lines[:200] if line.strip() and not line.startswith(("#", '"#'))]
    rows = [_PADDING.sub("", row[:400].strip(" ")) for row in rows[-12:]]
    common = [mark for mark in SEPARATORS if 2 * sum(mark in row for row in rows) > len(rows)]
    dialect = clevercsv.Sniffer().sniff("\n".join(rows), delimiters=common or SEPARATORS)
    return (dialect and dialect.delimiter) or [*common, ","][0]


def _join_quoted(lines: list[str], separator: str, source: str) -> list[str]:
    """Put on one line each row that has a line break inside a quoted cell."""
    if not any('"' in line and line.count('"') % 2 for line in lines):
        return lines
    joined: list[str] = []
    reader = csv.reader([*lines, ""], delimiter=separator, skipinitialspace=True)
    with suppress(csv.Error):
        for _ in reader:
            start = len(joined)
            if start == len(lines):
                return joined
            if reader.line_num > len(lines):
                break
            joined += [" ".join(lines[start : reader.line_num])]
            joined += [""] * (reader.line_num - start - 1)
    raise GrnoptError(
        f"{source}, row {len(joined) + 1}: a quotation mark is never closed. Close or delete it."
    )
