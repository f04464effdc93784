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

from grnopt import Bits, Floats, Ints, kernel, popcount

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
    """Put the genes that drive more than they follow at the low levels, which about halves the
    work. Only the rules' functions count, so that equal networks get equal scores to the bit."""
    lead = np.zeros(len(rules))
    for gene in range(len(rules)):
        for i in range(rules[gene] + 1, rules[gene] + 1 + words[rules[gene]]):
            lead[words[i]] += influence[i]
            lead[gene] -= influence[i]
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
    for x in range(len(f)):
        f[x] = 0
    for gene in range(d):
        size, bit = words[rules[gene]], np.int32(1 << (d - 1 - level_of[gene]))
        for term in range(1 << size):
            if monomials[rules[gene] + 1 + size + term]:
                mask = 0
                for j in range(size):
                    mask |= (term >> j & 1) << level_of[words[rules[gene] + 1 + j]]
                part, inner = f[mask & -block :], np.int32(mask & (block - 1))
                for x in range(block):
                    part[x] ^= bit if np.int32(np.int32(x) & inner) == inner else np.int32(0)
    while block < len(f):
        for first in range(0, len(f), 2 * block):
            off, on = f[first:], f[first + block :]
            for x in range(block):
                on[x] ^= off[x]
        block *= 2


@kernel
def _reduce(f: Ints, children: Ints, bounds: Ints) -> None:
    """Merge equal pairs, level by level, overwriting f. Level l gets the nodes from bounds[l] to
    bounds[l + 1]; a node's two children are the halves of one word."""
    d = len(bounds) - 1
    slots = np.full(len(f), -1, np.int32)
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
    present = np.zeros((1 << (len(bounds) - 1) >> 6) + 1, np.int64)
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
def _begin(message: Floats, image: Ints, weights: Floats, rows: Ints, halves: Floats) -> None:
    """The message from a last row: a product over genes, tabulated for each half of them."""
    d = len(rows)
    split = d // 2
    for lane in range(message.shape[1]):
        halves[0, 0] = halves[1, 0] = 1.0
        for bit in range(d):
            row = rows[d - 1 - bit]
            off = weights[row, lane] + weights[row + 1, lane]
            on = weights[row + 2, lane] + weights[row + 3, lane]
            half, filled = (0, 1 << bit) if bit < split else (1, 1 << (bit - split))
            for i in range(filled):
                halves[half, np.uint64(filled + i)] = on * halves[half, i]
                halves[half, i] *= off
        for i in range(len(image)):
            low, high = np.uint32(image[i] & ((1 << split) - 1)), np.uint32(image[i] >> split)
            message[i, lane] = halves[0, low] * halves[1, high]


@kernel
def _sweep(
    values: Floats, children: Ints, bounds: Ints, image: Ints, weights: Floats, rows: Ints
) -> None:
    """One step back. `values` holds the nodes, then the message, then room for the next one."""
    d, size = len(rows), len(image)
    root, lanes = bounds[d] - 1, values.shape[1]
    flat = values.ravel()
    changed = d
    for i in range(size):
        y = image[i]
        for level in range(d - changed, d):
            at = np.uint64(level)
            row = rows[at] + 2 * (y >> (d - 1 - level) & 1)
            blend(values, children, weights, row, bounds[at], bounds[np.uint64(level + 1)])
        for lane in range(lanes):
            values[np.uint64(root + 1 + size + i), lane] = values[np.uint64(root), lane]
        differing = np.int64(y ^ image[min(i + 1, size - 1)])
        for shift in (1, 2, 4, 8, 16):
            differing |= differing >> shift
        changed = popcount(differing)
    message, fresh = flat[(root + 1) * lanes :], flat[(root + 1 + size) * lanes :]
    for i in range(size * lanes):
        message[i] = fresh[i]


@kernel
def _rescale(message: Floats) -> float:
    """Bring each lane's largest entry to 1, and return the log of what was taken out."""
    taken = 0.0
    for lane in range(message.shape[1]):
        largest = 0.0
        for i in range(len(message)):
            largest = max(largest, message[i, lane])
        taken += np.log(largest)
        for i in range(len(message) if largest else 0):
            message[i, lane] /= largest
    return taken


@kernel
def log_likelihoods(
    words: Ints,
    starts: Ints,
    index: Ints,
    weights: Floats,
    steps: Ints,
    groups: Ints,
    origins: Bits,
    period: int,
    out: Floats,
) -> None:
    """Add each network's log-likelihood of the stretches in `groups`; see `ExactFilter`."""
    d, lanes = index.shape[1], weights.shape[1]
    influence, monomials = np.empty(len(words)), np.empty(len(words), np.int32)
    _analyse(words, starts, influence, monomials)
    rules, rows = np.empty(d, np.int64), np.empty(d, np.int64)
    level_of, gene_at = np.empty(d, np.int64), np.empty(d, np.int64)
    f, children = np.empty(1 << d, np.int32), np.empty(1 << d, np.int64)
    bounds, successors = np.empty(d + 1, np.int64), np.empty(len(origins), np.int64)
    halves, chosen = np.empty((2, 2 << d // 2)), np.empty((2, lanes))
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
        values = np.empty((bounds[d] + 2 * len(image), lanes))
        message = values[bounds[d] : bounds[d] + len(image)]
        for group in range(len(groups) - 1):
            first, last = groups[group], groups[group + 1] - 1
            for step in range(last, first, -1):
                for level in range(d):
                    rows[level] = steps[step, gene_at[level]]
                if step == last:
                    _begin(message, image, weights, rows, halves)
                else:
                    _sweep(values, children, bounds, image, weights, rows)
                if (last - step + 1) % period == 0:
                    out[network] += _rescale(message)
            # The first row follows a known state, so each lane needs one y only.
            for level in range(d):
                for lane in range(lanes):
                    y = successors[group * lanes + lane] >> (d - 1 - level) & 1
                    row = steps[first, gene_at[level]] + 2 * y
                    chosen[0, lane], chosen[1, lane] = weights[row, lane], weights[row + 1, lane]
                blend(values, children, chosen, 0, bounds[level], bounds[level + 1])
            for lane in range(lanes):
                out[network] += np.log(values[bounds[d] - 1, lane])
