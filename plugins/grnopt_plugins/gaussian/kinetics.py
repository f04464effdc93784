"""Each gene's own parameters, as a row of a table, and the climb that estimates them."""

from collections.abc import Callable

import numpy as np

from grnopt import Floats, Ints

RATE = 0  # the log of its decay, per median interval
ERROR = 1  # the logit of the share of its noise that is error of measurement
STEADY = 2  # the log of the variance of its steady states, against that of a series at rest
SCALE = 3  # the prior size of a regulator's effect, in standard deviations of the noise

USUAL = (0.0, 0.0, 0.0, 2.0)  # before anything is estimated


def climb(
    merit: Callable[[Ints, Floats], Floats],
    kinetics: Floats,
    steps: dict[int, float],
    limits: tuple[float, float],
) -> tuple[Floats, Floats]:
    """The kinetics after each gene has stepped uphill in each of these columns in turn, within
    the limits, and their merits. `merit` takes some of the rows' numbers and their kinetics."""
    best, every = kinetics.copy(), np.arange(len(kinetics))
    top = merit(every, best)
    for column, step in steps.items():
        rows, ways = every, np.full(len(every), step)
        may_turn = True
        while len(rows):
            trial, values = best[rows], np.full(len(rows), -np.inf)
            trial[:, column] += ways
            if (inside := (limits[0] <= trial[:, column]) & (trial[:, column] <= limits[1])).any():
                values[inside] = merit(rows[inside], trial[inside])
            better = values > top[rows]
            best[rows[better]], top[rows[better]] = trial[better], values[better]
            if may_turn:
                ways[~better], may_turn = -step, False
            else:
                rows, ways = rows[better], ways[better]
    return best, top
