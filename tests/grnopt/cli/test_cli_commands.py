import re
import subprocess
import sys
from pathlib import Path

import pandas as pd
import pytest

import grnopt
from grnopt.cli.arguments import make_parser

ROOT = Path(__file__).parents[3]
STUDY = """
models = ["agn"]
scorers = ["tsallis", "tsallis:q=1"]
searchers = ["{searcher}"]
seeds = 2
budget = 6

[cases.mine]
data = "{data}"
truth = "truth.bnet"
"""


def write_study(data="series.csv", searcher="sffs"):
    Path("study.toml").write_text(STUDY.format(data=data, searcher=searcher))


def test_help_imports_nothing_heavy():
    command = [sys.executable, "-X", "importtime", "-m", "grnopt", "infer", "--help"]
    done = subprocess.run(command, capture_output=True, text=True, check=True)
    imported = set(re.findall(r"\| +(\w+)", done.stderr))
    assert "--scorer" in done.stdout
    assert "argparse" in imported
    assert not imported & {"numpy", "pandas", "numba", "pluggy"}


def test_no_command_and_version(run, refused):
    assert "simulate" in run("").out
    assert re.fullmatch(r"grnopt \d\S+\n", run("--version").out)
    assert "invalid choice" in refused("infre")


def test_a_closed_pipe_is_no_error():
    command = [sys.executable, "-m", "grnopt", "plugins"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE) as process:
        process.stdout.close()
        assert (process.stderr.read(), process.wait()) == (b"", 0)


def test_plugins_are_listed_from_their_code(run, refused):
    @grnopt.register
    class Mine(grnopt.Searcher):
        """Does nothing.

        At length.
        """

        def __init__(self, width, rate=0.5):
            self.width, self.rate = width, rate

        def search(self, task):
            pass

    listing = " ".join(run("plugins").out.split())
    assert f"mine ({__name__}) Does nothing. Options: width (required), rate=0.5" in listing
    for row in grnopt.list_plugins().itertuples():
        assert f"{row.name} ({row.distribution}) {row.summary}" in listing
    assert run("plugins mine").out.endswith("rate=0.5\n\nDoes nothing.\n\nAt length.\n")
    assert "Did you mean 'mine'" in refused("plugins mime")


@pytest.mark.parametrize(
    ("source", "network"),
    [
        ("", grnopt.datasets.cell_cycle),
        ("truth.bnet --noise 0.2", lambda: grnopt.read_network("truth.bnet", noise=0.2)),
        (
            "--n-genes 7 --mean-in-degree 3 --model bnp --topology ba",
            lambda: grnopt.random_network(7, 3, "bnp", "ba", seed=5),
        ),
    ],
    ids=["built-in", "file", "random"],
)
def test_simulate_gives_what_the_library_gives(run, source, network):
    flags = "--length 12 --n-series 2 --missing 0.25 --measurement-noise 0.1 --seed 5"
    assert run(f"simulate {source} {flags} -o out.csv --truth out.graphml").status == 0
    expected = network().simulate(12, 2, 0.25, 5, measurement_noise=0.1)
    assert grnopt.read_series("out.csv") == expected
    assert grnopt.read_network("out.graphml").rules == network().rules
    assert run(f"simulate {source} {flags}").out == Path("out.csv").read_text()


@pytest.mark.parametrize(("text", "rates"), [("0.5", 0.5), ("0.2,1,0.5", [0.2, 1, 0.5])])
def test_simulate_takes_rates_and_writes_them_with_the_truth(run, text, rates):
    run(f"simulate --n-genes 3 --rates {text} -o out.csv --truth out.bnet")
    network = grnopt.random_network(3, 2, rates=rates)
    assert grnopt.read_series("out.csv") == network.simulate(100)
    assert grnopt.read_network("out.bnet") == network


def test_simulate_takes_a_saved_result_and_clamps(run):
    run("infer series.csv --scorer tsallis --searcher sffs -o result.json")
    run("simulate result.json --clamp B=1 -o out.csv")
    expected = grnopt.load_result("result.json").network.simulate(100, clamps={"B": 1})
    assert grnopt.read_series("out.csv") == expected


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("missing.bnet", "missing.bnet"),
        ("truth.bnet --truth truth.bnet", "is an input"),
        ("truth.bnet --n-genes 3", "not allowed with"),
        ("--topology ba", "--topology describes a random network. Give --n-genes too."),
        ("--noise 0.5", "[0, 0.5)"),
        ("--rates 2", "at most 1"),
        ("--rates fast", "must be a number"),
        ("-o out.csv --truth out.docx", ".bnet"),
        ("-o out.docx --truth out.bnet", ".csv"),
    ],
)
def test_simulate_refuses(refused, arguments, message):
    assert message in refused(f"simulate {arguments}")


def test_compare_gives_what_the_library_gives(run):
    write_study()
    done = run("compare study.toml -o out/first --store kept")
    expected = grnopt.compare(**grnopt.read_study("study.toml")).runs
    assert (done.status, done.messages) == (0, [])
    assert "4 runs" in done.out
    assert pd.read_csv("out/first/runs.csv").score.tolist() == pytest.approx(list(expected.score))
    assert Path("out/first/plot.png").exists()
    assert (
        Path("out/first/table.md").read_text()
        == grnopt.compare(**grnopt.read_study("study.toml")).table()
    )
    assert any(Path("kept").iterdir())


def test_compare_refuses(refused):
    assert "missing.toml" in refused("compare missing.toml")
    Path("series.csv").rename("runs.csv")
    write_study(data="runs.csv")
    assert "is an input" in refused("compare study.toml -o .")
    assert "truth.bnet" in refused("compare study.toml -o truth.bnet")
    assert "Did you mean 'f1'" in refused("compare study.toml -o out --metric F1")
    write_study(data="runs.csv", searcher="exhaustive")
    assert "budget is 6" in refused("compare study.toml")


def test_the_commands_of_the_manual_run(run):
    page = (ROOT / "docs" / "command-line.md").read_text("utf-8")
    Path("study.toml").write_text(re.search(r"```toml\n(.*?)```", page, re.DOTALL)[1])
    commands = re.findall(r"^grnopt (.*)", page.replace("\\\n", ""), re.MULTILINE)
    documented = {command.split()[0] for command in commands}
    assert documented == set(re.findall(r"^    (\w+) ", make_parser().format_help(), re.MULTILINE))
    for command in commands:
        done = run(command)
        assert done.status == 0, (command, done.messages)
