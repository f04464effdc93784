"""The evidence for an edge that the known edges give."""

import numpy as np

from grnopt import Floats, Ints, kernel

from .known import KnownEdges
from .tuning import TUNING


class Resemblance:
    """Describes each pair of a target and a source. The target is left out of every regulon first,
    so that nothing in a pair's description follows from whether that pair is known."""

    def __init__(self, edges: KnownEdges) -> None:
        self._edges, self._sizes = edges, edges.chances.sum(axis=1)
        self._known, self._signed = (m[:, edges.members] for m in (edges.chances, edges.signed))
        self._views = [
            (
                view,
                view[edges.members],
                view[edges.sources],
                ((edges.signed @ view) ** 2).sum(axis=1),
            )
            for view in edges.views
        ]

    def describe(self, targets: slice) -> tuple[list[Floats], Floats]:
        """Features, and the target's correlation with the source's activity, which without known
        targets is its transcript. Each is (targets, sources)."""
        edges, known = self._edges, self._known
        own_signs = edges.signed[:, targets].toarray().T
        size = self._sizes - np.abs(own_signs)
        genes, log_size = np.arange(edges.signed.shape[1])[targets], np.log(size + 0.3)
        listed = np.flatnonzero(np.isin(genes, edges.members))
        itself = edges.members.searchsorted(genes[listed]), listed
        features = [np.ones(size.shape), log_size, 1.0 * (size < 1e-6)]
        for view, of_members, of_sources, lengths in self._views:
            own = view[targets]
            likeness, with_transcript = of_members @ own.T, own @ of_sources.T
            likeness[itself] = 0
            total = (self._signed @ likeness).T.copy()
            length = lengths - 2 * own_signs * total - own_signs**2 * (own**2).sum(axis=1)[:, None]
            with_activity = total / np.sqrt(np.maximum(length, 1e-6))
            strength, closest = np.abs(with_activity).clip(0, 1), np.zeros(size.shape)
            _closest(likeness, known.indptr, known.indices, closest)
            features += [np.abs(with_transcript), strength * log_size]
            for measure in (strength, closest):
                features += [measure, measure - measure.max(axis=1, keepdims=True)]
            # The known targets vote for their regulators, those most like this target the loudest.
            likeness -= 1
            for sharpness in TUNING.sharpness:
                weights = np.exp(sharpness * likeness)
                weights[itself] = 0
                votes = (known @ weights / (np.ones(len(weights)) @ weights + 1e-300)).T.copy()
                features += [votes, votes * closest, np.log(votes + TUNING.stray_vote) / 3]
        return features, np.where(size > 1e-6, with_activity, with_transcript)


@kernel
def _closest(likeness: Floats, bounds: Ints, members: Ints, closest: Floats) -> None:
    """Raise (targets, sources) `closest` to the (members, targets) likeness of each source's
    members."""
    for source in range(len(bounds) - 1):
        for i in range(bounds[source], bounds[source + 1]):
            for target in range(len(closest)):
                closest[target, source] = max(closest[target, source], likeness[members[i], target])
