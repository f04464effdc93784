"""Seconds and memory of the default run on large continuous data."""

import numpy as np
from measuring import run_parts, show_alone

import grnopt
from grnopt.datasets import edgeless, kinetics
from grnopt.datasets.courses import as_series

NAMES = ["kind", "genes", "regulators", "series", "known"]


def tanh(n_genes, n_regulators, n_series, seed):
    return kinetics.discrete(n_genes, seed, n_series, 20, n_regulators)


def hill(n_genes, _n_regulators, n_series, seed):
    """With hubs and a stimulus. Any gene may regulate."""
    simulate = kinetics.SIMULATORS["Hill, hubs, pulse, intensities"]
    return simulate(n_genes, seed, times=range(20), n_series=n_series)


def hidden(n_genes, n_regulators, n_series, seed):
    """As in a real genome: genes follow broad trends, and activities that the regulators'
    transcripts show only in part."""
    rng = np.random.default_rng(seed)
    targets, regulators, signs = edges = kinetics.wiring(n_genes, rng, True, n_regulators)
    activities, trends = (edgeless.wandering(rng, (n_series, 20, n), 0.6) for n in (n_genes, 20))
    effects = (signs * activities[:, :, regulators]).reshape(-1, len(signs))
    values = kinetics.summed(effects, targets, n_genes).reshape(activities.shape)
    values += activities * np.where(np.arange(n_genes) < n_regulators, 2, 0.5)
    values += trends @ rng.normal(0, 0.3, (20, n_genes))
    return as_series(8 + kinetics.with_error(values, rng)), kinetics.truth(n_genes, *edges)


SIMULATORS = {simulate.__name__: simulate for simulate in (tanh, hill, hidden)}


def continuous_run(kind, n_genes, n_regulators, n_series, known, seed):
    """Series of 20 samples. `known` is the share of the edges that the prior gives."""
    data, truth = SIMULATORS[kind](n_genes, n_regulators, n_series, seed)
    regulators = data.genes[:n_regulators]
    prior = grnopt.Prior.from_frame(truth.sample(frac=known, random_state=0), regulators=regulators)
    return data, truth, {"prior": prior}


def usual(seed):
    """Up to 1,000 genes, all of them candidates, on one core."""
    runs = [("tanh", n, n, 10, 0, 1) for n in (100, 1000)] + [("hill", 1000, 1000, 10, 0, 1)]
    show_alone(continuous_run, runs, NAMES, seed)


def genome(seed):
    """A whole genome on two cores, with and without known edges."""
    runs = [(kind, 20_000, 1500, 5, known, 2) for kind in ("tanh", "hidden") for known in (0, 0.5)]
    show_alone(continuous_run, runs, NAMES, seed)


def growth(seed):
    """Ten times the targets, the regulators or the samples, on one core."""
    sizes = [(500, 300, 5), (5000, 300, 5), (5000, 3000, 5), (500, 300, 50)]
    runs = [("tanh", *size, 0, 1) for size in sizes]
    # With few regulators among the genes, every size ends in co-expression.
    sizes = [(1000, 100, 5), (10_000, 100, 5), (10_000, 1000, 5), (1000, 100, 50)]
    runs += [("hidden", *size, known, 1) for known in (0, 0.5) for size in sizes]
    runs += [("hill", 500, 500, n_series, 0, 1) for n_series in (5, 50)]
    show_alone(continuous_run, runs, NAMES, seed)


if __name__ == "__main__":
    run_parts(__doc__, usual, genome, growth, seed=20_000)
