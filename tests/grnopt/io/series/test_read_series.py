import csv
import gzip
from datetime import datetime

import numpy as np
import openpyxl
import pandas as pd
import pytest
from numpy import nan
from numpy.testing import assert_array_equal

from grnopt import GrnoptError, GrnoptWarning, read_series

pytestmark = pytest.mark.filterwarnings("error")

CLEAN = "time,A,B|0,0.5,1|10,1.5,|20,2.5,3"
TWO = "series,time,A,B|1,0,1,2|1,10,3,4|2,0,5,6|2,10,7,8"


@pytest.mark.parametrize(
    "text",
    [
        "TIME ; A ; B|0 ; 0,5 ; 1|10;1,5;NA|;;|20;2,5;3",
        "sep=;|time;A;B|0;0,5;1|10;1,5;|20;2,5;3",
        'time,A,B|0,"0,5",1|10,"1,5",n.d.|20,"2,5",3',
        "Strain 7, 30 °C,,||Time (min),A,B|20,2.5,3|0,0.5,1|10,1.5,#N/A",
        "Version,2|time,A,B|0,0.5,1|10,1.5,|20,2.5,3||Source: the lab",
        '"A title|on two lines"|time,A,B|0,.5,1|10,1.5,|20,25e-1,+3',
        "time,A,B|min,a.u.,a.u.|0,0.5,1|10,1.5,|20,2.5,3",
        "time,A,B|0,0.5,1|# a remark, with a comma|10,1.5,|20,2.5,3",
        "# time A B|0 0.5 1|10 1.5 nan|20 2.5 3",
        "  t    A   B|  0  0.5   1| 10  1.5  NA| 20  2.5   3",
        ",,time,A,B|,,0,0.5,1|,,10,1.5,|,,20,2.5,3",
        ",A,B|0,0.5,1|10,1.5,|20,2.5,3",
        ",time,A,B|0,0,0.5,1|1,10,1.5,|2,20,2.5,3",
        '"time" "A" "B"|"1" 0 0.5 1|"2" 10 1.5 NA|"3" 20 2.5 3',
        "A,B,time|0.5,1,0|1.5,,10|2.5,3,20",
        "sample,time,A,B,notes|s1,0,0.5,1,|s2,10,1.5,,lost one|s3,20,2.5,3,",
        "time,A,B|0h,0.5,1|10 min,1.5,|0:20,2.5,3",
        "time,A,B|t0,0.5,1|T10,1.5,|t=20,2.5,3",
        "```|time,A,B|0,0.5,1|10,1.5,|20,2.5,3|```",
        "gene,0,10,20|A,0.5,1.5,2.5|B,1,,3",
        ",20,0,10|A,2.5,0.5,1.5|B,3,1,",
        "0\t10\t20|A\t0.5\t1.5\t2.5|B\t1\tNA\t3",
        "ORF name,description,0 min,10 min,20 min|A,a kinase,0.5,1.5,2.5|B,,1,,3",
        "gene,WT_0min,WT_10min,WT_20min|A,0.5,1.5,2.5|B,1,,3",
        "gene,x,y,z|time,0,10,20|A,0.5,1.5,2.5|B,1,,3",
        "gene,time,value|A,0,0.5|A,10,1.5|A,20,2.5|B,0,1|B,20,3",
        "Time;Symbol;log2FC|0;A;0,5|0;B;1|10;A;1,5|10;B;NA|20;A;2,5|20;B;3",
    ],
)
def test_reads_as_the_clean_file(file, text):
    data = read_series(file(text))
    assert (data.genes, data.step, data.names) == (("A", "B"), 10, (1,))
    assert_array_equal(data.times, [0, 10, 20])
    assert_array_equal(data.values, [[0.5, 1], [1.5, nan], [2.5, 3]])


