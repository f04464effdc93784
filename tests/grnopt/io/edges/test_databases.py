"""Other people's layouts: databases, matrices, lists of targets and SIF."""

import numpy as np
import pandas as pd
import pytest

from grnopt import GrnoptError, GrnoptWarning, Prior, evaluate, read_edges, read_prior

EDGES = {("A", "B", 1), ("B", "C", -1), ("A", "C", 0)}
SIGNED = {("A", "B", 1), ("B", "C", -1), ("A", "C", 1)}
PREAMBLE = '# License\n#\t# RegulonDB is free, "as is"\n' + "# Columns: (1) Gene, target\n" * 60
OMNIPATH = "source target source_genesymbol target_genesymbol is_directed is_stimulation "


def edges_of(path, **options):
    """What both readers make of the file."""
    true = set(read_edges(path, **options).fillna(0).itertuples(False))
    beliefs = read_prior(path, **options).beliefs
    assert true == {(b.regulator, b.target, b.sign) for b in beliefs if b.present}
    return true


def tabs(text):
    return text.replace(" ", "\t").replace("~", " ")


DATABASES = {
    "TRRUST": tabs("A B Activation 12;34|A B Unknown 5|B C Repression 6|")
    + tabs("A C Activation 7|A C Repression 8|A C Activation 9"),
    "TRRUST with a header": "TF,Target,References (PMID),Mode of Regulation|A,B,1,Activation|"
    "B,C,2,Repression|A,C,3,Unknown",
    "OmniPath": tabs(OMNIPATH + "is_inhibition consensus_stimulation consensus_inhibition type|")
    + tabs("P1 P2 A B True True False True False transcriptional|")
    + tabs("P2 P3 B C True False True False True transcriptional|")
    + tabs("P1 P3 A C True True True True False transcriptional"),
    "OmniPath in numbers": tabs(OMNIPATH + "is_inhibition curation_effort|P1 P2 A B 1 1 0 12|")
    + tabs("P2 P3 B C 1 0 1 3|P1 P3 A C 1 0 0 0"),
    "CollecTRI": ",source,target,weight,resources,references,sign_decision|0,A,B,1.0,X;Y,1;2,PMID|"
    "1,B,C,-1.0,X,,regulon|2,A,C,1.0,X,3,default activation|3,A,C,-1.0,X,4,PMID",
    "DoRothEA": "source,confidence,target,mor|A,A,B,1|B,B,C,-0.5|A,C,C,0.3|A,C,C,-0.3",
    "RegulonDB 10": PREAMBLE
    + tabs("A B activator [X,~Y] Weak|B C repressor [X] Strong|A C dual [] Weak|A C activator"),
    "RegulonDB with IDs": PREAMBLE
    + tabs("I1 A I2 B + [X] Weak|I2 B I3 C - [] Weak|I1 A I3 C ? []"),
    "RegulonDB 12": PREAMBLE
    + tabs("1)regulatorId 2)regulatorName 3)RegulatorGeneName 4)regulatedId 5)regulatedName ")
    + tabs("6)function 7)confidenceLevel|I1 Ap A I2 B + S|I2 B  I3 C - C|I1 Ap A I3 C ? ?"),
    "lists": 'TF,Target genes,effect|A,"B, ",+|B,C,-|A,"C; C",',
}


@pytest.mark.parametrize("name", DATABASES)
def test_databases(file, name):
    assert edges_of(file(DATABASES[name])) == EDGES


def test_a_frame_of_omnipath_keeps_its_signs_and_requires_no_undirected_edge():
    frame = pd.DataFrame(
        {"source_genesymbol": ["A", "B"], "target_genesymbol": "C", "extra": [{}, {}]}
    )
    frame = frame.assign(
        is_directed=[True, False], is_stimulation=False, is_inhibition=[True, False]
    )
    assert Prior.from_frame(frame).beliefs == (
        ("A", "C", True, -1, None),
        ("B", "C", None, 0, None),
    )


