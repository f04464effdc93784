"""What the benchmarks share: a stopwatch, BoolNet, and their command line."""

import argparse
import inspect
import io
import resource
import shutil
import subprocess
import tempfile
import time
import timeit
import warnings
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from multiprocessing import get_context
from pathlib import Path

import pandas as pd

import grnopt

BEST_FIT = """
table <- read.csv("{path}", check.names = FALSE)
series <- lapply(split(table[, -(1:2)], table$series), function(rows) t(as.matrix(rows)))
taken <- system.time(found <- reconstructNetwork(series, method = "bestfit", maxK = 3))
cat(sum(taken[1:2]), "\\nregulator,target\\n")
for (i in seq_along(found$genes))
    for (j in found$interactions[[i]][[1]]$input)
        if (j > 0) cat(found$genes[j], ",", found$genes[i], "\\n", sep = "")
"""


def seconds(call, number=1, repeat=3, timer=time.process_time):
    """The best of a few timings; by default of CPU time, which other work disturbs less."""
    return min(timeit.repeat(call, timer=timer, number=number, repeat=repeat)) / number


def boolnet(program):
    """What the R program prints; None without R or BoolNet, or if it fails."""
    if not shutil.which("Rscript"):
        return None
    program = f"suppressMessages(library(BoolNet))\n{program}"
    run = subprocess.run(["Rscript", "-"], input=program, capture_output=True, text=True)
    return None if run.returncode else run.stdout


def best_fit(data):
    """BoolNet's Best-Fit with up to 3 regulators: its first solution, and its CPU seconds."""
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / "series.csv"
        data.to_frame().to_csv(path, index=False)
        printed = boolnet(BEST_FIT.format(path=path))
    if printed is None:
        return None, float("nan")
    taken, _, edges = printed.partition("\n")
    return pd.read_csv(io.StringIO(edges), dtype=str), float(taken)


def show(table):
    print(table.round(3).to_string(), end="\n\n", flush=True)


def alone(make, n_jobs):
    """Wall seconds, and peak MB over this process and its workers."""
    from joblib.externals.loky import get_reusable_executor

    data, truth, options = make()
    grnopt.infer(data.select(data.genes[:30]), scorer=options.get("scorer"))
    result = grnopt.infer(data, **options, n_jobs=n_jobs, progress=False)
    get_reusable_executor().shutdown()  # workers are accounted for once they have ended
    own, workers = map(resource.getrusage, (resource.RUSAGE_SELF, resource.RUSAGE_CHILDREN))
    return {
        "seconds": result.seconds,
        "MB": (own.ru_maxrss + n_jobs * workers.ru_maxrss) // 1024,
        "average precision": grnopt.evaluate(result, truth).average_precision,
    }


def show_alone(make, runs, names, seed):
    """Each run, whose last item is its n_jobs, in a new process."""
    rows = {}
    for run in runs:
        with ProcessPoolExecutor(1, get_context("spawn")) as pool:
            rows[run] = pool.submit(alone, partial(make, *run[:-1], seed), run[-1]).result()
    show(pd.DataFrame(rows).T.rename_axis([*names, "n_jobs"]))


def run_parts(description, *parts, **defaults):
    """Run the parts that the command line names, or all. Each takes the options that it names."""
    by_name = {part.__name__: part for part in parts}
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("parts", nargs="*", help=f"any of {', '.join(by_name)}; by default all")
    for name, value in defaults.items():
        kind = Path if value is None else type(value)
        parser.add_argument(f"--{name}", type=kind, default=value, help="default: %(default)s")
    given = vars(parser.parse_args())
    if unknown := set(given["parts"]) - by_name.keys():
        parser.error(f"no such part: {', '.join(sorted(unknown))}")
    warnings.simplefilter("ignore", grnopt.GrnoptWarning)
    for name in given["parts"] or by_name:
        part = by_name[name]
        options = {option: given[option] for option in inspect.signature(part).parameters}
        if None in options.values():
            print(f"## {name}: skipped without --data\n")
        else:
            print(f"## {name}", inspect.getdoc(part) or "", sep="\n", flush=True)
            part(**options)
