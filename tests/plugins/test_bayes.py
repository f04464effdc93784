import numpy as np
import pandas as pd
import pytest

import grnopt
from grnopt.datasets import cell_cycle
from tables import pairs, series_of, values_of, with_unknown

pytestmark = pytest.mark.filterwarnings("ignore:The chains")


def metric(name, data, truth, **options):
    return grnopt.evaluate(grnopt.infer(data, **options), truth, effective=True)[name]


@pytest.mark.parametrize("model", ["agn", "bnp"])
def test_it_finds_a_noisy_network_and_is_right_when_sure(model):
    truth = grnopt.random_network(30, 2, model, noise=0.05, seed=11)
    result = grnopt.infer(truth.simulate(31, 10), model)
    assert grnopt.evaluate(result, truth, effective=True)["f1"] > 0.85
    sure = result.ranking().query("probability >= 0.9")
    assert len(pairs(sure) & pairs(truth.edges)) >= 0.95 * len(sure)
    assert result.noise == pytest.approx(0.05, abs=0.01)
    assert not result.approximate


@pytest.mark.parametrize("shape", [(10, 30), (300, 40)])
def test_coin_flips_give_no_edges(shape):
    assert grnopt.infer(series_of(np.random.default_rng(0).integers(2, size=shape))).edges.empty


def test_slow_independent_genes_regulate_only_themselves():
    rng = np.random.default_rng(0)
    values = (rng.integers(2, size=40) + (rng.random((30, 40)) < 0.07).cumsum(axis=0)) % 2
    edges = grnopt.infer(series_of(values)).edges
    assert (edges["regulator"] != edges["target"]).sum() <= 2


def test_a_seldom_measured_noise_gene_is_no_regulator():
    rng = np.random.default_rng(2)
    frame = grnopt.random_network(20, 2, noise=0.05, seed=2).simulate(31, 5, seed=2).to_frame()
    frame["junk"] = np.where(rng.random(155) < 0.9, np.nan, rng.integers(2, size=155))
    ranking = grnopt.infer(grnopt.TimeSeries.from_frame(frame)).ranking()
    assert ranking.query("regulator == 'junk'")["probability"].max() < 0.2


def twins():
    values = np.random.default_rng(0).integers(2, size=(60, 25))
    values[:, 2] = values[:, 1]
    values[1:, 0] = values[:-1, 1]
    return series_of(values)


def test_regulators_that_cannot_be_told_apart_share_the_probability():
    top = grnopt.infer(twins()).ranking().head(2)
    assert pairs(top) == {("g001", "g000"), ("g002", "g000")}
    np.testing.assert_allclose(top["probability"], 0.5, atol=0.03)


def test_a_prior_probability_tips_the_balance():
    edges = pd.DataFrame(
        {"regulator": ["g001", "g002"], "target": "g000", "probability": [0.2, 0.5]}
    )
    top = grnopt.infer(twins(), prior=grnopt.Prior.from_frame(edges)).ranking().head(2)
    assert top["regulator"].tolist() == ["g002", "g001"]
    assert top["probability"].iloc[0] > 0.75


def test_misread_values_are_recognised_and_allowed_for():
    truth = grnopt.random_network(40, 3, seed=5)
    data = truth.simulate(31, 10, measurement_noise=0.05)
    result = grnopt.infer(data)
    assert result.settings["estimates"]["measurement_noise"] == pytest.approx(0.05, abs=0.021)
    assert result.noise < 0.025
    assert result.approximate
    blind = metric("f1", data, truth, scorer="bayes:measurement_noise=0")
    assert grnopt.evaluate(result, truth, effective=True)["f1"] > blind