@pytest.mark.parametrize(
    "text",
    [
        '"Time"\t"A"\t"B"||0\t1\t2|10\t3\t4||0\t5\t6|10\t7\t8',
        "time,A,B|0,1,2|10,3,4|0,5,6|10,7,8",
        "time,A,B|0,1,2|10,3,4|time,A,B|0,5,6|10,7,8",
        "time,A,B|0,1,2|0,5,6|10,3,4|10,7,8",
        "time,A,Replicate,B|10,3,1,4|0,5,2,6|0,1,1,2|10,7,2,8",
        "experiment,time,A,B|1,0,1,2|,10,3,4|2,0,5,6|,10,7,8",
        "gene,0,10,0,10|A,1,3,5,7|B,2,4,6,8",
        "gene,0,0,10,10|A,1,5,3,7|B,2,6,4,8",
        "gene,0h_1,0h_2,10h_1,10h_2|A,1,5,3,7|B,2,6,4,8",
        "series,1,2,2,1|time,0,0,10,10|A,1,5,7,3|B,2,6,8,4",
        "tank,1,1,2,2|time,0,10,0,10|gene,,,,|A,1,3,5,7|B,2,4,6,8",
        "time,0,0,10,10|rep,1,2,2,1|A,1,5,7,3|B,2,6,8,4",
        "gene,replicate,0,10|A,1,1,3|B,1,2,4|A,2,5,7|B,2,6,8",
        "gene,time,value|A,0,1|A,10,3|A,0,5|A,10,7|B,0,2|B,0,6|B,10,4|B,10,8",
    ],
)
def test_finds_the_series(file, text):
    assert read_series(file(text)) == read_series(file(TWO, "two.csv"))


def test_a_series_may_start_late_after_an_empty_row(file):
    data = read_series(file("time,A|0,1|1,2|2,3||1,4|2,5"))
    assert data.bounds.tolist() == [0, 3, 5]


def test_times_may_stand_unnamed_under_the_labels(file):
    data = read_series(file("gene,wt,wt,ko,ko|,0,2,0,2|A,1,2,3,4"))
    assert (data.genes, data.names, data.times.tolist()) == (("A",), ("wt", "ko"), [0, 2, 0, 2])


def test_two_label_columns_are_joined(file):
    data = read_series(file("condition,rep,time,A|wt,1,0,1|wt,2,0,2|ko,1,0,3|wt,1,1,4"))
    assert data.names == ("wt_1", "wt_2", "ko_1")


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-32"])
def test_names_stay_literal(file, encoding):
    genes = ("NA", "nan", "7157", "MF(ALPHA)1", "ARG5,6", "HLA-A", "TGFβ", "007", "#1", "1e5")
    rows = "|".join(f"{gene}\t1\t2" for gene in genes)
    assert read_series(file(f"gene\t0\t1|{rows}", encoding=encoding)).genes == genes
    across, ones = "\t".join(genes), "\t1" * len(genes)
    assert read_series(file(f"time\t{across}|0{ones}|1{ones}", encoding=encoding)).genes == genes


def test_a_last_gene_without_values_is_no_footnote(file):
    assert read_series(file("gene,0,1|A,1,2|my gene,,")).genes == ("A", "my gene")
    assert read_series(file("gene,0,1|A,1,2|Source: the lab,,")).genes == ("A",)


def test_windows_code_page(file):
    assert read_series(file("time;Gène;µ|0;1;2|1;3;4", encoding="cp1252")).genes == ("Gène", "µ")


@pytest.mark.parametrize(
    ("text", "genes"),
    [
        ("time,7157,1956|0,1,2|10,3,4|20,5,6", ("7157", "1956")),
        ("time,1,2|0,1,2|10,3,4|20,5,6", ("1", "2")),
        (",7157,1956|0,1,2|10,3,4|20,5,6", ("7157", "1956")),
        ("gene,0,10,20|7157,1,3,5|1956,2,4,6", ("7157", "1956")),
        (",0,10,20|1,1,3,5|2,2,4,6", ("1", "2")),
        ("time (min),0,10,20|7157,1,3,5|1956,2,4,6", ("7157", "1956")),
        ("time,T1,T2|0,1,2|10,3,4|20,5,6", ("T1", "T2")),
        ("time,time,T|0,1,2|10,3,4|20,5,6", ("time", "T")),
        ("time,gene,run|0,1,2|10,3,4|20,5,6", ("gene", "run")),
        ("time,gene,X|0,1,2|10,3,4|20,5,6", ("gene", "X")),
        ("gene,0,10,20|time,1,3,5|series,2,4,6", ("time", "series")),
        ("series,time,time,series|1,0,1,2|1,10,3,4|1,20,5,6", ("time", "series")),
        ("time,gene,value|0,time,1|10,time,3|20,time,5|0,series,2|10,series,4|20,series,6",
         ("time", "series")),
    ],
)  # fmt: skip
def test_genes_named_like_times_or_labels(file, text, genes):
    data = read_series(file(text))
    assert data.genes == genes
    assert_array_equal(data.times, [0, 10, 20])
    assert_array_equal(data.values, [[1, 2], [3, 4], [5, 6]])


