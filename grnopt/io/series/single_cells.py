"""Single cells in an AnnData object, averaged into time points."""

from __future__ import annotations

from collections.abc import Hashable, Iterable, Sequence
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse

from grnopt._base.arrays import Floats, Ints
from grnopt._base.checks import check_count
from grnopt._base.errors import GrnoptError, listed, suggest
from grnopt.io.tables.names import check_genes
from grnopt.io.tables.numbers import check_finite

from .frames import column_times
from .samples import Samples
from .times import Times

MAX_TIME_POINTS = 1_000
SOURCE = "The AnnData"


def cell_samples(
    adata: Any,
    time: str | Sequence[str],
    series: str | None,
    bins: int | None,
    layer: str | None,
    genes: Iterable[str] | None,
) -> Samples:
    """The mean of the cells at each time of each series. See `TimeSeries.from_anndata`."""
    if not all(hasattr(adata, part) for part in ("obs", "var_names", "layers")):
        raise GrnoptError(
            f"from_anndata takes an AnnData object, not {type(adata).__name__}. "
            "Open a file with anndata.read_h5ad (pip install 'grnopt[anndata]')."
        )
    keys = [time] if isinstance(time, str) else list(time)
    for key in keys + [series] * (series is not None):
        if key not in adata.obs:
            raise GrnoptError(f"adata.obs has no {key!r}. {suggest(key, map(str, adata.obs))}")
    matrix, names = _matrix(adata, layer, genes)
    times = np.array([_times(adata.obs[key]) for key in keys]).reshape(len(keys), len(adata.obs))
    group_of, groups = np.zeros(len(adata.obs), np.int64), [None]
    if series is not None:
        group_of, found = pd.factorize(adata.obs[series])
        groups = found.tolist()
    branch_of, cells = np.nonzero(np.isfinite(times) & (group_of >= 0))
    if not len(cells):
        raise GrnoptError(f"No cell has a time in {listed(keys)}. Name another key with time=.")
    point_of, points = _time_points(times[branch_of, cells], bins)
    series_of = branch_of * len(groups) + group_of[cells]
    if bins is None:
        rows, row_of = np.unique(series_of * len(points) + point_of, return_inverse=True)
    else:  # empty bins are kept as gaps, so that the step is one bin
        present, rank = np.unique(series_of, return_inverse=True)
        rows = (present[:, None] * len(points) + np.arange(len(points))).ravel()
        row_of = rank * len(points) + point_of
    members = sparse.csr_array((np.ones(len(cells)), (row_of, cells)), (len(rows), len(adata.obs)))
    values = _means(members, matrix)
    check_finite(values, lambda _, k: f"{SOURCE}, gene {names[k]}")
    labels = [_label(keys, key, group) for key in keys for group in groups]
    return Samples(
        SOURCE,
        names,
        values,
        Times(points[rows % len(points)]),
        lambda i: f"time point {i + 1}",
        [labels[s] for s in rows // len(points)],
    )


def _label(keys: list[str], key: str, group: Hashable) -> Hashable:
    if len(keys) == 1:
        return 1 if group is None else group
    return key if group is None else f"{key}_{group}"


def _times(column: pd.Series[Any]) -> Floats:
    return column_times(column, lambda i: f"{SOURCE}, cell {column.index[i]}").values


def _matrix(adata: Any, layer: str | None, genes: Iterable[str] | None) -> tuple[Any, list[str]]:
    if layer is not None and layer not in adata.layers:
        known = [name for name in adata.layers if name]
        raise GrnoptError(f"adata has no layer {layer!r}. {suggest(layer, known)}")
    matrix = adata.X if layer is None else adata.layers[layer]
    if matrix is None:
        raise GrnoptError("adata.X is empty. Name the layer that holds expression with layer=.")
    matrix = matrix.to_memory() if hasattr(matrix, "to_memory") else matrix
    matrix = matrix.tocsr() if _is_sparse(matrix) else np.asarray(matrix)
    names = list(map(str, adata.var_names))
    if genes is not None:
        wanted = dict.fromkeys([genes] if isinstance(genes, str) else genes)
        if unknown := sorted(wanted.keys() - set(names), key=str):
            raise GrnoptError(f"No such gene: {listed(unknown)}. {suggest(unknown[0], names)}")
        rank = {gene: k for k, gene in enumerate(wanted)}
        columns = sorted(
            (j for j, n in enumerate(names) if n in rank), key=lambda j: rank[names[j]]
        )
        matrix, names = matrix[:, columns], [names[j] for j in columns]
    check_genes(names, SOURCE, lambda j: f"column {j + 1}")
    return matrix, names


def _time_points(times: Floats, bins: int | None) -> tuple[Ints, Floats]:
    """Each cell's time point, and the times of these: the bins' centres, if there are bins."""
    if bins is None:
        points, point_of = np.unique(times, return_inverse=True)
        mostly_single = len(points) > len(times) / 2 and (points % 1).any()
        if len(points) > MAX_TIME_POINTS or (len(points) > 50 and mostly_single):
            raise GrnoptError(
                f"The cells have {len(points):,} different times, as in pseudotime. "
                "Average them into time points with bins=, for example bins=20."
            )
        return point_of, points
    if check_count(bins, "bins", 2) > MAX_TIME_POINTS:
        raise GrnoptError(f"bins can be at most {MAX_TIME_POINTS:,}, not {bins:,}.")
    edges = np.histogram_bin_edges(times, bins)
    return np.digitize(times, edges[1:-1]), (edges[:-1] + edges[1:]) / 2


def _means(members: Any, matrix: Any) -> Floats:
    """Each row of `members` picks cells; NaN counts as not measured."""

    def total(values: Any) -> Floats:
        product = members @ values
        return np.asarray(product.toarray() if _is_sparse(product) else product, float)

    sums, counts = total(matrix), members.sum(axis=1)[:, None]
    if np.isnan(sums).any():
        gaps, zeroed = matrix.astype(float), matrix.astype(float)
        flags, entries = (m.data if _is_sparse(m) else m for m in (gaps, zeroed))
        flags[:] = np.isnan(entries)
        entries[flags == 1] = 0
        sums, counts = total(zeroed), counts - total(gaps)
    return np.asarray(sums / np.where(counts > 0, counts, np.nan))


def _is_sparse(matrix: Any) -> bool:
    return sparse.issparse(matrix)
