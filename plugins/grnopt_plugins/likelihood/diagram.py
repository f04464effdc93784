"""The exact filter's kernels: backward sweeps over a decision diagram of the network's map f.

The future depends on a state x only through f(x), so the backward message B lives on the image
of f. One step is

    B'(y) = sum over x of B(f(x)) prod_g W_g(y_g, x_g),

which for one y is a pass up the diagram (Bryant 1986, with a leaf for each state of the image),
a level for each gene. Taking the y in sorted order, only the levels from the first changed gene
upwards are redone. That never exceeds the d 2^d operations of butterfly passes, and on sparse
networks is ten to a hundred times fewer. Several gaps go side by side, one in each lane.
"""

import numpy as np

from grnopt import Bits, Bools, Floats, Ints, kernel, popcount

from .schedule import BEGIN, SWEEP
from .simd import blend

_LOW_HALF = 0xFFFFFFFF
_GOLDEN = 0x61C8864680B583EB  # 2^64 (1 - 1/phi), for Fibonacci hashing


@kernel
def _analyse(words: Ints, starts: Ints, influence: Floats, monomials: Ints) -> None:
    """Beside each regulator, the share of patterns in which it matters; beside each table, its
    algebraic normal form, the products of regulators whose XOR is the rule."""
    for rule in range(len(starts) - 1):
        size = words[starts[rule]]
        table = starts[rule] + 1 + size
        for i in range(table, starts[rule + 1]):
            monomials[i] = words[i]
        for j in range(size):
            changes = 0
            for half in range(1 << (size - 1)):
                off = table + half + (half >> j << j)
                changes += words[off] ^ words[off + (1 << j)]
                monomials[off + (1 << j)] ^= monomials[off]
            influence[table - size + j] = changes / (1 << size)


@kernel
def _arrange(words: Ints, rules: Ints, influence: Floats, level_of: Ints, gene_at: Ints) -> None:
    """Put the genes that follow least and drive most at the low levels, which about halves the
    work. Only the rules' functions count, so that equal networks get equal scores to the bit."""
    lead = np.empty(len(rules), np.float64)
    lead[:] = 0.0
    for gene in range(len(rules)):
        for i in range(rules[gene] + 1, rules[gene] + 1 + words[rules[gene]]):
            if words[i] != gene:
                lead[words[i]] += influence[i]
                lead[gene] -= 3 * influence[i]
    for gene in range(len(rules)):
        level = 0
        for other in range(len(rules)):
            level += (lead[other] > lead[gene]) | ((lead[other] == lead[gene]) & (other < gene))
        level_of[gene], gene_at[level] = level, gene


@kernel
def _tabulate(words: Ints, rules: Ints, monomials: Ints, level_of: Ints, f: Ints) -> None:
    """f(x) for every x, as the XOR of the monomials within x (a Moebius transform).

    A gene at level l is bit l of x, but bit d - 1 - l of f(x), so that sorted images change their
    low levels least often.
    """
    d = len(rules)
    block = 1 << max(d - 8, min(d, 5))  # shorter strides than this would not be vectorised
    f[:] = 0
    for gene in range(d):
        size, bit = words[rules[gene]], np.int32(1 << (d - 1 - level_of[gene]))
        for term in range(1 << size):
            if monomials[rules[gene] + 1 + size + term]:
                mask = 0
                for j in range(size):
                    mask |= (term >> j & 1) << level_of[words[rules[gene] + 1 + j]]
                base, inner = np.uint64(mask & -block), np.int32(mask & (block - 1))
                for x in range(block):
                    within = np.int32(np.int32(x) & inner) == inner
                    f[base + np.uint64(x)] ^= bit if within else np.int32(0)
    while block < len(f):
        for first in range(0, len(f), 2 * block):
            for x in range(first, first + block):
                f[np.uint64(x + block)] ^= f[np.uint64(x)]
        block *= 2


