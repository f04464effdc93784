import runpy
from pathlib import Path


def test_the_demo_recovers_most_of_the_network(capsys):
    names = runpy.run_path(str(Path(__file__).parents[2] / "examples" / "demo.py"))
    assert names["metrics"]["f1"] > 0.75
    assert "Of the 37 true edges" in capsys.readouterr().out
    rules = str(names["result"].network).splitlines()
    assert max(rule.count("(") for rule in rules) < 4
    assert any(">=" in rule for rule in rules)
