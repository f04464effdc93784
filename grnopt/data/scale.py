"""Expression on a scale from 0, which is none at all, to 1, the highest level seen."""

import warnings
from typing import NamedTuple

import numpy as np

from grnopt._base.arrays import Bools, Floats

from .technical import floor_of

_MIDDLE = 0.45  # logs are bent no more than puts a gene's median at e to minus this
_NOISE = 0.15  # values this share of the top below 0 are error of measurement, and no log ratios


class Scale(NamedTuple):
    """For each gene, a rising map from the data's units to the square root of its amount.

    The base of logs is not known, so they are only bent towards amounts. Doses are not bent.

    Attributes:
        none, top: the values that stand for no expression, and for the highest.
        bend: the power, or for `logged` values the factor in the exponent.
    """

    none: Floats
    top: Floats
    bend: Floats
    logged: Bools

    @classmethod
    def of(cls, values: Floats, is_input: Bools) -> Scale:
        """For (samples, genes). Data with negative values have no zero, so none is put below the
        whole table, and half a gene's range below its lowest value."""
        with warnings.catch_warnings(action="ignore", category=RuntimeWarning):  # empty genes
            low, middle, top = (
                np.nan_to_num(f(values, axis=0)) for f in (np.nanmin, np.nanmedian, np.nanmax)
            )
        least, most = low[~is_input].min(), top[~is_input].max()
        has_zero = (low >= -_NOISE * top) & (least >= -_NOISE * most)
        none = np.where(has_zero, 0, np.minimum(low - (top - low) / 2, least))
        none = np.where(is_input, np.minimum(low, 0), none)
        top = np.where(top > none, top, none + 1)
        logged = ~is_input & (floor_of(values[:, ~is_input]) is None)
        factor = _MIDDLE / np.maximum(top - middle, _MIDDLE / np.log(2))
        return cls(none, top, np.select([logged, is_input], [factor, 1], 0.5), logged)

    def states(self, values: Floats) -> Floats:
        """From the data's units, along the last axis."""
        above, span = np.maximum(values, self.none) - self.none, self.top - self.none
        rate = np.where(self.logged, self.bend, 1 / span)
        unlogged = np.exp(np.minimum(rate * (above - span), 30)) * -np.expm1(-rate * above)
        return np.where(
            self.logged, unlogged / -np.expm1(-rate * span), (above / span) ** self.bend
        )

    def values(self, states: Floats) -> Floats:
        """To the data's units."""
        span = self.top - self.none
        with np.errstate(divide="ignore", over="ignore"):
            logs = span + np.log(states + (1 - states) * np.exp(-self.bend * span)) / self.bend
            above = np.where(self.logged, logs, span * states ** (1 / self.bend))
        return np.asarray(self.none + np.where(states == 0, 0, above))
