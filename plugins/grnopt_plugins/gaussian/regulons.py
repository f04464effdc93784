"""Learning from known edges which evidence finds them."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
from scipy.special import expit, logit

from grnopt import Bools, Floats, GeneObjective, Problem

from .calibration import Calibration, calibrate, sources_of
from .coexpression import Coexpression
from .independent import IndependentEdges
from .known import KnownEdges
from .listed import fit_listed
from .resemblance import Resemblance
from .tuning import TUNING


def learn(problem: Problem, trust: float, in_degree: float) -> GeneObjective:
    """The learnt odds, or the dynamics if those hold up and find the known edges as well."""
    if (known := KnownEdges.of(problem, sources_of(problem))) is None:
        return calibrate(problem, trust, in_degree)
    objective = _taught(problem, known, trust, in_degree) or calibrate(problem, trust, in_degree)
    objective.activities = known.activities(problem)
    return objective


def _taught(
    problem: Problem, known: KnownEdges, trust: float, in_degree: float
) -> GeneObjective | None:
    """None if the dynamics suffice. A sample of the genes can show that, and so save the rest."""
    # The dynamics are evidence to be weighed, so they must not know which pairs are listed.
    unlisted = problem.with_prior(replace(problem.prior, beliefs=(), others="unknown"))
    blind = Calibration.of(unlisted, trust, in_degree)
    blind.estimate(find_stimulus=True)
    learnt, genes = RegulonObjective(problem, known, blind), range(len(problem.genes))
    stride = len(known.members) // TUNING.tried_targets
    if learnt.dynamics_hold and stride > 1:
        sample = learnt.blocks[::stride]
        blind.extend(gene for block in sample for gene in genes[block])
        if learnt.teach(sample) >= TUNING.suffices:
            return None
    blind.extend(genes)
    share = learnt.teach(learnt.blocks[:: len(genes) // TUNING.taught_targets + 1])
    if learnt.dynamics_hold and share >= TUNING.suffices:
        return None
    learnt.screen()
    return learnt


class RegulonObjective(IndependentEdges):
    """Each pair's log odds are a weighted sum of its evidence."""

    def __init__(self, problem: Problem, known: KnownEdges, blind: Calibration) -> None:
        view, taught = known.views[-1], known.chances.sum(axis=1) > 0
        guides = np.where(taught[:, None], known.signed @ view, view[known.sources])
        super().__init__(problem, known.sources, view, guides)
        worth = blind.worth()
        self._evidence = Resemblance(known)
        self._found, self._worth = blind.sparsity, worth.chance
        self.dynamics_hold = worth.chance >= 0.9
        self._coexpression = (
            Coexpression(blind.problem, self.sources, worth) if blind.confounded else None
        )
        self._known, self._flat = known.chances, blind.dynamics.levels.flat
        # Nothing can be learnt about a named regulator that has no known target.
        self._untaught = ~taught & (problem.prior.regulators is not None)
        # The list is no fuller than its share of the genes, unless one regulon would then be all.
        reach = len(known.members), 2 * known.chances.sum(axis=1).max()
        self._covered = max(reach) / len(problem.genes)
        self._count = min(len(problem.experiment.times), TUNING.sign_count)

    def teach(self, blocks: Sequence[slice]) -> float:
        """Fit the weights to these targets. Gives the share of the fit's average precision that
        the dynamics have alone."""
        features, labels, counts = self._examples(blocks)
        self._weights, self._coverage = fit_listed(features, labels, counts, self._covered)
        density = self._known.sum() / self._coverage / np.prod(self._known.shape)
        self.usual = float(logit(min(density, 0.5)))
        self.estimates = {"evidence": "known edges", "coverage": self._coverage}
        learnt, dynamic = (
            _precision(merit, labels, counts)
            for merit in (features @ self._weights, features[:, -1])
        )
        return dynamic / (learnt + 1e-12)

    def _describe(self, block: slice) -> tuple[Floats, Floats, Floats, Bools]:
        """(targets, sources, features), ending in the probability that the data alone give. Then
        each pair's correlation, its label, and whether the data can speak of it."""
        features, correlations = self._evidence.describe(block)
        targets, alone = np.arange(len(self._flat))[block], np.zeros(correlations.shape)
        if self._coexpression:
            alone = expit(self._coexpression.judge(block)[0])
        else:
            for row, target in zip(alone, targets.tolist(), strict=True):
                regulators, chances = self._found.edges(target)
                row[self.sources.searchsorted(regulators)] = chances
        stacked = np.stack([*features, logit(alone.clip(1e-3, 0.999)) / 3, alone])
        possible = (targets[:, None] != self.sources) & ~self._flat[block, None]
        labels = self._known[:, block].toarray().T
        return np.moveaxis(stacked, 0, -1), correlations, labels, possible

    def _examples(self, blocks: Sequence[slice]) -> tuple[Floats, Floats, Floats]:
        """Features, labels, and how many pairs each row stands for. Every pair that is listed or
        looks promising is a row, and the many others are sampled."""
        rng, rows = np.random.default_rng(0), list[tuple[Floats, Floats, Floats]]()
        genes, unit = range(len(self.problem.genes)), "genes learnt from before the search"
        total = sum(len(genes[block]) for block in blocks)
        for block in self.problem.progress.blocks(
            blocks, lambda block: len(genes[block]), total, unit, ahead=2 * len(genes)
        ):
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
