"""Judging a network without a truth: how well it predicts data that it has not seen."""

import math
from dataclasses import replace

import numpy as np

from grnopt._base.arrays import Bools, Floats, Ints
from grnopt._base.errors import GrnoptError
from grnopt.data.series import TimeSeries
from grnopt.data.states import MISSING, States
from grnopt.networks.forecast import Forecast
from grnopt.networks.network import Network
from grnopt.registry.lookup import get_discretizer
from grnopt.scoring.discretizer import cuts_of

_MOST_STEPS = 100  # across a gap, by whose end the start is forgotten


def _layout(data: TimeSeries) -> tuple[Bools, Ints, Ints, Ints]:
    """The rows of series, each row's place among its series' times, each series' number of times,
    and the groups that have a transition."""
    timed = data.measured & ~data.steady
    rows = np.flatnonzero(timed)
    new = np.zeros(len(timed), bool)  # the first sample of each time
    new[rows] = np.diff(data.points[rows], prepend=-1) > 0
    counts = np.bincount(data.series[new], minlength=len(data.names))
    place = new.cumsum() - 1 - (counts.cumsum() - counts)[data.series]
    return timed, place, counts, np.unique(data.groups[counts > 1])


def folds(data: TimeSeries, most: int, seed: int) -> list[tuple[TimeSeries, TimeSeries]]:
    """Several `split`s, in which each transition is held out once.

    The series or conditions are dealt out by the seed. A lone one is cut into stretches of time.
    """
    timed, place, counts, usable = _layout(data)
    if len(usable) > 1:
        dealt = np.array_split(
            np.random.default_rng(seed).permutation(usable), min(most, len(usable))
        )
        masks = (np.isin(data.groups[data.series], drawn) & timed for drawn in dealt)
        return [(data.take(~held), data.take(held)) for held in masks]
    if counts.max() < 4:
        raise GrnoptError(
            "Nothing can be held out to predict: that takes two series, or one of four time points."
        )
    n, parts = min(most, counts.max() - 1), []
    for part in range(n):
        first, last = ((counts - 1)[data.series] * end // n for end in (part, part + 1))
        fitted = _parted(data, (place >= last) & timed)
        kept = (timed & ((place <= first) | (place >= last))) | data.steady
        parts.append((fitted.take(kept), data.take(timed & (place >= first) & (place <= last))))
    return parts


def _parted(data: TimeSeries, later: Bools) -> TimeSeries:
    """With a new series starting at the first `later` row of each, so that none spans the gap."""
    bounds = np.union1d(data.bounds, np.flatnonzero(np.diff(later.astype(int), prepend=0) > 0))
    wholes = [data.names[s] for s in data.series[bounds[:-1]]]
    return replace(
        data,
        bounds=bounds,
        names=tuple(range(len(wholes))),
        clamps={piece: data.clamps.get(whole, {}) for piece, whole in enumerate(wholes)},
        conditions={},
    )


def split(data: TimeSeries, share: float, seed: int) -> tuple[TimeSeries, TimeSeries]:
    """Data to fit and data to predict, with no transition in common.

    Whole series are held out, drawn by the seed, if the share comes to at least one; those of one
    condition go together. Otherwise the last transitions of each series are. Replicates are never
    parted, and steady states are always fitted.
    """
    timed, place, counts, usable = _layout(data)
    if 0 < (n_held := round(share * len(usable))) < len(usable):
        drawn = np.random.default_rng(seed).permutation(usable)[:n_held]
        held = np.isin(data.groups[data.series], drawn) & ~data.steady
        return data.take(~held), data.take(held)
    if counts.max() < 3:
        raise GrnoptError("no series has two transitions, one to fit and one to predict.")
    transitions = counts - 1
    kept = np.maximum(transitions - np.maximum(np.round(share * transitions), 1), 1)
    # A series' last fitted state is where its prediction starts.
    last = kept[data.series]
    fitted = (place < last) | ((place == last) & timed) | data.steady
    return data.take(fitted), data.take((place >= last) & timed)


def prediction_errors(
    network: Network, fitted: TimeSeries, held: TimeSeries
) -> tuple[float, float]:
    """The share of held-out values that the network gets wrong, and that "nothing changes" does.

    Values are cut in two at the thresholds of the fitted data, the same for every pairing.
    """
    assert network.origin is not None
    fitted, held = (part.with_inputs().select(network.genes) for part in (fitted, held))
    cuts = cuts_of(fitted, get_discretizer(network.origin.discretizer))
    # Off the grid, each measurement is taken as one step.
    states = States.of(held.on_steps() if fitted.on_grid and held.on_grid else held.courses(), cuts)
    steps = np.ones(len(states.values))
    foreseen, unchanged = foretold(network, states, steps), foretold(None, states, steps)
    counted = ~np.isnan(unchanged) & (states.values != MISSING)
    if not counted.any():
        return math.nan, math.nan
    first, second = (((on > 0.5) != states.values)[counted].mean() for on in (foreseen, unchanged))
    return float(first), float(second)


def foretold(
    network: Network | None, states: States, steps: Floats, *, noisy: bool = False
) -> Floats:
    """The probability that each value is on, given the rows before it, in which probabilities fill
    the gaps. NaN for a clamped gene, and until a gene has been seen in its series.

    Args:
        network: None stands for "nothing changes". Its genes are in the order of the states'.
        steps: how many lead to each row.
        noisy: whether a synchronous network's noise counts, as that of others always does.
    """
    step = np.asarray if network is None else Forecast(network).step
    on = np.full(states.values.shape, np.nan)
    noise = network.noise if noisy and network and network.synchronous else 0.0
    for start, stop, clamps in zip(states.bounds, states.bounds[1:], states.clamps, strict=False):
        state, known = states.values[start].clip(0).astype(float), states.values[start] != MISSING
        for row in range(start + 1, stop):
            for _ in range(int(min(steps[row], _MOST_STEPS))):
                following = noise + (1 - 2 * noise) * step(state)
                state = np.where(clamps == MISSING, following, state)
            on[row] = np.where(known & (clamps == MISSING), state, np.nan)
            seen = states.values[row] != MISSING
            state, known = np.where(seen, states.values[row], state), known | seen
    return on
