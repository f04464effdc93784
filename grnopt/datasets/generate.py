"""Random networks."""

import numpy as np

from grnopt._base.arrays import Ints
from grnopt._base.checks import check_choice, check_count, check_noise, check_positive
from grnopt._base.errors import GrnoptError
from grnopt._base.plugin import AGN
from grnopt.data.prior import MAX_REGULATORS
from grnopt.networks.network import Network
from grnopt.networks.rates import Rates
from grnopt.networks.rule import Rule, check_in_degrees
from grnopt.registry.lookup import get_model
from grnopt.scoring.model import Model

MAX_GENES = 100_000
MAX_MEAN_IN_DEGREE = 10
_REDRAWN = 0.5


def random_network(
    n_genes: int,
    mean_in_degree: float,
    model: str | Model = AGN,
    topology: str = "er",
    noise: float = 0.0,
    seed: int = 0,
    *,
    rates: Rates | None = None,
) -> Network:
    """Genes G1, G2, ... with random regulators and the model's random rules.

    Args:
        topology: "er" (Erdős-Rényi) gives every ordered pair of distinct genes an edge with the
            same probability. "ba" (Barabási-Albert) draws each gene's regulators in proportion
            to the targets that they already have, so the hubs are regulators, and they are
            regulated in turn. A gene regulates itself only where the mean is too high for the
            other genes to supply.
        noise, rates: as in `Network`.
    """
    n_genes = check_count(n_genes, "n_genes")
    mean = check_positive(mean_in_degree, "mean_in_degree", or_zero=True)
    check_choice(topology, "topology", "er", "ba")
    check_noise(noise)
    if n_genes > MAX_GENES:
        raise GrnoptError(f"n_genes can be at most {MAX_GENES:,}.")
    if mean > (most := min(n_genes, MAX_MEAN_IN_DEGREE)):
        raise GrnoptError(f"mean_in_degree can be at most {most} with {n_genes:,} genes.")
    rules, rng = get_model(model), np.random.default_rng(check_count(seed, "seed", 0))
    inputs = (_erdos_renyi if topology == "er" else _barabasi_albert)(n_genes, mean, rng)
    if (shortfall := mean - (n_genes - 1)) > 0:
        for gene in np.flatnonzero(rng.random(n_genes) < shortfall):
            inputs[gene] = np.append(inputs[gene], gene)
    check_in_degrees(map(len, inputs))
    return Network(
        {
            f"G{gene + 1}": Rule(
                [f"G{r + 1}" for r in sorted(own.tolist())], *rules.random_rule(len(own), rng)
            )
            for gene, own in enumerate(inputs)
        },
        noise,
        rates,
    )


def _erdos_renyi(n: int, mean: float, rng: np.random.Generator) -> list[Ints]:
    degrees = rng.binomial(n - 1, min(mean / max(n - 1, 1), 1), n).clip(max=MAX_REGULATORS)
    picks = (rng.choice(n - 1, size, replace=False) for size in map(int, degrees))
    return [others + (others >= gene) for gene, others in enumerate(picks)]


def _barabasi_albert(n: int, mean: float, rng: np.random.Generator) -> list[Ints]:
    """Each new gene draws its regulators from the earlier ones, in proportion to their degree.

    That alone leaves no feedback but among the first few genes. So each edge then, with the
    probability `_REDRAWN`, draws its regulator anew from all genes, in the same proportion.
    """
    degrees = np.minimum((mean + rng.random(n)).astype(int), n - 1)
    core = min(int(mean) + 2, n)
    urn = list(range(core))  # each gene once, and once more for each of its edges

    def filled(own: set[int], gene: int) -> list[int]:
        while len(own) < degrees[gene]:
            own |= {urn[rng.integers(len(urn))]} - {gene}
        return sorted(own)

    grown = []
    for gene, degree in enumerate(degrees):
        grown.append(filled(set(), gene))
        urn += grown[-1] + [gene] * (degree + (gene >= core))
    kept = ({r for r in own if rng.random() >= _REDRAWN} for own in grown)
    return [np.array(filled(own, gene), int) for gene, own in enumerate(kept)]
