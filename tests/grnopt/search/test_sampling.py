"""The search runs an objective's sampler, counts it and holds it to the limits."""

import signal
from dataclasses import dataclass

import numpy as np
import pytest

import grnopt

DATA = grnopt.random_network(3, 1, noise=0.1).simulate(10)
FULL = 2 * 50 * 7


class Sparse(grnopt.GeneObjective):
    def score_gene(self, target, sets):
        return -1.0 * sets.sizes


@dataclass
class Counter(grnopt.Sampler):
    problem: grnopt.Problem
    each_turn: object
    chains, turns, stride = 2, 50, 7

    def run(self, turns, rng):
        shares = []
        for share in turns:
            shares.append(share)
            self.each_turn(self.problem.clock, share)
        return shares

    def conclude(self, chains):
        if not any(1 in shares for shares in chains):
            return None
        objective = Sparse(self.problem)
        objective.estimates = {"turns": [len(shares) for shares in chains]}
        return objective


def run(each_turn=lambda clock, share: None, **options):
    class Sampled(grnopt.Scorer):
        def objective(self, problem):
            objective = Sparse(problem)
            objective.sampler = Counter(problem, each_turn)
            return objective

    return grnopt.infer(DATA, "agn", Sampled(), "exhaustive", **options)


def test_the_chains_are_counted_as_search():
    seen = []
    result = run(callback=lambda step: seen.append(step.evaluation))
    assert result.settings["estimates"]["turns"] == [50, 50]
    assert (result.n_evaluations, result.preparation.evaluations) == (FULL + 8, 0)
    assert result.history.evaluation.min() > FULL == seen[0]
    assert result.stopped_by == "exhausted"


def test_they_take_up_to_half_the_budget():
    result = run(budget=FULL)
    assert result.settings["estimates"]["turns"] == [25, 25]
    assert (result.n_evaluations, result.stopped_by) == (FULL // 2 + 8, "budget")


def test_a_budget_too_small_for_them_is_noted():
    with pytest.warns(grnopt.GrnoptWarning, match="at least 280, and 1,400 in full"):
        result = run(budget=100)
    assert (result.n_evaluations, result.stopped_by) == (8, "budget")


def test_slow_chains_hurry_to_their_end_within_the_time_limit():
    def take_a_minute(clock, share):
        clock.started -= 60

    result = run(take_a_minute, time_limit=1500)
    np.testing.assert_allclose(result.settings["estimates"]["turns"], 10, atol=2)
    assert result.stopped_by == "time_limit"
    assert result.score == 0


def test_ctrl_c_ends_them_at_the_next_turn():
    def press(clock, share):
        if share == 0.1:
            signal.raise_signal(signal.SIGINT)

    with pytest.warns(grnopt.GrnoptWarning) as caught:
        result = run(press)
    assert "before hidden values were sampled" in str(caught[0].message)
    assert (result.n_evaluations, result.stopped_by) == (5 * 7, "interrupt")
