"""GEO's series matrix."""

import numpy as np

from grnopt.io.tables.table import Table

from .samples import distinct


def split_geo(table: Table) -> tuple[Table, dict[str, list[str]]]:
    """The values of a GEO series matrix, and what the lines above them say of each sample."""
    if not len(table) or not table.line(0).lstrip('"').startswith(("!Series_", "!Sample_")):
        return table, {}
    marked = table.starting("!") | table.starting('"!')
    rows = [table.cells(i) for i in np.flatnonzero(marked).tolist()]
    table = table.take(~marked)
    wanted = ("!Sample_title", "!Sample_characteristics_ch1")
    rows = [row for row in rows if row[0] in wanted and len(row) == len(table.cells(0))]
    labels = distinct(row[0].split("_")[1] for row in rows)
    return table, {label: row[1:] for label, row in zip(labels, rows, strict=True)}
