"""Delimited text, cut into cells by Arrow's CSV reader.

The cells stay in one Arrow array, so that millions can be read without a Python string for each.
"""

from __future__ import annotations

import re
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from functools import partial
from itertools import chain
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

_BYTES_AT_ONCE = 1 << 20  # so that the work stays in the processor's cache
_OPEN = rb'"(?:[^"]++|"")*+'  # a quoted cell, up to its closing mark
_GAPS = pa.array(["NaN", *MISSING_WORDS, *map(str.upper, MISSING_WORDS)], pa.string())


def in_threads[T, R](work: Callable[[T], R], items: Iterable[T]) -> list[R]:
    """`work` on each item, on as many cores as Arrow may use. Arrow and NumPy release the GIL."""
    with ThreadPoolExecutor(cores := pa.cpu_count()) as pool:
        return list(pool.map(work, items, buffersize=2 * cores))


def cut(text: bytes, separator: str, source: str) -> tuple[Cells, list[Any]]:
    """The `pool` of a Table, and its arrays with an item for each line."""
    try:
        blocks = in_threads(partial(_lines, separator), _blocks(_tidy(text, separator, source)))
    except pa.ArrowInvalid:
        raise GrnoptError(f"{source} has a cell of over a megabyte. Check its quotes.") from None
    pools, *parts = zip(*blocks, strict=True)
    widths, lengths, quoted = map(np.concatenate, parts)
    starts = widths.cumsum(dtype=np.int32) - widths + 1
    places = np.arange(1, len(widths) + 1, dtype=np.int32)
    pool = pa.concat_arrays([pa.array([""], pa.string()), *chain(*pools)])
    return pool, [starts, widths, lengths, places, quoted]


def _blocks(text: bytes) -> Iterator[bytes]:
    """The text in runs of whole lines, at least one."""
    end = 0
    while end < max(len(text), 1):
        start, end = end, text.find(b"\n", end + _BYTES_AT_ONCE) + 1 or len(text) + 1
        block = text[start:end]
        yield block if block.endswith(b"\n") else block + b"\n"


def _lines(separator: str, content: bytes) -> tuple[list[Cells], Ints, Ints, Bools]:
    """The cells of these whole lines, and each line's `widths`, `lengths` and `quoted`."""
    (cells, breaks), octets = _read(content, separator), np.frombuffer(content, np.uint8)
    ends = np.flatnonzero(octets.take(breaks) == ord("\n"))  # the last cell of each line
    lengths = widths = np.diff(ends, prepend=-1).astype(np.int32)
    filled = np.asarray(compute.binary_length(cells)) > 0
    if not filled.take(ends).all():
        lasts = np.maximum.accumulate(np.where(filled, np.arange(len(filled)), -1))[ends]
        lengths = np.maximum(widths - (ends - lasts), 0).astype(np.int32)
    firsts = octets.take(np.append(0, breaks.take(ends[:-1]) + 1))
    return cells.chunks, widths, lengths, firsts == ord('"')


def _read(content: bytes, separator: str) -> tuple[Cells, Ints]:
    """All cells without their padding, and where in the content each ends.

    Arrow needs rows of one width and is slow on wide ones, so each cell gets a line of its own.
    """
    octets = np.frombuffer(b"\n" + content, np.uint8)  # at the start, Arrow drops a byte-order mark
    lines = octets - (octets == ord(separator)) * np.uint8((ord(separator) - ord("\n")) % 256)
    quotes, breaks = b'"' in content, np.flatnonzero(lines[1:] == ord("\n"))
    (cells,) = csv.read_csv(
        pa.py_buffer(lines),
        csv.ReadOptions(column_names=["cell"], use_threads=False),
        csv.ParseOptions(delimiter=separator, newlines_in_values=quotes, ignore_empty_lines=False),
        csv.ConvertOptions(column_types={"cell": pa.string()}, check_utf8=False),
    ).columns
    cells = cells[1:]
    if len(cells) < len(breaks):  # some separators stood in quotes
        breaks = breaks[np.cumsum(np.asarray(compute.count_substring(cells, "\n")) + 1) - 1]
        cells = compute.replace_substring(cells, "\n", separator)
    pads = " \t\v\f" if quotes else " \t\v\f".replace(separator, "")
    if not content.isascii() or any(pad in content for pad in pads.encode()):
        cells = compute.utf8_trim_whitespace(cells)
    if b"'" in content:
        guarded = compute.starts_with(cells, "'").combine_chunks()
        names = list(map(unguard, cells.filter(guarded).to_pylist()))
        cells = compute.replace_with_mask(cells, guarded, pa.array(names, pa.string()))
    return cells, breaks


def _tidy(text: bytes, separator: str, source: str) -> bytes:
    """With each quoted cell on one line and without padding, and one space for a run of them."""
    if separator == " ":
        text = text.replace(b"\t", b" ").replace("\xa0".encode(), b" ")

    def cell(match: re.Match[bytes]) -> bytes:
        if not match[2]:
            row = text.count(b"\n", 0, match.start()) + 1
            raise GrnoptError(f"{source}, row {row}: a quotation mark is never closed. Close it.")
        return match[1].replace(b"\n", b" ") + match[2]

    if b'"' in text and not all(_is_paired(block, separator) for block in _blocks(text)):
        text = re.sub(rb'(?<![^\n%b]) *+(%b)("?)' % (separator.encode(), _OPEN), cell, text)
    if separator == " " and any(run in b"\n%b\n" % text for run in (b"  ", b"\n ", b" \n")):
        parts = re.split(rb'(?<![^\n ])(?:(%b")| +)| +(?![^\n])' % _OPEN, text)
        text = b"".join(filter(None, parts))
    return text


def _is_paired(content: bytes, separator: str) -> bool:
    """Whether the quotation marks pair up around whole cells, which spares a slow search."""
    octets = np.frombuffer(content, np.uint8)
    quotes = np.flatnonzero(octets == ord('"'))
    opening = np.isin(octets[quotes[::2] - 1], list(f'\n"{separator}'.encode()))
    open_at_end = quotes.searchsorted(np.flatnonzero(octets == ord("\n"))) % 2
    return bool(opening.all() and not open_at_end.any())


def as_floats(column: pd.Series[Any]) -> Floats:
    """Like `to_numpy(float)`, but quick for a column of `Table.frame`."""
    return _cast(pa.array(column)) if column.dtype == "string" else column.to_numpy(float)


def plain_numbers(cells: Cells, notation: Notation) -> Floats:
    """The numbers, all at once. A ValueError if some cell needs a closer look."""
    pointed = cells
    if notation.is_decimal(","):
        valid, offsets, text = cells.buffers()
        swapped = pa.py_buffer(text.to_pybytes().translate(bytes.maketrans(b",.", b".,")))
        pointed = pa.Array.from_buffers(cells.type, len(cells), [valid, offsets, swapped])
    elif not notation.is_decimal("."):
        raise ValueError
    with suppress(ValueError):
        return _cast(pointed)
    return _cast(compute.if_else(compute.is_in(cells, _GAPS), None, pointed))


def _cast(cells: Cells) -> Floats:
    cells[:100].cast(pa.float64())  # to fail early, since Arrow tries every cell
    return np.array(cells.cast(pa.float64()))
