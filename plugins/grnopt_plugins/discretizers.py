"""Cuts between expression levels."""

from dataclasses import dataclass

import numpy as np

import grnopt
from grnopt import Floats


@dataclass(frozen=True)
class Mean(grnopt.Discretizer):
    """Two levels: above the gene's mean or not. Three: a third of the way to each extreme.

    The quantisation of Lopes et al. (2011): on z-scores, the cuts are at 0, or at a third of the
    smallest and a third of the largest.
    """

    name = "mean"

    def thresholds(self, values: Floats, levels: int) -> Floats:
        low, high = np.nanmin(values, axis=0), np.nanmax(values, axis=0)
        mean = np.nanmean(values, axis=0).clip(low, high)  # rounding must not split a constant
        if levels == 2:
            return np.asarray(mean[:, None])
        return np.column_stack([mean + (low - mean) / 3, mean + (high - mean) / 3])


@grnopt.hookimpl
def register_discretizers(register: grnopt.Register) -> None:
    register(Mean)
