"""Times as they are written: `10`, `0h`, `10 min`, `t=5`, `day 3`, `1:30`, `2024-03-01 08:00`."""

from __future__ import annotations

import re
from collections.abc import Sequence
from dataclasses import replace
from datetime import UTC, datetime
from typing import Any

import numpy as np
import pandas as pd

from grnopt._base.arrays import Floats
from grnopt._base.errors import GrnoptError
from grnopt.io.tables.names import heading
from grnopt.io.tables.numbers import coded, is_missing, number, numbers

from .samples import Sheet

SECONDS = {"s": 1, "min": 60, "h": 3600, "days": 86400, "weeks": 604800}
_SPELLINGS = {
    "s": "s sec secs second seconds",
    "min": "m min mins minute minutes ' \N{PRIME}",
    "h": "h hr hrs hour hours hpf hpi",
    "days": "d day days dpc dpf dpi",
    "weeks": "w wk wks week weeks",
}
UNITS = {word: unit for unit, words in _SPELLINGS.items() for word in words.split()}
UNIT = "|".join(sorted(UNITS, key=len, reverse=True))
PREFIX = "time ?point|time|tp|t|zt|ct|hour|day|d|week|min"

_TIME = re.compile(
    rf"(?:(?P<before>{PREFIX})[ _=:]*)?(?P<amount>(?:[-+\u2212] ?)?[.,]?\d[\d.,]*(?:e[-+]?\d+)?)"
    rf"(?:[\s_]*(?P<after>{UNIT})\.?)?"
)
_CLOCK = re.compile(r"(?:(\d+) days?,? )?(\d+)(?::|\s?h\s?)([0-5]\d)(?::([0-5]\d)|\s?m(?:in)?)?")
_HEADING = re.compile(
    rf"(?:elapsed|sampling)?(?:pseudo)?time(?:s|points?|steps?)?(?:in)?(?P<unit>{UNIT})?"
)
_SHORT_HEADING = re.compile(rf"t|tp|zt|step|zeit|temps|tiempo|tempo|t?(?![smdw]$)(?P<unit>{UNIT})")
_OF_DAY = re.compile(r"(?i)(?<![a-z])(?:[zc]t|clock)(?![a-z])|zeitgeber|circadian|of.?day")
_STEADY = ("steady", "steadystate", "ss")
_CURE = "Write times as 10, 0.5h or 10 min, or supply them with times= or samples=."


def _parts(cell: str) -> tuple[str, str] | None:
    """The amount, still as text, and its unit."""
    text = cell.strip().casefold()
    if match := _TIME.fullmatch(text):
        amount, unit = match["amount"].replace(" ", ""), match["after"] or match["before"]
        return None if number(amount) is None else (amount, UNITS.get(unit, ""))
    if match := _CLOCK.fullmatch(text):
        days, hours, minutes, seconds = (int(part or 0) for part in match.groups())
        total = (days * 24 + hours) * 60 + minutes
        return (str(total * 60 + seconds), "s") if seconds else (str(total), "min")
    if re.match(r"\d{4}-\d\d-\d\d", text):
        try:
            moment = datetime.fromisoformat(text.upper())
        except ValueError:
            return None
        return f"{moment.replace(tzinfo=moment.tzinfo or UTC).timestamp():.6f}", "date"
    return (text, "") if text[-1:].isdigit() and number(text) is not None else None


def is_time(cell: str) -> bool:
    """Whether the cell can be read as a time."""
    return _parts(cell) is not None


def mostly_times(cells: Sequence[str]) -> bool:
    """Whether over half of the cells can."""
    return 2 * sum(map(is_time, cells)) > len(cells)


def ascends(cells: Sequence[str]) -> bool:
    """Whether the cells are times that mostly rise or start again, as those of a time axis do."""
    parts = [part for part in map(_parts, dict.fromkeys(cells)) if part]
    values = [(number(amount) or 0) * SECONDS.get(unit, 1) for amount, unit in parts]
    return len(values) == len(set(cells)) > 1 and bool((np.diff(values) > 0).mean() >= 0.75)


def time_heading(label: str, *, short: bool = False) -> re.Match[str] | None:
    """Match `Time`, `time (min)` and the like; with `short`, also what may name a gene, as `T`."""
    word, bare = heading(label), heading(re.sub(r"[(\[].*", "", label))
    pattern = _SHORT_HEADING if short else _HEADING
    return _HEADING.fullmatch(word) or _HEADING.fullmatch(bare) or pattern.fullmatch(word)


