"""Optuna's samplers as searchers."""

from __future__ import annotations

import importlib.util
import math
import pickle
import re
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, cast

import grnopt
from grnopt import GrnoptError, Values

from .encoding import Encoding
from .studies import new_study, opened, pickled
from .tuning import TUNING

if TYPE_CHECKING:
    from optuna import Study
    from optuna.samplers import BaseSampler
    from optuna.storages import BaseStorage

_PASSWORD = re.compile(r"(?i)(://[^:/]*:).*(?=@)|((?:password|passwd|pwd)(?:=|%3D))[^&]*")


@dataclass(frozen=True)
class Optuna(grnopt.Searcher):
    """Optuna's tree-structured Parzen estimator, or any other of its samplers.

    Whenever the sampler repeats itself, a new candidate nearby is scored and added to the study.
    With no budget it stops after 100 evaluations without a new best.

    Args:
        sampler: "tpe", "random" or an Optuna sampler. Each search works on its own copy of a
            sampler, which keeps the seed that it was made with: give it one for repeatable runs.
        hint: start from the hint's maximum.
        storage: a database's URL, such as "sqlite:///studies.db", or an Optuna storage. It keeps a
            study for each search, in which higher values are better.
        study_name: a search of one gene adds that gene, as in "grnopt/CycD". A name that is taken
            gets a number, as in "grnopt (2)".
    """

    sampler: str | BaseSampler = "tpe"
    hint: bool = True
    storage: str | BaseStorage | None = None
    study_name: str = "grnopt"

    name = "optuna"

    def __post_init__(self) -> None:
        grnopt.check_choice(self.hint, "hint", True, False)
        if not isinstance(self.storage, str | None):
            from optuna.storages import BaseStorage

            if not isinstance(self.storage, BaseStorage):
                raise GrnoptError(
                    f"storage must be a URL or an Optuna storage, not {self.storage!r}."
                )
        if self.sampler in ("tpe", "random"):
            return
        from optuna import samplers

        if not isinstance(self.sampler, samplers.BaseSampler):
            raise GrnoptError(
                f"sampler must be 'tpe', 'random' or an Optuna sampler, not {self.sampler!r}."
            )
        if isinstance(self.sampler, samplers.GPSampler) and not importlib.util.find_spec("torch"):
            raise GrnoptError("Optuna's GPSampler needs torch. Install it, or use gp-ei.")

    @property
    def options(self) -> dict[str, Any]:
        """These are saved with results and shown in tables, so a URL loses its password."""
        if not isinstance(self.storage, str):
            return super().options
        return super().options | {"storage": _PASSWORD.sub(r"\1\2***", self.storage)}

    def __getstate__(self) -> dict[str, Any]:
        return {**vars(self), "sampler": pickled(self.sampler)}

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update(state, sampler=pickle.loads(state["sampler"]), _copied=True)

    def check(self, space: grnopt.Space, budget: int | None) -> None:
        with opened(self.storage):
            pass  # the database's tables are made once, before workers could race to make them

    def search(self, task: grnopt.Task) -> None:
        from optuna.storages import InMemoryStorage
        from optuna.trial import TrialState

        if isinstance(self.storage, InMemoryStorage) and "_copied" in vars(self):
            task.note("A worker wrote studies to its own copy of the storage. Give a URL instead.")
        space, encoding = task.space, Encoding(task.space)
        name = self.study_name + f"/{space.names[space.genes[0]]}" * task.splits
        with opened(self.storage) as storage:
            study = new_study(storage, name, self._own_sampler(int(task.rng.integers(2**32))))
            try:
                self._optimise(task, study, encoding)
            finally:  # the task ends a search by raising through it, at any point
                trials = study.get_trials(deepcopy=False)
                for trial in trials:
                    if trial.state == TrialState.RUNNING:
                        study.tell(trial.number, state=TrialState.FAIL)
                told = max((t.value for t in trials if t.value is not None), default=-math.inf)
                if task.best_score > told:
                    study.add_trial(encoding.trial(task.best, task.best_score))

    def _optimise(self, task: grnopt.Task, study: Study, encoding: Encoding) -> None:
        from optuna.trial import TrialState

        task.evaluate(task.start if self.hint else task.space.empty)
        explorer = grnopt.Explorer(task, TUNING.patience)

        def add(candidate: Values) -> None:
            study.add_trial(encoding.trial(candidate, task.evaluate(candidate)[0]))

        add(task.best)
        # TPE's own start-up trials are uniform draws, which are far from any sparse network.
        for _ in range(TUNING.first_moves if self.sampler == "tpe" else 0):
            add(explorer.unseen(task.best[None])[0])
        while explorer.goes_on(1):
            trial = study.ask(encoding.distributions)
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
        return cast("BaseSampler", pickle.loads(pickled(self.sampler)))


@grnopt.hookimpl
def register_searchers(register: grnopt.Register) -> None:
    register(Optuna)
