"""Dense algebra in plain loops, since the rounding of BLAS varies with its threads."""

import math

import numpy as np

from grnopt import Floats, Ints, kernel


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


@kernel
def product(left: Floats, right: Floats) -> Floats:
    """left @ right, quick where `left` is mostly zeros."""
    found = np.zeros((left.shape[0], right.shape[1]))
    for i in range(left.shape[0]):
        for k in range(left.shape[1]):
            factor = left[i, k]
            if factor != 0:
                for j in range(right.shape[1]):
                    found[i, j] += factor * right[k, j]
    return found


@kernel
def sum_rows(table: Floats, indices: Ints) -> Floats:
    """For each row of indices, the sum of those rows of the table. An index of -1 adds nothing."""
    found = np.zeros((len(indices), table.shape[1]))
    for i in range(len(indices)):
        for k in indices[i]:
            if k >= 0:
                for j in range(table.shape[1]):
                    found[i, j] += table[k, j]
    return found
