"""The gaps of series in which hardly any two observations are adjacent."""

import numpy as np
from scipy.special import entr

from grnopt import Bools, States

from .gibbs import Gaps, Words
from .tuning import TUNING


def short_gaps(states: States) -> Gaps | None:
    """The shortest stretches between two measured rows, unless enough rows are adjacent."""
    held = states.clamps[states.series] >= 0
    rows = np.flatnonzero(((states.values >= 0) & ~held).any(axis=1))
    lengths = np.diff(rows)
    short = np.flatnonzero((np.diff(states.series[rows]) == 0) & (lengths <= TUNING.longest_gap))
    if 10 * len(states.adjacent) >= len(short):
        return None
    kept = short[np.argsort(lengths[short], kind="stable")[: TUNING.annealed_gaps]]
    first, lengths = rows[kept], lengths[kept, None]
    start, end = states.values[first], states.values[rows[kept + 1]]
    checked = [(end >= 0) & ~held[first] & (lengths == n) for n in range(lengths.max() + 1)]
    return Gaps(
        pack(start == 1), pack(end == 1), pack(held[first]), np.array([*map(pack, checked)])
    )


def gain(gaps: Gaps, wrong: float) -> float:
    """The nats by which so many wrong values beat taking each gene's commoner value, each at the
    error rate that suits it."""
    checked = np.bitwise_or.reduce(gaps.checked)
    ones, seen = (np.unpackbits(w.view(np.uint8), 1).sum(1) for w in (gaps.end & checked, checked))
    rates = np.array([np.minimum(ones, seen - ones).sum(), wrong]) / max(seen.sum(), 1)
    without, with_rules = entr(rates.clip(0, 0.5)) + entr(1 - rates.clip(0, 0.5))
    return float(seen.sum() * (without - with_rules))


def pack(flags: Bools) -> Words:
    """(gaps, genes) flags as (genes, words)."""
    padded = np.pad(flags.T, ((0, 0), (0, -len(flags) % 64)))
    return np.ascontiguousarray(np.packbits(padded, axis=1)).view(np.uint64)