@kernel
def _reduce(f: Ints, children: Ints, bounds: Ints) -> None:
    """Merge equal pairs, level by level, overwriting f. Level l gets the nodes from bounds[l] to
    bounds[l + 1]; a node's two children are the halves of one word."""
    d = len(bounds) - 1
    slots = np.empty(len(f), np.int32)
    slots[:] = -1
    count = 0
    for level in range(d):
        bounds[level] = first = count
        bits = d - level
        for i in range(1 << (bits - 1)):
            pair = np.int64(f[np.uint64(2 * i)]) | np.int64(f[np.uint64(2 * i + 1)]) << 32
            slot = (pair * _GOLDEN >> (64 - bits)) & ((1 << bits) - 1)
            node = slots[slot]
            while node >= first and children[np.uint32(node)] != pair:
                slot = (slot + 1) & ((1 << bits) - 1)
                node = slots[np.uint64(slot)]
            if node < first:  # empty, or left by a lower level
                slots[np.uint64(slot)] = node = count
                children[np.uint64(count)] = pair
                count += 1
            f[i] = node
    bounds[d] = count


@kernel
def _leaves(children: Ints, bounds: Ints) -> Ints:
    """The image of f, sorted. Its states become leaves, numbered on from the last node."""
    present = np.empty((1 << (len(bounds) - 1) >> 6) + 1, np.int64)  # a bit for each state
    present[:] = 0
    for node in range(bounds[1]):
        for y in (children[node] & _LOW_HALF, children[node] >> 32):
            present[y >> 6] |= 1 << (y & 63)
    before = np.empty(len(present), np.int64)
    image = np.empty(2 * bounds[1], np.int32)
    count = 0
    for i in range(len(present)):
        before[i], word = bounds[-1] + count, present[i]
        while word:
            image[count] = 64 * i + popcount((word & -word) - 1)
            word &= word - 1
            count += 1
    for node in range(bounds[1]):
        pair = 0
        for y in (children[node] >> 32, children[node] & _LOW_HALF):
            pair = pair << 32 | before[y >> 6] + popcount(present[y >> 6] & ~(-1 << (y & 63)))
        children[node] = pair
    return image[:count]


@kernel
def _begin(
    values: Floats, at: int, image: Ints, weights: Floats, rows: Ints, lane: int, halves: Floats
) -> None:
    """The message from a last row: a product over genes, tabulated for each half of them."""
    d, lanes = len(rows), weights.shape[1]
    split, upper = d // 2, len(halves) // 2
    halves[0] = halves[upper] = 1.0
    for bit in range(d):
        row = np.uint32(rows[d - 1 - bit])
        off = weights[row, lane] + weights[row + 1, lane]
        on = weights[row + 2, lane] + weights[row + 3, lane]
        base, filled = (0, 1 << bit) if bit < split else (upper, 1 << (bit - split))
        for i in range(base, base + filled):
            halves[np.uint64(filled + i)] = on * halves[np.uint64(i)]
            halves[np.uint64(i)] *= off
    for i in range(len(image)):
        low, high = np.uint64(image[i] & ((1 << split) - 1)), np.uint64(upper + (image[i] >> split))
        values[np.uint64((at + i) * lanes + lane)] = halves[low] * halves[high]


@kernel
def _sweep(
    values: Floats,
    children: Ints,
    bounds: Ints,
    image: Ints,
    redo: Bits,
    weights: Floats,
    rows: Ints,
) -> None:
    """One step back. `values` holds the nodes, then the message, then room for the next one."""
    d, size, lanes = len(rows), len(image), weights.shape[1]
    root = bounds[d] - 1
    for i in range(size):
        y = image[i]
        for level in range(np.int64(redo[i]), d - 1):
            row = rows[np.uint64(level)] + 2 * (y >> (d - 1 - level) & 1)
            first, end = bounds[np.uint64(level)], bounds[np.uint64(level + 1)]
            blend(values, first, children, first, end, weights, row)
        row = rows[np.uint64(d - 1)] + 2 * (y & 1)
        blend(values, root + 1 + size + i, children, root, root + 1, weights, row)
    for i in range((root + 1) * lanes, (root + 1 + size) * lanes):
        values[np.uint64(i)] = values[np.uint64(i + size * lanes)]


