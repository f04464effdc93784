"""Finding an expression table's header among titles, comments and footnotes."""

from dataclasses import dataclass
from statistics import median_high

from grnopt._base.errors import GrnoptError, suggest, warn
from grnopt._base.files import unguard
from grnopt.io.tables.names import heading
from grnopt.io.tables.numbers import is_missing, number
from grnopt.io.tables.table import Table

from .labels import GENE
from .times import SECONDS, is_time, mostly_times, time_heading

MAX_TITLE_ROWS = 200

_LOOK = 40  # cells of a row that are enough to tell what kind of row it is


@dataclass(frozen=True)
class Headed:
    """A table cut into its header's cells, which stand in row `row`, and the rows of data."""

    header: list[str]
    row: int
    body: Table

    @property
    def source(self) -> str:
        return self.body.source

    def find(self, label: str, option: str) -> int:
        """The first column with the label that the user gave for an option."""
        for same in (str, heading):
            if same(label) in (labels := [same(cell) for cell in self.header]):
                return labels.index(same(label))
        raise GrnoptError(
            f"{self.source} has no column {label!r} for {option}=. {suggest(label, self.header)}"
        )


def find_header(table: Table) -> Headed:
    """The header, and under it a body in which no row is wider."""
    top = _header_line(table)
    header = table.cells(top)
    body = table.take(_data_lines(table, top))
    if not len(body):
        raise GrnoptError(f"{table.source} has a header but no data. Add the rows under it.")
    header[0] = header[0].removeprefix("#").strip()
    if table.separator == " " and not header[0] and table.lines[top].startswith("#"):
        del header[0]
    if _has_row_names(header, body):
        header.insert(0, "")
    _check_widths(len(header), body)
    return Headed(list(map(unguard, header)), table.rows[top], body)


def _header_line(table: Table) -> int:
    sample = table.sample(9)
    widths = [width for i in range(len(sample)) if (width := len(sample.cells(i, _LOOK))) > 1]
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
        numeric = mostly_times(filled)
        if previous is not None and _heads_genes(table.cells(previous, _LOOK)) and numeric:
            break
        if not numeric and any(map(time_heading, cells)) and not _is_title(table, i):
            return i
        if numeric and len(cells) >= usual:  # a header of times, or else the first row of data
            named = not cells[0] or heading(cells[0]) in GENE or time_heading(cells[0])
            return i if previous is None or named else previous
        if previous is not None and any(map(is_time, cells)):
            break
        if filled:
            previous = i
    return previous or 0


def _is_title(table: Table, i: int) -> bool:
    """Between spaces, the words of a title such as `Yeast time course` are cells too."""
    below = (table.cells(k, _LOOK) for k in range(i + 1, min(i + 3, len(table))))
    return table.separator == " " and any(time_heading(cell) for row in below for cell in row)


def _heads_genes(cells: list[str]) -> bool:
    """Whether the row is surely a header, so that the next one is data."""
    return not cells[0] or heading(cells[0]) in GENE or all(map(is_time, cells))


def _data_lines(table: Table, top: int) -> list[int]:
    """The lines under the header, less units, comments, repeats of the header, and footnotes."""
    lines, width = table.lines, len(table.cells(top))
    kept = [
        i
        for i in range(top + 1, len(table))
        if lines[i] != lines[top] and not (lines[i][0] == "#" and _is_comment(table.cells(i)))
    ]
    if (
        kept
        and any(map(time_heading, table.cells(top, _LOOK)))
        and _holds_units(table.cells(kept[0]))
    ):
        del kept[0]
    while kept and len(cells := table.cells(kept[-1])) < width:
        apart = table.rows[kept[-1]] > table.rows[kept[-1] - 1] + 1
        prose = any(" " in cell or cell.startswith("!") for cell in cells)
        bare = table.separator not in lines[kept[-1]] or ":" in lines[kept[-1]]
        # Any one sign alone also fits a gene that was never measured.
        if any(map(is_time, cells)) or apart + prose + bare < 2:
            break
        kept.pop()
    return kept


def _holds_units(cells: list[str]) -> bool:
    """Whether the row is like `min, a.u., a.u.` or `, [nM], [nM]`."""
    starts = cells[0] in ("", "-") or heading(cells[0]) in ("unit", "units")
    starts = starts or (
        heading(cells[0]) in SECONDS and len(cells[0]) > 1 and not cells[0].istitle()
    )
    return starts and len(cells) > 1 and not any(map(is_time, cells)) and "NA" not in cells


def _is_comment(cells: list[str]) -> bool:
    """A gene may be called `#1`, but then it has numbers."""
    return cells[0][1:2] in ("", " ", "#") or not any(map(is_time, cells[1:]))


def _has_row_names(header: list[str], body: Table) -> bool:
    """Whether the header lacks a cell over the first column, as R writes it."""
    if (
        not header[0]
        or heading(header[0]) in GENE
        or set(body.sample(9).widths()) != {len(header) + 1}
    ):
        return False
    if not any(body.column(len(header))):
        return False
    names = body.column(0)
    counted = names == [str(i + 1) for i in range(len(names))]
    timed = any(map(time_heading, header[:_LOOK]))
    return not timed or counted or all(number(name) is None for name in names)


def _check_widths(width: int, body: Table) -> None:
    short = []
    for i, found in enumerate(body.widths()):
        if found > width and len(body.cells(i)) > width:
            raise GrnoptError(
                f"{body.where(i)} has {len(body.cells(i))} cells, but the header has {width}. "
                "Name every column, and put in quotes any cell that holds the separator."
            )
        if 1 < found < width:
            short.append(i)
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
