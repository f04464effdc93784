"""The rough round of search that a scorer may ask for while it prepares."""

import math
from collections import deque
from collections.abc import Iterator, Mapping, Sequence
from functools import partial
from itertools import islice
from typing import NamedTuple

import numpy as np

from grnopt._base.arrays import Floats, Ints
from grnopt._base.parallel import spread_until
from grnopt.scoring.objective import GeneObjective
from grnopt.topology.wiring import Sets, Wiring

from .climbing import Leaders, leaders_of, opening, scans
from .task import Moves, Task

Starts = Sequence[Sequence[int]] | None

_SHARE = 0.5  # of the time limit; the rest is the searcher's
_SURVEYS_TO_COME = 3  # about what the rest of a run costs, once every gene has had one
_MOST_EDGES = 32  # the probabilities of any others add up to a trace


class Finding(NamedTuple):
    """What a survey found for one gene.

    Attributes:
        sets: the best few wirings that it met, best first.
        regulators, probabilities: its likeliest optional edges, judged from the last step alone.
    """

    gene: int
    sets: Sets
    regulators: Ints
    probabilities: Floats

    @property
    def best(self) -> Wiring:
        size = self.sets.sizes[0]
        edges = (tuple(row[0, :size].tolist()) for row in self.sets[:2])
        return Wiring(self.gene, next(edges), next(edges), int(self.sets.variants[0])).ordered()


def survey(
    objective: GeneObjective,
    starts: Mapping[int, Starts] | None = None,
    *,
    steps: int | None = None,
    in_turn: bool = False,
    signed: bool = False,
) -> Iterator[Finding]:
    """Search each gene quickly, so that a scorer can estimate its parameters from a rough network.

    The search is deterministic, the same for every searcher, and outside the budget; its cost is
    in `result.preparation`. It ends at half the time limit, so some genes may have no finding.

    Args:
        objective: a log probability.
        starts: for each gene to search, sets of regulators to start from, or None for a beam
            search from nothing. By default every gene is searched from nothing.
        steps: the most additions, removals and swaps after that.
        in_turn: search a gene only once the finding before it has been taken, so that the caller
            may update the objective in between. Otherwise genes go to workers, in any order.
        signed: search signs and variants too. There can then be no sets to start from.
    """
    problem, clock = objective.problem, objective.problem.clock
    if clock.expired(_SHARE):
        return
    items = list((dict.fromkeys(range(len(problem.genes))) if starts is None else starts).items())
    work, n_jobs = partial(_search, objective, steps, signed), 1 if in_turn else problem.n_jobs
    cost, used, rough = problem.preparation, 0, dict[int, Wiring]()
    cost.rounds, before = cost.rounds + 1, cost.evaluations
    ended = spread_until(work, items, n_jobs, clock, partial(clock.expired, _SHARE))
    unit = f"genes in survey {cost.rounds} before the search"
    unseen = len(problem.genes) - len(problem.rough.keys() | dict(items).keys())
    ahead = unseen + _SURVEYS_TO_COME * len(problem.genes)
    with problem.progress.stage(len(items), unit, ahead) as report:
        for count, (_, (found, n)) in enumerate(ended, 1):
            used += n
            cost.evaluations = before + math.ceil(used / len(problem.genes))
            if not signed:
                rough[found.gene] = found.best
            report(count)
            yield found
    problem.rough.update(rough)  # only now, since the problem may be on its way to a worker


def _search(
    objective: GeneObjective, steps: int | None, signed: bool, item: tuple[int, Starts]
) -> tuple[Finding, int]:
    gene, start = item
    space, last = objective.problem.space(gene, signed=signed), deque[Moves](maxlen=1)
    task, leaders = Task(objective, space), Leaders()

    def search(task: Task) -> None:
        leaders.update(opening(task, start))
        last.extend(islice(scans(task), steps))

    task.run(search)
    leaders |= leaders_of(task, last)
    ranked = sorted(leaders, key=lambda own: (own != task.best_choices, -leaders[own]))
    chances = _chances(last[0], space.n_choices) if last else np.zeros(space.n_choices)
    likeliest = np.argsort(-chances)[:_MOST_EDGES]
    edges = space.regulators[space.choice_variables[likeliest]], chances[likeliest]
    return Finding(gene, space.sets(space.rows(ranked)), *edges), task.n_evaluations


def _chances(moves: Moves, n_choices: int) -> Floats:
    """Each base leaves one place open, and a choice's probability is about its share of those."""
    firsts = np.flatnonzero(moves.added < 0)  # a base comes first as it is, then with each choice
    with np.errstate(invalid="ignore"):  # every candidate may be impossible
        weights = np.exp(moves.scores - np.maximum.reduceat(moves.scores, firsts)[moves.bases])
    shares = weights / np.add.reduceat(weights, firsts)[moves.bases]
    return np.minimum(np.bincount(moves.added + 1, shares, n_choices + 1)[1:], 1)
