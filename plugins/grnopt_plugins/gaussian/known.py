"""The prior's known edges as regulons, and the activities that those show."""

from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy.sparse import csr_array

from grnopt import Floats, Ints, Problem

from .profiles import profiles, standard_logs
from .tuning import TUNING


class KnownEdges(NamedTuple):
    """Each source's known targets.

    Attributes:
        members: the genes that are some source's known target.
        chances: (sources, genes), the probability of each edge that is known or likely.
        signed: the same times its sign. Without signs a regulon is taken to move as one, and with
            its regulator's transcript.
        logs: (genes, samples), standardised.
        views: the genes' profiles, damped to different degrees.
    """

    sources: Ints
    members: Ints
    chances: csr_array
    signed: csr_array
    logs: Floats
    views: list[Floats]

    @classmethod
    def of(cls, problem: Problem, sources: Ints) -> KnownEdges | None:
        """None if the prior has too few edges to learn from, or leaves nothing to predict."""
        index = {gene: i for i, gene in enumerate(problem.genes)}
        position = {problem.genes[source]: i for i, source in enumerate(sources)}
        edges = sorted(
            (position[b.regulator], index[b.target], b.probability or 1.0, b.sign)
            for b in problem.prior.beliefs
            if b.likely and b.regulator != b.target and b.regulator in position
        )
        if (
            len({edge[1] for edge in edges}) < TUNING.fewest_known
            or problem.prior.others == "absent"
        ):
            return None
        rows, columns, chances, signs = map(np.array, zip(*edges, strict=True))

        def matrix(values: Floats) -> csr_array:
            return csr_array((values, (rows, columns)), (len(sources), len(index)))

        logs = standard_logs(problem.experiment)
        views = [profiles(logs, share) for share in TUNING.regulon_damping]
        has_signs = np.bincount(rows, signs != 0, len(sources))[:, None] > 0
        guide = np.where(has_signs, matrix(chances * signs) @ views[0], views[0][sources])
        known = matrix(chances)
        side = np.where(((known @ views[0]) * guide).sum(axis=1) < 0, -1, 1)
        signed = matrix(chances * np.where(signs, signs, side[rows]))
        return cls(sources, np.unique(columns), known, signed, logs, views)

    def activities(self, problem: Problem) -> pd.DataFrame:
        """In each sample, the mean of each regulator's known targets: in standard deviations on
        the log scale, and turned round where it represses."""
        data, sizes = problem.experiment, self.chances.sum(axis=1)
        regulons = np.flatnonzero(sizes)
        means = (self.signed @ self.logs)[regulons] / sizes[regulons, None]
        return pd.DataFrame(
            np.where(data.measured, means, np.nan).T,
            [data.place(row) for row in range(len(data.times))],
            [problem.genes[source] for source in self.sources[regulons]],
        )
