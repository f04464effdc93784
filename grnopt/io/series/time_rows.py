"""Tables with a row per time point and a column per gene."""

import numpy as np

from grnopt._base.errors import GrnoptError, listed
from grnopt.io.tables.names import check_genes, warn_of_dates
from grnopt.io.tables.numbers import number, numbers
from grnopt.io.tables.table import Table

from .columns import Columns, read_labels, read_times
from .header import Headed
from .labels import is_text
from .options import Options
from .samples import Samples
from .times import Times, ascends, is_time


def read_time_rows(table: Headed, columns: Columns, options: Options) -> Samples:
    """The samples of such a table."""
    body, header, first = table.body, table.header, columns.used[0]
    side = body.column(first)
    time = columns.time
    if time is None and (not header[first] or is_text(side)):
        time = first
    if options.times is not None:
        times = options.times_of(side, table.source)
    elif time is not None and (columns.time is not None or _plainly_times(side)):
        times = read_times(table, time)
    else:
        raise GrnoptError(
            f"{table.source} has no time column among {listed(filter(None, header))}. Name it with "
            'time=, or supply times=; if the rows are genes, add layout="genes-in-rows".'
        )
    free = [j for j in columns.used if j != time]
    labels, measured = read_labels(table, columns, free, times.values.tolist(), options)
    genes = [header[j] for j in measured]
    check_genes(genes, f"{table.source}, row {table.row}", lambda k: f"column {measured[k] + 1}")
    warn_of_dates(genes, table.source)
    values = body.numbers(measured, lambda _, k: f"gene {genes[k]}")
    after_blank = np.diff(body.rows, prepend=0) > 1
    return Samples(
        table.source, genes, values, times, lambda i: f"row {body.rows[i]}", labels, after_blank
    )


def _plainly_times(cells: list[str]) -> bool:
    """Whether a column with no heading holds times: they have units, or rise from near 0."""
    if not all(map(is_time, cells)):
        return False
    values = [value for value in map(number, cells) if value is not None]
    if len(values) < len(cells):
        return True
    return ascends(cells[:4]) and (values[0] == 0 or np.ptp(np.diff(values[:4])) == 0)


def read_counted(table: Table, options: Options) -> Samples | None:
    """The samples of a table without names, such as IRMA's; None if this is not one.

    Three lines come first: the numbers of genes and of series, here 1; the number of time points;
    and the time since the previous point. The genes are called G1, G2, ... as in its gold standard.
    """
    head = [line[:40].split() for line in table.lines[:2]]
    if [len(words) for words in head] != [2, 1] or head[0][1] != "1":
        return None
    if head[1] != [str(len(table) - 3)] or len(table) < 4:
        return None
    body, steps = table.take(range(3, len(table))), table.lines[2].split()
    if head[0][0] != str(width := len(body.cells(0))) or len(steps) != len(body):
        return None
    if options.times is None:
        times = Times(np.cumsum(numbers(steps, lambda _: table.where(2), table.notation)).round(12))
    else:
        times = options.times_of([str(i + 1) for i in range(len(body))], table.source)
    genes = [f"G{j + 1}" for j in range(width)]
    values = body.numbers(range(width), lambda _, k: f"gene {genes[k]}")
    return Samples(table.source, genes, values, times, lambda i: f"row {body.rows[i]}")
