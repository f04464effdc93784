"""The search: score, refit, and pick the candidate of greatest expected improvement."""

import numpy as np

import grnopt

from .acquisition import Allowed, ascend, exhaust
from .menus import Menus
from .per_gene import PerGene
from .topology import Topology
from .trials import Trials
from .tuning import TUNING


def optimise(task: grnopt.Task, kernel: str, hint: bool) -> None:
    space, rng = task.space, task.rng
    if hint:
        task.evaluate(task.start)
    elif kernel == "topology":
        # Before any score, the paper's process expects the same of every candidate.
        task.evaluate(space.sample(rng))
    candidate, score = task.best, task.evaluate(task.best)[0]

    explorer, menus = grnopt.Explorer(task, TUNING.patience), Menus(task, hint)
    trials, taken = Trials(space, menus.firsts), np.empty(0, np.int64)
    offer = menus.offer(candidate, candidate)
    surrogate = Topology() if kernel == "topology" else PerGene(space, offer)
    while explorer.goes_on(1):
        trials.add(candidate, score, offer.latest_hint)
        taken = np.sort(np.append(taken, offer.keys[offer.latest].sum()), kind="stable")
        forecast = surrogate.forecast(trials, offer)
        nudges = TUNING.tie_break * rng.random(len(offer.keys))
        forecast.means[:] += np.where(offer.possible, nudges, TUNING.impossible)
        allowed, pick = Allowed(offer.starts, offer.keys, taken), offer.best.copy()
        value = ascend(forecast, allowed, pick)
        if len(pick) > 1 and menus.complete and space.size <= surrogate.exhausts:
            pick, value = exhaust(forecast, allowed, pick, value)
        elif len(pick) > 1 and ascend(forecast, allowed, other := offer.latest.copy()) > value:
            pick = other
        picked = space.to_candidates(offer.choices[pick].reshape(1, -1))
        candidate = explorer.unseen(picked)[0]
        score = task.evaluate(candidate)[0]
        offer = menus.offer(
            candidate if trials.beaten_by(score) else trials.candidates[0], candidate
        )
