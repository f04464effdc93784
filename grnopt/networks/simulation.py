"""Time series from a network."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from numbers import Real
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from grnopt._base.checks import check_count, check_noise
from grnopt._base.errors import GrnoptError, suggest
from grnopt.data.conditions import check_clamp, check_clamps
from grnopt.data.series import TimeSeries
from grnopt.data.time_grid import MAX_GRID_VALUES

from .dynamics import KEEP

if TYPE_CHECKING:
    from .network import Network

AnyClamps = Mapping[str, int] | Mapping[Any, Mapping[str, int]]


def is_by_series(clamps: AnyClamps) -> bool:
    """Whether these are {series: {gene: value}} and not {gene: value}."""
    return isinstance(clamps, Mapping) and any(isinstance(c, Mapping) for c in clamps.values())


def held_genes(clamp: Any, genes: Sequence[str]) -> dict[int, int]:
    """{gene: value}, checked, by the genes' indices."""
    return {genes.index(gene): value for gene, value in check_clamp(clamp, genes).items()}


def _first_values(start: object, genes: Sequence[str]) -> dict[int, int]:
    if not isinstance(start, Mapping | pd.Series):
        raise GrnoptError(f"start must be {{gene: 0 or 1}}, not {start!r}.")
    index = {gene: i for i, gene in enumerate(genes)}
    for gene, value in start.items():
        if gene not in index:
            raise GrnoptError(f"start names {gene!r}, which is not a gene. {suggest(gene, genes)}")
        if not isinstance(value, Real | np.bool_) or value not in (0, 1):
            raise GrnoptError(f"{gene} must start at 0 or 1, not {value!r}.")
    return {index[str(gene)]: int(value) for gene, value in start.items()}


def simulate(
    network: Network,
    length: int,
    n_series: int,
    missing: float,
    seed: int,
    measurement_noise: float,
    clamps: AnyClamps,
    start: Mapping[str, int],
) -> TimeSeries:
    genes, dynamics, first = network.genes, network.dynamics, _first_values(start, network.genes)
    length, n_series = check_count(length, "length"), check_count(n_series, "n_series")
    if not isinstance(missing, Real) or not 0 <= float(missing) <= 1:
        raise GrnoptError(f"missing is a share of the time points, from 0 to 1, not {missing!r}.")
    check_noise(measurement_noise, "measurement_noise")
    shape = n_series, length, len(genes)
    if n_series * length * len(genes) > MAX_GRID_VALUES:
        raise GrnoptError(
            f"length x n_series x genes can be at most {MAX_GRID_VALUES:,}. Simulate less at once."
        )
    names = tuple(range(1, n_series + 1))
    if not is_by_series(clamps):
        clamps = dict.fromkeys(names, clamps) if check_clamp(clamps, genes) else {}
    held = check_clamps(clamps, names, genes)

    # Separate streams: the same seed gives the same trajectory whatever is hidden or misread.
    run, hide, misread, wait = np.random.default_rng(check_count(seed, "seed", 0)).spawn(4)
    states = (run.random(shape, np.float32) < network.noise).view(np.uint8)
    if not network.synchronous:
        states[wait.random(shape, np.float32) >= network.rates.to_numpy()] = KEEP
    states[:, :, [rule.is_input for rule in network.rules.values()]] = KEEP
    states[:, 0] = run.integers(2, size=(n_series, len(genes)))
    states[:, 0, list(first)] = list(first.values())
    bounds = np.arange(n_series + 1) * length
    if held:
        for name, own in zip(names, states, strict=True):
            fixed = held_genes(held.get(name, {}), genes)
            own[:, list(fixed)] = 0
            own[0, list(fixed)] = list(fixed.values())
            dynamics.holding(fixed).run(own, bounds[:2])
    else:
        dynamics.run(states.reshape(-1, len(genes)), bounds)
    if measurement_noise:
        states ^= misread.random(shape, np.float32) < measurement_noise
    values = states.astype(float)
    if n_hidden := round(missing * length):
        for own in values:
            own[1 + hide.permutation(length - 1)[:n_hidden]] = np.nan
    return TimeSeries(
        genes=genes,
        values=values.reshape(-1, len(genes)),
        times=np.tile(np.arange(length, dtype=float), n_series),
        bounds=bounds,
        names=names,
        step=1.0,
        clamps=held,
    )
