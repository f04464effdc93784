"""A delimited file or a sheet as rows of cells.

The text stays in one piece until rows are asked for, so that millions of cells can be read without
a Python string being made for each.
"""

from __future__ import annotations

import io
import re
from collections.abc import Callable, Collection, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from grnopt._base.arrays import Bools, Floats, Ints
from grnopt._base.checks import check_choice
from grnopt._base.errors import GrnoptError
from grnopt._base.files import FilePath

from .numbers import MISSING_WORDS, Notation, check_finite, numbers
from .text import SEPARATORS, decode, find_separator, read_bytes, tidy
from .workbook import sheet_text

_CHUNK_CELLS = 500_000
_SWAP_MARKS = bytes.maketrans(b",.", b".,")
_DIGITS = bytes.maketrans(b"123456789.", b"0" * 10)
_TINY = [re.compile(mark + rb"-(?!0[0-8])") for mark in (b"e", b"E")]
_GAPS = ["NaN", *MISSING_WORDS, *map(str.upper, MISSING_WORDS)]


@dataclass(frozen=True, eq=False)
class Table:
    """The rows that are not empty. Line i is `text[starts[i]:ends[i]]`.

    Attributes:
        source: the file's name, for messages.
        places: each line's row number in the file, from 1.
        marks: how many separators each line holds, those in quotes included.
        separator: a space stands for any run of spaces.
        decimal: the decimal mark, if it is known.
    """

    source: str
    text: bytes
    starts: Ints
    ends: Ints
    places: Ints
    marks: Ints
    separator: str
    decimal: str | None = None

    def __len__(self) -> int:
        return len(self.places)

    def take(self, lines: Any) -> Table:
        """The table with only these lines."""
        parts = ("starts", "ends", "places", "marks")
        return replace(self, **{part: getattr(self, part)[lines] for part in parts})

    def sample(self, count: int) -> Table:
        """About this many lines, evenly spread."""
        return self.take(slice(0, None, max(1, len(self) // count)))

    def where(self, i: int) -> str:
        """File and row of line i."""
        return f"{self.source}, row {self.places[i]}"

    @property
    def index(self) -> pd.Index[Any]:
        """The row numbers, as the index of a frame."""
        return pd.Index(self.places, name="row")

    def line(self, i: int) -> str:
        return self.text[self.starts[i] : self.ends[i]].decode()

    @cached_property
    def lines(self) -> list[str]:
        spans = zip(self.starts.tolist(), self.ends.tolist(), strict=True)
        return [self.text[start:end].decode() for start, end in spans]

    def starting(self, prefix: str) -> Bools:
        """Which lines start so."""
        found = re.finditer(re.escape(f"\n{prefix}".encode()), self.text)
        return np.isin(self.starts, [match.start() + 1 for match in found])

    def split(self, line: str) -> list[str]:
        """The line's cells, as they stand."""
        return list(self._load([line], None, object)[0])

    def cells(self, i: int, most: int | None = None) -> list[str]:
        """Line i's cells, or its first `most`, without padding and without trailing empty ones."""
        cells = list(map(str.strip, self.split(self.line(i))[:most]))
        while cells and not cells[-1]:
            cells.pop()
        return cells

    def grid(self, columns: Sequence[int]) -> Any:
        """(lines, columns) cells as they stand; empty where a line ends early."""
        padding = f'{self.separator}""' * (max(columns) + 1)
        return self._load([line + padding for line in self.lines], columns, object)

    def column(self, j: int) -> list[str]:
        """Cell j of every line."""
        return list(map(str.strip, self.grid([j])[:, 0])) if len(self) else []

    def frame(self, columns: Sequence[int], numeric: Sequence[int] = ()) -> pd.DataFrame:
        """A few columns of millions of rows as categories, and the `numeric` ones if plain."""
        text = self._joined([*columns, *numeric])
        if numeric and self.notation.is_decimal("."):
            types = dict.fromkeys(columns, "category") | dict.fromkeys(numeric, "float")
            gaps = dict.fromkeys(numeric, _GAPS)
            with suppress(ValueError):
                frame = self._read(text, list(types), dtype=types, na_values=gaps, **_exact(text))
                if not np.isinf(frame[list(numeric)].to_numpy()).any():
                    return frame
        return self._read(text, list(columns), dtype="category")

    def _joined(self, columns: Collection[int]) -> bytes:
        """The lines, under a row of NA that gives pandas the width and keeps `007` a text."""
        cuts = np.flatnonzero(self.starts[1:] != self.ends[:-1] + 1)
        runs = zip(self.starts[np.append(0, cuts + 1)], self.ends[np.append(cuts, -1)], strict=True)
        top = self.separator.join(["NA"] * (max(self.marks.max(), *columns) + 1))
        return b"\n".join([top.encode(), *(memoryview(self.text)[a:b] for a, b in runs)])

    def _read(self, text: bytes, columns: list[int], **options: Any) -> pd.DataFrame:
        mark = self.separator.replace(" ", r"\s+")
        options |= {"sep": mark, "header": None, "usecols": columns, "keep_default_na": False}
        frame = pd.read_csv(io.BytesIO(text), **options)
        return pd.DataFrame(frame[columns][1:].reset_index(drop=True))

    @cached_property
    def notation(self) -> Notation:
        """How the table writes its numbers."""
        sample = self.sample(30)
        cells = {cell for i in range(len(sample)) for cell in sample.cells(i, 30)}
        return Notation.of(cells, self.separator, self.decimal)

    def numbers(self, columns: Sequence[int], gene: Callable[[int, int], str]) -> Floats:
        """(lines, columns) values. `gene(i, k)` says whose cell line i has in `columns[k]`."""
        width = len(columns)

        def where(i: int, k: int) -> str:
            return f"{self.where(i)}, {gene(i, k)}"

        def closely(start: int, chunk: Table) -> Floats:
            cells = chunk.grid(columns).ravel()
            found = numbers(cells, lambda i: where(start + i // width, i % width), self.notation)
            return found.reshape(-1, width)

        values, size = np.empty((len(self), width)), max(_CHUNK_CELLS // width, 500)
        for start in range(0, len(self), size):
            chunk = self.take(slice(start, start + size))
            try:
                values[start : start + size] = chunk._quickly(columns, self.notation)
            except ValueError:
                values[start : start + size] = closely(start, chunk)
        return check_finite(values, where)

    def _quickly(self, columns: Sequence[int], notation: Notation) -> Any:
        """The numbers of whole lines at once; a ValueError if some cell needs a closer look."""
        text = self._joined(columns)
        if self.separator != "," and notation.is_decimal(","):
            text = text.translate(_SWAP_MARKS)
        elif not notation.is_decimal("."):
            raise ValueError
        if len(columns) > (1 if (exact := _exact(text)) else 1000):  # where NumPy is the quicker
            with suppress(ValueError):
                return self._load(text.decode().split("\n")[1:], columns, float)
        return self._read(text, list(columns), dtype=float, na_values=_GAPS, **exact)

    def _load(self, lines: Sequence[str], columns: Sequence[int] | None, kind: type) -> Any:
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
    encoding: str | None = None,
) -> Table:
    """Open delimited text in any usual encoding, or an xlsx workbook."""
    check_choice(separator, "separator", None, *SEPARATORS, "|")
    check_choice(decimal, "decimal", None, ".", ",")
    content, source = read_bytes(path), str(path)
    if content.startswith(b"\xd0\xcf\x11\xe0"):
        raise GrnoptError(f"{source} is an old or locked Excel file. Save it as xlsx or CSV.")
    if content.startswith(b"PK\x03\x04"):
        text, separator = sheet_text(content, source, sheet), "\t"
    else:
        text = decode(content, source, encoding, "Save it in UTF-8, or give encoding=.")
        separator = separator or find_separator(text)
    content = tidy(f"\n{text}\n".encode(), separator, source)
    others = bytes(set(range(256)) - {ord("\n"), ord(separator)})
    breaks, marks = _breaks(content), np.diff(_breaks(content.translate(None, others))) - 1
    rows = np.flatnonzero(np.diff(breaks) > 1)
    starts, ends = breaks[rows] + 1, breaks[rows + 1]
    return Table(source, content, starts, ends, rows + 1, marks[rows], separator, decimal)


def _exact(text: bytes) -> dict[str, str]:
    """Before 3.1, pandas rounds long or tiny numbers correctly only in a slow mode."""
    old = tuple(map(int, pd.__version__.split(".")[:2])) < (3, 1)
    long = old and any(b"0" * 16 in part.translate(_DIGITS) for part in (text[:9999], text))
    slow = long or (old and any(tiny.search(text) for tiny in _TINY))
    return {"float_precision": "round_trip"} if slow else {}


def _breaks(text: bytes) -> Ints:
    return np.flatnonzero(np.frombuffer(text, np.uint8) == ord("\n"))
