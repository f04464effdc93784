"""The marginal likelihood of regulator sets, in a regression with sparse stimuli."""

import math
from typing import NamedTuple

import numpy as np

from grnopt import Bools, Floats, Ints, Values, kernel

from .tuning import TUNING

_TINY = 1e-9  # keeps the log of a perfect fit finite
FIXED = 2  # pairs of columns that are in every model
_UNSIGNED = np.empty(0, np.int8)
_REMEMBERED = 64  # regulators whose products with the others are kept


class Fit(NamedTuple):
    """Each column's mean coefficient, the stimuli's part in each point, and the estimate of s^2."""

    coefficients: Floats
    stimulated: Floats
    noise: float

    @property
    def slopes(self) -> Floats:
        """Each regulator's coefficient on the curve that rises with it."""
        return self.coefficients[2 * FIXED :: 2]


class Regression:
    """y = X b + sum over the series that are hit of c_s u_s + noise of variance s^2.

    X has FIXED pairs of columns that are always in, then a pair for each regulator; u_s is
    `pulse` in series s and 0 elsewhere. Coefficients are N(0, s^2) and log s is flat. With Z for
    all the columns in use, the log evidence is

        offset - log det(I + Z'Z) / 2 - weight log(y' (I + Z Z')^-1 y),

    and the evidence is averaged over which series are hit. A regression remembers products
    between calls, so it serves one thread.
    """

    def __init__(
        self, y: Floats, columns: Floats, pulse: Floats, bounds: Ints, weight: float, offset: float
    ) -> None:
        bounds = bounds if pulse.any() else bounds[:1]
        self._y, self._columns, self._weight, self._offset = y, columns, weight, offset
        self._pulse, self._bounds = pulse, bounds
        self._own, self._crossed, self._stimuli = _products(y, columns, pulse, bounds)
        self._total = float(y @ y) + _TINY
        n_slots = min(_REMEMBERED, len(self._own))
        self._pairs = np.empty((n_slots, len(self._own), 4))
        self._holders = np.full(n_slots + 1, -1)
        self._hit = np.zeros(len(bounds) - 1, bool)

    def evidence(self, sets: Ints, signs: Values = _UNSIGNED) -> Floats:
        """For int32 rows of positions among the regulators, padded at the end with -1.

        `signs` has +1, -1 or 0 for each regulator. A sign confines the prior of the regulator's
        first coefficient to that half, which multiplies the evidence by twice the posterior
        probability of the half.
        """
        return self._offset + _evidence(
            sets, signs, self._columns, self._own, self._crossed, self._stimuli, self._pairs,
            self._holders, self._hit, self._total, self._weight, TUNING.hit,
        )  # fmt: skip

    def full_evidence(self) -> float:
        """The log evidence with every regulator in."""
        return float(self.evidence(np.arange(len(self._own) - FIXED, dtype=np.int32)[None])[0])

    def fit(self) -> Fit:
        """With every regulator and the likely stimuli in."""
        self.full_evidence()
        # The series share no points, so each stimulus is integrated out on its own.
        shrink = self._hit / self._stimuli[0]
        crossed = self._crossed * shrink
        precision = self._columns @ self._columns.T - crossed @ self._crossed.T
        overlap = self._columns @ self._y - crossed @ self._stimuli[1]
        coefficients = np.linalg.solve(precision + np.eye(len(precision)), overlap)
        left = self._total - shrink @ self._stimuli[1] ** 2 - coefficients @ overlap
        sizes = np.repeat(shrink * self._stimuli[1] - coefficients @ crossed, np.diff(self._bounds))
        stimulated = self._pulse * np.pad(sizes, (0, len(self._pulse) - len(sizes)))
        return Fit(coefficients, stimulated, max(left, _TINY) / max(2 * self._weight, 1))


