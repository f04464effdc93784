"""Candidates as Optuna's parameters."""

import bisect
import math
from collections.abc import Sequence
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

import grnopt
from grnopt import Values

from .tuning import TUNING

_NO_EDGE = "(none)"


class Encoding:
    """Candidates as categorical parameters whose every combination is within the cap.

    A variable is a parameter, such as "Rb -> E2F", whose value is 0 or the edge's. But a gene that
    could break its cap has a slot for each edge that it has room for, such as "regulator 1 of
    E2F", whose value is a regulator's name. A trial's cost grows with the categories, so one of
    very many regulators is given as the two digits of its number.
    """

    def __init__(self, space: grnopt.Space) -> None:
        self._space = space
        self.domains: dict[str, Sequence[int | str]] = {}
        self._variables: dict[str, int] = {}
        self._slots: list[_Slot] = []
        first_variable = first_choice = 0
        for gene in space.split():
            target, n_optional = space.names[gene.genes[0]], int(gene.optional.sum())
            room = gene.depth - (gene.n_variables - n_optional)
            if capped := room < n_optional:
                n = int(gene.choice_adds.sum())
                digits = _digits(gene, n)
                for rank in range(1, room + 1):
                    own = {f"regulator {rank} of {target}{end}": d for end, d in digits.items()}
                    self.domains.update(own)
                    self._slots.append(_Slot(own, range(first_choice, first_choice + n)))
            for i in range(n_optional if capped else 0, gene.n_variables):
                regulator = gene.regulators[i]
                source = "variant of" if regulator < 0 else f"{space.names[regulator]} ->"
                self._variables[name := f"{source} {target}"] = first_variable + i
                self.domains[name] = gene.values[i]
            first_variable += gene.n_variables
            first_choice += gene.n_choices

    @cached_property
    def distributions(self) -> dict[str, Any]:
        from optuna.distributions import CategoricalDistribution

        return {name: CategoricalDistribution(values) for name, values in self.domains.items()}

    def trial(self, candidate: Values, score: float) -> Any:
        """A finished trial, for a candidate that the sampler did not propose."""
        from optuna.trial import create_trial

        params = self.encode(candidate)
        return create_trial(params=params, distributions=self.distributions, value=score)

    def decode(self, params: dict[str, Any]) -> Values:
        made = []
        for slot in self._slots:
            places = [values.index(params[name]) for name, values in slot.digits.items()]
            if 0 < (number := int(np.ravel_multi_index(places, slot.bases))) <= len(slot.edges):
                made.append(slot.edges[number - 1])
        candidate: Values = self._space.to_candidates(self._space.rows([made]))[0]
        candidate[list(self._variables.values())] = [params[name] for name in self._variables]
        return candidate

    def encode(self, candidate: Values) -> dict[str, int | str]:
        params: dict[str, int | str] = {n: int(candidate[i]) for n, i in self._variables.items()}
        waiting = self._space.to_choices(candidate)[0].tolist()
        for slot in self._slots:
            place = bisect.bisect_left(waiting, slot.edges.start)
            fits = place < len(waiting) and waiting[place] in slot.edges
            number = slot.edges.index(waiting.pop(place)) + 1 if fits else 0
            places = np.unravel_index(number, slot.bases)
            for (name, values), place in zip(slot.digits.items(), map(int, places), strict=True):
                params[name] = values[place]
        return params


class _Slot(NamedTuple):
    """Its digits spell 0 for no edge, or the number of one of the edges, counted from 1."""

    digits: dict[str, Sequence[int | str]]
    edges: range

    @property
    def bases(self) -> list[int]:
        return [len(values) for values in self.digits.values()]


def _digits(gene: grnopt.Space, n_edges: int) -> dict[str, Sequence[int | str]]:
    """The end of each digit's name, and its values."""
    if n_edges >= TUNING.most_categories:
        return {f", digit {i}": range(math.isqrt(n_edges) + 1) for i in (1, 2)}
    regulators = gene.regulators[gene.choice_variables[:n_edges]].tolist()
    values = gene.choice_values[:n_edges].tolist()
    marks = {1: " +", -1: " -"} if set(values) != {1} else {1: ""}
    edges = (gene.names[r] + marks.get(v, f" {v}") for r, v in zip(regulators, values, strict=True))
    return {"": [_NO_EDGE, *edges]}
