"""Learning from known edges which evidence finds them."""

from dataclasses import replace

import numpy as np
from scipy.special import expit, logit

from grnopt import Bools, Floats, GeneObjective, Problem

from .calibration import Calibration, calibrate
from .coexpression import Coexpression
from .independent import IndependentEdges
from .known import KnownEdges
from .listed import fit_listed
from .resemblance import Resemblance
from .tuning import TUNING


def learn(problem: Problem, trust: float, in_degree: float) -> GeneObjective:
    """The learnt odds, or the dynamics if those hold up and find the known edges as well."""
    # The dynamics are evidence to be weighed, so they must not know which pairs are listed.
    unlisted = problem.with_prior(replace(problem.prior, beliefs=(), others="unknown"))
    blind = Calibration.of(unlisted, trust, in_degree)
    if (known := KnownEdges.of(problem, blind.dynamics.sources)) is None:
        return calibrate(problem, trust, in_degree)
    blind.estimate(find_stimulus=True)
    learnt = RegulonObjective(problem, known, blind)
    objective = calibrate(problem, trust, in_degree) if learnt.dynamics_suffice else learnt
    objective.activities = known.activities(problem)
    return objective


class RegulonObjective(IndependentEdges):
    """Each pair's log odds are a weighted sum of its evidence."""

    def __init__(self, problem: Problem, known: KnownEdges, blind: Calibration) -> None:
        view, taught = known.views[-1], known.chances.sum(axis=1) > 0
        guides = np.where(taught[:, None], known.signed @ view, view[known.sources])
        super().__init__(problem, known.sources, view, guides)
        worth = blind.worth()
        self._evidence = Resemblance(known)
        self._findings, self._worth = blind.findings, worth.chance
        self._coexpression = (
            Coexpression(blind.problem, self.sources, worth) if blind.confounded else None
        )
        self._known, self._flat = known.chances, blind.dynamics.levels.flat
        # Nothing can be learnt about a named regulator that has no known target.
        self._untaught = ~taught & (problem.prior.regulators is not None)

        features, labels, counts = self._examples()
        # The list is no fuller than its share of the genes, unless one regulon would then be all.
        reach = len(np.unique(known.chances.indices)), 2 * known.chances.sum(axis=1).max()
        covered = max(reach) / len(problem.genes)
        self._weights, self._coverage = fit_listed(features, labels, counts, covered)
        learnt, dynamic = (
            _precision(merit, labels, counts)
            for merit in (features @ self._weights, features[:, -1])
        )
        self.dynamics_suffice = worth.chance >= 0.9 and dynamic >= TUNING.suffices * learnt
        density = known.chances.sum() / self._coverage / np.prod(known.chances.shape)
        self.usual = float(logit(min(density, 0.5)))
        self._count = min(len(problem.experiment.times), TUNING.sign_count)
        self.estimates = {"evidence": "known edges", "coverage": self._coverage}

    def _describe(self, block: slice) -> tuple[Floats, Floats, Floats, Bools]:
        """(targets, sources, features), ending in the probability that the data alone give. Then
        each pair's correlation, its label, and whether the data can speak of it."""
        features, correlations = self._evidence.describe(block)
        targets, alone = np.arange(len(self._flat))[block], np.zeros(correlations.shape)
        if self._coexpression:
            alone = expit(self._coexpression.judge(block)[0])
        else:
            for row, target in zip(alone, targets.tolist(), strict=True):
                if found := self._findings.get(target):
                    row[self.sources.searchsorted(found.regulators)] = found.probabilities
        stacked = np.stack([*features, logit(alone.clip(1e-3, 0.999)) / 3, alone])
        possible = (targets[:, None] != self.sources) & ~self._flat[block, None]
        labels = self._known[:, block].toarray().T
        return np.moveaxis(stacked, 0, -1), correlations, labels, possible

    def _examples(self) -> tuple[Floats, Floats, Floats]:
        """Features, labels, and how many pairs each row stands for. Every pair that is listed or
        looks promising is a row, and the many others are sampled."""
        rng, rows = np.random.default_rng(0), list[tuple[Floats, Floats, Floats]]()
        for block in self.blocks[:: len(self._flat) // TUNING.taught_targets + 1]:
            if rows and self.problem.clock.expired(0.5):
                break
            features, _, labels, possible = self._describe(block)
            chance = np.where(labels > 0, 1, min(TUNING.taught_pairs / len(self.sources), 1))
            promising = np.argsort(-features.sum(axis=2))[:, : TUNING.taught_pairs]
            np.put_along_axis(chance, promising, 1, axis=1)
            kept = (rng.random(labels.shape) < chance) & possible
            rows.append((features[kept], labels[kept], 1 / chance[kept]))
        features, labels, counts = map(np.concatenate, zip(*rows, strict=True))
        return features, labels, counts

    def judge(self, targets: slice) -> tuple[Floats, Floats]:
        features, correlations, labels, possible = self._describe(targets)
        odds = np.where(possible, features @ self._weights, TUNING.ruled_out)
        alone = features[:, :, -1] * self._worth * expit(-odds.max(axis=1, keepdims=True))
        odds += np.log1p(-self._coverage * (1 - labels))  # not being listed is evidence too
        odds = np.where(self._untaught, np.maximum(odds, logit(alone.clip(0, 0.999))), odds)
        return odds, correlations * np.sqrt(self._count)


def _precision(merits: Floats, labels: Floats, counts: Floats) -> float:
    """The average precision of ranking the rows so."""
    order = np.lexsort((labels, -merits))
    hits = (labels * counts)[order]
    return float(hits @ (hits.cumsum() / counts[order].cumsum()) / max(hits.sum(), 1))
