"""A delimited file or a sheet as rows of cells."""

from collections.abc import Buffer, Callable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import pairwise
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa  # type: ignore[import-untyped]
from pyarrow import compute

from grnopt._base.arrays import Bools, Floats, Ints
from grnopt._base.checks import check_choice
from grnopt._base.errors import GrnoptError
from grnopt._base.files import FilePath

from .cells import Cells, cut, in_threads
from .numbers import Notation, check_finite, numbers, plain_numbers
from .text import SEPARATORS, as_utf8, find_separator, read_bytes, with_newlines
from .workbook import sheet_text

_BYTES_TO_GUESS = 5_000_000
_FEW_ROWS = 200  # up to which picking cells is quicker than slicing each column
_OF_ROWS = ("starts", "widths", "lengths", "places", "quoted")


@dataclass(frozen=True, eq=False)
class Table:
    """The rows that are not empty. They stay in the order of the file.

    Attributes:
        source: the file's name, for messages.
        separator: a space stands for any run of spaces.
        decimal: the decimal mark, if it is known.
        blocks: the cells of each `Block` of the file, as text without padding, and its stride.
        above: how many lines come before each block, and at last how many there are.
        places: each row's number in the file, from 1.
        starts: where in its block each row's first cell is.
        widths: how many cells each row has.
        lengths: the same, less the empty ones at its end.
        quoted: whether its first cell is in quotes.
    """

    source: str
    separator: str
    decimal: str | None
    blocks: Sequence[tuple[Cells, int]]
    above: Ints
    places: Ints
    starts: Ints
    widths: Ints
    lengths: Ints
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
        shifts = [empty[span] * self.blocks[k][1] for k, span in self._spans.items()]
        starts = self.starts + np.concatenate(shifts)
        widths, lengths = self.widths - empty, self.lengths - empty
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

    @cached_property
    def _spans(self) -> dict[int, slice]:
        """The rows in each block that has any."""
        bounds = pairwise(self.places.searchsorted(self.above, "right").tolist())
        return {k: slice(start, end) for k, (start, end) in enumerate(bounds) if start < end}

    def _in_block(self, k: int, columns: Sequence[int]) -> Cells:
        """These columns of the rows in block k, one after another; empty where a row ends early."""
        (cells, stride), span = self.blocks[k], self._spans[k]
        starts, j = self.starts[span], np.asarray(columns, np.int32)[:, None]
        unbroken = len(starts) > _FEW_ROWS and (np.diff(starts) == 1).all()
        if unbroken and j.max() < self.widths[span].min():
            tops = (starts[0] + j.ravel() * stride).tolist()
            first, *others = (cells.slice(top, len(starts)) for top in tops)
            return pa.concat_arrays([first, *others]) if others else first
        return cells.take(((starts + j * stride) * (j < self.lengths[span])).ravel())

    def _column(self, j: int) -> Cells:
        return pa.chunked_array([self._in_block(k, [j]) for k in self._spans], pa.string())

    def rows(self) -> list[list[str]]:
        """The cells of each row, up to its last that is not empty."""
        rows: list[list[str]] = [[]] * len(self)
        for length in np.unique(self.lengths).tolist():
            alike = np.flatnonzero(self.lengths == length)
            for i, row in zip(alike, self.take(alike).grid(range(length)).tolist(), strict=True):
                rows[i] = row
        return rows

    def cells(self, i: int, most: int | None = None) -> list[str]:
        """Those of row i, or its first `most`."""
        return list(self.take([i]).grid(range(self.lengths[i])[:most])[0])

    def grid(self, columns: Sequence[int]) -> Any:
        """(rows, columns) cells."""
        grid = np.empty((len(self), len(columns)), object)
        for k, span in self._spans.items():
            grid[span] = np.asarray(self._in_block(k, columns)).reshape(grid[span].T.shape).T
        return grid

    def column(self, j: int) -> list[str]:
        """Cell j of every row."""
        return list(np.asarray(self._column(j)))

    def coded(self, j: int) -> tuple[Ints, list[str]]:
        """Each row's code in column j, in the order of first appearance, and each code's cell."""
        column = self._column(j).dictionary_encode().combine_chunks()
        return np.asarray(column.indices), list(np.asarray(column.dictionary))

    def frame(self, columns: Sequence[int]) -> pd.DataFrame:
        """These columns under their places. Unlike `grid`, it is quick for millions of rows."""
        cells = {j: pd.array(self._column(j), "string[pyarrow]") for j in columns}
        return pd.DataFrame(cells, self.index)

    def _first_cells(self, test: Callable[[Cells, str], Any], text: str) -> Bools:
        def fill(block: int) -> None:
            if (passed := test(self._in_block(block, [0]), text)).true_count:
                found[self._spans[block]] = passed

        found = np.zeros(len(self), bool)
        in_threads(fill, self._spans)
        return found

    def starting(self, prefix: str) -> Bools:
        """Which rows start so."""
        return self._first_cells(compute.starts_with, prefix)

    def holding(self, first: str) -> Bools:
        """Which rows have this first cell."""
        return self._first_cells(compute.equal, first)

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

        def fill(block: int) -> None:
            span = self._spans[block]
            try:
                found = plain_numbers(self._in_block(block, columns), notation)
                values[span] = found.reshape(width, -1).T
            except ValueError:
                first, texts = span.start * width, self.take(span).grid(columns).ravel()
                found = numbers(texts, lambda i: where(*divmod(first + i, width)), notation)
                values[span] = found.reshape(-1, width)

        values = np.empty((len(self), width), order="F")
        in_threads(fill, self._spans)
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
    if bytes(content[:4]) == b"\xd0\xcf\x11\xe0":
        raise GrnoptError(f"{source} is an old or locked Excel file. Save it as xlsx or CSV.")
    if bytes(content[:4]) == b"PK\x03\x04":
        text: Buffer = sheet_text(bytes(content), source, sheet, besides).encode()
        separator = "\t"
    else:
        text = as_utf8(content, source, encoding, "Save it in UTF-8, or give encoding=.")
        if separator is None:
            separator = guess(with_newlines(text[:_BYTES_TO_GUESS]).decode(errors="ignore"))
    cells, strides, *parts = zip(*cut(text, separator, source), strict=True)
    above = np.cumsum([0, *map(len, parts[0])], dtype=np.int32)
    rows = np.arange(1, above[-1] + 1, dtype=np.int32), *in_threads(np.concatenate, parts)
    table = Table(source, separator, decimal, [*zip(cells, strides, strict=True)], above, *rows)
    kept = table.lengths > 0
    alone = (table.lengths == 1) & ~table.quoted  # a fence of Markdown, or DOS's end of file
    kept[alone] = ~np.isin(table.take(alone).grid([0])[:, 0], ["```", "\x1a"])
    return table.take(kept)
