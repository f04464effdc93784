import os
import signal
import subprocess
import sys
import threading
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd
import pytest

import grnopt
from grnopt.evaluation.comparison.fingerprint import Fingerprinter
from troubled import Logged, Raises, small_case, timeless


def fingerprint(value):
    return Fingerprinter()(value)


def test_after_a_kill_only_the_missing_runs_are_done(tmp_path):
    log, store = str(tmp_path / "log"), str(tmp_path / "store")
    call = (
        f"grnopt.compare(small_case(), 'agn', 'tsallis', Logged({log!r}, 4), 6, 20, 1, {store!r})"
    )
    script = f"import grnopt\nfrom troubled import *\n{call}"
    environment = os.environ | {"PYTHONPATH": os.pathsep.join(sys.path)}
    killed = subprocess.run([sys.executable, "-c", script], env=environment, cwd=tmp_path)
    assert killed.returncode == -signal.SIGKILL
    n_kept, searcher = len(os.listdir(store)), Logged(log, 4)
    assert 0 < n_kept < 6

    arguments = small_case(), "agn", "tsallis", searcher, 6, 20
    resumed = grnopt.compare(*arguments, store=store)
    assert searcher.starts.count(str(os.getpid())) == 6 - n_kept
    again = grnopt.compare(*arguments, store=store)
    for table in ("runs", "edges", "histories", "curves"):
        pd.testing.assert_frame_equal(getattr(again, table), getattr(resumed, table))
    pd.testing.assert_frame_equal(timeless(grnopt.compare(*arguments).runs), timeless(resumed.runs))


def with_data(**changes):
    case = small_case()
    return {"cases": replace(case, data=replace(case.data, **changes))}


@pytest.mark.parametrize(
    "change",
    [
        lambda: with_data(values=small_case().data.values[::-1].copy()),
        lambda: with_data(stimulus=(0, 5)),
        lambda: with_data(step=0.5, rounds=True),
        lambda: with_data(clamps={1: {"G1": 0}}),
        lambda: {"cases": replace(small_case(), prior=grnopt.Prior(max_regulators=2))},
        lambda: {"cases": replace(small_case(), truth=small_case(1).truth)},
        lambda: {"cases": replace(small_case(), truth=small_case().truth.edges)},
        lambda: {"cases": replace(small_case(), effective=True)},
        lambda: {"models": {"m": "bnp"}},
        lambda: {"scorers": {"s": "tsallis:q=2.5000001"}},
        lambda: {"discretizer": "kmeans"},
        lambda: {"budget": 21},
        lambda: {"seeds": [1]},
        lambda: {"holdout": 0.2},
        lambda: {"time_limit": 100},
    ],
)
def test_any_change_makes_a_new_run(change, tmp_path):
    plugins = {"models": {"m": "agn"}, "scorers": {"s": "tsallis"}, "searchers": "sffs"}
    arguments = {"cases": small_case(), **plugins, "seeds": [0], "budget": 20, "store": tmp_path}
    grnopt.compare(**arguments)
    grnopt.compare(**arguments | change())
    assert len(list(tmp_path.iterdir())) == 2


def test_new_labels_and_more_seeds_reuse_the_runs(tmp_path):
    searcher, store = Logged(str(tmp_path / "log")), tmp_path / "store"
    grnopt.compare({"old": small_case()}, "agn", "tsallis", {"old": searcher}, 2, 20, store=store)
    before = len(searcher.starts)
    grnopt.compare({"new": small_case()}, "agn", "tsallis", {"new": searcher}, 3, 20, store=store)
    assert len(searcher.starts) == before + 1


def test_a_damaged_run_is_done_again_and_a_failure_is_not_kept(tmp_path):
    arguments = small_case(), "agn", "tsallis", ["sffs", Raises()], 1, None, 1, tmp_path
    first = grnopt.compare(*arguments)
    (kept,) = tmp_path.iterdir()
    kept.write_text(kept.read_text()[:100])
    pd.testing.assert_frame_equal(timeless(grnopt.compare(*arguments).runs), timeless(first.runs))


@pytest.mark.parametrize(
    "edit", [("+ 1", "+ 2"), ("WIDTH = 3", "WIDTH = 4"), ("depth = 5", "depth = 6")]
)
def test_a_plugin_from_a_notebook_is_known_by_its_code(edit):
    cell = (
        "import grnopt\nWIDTH = 3\ndef helper(): return WIDTH + 1\n"
        "class Mine(grnopt.Searcher):\n  depth = 5\n"
        "  def search(self, task): super().check(helper())"
    )

    def plugin(text):
        exec(text, namespace := {"__name__": "cell"})
        return namespace["Mine"]()

    assert fingerprint(plugin(cell)) == fingerprint(plugin(cell))
    assert fingerprint(plugin(cell)) != fingerprint(plugin(cell.replace(*edit)))


RATE = 1


def test_a_plugin_from_a_script_is_known_by_the_constants_that_it_reads(monkeypatch):
    class Mine(grnopt.Searcher):
        def search(self, task):
            return RATE

    before = fingerprint(Mine())
    monkeypatch.setitem(globals(), "RATE", 2)
    assert fingerprint(Mine()) != before


def test_an_installed_plugin_is_known_by_its_whole_package(tmp_path, monkeypatch):
    (package := tmp_path / "some_package").mkdir()
    text = "import grnopt\nclass Mine(grnopt.Searcher):\n  def search(self, task): pass"
    (package / "__init__.py").write_text(text)
    monkeypatch.syspath_prepend(tmp_path)
    from some_package import Mine

    before = fingerprint(Mine())
    (package / "kernels.py").write_text("RATE = 2")
    assert fingerprint(Mine()) != before


@dataclass
class Holder(grnopt.Searcher):
    held: object

    def search(self, task):
        pass


def test_options_that_are_objects_are_known_by_their_content():
    from optuna.samplers import RandomSampler

    def made():
        objects = [
            RandomSampler(seed=1),
            RandomSampler(seed=2),
            np.zeros(2000),
            np.eye(1, 2000, 900)[0],
        ]
        return [fingerprint(Holder(o)) for o in (*objects, {"a", "b"}, lambda: 1, lambda: 2)]

    assert made() == made()
    assert len(set(made())) == 7


def test_an_option_kept_under_another_name_still_counts():
    class Careless(Holder):
        def __init__(self, rate):
            self._rate = rate

    assert fingerprint(Careless(1)) == fingerprint(Careless(1)) != fingerprint(Careless(2))


def test_what_cannot_be_described_is_never_reused():
    plugin = Holder(threading.Lock())
    assert fingerprint(plugin) != fingerprint(plugin)
