"""What each gene did when another was held: evidence of direction that no correlation gives."""

import numpy as np

from grnopt import Floats, TimeSeries

from .levels import Levels
from .timeline import Timeline
from .tuning import TUNING


class Interventions:
    """The steady states in which a single gene is clamped.

    The regression has them too, but its smooth curves seldom reach from a regulator's usual range
    to its absence. A gene that shares the target's regulator then fits better than the regulator.
    """

    def __init__(self, data: TimeSeries, timeline: Timeline, levels: Levels) -> None:
        held = data.clamped[timeline.series[timeline.steady]] >= 0
        self._points, self._genes = np.nonzero(held & (held.sum(axis=1, keepdims=True) == 1))
        self._responses = levels.responses[:, timeline.steady]

    def log_odds(self, target: int) -> Floats | float:
        """Each gene's log Bayes factor as a regulator, by how far its clamp moved the target."""
        values = self._responses[target]
        seen = values[~np.isnan(values)]
        if not len(self._points) or len(seen) < TUNING.fewest_steady:
            return 0.0
        spread = 1.48 * np.median(np.abs(seen - np.median(seen))) + 1e-9
        z = ((values[self._points] - np.median(seen)) / spread).clip(-10, 10)
        moved = np.exp(z**2 / 2 * (1 - TUNING.clamp_effect**-2)) / TUNING.clamp_effect
        direct, other = (1 + share * (moved - 1) for share in TUNING.moved_shares)
        factors = np.nan_to_num(np.log(direct / other))
        # Several mutants of one gene share its indirect targets, so they count as one.
        n = len(self._responses)
        mutants = np.bincount(self._genes, minlength=n).clip(1)
        return np.asarray(np.bincount(self._genes, factors, n) / mutants)
