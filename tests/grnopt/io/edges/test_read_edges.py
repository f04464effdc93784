import pandas as pd
import pytest

import grnopt
from grnopt import GrnoptError, GrnoptWarning, Prior, read_edges, read_prior
from grnopt.io.edges.gold import true_edges


def triples(edges):
    return edges.fillna(0).to_numpy().tolist()


@pytest.mark.parametrize(
    "text",
    [
        "regulator,target,sign|A,B,+|B,NA,-",
        "A list of edges||SIGN; Target; Regulator|1,0; B; A|;;|-1,0; NA; B||Source: a paper",
        "source,target,weight|A,B,1.0|B,NA,-1.0",
        "Gene1,Gene2,Type|A,B,+|B,NA,\N{MINUS SIGN}|A,B,+",
        "TF,target,effect,source|A,B,activation,ChIP|B,NA,Inhibition,ChIP",
        ",from,to,direction|0,A,B,+|1,B,NA,-",
        '"regulator" "target" "sign"|"1" "A" "B" 1|"2" "B" "NA" -1',
        "# regulator\ttarget\tsign|A\tB\t+|# a remark|B\tNA\t-",
        "A\tB\t+|B\tNA\t-",
        "Edges, as published|A,B,+|B,NA,-",
        "A\tB\tActivation\t1234;5678|B\tNA\tRepression\t91011",
        "A activates B|B inhibits NA|C",
        "A\t1\tB|B\t-1\tNA",
        ",,regulator,target,sign|,,A,B,+|,,regulator,target,sign|,,B,NA,-|,,Total,,2",
    ],
)
def test_layouts(file, text):
    assert triples(read_edges(file(text))) == [["A", "B", 1], ["B", "NA", -1]]
    assert read_prior(file(text)).beliefs == (
        ("A", "B", True, 1, None),
        ("B", "NA", True, -1, None),
    )


@pytest.mark.parametrize(
    ("text", "name"),
    [
        ("A,B|A,C", "e.csv"),
        ("A\tB\t1|A\tC\t1", "e.tsv"),
        ("source,target,weight|A,B,1|A,C,1", "e.csv"),
        ("regulator,target,evidence|A,B,ChIP|A,C,", "e.csv"),
        ("A binds B C|D", "e.sif"),
        ("A\tB\t1|A\tC\t1|B\tA\t0|B\tC\t0", "e.tsv"),
    ],
)
def test_unsigned_edges_get_no_sign(file, text, name):
    assert triples(read_edges(file(text, name))) == [["A", "B", 0], ["A", "C", 0]]


@pytest.mark.parametrize("row", ["A,G{},+", '"A" "G{}" 1', "A\tactivates\tG{}"])
def test_a_long_file_is_read_to_its_end(file, row):
    rows = [row.format(i) for i in range(500)]
    rows.insert(400, "# A,B,+")
    assert triples(read_edges(file("|".join(rows))))[-2][:2] == ["A", "G498"]
    assert len(read_edges(file("|".join(rows)))) == 500
    assert len(read_prior(file("|".join(f"G{i}" for i in range(500)))).regulators) == 500


@pytest.mark.parametrize("surplus", [",C", ",,C", ",,,,C"])
def test_a_surplus_cell_is_seen_in_any_row(file, surplus):
    rows = "|".join(f"A,G{i}" for i in range(300))
    with pytest.raises(GrnoptError, match=r"row 302 has \d cells, but the header has 2"):
        read_edges(file(f"regulator,target|{rows}|A,B{surplus}"))


def test_a_long_list_of_genes_is_never_read_as_empty(file):
    rows = "|".join(f"G{i % 5}" for i in range(300))
    with pytest.raises(GrnoptError, match="the target has no name"):
        read_prior(file(f"{rows}|A,B,+|A,C,+"), columns="1,2")


def test_targets_that_stand_first_without_a_header_are_reported(file):
    path = file("|".join(f"G{i},TF{i % 3}" for i in range(12)))
    with pytest.warns(GrnoptWarning, match='more regulators than targets.*columns="2,1"'):
        read_edges(path)
    assert set(read_edges(path, columns="2,1")["regulator"]) == {"TF0", "TF1", "TF2"}


def test_encoding_is_passed_on(file):
    path = file("regulator,target|ген,B", encoding="cp1251")
    assert triples(read_edges(path, encoding="cp1251")) == [["ген", "B", 0]]


def test_genes_called_gene1_are_no_header(file):
    assert len(read_edges(file("Gene1,Gene2|Gene2,Gene3"))) == 2
    assert len(read_edges(file("Gene1,Gene2,+|Gene3,Gene4,-"))) == 2


def test_unknown_headings_are_no_edge(file):
    path = file("boss,worker|A,B|B,C")
    with pytest.raises(GrnoptError, match=r'row 1: boss, worker may be headings.*columns="1,2"'):
        read_edges(path)
    assert len(read_edges(path, columns="boss,worker")) == 2
    assert len(read_edges(path, columns="1,2")) == 3


@pytest.mark.parametrize("title", ["Gene regulatory network", "My network", "Targets of A"])
def test_a_title_of_a_sif_file_is_no_edge(file, title):
    with pytest.warns(GrnoptWarning, match="row 1 is left out as a title"):
        edges = read_edges(file(f"{title}|A binds B|B cleaves C", "e.sif"))
    assert triples(edges) == [["A", "B", 0], ["B", "C", 0]]
    assert edges.equals(read_edges(file("A binds B|B cleaves C", "e.sif")))


def test_a_name_with_a_space_is_no_title(file):
    assert read_edges(file("my gene,B|C,D"))["regulator"].tolist() == ["my gene", "C"]


