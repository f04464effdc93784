"""A first network for series in which hardly any two observations are adjacent.

No gene's rule can then be learnt alone: the state between two observations means nothing until
other rules predict it and read it. So whole networks are annealed, many times over. Quite
different networks can bridge the gaps about equally well, so only what the two best runs share is
believed.
"""

import numpy as np
from numpy.typing import NDArray

import grnopt
from grnopt import Floats, Ints

from .cooling import MOVES_AT_A_HEAT, WIDEST, Words, cool
from .smoother import Guess
from .tuning import TUNING


def _gaps(states: grnopt.States) -> tuple[Ints, Ints]:
    """The first and last row of each stretch between two measured rows of one series."""
    measured = (states.values >= 0) & (states.clamps[states.series] < 0)
    rows = np.flatnonzero(measured.any(axis=1))
    within = states.series[rows[:-1]] == states.series[rows[1:]]
    return rows[:-1][within], rows[1:][within]


def needs_annealing(states: grnopt.States) -> bool:
    first, last = _gaps(states)
    return 10 * len(states.adjacent) < int((last - first <= TUNING.longest_gap).sum())


def anneal(
    problem: grnopt.Problem,
) -> tuple[list[list[Guess]], list[list[list[int]]], dict[int, Floats]]:
    """Each gene's rule in the best network found, sets of regulators to search from, and for each
    target the share of the better runs that have each gene among its regulators."""
    states, n_genes = problem.states(), len(problem.genes)
    first, last = _gaps(states)
    keep = np.argsort(last - first, kind="stable")[: TUNING.annealed_gaps]
    keep = keep[(last - first)[keep] <= TUNING.longest_gap]
    first, last = first[keep], last[keep]
    held = states.clamps[states.series[first]] >= 0
    ends = [
        (states.values[last] >= 0) & ~held & (last - first == n)[:, None]
        for n in range(TUNING.longest_gap + 1)
    ]
    data = (
        _pack(states.values[first] == 1),
        _pack(states.values[last] == 1),
        _pack(held),
        np.array([_pack(end) for end in ends[: (last - first).max() + 1]]),
    )

    candidates = [problem.candidates(gene) for gene in range(n_genes)]
    optional = [c.regulators[~c.required][: TUNING.annealed_candidates].copy() for c in candidates]
    start = np.zeros((n_genes, WIDEST), np.int64), np.zeros(n_genes, np.int64)
    tables = np.zeros((n_genes, 1 << WIDEST), np.uint8)
    known = np.zeros((n_genes, WIDEST), np.int64)
    for gene, c in enumerate(candidates):
        required, signs = c.regulators[c.required][:WIDEST], c.signs[c.required][:WIDEST]
        start[0][gene, : len(required)], start[1][gene] = required, len(required)
        known[gene, : len(signs)] = signs
        patterns = np.arange(1 << WIDEST)[:, None] >> np.arange(len(required)) & 1
        tables[gene] = patterns @ signs > 0
    limits = (
        np.concatenate(optional).astype(np.int64),
        np.cumsum([0, *map(len, optional)]),
        np.array([min(c.cap, WIDEST) for c in candidates]),
        known,
    )

    moves = min(TUNING.moves_per_gene * n_genes, TUNING.most_work // data[3].size)
    runs = []
    for run in range(TUNING.runs):
        network = start[0].copy(), start[1].copy(), tables.copy()
        # The first runs start cold, and so stay near the rules that the prior's signs suggest.
        heats = np.geomspace(
            TUNING.hot if run > 1 else TUNING.cold, TUNING.cold, moves // MOVES_AT_A_HEAT + 1
        )
        cost = cool(
            *network, data, *limits, TUNING.annealed_noise, heats, np.random.default_rng(run)
        )
        runs.append((cost, run, network))
        if run and problem.clock.expired(0.3):
            break
    (regulators, sizes, tables), (rivals, rival_sizes, _) = (run[2] for run in sorted(runs)[:2])

    pairs = [(regulators[g, : sizes[g]], rivals[g, : rival_sizes[g]]) for g in range(n_genes)]
    shared = np.array([np.isin(*pair).sum() for pair in pairs])
    if (
        shared.sum() < TUNING.least_shared * sizes.sum()
    ):  # what little they share, they share by chance
        shared = start[1]

    rules: list[list[Guess]] = []
    starts = []
    for gene, size in enumerate(sizes):
        own = regulators[gene, :size]
        if shared[gene] or not size + rival_sizes[gene]:
            rules.append(
                [
                    Guess(
                        tuple(own.tolist()),
                        TUNING.annealed_trust * (2.0 * tables[gene, : 1 << size] - 1),
                    )
                ]
            )
        else:
            rules.append([Guess((), np.zeros(1))])
        room = problem.space(gene, signed=False).depth
        starts.append([[], sorted(own[start[1][gene] :].tolist())[:room]])
    better = [run[2] for run in sorted(runs)[: TUNING.rivals]]
    shares = {gene: np.full(n_genes, TUNING.unshared) for gene in range(n_genes)}
    unanimous = 1.0 if 2 * start[1].sum() > sizes.sum() else TUNING.unanimous
    for regulators, sizes, _ in better:
        for gene, share in shares.items():
            share[regulators[gene, : sizes[gene]]] += (unanimous - TUNING.unshared) / TUNING.rivals
    return rules, starts, shares


def _pack(flags: NDArray[np.bool_]) -> Words:
    """(gaps, genes) flags as (genes, words)."""
    padded = np.pad(flags.T, ((0, 0), (0, -len(flags) % 64)))
    return np.ascontiguousarray(np.packbits(padded, axis=1)).view(np.uint64)
