"""Simulated annealing of a whole network on how well its runs bridge short gaps.

The gaps go side by side in bits. `data` holds (genes, words) of each gap's first state, its last
state and its clamped genes, and (steps, genes, words) of the values that a gap shows at each step.
"""

import numpy as np
from numpy.typing import NDArray

from grnopt import Bits, Floats, Ints, kernel, popcount

Words = NDArray[np.uint64]

WIDEST = 6  # regulators
MOVES_AT_A_HEAT = 1000
_SHIFTS = np.arange(-3, 4)


@kernel
def cool(
    regulators: Ints,
    sizes: Ints,
    tables: Bits,
    data: tuple[Words, Words, Words, Words],
    optional: Ints,
    offsets: Ints,
    caps: Ints,
    signs: Ints,
    noise: float,
    heats: Floats,
    rng: np.random.Generator,
) -> float:
    """Anneal the network in place, and return its cost in nats: misfit plus description."""
    _, n_genes, words = data[3].shape
    scratch = np.empty((2 + len(_SHIFTS), n_genes, words), np.uint64)
    folded = np.empty(2 << WIDEST, np.uint64)
    excused = np.log1p((noise / (1 - noise)) ** (_SHIFTS[:3] + 1.0))
    fixed, old_regulators, old_table = sizes.copy(), regulators[0].copy(), tables[0].copy()
    cost, description = np.inf, 0.0
    for heat in heats:
        for _ in range(MOVES_AT_A_HEAT):
            gene = int(rng.random() * n_genes)
            size, n_optional = sizes[gene], offsets[gene + 1] - offsets[gene]
            for i in range(WIDEST):
                old_regulators[i] = regulators[gene, i]
            for i in range(1 << size):
                old_table[i] = tables[gene, i]
            new = optional[offsets[gene] + int(rng.random() * n_optional)] if n_optional else -1
            dice = int(rng.random() * (1 << 40))
            sizes[gene] = _mutate(
                regulators[gene], tables[gene], size, fixed[gene], caps[gene], new, dice
            )
            longer = (sizes[gene] - size) * np.log(n_optional + 1.0)
            longer += ((1 << sizes[gene]) - (1 << size)) * np.log(2)
            misfit = np.nan
            if _obeys(tables[gene], sizes[gene], signs[gene]):
                misfit = _misfit(regulators, sizes, tables, data, noise, excused, scratch, folded)
            if misfit + description + longer - cost <= -heat * np.log(rng.random()):
                description += longer
                cost = misfit + description
            else:
                sizes[gene] = size
                for i in range(WIDEST):
                    regulators[gene, i] = old_regulators[i]
                for i in range(1 << size):
                    tables[gene, i] = old_table[i]
    return cost


@kernel
def _obeys(table: Bits, size: int, signs: Ints) -> bool:
    for slot in range(size):
        for i in range(1 << size if signs[slot] else 0):
            if signs[slot] * (np.int64(table[i | 1 << slot]) - np.int64(table[i])) < 0:
                return False
    return True


@kernel
def _misfit(
    regulators: Ints,
    sizes: Ints,
    tables: Bits,
    data: tuple[Words, Words, Words, Words],
    noise: float,
    excused: Floats,
    scratch: Words,
    folded: Words,
) -> float:
    """Minus the log likelihood of the gaps' ends, up to a constant.

    The run through a gap is noise-free but for one flip in its last hidden state. Such flips
    are what tell a chain of two edges from one edge that skips the gap. `scratch` holds two
    states, then for each i the gaps in which a gene's flip would change the number of wrong
    values by _SHIFTS[i]; `excused[i]` is what a gap gains if that is its best flip.
    """
    start, end, held, checked = data
    n_steps, n_genes, words = checked.shape
    misfit, zero, top = 0.0, np.uint64(0), len(_SHIFTS) + 1
    for w in range(words):
        for step in range(1, n_steps):
            now, ends = step & 1, zero
            for gene in range(n_genes):
                ends |= checked[step, gene, w]
                if step == 1:
                    scratch[0, gene, w] = start[gene, w]
                for i in range(len(_SHIFTS)):
                    scratch[2 + i, gene, w] = ~zero if _SHIFTS[i] == 0 else zero
            for gene in range(n_genes):
                size, value, wrong = sizes[gene], zero, zero
                for flipped in range(-1, size if ends and step > 1 else 0):
                    for i in range(1 << size):
                        folded[i] = zero - np.uint64(tables[gene, i])
                    for level in range(size - 1, -1, -1):
                        on = scratch[1 - now, regulators[gene, level], w]
                        on = ~on if level == flipped else on
                        for i in range(1 << level):
                            folded[i] ^= on & (folded[i] ^ folded[i + (1 << level)])
                    if flipped < 0:
                        value = folded[0] & ~held[gene, w] | start[gene, w] & held[gene, w]
                        wrong = (value ^ end[gene, w]) & checked[step, gene, w]
                        scratch[now, gene, w] = value
                        misfit += popcount(wrong) * np.log((1 - noise) / noise)
                        continue
                    r = regulators[gene, flipped]
                    felt = (folded[0] ^ value) & checked[step, gene, w] & ~held[r, w]
                    up, down = felt & ~wrong & ~scratch[top, r, w], felt & wrong & ~scratch[2, r, w]
                    below = zero
                    for i in range(2, top + 1):
                        here, above = scratch[i, r, w], scratch[min(i + 1, top), r, w]
                        scratch[i, r, w] = (
                            here & ~(up | down) | below & up | (above & down if i < top else zero)
                        )
                        below = here
            taken = zero
            for i in range(len(excused) if ends and step > 1 else 0):
                mended = zero
                for gene in range(n_genes):
                    mended |= scratch[2 + i, gene, w]
                misfit -= popcount(mended & ~taken) * excused[i]
                taken |= mended
    return misfit


@kernel
def _mutate(
    regulators: Ints, table: Bits, size: int, fixed: int, cap: int, new: int, dice: int
) -> int:
    """Change one rule in place, and return its new size. Its first `fixed` regulators stay."""
    kind, first, second, dice = dice & 7, dice >> 3 & 1, dice >> 4 & 1, dice >> 5
    for i in range(size):
        new = -1 if regulators[i] == new else new
    slot = fixed + dice % (size - fixed) if size > fixed else -1
    n = 1 << size
    if kind < 2 and new >= 0 and size < cap:  # AND or OR with a new literal, or XOR
        regulators[size] = new
        for i in range(n):
            table[n + i] = table[i]
            table[first * n + i] = second if dice & 7 and size else 1 - table[i]
        return size + 1
    if kind < 4 and slot >= 0:  # drop a regulator, held at one value
        for i in range(n // 2):
            table[i] = table[(i >> slot << 1 | first) << slot | i & (1 << slot) - 1]
        for i in range(slot, size - 1):
            regulators[i] = regulators[i + 1]
        return size - 1
    if kind < 6 and slot >= 0 and new >= 0:  # swap a regulator, perhaps negated
        regulators[slot] = new
        for i in range(n if first else 0):
            if i >> slot & 1:
                table[i], table[i ^ 1 << slot] = table[i ^ 1 << slot], table[i]
    elif kind == 6 and first:
        for i in range(n):
            table[i] ^= 1
    else:
        table[dice % n] ^= 1
    return size
