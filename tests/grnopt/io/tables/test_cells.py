"""Cutting text into cells, against the standard library's writer."""

import csv
import io

import numpy as np
import pytest

from grnopt.io.tables import cells
from grnopt.io.tables.table import read_table

TEXTS = ["", "", "a", "1.5", "x,y", ",", 'say "so"', "é;ß", "\ufeffb"]


@pytest.mark.parametrize("block", [1, 40, 10**6])
@pytest.mark.parametrize("seed", range(5))
def test_ragged_rows_come_back_whatever_the_size_of_a_block(seed, block, tmp_path, monkeypatch):
    rng, text = np.random.default_rng(seed), io.StringIO()
    rows = [["first"], *(rng.choice(TEXTS, rng.integers(6)).tolist() for _ in range(60))]
    csv.writer(text).writerows(rows)
    (path := tmp_path / "table.csv").write_bytes(
        text.getvalue()[: -2 if seed % 2 else None].encode()
    )
    monkeypatch.setattr(cells, "_BYTES_AT_ONCE", block)
    table = read_table(path, separator=",", encoding="utf-8")

    filled = {i + 1: row for i, row in enumerate(rows) if any(row)}
    assert table.places.tolist() == list(filled)
    assert table.widths.tolist() == list(map(len, filled.values()))
    assert table.quoted.tolist() == [bool({*row[0]} & {*',"'}) for row in filled.values()]
    assert table.rows() == [row[: np.flatnonzero(row)[-1] + 1] for row in filled.values()]


@pytest.mark.parametrize("block", [1, 10**6])
@pytest.mark.parametrize(
    ("text", "separator"),
    [
        ('"a b",c\n"d\ne",f', ","),
        (' "a b" ,c\n  "d e",f\n', ","),
        (' "a b" c\n"d e" f', " "),
        ('"a b" c\n"d e" f ', " "),
        ('"a b"\t\tc\r"d\re"  f\r', " "),
    ],
)
def test_padding_and_quotes_at_either_end_of_a_block(text, separator, block, tmp_path, monkeypatch):
    (path := tmp_path / "table.txt").write_bytes(text.encode())
    monkeypatch.setattr(cells, "_BYTES_AT_ONCE", block)
    table = read_table(path, separator=separator)

    assert table.rows() == [["a b", "c"], ["d e", "f"]]
    assert table.widths.tolist() == [2, 2]
