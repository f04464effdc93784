"""Dense algebra in plain loops. LAPACK's rounding varies with its threads, and a search would too."""

import math

import numpy as np

from grnopt import Floats, kernel


@kernel
def cholesky(matrix: Floats) -> Floats:
    """The upper triangle U of a positive definite matrix U'U."""
    n = len(matrix)
    upper = np.zeros((n, n))
    for i in range(n):
        row = upper[i, i:]
        for j in range(n - i):
            row[j] = matrix[i, i + j]
        for k in range(i):
            above, factor = upper[k, i:], upper[k, i]
            for j in range(n - i):
                row[j] -= factor * above[j]
        row[0] = max(row[0], 1e-14 * matrix[i, i])
        scale = 1 / math.sqrt(row[0])
        for j in range(n - i):
            row[j] *= scale
    return upper


@kernel
def solve(upper: Floats, right: Floats) -> Floats:
    """(U'U)^-1 right, for an (n, columns) right-hand side."""
    n, width = right.shape
    found = right.copy()
    for i in range(n):
        for k in range(i):
            factor = upper[k, i]
            for j in range(width):
                found[i, j] -= factor * found[k, j]
        for j in range(width):
            found[i, j] /= upper[i, i]
    for i in range(n - 1, -1, -1):
        for k in range(i + 1, n):
            factor = upper[i, k]
            for j in range(width):
                found[i, j] -= factor * found[k, j]
        for j in range(width):
            found[i, j] /= upper[i, i]
    return found
