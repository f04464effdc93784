"""What the cells of an edge table hold: names, signs and numbers."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from contextlib import suppress
from itertools import islice
from typing import Any

import numpy as np
import pandas as pd

from grnopt._base.arrays import Floats, Ints
from grnopt._base.errors import GrnoptError
from grnopt.io.tables.numbers import as_floats, is_missing, number

# (present, sign). NaN leaves it open, and the sign 0 says that the edge has both.
_MEANINGS = {
    (1.0, 1.0): "+ -> --> activates activate activation activator activating positive up "
    "stimulation stimulates induces promotes",
    (1.0, -1.0): "- \N{MINUS SIGN} \N{EN DASH} -| --| represses repress repression repressor "
    "repressing inhibits inhibit inhibition inhibitor negative down",
    (1.0, 0.0): "+- -+ +/- ± dual both",
    (1.0, np.nan): "regulates unknown true yes present pd pp",
    (0.0, np.nan): "absent false no",
    (np.nan, np.nan): "?",
    (np.nan, 1.0): "+?",
    (np.nan, -1.0): "-?",
}
SIGNS = {word: meaning for meaning, words in _MEANINGS.items() for word in words.split()}
SIGN_CURE = (
    "is not a sign. Use + or 1, - or -1, 0 (absent), +- (present, either sign) or ? (to be "
    "inferred); or say which column is which with columns=."
)


def distinct(column: pd.Series[Any]) -> tuple[Ints, list[str]]:
    """Each row's code, and the text of each code. Databases say the same things many times."""
    is_text = column.dtype == "string" and not column.hasnans
    codes, cells = pd.factorize(column if is_text else column.astype(str).where(column.notna(), ""))
    return codes, cells.tolist()


def sample(cells: pd.Series[Any] | pd.DataFrame) -> set[str]:
    """The texts in a few hundred rows, in lower case."""
    some = pd.Series(cells.iloc[:: len(cells) // 500 + 1].to_numpy(object).ravel())
    return {cell.strip().casefold() for cell in distinct(some)[1]}


def meaning(cell: str) -> tuple[float, float] | None:
    """(present, sign), where a number is its own sign; None if the cell is neither."""
    text = cell.strip().removeprefix("'").casefold()
    if text in SIGNS:
        return SIGNS[text]
    value = None if text == "none" else amount(text)  # none may as well mean that there is no edge
    return None if value is None else (float(value != 0), value)


def amount(cell: str) -> float | None:
    """The cell's number or percentage, NaN if it is missing, and None if it is text."""
    value = np.nan if is_missing(cell) else number(cell.removesuffix("%"))
    return value / 100 if value and cell.endswith("%") else value


def is_weight(cell: str) -> bool:
    """Whether the cell is a sign or a number, and not one that might be a gene's ID."""
    return cell.casefold() in SIGNS or (
        number(cell) is not None and not (cell.isdecimal() and cell not in "01")
    )


def are_values(cells: Iterable[str]) -> bool:
    """Whether these are signs and numbers, but for a few that an error can name later."""
    texts = [meaning(cell) is None and cell != "None" for cell in islice(cells, 2000)]
    return 3 * sum(texts) < len(texts)


def meanings(column: pd.Series[Any], source: str) -> tuple[Floats, Floats]:
    """`meaning` for a column."""
    with suppress(TypeError, ValueError):
        values = as_floats(column)
        return (values != 0).astype(float), values
    present, sign = _each(column, meaning, source, SIGN_CURE).reshape(-1, 2).T
    return present, sign


def amounts(column: pd.Series[Any], source: str) -> Floats:
    """`amount` for a column."""
    with suppress(TypeError, ValueError):
        return as_floats(column)
    return _each(column, amount, source, "is not a number. Correct it, or leave the cell empty.")


def _each(column: pd.Series[Any], read: Callable[[str], Any], source: str, fault: str) -> Floats:
    codes, cells = distinct(column)
    values = list(map(read, cells))
    refuse(column, np.array([value is None for value in values], bool)[codes], source, fault)
    return np.array(values, float)[codes]


def refuse(column: pd.Series[Any], bad: Any, source: str, fault: str) -> None:
    """Name the first of the bad cells, if there is one."""
    if bad.any():
        i = int(bad.argmax())
        cell = "" if pd.isna(cell := column.iloc[i]) or cell == "" else f"{str(cell)!r} "
        raise GrnoptError(f"{source}, row {column.index[i]}: {cell}{fault}")
