"""A first network for series in which hardly any two observations are adjacent.

No gene's rule can then be learnt alone: the state between two observations means nothing until
other rules predict it and read it. So whole networks are annealed, many times over. Quite
different networks can bridge the gaps about equally well, so only what the two best runs share is
believed.
"""

from __future__ import annotations

import numpy as np
from numpy.typing import NDArray

import grnopt
from grnopt import Ints

from .cooling import MOVES_AT_A_HEAT, WIDEST, Words, cool
from .pilot import Choices
from .smoother import Guess

_MOST_GAPS, _LONGEST_GAP = 256, 4
_MOST_OPTIONAL = 200  # far more than a run can search; it bounds the memory
_RUNS, _MOVES_PER_GENE = 12, 15_000
_MOST_WORK = 12_000_000  # moves x genes x steps x words in a run
_HOT, _COLD = 15.0, 1.5
_NOISE = 0.06
_LEAST_SHARED = 0.25
_TRUST = 0.85  # the mean that an annealed rule predicts


def _gaps(states: grnopt.States) -> tuple[Ints, Ints]:
    """The first and last row of each stretch between two measured rows of one series."""
    measured = (states.values >= 0) & (states.clamps[states.series] < 0)
    rows = np.flatnonzero(measured.any(axis=1))
    within = states.series[rows[:-1]] == states.series[rows[1:]]
    return rows[:-1][within], rows[1:][within]


def hardly_adjacent(states: grnopt.States) -> bool:
    return 10 * len(states.adjacent) < len(_gaps(states)[0])


def needs_annealing(states: grnopt.States) -> bool:
    first, last = _gaps(states)
    return 10 * len(states.adjacent) < int((last - first <= _LONGEST_GAP).sum())


def anneal(problem: grnopt.Problem) -> tuple[list[list[Guess]], list[Choices]]:
    """Each gene's rule in the best network found, and its optional edges as choices."""
    states, n_genes = problem.states(), len(problem.genes)
    first, last = _gaps(states)
    keep = np.argsort(last - first, kind="stable")[:_MOST_GAPS]
    keep = keep[(last - first)[keep] <= _LONGEST_GAP]
    first, last = first[keep], last[keep]
    held = states.clamps[states.series[first]] >= 0
    ends = [
        (states.values[last] >= 0) & ~held & (last - first == n)[:, None]
        for n in range(_LONGEST_GAP + 1)
    ]
    data = (
        _pack(states.values[first] == 1),
        _pack(states.values[last] == 1),
        _pack(held),
        np.array([_pack(end) for end in ends[: (last - first).max() + 1]]),
    )

    candidates = [problem.candidates(gene) for gene in range(n_genes)]
    optional = [c.regulators[~c.required][:_MOST_OPTIONAL].copy() for c in candidates]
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

    moves = min(_MOVES_PER_GENE * n_genes, _MOST_WORK // data[3].size)
    runs = []
    for run in range(_RUNS):
        network = start[0].copy(), start[1].copy(), tables.copy()
        # The first runs start cold, and so stay near the rules that the prior's signs suggest.
        heats = np.geomspace(_HOT if run > 1 else _COLD, _COLD, moves // MOVES_AT_A_HEAT + 1)
        cost = cool(*network, data, *limits, _NOISE, heats, np.random.default_rng(run))
        runs.append((cost, run, network))
        if run and problem.clock.expired(0.3):
            break
    (regulators, sizes, tables), (rivals, rival_sizes, _) = (run[2] for run in sorted(runs)[:2])

    pairs = [(regulators[g, : sizes[g]], rivals[g, : rival_sizes[g]]) for g in range(n_genes)]
    shared = np.array([np.isin(*pair).sum() for pair in pairs])
    if shared.sum() < _LEAST_SHARED * sizes.sum():  # what little they share, they share by chance
        shared = start[1]

    rules: list[list[Guess]] = []
    choices: list[Choices] = []
    for gene, size in enumerate(sizes):
        own = regulators[gene, :size]
        if shared[gene] or not size + rival_sizes[gene]:
            rules.append(
                [Guess(tuple(own.tolist()), _TRUST * (2.0 * tables[gene, : 1 << size] - 1))]
            )
        else:
            rules.append([Guess((), np.zeros(1))])
        added = np.sort(np.searchsorted(optional[gene], own[start[1][gene] :]))
        choices.append([(), tuple(added.tolist())[: problem.space(gene, signed=False).depth]])
    return rules, choices


def _pack(flags: NDArray[np.bool_]) -> Words:
    """(gaps, genes) flags as (genes, words)."""
    padded = np.pad(flags.T, ((0, 0), (0, -len(flags) % 64)))
    return np.ascontiguousarray(np.packbits(padded, axis=1)).view(np.uint64)
