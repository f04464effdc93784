"""The calibrated score as the search sees it, and the signs and rules of the result."""

import threading
from collections.abc import Sequence
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np

import grnopt
from grnopt import Floats, Ints, kernel

from .dynamics import Dynamics, Kinetics
from .regression import Regression
from .stimulus import Window


class _Gene(NamedTuple):
    """One target's regression on all its candidates."""

    target: int
    regression: Regression
    positions: Ints


class GaussianObjective(grnopt.GeneObjective):
    """A regulator set's log evidence plus its edges' prior log odds."""

    def __init__(
        self,
        data: grnopt.TimeSeries,
        dynamics: Dynamics,
        kinetics: Sequence[Kinetics],
        prior: grnopt.EdgePrior,
        window: Window | None,
    ) -> None:
        super().__init__(prior.problem)
        self._data, self._dynamics, self._kinetics, self._prior = data, dynamics, kinetics, prior
        self.cost = 2e-6 * len(data.genes)
        lag = dynamics.lag._asdict()
        self.estimates = {"interval": dynamics.timeline.unit, "lag": lag, "stimulus": window}
        # A thread searches one gene at a time, so that gene is all that it needs to keep.
        self._latest: dict[int, _Gene] = {}

    def __getstate__(self) -> dict[str, Any]:
        return vars(self) | {"_latest": {}}

    def _gene(self, target: int) -> _Gene:
        gene = self._latest.get(threading.get_ident())
        if gene is None or gene.target != target:
            regulators = self.problem.candidates(target).regulators
            positions = np.full(len(self.problem.genes), -1, np.int32)
            positions[regulators] = np.arange(len(regulators))
            regression = self._dynamics.regression(target, self._kinetics[target], regulators)
            gene = _Gene(target, regression, positions)
            self._latest[threading.get_ident()] = gene
        return gene

    def score_gene(self, target: int, sets: grnopt.Sets) -> Floats:
        gene = self._gene(target)
        evidence = gene.regression.evidence(_locate(sets.regulators, gene.positions))
        return evidence + self._prior.score_gene(target, sets)

    def rules(self, wirings: Sequence[grnopt.Wiring]) -> list[grnopt.Rule]:
        """The model's rules on the discretised data, held to the regression's signs."""
        problem = self._stepwise()
        wirings = [self._signed(wiring) for wiring in wirings]
        rules = [_rule(problem, wiring) for wiring in wirings]
        self.noise = problem.error_rate(wirings, rules)
        return rules

    def _signed(self, wiring: grnopt.Wiring) -> grnopt.Wiring:
        if not wiring.regulators:
            return wiring
        regression = self._dynamics.regression(
            wiring.target, self._kinetics[wiring.target], wiring.regulators
        )
        slopes = np.sign(regression.fit()[0][:, 0]).astype(int).tolist()
        signs = (known or slope for known, slope in zip(wiring.signs, slopes, strict=True))
        return wiring._replace(signs=tuple(signs))

    def _stepwise(self) -> grnopt.Problem:
        """The problem that rules are fitted to. Unless most measurements are one step of the
        data's grid apart, a Boolean step is about the median interval between them."""
        problem, timeline, data = self.problem, self._dynamics.timeline, self._data
        if problem.data.on_grid and timeline.unit < 1.5 * data.step:
            return problem
        even = replace(
            data,
            values=timeline.values(data),
            times=np.arange(len(timeline.rows), dtype=float),
            bounds=np.searchsorted(timeline.series, np.arange(len(data.names) + 1)),
            step=1.0,
        )
        stepwise = grnopt.Problem(even, problem.model, problem.discretizer, problem.prior)
        stepwise.variants = problem.variants  # these follow the user's order of genes
        return stepwise


def _rule(problem: grnopt.Problem, wiring: grnopt.Wiring) -> grnopt.Rule:
    """A gene that is mostly at one level may be so under every pattern, and its fit is then a
    constant that ignores the edges found. Giving both levels the same weight brings them back."""
    counts = problem.transitions().table(wiring.target, wiring.regulators)
    rule = problem.fit(wiring, counts)
    if wiring.regulators and not any(rule.acts) and (totals := counts.sum(axis=0)).all():
        return problem.fit(wiring, counts * totals.max() / totals)
    return rule


@kernel
def _locate(regulators: Ints, positions: Ints) -> Ints:
    """Rows of genes as positions among the candidates."""
    located = regulators.copy()
    for row in range(len(regulators)):
        for i in range(regulators.shape[1]):
            if regulators[row, i] >= 0:
                located[row, i] = positions[regulators[row, i]]
    return located
