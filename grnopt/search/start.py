"""A network to go on from, as a point in the space of a search."""

from collections.abc import Mapping, Sequence

import numpy as np

from grnopt.networks.network import Network
from grnopt.scoring.fitting import settle
from grnopt.scoring.problem import Problem
from grnopt.topology.space import Space
from grnopt.topology.wiring import Wiring

Edge = tuple[str, str]


def starting_wirings(
    problem: Problem, network: Network, ranks: Mapping[Edge, int], *, signed: bool
) -> tuple[list[Wiring], list[Edge]]:
    """The nearest wirings that the prior allows, and the network's edges that they lack.

    A gene over its cap keeps the edges of lowest rank.
    """
    index = {gene: i for i, gene in enumerate(problem.genes)}
    wirings = [problem.empty_wiring(gene, signed=signed) for gene in index.values()]
    lost = []
    for name, rule in network.rules.items():
        regulators = [regulator for regulator, _ in rule.edges]
        if name not in index or rule.is_input:
            lost += [(regulator, name) for regulator in regulators]
            continue
        target = index[name]
        candidates, kept = problem.candidates(target), list(wirings[target].regulators)
        for regulator in sorted(regulators, key=lambda r: (ranks.get((r, name), 0), r)):
            if (gene := index.get(regulator, -1)) in kept:
                continue
            if gene in candidates.regulators and len(kept) < candidates.cap:
                kept.append(gene)
            else:
                lost.append((regulator, name))
        if target in problem.shortlists:
            problem.shortlists[target] = [*problem.shortlists[target], *kept]
        own = [index.get(regulator, -1) for regulator in regulators]
        whole = set(own) == set(kept)
        kept = own if whole else kept
        signs = candidates.signs[candidates.regulators.searchsorted(kept)].tolist()
        if signed and any(problem.model.edge_values):
            given = dict(zip(own, rule.signs, strict=True))
            for i, gene in enumerate(kept):
                sign = given.get(gene, 0)
                fits = sign in problem.model.edge_values and sign * signs[i] >= 0
                signs[i] = sign if fits else signs[i]
        wiring = Wiring(target, tuple(kept), tuple(signs))
        if signed:  # the rule's table tells its variant, if the regulators are still the rule's
            counts = np.eye(2)[rule.table] if whole else np.zeros((1 << len(kept), 2))
            wiring, _ = settle(problem.model, wiring, problem.variants[target], counts)
        wirings[target] = wiring.ordered()
    return wirings, lost


def as_choices(space: Space, wirings: Sequence[Wiring]) -> tuple[int, ...]:
    """The choices that give the genes of the space these wirings."""
    made, first = [], 0
    for part in space.split() if len(space.genes) > 1 else [space]:
        wiring, regulators = wirings[part.genes[0]], part.regulators[part.choice_variables]
        edges = zip(wiring.regulators, wiring.signs, strict=True)
        for regulator, value in (*edges, (-1, wiring.variant)):
            own = np.flatnonzero(regulators == regulator)
            # Where signs are not searched, an edge's one choice stands for any sign.
            found = [*own[part.choice_values[own] == value], *own[part.choice_adds[own]]]
            made += [first + int(choice) for choice in found[:1]]
        first += part.n_choices
    return tuple(sorted(made))
