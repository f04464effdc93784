"""The columns of a table that hold no measurements: time, series and remarks."""

from collections.abc import Hashable, Sequence
from dataclasses import dataclass
from itertools import groupby

from grnopt._base.errors import GrnoptError
from grnopt.io.tables.names import check_gene_count, heading

from .header import Headed
from .labels import (
    GENE,
    MAYBE_SERIES,
    REMARKS,
    SERIES,
    is_measured,
    is_text,
    labels_series,
    series_labels,
)
from .options import Options
from .times import Times, ascends, parse_times, time_heading

_LABELS = SERIES | MAYBE_SERIES


@dataclass(frozen=True)
class Columns:
    """Positions in the header.

    Attributes:
        used: all but the empty columns and a column that only numbers the rows.
        headings: each column's label, as `heading` reduces it.
        time: the column headed as time, if any.
    """

    used: list[int]
    headings: list[str]
    time: int | None


def sort_columns(table: Headed, options: Options) -> Columns:
    """Find the columns in use, and the one that holds the time."""
    header = table.header
    check_gene_count(max(1, len(header) - 2), table.source)
    headings = list(map(heading, header))
    used = [j for j, label in enumerate(header) if label or any(table.body.column(j))]
    if len(used) < 2:
        raise GrnoptError(f"{table.source} has one column only. It needs times and genes.")
    time = _time_column(table, used, headings, options)
    unnamed = headings[used[0]] in ("", "unnamed0", "index")
    labelled = time not in (None, used[0]) or headings[used[1]] in GENE
    if unnamed and labelled and len(used) > 2 and _is_index(table, used[0]):
        used = used[1:]
    return Columns(used, headings, time)


def _is_index(table: Headed, j: int) -> bool:
    cells = table.body.column(j)
    return all(map(str.isdecimal, cells)) or (is_text(cells) and len(set(cells)) == len(cells))


def _time_column(
    table: Headed, used: list[int], headings: list[str], options: Options
) -> int | None:
    header = table.header
    if options.time is not None:
        by_row = options.time in table.body.column(used[0]) and options.time not in header
        return None if by_row else table.find(options.time, "time")
    sure = [j for j in used if "time" in headings[j] and time_heading(header[j])]
    leading = [j for j in used[:6] if headings[j] not in _LABELS | GENE | {""}]
    maybe = [j for j in leading[:1] if time_heading(header[j], short=True) and j not in sure]
    if options.times is not None and maybe and not ascends(table.body.column(maybe[0])[:4]):
        maybe = []
    # After the time column, a second one plainly called `time` is a gene.
    rivals = [*maybe, *sure[:1], *(j for j in sure[1:] if headings[j] != "time")]
    if len(rivals) > 1:
        raise GrnoptError(
            f"{table.source}: either {header[rivals[0]]!r} or {header[rivals[1]]!r} may be the "
            "time. Name the one with time=; the other is then read as a gene."
        )
    return rivals[0] if rivals else None


def read_times(table: Headed, j: int) -> Times:
    """The times in column j."""
    body = table.body
    return parse_times(body.column(j), table.header[j], body.where, body.notation)


def read_labels(
    table: Headed, columns: Columns, free: list[int], keys: Sequence[Hashable], options: Options
) -> tuple[Sequence[Hashable] | None, list[int]]:
    """Each row's series, and those of the `free` columns that are neither labels nor remarks.

    `keys` would be all different if the table held a single series.
    """
    body, headings = table.body, columns.headings
    remarks = {j: body.column(j) for j in free if headings[j] in REMARKS}
    if options.series is None and table.header[:2] == ["series", "time"] and columns.time == 1:
        # As grnopt writes it: all that follows the time is a gene, whatever it is called.
        cells = body.column(0)
        distinct = len(set(zip(cells, keys, strict=True))) == len(cells)
        words = any(is_text(body.column(j)) for j in free if j and headings[j] in _LABELS | REMARKS)
        blocks = len(list(groupby(cells))) == len(set(cells))
        if distinct and blocks and not words and not is_measured(cells):
            return series_labels([cells], body.where), [j for j in free if j]
    if options.series is None:
        first = {headings[j]: j for j in reversed(free) if headings[j] in _LABELS}
        chosen = [
            j
            for j in sorted(first.values())
            if labels_series(table.header[j], body.column(j), keys, table.source)
        ]
    else:
        chosen = [table.find(label, "series") for label in options.series_columns]
    ignored = [j for j, cells in remarks.items() if is_text(cells) or not any(cells)]
    rest = [j for j in free if j not in chosen and j not in ignored]
    return series_labels([body.column(j) for j in chosen], body.where), rest
