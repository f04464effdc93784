"""Whether the network predicts samples that it has not seen."""

import warnings
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from grnopt._base.arrays import Floats
from grnopt._base.checks import check_count, check_positive
from grnopt._base.errors import GrnoptError, GrnoptWarning, warn
from grnopt.data.quality import cleaned
from grnopt.data.series import TimeSeries
from grnopt.inference.infer import infer
from grnopt.inference.result import Result
from grnopt.registry.lookup import get_model, get_scorer, get_searcher

from .ensemble import Ensemble
from .holdout import folds
from .question import any_ensemble

_FOLDS = 4
_CLEAR = 1.645  # standard errors by which the network must win: a one-sided test at 5%
_WORTH = 0.99  # of a rival's error; a stray edge among unrelated genes can win by less
RIVALS = {
    "no_change": '"nothing changes"',
    "gene_mean": "each gene's mean",
    "own_past": "a regression on each gene's own past",
}


@dataclass(frozen=True, eq=False, repr=False)
class Check:
    """How networks that were fitted to parts of the data did on the rest.

    Attributes:
        genes: for each, the mean squared `error` of predicting unseen samples from those before
            them, beside that of `no_change`, of the `gene_mean`, and of a regression on its
            `own_past`. In the data's units; where the dynamics are Boolean rules, on 0 and 1.
        edges: regulator, target, the share of the fits whose network has the edge (`recurrence`),
            and its mean `probability`.
        beaten: whether the network's error is clearly below that of each of the three.
    """

    genes: pd.DataFrame
    edges: pd.DataFrame
    beaten: dict[str, bool]
    n_fits: int

    @property
    def predictive(self) -> bool:
        """Whether the network beats all that needs no network."""
        return all(self.beaten.values())

    @property
    def verdict(self) -> str:
        """The outcome in plain words."""
        errors = self.genes[["error", *RIVALS]]
        shares = errors.div(errors.mean(axis=1), axis=0).sum()
        against = "; ".join(
            _compared(shares["error"], shares[rival], words) for rival, words in RIVALS.items()
        )
        outcome = (
            "The network predicts samples that it has not seen."
            if self.predictive
            else "The network does not predict unseen samples clearly better than a guess that "
            "needs no network, so do not rely on its predictions."
        )
        always = int((self.edges["recurrence"] == 1).sum())
        return (
            f"{outcome} Its error is {against}. Of the {len(self.edges):,} edges found in "
            f"{self.n_fits} fits to parts of the data, every fit had {always:,}."
        )

    def __repr__(self) -> str:
        return self.verdict


def _compared(own: float, rival: float, words: str) -> str:
    if own == rival or rival == 0:
        return f"{'the same as' if own == rival else 'above'} that of {words}"
    return f"{abs(own / rival - 1):.0%} {'below' if own < rival else 'above'} that of {words}"


def check(data: TimeSeries, **keywords: Any) -> Check:
    """Infer a network from three quarters of the data, four times, and predict the rest.

    The keywords are those of `infer`. A `time_limit` is for all the fits together.
    """
    if not isinstance(data, TimeSeries):
        raise GrnoptError("data must be a TimeSeries, from read_series or TimeSeries.from_frame.")
    if keywords.get("start") is not None:
        raise GrnoptError("A start may have seen the samples that are held out. Leave it out.")
    scorer = keywords.get("scorer")
    if scorer is None or "continuous values" in get_scorer(scorer).uses:
        data = cleaned(data)[0]  # once, so that all parts are on one scale
    parts = folds(data, _FOLDS, check_count(keywords.get("seed", 0), "seed", 0))
    if keywords.get("time_limit") is not None:
        keywords["time_limit"] = check_positive(keywords["time_limit"], "time_limit") / len(parts)
    results, errors = [], []
    for fitted, held in parts:
        with warnings.catch_warnings(action="ignore", category=GrnoptWarning):
            results.append(result := infer(fitted, **keywords))
        if result.stopped_by == "interrupt":
            raise KeyboardInterrupt
        errors.append(_errors(result, fitted, held))
    if any(result.cut_short for result in results):
        warn("Some fits were cut short, so the check understates the network. Give it more time.")
    squares = np.concatenate(errors, axis=1)
    if np.isnan(squares).all():
        raise GrnoptError("No gene was measured twice in a series, so nothing can be predicted.")
    with warnings.catch_warnings(action="ignore", category=RuntimeWarning):  # genes never seen
        means = np.nanmean(squares, axis=1)
    genes = pd.DataFrame({"gene": data.genes} | dict(zip(["error", *RIVALS], means, strict=False)))
    return Check(genes, _recurrence(results), _beaten(squares, means), len(parts))


