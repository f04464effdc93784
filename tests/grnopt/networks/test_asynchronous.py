import sys

import networkx as nx
import pytest

from grnopt import GrnoptError, Network, Rule, random_network, read_network
from grnopt.networks import asynchronous
from networks import AWKWARD, UNPRINTABLE, all_states, arbitrary_network, plain_step


def terminal_components(network, clamps=None):
    graph = nx.DiGraph()
    for state in map(tuple, all_states(len(network.genes)).tolist()):
        for i, value in enumerate(plain_step(network, state, clamps)):
            graph.add_edge(state, (*state[:i], value, *state[i + 1 :]))
    return sorted(map(sorted, nx.attracting_components(graph)))


def blinkers(n, inputs=0):
    rules = {f"B{i}": Rule([f"B{i}"], [1, 0]) for i in range(n)}
    return Network(rules | {f"I{i}": Rule.input(f"I{i}") for i in range(inputs)})


@pytest.mark.parametrize("seed", range(40))
def test_attractors_are_the_terminal_components_of_the_state_graph(seed):
    rules = arbitrary_network(seed, AWKWARD + UNPRINTABLE, size=1 + seed % 7).rules
    first, *_, last = [*rules] * 2
    network = Network(rules | ({first: Rule.input(first)} if seed % 3 else {}))
    clamps = {last: seed // 2 % 2} if seed % 2 else None
    found = network.attractors("asynchronous", clamps=clamps)
    assert sorted(map(list, found)) == terminal_components(network, clamps)
    assert [len(one) for one in found] == sorted(one.size for one in found)


def test_a_toggle_switch_loses_its_synchronous_cycle_and_has_no_basins():
    switch = Network({"A": Rule(["B"], [1, 0]), "B": Rule(["A"], [1, 0])})
    found = switch.attractors(update="asynchronous")
    assert set(found) == {one for one in switch.attractors() if len(one) == 1}
    assert [(one.basin, one.share, one.exact) for one in found] == [(None, None, True)] * 2
    assert repr(found[0]) == "<Attractor: fixed point, asynchronous>"


def test_a_huge_attractor_is_described_and_not_listed():
    off, on = blinkers(70, inputs=1).attractors("asynchronous")
    assert (off.size, off.steady, on.steady) == (2**70, {"I0": 0}, {"I0": 1})
    assert off != on
    assert f"{2**70:,} states" in repr(off)
    with pytest.raises(GrnoptError, match="too many to list"):
        off.to_frame()


def test_an_outline_agrees_with_the_list(monkeypatch):
    listed = blinkers(3, inputs=2).attractors("asynchronous")
    monkeypatch.setattr(asynchronous, "MAX_LISTED_STATES", 0)
    outlined = blinkers(3, inputs=2).attractors("asynchronous")
    assert [(a.size, a.steady) for a in outlined] == [(a.size, a.steady) for a in listed]


@pytest.mark.parametrize(("n", "message"), [(0, "1,073,741,824 fixed"), (1, "complex attractors")])
def test_too_many_attractors_are_refused(monkeypatch, n, message):
    monkeypatch.setattr(asynchronous, "MAX_COMPLEX", 4)
    with pytest.raises(GrnoptError, match=f"{message}.*clamps="):
        blinkers(n, inputs=30).attractors("asynchronous")


def test_networks_past_the_limits_are_refused():
    with pytest.raises(GrnoptError, match="up to 500 genes, not 501"):
        random_network(501, 1).attractors("asynchronous")
    with pytest.raises(GrnoptError, match="over 10,000 nodes"):
        random_network(40, 5).attractors("asynchronous")


def test_ctrl_c_in_the_search_for_fixed_points_is_a_keyboard_interrupt(monkeypatch):
    def cancel(*_):
        raise type("CancelledError", (Exception,), {})

    monkeypatch.setattr(asynchronous, "_search", cancel)
    with pytest.raises(KeyboardInterrupt):
        blinkers(1).attractors("asynchronous")


def test_bad_arguments_and_a_missing_library_are_named(monkeypatch):
    with pytest.raises(GrnoptError, match="'asynchronous'"):
        blinkers(1).attractors("async")
    with pytest.raises(GrnoptError, match="n_samples"):
        blinkers(1).attractors("asynchronous", n_samples=5)
    monkeypatch.setitem(sys.modules, "biodivine_aeon", None)
    with pytest.raises(GrnoptError, match=r"grnopt\[asynchronous\]"):
        blinkers(1).attractors("asynchronous")


def test_small_published_models(shared):
    networks = map(read_network, sorted((shared / "models").glob("*net")))
    small = [network for network in networks if len(network.genes) <= 10]
    assert small
    for network in small:
        assert sorted(map(list, network.attractors("asynchronous"))) == terminal_components(network)


def test_the_model_of_103_genes_needs_its_inputs_held(shared):
    network = read_network(shared / "models" / "jaoude_thdiff.bnet")
    with pytest.raises(GrnoptError, match="clamps="):
        network.attractors("asynchronous")
    inputs = [gene for gene, rule in network.rules.items() if rule.regulators == (gene,)]
    found = network.attractors("asynchronous", clamps=dict.fromkeys(inputs, 0))
    assert found
    assert all(plain_step(network, one[0]) == one[0] for one in found)
