"""A matrix of values and its sample sheet."""

from collections.abc import Sequence

import pandas as pd

from grnopt._base.files import FilePath
from grnopt.io.tables.table import read_table

from .arrange import Samples, Sheet
from .header import find_header
from .options import Options
from .sheet import described


def read_matrix(path: FilePath) -> pd.DataFrame:
    """A table with a row per gene, as a frame with a row per sample."""
    table = find_header(read_table(path))
    genes = table.body.column(0)
    values = table.body.numbers(range(1, len(table.header)), lambda i, _: f"gene {genes[i]}")
    return pd.DataFrame(values.T, table.header[1:], genes)


def with_sheet(
    values: pd.DataFrame, samples: pd.DataFrame | FilePath, inputs: Sequence[str] | None
) -> Samples:
    """The samples as the sheet describes them."""
    if isinstance(samples, pd.DataFrame):
        sheet = Sheet("The sheet", samples)
    else:
        table = find_header(read_table(samples))
        cells = {label: table.body.column(j) for j, label in enumerate(table.header)}
        sheet = Sheet(str(samples), pd.DataFrame(cells, pd.Index(table.body.rows, name="row")))
    own = Sheet("The table", pd.DataFrame({"sample": list(map(str, values.index))}))
    found = Samples(list(map(str, values.columns)), values.to_numpy(float), own)
    return described(found, sheet, Options(inputs=inputs or ()))
