"""Some targets and their regulators as regressions, side by side so that one call serves many."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from grnopt import Bools, Floats, Ints, kernel

from .dynamics import Dynamics
from .kalman import Filter
from .kinetics import RATE, SCALE
from .regression import FIXED, Fit, Regression
from .tuning import TUNING

Regulators = Ints | Sequence[int]

_VALUES_AT_ONCE = 1 << 17  # what a processor's cache holds


class Design(NamedTuple):
    """What each target's regression is made from. Methods take a row of kinetics for each target.

    A gene's own history is always a predictor. Its last level lets each regulator set move the
    decay rate from its estimate, which would otherwise favour the set that it was made with. Its
    last changes keep a course that is merely smooth from being credited to others.

    Attributes:
        places: (targets, regulators) in the dynamics' curves. Zeros pad a set, and change nothing.
    """

    dynamics: Dynamics
    targets: Ints
    places: Ints

    @classmethod
    def of(cls, dynamics: Dynamics, targets: Ints, sets: Sequence[Regulators]) -> Design:
        regulators = np.full((len(sets), max(map(len, sets))), -1)
        for row, own in zip(regulators, sets, strict=True):
            row[: len(own)] = own
        return cls(dynamics, targets, dynamics.places(targets, regulators))

    def rows(self, which: Ints) -> Design:
        return Design(self.dynamics, self.targets[which], self.places[which])

    def whitened(self, kinetics: Floats) -> tuple[Filter, Floats]:
        """The targets' filters, and the parts in their innovations of the fixed pairs of columns,
        then of each regulator's."""
        dynamics, timeline = self.dynamics, self.dynamics.timeline
        responses = dynamics.levels.responses[self.targets]
        genes = Filter.of(responses, timeline, kinetics)
        # Dividing by the share lost in a step keeps this vague prior from favouring slow decay.
        basals = TUNING.basal / -np.expm1(-np.exp(kinetics[:, RATE]))
        inputs = np.empty((*responses.shape, 2 * (FIXED + self.places.shape[1])))
        _lay_out(
            responses, timeline.bounds, basals, TUNING.history, dynamics.curves, self.places, inputs
        )
        return genes, genes.whiten(inputs, kinetics[:, SCALE].copy())

    def regression(self, kinetics: Floats) -> Regression:
        """The targets on their regulators, with their hidden courses integrated out."""
        return next(self.regressions(kinetics, [self.dynamics.pulse]))

    def regressions(self, kinetics: Floats, pulses: Sequence[Floats]) -> Iterator[Regression]:
        """The same under each of these pulses."""
        dynamics, (genes, columns) = self.dynamics, self.whitened(kinetics)
        powers, remove = dynamics.power(genes.counts), dynamics.factors.remove
        y, columns = remove(genes.innovations), dynamics.factors.remove_from_columns(columns)
        plain = Regression(y, columns, powers * genes.counts / 2, -powers * genes.log_dets / 2)
        # A stimulus has only its own series to show in, so further series must not dilute it.
        boosts = np.maximum(TUNING.stimulus_power / powers, 1)
        for pulse in pulses:
            if pulse.any():
                pushes = whitened_pulses(genes, pulse, kinetics)
                yield plain.stimulated(pushes, dynamics.timeline.bounds, boosts)
            else:
                yield plain

    def fit(self, kinetics: Floats) -> Fit:
        return self.regression(kinetics).fit()

    def residuals(self, kinetics: Floats) -> Floats:
        """The innovations that the regulators leave unexplained, the factors' part included."""
        (genes, columns), fit = self.whitened(kinetics), self.fit(kinetics)
        explained = (columns @ fit.coefficients[:, :, None])[:, :, 0]
        return np.asarray(genes.innovations - explained - fit.stimulated)

    def effects(self, kinetics: Floats) -> Floats:
        """The level that its regulators set each target at each point, up to a constant."""
        n, weights = len(self.dynamics.sources), self.fit(kinetics).coefficients[:, 2 * FIXED :]
        curves = self.dynamics.curves[:, np.where(self.places < 2 * n, self.places % n, -1)]
        return np.asarray(
            np.einsum("tgc,gc->gt", curves.reshape(len(curves), *weights.shape), weights)
        )

    def hits(self, kinetics: Floats) -> Bools:
        """(targets, series): whose stimulus is likely to have acted."""
        regression = self.regression(kinetics)
        regression.full_evidence()
        return regression.hit

    def pushes(self, kinetics: Floats) -> Floats:
        """(targets, points): the pulse, in those series."""
        pulse, bounds = self.dynamics.pulse, self.dynamics.timeline.bounds
        pushes = np.tile(pulse, (len(self.targets), 1))
        if pulse.any():
            pushes[:, : bounds[-1]] *= self.hits(kinetics).repeat(np.diff(bounds), axis=1)
        return pushes


def whitened_pulses(genes: Filter, pulses: Floats, kinetics: Floats) -> Floats:
    """The part of a pulse, or of one for each gene, in the genes' innovations."""
    pushes = np.empty(genes.innovations.shape)
    pushes[:] = pulses
    genes.whiten(pushes.reshape(*pushes.shape, 1), TUNING.stimulus * kinetics[:, SCALE])
    return pushes


def designs(
    dynamics: Dynamics, targets: Sequence[int], sets: Sequence[Regulators]
) -> Iterator[Design]:
    """Each target with its set of regulators, in blocks whose sets are of about one size."""
    order = sorted(range(len(targets)), key=lambda i: -len(sets[i]))
    first = 0
    while first < len(order):
        size = 2 * (FIXED + len(sets[order[first]])) * len(dynamics.pulse)
        block = order[first : first + _VALUES_AT_ONCE // size + 1]
        yield Design.of(dynamics, np.array([targets[i] for i in block]), [sets[i] for i in block])
        first += len(block)


@kernel
def _lay_out(
    responses: Floats,
    bounds: Ints,
    basals: Floats,
    sizes: tuple[float, ...],
    curves: Floats,
    places: Ints,
    inputs: Floats,
) -> None:
    """The columns are the constant; the last response and the two changes that led to it, each
    times its size and 0 where there is none; then the pairs of curves."""
    for g in range(len(responses)):
        series, last, before, earlier = 0, np.nan, np.nan, np.nan
        for t in range(responses.shape[1]):
            if series == len(bounds) or t == bounds[series]:
                series, last, before, earlier = min(series + 1, len(bounds)), np.nan, np.nan, np.nan
            inputs[g, t, 0] = basals[g]
            inputs[g, t, 1] = sizes[0] * last if last == last else 0.0
            inputs[g, t, 2] = sizes[1] * (last - before) if before == before else 0.0
            inputs[g, t, 3] = sizes[2] * (before - earlier) if earlier == earlier else 0.0
            value = responses[g, t]
            last, before, earlier = value if value == value else last, last, before
            for j in range(places.shape[1]):
                place = np.uint32(places[g, j])
                inputs[g, t, 4 + 2 * j] = curves[t, place, 0]
                inputs[g, t, 5 + 2 * j] = curves[t, place, 1]
