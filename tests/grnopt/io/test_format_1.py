"""The files in format_1/ were written by version 0.1.0. test_saving.py opens its result."""

import json
import shutil
from pathlib import Path

import pytest

import grnopt
from grnopt.evaluation.comparison.store import Store

FOLDER = Path(__file__).with_name("format_1")


@pytest.mark.parametrize(
    ("name", "digest"),
    [
        ("settings.csv", "5d0086037b42ea16"),
        ("plain.tsv", "e7066d6dc79d3413"),
        ("uneven.csv", "2e73ee271c466fe8"),
    ],
)
def test_written_series_open_with_the_digest_that_they_had(name, digest):
    assert grnopt.read_series(FOLDER / name).digest.startswith(digest)


def test_a_stored_run_opens_whole(tmp_path, monkeypatch):
    (path,) = shutil.copytree(FOLDER / "store", tmp_path / "store").iterdir()
    stored = json.loads(path.read_text())
    # A run's name follows grnopt's source, so a later version would look under another.
    monkeypatch.setattr(Store, "_path", lambda *_: path)
    case = grnopt.Case(grnopt.read_series(FOLDER / "plain.tsv"))
    comparison = grnopt.compare(case, seeds=1, store=path.parent)
    assert comparison.runs.iloc[0][list(stored["row"])].tolist() == pytest.approx(
        list(stored["row"].values()), nan_ok=True
    )
    assert comparison.edges.gain.tolist() == stored["edges"]["gain"]
