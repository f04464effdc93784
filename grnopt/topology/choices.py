"""Kernels on candidates in sparse form.

A *choice* sets one variable to a value other than its value in the empty candidate. A candidate
is then a row of choice numbers, in any order, padded at the end with -1. `table` has a row for
each choice, sorted by variable, and the columns named below.
"""

import numpy as np
from numpy.typing import NDArray

from grnopt._base.arrays import Ints, Values
from grnopt._base.kernels import kernel

VARIABLE, VALUE, PART, REGULATOR, SIGN, SLOT = range(6)
ADDS, VARIANT = -1, -2  # SLOT is one of these, or the position of the required edge it signs

Keys = NDArray[np.uint64]


@kernel
def extend(
    bases: Ints, table: Ints, room: Ints, first: int, end: int, ascending: bool, itself: bool,
    rows: Ints, origins: Ints,
) -> int:  # fmt: skip
    """Fill `rows` with each base plus each choice in [first, end) that it can take, and the two
    rows of `origins` with that base and choice. Returns their number.

    With `itself`, each base also comes first as it is, under the choice first - 1.
    """
    width, n = bases.shape[1], np.uint64(0)  # unsigned indices need no check
    for base in range(len(bases)):
        size, top = 0, n
        while size < width and bases[base, size] >= 0:
            size += 1
        if itself:
            origins[1, n] = first - 1
            n += np.uint64(1)
        start = max(first, bases[base, size - 1] + 1) if ascending and size else first
        part, full, taken = -1, False, -1  # `taken` is the next variable that the base has set
        for choice in range(np.uint64(start), np.uint64(end)):
            variable = table[choice, VARIABLE]
            if variable > taken or table[choice, PART] != part:
                part, edges, taken = table[choice, PART], 0, 1 << 31
                for i in range(size):
                    own = bases[base, i]
                    edges += table[own, PART] == part and table[own, SLOT] == ADDS
                    if variable <= table[own, VARIABLE] < taken:
                        taken = table[own, VARIABLE]
                full = edges >= room[part]
            origins[1, n] = choice
            n += np.uint64(variable != taken and not (full and table[choice, SLOT] == ADDS))
        for i in range(width + 1):
            shared = bases[base, i] if i < size else -1
            for row in range(top, n):
                rows[row, i] = shared
        for row in range(top + np.uint64(itself), n):
            rows[row, size] = origins[1, row]
        for row in range(top, n):
            origins[0, row] = base
    return int(n)


@kernel
def decode(
    rows: Ints, table: Ints, required: Ints, variant: int,
    regulators: Ints, signs: Values, variants: Values, sizes: Ints,
) -> None:  # fmt: skip
    """Fill the fields of Sets with one gene's candidates, as if every choice added an edge.
    `required` has columns regulator and sign."""
    (n, width), fixed = rows.shape, len(required)
    for row in range(n):
        variants[row], sizes[row] = variant, fixed + width
    for i in range(fixed):
        for row in range(n):
            regulators[row, i], signs[row, i] = required[i, 0], required[i, 1]
    for i in range(width):
        last = edge = sign = -2
        for row in range(n):
            if rows[row, i] != last:  # down a column of moves, it seldom changes
                last = rows[row, i]
                edge, sign = (table[last, REGULATOR], table[last, SIGN]) if last >= 0 else (-1, 0)
            regulators[row, np.uint64(fixed + i)], signs[row, np.uint64(fixed + i)] = edge, sign
            if last < 0:
                sizes[row] -= 1


@kernel
def amend(
    rows: Ints, table: Ints, regulators: Ints, signs: Values, variants: Values, sizes: Ints
) -> None:
    """Correct what `decode` gave for the choices that set a sign or a variant instead."""
    for row in range(len(rows)):
        size = regulators.shape[1] - rows.shape[1]
        for choice in rows[row]:
            if choice < 0:
                break
            if table[choice, SLOT] == ADDS:
                regulators[row, size], signs[row, size] = (
                    table[choice, REGULATOR],
                    table[choice, SIGN],
                )
                size += 1
            elif table[choice, SLOT] == VARIANT:
                variants[row] = table[choice, VALUE]
            else:
                signs[row, table[choice, SLOT]] = table[choice, SIGN]
        for i in range(size, sizes[row]):
            regulators[row, i], signs[row, i] = -1, 0
        sizes[row] = size


@kernel
def sparsen(
    candidates: Values, empty: Values, starts: Ints, table: Ints, room: Ints
) -> tuple[Ints, int]:
    """Vectors as rows of choices, and the first vector that is outside the space (or -1)."""
    width = 0
    for row in range(len(candidates)):
        size = 0
        for variable in range(len(empty)):
            size += candidates[row, variable] != empty[variable]
        width = max(width, size)
    rows = np.empty((len(candidates), width), np.int32)
    for row in range(len(candidates)):
        size, part, edges = 0, -1, 0
        for variable in range(len(empty)):
            if candidates[row, variable] != empty[variable]:
                choice = starts[variable]
                while table[choice, VALUE] != candidates[row, variable]:
                    choice += 1
                    if choice == starts[variable + 1]:
                        return rows, row
                if table[choice, PART] != part:
                    part, edges = table[choice, PART], 0
                edges += table[choice, SLOT] == ADDS
                if edges > room[part]:
                    return rows, row
                rows[row, size] = choice
                size += 1
        for i in range(size, width):
            rows[row, i] = -1
    return rows, -1


@kernel
def keys(rows: Ints, table: Ints, hashes: Keys) -> None:
    """Fill (candidates, parts) with a hash of each gene's choices, whatever their order."""
    for row in range(len(rows)):
        for part in range(hashes.shape[1]):
            hashes[row, part] = part
        for i in range(rows.shape[1]):
            choice = rows[row, i]
            if choice >= 0:  # SplitMix64's finaliser
                z = np.uint64(choice + 1) * np.uint64(0x9E3779B97F4A7C15)
                z = (z ^ (z >> np.uint64(30))) * np.uint64(0xBF58476D1CE4E5B9)
                z = (z ^ (z >> np.uint64(27))) * np.uint64(0x94D049BB133111EB)
                hashes[row, table[choice, PART]] += z ^ (z >> np.uint64(31))
