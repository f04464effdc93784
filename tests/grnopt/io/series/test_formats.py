import zipfile

import openpyxl
import pytest
from numpy import nan
from numpy.testing import assert_array_equal

from grnopt import GrnoptError, GrnoptWarning, read_network, read_series

pytestmark = pytest.mark.filterwarnings("error")

GEO = """!Series_title\t"Heat, then cold; a course"
!Series_summary\t"Cells were "shocked" once"

!Sample_title\t"early"\t"late"
!Sample_characteristics_ch1\t"time: 0 h"\t"time: 2 h"
!series_matrix_table_begin
"ID_REF"\t"GSM7"\t"GSM8"
"1_at"\t1.5\tnull
"2_at"\t4\t2
!series_matrix_table_end"""


def test_geo_series_matrix(file):
    with pytest.raises(GrnoptError, match=r"samples=.*\n\n.*title.*\nGSM7,\?,,early,time: 0 h"):
        read_series(file(GEO))
    data = read_series(file(GEO), samples=file("sample,time|GSM8,2|GSM7,0", "s.csv"))
    assert data == read_series(file(GEO), times=[0, 2])
    assert data.genes == ("1_at", "2_at")
    assert_array_equal(data.values, [[1.5, 4], [nan, 2]])


def test_featurecounts(file):
    path = file(
        '# Program:featureCounts v2.0.1; Command:"featureCounts" "-a" "genes.gtf" "-o" "out"|'
        "Geneid\tChr\tStart\tEnd\tStrand\tLength\tout/wt_0h.bam\tout/wt_2h.sorted.bam|"
        "A\t1;1\t10;50\t40;90\t+;+\t72\t5\t9|B\tX\t7\t99\t-\t93\t30\t20"
    )
    data = read_series(path)
    assert (data.values.tolist(), data.times.tolist()) == ([[5, 30], [9, 20]], [0, 2])
    assert data.left_out == ("columns: Chr, Start, End, Strand, Length",)
    assert read_series(path, samples=file("sample,time|wt_0h,0|out/wt_2h.bam,2", "s.csv")) == data


def test_htseq_files_are_samples(file):
    paths = [file(f"A\t{k}|B\t7|__no_feature\t99|__too_low_aQual\t0", f"s{k}.txt") for k in (1, 2)]
    data = read_series(paths, samples=file("sample,time|s2,0|s1,5", "s.csv"))
    assert (data.genes, data.values.tolist()) == (("A", "B"), [[2, 7], [1, 7]])


def test_inferelator_with_a_branch(file):
    meta = "isTs,is1stLast,prevCol,del.t,condName|TRUE,l,b,5,c|FALSE,e,NA,NA,e|TRUE,f,NA,NA,a"
    meta += "|TRUE,m,a,10,b|TRUE,f,NA,NA,a|TRUE,l,a,30,d"
    matrix = file("a,b,c,d,e|A,1,2,3,4,5|B,0,0,0,0,0")
    data = read_series(matrix, samples=file(meta, "meta.csv"))
    assert (data.names, data.values[:, 0].tolist()) == (("a", "d", "e"), [1, 2, 3, 1, 4, 5])
    assert_array_equal(data.times, [0, 10, 15, 0, 30, nan])
    for old, new, message in [("b,5", "x,5", "row 2: prevCol"), ("b,5", "b,NA", "row 2: del.t")]:
        with pytest.raises(GrnoptError, match=message):
            read_series(matrix, samples=file(meta.replace(old, new), "meta.csv"))


def test_midas(file):
    header = "ID:well,TR:HepG2:CellLine,TR:A:Stimuli,TR:B:Inhibitors,DA:ALL,DV:A,DV:B"
    data = read_series(file(f"{header}|w1,1,,,0,1,2|w2,1,1,1,0,3,4|w3,1,0,0,9,5,6|w4,1,0,0,9,7,8"))
    assert (data.genes, data.inputs, data.bounds.tolist()) == (
        ("A", "B"),
        ("TR:A", "Bi"),
        [0, 3, 4],
    )
    assert (data.times.tolist(), data.doses["Bi"].tolist()) == ([0, 9, 9, 0], [0, 0, 0, 1])