def check_again(result: Result, data: TimeSeries, n_jobs: int) -> Check:
    """`check` with the settings that gave this result."""
    settings, origin = result.settings, result.network.origin
    getters = {"model": get_model, "scorer": get_scorer, "searcher": get_searcher}
    plugins: dict[str, Any] = {
        kind: getters[kind](name, **settings["options"][kind])
        for kind, name in result.pairing.items()
        if kind not in settings["picked"]
    }
    limits = {"budget": settings["budget"], "patience": settings["patience"]}
    if origin is not None:
        plugins |= {"discretizer": origin.discretizer, "prior": origin.prior}
    time_limit = settings["time_limit"] and _FOLDS * settings["time_limit"]
    return check(
        data, **plugins, **limits, time_limit=time_limit, seed=settings["seed"], n_jobs=n_jobs
    )


def _errors(result: Result, fitted: TimeSeries, held: TimeSeries) -> Floats:
    """(5, rows, genes) squared errors: the network's, its rivals', and last the network's again
    with the own past for each gene that has no regulator, since edges must earn the verdict."""
    ensemble, boolean = any_ensemble(result), result.equations is None
    foreseen = ensemble.foretell(held.with_inputs().select(ensemble.genes).courses())
    foreseen = foreseen if boolean else ensemble.values(foreseen)
    known, new = (_history(part, ensemble, boolean) for part in (fitted, held))
    unseen, before, _ = new
    usual = pd.DataFrame(known[0]).mean().to_numpy()
    blend = np.where(np.isnan(blend := _own_past(known, new[1:])), before, blend)
    regulated = np.isin(ensemble.genes, result.edges.query("regulator != target")["target"])
    guesses = foreseen, before, usual, blend, np.where(regulated, foreseen, blend)
    columns = pd.Index(ensemble.genes).get_indexer(pd.Index(held.genes))
    squares = np.array([(guess - unseen)[:, columns] ** 2 for guess in guesses])
    return np.where(np.isnan(squares).any(axis=0), np.nan, squares)


def _history(data: TimeSeries, ensemble: Ensemble, boolean: bool) -> Floats:
    """(3, rows, genes): each free gene's values, and the last two before each in its series."""
    data = data.with_inputs().select(ensemble.genes).courses()
    values = ensemble.states(data.values) if boolean else data.values
    now = pd.DataFrame(np.where(data.clamped[data.series] < 0, values, np.nan))
    filled = now.groupby(data.series).ffill().groupby(data.series)
    return np.array([now, filled.shift(), filled.shift(2).fillna(filled.shift())])


def _own_past(known: Floats, new: Floats) -> Floats:
    """Each gene's regression on its last two values, applied to (2, rows, genes) `new` ones."""
    paired = ~np.isnan(known).any(axis=0)
    with np.errstate(invalid="ignore"):  # a gene that was never seen twice
        centres = known.sum(axis=1, where=paired, keepdims=True) / paired.sum(axis=0)
    rows = np.where(paired, known - centres, 0)
    products = np.einsum("arg,brg->gab", rows, rows)
    slopes = np.linalg.pinv(products[:, 1:, 1:], 1e-6) @ products[:, 1:, :1]
    return np.asarray(centres[0] + np.einsum("arg,ga->rg", new - centres[1:], slopes[:, :, 0]))


def _beaten(squares: Floats, means: Floats) -> dict[str, bool]:
    """A paired test over the samples, in which each gene counts alike."""
    shares = squares[:, ~np.isnan(squares[0]).all(axis=1)] / (means.mean(axis=0) + 1e-300)
    gains = np.nansum(_WORTH * shares[1:4] - shares[[0, 0, 4]], axis=2)
    clear = gains.mean(axis=1) * np.sqrt(gains.shape[1] - 1) > _CLEAR * gains.std(axis=1)
    return dict(zip(RIVALS, clear.tolist(), strict=True))


def _recurrence(results: list[Result]) -> pd.DataFrame:
    pair = ["regulator", "target"]
    found = pd.concat([result.edges[pair] for result in results]).value_counts().sort_index()
    table = (found / len(results)).rename("recurrence").reset_index()
    # An edge too unlikely to be in a ranking has the probability 0.
    each = pd.concat([table[pair].merge(result.candidates) for result in results])
    chances = each.groupby(pair)["probability"].sum(min_count=1) / len(results)
    table = table.merge(chances.reset_index(), how="left")
    return table.sort_values(["recurrence", "probability"], ascending=False, ignore_index=True)
