"""Optuna's samplers as searchers."""

from __future__ import annotations

import copy
import importlib.util
import logging
import threading
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import grnopt
from grnopt import GrnoptError, Values

if TYPE_CHECKING:
    from optuna import Study
    from optuna.samplers import BaseSampler

_CREATING = threading.Lock()
OPT = dict(startup=5, repeat="tell", multi=True, gamma=None)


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

    def search(self, task: grnopt.Task) -> None:
        from optuna.distributions import CategoricalDistribution
        from optuna.trial import create_trial

        first = task.start if self.hint else task.space.empty
        task.evaluate(first)
        explorer, encoding = grnopt.Explorer(task, patience=100), Encoding(task.space)
        study = _quiet_study(self._own_sampler(int(task.rng.integers(2**32))))
        domains: dict[str, Any] = {
            name: CategoricalDistribution(choices) for name, choices in encoding.domains.items()
        }

        def add(candidate: Values) -> None:
            score, params = task.evaluate(candidate)[0], encoding.encode(candidate)
            study.add_trial(create_trial(params=params, distributions=domains, value=score))

        add(first)
        if self.sampler == "tpe":
            for _ in range(OPT["startup"]):
                add(explorer.unseen(task.best[None])[0])
        while explorer.goes_on(1):
            trial = study.ask(domains)
            candidate = encoding.decode(trial.params)
            repeat = task.seen(candidate)[0]
            if repeat and OPT["repeat"] == "fail":
                import optuna

                study.tell(trial, state=optuna.trial.TrialState.FAIL)
            else:
                study.tell(trial, task.evaluate(candidate)[0])
            if repeat:
                add(explorer.unseen(candidate[None])[0])

    def _own_sampler(self, seed: int) -> BaseSampler:
        from optuna import samplers

        if self.sampler == "tpe":
            return samplers.TPESampler(
                seed=seed, n_startup_trials=OPT.get("random", 1), multivariate=OPT["multi"]
            )
        if isinstance(self.sampler, str):
            return samplers.RandomSampler(seed)
        return copy.deepcopy(self.sampler)


class Encoding:
    """Candidates as categorical parameters whose every combination is within the cap.

    A variable is a parameter. But a gene that could break its cap has a parameter for each edge
    that it has room for, which holds the number of a choice or -1. That also keeps trials quick.
    """

    def __init__(self, space: grnopt.Space) -> None:
        self._space = space
        self.domains: dict[str, tuple[int, ...]] = {}
        self._variables: dict[str, int] = {}
        self._slots: list[tuple[list[str], range]] = []
        first_variable = first_choice = 0
        for gene in space.split():
            n_optional = int(gene.optional.sum())
            room = gene.depth - (gene.n_variables - n_optional)
            if capped := room < n_optional:
                edges = range(first_choice, first_choice + int(gene.choice_adds.sum()))
                names = [f"gene{gene.genes[0]}.edge{i}" for i in range(room)]
                self._slots.append((names, edges))
                self.domains.update(dict.fromkeys(names, (-1, *edges)))
            for i in range(n_optional if capped else 0, gene.n_variables):
                self._variables[name := f"x{first_variable + i}"] = first_variable + i
                self.domains[name] = gene.values[i]
            first_variable += gene.n_variables
            first_choice += gene.n_choices

    def decode(self, params: dict[str, int]) -> Values:
        space = self._space
        edges = [params[name] for names, _ in self._slots for name in names]
        candidate: Values = space.to_candidates(space.rows([edges]))[0]
        candidate[list(self._variables.values())] = [params[name] for name in self._variables]
        return candidate

    def encode(self, candidate: Values) -> dict[str, int]:
        params = dict.fromkeys(self.domains, -1)
        params.update({name: int(candidate[i]) for name, i in self._variables.items()})
        made = self._space.to_choices(candidate)[0]
        for names, edges in self._slots:
            own = made[(made >= edges.start) & (made < edges.stop)]
            params.update(zip(names, own.tolist(), strict=False))
        return params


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
