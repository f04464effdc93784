"""Tables with a row per value: columns for the time, the gene and the value."""

from collections.abc import Hashable, Sequence

import numpy as np
import pandas as pd

from grnopt._base.arrays import Floats, Ints
from grnopt._base.errors import GrnoptError
from grnopt._base.files import unguard
from grnopt.io.tables.names import check_genes, warn_of_dates

from .columns import Columns, read_labels, read_times
from .header import Headed
from .labels import GENE, MAYBE_SERIES, REMARKS, SERIES, is_measured
from .options import Options
from .samples import Samples, split_series
from .times import Times

MAX_VALUES = 200_000_000

_VALUE = {"value", "values", "expression", "expr", "level", "count", "counts", "tpm", "fpkm", "cpm"}


def long_columns(table: Headed, columns: Columns) -> tuple[int, int] | None:
    """The columns of the gene and of the value; None if the table is not in long form."""
    headings = columns.headings
    gene = next((j for j in columns.used if headings[j] in GENE), None)
    if gene is None or (columns.time is None and "sample" not in headings):
        return None
    labels = SERIES | MAYBE_SERIES | REMARKS
    rest = [j for j in columns.used if j not in (gene, columns.time) and headings[j] not in labels]
    values = [j for j in rest if headings[j] in _VALUE]
    cells = table.body.sample(50).column(gene)
    if not (values or (len(rest) == 1 and headings[gene] not in ("id", "name"))) or is_measured(
        cells
    ):
        return None
    if all(cell.isdecimal() or not cell for cell in cells):
        names = set(table.body.column(gene))
        if names <= {"0", "1", ""} or len(names) == len(table.body):  # a gene called `gene`
            return None
    return gene, (values or rest)[0]


def read_long(table: Headed, columns: Columns, options: Options) -> Samples:
    """The samples of such a table. A gene that has no row at some time is missing there."""
    if not (found := long_columns(table, columns)):
        raise GrnoptError(
            f"{table.source} is not in long form. That needs columns time, gene and value."
        )
    body, (gene_column, value_column) = table.body, found
    gene_of, names = pd.factorize(np.array(body.column(gene_column), object))
    genes = list(map(unguard, names))
    check_genes(genes, table.source, lambda g: f"row {body.rows[(gene_of == g).argmax()]}")
    warn_of_dates(genes, table.source)
    times = _times(table, columns, options)
    if (lost := ~np.isfinite(times.values)).any():
        raise GrnoptError(
            f"{body.where(int(lost.argmax()))}: the time is missing or infinite. Fill it in."
        )
    time_of, moments = pd.factorize(times.values)
    free = [j for j in columns.used if j not in (*found, columns.time)]
    if options.series is None:  # a sample's name differs from time to time, unlike a series'
        free = [j for j in free if columns.headings[j] != "sample"]
    keys = pd.Index(time_of * len(genes) + gene_of)
    labels, _ = read_labels(table, columns, free, keys.tolist() if free else [], options)
    if labels is None and keys.has_duplicates:
        labels = _replicates(times.values, gene_of)
    series_of, series = _codes(labels, len(body))
    sample_of, samples = pd.factorize(series_of * len(moments) + time_of)
    if len(samples) * len(genes) > MAX_VALUES:
        raise GrnoptError(
            f"{table.source} makes {len(samples):,} samples of {len(genes):,} genes, over the "
            f"limit of {MAX_VALUES:,} values. Give the genes of one sample the same time."
        )
    cell_of = sample_of * len(genes) + gene_of
    if (again := pd.Index(cell_of).duplicated()).any():
        i = int(again.argmax())
        raise GrnoptError(
            f"{body.where(i)}: gene {genes[gene_of[i]]} already has a value at time "
            f"{times.values[i]:g}, in row {body.rows[(cell_of == cell_of[i]).argmax()]}. Delete "
            "one, or tell them apart with a series or replicate column."
        )
    values = np.full((len(samples), len(genes)), np.nan)
    values.flat[cell_of] = body.numbers([value_column], lambda i, _: f"gene {genes[gene_of[i]]}")
    return Samples(
        table.source,
        genes,
        values,
        Times(moments[samples % len(moments)], times.unit),
        lambda k: f"row {body.rows[(sample_of == k).argmax()]}",
        None if labels is None else [series[s] for s in samples // len(moments)],
    )


def _times(table: Headed, columns: Columns, options: Options) -> Times:
    if options.times is None and columns.time is not None:
        return read_times(table, columns.time)
    if options.times is None:
        raise GrnoptError(f"{table.source} names samples, but not their times. Supply times=.")
    column = columns.headings.index("sample") if "sample" in columns.headings else columns.time
    codes, samples = pd.factorize(np.array(table.body.column(column or 0), object))
    times = options.times_of(samples.tolist(), table.source)
    return times._replace(values=times.values[codes])


def _codes(labels: Sequence[Hashable] | None, count: int) -> tuple[Ints, list[Hashable]]:
    if labels is None:
        return np.zeros(count, np.int64), [1]
    codes, names = pd.factorize(np.array(labels, object))
    return codes, names.tolist()


def _replicates(times: Floats, gene_of: Ints) -> list[int] | None:
    """Each row's series, if the times of every gene fall into the same number of them."""
    series = np.zeros(len(times), np.int64)
    counts = set()
    order = np.argsort(gene_of, kind="stable")
    for rows in np.split(order, np.cumsum(np.bincount(gene_of))[:-1]):
        series[rows] = split_series(times[rows])
        counts.add(series[rows].max())
    return (series + 1).tolist() if len(counts) == 1 else None
