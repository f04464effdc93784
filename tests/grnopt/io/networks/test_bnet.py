import numpy as np
import pytest

from grnopt import GrnoptError, GrnoptWarning, Network, Rule, datasets, read_network
from networks import all_states

CLEAN = "targets, factors\nA, B & !C\nB, A | C\nC, 1\n"


@pytest.fixture
def read(tmp_path):
    def read(text, encoding="utf-8", suffix=".bnet"):
        (tmp_path / f"model{suffix}").write_bytes(text.encode(encoding))
        return read_network(tmp_path / f"model{suffix}")

    return read


@pytest.mark.parametrize(
    ("formula", "meaning"),
    [
        ("A | B & C", lambda a, b, c: a or (b and c)),
        ("!A & B | C", lambda a, b, c: (not a and b) or c),
        ("!(A | B) & !!C", lambda a, b, c: not (a or b) and c),
        ("not A AND (B or FALSE) || ~C && true", lambda a, b, c: (not a and b) or not c),
        ("all(A, !B) | !any(B, C)", lambda a, b, c: (a and not b) or not (b or c)),
        ("maj(A, B, C)", lambda a, b, c: a + b + c >= 2),
        ("maj(A, B)", lambda a, b, c: a and b),
        ("sumis(A, B, !C, 2)", lambda a, b, c: a + b + (not c) == 2),
        ("sumgt(A & B, 1, C, 1)", lambda a, b, c: (a and b) or c),
        ("sumlt(A, sumis(B, C, 0), 1) & C", lambda a, b, c: not a and c),
    ],
)
def test_formulas(read, formula, meaning):
    states = all_states(3)
    following = read(f"A, {formula}\nB, B\nC, C").step(states)[:, 0]
    assert following.tolist() == [bool(meaning(*state)) for state in states.tolist()]


def test_random_formulas_agree_with_numpy(read):
    rng, states = np.random.default_rng(0), all_states(4).astype(bool)

    def formula(depth):
        if not depth:
            return "ABCD"[rng.integers(4)]
        forms = ["!{}", "({})", "{} & {}", "{}|{}", "!({} | {})"]
        return forms[rng.integers(5)].format(formula(depth - 1), formula(rng.integers(depth)))

    for _ in range(20):
        texts = [formula(5) for _ in "ABCD"]
        network = read("\n".join(map("{}, {}".format, "ABCD", texts, strict=True)))
        columns = dict(zip("ABCD", states.T, strict=True))
        expected = [eval(text.replace("!", "~"), columns) for text in texts]
        assert (expected == network.step(states).T).all()


@pytest.mark.parametrize(
    ("text", "encoding"),
    [
        (CLEAN.replace("\n", "\r\n"), "utf-8-sig"),
        (CLEAN, "utf-16"),
        ("# Fauré et al.\n\n" + CLEAN.replace("\n", "  # why\n\n"), "cp1252"),
        (CLEAN.upper().replace(", ", ";"), "ascii"),
        (CLEAN.replace(", ", "\t"), "ascii"),
        ('"' + CLEAN.replace(", ", '","').replace("\n", '"\n"'), "ascii"),
        (CLEAN.partition("\n")[2].rstrip(), "ascii"),
        (CLEAN.replace("\n", ", 1\n").replace("1", "probabilities", 1), "ascii"),
        (CLEAN.replace("\n", ", 1e0\n").replace("1e0", "probabilities", 1), "ascii"),
        (CLEAN.replace("\n", ", 1.\n").replace("1.", "probability", 1), "ascii"),
    ],
)
def test_files_as_people_save_them(read, text, encoding):
    assert read(text, encoding) == read(CLEAN)


def test_a_regulator_without_a_rule_keeps_its_value(read):
    assert read("HLA-A, TGFβ").rules == {g: Rule(["TGFβ"], [0, 1]) for g in ("HLA-A", "TGFβ")}


def test_an_input_that_looks_like_a_slip_of_case_is_pointed_out(read):
    with pytest.warns(GrnoptWarning, match="cdh1 has no rule.*Cdh1"):
        read("Cdh1, !cdh1")


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "no rules"),
        ("My model\nA, A", "Line 1 is not"),
        ("A, A\nB,", "Line 2"),
        ("A, A\n\nB, A &", "Line 3, the rule for B.*ends too soon"),
        ("A, (A", r"\) is missing"),
        ("A, A)", r"\( is missing"),
        ("A, A B", "Join genes"),
        ("A, A + B", "Join genes"),
        ("A, A, B", "Join genes"),
        ("A, ()", "must stand"),
        ("A, 2", "neither 0, 1"),
        ("A, A[-2]", "time delay"),
        ("A, sumgt(A, B)", "whole number"),
        ("A, A\nA, !A", "Lines 1 and 2"),
        ("targets, factors, probabilities\nA, A, 0.6\nA, !A, 0.4", "probabilistic"),
        ("A, __import__('os').getcwd()", "cannot go on"),
        pytest.param("A, " + "(" * 100_000 + "A" + ")" * 100_000, "nested", id="deep"),
        pytest.param("A, " + " | ".join(f"G{i}" for i in range(40)), "40 regulators", id="wide"),
    ],
)
def test_bad_files_are_refused_with_the_cause(read, text, message):
    with pytest.raises(GrnoptError, match=rf"model\.bnet: .*{message}"):
        read(text)


def test_tables_that_would_fill_the_memory_are_refused(read):
    wide = " | ".join(f"G{i}" for i in range(20))
    with pytest.raises(GrnoptError, match="rows in all"):
        read("\n".join(f"G{i}, {wide}" for i in range(2_000)))


def test_rules_at_the_limits_are_read(read):
    assert str(read("A, " + "!(" * 2_000 + "A" + ")" * 2_000)) == "A = A"
    assert read("A, " + " & ".join(f"G{i}" for i in range(20))).rules["A"].table.sum() == 1


def test_what_is_written(tmp_path):
    rules = {"TGFβ": Rule(["TGFβ", "or"], [1, 0, 1, 0], [0, 1]), "or": Rule([], [1])}
    Network(rules).write(tmp_path / "n.bnet")
    assert (tmp_path / "n.bnet").read_bytes().decode("ascii").splitlines() == [
        "targets, factors",
        "TGFbeta, !TGFbeta",
        "g_or, 1",
        '# grnopt: TGFbeta is "TGF\\u03b2"',
        '# grnopt: g_or is "or"',
        "# grnopt: TGFbeta also has the edges +g_or",
    ]


def test_an_edited_rule_prevails_over_the_comment(read, tmp_path):
    datasets.cell_cycle().write(tmp_path / "n.bnet")
    edited = (tmp_path / "n.bnet").read_text().replace("CycB, 0", "CycB, Cdc20")
    assert read(edited).rules["CycB"] == Rule(["Cdc20", "Cdh1"], [0, 1, 0, 1], [1, -1])


CNET = "# 1 = Cln1,2\n.v 3\n.n 1 2 2 3\n1- 1\n-0 1\n01 0\n.n 2 0\n.n 3 0\n1\n"


def test_cnet(read):
    assert str(read(CNET, suffix=".cnet")) == "Cln1,2 = G2 | !G3\nG2 = 0\nG3 = 1"


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("01 0", "11 0"),
        ("1- 1", "1 1"),
        (".v 3", ".v 999999999"),
        ("2 2 3", "2 2 4"),
        ("2 0", "1 0"),
    ],
)
def test_bad_cnet_is_refused(read, old, new):
    with pytest.raises(GrnoptError):
        read(CNET.replace(old, new), suffix=".cnet")
