"""The fast dynamics against plain ones."""

from itertools import product

import numpy as np
import pytest

import grnopt
from grnopt.analysis.continuous import ContinuousEnsemble
from grnopt.analysis.ensemble import Setup
from grnopt.analysis.lanes import Lanes
from grnopt.networks.equations import CEILING


def bits(words):
    return np.unpackbits(words.view(np.uint8), axis=-1)


def test_lanes_follow_the_exact_markov_chain():
    network = grnopt.random_network(5, 2.5, seed=1, noise=0.07).with_rates([1, 0.7, 0.3, 0.5, 0.9])
    every, held = np.array(list(product((0, 1), repeat=5))), np.arange(5) == 3
    rates = network.rates.to_numpy() * ~held
    on = (1 - rates) * every + rates * np.where(network.step(every), 0.93, 0.07)
    moves = np.where(every, on[:, None], 1 - on[:, None]).prod(axis=2)
    first = np.array([1, 0, 0.5, 1, 0.25])
    chances = np.where(every, first, 1 - first).prod(axis=1)

    lanes, rng = Lanes.of([network], network.genes), np.random.default_rng(0)
    states = lanes.first(first, 2000, rng)
    for _ in range(6):
        states, chances = lanes.step(states, held, rng), chances @ moves
        seen = np.bincount(bits(states[0]).T @ (1 << np.arange(5))[::-1], minlength=32) / 128_000
        assert seen == pytest.approx(chances, abs=0.005)


def test_lanes_count_where_rules_disagree():
    networks = [grnopt.random_network(6, 2, seed=seed) for seed in (0, 1, 0)]
    lanes = Lanes.of(networks, networks[0].genes)
    states = lanes.first(np.full(6, 0.5), 2, np.random.default_rng(0))
    expected = [
        [(truth.step(rows.T) != rival.step(rows.T)).sum(axis=0) for rival in networks]
        for truth, rows in zip(networks, bits(states), strict=True)
    ]
    assert (lanes.disagreements(states) == expected).all()


def plain_levels(equations, draw, activity):
    levels = equations.basals[draw].copy()
    for (own, target, regulator), weights in zip(equations.edges, equations.weights, strict=True):
        a = activity[regulator]
        curves = [a, *(a**n / (a**n + half**n) for half, n in ((0.15, 2), (0.35, 3), (0.6, 4)))]
        levels[target] += (own == draw) * weights @ curves
    return levels.clip(0, CEILING)


def test_a_step_of_the_equations(continuous):
    equations, held = continuous.equations, np.array([False, False, False, True])
    states, activity = np.random.default_rng(0).random((2, *equations.basals.shape))
    following, acting = equations.advance(states, activity, held, 0.7)
    for draw in (0, 7):
        guess = states[draw]
        for _ in range(2):
            level = (1 - equations.aheads) * states[draw] + equations.aheads * guess
            kept = np.exp(-0.7 / np.maximum(equations.lifetimes, 1e-9))
            own = kept * activity[draw] + (1 - kept) * level
            kept = np.exp(-0.7 * equations.rates * ~held)
            guess = kept * states[draw] + (1 - kept) * plain_levels(equations, draw, own)
        assert (following[draw], acting[draw]) == (pytest.approx(guess), pytest.approx(own))


def test_distances_between_the_draws(continuous):
    equations = continuous.equations
    activity = np.random.default_rng(0).random((len(equations.basals), 3, len(equations.genes)))
    distances = equations.distances(activity)
    for truth, rival in ((0, 7), (7, 0), (3, -1)):
        own, other = (
            np.array([plain_levels(equations, draw, row) for row in activity[truth]])
            for draw in (truth, rival % len(activity))
        )
        assert distances[truth, rival] == pytest.approx(((own - other) ** 2).sum(axis=0))
    assert distances.any()


def test_a_draw_never_disagrees_with_itself_or_about_a_held_gene(relaxing):
    ensemble = ContinuousEnsemble(grnopt.infer(relaxing(1)).equations)
    nats = ensemble.disagreements(Setup(np.full(4, 0.2), np.arange(4) == 1), 10)
    assert not nats.diagonal().any()
    assert not nats[:, :, 1].any()
    assert nats.max() > 1


@pytest.mark.parametrize("form", [lambda x: 900 * x, lambda x: 8 + 3 * x, lambda x: x - 0.5])
def test_the_scale_runs_from_no_expression_to_the_top(form):
    values = form(np.random.default_rng(0).uniform(0.2, 1, (30, 3)))
    scale = grnopt.Scale.of(values, np.zeros(3, bool))
    assert scale.values(scale.states(values)) == pytest.approx(values)
    assert scale.states(values.max(axis=0)) == pytest.approx(1)
    none = scale.values(np.zeros(3))
    assert (none == 0).all() if values.min() > 0 else (none < values.min()).all()
