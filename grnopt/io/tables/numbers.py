"""Numbers as they are written in cells."""

from __future__ import annotations

import re
from collections.abc import Callable, Collection, Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa  # type: ignore[import-untyped]
from pyarrow import compute

from grnopt._base.arrays import Floats, Ints
from grnopt._base.errors import GrnoptError

_MISSING = "na n/a #n/a #na #nv <na> n.a. nan -nan null none nd n.d. missing - -- . ?"
_MISSING_WORDS = frozenset(["", "\N{EN DASH}", "\N{EM DASH}", *_MISSING.split()])

_GAPS = pa.array(["NaN", *_MISSING_WORDS, *map(str.upper, _MISSING_WORDS)], pa.string())
_WORDS = {"true": "1", "false": "0"}
_PLAIN = re.compile(r"[+-]?(?:(?:\d+([.,])?\d*|([.,])\d+)(?:e[+-]?\d+)?|inf(?:inity)?)", re.ASCII)
_GROUPED = re.compile(
    r"[+-]?[1-9]\d{0,2}(?P<group>[.,' \xa0\u202f\u2019])\d{3}(?:(?P=group)\d{3})*"
    r"(?:(?!(?P=group))(?P<point>[.,])\d*)?"
)
_LONGEST = 400


def is_missing(cell: str) -> bool:
    """Whether the cell is one of the usual spellings of a missing value."""
    return cell.strip().casefold() in _MISSING_WORDS


def coded(column: pd.Series[Any]) -> tuple[Ints, list[str]]:
    """Each row's code, in the order of first appearance, and the text of each code.

    The text is what a file would hold: 1, though a gap in its column made it 1.0.
    """
    codes, cells = pd.factorize(column, use_na_sentinel=False)
    texts = [str(c).removesuffix(".0") if isinstance(c, float) else str(c).strip() for c in cells]
    merged, distinct = pd.factorize(np.where(pd.isna(cells), "", np.array(texts, object)))
    return merged[codes], list(distinct)


def as_text(column: pd.Series[Any]) -> list[str]:
    """The text of each cell, as `coded` gives it."""
    codes, texts = coded(column)
    return list(np.array(texts, object)[codes])


def _readings(cell: str) -> list[tuple[float, str, str]]:
    """(value, decimal mark, thousands mark) for each way to read the cell: `1,234` has two."""
    text = cell.strip().casefold().removeprefix("'").replace("\N{MINUS SIGN}", "-")
    text = _WORDS.get(text, text)
    if len(text) > _LONGEST:
        return []
    found = []
    if plain := _PLAIN.fullmatch(text):
        found.append((float(text.replace(",", ".")), plain[1] or plain[2] or "", ""))
    if grouped := _GROUPED.fullmatch(text):
        value = float(text.replace(grouped["group"], "").replace(",", "."))
        found.append((value, grouped["point"] or "", grouped["group"]))
    return found


def number(cell: str) -> float | None:
    """The number in the cell, a lone comma or point being decimal; None if there is none."""
    found = _readings(cell)
    return found[0][0] if found else None


@dataclass(frozen=True)
class Notation:
    """The marks that a table is seen to use for decimals and for thousands."""

    decimal: frozenset[str] = frozenset()
    thousands: frozenset[str] = frozenset()
    stated: bool = False

    @classmethod
    def of(cls, cells: Collection[str], separator: str, decimal: str | None) -> Notation:
        """That of a table with these cells. A decimal mark that is given overrules them."""
        if decimal:
            return cls(frozenset(decimal), frozenset(".,") - {decimal}, stated=True)
        seen = cls().seeing(cells)
        commas = separator == ";" and any("," in c and number(c) is not None for c in cells)
        if commas and "." not in seen.decimal and "," not in seen.thousands:
            return cls(seen.decimal | {","}, seen.thousands)  # why else use semicolons?
        return seen

    def seeing(self, cells: Iterable[str]) -> Notation:
        """With the evidence of those cells that can be read in only one way."""
        sure = [found[0] for found in map(_readings, cells) if len(found) == 1]
        if self.stated or not sure:
            return self
        _, decimal, thousands = zip(*sure, strict=True)
        return Notation(self.decimal.union(decimal), self.thousands.union(thousands))

    def is_decimal(self, mark: str) -> bool | None:
        """Whether the mark in `1,234` or `1.234` is decimal; None if that cannot be told."""
        decimal, thousands = mark in self.decimal, mark in self.thousands
        if decimal != thousands:
            return decimal
        return True if mark == "." and "," not in self.decimal else None


def numbers(
    cells: Sequence[str],
    where: Callable[[int], str],
    notation: Notation,
    cure: str = "Correct it, or leave it empty; name a column of labels with series=.",
) -> Floats:
    """The cells' values, NaN where missing. `where(i)` names cell i in a message."""
    codes, distinct = pd.factorize(np.array(cells, object))
    notation = notation.seeing(distinct)
    values = np.full(len(distinct), np.nan)
    for i, cell in enumerate(distinct):
        found = _readings(cell)
        decimal = notation.is_decimal(found[0][1]) if len(found) == 2 else True
        if found and decimal is not None:
            values[i] = found[0 if decimal else 1][0]
        elif found:
            raise GrnoptError(
                f"{where(int((codes == i).argmax()))}: {cell!r} may be {found[0][0]:g} or "
                f'{found[1][0]:g}. Name the decimal mark: decimal="," or decimal=".".'
            )
        elif not is_missing(cell):
            raise GrnoptError(
                f"{where(int((codes == i).argmax()))}: {cell[:40]!r} is not a number. {cure}"
            )
    return values[codes]


def as_floats(column: pd.Series[Any]) -> Floats:
    """Like `to_numpy(float)`, but quick for a column of `Table.frame`."""
    return _cast(pa.array(column)) if column.dtype == "string" else column.to_numpy(float)


def plain_numbers(cells: Any, notation: Notation) -> Floats:
    """The numbers in an Arrow array, all at once. A ValueError if some cell needs a closer look."""
    pointed = cells
    if notation.is_decimal(","):
        valid, offsets, text = pa.concat_arrays([cells]).buffers()  # only those of a slice
        swapped = pa.py_buffer(text.to_pybytes().translate(bytes.maketrans(b",.", b".,")))
        pointed = pa.Array.from_buffers(cells.type, len(cells), [valid, offsets, swapped])
    elif not notation.is_decimal("."):
        raise ValueError
    with suppress(ValueError):
        return _cast(pointed)
    pointed = compute.if_else(compute.is_in(cells, _GAPS), None, pointed)
    if False in map(notation.is_decimal, ".,"):  # the other mark is known to part thousands
        grouped = compute.match_substring_regex(pointed, r"^[+-]?[1-9]\d{0,2}(,\d{3})+(\.\d*)?$")
        pointed = compute.if_else(grouped, compute.replace_substring(pointed, ",", ""), pointed)
    return _cast(pointed)


def _cast(cells: Any) -> Floats:
    cells[:100].cast(pa.float64())  # to fail early, since Arrow tries every cell
    return np.asarray(cells.cast(pa.float64()))


def check_finite(values: Floats, where: Callable[[int, int], str]) -> Floats:
    """Refuse infinite values. `where(row, column)` names a cell in a message."""
    if (infinite := np.isinf(values)).any():
        row, column = divmod(int(infinite.argmax()), values.shape[1])
        raise GrnoptError(
            f"{where(row, column)}: the value is infinite. Leave it empty if it is missing; "
            "if it is the log of 0, add a pseudocount before taking logs."
        )
    return values
