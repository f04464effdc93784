import itertools
import pickle

import numpy as np
import pytest

from grnopt import GrnoptError, Rule
from grnopt.networks.logic import normal_form


def plain_table(text, names):
    """Python's own reading of an expression that this test made."""
    code = compile(text.replace("!", "not ").replace("&", "and").replace("|", "or"), "", "eval")
    patterns = range(1 << len(names))
    return [int(eval(code, {n: p >> i & 1 for i, n in enumerate(names)})) for p in patterns]


@pytest.mark.parametrize(
    ("table", "text", "signs"),
    [
        ([0, 0, 0, 0], "0", (0, 0)),
        ([1, 1, 1, 1], "1", (0, 0)),
        ([0, 1, 0, 1], "A", (1, 0)),
        ([0, 1, 0, 0], "A & !B", (1, -1)),
        ([1, 0, 1, 1], "!A | B", (-1, 1)),
        ([0, 1, 1, 0], "(!A & B) | (A & !B)", (0, 0)),
    ],
)
def test_expression_and_signs(table, text, signs):
    rule = Rule(["A", "B"], table)
    assert (str(rule), rule.signs) == (text, signs)


def test_the_shorter_form_is_printed():
    table = plain_table("(A | B) & (C | D) & !E", "ABCDE")
    assert Rule(list("ABCDE"), table).expression == "!E & (A | B) & (C | D)"


def test_every_expression_means_its_table():
    rng = np.random.default_rng(0)
    tables = [*itertools.product((0, 1), repeat=8)]
    tables += [rng.random(1 << k) < share for k in range(9) for share in (0.1, 0.5, 0.9)]
    for table in tables:
        names = list("ABCDEFGH")[: len(table).bit_length() - 1]
        assert plain_table(Rule(names, table).expression, names) == list(table)


def test_no_term_is_redundant():
    for seed in range(20):
        _, terms = normal_form(np.random.default_rng(seed).integers(2, size=32, dtype=np.uint8))
        cubes = [{p for p in range(32) if all(p >> i & 1 == on for i, on in t)} for t in terms]
        assert all(cube - set().union(*cubes[:i], *cubes[i + 1 :]) for i, cube in enumerate(cubes))


@pytest.mark.parametrize("size", [1, 3, 4, 10])
def test_effects_match_a_look_at_every_pair_of_patterns(size):
    rng = np.random.default_rng(size)
    bits = np.arange(1 << size)[:, None] >> np.arange(size) & 1
    for trial in range(30):
        table = bits @ rng.integers(-1, 2, size) > 0 if trial % 2 else rng.random(1 << size) < 0.2
        rule = Rule([f"G{i}" for i in range(size)], table)
        for i in range(size):
            changes = set(table[bits[:, i] == 1].astype(int) - table[bits[:, i] == 0]) - {0}
            assert (rule.acts[i], rule.signs[i]) == (bool(changes), sum(changes))


def test_an_ignored_regulator_keeps_its_declared_sign():
    rule = Rule(["A", "B"], [0, 1, 0, 1], np.array([0, -2]))
    assert (rule.signs, rule.directions, rule.acts) == ((1, -2), (1, -1), (True, False))


def test_equality_ignores_the_order_of_the_regulators():
    one = Rule(list("ABC"), plain_table("A & !B | C", "ABC"))
    same = Rule(list("CAB"), plain_table("A & !B | C", "CAB"))
    assert one == same == pickle.loads(pickle.dumps(one))
    assert hash(one) == hash(same)
    assert one != Rule(list("CAB"), plain_table("C & !B | A", "CAB"))


def test_unobserved_patterns_are_marked():
    rule = Rule(["A", "B"], [0, 1, 0, 0], observed=[True, True, False, True])
    assert rule.unobserved == [{"A": 0, "B": 1}]
    assert str(rule) == "A & !B  [1 of 4 patterns never observed]"


@pytest.mark.parametrize(
    "arguments",
    [
        (["A"], [0, 1, 0]),
        (["A"], [0, 0.5]),
        (["A"], [256, 1]),
        (["A"], [0, -1]),
        (["A", "A"], [0, 0, 0, 1]),
        (["A"], [0, 1], [1, 1]),
        (["A"], [0, 1], None, [True]),
        ([f"G{i}" for i in range(21)], [0]),
    ],
)
def test_bad_rules_are_refused(arguments):
    with pytest.raises(GrnoptError):
        Rule(*arguments)


@pytest.mark.parametrize(
    ("table", "signs", "kept"),
    [
        ([0, 0, 0, 1], (1, -1), (1, 1)),
        ([0, 1, 1, 0], (0, 1), (0, 0)),
        ([1, 0, 1, 0], (2, 1), (-1, 1)),
    ],
)
def test_a_sign_that_the_table_goes_against_is_refused(table, signs, kept):
    with pytest.raises(GrnoptError, match="goes against the sign"):
        Rule(["A", "B"], table, signs)
    assert Rule.unless_contradicted(["A", "B"], table, signs).signs == kept
