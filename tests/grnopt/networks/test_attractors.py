from collections import Counter

import numpy as np
import pytest

from grnopt import GrnoptError, GrnoptWarning, Network, Rule, random_network, read_network
from grnopt.networks import basins
from networks import all_states, arbitrary_network, plain_attractor


def basin_sizes(attractors):
    return {frozenset(attractor): attractor.basin for attractor in attractors}


def shift_register(size, taps):
    """A linear-feedback shift register, whose period is known."""
    parity = [p.bit_count() % 2 for p in range(1 << len(taps))]
    first = {"G1": Rule([f"G{tap}" for tap in taps], parity)}
    return Network(first | {f"G{i + 1}": Rule([f"G{i}"], [0, 1]) for i in range(1, size)})


@pytest.mark.parametrize("seed", range(16))
def test_exact_basins_match_following_every_state(seed):
    network = arbitrary_network(seed, size=1 + seed % 8)
    states = all_states(len(network.genes))
    found = network.attractors()
    assert basin_sizes(found) == Counter(plain_attractor(network, state) for state in states)
    assert [a.basin for a in found] == sorted((a.basin for a in found), reverse=True)
    for attractor in found:
        assert attractor.exact
        assert attractor[0] == min(attractor)
        assert (network.step(attractor) == np.roll(attractor, -1, axis=0)).all()


@pytest.mark.parametrize("seed", range(3))
def test_exact_basins_of_16_genes_match_repeated_squaring(seed):
    network, codes = arbitrary_network(seed, size=16), 1 << np.arange(16)[::-1]
    far = network.step(all_states(16)) @ codes
    for _ in range(16):
        far = far[far]
    found, arrivals = network.attractors(), np.bincount(far, minlength=1 << 16)
    assert [arrivals[a.states @ codes].sum() for a in found] == [a.basin for a in found]
    assert sum(a.share for a in found) == 1


@pytest.mark.parametrize("n_clamped", [1, 3, 7])
def test_clamps_shrink_the_state_space(n_clamped):
    network = arbitrary_network(n_clamped, size=7)
    clamps = {gene: i % 2 for i, gene in enumerate(network.genes[:n_clamped], 1)}
    states = [(*clamps.values(), *state) for state in all_states(7 - n_clamped)]
    expected = Counter(plain_attractor(network, state, clamps) for state in states)
    assert basin_sizes(network.attractors(clamps=clamps)) == expected
    assert (
        basin_sizes(network.attractors(clamps=network.simulate(2, 2, clamps=clamps).clamps))
        == expected
    )
    assert set(basin_sizes(network.attractors(clamps=clamps, n_samples=2_000))) == set(expected)


def test_series_with_different_clamps_are_refused():
    with pytest.raises(GrnoptError, match=r"clamps\[1\]"):
        arbitrary_network(0).attractors(clamps={1: {"G0": 0}, 2: {"G0": 1}})


@pytest.mark.parametrize("seed", range(4))
def test_sampled_basins_match_following_the_same_starts(seed):
    network = random_network(30, 2, seed=seed)
    starts = np.random.default_rng(7).integers(2, size=(60, 30), dtype=np.uint8)
    found = network.attractors(n_samples=60, seed=7)
    assert basin_sizes(found) == Counter(plain_attractor(network, start) for start in starts)


def test_large_networks_are_sampled_and_say_so():
    attractor = random_network(25, 2).attractors()[0]
    assert (attractor.exact, attractor.n_starts) == (False, 10_000)
    assert "sampled" in repr(attractor)


def test_a_long_cycle_is_found_both_ways():
    network = shift_register(17, [17, 14])
    exact, sampled = network.attractors(), network.attractors(n_samples=5)
    assert [len(attractor) for attractor in exact] == [2**17 - 1, 1]
    assert sampled == exact[:1]


def test_running_out_of_steps_is_reported(monkeypatch):
    monkeypatch.setattr(basins, "_MOST_VISITS", 500)
    with pytest.raises(GrnoptError, match="chaotic"):
        shift_register(31, [31, 28]).attractors()
    with pytest.warns(GrnoptWarning, match="of the 10,000 starts"):
        found = random_network(30, 1).attractors()
    assert sum(a.basin for a in found) == found[0].n_starts < 500


def test_too_many_attractors_are_refused():
    with pytest.raises(GrnoptError, match="clamps="):
        Network({f"G{i}": Rule([f"G{i}"], [0, 1]) for i in range(21)}).attractors()


def test_faure_has_a_fixed_point_and_a_cycle_of_seven(shared):
    found = read_network(shared / "models/faure_cellcycle.bnet").attractors()
    assert sorted((len(a), a.basin) for a in found) == [(1, 512), (7, 512)]
    rest = min(found, key=len).to_frame().iloc[0]
    assert set(rest.index[rest == 1]) == {"Rb", "p27", "cdh1"}


def test_budding_yeast_has_the_published_basins(shared):
    network = read_network(shared / "models/li_budding_yeast.cnet")
    found = network.attractors(clamps={"Cell size": 0})
    assert [attractor.basin for attractor in found] == [1764, 151, 109, 9, 7, 7, 1]
