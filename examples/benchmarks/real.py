"""Real experiments, and simulated ones with their troubles. Every setting is at its default.

Accuracy is the average precision of the ranking, self-edges left out. An edge is sure at a
probability of 0.9, and likely at 0.5.
"""

import time
from dataclasses import replace
from functools import partial
from importlib.util import find_spec

import numpy as np
import pandas as pd
from measuring import run_parts, show
from others import genie3, inferelator
from threadpoolctl import threadpool_limits

import grnopt
from grnopt.datasets import edgeless, kinetics

ORGANISMS = ("bsubtilis", "yeast_cycle")
PAIR = ["regulator", "target"]


def organism(folder, name):
    """The experiment, the gold standard and the regulators."""
    folder = folder / "real" / name
    data = grnopt.read_series(folder / "expression.csv.gz", samples=folder / "samples.csv")
    regulators = (folder / "regulators.txt").read_text().split()
    return data, grnopt.read_edges(folder / "gold.csv"), regulators


def among(table, edges):
    return pd.MultiIndex.from_frame(table[PAIR]).isin(pd.MultiIndex.from_frame(edges[PAIR]))


def judge(ranking, truth, genes):
    """Average precision, and for a result's ranking how its probabilities hold."""
    ranking = ranking[ranking.regulator != ranking.target]
    metrics = grnopt.evaluate(ranking, truth[PAIR], self_edges=False, genes=genes)
    figures = {"grnopt": metrics.average_precision}
    for label, least in (("sure", 0.9), ("likely", 0.5)) if "probability" in ranking else ():
        rated = ranking[ranking.probability >= least]
        figures |= {label: len(rated), f"{label}, true": among(rated, truth).sum()}
    return figures


def baselines(data, regulators, known):
    """Every pair ranked by its correlation, and by its regulator's number of known targets."""
    correlations = pd.DataFrame(np.corrcoef(data.values.T), data.genes, data.genes).loc[regulators]
    pairs = correlations.abs().rename_axis(index="regulator", columns="target").stack()
    table = pairs.reset_index(name="gain")
    sizes = table.regulator.map(known.regulator.value_counts()).fillna(0)
    return {"correlation": table, "known targets": table.assign(gain=sizes)}


def infer(data, regulators, known):
    prior = grnopt.Prior(regulators)
    if len(known):
        prior = grnopt.Prior.from_frame(known, regulators=regulators)
    return grnopt.infer(data, prior=prior)


def measure(data, gold, regulators, known, targets):
    """The figures on the pairs into these targets that are not known."""

    def new(table):
        return table[table.target.isin(targets) & ~among(table, known)]

    result = infer(data, regulators, known)
    figures = judge(new(result.ranking()), new(gold), data.genes)
    for label, table in baselines(data, regulators, known).items():
        figures[label] = judge(new(table), new(gold), data.genes)["grnopt"]
    return figures | {"seconds": result.seconds}


def named(data):
    """Only the regulators are named."""
    runs = {}
    for name in ORGANISMS:
        series, gold, regulators = organism(data, name)
        for label, form in (("logged", series.values), ("unlogged", 2**series.values)):
            given = replace(series, values=form)
            runs[name, label] = measure(given, gold, regulators, gold[:0], series.genes)
    show(pd.DataFrame(runs).T)


def known(data):
    """Half of the targets' edges, or half of the edges, are known; the mean of seeds 100 to 102."""
    runs = {}
    for name in ORGANISMS:
        series, gold, regulators = organism(data, name)
        for seed in range(100, 103):
            rng = np.random.default_rng(seed)
            hidden = np.array(series.genes)[rng.random(len(series.genes)) < 0.5]
            for label, given, targets in (
                ("half the targets", gold[~gold.target.isin(hidden)], hidden),
                ("half the edges", gold[rng.random(len(gold)) < 0.5], series.genes),
            ):
                runs[name, label, seed] = measure(series, gold, regulators, given, targets)
    show(pd.DataFrame(runs).T.groupby(level=[0, 1]).mean())


def peers(data):
    """B. subtilis on one core, beside GENIE3's forest with only the regulators named, and beside
    Inferelator with half of the targets' edges known. CPU seconds."""
    series, gold, regulators = organism(data, "bsubtilis")
    hidden = np.array(series.genes)[np.random.default_rng(100).random(len(series.genes)) < 0.5]
    half = gold[~gold.target.isin(hidden)]
    contests = {
        "GENIE3": ("sklearn", partial(genie3, series, regulators), gold[:0], series.genes),
        "Inferelator": (
            "inferelator",
            partial(inferelator, series, regulators, half),
            half,
            hidden,
        ),
    }

    def timed(rank, targets):
        began = time.process_time()
        with threadpool_limits(1):
            ranking = rank()
        seconds = time.process_time() - began
        ranking, truth = (table[table.target.isin(targets)] for table in (ranking, gold))
        return {"precision": judge(ranking, truth, series.genes)["grnopt"], "seconds": seconds}

    for name, (package, rank, given, targets) in contests.items():
        runs = {"grnopt": timed(lambda g=given: infer(series, regulators, g).ranking(), targets)}
        if find_spec(package):
            runs[name] = timed(rank, targets)
        else:
            print(f"{name} is skipped: {package} is not installed.")
        table = pd.DataFrame(runs).T
        show(table.assign(ratio=table.seconds / table.seconds["grnopt"]))


def forms(folder, size, number, rng):
    """One DREAM4 experiment as it might have been done, or saved."""
    data = grnopt.datasets.dream(folder, size, number)(0).data
    yield "series", data
    yield "with knock-outs", grnopt.datasets.dream(folder, size, number, knockouts=True)(0).data
    yield "logged", replace(data, values=np.log2(data.values + 0.01))
    amounts = data.values * rng.lognormal(7, 1, len(data.genes))
    for label, spread in (("counts", 0), ("counts of varying depth", 0.5)):
        depths = rng.lognormal(0, spread, (len(amounts), 1))
        yield label, replace(data, values=rng.poisson(amounts * depths).astype(float))
    order = np.lexsort((rng.random(len(data.times)), data.series))
    yield "times shuffled", replace(data, values=data.values[order])


def dream(data):
    """DREAM4 in several forms; the mean of its five networks."""
    runs = {}
    for size in (10, 100):
        for k in range(1, 6):
            truth = grnopt.datasets.dream(data / "dream4", size, k)(0).truth
            for label, series in forms(data / "dream4", size, k, np.random.default_rng(100 + k)):
                runs[size, label, k] = judge(grnopt.infer(series).ranking(), truth, series.genes)
    show(pd.DataFrame(runs).T.groupby(level=[0, 1], sort=False).mean())


def confounded():
    """Sure edges among 20 to 60 independent genes; seeds 100 to 119."""
    counts = {label: [] for label in edgeless.CONFOUNDED}
    for label, simulate in edgeless.CONFOUNDED.items():
        for seed in range(100, 120):
            edges = grnopt.infer(simulate(20 + 10 * (seed % 5), seed)).ranking()
            counts[label].append((edges.probability >= 0.9).sum())
    show(pd.DataFrame(counts).agg(["mean", "max"]).T)


if __name__ == "__main__":
    grnopt.infer(kinetics.discrete(15, 0)[0])  # compiles the kernels
    run_parts(__doc__, named, known, peers, dream, confounded, data=None)
