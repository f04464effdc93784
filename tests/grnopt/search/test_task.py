import time
from dataclasses import dataclass
from typing import Any

import numpy as np
import pytest

import grnopt
from tables import series_of

pytestmark = pytest.mark.filterwarnings("ignore::grnopt.GrnoptWarning")

DATA = grnopt.random_network(5, 2, noise=0.1, seed=1).simulate(40, seed=1)


@dataclass
class Scripted(grnopt.Scorer):
    """Scores each whole network by a function of its number of edges, and counts them."""

    function: Any = np.negative
    ignores_signs = True
    scored = 0

    def objective(self, problem):
        scorer = self

        class ByEdges(grnopt.Objective):
            def score(self, batch):
                scorer.scored += len(batch.index)
                sizes = np.array([len(wiring.regulators) for wiring in batch.wirings], float)
                return scorer.function(sizes[batch.index].sum(axis=1))

        return ByEdges(problem)


@dataclass
class Looping(grnopt.Searcher):
    step: Any = lambda task: task.evaluate(task.space.sample(task.rng, 7))

    def search(self, task):
        while True:
            self.step(task)


def test_the_budget_cuts_a_batch_exactly():
    result = grnopt.infer(DATA, scorer=Scripted(), searcher=Looping(), budget=10)
    assert (result.n_evaluations, result.stopped_by, result.cut_short) == (10, "budget", False)


def test_repeats_are_free_and_end_in_a_stall():
    searcher = Looping(lambda task: task.evaluate([task.space.empty] * 3))
    result = grnopt.infer(DATA, scorer=Scripted(), searcher=searcher, budget=10)
    assert (result.n_evaluations, result.stopped_by) == (1, "stall")


def test_patience_counts_from_the_last_improvement():
    result = grnopt.infer(DATA, scorer=Scripted(), searcher=Looping(), patience=25)
    assert result.stopped_by == "patience"
    assert result.n_evaluations == result.history["evaluation"].iloc[-1] + 25


def test_uncached_moves_end_even_if_the_budget_covers_the_space():
    data = grnopt.random_network(14, 2, noise=0.1).simulate(20)
    searcher = Looping(lambda task: task.additions(task.space.rows([()])))
    assert grnopt.infer(data, "agn", "tsallis", searcher, budget=7000).stopped_by == "budget"


def test_equal_scores_go_to_fewer_edges():
    flat = Scripted(lambda n: 1e-13 * n)
    prior = grnopt.Prior(regulators=["G1"])
    assert grnopt.infer(DATA, scorer=flat, searcher=Looping(), prior=prior).edges.empty


@pytest.mark.parametrize("scorer", [Scripted(), "tsallis"])
def test_the_time_limit_returns_the_best_so_far(scorer):
    def dawdle(task):
        task.evaluate(task.space.sample(task.rng))
        time.sleep(0.02)

    data = grnopt.random_network(12, 2, noise=0.1).simulate(20)
    result = grnopt.infer(data, scorer=scorer, searcher=Looping(dawdle), time_limit=0.2)
    assert (result.stopped_by, result.cut_short) == ("time_limit", True)
    assert result.score == pytest.approx(grnopt.score(data, result.network, scorer))


@pytest.mark.parametrize("scorer", [Scripted(np.positive), "tsallis"])
def test_ctrl_c_returns_the_best_so_far(scorer):
    def interrupted(task):
        task.evaluate(task.space.sample(task.rng, 20))
        raise KeyboardInterrupt

    result = grnopt.infer(DATA, scorer=scorer, searcher=Looping(interrupted))
    assert (result.stopped_by, result.cut_short) == ("interrupt", True)
    assert len(result.edges) > 0
    assert result.score == pytest.approx(grnopt.score(DATA, result.network, scorer))


@pytest.mark.parametrize(
    ("function", "message"),
    [(lambda n: n * np.nan, "NaN"), (lambda n: n + np.inf, "infinitely"), (np.sum, "one score")],
)
def test_a_faulty_scorer_is_named(function, message):
    with pytest.raises(grnopt.GrnoptError, match=message):
        grnopt.infer(DATA, scorer=Scripted(function), searcher="random", budget=5)


def test_a_searcher_that_leaves_the_space_is_stopped():
    searcher = Looping(lambda task: task.evaluate(task.space.empty + 2))
    with pytest.raises(grnopt.GrnoptError, match="left the space"):
        grnopt.infer(DATA, scorer=Scripted(), searcher=searcher)


def test_a_searcher_that_tries_nothing_gives_the_empty_network():
    class Idle(grnopt.Searcher):
        def search(self, task):
            pass

    result = grnopt.infer(series_of([[0], [1], [0]]), scorer="tsallis", searcher=Idle())
    assert (len(result.edges), result.n_evaluations) == (0, 1)


def test_a_search_cut_short_keeps_what_the_scorer_had_found():
    def interrupted(task):
        raise KeyboardInterrupt

    truth = grnopt.random_network(12, 2, noise=0.05)
    result = grnopt.infer(truth.simulate(30, 10), searcher=Looping(interrupted))
    assert result.cut_short
    assert grnopt.evaluate(result, truth, effective=True)["f1"] > 0.8


def test_ctrl_c_while_the_scorer_prepares_still_gives_a_result():
    class Slow(Scripted):
        def objective(self, problem):
            if not problem.clock.expired():
                raise KeyboardInterrupt
            return super().objective(problem)

    assert grnopt.infer(DATA, scorer=Slow(), searcher="random").stopped_by == "interrupt"


def test_one_slow_gene_does_not_cut_short_a_run_that_has_time():
    class SlowStart(grnopt.Searcher):
        def search(self, task):
            time.sleep(0.5 * (task.space.genes == (0,)))
            task.evaluate(task.space.empty)

    data = grnopt.random_network(400, 2).simulate(5)
    assert not grnopt.infer(data, "agn", "tsallis", SlowStart(), time_limit=80).cut_short