def with_times(sheet: Sheet, column: pd.Series[Any], *, is_sheet: bool = False) -> Sheet:
    """The sheet with this column, in the smallest unit that it uses, as its `time`.

    In a sample sheet the order of the rows says little, and a time may be a stage, such as `E6.5`.
    """
    sheet = replace(sheet, time_label=sheet.time_label or str(column.name))
    match = time_heading(sheet.time_label, short=True)
    unit = sheet.unit or (UNITS.get(match["unit"], "") if match else "")
    if column.dtype.kind in "iuf" and not _OF_DAY.search(sheet.time_label):
        single = getattr(column.dtype, "itemsize", 8) < 8  # through text, so that 0.1 stays 0.1
        values = (column.astype(str) if single else column).where(column.notna()).astype(float)
    elif column.dtype.kind in "mM":
        elapsed = column if column.dtype.kind == "m" else column - column.min()
        values, unit = elapsed.dt.total_seconds() / 3600, "h"
    else:
        codes, cells = coded(column)
        firsts = sheet.cells.index[np.unique(codes, return_index=True)[1]]
        try:
            distinct = replace(sheet, cells=pd.DataFrame({"time": cells}, firsts), unit=unit)
            amounts, unit = _parse(distinct, is_sheet)
            values = pd.Series(amounts[codes])
        except GrnoptError:
            if not getattr(column.dtype, "ordered", False):
                raise
            values = column.cat.codes.astype(float).where(column.notna())
    return replace(sheet.assign(time=values.to_numpy()), unit=unit)


def _parse(sheet: Sheet, is_sheet: bool) -> tuple[Floats, str]:
    """The amounts of the distinct times, and their unit. Dates become hours since the earliest."""
    cells = sheet.cells["time"]
    empty = cells.map(is_missing).to_numpy(bool)
    if is_sheet:  # a template marks with ? what is still to be filled in
        empty = ((empty | cells.map(heading).isin(_STEADY)) & (cells != "?")).to_numpy()
        words = {re.sub(r"[ _-]?\d.*", "", cell).casefold() for cell in cells[~empty]}
        if len(words) == 1 and not any(map(is_time, cells)):
            cells = cells.map(lambda cell: re.sub(r"^[^\W\d_]+[ _-]?", "", cell))
    parts = [("", "") if gap else _parts(cell) for cell, gap in zip(cells, empty, strict=True)]
    sheet.refuse([part is None for part in parts], f"{{time!r:.40}} is not a time. {_CURE}")
    amounts = numbers([part[0] for part in parts if part], sheet.where, sheet.notation)
    units = np.array([part[1] or sheet.unit for part in parts if part], object)
    used = list(units[np.abs(amounts) > 0]) or list(units[units != ""]) or [""]
    if "" in used or "date" in used:
        wrong = (np.abs(amounts) > 0) & (units != used[0])
        sheet.refuse(wrong, f"the times mix units, or only some have one. {_CURE}")
    if used[0] == "date":
        return (amounts - np.nanmin(amounts)) / 3600, "h"
    unit = min(used, key=lambda unit: SECONDS.get(unit, 0))
    amounts *= [SECONDS.get(other, 1) / SECONDS.get(unit, 1) for other in units]
    timed = replace(sheet, cells=sheet.cells[~empty], unit=unit)
    if len(timed.cells) > 1:
        amounts[~empty] = _in_sequence(timed, amounts[~empty], is_sheet)
    return amounts, unit


def _in_sequence(sheet: Sheet, amounts: Floats, is_sheet: bool) -> Floats:
    """Settle what only the times together can: the dash of `Day-1`, and a clock past midnight."""
    cells, steps = sheet.cells["time"].astype(str).str.casefold(), np.diff(amounts)
    rising, dashed = (steps > 0).all(), cells.str.match(r"[a-z ]+-").to_numpy(bool)
    if dashed.all() and (is_sheet or not rising):
        return np.abs(amounts)
    if dashed.all() or not (rising or (0 in amounts and amounts.max() > 0)):
        sheet.refuse(dashed, f"the dash in {{time!r}} may or may not be a minus sign. {_CURE}")
    if (
        cells.str.fullmatch(r"[0-2]\d[0-5]\d").all()
        and (amounts >= 100).all()
        and (amounts % 100).any()
    ):
        fault = "{time!r} may be a time of day. Write 08:30, or drop the leading zero."
        sheet.refuse(cells.str.startswith("0"), fault)
    if _may_pass_midnight(sheet, amounts, is_sheet):
        fault = "{time!r} may be early or on the next day. Count on (26:00), or give times=."
        sheet.refuse(np.append(False, (steps < 0) & (amounts[1:] < amounts[0])), fault)
    return amounts


def _may_pass_midnight(sheet: Sheet, amounts: Floats, is_sheet: bool) -> bool:
    """Whether times of day fall back, or any hours do that would be even if they counted on."""
    day, steps = SECONDS["days"] / SECONDS.get(sheet.unit, 3600), np.diff(amounts)
    if not day / 4 < np.ptp(amounts) < day:
        return False
    once = (steps < 0).sum() == 1 and amounts[-1] < amounts[0]
    clocks = sheet.cells["time"].str.match(r"(?i)[zc]t|\d+ ?[:h] ?\d\d").all()
    if clocks or _OF_DAY.search(sheet.time_label):
        return bool(once or (not is_sheet and steps.min() <= -day / 2))
    even = len(steps) > 1 and not np.ptp(steps % day) and np.ptp(np.diff(np.sort(amounts)))
    return bool(once and even and not is_sheet and sheet.source != "times=")
