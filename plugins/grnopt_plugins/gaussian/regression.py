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

    Attributes:
        hit: (genes, series), the guess from which that average sets out. A set's evidence is
            understated if its own likely hits are far from these.
    """

    def __init__(self, y: Floats, columns: Floats, weights: Floats, offsets: Floats) -> None:
        self._y, self._columns, self._weights, self._offsets = y, columns, weights, offsets
        n, n_points, width = columns.shape
        self._squares = np.vecdot(y, y) + _TINY
        self._own = np.zeros((n, 3, width // 2))
        _own_products(columns, self._own)
        self._pairs = np.empty((n, min(width, 2 * _REMEMBERED), width))
        self._begin()
        self._pulses = np.zeros((n, n_points))
        self._bounds: Ints = np.zeros(1, np.int64)
        self._crossed, self._stimuli = np.empty((n, 0, width)), np.empty((n, 2, 0))
        self._boosts = np.ones(n)
        self.hit: Bools = np.empty((n, 0), bool)

    def _begin(self) -> None:
        """Take the columns' products with y, and with the pairs that are sure to be asked for."""
        columns, n_pairs = self._columns, self._own.shape[2]
        held = n_pairs if n_pairs <= _FEW else FIXED
        np.matmul(columns[:, :, : 2 * held].mT, columns, out=self._pairs[:, : 2 * held])
        self._overlaps = np.vecmat(self._y, columns)
        self._slots = np.arange(n_pairs)
        self._slots[held:] = -1

    def _hold(self, sets: Ints) -> bool:
        """Give a slot in `_pairs` to each regulator that another follows, and take its products.
        False if they are too many."""
        slots, needed = self._slots[FIXED:], np.zeros(len(self._slots) - FIXED, bool)
        needed[sets[:, :-1][sets[:, 1:] >= 0]] = True
        if np.count_nonzero(needed | (slots >= 0)) > _REMEMBERED - FIXED:
            slots[:] = -1
        new, first = np.flatnonzero(needed & (slots < 0)), self._slots.max() + 1
        if (end := first + len(new)) > _REMEMBERED:
            return False
        if len(new):
            slots[new], columns = np.arange(first, end), self._columns[:, :, _both(FIXED + new)]
            np.matmul(columns.mT, self._columns, out=self._pairs[:, 2 * first : 2 * end])
        return True

    def within(self, host: Regression) -> Regression:
        """This regression, on the regulators of a host that has the same filter.

        Its own regulators take the host's last places. The host's arrays are written over, so it
        is no longer of use but as a host, and neither is an earlier guest.
        """
        other, n = copy(self), self._own.shape[2] - FIXED
        pairs = np.array([*range(FIXED), *range(-n, 0)])
        columns = _both(pairs)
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
        other = copy(self)
        other._pulses, other._bounds, other._boosts = pulses, bounds, boosts
        other._crossed, other._stimuli = cross(self._y, self._columns, pulses, bounds)
        other.hit = np.zeros(other._crossed.shape[:2], bool)
        return other

    def evidence(self, sets: Ints, signs: Values = _UNSIGNED) -> Floats:
        """(genes, sets), for int32 rows of positions among the regulators, padded at the end
        with -1.

        `signs` has +1, -1 or 0 for each regulator. A sign confines the prior of the regulator's
        first coefficient to that half, which multiplies the evidence by twice the posterior
        probability of the half.
        """
        return self._weigh(sets, signs)[0]

    def _weigh(self, sets: Ints, signs: Values) -> tuple[Floats, Bools]:
        """The evidence, and the likely hits under the last set."""
        if len(self._slots) > _FEW and not self._hold(sets):
            first, second = (self._weigh(half, signs) for half in np.array_split(sets, 2))
            return np.hstack([first[0], second[0]]), second[1]
        scores, likely = np.empty((len(self._y), len(sets))), np.empty(self.hit.shape, bool)
        _evidence(
            sets, signs, self._own, self._overlaps, self._crossed, self._stimuli,
            self._pairs, self._slots, self.hit, self._squares, self._weights, self._offsets,
            self._boosts, TUNING.hit, TUNING.flips, scores, likely,
        )  # fmt: skip
        return scores, likely

    def full_evidence(self) -> Floats:
        """Each gene's log evidence with every regulator in. `hit` becomes the likely hits."""
        every = np.arange(self._own.shape[2] - FIXED, dtype=np.int32)[None]
        for _ in range(TUNING.settling):
            before, (scores, self.hit) = self.hit, self._weigh(every, _UNSIGNED)
            if np.array_equal(before, self.hit):
                break
        return scores[:, 0]

    def fit(self) -> Fit:
        """With every regulator and the likely stimuli in."""
        if self.hit.size:
            self.full_evidence()
        # The series share no points, so each stimulus is integrated out on its own.
        shrink, moved = self.hit / self._stimuli[:, 0], self._stimuli[:, 1]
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


