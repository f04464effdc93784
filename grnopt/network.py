"""A Boolean network with perturbation: what every model produces."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import TYPE_CHECKING, NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from .arrays import Bits
from .dynamics import Dynamics, simulate
from .errors import GrnoptError, check_noise, listed
from .rule import Rule
from .series import TimeSeries

if TYPE_CHECKING:
    from .plugin import Discretizer, Model
    from .prior import Prior


class Origin(NamedTuple):
    """What a network was inferred under. `score` uses the same unless told otherwise."""

    model: Model
    discretizer: Discretizer
    prior: Prior


@dataclass(frozen=True, repr=False)
class Network:
    """Genes, each with its rule. At each step every gene follows its rule, then flips with
    probability `noise`."""

    rules: Mapping[str, Rule]
    noise: float = 0.0
    origin: Origin | None = field(default=None, compare=False, kw_only=True)

    def __post_init__(self) -> None:
        object.__setattr__(self, "noise", check_noise(self.noise))
        used = {name for rule in self.rules.values() for name in rule.regulators}
        if missing := sorted(used - self.rules.keys()):
            raise GrnoptError(f"These regulators have no rule of their own: {listed(missing)}.")

    @cached_property
    def genes(self) -> tuple[str, ...]:
        return tuple(self.rules)

    @property
    def edges(self) -> pd.DataFrame:
        """Columns regulator, target and sign: +1, -1, or NaN where the rule is not monotone."""
        rows = [
            (regulator, target, sign or np.nan)
            for target, rule in self.rules.items()
            for regulator, sign in zip(rule.regulators, rule.signs, strict=True)
        ]
        return pd.DataFrame(rows, columns=["regulator", "target", "sign"]).astype({"sign": float})

    @cached_property
    def _dynamics(self) -> Dynamics:
        return Dynamics.of(self.rules)

    def step(self, states: ArrayLike) -> Bits:
        """The noise-free next state of each row of 0s and 1s, in the order of `genes`."""
        given = np.asarray(states)
        if given.shape[-1:] != (len(self.genes),) or not ((given == 0) | (given == 1)).all():
            raise GrnoptError(f"A state is {len(self.genes)} values, each 0 or 1.")
        rows = np.array(given, np.uint8, order="C").reshape(-1, len(self.genes))
        return self._dynamics.step(rows).reshape(given.shape)

    def simulate(
        self,
        length: int,
        n_series: int = 1,
        missing: float = 0.0,
        seed: int = 0,
        *,
        measurement_noise: float = 0.0,
        clamps: Mapping[str, int] | None = None,
    ) -> TimeSeries:
        """Series of `length` states, each from a uniformly random start.

        Hides ``round(missing * length)`` time points of each series, never the first, and flips
        each recorded value with probability `measurement_noise`.
        """
        return simulate(self, length, n_series, missing, seed, measurement_noise)

    def __str__(self) -> str:
        return "\n".join(f"{gene} = {rule}" for gene, rule in self.rules.items())

    def __repr__(self) -> str:
        n_edges = sum(len(rule.regulators) for rule in self.rules.values())
        return f"<Network: {len(self.rules)} genes, {n_edges} edges, noise {self.noise:.3g}>"