def test_a_measured_column_called_series_is_a_gene(file):
    assert read_series(file("time,series,A|0,0.3,1|1,0.7,2|2,0.1,3")).genes == ("series", "A")
    assert read_series(file("series,time,A|0.3,0,1|0.7,1,2|0.1,2,3")).genes == ("series", "A")


@pytest.mark.parametrize(
    ("text", "message", "options", "values"),
    [
        ("time\tA|0\t1,234|1\t987", r"row 2, gene A.*decimal=", {"decimal": "."}, [1234, 987]),
        ("time\tA|0\t1,234|1\t987", "1.234 or 1234", {"decimal": ","}, [1.234, 987]),
        ("time;A|0;1.234|1;0,5", "decimal=", {"decimal": ","}, [1234, 0.5]),
        ("time,series|0,0|1,1|2,0", "series=False", {"series": False}, [0, 1, 0]),
        ("series,time|1,0|0,1|1,2", "series=False", {"series": False}, [1, 0, 1]),
        ("t,time|0,5|1,3", "time=", {"time": "t"}, [5, 3]),
        ("when,A|0,5|1,3", "no time column.*time=", {"time": "When"}, [5, 3]),
        ("A,B|5,1|3,2", "times=", {"times": [0, 1]}, [5, 3]),
        ("time,line,A|0,x,5|1,x,3|2,y,1", "series=", {"series": "line"}, [5, 3, 1]),
        (",1,2|5,7,8|6,9,9", "layout=", {"layout": "genes-in-rows"}, [7, 8]),
        ("gene,w,x|A,0,1|B,1,0", "sample names.*times=", {"times": [0, 1]}, [0, 1]),
        ("gene,ctrl,10|A,1,2", "'ctrl'.*times=", {"times": [0, 10]}, [1, 2]),
        (",a,b|A,1,2", "times=", {"times": {"b": "0h", "a": "1h"}}, [2, 1]),
        (",a,b|7157,1,2|672,3,4|9,5,6", "times=", {"times": [0, 1]}, [1, 2]),
        ("sample,A|a,1|b,2", "times=", {"times": pd.Series({"a": 1, "b": 0})}, [2, 1]),
        ("sample,gene,value|a,A,1|b,A,2", "times=", {"times": {"a": 1, "b": 0}}, [2, 1]),
        (",0,1,2|time,0,5,10|A,1,2,3", "time='time'", {"time": "time"}, [1, 2, 3]),
    ],
)
def test_ambiguity_names_the_option_that_settles_it(file, text, message, options, values):
    with pytest.raises(GrnoptError, match=message):
        read_series(file(text))
    assert read_series(file(text), **options).values[:, 0].tolist() == values


@pytest.mark.parametrize(
    ("cells", "values"),
    [
        ("1,234;2,5", [1.234, 2.5]),
        ("1,234;5,678", [1.234, 5.678]),
        ("1.234;5.678", [1.234, 5.678]),
        ("1.234;5.678,9", [1234, 5678.9]),
        ("1,234;5,678.9", [1234, 5678.9]),
        ("1\xa0234,5;\N{MINUS SIGN}2", [1234.5, -2]),
        ("TRUE;false", [1, 0]),
    ],
)
def test_number_notations(file, cells, values):
    assert read_series(file(f"gene;0;1|A;{cells}")).values[:, 0].tolist() == values


