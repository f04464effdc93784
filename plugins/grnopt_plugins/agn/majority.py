"""The table that makes the fewest errors, with or without known signs."""

import numpy as np

from grnopt import Bits, Floats, Ints, kernel


@kernel
def leaning(counts: Floats) -> Floats:
    """Ones less zeros for each pattern, plus a trace of its neighbours' verdicts to break ties."""
    n = len(counts)
    lean, near = np.empty(n), np.empty(n)
    for pattern in range(n):
        lean[pattern] = counts[pattern, 1] - counts[pattern, 0]
        near[pattern] = lean[pattern] / (abs(lean[pattern]) + 1)
    bit = 1
    while bit < n:
        for pattern in range(n):
            if pattern & bit:
                low, high = near[pattern ^ bit], near[pattern]
                near[pattern ^ bit], near[pattern] = low + 0.2 * high, high + 0.2 * low
        bit *= 2
    for pattern in range(n):
        lean[pattern] += 1e-6 * near[pattern] / n
    return lean


@kernel
def monotone(lean: Floats, signs: Ints) -> Bits:
    """The table that is monotone in the signed regulators and has the largest sum of `lean`.

    That is a closure of greatest weight, and so a minimum cut: surplus flows from patterns that
    lean on, up the order, to patterns that lean off. What it can still reach in the end is on.
    """
    n, size = len(lean), len(signs)
    surplus = lean.copy()
    flow = np.zeros((n, size))  # from a pattern to the one above it in that regulator
    queue, via = np.empty(n, np.int64), np.empty(n, np.int64)
    reached = np.zeros(n, np.uint8)
    while True:
        tail = 0
        for pattern in range(n):
            reached[pattern], via[pattern] = surplus[pattern] > 0, -1
            if reached[pattern]:
                queue[tail] = pattern
                tail += 1
        head, moved = 0, False
        while head < tail:
            pattern = queue[head]
            head += 1
            for i in range(size):
                other = pattern ^ (1 << i)
                upward = signs[i] * (other - pattern) > 0
                if not reached[other] and (upward or flow[other, i] > 0):
                    reached[other], via[other], queue[tail] = 1, i, other
                    tail += 1
            if surplus[pattern] < 0:
                moved |= _push(pattern, via, signs, surplus, flow)
        if not moved:
            return reached


@kernel
def _push(end: int, via: Ints, signs: Ints, surplus: Floats, flow: Floats) -> bool:
    """Send as much as the search tree's path to `end` can carry."""
    amount, pattern = -surplus[end], end
    while via[pattern] >= 0:
        i = via[pattern]
        if signs[i] * (pattern - (pattern ^ (1 << i))) < 0:
            amount = min(amount, flow[pattern, i])
        pattern ^= 1 << i
    amount = min(amount, surplus[pattern])
    surplus[pattern] -= amount
    surplus[end] += amount
    while via[end] >= 0:
        i = via[end]
        source = end ^ (1 << i)
        if signs[i] * (end - source) > 0:
            flow[source, i] += amount
        else:
            flow[end, i] -= amount
        end = source
    return bool(amount > 0)
