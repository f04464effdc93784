"""How true the default network is on Boolean data, beside BoolNet where R has it.

F1 and average precision count the edges that the true rules depend on. Unless stated, there are
100 genes and 10 series of 31 states, and the noise rate is not given.
"""

import time

import numpy as np
import pandas as pd
from measuring import best_fit, run_parts, show

import grnopt
from grnopt.datasets import worlds

NOISES = {"5% in the dynamics": (0.05, 0), "none": (0, 0), "5% in the measurement": (0, 0.05)}


def series_of(values, genes=None):
    """From (series, times, genes) values."""
    n_series, length, n_genes = values.shape
    frame = pd.DataFrame(values.reshape(-1, n_genes), columns=genes or map(str, range(n_genes)))
    frame["time"] = np.tile(np.arange(length), n_series)
    frame["series"] = np.repeat(np.arange(n_series), length)
    return grnopt.TimeSeries.from_frame(frame)


def metrics(found, truth):
    return grnopt.evaluate(found, truth, effective=True)


def measure(truth, seed, with_peer, misread=0):
    data = truth.simulate(31, 10, seed=seed, measurement_noise=misread)
    result = grnopt.infer(data)
    row = {"F1": metrics(result, truth).f1}
    row["tsallis F1"] = metrics(grnopt.infer(data, scorer="tsallis"), truth).f1
    edges, taken = best_fit(data) if with_peer else (None, None)
    if edges is not None:
        row |= {"F1 there": row["F1"], "BoolNet F1": metrics(edges, truth).f1, "BoolNet s": taken}
    return row


def accuracy(seed, networks, peer):
    """BoolNet is slow, so it runs on the first few networks; "F1 there" is grnopt's on those."""
    settings = [(noise, "er", degree) for noise in NOISES for degree in (2, 3)]
    settings += [("5% in the dynamics", *other) for other in (("ba", 2), ("ba", 3), ("er", 5))]
    rows = {}
    for noise, topology, degree in settings:
        flips, misread = NOISES[noise]
        for i in range(networks):
            truth = grnopt.random_network(100, degree, "agn", topology, flips, seed + i)
            rows[noise, topology, degree, i] = measure(truth, seed + i, i < peer, misread)
    show(pd.DataFrame(rows).T.groupby(level=[0, 1, 2], sort=False).mean())


def rated(truth, data):
    """F1, the sure edges and the true ones among them, and CPU seconds."""
    began = time.process_time()
    result = grnopt.infer(data)
    taken, sure = time.process_time() - began, result.ranking().query("probability >= 0.9")
    true = len(sure.merge(truth.edges, on=["regulator", "target"]))
    return {"F1": metrics(result, truth).f1, "sure": len(sure), "true": true, "seconds": taken}


def timing(seed, networks):
    """The worlds of `datasets.worlds` at 30 genes, and the first network of each at 100."""
    rows = {}
    for n_genes, count in ((30, networks), (100, 1)):
        for label, sample in worlds.WORLDS.items():
            for i in range(seed, seed + count):
                truth = worlds.canalizing(n_genes, rng := np.random.default_rng(i))
                rows[n_genes, label, i] = rated(truth, sample(truth, rng))
    show(pd.DataFrame(rows).T.groupby(level=[0, 1], sort=False).mean())


def asynchronous(data, seed, peer):
    """The published models, each gene updating about once between samples, at its own moments."""
    rows = {}
    for path in sorted((data / "models").glob("*.bnet")):
        truth = grnopt.read_network(path)
        series = worlds.WORLDS["asynchronous"](truth, np.random.default_rng(seed))
        rows[path.stem] = {"genes": len(truth.genes)} | rated(truth, series)
        if peer and (edges := best_fit(series)[0]) is not None:
            rows[path.stem]["BoolNet F1"] = metrics(edges, truth).f1
    table = pd.DataFrame(rows).T
    show(pd.concat([table, table.mean().to_frame("mean").T]))


def published(data, seed, peer):
    """The published models, with 5% noise in the dynamics; one data set each."""
    rows = {}
    for path in sorted((data / "models").glob("*.bnet")):
        truth = grnopt.read_network(path, noise=0.05)
        rows[path.stem] = {"genes": len(truth.genes)} | measure(truth, seed, peer > 0)
    table = pd.DataFrame(rows).T.drop(columns="F1 there", errors="ignore")
    show(pd.concat([table, table.mean().to_frame("mean").T]))


