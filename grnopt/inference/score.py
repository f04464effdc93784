"""`score`: how well a given network explains the data."""

import operator

from grnopt._base.errors import GrnoptError, listed
from grnopt._base.plugin import AGN, LIKELIHOOD, MEAN, Plugin
from grnopt.data.prior import Prior
from grnopt.data.series import TimeSeries
from grnopt.networks.network import Network
from grnopt.registry.lookup import get_discretizer, get_model, get_scorer
from grnopt.scoring.discretizer import Discretizer
from grnopt.scoring.edge_prior import added_prior
from grnopt.scoring.model import Model
from grnopt.scoring.problem import Problem
from grnopt.scoring.scorer import Scorer


def score(
    data: TimeSeries,
    network: Network,
    scorer: str | Scorer = LIKELIHOOD,
    *,
    model: str | Model | None = None,
    discretizer: str | Discretizer | None = None,
    prior: Prior | None = None,
) -> float:
    """The network's score on the data, in the scorer's own units.

    Model, discretizer and prior default to those that the network was inferred under, and for
    any other network to agn, mean and none.
    """
    genes = (*data.genes, *data.inputs)
    if genes != network.genes and (differing := set(genes) ^ set(network.genes)):
        raise GrnoptError(
            "The data and the network must have the same genes; they differ in "
            f"{listed(sorted(differing))}. Use data.select(network.genes)."
        )
    origin, scorer = network.origin or (AGN, MEAN, None), get_scorer(scorer)
    problem = _problem(data, model or origin[0], discretizer or origin[1], prior or origin[2])
    edge_prior = added_prior(scorer, problem)
    return float(scorer.score(problem, network) + (edge_prior.of(network) if edge_prior else 0))


_last: tuple[tuple[object, ...], str, Problem] | None = None


def _problem(
    data: TimeSeries, model: str | Plugin, discretizer: str | Plugin, prior: Prior | None
) -> Problem:
    """Networks are often scored in turn on the same data, and preparing those costs the most."""
    global _last
    plugins, last = (get_model(model), get_discretizer(discretizer)), _last
    # A name may have passed to another class since, and an instance's options may have been set.
    key = data, model, discretizer, prior, *map(type, plugins)
    options = repr([plugin.options for plugin in plugins])
    if last is None or options != last[1] or not all(map(operator.is_, key, last[0], strict=True)):
        _last = last = key, options, Problem(data, *plugins, prior)
    return last[2]
