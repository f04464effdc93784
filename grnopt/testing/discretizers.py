"""The contract of a discretizer."""

import numpy as np

from grnopt._base.arrays import Floats
from grnopt._base.errors import GrnoptError
from grnopt.registry.lookup import get_discretizer
from grnopt.scoring.discretizer import Discretizer

from .contract import check_basics, checking, require, require_same, shipped


def check_discretizer(discretizer: str | Discretizer | type[Discretizer]) -> None:
    """Check that the cuts are finite and ascending, that they repeat, and that neither missing
    values nor the order of the genes change them. Three levels may be refused with a GrnoptError.
    """
    discretizer = get_discretizer(discretizer)
    check_basics(discretizer)
    values = np.random.default_rng(0).lognormal(size=(40, 6)) * [1, 1e4, 1e-4, -1, 1, 1]
    values[:, 4] = 0.1
    values[::3, 1] = values[1:, 5] = np.nan
    with checking(discretizer, "2 levels; among the genes a constant one and one seen once"):
        _check_cuts(discretizer, values, 2)
    with checking(discretizer, "3 levels"):
        try:
            _check_cuts(discretizer, values, 3)
        except GrnoptError:
            return


def _check_cuts(discretizer: Discretizer, values: Floats, levels: int) -> None:
    given = values.copy()
    cuts = np.asarray(discretizer.thresholds(given, levels))
    require(np.array_equal(given, values, equal_nan=True), "changes the values that it is given")
    shape = values.shape[1], levels - 1
    require(cuts.shape == shape, f"returns cuts of shape {cuts.shape}, not {shape}")
    require(np.isfinite(cuts).all(), "returns a cut that is not finite; NaN marks a missing value")
    require((np.diff(cuts) >= 0).all(), "returns cuts that do not ascend")
    again = shipped(discretizer).thresholds(values.copy(), levels)
    require_same(again, cuts, "gives other cuts when asked again")
    padded = np.vstack([values, np.full_like(values, np.nan)])
    require_same(discretizer.thresholds(padded, levels), cuts, "lets missing values move its cuts")
    mirrored = discretizer.thresholds(values[:, ::-1].copy(), levels)
    require_same(mirrored[::-1], cuts, "gives cuts that depend on the order of the genes")
