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
    bases: Ints, table: Ints, room: Ints, first: int, end: int, ascending: bool, itself: bool
) -> tuple[Ints, Ints]:
    """Each base with each choice in [first, end) that it can take, and (base, choice) of each.

    With `itself`, each base also comes first as it is, under the choice first - 1.
    """
    width = bases.shape[1]
    rows = np.empty((len(bases) * (end - first + 1), width + 1), np.int32)
    origins = np.empty((len(rows), 2), np.int32)
    row, variables, n = np.empty(width + 1, np.int32), np.empty(width + 1, np.int32), 0
    for base in range(len(bases)):
        size = 0
        while size < width and bases[base, size] >= 0:
            size += 1
        for i in range(width + 1):
            rows[n, i] = row[i] = bases[base, i] if i < size else -1
            variables[i] = table[row[i], VARIABLE] if i < size else -1
        if itself:
            origins[n, 0], origins[n, 1] = base, first - 1
            n += 1
        part, full = -1, False
        start = max(first, bases[base, size - 1] + 1) if ascending and size else first
        for choice in range(np.uint64(start), np.uint64(end)):  # unsigned indices need no check
            if table[choice, PART] != part:
                part, edges = table[choice, PART], 0
                for i in range(size):
                    edges += table[row[i], PART] == part and table[row[i], SLOT] == ADDS
                full = edges >= room[part]
            barred, at = full and table[choice, SLOT] == ADDS, np.uint64(n)
            for i in range(width + 1):
                rows[at, i] = row[i]
                barred |= variables[i] == table[choice, VARIABLE]
            rows[at, size], origins[at, 0], origins[at, 1] = choice, base, choice
            n += not barred
    return rows[:n], origins[:n]


@kernel
def decode(
    rows: Ints, table: Ints, required: Ints, variant: int
) -> tuple[Ints, Values, Values, Ints]:
    """One gene's candidates as the fields of Sets. `required` has columns regulator and sign."""
    n, fixed = len(rows), len(required)
    regulators = np.empty((n, fixed + rows.shape[1]), np.int32)
    signs = np.empty(regulators.shape, np.int8)
    variants, sizes = np.empty(n, np.int8), np.empty(n, np.int32)
    for row in range(n):
        for i in range(fixed):
            regulators[row, i], signs[row, i] = required[i, 0], required[i, 1]
        size, variants[row] = fixed, variant
        for i in range(rows.shape[1]):
            choice = rows[row, i]
            if choice < 0:
                break
            slot = table[choice, SLOT]
            if slot == ADDS:
                regulators[row, size], signs[row, size] = (
                    table[choice, REGULATOR],
                    table[choice, SIGN],
                )
                size += 1
            elif slot == VARIANT:
                variants[row] = table[choice, VALUE]
            else:
                signs[row, slot] = table[choice, SIGN]
        sizes[row] = size
        for i in range(size, regulators.shape[1]):
            regulators[row, i], signs[row, i] = -1, 0
    return regulators, signs, variants, sizes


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
def keys(rows: Ints, table: Ints, n_parts: int) -> Keys:
    """(candidates, parts): a 64-bit hash of each gene's choices, which their order leaves alone."""
    hashes = np.empty((len(rows), n_parts), np.uint64)
    for row in range(len(rows)):
        for part in range(n_parts):
            hashes[row, part] = part
        for choice in rows[row]:
            if choice >= 0:  # SplitMix64's finaliser
                z = np.uint64(choice + 1) * np.uint64(0x9E3779B97F4A7C15)
                z = (z ^ (z >> np.uint64(30))) * np.uint64(0xBF58476D1CE4E5B9)
                z = (z ^ (z >> np.uint64(27))) * np.uint64(0x94D049BB133111EB)
                hashes[row, table[choice, PART]] += z ^ (z >> np.uint64(31))
    return hashes
