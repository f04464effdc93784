"""Logistic regression where only some of the real edges are listed."""

import numpy as np
from scipy.optimize import minimize
from scipy.special import expit, log_expit

from grnopt import Floats

from .tuning import TUNING


def fit_listed(
    features: Floats, labels: Floats, counts: Floats, covered: float
) -> tuple[Floats, float]:
    """The most probable weights and coverage in P(listed) = coverage x expit(features @ weights).

    The share of the clearest pairs that are listed shows the coverage. It is
    taken to be no more than `covered`. The first feature is the constant, and a row stands for
    `counts` pairs.
    """
    ridge = np.append(1e-3, np.full(features.shape[1] - 1, TUNING.ridge))
    # The features are much alike. On axes along which they are not, the fit takes few steps.
    axes = np.linalg.inv(np.linalg.cholesky(features.T @ features / 100 + np.diag(ridge))).T
    turned, scale = features @ axes, 1 / np.sqrt(labels.sum() + 1)

    def loss(point: Floats) -> tuple[float, Floats]:
        weights, odds, coverage = axes @ point[:-1], turned @ point[:-1], point[-1] * scale
        real = expit(odds)
        unlisted = 1 - coverage * real
        fit = labels * (np.log(coverage) + log_expit(odds)) + (1 - labels) * np.log(unlisted)
        surprise = counts * (labels - coverage * real) / unlisted
        slope = (ridge * weights) @ axes - surprise * (1 - real) @ turned
        return ridge @ weights**2 / 2 - counts @ fit, np.append(slope, -surprise.sum() / point[-1])

    limits = np.clip([0, covered], *TUNING.coverages) / scale
    start, bounds = np.append(0 * ridge, limits[1]), [*[(None, None)] * len(ridge), tuple(limits)]
    found = minimize(loss, start, jac=True, method="L-BFGS-B", bounds=bounds).x
    return axes @ found[:-1], float(found[-1] * scale)
