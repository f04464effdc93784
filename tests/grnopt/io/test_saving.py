import json
from dataclasses import dataclass, fields, replace
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import grnopt
from grnopt import GrnoptError, GrnoptWarning, load_result
from grnopt._base.strict_json import Unsaved, from_json, to_json
from networks import AWKWARD, arbitrary_network

FORMAT_1 = Path(__file__).parent / "format_1" / "result.json"


@pytest.fixture(scope="module")
def data():
    """Continuous and skewed, so that the discretizer matters."""
    clean = arbitrary_network(2, AWKWARD, size=5).with_noise(0.1).simulate(30, 2)
    blur = np.random.default_rng(0).lognormal(0, 0.6, clean.values.shape)
    return replace(clean, values=(clean.values + 0.3) * blur)


@pytest.fixture(scope="module")
def result(data):
    edge = pd.DataFrame({"regulator": data.genes[:1], "target": data.genes[1:2], "sign": "-"})
    return grnopt.infer(
        data,
        model=grnopt.get_model("bnp", bias={data.genes[0]: 0.5}),
        scorer="tsallis",
        searcher="sffs",
        discretizer="kmeans",
        prior=grnopt.Prior.from_frame(edge, max_regulators=2, self_loops=False),
        seed=3,
    )


def reloaded(result, folder):
    result.save(folder / "result.json")
    return load_result(folder / "result.json")


def assert_same_fields(result, back):
    for field in fields(result):
        saved, loaded = getattr(result, field.name), getattr(back, field.name)
        if isinstance(saved, pd.DataFrame):
            pd.testing.assert_frame_equal(loaded, saved, check_exact=True)
        elif isinstance(saved, pd.Series):
            pd.testing.assert_series_equal(loaded, saved, check_exact=True)
        elif field.name == "source":
            assert_same_fields(saved, loaded)
        else:
            assert loaded == saved, field.name


def test_a_loaded_result_is_whole(result, data, tmp_path):
    back = reloaded(result, tmp_path)
    assert_same_fields(result, back)
    assert back.network.origin == result.network.origin
    assert grnopt.score(data, back.network, "tsallis") == pytest.approx(result.score, rel=1e-12)


def test_the_file_records_the_run(result, data, tmp_path):
    result.save(tmp_path / "result.json")
    settings = json.loads((tmp_path / "result.json").read_text())["settings"]
    assert (settings["seed"], settings["data"]) == (3, data.digest)
    assert settings["options"]["scorer"]["q"] == 2.5
    assert settings["versions"]["numpy"] == np.__version__


def test_unobserved_patterns_are_kept(tmp_path):
    short = grnopt.datasets.cell_cycle().simulate(15)
    result = grnopt.infer(short, "agn", "tsallis", "sffs")
    assert "never observed" in str(result.network)
    assert str(reloaded(result, tmp_path).network) == str(result.network)


def test_infinities_are_saved_as_strict_json(result, tmp_path):
    candidates = result.candidates.copy()
    candidates.loc[:2, "gain"] = [np.inf, -np.inf, np.nan]
    back = reloaded(replace(result, score=-np.inf, candidates=candidates), tmp_path)
    json.loads((tmp_path / "result.json").read_text(), parse_constant=pytest.fail)
    assert back.score == -np.inf
    pd.testing.assert_frame_equal(back.candidates, candidates)


def test_a_result_without_candidates(data, tmp_path):
    result = grnopt.infer(data, scorer="tsallis", prior=grnopt.Prior(others="absent"))
    pd.testing.assert_frame_equal(reloaded(result, tmp_path).ranking(), result.ranking())


def test_option_values_come_back():
    value = {"a": (1, [2.5, None]), "b": {1: {"x"}}, "$float": -np.inf, "c": np.int64(3)}
    assert from_json(json.loads(json.dumps(to_json(value), allow_nan=False))) == value


def test_a_foreign_object_is_saved_by_its_class_name(result, tmp_path):
    settings = {**result.settings, "options": {"searcher": {"sampler": json.JSONDecoder()}}}
    back = reloaded(reloaded(replace(result, settings=settings), tmp_path), tmp_path)
    assert back.settings["options"]["searcher"] == {"sampler": Unsaved("json.decoder.JSONDecoder")}


def test_a_plugin_that_is_gone_is_reported(data, tmp_path):
    @dataclass(frozen=True)
    class Median(grnopt.Discretizer):
        def thresholds(self, values, levels):
            return np.nanmedian(values, axis=0)[:, None]

    result = grnopt.infer(data, scorer="tsallis", searcher="sffs", discretizer=Median())
    with pytest.warns(GrnoptWarning, match="'median' cannot be rebuilt.*discretizer="):
        back = reloaded(result, tmp_path)
    assert back.network == result.network


@pytest.mark.parametrize("rates", [None, [0.1, 1 / 3, 1, 0.5, 0.5]])
def test_rates_are_saved_in_format_2(data, tmp_path, rates):
    result = grnopt.infer(data, grnopt.get_model("agn", rates=rates), "tsallis", "sffs")
    back = reloaded(result, tmp_path)
    assert json.loads((tmp_path / "result.json").read_text())["format"] == 2
    assert back.network == result.network.with_rates(rates)
    assert back.network.origin.model == result.network.origin.model


def test_format_1_still_loads():
    result = load_result(FORMAT_1)
    assert str(result.network) == "A = !C\nB = A\nC = A & B"
    assert result.settings["seed"] == 0
    assert result.edges["sign"].sum() == 2
    assert result.network.origin.prior.max_regulators == 2
    assert result.thresholds.shape == (3, 1)
    assert result.history["best_score"].iloc[-1] == pytest.approx(result.gene_scores.sum())


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda text: text[:200], "not the JSON"),
        (lambda text: "[" * 100_000, "not the JSON"),
        (lambda text: "[]", "not a result"),
        (lambda text: text.replace('"format": 1', '"format": 3'), "Upgrade"),
        (lambda text: text.replace('"format": 1', '"format": 2'), "damaged"),
        (lambda text: text.replace('"history"', '"story"'), "damaged"),
        (lambda text: text.replace('"table": "', '"table": "1'), "values, each 0 or 1"),
    ],
)
def test_other_files_are_refused(tmp_path, change, message):
    (tmp_path / "bad.json").write_text(change(FORMAT_1.read_text()))
    with pytest.raises(GrnoptError, match=rf"bad\.json.*{message}"):
        load_result(tmp_path / "bad.json")
