import numpy as np
import pytest

import grnopt
from grnopt.datasets import cell_cycle, cell_cycle_prior
from tables import pairs, problem_of, series_of


def plain_sffs(score, n, cap):
    """Lower is better."""
    current, records, fruitless = frozenset(), {0: (score(()), frozenset())}, 0
    while len(current) < cap and fruitless < 2:
        current = min((current | {r} for r in range(n) if r not in current), key=score)
        if score(current) < records.get(len(current), (np.inf,))[0]:
            records[len(current)] = score(current), current
        while len(current) > 2:
            smaller = min((current - {r} for r in current), key=score)
            if score(smaller) >= records[len(smaller)][0] - 1e-11:
                break
            current = smaller
            records[len(current)] = score(current), current
        fruitless = len(current) - min(records, key=lambda size: records[size][0])
    return min(value for value, _ in records.values())


@pytest.mark.parametrize("seed", range(2))
def test_sffs_matches_the_plain_algorithm(seed):
    data = grnopt.random_network(15, 3, noise=0.1, seed=seed).simulate(60, 5)
    problem = problem_of(data)
    objective = grnopt.get_scorer("tsallis").objective(problem)
    found = grnopt.infer(data, scorer="tsallis", searcher="sffs").gene_scores
    for target, gene in enumerate(problem.genes):

        def score(own, target=target):
            wiring = grnopt.Wiring(target, tuple(own), (0,) * len(own))
            return objective.score_gene(target, grnopt.Sets.of([wiring]))[0]

        assert found[gene] == pytest.approx(plain_sffs(score, 15, 6))


def test_sffs_ends_at_a_local_optimum_of_a_signed_space():
    problem = problem_of(
        cell_cycle().simulate(60, missing=0.5), "bnp:noise=0.1", cell_cycle_prior()
    )
    objective, space = grnopt.get_scorer("likelihood").objective(problem), problem.space()
    task = grnopt.Task(objective, space)
    task.run(grnopt.get_searcher("sffs").search)
    around = objective.score(space.batch(space.to_choices(space.neighbours(task.best))))
    assert around.max() <= task.best_score + 1e-9


@pytest.mark.parametrize("searcher", [None, "sffs:pairs=true"])
def test_pairs_find_an_exclusive_or(searcher):
    values = np.random.default_rng(0).integers(2, size=(200, 60))
    values[1:, 0] = values[:-1, 17] ^ values[:-1, 43]
    result = grnopt.infer(series_of(values), searcher=searcher)
    assert pairs(result.edges) == {("g017", "g000"), ("g043", "g000")}
    assert result.edges["sign"].isna().all()


def test_random_never_repeats_and_has_its_own_stop():
    data = grnopt.random_network(30, 2).simulate(10)
    result = grnopt.infer(data.select(data.genes[:5]), scorer="tsallis", searcher="random")
    assert (result.n_evaluations, result.stopped_by) == (32, "exhausted")
    assert grnopt.infer(data, scorer="tsallis", searcher="random").n_evaluations == 1000
