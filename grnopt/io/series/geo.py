"""GEO's series matrix."""

from grnopt.io.tables.table import Table

from .samples import distinct


def split_geo(table: Table) -> tuple[Table, dict[str, list[str]]]:
    """The values of a GEO series matrix, and what the lines above them say of each sample."""
    if not len(table) or not table.cells(0, 1)[0].startswith(("!Series_", "!Sample_")):
        return table, {}
    marked = table.starting("!")
    rows, table = table.take(marked).rows(), table.take(~marked)
    wanted = ("!Sample_title", "!Sample_characteristics_ch1")
    rows = [row for row in rows if row[0] in wanted and len(row) == table.lengths[0]]
    labels = distinct(row[0].split("_")[1] for row in rows)
    return table, {label: row[1:] for label, row in zip(labels, rows, strict=True)}
