from dataclasses import dataclass

import numpy as np

import grnopt


@dataclass(frozen=True)
class BestFit(grnopt.CountScorer):
    """Best-Fit: how many transitions the best truth table gets wrong; lower is better.

    Args:
        penalty: errors charged for each regulator. At 0, noisy data draw false edges.
    """

    penalty: float = 0.0

    name = "best-fit"
    higher_is_better = False

    def __post_init__(self) -> None:
        grnopt.check_positive(self.penalty, "penalty", or_zero=True)

    def score_counts(self, counts: grnopt.Counts) -> grnopt.Floats:
        right = counts.table.max(axis=2).sum(axis=1)
        # Where a regulator is missing, guess the gene's commonest value.
        right += counts.unmatched[:, counts.total.argmax()]
        return np.asarray(counts.total.sum() - right + self.penalty * counts.sizes, float)
