import numpy as np
import pytest
from scipy import stats

from grnopt import GrnoptError, Network, Rule, datasets
from networks import all_states, arbitrary_network, plain_step

CHAIN = Network({"A": Rule([], [0]), "B": Rule(["A"], [0, 1]), "C": Rule(["B"], [1, 0])})


def cube(data):
    return data.values.reshape(len(data.names), -1, len(data.genes))


def test_without_noise_each_series_follows_the_rules():
    network = arbitrary_network(3)
    for series in cube(network.simulate(12, n_series=6)):
        assert list(map(tuple, series[1:])) == [plain_step(network, s) for s in series[:-1]]


def test_flips_are_independent_and_at_the_noise_rate():
    network = datasets.cell_cycle(noise=0.1)
    states = cube(network.simulate(20_001))[0]
    flips = states[1:] != network.step(states[:-1])
    seen = np.bincount(flips.sum(axis=1).clip(max=5))
    expected = np.append(stats.binom.pmf(range(5), 10, 0.1), stats.binom.sf(4, 10, 0.1))
    assert stats.chisquare(seen, 20_000 * expected).pvalue > 0.001
    assert flips.mean(axis=0) == pytest.approx(0.1, abs=0.008)


def test_long_run_frequencies_are_the_chains_stationary_distribution():
    network, states = arbitrary_network(5, size=4).with_noise(0.15), all_states(4)
    distance = (network.step(states)[:, None] != states).sum(axis=2)
    chain = 0.15**distance * 0.85 ** (4 - distance)
    ends = cube(network.simulate(40, n_series=8_000))[:, -1]
    seen = np.bincount((ends @ [8, 4, 2, 1]).astype(int), minlength=16)
    assert stats.chisquare(seen, 8_000 * np.linalg.matrix_power(chain, 512)[0]).pvalue > 0.001


def test_starts_are_uniform():
    starts = cube(CHAIN.simulate(2, n_series=4_000))[:, 0]
    assert stats.chisquare(np.bincount((starts @ [4, 2, 1]).astype(int))).pvalue > 0.001


@pytest.mark.parametrize(("missing", "hidden"), [(0, 0), (0.26, 5), (0.5, 10), (1, 19)])
def test_hiding_spares_the_first_point_and_the_trajectory(missing, hidden):
    network = datasets.cell_cycle()
    whole, gappy = (cube(network.simulate(20, 4, share, seed=2)) for share in (0, missing))
    gaps = np.isnan(gappy)
    assert gaps.all(axis=2).sum(axis=1).tolist() == [hidden] * 4
    assert not gaps[:, 0].any()
    assert (gappy[~gaps] == whole[~gaps]).all()


def test_measurement_noise_does_not_feed_back():
    network = datasets.cell_cycle()
    true, read = (network.simulate(3_000, measurement_noise=p).values for p in (0, 0.2))
    assert (true != read).mean() == pytest.approx(0.2, abs=0.01)


def test_the_seed_decides():
    first, again, other = (datasets.cell_cycle().simulate(30, seed=s).values for s in (1, 1, 2))
    assert (first == again).all()
    assert (first != other).any()


def test_a_clamped_gene_ignores_rule_and_noise_and_still_regulates():
    data = CHAIN.with_noise(0.1).simulate(2_000, 2, clamps={"A": 1})
    assert data.clamps == {1: {"A": 1}, 2: {"A": 1}}
    assert (data.values[:, 0] == 1).all()
    assert data.values[:, 1].mean() == pytest.approx(0.9, abs=0.02)


def test_clamps_by_series_leave_the_others_alone():
    network = CHAIN.with_noise(0.2)
    data = network.simulate(50, 3, clamps={2: {"A": 1}, 3: {"B": 0, "C": 0}})
    assert data.clamped.tolist() == [[-1, -1, -1], [1, -1, -1], [-1, 0, 0]]
    assert (cube(data)[0] == cube(network.simulate(50, 3))[0]).all()
    assert (cube(data)[1, :, 0] == 1).all()
    assert not cube(data)[2, :, 1:].any()


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"length": 0}, "length"),
        ({"length": 10**12}, "at most"),
        ({"missing": 50}, "share"),
        ({"missing": "half"}, "share"),
        ({"seed": -1}, "seed"),
        ({"clamps": {"a": 1}}, "Did you mean 'A'"),
        ({"clamps": {"A": 2}}, "knocked out"),
        ({"clamps": {0: {"A": 1}}}, "no such series"),
        ({"clamps": ["A"]}, "gene: 0 or 1"),
    ],
)
def test_bad_arguments_are_named(options, message):
    with pytest.raises(GrnoptError, match=message):
        CHAIN.simulate(**{"length": 5} | options)
