"""The wirings of each gene that the next candidate may be made of."""

from __future__ import annotations

from functools import lru_cache
from typing import NamedTuple

import numpy as np

import grnopt
from grnopt import Floats, Ints, Values

from .algebra import sum_rows

_LISTED = 250  # a gene with up to this many wirings offers them all
_NEARBY = 128  # any other offers this many near the best candidate's
_OPEN_GENES = 16  # how many genes may change in one step


class _Menu(NamedTuple):
    """Wirings of one gene, as rows of the whole space's choices."""

    choices: Ints
    hints: Floats
    keys: Ints

    def rows(self, index: Ints | slice) -> _Menu:
        return _Menu(self.choices[index], self.hints[index], self.keys[index])


class Offer:
    """The genes' menus end to end. A *pick* takes one row from each, and so makes a candidate.

    Attributes:
        starts: gene g's rows are `starts[g]:starts[g + 1]`.
        genes, hints, keys: each row's gene, its term of the hint, and its share of the key that
            tells candidates apart.
        used: the choices that occur in any row.
    """

    def __init__(self, menus: list[_Menu]) -> None:
        self.choices, self.hints, self.keys = map(np.concatenate, zip(*menus, strict=True))
        sizes = [len(menu.keys) for menu in menus]
        self.starts, self.genes = np.cumsum([0, *sizes]), np.repeat(np.arange(len(sizes)), sizes)
        self.used = np.unique(self.choices[self.choices >= 0])
        self._places = np.where(self.choices >= 0, self.used.searchsorted(self.choices), -1)

    def total(self, table: Floats) -> Floats:
        """For each row, the sum over its choices of a table with a row for each of `used`."""
        return sum_rows(np.ascontiguousarray(table, float), self._places)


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
        self._around = lru_cache(4 * len(self._spaces))(self._list)
        # A lone gene has the whole step to itself, and can afford a longer menu.
        self._listed = [gene.size <= _LISTED * (4 if task.splits else 1) for gene in self._spaces]
        self.complete = all(self._listed) and len(self._spaces) <= _OPEN_GENES
        self._whole: Offer | None = None

    def offer(self, best: Values, latest: Values) -> Offer:
        """The wirings of these two candidates, and others to choose from."""
        n_genes, rng = len(self._spaces), self._task.rng
        if self.complete:
            self._whole = self._whole or Offer([self._list(g, None) for g in range(n_genes)])
            return self._whole
        opened = set(rng.permutation(n_genes)[:_OPEN_GENES].tolist())
        menus = []
        for gene, centres in enumerate(zip(self._split(best), self._split(latest), strict=True)):
            if gene in opened and self._listed[gene]:
                menus.append(self._around(gene, None))
                continue
            parts = [self._around(gene, centre, False) for centre in dict.fromkeys(centres)]
            if gene in opened:
                parts += [
                    self._some(self._around(gene, c)) for c in dict.fromkeys(centres[:CENTRES])
                ]
            menu = _Menu(*map(np.concatenate, zip(*parts, strict=True))) if parts[1:] else parts[0]
            menus.append(
                menu.rows(np.unique(menu.keys, return_index=True)[1]) if parts[1:] else menu
            )
        return Offer(menus)

    def find(self, offer: Offer, candidate: Values) -> Ints:
        """The pick that makes a candidate whose wirings are all on offer."""
        keys = np.add.reduceat(self._salts * (candidate - self._task.space.empty), self.firsts)
        return np.flatnonzero(offer.keys == keys[offer.genes])

    def _split(self, candidate: Values) -> list[tuple[int, ...]]:
        """Each gene's choices, as its own space numbers them."""
        made = self._task.space.to_choices(candidate)[0]
        ends = made.searchsorted([block.stop for block in self._blocks]).tolist()
        return [
            tuple((made[first:end] - block.start).tolist())
            for first, end, block in zip([0, *ends], ends, self._blocks, strict=False)
        ]

    def _list(self, gene: int, centre: tuple[int, ...] | None, moves: bool = True) -> _Menu:
        """All of a gene's wirings; or the centre; or those one addition, removal or swap from it."""
        space = self._spaces[gene]
        if centre is None:
            blocks = list(space.enumerate())
        elif moves:
            bases = space.rows([centre, *([c for c in centre if c != gone] for gone in centre)])
            blocks = [bases, space.extend(bases).choices]
        else:
            blocks = [space.rows([centre])]
        rows = np.full((sum(map(len, blocks)), self._width + 1), -1, np.int32)
        first = 0
        for block in blocks:
            rows[first : first + len(block), : block.shape[1]] = block
            first += len(block)
        hints = self._task.gene_hint(space, rows) if self._hint else np.zeros(len(rows))
        rows = np.where(rows >= 0, rows + self._blocks[gene].start, -1)
        menu = _Menu(rows, hints, self._choice_keys[rows].sum(axis=1))
        return menu

    def _some(self, menu: _Menu) -> _Menu:
        """A sample of a long menu."""
        n = len(menu.keys)
        if n <= _NEARBY:
            return menu
        rng = self._task.rng
        sizes = (menu.choices >= 0).sum(1)
        lots = rng.random(n) * np.bincount(sizes)[sizes] / np.where(sizes > sizes[0], 3, 1)
        if self._hint:
            lots[np.argsort(-menu.hints, kind="stable")[: _NEARBY // 2]] = 0
        return menu.rows(np.argsort(lots, kind="stable")[:_NEARBY])


CENTRES = 1
