"""Delimited text, cut into cells by Arrow's CSV reader.

The cells stay in one Arrow array, so that millions can be read without a Python string for each.
"""

from __future__ import annotations

import re
from collections import defaultdict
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

_OPEN = rb'"(?:[^"]++|"")*+'  # a quoted cell, up to its closing mark
_GAPS = pa.array(["NaN", *MISSING_WORDS, *map(str.upper, MISSING_WORDS)], pa.large_string())


def cut(text: str, separator: str, source: str) -> tuple[Cells, list[Any]]:
    """The `pool` of a Table, and its arrays with an item for each line that has text."""
    content = _tidy(f"\n{text}\n".encode(), separator, source)
    octets = np.frombuffer(content, np.uint8)
    breaks = np.flatnonzero(octets == ord("\n"))
    sizes = np.diff(breaks)
    lines, longest = np.flatnonzero(sizes > 1), int(sizes.max())
    quoted = octets[breaks[lines] + 1] == ord('"')
    # Arrow reads the rows of one width at a time, and hands back the others.
    middle = lines[len(lines) // 2] if len(lines) else 0
    usual = content.count(separator.encode(), breaks[middle], breaks[middle + 1]) + 1
    cells, others = _read(content, separator, usual, longest)
    blocks, widths = {usual: cells}, np.full(len(lines), usual, np.int32)
    for width, rows in others.items():
        widths[list(rows)] = width
        content = "\n".join(["", *rows.values(), ""]).encode()
        blocks[width], _ = _read(content, separator, width, longest)
    starts, strides, lengths = np.zeros((3, len(lines)), np.int64)
    pool = [pa.array([""], pa.large_string())]
    for width, cells in blocks.items():
        members, count = widths == width, len(cells) // width
        filled = np.asarray(compute.not_equal(cells, "")).reshape(width, count)
        starts[members], strides[members] = sum(map(len, pool)) + np.arange(count), count
        lengths[members] = (filled * np.arange(1, width + 1, dtype=np.int32)[:, None]).max(axis=0)
        pool.append(cells)
    return pa.concat_arrays(pool), [starts, strides, widths, lengths, lines + 1, quoted]


def _read(
    content: bytes, separator: str, width: int, longest: int
) -> tuple[Cells, dict[int, dict[int, str]]]:
    """The rows of that width, column after column; and the others, as {width: {row: text}}."""
    names, others = list(map(str, range(width))), defaultdict[int, dict[int, str]](dict)

    def set_aside(row: Any) -> str:
        others[row.actual_columns][row.number - 1] = row.text
        return "skip"

    block = min(max(200 * longest, 1 << 22), 1 << 30)
    table = csv.read_csv(
        pa.py_buffer(content),
        csv.ReadOptions(column_names=names, block_size=block, use_threads=False),  # rows in order
        csv.ParseOptions(delimiter=separator, invalid_row_handler=set_aside),
        csv.ConvertOptions(column_types=dict.fromkeys(names, pa.large_string()), check_utf8=False),
    )
    chunks = [chunk for column in table.columns for chunk in column.chunks]
    cells = compute.utf8_trim_whitespace(pa.chunked_array(chunks, pa.large_string()))
    cells = cells.combine_chunks()
    if b"'" in content:
        guarded = compute.starts_with(cells, "'")
        names = list(map(unguard, cells.filter(guarded).to_pylist()))
        cells = compute.replace_with_mask(cells, guarded, pa.array(names, pa.large_string()))
    return cells, others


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
    if notation.is_decimal(",") and not compute.any(compute.match_substring(cells, ".")).as_py():
        cells = compute.replace_substring(cells, ",", ".")
    elif not notation.is_decimal("."):
        raise ValueError
    return np.asarray(cells.cast(pa.float64()))
