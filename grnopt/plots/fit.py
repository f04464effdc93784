"""Observed against predicted."""

import numpy as np
from matplotlib.axes import Axes
from matplotlib.colors import ListedColormap, Normalize

from grnopt._base.arrays import Values
from grnopt._base.plugin import MEAN
from grnopt.data.series import TimeSeries
from grnopt.data.states import MISSING, States
from grnopt.inference.result import Result
from grnopt.networks.forecast import Forecast
from grnopt.networks.network import Network
from grnopt.registry.lookup import get_discretizer
from grnopt.scoring.discretizer import cuts_of

from .series import drawn_rows, heat_map, key
from .style import PALETTE, name_ticks

#: By 2 x observed + predicted.
_OUTCOMES = (
    ("#F7F7F7", "off, as predicted"),
    (PALETTE[4], "off, predicted on"),
    ("#B2182B", "on, predicted off"),
    ("#1B3A5C", "on, as predicted"),
)


def plot_fit(result: Result, data: TimeSeries, ax: Axes | None) -> Axes:
    """The data may be others than those of the inference: they are cut at the same thresholds."""
    network = result.network
    data = data.with_inputs().select(network.genes)
    if result.thresholds is not None and result.thresholds.shape[1] == 1:
        cuts = result.thresholds.loc[list(data.genes)].to_numpy()
    else:
        discretizer = get_discretizer(network.origin.discretizer if network.origin else MEAN)
        cuts = cuts_of(data, discretizer)
    data = drawn_rows(data.courses())
    states = States.of(data, cuts)
    predicted = predictions(network, states)
    compared = (states.values != MISSING) & (predicted != MISSING)
    cells = np.where(compared, 2 * states.values + predicted, np.nan)

    colours = ListedColormap([colour for colour, _ in _OUTCOMES])
    ax = heat_map(cells, data, colours, Normalize(-0.5, 3.5), ax)
    key(ax, _OUTCOMES, "not measured, or no prediction")
    right, total = np.isin(cells, (0, 3)).sum(axis=0), compared.sum(axis=0)
    shares = ax.secondary_yaxis("right")
    name_ticks(
        shares.yaxis, [f"{r / n:.0%}" if n else "" for r, n in zip(right, total, strict=True)]
    )
    shares.tick_params(length=0)
    shares.set_ylabel(f"predicted rightly ({right.sum() / max(total.sum(), 1):.0%} in all)")
    return ax


def predictions(network: Network, states: States) -> Values:
    """Each row's likelier values after the row before, in which probabilities fill the gaps.

    MISSING at the start of a series, for a clamped gene, and until all regulators are known.
    """
    forecast, on = Forecast(network), np.full(states.values.shape, np.nan)
    clamps = states.clamps[states.series]
    for row in states.steps:
        known = np.where(states.values[row] == MISSING, on[row], states.values[row])
        on[row + 1] = forecast.step(np.where(clamps[row] == MISSING, known, clamps[row]))
    return np.where(np.isnan(on) | (clamps != MISSING), MISSING, on > 0.5).astype(np.int8)
