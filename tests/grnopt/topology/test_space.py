from itertools import product

import numpy as np
import pytest

import grnopt
from tables import prior_of, problem_of, series_of

DATA = series_of(np.random.default_rng(0).integers(2, size=(9, 3)), "ABC")
PRIORS = [
    prior_of("A B +-, C B ?, B B ?, A C -, B C ?, A A ?, B A ?, C A ?", max_regulators=2),
    prior_of("A A +, B A 0", others="unknown", max_regulators=1),
    grnopt.Prior(regulators=["A", "B"], self_loops=False),
]


@pytest.fixture(params=product(["agn", "bnp", "bnp:bias=0.5"], PRIORS))
def space(request):
    return problem_of(DATA, *request.param).space()


def members(space):
    return {tuple(row) for block in space.enumerate() for row in space.to_candidates(block)}


def contains(space, candidate):
    try:
        space.to_choices(candidate)
    except grnopt.GrnoptError:
        return False
    return True


def test_enumeration_gives_each_allowed_vector_once(space):
    assert sum(map(len, space.enumerate())) == space.size == len(members(space))
    rng = np.random.default_rng(0)
    inside = members(space)
    for _ in range(300):
        candidate = tuple(rng.choice(values) for values in space.values)
        assert contains(space, candidate) == (candidate in inside)


def test_samples_and_neighbours_stay_inside(space):
    inside = np.array(list(members(space)))
    for candidate in space.sample(np.random.default_rng(1), 10):
        one_apart = inside[(inside != candidate).sum(axis=1) == 1]
        assert sorted(map(tuple, space.neighbours(candidate))) == sorted(map(tuple, one_apart))
        assert contains(space, candidate)


def test_extensions_are_the_neighbours_with_one_more_choice(space):
    for candidate in space.sample(np.random.default_rng(2), 5):
        base = space.to_choices(candidate)
        grown = space.to_candidates(space.extend(base).choices)
        larger = [n for n in space.neighbours(candidate) if (n != space.empty).sum() > base.size]
        assert sorted(map(tuple, grown)) == sorted(map(tuple, larger))


def test_distinct_candidates_are_distinct_networks(space):
    rows = space.to_choices(list(members(space)))
    batch = space.batch(rows)
    assert len({tuple(batch.wirings[i] for i in row) for row in batch.index}) == space.size
    assert len(set(space.keys(rows))) == space.size


def test_wirings_hold_the_known_edges_and_the_choices():
    space = problem_of(DATA, "bnp", prior_of("A B +-, C B ?, A C -")).space()
    assert space.values == [(0, 1), (0, 1, -1), (1, -1), (0, 1), (0, 1)]
    assert list(space.wirings(space.to_choices([1, -1, -1, 0, 1])[0])) == [
        (0, (), (), 1),
        (1, (0, 2), (-1, -1), 0),
        (2, (0,), (-1,), 1),
    ]


def test_the_cap_is_six_or_what_the_prior_lists():
    data = series_of(np.zeros((3, 9)), "ABCDEFGHI")
    listed = prior_of(", ".join(f"{gene} A ?" for gene in "ABCDEFGH"), others="unknown")
    assert [problem_of(data, prior=listed).space(gene).depth for gene in (0, 1)] == [8, 6]


def test_a_whole_network_space_past_the_limit_is_refused():
    problem = problem_of(series_of(np.zeros((2, 1500))))
    assert problem.space(0).n_variables == 1500
    with pytest.raises(grnopt.PairingError, match="1,000,000 unknown edges"):
        problem.space()
