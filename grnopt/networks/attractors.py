"""The states that a network settles in under synchronous, noise-free updates."""

import warnings
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from grnopt._base.arrays import Bits
from grnopt._base.checks import check_count
from grnopt._base.errors import GrnoptError, GrnoptWarning
from grnopt.data.time_grid import MAX_GRID_VALUES

from .basins import MAX_CYCLES, Cycles, from_all_states, from_starts
from .dynamics import Dynamics
from .simulation import AnyClamps, held_genes, is_by_series

MAX_EXACT_GENES = 24
DEFAULT_SAMPLES = 10_000


@dataclass(frozen=True, eq=False, repr=False, slots=True)
class Attractor(Sequence[tuple[int, ...]]):
    """A cycle of states, each a tuple of 0s and 1s. A fixed point has length 1.

    Attributes:
        states: the same as a (length, genes) array, in the order in which they follow.
        basin: how many of the `n_starts` starting states end here.
        exact: whether every state was a start. If not, the starts were drawn at random, `share`
            is an estimate, and attractors with small basins may be missing from the list.
    """

    genes: tuple[str, ...]
    states: Bits
    basin: int
    n_starts: int
    exact: bool

    @property
    def share(self) -> float:
        """The share of all states that end here."""
        return self.basin / self.n_starts

    def to_frame(self) -> pd.DataFrame:
        """A row for each state and a column for each gene."""
        return pd.DataFrame(self.states, columns=list(self.genes), dtype=int)

    def __len__(self) -> int:
        return len(self.states)

    def __getitem__(self, index: Any) -> Any:
        chosen = self.states[index].tolist()
        return list(map(tuple, chosen)) if isinstance(index, slice) else tuple(chosen)

    def __iter__(self) -> Iterator[tuple[int, ...]]:
        return map(tuple, self.states.tolist())

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, Attractor):
            return NotImplemented
        return self.genes == other.genes and np.array_equal(self.states, other.states)

    def __hash__(self) -> int:
        return hash(self.states.tobytes())

    def __repr__(self) -> str:
        size = "fixed point" if len(self) == 1 else f"cycle of {len(self):,} states"
        starts = "states" if self.exact else "sampled starts"
        return f"<Attractor: {size}, basin {self.basin:,} of {self.n_starts:,} {starts}>"


def attractors(
    genes: tuple[str, ...], dynamics: Dynamics, clamps: AnyClamps, n_samples: int | None, seed: int
) -> list[Attractor]:
    held = held_genes(_single(clamps), genes)
    check_count(seed, "seed", 0)
    dynamics = dynamics.holding(held)
    base = np.zeros(len(genes), np.uint8)
    base[list(held)] = list(held.values())
    free = np.array([gene for gene in range(len(genes)) if gene not in held], int)
    exact = n_samples is None and len(free) <= MAX_EXACT_GENES
    if exact:
        cycles = from_all_states(dynamics, base, free)
        if cycles is None:
            raise GrnoptError(
                f"The network has more than {MAX_CYCLES:,} attractors. Hold its inputs with "
                "clamps=, or give n_samples=."
            )
    else:
        n_samples = DEFAULT_SAMPLES if n_samples is None else check_count(n_samples, "n_samples")
        if n_samples > (most := min(MAX_CYCLES, MAX_GRID_VALUES // len(genes))):
            raise GrnoptError(f"n_samples can be at most {most:,} for this network.")
        rng = np.random.default_rng(seed)
        starts = rng.integers(2, size=(n_samples, len(genes)), dtype=np.uint8)
        starts[:, list(held)] = base[list(held)]
        cycles = from_starts(dynamics, starts, rng)
        _check_settled(int(cycles.basins.sum()), n_samples)
    n_starts = int(cycles.basins.sum())
    found = [
        Attractor(genes, states, basin, n_starts, exact)
        for states, basin in zip(_unrolled(dynamics, cycles), cycles.basins.tolist(), strict=True)
    ]
    return sorted(found, key=lambda one: (-one.basin, one.states[0].tobytes()))


def _single(clamps: AnyClamps) -> Any:
    if not is_by_series(clamps):
        return clamps
    first, *others = clamps.values()
    if any(other != first for other in others):
        raise GrnoptError(
            "These series have different clamps, and so different attractors. Give those of one, "
            f"such as clamps[{next(iter(clamps))!r}]."
        )
    return first


def _check_settled(n_settled: int, n_samples: int) -> None:
    if not n_settled:
        raise GrnoptError(
            "The network is chaotic: its first start reached no cycle within the steps allowed. "
            "Hold some genes with clamps=, or study it with simulate."
        )
    if n_settled < n_samples:
        warnings.warn(
            f"The network's paths are long: the basins rest on {n_settled:,} of the "
            f"{n_samples:,} starts.",
            GrnoptWarning,
            stacklevel=4,
        )


def _unrolled(dynamics: Dynamics, cycles: Cycles) -> Iterator[Bits]:
    """All the states of each cycle, beginning with the first in dictionary order."""
    bounds = np.append(0, np.cumsum(cycles.lengths))
    n_genes = cycles.states.shape[1]
    if bounds[-1] * n_genes > MAX_GRID_VALUES:
        raise GrnoptError("The attractors are too large to list. Hold some genes with clamps=.")
    states = np.zeros((bounds[-1], n_genes), np.uint8)
    states[bounds[:-1]] = cycles.states
    dynamics.run(states, bounds)
    words = states.view(f"S{n_genes}")[:, 0]
    for start, stop in zip(bounds[:-1].tolist(), bounds[1:].tolist(), strict=True):
        first = start + int(words[start:stop].argmin()) if stop - start > 1 else start
        if first > start:
            states[start:stop] = np.concatenate([states[first:stop], states[start:first]])
        yield states[start:stop]
