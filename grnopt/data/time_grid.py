"""Placing times on a grid of equal steps."""

import numpy as np

from grnopt._base.arrays import Floats, Ints
from grnopt._base.errors import PairingError

MAX_GRID_STEPS = 10_000_000
MAX_GRID_VALUES = 500_000_000
# Steps that may be filled in: this many, and this many more for each row of the data.
_FILLED, _FILLED_PER_ROW = 10_000, 50

# How far a spacing may be from a whole number of steps: enough for 0.333, 0.667, 1.
TOLERANCE = 0.01
_FEWEST_SPACINGS = 15  # to call one of them usual
_MISFITS = 0.02  # the largest share of the times that may be mistakes


def spacings(times: Floats, bounds: Ints) -> Floats:
    """The time since the previous row of the same series; 0 in a series' first row, and for
    replicates and steady states."""
    since = np.diff(times, prepend=times[0])
    since[np.isnan(since)] = 0
    since[bounds[:-1]] = 0
    return since


def smallest_spacing(times: Floats, bounds: Ints) -> float:
    """The least spacing, less the error of the subtraction; 1 if no series has two rows."""
    since = spacings(times, bounds)
    return float(f"{since[since > 0].min():.10g}") if since.any() else 1.0


def is_even(times: Floats, bounds: Ints, step: float) -> bool:
    """Whether every spacing is a whole number of steps."""
    steps = spacings(times, bounds) / step
    whole = steps.round()
    return bool(((np.abs(steps - whole) <= TOLERANCE) & ((whole > 0) == (steps > 0))).all())


def positions(times: Floats, bounds: Ints, step: float) -> Floats:
    """The whole number of steps from the first row of each row's series."""
    first = np.repeat(bounds[:-1], np.diff(bounds))
    if is_even(times, bounds, step):  # rounding each spacing lets no error build up
        elapsed = np.cumsum((spacings(times, bounds) / step).round())
        return np.asarray(elapsed - elapsed[first])
    latest = np.maximum(np.maximum.accumulate(np.arange(len(times)) * ~np.isnan(times)), first)
    return np.nan_to_num(np.floor((times[latest] - times[first]) / step + 0.5))


def breaks(positions: Floats, bounds: Ints) -> Ints:
    """The rows after the longest gaps: as few as leave the others short enough to fill in."""
    gaps = spacings(positions, bounds)
    ascending = np.sort(gaps)
    too_many = ascending.cumsum() > _FILLED + _FILLED_PER_ROW * len(gaps)
    return np.flatnonzero(gaps >= ascending[too_many].min(initial=np.inf))


def misfits(times: Floats, bounds: Ints) -> tuple[Ints, float]:
    """The few rows that are off a step which all the others keep, and that step."""
    since = spacings(times, bounds)
    sizes, counts = np.unique(since[since > 0].astype(np.float32), return_counts=True)
    if counts.sum() < _FEWEST_SPACINGS or counts.max() < counts.sum() / 2:
        return bounds[:0], 0.0
    step = float(f"{sizes[counts.argmax()]:.7g}")
    odd = np.abs(since / step - (since / step).round()) > TOLERANCE
    odd |= (since > 0) & (since < step / 2)
    odd_after = np.append(odd[1:], False)
    first, last = since == 0, np.append(since[1:] == 0, True)
    # A wrong time spoils the spacing on each side of it. At the end of a series there is one.
    inner = odd & odd_after
    ends = (first & odd_after & ~np.roll(inner, -1)) | (last & odd & ~np.roll(inner, 1))
    rows = np.flatnonzero(inner | ends)
    wrong = np.isin(np.arange(len(times)), rows)
    explained = not (odd & ~wrong & ~np.roll(wrong, 1)).any()
    return rows[: len(rows) * (explained and len(rows) <= max(len(times) * _MISFITS, 1))], step


def check_size(steps: float, step: float, n_genes: int = 1) -> None:
    """Refuse a grid that is too long, or too large for this many genes."""
    most = min(MAX_GRID_STEPS, MAX_GRID_VALUES // n_genes)
    if not steps <= most:
        genes = f" for {n_genes:,} genes" if most < MAX_GRID_STEPS else ""
        raise PairingError(
            f"A step of {step:g} makes {steps:.3g} time steps; the limit is {most:,}{genes}. "
            "Check the times, or give a larger step=."
        )
