"""Times as they are written: `10`, `0h`, `10 min`, `t=5`, `day 3`, `1:30`, `2024-03-01 08:00`."""

import re
from collections.abc import Callable, Sequence
from datetime import UTC, datetime
from typing import NamedTuple

import numpy as np
import pandas as pd

from grnopt._base.arrays import Floats
from grnopt._base.errors import GrnoptError
from grnopt.io.tables.names import heading
from grnopt.io.tables.numbers import Notation, is_missing, number, numbers

_UNITS = {
    1: "s sec secs second seconds",
    60: "m min mins minute minutes ' \N{PRIME}",
    3600: "h hr hrs hour hours hpf hpi",
    86400: "d day days dpf dpi",
    604800: "w wk wks week weeks",
}
SECONDS = {word: size for size, words in _UNITS.items() for word in words.split()}

_UNIT = "|".join(sorted(SECONDS, key=len, reverse=True))
_TIME = re.compile(
    r"(?:(?:time ?point|time|tp|t|zt|ct)[ _=:]*|(?P<before>hour|day|d|week|min)[ _]*)?"
    rf"(?P<amount>[-+\u2212]?[.,]?\d[\d.,]*(?:e[-+]?\d+)?)(?:[\s_]*(?P<after>{_UNIT})\.?)?"
)
_CLOCK = re.compile(r"(?:(\d+) days?,? )?(\d+)(?::|\s?h\s?)([0-5]\d)(?::([0-5]\d)|\s?m(?:in)?)?")
_STAMP = re.compile(r"\d{4}-\d\d-\d\d")
_HEADING = re.compile(
    rf"(?:elapsed|sampling)?(?:pseudo)?time(?:s|points?|steps?)?(?:in)?(?P<unit>{_UNIT})?"
)
_SHORT_HEADING = re.compile(rf"t|tp|step|zeit|temps|tiempo|tempo|t?(?![smdw]$)(?P<unit>{_UNIT})")
_DATES = -1


class Times(NamedTuple):
    """Times, NaN where missing, and their unit in seconds if it is known."""

    values: Floats
    unit: int | None = None


def _parts(cell: str) -> tuple[str, int | None] | None:
    """The amount, still as text, and its unit."""
    text = cell.strip().casefold()
    if match := _TIME.fullmatch(text):
        unit = SECONDS.get(match["after"] or match["before"])
        return None if number(match["amount"]) is None else (match["amount"], unit)
    if match := _CLOCK.fullmatch(text):
        days, hours, minutes, seconds = (int(part or 0) for part in match.groups())
        total = (days * 24 + hours) * 60 + minutes
        return (str(total * 60 + seconds), 1) if seconds else (str(total), 60)
    if _STAMP.match(text):
        try:
            moment = datetime.fromisoformat(text.upper())
        except ValueError:
            return None
        return f"{moment.replace(tzinfo=moment.tzinfo or UTC).timestamp():.6f}", _DATES
    return (text, None) if text[-1:].isdigit() and number(text) is not None else None


def is_time(cell: str) -> bool:
    """Whether the cell can be read as a time."""
    return _parts(cell) is not None


def mostly_times(cells: Sequence[str]) -> bool:
    """Whether over half of the cells can."""
    return 2 * sum(map(is_time, cells)) > len(cells)


def time_heading(label: str, *, short: bool = False) -> re.Match[str] | None:
    """Match `Time`, `time (min)` and the like; with `short`, also what may name a gene, as `T`."""
    pattern = _SHORT_HEADING if short else _HEADING
    word = heading(label)
    bare = heading(re.sub(r"[(\[].*", "", label))
    return _HEADING.fullmatch(word) or _HEADING.fullmatch(bare) or pattern.fullmatch(word)


def parse_times(
    cells: Sequence[str], label: str, where: Callable[[int], str], notation: Notation
) -> Times:
    """The times under the heading `label`, in the smallest unit that they use.

    Dates become hours since the earliest.
    """
    codes, distinct = pd.factorize(np.array(cells, object))

    def place(k: int) -> str:
        return where(int((codes == k).argmax()))

    parts = [("", None) if is_missing(cell) else _parts(cell) for cell in distinct]
    if None in parts:
        bad = parts.index(None)
        raise GrnoptError(
            f"{place(bad)}: {distinct[bad][:40]!r} is not a time. Write times as 10, 0.5h or "
            "10 min, or supply them with times=."
        )
    amounts = numbers([part[0] for part in parts if part], place, notation)
    match = time_heading(label, short=True)
    default = SECONDS.get(match["unit"]) if match else None
    units = [part[1] or default for part in parts if part]
    used = {unit for unit, amount in zip(units, amounts, strict=True) if abs(amount) > 0}
    known = sorted(unit for unit in used if unit)
    if len(used) > 1 and (_DATES in used or (None in used and len(known) > 1)):
        bad = next(k for k, unit in enumerate(units) if abs(amounts[k]) > 0 and unit != known[0])
        raise GrnoptError(
            f"{place(bad)}: the times mix units, or dates and numbers. "
            "Give every time its unit, or supply them with times=."
        )
    if known == [_DATES]:
        return Times(((amounts - np.nanmin(amounts)) / 3600)[codes], 3600)
    if known:
        amounts *= [(unit or known[0]) / known[0] for unit in units]
    return Times(amounts[codes], known[0] if known else default)


def split_sample_name(name: str) -> tuple[str, str] | None:
    """(time, the rest) of a name such as `WT_10min_rep2`; None unless one part is a sure time."""
    words = re.split(r"[_ ]+|(?<=[a-zA-Z])[-.]|[-.](?=[a-zA-Z])", re.sub(r"(?<=\d) ", "", name))
    found = [i for i, word in enumerate(words) if is_time(word) and number(word) is None]
    if len(found) != 1:
        return None
    return words.pop(found[0]), "_".join(words)


def ascends(cells: Sequence[str]) -> bool:
    """Whether the cells are times that mostly increase, as those of a time axis do."""
    parts = [_parts(cell) for cell in cells]
    values = [(number(part[0]) or 0) * abs(part[1] or 1) for part in parts if part]
    return len(values) == len(cells) > 1 and bool((np.diff(values) > 0).mean() >= 0.75)
