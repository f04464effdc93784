"""Which genes vary most."""

from __future__ import annotations

import warnings
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from grnopt._base.arrays import Ints

from .quality import cleaned
from .technical import log_scale

if TYPE_CHECKING:
    from .series import TimeSeries

_NEIGHBOURS = 101  # genes of about the same level, whose median variance is the usual one


def liveliest(data: TimeSeries) -> Ints:
    """The genes by how far their variance exceeds the usual at their level, on the log scale.

    Plain variance picks the highest expressed, and that of logs the lowest.
    """
    values = data.values if data.is_boolean else log_scale(cleaned(data)[0].values)
    with warnings.catch_warnings(action="ignore", category=RuntimeWarning):  # empty genes
        levels, variances = np.nanmean(values, axis=0), np.nanvar(values, axis=0)
    varying = np.flatnonzero(variances > 1e-20)
    merits = np.where(np.isnan(variances), -2.0, -1.0)
    merits[varying] = variances[varying]
    if not data.is_boolean and len(varying) > _NEIGHBOURS:
        by_level = varying[np.lexsort((np.array(data.genes)[varying], levels[varying]))]
        usual = pd.Series(merits[by_level]).rolling(_NEIGHBOURS, 1, center=True).median()
        merits[by_level] /= usual.to_numpy()
    return np.lexsort((np.array(data.genes), -merits))
