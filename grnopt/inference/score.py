"""`score`: how well a given network explains the data."""

from grnopt._base.errors import GrnoptError, listed
from grnopt._base.plugin import Plugin
from grnopt.data.prior import Prior
from grnopt.data.series import TimeSeries
from grnopt.networks.network import Network
from grnopt.registry.lookup import get_discretizer, get_model, get_scorer
from grnopt.scoring.discretizer import Discretizer
from grnopt.scoring.model import Model
from grnopt.scoring.problem import Problem
from grnopt.scoring.scorer import Scorer


def score(
    data: TimeSeries,
    network: Network,
    scorer: str | Scorer = "likelihood",
    *,
    model: str | Model | None = None,
    discretizer: str | Discretizer | None = None,
    prior: Prior | None = None,
) -> float:
    """The network's score on the data, in the scorer's own units.

    Model, discretizer and prior default to those that the network was inferred under, and for
    any other network to agn, mean and none.
    """
    if data.genes != network.genes and (differing := set(data.genes) ^ set(network.genes)):
        raise GrnoptError(
            "The data and the network must have the same genes; they differ in "
            f"{listed(sorted(differing))}. Use data.select(network.genes)."
        )
    origin = network.origin or ("agn", "mean", None)
    terms = model or origin[0], discretizer or origin[1], prior or origin[2]
    return float(get_scorer(scorer).score(_problem(data, *terms), network))


_last: tuple[tuple[object, ...], Problem] | None = None


def _problem(
    data: TimeSeries, model: str | Plugin, discretizer: str | Plugin, prior: Prior | None
) -> Problem:
    """Networks are often scored in turn on the same data, and preparing those costs the most."""
    global _last
    key, last = (data, model, discretizer, prior), _last
    if last is None or any(new is not old for new, old in zip(key, last[0], strict=True)):
        _last = last = key, Problem(data, get_model(model), get_discretizer(discretizer), prior)
    return last[1]
