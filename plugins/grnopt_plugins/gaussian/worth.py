"""How far the fitted dynamics can be believed: three checks that real experiments often fail."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy.special import betainc, softmax

from grnopt import Floats, Ints, Problem

from .factors import Factors
from .levels import unit
from .timeline import Timeline
from .tuning import TUNING


@dataclass(frozen=True, eq=False)
class Worth:
    """The outcome of the checks.

    Attributes:
        inflation: the mean squared correlation between the genes' residuals, against that of
            chance. It is 1 if the measured genes are all the causes that there are.
        courses: how many independent courses the edges rest on.
        trials: the log Bayes factors, in one part of the experiment, of the other part's edges.
        directed: whether the evidence can tell cause from effect at all.
    """

    inflation: float
    courses: float
    trials: Floats
    directed: bool = True

    @property
    def unconfounded(self) -> float:
        doubt = (max(self.inflation - 1, 0) / TUNING.inflation_scale) ** 4
        return (1 + doubt * TUNING.confounded) / (1 + doubt) if self.directed else 0.0

    @cached_property
    def replicated(self) -> float:
        """The posterior mean of the share of edges that hold in other data. The prior expects more
        of an experiment with more courses."""
        doubt = np.exp(-(((self.courses - 1) / TUNING.courses_scale) ** 2))
        expected = TUNING.many_courses + (TUNING.one_course - TUNING.many_courses) * doubt
        cuts = np.linspace(0, 1, 201)
        held = TUNING.trials_worth * float(expected)
        prior = np.diff(betainc(held, TUNING.trials_worth - held, cuts))
        shares = (cuts[1:] + cuts[:-1]) / 2
        fits = np.logaddexp(self.trials[:, None] + np.log(shares), np.log1p(-shares))
        return float(shares @ softmax(np.log(prior) + fits.sum(axis=0)))

    @property
    def chance(self) -> float:
        """That a dependence which the data show is regulation."""
        return max(self.unconfounded * self.replicated, TUNING.confounded)

    def of(self, problem: Problem, regulators: Ints) -> Floats:
        """The experimenter set the inputs, so no hidden cause is behind their effects."""
        return np.where(problem.experiment.is_input[regulators], 1, self.chance)

    @property
    def estimates(self) -> dict[str, object]:
        reason = (
            "the genes move together in ways that no network among them explains"
            if self.unconfounded < self.replicated
            else "too few edges were seen to hold in independent time courses"
        )
        doubt = {"doubt": reason} if self.chance < 0.9 else {}
        checks = {"inflation": self.inflation, "courses": self.courses, "held": self.replicated}
        return {"worth": self.chance, **checks, **doubt}


def inflation(residuals: Floats, factors: Factors, trust: float) -> float:
    """From (genes, points) residuals. A factor or two are a nuisance that has all but been dealt
    with; more are regulators that nobody measured."""
    residuals = unit(residuals[residuals.any(axis=1)])
    dealt_with = Factors(*(part[: TUNING.harmless_factors] for part in factors))
    before, after = (_inflation(r, trust) for r in (residuals, unit(dealt_with.remove(residuals))))
    return after + TUNING.lingering * max(before - after, 0)


def _inflation(residuals: Floats, trust: float) -> float:
    seen = (residuals != 0).astype(float)
    pairs = np.triu_indices(len(residuals), 1)
    if not len(pairs[0]):
        return 1.0
    counts = seen.sum(axis=1)
    chance = (seen @ seen.T / np.outer(counts, counts))[pairs].mean()
    excess = ((residuals @ residuals.T)[pairs] ** 2).mean() - chance
    # Less its standard error, which is large among few genes.
    excess -= chance * np.sqrt(2 / len(pairs[0]))
    # A short experiment would hide any excess in its chance, so it is judged as a longer one.
    return float(1 + max(excess, 0) * max(1 / (chance + 1 / trust), TUNING.reference_points))


def count_courses(effects: Sequence[Floats], timeline: Timeline) -> float:
    """From what its regulators do to each target at each point: the participation ratio of the
    series. Copies of one course count once, at whatever strength, and series at rest not at all."""
    if not effects:
        return 1.0
    starts = timeline.bounds[:-1]
    values = np.array(effects)
    values = unit(
        values - values[:, starts if len(starts) else slice(None)].mean(axis=1, keepdims=True)
    )
    table = timeline.pieces(values).swapaxes(0, 1)
    shares = np.append(
        np.linalg.svdvals(table.reshape(len(table), len(values) * table.shape[2])) ** 2,
        (values[:, timeline.steady] ** 2).sum(axis=0),
    )
    return float(max(shares.sum() ** 2 / ((shares**2).sum() + 1e-12), 1))
