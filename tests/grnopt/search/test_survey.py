import numpy as np
import pytest

import grnopt
from tables import pairs

TRUTH = grnopt.random_network(20, 2, noise=0.05, seed=2)


def objective_of(**problem):
    plugins = grnopt.get_model("agn"), grnopt.get_discretizer("mean")
    posed = grnopt.Problem(TRUTH.simulate(30, 10), *plugins, **problem)
    return grnopt.get_scorer("bayes").objective(posed)


def test_it_finds_the_network_and_is_charged_to_the_preparation():
    objective = objective_of()
    problem, found = objective.problem, set()
    rounds, evaluations = problem.preparation.rounds, problem.preparation.evaluations
    for gene, sets, regulators, probabilities in grnopt.survey(objective):
        scores = objective.score_gene(gene, sets)
        assert (np.diff(scores) < 1e-9).all()
        best = sets.wirings(gene)[0].regulators
        assert set(regulators[probabilities > 0.9]) <= set(best)
        found |= {(problem.genes[r], problem.genes[gene]) for r in best}
    assert found == pairs(grnopt.infer(problem.data).edges)
    assert problem.preparation.rounds == rounds + 1
    assert problem.preparation.evaluations > evaluations + 200


@pytest.mark.parametrize("steps", [0, 1, 2])
def test_steps_bound_the_way_from_a_start(steps):
    findings = list(grnopt.survey(objective_of(), dict.fromkeys(range(20), ((),)), steps=steps))
    assert max(finding.sets.sizes[0] for finding in findings) == steps


def test_it_leaves_half_of_the_time_to_the_searcher():
    objective = objective_of(clock=grnopt.Clock(100))
    objective.problem.clock.started -= 51
    assert not list(grnopt.survey(objective))


def test_climb_starts_from_the_leads_and_does_not_try_every_pair():
    plain, led = objective_of(), objective_of()
    led.leads = {gene: [[], best.regulators] for gene, best in led.problem.rough.items()}
    for gene in range(5):
        tasks = [grnopt.Task(o, o.problem.space(gene, signed=False)) for o in (plain, led)]
        for task in tasks:
            task.run(grnopt.climb)
        assert tasks[1].best_score == pytest.approx(tasks[0].best_score)
        assert tasks[1].n_evaluations < tasks[0].n_evaluations - 190
