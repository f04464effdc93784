"""pymoo's own algorithms, with their own operators, on a space of topologies."""

import copy
import importlib
from typing import Any

import numpy as np
from pymoo.core.algorithm import Algorithm
from pymoo.core.problem import Problem
from pymoo.core.termination import NoTermination

import grnopt
from grnopt import Floats, Ints

NAMED = {
    "de": "soo.nonconvex.de.DE",
    "es": "soo.nonconvex.es.ES",
    "nsga2": "moo.nsga2.NSGA2",
    "pso": "soo.nonconvex.pso.PSO",
}

_IMPOSSIBLE = 1e30  # pymoo's arithmetic fails on infinity


def instance(algorithm: object, population: int) -> Any:
    """A copy for one search, since an algorithm holds the state of its run."""
    if isinstance(algorithm, Algorithm):
        return copy.deepcopy(algorithm)
    if not isinstance(algorithm, str) or algorithm not in NAMED:
        raise grnopt.GrnoptError(
            f"algorithm must be {', '.join(map(repr, NAMED))} or a pymoo algorithm such as "
            f"DE(pop_size=20), not {algorithm!r}."
        )
    module, _, name = NAMED[algorithm].rpartition(".")
    return getattr(importlib.import_module(f"pymoo.algorithms.{module}"), name)(pop_size=population)


def decode(space: grnopt.Space, keys: Floats) -> Ints:
    """Rows of choices, from a number between 0 and 1 for each choice.

    A choice is made if its number is above a half. Of rival values of one variable, and of more
    edges than a gene has room for, the highest numbers win.
    """
    genes = space.split() if len(space.genes) > 1 else [space]
    room = [gene.depth - int((~gene.optional).sum()) for gene in genes]
    owners = np.repeat(np.arange(len(genes)), [gene.n_choices for gene in genes])
    rows = []
    for row in np.asarray(keys, float):
        made = np.flatnonzero(row > 0.5)
        made = made[np.argsort(-row[made], kind="stable")]
        made = made[np.sort(np.unique(space.choice_variables[made], return_index=True)[1])]
        edges = made[space.choice_adds[made]]
        kept = [edges[owners[edges] == gene][:most] for gene, most in enumerate(room)]
        rows.append(np.concatenate([made[~space.choice_adds[made]], *kept]).tolist())
    return space.rows(rows)


class Topologies(Problem):  # type: ignore[misc]
    """Minimises the negative score and, as a second objective, the number of optional edges."""

    def __init__(self, space: grnopt.Space, task: grnopt.Task | None, n_objectives: int) -> None:
        super().__init__(n_var=space.n_choices, n_obj=n_objectives, xl=0.0, xu=1.0)
        self._space, self._task = space, task

    def _evaluate(self, keys: Floats, out: dict[str, Any], *args: Any, **kwargs: Any) -> None:
        rows = decode(self._space, keys)
        edges = (self._space.choice_adds[rows] & (rows >= 0)).sum(axis=1)
        # Without a task, as when an algorithm is tried out, any numbers will do.
        costs = -self._task.evaluate_choices(rows) if self._task else np.sum(keys, axis=1)
        out["F"] = np.column_stack([np.minimum(costs, _IMPOSSIBLE), edges])[:, : self.n_obj]


def set_up(algorithm: Any, space: grnopt.Space, task: grnopt.Task | None) -> Any:
    several = any(".moo." in kind.__module__ for kind in type(algorithm).__mro__)
    seed = int(task.rng.integers(1, 2**31)) if task else 1
    return algorithm.setup(
        Topologies(space, task, 1 + several),
        termination=NoTermination(),
        seed=seed if algorithm.seed is None else algorithm.seed,
    )


def check(algorithm: Any, space: grnopt.Space) -> None:
    """Two steps on made-up scores show whether an algorithm fits."""
    try:
        if space.n_choices:
            set_up(algorithm, space, None).next()
            algorithm.next()
    except Exception as error:
        raise grnopt.PairingError(
            f"pymoo's {type(algorithm).__name__} does not fit: {type(error).__name__}: {error} "
            f"It must take {space.n_choices:,} numbers between 0 and 1, or as many bits, with one "
            "objective or two."
        ) from error


def run(algorithm: Any, task: grnopt.Task, patience: int, generations: int) -> None:
    """The task's best so far joins the first population. With no budget, the search ends once
    there has been no new best for `patience` candidates and for so many `generations`."""
    infills = set_up(algorithm, task.space, task).ask()
    explorer = grnopt.Explorer(task, max(patience, generations * len(infills)))
    if len(infills) > 1:
        keys = infills.get("X")
        made = np.isin(np.arange(keys.shape[1]), task.best_choices)
        keys[0] = 0.25 + 0.5 * made if keys.dtype.kind == "f" else made
        infills.set("X", keys)
    while infills is not None:
        algorithm.evaluator.eval(algorithm.problem, infills, algorithm=algorithm)
        algorithm.tell(infills=infills)
        n_asked = len(infills) if isinstance(infills, np.ndarray) else 1
        infills = algorithm.ask() if explorer.goes_on(n_asked) and algorithm.has_next() else None
