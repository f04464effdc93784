import runpy
import sys
from pathlib import Path

import matplotlib.pyplot as plt
import pandas as pd
import pytest

EXAMPLES = Path(__file__).parents[2] / "examples"


@pytest.fixture
def run_quickly(tmp_path, monkeypatch):
    def run(script, *arguments):
        options = ["--quick", "--jobs", "1", "--out", str(tmp_path), *map(str, arguments)]
        monkeypatch.setattr(sys, "argv", [script, *options])
        with plt.rc_context():
            runpy.run_path(str(EXAMPLES / script), run_name="__main__")
        plt.close("all")
        return sorted(path.stem for path in tmp_path.glob("*.png"))

    return run


def test_alali_and_imani(run_quickly, tmp_path):
    assert run_quickly("alali_imani.py") == [f"alali-imani-{n}" for n in (4, 5, 6)]
    for number in (4, 5, 6):
        log = pd.read_csv(tmp_path / f"figure-{number}.csv").query("evaluation == 12")
        assert len(log) == 4 * 2 * log.case.nunique() > 0
        assert (log.returned == log.final).all()
        assert (log.closest <= log.returned).all()


def test_lopes(run_quickly, tmp_path):
    assert run_quickly("lopes.py") == [f"lopes-{n}" for n in (1, 2, 3, 6)]
    table = pd.read_csv(tmp_path / "table-1.csv", index_col="data")
    assert table.index.tolist() == ["ER apart", "BA apart", "ER joined", "BA joined"]
    assert table.loc["ER joined", "fp q=1"] > table.loc["ER apart", "fp q=1"]
    assert (table["tp own q"] + table["fn own q"] == table["tp q=1"] + table["fn q=1"]).all()
    assert (table["fp own q"] <= table["fp q=1"]).all()
    picked = pd.read_csv(tmp_path / "table-2.csv", index_col=0).idxmin()
    assert picked.to_dict() == {"0.5": "A", "1.0": "A", "2.5": "B"}


def test_lopes_on_dream4(run_quickly, tmp_path, shared):
    drawn = run_quickly("lopes.py", "--dream4", shared, "--networks", 0)
    assert drawn == [f"lopes-{n}" for n in (4, 5, 6)]
    row = pd.read_csv(tmp_path / "table-1.csv").iloc[0]
    assert row["tp q=1"] + row["fn q=1"] == (15 + 16) / 2


def test_the_front_of_nsga2_rises_with_the_edges(tmp_path, monkeypatch):
    monkeypatch.setattr(sys, "argv", ["", "--budget", "300", "--out", str(tmp_path / "front.png")])
    front = runpy.run_path(str(EXAMPLES / "nsga2.py"))["front"]
    plt.close("all")
    assert len(front) > 1
    assert (front[["edges", "log_likelihood"]].diff()[1:] > 0).all(axis=None)
