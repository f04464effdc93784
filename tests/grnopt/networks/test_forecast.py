import numpy as np
import pytest

from grnopt import Network, Rule
from grnopt.networks.forecast import Forecast
from networks import all_states, arbitrary_network


@pytest.mark.parametrize("seed", range(5))
def test_a_step_is_the_mean_over_all_states(seed):
    rng, states = np.random.default_rng(seed), all_states(8)
    rates, on = rng.choice([0.2, 0.7, 1], 8), rng.choice([0, 1, 0.1, 0.6], 8)
    network = Network(arbitrary_network(seed).rules, 0.1, rates)
    following = rates * abs(network.step(states) - 0.1) + (1 - rates) * states
    weights = np.where(states, on, 1 - on).prod(axis=1)
    assert Forecast(network).step(on) == pytest.approx(weights @ following)


def test_an_unknown_value_spreads_to_its_targets_and_stays_with_a_slow_gene():
    rules = {"fast": Rule([], [1]), "slow": Rule([], [1]), "target": Rule(["fast"], [0, 1])}
    forecast = Forecast(Network(rules, rates=[1, 0.5, 1]))
    assert np.isnan(forecast.step(np.array([np.nan, np.nan, 0]))).tolist() == [False, True, True]


def test_an_input_keeps_its_value():
    forecast = Forecast(Network({"I": Rule.input("I")}, 0.2, 0.5))
    assert forecast.step(np.ones(1)).tolist() == [1]
