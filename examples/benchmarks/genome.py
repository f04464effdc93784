"""Seconds and memory of the default run on large continuous data."""

from measuring import run_parts, show_alone

import grnopt
from grnopt.datasets import kinetics


def continuous_run(n_genes, n_regulators, n_series, known, seed):
    """Series of 20 samples. `known` is the share of the edges that the prior gives."""
    data, truth = kinetics.discrete(n_genes, seed, n_series, 20, n_regulators)
    regulators = data.genes[:n_regulators]
    prior = grnopt.Prior.from_frame(truth.sample(frac=known, random_state=0), regulators=regulators)
    return data, truth, {"prior": prior}


def genome(seed):
    """Continuous data up to a whole genome, with no settings."""
    runs = [(100, 100, 10, 0, 1), (1000, 1000, 10, 0, 1)]
    runs += [(20_000, 1500, 5, known, 2) for known in (0, 0.5)]
    show_alone(continuous_run, runs, ["genes", "regulators", "series", "known"], seed)


if __name__ == "__main__":
    run_parts(__doc__, genome, seed=1000)
