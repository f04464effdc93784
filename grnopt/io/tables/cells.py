"""Delimited text, cut into cells by Arrow's CSV reader.

The cells stay in Arrow arrays, so that millions can be read without a Python string for each.
"""

from __future__ import annotations

import re
from collections.abc import Buffer, Callable, Collection
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from functools import partial
from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa  # type: ignore[import-untyped]
from pyarrow import compute, csv

from grnopt._base.arrays import Bools, Ints
from grnopt._base.errors import GrnoptError
from grnopt._base.files import unguard

from .text import with_newlines

Cells = Any  # an Arrow array of text

_BYTES_AT_ONCE = 1 << 22
_MOST_COLUMNS = 500  # beyond which Arrow spends more on the columns than on their cells
_LINE_END = re.compile(rb"\r\n?|\n")
_OPEN = rb'"(?:[^"]++|"")*+'  # a quoted cell, up to its closing mark


class Block(NamedTuple):
    """Some lines. Cell j of line i is `cells[starts[i] + j * stride]`, and `cells[0]` is empty."""

    cells: Cells
    stride: int
    starts: Ints
    widths: Ints
    lengths: Ints
    quoted: Bools


class _Untidy(Exception):
    """The text may need `_tidy`, which is slow."""


def in_threads[T, R](work: Callable[[T], R], items: Collection[T]) -> list[R]:
    """`work` on each item, on as many cores as Arrow may use. Arrow and NumPy release the GIL."""
    if len(items) < 2:
        return list(map(work, items))
    with ThreadPoolExecutor(cores := pa.cpu_count()) as pool:
        return list(pool.map(work, items, buffersize=2 * cores))


def cut(text: Buffer, separator: str, source: str, tidy: bool = False) -> list[Block]:
    """All lines of the text, in at least one block. A line break in quotes becomes a space."""
    text, ends = memoryview(text), [0]
    while ends[-1] < len(text) or not ends[1:]:
        ends.append(_line_end(text, ends[-1] + _BYTES_AT_ONCE))
    runs = [text[start:end] for start, end in pairwise(ends)]
    try:
        return in_threads(partial(_block, separator, source, tidy), runs)
    except _Untidy:
        return cut(_tidy(with_newlines(text), separator, source), separator, source, True)


def _line_end(text: memoryview, start: int) -> int:
    return match.end() if (match := _LINE_END.search(text, start)) else len(text)


def _block(separator: str, source: str, tidy: bool, text: memoryview) -> Block:
    """These whole lines, cut by column where they are narrow and even, which is quicker."""
    # The empty line above keeps a byte-order mark in a cell; the one below shows an open quote.
    content = b"".join([b"\n", text, b"\n" if bytes(text[-1:]) == b"\n" else b"\n\n"])
    first, quotes = re.sub(_OPEN + b'"', b"", text[: _line_end(text, 0)]), b'"' in content
    width = first.count(separator.encode()) + 1
    # Empty lines are filled up to the width, so they must not be too many.
    narrow = width <= _MOST_COLUMNS and (
        width < 10 or width * len(_initials(content)) < 2 * len(content)
    )
    if narrow and (cells := _parse(content, separator, width)) is not None:
        stride = len(cells) // width
        widths: Ints = np.full(stride, width, np.int32)
        starts: Ints = np.arange(stride, dtype=np.int32)
    else:
        (cells, widths), stride = _any_rows(with_newlines(content), separator), 1
        starts = widths.cumsum(dtype=np.int32) - widths
    cells = _bare(cells, content, separator)
    sizes = np.asarray(compute.binary_length(cells))
    if separator == " ":  # a run of spaces makes empty cells, beyond those of the added lines
        padded = b"\t" in content or b"\xa0" in content or (sizes == 0).sum() > 2 * widths[0]
    else:
        padded = quotes and b" " in content and b' "' in content
    quoted = _initials(content) == ord('"') if quotes else np.zeros(len(starts) - 1, bool)
    if not tidy and (padded or len(quoted) != len(starts) - 1):
        raise _Untidy
    if sizes.max() > 1 << 20:
        raise GrnoptError(f"{source} has a cell of over a megabyte. Check its quotes.")
    starts, widths, quoted = starts[1:-1], widths[1:-1], quoted[:-1]
    return Block(cells, stride, starts, widths, _lengths(sizes > 0, stride, starts, widths), quoted)


