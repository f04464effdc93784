import numpy as np
import pandas as pd
import pytest
from numpy import nan
from numpy.testing import assert_allclose, assert_array_equal
from scipy import sparse

from grnopt import GrnoptError, TimeSeries, read_series

anndata = pytest.importorskip("anndata")


def cells(values, **obs):
    obs = pd.DataFrame(obs).rename(index=str)
    return anndata.AnnData(values, obs=obs, var=pd.DataFrame(index=["A", "B"]))


@pytest.mark.parametrize("form", [np.array, sparse.csr_matrix, sparse.csc_array])
def test_cells_of_one_time_are_averaged(form):
    values = form([[1, 0], [3, nan], [5, 6], [7, 8], [9, 9]])
    day = pd.Categorical(["day 2", "day 2", "day 10", "day 2", None])
    data = TimeSeries.from_anndata(cells(values, day=day, line=list("aaabb")), "day", "line")
    assert (data.names, data.times.tolist()) == (("a", "b"), [2, 10, 2])
    assert_array_equal(data.values, [[2, 0], [5, 6], [7, 8]])


def test_an_empty_bin_is_a_gap():
    adata = cells(np.arange(8).reshape(4, 2), time=[0.0, 0.1, 0.7, 1.0])
    adata.layers["double"] = 2 * adata.X
    data = TimeSeries.from_anndata(adata, bins=4, layer="double", genes=["B"])
    assert (data.step, data.times[0]) == (0.25, 0.125)
    assert_array_equal(data.values[:, 0], [4, nan, 10, 14])


def test_backed_file(tmp_path):
    adata = cells(sparse.csr_matrix(np.eye(2)), time=[0, 1])
    with anndata.settings.override(allow_write_nullable_strings=True):
        adata.write_h5ad(tmp_path / "cells.h5ad")
    backed = anndata.read_h5ad(tmp_path / "cells.h5ad", backed="r")
    assert TimeSeries.from_anndata(backed) == TimeSeries.from_anndata(adata)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({}, "bins="),
        ({"time": "tim"}, "Did you mean 'time'"),
        ({"bins": 1}, "at least 2"),
        ({"bins": 10**9}, "at most"),
        ({"layer": "raw"}, "no layer"),
        ({"genes": ["C"]}, "No such gene"),
    ],
)
def test_refusals(options, message):
    adata = cells(np.ones((100, 2)), time=np.linspace(0, 1, 100) ** 2)
    with pytest.raises(GrnoptError, match=message):
        TimeSeries.from_anndata(adata, **options)


def test_beeline_branches(shared):
    expression = pd.read_csv(shared / "beeline/GSD/ExpressionData.csv", index_col=0).T
    times = pd.read_csv(shared / "beeline/GSD/PseudoTime.csv").loc[expression.index]
    data = TimeSeries.from_anndata(anndata.AnnData(expression, obs=times), list(times), bins=20)
    assert (data.names, data.values.shape, data.on_grid) == (tuple(times), (40, 19), True)
    edges = np.linspace(times.min(axis=None), times.max(axis=None), 21)
    bins = pd.cut(times["PseudoTime2"], edges, include_lowest=True)
    assert_allclose(data.values[20:], expression.groupby(bins, observed=False).mean())


def test_obs_is_a_sheet():
    adata = cells(
        np.arange(10.0).reshape(5, 2),
        Time=["E6.5", "E6.5", "E7.5", "E6.5", None],
        knockout=["", "", "", "A", ""],
        drug=[0, 0, 1, 0, 0],
        batch=list("xyxyx"),
    )
    data = TimeSeries.from_anndata(adata, inputs="drug")
    assert (data.names, data.clamps) == (("A knockout", "wild type"), {"A knockout": {"A": 0}})
    assert (data.times.tolist(), data.values[:, 0].tolist()) == ([6.5, 6.5, 7.5], [6, 1, 4])
    assert data.doses["drug"].tolist() == [0, 0, 1]
    assert TimeSeries.from_anndata(adata, genes=["B"]).clamps == {}


def test_bulk_samples_stay_apart(tmp_path):
    obs = {"time": [0, 0, 1, nan], "condition": "wt", "replicate": [1, 2, 1, 1]}
    adata = cells(np.arange(8.0).reshape(4, 2), **obs)
    data = TimeSeries.from_anndata(adata)
    assert data == TimeSeries.from_samples(adata.to_df(), adata.obs)
    assert len(TimeSeries.from_anndata(adata, average=True).times) == 2
    with anndata.settings.override(allow_write_nullable_strings=True):
        adata.write_h5ad(tmp_path / "bulk.h5ad")
    assert read_series(tmp_path / "bulk.h5ad") == data
    assert read_series(tmp_path / "bulk.h5ad", samples=adata.obs) == data
