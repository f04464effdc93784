"""Each check of a searcher, against a searcher with just that fault."""

import contextlib
import random
import threading
import time

import numpy as np
import pytest

import grnopt
from grnopt.testing import ContractError, check_searcher


def searcher_of(search, **declared):
    return type("Faulty", (grnopt.Searcher,), {"search": lambda _, task: search(task)} | declared)


def draw(task, rng=None):
    task.evaluate(task.space.sample(rng or task.rng, 20))


def greedy(task):
    task.evaluate(task.space.neighbours(task.start))


def forever(step):
    def search(task):
        while True:
            step(task)

    return search


def swallow(task):
    with contextlib.suppress(BaseException):
        draw(task)


def over_the_cap(task):
    task.evaluate([values[-1] for values in task.space.values])


def refuse(_self, _space, _budget):
    raise grnopt.PairingError("never")


class Faulty(grnopt.Searcher):
    searches = 0

    def search(self, task):
        self.searches += 1
        task.rng.random(self.searches)
        draw(task)


FAULTS = {
    "otherwise with the same seed": searcher_of(lambda task: draw(task, np.random.default_rng())),
    "keep no state": Faulty,
    "ignores its seed": searcher_of(lambda task: draw(task, np.random.default_rng(1))),
    "global random state": searcher_of(lambda task: (random.random(), draw(task))),
    "sets deterministic": searcher_of(draw, deterministic=True),
    "breaks the cap": searcher_of(over_the_cap),
    "a value that its variable cannot take": searcher_of(lambda t: t.evaluate(t.space.empty + 5)),
    "unknown choice": searcher_of(lambda t: t.evaluate_choices(t.space.rows([[10**6]]))),
    "sets one variable twice": searcher_of(lambda t: t.additions(t.space.rows([[0, 0]]))),
    "catches the exception": searcher_of(forever(swallow)),
    "same candidates again and again": searcher_of(forever(greedy), deterministic=True),
    "never finds a candidate better": searcher_of(lambda task: None, deterministic=True),
    "refuses every space": searcher_of(draw, check=refuse),
}


def test_searchers_without_a_fault_pass():
    check_searcher(searcher_of(draw))
    check_searcher(searcher_of(greedy, deterministic=True))


@pytest.mark.parametrize("breach", FAULTS)
def test_the_fault_is_named(breach):
    with pytest.raises(ContractError, match=f"^The searcher faulty .*{breach}"):
        check_searcher(FAULTS[breach])


@pytest.mark.parametrize("step", [draw, lambda _: time.sleep(0.001)], ids=["drawing", "idling"])
def test_a_searcher_that_never_stops_is_ended(step):
    check_searcher(searcher_of(draw))  # so that no time goes on compiling
    before = set(threading.enumerate())
    with pytest.raises(ContractError, match="never stops: it was still running"):
        check_searcher(searcher_of(forever(step)), seconds=0.5)
    for thread in set(threading.enumerate()) - before:
        thread.join(30)
        assert not thread.is_alive()
