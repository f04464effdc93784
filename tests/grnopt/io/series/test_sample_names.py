"""A table is read by its names and labels only where they allow one reading."""

import pytest

from grnopt import GrnoptError, GrnoptWarning, read_series

pytestmark = pytest.mark.filterwarnings("error")


def across(names):
    return f"gene,{names}|A," + ",".join(map(str, range(names.count(",") + 1)))


@pytest.mark.parametrize(
    ("names", "series", "times", "order"),
    [
        ("Day-1,Day-2,Day-4", (1,), [1, 2, 4], [0, 1, 2]),
        ("D-1,D0,D1", (1,), [-1, 0, 1], [0, 1, 2]),
        ("wt_day-1,ko_day-1,wt_day-2,ko_day-2", ("wt", "ko"), [1, 2, 1, 2], [0, 2, 1, 3]),
        ("ZT0,ZT12,ZT4", (1,), [0, 4, 12], [0, 2, 1]),
        ("16,0,8", (1,), [0, 8, 16], [1, 2, 0]),
        ("0,0.1,0.2,1", (1,), [0, 0.1, 0.2, 1], [0, 1, 2, 3]),
        ("Rep 1 0h,Rep 1 2h,Rep 2 0h,Rep 2 2h", ("Rep_1", "Rep_2"), [0, 2, 0, 2], [0, 1, 2, 3]),
        ("ko_0h_S1,wt_0h_S2,wt_2h_S3,ko_2h_S4", ("ko", "wt"), [0, 2, 0, 2], [0, 3, 1, 2]),
        ("ko1_0h,wt2_0h,wt3_2h,ko4_2h", ("ko", "wt"), [0, 2, 0, 2], [0, 3, 1, 2]),
        ("x_0h_r1,x_0h_r2,x_0.5h_r1", ("x_r1", "x_r2"), [0, 0.5, 0], [0, 2, 1]),
        ("0,0,0,5,5,9,9,9", (1,), [0, 0, 0, 5, 5, 9, 9, 9], list(range(8))),
    ],
)
def test_names_with_one_reading(file, names, series, times, order):
    data = read_series(file(across(names)))
    assert (data.names, data.times.tolist(), data.values[:, 0].tolist()) == (series, times, order)


@pytest.mark.parametrize(
    ("names", "message"),
    [
        ("CT2.1,CT2.2,CT4.1,CT4.2", "decimal or a replicate"),
        ("0,0.1,10,10.1", "decimal or a replicate"),
        ("T0,T0_5,T1,T1_5", "decimal or a replicate"),
        ("Day-3,Day-2,Day-1", "minus sign"),
        ("Day0,Day-1,Day-2", "minus sign"),
        ("20:00,22:00,0:00,2:00", "next day"),
        ("ZT18,ZT22,ZT2", "next day"),
        ("20h,22h,0h,2h", "next day"),
        ("18,22,2", "next day"),
        ("WT_0h,wt_2h,WT_4h,wt_6h", "'wt' may be the same as 'WT'"),
        ("0h_mean,0h_sd,2h_mean,2h_sd", "'sd' may mark a spread"),
        ("0h,0h_pval,2h,2h_pval", "'pval' may mark a spread or a test"),
        ("0h_FPKM,0h_conf_lo,2h_FPKM,2h_conf_lo", "'conf' may mark a spread"),
        ("0h_count,2h_count,0h_TPM,2h_TPM", "'tpm' may mark a second measure"),
        ("0h,2h,normalized_0h,normalized_2h", "'normalized' may mark a second measure"),
        ("0h_r1,0h_r2,0h_avg,2h_r1,2h_r2,2h_avg", "'avg' may mark a second measure"),
        ("2h,4h,2h_log2FC,4h_log2FC", "'log2fc' may mark a second measure"),
        ("0,15,30,1h", "only some have one"),
        ("wt_0h,wt_0_5h,wt_1h", "part of the time"),
        ("wt_0_0h,wt_0_5h,wt_1_0h,wt_1_5h", "part of the time"),
        ("ctrl_0h,heat_2h,heat_4h", "series of its own"),
        ("D1_0h,D1_2h", "exactly one time"),
    ],
)
def test_names_with_several_readings(file, names, message):
    with pytest.raises(GrnoptError, match=f"{message}.*times="):
        read_series(file(across(names)))
    times = list(range(names.count(",") + 1))
    assert read_series(file(across(names)), times=times).times.tolist() == times


def test_the_template_is_filled_in_as_far_as_is_sure(file):
    with pytest.raises(GrnoptError) as caught:
        read_series(file(across("wt_0h,wt_0_5h")))
    assert str(caught.value).endswith("\n\nsample,time,condition\nwt_0h,0h,\nwt_0_5h,?,\n")


