"""Wall seconds of the command line, from the start of a process to its end."""

import os
import subprocess
import sys
import tempfile
import time
from contextlib import chdir, contextmanager
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd
from genome import hidden
from measuring import run_parts, seconds, show
from speed import simulated

from grnopt.datasets import kinetics


@contextmanager
def in_scratch():
    with tempfile.TemporaryDirectory() as folder, chdir(folder):
        yield


def timed(command, repeat=1, **variables):
    # An installed package has its byte code, even where Python may not write any.
    variables |= {"PYTHONDONTWRITEBYTECODE": "", "PYTHONPYCACHEPREFIX": str(Path.cwd())}
    words, environment = [sys.executable, "-m", "grnopt", *command.split()], os.environ | variables
    run = partial(subprocess.run, words, env=environment, capture_output=True, check=True)
    return seconds(run, repeat=repeat, timer=time.perf_counter)


@in_scratch()
def small(seed):
    """`infer` on 10 genes. First use starts from an empty cache of kernels."""
    simulated(10, seed).write("Boolean.csv")
    simulated(10, seed, missing=0.3).write("gaps.csv")
    frame = simulated(10, seed).to_frame()
    frame.iloc[:, 2:] += np.random.default_rng(seed).normal(0, 0.2, (len(frame), 10))
    frame.to_csv("continuous.csv", index=False)
    print(", ".join(f"{c}: {timed(c, 3):.2f}" for c in ("--help", "plugins", "simulate")))
    timed("infer Boolean.csv")  # writes the byte code
    rows = {}
    for kind in ("Boolean", "gaps", "continuous"):
        run = partial(timed, f"infer {kind}.csv", NUMBA_CACHE_DIR=str(Path.cwd() / kind))
        rows[kind] = {"first use": run(), "warm": run(repeat=5)}
    show(pd.DataFrame(rows).T)


@in_scratch()
def answers(seed):
    """Every command on 100 and 1,000 genes. The run on 30 genes only compiles the kernels."""
    commands = (
        "infer series.csv --output result.json",
        "predict result.json --times 1 2 --clamp G1=0",
        "effects result.json --clamp G1=0",
        "suggest result.json",
        "report result.json series.csv",
        "check result.json series.csv",
    )
    rows = {}
    for n_genes in (30, 100, 1000):
        for kind, data in (
            ("Boolean", simulated(n_genes, seed)),
            ("continuous", kinetics.hill(n_genes, seed, kinetics.counts)[0]),
        ):
            data.write("series.csv")
            rows[n_genes, kind] = {command.split()[0]: timed(command) for command in commands}
    show(pd.DataFrame(rows).T.drop(30))


@in_scratch()
def genome(seed):
    """From a matrix of 20,000 genes x 100 samples, its sheet, 1,500 regulators and half of the
    edges, to a saved result, a ranking and a report."""
    data, truth = hidden(20_000, 1500, 5, seed)
    pd.DataFrame(data.values.T, pd.Index(data.genes, name="gene")).add_prefix("S").to_csv("all.csv")
    data.to_sheet().assign(sample=lambda sheet: "S" + sheet["sample"].astype(str)).to_csv(
        "samples.csv", index=False
    )
    Path("regulators.txt").write_text("\n".join(data.genes[:1500]))
    truth.sample(frac=0.5, random_state=0).to_csv("known.csv", index=False)
    inputs = "all.csv --samples samples.csv --regulators regulators.txt --prior known.csv"
    outputs = "--output result.json --output report.html --ranking ranking.csv"
    print(f"{timed(f'infer {inputs} {outputs} --n-jobs 2'):.0f}\n")


if __name__ == "__main__":
    run_parts(__doc__, small, answers, genome, seed=20_000)
