"""What the measuring adds to every gene of a sample: its depth, and its batch."""

import warnings

import numpy as np
import pandas as pd

from grnopt._base.arrays import Floats, Ints

_FEWEST_GENES, _FEWEST_SAMPLES = 8, 6  # below these, chance looks like a shared effect
_TOGETHER = 0.85  # the share of genes that must jump with the rest for depth to be the cause
_LOGS = 2.0, 25.0  # the least median and the greatest maximum of logged values
_PANEL = 2_000  # genes that are enough to measure a sample by
_TAILS = 6.0  # median squared errors at which a value has half its weight
_HEAVIEST = 10.0  # a steady gene's weight in the depth, against the median gene's


def floor_of(values: Floats) -> float | None:
    """What to add before taking logs, such as one count. None if the values look like logs: some
    are negative, or they lie where logs of counts and intensities do."""
    positive = panel(values)[panel(values) > 0]
    if np.fmin.reduce(values, None) < 0 or not len(positive):
        return None
    if _LOGS[0] <= np.median(positive) and positive.max() <= _LOGS[1] and (positive % 1).any():
        return None
    return float(np.quantile(positive, 0.01)) / 2


def log_scale(values: Floats) -> Floats:
    """Amounts as logs, on which depth and batch add."""
    return values if (floor := floor_of(values)) is None else np.log(values + floor)


def panel(values: Floats) -> Floats:
    """An even spread of the genes."""
    return values[:, :: values.shape[1] // _PANEL + 1]


def shifted(values: Floats, effects: Floats) -> Floats:
    """The values, in their own units, less effects on the `log_scale`."""
    return values - effects if floor_of(values) is None else values * np.exp(-effects)


def depths(logs: Floats) -> Floats | None:
    """Each sample's offset, if nearly all genes jump together from one sample to the next.

    Biology is smooth in time and moves genes both ways, and depth does neither.
    """
    with warnings.catch_warnings(action="ignore", category=RuntimeWarning):  # empty rows
        logs = panel(logs)[:, np.nanstd(panel(logs), axis=0) > 1e-9]
        centred, rows = logs - np.nanmean(logs, axis=0), ~np.isnan(logs).all(axis=1)
        if logs.shape[1] < _FEWEST_GENES or rows.sum() < _FEWEST_SAMPLES:
            return None
        jumps = np.nan_to_num(np.diff(centred[rows], 2, axis=0))
        jumps /= np.linalg.norm(jumps, axis=0) + 1e-12
        others = jumps.sum(axis=1, keepdims=True) - jumps
        agreement = (jumps * others).sum(axis=0) / np.linalg.norm(others, axis=0)
        if (agreement > 1 / np.sqrt(len(jumps))).mean() < _TOGETHER:
            return None
        offsets = np.nanmedian(centred, axis=1, keepdims=True)
        for _ in range(8):  # a Student t fit, so that steady genes decide and responses do not
            errors = centred - offsets
            errors -= (levels := np.nanmedian(errors, axis=0))
            spread = np.nanmedian(errors**2, axis=0)
            spread = np.maximum(spread, np.median(spread) / _HEAVIEST + 1e-12)
            weights = np.nan_to_num(1 / (_TAILS * spread + errors**2))
            offsets = (np.nan_to_num(centred - levels) * weights).sum(axis=1, keepdims=True)
            offsets /= weights.sum(axis=1, keepdims=True)
    return np.asarray(np.nan_to_num(offsets))


def batch_effects(logs: Floats, batches: tuple[str, ...], neighbours: Ints) -> Floats | None:
    """(samples, genes): what each sample's batch adds, shrunk by how well that is established.

    Only the (2, pairs) `neighbours`, which are replicates or next in time, are compared. So a batch
    that is a whole series, or a whole time point of every series, takes no biology with it.
    """
    design = pd.get_dummies(pd.Series(batches), dtype=float).to_numpy()
    contrasts, changes = (part[neighbours[1]] - part[neighbours[0]] for part in (design, logs))
    changes = np.nan_to_num(changes)
    effects, _, rank, _ = np.linalg.lstsq(contrasts, changes)
    if not 0 < rank <= len(changes) / 3:
        return None
    fitted = ((contrasts @ effects) ** 2).sum(axis=0)
    left = ((changes**2).sum(axis=0) - fitted) / (len(changes) - rank)
    # Successive changes share a sample, so chance alone gives up to twice the usual ratio.
    ratio = np.median(fitted / rank / np.maximum(left, 1e-12))
    return np.asarray(design @ effects * (1 - 1 / ratio)) if ratio > 2 else None
