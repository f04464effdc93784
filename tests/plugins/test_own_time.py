"""bayes on genes that keep their own time, and the networks that it draws."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

import grnopt
from grnopt.datasets import worlds
from grnopt_plugins.bayes import priors
from tables import pairs, series_of, with_unknown

TRUTH = worlds.canalizing(12, np.random.default_rng(0))


def sample(world):
    return worlds.WORLDS[world](TRUTH, np.random.default_rng(0))


@pytest.mark.parametrize(
    ("world", "f1", "rate", "steps"),
    [
        ("synchronous", 0.85, 1, None),
        ("rate 0.5", 0.75, 0.5, None),
        ("each state sampled three times", 0.75, 0.33, None),
        ("rate 0.5, 5% misread", 0.6, 0.5, 1),
        ("asynchronous", 0.6, 0.65, 3),
        ("asynchronous, uneven times", 0.6, 0.6, 3),
        ("rate 0.5, 70% missing", 0.4, 0.5, 1),
    ],
)
def test_it_finds_the_network_and_its_pace(world, f1, rate, steps):
    result = grnopt.infer(sample(world))
    assert grnopt.evaluate(result, TRUTH).f1 > f1
    assert len(pairs(result.ranking().query("probability >= 0.9")) - pairs(TRUTH.edges)) <= 1
    assert result.network.rates.mean() == pytest.approx(rate, abs=0.1 * (rate < 1))
    assert result.settings["estimates"].get("steps") == steps


def test_each_gene_gets_its_own_rate_unless_they_are_given():
    rates = np.linspace(0.2, 1, 12)
    data = TRUTH.with_noise(0.05).with_rates(rates).simulate(31, 20)
    assert np.corrcoef(grnopt.infer(data).network.rates, rates)[0, 1] > 0.9
    told = grnopt.infer(data, grnopt.get_model("agn", rates=list(rates)))
    np.testing.assert_allclose(told.network.rates, rates)
    assert grnopt.evaluate(told, TRUTH).f1 > 0.75


@pytest.mark.parametrize("rate", [1, 0.5])
def test_a_real_self_loop_is_still_found(rate):
    rules = {**TRUTH.rules, "G1": grnopt.Rule(["G1", "G2"], [0, 1, 1, 0])}
    result = grnopt.infer(grnopt.Network(rules, 0.05, rate).simulate(31, 10))
    assert {edge for edge in pairs(result.edges) if edge[0] == edge[1]} == {("G1", "G1")}


@pytest.mark.parametrize(("rate", "scorer"), [(1, "likelihood"), (0.6, "bayes")])
@pytest.mark.parametrize("model", [None, "bnp"])
def test_likelihood_is_picked_only_for_synchronous_data(rate, scorer, model):
    truth = grnopt.datasets.cell_cycle(0.05).with_rates(rate)
    result = grnopt.infer(truth.simulate(30, 10), model, prior=with_unknown(truth, 3))
    assert result.settings["scorer"] == scorer


@pytest.mark.parametrize("missing", [0, 0.2])
def test_steady_states_are_evidence(missing):
    """B copies A, which never changes in the series."""
    rng = np.random.default_rng(0)
    values = pd.DataFrame(rng.integers(2, size=(70, 4)), columns=list("ABCD")).rename(index=str)
    values.iloc[:30, 0] = 1
    values["B"] = values["A"]
    values.iloc[:30] = values.iloc[:30].mask(np.tile(rng.random((30, 1)) < missing, 4))
    sheet = pd.DataFrame({"sample": values.index, "time": [*range(30), *[None] * 40]})
    data = grnopt.TimeSeries.from_samples(values, sheet.assign(series=["a"] * 30 + [""] * 40))
    result = grnopt.infer(data, prior=grnopt.Prior(regulators=["A", "C", "D"]))
    assert result.settings["scorer"] == "bayes"
    assert result.network.rules["B"].expression == "A"


def test_inputs_clamps_and_known_signs_reach_the_sampler():
    truth = grnopt.Network(
        {**TRUTH.rules, "G1": grnopt.Rule(["drug"], [0, 1]), "drug": grnopt.Rule.input("drug")},
        0.05,
        0.5,
    )
    data = truth.simulate(31, 10, missing=0.3, clamps={1: {"G5": 0}})
    doses = pd.Series(data.values[:, -1]).ffill().to_numpy()
    known = TRUTH.edges.query("target == 'G3'")
    result = grnopt.infer(
        replace(data.select(TRUTH.genes), doses={"drug": doses}),
        prior=grnopt.Prior.from_frame(known),
    )
    assert result.settings["estimates"]["steps"] == 1
    assert result.network.rules["G1"].expression == "drug"
    for network in (result.network, *result.draws):
        assert len(network.edges.merge(known, on=["regulator", "target"])) == len(known)


@pytest.mark.parametrize(
    ("world", "searcher"),
    [("rate 0.5", "mcmc"), ("rate 0.5", "exhaustive"), ("rate 0.5, 70% missing", None)],
)
def test_draws_follow_the_probabilities_and_are_saved(world, searcher, tmp_path):
    result = grnopt.infer(sample(world), searcher=searcher, prior=grnopt.Prior(max_regulators=4))
    shares = (
        pd.concat([draw.edges for draw in result.draws]).value_counts(["regulator", "target"]) / 20
    )
    chances = result.ranking().set_index(["regulator", "target"]).probability
    assert np.corrcoef(chances, shares.reindex(chances.index, fill_value=0))[0, 1] > 0.95
    assert len({str(draw) for draw in result.draws}) > 5
    result.save(tmp_path / "result.json")
    assert grnopt.load_result(tmp_path / "result.json").draws == result.draws


def test_a_greedy_search_draws_nothing():
    assert grnopt.infer(sample("synchronous"), searcher="sffs").draws == ()


def test_synchronous_genes_need_a_grid():
    with pytest.raises(grnopt.PairingError, match="step="):
        grnopt.infer(sample("asynchronous, uneven times"), "agn:rates=1")


def test_a_gene_too_wide_to_sample_is_counted_and_the_result_says_so():
    known = pd.DataFrame({"regulator": TRUTH.genes[1:8], "target": "G1"})
    with pytest.warns(grnopt.GrnoptWarning, match="Gaps were left out"):
        result = grnopt.infer(
            sample("rate 0.5, 70% missing"), "agn:rates=0.5", prior=grnopt.Prior.from_frame(known)
        )
    assert len(result.network.rules["G1"].regulators) >= 7


def test_sampling_follows_the_seed_and_neither_workers_nor_the_order_of_genes():
    data = sample("rate 0.5, 70% missing")

    def ranking(data, **options):
        return grnopt.infer(data, budget=10_000, **options).ranking()

    first = ranking(data)
    pd.testing.assert_frame_equal(ranking(data.select(data.genes[::-1]), n_jobs=2), first)
    assert not ranking(data, seed=1).equals(first)


def test_the_sampler_draws_only_the_rules_of_the_model():
    truth = grnopt.random_network(8, 2, "bnp:bias=-0.5", noise=0.05, seed=1).with_rates(0.5)
    data = truth.simulate(31, 10, missing=0.3)
    result = grnopt.infer(data, "bnp:bias=-0.5,rates=0.5", budget=20_000)
    assert grnopt.evaluate(result, truth, effective=True).f1 > 0.7
    assert {rule.table[0] for draw in result.draws for rule in draw.rules.values()} == {0}


def test_among_many_genes_the_sampler_keeps_to_the_likeliest_candidates(monkeypatch):
    monkeypatch.setattr(priors, "TUNING", replace(priors.TUNING, candidates=6))
    result = grnopt.infer(sample("rate 0.5, 5% misread"), budget=20_000)
    assert grnopt.evaluate(result, TRUTH).f1 > 0.6
    assert result.ranking().query("probability > 1e-6").value_counts("target").max() <= 6


@pytest.mark.parametrize(
    ("scorer", "rates", "missing"), [("bayes", 1, 0), ("bayes", 0.9, 0.1), ("likelihood", 1, 0)]
)
def test_draws_are_in_doubt_about_a_pattern_that_was_never_seen(scorer, rates, missing):
    """C follows A or B, which are never on together."""
    a, b = np.eye(3)[np.random.default_rng(0).integers(3, size=80)].T[:2]
    values = np.column_stack([a, b, np.roll(a + b, 1)])
    values[np.random.default_rng(1).random(80) < missing, 2] = np.nan
    known = pd.DataFrame({"regulator": ["A", "B"], "target": "C"})
    prior, model = grnopt.Prior.from_frame(known, others="absent"), f"agn:rates={rates}"
    draws = grnopt.infer(series_of(values, "ABC"), model, scorer, prior=prior).draws
    tables = {tuple(draw.rules["C"].table) for draw in draws}
    assert tables == {(0, 1, 1, 0), (0, 1, 1, 1)}
