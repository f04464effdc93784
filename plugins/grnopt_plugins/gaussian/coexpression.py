"""What is left to go by where hidden causes swamp the dynamics: who is expressed with whom."""

import numpy as np
from scipy.special import logsumexp

import grnopt
from grnopt import Floats, Ints

from .independent import IndependentEdges
from .profiles import profiles, standard_logs
from .tuning import TUNING
from .worth import Worth


class Coexpression(IndependentEdges):
    """Each target follows at most one regulator, linearly and within the same sample.

    The samples count as their number divided by the inflation (genomic control).
    """

    def __init__(self, problem: grnopt.Problem, sources: Ints, worth: Worth) -> None:
        data = problem.experiment.averaged()
        own = profiles(standard_logs(data), TUNING.damping)
        super().__init__(problem, sources, own, own[sources])
        self._worth = worth
        self.usual = -np.log(len(sources)) - TUNING.unexplained
        self._count = max(data.measured.sum() / worth.inflation, TUNING.fewest_counted)
        self.estimates = {"evidence": "coexpression", **worth.estimates}

    def judge(self, targets: slice) -> tuple[Floats, Floats]:
        r = np.clip(self.profiles[targets] @ self.guides.T, -0.99, 0.99)
        evidence = -self._count / 2 * np.log1p(-(r**2)) + np.sign(r) * TUNING.together
        evidence[np.arange(len(self.profiles))[targets, None] == self.sources] = TUNING.ruled_out
        rivals = np.column_stack([evidence, np.full(len(r), -self.usual)])
        total = logsumexp(rivals, axis=1, keepdims=True)
        odds = rivals - total - np.log(-np.expm1(np.minimum(rivals - total, -1e-9)))
        # The best may be too sure for that subtraction, so its rivals are summed by themselves.
        best = np.arange(len(r)), rivals.argmax(axis=1)
        odds[best], rivals[best] = rivals[best], -np.inf
        odds[best] -= logsumexp(rivals, axis=1)
        return odds[:, :-1], r * np.sqrt(self._count)

    def worth(self, target: int, regulators: Ints) -> Floats:
        return self._worth.of(self.problem, regulators)
