"""Cutting text into cells, against the standard library's writer."""

import csv
import io

import numpy as np
import pytest

from grnopt import GrnoptError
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


@pytest.mark.parametrize("widest", [0, 500])
@pytest.mark.parametrize("ending", ["\n", "\r\n", "\r"])
@pytest.mark.parametrize("seed", range(4))
def test_long_tables_whether_cut_by_rows_or_by_columns(seed, ending, widest, tmp_path, monkeypatch):
    """The first block has a title, the second an empty row, and the others are even."""
    rng, text = np.random.default_rng(seed), io.StringIO()
    rows = [["", "x", *row] for row in rng.choice(TEXTS, (3000, 3)).tolist()]
    rows[0], rows[700], rows[2000] = ["Title"], [], ["Note", "", "", "", ""]
    csv.writer(text, lineterminator=ending).writerows(rows)
    (path := tmp_path / "table.csv").write_bytes(text.getvalue().encode())
    monkeypatch.setattr(cells, "_BYTES_AT_ONCE", 8000)
    monkeypatch.setattr(cells, "_MOST_COLUMNS", widest)
    table = read_table(path, separator=",", encoding="utf-8")
    assert any(stride > 1 for _, stride in table.blocks) == bool(widest)

    def padded(rows):
        return [(row + [""] * 6)[:6] for row in rows if row]

    assert table.grid(range(6)).tolist() == padded(rows)
    assert table.grid([4, 1]).tolist() == [[row[4], row[1]] for row in padded(rows)]
    assert table.rows() == [row[: np.flatnonzero(row)[-1] + 1] for row in rows if row]
    assert np.flatnonzero(table.starting("No")).tolist() == [1999]
    moved = padded(row[1:] if row[:1] == [""] else row for row in rows)
    codes, texts = table.without_margin().coded(0)
    assert [texts[code] for code in codes] == [row[0] for row in moved]
    assert table.without_margin().column(3) == [row[3] for row in moved]


@pytest.mark.parametrize("block", [1, 10**6])
@pytest.mark.parametrize("text", ['a,b\nc,"d', 'a,b\nc,"d\n', 'a,b\r\n"c,d\r\ne,f\r\n'])
def test_an_open_quote_is_named(text, block, tmp_path, monkeypatch):
    (path := tmp_path / "table.csv").write_bytes(text.encode())
    monkeypatch.setattr(cells, "_BYTES_AT_ONCE", block)
    with pytest.raises(GrnoptError, match="row 2: a quotation mark is never closed"):
        read_table(path, separator=",")
