"""`evaluate`: a result against the true network."""

from __future__ import annotations

import math
from collections.abc import Iterable
from typing import NamedTuple

import numpy as np
import pandas as pd

from grnopt._base.arrays import Bools, Floats, Ints
from grnopt._base.errors import GrnoptError, listed, warn
from grnopt.inference.ranking import chances
from grnopt.inference.result import COLUMNS, Result
from grnopt.io.edges.cells import amounts, meanings
from grnopt.io.edges.columns import PAIR
from grnopt.io.edges.gold import true_edges
from grnopt.io.edges.statements import columns_of, signs_in
from grnopt.networks.network import Network

METRICS = (
    "tp",
    "fp",
    "fn",
    "tn",
    "precision",
    "recall",
    "f1",
    "specificity",
    "similarity",
    "connectivity_error",
    "sign_accuracy",
    "average_precision",
    "auroc",
)
RECALLS = np.arange(1, 101) / 100


def evaluate(
    result: Result | Network | pd.DataFrame,
    truth: Network | pd.DataFrame,
    effective: bool = False,
    *,
    self_edges: bool | None = None,
    genes: Iterable[str] | None = None,
) -> pd.Series[float]:
    """How close a result is to the true network.

    Every ordered pair of the result's genes counts, whatever a prior said of it.

    Args:
        result: a Result, a Network, or an edge table. Rows are ranked by `probability`, then by
            `gain` or the size of `weight`. Each is a predicted edge, unless a column `present`
            says which are.
        truth: a Network or an edge table. A row with sign 0 is no edge.
        effective: count a true edge only if its target's rule depends on it.
        self_edges: whether a gene paired with itself counts. None: it does, unless the truth is
            a table without any self-edge, as DREAM's gold standards are.
        genes: count only the pairs among these genes.

    Returns:
        tp, fp, fn, tn, precision (0 for an empty prediction), recall, f1 and specificity;
        similarity, sqrt(precision x specificity) (Lopes et al. 2011, Eq. 7);
        connectivity_error, the L1 distance of the signed matrices (Alali and Imani 2022): 1 for a
        false or missed edge, 2 for a wrong sign;
        sign_accuracy, among the correct edges that have a sign on both sides;
        average_precision and auroc of the ranking, in which pairs that are not listed come last.
        Ties earn nothing, so an empty ranking scores chance. What is undefined is NaN.
    """
    return assess(result, truth, effective, self_edges, genes)[0]


def assess(
    result: Result | Network | pd.DataFrame,
    truth: Network | pd.DataFrame,
    effective: bool,
    self_edges: bool | None,
    genes: Iterable[str] | None,
) -> tuple[pd.Series[float], Floats]:
    """The metrics of `evaluate`, and the ranking's precision on reaching each of `RECALLS`."""
    predicted, actual = predictions(result), _true_edges(truth, effective)
    index = _counted_genes(result, truth, predicted, actual, genes)
    actual = actual[actual["present"]]
    if self_edges is None:
        self_edges = isinstance(truth, Network) or any(actual["regulator"] == actual["target"])
    found, true = (
        _Pairs.of(predicted, index, self_edges, ordered=isinstance(result, Result)),
        _Pairs.of(actual, index, self_edges),
    )
    n_pairs = len(index) * (len(index) - (not self_edges))

    match = pd.Index(true.codes).get_indexer(pd.Index(found.codes))
    hits = found.present & (match >= 0)
    tp = int(hits.sum())
    fp, fn = int(found.present.sum()) - tp, len(true.codes) - tp
    tn = n_pairs - tp - fp - fn
    agreement = found.signs[hits] * true.signs[match[hits]]
    right, wrong = int((agreement > 0).sum()), int((agreement < 0).sum())
    precision, specificity = tp / max(tp + fp, 1), _ratio(tn, tn + fp)
    curve = _Curve.of(found.ranks, match >= 0, tp + fn, n_pairs)
    values = (
        *(tp, fp, fn, tn),
        *(precision, _ratio(tp, tp + fn), _ratio(2 * tp, 2 * tp + fp + fn), specificity),
        math.sqrt(precision * specificity),
        fp + fn + 2 * wrong,
        _ratio(right, right + wrong),
        curve.average_precision,
        curve.auroc,
    )
    return pd.Series(values, index=list(METRICS), dtype=float), curve.precision_at(RECALLS)


def _ratio(part: float, whole: float) -> float:
    return part / whole if whole else math.nan


def predictions(result: Result | Network | pd.DataFrame) -> pd.DataFrame:
    """Regulator, target, sign and present, and any gain or probability."""
    if isinstance(result, Result):
        return result.candidates
    if isinstance(result, Network):
        return result.edges.assign(present=True)
    if not isinstance(result, pd.DataFrame):
        raise GrnoptError("result must be a Result, a Network or an edge table (a DataFrame).")
    found, genes = columns_of(result, None, "The result", ranked=True)
    table = pd.DataFrame({role: found[role].to_numpy() for role in PAIR}, dtype=object)
    present, table["sign"] = signs_in(found, table, "absent", "The result")
    table["present"] = present != 0
    if "weight" in found:
        table["gain"] = np.abs(meanings(found["weight"], "The result")[1])
    for role in found.keys() & {"probability", "gain", "present"}:
        table[role] = amounts(found[role], "The result")
    if "numbers" in found and not found.keys() & {"weight", "gain", "probability"}:
        label = found["numbers"].name
        warn(f"The result is not ranked by {label!r}. If larger means surer, call it weight.")
    table.attrs["genes"] = genes
    return table


