"""Simple rankings that a new method should beat. Each is a method for `compare`.

They rank the pairs that the prior allows, self-edges aside, and use nothing else of the prior. A
ranking names no network, so they mark their best pairs as `present`: twice as many as genes.
"""

import joblib
import numpy as np
import pandas as pd

from grnopt._base.arrays import Bools, Floats
from grnopt._base.checks import check_count
from grnopt._base.errors import GrnoptError, PairingError
from grnopt.data.prior import Prior
from grnopt.data.series import TimeSeries

_EDGES_A_GENE = 2  # about what curated networks have


def correlation(data: TimeSeries, prior: Prior | None = None, seed: int = 0) -> pd.DataFrame:
    """Pearson's correlation between the genes, over all samples. It knows no direction."""
    values = data.with_inputs().values
    return _ranking(data, prior, _correlations(values, values))


def lagged_correlation(data: TimeSeries, prior: Prior | None = None, seed: int = 0) -> pd.DataFrame:
    """Pearson's correlation between a regulator, and its target one sample later."""
    return _ranking(data, prior, _correlations(*_transitions(data)))


def random_forest(
    data: TimeSeries, prior: Prior | None = None, seed: int = 0, *, n_trees: int = 100
) -> pd.DataFrame:
    """A regulator's importance in a random forest that predicts the target one sample later.

    The target's own past is among the predictors. It needs ``grnopt[forest]``.
    """
    check_count(n_trees, "n_trees")
    try:
        from sklearn.ensemble import RandomForestRegressor
    except ImportError:
        raise GrnoptError(
            "random_forest needs scikit-learn: pip install 'grnopt[forest]'."
        ) from None
    (before, after), allowed = _transitions(data), _allowed(data, prior)
    weights = np.zeros(allowed.shape)
    for target, own in enumerate(allowed):
        seen, predictors = ~np.isnan(after[:, target]), np.union1d(own.nonzero()[0], [target])
        if own.any() and seen.sum() > 1:
            forest = RandomForestRegressor(n_trees, max_features="sqrt", random_state=seed % 2**32)
            with joblib.parallel_config("sequential"):  # or each tree is a task for a cluster
                forest.fit(before[np.ix_(seen, predictors)], after[seen, target])
                weights[target, predictors] = forest.feature_importances_
    return _ranking(data, prior, weights)


def _transitions(data: TimeSeries) -> tuple[Floats, Floats]:
    """Each sample and the next, in which clamped genes are NaN. Gaps are bridged only if there is
    nothing else."""
    courses = data.with_inputs().courses()
    rows = np.flatnonzero(courses.measured)
    first, second = (part[np.diff(courses.series[rows]) == 0] for part in (rows[:-1], rows[1:]))
    if not len(first):
        raise PairingError("No series has two measured time points.")
    if (adjacent := second - first == 1).any():
        first, second = first[adjacent], second[adjacent]
    free = courses.clamped[courses.series[second]] < 0
    return courses.values[first], np.where(free, courses.values[second], np.nan)


def _correlations(regulators: Floats, targets: Floats) -> Floats:
    """(targets, regulators), each pair over the samples that have both; 0 where one is constant."""
    x, y = (np.ma.masked_invalid(values).anom(axis=0).filled(0) for values in (regulators, targets))
    has_x, has_y = (1.0 - np.isnan(values) for values in (regulators, targets))
    n, sum_x, sum_y = np.maximum(has_y.T @ has_x, 1), has_y.T @ x, y.T @ has_x
    squares_x, squares_y = has_y.T @ x**2, y.T**2 @ has_x
    spread = (squares_x - sum_x**2 / n) * (squares_y - sum_y**2 / n)
    varies = spread > 1e-12 * squares_x * squares_y
    products = y.T @ x - sum_x * sum_y / n
    # Rounded, so that the last bits of a sum do not decide between a pair's two directions.
    return np.where(varies, products / np.sqrt(np.where(varies, spread, 1)), 0).round(12)


def _allowed(data: TimeSeries, prior: Prior | None) -> Bools:
    genes = data.with_inputs().genes
    candidates = (prior or Prior()).resolve(genes, data.inputs)
    allowed = np.zeros((len(genes), len(genes)), bool)
    for target in range(len(genes)):
        allowed[target, candidates[target].regulators] = True
    np.fill_diagonal(allowed, False)
    return allowed


def _ranking(data: TimeSeries, prior: Prior | None, weights: Floats) -> pd.DataFrame:
    genes = np.array(data.with_inputs().genes, object)
    targets, regulators = _allowed(data, prior).nonzero()
    table = pd.DataFrame({"regulator": genes[regulators], "target": genes[targets]})
    table["weight"] = weights[targets, regulators]
    ranks = table["weight"].abs().rank(method="max", ascending=False)  # ties stay out together
    table["present"] = (ranks <= _EDGES_A_GENE * len(data.genes)) & (table["weight"] != 0)
    return table.take(np.argsort(ranks.to_numpy(), kind="stable")).reset_index(drop=True)
