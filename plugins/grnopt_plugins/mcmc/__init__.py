"""Sampling topologies from their posterior."""

from dataclasses import dataclass
from itertools import pairwise

import numpy as np

import grnopt
from grnopt import Ints

from .chains import Chains
from .tuning import TUNING

_CURE = "Give it more time or a larger budget."


@dataclass(frozen=True)
class MCMC(grnopt.Searcher):
    """Samples topologies by tempered Gibbs moves, and gives each edge its posterior probability.

    A move drops one of a gene's edges or none, then draws from all that could take its place or
    none: so it adds, removes or swaps. The chains start from a beam search that finds XOR-like
    rules. It stops when they agree to `tolerance`, or after `scans`, and says so if they are then
    still far apart. A small space is scored whole, which is exact. If the scorer is not a log
    probability, it is only a search.

    Args:
        chains: the number of independent chains.
        temperatures: each chain's ladder, from 1 upward. Neighbours exchange their states.
        scans: for each gene, how many different sets to try every addition to. A search of whole
            networks stops at 30,000 evaluations instead. A budget replaces both.
        tolerance: the standard error, between chains, that every probability should reach.
    """

    chains: int = 6
    temperatures: tuple[float, ...] = (1.0, 3.0)
    scans: int = 64
    tolerance: float = 0.01

    name = "mcmc"
    strategy = "sampling"

    def __post_init__(self) -> None:
        grnopt.check_count(self.chains, "chains", 2)
        grnopt.check_count(self.scans, "scans")
        grnopt.check_positive(self.tolerance, "tolerance", or_zero=True)
        ladder = tuple(
            grnopt.check_positive(t, "temperatures") for t in np.ravel(self.temperatures)
        )
        if ladder[:1] != (1,) or any(a >= b for a, b in pairwise(ladder)):
            raise grnopt.GrnoptError(f"temperatures must rise from 1, not be {ladder}.")
        object.__setattr__(self, "temperatures", ladder)

    def search(self, task: grnopt.Task) -> None:
        if task.space.size <= min(TUNING.swept, task.budget or TUNING.swept):
            task.sweep()
            return
        empty_score = task.evaluate_choices(task.space.rows([()]))[0]
        starts = self._starts(task)
        scale = 1.0
        if not task.log_probability and 0 < task.best_score - empty_score < np.inf:
            scale = TUNING.usual_gain / (task.best_score - empty_score)
        chains = Chains(task, starts, 1 / np.array(self.temperatures), scale)
        try:
            self._sample(task, chains)
            if not task.splits:  # the best of many genes at once is seldom visited
                grnopt.polish(task)
        finally:
            if task.log_probability and chains.sampled:
                task.report(chains.probabilities.mean(axis=0), chains.draws)
                if chains.error > TUNING.disagreement:
                    task.note(f"The chains of mcmc disagree, so probabilities are rough. {_CURE}")
            elif task.log_probability:
                task.note(f"mcmc stopped before it had any probabilities. {_CURE}")

    def _starts(self, task: grnopt.Task) -> Ints:
        """A row of choices for each chain: good candidates, drawn by their probability."""
        space = task.space
        # A budget must leave room for sampling after the pairs.
        affordable = (task.budget or np.inf) > min(space.n_choices**2, TUNING.most_climbed)
        if task.splits and affordable and not task.has_hint:
            leaders = grnopt.climb(task)
            rows, scores = space.rows(leaders), np.array(list(leaders.values()))
            if task.log_probability and task.best_score > -np.inf:
                weights = np.exp(scores - scores.max())
                spokes = (np.arange(self.chains) + task.rng.random()) / self.chains
                return np.asarray(rows[np.searchsorted(weights.cumsum(), spokes * weights.sum())])
        else:
            task.evaluate(task.start)
        return space.rows([task.best_choices] * self.chains)

    def _sample(self, task: grnopt.Task, chains: Chains) -> None:
        def effort() -> float:
            """What has been spent, as a share of the usual."""
            if task.budget:
                return 0.0
            if task.splits:
                return chains.n_scans / self.scans
            return task.n_evaluations / TUNING.whole_network_evaluations

        sweeps = TUNING.first_sweeps
        while chains.sweeps < TUNING.most_sweeps and chains.run(
            sweeps, lambda: effort() > TUNING.persistence
        ):
            error = chains.error
            disagree = task.log_probability and error > TUNING.disagreement
            allowed = TUNING.persistence if disagree else 1
            if error < self.tolerance or effort() > 0.9 * allowed:
                return
            sweeps = max(int(chains.sweeps * min(allowed / max(effort(), 0.1) - 1, 2)), 4)


@grnopt.hookimpl
def register_searchers(register: grnopt.Register) -> None:
    register(MCMC)
