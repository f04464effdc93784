"""Names for the array types that cross the seams."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

type Bits = NDArray[np.uint8]
type Bools = NDArray[np.bool_]
type Floats = NDArray[np.float64]
type Ints = NDArray[np.integer[Any]]
type Values = NDArray[np.int8]
