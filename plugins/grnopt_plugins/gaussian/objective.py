"""The calibrated score as the search sees it, and the signs of the result."""

import threading
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

import grnopt
from grnopt import Floats, Ints, Values, kernel

from .dynamics import Dynamics, Kinetics
from .regression import Regression
from .rules import fit_rules
from .worth import Worth

_ABSENT = -2  # -1 pads a set


class _Gene(NamedTuple):
    """One target's regression on the candidates that are searched."""

    target: int
    regression: Regression
    positions: Ints
    signs: Values


class GaussianObjective(grnopt.GeneObjective):
    """A regulator set's log evidence plus its edges' prior log odds."""

    def __init__(
        self,
        dynamics: Dynamics,
        kinetics: Sequence[Kinetics],
        prior: grnopt.EdgePrior,
        worth: Worth | None = None,
    ) -> None:
        super().__init__(prior.problem)
        self._dynamics, self._kinetics, self._prior, self._worth = dynamics, kinetics, prior, worth
        self.cost = 2e-6 * len(kinetics)
        # A thread searches one gene at a time, so that gene is all that it needs to keep.
        self._latest: dict[int, _Gene] = {}

    def __getstate__(self) -> dict[str, Any]:
        return vars(self) | {"_latest": {}}

    def _gene(self, target: int, candidates: grnopt.Candidates) -> _Gene:
        regulators, signs = candidates.regulators, candidates.signs
        positions = np.full(len(self.problem.genes), _ABSENT, np.int32)
        positions[regulators] = np.arange(len(regulators))
        regression = self._dynamics.regression(target, self._kinetics[target], regulators)
        gene = _Gene(target, regression, positions, signs[: len(signs) * signs.any()].copy())
        self._latest[threading.get_ident()] = gene
        return gene

    def score_gene(self, target: int, sets: grnopt.Sets) -> Floats:
        gene = self._latest.get(threading.get_ident())
        if gene is None or gene.target != target:
            gene = self._gene(target, self.problem.searched(target))
        located = _locate(sets.regulators, gene.positions)
        if located.min(initial=0) == _ABSENT:  # a network from elsewhere, beyond the shortlist
            gene = self._gene(target, self.problem.candidates(target))
            located = _locate(sets.regulators, gene.positions)
        evidence = gene.regression.evidence(located, gene.signs)
        return evidence + self._prior.score_gene(target, sets)

    def worth(self, target: int, regulators: Ints) -> Floats | float:
        return self._worth.of(self.problem, regulators) if self._worth else 1.0

    def rules(self, wirings: Sequence[grnopt.Wiring]) -> list[grnopt.Rule]:
        rules, self.noise = fit_rules(self.problem, [self._signed(wiring) for wiring in wirings])
        return rules

    def _signed(self, wiring: grnopt.Wiring) -> grnopt.Wiring:
        if not wiring.regulators:
            return wiring
        regression = self._dynamics.regression(
            wiring.target, self._kinetics[wiring.target], wiring.regulators
        )
        slopes = np.where(regression.fit().slopes < 0, -1, 1).tolist()
        signs = (known or slope for known, slope in zip(wiring.signs, slopes, strict=True))
        return wiring._replace(signs=tuple(signs))


@kernel
def _locate(regulators: Ints, positions: Ints) -> Ints:
    """Rows of genes as positions among the candidates."""
    located = regulators.copy()
    for row in range(len(regulators)):
        for i in range(regulators.shape[1]):
            if regulators[row, i] >= 0:
                located[row, i] = positions[regulators[row, i]]
    return located
