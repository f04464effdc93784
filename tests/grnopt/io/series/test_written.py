"""Whatever series grnopt writes, it reads back the same."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from grnopt import GrnoptError, TimeSeries, read_series

WORDS = ["time", "series", "sample", "batch", "condition", "gene", "value", "Total", "NA", "nan"]
WORDS += ["1", "007", "1e5", "0.5", "t", "DV:x", "!Series_x", "__no_feature", "```", "%41", "β"]
CHARACTERS = list("aB1 ,;\t\"'#=-+@|\n\r\xa0é\ufeff")


def names(rng, count):
    found = {}
    while len(found) < count:
        odd = "".join(CHARACTERS[k] for k in rng.integers(len(CHARACTERS), size=rng.integers(1, 5)))
        found[str(rng.choice(WORDS)) if rng.random() < 0.6 else odd] = None
    return list(found)


def random_series(seed):
    rng = np.random.default_rng(seed)
    new = seed % 2  # the other half has only what a table without a sheet can say
    (*genes, drug), labels = names(rng, rng.integers(2, 6)), names(rng, rng.integers(1, 4))
    courses = [np.cumsum(rng.choice([1, 2, 1.25] + [0] * new, rng.integers(1, 5))) for _ in labels]
    courses = [np.append(times, [np.nan] * rng.integers(1 + 2 * new)) for times in courses]
    times = np.concatenate(courses)
    values = rng.normal(size=(len(times), len(genes)))
    values = np.where(rng.random(values.shape) < 0.3, np.nan, values if seed % 3 else values > 0)
    parts = {"stimulus": (0, 2), "clamps": {labels[-1]: {genes[0]: 1}}}
    if new:
        parts["doses"] = {drug: rng.choice([0, 1e-7, 2.5], len(times))}
        parts["conditions"] = dict.fromkeys(labels[:2], names(rng, 1)[0])
        parts["samples"] = tuple(names(rng, len(times)))
        parts["batches"] = tuple(map(str, rng.choice(names(rng, 2), len(times))))
        parts["unit"] = "min"
    bounds = np.cumsum([0, *map(len, courses)])
    parts = {name: part for name, part in parts.items() if rng.random() < 0.4}
    return TimeSeries(tuple(genes), values, times, bounds, tuple(labels), 0.25, **parts)


@pytest.mark.parametrize("seed", range(150))
def test_written_series_come_back_equal(seed, tmp_path):
    data = random_series(seed)
    if seed % 4 == 0:  # a step that the times imply needs no line of settings
        data = TimeSeries.from_frame(data.to_frame())
    path = tmp_path / ("data.csv" if seed % 5 else "data.tsv")
    data.write(path)
    found = read_series(path)
    assert found == data
    assert (found.samples, found.batches, found.unit) == (data.samples, data.batches, data.unit)
    assert list(found.conditions.values()) == list(data.conditions.values())


def test_plain_data_are_a_plain_table(tmp_path):
    frame = pd.DataFrame({"time": [0, 1], "A": [1, np.nan], "=B": [0, 1]})
    TimeSeries.from_frame(frame).write(tmp_path / "data.csv")
    assert (tmp_path / "data.csv").read_text() == "series,time,A,'=B\n1,0.0,1,0\n1,1.0,,1\n"


def test_an_unknown_suffix_is_refused(tmp_path):
    with pytest.raises(GrnoptError, match=r"Cannot write series as \.xlsx"):
        random_series(0).write(tmp_path / "data.xlsx")
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize("named", [True, False])
def test_to_sheet_gives_the_data_back(named, tmp_path):
    data = TimeSeries(
        ("A", "B"),
        np.arange(16.0).reshape(8, 2),
        np.array([0, 0, 1, np.nan, 0, 1, 0, np.nan]),
        np.array([0, 4, 6, 7, 8]),
        ("wt", "z", "b", "a"),
        1.0,
        clamps={"z": {"A": 0, "B": 1}},
        doses={"drug": np.array([0, 0, 5, 5, 0, 1, 0, 2.0])},
        conditions={"z": "heat", "b": "heat"},
        batches=tuple("xxyyxxyy"),
        unit="h",
    )
    values = data.to_frame()
    if named:
        data = replace(data, samples=tuple("hgfedcba"))
        values = values.set_axis(data.samples)
    found = TimeSeries.from_samples(values, data.to_sheet(), data.inputs)
    assert (found, found.conditions, found.unit) == (data, data.conditions, "h")
    data.to_sheet().to_csv(path := tmp_path / "sheet.csv", index=False)
    assert TimeSeries.from_samples(values, path, data.inputs).digest == data.digest


def test_written_hours_are_not_taken_to_pass_midnight(tmp_path):
    frame = pd.DataFrame({"series": [1, 1, 2, 2], "time": [18, 22, 2, 6], "A": [1, 2, 3, 4]})
    (data := TimeSeries.from_frame(frame)).write(tmp_path / "data.csv")
    assert read_series(tmp_path / "data.csv") == data
    assert "series order" not in data.to_sheet()