def test_each_gene_of_a_regulondb_complex_regulates(file):
    text = tabs("2)regulatorName 3)RegulatorGeneName 5)regulatedName 6)function|AB a;b c -")
    assert edges_of(file(text)) == {("a", "c", -1), ("b", "c", -1)}


@pytest.mark.parametrize(
    "columns",
    [
        ["boss", "worker", "how"],
        {"regulator": "Boss", "target": 1, "sign": "how"},
        "boss,worker,how",
        "regulator=boss,target=worker,sign=4",
    ],
)
def test_columns_names_any_headings(file, columns):
    path = file("My notes||worker,source,boss,how|B,x,A,1|C,y,B,-1|C,z,A,")
    assert edges_of(path, columns=columns) == EDGES


def test_columns_counts_from_one_and_can_set_a_column_aside(file):
    assert edges_of(file("x,B,A,+|y,C,B,-|z,C,A,"), columns=[3, 2, 4]) == EDGES
    path = file("TF,target,type|A,B,ChIP")
    with pytest.raises(GrnoptError, match=r"row 2: 'ChIP' is not a sign.*columns="):
        read_edges(path)
    assert (
        edges_of(path, columns={"sign": None}) == edges_of(path, columns="sign=") == {("A", "B", 0)}
    )
    with pytest.raises(GrnoptError, match=r"no column 'targte'.*'target'"):
        read_edges(path, columns=["TF", "targte"])
    with pytest.raises(GrnoptError, match="columns= lists"):
        read_edges(path, columns={"tf": "TF"})


@pytest.mark.parametrize("text", ["strand|A,B,-", 'reviewed,PMID|A,B,0,"1234567,2345678"'])
def test_other_columns_are_neither_signs_nor_weights(file, text):
    assert edges_of(file(f"TF,target,{text}")) == {("A", "B", 0)}


@pytest.mark.parametrize(
    "text",
    [
        ",A,B,C|A,0,0,0|B,1,0,0|C,1,-1,0",
        "targets/regulators;A;B|A;0,0;0,0|B;1,0;0,0|C;1,0;-1,0",
        'A prior||"A"\t"B"|"B"\t1\t0|"C"\t1\t-1',
        "gene,A,B|A,,|B,+,|C,+,-",
        "ID A B|B 1 NA|C 1 -1",
        "TF,B,C|A,1,1|B,0,-1",
        "regulator\\target,A,B,C|A,0,1,1|B,0,0,-1",
        "from/to,B,C|A,1,1|B,0,-1",
    ],
)
def test_matrices(file, text):
    assert edges_of(file(text)) == SIGNED


@pytest.mark.parametrize("corner", [",", "", "gene,", "x,"])
@pytest.mark.parametrize("genes", [("Gene1", "Gene2"), ("7157", "1026")])
def test_a_matrix_of_genes_that_look_like_headings_or_numbers(file, corner, genes):
    a, b = genes
    assert edges_of(file(f"{corner}{a},{b}|{a},0,0|{b},1,0")) == {(a, b, 0)}


@pytest.mark.parametrize("header", ["", "Gene1,Gene2,weight|", "regulator,target,weight|"])
def test_edges_between_numbered_genes_are_no_matrix(file, header):
    assert edges_of(file(f"{header}7157,1026,1|1026,595,1")) == {
        ("7157", "1026", 0),
        ("1026", "595", 0),
    }


def test_a_matrix_may_have_the_genes_src_and_tf(file):
    assert edges_of(file("gene,SRC,TF|A,1,0|B,0,1")) == {("SRC", "A", 0), ("TF", "B", 0)}


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (",A,B,C|A,0,1,0|B,0,0,#REF!|C,0,0,0", "row 3: '#REF!' is not a sign"),
        ("TF,importance|A,1|B,0", "needs columns regulator and target"),
        ("regulator,sign,probability|A,1,0.5", "needs columns regulator and target"),
    ],
)
def test_what_is_nearly_a_matrix_is_refused(file, text, message):
    with pytest.raises(GrnoptError, match=message):
        read_edges(file(text))


