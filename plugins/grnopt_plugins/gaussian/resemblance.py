"""The evidence for an edge that the known edges give."""

import numpy as np

from grnopt import Floats

from .known import KnownEdges
from .tuning import TUNING


class Resemblance:
    """Describes each pair of a target and a source. The target is left out of every regulon first,
    so that nothing in a pair's description follows from whether that pair is known."""

    def __init__(self, edges: KnownEdges) -> None:
        self._edges, self._members = edges, edges.members
        self._known, self._signed = (m[:, self._members] for m in (edges.chances, edges.signed))
        self._lengths = [((edges.signed @ view) ** 2).sum(axis=1) for view in edges.views]

    def describe(self, targets: slice) -> tuple[list[Floats], Floats]:
        """Features, and the target's correlation with the source's activity, which without known
        targets is its transcript. Each is (targets, sources)."""
        edges, known = self._edges, self._known
        own_signs = edges.signed[:, targets].toarray().T
        size = known.sum(axis=1) - np.abs(own_signs)
        others = self._members != np.arange(edges.signed.shape[1])[targets, None]
        filled, log_size = np.flatnonzero(np.diff(known.indptr)), np.log(size + 0.3)
        features = [np.ones(size.shape), log_size, 1.0 * (size < 1e-6)]
        for view, lengths in zip(edges.views, self._lengths, strict=True):
            own = view[targets]
            likeness, with_transcript = (
                own @ view[self._members].T * others,
                own @ view[edges.sources].T,
            )
            total = likeness @ self._signed.T
            length = lengths - 2 * own_signs * total - own_signs**2 * (own**2).sum(axis=1)[:, None]
            with_activity = total / np.sqrt(np.maximum(length, 1e-6))
            strength, closest = np.abs(with_activity).clip(0, 1), np.zeros(size.shape)
            closest[:, filled] = np.maximum.reduceat(
                likeness[:, known.indices].clip(0), known.indptr[filled], axis=1
            )
            features += [np.abs(with_transcript), strength * log_size]
            for measure in (strength, closest):
                features += [measure, measure - measure.max(axis=1, keepdims=True)]
            # The known targets vote for their regulators, those most like this target the loudest.
            for sharpness in TUNING.sharpness:
                weights = np.exp(sharpness * (likeness - 1)) * others
                votes = weights @ known.T / (weights.sum(axis=1, keepdims=True) + 1e-300)
                features += [votes, votes * closest, np.log(votes + TUNING.stray_vote) / 3]
        return features, np.where(size > 1e-6, with_activity, with_transcript)