@pytest.mark.parametrize(
    ("cells", "times"),
    [
        ("0,30 min,1h,1.5 hours", [0, 30, 60, 90]),
        ("day 0,day 1,d2,1 week", [0, 1, 2, 7]),
        ("-10,0,10,2e1", [-10, 0, 10, 20]),
        ("0:00,0:30,1h00,01:30:00", [0, 30, 60, 90]),
        ("2024-03-01,2024-03-01 06:00,2024-03-01T12:00,2024-03-02", [0, 6, 12, 24]),
    ],
)
def test_time_notations(file, cells, times):
    assert read_series(file(f"gene,{cells}|A,1,2,3,4")).times.tolist() == times


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (
            "time,A,B,A|0,1,2,3|1,1,2,3",
            "row 1: the gene 'A' appears twice, in column 2 and column 4",
        ),
        ("gene,0,1|A,1,2|B,1,2||A,3,4", "'A' appears twice, in row 2 and row 5"),
        ("time,A,B|0,1,2|1,3,high", "row 3, gene B: 'high' is not a number"),
        ("gene,0,1|A,1,2|B,1_0,2", "row 3, gene B, column 2: '1_0' is not a number"),
        ("gene,0,1|A,1,2|B,low,high", "row 3, gene B, column 2: 'low' is not a number"),
        ("time,gene,value|0,A,1|1,A,x", "row 3, gene A: 'x' is not a number"),
        ("time,gene,value|0,A,1|1,A,inf", "row 3, gene A: the value is infinite"),
        ("time,A,B|0,1,2|1,-inf,4", "row 3, gene A: the value is infinite"),
        ("time,A,B|0,1,2|1,1e999,", "row 3, gene A: the value is infinite"),
        ("time,A|0,1|1,2|1,3|2,4", "time 1 is repeated, in row 3 and row 4"),
        ("time,A|0,1|1,2|2,3|1,4|3,5", "time 1 is repeated, in row 3 and row 5"),
        ("gene,0,2,2|A,1,2,3", "time 2 is repeated, in column 3 and column 4"),
        ("rep,time,A|a,0,1|a,0,2|a,1,3", "time 0 is repeated in series a"),
        ("time,gene,value|0,A,1|0,B,2|0,A,3", "row 4: the gene already has a value.*row 2"),
        ("time,A|0,1|,2|2,3", "row 3: the time is missing"),
        ("rep,time,A|a,,.1|a,,.2", "row 2: the time is missing"),
        ("time,A|0,1|soon,2|2,3", "row 3: 'soon' is not a time"),
        ("time,A|5,1|10 min,2|1h,3", "mix units"),
        ("time,A|0,1|1,2,3|2,4", "row 3 has 3 cells, but the header has 2"),
        ("time,A|0,0,5|1,1,5|2,2,5", "row 2 has 3 cells"),
        ("time A B|0 1 2|1 3|2 4 5", "row 3 has too few cells"),
        ("time,,B|0,1,2|1,3,4", "column 2: the gene has no name"),
        ('time,A|0,"1|1,2', "row 2: a quotation mark is never closed"),
        ('time,gene,value|0,A,1|1,5","2|2,A,3', "row 3: a quotation mark is never closed"),
        ("rep,time,A|a,0,1|a,1,2|,2,3", "row 4: the series has no label"),
        ("0,0.5,0.7|1,0.2,0.1|2,0.3,0.4", "has no header"),
        ("time,A", "no data"),
        ("series,time|1,0|1,1", "no genes"),
        ("", "no table"),
        ("\0\1\2\0\0\0\0", "not a text file"),
    ],
)
def test_refusals_name_the_place(file, text, message):
    with pytest.raises(GrnoptError, match=rf"data\.csv.*{message}"):
        read_series(file(text))


