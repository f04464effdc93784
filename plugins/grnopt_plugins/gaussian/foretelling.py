"""Whether the edges that one part of the experiment shows hold in the other part."""

from collections.abc import Iterator

import numpy as np

from grnopt import Floats

from .levels import mean
from .regression import Regression
from .timeline import Timeline
from .tuning import TUNING


class Parts:
    """Two parts of the experiment that share no course.

    The series are dealt out in turn, as the steady states are. The first principal component of a
    part's series is set aside: it is the course that they have in common, at whatever strength,
    and that the other part may follow too.

    Args:
        responses: (genes, points) that tell which series are alike.
    """

    def __init__(self, responses: Floats, timeline: Timeline) -> None:
        moved = np.nan_to_num(responses - mean(responses[:, timeline.bounds[:-1]]))
        table = timeline.pieces(moved).swapaxes(0, 1)
        self._mirrors = [_mirror(table[part::2]) for part in (0, 1)]
        self._timeline = timeline

    def of(self, columns: Floats, part: int) -> Floats:
        """One part of (points, columns) innovations. Independent errors stay independent."""
        places = self._timeline.places[part::2]
        pieces = columns[places]
        pieces[places < 0] = 0
        mirror = self._mirrors[part]
        pieces -= np.multiply.outer(mirror, np.tensordot(mirror, pieces, 1))
        timed = pieces[1:].reshape(-1, columns.shape[1])
        return np.vstack([timed, columns[self._timeline.steady][part::2]])


def _mirror(pieces: Floats) -> Floats:
    """The v for which the reflection I - v v' takes the first principal component of (pieces,
    genes, places) to the first piece (Householder)."""
    if not len(pieces):
        return np.empty(0)
    rows = pieces.reshape(len(pieces), -1)
    axis = np.linalg.eigh(rows @ rows.T)[1][:, -1]
    axis[0] += np.copysign(1, axis[0])
    return np.asarray(axis / np.sqrt(abs(axis[0])))


def trials(
    y: Floats, columns: Floats, log_odds: Floats, parts: Parts, power: Floats
) -> Iterator[float]:
    """For each part that is sure of a best regulator, its log Bayes factor in the other part.

    Args:
        y, columns: a target's innovations, and its regression's columns with all candidates.
        log_odds: the candidates' prior.
    """
    alone = np.arange(-1, len(log_odds), dtype=np.int32)[:, None]
    factors = []
    for part in (0, 1):
        own = parts.of(y[:, None], part).reshape(1, -1)
        weight = power * np.count_nonzero(own, axis=1) / 2
        (scores,) = Regression(own, parts.of(columns, part)[None], weight, 0 * weight).evidence(
            alone
        )
        factors.append(scores[1:] - scores[0])
    for found, other in (factors, factors[::-1]):
        if (odds := found + log_odds).max(initial=0) > TUNING.tried_odds:
            yield float(other[odds.argmax()])
