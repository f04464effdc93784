"""The small problems on which plugins are checked."""

from dataclasses import replace

import numpy as np

from grnopt.data.prior import Belief, Prior
from grnopt.data.series import TimeSeries
from grnopt.networks.network import Network
from grnopt.networks.rule import Rule

#: Threshold rules, so that any model is likely to hold them.
NETWORK = Network(
    {
        "A": Rule(["E"], [1, 0]),
        "B": Rule(["A"], [0, 1]),
        "C": Rule(["A", "B"], [0, 1, 1, 1]),
        "D": Rule(["B", "C"], [0, 0, 1, 0]),
        "E": Rule(["D"], [0, 1]),
    },
    noise=0.05,
)

#: One edge of each sort: known, of open sign, of known sign if present, and absent.
PRIOR = Prior(
    max_regulators=3,
    beliefs=(
        Belief("A", "B", True, 1),
        Belief("A", "C", True),
        Belief("B", "D", None, -1),
        Belief("C", "A", False),
    ),
)


def data_sets() -> dict[str, TimeSeries]:
    """Series of NETWORK, by description."""
    complete, rng = NETWORK.simulate(20, n_series=4), np.random.default_rng(0)
    shape = complete.values.shape
    hidden = (rng.random((shape[0], 1)) < 0.2) | (rng.random(shape) < 0.05)
    return {
        "complete data": complete,
        "data with gaps": replace(complete, values=np.where(hidden, np.nan, complete.values)),
        "continuous data": replace(complete, values=complete.values + rng.uniform(1, 1.5, shape)),
    }


WIDEST = 11


def wide_problem() -> tuple[TimeSeries, Prior]:
    """Complete series in which one gene may have WIDEST regulators, and the others none."""
    genes = [f"G{i:02}" for i in range(WIDEST)]
    ring = Network({gene: Rule([genes[i - 1]], [0, 1]) for i, gene in enumerate(genes)}, 0.05)
    beliefs = tuple(Belief(gene, genes[0], None) for gene in genes)
    return ring.simulate(20, n_series=3), Prior(beliefs=beliefs, others="absent")
