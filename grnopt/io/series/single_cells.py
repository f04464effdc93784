"""An AnnData object, whose `obs` is a sample sheet. Single cells are averaged into time points."""

import json
from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from grnopt._base.arrays import Floats
from grnopt._base.checks import check_count
from grnopt._base.errors import GrnoptError, listed, suggest
from grnopt._base.files import FilePath
from grnopt.io.tables.names import check_genes
from grnopt.io.tables.numbers import as_text, check_finite

from .courses import into_series
from .frames import named_samples
from .options import Options
from .samples import Samples, Sheet
from .sheet import find_roles, understood

MAX_TIME_POINTS = 1_000


def read_h5ad(path: FilePath, options: Options) -> Samples:
    """The samples of such a file."""
    try:
        import anndata

        adata = anndata.read_h5ad(Path(path).expanduser())
    except Exception as error:  # whatever HDF5 and anndata make of a file that is not theirs
        raise GrnoptError(
            f"Cannot read {path}: {error}. It takes an h5ad file and pip install 'grnopt[anndata]'."
        ) from error
    return cell_samples(adata, options, source=str(path))


def cell_samples(
    adata: Any,
    options: Options,
    bins: int | None = None,
    layer: str | None = None,
    genes: Iterable[str] | None = None,
    average: bool | None = None,
    source: str = "The AnnData",
) -> Samples:
    """See `TimeSeries.from_anndata`."""
    if not all(hasattr(adata, part) for part in ("obs", "var_names", "layers")):
        raise GrnoptError(
            f"Expected an AnnData, not {type(adata).__name__}. Use read_series for a file."
        )
    matrix, names = _matrix(adata, layer, genes, source)
    obs, rows = Sheet(source, adata.obs.rename_axis("obs")), list(map(str, adata.obs_names))
    if options.sheet:
        return named_samples(pd.DataFrame(_means(np.arange(len(rows)), matrix), rows, names))
    roles = find_roles(obs, options)
    every = list(map(str, adata.var_names))
    branches = [understood(obs, roles | {"time": [j]}, every) for j in roles["time"]]
    sheet, own = branches[0], [as_text(obs.cells.iloc[:, j]) for j in roles["sample"][:1]]
    if average is None:  # cells share their sample or replicate with others
        labels = [obs.cells.iloc[:, j].to_numpy() for j in roles["sample"] + roles["replicate"]]
        rest = sheet.cells.assign(**{str(k): cells for k, cells in enumerate(labels)})
        average = bool(bins or branches[1:] or not labels or rest.duplicated().any())
    if average:
        keys = [str(obs.cells.columns[j]) for j in roles["time"]]
        samples = _averaged(dict(zip(keys, branches, strict=True)), matrix, names, bins)
    else:
        sheet = sheet.assign(sample=own[0] if own else rows)
        samples = Samples(names, _means(np.arange(len(rows)), matrix), sheet)
    check_finite(samples.values, lambda _, k: f"{source}, gene {names[k]}")
    samples, kept = into_series(samples), set(names)
    held = map(json.loads, samples.sheet.cells["clamps"])
    clamps = [json.dumps({gene: of[gene] for gene in of if gene in kept}) for of in held]
    return replace(samples, sheet=samples.sheet.assign(clamps=clamps))


