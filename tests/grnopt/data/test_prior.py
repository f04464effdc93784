import pandas as pd
import pytest
from numpy import nan
from numpy.testing import assert_array_equal

from grnopt import GrnoptError, GrnoptWarning, Prior


def table(*rows, columns=("regulator", "target", "sign")):
    return pd.DataFrame(rows, columns=columns)


def belief(**cells):
    frame = pd.DataFrame([{"regulator": "A", "target": "B", **cells}])
    return Prior.from_frame(frame).beliefs[0][2:]


@pytest.mark.parametrize(
    ("signs", "expected"),
    [
        (["+", 1, 1.0, "1", "+1", " + "], (True, 1, None)),
        (["-", -1, -1.0, "-1"], (True, -1, None)),
        (["0", 0, 0.0], (False, 0, None)),
        (["+-", "", nan, None, pd.NA], (True, 0, None)),
        (["?"], (None, 0, None)),
    ],
)
def test_signs(signs, expected):
    assert {belief(sign=sign) for sign in signs} == {expected}


@pytest.mark.parametrize(
    ("cells", "expected"),
    [
        ({}, (True, 0, None)),
        ({"probability": 0.3}, (None, 0, 0.3)),
        ({"probability": "30%"}, (None, 0, 0.3)),
        ({"probability": nan}, (None, 0, None)),
        ({"probability": 0.3, "sign": "-"}, (None, -1, 0.3)),
        ({"probability": nan, "sign": "-"}, (True, -1, None)),
        ({"probability": 1, "sign": "?"}, (True, 0, None)),
        ({"probability": 0, "sign": "+"}, (False, 0, None)),
        ({"probability": 0.3, "sign": 1.0, "gain": 2.0}, (True, 1, None)),
    ],
)
def test_probabilities(cells, expected):
    assert belief(**cells) == expected


@pytest.mark.parametrize(
    ("rows", "options", "message"),
    [
        ([("A", "B", "+"), ("A", "B", "?")], {}, "contradicts itself.*A -> B twice"),
        ([("A", "B", "+"), ("A", "B", "0")], {}, "contradicts itself"),
        ([("A", "A", "+")], {"self_loops": False}, "self_loops=False"),
        ([("A", "B", "+")], {"regulators": ["B"]}, "A is not among its regulators"),
        ([("A", "B", "+"), ("B", "B", "+")], {"max_regulators": 1}, "at most 1"),
        ([("A", "B", "x")], {}, "row 0: 'x' is not a sign"),
        ([("A", nan, "+")], {}, "the target has no name"),
        ([], {"others": "none"}, "others must be"),
        ([], {"max_regulators": 2.5}, "whole number"),
        ([], {"regulators": 3}, "list of gene names"),
    ],
)
def test_refusals(rows, options, message):
    with pytest.raises(GrnoptError, match=message):
        Prior.from_frame(table(*rows), **options)


def test_bad_probabilities():
    with pytest.raises(GrnoptError, match="not a probability"):
        belief(probability=1.5)
    with pytest.raises(GrnoptError, match="contradicts itself"):
        belief(probability=0.5, sign=0)


def test_a_signed_row_completes_an_unsigned_one():
    rows = [("A", "B", ""), ("A", "B", "-")]
    for ordered in (rows, rows[::-1]):
        assert Prior.from_frame(table(*ordered)) == Prior.from_frame(table(rows[1]))


def test_candidates():
    edges = table(("A", "B", "-"), ("C", "B", "0"), ("D", "B", "?"))
    candidates = Prior.from_frame(edges, self_loops=False).resolve(["A", "B", "C", "D", "E"])[1]
    assert_array_equal(candidates.regulators, [0, 3, 4])
    assert_array_equal(candidates.signs, [-1, 0, 0])
    assert_array_equal(candidates.required, [True, False, False])
    closed = Prior.from_frame(edges, others="absent").resolve(["A", "B", "C", "D", "E"])
    assert (closed[1].regulators.tolist(), closed[0].regulators.tolist()) == ([0, 3], [])


def test_the_default_cap_grows_with_the_listed_regulators():
    resolved = Prior.from_frame(table(*[(g, "A", "?") for g in "ABCDEFGH"])).resolve([*"ABCDEFGH"])
    assert (resolved[0].cap, resolved[1].cap) == (8, 6)


def test_unknown_genes_raise_unless_dropped():
    prior = Prior.from_frame(table(("A", "B", "+"), ("A", "Cycd", "-")), regulators=["A", "X"])
    genes = ["A", "B", "CycD"]
    with pytest.raises(GrnoptError, match=r"Cycd, X\. Did you mean 'CycD'.*restrict"):
        prior.resolve(genes)
    assert prior.unmatched(genes) == ["Cycd", "X"]
    with pytest.warns(GrnoptWarning, match="Cycd, X, with 1 of its 2 edges"):
        assert prior.restrict(genes) == Prior.from_frame(table(("A", "B", "+")), regulators="A")
    with pytest.raises(GrnoptError, match="None of the prior's genes"):
        prior.restrict(["mA", "mB"])


def test_frame_round_trip_and_printing():
    signs = ["+", "-", "0", "+-", "?", "-"]
    edges = table(*[("A", str(i), s) for i, s in enumerate(signs)])
    prior = Prior.from_frame(edges.assign(probability=[nan] * 5 + [0.2]))
    assert Prior.from_frame(prior.to_frame()) == prior
    assert repr(prior) == "Prior(edges: 3 present, 2 uncertain, 1 absent; other pairs unknown)"
