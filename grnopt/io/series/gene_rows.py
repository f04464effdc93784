"""Tables with a row per gene and a column per sample."""

from collections.abc import Hashable, Sequence
from dataclasses import replace

from grnopt._base.errors import GrnoptError, listed
from grnopt._base.files import unguard
from grnopt.io.tables.names import check_gene_count, check_genes, heading, warn_of_dates
from grnopt.io.tables.table import Table

from .columns import Columns, read_labels
from .header import Headed
from .labels import GENE, SERIES, is_text, labels_series, series_labels
from .options import Options
from .samples import Samples
from .times import Times, ascends, is_time, parse_times, split_sample_name, time_heading


def read_gene_rows(table: Headed, columns: Columns, options: Options) -> list[Samples]:
    """The samples of such a table; several sets of them if a column labels the series."""
    header = table.header
    check_gene_count(len(table.body), table.source)
    side = next((j for j in columns.used[:3] if columns.headings[j] in GENE), columns.used[0])
    names = list(map(unguard, table.body.column(side)))
    in_column = options.series_columns and set(options.series_columns) <= set(header)
    by_column = options if in_column or options.series is None else replace(options, series=False)
    free = [j for j in columns.used if j != side]
    groups, free = read_labels(table, columns, free, names, by_column)
    # Annotation, such as a description, stands before the samples or after them.
    for end in (0, -1):
        while free and not is_time(header[free[end]]) and is_text(table.body.column(free[end])):
            free.pop(end)
    if not free:
        raise GrnoptError(f"{table.source} holds no numbers. Give each sample a column of them.")
    times, labels, taken = _times_and_labels(table, side, free, names, options)
    rows: dict[Hashable, list[int]] = {}
    for i in range(len(names)):
        if i not in taken:
            rows.setdefault(None if groups is None else groups[i], []).append(i)
    check_gene_count(len(rows), table.source)
    warn_of_dates(names, table.source)

    def samples(group: Hashable, body: Table, genes: list[str]) -> Samples:
        check_genes(genes, table.source, lambda i: f"row {body.rows[i]}")
        values = body.numbers(free, lambda i, k: f"gene {genes[i]}, column {free[k] + 1}")
        own = labels
        if group is not None:
            own = [group] * len(free) if own is None else [f"{group}_{label}" for label in own]
        return Samples(table.source, genes, values.T, times, lambda k: f"column {free[k] + 1}", own)

    return [samples(g, table.body.take(kept), [names[i] for i in kept]) for g, kept in rows.items()]


def _times_and_labels(
    table: Headed, side: int, free: list[int], names: list[str], options: Options
) -> tuple[Times, Sequence[Hashable] | None, set[int]]:
    """Each sample's time and series, and the rows that hold those rather than a gene."""
    body, titles = table.body, [table.header[j] for j in free]
    corner, label_rows, taken = table.header[side], [], set()

    def row(i: int) -> list[str]:
        cells = body.cells(i) + [""] * len(table.header)
        return [cells[j] for j in free]

    def parse(cells: list[str], label: str, number: int) -> Times:
        place = f"{table.source}, row {number}, column "
        return parse_times(cells, label, lambda k: f"{place}{free[k] + 1}", body.notation)

    if options.times is not None:
        times = options.times_of(titles, table.source)
    elif (i := _time_row(table, corner, titles, names, options)) is not None:
        times, taken = parse(row(i), names[i], body.rows[i]), {i}
    elif all(map(is_time, titles)):
        times = parse(titles, corner, table.row)
    elif len(parts := list(filter(None, map(split_sample_name, titles)))) == len(titles):
        times = parse([time for time, _ in parts], corner, table.row)
        if 1 < len({rest for _, rest in parts}) < len(parts):
            label_rows.append([rest or "1" for _, rest in parts])
    else:
        raise GrnoptError(
            f"The columns of {table.source} are sample names, not times: "
            f"{listed(repr(title) for title in titles if not is_time(title))}. "
            f"Supply their {len(titles)} times with times=."
        )
    if heading(corner) in SERIES and options.series is not False:
        label_rows = [titles]
    keys = times.values.tolist()
    for i, name in enumerate(names[:5]):
        if options.series is None and heading(name) in SERIES and len(set(keys)) < len(keys):
            chosen = labels_series(name, row(i), keys, table.source)
        else:
            chosen = name in options.series_columns
        if chosen and name not in {names[k] for k in taken}:
            label_rows.append(row(i))
            taken.add(i)
    for name in set(options.series_columns) - {names[k] for k in taken}:
        table.find(name, "series")
    return (
        times,
        series_labels(label_rows, lambda k: f"{table.source}, column {free[k] + 1}"),
        taken,
    )


def _time_row(
    table: Headed, corner: str, titles: list[str], names: list[str], options: Options
) -> int | None:
    """The row that holds the times, if the header does not."""
    if options.time is not None:
        return names.index(options.time) if options.time in names else None
    found = next((i for i, name in enumerate(names[:5]) if time_heading(name)), None)
    if found is None or heading(corner) in SERIES or not all(map(is_time, titles)):
        return found
    numbered = titles in ([str(k + start) for k in range(len(titles))] for start in (0, 1))
    if numbered and not corner and ascends(table.body.cells(found)[-len(titles) :][:3]):
        raise GrnoptError(
            f"{table.body.where(found)}: {names[found]!r} may hold the times or be a gene. "
            f"Say which: time={names[found]!r}, or give the times with times=."
        )
    return None
