"""The marginal likelihood of regulator sets, in a regression with sparse stimuli."""

from __future__ import annotations

import numpy as np

from grnopt import Bools, Floats, Ints, kernel

_HIT = 0.25  # the prior probability that a series' stimulus acts on a gene directly
_TINY = 1e-9  # keeps the log of a perfect fit finite
_REMEMBERED = 64  # regulators whose products with the others are kept


class Regression:
    """y = X b + sum over the series that are hit of c_s u_s + noise of variance s^2.

    X has a pair of columns that is always in, then a pair for each regulator; u_s is `pulse` in
    series s and 0 elsewhere. Coefficients are N(0, s^2) and log s is flat. With Z for all the
    columns in use, the log evidence is

        offset - log det(I + Z'Z) / 2 - weight log(y' (I + Z Z')^-1 y),

    and the evidence is averaged over which series are hit. A regression remembers products
    between calls, so it serves one thread.
    """

    def __init__(
        self, y: Floats, columns: Floats, pulse: Floats, bounds: Ints, weight: float, offset: float
    ) -> None:
        bounds = bounds if pulse.any() else bounds[:1]
        self._y, self._columns, self._weight, self._offset = y, columns, weight, offset
        self._own, self._crossed, self._stimuli = _products(y, columns, pulse, bounds)
        self._total = float(y @ y) + _TINY
        n_slots = min(_REMEMBERED, len(self._own))
        self._pairs = np.empty((n_slots, len(self._own), 4))
        self._holders = np.full(n_slots + 1, -1)
        self._hit = np.zeros(len(bounds) - 1, bool)

    def evidence(self, sets: Ints) -> Floats:
        """For int32 rows of positions among the regulators, padded at the end with -1."""
        return self._offset + _evidence(
            sets, self._columns, self._own, self._crossed, self._stimuli, self._pairs,
            self._holders, self._hit, self._total, self._weight,
        )  # fmt: skip

    def full_evidence(self) -> float:
        """The log evidence with every regulator in."""
        return float(self.evidence(np.arange(len(self._own) - 1, dtype=np.int32)[None])[0])

    def fit(self) -> tuple[Floats, float]:
        """With every regulator and the likely stimuli in: each regulator's two mean
        coefficients, and the estimate of s^2."""
        self.full_evidence()
        # The series share no points, so each stimulus is integrated out on its own.
        shrink = self._hit / self._stimuli[0]
        crossed = self._crossed * shrink
        precision = self._columns @ self._columns.T - crossed @ self._crossed.T
        overlap = self._columns @ self._y - crossed @ self._stimuli[1]
        coefficients = np.linalg.solve(precision + np.eye(len(precision)), overlap)
        left = self._total - shrink @ self._stimuli[1] ** 2 - coefficients @ overlap
        return coefficients[2:].reshape(-1, 2), max(left, _TINY) / max(2 * self._weight, 1)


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
    columns: Floats,
    own: Floats,
    crossed: Floats,
    stimuli: Floats,
    pairs: Floats,
    holders: Ints,
    hit: Bools,
    total: float,
    weight: float,
) -> Floats:
    """Grows a Cholesky factor by two rows for each regulator, and keeps the rows of the
    regulators that a set shares with the one before. The diagonal holds reciprocals.

    `solved` is the factor's inverse times the columns' products with y and with each pulse.
    `pairs[slot]` has the products of regulator `holders[slot]` with the others, NaN until needed.
    The last of `holders` is the slot that was last given away.
    """
    width, n_series = sets.shape[1] + 1, len(hit)
    factor, solved = np.zeros((2 * width, 2 * width)), np.zeros((2 * width, 1 + n_series))
    left, log_det = np.zeros(width + 1), np.zeros(width + 1)
    members, slots = np.zeros(width, np.int64), np.zeros(width, np.int64)
    work = np.zeros((2 * width + 3, n_series))
    scores, depth = np.zeros(len(sets)), 0
    left[0] = total
    for row in range(len(sets)):
        size = 0
        while size == 0 or (size < width and sets[row, size - 1] >= 0):
            j, a, b = sets[row, size - 1] + 1 if size else 0, 2 * size, 2 * size + 1
            size += 1
            if size <= depth and members[size - 1] == j:
                continue
            depth, members[size - 1], slots[size - 1] = size, j, -1
            aa, ab, bb, ay, by = own[j, 0], own[j, 1], own[j, 2], own[j, 3], own[j, 4]
            for m in range(size - 1):
                i, slot = members[m], slots[m]
                if slot < 0:
                    slot = 0
                    while slot < len(pairs) and holders[slot] != i:
                        slot += 1
                    if slot == len(pairs):
                        slot = holders[-1] = (holders[-1] + 1) % len(pairs)
                    slots[m] = slot
                if holders[slot] != i:
                    holders[slot] = i
                    for other in range(len(own)):
                        pairs[slot, other, 0] = np.nan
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
                    ay, by = ay - x * solved[c, 0], by - y * solved[c, 0]
            factor[a, a] = 1 / np.sqrt(aa)
            factor[b, a], solved[a, 0] = ab * factor[a, a], ay * factor[a, a]
            bb -= factor[b, a] * factor[b, a]
            factor[b, b] = 1 / np.sqrt(bb)
            solved[b, 0] = (by - factor[b, a] * solved[a, 0]) * factor[b, b]
            for s in range(n_series):
                x, y = crossed[2 * j, s], crossed[2 * j + 1, s]
                for d in range(a):
                    x, y = x - factor[a, d] * solved[d, s + 1], y - factor[b, d] * solved[d, s + 1]
                solved[a, s + 1] = x * factor[a, a]
                solved[b, s + 1] = (y - factor[b, a] * solved[a, s + 1]) * factor[b, b]
            left[size] = max(left[size - 1] - solved[a, 0] ** 2 - solved[b, 0] ** 2, _TINY)
            log_det[size] = log_det[size - 1] + np.log(aa * bb)
        scores[row] = -0.5 * log_det[size] - weight * np.log(left[size])
        if n_series:
            scores[row] += _stimulate(solved, 2 * size, stimuli, left[size], weight, hit, work)
    return scores


