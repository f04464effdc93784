"""Delimited text, cut into cells by Arrow's CSV reader.

The cells stay in one Arrow array, so that millions can be read without a Python string for each.
"""

from __future__ import annotations

import re
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa  # type: ignore[import-untyped]
from pyarrow import compute, csv

from grnopt._base.arrays import Bools, Floats, Ints
from grnopt._base.errors import GrnoptError
from grnopt._base.files import unguard

from .numbers import MISSING_WORDS, Notation

Cells = Any  # an Arrow array of text

_BYTES_AT_ONCE = 1 << 19  # so that the work stays in the processor's cache
_OPEN = rb'"(?:[^"]++|"")*+'  # a quoted cell, up to its closing mark
_GAPS = pa.array(["NaN", *MISSING_WORDS, *map(str.upper, MISSING_WORDS)], pa.large_string())


def cut(text: str, separator: str, source: str) -> tuple[Cells, list[Any]]:
    """The `pool` of a Table, and its arrays with an item for each line."""
    content = _tidy(f"\n{text}\n".encode(), separator, source)
    blocks, start = [], 0
    while start < len(content):
        end = content.find(b"\n", start + _BYTES_AT_ONCE) + 1 or len(content)
        try:
            blocks.append(_lines(content[start:end], separator))
        except pa.ArrowInvalid:
            raise GrnoptError(
                f"{source} has a cell of over a megabyte. Check its quotes."
            ) from None
        start = end
    pools, *parts = zip(*blocks, strict=True)
    widths, lengths, quoted = (np.concatenate(part)[1:] for part in parts)
    starts, places = widths.cumsum() - widths + 1, np.arange(1, len(widths) + 1)
    return pa.concat_arrays(pools), [starts, widths, lengths, places, quoted]


def _lines(content: bytes, separator: str) -> tuple[Cells, Ints, Ints, Bools]:
    """The cells of these whole lines, and each line's `widths`, `lengths` and `quoted`."""
    (cells, breaks), octets = _read(content, separator), np.frombuffer(content, np.uint8)
    ends = np.flatnonzero(octets[breaks] == ord("\n"))  # the last cell of each line
    widths, filled = np.diff(ends, prepend=-1), np.asarray(compute.not_equal(cells, ""))
    lengths = widths
    if not filled[ends].all():
        lasts = np.maximum.accumulate(np.where(filled, np.arange(len(filled)), -1))[ends]
        lengths = np.maximum(widths - (ends - lasts), 0)
    return cells, widths, lengths, octets[np.append(0, breaks[ends[:-1]] + 1)] == ord('"')


def _read(content: bytes, separator: str) -> tuple[Cells, Ints]:
    """All cells without their padding, and where in the content each ends.

    Arrow needs rows of one width and is slow on wide ones, so each cell gets a line of its own.
    """
    lines = content.replace(separator.encode(), b"\n")
    quotes, breaks = b'"' in content, np.flatnonzero(np.frombuffer(lines, np.uint8) == ord("\n"))
    (cells,) = csv.read_csv(
        pa.py_buffer(b"\n" + lines),  # at the very start, Arrow would drop a byte-order mark
        csv.ReadOptions(column_names=["cell"], use_threads=False),
        csv.ParseOptions(delimiter=separator, newlines_in_values=quotes, ignore_empty_lines=False),
        csv.ConvertOptions(column_types={"cell": pa.large_string()}, check_utf8=False),
    ).columns
    cells = cells[1:]
    if len(cells) < len(breaks):  # some separators stood in quotes
        breaks = breaks[np.cumsum(np.asarray(compute.count_substring(cells, "\n")) + 1) - 1]
        cells = compute.replace_substring(cells, "\n", separator)
    if not content.isascii() or any(pad in (content if quotes else lines) for pad in b" \t\v\f"):
        cells = compute.utf8_trim_whitespace(cells)
    cells = cells.combine_chunks()
    if b"'" in content:
        guarded = compute.starts_with(cells, "'")
        names = list(map(unguard, cells.filter(guarded).to_pylist()))
        cells = compute.replace_with_mask(cells, guarded, pa.array(names, pa.large_string()))
    return cells, breaks


def _tidy(text: bytes, separator: str, source: str) -> bytes:
    """With each quoted cell on one line and without padding, and one space for a run of them."""
    if separator == " ":
        text = text.replace(b"\t", b" ").replace("\xa0".encode(), b" ")

    def cell(match: re.Match[bytes]) -> bytes:
        if not match[2]:
            row = text.count(b"\n", 0, match.start())
            raise GrnoptError(f"{source}, row {row}: a quotation mark is never closed. Close it.")
        return match[1].replace(b"\n", b" ") + match[2]

    if b'"' in text:  # the search is slow, and needless if the marks pair up around whole cells
        octets = np.frombuffer(text, np.uint8)
        quotes = np.flatnonzero(octets == ord('"'))
        opening = np.isin(octets[quotes[::2] - 1], list(f'\n"{separator}'.encode()))
        open_at_end = quotes.searchsorted(np.flatnonzero(octets == ord("\n"))) % 2
        if not opening.all() or open_at_end.any():
            text = re.sub(rb'(?<=[\n%b]) *+(%b)("?)' % (separator.encode(), _OPEN), cell, text)
    if separator == " " and any(run in text for run in (b"  ", b"\n ", b" \n")):
        text = b"".join(filter(None, re.split(rb'(?<=[\n ])(?:(%b")| +)| +(?=\n)' % _OPEN, text)))
    return text


def as_floats(column: pd.Series[Any]) -> Floats:
    """Like `to_numpy(float)`, but quick for a column of `Table.frame`."""
    if column.dtype != "string":
        return column.to_numpy(float)
    cells = pa.array(column)
    cells[:20].cast(pa.float64())  # to fail early, since Arrow tries every cell
    return np.array(cells.cast(pa.float64()))


def plain_numbers(cells: Cells, notation: Notation) -> Floats:
    """The numbers, all at once. A ValueError if some cell needs a closer look."""
    if compute.any(gaps := compute.is_in(cells, _GAPS)).as_py():
        cells = compute.if_else(gaps, None, cells)
    if notation.is_decimal(","):
        valid, offsets, text = cells.buffers()
        swapped = pa.py_buffer(text.to_pybytes().translate(bytes.maketrans(b",.", b".,")))
        cells = pa.Array.from_buffers(cells.type, len(cells), [valid, offsets, swapped])
    elif not notation.is_decimal("."):
        raise ValueError
    return np.asarray(cells.cast(pa.float64()))
