"""Cholesky factors, through SciPy."""

import numpy as np
from scipy import linalg

from grnopt import Floats


def cholesky(matrix: Floats) -> Floats:
    """The upper triangle U of a positive definite matrix U'U, in the order that kernels expect."""
    return np.ascontiguousarray(linalg.cholesky(matrix, check_finite=False), float)


def solve(upper: Floats, right: Floats) -> Floats:
    """(U'U)^-1 right."""
    return np.ascontiguousarray(linalg.cho_solve((upper, False), right, check_finite=False), float)