def test_a_zero_in_a_matrix_states_nothing_unless_told(file):
    path = file(",A,B|A,0,0|B,1,0|C,0,0")
    assert len(read_prior(path).beliefs) == 1
    assert len(read_prior(path, zero="absent").beliefs) == 6
    assert set(read_edges(path).attrs["genes"]) == {"A", "B", "C"}


def test_a_wide_matrix_may_be_the_other_way_round(file):
    path = file(",A,B,C|A,0,1,1|B,0,0,-1")
    with pytest.warns(GrnoptWarning, match='columns="targets"'):
        read_edges(path)
    assert edges_of(path, columns="targets") == SIGNED
    assert edges_of(path, columns="regulators") == {(b, a, sign) for a, b, sign in SIGNED}


@pytest.mark.parametrize(
    "text", ["A,B,C|0,1,0|1,0,0|0,1,1", "0,1,0|1,0,0|0,1,1", '"A"|"B" 1|"C" 0']
)
def test_a_matrix_without_names_is_refused(file, text):
    with pytest.raises(GrnoptError, match="matrix"):
        read_edges(file(text))


def test_a_frame_as_a_matrix():
    matrix = pd.DataFrame([[1, 0], [1, -1]], ["B", "C"], ["A", "B"])
    expected = Prior.from_frame(pd.DataFrame(sorted(SIGNED)))
    for frame in (
        matrix,
        matrix.replace(0, np.nan),
        matrix.reset_index(),
        matrix.T.rename_axis("source"),
        matrix.T.rename_axis(columns="target"),
    ):
        assert Prior.from_frame(frame) == expected
    assert evaluate(expected.to_frame(), matrix)["f1"] == 1
    assert len(Prior.from_frame(matrix != 0).beliefs) == 3
    weighted = Prior.from_frame(matrix / 4, weights="probabilities")
    assert weighted.beliefs[-1] == ("B", "C", None, -1, 0.25)


@pytest.mark.parametrize("cell", ['"B, ARG5,6"', "B;\xa0ARG5,6", "\"['B', 'ARG5,6']\""])
def test_a_plural_heading_has_lists(file, cell):
    assert edges_of(file(f"TF\tTargets|A\t{cell}")) == {("A", "B", 0), ("A", "ARG5,6", 0)}


@pytest.mark.parametrize("heading", ["Target", "Targets"])
def test_what_may_be_a_list_is_asked_about(file, heading):
    name = "B;C" if heading == "Target" else "B C"
    path = file(f"TF,{heading}|A,{name}|B,A")
    with pytest.raises(GrnoptError, match=f"row 2: '{name}' may be a list.*columns="):
        read_edges(path)
    assert edges_of(path, columns={"target": heading}) == {("A", name, 0), ("B", "A", 0)}


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("X5,6 pd Y5,7|Z1,2 pd X5,6", {("X5,6", "Y5,7", 0), ("Z1,2", "X5,6", 0)}),
        ("a b\tbinds to\tc, d|e f g|h i j|k l m", {("a b", "c, d", 0)}),
        ("A 1 B\t|B -1 C|A + and1|and1 + C", SIGNED),
        ("A, activates, B", {("A", "B", 1)}),
        ("A 1 and1|B -1 and1|and1 1 C|A 1 B", SIGNED),
        ("source interaction target|A 1 AND2|B -1 AND2|AND2 1 C|A 1 B", SIGNED),
        ("A activates and1|and1 inhibits C", {("A", "and1", 1), ("and1", "C", -1)}),
    ],
)
def test_sif(file, text, expected):
    assert edges_of(file(text, "edges.sif")) == expected


def test_an_edge_that_is_commented_out_is_none(file):
    assert edges_of(file('regulator,target|#A,B|# A,C|"# A",D')) == {("# A", "D", 0)}
