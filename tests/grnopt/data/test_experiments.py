"""Replicates, steady states and inputs in a TimeSeries, and what is said of doubtful data."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

import grnopt
from grnopt import GrnoptError, TimeSeries
from grnopt.analysis.holdout import split

TRUTH = grnopt.random_network(8, 2, noise=0.05, seed=1)
BOOLEAN = TRUTH.simulate(30, n_series=4)


@pytest.fixture
def data():
    sheet = pd.DataFrame(
        {
            "sample": list("abcdefghi"),
            "condition": ["heat"] * 7 + ["mutant"] * 2,
            "time": ["0 min", "0 min", "5 min", "5 min", "5 min", "30 min", "60 min", "", ""],
            "knockout": [""] * 7 + ["A"] * 2,
            "drug": [0, 0, 1, 1, 1, 1, 1, 0, 0],
        }
    )
    values = pd.DataFrame({"A": np.arange(9.0), "B": np.arange(9.0) ** 2}, list("abcdefghi"))
    return TimeSeries.from_samples(values, sheet, inputs=["drug"])


def test_courses_average_replicates_and_drop_steady_states(data):
    courses = data.courses()
    assert courses.to_frame().A.tolist() == [0.5, 3, 5, 6]
    assert courses.doses["drug"].tolist() == [0, 1, 1, 1]
    assert data.on_steps().doses["drug"].tolist() == [0] + [1] * 12


def test_two_levels_go_by_majority(data):
    values = np.array([[0, 1, 1, 1, 0, 0, 1, 0, 0]] * 2, float).T
    np.testing.assert_equal(replace(data, values=values).courses().values[:, 0], [np.nan, 1, 0, 1])


def test_every_part_survives_selection_and_counts_in_the_digest(data):
    assert data.select(["A", "B"]).select_series(["heat", "mutant"]) == data
    assert replace(data, values=data.values[[1, 0, *range(2, 9)]]) == data
    assert replace(data, doses={"drug": 2 * data.doses["drug"]}) != data
    assert replace(data, batches=tuple("xxxxyyyyy")) != data
    assert replace(data, conditions={"heat": "x", "mutant": "x"}) != data


def test_holding_out_parts_no_replicates_and_keeps_steady_states(data):
    fitted, held = split(data, 0.3, 0)
    assert ("".join(fitted.samples), "".join(held.samples)) == ("abcdefhi", "fg")
    grouped = replace(BOOLEAN, conditions={1: "x", 2: "y", 3: "x", 4: "y"})
    assert {split(grouped, 0.5, seed)[1].names for seed in range(9)} == {(1, 3), (2, 4)}


def test_the_summary_shows_the_design(data):
    lines = repr(data).splitlines()
    assert (
        lines[0] == "TimeSeries: 2 genes, 1 input, 1 series, 7 samples, step 5 min, 2 steady states"
    )
    assert lines[1].startswith("0% missing")
    assert "series heat: times 0, 5, 30, 60 min; 1 to 3 replicates each" in lines
    assert "series mutant: steady state (2 replicates)" in lines
    assert "input drug: doses 0, 1" in lines


def test_the_summary_names_flat_genes_and_failed_samples():
    values = np.random.default_rng(0).normal(9, 1, BOOLEAN.values.shape)
    values[:, 2], values[33] = 0, 0
    text = repr(replace(BOOLEAN, values=values))
    assert "network: G3." in text
    assert "failed: time 3 of series 2." in text
    values = values.copy()
    values[33] = values[32]
    values[BOOLEAN.times == 0] = 0
    assert "failed" not in repr(replace(BOOLEAN, values=values))


@pytest.mark.parametrize("scorer", ["bayes", "likelihood", "tsallis"])
def test_boolean_scorers_take_an_input(scorer):
    doses = 7.0 * (np.random.default_rng(0).random(120) < 0.5)
    values = BOOLEAN.values.copy()
    values[:, 0] = np.roll(doses, 1) > 0
    prior = grnopt.Prior(max_regulators=1)
    result = grnopt.infer(
        replace(BOOLEAN, values=values, doses={"drug": doses}), scorer=scorer, prior=prior
    )
    assert result.network.rules["G1"].expression == "drug"
    assert result.network.rules["drug"].is_input


def test_a_scorer_that_leaves_steady_states_out_says_so():
    data = replace(BOOLEAN, times=np.where(BOOLEAN.times == 29, np.nan, BOOLEAN.times))
    with pytest.warns(grnopt.GrnoptWarning, match="tsallis does not use the steady states"):
        grnopt.infer(data, scorer="tsallis")


@pytest.mark.parametrize(("row", "time"), [(9, 81), (9, 95), (9, 83), (0, 1), (29, 281), (45, 149)])
def test_a_mistyped_time_is_named(row, time):
    frame = BOOLEAN.to_frame().eval("time = 10 * time")
    frame.loc[row, "time"] = time
    with pytest.raises(GrnoptError, match=f"step of 10, but for time {time} in series"):
        grnopt.infer(TimeSeries.from_frame(frame))


def test_an_early_sample_in_every_series_is_a_design():
    frame = BOOLEAN.to_frame().eval("time = 10 * time").replace({"time": {0: 5}})
    assert "but for" not in repr(TimeSeries.from_frame(frame))


@pytest.mark.parametrize("value", [2, -1, 0.5, 11])
def test_a_stray_value_is_named(value):
    values = BOOLEAN.values.copy()
    values[35, 3] = value
    with pytest.raises(GrnoptError, match=f"but for {value} for G4 in time 5 of series 2"):
        grnopt.infer(replace(BOOLEAN, values=values))


@pytest.mark.parametrize("levels", [(-1, 1), (1, 2), (0, 100)])
def test_any_two_levels_are_boolean(levels):
    coded = replace(BOOLEAN, values=np.where(BOOLEAN.values, *levels[::-1]).astype(float))
    assert grnopt.infer(coded).network == grnopt.infer(BOOLEAN).network


def test_the_most_variable_genes_are_neither_the_highest_nor_the_lowest():
    rng = np.random.default_rng(0)
    logs = np.tile(rng.uniform(1, 10, 600), (120, 1))
    logs[:, :20] += rng.normal(0, 0.8, (120, 20))
    counts = rng.poisson(np.exp(logs + rng.normal(0, 0.4, (120, 1)))).astype(float)
    data = replace(BOOLEAN, genes=tuple(map(str, range(600))), values=counts)
    kept = data.most_variable(20, keep=["599", "3"]).genes
    assert sum(int(gene) < 20 for gene in kept) >= 18
    assert kept[-1] == "599"
