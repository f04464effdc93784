"""A delimited file or a sheet as rows of cells.

The text stays in one piece until rows are asked for, so that millions of cells can be read without
a Python string being made for each.
"""

from __future__ import annotations

import io
import re
from collections.abc import Callable, Sequence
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

from .numbers import Notation, check_finite, is_missing, numbers
from .text import SEPARATORS, decode, find_separator, read_bytes, tidy
from .workbook import sheet_text

_CHUNK_CELLS = 50_000
_TALL = 200_000
_SWAP_MARKS = str.maketrans(",.", ".,")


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

    def line(self, i: int) -> str:
        return self.text[self.starts[i] : self.ends[i]].decode()

    @cached_property
    def rows(self) -> list[int]:
        return list(map(int, self.places))

    @cached_property
    def lines(self) -> list[str]:
        spans = zip(self.starts.tolist(), self.ends.tolist(), strict=True)
        return [self.text[start:end].decode() for start, end in spans]

    def starting(self, prefix: str) -> Bools:
        """Which lines start so."""
        found = re.finditer(re.escape(f"\n{prefix}".encode()), self.text)
        return np.isin(self.starts, [match.start() + 1 for match in found])

    def split(self, line: str, most: int = -1) -> list[str]:
        """The line's cells. Those after the first `most` may be left in one piece."""
        if '"' not in line:
            return line.split(self.separator if self.separator != " " else None, most)
        if most >= 0 and self.separator != " ":
            quoted, quote, rest = line.rpartition('"')
            line = quoted + quote + self.separator.join(rest.split(self.separator, most)[:most])
        return list(self._load([line], None, object)[0])

    def cells(self, i: int, most: int | None = None) -> list[str]:
        """Line i's cells, or its first `most`, without padding and without trailing empty ones."""
        cells = list(map(str.strip, self.split(self.line(i), most or -1)[:most]))
        while cells and not cells[-1]:
            cells.pop()
        return cells

    def column(self, j: int) -> list[str]:
        """Cell j of every line."""
        starts = (self.split(line, j + 1) for line in self.lines)
        return [cells[j].strip() if j < len(cells) else "" for cells in starts]

    def frame(self, types: dict[int, Any], **options: Any) -> pd.DataFrame:
        """A few columns of a table that may have millions of rows, as text or numbers."""
        cuts = np.flatnonzero(self.starts[1:] != self.ends[:-1] + 1)
        runs = zip(self.starts[np.append(0, cuts + 1)], self.ends[np.append(cuts, -1)], strict=True)
        header = self.separator.join(map(str, range(max(self.marks.max(), *types) + 1)))
        text = b"\n".join([header.encode(), *(memoryview(self.text)[a:b] for a, b in runs)])
        frame: pd.DataFrame = pd.read_csv(
            io.BytesIO(text),
            sep=self.separator.replace(" ", r"\s+"),
            usecols=list(types),
            dtype={str(j): kind for j, kind in types.items()},
            keep_default_na=False,
            **options,
        )
        return frame.rename(columns=int)

    @cached_property
    def _some_cells(self) -> set[str]:
        sample = self.sample(30)
        return {cell for i in range(len(sample)) for cell in sample.cells(i, 30)}

    @cached_property
    def notation(self) -> Notation:
        """How the table writes its numbers."""
        return Notation.of(self._some_cells, self.separator, self.decimal)

    def numbers(self, columns: Sequence[int], gene: Callable[[int, int], str]) -> Floats:
        """(lines, columns) values. `gene(i, k)` says whose cell line i has in `columns[k]`."""
        width, padding = len(columns), [""] * (max(columns) + 1)

        def where(i: int, k: int) -> str:
            return f"{self.where(i)}, {gene(i, k)}"

        def closely(start: int, lines: Sequence[str]) -> Floats:
            rows = (self.split(line) + padding for line in lines)
            cells = [row[j] for row in rows for j in columns]
            found = numbers(cells, lambda i: where(start + i // width, i % width), self.notation)
            return found.reshape(len(lines), width)

        if len(self) > _TALL and width == 1:
            with suppress(ValueError):
                return check_finite(self._tall(columns[0]), where)
        values, size = np.empty((len(self), width)), max(1, _CHUNK_CELLS // width)
        for start in range(0, len(self), size):
            lines = self.lines[start : start + size]
            chunk = self._quickly(lines, columns)
            values[start : start + size] = closely(start, lines) if chunk is None else chunk
        return check_finite(values, where)

    def _tall(self, j: int) -> Floats:
        # The quicker of pandas' two ways is exact only for short numbers.
        short = all(len(cell) < 16 and "e" not in cell for cell in self.sample(999).column(j))
        return self.frame(
            {j: float},
            na_values=list(self._missing_words),
            decimal="." if self.notation.is_decimal(".") else ",",
            float_precision=None if short else "round_trip",
        ).to_numpy()

    def _quickly(self, lines: Sequence[str], columns: Sequence[int]) -> Floats | None:
        """The numbers of whole lines at once; None if some cell needs a closer look."""
        mark = self.separator
        if mark != "," and self.notation.is_decimal(","):
            lines = [line.translate(_SWAP_MARKS) for line in lines]
        elif not self.notation.is_decimal("."):
            return None
        with suppress(ValueError):
            return np.asarray(self._load(lines, columns, float))
        text, nan = f"{mark}\n".join(lines) + mark, f"{mark}nan{mark}"
        quoted = [f'"{word}"' for word in self._missing_words if '"' in text]
        for word in [*self._missing_words, *quoted]:
            if (gap := f"{mark}{word}{mark}") != "  ":  # twice, since neighbours share a separator
                text = text.replace(gap, nan).replace(gap, nan)
        with suppress(ValueError):
            return np.asarray(self._load(text.split("\n"), columns, float))
        return None

    @cached_property
    def _missing_words(self) -> set[str]:
        return {"", "NA", *filter(is_missing, self._some_cells)}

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
        text = decode(content, source, encoding)
        separator = separator or find_separator(text)
    content = tidy(f"\n{text}\n".encode(), separator, source)
    octets = np.frombuffer(content, np.uint8)
    breaks = np.flatnonzero(octets == ord("\n"))
    marks = np.diff(np.searchsorted(np.flatnonzero(octets == ord(separator)), breaks))
    rows = np.flatnonzero(np.diff(breaks) > 1)
    starts, ends = breaks[rows] + 1, breaks[rows + 1]
    return Table(source, content, starts, ends, rows + 1, marks[rows], separator, decimal)
