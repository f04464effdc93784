import io

import numpy as np
import pandas as pd
import pytest
from numpy import nan
from numpy.testing import assert_array_equal

from grnopt import GrnoptError, GrnoptWarning, TimeSeries, read_series

pytestmark = pytest.mark.filterwarnings("error")

MATRIX = "gene,a,b,c,d|A,1,2,3,4|B,5,6,7,8"
EXPERIMENT = """Sample,Condition,Time (min),Replicate,Batch,Knock-out,drug,operator
a,heat,0,1,x,,,Ann
b,heat,0,2,y,,0,Ann
c,heat,10,1,x,,10 uM,Bo
d,heat,10,2,y,,10 µM,Bo
e,heat,10,3,y,none,10 uM,Bo
f,mock,0,1,x,,no,Ann
g,mock,10,1,x,,no,Ann
h,mock,,1,x,,no,Ann
i,,,1,y,A; B,,Ann
"""


@pytest.fixture
def read(file):
    def read(sheet, matrix=MATRIX, **options):
        return read_series(file(matrix), samples=file(sheet, "sheet.csv"), **options)

    return read


@pytest.fixture
def experiment():
    values = pd.DataFrame({"A": np.arange(9.0), "B": 1.5}, list("abcdefghi"))
    return values, pd.read_csv(io.StringIO(EXPERIMENT))


def test_an_experiment(experiment, file):
    data = TimeSeries.from_samples(*experiment, inputs=["drug"])
    assert (data.names, data.bounds.tolist()) == (("heat", "mock", "i"), [0, 5, 8, 9])
    assert_array_equal(data.times, [0, 0, 10, 10, 10, 0, 10, nan, nan])
    assert data.doses["drug"].tolist() == [0, 0, 10, 10, 10, 0, 0, 0, 0]
    assert (data.clamps, data.conditions, data.unit) == ({"i": {"A": 0, "B": 0}}, {}, "min")
    assert ("".join(data.samples), "".join(data.batches)) == ("abcdefghi", "xyxyyxxxy")
    assert data.left_out == ("columns of the sheet: operator",)
    for table in (experiment[0], experiment[0].T):
        path = file(table.to_csv())
        assert read_series(path, samples=file(EXPERIMENT, "s.csv"), inputs="drug") == data


@pytest.mark.parametrize("seed", range(3))
def test_orders_and_replicate_labels_change_nothing(experiment, seed):
    values, sheet = experiment
    data = TimeSeries.from_samples(values, sheet, "drug")
    dealt = sheet.assign(Replicate=np.random.default_rng(seed).permutation(9))
    other = TimeSeries.from_samples(
        values.sample(frac=1, random_state=seed), dealt.sample(frac=1, random_state=9), "drug"
    )
    assert (other, other.samples) == (data, data.samples)


@pytest.mark.parametrize(
    ("sheet", "names", "order"),
    [
        ("id,time|d,0|c,0|b,1|a,1", (1,), "cdab"),
        ("time,name|,a|,b|0,c|1,d", ("1", "a", "b"), "cdab"),
        ("sample,condition,time|a,x,|b,y,|c,x,steady state|d,y,NA", ("x", "y"), "acbd"),
        ("sample,series,time|a,s10,0|b,s10,1|c,s2,1|d,s2,0", ("s2", "s10"), "dcab"),
        ("sample,series,condition,time|a,1,x,0|b,1,x,1|c,1,y,0|d,1,y,1", ("x_1", "y_1"), "abcd"),
        (
            "sample,condition,time,KO|a,x,0,A|b,x,1,A|c,x,0,|d,x,1,WT",
            ("x, A knockout", "x, wild type"),
            "abcd",
        ),
        ("sample,time,u|a,0,1|b,0,0|c,1,1|d,1,0", ("u=0", "u=1"), "bdac"),
        ("sample,time,u|a,0,0|b,1,5|c,2,5|d,3,0", (1,), "abcd"),
        ("id,condition,time,u|a,x,0,0|b,x,1,5|c,x,,1|d,x,,2", ("x", "x, u=1", "x, u=2"), "abcd"),
        ("sample,time|a,E10.5|b,E6.5|c,E7|d,E7", (1,), "bcda"),
        ("sample,time,unit|a,0,h|b,1,h|c,30,min|d,2,h", (1,), "acbd"),
        ("sample,time,Units|a,0,|b,1,Hour|c,30,min.|d,2,Hours", (1,), "acbd"),
        ("sample,time,unit|a,0,M|b,1,M|c,30,M|d,2,M", (1,), "abdc"),
        ("sample,time|d,|a,0|b,1|c,2", ("1", "d"), "abcd"),
        ("sample,day|a,Day-4|b,Day-3|c,Day-2|d,Day-1", (1,), "dcba"),
        ("Plate 7||sample;time|a;0|b;0,5|# lost one|c;1|d;1,5", (1,), "abcd"),
    ],
)
def test_which_samples_make_a_series(read, sheet, names, order):
    data = read(sheet, inputs=["u"] * (",u|" in sheet))
    assert (data.names, "".join(data.samples)) == (names, order)
    assert data.values[:, 0].tolist() == ["abcd".index(name) + 1 for name in order]


def test_series_keep_their_condition(read):
    data = read("sample,series,condition,time|a,p,x,0|b,p,x,1|c,q,x,0|d,q,x,1")
    assert data.conditions == {"p": "x", "q": "x"}


def test_treatments_are_not_pooled_in_silence(read):
    sheet = "sample,time,Treatment|a,0,mock|b,1,mock|c,0,heat|d,1,heat"
    with pytest.warns(GrnoptWarning, match="'Treatment' the role condition"):
        pooled = read(sheet)
    assert pooled == read(sheet, columns={"condition": []})
    assert read(sheet, columns={"condition": "Treatment"}).names == ("heat", "mock")


