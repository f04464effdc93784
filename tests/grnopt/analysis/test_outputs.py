"""Answers as commands, pictures and files."""

import matplotlib.pyplot as plt
import networkx as nx
import pandas as pd
import pytest

import grnopt
from grnopt.cli import main


@pytest.fixture
def run(continuous, relaxing, tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    continuous.save("result.json")
    relaxing().write("series.csv")

    def command(line, status=0):
        assert main(line.split()) == status
        return "".join(capsys.readouterr())

    return command


def test_the_commands_give_what_python_does(run, continuous):
    run("predict result.json --times 0,10 30 --clamp A=0 --start B=1 C=2 D=3 -o p.tsv --plot p.png")
    expected = continuous.predict([0, 10, 30], {"B": 1, "C": 2, "D": 3}, {"A": 0})
    pd.testing.assert_frame_equal(pd.read_csv("p.tsv", sep="\t"), expected)
    run("effects result.json --clamp A=0 --genes B C -o e.csv --plot e.svg")
    expected = continuous.effects({"A": 0})[1:3].reset_index(drop=True)
    pd.testing.assert_frame_equal(pd.read_csv("e.csv"), expected)
    ((gene, value),) = continuous.suggest(1).clamps[0].items()
    assert f"{gene}={value}" in run("suggest result.json -n 1")
    run("sample result.json -n 3 -o s.csv")
    assert len(pd.read_csv("s.csv")) == sum(len(each.edges) for each in continuous.sample(3))


def test_check_and_report_as_commands(run, tmp_path):
    verdict = run("check result.json series.csv -o genes.csv --edges edges.csv")
    assert verdict.startswith("The network predicts")
    assert list(pd.read_csv("genes.csv").gene) == list("ABCD")
    run("report result.json series.csv")
    assert "not been checked" in (tmp_path / "result.html").read_text("utf-8")
    assert verdict in run("infer series.csv --check -o checked.html")
    assert "The network predicts" in (tmp_path / "checked.html").read_text("utf-8")


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("effects result.json", "--clamp GENE=0"),
        ("effects result.json --clamp A=0 -o result.json", "it is an input"),
        ("effects result.json --clamp A=0 -o e.xlsx", "must end in .csv"),
        ("predict result.json --times 1 --genes E", "No such gene: E"),
        ("predict series.csv --times 1", "not the JSON"),
        ("report result.json --check", "needs the data"),
    ],
)
def test_bad_commands(run, line, message):
    assert message in run(line, status=1)


def test_exports_carry_probability_and_gain_and_read_back_as_the_network(continuous, tmp_path):
    best, own = continuous.edges.iloc[0], continuous.network.edges
    continuous.write(tmp_path / "n.graphml")
    edge = nx.read_graphml(tmp_path / "n.graphml").edges[best.regulator, best.target]
    assert (edge["probability"], edge["gain"]) == (best.probability, best.gain)
    assert grnopt.read_network(tmp_path / "n.graphml").rules == continuous.network.rules
    continuous.write(tmp_path / "n.csv")
    assert pd.read_csv(tmp_path / "n.csv").probability[0] == pytest.approx(best.probability)
    known = {
        (b.regulator, b.target) for b in grnopt.read_prior(tmp_path / "n.csv").beliefs if b.present
    }
    assert known == set(zip(own.regulator, own.target, strict=True))


def test_plots(continuous):
    def names(ax):
        return {text.get_text() for text in ax.texts}

    assert names(continuous.plot(around="C")) == {"B", "C"}
    assert names(continuous.plot(cutoff=0.9)) == {"A", "B", "C"}
    with pytest.raises(grnopt.GrnoptError, match="No edge has a probability of 1"):
        continuous.plot(cutoff=1)
    courses = continuous.predict([20, 0, 10], clamps={"A": 0})
    ax = continuous.plot_courses(courses, genes="B")
    own = courses.query("gene == 'B'").sort_values("time")
    assert ax.lines[0].get_ydata() == pytest.approx(own["mean"])
    assert ax.collections[0].get_paths()[0].vertices[:, 1].min() == own.low.min()
    ax = continuous.plot_effects(continuous.effects({"A": 0}))
    assert [label.get_text() for label in ax.get_yticklabels()][::3] == ["A", "D"]
    plt.close("all")
