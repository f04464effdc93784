"""The states that a network settles in without noise, and the synchronous search for them."""

import warnings
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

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


class Outline(NamedTuple):
    """What is kept of an attractor that is too large to list."""

    size: int
    #: One of its states, a byte for each gene. Attractors share none.
    witness: bytes
    #: The index and value of each gene that does not change.
    steady: tuple[tuple[int, int], ...]


@dataclass(frozen=True, eq=False, repr=False, slots=True)
class Attractor(Sequence[tuple[int, ...]]):
    """The states that a network ends in, each a tuple of 0s and 1s. A fixed point has length 1.

    Attributes:
        basin: how many of the `n_starts` starting states end here. Both are None under
            asynchronous updates, where one start can end in several attractors.
        exact: whether every state was a start. If not, the starts were drawn at random, `share`
            is an estimate, and attractors with small basins may be missing from the list.
    """

    genes: tuple[str, ...]
    _states: Bits | Outline
    basin: int | None = None
    n_starts: int | None = None
    exact: bool = True

    @property
    def states(self) -> Bits:
        """A (size, genes) array: in the order in which they follow under synchronous updates,
        and in dictionary order under asynchronous ones."""
        if isinstance(self._states, Outline):
            raise GrnoptError(
                f"This attractor's {self.size:,} states are too many to list. Its .steady gives "
                "the genes that keep one value; clamps= can make it smaller."
            )
        return self._states

    @property
    def size(self) -> int:
        """The number of states, even beyond the 2^63 at which `len` fails."""
        return self._states.size if isinstance(self._states, Outline) else len(self._states)

    @property
    def steady(self) -> dict[str, int]:
        """The genes that have one value in all its states, with that value."""
        if isinstance(self._states, Outline):
            return {self.genes[gene]: value for gene, value in self._states.steady}
        each = zip(self.genes, self._states.min(axis=0), self._states.max(axis=0), strict=True)
        return {gene: int(low) for gene, low, high in each if low == high}

    @property
    def share(self) -> float | None:
        """The share of all states that end here. None under asynchronous updates."""
        return self.basin / self.n_starts if self.basin and self.n_starts else None

    def to_frame(self) -> pd.DataFrame:
        """A row for each state and a column for each gene."""
        return pd.DataFrame(self.states, columns=list(self.genes), dtype=int)

    def __len__(self) -> int:
        return self.size

    def __getitem__(self, index: Any) -> Any:
        chosen = self.states[index].tolist()
        return list(map(tuple, chosen)) if isinstance(index, slice) else tuple(chosen)

    def __iter__(self) -> Iterator[tuple[int, ...]]:
        return map(tuple, self.states.tolist())

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, Attractor):
            return NotImplemented
        return self.genes == other.genes and self._key == other._key

    def __hash__(self) -> int:
        return hash(self._key)

    @property
    def _key(self) -> bytes | Outline:
        return self._states if isinstance(self._states, Outline) else self._states.tobytes()

    def __repr__(self) -> str:
        kind = "set" if self.basin is None else "cycle"
        size = "fixed point" if self.size == 1 else f"{kind} of {self.size:,} states"
        if self.basin is None:
            return f"<Attractor: {size}, asynchronous>"
        starts = "states" if self.exact else "sampled starts"
        return f"<Attractor: {size}, basin {self.basin:,} of {self.n_starts:,} {starts}>"


def attractors(
    genes: tuple[str, ...], dynamics: Dynamics, clamps: AnyClamps, n_samples: int | None, seed: int
) -> list[Attractor]:
    held = held_genes(single_clamp(clamps), genes)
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
    return sorted(found, key=lambda one: (-(one.basin or 0), one.states[0].tobytes()))


def single_clamp(clamps: AnyClamps) -> Any:
    """{gene: value}, also from clamps by series that are all alike."""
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
