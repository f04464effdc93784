import shlex
from types import SimpleNamespace

import pytest

import grnopt
from grnopt.cli import main
from grnopt.registry import lookup as registry


@pytest.fixture
def run(tmp_path, monkeypatch, capsys):
    """Runs a command line in a folder that holds series.csv and the network behind it."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(registry, "_registered", {})
    (tmp_path / "truth.bnet").write_text("targets, factors\nA, !C\nB, A\nC, A & B\n")
    grnopt.read_network("truth.bnet", noise=0.05).simulate(10, n_series=10).write("series.csv")

    def run(line):
        try:
            status = main(shlex.split(line))
        except SystemExit as stop:
            status = stop.code
        out, err = capsys.readouterr()
        messages = [line for line in err.splitlines() if "compiling" not in line]
        return SimpleNamespace(status=status, out=out, messages=messages)

    return run


@pytest.fixture
def refused(run, tmp_path):
    """Gives the one line with which a command fails, having changed no file."""

    def files():
        return {path: path.read_bytes() for path in tmp_path.rglob("*") if path.is_file()}

    def refused(line):
        before = files()
        done = run(line)
        assert done.status in (1, 2)
        assert files() == before
        (message,) = done.messages
        assert message.startswith("grnopt: error: ")
        return message

    return refused
