"""Judging a network without a truth: how well it predicts data that it has not seen."""

import math

import numpy as np

from grnopt._base.errors import GrnoptError
from grnopt.data.series import TimeSeries
from grnopt.data.states import MISSING, States
from grnopt.networks.forecast import Forecast
from grnopt.networks.network import Network
from grnopt.registry.lookup import get_discretizer
from grnopt.scoring.discretizer import cuts_of


def split(data: TimeSeries, share: float, seed: int) -> tuple[TimeSeries, TimeSeries]:
    """Data to fit and data to predict, with no transition in common.

    Whole series are held out, drawn by the seed, if the share comes to at least one; those of one
    condition go together. Otherwise the last transitions of each series are. Replicates are never
    parted, and steady states are always fitted.
    """
    timed = data.measured & ~data.steady
    rows = np.flatnonzero(timed)
    new = np.zeros(len(timed), bool)  # the first sample of each time
    new[rows] = np.diff(data.points[rows], prepend=-1) > 0
    counts = np.bincount(data.series[new], minlength=len(data.names))
    usable = np.unique(data.groups[counts > 1])
    if 0 < (n_held := round(share * len(usable))) < len(usable):
        drawn = np.random.default_rng(seed).permutation(usable)[:n_held]
        held = np.isin(data.groups[data.series], drawn) & ~data.steady
        return data.take(~held), data.take(held)
    if counts.max() < 3:
        raise GrnoptError("no series has two transitions, one to fit and one to predict.")
    transitions = counts - 1
    kept = np.maximum(transitions - np.maximum(np.round(share * transitions), 1), 1)
    # A series' last fitted state is where its prediction starts.
    place = new.cumsum() - 1 - (counts.cumsum() - counts)[data.series]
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
    return _error(states, Forecast(network)), _error(states, None)


def _error(states: States, forecast: Forecast | None) -> float:
    """Each value is predicted as the likelier one after the state before it, in which
    probabilities fill the gaps."""
    wrong = seen = 0
    for start, stop, clamps in zip(states.bounds, states.bounds[1:], states.clamps, strict=False):
        state, known = states.values[start].clip(0).astype(float), states.values[start] != MISSING
        for row in states.values[start + 1 : stop]:
            on = state if forecast is None else forecast.step(state)
            on = np.where(clamps == MISSING, on, clamps)
            counted = known & (row != MISSING) & (clamps == MISSING)
            wrong, seen = wrong + ((on > 0.5) != row)[counted].sum(), seen + counted.sum()
            state, known = np.where(row == MISSING, on, row), known | (row != MISSING)
    return float(wrong / seen) if seen else math.nan