def calibration(seed, networks, plot):
    """Probabilities against the share of those edges that are true; 5% noise, degrees 2 and 3."""
    rankings = []
    for i in range(networks):
        truth = grnopt.random_network(100, 2 + i % 2, noise=0.05, seed=seed + i)
        acting = {
            (regulator, target)
            for target, rule in truth.rules.items()
            for regulator, acts in zip(rule.regulators, rule.acts, strict=True)
            if acts
        }
        ranking = grnopt.infer(truth.simulate(31, 10, seed=seed + i)).ranking()
        pairs = zip(ranking.regulator, ranking.target, strict=True)
        rankings.append(ranking.assign(true=[pair in acting for pair in pairs]))
    pooled = pd.concat(rankings)
    sure = pooled.probability >= 0.9
    print(f"Of the edges at 0.9 or more, {pooled.true[sure].mean():.1%} are true.")
    print(f"Of the true edges, {sure[pooled.true].mean():.1%} reach 0.9.")
    cuts = [0, 0.01, 0.1, 0.3, 0.5, 0.7, 0.9, 0.99, 1]
    bins = pooled.groupby(pd.cut(pooled.probability, cuts, include_lowest=True), observed=True)
    table = bins.agg(probability=("probability", "mean"), true=("true", "mean"), n=("true", "size"))
    show(table)
    if plot:
        draw(table, plot)


def draw(table, path):
    from matplotlib.figure import Figure

    figure = Figure((4.2, 4), layout="constrained")
    ax = figure.subplots()
    ax.plot([0, 1], [0, 1], color="0.7", linewidth=1, linestyle="--")
    error = 1.96 * np.sqrt(table.true * (1 - table.true) / table.n)
    ax.errorbar(table.probability, table.true, error, marker="o", markersize=4, capsize=2)
    ax.set(xlabel="Probability given to the edge", ylabel="Share that is true (95% interval)")
    ax.spines[["top", "right"]].set_visible(False)
    figure.savefig(path, dpi=130)


def null(seed, networks):
    """Edges between independent genes, self-loops aside; the aim is one for 20 genes at most."""
    rows = {}
    for label, switch, length, n_genes in [
        ("coin flips", 0.5, 10, 30),
        ("coin flips", 0.5, 300, 100),
        ("slow", 0.1, 10, 30),
        ("slow", 0.1, 30, 30),
        ("slow", 0.05, 300, 100),
    ]:
        counts = []
        for rng in map(np.random.default_rng, range(seed, seed + networks)):
            switches = rng.random((1, length, n_genes)) < switch
            values = (rng.integers(2, size=n_genes) + switches.cumsum(axis=1)) % 2
            edges = grnopt.infer(series_of(values)).edges
            counts.append(len(edges) if switch == 0.5 else sum(edges.regulator != edges.target))
        rows[label, n_genes, length] = {"mean": np.mean(counts), "most": max(counts)}
    show(pd.DataFrame(rows).T.rename_axis(["", "genes", "points"]))
    chosen = 0
    for i in range(seed, seed + networks):
        frame = grnopt.random_network(30, 2, noise=0.05, seed=i).simulate(31, 10, seed=i).to_frame()
        rng = np.random.default_rng(i)
        frame["noise"] = np.where(rng.random(310) < 0.9, np.nan, rng.integers(2, size=310))
        edges = grnopt.infer(grnopt.TimeSeries.from_frame(frame)).edges
        chosen += (edges.regulator == "noise").any()
    print(f"A noise gene, 90% missing, is a regulator in {chosen} of {networks} networks.\n")


def gaps(seed):
    """Average precision with gaps modelled and dropped; 5% noise, degree 2.5, 5 networks a cell."""
    rows = {}
    for n_genes in (10, 30, 100):
        for missing in (0.3, 0.5, 0.8):
            for i in range(seed, seed + 5):
                truth = grnopt.random_network(n_genes, 2.5, noise=0.05, seed=i)
                data = truth.simulate(31, 10, missing, i)
                values = data.values.reshape(10, 31, n_genes)
                steps = np.stack([values[:, :-1], values[:, 1:]], axis=2).reshape(-1, 2, n_genes)
                adjacent = series_of(steps[~np.isnan(steps).any(axis=(1, 2))], data.genes)
                rows[n_genes, missing, i] = {
                    "modelled": metrics(grnopt.infer(data), truth).average_precision,
                    "dropped": metrics(grnopt.infer(adjacent), truth).average_precision,
                }
    show(pd.DataFrame(rows).T.groupby(level=[0, 1]).mean().rename_axis(["genes", "missing"]))


def alternate(seed):
    """Only every second step observed, and no prior; 5% noise, degree 2, 10 networks a row."""
    rows = {}
    for n_genes in (5, 10, 20):
        for i in range(seed, seed + 10):
            truth = grnopt.random_network(n_genes, 2, noise=0.05, seed=i)
            values = truth.simulate(31, 10, seed=i).values.reshape(10, 31, n_genes).copy()
            values[:, 1::2] = np.nan
            rows[n_genes, i] = rated(truth, series_of(values, truth.genes))
    show(pd.DataFrame(rows).T.groupby(level=0).mean().rename_axis("genes"))


if __name__ == "__main__":
    parts = accuracy, timing, published, asynchronous, calibration, null, gaps, alternate
    run_parts(__doc__, *parts, data=None, seed=1000, networks=20, peer=1, plot="")
