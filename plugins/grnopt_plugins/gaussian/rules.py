"""Boolean rules for edges that were found in continuous data. Every edge acts in its rule."""

from collections.abc import Sequence

import numpy as np

from grnopt import MISSING, Floats, Problem, Rule, States, Transitions, Wiring

from .tuning import TUNING


def fit_rules(problem: Problem, wirings: Sequence[Wiring]) -> tuple[list[Rule], float]:
    """A rule for each signed wiring, and the share of the data that they get wrong.

    A gene without regulators is an input.
    """
    transitions = _successions(problem)
    rules, wrong, seen = [], 0.0, 0.0
    for wiring in wirings:
        if not wiring.regulators:
            rules.append(Rule.input(problem.genes[wiring.target]))
            continue
        counts = transitions.table(wiring.target, wiring.regulators)
        rules.append(_rule(problem, wiring, counts))
        wrong += np.where(rules[-1].table, counts[:, 0], counts[:, 1]).sum()
        seen += counts.sum()
    return rules, min(wrong / max(seen, 1), 0.499)


def _successions(problem: Problem) -> Transitions:
    """Each sample leads to the next of its series, however far off; a steady state to itself."""
    data = problem.experiment.averaged()
    states, rows = States.of(data, problem.thresholds()), np.flatnonzero(data.measured)
    follows = (np.diff(data.series[rows]) == 0) & ~data.steady[rows[1:]]
    steady = rows[data.steady[rows]]
    before, after = np.append(rows[:-1][follows], steady), np.append(rows[1:][follows], steady)
    free = states.clamps[data.series[after]] == MISSING
    return Transitions(
        states.values[before], np.where(free, states.values[after], np.int8(MISSING))
    )


def _rule(problem: Problem, wiring: Wiring, counts: Floats) -> Rule:
    """The model's best fit, unless that ignores a regulator. Cutting at one threshold hides weak
    effects, so it is then the best rule of the form "on if at least m regulators favour it"."""
    size = len(wiring.regulators)
    small = size <= TUNING.widest_fitted
    if small and all((rule := problem.fit(wiring, counts)).acts):
        return rule
    repressors = sum(1 << i for i, sign in enumerate(wiring.signs) if sign < 0)
    favouring = np.bitwise_count(np.arange(1 << size) ^ repressors)
    # Both levels weigh the same, or a gene that is seldom on would get the strictest rule.
    lean = counts @ (np.array([-1, 1]) / np.maximum(counts.sum(axis=0), 1))
    needed = max(
        range(1, size + 1) if small else (1, size), key=lambda m: lean[favouring >= m].sum()
    )
    table = (favouring >= needed).view(np.uint8)
    if not problem.model.free_tables:
        return problem.fit(wiring, np.eye(2)[table])
    names = [problem.genes[regulator] for regulator in wiring.regulators]
    return Rule(names, table, wiring.signs, counts.any(axis=1) if small else None)
