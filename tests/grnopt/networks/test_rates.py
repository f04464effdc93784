import pickle
from dataclasses import dataclass

import numpy as np
import pandas as pd
import pytest
from scipy import stats

import grnopt
from grnopt import GrnoptError, Network, PairingError, Rule, datasets
from grnopt.networks.dynamics import KEEP
from networks import all_states, arbitrary_network, plain_step

RULES = {"C": Rule(["A"], [1, 0]), "A": Rule(["B"], [0, 1]), "B": Rule(["C"], [0, 1])}
RING, BY_NAME = Network(RULES, 0.05), {"A": 0.5, "B": 1.0, "C": 0.25}


@pytest.mark.parametrize(
    "rates", [[0.25, 0.5, 1], np.array([0.25, 0.5, 1]), BY_NAME, pd.Series(BY_NAME)]
)
def test_rates_are_a_series_in_the_genes_order(rates):
    network = Network(RULES, rates=rates)
    assert list(network.rates.items()) == [("C", 0.25), ("A", 0.5), ("B", 1.0)]
    assert network.with_noise(0.1).rates.equals(network.rates)
    assert pickle.loads(pickle.dumps(network)) == network


def test_rates_count_in_equality_and_the_order_of_genes_does_not():
    assert RING.with_rates(1) == RING == RING.with_rates(0.5).with_rates(None)
    assert RING.with_rates(0.5) != RING
    assert Network(dict(sorted(RULES.items())), 0.05, BY_NAME) == RING.with_rates(BY_NAME)


@pytest.mark.parametrize(
    ("rates", "message"),
    [
        (0, "Clamp a gene"),
        (1.5, "at most 1"),
        (float("nan"), "above 0"),
        ("0.5", "must be a number"),
        (True, "must be a number"),
        ([0.5, 0.5], "2 values for 3 genes"),
        ({"A": 0.5}, "lacks C, B"),
        (BY_NAME | {"a": 1}, "Did you mean 'A'"),
        (BY_NAME | {"B": -1}, "rate of B"),
    ],
)
def test_bad_rates_are_named(rates, message):
    with pytest.raises(GrnoptError, match=message):
        RING.with_rates(rates)


def test_rates_are_shown_unless_all_are_1():
    network = RING.with_rates(BY_NAME)
    assert str(network) == "C = !A  [rate 0.25]\nA = B  [rate 0.5]\nB = C"
    assert repr(network).endswith("rates 0.25 to 1>")
    assert "[rate 0.25]" in network._repr_html_()
    assert "rate" not in str(RING) + repr(RING) + RING._repr_html_()


@pytest.mark.parametrize("seed", range(5))
def test_the_kernel_agrees_with_plain_steps(seed):
    network, rng = arbitrary_network(seed), np.random.default_rng(seed)
    orders = rng.choice([0, 1, KEEP], (40, 8)).astype(np.uint8)
    orders[0] = rng.integers(2, size=8)
    expected = [orders[0].tolist()]
    for row in orders[1:]:
        each = zip(row, expected[-1], plain_step(network, expected[-1]), strict=True)
        expected.append([old if order == KEEP else new ^ order for order, old, new in each])
    network.dynamics.run(orders, np.array([0, 40]))
    assert orders.tolist() == expected


def test_simulation_follows_the_chain_that_rates_define():
    rates, states = np.array([0.2, 0.5, 1, 0.8]), all_states(4)
    network = Network(arbitrary_network(5, size=4).rules, 0.15, rates)
    on = (rates * abs(network.step(states) - 0.15) + (1 - rates) * states)[:, None]
    chain = np.where(states, on, 1 - on).prod(axis=2)
    start = dict.fromkeys(network.genes, 0)
    ends = network.simulate(4, 8_000, start=start).values[3::4]
    seen = np.bincount((ends @ [8, 4, 2, 1]).astype(int), minlength=16)
    assert stats.chisquare(seen, 8_000 * np.linalg.matrix_power(chain, 3)[0]).pvalue > 0.001


def test_an_input_does_not_drift():
    network = Network({"I": Rule.input("I"), "A": Rule(["I"], [0, 1])}, 0.3, {"A": 0.5})
    values = network.simulate(50, 20).values.reshape(20, 50, 2)
    assert (values[:, :, 0] == values[:, :1, 0]).all()
    assert 0 < values[:, 0, 0].mean() < 1


def test_start_sets_the_genes_it_names_and_a_clamp_overrules_it():
    free = RING.simulate(2, 40).values[::2]
    first = RING.simulate(2, 40, start={"A": 1, "B": 0}, clamps={"B": 1}).values[::2]
    assert (first[:, 1:] == 1).all()
    assert (first[:, 0] == free[:, 0]).all()


@pytest.mark.parametrize(
    ("start", "message"),
    [({"a": 1}, "Did you mean 'A'"), ({"A": 0.5}, "0 or 1"), ([0, 1, 0], "gene: 0 or 1")],
)
def test_bad_starts_are_named(start, message):
    with pytest.raises(GrnoptError, match=message):
        RING.simulate(5, start=start)


@dataclass(frozen=True)
class Majority(grnopt.Model):
    """A model that has never heard of rates."""

    def table(self, wiring, counts):
        return counts.argmax(axis=1).astype(np.uint8)


@pytest.mark.parametrize("model", ["agn", "bnp", Majority])
@pytest.mark.parametrize("rates", [[0.25, 0.5, 1], BY_NAME])
def test_any_models_rates_reach_the_result(model, rates):
    model = grnopt.get_model(grnopt.get_model(model, rates=rates))
    result = grnopt.infer(RING.simulate(30), model=model, scorer="tsallis")
    assert result.network.rates.to_dict() == BY_NAME
    assert "rates 0.25 to 1" in str(result)


def test_a_model_checks_its_rates_and_lists_them_only_if_given():
    for model in "agn", "bnp", Majority:
        assert "rates" not in grnopt.get_model(model).options
        assert grnopt.get_model(model, rates=0.5).options["rates"] == 0.5
        with pytest.raises(GrnoptError, match="at most 1"):
            grnopt.get_model(model, rates=2)


def test_likelihood_refuses_rates():
    data = RING.simulate(20)
    with pytest.raises(PairingError, match="model has rates"):
        grnopt.infer(data, model="bnp:rates=0.5", scorer="likelihood")
    with pytest.raises(PairingError, match="network has rates"):
        grnopt.score(data, RING.with_rates(0.5))
    assert grnopt.score(data, RING, model="bnp:rates=1") == grnopt.score(data, RING)


def test_random_networks_take_rates():
    assert grnopt.random_network(5, 2, rates=0.5) == grnopt.random_network(5, 2).with_rates(0.5)
    assert datasets.cell_cycle().synchronous
