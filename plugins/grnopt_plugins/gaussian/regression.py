"""The marginal likelihood of regulator sets, in a regression with sparse stimuli."""

import math
from copy import copy
from typing import NamedTuple

import numpy as np

from grnopt import Bools, Floats, Ints, Values, kernel

from .tuning import TUNING

_TINY = 1e-9  # keeps the log of a perfect fit finite
FIXED = 2  # pairs of columns that are in every model
_UNSIGNED = np.empty(0, np.int8)
_REMEMBERED = 208  # pairs of columns whose products with the others are kept
_FEW = 64  # pairs, among which it is quicker to take every product at once


class Fit(NamedTuple):
    """For each gene: each column's mean coefficient, the stimuli's part in each point, and the
    estimate of s^2."""

    coefficients: Floats
    stimulated: Floats
    noises: Floats

    @property
    def slopes(self) -> Floats:
        """Each regulator's coefficient on the curve that rises with it."""
        return self.coefficients[:, 2 * FIXED :: 2]


class Regression:
    """For each of some genes, y = X b + sum over the series that are hit of c_s u_s + noise of
    variance s^2.

    X, which is (genes, points, columns), has FIXED pairs of columns that are always in, then a
    pair for each regulator; u_s is a pulse in series s and 0 elsewhere. Coefficients are N(0, s^2)
    and log s is flat. With Z for all the columns in use, the log evidence is

        offset - log det(I + Z'Z) / 2 - weight log(y' (I + Z Z')^-1 y),

    and the evidence is averaged over which series are hit. A regression remembers products
    between calls, so it serves one thread.
    """

    def __init__(self, y: Floats, columns: Floats, weights: Floats, offsets: Floats) -> None:
        self._y, self._columns, self._weights, self._offsets = y, columns, weights, offsets
        n, n_points, width = columns.shape
        self._squares = (y * y).sum(axis=1) + _TINY
        self._own = np.zeros((n, 3, width // 2))
        _own_products(columns, self._own)
        self._pairs = np.empty((n, min(width, 2 * _REMEMBERED), width))
        self._begin()
        self._pulses = np.zeros((n, n_points))
        self._bounds: Ints = np.zeros(1, np.int64)
        self._crossed, self._stimuli = np.empty((n, 0, width)), np.empty((n, 2, 0))
        self._hit, self._boosts = np.empty((n, 0), bool), np.ones(n)

    def _begin(self) -> None:
        """Take the columns' products with y, and with the pairs that are sure to be asked for."""
        columns, (n, n_rows, width) = self._columns, self._pairs.shape
        held = width // 2 if width <= 2 * _FEW else FIXED
        products = (
            np.concatenate([columns[:, :, : 2 * held].mT, self._y[:, None]], axis=1) @ columns
        )
        self._pairs[:, : 2 * held], self._overlaps = products[:, :-1], products[:, -1].copy()
        self._holders = np.full((n, n_rows // 2 + 1), -1)
        self._holders[:, :held], self._holders[:, -1] = np.arange(held), held - 1

    def within(self, host: Regression) -> Regression:
        """This regression, on the regulators of a host that has the same filter.

        Its own regulators take the host's last places. The host's arrays are written over, so it
        is no longer of use but as a host, and neither is an earlier guest.
        """
        other, n = copy(self), self._own.shape[2] - FIXED
        pairs = np.r_[:FIXED, -n:0]
        columns = (2 * pairs[:, None] + (0, 1)).ravel()
        host._columns[:, :, columns], host._crossed[:, :, columns] = self._columns, self._crossed
        host._own[:, :, pairs] = self._own
        other._columns, other._crossed = host._columns, host._crossed
        other._own, other._pairs = host._own, host._pairs
        other._begin()
        return other

    def stimulated(self, pulses: Floats, bounds: Ints, boosts: Floats) -> Regression:
        """The same with (genes, points) pulses, in the series that these bounds mark off.

        The stimuli are summed out at `boosts` times the weight, and their term divided by as much.
        """
        other, (n, _, width), n_series = copy(self), self._columns.shape, len(bounds) - 1
        other._pulses, other._bounds, other._hit = pulses, bounds, np.zeros((n, n_series), bool)
        other._crossed, other._stimuli = np.zeros((n, n_series, width)), np.zeros((n, 2, n_series))
        other._boosts = boosts
        _cross(self._y, self._columns, pulses, bounds, other._crossed, other._stimuli)
        return other

    def evidence(self, sets: Ints, signs: Values = _UNSIGNED) -> Floats:
        """(genes, sets), for int32 rows of positions among the regulators, padded at the end
        with -1.

        `signs` has +1, -1 or 0 for each regulator. A sign confines the prior of the regulator's
        first coefficient to that half, which multiplies the evidence by twice the posterior
        probability of the half.
        """
        scores = np.empty((len(self._y), len(sets)))
        _evidence(
            sets, signs, self._columns, self._own, self._overlaps, self._crossed, self._stimuli,
            self._pairs, self._holders, self._hit, self._squares, self._weights, self._offsets,
            self._boosts, TUNING.hit, scores,
        )  # fmt: skip
        return scores

    def full_evidence(self) -> Floats:
        """Each gene's log evidence with every regulator in."""
        return self.evidence(np.arange(self._own.shape[2] - FIXED, dtype=np.int32)[None])[:, 0]

    def fit(self) -> Fit:
        """With every regulator and the likely stimuli in."""
        if self._hit.size:
            self.full_evidence()
        # The series share no points, so each stimulus is integrated out on its own.
        shrink, moved = self._hit / self._stimuli[:, 0], self._stimuli[:, 1]
        crossed = self._crossed.mT * shrink[:, None]
        precision = self._columns.mT @ self._columns - crossed @ self._crossed
        overlaps = self._overlaps[:, :, None] - crossed @ moved[:, :, None]
        coefficients = np.linalg.solve(precision + np.eye(precision.shape[1]), overlaps)
        left = self._squares - (shrink * moved**2).sum(axis=1)
        left -= (coefficients * overlaps).sum(axis=(1, 2))
        sizes = shrink * moved - (coefficients * crossed).sum(axis=1)
        stimulated = self._pulses.copy()
        stimulated[:, : self._bounds[-1]] *= sizes.repeat(np.diff(self._bounds), axis=1)
        noises = np.maximum(left, _TINY) / np.maximum(2 * self._weights, 1)
        return Fit(np.asarray(coefficients[:, :, 0]), stimulated, noises)


@kernel
def _own_products(columns: Floats, own: Floats) -> None:
    """For each pair of columns a and b: a'a, a'b and b'b."""
    for g in range(len(columns)):
        for t in range(columns.shape[1]):
            for j in range(own.shape[2]):
                a, b = columns[g, t, 2 * j], columns[g, t, 2 * j + 1]
                own[g, 0, j] += a * a
                own[g, 1, j] += a * b
                own[g, 2, j] += b * b


@kernel
def _cross(
    y: Floats, columns: Floats, pulses: Floats, bounds: Ints, crossed: Floats, stimuli: Floats
) -> None:
    """Each column's product with each series' pulse u. For each series, 1 + u'u and u'y."""
    for g in range(len(y)):
        for s in range(len(bounds) - 1):
            stimuli[g, 0, s] = 1
            for t in range(bounds[s], bounds[s + 1]):
                u = pulses[g, t]
                stimuli[g, 0, s] += u * u
                stimuli[g, 1, s] += u * y[g, t]
                for c in range(columns.shape[2] if u else 0):
                    crossed[g, s, c] += u * columns[g, t, c]


@kernel
def _evidence(
    sets: Ints,
    signs: Values,
    columns: Floats,
    own: Floats,
    overlaps: Floats,
    crossed: Floats,
    stimuli: Floats,
    pairs: Floats,
    holders: Ints,
    hit: Bools,
    squares: Floats,
    weights: Floats,
    offsets: Floats,
    boosts: Floats,
    chance: float,
    scores: Floats,
) -> None:
    """Grows a Cholesky factor by two rows for each regulator, and keeps the rows of the
    regulators that a set shares with the one before. The diagonal holds reciprocals.

    `solved` and `pulses` are the factor's inverse times the columns' products with y and with the
    pulses. `left` and `unfitted` are what remains of y'y and of `stimuli` after each regulator.
    """
    width, n_series = sets.shape[1] + FIXED, hit.shape[1]
    factor, solved = np.zeros((2 * width, 2 * width)), np.zeros(2 * width)
    left, log_det = np.zeros(width + 1), np.zeros(width + 1)
    members, slots = np.zeros(width, np.int64), np.zeros(width, np.int64)
    pulses, unfitted = np.zeros((2 * width, n_series)), np.zeros((width + 2, 2, n_series))
    picked = np.zeros((n_series, n_series))
    for g in range(len(scores)):
        left[0], weight, depth = squares[g], weights[g], 0
        for s in range(n_series):
            unfitted[0, 0, s], unfitted[0, 1, s] = stimuli[g, 0, s], stimuli[g, 1, s]
        for row in range(len(sets)):
            size = 0
            while size < FIXED or (size < width and sets[row, size - FIXED] >= 0):
                j = size if size < FIXED else sets[row, size - FIXED] + FIXED
                k, a, b, size = size, 2 * size, 2 * size + 1, size + 1
                if k < depth and members[k] == j:
                    continue
                depth, members[k], slots[k] = size, j, min(j, _REMEMBERED - 1)
                aa, ab, bb = own[g, 0, j] + 1, own[g, 1, j], own[g, 2, j] + 1
                ay, by = overlaps[g, 2 * j], overlaps[g, 2 * j + 1]
                for m in range(k):
                    if holders[g, slots[m]] != members[m]:
                        slots[m] = _claim(g, members[m], columns, holders, pairs)
                    for half in range(2):
                        c, line = 2 * m + half, 2 * slots[m] + half
                        x, y = pairs[g, line, 2 * j], pairs[g, line, 2 * j + 1]
                        for d in range(c):
                            x, y = x - factor[c, d] * factor[a, d], y - factor[c, d] * factor[b, d]
                        x, y = x * factor[c, c], y * factor[c, c]
                        factor[a, c], factor[b, c] = x, y
                        aa, ab, bb = aa - x * x, ab - x * y, bb - y * y
                        ay, by = ay - x * solved[c], by - y * solved[c]
                first = 1 / np.sqrt(aa)
                ab, ay = ab * first, ay * first
                second = 1 / np.sqrt(bb - ab * ab)
                by = (by - ab * ay) * second
                factor[a, a], factor[b, a], factor[b, b] = first, ab, second
                solved[a], solved[b] = ay, by
                left[size] = max(left[k] - ay * ay - by * by, _TINY)
                log_det[size] = log_det[k] - 2 * np.log(first * second)
                for s in range(n_series):
                    x, y = crossed[g, s, 2 * j], crossed[g, s, 2 * j + 1]
                    for d in range(a):
                        x, y = x - factor[a, d] * pulses[d, s], y - factor[b, d] * pulses[d, s]
                    x *= first
                    y = (y - ab * x) * second
                    pulses[a, s], pulses[b, s] = x, y
                    unfitted[size, 0, s] = unfitted[k, 0, s] - x * x - y * y
                    unfitted[size, 1, s] = unfitted[k, 1, s] - x * ay - y * by
            score = -0.5 * log_det[size] - weight * np.log(left[size])
            for k in range(FIXED, size if len(signs) else 0):
                sign = signs[members[k] - FIXED]
                if sign:
                    z = _standardised(factor, solved, 2 * k, 2 * size)
                    score += np.log(math.erfc(-sign * z * np.sqrt(weight / left[size])) + 1e-300)
            if n_series:
                score += (
                    _stimulate(
                        pulses,
                        unfitted,
                        size,
                        left[size],
                        weight * boosts[g],
                        chance,
                        hit[g],
                        picked,
                    )
                    / boosts[g]
                )
            scores[g, row] = offsets[g] + score


@kernel
def _standardised(factor: Floats, solved: Floats, column: int, n_columns: int) -> float:
    """The column's mean coefficient over its standard deviation, for noise of variance 1."""
    inverse, mean, variance = np.zeros(n_columns), 0.0, 0.0
    for c in range(column, n_columns):
        value = 1.0 if c == column else 0.0
        for d in range(column, c):
            value -= factor[c, d] * inverse[d]
        inverse[c] = value * factor[c, c]
        mean, variance = mean + inverse[c] * solved[c], variance + inverse[c] ** 2
    return mean / math.sqrt(variance)


@kernel
def _claim(g: int, regulator: int, columns: Floats, holders: Ints, pairs: Floats) -> int:
    """The slot of gene g's `pairs` whose two rows hold this regulator's products with every column.

    Slots are given away in turn; the last of `holders` says which went last.
    """
    n_slots = holders.shape[1] - 1
    for slot in range(n_slots):
        if holders[g, slot] == regulator:
            return slot
    slot = (holders[g, n_slots] + 1) % n_slots
    holders[g, slot], holders[g, n_slots] = regulator, slot
    first, second = pairs[g, 2 * slot], pairs[g, 2 * slot + 1]
    for c in range(len(first)):
        first[c] = second[c] = 0.0
    for t in range(columns.shape[1]):
        u, v = columns[g, t, 2 * regulator], columns[g, t, 2 * regulator + 1]
        for c in range(len(first)):
            first[c] += u * columns[g, t, c]
            second[c] += v * columns[g, t, c]
    return int(slot)


@kernel
def _stimulate(
    pulses: Floats,
    unfitted: Floats,
    size: int,
    left: float,
    weight: float,
    chance: float,
    hit: Bools,
    picked: Floats,
) -> float:
    """The log Bayes factor of sparse stimuli that each hit with this `chance`, against none, given
    `size` pairs of columns.

    The sum over which series are hit is taken greedily. While the strongest stimulus is likelier
    in than out it is put in, and its row of the factor goes to `picked`. Those that remain are too
    weak to interact, so their sum is a product. The last of `unfitted` is room to work in.
    """
    n, odds, now = len(hit), chance / (1 - chance), len(unfitted) - 1
    for s in range(n):
        unfitted[now, 0, s], unfitted[now, 1, s] = unfitted[size, 0, s], unfitted[size, 1, s]
        hit[s] = False
    log_factor, product = n * np.log(1 - chance), 1.0
    for turn in range(n):
        best, most = -1, 0.0
        for s in range(n):
            fit = 0.0 if hit[s] else unfitted[now, 1, s] ** 2 / unfitted[now, 0, s]
            if fit > most:
                best, most = s, fit
        if best < 0:
            break
        root, after = 1 / np.sqrt(unfitted[now, 0, best]), max(left - most, _TINY)
        gain = weight * np.log(left / after)
        against = np.exp(-gain) / (odds * root)
        if against > 1:
            break
        log_factor += gain + np.log(odds * root * (1 + against))
        hit[best], left, overlap = True, after, unfitted[now, 1, best] * root
        for s in range(n):
            picked[turn, s] = 0.0
        for d in range(2 * size):
            own = pulses[d, best]
            for s in range(n):
                picked[turn, s] -= own * pulses[d, s]
        for d in range(turn):
            own = picked[d, best]
            for s in range(n):
                picked[turn, s] -= own * picked[d, s]
        for s in range(n):
            picked[turn, s] = shared = picked[turn, s] * root
            unfitted[now, 0, s] -= shared * shared
            unfitted[now, 1, s] -= shared * overlap
    for s in range(n):
        if not hit[s]:
            inverse = 1 / unfitted[now, 0, s]
            gain = weight / left * unfitted[now, 1, s] ** 2 * inverse
            product *= 1 + odds * np.exp(gain) * np.sqrt(inverse)
            if product > 1e100:
                log_factor, product = log_factor + np.log(product), 1.0
    return float(log_factor + np.log(product))