def ranked(predicted: pd.DataFrame, *, ordered: bool = False) -> pd.DataFrame:
    """`predictions` in the order that `evaluate` gives them, each pair once, with a `weight` that
    falls from 1 with the rank. `ordered` says that the rows are best first already."""
    table = predicted.reindex(columns=[*COLUMNS, "present"])
    table["present"] = table["present"].astype(bool)
    genes = pd.Index(pd.unique(table[PAIR].to_numpy().ravel()))
    pairs = _Pairs.of(table, genes, self_edges=True, ordered=ordered)
    table = table.take(pairs.rows).reset_index(drop=True)
    table.insert(2, "weight", 1 - pairs.ranks / (pairs.ranks.max(initial=0) + 1))
    return table


def _true_edges(truth: Network | pd.DataFrame, effective: bool) -> pd.DataFrame:
    if not isinstance(truth, Network):
        return true_edges(truth, source="The truth").assign(present=True)
    rules = [rule for rule in truth.rules.values() if not rule.is_input]
    acts = np.array([acts for rule in rules for acts in rule.acts], bool)
    return truth.edges.assign(present=acts | (not effective))


def _counted_genes(
    result: Result | Network | pd.DataFrame,
    truth: Network | pd.DataFrame,
    predicted: pd.DataFrame,
    actual: pd.DataFrame,
    chosen: Iterable[str] | None,
) -> pd.Index[str]:
    """A network knows all its genes; a table names only those that it has a row for."""
    sides = [result.network if isinstance(result, Result) else result, truth]
    names = [
        set(side.genes)
        if isinstance(side, Network)
        else {*table["regulator"], *table["target"], *table.attrs.get("genes", ())}
        for side, table in zip(sides, (predicted, actual), strict=True)
    ]
    counted = names[0] | names[1] if chosen is None else set(chosen)
    for side, known, name in zip(sides, names, ("result", "truth"), strict=True):
        if isinstance(side, Network) and (lacking := sorted(counted - known)):
            raise GrnoptError(
                f"The {name} lacks these genes: {listed(lacking)}. "
                "Make the names agree, or choose the genes to count with genes=."
            )
    return pd.Index(sorted(counted))


class _Pairs(NamedTuple):
    """The rows of an edge table that count, each pair once. Rank 0 is best; ties share a rank."""

    codes: Ints
    signs: Floats
    present: Bools
    ranks: Ints
    rows: Ints

    @classmethod
    def of(
        cls, table: pd.DataFrame, genes: pd.Index[str], self_edges: bool, *, ordered: bool = False
    ) -> _Pairs:
        """`ordered` says that the rows are best first already."""
        regulators, targets = (
            genes.get_indexer(pd.Index(table[end])).astype(np.int64)
            for end in ("regulator", "target")
        )
        present = table["present"].to_numpy(bool)
        merits = table.reindex(columns=["probability", "gain"]).to_numpy(float, na_value=np.nan)
        # Rounded as in a result's ranking, so that the last bits of a sum break no tie.
        keys = np.column_stack(
            [_rounded(chances(*merits.T), 12), _rounded(merits[:, 1], 9), present]
        )
        counts = (regulators >= 0) & (targets >= 0) & (self_edges | (regulators != targets))
        rows = np.flatnonzero(counts & (present | ~np.isnan(merits).all(axis=1)))
        rows = rows if ordered else rows[np.lexsort(-keys[rows].T[::-1])]
        codes = regulators[rows] * len(genes) + targets[rows]
        first = ~pd.Index(codes).duplicated()
        rows, codes = rows[first], codes[first]
        ranks = np.zeros(len(rows), np.int64)
        ranks[1:] = (keys[rows[1:]] != keys[rows[:-1]]).any(axis=1).cumsum()
        signs = table["sign"].to_numpy(float, na_value=np.nan)
        return cls(codes, signs[rows], present[rows], ranks, rows)


def _rounded(merits: Floats, digits: int) -> Floats:
    return np.where(np.isnan(merits), -np.inf, merits.round(digits))


class _Curve(NamedTuple):
    """True and false positives so far, after each group of tied pairs."""

    true: Floats
    false: Floats

    @classmethod
    def of(cls, ranks: Ints, hits: Bools, n_true: int, n_pairs: int) -> _Curve:
        true = np.append(np.bincount(ranks, hits).cumsum(), n_true).astype(float)
        return cls(true, np.append(np.bincount(ranks).cumsum(), n_pairs) - true)

    @property
    def precision(self) -> Floats:
        return np.asarray(self.true / np.maximum(self.true + self.false, 1))

    def precision_at(self, recalls: Floats) -> Floats:
        if not self.true[-1]:
            return np.full(len(recalls), np.nan)
        return self.precision[np.searchsorted(self.true / self.true[-1], recalls - 1e-12)]

    @property
    def average_precision(self) -> float:
        return _ratio(float(np.diff(self.true, prepend=0) @ self.precision), self.true[-1])

    @property
    def auroc(self) -> float:
        area = np.trapezoid(np.append(0, self.true), np.append(0, self.false))
        return _ratio(float(area), self.true[-1] * self.false[-1])