def _averaged(
    branches: dict[str, Sheet], matrix: Any, genes: list[str], bins: int | None
) -> Samples:
    """The mean of the cells that the sheet describes alike, whatever their batch."""
    sheet, parts = next(iter(branches.values())), []
    for key, branch in branches.items():
        part = branch.cells.assign(batch="", sample="", cell=range(len(branch.cells)))
        labelled = (part["series"] != "") | ((part["series"] == "").all().item())
        part = part[np.isfinite(part["time"]) & labelled]
        names = (f"{key}_" + part["series"]).str.removesuffix("_")
        parts.append(part.assign(series=names) if len(branches) > 1 else part)
    if not len(cells := pd.concat(parts)):
        raise GrnoptError(f"No cell has a time in {listed(branches)}. Name another key with time=.")
    members = cells.pop("cell").to_numpy()
    cells["rank"] = (
        pd.factorize(cells["series"])[0] if (cells["series"] != "").any() else cells["rank"]
    )
    if bins is None:
        points = cells["time"].unique()
        mostly_single = len(points) > len(cells) / 2 and (points % 1).any()
        if len(points) > MAX_TIME_POINTS or (len(points) > 50 and mostly_single):
            raise GrnoptError(
                f"The cells have {len(points):,} different times, as in pseudotime. "
                "Average them into time points with TimeSeries.from_anndata(adata, bins=20)."
            )
    elif check_count(bins, "bins", 2) > MAX_TIME_POINTS:
        raise GrnoptError(f"bins can be at most {MAX_TIME_POINTS:,}, not {bins:,}.")
    else:  # empty bins are kept as gaps, so that the step is one bin
        edges = np.histogram_bin_edges(cells["time"], bins)
        centres = (edges[:-1] + edges[1:]) / 2
        cells["time"] = centres[np.digitize(cells["time"], edges[1:-1])]
        courses = cells.drop_duplicates([label for label in cells if label != "time"])
        cells = pd.concat([cells, *(courses.assign(time=centre) for centre in centres)])
    point_of = cells.groupby(list(cells), sort=False).ngroup().to_numpy()
    lost = matrix.shape[0] - len(np.unique(members))
    sheet = sheet.without("cells without a time or series", [f"{lost:,}"] * (lost > 0))
    return Samples(
        genes, _means(point_of, matrix, members), replace(sheet, cells=cells.drop_duplicates())
    )


def _matrix(
    adata: Any, layer: str | None, genes: Iterable[str] | None, source: str
) -> tuple[Any, list[str]]:
    if layer is not None and layer not in adata.layers:
        raise GrnoptError(
            f"adata has no layer {layer!r}. {suggest(layer, filter(None, adata.layers))}"
        )
    matrix = adata.X if layer is None else adata.layers[layer]
    if matrix is None:
        raise GrnoptError("adata.X is empty. Name the layer that holds expression with layer=.")
    matrix = matrix.to_memory() if hasattr(matrix, "to_memory") else matrix
    matrix = matrix.tocsr() if hasattr(matrix, "tocsr") else np.asarray(matrix)
    names = pd.Index(list(map(str, adata.var_names)))
    if genes is not None:
        wanted = list(dict.fromkeys([genes] if isinstance(genes, str) else genes))
        if unknown := [gene for gene in wanted if gene not in names]:
            raise GrnoptError(f"No such gene: {listed(unknown)}. {suggest(unknown[0], names)}")
        columns = names.get_indexer_for(pd.Index(wanted))
        matrix, names = matrix[:, columns], names[columns]
    check_genes(list(names), source, lambda j: f"column {j + 1}")
    return matrix, list(names)


def _means(point_of: Any, matrix: Any, cells: Any = None) -> Floats:
    """The mean at each point of these rows of the matrix. NaN counts as not measured."""
    from scipy import sparse  # slow to import, and this module loads with every reader

    cells = point_of if cells is None else cells
    shape = point_of.max() + 1, matrix.shape[0]
    members = sparse.csr_array((np.ones(len(cells)), (point_of[: len(cells)], cells)), shape)

    def total(values: Any) -> Floats:
        return sparse.csr_array(members @ values).toarray()

    sums, counts = total(matrix), np.asarray(members.sum(axis=1), float)[:, None]
    if np.isnan(sums).any():
        zeroed = sparse.csr_array(matrix, dtype=float, copy=True)
        gaps = zeroed != zeroed
        np.nan_to_num(zeroed.data, copy=False, posinf=np.inf, neginf=-np.inf)
        sums, counts = total(zeroed), counts - total(gaps)
    return np.asarray(sums / np.where(counts > 0, counts, np.nan))
