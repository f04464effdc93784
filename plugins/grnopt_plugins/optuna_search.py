"""Optuna's samplers as searchers."""

from __future__ import annotations

import bisect
import importlib.util
import io
import logging
import math
import pickle
import threading
from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, NamedTuple, cast

import numpy as np

import grnopt
from grnopt import GrnoptError, Values

if TYPE_CHECKING:
    from optuna import Study
    from optuna.samplers import BaseSampler

_CREATING = threading.Lock()


@dataclass(frozen=True)
class Tuning:
    patience: int = 100  # evaluations without a new best, at 3 to 5 ms a trial
    first_moves: int = 5  # neighbours of the start, in place of TPE's uniform draws
    most_categories: int = 128  # of one parameter; a trial's cost grows with them


TUNING = Tuning()


@dataclass(frozen=True)
class Optuna(grnopt.Searcher):
    """Optuna's tree-structured Parzen estimator, or any other of its samplers.

    Whenever the sampler repeats itself, a new candidate nearby is scored and added to the study.
    With no budget it stops after 100 evaluations without a new best.

    Args:
        sampler: "tpe", "random" or an Optuna sampler. Each search works on its own copy of a
            sampler, which keeps the seed that it was made with: give it one for repeatable runs.
        hint: start from the hint's maximum.
    """

    sampler: str | BaseSampler = "tpe"
    hint: bool = True

    name = "optuna"

    def __post_init__(self) -> None:
        grnopt.check_choice(self.hint, "hint", True, False)
        if self.sampler in ("tpe", "random"):
            return
        from optuna import samplers

        if not isinstance(self.sampler, samplers.BaseSampler):
            raise GrnoptError(
                f"sampler must be 'tpe', 'random' or an Optuna sampler, not {self.sampler!r}."
            )
        if isinstance(self.sampler, samplers.GPSampler) and not importlib.util.find_spec("torch"):
            raise GrnoptError("Optuna's GPSampler needs torch. Install it, or use gp-ei.")

    def __getstate__(self) -> dict[str, Any]:
        return {**vars(self), "sampler": _pickled(self.sampler)}

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update(state, sampler=pickle.loads(state["sampler"]))

    def search(self, task: grnopt.Task) -> None:
        from optuna.distributions import CategoricalDistribution
        from optuna.trial import TrialState, create_trial

        task.evaluate(task.start if self.hint else task.space.empty)
        explorer, encoding = grnopt.Explorer(task, TUNING.patience), Encoding(task.space)
        study = _quiet_study(self._own_sampler(int(task.rng.integers(2**32))))
        domains: dict[str, Any] = {
            name: CategoricalDistribution(choices) for name, choices in encoding.domains.items()
        }

        def add(candidate: Values) -> None:
            score, params = task.evaluate(candidate)[0], encoding.encode(candidate)
            study.add_trial(create_trial(params=params, distributions=domains, value=score))

        add(task.best)
        # TPE's own start-up trials are uniform draws, which are far from any sparse network.
        for _ in range(TUNING.first_moves if self.sampler == "tpe" else 0):
            add(explorer.unseen(task.best[None])[0])
        while explorer.goes_on(1):
            trial = study.ask(domains)
            candidate = encoding.decode(trial.params)
            if task.seen(candidate)[0]:
                # Told their scores, repeats would crowd everything else out of TPE's good set.
                study.tell(trial, state=TrialState.FAIL)
                add(explorer.unseen(candidate[None])[0])
            else:
                study.tell(trial, task.evaluate(candidate)[0])

    def _own_sampler(self, seed: int) -> BaseSampler:
        from optuna import samplers

        if self.sampler == "tpe":
            return samplers.TPESampler(seed=seed, n_startup_trials=1, multivariate=True)
        if isinstance(self.sampler, str):
            return samplers.RandomSampler(seed)
        return cast("BaseSampler", pickle.loads(_pickled(self.sampler)))


class Encoding:
    """Candidates as categorical parameters whose every combination is within the cap.

    A variable is a parameter. But a gene that could break its cap has a slot for each edge that
    it has room for, which holds 0 or the number of an edge's choice, counted from 1. A trial's
    cost grows with the categories, so a large number is written as two digits.
    """

    def __init__(self, space: grnopt.Space) -> None:
        self._space = space
        self.domains: dict[str, Sequence[int]] = {}
        self._variables: dict[str, int] = {}
        self._slots: list[_Slot] = []
        first_variable = first_choice = 0
        for gene in space.split():
            n_optional = int(gene.optional.sum())
            room = gene.depth - (gene.n_variables - n_optional)
            if capped := room < n_optional:
                n = int(gene.choice_adds.sum())
                bases = (n + 1,) if n < TUNING.most_categories else (math.isqrt(n) + 1,) * 2
                for rank in range(room):
                    names = [f"gene{gene.genes[0]}.edge{rank}.{i}" for i in range(len(bases))]
                    self.domains.update(zip(names, map(range, bases), strict=True))
                    self._slots.append(_Slot(names, bases, range(first_choice, first_choice + n)))
            for i in range(n_optional if capped else 0, gene.n_variables):
                self._variables[name := f"x{first_variable + i}"] = first_variable + i
                self.domains[name] = gene.values[i]
            first_variable += gene.n_variables
            first_choice += gene.n_choices

    def decode(self, params: dict[str, int]) -> Values:
        made = []
        for names, bases, edges in self._slots:
            number = int(np.ravel_multi_index([params[name] for name in names], bases))
            if 0 < number <= len(edges):
                made.append(edges[number - 1])
        candidate: Values = self._space.to_candidates(self._space.rows([made]))[0]
        candidate[list(self._variables.values())] = [params[name] for name in self._variables]
        return candidate

    def encode(self, candidate: Values) -> dict[str, int]:
        params = {name: int(candidate[i]) for name, i in self._variables.items()}
        waiting = self._space.to_choices(candidate)[0].tolist()
        for names, bases, edges in self._slots:
            place = bisect.bisect_left(waiting, edges.start)
            fits = place < len(waiting) and waiting[place] in edges
            number = edges.index(waiting.pop(place)) + 1 if fits else 0
            params.update(zip(names, map(int, np.unravel_index(number, bases)), strict=True))
        return params


class _Slot(NamedTuple):
    digits: list[str]
    bases: tuple[int, ...]
    edges: range


def _pickled(sampler: str | BaseSampler) -> bytes:
    """Optuna's genetic samplers hold a lock, which a copy has to make anew."""
    import cloudpickle

    class Pickler(cloudpickle.Pickler):  # type: ignore[misc]
        def reducer_override(self, value: object) -> Any:
            is_lock = isinstance(value, type(_CREATING))
            return (threading.Lock, ()) if is_lock else super().reducer_override(value)

    Pickler(file := io.BytesIO()).dump(sampler)
    return file.getvalue()


def _quiet_study(sampler: BaseSampler) -> Study:
    """A study that logs nothing when it is made. Optuna's log level is the user's to set."""
    import optuna

    class OpenStudy(optuna.Study):
        def stop(self) -> None:
            """Grid samplers call this when they are done, which outside `optimize` would raise."""

    storage = optuna.storages.InMemoryStorage()
    logger, mute = logging.getLogger(type(storage).__module__), logging.Filter("nothing")
    with _CREATING:
        logger.addFilter(mute)
        try:
            storage.create_new_study([optuna.study.StudyDirection.MAXIMIZE], "grnopt")
        finally:
            logger.removeFilter(mute)
    return OpenStudy("grnopt", storage, sampler)


@grnopt.hookimpl
def register_searchers(register: grnopt.Register) -> None:
    register(Optuna)
