"""Tables in which a gene has several rows, told apart by columns of times or labels."""

from collections.abc import Callable
from operator import call
from typing import Any

import numpy as np
import pandas as pd

from grnopt._base.arrays import Floats, Ints
from grnopt._base.errors import GrnoptError
from grnopt.io.tables.cells import in_threads
from grnopt.io.tables.names import check_genes, twins
from grnopt.io.tables.table import Table

from .header import Headed
from .labels import is_measured

MAX_VALUES = 200_000_000


def gathered(
    table: Headed, side: int, keys: list[int], unused: list[int], read: Callable[[], Floats]
) -> tuple[list[str], Table, Floats]:
    """The genes in column `side`, the first row of each group with the same keys, and the values.

    `read` gives a row for each of the table's. Each of its columns makes a sample in each group.
    """
    jobs: list[Callable[[], Any]] = [lambda: _groups(table, side, keys, unused), read]
    (genes, firsts, cell_of), values = in_threads(call, jobs)
    _check_size(len(firsts) * (width := values.shape[1]), len(genes), table.body.source)
    spread = np.full((width, len(firsts), len(genes)), np.nan)
    spread.reshape(width, -1)[:, cell_of] = values.T
    return genes, firsts, spread.swapaxes(0, 1).reshape(-1, len(genes))


def _groups(
    table: Headed, side: int, keys: list[int], unused: list[int]
) -> tuple[list[str], Table, Ints]:
    """The genes, each group's first row, and each row's cell in a table of groups x genes."""
    body = table.body
    (gene_of, genes), (group_of, _), *more = in_threads(body.coded, [side, *keys])
    check_genes(genes, body.source, lambda g: f"row {body.places[(gene_of == g).argmax()]}")
    for codes, _ in more:
        group_of = pd.factorize(group_of * np.int64(len(body)) + codes)[0]
    _check_size(count := int(group_of.max()) + 1, len(genes), body.source)
    for one, other in twins(genes):
        first, second = (gene_of == genes.index(name) for name in (one, other))
        if not np.isin(group_of[first], group_of[second]).any():
            raise GrnoptError(
                f"{body.where(int(second.argmax()))}: {other!r} may be the gene {one!r}, as no "
                "sample has both. Spell them alike, or rename one."
            )
    cell_of, filled = group_of * len(genes) + gene_of, np.zeros(count * len(genes), bool)
    filled[cell_of] = True
    if np.count_nonzero(filled) < len(body):
        group_of = _with_repeats(table, pd.Series(cell_of), group_of, unused)
        cell_of = group_of * len(genes) + gene_of
    return genes, body.take(_firsts(group_of)), cell_of


def _check_size(samples: int, genes: int, source: str) -> None:
    if samples * genes > MAX_VALUES:
        raise GrnoptError(
            f"{source} makes {samples:,} samples of {genes:,} genes, over the limit of "
            f"{MAX_VALUES:,} values. Give the genes of one sample the same time."
        )


def _with_repeats(table: Headed, cell_of: pd.Series, group_of: Ints, unused: list[int]) -> Ints:
    """Groups in which a gene's second value at a time belongs to a second sample."""
    body, turn = table.body, cell_of.groupby(cell_of, sort=False).cumcount().to_numpy()
    fewest = np.full(group_of.max() + 1, len(body))
    np.minimum.at(fewest, group_of, counts := np.bincount(cell_of)[cell_of])
    uneven = (counts != fewest[group_of]) & (turn > 0)
    labels = [j for j in unused if not is_measured(table.some[j])]
    telling = [
        j for j in labels if not body.frame([j]).assign(cell=cell_of.array).duplicated().any()
    ]
    if uneven.any() or telling:
        i = int((uneven if uneven.any() else turn > 0).argmax())
        column = repr(table.header[telling[0]]) if telling else ""
        raise GrnoptError(
            f"{body.where(i)}: the gene already has a value at this time, in row "
            f"{body.places[(cell_of == cell_of[i]).argmax()]}. Delete one, or name the column that "
            f"tells them apart with series={column}."
        )
    return pd.factorize(group_of * np.int64(len(body)) + turn)[0]


def _firsts(codes: Ints) -> Ints:
    """The first row of each code, where they are numbered in the order of first appearance."""
    highest = np.maximum.accumulate(codes[: codes.argmax() + 1])
    return highest.searchsorted(np.arange(highest[-1] + 1, dtype=codes.dtype))
