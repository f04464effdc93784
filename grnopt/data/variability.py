"""Which genes vary most."""

from __future__ import annotations

import warnings
from typing import TYPE_CHECKING

import numpy as np

from grnopt._base.arrays import Ints

if TYPE_CHECKING:
    from .series import TimeSeries


def liveliest(data: TimeSeries) -> Ints:
    with warnings.catch_warnings(action="ignore", category=RuntimeWarning):  # empty genes
        variances = np.nan_to_num(np.nanvar(data.values, axis=0), nan=-1)
    return np.lexsort((data.genes, -variances))
