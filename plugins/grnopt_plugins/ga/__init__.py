"""A genetic algorithm, on pymoo."""

from dataclasses import dataclass
from typing import Any

import numpy as np

import grnopt
from grnopt import Values


@dataclass(frozen=True)
class Tuning:
    mutation: float = 1 / 3  # low, since a child that repeats a candidate is mutated as well
    tries: int = 3  # of each choice without a new best, by when most have been tried
    patience: tuple[int, int] = (200, 3_000)  # the bounds on that, in evaluations
    generations: int = 20  # without a new best, at least, for an algorithm of pymoo's own


TUNING = Tuning()


@dataclass(frozen=True)
class GA(grnopt.Searcher):
    """A genetic algorithm whose crossover hands on each gene's regulators whole.

    Parents win binary tournaments, every child is new, and the best of parents and children
    survive. With no budget it stops after 200 to 3,000 evaluations without a new best: three for
    each way to add one edge.

    Args:
        hint: breed the first generation from the hint's maximum.
        population: how many survive each generation. As many children are born.
        algorithm: in its place, "de", "es", "nsga2", "pso" or any pymoo algorithm that takes
            numbers between 0 and 1, or bits. It gets one for each way to add an edge, and above a
            half the edge is there. One for several objectives also minimises the number of edges.
            Each search works on its own copy, seeded by the run unless it has a seed.
    """

    hint: bool = True
    population: int = 6
    algorithm: Any = None

    name = "ga"

    def __post_init__(self) -> None:
        grnopt.check_choice(self.hint, "hint", True, False)
        grnopt.check_count(self.population, "population", 2)
        if self.algorithm is not None:
            self._own_algorithm()
            if not isinstance(self.algorithm, str) and self.population != GA.population:
                raise grnopt.GrnoptError(
                    "Give the algorithm its pop_size, and leave out population."
                )

    def _own_algorithm(self) -> Any:
        from . import algorithms

        return algorithms.instance(self.algorithm, self.population)

    def check(self, space: grnopt.Space, budget: int | None) -> None:
        if self.algorithm is not None:
            from . import algorithms

            algorithms.check(self._own_algorithm(), space)

    def search(self, task: grnopt.Task) -> None:
        space = task.space
        patience = int(np.clip(TUNING.tries * space.n_choices, *TUNING.patience))
        hinted = self.hint and task.has_hint
        task.evaluate(task.start if hinted else space.empty)
        if self.algorithm is not None:
            from . import algorithms

            algorithms.run(self._own_algorithm(), task, patience, TUNING.generations)
            return
        first, explorer = task.best, grnopt.Explorer(task, patience)
        if hinted or space.n_variables > 2 * space.depth:
            # Where the cap binds, random draws would all be at the cap and full of false edges.
            others = explorer.mutate(np.tile(first, (self.population - 1, 1)))
        else:
            others = space.sample(task.rng, self.population - 1)
        algorithm = _algorithm(explorer, np.vstack([first, others]))
        children = algorithm.ask()
        candidates = children.get("X")
        while True:
            algorithm.tell(infills=children.set("F", -task.evaluate(candidates)[:, None]))
            if not explorer.goes_on(len(candidates)):
                return
            children = algorithm.ask()
            candidates = explorer.unseen(children.get("X").astype(np.int8))
            children = children[: len(candidates)].set("X", candidates)


def _algorithm(explorer: grnopt.Explorer, founders: Values) -> Any:
    from pymoo.algorithms.base.genetic import GeneticAlgorithm
    from pymoo.algorithms.soo.nonconvex.ga import FitnessSurvival
    from pymoo.core.crossover import Crossover
    from pymoo.core.mutation import Mutation
    from pymoo.core.problem import Problem
    from pymoo.core.termination import NoTermination
    from pymoo.operators.selection.tournament import TournamentSelection

    space, rng = explorer.task.space, explorer.task.rng
    # A score is near a sum over genes, so a gene's variables are inherited together.
    genes, linkage = np.unique(space.targets, return_inverse=True)
    if len(genes) == 1:
        linkage = np.arange(space.n_variables)

    class GeneCrossover(Crossover):  # type: ignore[misc]
        def _do(self, problem: Any, parents: Values, *args: Any, **kwargs: Any) -> Values:
            swapped = (rng.random((parents.shape[1], linkage[-1] + 1)) < 0.5)[:, linkage]
            return np.where(swapped, parents[::-1], parents)

    class EdgeMutation(Mutation):  # type: ignore[misc]
        def _do(self, problem: Any, children: Values, *args: Any, **kwargs: Any) -> Values:
            children = space.repair(children, rng)
            chosen = rng.random(len(children)) < TUNING.mutation
            children[chosen] = explorer.mutate(children[chosen])
            return children

    def winners(population: Any, pairs: Any, **kwargs: Any) -> Any:
        return pairs.min(axis=1, keepdims=True)  # survival leaves the population best first

    algorithm = GeneticAlgorithm(
        pop_size=len(founders),
        sampling=founders,
        selection=TournamentSelection(winners),
        crossover=GeneCrossover(n_parents=2, n_offsprings=2),
        mutation=EdgeMutation(),
        survival=FitnessSurvival(),
        eliminate_duplicates=False,  # pymoo's looks only at the living; the explorer at all
        advance_after_initial_infill=True,
    )
    return algorithm.setup(Problem(n_var=space.n_variables), termination=NoTermination(), seed=rng)


@grnopt.hookimpl
def register_searchers(register: grnopt.Register) -> None:
    register(GA)
