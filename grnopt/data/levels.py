"""What kind of numbers the values are: two levels, or amounts that span decades."""

import numpy as np

from grnopt._base.arrays import Floats


def two_levels(values: Floats) -> tuple[float, float] | None:
    """The values for off and on, if there are no others: 0 and 1, -1 and 1, or the like."""
    low, high = (
        np.fmin.reduce(values, None, initial=np.inf),
        np.fmax.reduce(values, None, initial=-np.inf),
    )
    if not low < high:  # one value, or none
        return (0.0, 1.0) if low in (0, 1, np.inf) else None
    return None if ((low < values) & (values < high)).any() else (float(low), float(high))