def test_names_match_in_any_case_and_as_r_rewrites_them(read):
    data = read("sample,time|1-wt,0|ko 2,1|c,2|C,3", "gene,C,c,KO.2,X1.wt|A,4,3,2,1")
    assert data.values[:, 0].tolist() == [1, 2, 3, 4]


def test_columns_are_named(read):
    sheet = "run,strain,drug,when|a,wt,x,0|b,wt,x,1|c,wt,y,0|d,wt,y,1"
    data = read(sheet, time="when", columns={"condition": ["strain", "drug"]})
    assert data.names == ("wt_x", "wt_y")


def test_long_form_and_several_files(read, file):
    sheet = "sample,time|a,0|b,1|c,2|d,3"
    rows = (f"{s},{g},{4 * j + i + 1}" for i, s in enumerate("abcd") for j, g in enumerate("AB"))
    assert read(sheet, "sample,gene,value|" + "|".join(rows)) == read(sheet)
    parts = [file("gene,a,b|A,1,2|B,5,6", "1.csv"), file("gene,d,c|B,8,7|A,4,3", "2.csv")]
    assert read_series(parts, samples=file(sheet, "s.csv")) == read(sheet)


def test_ordered_categories_give_times():
    stages = pd.Categorical(["late", "early"], ["early", "middle", "late"], ordered=True)
    sheet = pd.DataFrame({"time": stages}, ["a", "b"])
    data = TimeSeries.from_samples(pd.DataFrame({"A": [1, 2]}, ["a", "b"]), sheet)
    assert (data.times.tolist(), data.samples) == ([0, 2], ("b", "a"))


def test_a_table_may_hold_its_own_sheet(file):
    path = file("time,strain,mutant,drug,A|0,x,,no,1|1,x,,yes,2|,y,A,no,3")
    data = read_series(path, inputs="drug", columns={"condition": "strain", "knockout": "mutant"})
    assert (data.genes, data.clamps) == (("A",), {"y": {"A": 0}})
    assert data.doses["drug"].tolist() == [0, 1, 0]


@pytest.mark.parametrize(
    ("sheet", "message"),
    [
        ("sample,time|a,0|b,1|c,2|dd,3", "row 5: .*data.csv has no sample 'dd'. Did you mean 'd'"),
        ("sample,time|a,0|b,1|c,2", r"lacks d \(.*data.csv, column 5\). Add a row"),
        ("sample,time|a,0|b,1|c,2|d,3|a,4", "row 6: a is listed twice"),
        ("sample,time|w,0|x,1", "holds the names of the samples.*a, b"),
        ("sample,when|a,0|b,1|c,2|d,3", "no time column.*time="),
        ("sample,time|a,0|b,?|c,2|d,3", r"row 3: '\?' is not a time"),
        ("sample,time|a,E10|b,E18|c,P0|d,P7", "row 2: 'E10' is not a time"),
        ("sample,time,unit|a,0,h|b,1,h|c,2,Std|d,3,h", "row 4: '2 Std' is not a time"),
        ("sample,series,time|a,s,0|b,s,0|c,s,1|d,s,2", "series s, in row 2 and row 3.*condition"),
        ("sample,series,time|a,s,0|b,,1|c,s,2|d,s,3", "row 3: the sample has no series"),
        (
            "sample,condition,time|a,wt,0|b,WT,1|c,wt,2|d,wt,3",
            "row 3: 'WT' may be .* 'wt'",
        ),
        ("sample,series,condition,time|a,s,x,0|b,s,,1|c,s,x,2|d,s,x,3", "row 3: the condition is"),
        ("sample,series,time,ko|a,s,0,A|b,s,1,A|c,s,2,|d,s,3,A", "row 4: series s has other genes"),
        ("sample,time,knockout|a,0,|b,1,a|c,2,|d,3,", "row 3: 'a' is not a gene.*mean 'A'"),
        ("sample,time,knockout,overexpressed|a,0,A,A|b,1,,|c,2,,|d,3,,", "row 2: A is both"),
        ("sample,series,time,u|a,s,,1|b,s,,2|c,s,0,0|d,s,1,0", "row 3: series s has another dose"),
        ("sample,time,u|a,0,1 mM|b,1,5 uM|c,2,|d,3,", "row 3: .*different units"),
        ("sample,time,u|a,0,DMSO|b,1,5|c,2,|d,3,", "row 2, input u: 'DMSO'.*yes or no"),
    ],
)
def test_refusals_name_file_row_and_cure(read, sheet, message):
    with pytest.raises(GrnoptError, match=rf"sheet\.csv.*{message}"):
        read(sheet, inputs=["u"] * (",u|" in sheet))


def test_bad_arguments(read):
    for options, message in [
        ({"inputs": ["A"]}, "the input 'A' has a gene's name"),
        ({"inputs": ["drug"]}, "no column 'drug'"),
        ({"times": [0, 1, 2, 3]}, "not both"),
        ({"columns": {"colour": "A"}}, "columns= maps"),
    ]:
        with pytest.raises(GrnoptError, match=message):
            read("sample,time,A|a,0,|b,1,|c,2,|d,3,", **options)


def test_from_frame_sends_replicates_and_steady_states_to_a_sheet(experiment):
    data = TimeSeries.from_samples(*experiment)
    for part in (data, data.select_series("heat")):
        with pytest.raises(GrnoptError, match="from_samples"):
            TimeSeries.from_frame(part.to_frame())


def test_bsubtilis(shared):
    folder = shared / "real/bsubtilis"
    data = read_series(folder / "expression.csv.gz", samples=folder / "samples.csv")
    assert (data.values.shape, data.steady.sum(), len(data.names)) == ((269, 1941), 118, 148)