def _both(pairs: Ints) -> Ints:
    """The two columns of each of these pairs."""
    return (2 * pairs[:, None] + (0, 1)).ravel()


def cross(y: Floats, columns: Floats, pulses: Floats, bounds: Ints) -> tuple[Floats, Floats]:
    """(genes, series, columns), the products with each series' pulse u. Then (genes, 2, series),
    1 + u'u and u'y."""
    (n, _, width), n_series = columns.shape, len(bounds) - 1
    crossed, stimuli = np.zeros((n, n_series, width)), np.zeros((n, 2, n_series))
    _cross(y, columns, pulses, bounds, crossed, stimuli)
    return crossed, stimuli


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
    own: Floats,
    overlaps: Floats,
    crossed: Floats,
    stimuli: Floats,
    pairs: Floats,
    slots: Ints,
    hit: Bools,
    squares: Floats,
    weights: Floats,
    offsets: Floats,
    boosts: Floats,
    chance: float,
    flips: int,
    scores: Floats,
    likely: Bools,
) -> None:
    """Grows a Cholesky factor by two rows for each regulator, and keeps the rows of the
    regulators that a set shares with the one before. The diagonal holds reciprocals.

    The series share no points, so the stimuli in `hit` are swept out first, each on its own, and
    `taken` is their part in the columns. A swept stimulus has a negative length, and sweeping it
    again puts it back, so one formula serves both ways.

    `solved` and `pulses` are the factor's inverse times the columns' products with y and with the
    pulses. `left`, `lengths` and `moved` are what remains of y'y and of `stimuli` after each
    regulator.
    """
    width, n_series = sets.shape[1] + FIXED, hit.shape[1]
    factor, solved = np.empty((2 * width, 2 * width)), np.empty(2 * width)
    left, log_det, room = np.empty(width + 1), np.empty(width + 1), np.empty(2 * width + flips)
    pulses, taken = np.empty((2 * width + flips, n_series)), np.empty((2 * width, n_series))
    lengths, moved = np.empty((width + 1, n_series)), np.empty((width + 1, n_series))
    members, hits = np.empty(width, np.int64), np.empty(n_series, np.int64)
    scales, biases, now = np.empty(n_series), np.empty(n_series), np.empty((3, n_series))
    odds = chance / (1 - chance)
    for g in range(len(scores)):
        left[0], log_det[0], weight, depth = squares[g], 0.0, weights[g], 0
        n_hits, prior = 0, n_series * np.log(1 - chance)
        for s in range(n_series):
            length = stimuli[g, 0, s]
            scales[s], biases[s] = 1.0, np.log(odds / np.sqrt(length))
            if hit[g, s]:
                hits[n_hits], n_hits, prior = s, n_hits + 1, prior + biases[s]
                left[0] -= stimuli[g, 1, s] * stimuli[g, 1, s] / length
                scales[s], biases[s], length = 1 / length, -biases[s], -1 / length
            lengths[0, s], moved[0, s] = length, stimuli[g, 1, s] * scales[s]
        for row in range(len(sets)):
            size = int(np.int64(0))  # for a literal, the callees would be compiled once more
            while size < FIXED or (size < width and sets[row, size - FIXED] >= 0):
                j = size if size < FIXED else sets[row, size - FIXED] + FIXED
                k, a, b, size = size, 2 * size, 2 * size + 1, size + 1
                if k < depth and members[k] == j:
                    continue
                depth, members[k] = size, j
                aa, ab, bb = own[g, 0, j] + 1, own[g, 1, j], own[g, 2, j] + 1
                ay, by = overlaps[g, 2 * j], overlaps[g, 2 * j + 1]
                for h in range(n_hits):
                    s = hits[h]
                    x, y, root = crossed[g, s, 2 * j], crossed[g, s, 2 * j + 1], np.sqrt(scales[s])
                    ay, by = ay - x * moved[0, s], by - y * moved[0, s]
                    taken[a, h], taken[b, h] = x, y = x * root, y * root
                    aa, ab, bb = aa - x * x, ab - x * y, bb - y * y
                for c in range(a):
                    line = 2 * slots[members[c >> 1]] + (c & 1)
                    x, y = pairs[g, line, 2 * j], pairs[g, line, 2 * j + 1]
                    for h in range(n_hits):
                        x, y = x - taken[c, h] * taken[a, h], y - taken[c, h] * taken[b, h]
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
                    x, y = crossed[g, s, 2 * j] * scales[s], crossed[g, s, 2 * j + 1] * scales[s]
                    for d in range(a):
                        x, y = x - factor[a, d] * pulses[d, s], y - factor[b, d] * pulses[d, s]
                    x *= first
                    y = (y - ab * x) * second
                    pulses[a, s], pulses[b, s] = x, y
                    lengths[size, s] = lengths[k, s] - x * x - y * y
                    moved[size, s] = moved[k, s] - x * ay - y * by
            score = -0.5 * log_det[size] - weight * np.log(left[size])
            for k in range(FIXED, size if len(signs) else 0):
                sign = signs[members[k] - FIXED]
                if sign:
                    z = _standardised(factor, solved, 2 * k, 2 * size, room)
                    score += np.log(math.erfc(-sign * z * np.sqrt(weight / left[size])) + 1e-300)
            if n_series:
                for s in range(n_series):
                    now[0, s], now[1, s], now[2, s] = lengths[size, s], moved[size, s], biases[s]
                boosted, depth = weight * boosts[g], size  # deeper `pulses` are written over
                others = _stimulate(pulses, 2 * size, left[size], boosted, odds, flips, now, room)
                score += (prior + others) / boosts[g]
            scores[g, row] = offsets[g] + score
        for s in range(n_series):
            likely[g, s] = (now[0, s] < 0) != (now[2, s] > 1)


