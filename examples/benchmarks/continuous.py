"""Accuracy, time and memory of the gaussian scorer, with every setting at its default.

Accuracy is the average precision of the ranking, self-edges left out. Chance is the share of
pairs that are edges, and the baseline ranks pairs by the size of their correlation at one lag.
"""

import time

import numpy as np
import pandas as pd
from measuring import run_parts, show

import grnopt
from grnopt.datasets import edgeless, kinetics

JOBS = 2


def measure(data, truth):
    """One run's figures."""
    truth = truth[truth.regulator != truth.target].drop_duplicates(["regulator", "target"])
    began = time.perf_counter()
    result = grnopt.infer(data, n_jobs=JOBS)
    seconds = time.perf_counter() - began
    ours = grnopt.evaluate(result, truth, self_edges=False)
    rival = grnopt.baselines.lagged_correlation(data)
    baseline = grnopt.evaluate(rival, truth, self_edges=False, genes=data.genes)
    n = len(data.genes)
    return {
        "chance": len(truth) / (n * (n - 1)),
        "correlation": baseline.average_precision,
        "gaussian": ours.average_precision,
        **ours[["precision", "recall", "sign_accuracy"]],
        "seconds": seconds,
        "found": result.settings["estimates"].get("stimulus"),
    }


def dream(data):
    """DREAM4, time series only. Networks 1 to 3 served to choose the model; 4 and 5 did not."""
    runs = {}
    for size in (10, 100):
        for k in range(1, 6):
            stem = data / "dream4" / f"size{size}" / f"insilico_size{size}_{k}"
            truth = grnopt.read_edges(f"{stem}_goldstandard_signed.tsv")
            for label, window in (("given", (0, 500)), ("not given", None)):
                series = grnopt.read_series(f"{stem}_timeseries.tsv", stimulus=window)
                runs[size, label, k] = measure(series, truth)
    table = pd.DataFrame(runs.values(), pd.MultiIndex.from_tuples(runs)).sort_index()
    show(table.rename_axis(["genes", "window", "network"]))
    for label, networks in (("1 to 3", [1, 2, 3]), ("4 and 5", [4, 5]), ("1 to 5", range(1, 6))):
        print(f"Mean of networks {label}")
        some = table[table.index.isin(networks, level=2)]
        show(some.groupby(level=[0, 1]).mean(numeric_only=True))


def irma(folder):
    def read(name, step):
        values = np.loadtxt(folder / "irma" / "plain" / f"switch-{name}.txt", skiprows=3)
        frame = pd.DataFrame(values, columns=["CBF1", "GAL4", "SWI5", "GAL80", "ASH1"])
        return frame.assign(time=step * np.arange(len(frame)), series=name)

    on, off = read("on", 20), read("off", 10)
    truth = grnopt.read_edges(folder / "irma" / "refNetwork.csv")
    for label, frame in (("switch-on", on), ("switch-off", off), ("both", pd.concat([on, off]))):
        yield f"IRMA, {label}", grnopt.TimeSeries.from_frame(frame), truth


def sos(folder):
    files = sorted((folder / "sos").glob("Exp?.txt"))
    truth = grnopt.read_edges(folder / "sos" / "sos_goldstandard.tsv").assign(sign=np.nan)
    for file in files:
        yield f"SOS, {file.stem}", grnopt.read_series(file), truth
    yield "SOS, all four", grnopt.read_series(files), truth


def beeline(folder):
    folder = folder / "beeline" / "GSD"
    cells = pd.read_csv(folder / "ExpressionData.csv", index_col=0).T
    pseudotime = pd.read_csv(folder / "PseudoTime.csv", index_col=0)
    truth = grnopt.read_edges(folder / "refNetwork.csv")
    for label, bins in (("50 bins", 50), ("each cell", None)):
        branches = []
        for branch, times in pseudotime.items():
            times = pd.cut(times, bins, labels=False) if bins else times
            means = cells.groupby(times.rename("time")).mean()
            branches.append(means.reset_index().assign(series=branch))
        yield f"BEELINE GSD, {label}", grnopt.TimeSeries.from_frame(pd.concat(branches)), truth


def real(data):
    """Measured series, and BEELINE's simulated cells in pseudotime."""
    cases = (case for read in (irma, sos, beeline) for case in read(data))
    runs = {label: measure(series, truth) for label, series, truth in cases}
    show(pd.DataFrame(runs.values(), runs))


def simulated():
    """30 genes and 8 series; the mean over seeds 100 to 104."""
    runs = {
        label: pd.DataFrame(measure(*simulate(30, seed)) for seed in range(100, 105))
        for label, simulate in kinetics.SIMULATORS.items()
    }
    show(pd.concat(runs).drop(columns="found").groupby(level=0, sort=False).mean())


def null():
    """Edges between 50 independent genes in 5 series of 20 points; seeds 100 to 109."""
    kinds = {
        "white": {"memory": 0.0},
        "AR(1), 0.5": {"memory": 0.5},
        "AR(1), 0.9": {"memory": 0.9},
        "AR(1), 0.9, measured with error": {"memory": 0.9, "error": 0.5},
        "random walk": {"memory": 1.0},
        "smooth: AR(1), 0.7, twice": {"memory": 0.7, "order": 2},
    }
    counts = {label: [] for label in kinds}
    for label, options in kinds.items():
        for seed in range(100, 110):
            edges = grnopt.infer(edgeless.unrelated(50, seed, **options), n_jobs=JOBS).edges
            counts[label].append((edges.regulator != edges.target).sum())
    show(pd.DataFrame(counts).agg(["mean", "max"]).T)


if __name__ == "__main__":
    grnopt.infer(kinetics.discrete(15, 0)[0])  # compiles the kernels
    run_parts(__doc__, dream, real, simulated, null, data=None)
