"""`score`: how well a given network explains the data."""

from .errors import GrnoptError, listed
from .network import Network, Origin
from .plugin import Discretizer, Model, Scorer
from .prior import Prior
from .problem import Problem
from .registry import get_discretizer, get_model, get_scorer
from .series import TimeSeries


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
    if differing := sorted(set(data.genes) ^ set(network.genes)):
        raise GrnoptError(
            f"The data and the network must have the same genes; they differ in {listed(differing)}."
            " Use data.select(network.genes)."
        )
    origin = network.origin or Origin(get_model("agn"), get_discretizer("mean"), Prior())
    problem = Problem(
        data,
        get_model(model or origin.model),
        get_discretizer(discretizer or origin.discretizer),
        prior or origin.prior,
    )
    return float(get_scorer(scorer).score(problem, network))
