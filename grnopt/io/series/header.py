"""Finding a table's header among titles, comments and footnotes."""

from collections.abc import Collection
from dataclasses import dataclass
from functools import cached_property
from statistics import median_high

import numpy as np

from grnopt._base.errors import GrnoptError, warn
from grnopt.io.tables.names import heading
from grnopt.io.tables.numbers import is_missing, number
from grnopt.io.tables.table import Table

from .labels import GENE, MAYBE_SERIES, SERIES
from .times import UNITS, is_time, mostly_times, time_heading

MAX_TITLE_ROWS = 200

_LOOK = 40  # cells of a row that are enough to tell what kind of row it is


@dataclass(frozen=True)
class Headed:
    """The header's cells, the rows of data, and the `whole` of these and the header's line."""

    header: list[str]
    body: Table
    whole: Table

    @cached_property
    def headings(self) -> list[str]:
        return list(map(heading, self.header))

    @cached_property
    def some(self) -> list[list[str]]:
        """The cells of each column in a few rows."""
        return list(self.body.sample(20).grid(range(len(self.header))).T.tolist())


def find_header(table: Table, known: Collection[str] = ()) -> Headed:
    """The header, and under it a body in which no row is wider. `known` headings mark a header."""
    table = table.take(slice(_header_line(table, known), None))
    header, table = table.cells(0), _without_remarks(table)
    if not len(body := table.take(slice(1, None))):
        raise GrnoptError(f"{table.source} has a header but no data. Add the rows under it.")
    if header[0].startswith("#"):
        header[0] = header[0][1:].strip()
        header = header[table.separator == " " and not header[0] :]
    if not header[0] or (heading(header[0]) in SERIES | MAYBE_SERIES and has_header_rows(body)):
        header += [""] * (body.lengths.item(0) - len(header))  # merged cells over each series
    elif _has_row_names(header, body):
        header.insert(0, "")
    check_widths(len(header), body)
    return Headed(header, body, table)


def _header_line(table: Table, known: Collection[str]) -> int:
    widths = [min(width, _LOOK) for width in table.sample(9).lengths.tolist() if width > 1]
    if not widths:
        raise GrnoptError(
            f"{table.source} holds no table of two or more columns. It needs times and genes; "
            "if it has them, name what parts the cells with separator=."
        )
    usual, previous = median_high(widths), None
    for i in range(min(len(table), MAX_TITLE_ROWS)):
        cells = table.cells(i, _LOOK)
        if len(cells) < max(usual - 1, 2):  # R leaves out the header's first cell
            continue
        filled = [cell for cell in cells[1:] if not is_missing(cell)]
        if not mostly_times(filled):
            # Between spaces, the words of a title such as `Yeast time course` are cells too.
            rows = range(i + 1, min(i + 3, len(table))) if table.separator == " " else ()
            below = [cell for k in rows for cell in table.cells(k, _LOOK)]
            marked = any(time_heading(cell) or heading(cell) in known for cell in cells)
            if marked and not any(map(time_heading, below)):
                return i
        elif previous is not None and _heads_genes(table.cells(previous, _LOOK)):
            break
        elif len(cells) >= usual:  # a header of times, or else the first row of data
            named = not cells[0] or _heads_times(cells[0])
            return _top_label_row(table, i) if previous is None or named else previous
        if previous is not None and any(map(is_time, cells)):
            break
        if filled:
            previous = i
    return previous or 0


def _heads_times(cell: str) -> bool:
    """Whether the cell is such as `time` or `gene`, with which a row of times begins."""
    return bool(time_heading(cell)) or heading(cell) in GENE


def has_header_rows(body: Table) -> bool:
    """Whether one of the first rows begins as a row of times does."""
    return any(map(_heads_times, body.take(slice(5)).column(0)))


def _top_label_row(table: Table, times: int) -> int:
    """The highest row above that of the times, or that itself, which tells the samples apart."""
    top = times
    for i in reversed(range(times)):
        corner, *cells = table.cells(i)
        filled, labels = [j for j, cell in enumerate(cells) if cell], set(cells) - {""}
        # A label stands over each sample, or in merged cells over groups of one size.
        if not filled[1:] or filled != [*range(0, table.lengths[times] - 1, filled[1])]:
            break
        if heading(corner) in {"", *SERIES, *MAYBE_SERIES}:
            top = i if len(labels) > 1 else top
        elif 1 < len(labels) <= len(filled) / 2:
            raise GrnoptError(
                f"{table.where(i)}: {corner!r} may tell the series apart. If so, call the row "
                "series. If not, delete it."
            )
    return top


def _heads_genes(cells: list[str]) -> bool:
    """Whether the row is surely a header, so that the next one is data."""
    return not cells[0] or heading(cells[0]) in GENE or all(map(is_time, cells))


def _without_remarks(table: Table) -> Table:
    """Less a row of units, comments, repeats of the header, and footnotes."""
    header = table.cells(0)
    kept = ~table.repeating(header)
    for i in np.flatnonzero(table.starting("#") & ~table.quoted).tolist():
        cells = table.cells(i)  # a gene may be called `#1`, but then it has numbers
        kept[i] &= cells[0][1:2] not in ("", " ", "#") and any(map(is_time, cells[1:]))
    kept[0] = True
    if len(table) > 2 and not any(map(is_time, cells := table.cells(1))):
        timed = (c for h, c in zip(header, cells, strict=False) if time_heading(h, short=True))
        bracketed = all(cell[0] in "[(" for cell in cells if cell)
        kept[1] &= not (bracketed or any(cell.strip("[]()") in UNITS for cell in timed))
    for i in range(len(table) - 1, 0, -1):
        cells = table.cells(i)
        apart = table.places[i] > table.places[i - 1] + 1
        prose = any(" " in cell for cell in cells)
        bare = table.widths[i] == 1 or any(":" in cell for cell in cells)
        # Any one sign alone also fits a gene that was never measured.
        if len(cells) >= len(header) or any(map(is_time, cells)) or sum([apart, prose, bare]) < 2:
            break
        kept[i] = False
    return table.take(kept)


def _has_row_names(header: list[str], body: Table) -> bool:
    """Whether the header lacks a cell over the first column, as R writes it."""
    sample = body.sample(9)
    if heading(header[0]) in GENE or {*sample.widths} != {len(header) + 1}:
        return False
    # Under a time column, a cell too many may as well be a decimal comma. R counts from 1.
    names = body.take(slice(200)).column(0)
    counted = names[0] == "1" or (names[0] != "0" and body.separator != ",")
    sure = number(names[0]) is None or body.quoted[0] or counted
    timed = any(map(time_heading, header[:_LOOK]))
    return any(sample.column(len(header))) and (sure or not timed)


def check_widths(width: int, body: Table) -> None:
    """Refuse rows with too many cells, and say so if some have too few."""
    body.check_width(width)
    short = np.flatnonzero((body.widths > 1) & (body.widths < width)).tolist()
    if short and body.separator == " ":
        raise GrnoptError(
            f"{body.where(short[0])} has too few cells, and spaces do not show which are missing. "
            "Write NA for a missing value."
        )
    if short:
        warn(
            f"{body.where(short[0])} has fewer cells than the header ({len(short)} such in all). "
            "The last ones are taken as missing."
        )
