"""Small data sets and priors, written out for tests."""

import numpy as np
import pandas as pd

import grnopt


def series_of(values, genes=None, **options):
    """From (series, times, genes) or (times, genes) values."""
    values = np.array(values, float, ndmin=3)
    n_series, length, n_genes = values.shape
    genes = genes or [f"g{i:03}" for i in range(n_genes)]
    frame = pd.DataFrame(values.reshape(-1, n_genes), columns=list(genes))
    frame["time"] = np.tile(np.arange(length), n_series)
    frame["series"] = np.repeat(np.arange(n_series), length)
    return grnopt.TimeSeries.from_frame(frame, **options)


def values_of(data):
    """(series, times, genes), as a writable copy."""
    return data.values.reshape(len(data.names), -1, len(data.genes)).copy()


def prior_of(text, others="absent", **limits):
    """From "A B +, B C ?"."""
    rows = [row.split() for row in text.split(",")]
    edges = pd.DataFrame(rows, columns=["regulator", "target", "sign"])
    return grnopt.Prior.from_frame(edges, others=others, **limits)


def with_unknown(network, n_unknown, seed=0):
    """The network as a prior, with some of its edges to be inferred."""
    edges = network.edges
    unknown = np.random.default_rng(seed).permutation(len(edges)) < n_unknown
    edges["sign"] = edges["sign"].astype(object).where(~unknown, "?")
    return grnopt.Prior.from_frame(edges, others="absent")


def problem_of(data, model="agn", prior=None):
    return grnopt.Problem(data, grnopt.get_model(model), grnopt.get_discretizer("mean"), prior)


def pairs(edges):
    return set(zip(edges["regulator"], edges["target"], strict=True))
