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

from grnopt._base.arrays import Floats
from grnopt._base.errors import GrnoptError
from grnopt._base.files import unguard

from .numbers import MISSING_WORDS, Notation

Cells = Any  # an Arrow array of text

_END = "\uffff"  # no character in Unicode. Not NUL, at which some versions of Arrow lose rows
_OPEN = rb'"(?:[^"]++|"")*+'  # a quoted cell, up to its closing mark
_GAPS = pa.array(["NaN", *MISSING_WORDS, *map(str.upper, MISSING_WORDS)], pa.large_string())


def cut(text: str, separator: str, source: str) -> tuple[Cells, list[Any]]:
    """The `pool` of a Table, and its arrays with an item for each line."""
    content = _tidy(f"\n{text.replace(_END, '')}\n".encode(), separator, source)
    octets = np.frombuffer(content, np.uint8)
    quoted = octets[1:][octets[:-1] == ord("\n")] == ord('"')
    try:
        cells = _read(content, separator)
    except pa.ArrowInvalid:
        raise GrnoptError(f"{source} has a cell of over a megabyte. Check its quotes.") from None
    filled = np.flatnonzero(np.asarray(compute.not_equal(cells, "")))
    marks = np.flatnonzero(np.asarray(compute.equal(cells, _END))[filled])
    starts, ends, lasts = filled[marks[:-1]] + 1, filled[marks[1:]], filled[marks[1:] - 1]
    return cells, [starts, ends - starts, lasts + 1 - starts, np.arange(len(starts)) + 1, quoted]


def _read(content: bytes, separator: str) -> Cells:
    """All cells without their padding, and `_END` after those of each line.

    Arrow needs rows of one width and is slow on wide ones, so each cell gets a line of its own.
    """
    lines = content.replace(b"\n", f"\n{_END}\n".encode()).replace(separator.encode(), b"\n")
    quotes = b'"' in content
    (cells,) = csv.read_csv(
        pa.py_buffer(lines),
        csv.ReadOptions(column_names=["cell"], use_threads=False),
        csv.ParseOptions(delimiter=separator, newlines_in_values=quotes, ignore_empty_lines=False),
        csv.ConvertOptions(column_types={"cell": pa.large_string()}, check_utf8=False),
    ).columns
    if quotes and len(cells) < lines.count(b"\n"):  # some separators stood in quotes
        cells = compute.replace_substring(cells, "\n", separator)
    if not content.isascii() or any(pad in (content if quotes else lines) for pad in b" \t\v\f"):
        cells = compute.utf8_trim_whitespace(cells)
    cells = cells.combine_chunks()
    if b"'" in content:
        guarded = compute.starts_with(cells, "'")
        names = list(map(unguard, cells.filter(guarded).to_pylist()))
        cells = compute.replace_with_mask(cells, guarded, pa.array(names, pa.large_string()))
    return cells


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