@pytest.mark.parametrize(
    ("text", "message", "genes"),
    [
        ("gene,0,1|1-Mar,1,2|Sep-02,3,4|OCT4,5,6", r"dates: 1-Mar, Sep-02\.", 3),
        ("time,A,B|0,1,2|1,3|2,4,5", "row 3 has fewer cells", 2),
        ("gene,0,1|A,1,2|B,3,4|Total,4,6", "row 4: 'Total'", 2),
        ("gene,0,1|A,1,2|B,3,4|Mean,2,3|SD,1,1", "row 4: 'Mean', 'SD'", 2),
    ],
)
def test_warnings(file, text, message, genes):
    with pytest.warns(GrnoptWarning, match=message) as caught:
        assert len(read_series(file(text)).genes) == genes
    assert caught[0].filename == __file__


def test_limits(file):
    with pytest.raises(GrnoptError, match="a cell of over a megabyte"):
        read_series(file("time,A|0," + "x" * 3_000_000), separator=",")
    with pytest.raises(GrnoptError, match=r"1e\+12 time steps; the limit is 10,000,000.*step="):
        read_series(file("time,A|0,1|0.001,0|1e9,1"))
    with pytest.raises(GrnoptError, match="200,001 genes; the limit is 200,000"):
        read_series(file("gene,0,1" + "|g,1,2" * 200_001))


def test_the_limit_counts_genes_and_not_their_replicates(file, monkeypatch):
    monkeypatch.setattr("grnopt.io.tables.names.MAX_GENES", 3)
    rows = (f"{gene},{k},1,2" for k in (1, 2) for gene in ("A", "B", "__no_feature"))
    data = read_series(file("gene,replicate,0,10|" + "|".join(rows)))
    assert (data.genes, data.names) == (("A", "B"), (1, 2))


@pytest.mark.parametrize("times", [(0, 1, 2, 3), (0, 0, 1, 1)])
def test_the_limit_on_values_from_a_long_table(file, times, monkeypatch):
    monkeypatch.setattr("grnopt.io.series.long_form.MAX_VALUES", 7)
    rows = (f"{time},{gene},1.5" for time in times for gene in "AB")
    with pytest.raises(GrnoptError, match="4 samples of 2 genes, over the limit of 7"):
        read_series(file("time,gene,value|" + "|".join(rows)))


def test_the_size_limit_holds_after_unpacking(file, tmp_path, monkeypatch):
    monkeypatch.setattr("grnopt.io.tables.text.MAX_BYTES", 1000)
    plain = file(CLEAN + "|" * 1000)
    (tmp_path / "data.gz").write_bytes(gzip.compress(plain.read_bytes()))
    for path in (plain, tmp_path / "data.gz"):
        with pytest.raises(GrnoptError, match="over the limit"):
            read_series(path)


def test_several_files_are_aligned_by_name(file):
    first = file("time (min),A,B|0,1,2|60,3,4", "a.csv")
    second = file("gene,0h,1h|B,6,8|A,5,7", "b.csv")
    assert read_series([first, second]) == read_series(file(TWO.replace("10", "60")))
    assert read_series([first, second], times=[[0, 1], [0, 2]]).times.tolist() == [0, 1, 0, 2]
    with pytest.warns(GrnoptWarning, match="missing there: B, C"):
        data = read_series([first, file("time,C,A|0,1,2|60,3,4")])
    assert_array_equal(data.values[1:3], [[3, 4, nan], [2, nan, 1]])
    with pytest.raises(GrnoptError, match="shares no gene"):
        read_series([first, file("time,mA|0,1|1,2")])
    assert read_series([file(TWO, "x.csv"), file(TWO, "y.csv")]).names[1:3] == ("x_2", "y_1")


def test_bad_arguments(file, tmp_path):
    for path, options, message in [
        (tmp_path / "none.csv", {}, "Cannot read"),
        (tmp_path, {}, "Cannot read"),
        ([], {}, "empty"),
        (pd.DataFrame(), {}, "from_frame"),
        (file(CLEAN), {"times": [1, 2]}, "2 times, but .* 3 samples"),
        (file(CLEAN), {"times": 3}, "a list, a mapping or a file"),
        (file(CLEAN), {"time": "tiem"}, "Did you mean 'time'"),
        (file(CLEAN), {"layout": "long"}, "not in long form"),
    ]:
        with pytest.raises(GrnoptError, match=message):
            read_series(path, **options)


