"""Time series from a network."""

from collections.abc import Mapping, Sequence
from numbers import Real
from typing import Any

import numpy as np

from grnopt._base.checks import check_count, check_noise
from grnopt._base.errors import GrnoptError
from grnopt.data.conditions import check_clamp, check_clamps
from grnopt.data.series import TimeSeries
from grnopt.data.time_grid import MAX_GRID_VALUES

from .dynamics import Dynamics

AnyClamps = Mapping[str, int] | Mapping[Any, Mapping[str, int]]


def is_by_series(clamps: AnyClamps) -> bool:
    """Whether these are {series: {gene: value}} and not {gene: value}."""
    return isinstance(clamps, Mapping) and any(isinstance(c, Mapping) for c in clamps.values())


def held_genes(clamp: Any, genes: Sequence[str]) -> dict[int, int]:
    """{gene: value}, checked, by the genes' indices."""
    return {genes.index(gene): value for gene, value in check_clamp(clamp, genes).items()}


def simulate(
    genes: tuple[str, ...],
    dynamics: Dynamics,
    noise: float,
    length: int,
    n_series: int,
    missing: float,
    seed: int,
    measurement_noise: float,
    clamps: AnyClamps,
) -> TimeSeries:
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
    run, hide, misread = np.random.default_rng(check_count(seed, "seed", 0)).spawn(3)
    states = (run.random(shape, np.float32) < noise).view(np.uint8)
    states[:, 0] = run.integers(2, size=(n_series, len(genes)))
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