@pytest.mark.parametrize(
    ("text", "options"),
    [
        (",Unnamed: 0,time,A,B|0,0,0,1,2|1,1,5,3,4", {}),
        ("time,A,B,Unnamed: 3|0,1,2,|5,3,4,", {}),
        ("ZT,A,B|0,1,2|5,3,4", {}),
        ("TAG,0,5|A,1,3|B,2,4", {"columns": {"gene": "TAG"}}),
        ("time,A,B,index|0,1,2,0|5,3,4,1", {}),
        ("time,A,B,operator|0,1,2,Ann|5,3,4,Ann", {}),
        ('"time" "A" "B"|"7" 0 1 2|"9" 5 3 4', {}),
        ("sample,A,B|x_0h,1,2|x_5h,3,4", {}),
        ("time,0,5|gene,,|A,1,3|B,2,4", {}),
        ("x_5h,x_0h,gene|3,1,A|4,2,B", {}),
        ("A,1,3|B,2,4", {"times": [0, 5]}),
        ("tank,time,A,B|7,0,1,2|7,5,3,4", {"columns": {"ignore": "tank"}}),
        ("t,Target,Cq|0,A,1|0,B,2|5,A,3|5,B,4", {"columns": {"gene": "Target", "value": "Cq"}}),
    ],
)
def test_labels_and_indices_are_no_genes(file, text, options):
    data = read_series(file(text), **options)
    assert (data.genes, data.times.tolist()) == (("A", "B"), [0, 5])
    assert data.values.tolist() == [[1, 2], [3, 4]]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("tank,time,A|7,0,0.1|7,5,0.2", "series='tank'"),
        ("time,A,tank|0,.1,7|5,.2,7|0,.3,8|5,.4,8", "series='tank'"),
        ("time,Target,Cq|0,A,1|0,B,2|5,A,3|5,B,4", "columns="),
        ("gene,time,value,line|A,0,1,x|A,5,2,x|A,5,3,y|A,0,4,y", "series='line'"),
        ("time,gene,value|0,LEXA,1|5,lexA,2", "row 3: 'lexA' may be the gene 'LEXA'"),
        ("series,time,A|wt,0,1|WT,5,2", "row 3: 'WT' may be the same as 'wt'"),
        ("time,0,5,0,5|tank,7,7,8,8|A,1,2,3,4", "series='tank'"),
        ("time,A|CT2.1,1|CT2.2,2|CT4.1,3|CT4.2,4", "row 2: .*decimal or a replicate"),
        ("Abx1,0,5,12|Bor2,3,2,1", "no header.*times="),
        ("probe_1,3,5|probe_2,1,2", "no header"),
        ("dnaA,1,5,12|rpoS,3,2,1|fur,3,3,3|crp,1,1,1", "no header.*'dnaA' the role gene"),
        ("ZT,A|14,1|22,2|2,3", "row 4: '2' may be early or on the next day"),
        ("Time (CT),A|18,1|23,2|2,3", "row 4: '2' may be early or on the next day"),
    ],
)
def test_what_may_be_a_label_is_asked_about(file, text, message):
    with pytest.raises(GrnoptError, match=message):
        read_series(file(text))


def test_numeric_names_in_long_form_stay_as_written(file):
    assert read_series(file("time,gene,value|0,007,1|0,7,2|1,007,3")).genes == ("007", "7")
    assert read_series(file("time,gene,value|0,NA,NA|0,nan,2|1,NA,3")).genes == ("NA", "nan")


def test_genes_that_differ_in_case(file):
    assert read_series(file("time,gene,value|0,dl,1|0,Dl,2")).genes == ("dl", "Dl")
    with pytest.raises(GrnoptError, match=r"b\.csv: 'LEXA' may be the gene 'lexA'"):
        read_series([file("time,A,lexA|0,1,2", "a.csv"), file("time,A,LEXA|0,1,2", "b.csv")])


@pytest.mark.parametrize(
    "name", ["A_sd", "a SEM", "A (s.d.)", "sd.A", "B_pvalue", "Temperature", "OD600", "IPTG (mM)"]
)
@pytest.mark.parametrize(
    "text",
    [
        "time,A,{0},B|0,1,.1,2|5,3,.2,4",
        "gene,0,5|A,1,3|{0},.1,.2|B,2,4",
        "time,gene,value|0,A,1|5,A,3|0,{0},.1|0,B,2|5,B,4",
    ],
)
def test_annotations_are_no_genes(file, text, name):
    path = file(text.format(name))
    with pytest.warns(GrnoptWarning, match="left out as annotations"):
        data = read_series(path)
    assert (data.genes, data.values.tolist()) == (("A", "B"), [[1, 2], [3, 4]])
    assert data.left_out == (f"annotations: {name}",)
    assert read_series(path, columns={"ignore": []}).genes == ("A", name, "B")


@pytest.mark.parametrize("genes", ["sd,se,rin,ci", "Myc,N-Myc,Myc-Max,C_sd", "A (nM),B (nM),C,D"])
def test_genes_that_resemble_annotations(file, genes):
    assert read_series(file(f"time,{genes}|0,1,2,3,4|5,4,3,2,1")).genes == (*genes.split(","),)


def test_a_covariate_may_be_an_input(file):
    data = read_series(file("time,A,Temperature|0,1,30|5,2,42"), inputs="Temperature")
    assert data.doses["Temperature"].tolist() == [30, 42]


def test_a_table_as_grnopt_writes_it_keeps_its_annotations(file):
    with pytest.warns(GrnoptWarning, match="read as genes: A_sd"):
        assert read_series(file("series,time,A,A_sd|1,0.0,1,2|1,5.0,3,4")).genes == ("A", "A_sd")


@pytest.mark.parametrize(
    "times",
    [
        "2.1 2.2 4.1 4.2",
        "2.1 2.3 4.1 4.2",
        "2.01 2.02 4.01 4.02",
        "0 0.1 10 10.1",
        "0,0 0,1 10,0 10,1",
    ],
)
def test_bare_times_that_may_number_replicates(file, times):
    path = file("time;A|" + "|".join(f"{time};1" for time in times.split()))
    with pytest.raises(GrnoptError, match=r"decimal or a replicate.*decimal="):
        read_series(path)
    found = read_series(path, decimal="," if "," in times else ".").times
    assert found.tolist() == list(map(float, times.replace(",", ".").split()))


@pytest.mark.parametrize("times", ["1.1 2.1 3.1", "0 1 1.1 2 3", "0.8 0.9 1 1.1", "0 0.2 1 1.2"])
def test_bare_times_that_are_decimals(file, times):
    found = read_series(file("time,A|" + "|".join(f"{time},1" for time in times.split()))).times
    assert found.tolist() == list(map(float, times.split()))
