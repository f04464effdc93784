"""Each gene's pattern over the samples, for telling which genes are expressed together."""

import numpy as np

from grnopt import Floats, TimeSeries, log_scale

from .levels import standardise, unit
from .tuning import TUNING


def standard_logs(data: TimeSeries) -> Floats:
    """(genes, samples) on the log scale, standardised; 0 where a gene is missing."""
    logs = data.values.copy()
    logs[:, ~data.is_input] = log_scale(data.values[:, ~data.is_input])
    return np.nan_to_num(standardise(logs.T))


def profiles(logs: Floats, share: float) -> Floats:
    """Rows of length 1 whose products are correlations, after the broad trends are damped.

    Growth and stress move most genes, and make any two alike. Axes of variation that are stronger
    than the one at this `share` of the ranks are shrunk to about its strength.
    """
    _, sizes, axes = np.linalg.svd(logs, full_matrices=False)
    knee = sizes[int(share * min(int((sizes > 1e-9).sum()), TUNING.most_axes))] + 1e-9
    return unit(logs @ axes.T / np.hypot(sizes, knee))
