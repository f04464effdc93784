import runpy
from pathlib import Path


def test_the_demo_recovers_most_of_the_network(capsys, tmp_path, monkeypatch):
    monkeypatch.setattr("tempfile.tempdir", str(tmp_path))
    names = runpy.run_path(str(Path(__file__).parents[2] / "examples" / "demo.py"))
    assert names["metrics"]["f1"] > 0.75
    assert len(capsys.readouterr().out.splitlines()) <= 24
    assert (names["effects"]["mean"] - names["effects"]["truth"]).abs().max() < 0.1
    assert names["check"].predictive
    assert names["path"].stat().st_size > 1e6
    rules = str(names["result"].network).splitlines()
    assert max(rule.count("(") for rule in rules) < 4
    assert any(">=" in rule for rule in rules)