@kernel
def _stimulate(
    solved: Floats, m: int, stimuli: Floats, left: float, weight: float, hit: Bools, work: Floats
) -> float:
    """The log Bayes factor of sparse stimuli against none, given m columns.

    The sum over which series are hit is taken greedily. While the strongest stimulus is likelier
    in than out it is put in; those that remain are too weak to interact, so their sum is a
    product. Rows of `work`: the pulses in the factor's basis, their norms, their products with y.
    """
    n, odds = len(hit), _HIT / (1 - _HIT)
    for s in range(n):
        norm, overlap = stimuli[0, s], stimuli[1, s]
        for d in range(m):
            work[d, s] = solved[d, s + 1]
            norm, overlap = norm - work[d, s] ** 2, overlap - work[d, s] * solved[d, 0]
        work[m, s], work[m + 1, s], hit[s] = norm, overlap, False
    log_factor = n * np.log(1 - _HIT)
    while True:
        best, most = -1, 0.0
        for s in range(n):
            if not hit[s] and work[m + 1, s] ** 2 > most * work[m, s]:
                best, most = s, work[m + 1, s] ** 2 / work[m, s]
        if best < 0:
            break
        norm, after = work[m, best], max(left - most, _TINY)
        log_odds = weight * np.log(left / after) + np.log(odds / np.sqrt(norm))
        if log_odds < 0:
            break
        log_factor += log_odds + np.log(1 + np.exp(-log_odds))
        hit[best], left, length = True, after, 0.0
        for d in range(m):
            length += work[d, best] ** 2
        stretch = 1 / (norm + np.sqrt(norm * (norm + length)))
        for s in range(n):
            if not hit[s]:
                shared = 0.0
                for d in range(m):
                    shared += work[d, s] * work[d, best]
                for d in range(m):
                    work[d, s] += stretch * shared * work[d, best]
                work[m, s] -= shared * shared / norm
                work[m + 1, s] += shared * work[m + 1, best] / norm
    product = 1.0
    for s in range(n):
        if not hit[s]:
            fit = weight * work[m + 1, s] ** 2 / (work[m, s] * left)
            product *= 1 + odds * np.exp(fit) / np.sqrt(work[m, s])
            if product > 1e100:
                log_factor, product = log_factor + np.log(product), 1.0
    return log_factor + np.log(product)