@kernel
def _products(
    y: Floats, columns: Floats, pulse: Floats, bounds: Ints
) -> tuple[Floats, Floats, Floats]:
    """For each pair of columns a and b: 1 + a'a, a'b, 1 + b'b, a'y and b'y. Each column's product
    with each series' pulse u. For each series, 1 + u'u and u'y."""
    own = np.zeros((len(columns) // 2, 5))
    for j in range(len(own)):
        aa, ab, bb, ay, by = 1.0, 0.0, 1.0, 0.0, 0.0
        for t in range(len(y)):
            a, b = columns[2 * j, t], columns[2 * j + 1, t]
            aa, ab, bb, ay, by = aa + a * a, ab + a * b, bb + b * b, ay + a * y[t], by + b * y[t]
        own[j, 0], own[j, 1], own[j, 2], own[j, 3], own[j, 4] = aa, ab, bb, ay, by
    crossed, stimuli = np.zeros((len(columns), len(bounds) - 1)), np.zeros((2, len(bounds) - 1))
    for s in range(len(bounds) - 1):
        stimuli[0, s] = 1
        for t in range(bounds[s], bounds[s + 1]):
            stimuli[0, s] += pulse[t] * pulse[t]
            stimuli[1, s] += pulse[t] * y[t]
            for c in range(len(columns)):
                crossed[c, s] += pulse[t] * columns[c, t]
    return own, crossed, stimuli


@kernel
def _evidence(
    sets: Ints,
    signs: Values,
    columns: Floats,
    own: Floats,
    crossed: Floats,
    stimuli: Floats,
    pairs: Floats,
    holders: Ints,
    hit: Bools,
    total: float,
    weight: float,
    chance: float,
) -> Floats:
    """Grows a Cholesky factor by two rows for each regulator, and keeps the rows of the
    regulators that a set shares with the one before. The diagonal holds reciprocals.

    `solved` and `pulses` are the factor's inverse times the columns' products with y and with the
    pulses. `left` and `unfitted` are what remains of y'y and of `stimuli` after each regulator.
    """
    width, n_series = sets.shape[1] + FIXED, len(hit)
    factor, solved = np.zeros((2 * width, 2 * width)), np.zeros(2 * width)
    left, log_det = np.zeros(width + 1), np.zeros(width + 1)
    members, slots = np.zeros(width, np.int64), np.zeros(width, np.int64)
    pulses, unfitted = np.zeros((2 * width, n_series)), np.zeros((width + 2, 2, n_series))
    picked, scores, depth = np.zeros((n_series, n_series)), np.zeros(len(sets)), 0
    left[0] = total
    for s in range(n_series):
        unfitted[0, 0, s], unfitted[0, 1, s] = stimuli[0, s], stimuli[1, s]
    for row in range(len(sets)):
        size = 0
        while size < FIXED or (size < width and sets[row, size - FIXED] >= 0):
            j = size if size < FIXED else sets[row, size - FIXED] + FIXED
            k, a, b, size = size, 2 * size, 2 * size + 1, size + 1
            if k < depth and members[k] == j:
                continue
            depth, members[k], slots[k] = size, j, 0
            aa, ab, bb, ay, by = own[j, 0], own[j, 1], own[j, 2], own[j, 3], own[j, 4]
            for m in range(k):
                i = members[m]
                if holders[slots[m]] != i:
                    slots[m] = _claim(i, holders, pairs)
                slot = slots[m]
                if np.isnan(pairs[slot, j, 0]):
                    p0 = p1 = p2 = p3 = 0.0
                    for t in range(columns.shape[1]):
                        u, v = columns[2 * i, t], columns[2 * i + 1, t]
                        x, y = columns[2 * j, t], columns[2 * j + 1, t]
                        p0, p1, p2, p3 = p0 + u * x, p1 + u * y, p2 + v * x, p3 + v * y
                    pairs[slot, j, 0], pairs[slot, j, 1] = p0, p1
                    pairs[slot, j, 2], pairs[slot, j, 3] = p2, p3
                for half in range(2):
                    c = 2 * m + half
                    x, y = pairs[slot, j, 2 * half], pairs[slot, j, 2 * half + 1]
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
                x, y = crossed[2 * j, s], crossed[2 * j + 1, s]
                for d in range(a):
                    x, y = x - factor[a, d] * pulses[d, s], y - factor[b, d] * pulses[d, s]
                x *= first
                y = (y - ab * x) * second
                pulses[a, s], pulses[b, s] = x, y
                unfitted[size, 0, s] = unfitted[k, 0, s] - x * x - y * y
                unfitted[size, 1, s] = unfitted[k, 1, s] - x * ay - y * by
        scores[row] = -0.5 * log_det[size] - weight * np.log(left[size])
        for k in range(FIXED, size if len(signs) else 0):
            if signs[members[k] - FIXED]:
                z = _standardised(factor, solved, 2 * k, 2 * size) * np.sqrt(
                    2 * weight / left[size]
                )
                scores[row] += np.log(
                    math.erfc(-signs[members[k] - FIXED] * z / np.sqrt(2)) + 1e-300
                )
        if n_series:
            scores[row] += _stimulate(
                pulses, unfitted, size, left[size], weight, chance, hit, picked
            )
    return scores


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
def _claim(regulator: int, holders: Ints, pairs: Floats) -> int:
    """The slot of `pairs` with this regulator's products with the others, NaN until needed.

    Slots are given away in turn; the last of `holders` says which went last.
    """
    for slot in range(len(pairs)):
        if holders[slot] == regulator:
            return slot
    slot = (holders[-1] + 1) % len(pairs)
    holders[slot], holders[-1] = regulator, slot
    for other in range(pairs.shape[1]):
        pairs[slot, other, 0] = np.nan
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
            shared = 0.0
            for d in range(2 * size):
                shared -= pulses[d, best] * pulses[d, s]
            for d in range(turn):
                shared -= picked[d, best] * picked[d, s]
            picked[turn, s] = shared = shared * root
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
