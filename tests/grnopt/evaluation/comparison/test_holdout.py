import numpy as np
import pandas as pd
import pytest

import grnopt
from grnopt.analysis.holdout import prediction_errors, split

SWAP = grnopt.Network({"B": grnopt.Rule(["A"], [0, 1]), "A": grnopt.Rule(["B"], [1, 0])})


def transitions(data):
    frame = data.to_frame().dropna(how="all", subset=list(data.genes))
    pairs = zip(frame.series, frame.groupby("series").time.shift(), frame.time, strict=True)
    return {pair for pair in pairs if not np.isnan(pair[1])}


@pytest.mark.parametrize("n_series", [1, 2, 3, 10])
@pytest.mark.parametrize("missing", [0, 0.5])
def test_each_transition_is_either_fitted_or_predicted(n_series, missing):
    data = SWAP.simulate(21, n_series, missing)
    fitted, held = map(transitions, split(data, 0.2, seed=0))
    assert fitted | held == transitions(data)
    assert not fitted & held
    assert 0.15 < len(held) / len(transitions(data)) < 0.35


def test_errors_by_hand():
    # (A, B) goes 00 10 11 01 00 ...
    network = grnopt.infer(data := SWAP.simulate(20), "agn", "tsallis", "exhaustive").network
    held = pd.DataFrame({"time": [0, 1, 3, 4], "B": [0, 0, 1, 1], "A": [0, 1, 0, np.nan]})
    errors = prediction_errors(network, data, grnopt.TimeSeries.from_frame(held))
    assert errors == (1 / 5, 3 / 5)


def test_a_slow_gene_is_predicted_to_change_only_after_a_long_gap():
    # It has turned on with probability 0.3, 0.51 and 0.66 after one, two and three steps.
    data = grnopt.Network({"A": grnopt.Rule([], [1])}).simulate(10, 4)
    network = grnopt.infer(data, "agn:noise=0,rates=0.3", "tsallis", "exhaustive").network
    held = pd.DataFrame({"time": [0, 1, 2, 5], "A": [0, 0, 0, 1]})
    assert prediction_errors(network, data, grnopt.TimeSeries.from_frame(held)) == (0, 1 / 3)


def test_without_a_truth_a_run_is_judged_on_held_out_data():
    data = grnopt.random_network(8, 2, "bnp", noise=0.1, seed=3).simulate(40, 10)
    runs = grnopt.compare(grnopt.Case(data), "agn", "tsallis", "sffs", 2).runs
    assert "f1" not in runs
    assert (runs.score == grnopt.infer(data, "agn", "tsallis", "sffs").score).all()
    assert runs.prediction_error.between(0.07, 0.15).all()
    assert (runs.no_change_error > runs.prediction_error + 0.05).all()


def test_an_overfit_to_coin_flips_predicts_no_better_than_chance():
    frame = pd.DataFrame(np.random.default_rng(0).integers(2, size=(50, 30)))
    data = grnopt.TimeSeries.from_frame(frame.assign(time=range(50)))
    runs = grnopt.compare(grnopt.Case(data), "agn", "tsallis:alpha=0", "sffs", 1).runs
    assert runs.prediction_error[0] > 0.4


def test_data_too_short_to_split_still_give_a_run():
    row = grnopt.compare(grnopt.Case(SWAP.simulate(2)), "agn", "tsallis", "sffs", 1).runs.iloc[0]
    assert row.status == "ok"
    assert row.notes.startswith("No held-out error")
