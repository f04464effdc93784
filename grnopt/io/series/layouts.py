"""Telling a table's layout: a row per time point, a row per gene, or a row per value."""

from grnopt._base.errors import GrnoptError
from grnopt.io.tables.names import heading
from grnopt.io.tables.numbers import number
from grnopt.io.tables.table import Table

from .columns import Columns, sort_columns
from .gene_rows import read_gene_rows
from .header import Headed, find_header
from .labels import GENE, is_measured, is_text
from .long_form import long_columns, read_long
from .options import Options
from .samples import Samples
from .time_rows import read_counted, read_time_rows
from .times import ascends, mostly_times, time_heading


def read_samples(table: Table, options: Options) -> list[Samples]:
    """What the table holds."""
    if counted := read_counted(table, options):
        return [counted]
    headed = find_header(table)
    columns = sort_columns(headed, options)
    layout = options.layout or _layout(headed, columns, options)
    if layout == "genes-in-rows":
        return read_gene_rows(headed, columns, options)
    return [(read_long if layout == "long" else read_time_rows)(headed, columns, options)]


def _layout(table: Headed, columns: Columns, options: Options) -> str:
    if long_columns(table, columns):
        return "long"
    first, *rest = columns.used
    corner, labels = table.header[first], [table.header[j] for j in rest]
    if columns.time not in (None, first) or (options.time and columns.time is not None):
        return "time-in-rows"
    cells = table.body.column(first)
    named = list(filter(None, cells[:200]))
    times_down, times_across = mostly_times(named), mostly_times(labels[:200])
    if not times_down:
        if columns.time == first and not times_across:
            return "time-in-rows"  # to report the cell that is no time
        by_row = not times_across and _counts_rows(table, options, cells, len(labels))
        return "time-in-rows" if by_row else "genes-in-rows"
    if heading(corner) in GENE and not is_measured(cells):
        return "genes-in-rows"
    if not times_across:
        by_column = not corner and not ascends(named) and options.times is not None
        return "genes-in-rows" if by_column and columns.time is None else "time-in-rows"
    # Numbers both ways: one of the two axes holds gene identifiers, such as Entrez's.
    down, across = _is_axis(named), _is_axis(labels[:200])
    if time_heading(corner, short=True) and (down >= across or not across):
        return "time-in-rows"
    if (not corner and down != across) or (across >= 2 and not down):
        return "time-in-rows" if down > across else "genes-in-rows"
    if number(corner) is not None:
        raise GrnoptError(
            f"{table.source} has no header: row {table.row} holds only numbers. "
            "Add a row that names the time column and the genes."
        )
    raise GrnoptError(
        f"{table.source} has numbers both across the top and down the side, so either may be the "
        'times. Say which: layout="time-in-rows" or layout="genes-in-rows".'
    )


def _is_axis(cells: list[str]) -> int:
    """How much the cells look like times rather than identifiers, none of which is 0 or 2.5."""
    values = [number(cell) for cell in cells]
    return 2 * any(not value or value % 1 > 0 for value in values) + ascends(cells)


def _counts_rows(table: Headed, options: Options, names: list[str], n_columns: int) -> bool:
    """Whether the samples that `times=` speaks of are the rows."""
    corner = heading(table.header[0])
    if options.times is None or corner in GENE or not is_text(names):
        return False
    fits = []
    for samples in (names, table.header[-n_columns:]):
        try:
            fits.append(len(options.times_of(samples, table.source).values) > 0)
        except GrnoptError:
            fits.append(False)
    if all(fits) and not corner.startswith("sample"):
        raise GrnoptError(
            f"times= fits both the rows and the columns of {table.source}. "
            'Say which are the samples: layout="time-in-rows" or layout="genes-in-rows".'
        )
    return fits[0]
