"""Which experiment would teach most: the one on whose outcome the drawn networks disagree."""

from collections.abc import Iterable, Mapping

import numpy as np
import pandas as pd

from grnopt._base.arrays import Floats, Ints
from grnopt._base.checks import check_choice, check_count
from grnopt._base.errors import GrnoptError
from grnopt._base.errors import suggest as nearest
from grnopt.inference.result import Result

from .ensemble import Ensemble, Setup
from .question import ensemble_of, measured_genes, setup_of

_LENGTH = 10  # steps of an experiment
_MOST_NUMBERS = 200_000_000  # in the disagreements of all candidates: 800 MB
_UNCERTAIN = 0.09  # the variance of an edge whose probability is 0.1 or 0.9
_MOST_NAMED = 10

Clamps = Mapping[int, int]


def suggest(
    result: Result,
    n: int,
    start: object,
    genes: Iterable[str] | None,
    size: int,
    inputs: object,
    value: int | None,
) -> pd.DataFrame:
    n, size, ensemble = check_count(n, "n"), check_count(size, "size"), ensemble_of(result)
    free, allowed = setup_of(result, ensemble, start, inputs), _allowed(genes, result, ensemble)
    check_choice(value, "value", 0, 1, None)
    if size > min(len(allowed), 2):
        raise GrnoptError(f"size can be 1 or 2, and at most the number of genes, not {size}.")
    if ensemble.n_draws == 1:
        raise GrnoptError(
            "This result has one network and no posterior, so nothing says what is in doubt. "
            "Leave the scorer and the searcher open, and let the run finish."
        )
    edges, has = _uncertain(ensemble)
    values = (0, 1) if value is None else (int(value),)
    singles = [{gene: v} for gene in _screened(allowed, edges, ensemble) for v in values]
    alone = [_likelihoods(ensemble, free, clamps) for clamps in singles]
    known, rows, taken = np.ones_like(alone[0]), list[dict[str, object]](), list[Clamps]()
    while len(rows) < n:
        # A pair grows from the best single clamp that has a partner left.
        for first in np.argsort([-_information(known * each) for each in alone], kind="stable"):
            others = [c for c in singles if c.keys() != singles[first].keys()] if size > 1 else [{}]
            if options := [c for other in others if (c := singles[first] | other) not in taken]:
                break
        else:
            break
        clamps = max(options, key=lambda c: _information(known * _likelihoods(ensemble, free, c)))
        after = known * _likelihoods(ensemble, free, clamps)
        settled = _doubt(known, edges, has) - 2 * _doubt(after, edges, has)
        named = edges[np.argsort(-settled, kind="stable")[: min((settled > 0).sum(), _MOST_NAMED)]]
        rows.append(
            {
                "clamps": {ensemble.genes[gene]: v for gene, v in clamps.items()},
                "information": _information(after) - _information(known),
                "settles": [(ensemble.genes[r], ensemble.genes[t]) for t, r in named],
            }
        )
        known, taken = after, [*taken, clamps]
    return pd.DataFrame(rows)


def _allowed(genes: Iterable[str] | None, result: Result, ensemble: Ensemble) -> Ints:
    known = measured_genes(result)
    several = isinstance(genes, Iterable) and not isinstance(genes, str)
    names = known if genes is None else list(map(str, genes if several else [genes]))
    if unknown := sorted(set(names) - set(known)):
        raise GrnoptError(f"genes names no such gene: {unknown[0]!r}. {nearest(unknown[0], known)}")
    if not names:
        raise GrnoptError("genes is empty. Name those that can be clamped, or leave it out.")
    return np.flatnonzero(np.isin(ensemble.genes, names))


def _uncertain(ensemble: Ensemble) -> tuple[Ints, Floats]:
    """Rows of target and regulator that the draws differ on, and which draws have each."""
    n_genes, (draws, targets, regulators) = len(ensemble.genes), ensemble.edges.T
    pairs, which = np.unique(targets * n_genes + regulators, return_inverse=True)
    has = np.zeros((len(pairs), ensemble.n_draws))
    has[which, draws] = 1
    kept = has.var(axis=1) > _UNCERTAIN - 1e-6
    return np.column_stack(np.divmod(pairs[kept], n_genes)), has[kept]


def _screened(allowed: Ints, edges: Ints, ensemble: Ensemble) -> list[int]:
    """In a large network, only the genes with the most uncertain edges out of them."""
    most = max(_MOST_NUMBERS // (2 * ensemble.n_draws**2 * len(ensemble.genes)), 10)
    doubts = np.bincount(edges[:, 1], minlength=len(ensemble.genes))[allowed]
    return sorted(allowed[np.argsort(-doubts, kind="stable")[:most]].tolist())


def _likelihoods(ensemble: Ensemble, setup: Setup, clamps: Clamps) -> Floats:
    """(true draw, rival, gene): the rival's likelihood after the experiment, over the truth's."""
    for gene, value in clamps.items():
        setup = setup.clamping(gene, value)
    nats = ensemble.disagreements(setup, _LENGTH).astype(np.float32)
    return np.asarray(np.exp(-np.minimum(nats, 20)))


def _information(likelihoods: Floats) -> float:
    return float(-np.log(likelihoods.mean(axis=1), dtype=float).mean(axis=0).sum())


def _doubt(likelihoods: Floats, edges: Ints, has: Floats) -> Floats:
    """Each edge's expected posterior variance."""
    weights = likelihoods[:, :, edges[:, 0]]
    chances = np.einsum("tre,er->te", weights, has) / weights.sum(axis=1)
    return np.asarray((chances * (1 - chances)).mean(axis=0))