def test_genes_without_edges_are_remembered(file):
    assert read_edges(file("A pd B|C", "e.sif")).attrs["genes"] == ("A", "B", "C")
    edges = read_edges(file("regulator,target,sign|A,B,1|A,C,0"))
    assert true_edges(edges).attrs["genes"] == ("A", "B", "C")


def test_zero_in_a_partial_list_is_ambiguous(file):
    path = file("A\tB\t1|B\tC\t0|C\tA\t1")
    for read in (read_edges, read_prior):
        with pytest.raises(GrnoptError, match='zero="absent" or zero="represses"'):
            read(path)
    assert read_edges(path, zero="represses")["sign"].tolist() == [1, -1, 1]
    assert triples(read_edges(path, zero="absent")) == [["A", "B", 0], ["C", "A", 0]]


def test_an_edge_with_both_signs_has_none():
    frame = pd.DataFrame({"Gene1": ["A", "A"], "Gene2": ["B", "B"], "Type": ["+", "-"]})
    assert triples(true_edges(frame)) == [["A", "B", 0]]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("regulator,target,sign|A,B,+|B,C,maybe", "row 3: 'maybe' is not a sign"),
        ("regulator,target,sign|A,B,2", "row 2: '2' is not a sign"),
        ("regulator,target,sign|A,B,+|,C,+", "row 3: the regulator has no name"),
        ("regulator,target,sign|A,B,+|A,B,0", "both present and absent"),
        ("regulator,target|A,B|ARG5,6,B", "row 3 has 3 cells"),
        ("regulator,victim,sign|A,B,+", "needs columns regulator and target"),
        ("TF,family|A,bZIP", "needs columns regulator and target"),
        ("A|B|C", "lists genes, not edges"),
        ("", "is empty"),
    ],
)
def test_refusals(file, text, message):
    with pytest.raises(GrnoptError, match=rf"data\.csv.*{message}"):
        read_edges(file(text))


@pytest.mark.parametrize(
    "text", ["NA|ARG5,6|p53", "TF|NA|ARG5,6||p53 ", "My factors||Regulator|p53|NA|ARG5,6|p53",
             '"NA","ARG5,6","p53"', "regulator,|NA,|\"ARG5,6\",|p53,"],
)  # fmt: skip
def test_regulator_list(file, text):
    expected = Prior(["NA", "ARG5,6", "p53"], max_regulators=2)
    assert read_prior(file(text), others="absent", max_regulators=2) == expected


@pytest.mark.filterwarnings("ignore:.*are read as different genes")
def test_unmatched_names_are_dropped_before_the_cap_is_checked(file):
    path = file("source,target|a,B|" + "|".join(f"X{i},B" for i in range(40)) + "|A,B")
    with pytest.warns(GrnoptWarning, match=r"X0, .* 41 of its 42 edges.*letter case: a\."):
        assert read_prior(path, genes=["A", "B"]).beliefs == (("A", "B", True, 0, None),)


@pytest.mark.parametrize("read", [read_edges, read_prior, grnopt.read_ranking])
def test_a_gene_spelt_two_ways_is_reported(file, read):
    with pytest.warns(GrnoptWarning, match="LEXA and lexA are read as different genes"):
        read(file("source,target,weight|LEXA,recA,1|lexA,uvrA,1"))


def test_dates_in_a_prior_are_reported(file):
    with pytest.warns(GrnoptWarning, match="dates: 2-Sep"):
        read_prior(file("regulator,target|2-Sep,A"))


def test_a_written_result_serves_as_prior_and_truth(tmp_path):
    frame = grnopt.datasets.cell_cycle().simulate(40, 3).to_frame()
    data = grnopt.TimeSeries.from_frame(frame.rename(columns={"Rb": "=Rb", "p27": "-p,27"}))
    result = grnopt.infer(data, scorer="tsallis", searcher="sffs")
    result.write_ranking(tmp_path / "ranking.csv")
    assert read_prior(tmp_path / "ranking.csv") == Prior.from_frame(result.edges)
    assert triples(read_edges(tmp_path / "ranking.csv")) == triples(result.edges.iloc[:, :3])


@pytest.mark.parametrize(
    ("name", "edges", "negative"),
    [
        ("alali2022/network.csv", 39, None),
        ("dream4/size100/DREAM4_GoldStandard_InSilico_Size100_1.tsv", 176, 0),
        ("dream4/size10/insilico_size10_1_goldstandard_signed.tsv", 15, None),
        ("beeline/GSD/refNetwork.csv", 79, None),
        ("irma/refNetwork.csv", 8, 3),
        ("sos/sos_goldstandard.tsv", 8, 0),
    ],
)
def test_public_gold_standards(shared, name, edges, negative):
    truth = read_edges(shared / name)
    assert len(truth) == edges
    assert truth["sign"].notna().all() if negative is None else sum(truth["sign"] < 0) == negative


def test_irma_zero_means_repression(shared):
    with pytest.raises(GrnoptError, match="zero="):
        read_edges(shared / "irma/plain/gold-irma.txt")
    names = dict(
        zip(["G1", "G2", "G3", "G4", "G5"], ["CBF1", "GAL4", "SWI5", "GAL80", "ASH1"], strict=True)
    )
    plain = read_edges(shared / "irma/plain/gold-irma.txt", zero="represses").replace(names)
    assert sorted(triples(plain)) == sorted(triples(read_edges(shared / "irma/refNetwork.csv")))


def test_a_column_that_says_which_pairs_are_edges_may_stand_anywhere(tmp_path):
    (path := tmp_path / "gold.csv").write_text("id,is_edge,regulator,target\n7,1,A,B\n8,0,B,A\n")
    assert grnopt.read_edges(path).regulator.tolist() == ["A"]
