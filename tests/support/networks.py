"""Networks, awkward names and plain oracles for the tests of networks and their files."""

import itertools

import numpy as np

from grnopt import Network, Rule

AWKWARD = [
    *["NA", "nan", "7157", "0", "1", "MF(ALPHA)1", "ARG5,6", "HLA-A", "HLA_A", "HLA.A", "HLA_A_2"],
    *["TGFβ", "TGFbeta", "true", "NOT", "targets", "maj", "time", "pi", "tr_1", "a b", "A B"],
    *["=1+1", "-x", "@y", "'=z", "<b>&amp;", 'say "x"', "$a^2$", "#1", "_u", "基因", "%41", "a\\n"],
]
UNPRINTABLE = ["two\nlines", "tab\there", "bell\x07", " edge ", "\u2028"]


def arbitrary_network(seed, names=None, size=8):
    """Self-loops, constants, and edges that the rules ignore, with and without a sign."""
    rng = np.random.default_rng(seed)
    pool = names or [f"G{i}" for i in range(size)]
    genes = [pool[i] for i in rng.permutation(len(pool))[:size]]
    rules = {}
    for gene in genes:
        regulators = [genes[i] for i in rng.permutation(len(genes))[: rng.integers(6)]]
        table = rng.random(1 << len(regulators)) < rng.choice([0, 0.2, 0.5, 0.5, 0.9])
        acts = Rule(regulators, table).acts
        rules[gene] = Rule(regulators, table, [0 if a else rng.integers(-1, 2) for a in acts])
    return Network(rules)


def all_states(n_genes):
    return np.array(list(itertools.product((0, 1), repeat=n_genes)), np.uint8)


def plain_step(network, state, clamps=None):
    value = dict(zip(network.genes, map(int, state), strict=True))
    following = {
        gene: int(rule.table[sum(value[name] << i for i, name in enumerate(rule.regulators))])
        for gene, rule in network.rules.items()
    }
    return tuple((following | (clamps or {})).values())


def plain_attractor(network, start, clamps=None):
    """The set of states that the start ends up cycling through."""
    path = [tuple(map(int, start))]
    while (state := plain_step(network, path[-1], clamps)) not in path:
        path.append(state)
    return frozenset(path[path.index(state) :])
