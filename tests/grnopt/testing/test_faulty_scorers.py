"""Each check of a scorer, against a scorer with just that fault."""

import threading
import time

import numpy as np
import pytest

import grnopt
from grnopt.testing import ContractError, check_scorer


class Errors(grnopt.GeneObjective):
    def score_gene(self, target, sets):
        counts = self.problem.transitions().count(target, sets)
        return counts.table.min(axis=2).sum(axis=1) + counts.unmatched.sum(axis=1) / 2


class Whole(grnopt.Objective):
    def score(self, batch):
        return Errors(self.problem).score(batch)


def scorer_of(objective, **declared):
    declared = {"higher_is_better": False, "ignores_signs": True} | declared
    return type("Faulty", (grnopt.Scorer,), {"objective": lambda _, p: objective(p)} | declared)


def plus(term):
    """Errors with ``term(objective, sets)`` added to each gene's scores."""

    class Altered(Errors):
        def score_gene(self, target, sets):
            return super().score_gene(target, sets) + term(self, sets)

    return Altered


def unsorted(_objective, sets):
    return [row[:n] != sorted(row[:n]) for row, n in rows(sets)]


def rows(sets):
    return zip(sets.regulators.tolist(), sets.sizes.tolist(), strict=True)


def overwrite(_objective, sets):
    sets.signs[:] = 1
    return 0


def remembered(objective, sets):
    return vars(objective).setdefault("first", sets.sizes[0])


class Sorted(Whole):
    def score(self, batch):
        return np.sort(super().score(batch))


class Scalar(Whole):
    def score(self, batch):
        return super().score(batch).sum()


class StaleMoves(Whole):
    """Takes networks that are all close to one another for the same."""

    def score(self, batch):
        close = (batch.index != batch.index[0]).sum(axis=1).max() <= 2
        return super().score(batch)[[0] * len(batch.index) if close else slice(None)]


class Averaged(Errors):
    def score(self, batch):
        return super().score(batch) / len(self.problem.genes)


class BadHint(Whole):
    def __init__(self, problem):
        super().__init__(problem)
        self.hint = plus(unsorted)(problem)


class Locked(Errors):
    def __init__(self, problem):
        super().__init__(problem)
        self.lock = threading.Lock()


class Forgetful(plus(lambda objective, _: objective.offset)):
    def __init__(self, problem):
        super().__init__(problem)
        self.offset = 1

    def __getstate__(self):
        return vars(self) | {"offset": 0}


class SharedBuffer(Whole):
    def score(self, batch):
        self.buffer = super().score(batch)
        time.sleep(0.002)
        return self.buffer


def refuse(_problem):
    raise grnopt.PairingError("never")


calls = iter(range(10**9))

FAULTS = {
    "returns shape": scorer_of(Scalar),
    "returns NaN": scorer_of(plus(lambda _, sets: np.where(sets.sizes, 0, np.nan))),
    "must return an Objective": scorer_of(lambda problem: len),
    "raised IndexError": scorer_of(plus(lambda _, sets: sets.regulators[:, 0])),
    "when asked again": scorer_of(plus(lambda *_: next(calls))),
    "another score when asked again": scorer_of(plus(remembered)),
    "global random state": scorer_of(plus(lambda *_: 0 * np.random.rand())),  # noqa: NPY002
    "changes the sets": scorer_of(plus(overwrite)),
    "padded with -1": scorer_of(plus(lambda _, sets: sets.regulators.shape[1])),
    "added regulator comes last": scorer_of(plus(unsorted)),
    "a network otherwise in a batch": scorer_of(Sorted),
    "one-step moves otherwise": scorer_of(StaleMoves),
    "do not sum to the network's score": scorer_of(Averaged),
    "has a hint that scores one-step moves": scorer_of(BadHint),
    "sets ignores_signs": scorer_of(plus(lambda _, sets: (sets.signs < 0).sum(axis=1))),
    "other signs give another score": scorer_of(plus(lambda _, sets: sets.variants)),
    "needs higher_is_better": scorer_of(Errors, log_probability=True),
    "Is higher_is_better set rightly": scorer_of(Errors, higher_is_better=True),
    "objective that cannot be pickled": scorer_of(Locked),
    "once pickled": scorer_of(Forgetful),
    "several threads": scorer_of(SharedBuffer),
    "another score than the search did": scorer_of(Errors, score=lambda *_: 0.0),
    "refuses every pairing": scorer_of(refuse),
}


@pytest.mark.parametrize("objective", [Errors, Whole])
def test_the_scorer_without_a_fault_passes(objective):
    check_scorer(scorer_of(objective))


@pytest.mark.parametrize("breach", FAULTS)
def test_the_fault_is_named(breach):
    with pytest.raises(ContractError, match=f"^The scorer faulty .*{breach}"):
        check_scorer(FAULTS[breach])


def test_a_scorer_is_checked_on_the_data_that_it_needs():
    def choosy(objective):
        return scorer_of(lambda p: objective(p) if "G1" in p.genes else refuse(p))

    data = grnopt.random_network(4, 2, noise=0.1).simulate(30)
    check_scorer(choosy(Errors), data=data, models=["agn"])
    with pytest.raises(ContractError, match="model agn, the given data"):
        check_scorer(choosy(Sorted), data=data, models=["agn"])


def test_a_large_set_that_changes_the_rest_of_its_batch_is_caught():
    class Wary(grnopt.CountScorer):
        def score_counts(self, counts):
            right = counts.table.max(axis=2).sum(axis=1) + counts.unmatched.max(axis=1)
            return right - 2.0 * (counts.sizes.max() > 8)

    with pytest.raises(ContractError, match="beside larger sets"):
        check_scorer(Wary())