@kernel
def _standardised(
    factor: Floats, solved: Floats, column: int, n_columns: int, inverse: Floats
) -> float:
    """The column's mean coefficient over its standard deviation, for noise of variance 1."""
    mean, variance = 0.0, 0.0
    for c in range(column, n_columns):
        value = 1.0 if c == column else 0.0
        for d in range(column, c):
            value -= factor[c, d] * inverse[d]
        inverse[c] = value * factor[c, c]
        mean, variance = mean + inverse[c] * solved[c], variance + inverse[c] ** 2
    return mean / math.sqrt(variance)


@kernel
def _stimulate(
    pulses: Floats,
    n_columns: int,
    left: float,
    weight: float,
    odds: float,
    flips: int,
    now: Floats,
    pivots: Floats,
) -> float:
    """The log of the sum over which series are hit, against its term for those that are swept.

    `now` has each series' length, its product with y, and roughly the log odds of flipping it,
    in or out, before y is seen. A few of the likeliest flips are made in turn, each with a further
    row of `pulses`. The others are taken not to interact, so their sum is a product, and their
    odds are left in `now[2]`.
    """
    n, log_factor, product = now.shape[1], 0.0, 1.0
    for line in range(n_columns, n_columns + flips):
        best, most, rate = -1, 0.0, weight / left
        for s in range(n):
            merit = rate * now[1, s] * now[1, s] / now[0, s] + now[2, s]
            if merit > most:
                best, most = s, merit
        if best < 0:
            break
        length, moved = now[0, best], now[1, best]
        after, pivot = max(left - moved * moved / length, _TINY), 1 / length
        log_factor += weight * np.log(left / after) + np.log(_occam(odds, length))
        left, pivots[line] = after, pivot
        for s in range(n):
            pulses[line, s] = 0.0
        for d in range(line):
            own = pulses[d, best] * (1.0 if d < n_columns else pivots[d])
            for s in range(n):
                pulses[line, s] -= own * pulses[d, s]
        pulses[line, best] = length - 1
        for s in range(n):
            now[0, s] -= pulses[line, s] * pulses[line, s] * pivot
            now[1, s] -= pulses[line, s] * moved * pivot
        now[0, best], now[2, best] = -pivot, -now[2, best]
    for s in range(n):
        length, square = now[0, s], now[1, s] * now[1, s]
        gain = weight * square / (length * left - square / 2)  # -log(1 - z) is near z / (1 - z / 2)
        excess = max(gain - 100, 0.0)
        now[2, s] = _occam(odds, length) * np.exp(gain - excess)
        log_factor, product = log_factor + excess, product * (1 + now[2, s])
        if product > 1e100:
            log_factor, product = log_factor + np.log(product), 1.0
    return float(log_factor + np.log(product))


@kernel
def _occam(odds: float, length: float) -> float:
    """The odds of a flip that leaves the fit as it is."""
    return float((odds if length > 0 else 1 / odds) / np.sqrt(abs(length)))
