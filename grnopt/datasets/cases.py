"""Simulated cases for `compare`. Each is a function of the seed, which decides the network."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from numbers import Real

import numpy as np

from grnopt._base.arrays import Floats
from grnopt._base.checks import check_choice, check_count, check_noise, check_positive
from grnopt._base.errors import GrnoptError
from grnopt.evaluation.comparison.case import Case
from grnopt.networks.network import Network
from grnopt.scoring.model import Model

from . import kinetics, worlds
from .generate import random_network

Span = float | Sequence[float]

_MOST_STEPS = 1_000_000
_UNEVEN = 1.4  # each time is about this power of its number
_SIMULATORS: dict[str, Callable[..., kinetics.Simulated]] = {
    "hill": kinetics.SIMULATORS["Hill, log ratios"],
    "pulse": kinetics.SIMULATORS["Hill, hubs, pulse, intensities"],
    "counts": kinetics.SIMULATORS["Hill, hubs, counts"],
    "uneven": kinetics.SIMULATORS["Hill, uneven times"],
    "linear": kinetics.linear,
    "exponential": partial(kinetics.linear, exponentiate=True),
    "tanh": kinetics.discrete,
}


def boolean(
    seed: int = 0,
    *,
    n_genes: int = 30,
    mean_in_degree: float = 2.0,
    topology: str = "er",
    rules: str | Model = "canalizing",
    network: Network | None = None,
    n_series: int = 10,
    length: int = 31,
    noise: float = 0.05,
    rate: Span = 1.0,
    every: Span = 1,
    missing: float = 0.0,
    misread: float = 0.0,
) -> Case:
    """Boolean series of `length` samples. Only the edges that act count as true.

    Args:
        n_genes, mean_in_degree, topology: as in `random_network`.
        rules: "canalizing" for nested canalizing rules, or a model for its random ones.
        network: rules to simulate, in place of random ones.
        noise: the probability that an update goes against the rule.
        rate: the probability that a gene is updated in a step; 1 is synchronous. With (lowest,
            highest), each gene draws its own.
        every: the steps from one sample to the next, which may be a fraction. With (fewest, most),
            each interval draws its own.
        missing, misread: the probability that a sample is lost, and that a value is wrong.
    """
    wiring, timing, rng = np.random.default_rng(check_count(seed, "seed", 0)).spawn(3)
    if network is None:
        model = "agn" if (nested := rules == "canalizing") else rules
        network = random_network(n_genes, mean_in_degree, model, topology, seed=seed)
        if nested:
            network = Network(
                {
                    gene: worlds.canalizing_rule(
                        wiring.permutation(rule.regulators).tolist(), wiring
                    )
                    for gene, rule in network.rules.items()
                }
            )
    elif not isinstance(network, Network):
        raise GrnoptError(f"network must be a Network, as read_network gives, not {network!r}.")
    slowest, fastest = _span(rate, "rate")
    if fastest > 1:
        raise GrnoptError(f"rate is a probability, and cannot be {fastest:g}.")
    rates = timing.uniform(slowest, fastest, len(network.genes))
    steps = _steps(every, check_count(length, "length", 2), timing)
    noise, misread = check_noise(noise), check_noise(misread, "misread")
    options = {"noise": noise, "n_series": check_count(n_series, "n_series")}
    data = worlds.sample(network, rng, rates, steps, misread, _share(missing), **options)  # type: ignore[arg-type]
    return Case(data, Network(network.rules, noise, rates), effective=True)


def continuous(
    seed: int = 0,
    *,
    simulator: str = "hill",
    n_genes: int = 30,
    n_series: int = 8,
    length: int = 16,
    noise: float = 0.0,
    missing: float = 0.0,
) -> Case:
    """Continuous series of `length` samples, from a network with about two edges into each gene.

    Args:
        simulator: mRNA and protein with Hill kinetics, as log ratios ("hill"), as intensities
            after a stimulus that is not given ("pulse"), as "counts", or as intensities at
            "uneven" times. Or a "linear" differential equation, its "exponential", or "tanh" in
            discrete time.
        noise: error of measurement beyond the simulator's own: a standard deviation on the log
            scale.
        missing: the probability that a sample is lost.
    """
    check_choice(simulator, "simulator", *_SIMULATORS)
    check_count(length, "length", 2)
    check_positive(noise, "noise", or_zero=True)
    times = np.arange(length) ** (_UNEVEN if simulator == "uneven" else 1)
    sampled = {"times": times.round().astype(int).tolist()}
    data, truth = _SIMULATORS[simulator](
        check_count(n_genes, "n_genes", 2),
        check_count(seed, "seed", 0),
        n_series=check_count(n_series, "n_series"),
        **{"length": length} if simulator in ("linear", "exponential", "tanh") else sampled,
    )
    truth.attrs["genes"] = data.genes
    (rng,) = np.random.default_rng(seed).spawn(1)
    errors = noise * rng.normal(size=data.values.shape)
    values = data.values + errors if data.values.min() < 0 else data.values * np.exp(errors)
    values[rng.random(len(values)) < _share(missing)] = np.nan
    return Case(replace(data, values=values.round() if simulator == "counts" else values), truth)


def _share(missing: object) -> float:
    if not isinstance(missing, Real) or not 0 <= float(missing) < 1:
        raise GrnoptError(f"missing is a share and must be in [0, 1), not {missing!r}.")
    return float(missing)


def _span(given: Span, name: str) -> tuple[float, float]:
    ends = [check_positive(end, name) for end in np.ravel(np.array(given, object))]
    if len(ends) not in (1, 2) or ends[0] > ends[-1]:
        raise GrnoptError(f"{name} must be a number or (lowest, highest), not {given!r}.")
    return ends[0], ends[-1]


def _steps(every: Span, length: int, rng: np.random.Generator) -> Floats:
    fewest, most = _span(every, "every")
    if most * length > _MOST_STEPS:
        raise GrnoptError(f"every times length can be at most {_MOST_STEPS:,} steps.")
    if fewest == most:
        return np.asarray(np.arange(length) * most, float).round(9)
    if fewest % 1 or most % 1:
        raise GrnoptError(f"every takes whole numbers as (fewest, most), not {every!r}.")
    return np.append(0.0, rng.integers(int(fewest), int(most) + 1, length - 1).cumsum())