def _initials(content: bytes) -> Ints:
    """The first byte of each line but the first."""
    octets = np.frombuffer(content, np.uint8)
    ends = octets[:-1] == ord("\n")
    if b"\r" in content:
        ends |= (octets[:-1] == ord("\r")) & (octets[1:] != ord("\n"))
    return octets[1:].take(np.flatnonzero(ends))


def _parse(content: Buffer, separator: str, width: int) -> Cells | None:
    """The cells, column after column; None if a row that is not empty has another width."""
    names, text = list(map(str, range(width))), pa.py_buffer(content)
    with suppress(pa.ArrowInvalid):
        table = csv.read_csv(
            text,
            csv.ReadOptions(column_names=names, block_size=len(text), use_threads=False),
            csv.ParseOptions(delimiter=separator, ignore_empty_lines=False),
            csv.ConvertOptions(default_column_type=pa.string(), check_utf8=False),
        )
        return pa.concat_arrays([chunk for column in table.columns for chunk in column.chunks])
    return None


def _any_rows(content: bytes, separator: str) -> tuple[Cells, Ints]:
    """The cells, row after row, and each row's width. For Arrow, each cell gets its own line."""
    octets = np.frombuffer(content, np.uint8)
    lines = octets - (octets == ord(separator)) * np.uint8((ord(separator) - ord("\n")) % 256)
    cells: Cells = _parse(lines.data, separator, 1)
    if len(cells) < len(breaks := np.flatnonzero(lines == ord("\n"))):  # some stood in quotes
        spans = np.asarray(compute.count_substring(cells, "\n")) + 1
        breaks = breaks.take(spans.cumsum() - 1, mode="clip")  # an open quote runs past the last
        cells = compute.replace_substring(cells, "\n", separator)
    lasts = np.flatnonzero(octets.take(breaks) == ord("\n"))
    return cells, np.diff(lasts, prepend=-1).astype(np.int32)


def _bare(cells: Cells, content: bytes, separator: str) -> Cells:
    """The cells of this content without padding, or the mark that guards a formula."""
    pads = " \t\v\f" if b'"' in content else " \t\v\f".replace(separator, "")
    if not content.isascii() or any(pad in content for pad in pads.encode()):
        cells = compute.utf8_trim_whitespace(cells)
    if b"'" in content:
        guarded = compute.starts_with(cells, "'")
        names = list(map(unguard, cells.filter(guarded).to_pylist()))
        cells = compute.replace_with_mask(cells, guarded, pa.array(names, pa.string()))
    return cells


def _lengths(filled: Bools, stride: int, starts: Ints, widths: Ints) -> Ints:
    """The widths, less the empty cells at the end of each row."""
    if filled.take(starts + (widths - 1) * stride).all():
        return widths
    places = (np.arange(len(filled), dtype=np.int32) * filled).reshape(-1, stride)
    lasts = places.max(0)[starts] if stride > 1 else np.maximum.reduceat(places.ravel(), starts)
    return np.maximum((lasts - starts) // stride + 1, 0)


def _tidy(text: bytes, separator: str, source: str) -> bytes:
    """With one space for a run of them, and each quoted cell on one line and without padding."""
    if separator == " ":
        text = text.replace(b"\t", b" ").replace("\xa0".encode(), b" ")
        if any(run in b"\n%b\n" % text for run in (b"  ", b"\n ", b" \n")):
            parts = re.split(rb'(?<![^\n ])(?:(%b")| +)| +(?![^\n])' % _OPEN, text)
            text = b"".join(filter(None, parts))

    def cell(match: re.Match[bytes]) -> bytes:
        if not match[2]:
            row = text.count(b"\n", 0, match.start()) + 1
            raise GrnoptError(f"{source}, row {row}: a quotation mark is never closed. Close it.")
        return match[1].replace(b"\n", b" ") + match[2]

    quoted = rb'(?<![^\n%b]) *+(%b)("?)' % (separator.encode(), _OPEN)
    return re.sub(quoted, cell, text) if b'"' in text else text
