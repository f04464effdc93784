"""The calibrated score as the search sees it, and the signs of the result."""

import threading
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

import grnopt
from grnopt import Floats, Ints, Values, kernel

from .design import Design, designs
from .dynamics import Dynamics
from .regression import Regression
from .rules import fit_rules
from .worth import Worth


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
        kinetics: Floats,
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
        positions = np.full(len(self.problem.genes), -1, np.int32)
        positions[regulators] = np.arange(len(regulators))
        design = Design.of(self._dynamics, np.array([target]), [regulators])
        regression = design.regression(self._kinetics[target : target + 1])
        gene = _Gene(target, regression, positions, signs[: len(signs) * signs.any()].copy())
        self._latest[threading.get_ident()] = gene
        return gene

    def score_gene(self, target: int, sets: grnopt.Sets) -> Floats:
        gene = self._latest.get(threading.get_ident())
        if gene is None or gene.target != target:
            gene = self._gene(target, self.problem.searched(target))
        located = sets.regulators.copy()
        if not _locate(located, gene.positions):  # a network from elsewhere, beyond the shortlist
            gene, located = (
                self._gene(target, self.problem.candidates(target)),
                sets.regulators.copy(),
            )
            _locate(located, gene.positions)
        evidence: Floats = gene.regression.evidence(located, gene.signs)[0]
        return evidence + self._prior.score_gene(target, sets)

    def worth(self, target: int, regulators: Ints) -> Floats | float:
        return self._worth.of(self.problem, regulators) if self._worth else 1.0

    def rules(self, wirings: Sequence[grnopt.Wiring]) -> list[grnopt.Rule]:
        signed = {wiring.target: wiring for wiring in wirings}
        wired = [wiring for wiring in wirings if wiring.regulators]
        targets, sets = [w.target for w in wired], [w.regulators for w in wired]
        for design in designs(self._dynamics, targets, sets):
            slopes = np.where(design.fit(self._kinetics[design.targets]).slopes < 0, -1, 1).tolist()
            for target, own in zip(design.targets.tolist(), slopes, strict=True):
                signs = (
                    known or slope for known, slope in zip(signed[target].signs, own, strict=False)
                )
                signed[target] = signed[target]._replace(signs=tuple(signs))
        rules, self.noise = fit_rules(self.problem, list(signed.values()))
        return rules


@kernel
def _locate(regulators: Ints, positions: Ints) -> bool:
    """In place, turn rows of genes into positions among the candidates. False if one has none."""
    for row in range(len(regulators)):
        for i in range(regulators.shape[1]):
            if regulators[row, i] >= 0:
                regulators[row, i] = positions[regulators[row, i]]
                if regulators[row, i] < 0:
                    return False
    return True
