import importlib
import signal
import sys
import time

import numpy as np
import pandas as pd
import pytest

import grnopt
from troubled import Dies, Logged, Raises, small_case, timeless


def test_each_row_is_what_infer_and_evaluate_give():
    cases = {"fixed": small_case(7), "drawn": small_case}
    comparison = grnopt.compare(cases, ["agn", "bnp"], ["tsallis"], ["sffs", "random"], [3, 1], 20)
    assert len(comparison.runs) == 16
    for row in comparison.runs.itertuples():
        case = small_case(7 if row.case == "fixed" else row.seed)
        plugins = row.model, row.scorer, row.searcher
        result = grnopt.infer(case.data, *plugins, budget=20, seed=row.seed)
        assert (row.status, row.score) == ("ok", result.score)
        assert row.n_evaluations == result.n_evaluations <= 20
        metrics = grnopt.evaluate(result, case.truth)
        np.testing.assert_array_equal([getattr(row, name) for name in metrics.index], metrics)
    last = comparison.select(case="drawn", model="bnp", searcher="random", seed=1)
    pd.testing.assert_frame_equal(last.edges[result.edges.columns], result.edges)
    assert last.histories.best_score.tolist() == result.history.best_score.tolist()
    assert last.curves.precision.mean() == pytest.approx(row.average_precision, abs=0.03)


def test_one_plugin_with_several_options_gets_a_label_and_a_column():
    scorers = [grnopt.get_scorer("tsallis", q=1), "tsallis", "tsallis:q=4,alpha=2"]
    runs = grnopt.compare(small_case(), None, scorers, {"mine": "sffs"}, 1).runs
    assert runs.scorer.tolist() == [
        f"tsallis:q={x}" for x in ("1,alpha=1", "2.5,alpha=1", "4,alpha=2")
    ]
    assert runs.scorer_q.tolist() == [1, 2.5, 4]
    assert runs.loc[0, ["model", "searcher", "picked"]].tolist() == ["default", "mine", "model agn"]


def test_runs_without_a_result_are_rows_with_a_reason():
    searchers = [Raises(), "exhaustive", "sffs"]
    comparison = grnopt.compare(small_case(), "agn", "tsallis", searchers, 1, budget=5)
    runs = comparison.runs
    assert runs.status.tolist() == ["failed", "skipped", "ok"]
    assert runs.reason[0] == "ValueError: out of ideas"
    assert "budget is 5" in runs.reason[1]
    assert runs.score.isna().tolist() == [True, True, False]
    assert "1 failed, as in data, agn, tsallis, raises: ValueError" in repr(comparison)


def test_two_processes_give_the_same_table_and_outlive_a_crash():
    arguments = {"cases": {"a": small_case}, "scorers": "tsallis", "seeds": 1, "budget": 20}
    serial = grnopt.compare(searchers=["random", "sffs"], **arguments).runs
    runs = grnopt.compare(searchers=["random", "sffs", Dies()], n_jobs=2, **arguments).runs
    pd.testing.assert_frame_equal(timeless(runs[:2]), timeless(serial))
    assert runs.status[2] == "failed"
    assert runs.reason[2].startswith("Its process died.")


def test_ctrl_c_keeps_what_is_finished_and_nothing_else(tmp_path):
    searcher = Logged(str(tmp_path / "log"), at=3, sends=signal.SIGINT)
    arguments = small_case(), "agn", "tsallis", searcher, 5, 20, 1, tmp_path / "store"
    with pytest.warns(grnopt.GrnoptWarning, match="2 of its 5 runs"):
        stopped = grnopt.compare(*arguments)
    assert stopped.interrupted
    assert stopped.runs.seed.tolist() == [0, 1]
    resumed = grnopt.compare(*arguments)
    assert not resumed.interrupted
    assert len(searcher.starts) == 3 + 3
    assert set(resumed.runs.stopped_by) == {"budget"}


def test_seconds_leave_compilation_out():
    import numba

    spent = []

    class Compiles(grnopt.Searcher):
        def search(self, task):
            if not spent:
                with numba.core.event.install_timer("numba:compile", spent.append):
                    numba.njit(lambda x: x + 1)(1)
            grnopt.climb(task)

    began = time.perf_counter()
    comparison = grnopt.compare(small_case(), "agn", "tsallis", Compiles(), 1)
    seconds = comparison.runs.seconds[0]
    assert 0 < seconds < time.perf_counter() - began - spent[0]
    assert comparison.histories.seconds.max() <= seconds


def test_a_run_that_imports_a_library_is_timed_afresh(tmp_path, monkeypatch):
    names, runs = [f"library_part_{i}" for i in range(30)], []
    for name in names:
        (tmp_path / f"{name}.py").touch()
    monkeypatch.syspath_prepend(tmp_path)

    class Imports(grnopt.Searcher):
        def check(self, space, budget):
            runs.append([importlib.import_module(name) for name in names])

        def search(self, task):
            grnopt.climb(task)

    grnopt.compare(small_case(), "agn", "tsallis", Imports(), 3)
    assert len(runs) == 4
    for name in names:
        del sys.modules[name]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"cases": {}}, "at least one"),
        ({"cases": {"a": "series.csv"}}, "Case 'a' must be a grnopt.Case"),
        ({"scorers": ["tsalis"]}, "Did you mean 'tsallis'"),
        ({"scorers": ["tsallis", "tsallis:q=2.5"]}, "holds 'tsallis' twice"),
        ({"searchers": []}, "searchers is empty"),
        ({"seeds": [1, 1]}, "holds 1 twice"),
        ({"seeds": [-1]}, "A seed must be"),
        ({"budget": 0}, "budget must be"),
        ({"n_jobs": 0}, "n_jobs must be"),
        ({"holdout": 1}, "holdout is a share"),
        ({"store": __file__}, "Cannot make the folder"),
    ],
)
def test_mistakes_are_refused_before_any_run(arguments, message):
    with pytest.raises(grnopt.GrnoptError, match=message):
        grnopt.compare(**{"cases": {"a": small_case()}} | arguments)


def test_a_case_refuses_a_truth_about_other_genes():
    truth = pd.DataFrame({"regulator": ["G1"], "target": ["g2"]})
    with pytest.raises(grnopt.GrnoptError, match="lacks these genes: g2"):
        grnopt.Case(small_case().data, truth)
