"""Cholesky factors, through SciPy."""

from functools import partial

import numpy as np
from scipy import linalg
from threadpoolctl import ThreadpoolController

from grnopt import Floats

#: The rounding of BLAS varies with its threads, and must not change a search.
one_thread = partial(ThreadpoolController().limit, limits=1, user_api="blas")


def cholesky(matrix: Floats) -> Floats:
    """The upper triangle U of a positive definite matrix U'U, in the order that kernels expect."""
    return np.ascontiguousarray(linalg.cholesky(matrix, check_finite=False), float)


def solve(upper: Floats, right: Floats) -> Floats:
    """(U'U)^-1 right."""
    return np.ascontiguousarray(linalg.cho_solve((upper, False), right, check_finite=False), float)
