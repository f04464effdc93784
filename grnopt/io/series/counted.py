"""The plain files of the IRMA benchmark."""

import numpy as np

from grnopt.io.tables.numbers import numbers
from grnopt.io.tables.table import Table

from .samples import Samples, Sheet


def read_counted(table: Table) -> Samples | None:
    """A table without names, as IRMA's: its genes are G1, G2, ... as in its gold standard.

    Three lines come first: the numbers of genes and of series, here 1; the number of time points;
    and the time since the previous point.
    """
    body, head = table.take(slice(3, None)), table.take(slice(3)).rows()
    head = [" ".join(cells).split() for cells in head]
    width = len(table.cells(-1))
    if head[:2] != [[str(width), "1"], [str(len(body))]] or len(head[-1]) != len(body):
        return None
    times = np.cumsum(numbers(head[2], lambda _: table.where(2), table.notation)).round(12)
    sheet = Sheet.of(body, {}, body.index).assign(time=times)
    genes = [f"G{j + 1}" for j in range(width)]
    return Samples(genes, body.numbers(range(width), lambda _, k: f"gene {genes[k]}"), sheet)