@pytest.mark.parametrize("form", ["{:.4f}", "{:.12f}", "{:.17g}", "{:.3e}"])
def test_numbers_are_rounded_correctly(file, form):
    rng = np.random.default_rng(0)
    cells = list(map(form.format, rng.normal(size=999) * 10.0 ** rng.integers(-30, 2, 999)))
    data = read_series(file("time,A|" + "|".join(f"{t},{c}" for t, c in enumerate(cells))))
    assert data.values[:, 0].tolist() == list(map(float, cells))


@pytest.mark.parametrize("layout", ["long", "time-in-rows", "genes-in-rows"])
@pytest.mark.parametrize("gap", ["", "NA", "n.d."])
@pytest.mark.parametrize(
    ("separator", "marks"), [(",", "."), (";", ","), ("\t", ".,"), (";", ",."), (" ", ".")]
)
def test_large_tables_in_each_notation(layout, gap, separator, marks, tmp_path, monkeypatch):
    """All columns hold numbers, so that none could stand in for another unnoticed."""
    monkeypatch.setattr("grnopt.io.tables.cells._BYTES_AT_ONCE", 12_000)
    shape = (4, 700) if layout == "genes-in-rows" else (700, 4)
    values = np.random.default_rng(0).integers(-(10**9), 10**9, shape) / 100
    values[np.random.default_rng(1).random(shape) < 0.5] = nan  # so that blocks start with gaps
    spelt = str.maketrans({".": marks[0], ",": marks[1:]})
    table = pd.DataFrame(values).rename(columns=lambda j: 7000 + j)
    table = table.map(lambda v: f"{v:,.2f}".translate(spelt).replace("nan", gap))
    table = table.rename_axis(index="time", columns="gene")
    shaped = {"long": table.stack().rename("value"), "genes-in-rows": table.T}.get(layout, table)
    quoting = csv.QUOTE_ALL if separator == " " else csv.QUOTE_MINIMAL
    shaped.to_csv(tmp_path / "table.txt", sep=separator, quoting=quoting)
    assert_array_equal(read_series(tmp_path / "table.txt").values, values)


def test_a_misplaced_thousands_mark_is_not_just_dropped(file):
    rows = [f'{t},"1,234,567.5"' for t in range(300)]
    rows[151] = '151,"12,34.5"'
    with pytest.raises(GrnoptError, match=r"row 153, gene A: '12,34\.5' is not a number"):
        read_series(file("time,A|" + "|".join(rows)))


def test_a_table_read_in_chunks(file, monkeypatch):
    monkeypatch.setattr("grnopt.io.tables.cells._BYTES_AT_ONCE", 200_000)
    values = np.random.default_rng(0).normal(size=(1500, 40))
    cells = values.astype(str).astype(object)
    values[[3, 1400, 1499], [0, 39, 5]], cells[[3, 1400, 1499], [0, 39, 5]] = nan, ["", "NA", "?"]

    def read():
        rows = (f"g{i},{','.join(row)}" for i, row in enumerate(cells))
        return read_series(file(f"gene,{','.join(map(str, range(40)))}|{'|'.join(rows)}"))

    assert_array_equal(read().values, values.T)
    cells[1300, 7] = "x"
    with pytest.raises(GrnoptError, match="row 1302, gene g1300, column 9"):
        read()


def test_a_tall_table(file):
    rows = "|".join(f"{t}, {gene} ,{t + k}" for t in range(600) for k, gene in enumerate("AB"))
    for text in (rows, rows.replace(" A ", '"A"'), rows.replace(" A ", ' "A"')):
        data = read_series(file(f"time,gene,value|{text}"))
        assert (data.genes, data.values[-1].tolist()) == (("A", "B"), [599, 600])


def test_gzip(file, tmp_path):
    (tmp_path / "data.csv.gz").write_bytes(gzip.compress(file(CLEAN).read_bytes()))
    assert read_series(tmp_path / "data.csv.gz") == read_series(file(CLEAN))


