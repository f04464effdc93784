"""`compare`: every pairing on every case."""

import itertools
import warnings
from collections.abc import Iterable, Mapping, Sequence
from contextlib import closing
from numbers import Real
from typing import Any

from grnopt._base.checks import check_count, check_positive
from grnopt._base.errors import GrnoptError, GrnoptWarning
from grnopt._base.files import FilePath
from grnopt._base.parallel import WorkerDied, in_workers
from grnopt._base.plugin import MEAN
from grnopt._base.progress import bar, wanted
from grnopt.registry.lookup import get_discretizer
from grnopt.scoring.discretizer import Discretizer

from .case import Case
from .comparison import Comparison
from .grid import PAIRING, CaseSource, Labels, Plugins, cases_by_seed, labelled, seed_list
from .run import Outcome, Row, Run
from .store import Store

_HELD_OUT_SHARE = 0.2


def compare(
    cases: Case | Mapping[Any, CaseSource],
    models: Plugins = None,
    scorers: Plugins = None,
    searchers: Plugins = None,
    seeds: int | Iterable[int] = range(5),
    budget: int | None = None,
    n_jobs: int = 1,
    store: FilePath | None = None,
    *,
    time_limit: float | None = None,
    discretizer: str | Discretizer = MEAN,
    holdout: float | None = None,
    progress: bool | None = None,
) -> Comparison:
    """Run `infer` for every case, model, scorer, searcher and seed.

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
        holdout: the share of the data that a second fit leaves out, to measure its prediction
            error there. None means 0.2 for a case without a truth, and 0 for the others.
        progress: whether to show a bar. None shows one on a terminal or in a notebook.
    """
    budget = None if budget is None else check_count(budget, "budget")
    time_limit = None if time_limit is None else check_positive(time_limit, "time_limit")
    n_jobs = n_jobs if n_jobs in range(-64, 0) else check_count(n_jobs, "n_jobs")
    if holdout is not None and not (isinstance(holdout, Real) and 0 <= holdout < 1):
        raise GrnoptError(f"holdout is a share of the data and must be in [0, 1), not {holdout!r}.")
    axes = list(map(labelled, (models, scorers, searchers), PAIRING))
    seeds, discretizer = seed_list(seeds), get_discretizer(discretizer)
    made = cases_by_seed(cases, seeds)

    grid = list(map(Labels._make, itertools.product(made, *axes, seeds)))
    runs = []
    for cell in grid:
        case = made[cell.case][cell.seed]
        plugins: list[Any] = [axis[label] for axis, label in zip(axes, cell[1:4], strict=True)]
        model, scorer, searcher = plugins
        share = _HELD_OUT_SHARE * (case.truth is None) if holdout is None else float(holdout)
        runs.append(
            Run(case, model, scorer, searcher, discretizer, cell.seed, budget, time_limit, share)
        )
    done = _carry_out(runs, n_jobs, None if store is None else Store(store), wanted(progress))

    if interrupted := len(done) < len(runs):
        warnings.warn(
            f"Interrupted: the comparison holds {len(done):,} of its {len(runs):,} runs.",
            GrnoptWarning,
            stacklevel=2,
        )
    outcomes = {cell: done[number] for number, cell in enumerate(grid) if number in done}
    return Comparison(outcomes, dict(zip(PAIRING, axes, strict=True)), interrupted)


def _carry_out(
    runs: Sequence[Run], n_jobs: int, store: Store | None, shown: bool
) -> dict[int, Outcome]:
    """Outcomes by the runs' numbers: all of them, unless Ctrl-C comes first."""
    done: dict[int, Outcome] = {}
    try:
        if store is not None:
            done = {number: kept for number, run in enumerate(runs) if (kept := store.load(run))}
        missing = [(number, run.execute) for number, run in enumerate(runs) if number not in done]
        with bar(shown, len(runs), "runs") as report, closing(in_workers(missing, n_jobs)) as ended:
            report(len(done))
            for number, outcome in ended:
                if isinstance(outcome, WorkerDied):
                    outcome = Outcome(Row(status="failed", reason=str(outcome)))
                done[number] = outcome
                if store is not None:
                    store.save(runs[number], outcome)
                report(len(done))
    except KeyboardInterrupt:
        pass
    return done
