"""`compare`: every pairing and method on every case."""

import warnings
from collections.abc import Hashable, Iterable, Iterator, Mapping, Sequence
from contextlib import closing
from dataclasses import replace
from numbers import Real
from typing import Any

from grnopt._base.checks import check_count, check_positive
from grnopt._base.errors import GrnoptError, GrnoptWarning
from grnopt._base.files import FilePath
from grnopt._base.parallel import WorkerDied, in_workers
from grnopt._base.plugin import MEAN
from grnopt._base.progress import Progress, Shown, wanted
from grnopt.scoring.discretizer import Discretizer

from .comparison import Comparison
from .design import Design
from .entrants import AXES, Entrant, Pairings, budget_axis, line_up
from .grid import Labels, Plugins, labelled, seed_list
from .measures import own_metrics
from .methods import Files, Given, Methods, labelled_methods
from .run import MethodRun, Outcome, PairingRun, Run
from .sources import CaseSource, variants
from .store import Store

_HELD_OUT_SHARE = 0.2


def compare(
    cases: CaseSource | Mapping[Any, CaseSource],
    models: Plugins = None,
    scorers: Plugins = None,
    searchers: Plugins = None,
    seeds: int | Iterable[int] = range(5),
    budget: int | None = None,
    n_jobs: int = 1,
    store: FilePath | None = None,
    *,
    methods: Methods | None = None,
    pairings: Pairings | None = None,
    budgets: Iterable[int | None] | None = None,
    discretizers: Plugins = None,
    vary: Mapping[str, Iterable[Any]] | None = None,
    metrics: Mapping[str, Any] | None = None,
    time_limit: float | None = None,
    discretizer: str | Discretizer = MEAN,
    holdout: float | None = None,
    progress: bool | None = None,
) -> Comparison:
    """Run `infer` for every case, model, scorer, searcher and seed, and any other methods.

    A run that fails, or a pairing that cannot serve a case, is a row with its reason. Ctrl-C
    returns the runs that have finished.

    Args:
        cases: {label: Case}. In place of a Case, a function of the seed that makes one gives
            each seed its own data.
        models, scorers, searchers: names or instances, as a list or as {label: plugin}. None is
            the plugin that `infer` picks.
        seeds: the seeds, or how many.
        budget, time_limit, discretizer: as in `infer`, the same for every run.
        n_jobs: how many runs at a time, as joblib counts them.
        store: a folder. Each run is written there as it ends, and is not run again unless its
            data, prior, truth, settings or code have changed.
        methods: {label: f(data, prior, seed)}, where f returns a table of regulator, target and
            weight. In place of f: "correlation", "lagged_correlation", "random_forest",
            "module:function", or a ranking file, whose path may hold {case} and {seed}.
        pairings: {label: {"model": ..., "scorer": ..., "searcher": ...}}, each perhaps with a
            discretizer and a budget of its own. Then models, scorers and searchers are combined
            only if one of them is given, so {} leaves just the methods.
        budgets, discretizers: several, each for every pairing.
        vary: {keyword: values}. A case that is a function with such a keyword is made with each.
        metrics: {name: f(ranking, case)}, or {name: (f, lowest value, highest value)}. If f has a
            parameter `result`, it is given the Result, or None for a method.
        holdout: the share of the data that a second fit leaves out, to measure its prediction
            error there. None means 0.2 for a case without a truth, and 0 for the others.
        progress: whether to show a bar. None shows one on a terminal or in a notebook.
    """
    time_limit = None if time_limit is None else check_positive(time_limit, "time_limit")
    n_jobs = n_jobs if n_jobs in range(-64, 0) else check_count(n_jobs, "n_jobs")
    if holdout is not None and not (isinstance(holdout, Real) and 0 <= holdout < 1):
        raise GrnoptError(f"holdout is a share of the data and must be in [0, 1), not {holdout!r}.")
    _check_one_or_several("budget", budget, budgets)
    _check_one_or_several("discretizer", None if discretizer is MEAN else discretizer, discretizers)
    shared = (
        labelled(discretizer if discretizers is None else discretizers, "discretizer"),
        budget_axis([budget] if budgets is None else budgets),
    )
    settings = line_up((models, scorers, searchers), pairings, *shared)
    outside, measures = labelled_methods(methods), own_metrics(metrics)
    if not settings and not outside:
        raise GrnoptError("There is nothing to compare: pairings is empty, and there is no method.")
    made = variants(cases, vary, seed_list(seeds))

    runs: dict[Labels, Run] = {}
    for name, variant in made.items():
        for entrant, own in settings.items():
            for seed, case in variant.by_seed.items():
                share = _HELD_OUT_SHARE * (case.truth is None) if holdout is None else holdout
                cell = Labels(name, *entrant, seed)
                runs[cell] = PairingRun(case, seed, measures, time_limit, float(share), *own)
        for label, method in outside.items():
            for seed, case in variant.by_seed.items():
                call = method.at(name, seed) if isinstance(method, Files) else method
                cell = Labels(name, *Entrant(method=label), seed)
                runs[cell] = MethodRun(case, seed, measures, call, label)
    given = {"budget": budgets, "discretizer": discretizers, "pairing": pairings or None}
    design = Design.of(settings, made, measures, [a for a in AXES if given.get(a) is not None])

    kept = None if store is None else Store(store)
    done = _carry_out(list(runs.values()), n_jobs, kept, wanted(progress))
    if interrupted := len(done) < len(runs):
        warnings.warn(
            f"Interrupted: the comparison holds {len(done):,} of its {len(runs):,} runs.",
            GrnoptWarning,
            stacklevel=2,
        )
    outcomes = {cell: done[number] for number, cell in enumerate(runs) if number in done}
    fixed = [label for label, method in outside.items() if isinstance(method, Given)]
    outcomes |= dict(_misapplied(outcomes, fixed, design))
    return Comparison(outcomes, design, design.best_known(outcomes), interrupted)


