"""A delimited file or a sheet as rows of cells."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import islice
from typing import Any

import numpy as np
import pandas as pd
from pyarrow import compute  # type: ignore[import-untyped]

from grnopt._base.arrays import Bools, Floats, Ints
from grnopt._base.checks import check_choice
from grnopt._base.errors import GrnoptError
from grnopt._base.files import FilePath

from .cells import Cells, cut, in_threads, plain_numbers
from .numbers import Notation, check_finite, numbers
from .text import SEPARATORS, as_utf8, find_separator, read_bytes
from .workbook import sheet_text

_BYTES_TO_GUESS = 5_000_000
_CHUNK_CELLS = 100_000
_OF_ROWS = ("starts", "widths", "lengths", "places", "quoted")


@dataclass(frozen=True, eq=False)
class Table:
    """The rows that are not empty. Cell j of row i is `pool[starts[i] + j]`.

    Attributes:
        source: the file's name, for messages.
        separator: a space stands for any run of spaces.
        decimal: the decimal mark, if it is known.
        pool: all cells as text without padding, after an empty one.
        widths: how many cells each row has.
        lengths: the same, less the empty ones at its end.
        places: each row's number in the file, from 1.
        quoted: whether its first cell is in quotes.
    """

    source: str
    separator: str
    decimal: str | None
    pool: Cells
    starts: Ints
    widths: Ints
    lengths: Ints
    places: Ints
    quoted: Bools

    def __len__(self) -> int:
        return len(self.places)

    def take(self, rows: Any) -> Table:
        """The table with only these rows."""
        if isinstance(rows, np.ndarray) and rows.dtype == bool and rows.all():
            return self
        return replace(self, **{part: getattr(self, part)[rows] for part in _OF_ROWS})

    def sample(self, count: int) -> Table:
        """About this many rows, evenly spread."""
        return self.take(slice(0, None, max(1, len(self) // count)))

    def without_margin(self) -> Table:
        """Less the empty columns on the left, in which a title may stand."""
        empty = self.holding("")
        if not (empty.any() and empty[self.lengths > 1].all()):
            return self
        starts, widths, lengths = self.starts + empty, self.widths - empty, self.lengths - empty
        return replace(self, starts=starts, widths=widths, lengths=lengths).without_margin()

    def where(self, i: int) -> str:
        """File and number of row i."""
        return f"{self.source}, row {self.places[i]}"

    def check_width(self, width: int) -> None:
        """Refuse a row that has more cells than its header."""
        for i in np.flatnonzero(self.lengths > width)[:1].tolist():
            raise GrnoptError(
                f"{self.where(i)} has {self.lengths[i]} cells, but the header has {width}. "
                "Name every column, and put in quotes any cell that holds the separator."
            )

    @property
    def index(self) -> pd.Index[Any]:
        """The row numbers, as the index of a frame."""
        return pd.Index(self.places, name="row")

    def _at(self, columns: Sequence[int]) -> Cells:
        """These cells of each row in turn; empty where a row ends early."""
        j = np.asarray(columns, np.int32)
        places = (self.starts[:, None] + j) * (j < self.lengths[:, None])
        return self.pool.take(places.ravel())

    def rows(self) -> list[list[str]]:
        """The cells of each row, up to its last that is not empty."""
        offsets = np.repeat(self.starts + self.lengths - self.lengths.cumsum(), self.lengths)
        cells = iter(np.asarray(self.pool.take(offsets + np.arange(len(offsets)))))
        return [list(islice(cells, length)) for length in self.lengths.tolist()]

    def cells(self, i: int, most: int | None = None) -> list[str]:
        """Those of row i, or its first `most`."""
        return list(self.take([i]).grid(range(self.lengths[i])[:most])[0])

    def grid(self, columns: Sequence[int]) -> Any:
        """(rows, columns) cells."""
        return np.asarray(self._at(columns)).reshape(len(self), len(columns))

    def column(self, j: int) -> list[str]:
        """Cell j of every row."""
        return list(np.asarray(self._at([j])))

    def coded(self, j: int) -> tuple[Ints, list[str]]:
        """Each row's code in column j, in the order of first appearance, and each code's cell."""
        column = self._at([j]).dictionary_encode()
        return np.asarray(column.indices), list(np.asarray(column.dictionary))

    def frame(self, columns: Sequence[int]) -> pd.DataFrame:
        """These columns under their places. Unlike `grid`, it is quick for millions of rows."""
        cells = {j: pd.array(self._at([j]), "string[pyarrow]") for j in columns}
        return pd.DataFrame(cells, self.index)

    @cached_property
    def _first(self) -> Cells:
        return self._at([0])

    def starting(self, prefix: str) -> Bools:
        """Which rows start so."""
        return np.array(compute.starts_with(self._first, prefix), bool)

    def holding(self, first: str) -> Bools:
        """Which rows have this first cell."""
        return np.array(compute.equal(self._first, first), bool)

    def repeating(self, cells: Sequence[str]) -> Bools:
        """Which rows have just these cells."""
        found: Bools = self.holding(cells[0]) & (self.lengths == len(cells))
        found[found] = [row == cells for row in self.take(found).rows()]
        return found

    @cached_property
    def notation(self) -> Notation:
        """How the table writes its numbers."""
        return Notation.of({*self.sample(30).grid(range(30)).flat}, self.separator, self.decimal)

    def numbers(self, columns: Sequence[int], gene: Callable[[int, int], str]) -> Floats:
        """(rows, columns) values. `gene(i, k)` says whose cell row i has in `columns[k]`."""
        width, notation = len(columns), self.notation

        def where(i: int, k: int) -> str:
            return f"{self.where(i)}, {gene(i, k)}"

        def fill(start: int) -> None:
            cells = self.take(slice(start, start + size))._at(columns)
            try:
                found = plain_numbers(cells, notation)
            except ValueError:
                first, texts = start * width, cells.to_pylist()
                found = numbers(texts, lambda i: where(*divmod(first + i, width)), notation)
            values[start : start + size] = found.reshape(-1, width)

        values, size = np.empty((len(self), width)), _CHUNK_CELLS // width + 1
        in_threads(fill, range(0, len(self), size))
        return check_finite(values, where)


def read_table(
    path: FilePath,
    guess: Callable[[str], str] = find_separator,
    *,
    separator: str | None = None,
    decimal: str | None = None,
    sheet: str | None = None,
    besides: str | None = None,
    encoding: str | None = None,
) -> Table:
    """Open delimited text or an xlsx workbook. `guess` finds the separator in a text's start."""
    check_choice(separator, "separator", None, *SEPARATORS, "|")
    check_choice(decimal, "decimal", None, ".", ",")
    content, source = read_bytes(path), str(path)
    if content.startswith(b"\xd0\xcf\x11\xe0"):
        raise GrnoptError(f"{source} is an old or locked Excel file. Save it as xlsx or CSV.")
    if content.startswith(b"PK\x03\x04"):
        text, separator = sheet_text(content, source, sheet, besides).encode(), "\t"
    else:
        text = as_utf8(content, source, encoding, "Save it in UTF-8, or give encoding=.")
        separator = separator or guess(text[:_BYTES_TO_GUESS].decode(errors="ignore"))
    pool, rows = cut(text, separator, source)
    table = Table(source, separator, decimal, pool, *rows)
    kept = table.lengths > 0
    alone = (table.lengths == 1) & ~table.quoted  # a fence of Markdown, or DOS's end of file
    kept[alone] = ~np.isin(table.take(alone).grid([0])[:, 0], ["```", "\x1a"])
    return table.take(kept)
