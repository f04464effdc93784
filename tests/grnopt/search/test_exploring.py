import numpy as np
import pytest

import grnopt
from grnopt._base.clock import Stop
from landscapes import Landscape, whole_task


def explorer(patience=5, **options):
    return grnopt.Explorer(whole_task(Landscape.of(4, max_regulators=2), **options), patience)


def test_a_move_changes_little_and_stays_in_the_space():
    walker = explorer()
    space = walker.task.space
    before = space.sample(walker.task.rng, 300)
    after = walker.mutate(before)
    space.to_choices(after)
    changes = (after != before).sum(axis=1)
    assert changes.max() == 2
    assert changes.mean() > 0.8
    assert (np.count_nonzero(after, axis=1) < np.count_nonzero(before, axis=1)).any()


def test_unseen_yields_every_candidate_once_and_then_ends_the_search():
    task = whole_task(Landscape.of(2, max_regulators=1))
    walker, met = grnopt.Explorer(task, 5), []
    while len(met) < task.space.size:
        found = walker.unseen(np.tile(task.space.empty, (3, 1)))
        task.evaluate(found)
        met += map(bytes, found)
    assert len(set(met)) == len(met) == task.space.size == 100
    with pytest.raises(Stop, match="exhausted"):
        walker.unseen(task.space.empty[None])


def test_its_stop_counts_from_the_last_new_best():
    walker = explorer()
    assert walker.goes_on(4)
    walker.task.evaluate(walker.task.space.empty)
    assert [walker.goes_on(n) for n in (1, 4, 1)] == [True, True, False]


@pytest.mark.parametrize("limit", ["budget", "patience"])
def test_its_stop_gives_way_to_the_users(limit):
    assert explorer(**{limit: 50}).goes_on(10)
