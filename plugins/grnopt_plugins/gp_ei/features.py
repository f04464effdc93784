"""The linear part of the default surrogate: a score as a weighted sum of features.

The features are numbered: one for each choice; a trend for each variable, which orders its
values; the number of edges; and the hint. All are measured from the best trial, which leaves most
of them zero however many edges the trials have in common.
"""

import numpy as np

from grnopt import Floats

from .menus import Offer
from .trials import Trials


class Features:
    """The features on which the trials differ.

    Attributes:
        numbers: which features these are.
        values: (features, trials).
    """

    def __init__(self, trials: Trials, hints: Floats) -> None:
        space, candidates = trials.space, trials.candidates.T
        varies = (candidates != candidates[:, :1]).any(axis=1)
        variables, choices = np.flatnonzero(varies), np.flatnonzero(varies[space.choice_variables])
        made = candidates[space.choice_variables[choices]] == space.choice_values[choices, None]
        trends = np.sign(candidates[variables] - space.empty[variables, None])
        values = np.vstack([made, trends, made[space.choice_adds[choices]].sum(axis=0), hints])
        last = space.n_choices + space.n_variables
        self.numbers = np.concatenate([choices, space.n_choices + variables, [last, last + 1]])
        self.values = np.ascontiguousarray(values - values[:, :1])
        self._space, self._best = space, trials.candidates[0]

    def covariance(self, variances: Floats) -> Floats:
        """(trials, trials), where the features' weights are independent with these variances."""
        return np.asarray(self.values.T @ (self.values * variances[self.numbers, None]))

    def on_offer(
        self, offer: Offer, hints: Floats, variances: Floats
    ) -> tuple[Floats, Floats, Floats]:
        """Their share of a `Forecast`'s variances, shared and terms."""
        space, used = self._space, offer.used
        loads = np.vstack([self.values * variances[self.numbers, None], 0 * self.values[0]])
        places = np.full(len(variances), -1)
        places[self.numbers] = np.arange(len(self.numbers))

        variables, values = space.choice_variables[used], space.choice_values[used]
        trends, empty, best = space.n_choices + variables, space.empty[variables], self._best
        way, best_way = np.sign(values - empty), np.sign(best[variables] - empty)
        # What making each choice adds to the sum of variance x (feature - the best's feature)^2.
        spread = variances[used] * np.where(values == best[variables], -1, 1)
        spread += variances[trends] * way * (way - 2 * best_way)
        terms = loads[places[used]] + way[:, None] * loads[places[trends]]
        totals = offer.total(np.column_stack([spread, space.choice_adds[used], terms]))
        totals -= totals.take(offer.best[offer.genes], axis=1)

        shared = np.array([totals[1], hints])
        terms = totals[2:] + loads[-3:-1].T @ shared
        return totals[0], shared * np.sqrt(variances[-2:, None]), terms
