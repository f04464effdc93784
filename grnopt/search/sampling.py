"""The first stage of a search whose objective has a sampler: running its chains."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass

import joblib
import numpy as np

from grnopt._base.clock import Clock
from grnopt.scoring.objective import Objective

_SHARE_OF_BUDGET, _SHARE_OF_TIME = 0.5, 0.8  # the rest is the searcher's
_FEWEST_TURNS = 10  # a shorter chain would only repeat where it started
_HEAD_START = 0.2  # of a chain's time, so that one slow turn does not hurry a chain that has enough


@dataclass(frozen=True)
class Sampling:
    """The evaluations that the chains took, and whether the budget kept them from more."""

    evaluations: int = 0
    stinted: bool = False


def sample(objective: Objective, budget: int | None, seed: int) -> tuple[Objective, Sampling]:
    """The objective that the sampler leads to, or this one if it has none or that cannot run."""
    sampler, clock = objective.sampler, objective.problem.clock
    if sampler is None:
        return objective, Sampling()
    turns, cost = sampler.turns, sampler.chains * sampler.stride
    if budget is not None:
        turns = min(turns, int(budget * _SHARE_OF_BUDGET) // cost)
    if turns < min(_FEWEST_TURNS, sampler.turns):
        least, full = (round(n * cost / _SHARE_OF_BUDGET) for n in (_FEWEST_TURNS, sampler.turns))
        objective.notes += (
            f"Hidden values were left out, since sampling them takes a budget of at least "
            f"{least:,}, and {full:,} in full.",
        )
        return objective, Sampling(0, stinted=True)
    n_jobs, taken = min(objective.problem.n_jobs, sampler.chains), list[None]()

    def run(chain: int, report: Callable[[int], object]) -> object:
        def counted() -> Iterator[float]:
            waves = -(-(sampler.chains - chain) // n_jobs)
            for share in _paced(turns, clock, waves):
                taken.append(None)
                yield share
                report(len(taken) * sampler.stride)

        rng = np.random.default_rng(np.random.SeedSequence(seed, spawn_key=(chain,)))
        return None if clock.expired(_SHARE_OF_TIME) else sampler.run(counted(), rng)

    with objective.problem.progress.stage(turns * cost, "evaluations") as report:
        calls = (joblib.delayed(run)(chain, report) for chain in range(sampler.chains))
        chains = joblib.Parallel(n_jobs, require="sharedmem")(calls)
    sampled = sampler.conclude([chain for chain in chains if chain is not None])
    if sampled is None:
        objective.notes += ("The run ended before hidden values were sampled.",)
    return sampled or objective, Sampling(len(taken) * sampler.stride, turns < sampler.turns)


def _paced(turns: int, clock: Clock, waves: int) -> Iterator[float]:
    """Each turn's share of the way. A chain skips ahead if it falls behind its part of the time,
    which it shares with `waves` - 1 chains after it."""
    began = clock.elapsed
    allowed = max(_SHARE_OF_TIME * clock.limit - began, 1e-9) / waves
    for turn in range(1, turns + 1):
        if clock.interrupted:
            return
        due = ((clock.elapsed - began) / allowed - _HEAD_START) / (1 - _HEAD_START)
        if due > turn / turns:
            clock.cut_short = True
        yield min(max(turn / turns, due), 1.0)
        if due >= 1:
            return
