"""Belief propagation against a sum over every run. The likelihood tests its forward pass."""

from itertools import product

import numpy as np
import pytest

from grnopt import Beliefs, SoftRules

SEEN = np.array([[1.0, 0, 0], [0, 0, 0], [-1, 0, 1]])
INPUTS = [(0,), (2,), (1, 0)]
RUNS = np.array(list(product((0, 1), repeat=9))).reshape(-1, 3, 3)


def patterns(step, regulators):
    return RUNS[:, step][:, regulators] @ (1 << np.arange(len(regulators)))


def weights_of(rules):
    weights = (1 + (2 * RUNS - 1) * SEEN).prod(axis=(1, 2))
    for step, (gene, rule) in product((0, 1), enumerate(rules)):
        mean = sum(means[patterns(step, own)] for own, means in rule)
        weights = weights * (1 + (2 * RUNS[:, step + 1, gene] - 1) * mean)
    return weights


def settled(rules, noise=0.0):
    beliefs = Beliefs.of(SEEN, np.ones(SEEN.shape, bool), int(rules.n_inputs.sum()))
    beliefs.propagate(rules, np.tile([1, 2], 5), noise)
    return beliefs


def test_smoothing_is_exact_on_a_tree_and_adds_up_the_tables_of_a_rule():
    rng = np.random.default_rng(1)
    rules = [[(own, rng.uniform(-0.6, 0.6, 1 << len(own)))] for own in INPUTS]
    rules[2] += [((0,), np.array([0.3, -0.2])), ((), np.array([0.05]))]
    weights, found = weights_of(rules), settled(SoftRules.of(rules))
    expected = np.tensordot(weights / weights.sum(), 2 * RUNS - 1, 1)
    means = Beliefs.means(found.seen * found.ahead * found.onward)
    np.testing.assert_allclose(means, expected, atol=1e-12)


def test_tallies_give_how_often_a_pattern_occurred_and_the_odds_for_its_entry():
    rng = np.random.default_rng(2)
    means = [rng.uniform(-1, 1, 1 << len(own)) for own in INPUTS]
    rules = SoftRules.of([[rule] for rule in zip(INPUTS, means, strict=True)])
    tallies = np.array([np.zeros(8), np.ones(8)])
    settled(rules, 0.1).propagate(rules, np.array([2]), 0.1, tallies=tallies)

    weights = weights_of([[(own, 0.8 * m)] for own, m in zip(INPUTS, means, strict=True)])
    pattern, value = patterns(1, INPUTS[2]), 2 * RUNS[:, 2, 2] - 1
    for entry in range(4):
        met = pattern == entry
        assert tallies[0, 4 + entry] == pytest.approx(weights[met].sum() / weights.sum())
        without = weights / np.where(met, 1 + 0.8 * value * means[2][entry], 1)
        on, off = (without @ (1 + 0.8 * value * met * sign) for sign in (1, -1))
        assert tallies[1, 4 + entry] == pytest.approx(on / off)


def test_a_hub_with_hundreds_of_targets_is_merely_sure():
    seen = np.ones((2, 500))
    seen[0, 0] = 0
    rules = SoftRules.of([[((0,), np.array([-0.99, 0.99]))]] * 500)
    beliefs = Beliefs.of(seen, np.ones(seen.shape, bool), 500)
    beliefs.propagate(rules, np.ones(3, int))
    assert 1e100 < beliefs.onward[0, 0] < np.inf
    np.testing.assert_allclose(beliefs.messages[0], 199)