@kernel
def log_likelihoods(
    words: Ints,
    starts: Ints,
    index: Ints,
    actions: Bits,
    active: Bools,
    steps: Ints,
    origins: Bits,
    weights: Floats,
    period: int,
    most_bytes: int,
    out: Floats,
) -> bool:
    """Run a `Schedule` for each network, rescaling a message every `period` steps.

    Gives up, and returns False, if a diagram and its values would take more than `most_bytes`.
    """
    d, lanes = index.shape[1], weights.shape[1]
    influence, monomials = np.empty(len(words), np.float64), np.empty(len(words), np.int32)
    _analyse(words, starts, influence, monomials)
    rules, rows = np.empty(d, np.int64), np.empty(d, np.int64)
    level_of, gene_at = np.empty(d, np.int64), np.empty(d, np.int64)
    f, children = np.empty(1 << d, np.int32), np.empty(1 << d, np.int64)
    bounds, successors = np.empty(d + 1, np.int64), np.empty(len(origins), np.int64)
    halves, chosen = np.empty(4 << d // 2, np.float64), np.empty((2, lanes), np.float64)
    age = np.empty(lanes, np.int64)
    for network in range(len(index)):
        for gene in range(d):
            rules[gene] = starts[index[network, gene]]
        _arrange(words, rules, influence, level_of, gene_at)
        _tabulate(words, rules, monomials, level_of, f)
        for i in range(len(origins)):
            x = 0
            for gene in range(d):
                x |= origins[i, gene] << level_of[gene]
            successors[i] = f[x]
        _reduce(f, children, bounds)
        image = _leaves(children, bounds)
        n_nodes, size = int(bounds[d]), len(image)
        if 8 * (n_nodes + lanes * (n_nodes + 2 * size)) > most_bytes:
            return False
        for node in range(n_nodes):
            children[node] *= lanes
        redo = np.empty(size, np.uint8)  # the lowest level whose gene differs from the last y's
        redo[0] = 0
        for i in range(1, size):
            differing = np.int64(image[i] ^ image[i - 1])
            for shift in (1, 2, 4, 8, 16):
                differing |= differing >> shift
            redo[i] = d - popcount(differing)
        values = np.empty((n_nodes + 2 * size) * lanes, np.float64)
        for i in range(size * lanes):
            values[np.uint64(n_nodes * lanes + i)] = 0.0

        total, finished = 0.0, 0
        for tick in range(len(actions)):
            for level in range(d):
                rows[level] = steps[tick, np.uint64(gene_at[level])]
            if actions[tick] == SWEEP:
                _sweep(values, children, bounds, image, redo, weights, rows)
            elif actions[tick] != BEGIN:
                # A first row follows a known state, so each lane needs one y only.
                for level in range(d):
                    for lane in range(lanes):
                        y = successors[np.uint64(finished + lane)] >> (d - 1 - level) & 1
                        row = np.uint32(rows[level] + 2 * y)
                        chosen[0, lane], chosen[1, lane] = (
                            weights[row, lane],
                            weights[row + 1, lane],
                        )
                    first = bounds[level]
                    blend(values, first, children, first, bounds[level + 1], chosen, 0)
                finished += lanes
            for lane in range(lanes):
                if not active[tick, lane]:
                    continue
                if actions[tick] == BEGIN:
                    _begin(values, n_nodes, image, weights, rows, lane, halves)
                    age[lane] = 0
                elif actions[tick] != SWEEP:
                    total += np.log(values[(n_nodes - 1) * lanes + lane])
                    continue
                age[lane] += 1
                if age[lane] == period:
                    total += _rescale(values, n_nodes * lanes + lane, size, lanes)
                    age[lane] = 0
        out[network] = total
    return True


@kernel
def _rescale(values: Floats, first: int, size: int, lanes: int) -> float:
    """Bring one lane's largest entry to 1, and return the log of what was taken out."""
    largest = 0.0
    for i in range(size):
        largest = max(largest, values[first + i * lanes])
    for i in range(size if largest else 0):
        values[first + i * lanes] /= largest
    return float(np.log(largest))