def test_modelling_gaps_beats_dropping_them():
    truth = grnopt.random_network(25, 2.5, noise=0.05, seed=6)
    data = truth.simulate(31, 10, missing=0.5)
    values = values_of(data)
    steps = np.stack([values[:, :-1], values[:, 1:]], axis=2).reshape(-1, 2, 25)
    dropped = series_of(steps[~np.isnan(steps).any(axis=(1, 2))], data.genes)
    assert metric("average_precision", data, truth) > metric("average_precision", dropped, truth)


def every_second(data):
    values = values_of(data)
    values[:, 1::2] = np.nan
    return series_of(values, data.genes)


def test_a_small_network_is_found_with_no_adjacent_observations():
    truth = grnopt.random_network(5, 2, noise=0.05, seed=4)
    assert metric("f1", every_second(truth.simulate(31, 10, seed=4)), truth) > 0.8


def test_no_edge_is_sure_where_the_annealed_networks_have_little_in_common():
    truth = grnopt.random_network(30, 2, noise=0.05, seed=200)
    result = grnopt.infer(every_second(truth.simulate(31, 10, seed=200)))
    precision = grnopt.evaluate(result, truth).precision
    assert precision < 0.5
    assert result.edges.probability.max() < 0.6
    assert result.edges.probability.mean() == pytest.approx(precision, abs=0.2)
    assert "different networks bridge the gaps" in repr(result)


def test_coin_flips_with_no_adjacent_observations_give_no_edges():
    values = np.random.default_rng(0).integers(2, size=(200, 5))
    assert grnopt.infer(every_second(series_of(values)), budget=80_000).edges.empty


def test_known_signs_carry_free_tables_through_every_gap():
    truth = cell_cycle()
    data = every_second(truth.simulate(60, 2))
    result = grnopt.infer(data, "agn", prior=with_unknown(truth, 3))
    assert grnopt.score(data, result.network) > grnopt.score(data, truth) - 15


def test_a_model_without_evidence_gets_a_penalised_fit():
    class Copy(grnopt.Model):
        edge_values, learns_tables = (1, -1), False

        def table(self, wiring, counts):
            on = np.arange(1 << len(wiring.signs)) & 1
            return (on if wiring.signs[:1] != (-1,) else 1 - on).astype(np.uint8)

    values = np.random.default_rng(0).integers(2, size=(50, 4))
    values[1:, 0] = 1 - values[:-1, 2]
    edges = grnopt.infer(series_of(values), Copy()).edges.query("target == 'g000'")
    assert edges[["regulator", "target", "sign"]].to_numpy().tolist() == [["g002", "g000", -1]]


def test_errors_at_noise_zero_are_reported():
    data = grnopt.random_network(6, 2, noise=0.05, seed=2).simulate(100, 5)
    with pytest.warns(grnopt.GrnoptWarning, match="No network explains these data at noise 0"):
        grnopt.infer(data, "agn:noise=0")


def test_gaps_too_long_to_bridge_give_no_edges():
    frame = grnopt.random_network(6, 2, noise=0.05, seed=2).simulate(60, 3).to_frame()
    result = grnopt.infer(grnopt.TimeSeries.from_frame(frame[frame.time % 7 == 0], step=1))
    assert result.edges.empty


def test_bridged_edges_are_sure_only_if_rival_networks_agree():
    truth = grnopt.random_network(10, 2, noise=0.05, seed=7)
    result = grnopt.infer(every_second(truth.simulate(31, 10, seed=7)))
    assert result.ranking().probability.between(0.2, 0.8).any()
    assert pairs(result.ranking().query("probability >= 0.9")) <= pairs(truth.edges)


def test_a_wrong_sign_is_not_confirmed():
    def chance(sign):
        edges = pd.DataFrame({"regulator": ["g001"], "target": "g000", "sign": sign})
        data = twins().select(["g000", "g001", "g003", "g004"])
        ranking = grnopt.infer(data, prior=grnopt.Prior.from_frame(edges)).ranking()
        return ranking.set_index(["regulator", "target"]).probability["g001", "g000"]

    assert chance("+?") > 0.99 > 0.1 > chance("-?")
