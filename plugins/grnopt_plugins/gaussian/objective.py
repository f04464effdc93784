"""The calibrated score as the search sees it, and the signs of the result."""

import threading
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

import grnopt
from grnopt import Bools, Floats, Ints, Values, kernel

from .design import Design, designs
from .dynamics import Dynamics
from .kinetics import USUAL
from .regression import Regression
from .rules import fit_rules
from .tuning import TUNING
from .worth import Worth

_MOST_TWINS = 4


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
        hits: Bools,
        worth: Worth | None = None,
    ) -> None:
        super().__init__(prior.problem)
        self._dynamics, self._kinetics, self._prior, self._worth = dynamics, kinetics, prior, worth
        self._hits = hits
        self.cost = 2e-6 * len(kinetics)
        # A thread searches one gene at a time, so that gene is all that it needs to keep.
        self._latest: dict[int, _Gene] = {}
        self._hosts: dict[int, Regression] = {}

    def __getstate__(self) -> dict[str, Any]:
        return vars(self) | {"_latest": {}, "_hosts": {}}

    def _gene(self, target: int, candidates: grnopt.Candidates) -> _Gene:
        regulators, positions = candidates.regulators, np.full(len(self._kinetics), -1, np.int32)
        if self._is_plain(target, regulators):
            sources, twins = self._dynamics.sources, np.array(self._dynamics.twins.of(target), int)
            regression = self._regression(target, twins).within(self._host(target))
            n = len(sources) + _MOST_TWINS
            positions[sources] = np.arange(len(sources))
            positions[twins] = np.arange(n - len(twins), n)
        else:
            regression, n = self._regression(target, regulators), len(regulators)
            positions[regulators] = np.arange(n)
        regression.hit = self._hits[target : target + 1]
        signs = np.zeros(n * candidates.signs.any(), np.int8)
        if len(signs):
            signs[positions[regulators]] = candidates.signs
        self._latest[threading.get_ident()] = gene = _Gene(target, regression, positions, signs)
        return gene

    def _regression(self, target: int, regulators: Ints) -> Regression:
        design = Design.of(self._dynamics, np.array([target]), [regulators])
        return design.regression(self._kinetics[target : target + 1])

    def _is_plain(self, target: int, regulators: Ints) -> bool:
        """Whether the target has many candidates, and the filter of any complete gene whose
        kinetics have not been estimated yet."""
        dynamics = self._dynamics
        return (
            len(regulators) > max(TUNING.most_unscreened, len(dynamics.sources) // 2)
            and len(dynamics.twins.of(target)) <= _MOST_TWINS
            and np.array_equal(self._kinetics[target], USUAL)
            and np.array_equal(
                np.isnan(dynamics.levels.responses[target]), dynamics.timeline.rows < 0
            )
        )

    def _host(self, target: int) -> Regression:
        """A plain target's regression on every source, with room for twins. Plain targets differ
        only in their own columns, so the others need be whitened only once."""
        if (host := self._hosts.get(threading.get_ident())) is None:
            n = len(self._dynamics.sources)
            places = np.append(np.arange(n), np.full(_MOST_TWINS, 2 * n))
            design = Design(self._dynamics, np.array([target]), places[None])
            host = self._hosts[threading.get_ident()] = design.regression(np.array([USUAL]))
        return host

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