def test_midas_genes_at_their_own_times(file):
    data = read_series(file("TR:x,DA:A,DA:B,DV:A,DV:B|1,0,0,1,2|1,5,10,3,4"))
    assert data.times.tolist() == [0, 5, 10]
    assert_array_equal(data.values, [[1, 2], [3, nan], [nan, 4]])


def test_a_formula_without_a_value_is_no_gap(tmp_path):
    book = openpyxl.Workbook()
    for row in [["time", "A"], [0, 1], [1, "=B2*2"]]:
        book.active.append(row)
    book.save(tmp_path / "data.xlsx")
    with pytest.raises(GrnoptError, match="row 3, column 2: the formula has no stored value"):
        read_series(tmp_path / "data.xlsx")


def test_a_formula_gives_its_stored_value(tmp_path):
    book, path = openpyxl.Workbook(), tmp_path / "data.xlsx"
    for row in [["time", "A"], [0, 1], [1, "=B2*2"]]:
        book.active.append(row)
    book.save(tmp_path / "bare.xlsx")

    def stored(value):
        with zipfile.ZipFile(tmp_path / "bare.xlsx") as bare, zipfile.ZipFile(path, "w") as new:
            for name in bare.namelist():
                xml = bare.read(name).replace(b"<v />", b"<v></v>").replace(b"<v/>", b"<v></v>")
                new.writestr(name, xml.replace(b"<v></v>", b"<v>%d</v>" % value))
        return read_series(path).values[1, 0]

    assert stored(2) == 2
    with pytest.warns(GrnoptWarning, match="all formulas have the value 0"):
        assert stored(0) == 0


def test_the_sample_sheet_may_be_another_tab(tmp_path):
    path, book = tmp_path / "data.xlsx", openpyxl.Workbook()

    def add(title, *rows):
        page = book.create_sheet(title)
        for row in rows:
            page.append(row)
        book.save(path)
        return page

    add("counts", ["gene", "a", "b"], ["A", 1, 2])
    design = add("design", ["sample", "time"], ["a", 5], ["b", 0])
    data = read_series(path, sheet="counts", samples=path)
    assert (data.times.tolist(), data.values.tolist()) == ([0, 5], [[2], [1]])
    design.title = "Samples"
    add("notes", ["who", "when"], ["Ann", "May"])
    assert read_series(path, sheet="counts", samples=path) == data
    with pytest.raises(GrnoptError, match=r"several sheets.*sheet="):
        read_series(path, samples=path)


def test_an_encoding_can_be_named(file):
    path = file("time,ген|0,1|1,2", encoding="cp1251")
    assert read_series(path, encoding="cp1251").genes == ("ген",)
    with pytest.raises(GrnoptError, match="encoding="):
        read_series(path, encoding="utf-8")


def test_a_reader_without_encoding_does_not_offer_it(tmp_path):
    (path := tmp_path / "rules.bnet").write_bytes(b"\xef\xbb\xbfA, \x81\x8d")
    with pytest.raises(GrnoptError, match=r"Save it in UTF-8\.$"):
        read_network(path)


@pytest.mark.parametrize(
    "text",
    [
        "#1.2|2\t2|Name\tDescription\t0h\t2h|A\tna\t1\t2|B\tna\t3\t4",  # GCT
        "YORF\tNAME\tGWEIGHT\t0h\t2h|EWEIGHT\t\t\t1\t1|A\tx\t1\t1\t2|B\t\t1\t3\t4",  # PCL
        "tracking_id\tlocus\t0h_FPKM\t2h_FPKM|A\tI:1-9\t1\t2|B\tI:20-29\t3\t4",  # Cufflinks
    ],
)
def test_what_programs_put_beside_the_values(file, text):
    data = read_series(file(text))
    assert (data.genes, data.times.tolist()) == (("A", "B"), [0, 2])
    assert_array_equal(data.values, [[1, 3], [2, 4]])
