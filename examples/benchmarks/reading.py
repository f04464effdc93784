"""`read_series` against a bare `pandas.read_csv` on a whole-genome table, in CPU seconds."""

import argparse
import csv
import tempfile
from collections.abc import Iterator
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
    yield "time in rows", table.T, {}, {}
    yield "long form", table.stack().rename("value").to_frame(), {}, {}
    yield "long form, 17 digits", exact.stack().rename("value").to_frame(), {}, {}
    yield "with a sample sheet", table.add_prefix("S"), {}, {}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--genes", type=int, default=20_000)
    parser.add_argument("--samples", type=int, default=200)
    parser.add_argument("--repeats", type=int, default=3)
    args = parser.parse_args()

    print(f"{args.genes:,} genes x {args.samples} samples")
    print(f"{'file':28}{'MB':>6}{'pandas':>8}{'grnopt':>8}{'ratio':>7}")
    with tempfile.TemporaryDirectory() as folder:
        path, sheet = Path(folder) / "table.csv", Path(folder) / "samples.csv"
        rows = (f"S{k},c{k % 10},{k // 20}\n" for k in range(args.samples))
        sheet.write_text("sample,condition,time\n" + "".join(rows))
        for label, table, writing, reading in files(args.genes, args.samples):
            table.to_csv(path, **writing)
            read = partial(grnopt.read_series, path, samples=sheet if "sheet" in label else None)
            assert read().values.shape == (args.samples, args.genes)
            bare = seconds(partial(pd.read_csv, path, **reading), repeat=args.repeats)
            ours = seconds(read, repeat=args.repeats)
            size = path.stat().st_size / 1e6
            print(f"{label:28}{size:6.0f}{bare:8.2f}{ours:8.2f}{ours / bare:7.1f}")


if __name__ == "__main__":
    main()
