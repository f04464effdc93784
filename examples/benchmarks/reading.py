"""The readers against a bare `pandas.read_csv` on whole genomes, in CPU and wall seconds."""

import argparse
import csv
import tempfile
import time
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from measuring import seconds

import grnopt

Options = dict[str, Any]


def files(genes: int, samples: int) -> Iterator[tuple[str, pd.DataFrame, Options, Options]]:
    """A label, a table, how to write it, and what pandas must be told to read it."""
    rng = np.random.default_rng(0)
    names = pd.Index([f"G{i}" for i in range(genes)], name="gene")
    exact = pd.DataFrame(rng.lognormal(size=(genes, samples)), names).rename_axis(columns="time")
    table = exact.round(4)
    gappy = table.mask(rng.random(table.shape) < 0.1)
    european = {"sep": ";", "decimal": ","}
    yield "genes in rows", table, {}, {}
    yield "genes in rows, 17 digits", exact, {}, {}
    yield "genes in rows, counts", (table * 20).astype(int), {}, {}
    yield "genes in rows, 10% empty", gappy, {}, {}
    yield "genes in rows, 10% NA", gappy, {"na_rep": "NA"}, {}
    yield "quoted names", table, {"quoting": csv.QUOTE_NONNUMERIC}, {}
    yield "semicolons, decimal commas", table, european, european
    yield "thousands marks", (table * 1000).map("{:,.1f}".format), {}, {"thousands": ","}
    yield "time in rows", table.T, {}, {}
    yield "long form", table.stack().rename("value").to_frame(), {}, {}
    yield "long form, 17 digits", exact.stack().rename("value").to_frame(), {}, {}
    melted = exact.melt(ignore_index=False)
    yield "long form, 17 digits, by time", melted, {}, {}
    excel = {"encoding": "utf-8-sig", "lineterminator": "\r\n"}
    yield "long form, BOM and CRLF", table.melt(ignore_index=False), excel, {}
    yield "long form, decimal commas", table.melt(ignore_index=False), european, european
    twice = table.rename(columns=lambda time: time // 2).melt(ignore_index=False)
    yield "long form, bare replicates", twice, {}, {}
    yield "with a sample sheet", table.add_prefix("S"), {}, {}


def edge_files(genes: int, edges: int) -> Iterator[tuple[str, pd.DataFrame, Callable[..., Any]]]:
    """A label, a table of distinct edges, and its reader."""
    rng = np.random.default_rng(0)
    names = np.array([f"G{i}" for i in range(genes)])
    regulators, targets = np.divmod(rng.choice(genes // 20 * genes, edges, replace=False), genes)
    pairs = pd.DataFrame({"regulator": names[regulators], "target": names[targets]})
    yield "gold standard", pairs.assign(sign=rng.choice(["+", "-"], edges)), grnopt.read_edges
    yield "ranking", pairs.assign(weight=rng.random(edges)), grnopt.read_ranking


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--genes", type=int, default=20_000)
    parser.add_argument("--samples", type=int, default=200)
    parser.add_argument("--edges", type=int, default=1_000_000)
    parser.add_argument("--repeats", type=int, default=3)
    args = parser.parse_args()

    def compare(label: str, read: Callable[[], Any], reading: Options) -> None:
        print(f"{label:30}{path.stat().st_size / 1e6:6.0f}", end="")
        for timer in (time.process_time, time.perf_counter):
            bare = seconds(partial(pd.read_csv, path, **reading), repeat=args.repeats, timer=timer)
            ours = seconds(read, repeat=args.repeats, timer=timer)
            print(f"{bare:8.2f}{ours:8.2f}{ours / bare:7.1f}", end="")
        print(flush=True)

    print(f"{args.genes:,} genes x {args.samples} samples; {args.edges:,} edges; CPU, then wall")
    print(f"{'file':30}{'MB':>6}" + f"{'pandas':>8}{'grnopt':>8}{'ratio':>7}" * 2)
    with tempfile.TemporaryDirectory() as folder:
        path, sheet = Path(folder) / "table.csv", Path(folder) / "samples.csv"
        rows = (f"S{k},c{k % 10},{k // 20}\n" for k in range(args.samples))
        sheet.write_text("sample,condition,time\n" + "".join(rows))
        for label, table, writing, reading in files(args.genes, args.samples):
            table.to_csv(path, **writing)
            read = partial(grnopt.read_series, path, samples=sheet if "sheet" in label else None)
            assert read().values.shape == (args.samples, args.genes)
            compare(label, read, reading)
        for label, table, reader in edge_files(args.genes, args.edges):
            table.to_csv(path, index=False)
            assert len(reader(path)) == args.edges
            compare(label, partial(reader, path), {})


if __name__ == "__main__":
    main()