def test_workbook(file, tmp_path):
    path, book = tmp_path / "data.xlsx", openpyxl.Workbook()
    book.active.append(["Only a note"])
    page = book.create_sheet("data")
    for row in [["A title"], [], ["time", "A", "B"], [0, 0.5, 1], [10, "1.5"], [20, 2.5, 3]]:
        page.append(row)
    book.save(path)
    assert read_series(path) == read_series(file(CLEAN))
    page = book.create_sheet("dates")
    for row in [["gene", 0, 1], [datetime(2024, 3, 1), 1, 2]]:
        page.append(row)
    book.save(path)
    with pytest.raises(GrnoptError, match=r"several sheets: data, dates.*sheet="):
        read_series(path)
    with pytest.warns(GrnoptWarning, match="into dates"):
        read_series(path, sheet="dates")
    path.write_bytes(path.read_bytes()[:300])
    with pytest.raises(GrnoptError, match="cannot be opened as a workbook"):
        read_series(path)


@pytest.mark.parametrize(
    ("pattern", "genes", "series", "rows", "step", "first"),
    [
        ("alali2022/series.csv", 10, 1, 100, 1, 0),
        ("dream4/size10/*_1_timeseries.tsv", 10, 5, 105, 50, 0.6665114),
        ("sos/Exp*.txt", 8, 4, 200, 6, 0),
        ("yeast_cell_cycle/*.tsv", 7704, 1, 14, 16, 1231.26506118363),
        ("irma/switch_off.csv", 5, 1, 19, 10, 0.0186),
        ("irma/plain/switch-off.txt", 5, 1, 21, 0.05, 0.1018),
    ],
)
def test_public_files_need_no_options(shared, pattern, genes, series, rows, step, first):
    data = read_series(sorted(shared.glob(pattern)))
    assert (data.values.shape, len(data.names), data.step) == ((rows, genes), series, step)
    assert data.values[0, 0] == first


def test_irma_switch_on(shared):
    path = shared / "irma/ExpressionData_IRMA_1.csv"
    with pytest.raises(GrnoptError, match="16 times with times="):
        read_series(path)
    data = read_series(path, times=np.arange(-20, 300, 20))
    assert_array_equal(data.values, read_series(shared / "irma/plain/switch-on.txt").values)
    assert read_series(path, times=shared / "irma/PseudoTime.csv").step == 10


@pytest.mark.parametrize(
    "text", ["time,A\n0800,1\n0830,2\n0900,4\n", "gene,0800,0830,0900\nA,1,2,4\n"]
)
def test_clock_times_without_a_colon_are_asked_about(tmp_path, text):
    (path := tmp_path / "series.csv").write_text(text)
    with pytest.raises(GrnoptError, match="time of day"):
        read_series(path)


@pytest.mark.parametrize(
    "labels",
    [
        "condition,wt,wt,ko,ko",
        "Strain,wt,,ko,",
        "sample,wt,wt,ko,ko",
        "Yeast course|treatment,wt,wt,ko,ko|sample,a,b,c,d",
        "sample,a,b,c,d|genotype,wt,wt,ko,ko",
    ],
)
@pytest.mark.parametrize("corner", ["time", "gene"])
def test_labels_above_the_times_are_no_title(file, labels, corner):
    data = read_series(file(f"{labels}|{corner},0,10,20,30|A,1,2,3,4|B,5,6,7,8"))
    assert data == read_series(
        file("series,time,A,B|wt,0,1,5|wt,10,2,6|ko,20,3,7|ko,30,4,8", "clean.csv")
    )


def test_rows_above_the_times_that_are_no_labels_or_may_not_be(file):
    table = "time,0,0,10,10|A,1,2,3,4|B,5,6,7,8"
    for title in ("Strain,W303,Date,May,", "condition,wt,wt,wt,wt"):
        assert read_series(file(f"{title}|{table}")) == read_series(file(table))
    with pytest.raises(GrnoptError, match="row 1: 'cell line' may tell the series apart"):
        read_series(file(f"cell line,a,b,b,a|{table}"))
    data = read_series(file(f"series,a,b,b,a|{table}"))
    assert (data.names, data.values[:, 0].tolist()) == (("a", "b"), [1, 4, 2, 3])
