"""The wirings of each gene that the next candidate may be made of."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import NamedTuple

import numpy as np

import grnopt
from grnopt import Bools, Floats, Ints, Values, kernel

from .tuning import TUNING


class _Menu(NamedTuple):
    """Wirings of one gene, as rows of the whole space's choices."""

    choices: Ints
    hints: Floats
    keys: Ints

    def rows(self, index: Ints) -> _Menu:
        return _Menu(self.choices[index], self.hints[index], self.keys[index])


def _joined(menus: Sequence[_Menu]) -> _Menu:
    return _Menu(*map(np.concatenate, zip(*menus, strict=True)))


@dataclass(frozen=True)
class Offer:
    """The genes' menus end to end. A *pick* takes one row from each, and so makes a candidate.

    Attributes:
        starts: gene g's rows are `starts[g]:starts[g + 1]`.
        genes, choices: each row's gene and wiring.
        keys: each row's share of the number that tells candidates apart.
        hints: each row's term of the hint, less that of the best candidate's wiring.
        possible: whether the hint leaves the row any chance.
        used, places: the choices that occur, and `choices` as indices into them.
        best, latest: the picks of the best candidate and of the latest.
        latest_hint: the latest candidate's whole hint.
    """

    starts: Ints
    genes: Ints
    choices: Ints
    keys: Ints
    hints: Floats
    possible: Bools
    used: Ints
    places: Ints
    best: Ints
    latest: Ints
    latest_hint: float

    def total(self, table: Floats) -> Floats:
        """(columns, rows): each row's sum over its choices, of a (`used`, columns) table."""
        return _sum_rows(np.ascontiguousarray(table, float), self.places).T.copy()


class Menus:
    """Makes each step's offer.

    Attributes:
        firsts: the first variable of each gene that has any.
        complete: whether every offer holds the whole space.
    """

    def __init__(self, task: grnopt.Task, hint: bool) -> None:
        self._task, self._hint, space = task, hint, task.space
        self._spaces = [gene for gene in space.split() if gene.n_variables]
        self._blocks, self._width = space.blocks, max(gene.depth for gene in self._spaces)
        self.firsts = space.choice_variables[[block.start for block in self._blocks]]
        self._salts = task.rng.integers(1 << 62, size=space.n_variables)
        steps = space.choice_values - space.empty[space.choice_variables]
        self._choice_keys = np.append(self._salts[space.choice_variables] * steps, 0)
        self._listed = [
            g.size <= max(TUNING.listed, TUNING.rows // len(self._spaces)) for g in self._spaces
        ]
        self.complete = all(self._listed) and len(self._spaces) <= TUNING.open_genes
        self._menu = lru_cache(4 * len(self._spaces))(self._build)

    def offer(self, best: Values, latest: Values) -> Offer:
        """The wirings of these two candidates, and others to choose from."""
        opened = set(self._task.rng.permutation(len(self._spaces))[: TUNING.open_genes].tolist())
        menus = [
            self._gather(gene, own, gene in opened)
            for gene, own in enumerate(zip(self._split(best), self._split(latest), strict=True))
        ]
        choices, hints, keys = _joined(menus)
        sizes = [len(menu.keys) for menu in menus]
        starts, genes = np.cumsum([0, *sizes]), np.repeat(np.arange(len(sizes)), sizes)
        best_pick, latest_pick = (
            np.flatnonzero(keys == self._keys(candidate)[genes]) for candidate in (best, latest)
        )
        possible = np.isfinite(hints)
        hints = np.where(possible, hints, 0.0)
        used = np.unique(choices[choices >= 0])
        return Offer(
            starts=starts,
            genes=genes,
            choices=choices,
            keys=keys,
            hints=np.where(possible, hints - hints[best_pick[genes]], 0.0),
            possible=possible,
            used=used,
            places=np.where(choices >= 0, used.searchsorted(choices), -1),
            best=best_pick,
            latest=latest_pick,
            latest_hint=hints[latest_pick].sum(),
        )

    def _keys(self, candidate: Values) -> Ints:
        """A key for each gene's wiring. The sums wrap round, as a hash may."""
        return np.add.reduceat(self._salts * (candidate - self._task.space.empty), self.firsts)

    def _split(self, candidate: Values) -> list[tuple[int, ...]]:
        """Each gene's choices, as its own space numbers them."""
        made = self._task.space.to_choices(candidate)[0].tolist()
        ends = np.searchsorted(made, [block.stop for block in self._blocks]).tolist()
        return [
            tuple(choice - block.start for choice in made[first:end])
            for first, end, block in zip([0, *ends], ends, self._blocks, strict=False)
        ]

    def _gather(self, gene: int, own: Sequence[tuple[int, ...]], opened: bool) -> _Menu:
        """A gene's menu, given its wirings in the best candidate and in the latest."""
        if opened and self._listed[gene]:
            return self._menu(gene, None, False)
        parts = [self._menu(gene, wiring, False) for wiring in dict.fromkeys(own)]
        if not opened:
            return _joined(parts) if len(parts) > 1 else parts[0]
        menu = _joined([*parts, self._sample(self._menu(gene, own[0], True))])
        return menu.rows(np.unique(menu.keys, return_index=True)[1])

    def _build(self, gene: int, wiring: tuple[int, ...] | None, moves: bool) -> _Menu:
        """All of a gene's wirings, or one, with or without its additions, removals and swaps."""
        space = self._spaces[gene]
        if wiring is None:
            blocks = list(space.enumerate())
        elif moves:
            bases = space.rows([wiring, *([c for c in wiring if c != gone] for gone in wiring)])
            blocks = [bases, space.extend(bases).choices]
        else:
            blocks = [space.rows([wiring])]
        rows, first = np.full((sum(map(len, blocks)), self._width + 1), -1, np.int32), 0
        for block in blocks:
            rows[first : first + len(block), : block.shape[1]] = block
            first += len(block)
        hints = self._task.gene_hint(space, rows) if self._hint else np.zeros(len(rows))
        rows = np.where(rows >= 0, rows + self._blocks[gene].start, -1)
        return _Menu(rows, hints, self._choice_keys[rows].sum(axis=1))

    def _sample(self, menu: _Menu) -> _Menu:
        """Part of a long menu of moves: half by the hint, and the rest by lot."""
        if len(menu.keys) <= TUNING.nearby:
            return menu
        # Removals, swaps and additions are drawn as three kinds, or swaps would swamp the rest.
        sizes = (menu.choices >= 0).sum(axis=1)
        lots = self._task.rng.random(len(sizes)) * np.bincount(sizes)[sizes]
        if self._hint:
            lots[np.argsort(-menu.hints, kind="stable")[: TUNING.nearby // 2]] = 0
        return menu.rows(np.argsort(lots, kind="stable")[: TUNING.nearby])


@kernel
def _sum_rows(table: Floats, indices: Ints) -> Floats:
    """For each row of indices, the sum of those rows of the table. An index of -1 adds nothing."""
    found = np.zeros((len(indices), table.shape[1]))
    for i in range(len(indices)):
        for k in indices[i]:
            if k >= 0:
                for j in range(table.shape[1]):
                    found[i, j] += table[k, j]
    return found
