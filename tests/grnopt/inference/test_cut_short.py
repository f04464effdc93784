"""Whatever ends a run, and whenever, its result makes sense."""

import os
import signal
import threading
from dataclasses import dataclass, replace

import joblib
import numpy as np
import pandas as pd
import pytest

import grnopt
from grnopt._base import clock, parallel
from tables import pairs, series_of
from troubled import DiesInWorkers

pytestmark = pytest.mark.filterwarnings("ignore::grnopt.GrnoptWarning")

TRUTH = grnopt.random_network(60, 2, noise=0.05, seed=4)
DATA = TRUTH.simulate(30, 10)


@pytest.fixture
def ticking(monkeypatch):
    """Each look at the clock takes a millisecond, and nothing else takes any time."""

    def elapsed(self):
        self.started -= 0.001
        return -self.started

    monkeypatch.setattr(clock.Clock, "elapsed", property(elapsed))
    monkeypatch.setattr("grnopt.inference.infer.Clock", lambda limit: clock.Clock(limit, 0.0))


def assert_sensible(result, tmp_path):
    n = len(result.edges)
    assert pairs(result.ranking().head(n)) == pairs(result.edges) == pairs(result.network.edges)
    metrics = grnopt.evaluate(result, TRUTH, effective=True)
    assert metrics.average_precision >= 0.95 * metrics.precision * metrics.recall
    result.write_ranking(tmp_path / "dream.txt", "dream")
    assert pd.read_csv(tmp_path / "dream.txt", sep="\t", header=None)[2].is_monotonic_decreasing
    return metrics


@pytest.mark.parametrize("limits", [{"budget": 400}, {"budget": 30}, {"patience": 200}])
@pytest.mark.parametrize("searcher", ["mcmc", "random"])
def test_a_stopped_search_leads_its_ranking_with_its_own_edges(searcher, limits, tmp_path):
    result = grnopt.infer(DATA, searcher=searcher, **limits)
    metrics = assert_sensible(result, tmp_path)
    from_table = grnopt.evaluate(result.ranking(), TRUTH, effective=True)
    assert from_table.average_precision > 0.8 * metrics.average_precision


@pytest.mark.parametrize("limit", [0.2, 1, 2, 3])
def test_so_does_one_that_runs_out_of_time(limit, ticking, tmp_path):
    result = grnopt.infer(DATA, time_limit=limit)
    assert result.stopped_by == "time_limit"
    assert len(result.edges)
    assert_sensible(result, tmp_path)


class Idle(grnopt.Searcher):
    def search(self, task):
        while True:
            task.additions(task.space.rows([()]), range(0), itself=True)


def test_a_named_searcher_is_judged_by_what_it_found_itself(ticking):
    result = grnopt.infer(DATA, searcher=Idle(), time_limit=5)
    assert (result.stopped_by, len(result.edges)) == ("time_limit", 0)
    assert result.preparation.rounds > 0
    assert result.preparation.evaluations > result.n_evaluations


@pytest.mark.parametrize("scorer", ["bayes", "gaussian", "tsallis"])
@pytest.mark.parametrize("self_loops", [True, False])
def test_no_work_is_done_for_genes_that_there_is_no_time_for(
    scorer, self_loops, ticking, monkeypatch
):
    values = np.random.default_rng(0).integers(2, size=(12, 3000))
    touched, candidates = set(), grnopt.Problem.candidates

    def watched(problem, target):
        touched.add(target)
        return candidates(problem, target)

    monkeypatch.setattr(grnopt.Problem, "candidates", watched)
    prior = grnopt.Prior(self_loops=self_loops)
    result = grnopt.infer(series_of(values), scorer=scorer, prior=prior, time_limit=0.2)
    assert len(touched) < 300
    assert (result.stopped_by, len(result.network.genes)) == ("time_limit", 3000)
    assert np.isnan(result.score)


def wrapped_twice():
    try:
        try:
            raise KeyboardInterrupt
        except KeyboardInterrupt as error:
            raise SystemError from error
    except SystemError as error:
        raise SystemError from error


def in_a_library():
    exec("signal.raise_signal(signal.SIGINT)", {"__name__": "numba.core", "signal": signal})


def asleep():
    threading.Timer(0.01, os.kill, (os.getpid(), signal.SIGINT)).start()
    threading.Event().wait(30)
    raise AssertionError("Ctrl-C did not end the wait.")


@dataclass
class Interrupted(grnopt.Searcher):
    how: object

    def search(self, task):
        grnopt.climb(task)
        if task.space.genes == (5,):
            self.how()


@pytest.mark.parametrize("how", [wrapped_twice, in_a_library, asleep])
def test_ctrl_c_in_a_search_gives_a_result(how, tmp_path):
    result = grnopt.infer(DATA, scorer="bayes", searcher=Interrupted(how))
    assert result.stopped_by == "interrupt"
    assert assert_sensible(result, tmp_path).f1 > 0.8
    assert signal.getsignal(signal.SIGINT) is signal.default_int_handler


@pytest.mark.parametrize(
    ("scorer", "place"),
    [("bayes", place) for place in ["states", "transitions", "space", "fit", "error_rate"]]
    + [("gaussian", place) for place in ["cleaned", "thresholds", "space", "fit"]],
)
def test_so_does_ctrl_c_anywhere_else(scorer, place, monkeypatch):
    original, sent = getattr(grnopt.Problem, place), []

    def interrupted(*args, **kwargs):
        if not sent:
            sent.append(place)
            signal.raise_signal(signal.SIGINT)
        return original(*args, **kwargs)

    monkeypatch.setattr(grnopt.Problem, place, interrupted)
    result = grnopt.infer(DATA.select(DATA.genes[:8]), scorer=scorer)
    assert result.stopped_by == "interrupt"
    assert pairs(result.edges) == pairs(result.network.edges)


@pytest.fixture
def eager_workers(monkeypatch):
    monkeypatch.setattr(parallel, "_WORTH_SENDING", 0)
    monkeypatch.setattr(parallel, "_WORTH_STARTING", 0)


def test_a_killed_worker_costs_only_time(eager_workers, tmp_path):
    data, searcher = DATA.select(DATA.genes[:8]), DiesInWorkers(os.getpid(), str(tmp_path / "died"))
    result = grnopt.infer(data, scorer="tsallis", searcher=searcher, n_jobs=2)
    assert (tmp_path / "died").exists()
    assert result.network == grnopt.infer(data, scorer="tsallis", searcher=searcher).network
    with pytest.raises(grnopt.GrnoptError, match="worker was lost twice"):
        grnopt.infer(data, scorer="tsallis", searcher=replace(searcher, once=""), n_jobs=2)


@pytest.mark.parametrize("backend", ["multiprocessing", "threading"])
def test_any_backend_of_joblib_gives_the_same(backend):
    data = DATA.select(DATA.genes[:8])
    case = grnopt.Case(data)
    with joblib.parallel_config(backend):
        result = grnopt.infer(data, n_jobs=2)
        runs = grnopt.compare(case, seeds=3, n_jobs=2, holdout=0).runs
    pd.testing.assert_frame_equal(result.ranking(), grnopt.infer(data).ranking())
    assert runs.score.tolist() == [result.score] * 3
