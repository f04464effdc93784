"""Made-up objectives with a known optimum, for testing searchers apart from any scorer."""

import numpy as np
import pandas as pd

import grnopt
from grnopt.search.task import Limits


class Landscape(grnopt.GeneObjective):
    """A random weight for each edge, sign and bias, passed through `shape` gene by gene."""

    def __init__(self, problem, shape=None, seed=0):
        super().__init__(problem)
        self.shape, self.seed = shape or (lambda scores: scores), seed

    @classmethod
    def of(cls, n_genes, shape=None, bias=None, **prior):
        frame = pd.DataFrame(np.eye(2, n_genes), columns=[f"G{i}" for i in range(n_genes)])
        problem = grnopt.Problem(
            grnopt.TimeSeries.from_frame(frame.assign(time=[0, 1])),
            grnopt.get_model("bnp", bias=bias),
            grnopt.get_discretizer("mean"),
            grnopt.Prior(**prior),
        )
        return cls(problem, shape)

    def score_gene(self, target, sets):
        rng = np.random.default_rng([self.seed, target])
        weights = rng.normal(size=(len(self.problem.genes) + 1, 3))
        weights[-1] = 0  # the padding
        edges = weights[sets.regulators, sets.signs].sum(axis=1)
        return self.shape(edges + rng.normal() * sets.variants)


def whole_task(objective, seed=0, space=None, **limits):
    space = space or objective.problem.space()
    return grnopt.Task(objective, space, seed=(seed,), limits=Limits(**limits))


def optimum(objective):
    problem = objective.problem
    tasks = [whole_task(objective, space=space) for space in problem.space().split()]
    return sum(task.run(grnopt.Task.sweep).score for task in tasks)