def _check_one_or_several(name: str, one: object, several: object) -> None:
    if isinstance(one, list | tuple | range):
        raise GrnoptError(f"{name} takes one value. Give several as {name}s=.")
    if one is not None and several is not None:
        raise GrnoptError(f"Give {name} or {name}s, not both.")


def _misapplied(
    outcomes: Mapping[Labels, Outcome], fixed: Sequence[Hashable], design: Design
) -> Iterator[tuple[Labels, Outcome]]:
    """Simulated genes all have the same names, so nothing else would show such a slip."""
    note = "The same ranking is scored on several data sets. A path may hold {case} and {seed}."
    for label in fixed:
        cells = [
            c for c, one in outcomes.items() if c.method == label and one.row["status"] == "ok"
        ]
        if len({design.data_sets[cell.case, cell.seed] for cell in cells}) > 1:
            for cell in cells:
                row = outcomes[cell].row
                yield (
                    cell,
                    replace(outcomes[cell], row=row | {"notes": f"{row['notes']} {note}".strip()}),
                )


def _carry_out(
    runs: Sequence[Run], n_jobs: int, store: Store | None, shown: Shown
) -> dict[int, Outcome]:
    """Outcomes by the runs' numbers: all of them, unless Ctrl-C comes first."""
    done: dict[int, Outcome] = {}
    try:
        if store is not None:
            done = {number: kept for number, run in enumerate(runs) if (kept := store.load(run))}
        missing = [(number, run.execute) for number, run in enumerate(runs) if number not in done]
        with (
            Progress(shown).stage(len(runs), "runs") as report,
            closing(in_workers(missing, n_jobs)) as ended,
        ):
            report(len(done))
            for number, outcome in ended:
                if isinstance(outcome, WorkerDied):
                    outcome = Outcome.without_result(str(outcome))
                done[number] = outcome
                if store is not None:
                    store.save(runs[number], outcome)
                report(len(done))
    except KeyboardInterrupt:
        pass
    return done
