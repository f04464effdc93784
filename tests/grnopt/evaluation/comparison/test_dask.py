import os

import joblib
import pandas as pd
import pytest

import grnopt
from troubled import Logged, small_case, timeless

distributed = pytest.importorskip("distributed")


@pytest.fixture(scope="module")
def client():
    options = {"host": "127.0.0.1", "dashboard_address": None, "threads_per_worker": 1}
    scheduler = {"dashboard": False, "dashboard_address": "127.0.0.1:0"}
    with (
        distributed.LocalCluster(n_workers=2, scheduler_kwargs=scheduler, **options) as cluster,
        distributed.Client(cluster) as client,
    ):
        yield client


def test_infer_gives_the_same_result_on_a_cluster(client, monkeypatch):
    monkeypatch.setattr("grnopt.scoring.objective._WORTH_THREADS", 0)
    data = grnopt.random_network(12, 2, noise=0.05).simulate(20, 5)
    arguments = {"scorer": "tsallis", "searcher": "random", "budget": 50, "seed": 3}
    alone = grnopt.infer(data, **arguments)
    with joblib.parallel_config("dask"):
        spread = grnopt.infer(data, **arguments)
    assert sum(client.run(lambda dask_worker: dask_worker.state.executed_count).values()) > 0
    assert (spread.network, spread.score) == (alone.network, alone.score)
    pd.testing.assert_frame_equal(spread.ranking(), alone.ranking())


@pytest.mark.parametrize("killed_at", [0, 5])
def test_compare_gives_the_same_table_on_a_cluster(client, tmp_path, killed_at):
    searcher = Logged(str(tmp_path / "log"), at=killed_at)
    arguments = {"cases": {"a": small_case}, "scorers": "tsallis", "seeds": 10, "budget": 20}
    with joblib.parallel_config("dask"):
        spread = grnopt.compare(searchers={"s": searcher}, **arguments)
    assert str(os.getpid()) not in searcher.starts
    assert (tmp_path / "log.sent").exists() == bool(killed_at)
    alone = grnopt.compare(searchers={"s": "random"}, **arguments)
    pd.testing.assert_frame_equal(timeless(spread.runs), timeless(alone.runs))
