"""Defaults follow what plugins declare, and no input is dropped in silence."""

import tracemalloc
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

import grnopt
from grnopt.registry import lookup
from grnopt_plugins.likelihood import Likelihood

TRUTH = grnopt.random_network(5, 2, "bnp", noise=0.1, seed=3)
DATA = TRUTH.simulate(30, 2)


@pytest.fixture(autouse=True)
def fresh_registry(monkeypatch):
    monkeypatch.setattr(lookup, "_registered", {})


def test_no_registered_name_touches_a_default(tmp_path):
    before = grnopt.infer(DATA)
    for entry in lookup.entries():
        grnopt.register(type("Rival", (entry.plugin,), {"name": entry.plugin.name}))
    after = grnopt.infer(DATA)
    assert (after.network, after.settings) == (before.network, before.settings)
    assert np.isfinite(grnopt.score(DATA, grnopt.random_network(5, 2, noise=0.1)))
    assert len(grnopt.datasets.cell_cycle().genes) == 10
    assert grnopt.compare(grnopt.Case(DATA), seeds=1).runs.status.tolist() == ["ok"]
    after.save(tmp_path / "result.json")
    assert grnopt.load_result(tmp_path / "result.json").network.origin == before.network.origin


def test_a_subclass_is_served_like_its_parent():
    class Mine(Likelihood):
        pass

    mine, parent = grnopt.infer(DATA, scorer=Mine()), grnopt.infer(DATA, scorer="likelihood")
    assert (mine.settings["model"], mine.network) == ("bnp", parent.network)


def test_score_follows_a_plugin_that_is_registered_or_set_anew():
    def define(cut):
        @grnopt.register
        class Fixed(grnopt.Discretizer):
            def __init__(self, shift=0.0):
                self.shift = shift

            def thresholds(self, values, levels):
                return np.full((values.shape[1], 1), cut + self.shift)

        return Fixed

    data = replace(DATA, values=DATA.values * 3 + np.arange(len(DATA.genes)) / 10)
    right = grnopt.score(DATA, TRUTH)
    instance = define(1.5)()
    assert grnopt.score(data, TRUTH, discretizer="fixed") == right
    define(9)
    assert grnopt.score(data, TRUTH, discretizer="fixed") != right
    assert grnopt.score(data, TRUTH, discretizer=instance) == right
    instance.shift = 9
    assert grnopt.score(data, TRUTH, discretizer=instance) != right


class Flat(grnopt.CountScorer):
    log_probability = True

    def score_counts(self, counts):
        return np.zeros(len(counts.sizes))


def one_edge(probability):
    frame = pd.DataFrame({"regulator": ["G1"], "target": ["G1"], "probability": [probability]})
    return grnopt.Prior.from_frame(frame, others="absent")


@pytest.mark.parametrize("missing", [0, 0.3])
@pytest.mark.parametrize("scorer", ["likelihood", "bayes", "gaussian", Flat()])
def test_a_prior_probability_adds_its_log_odds_to_every_log_probability(scorer, missing):
    data, gains = TRUTH.simulate(30, 2, missing), []
    for probability in (0.5, 0.2):
        result = grnopt.infer(
            data, "agn:noise=0.3", scorer, "exhaustive", prior=one_edge(probability)
        )
        assert result.score == pytest.approx(grnopt.score(data, result.network, scorer))
        gains.append(result.ranking().gain[0])
    assert gains[1] - gains[0] == pytest.approx(
        np.log(0.25), abs=0.25 * (scorer == "gaussian" or scorer == "bayes") + 1e-9
    )


def test_the_edge_prior_agrees_with_a_plain_sum():
    class Steep(grnopt.EdgePrior):
        def log_odds(self, target):
            return -np.arange(5.0)

        def log_sizes(self, n_ordinary):
            return -(np.arange(21.0) ** 2) * n_ordinary

    frame = pd.DataFrame({"regulator": ["G2", "G3"], "target": "G1", "probability": [1, 0.2]})
    plugins = grnopt.get_model("agn"), grnopt.get_discretizer("mean")
    problem = grnopt.Problem(DATA, *plugins, grnopt.Prior.from_frame(frame))
    space = problem.space(0)
    for rows in space.enumerate():
        sets = space.sets(rows)
        for wiring, found in zip(sets.wirings(0), Steep(problem).score_gene(0, sets), strict=True):
            ordinary = [gene for gene in wiring.regulators if gene > 2]
            expected = (
                np.log(0.25) * (2 in wiring.regulators) - sum(ordinary) - 2 * len(ordinary) ** 2
            )
            assert found == pytest.approx(expected)


def test_what_a_named_scorer_leaves_out_is_said_and_the_defaults_use_it():
    stimulated = replace(DATA, stimulus=(0, 10))
    with pytest.warns(grnopt.GrnoptWarning, match="bayes does not use the stimulus"):
        grnopt.infer(stimulated, scorer="bayes")
    with pytest.warns(grnopt.GrnoptWarning, match="tsallis does not use the prior probabilities"):
        grnopt.infer(DATA, scorer="tsallis", prior=one_edge(0.3))
    picked = grnopt.infer(stimulated)
    assert (picked.settings["scorer"], picked.notes) == ("gaussian", ())


def test_thresholds_are_the_cuts_of_the_rules_whatever_the_scorer_counts():
    clean = TRUTH.with_noise(0).simulate(3, 60)
    data = replace(clean, values=clean.values + np.random.default_rng(0).uniform(0, 0.2, (180, 5)))
    result = grnopt.infer(data, scorer="tsallis:levels=3")
    states = (data.values > result.thresholds[0].to_numpy()).reshape(60, 3, 5)
    assert result.thresholds.shape == (5, 1)
    assert (result.network.step(states[:, 0]) == states[:, 1]).all()
    assert len(result.settings["estimates"]["cuts"]["G1"]) == 2


@pytest.mark.parametrize("scorer", ["bayes", "likelihood", "tsallis"])
def test_memory_follows_the_data_and_not_one_far_time(scorer):
    frame = TRUTH.simulate(300).to_frame()
    near = grnopt.infer(grnopt.TimeSeries.from_frame(frame[:-1]), scorer=scorer)
    frame.loc[299, "time"] = 4e6
    tracemalloc.start()
    with pytest.warns(grnopt.GrnoptWarning, match="long gap before time 4000000"):
        far = grnopt.infer(grnopt.TimeSeries.from_frame(frame), scorer=scorer)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 20e6
    assert far.network.rules == near.network.rules
