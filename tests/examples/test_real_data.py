import runpy
import sys
from pathlib import Path

import grnopt
from grnopt.datasets import kinetics

EXAMPLES = Path(__file__).parents[2] / "examples"


def test_from_the_sos_files_to_a_plot_and_a_model(shared, tmp_path, monkeypatch):
    monkeypatch.setattr(sys, "argv", ["real_data.py", str(shared / "sos"), "--out", str(tmp_path)])
    names = runpy.run_path(str(EXAMPLES / "real_data.py"))
    correlation = names["data"].to_frame().iloc[:, 2:].corr().stack()
    rival = correlation.rename_axis(["regulator", "target"]).reset_index(name="weight")
    baseline = grnopt.evaluate(rival, grnopt.read_edges(shared / "sos" / "sos_goldstandard.tsv"))
    assert names["metrics"].average_precision > baseline.average_precision > 0.4
    assert set(grnopt.read_network(tmp_path / "sos.bnet").genes) == set(names["data"].genes)
    assert (tmp_path / "sos.png").read_bytes().startswith(b"\x89PNG")


def test_the_benchmark_of_continuous_data_measures_each_simulator(monkeypatch):
    monkeypatch.syspath_prepend(EXAMPLES / "benchmarks")
    names = runpy.run_path(str(EXAMPLES / "benchmarks" / "continuous.py"))
    for simulate in kinetics.SIMULATORS.values():
        figures = names["measure"](*simulate(8, 0))
        assert figures["gaussian"] > figures["chance"]
