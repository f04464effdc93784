"""Random tables, saved in random ways, must come back exactly."""

import csv
import io

import numpy as np
import pandas as pd
import pytest

import grnopt

NAMES = ["NA", "nan", "7157", "MF(ALPHA)1", "ARG5,6", "HLA-A", "TGFβ", "p53", "CycD", "G10", "T"]
NAMES += ["None", "RPS17A  RPS17B", "lexA", "C'3", "a;b", "run", "Rb", "E2F", "YDL157C"]
TITLES = ["", "", "Yeast time course\n", "Run 3, corrected; see notes\n\n", "# made by a script\n"]


def pick(rng, options):
    return options[rng.integers(len(options))]


def save(rng, path, rows, separator):
    quoting = pick(rng, [csv.QUOTE_MINIMAL, csv.QUOTE_MINIMAL, csv.QUOTE_ALL])
    if quoting == csv.QUOTE_MINIMAL and rng.random() < 0.2 and separator != " ":
        rows = [[c if separator in c else f" {c}" for c in row] for row in rows]
    if rng.random() < 0.2 and separator != " ":
        rows = [[*row, ""] for row in rows]
    if rng.random() < 0.2:
        rows.insert(rng.integers(1, len(rows)), [])
    text = io.StringIO()
    csv.writer(text, delimiter=separator, quoting=quoting, lineterminator="\n").writerows(rows)
    content = (pick(rng, TITLES) + text.getvalue()).replace("\n", pick(rng, ["\n", "\r\n", "\r"]))
    path.write_bytes(content.encode(pick(rng, ["utf-8", "utf-8-sig", "utf-16"])))


def series_case(seed, path):
    rng = np.random.default_rng(seed)
    separator = pick(rng, [",", ",", ";", ";", "\t", "\t", " "])
    genes = rng.choice(NAMES, rng.integers(2, 9), replace=False).tolist()
    length, n_series = rng.integers(3, 12), rng.integers(1, 4)
    times = np.tile(np.arange(length) * pick(rng, [1, 10, 0.5]), n_series)
    values = rng.normal(1, 2, (len(times), len(genes))).round(pick(rng, [1, 2, 4, 17]))
    values = (values > 1).astype(float) if rng.random() < 0.3 else values
    values[rng.random(values.shape) < pick(rng, [0, 0.15])] = np.nan
    mark = pick(rng, [".", ","]) if separator in ";\t" else "."
    gap = pick(rng, ["NA", "NaN", "n/a", "#N/A", "null", "-"] + [""] * 4 * (separator != " "))
    unit = pick(rng, ["", "", "h"] + [" min"] * (separator != " "))

    def cell(value):
        return gap if np.isnan(value) else repr(float(value)).removesuffix(".0").replace(".", mark)

    stamps, cells = [cell(t) + unit for t in times], [list(map(cell, row)) for row in values]
    labels = (np.arange(len(times)) // length + 1).astype(str).tolist()
    layout, time = pick(rng, ["wide", "labelled", "rows", "long"]), pick(rng, ["time", "Time"])
    if layout == "wide":
        rows = [[time, *genes]] + [[t, *row] for t, row in zip(stamps, cells, strict=True)]
    elif layout == "labelled":
        rows = [[t, s, *row] for t, s, row in zip(stamps, labels, cells, strict=True)]
        rows = [[time, "Replicate", *genes]] + [rows[i] for i in rng.permutation(len(rows))]
    elif layout == "rows":
        corner = pick(rng, ["gene", "Gene_ID", time] + [""] * (separator != " "))
        rows = [[corner, *stamps]] + [[g, *(row[j] for row in cells)] for j, g in enumerate(genes)]
    else:
        rows = [["series", "gene", time, "value"]]
        for s, t, row in zip(labels, stamps, cells, strict=True):
            rows += [[s, g, t, value] for g, value in zip(genes, row, strict=True)]
    save(rng, path, rows, separator)
    frame = pd.DataFrame(values, columns=genes).assign(time=times, series=list(map(int, labels)))
    return grnopt.TimeSeries.from_frame(frame)


def edges_case(seed, path):
    rng = np.random.default_rng(seed)
    pairs = sorted({tuple(rng.choice(NAMES, 2).tolist()) for _ in range(rng.integers(2, 15))})
    signs = rng.choice([1, -1], len(pairs))
    signs[0] = -1
    words = pick(rng, [("+", "-"), ("1", "-1"), ("Activation", "Repression")])
    rows = [[*pair, words[int(sign < 0)]] for pair, sign in zip(pairs, signs, strict=True)]
    headers = ["regulator target sign", "Source Target Weight", "Gene1 Gene2 Type", "TF TARGET mor"]
    separator = pick(rng, [",", ";", "\t", " "])
    header = pick(rng, headers + [""] * (separator != " ")).split()
    save(rng, path, [header] * bool(header) + rows, separator)
    return [[*pair, sign] for pair, sign in zip(pairs, signs.tolist(), strict=True)]


@pytest.mark.parametrize("seed", range(120))
def test_series(seed, tmp_path):
    expected = series_case(seed, tmp_path / "data.txt")
    found = grnopt.read_series(tmp_path / "data.txt")
    assert found.select_series(expected.names) == expected


@pytest.mark.parametrize("seed", range(50))
def test_edges(seed, tmp_path):
    expected = edges_case(seed, tmp_path / "edges.txt")
    assert grnopt.read_edges(tmp_path / "edges.txt").to_numpy().tolist() == expected
