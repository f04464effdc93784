from itertools import product

import numpy as np
import pytest
from scipy.special import logsumexp

import grnopt
from grnopt import Wiring
from tables import prior_of, problem_of, series_of


def bits(size):
    return np.arange(1 << size)[:, None] >> np.arange(size) & 1


def wrong(table, counts):
    return counts[np.arange(len(table)), 1 - np.asarray(table, int)].sum()


@pytest.mark.parametrize("variant", [0, 1])
def test_bnp_thresholds_the_signed_sum(variant):
    for signs in product((1, -1), repeat=3):
        table = grnopt.get_model("bnp").table(Wiring(0, (0, 1, 2), signs, variant), None)
        np.testing.assert_array_equal(table, bits(3) @ signs + variant - 0.5 > 0)


def test_bnp_evidence_is_the_mean_likelihood_of_its_rules():
    model, rates = grnopt.get_model("bnp"), np.array([0.01, 0.2, 0.5])
    transitions = problem_of(grnopt.random_network(4, 2, noise=0.2).simulate(40)).transitions()
    wirings = [Wiring(0, (), ()), Wiring(0, (1, 3), (0, -1)), Wiring(0, (0, 1, 2), (0, 0, 0))]
    sets = grnopt.Sets.of(wirings)
    found = model.evidence(transitions.count(0, sets), sets, (0, 1), rates)
    for wiring, row in zip(wirings, found, strict=True):
        counts = transitions.table(0, wiring.regulators)
        rules = product(product(*[(s,) if s else (1, -1) for s in wiring.signs]), (0, 1))
        tables = [model.table(Wiring(0, wiring.regulators, *rule), None) for rule in rules]
        flips = np.array([wrong(table, counts) for table in tables])[:, None]
        each = flips * np.log(rates) + (counts.sum() - flips) * np.log1p(-rates)
        np.testing.assert_allclose(row, logsumexp(each, axis=0) - np.log(len(tables)))


@pytest.mark.parametrize("bias", [[0.5, -0.5], {"A": -0.5, "B": 0.5}, None])
def test_biases_follow_the_columns_or_the_names_or_the_data(bias):
    data = series_of([[1, 0]] * 6, "BA")
    result = grnopt.infer(data, grnopt.get_model("bnp", bias=bias), "likelihood")
    assert str(result.network) == "B = 1\nA = 0"


@pytest.mark.parametrize("bias", [0.3, [0.5], {"C": 0.5}])
def test_bad_biases(bias):
    with pytest.raises(grnopt.GrnoptError, match="bias"):
        grnopt.infer(series_of([[1, 0]] * 6, "BA"), grnopt.get_model("bnp", bias=bias))


@pytest.mark.parametrize("seed", range(40))
def test_agn_finds_the_best_table_that_the_signs_allow(seed):
    rng = np.random.default_rng(seed)
    signs, counts = tuple(rng.integers(-1, 2, 3).tolist()), rng.integers(4, size=(8, 2)) * 0.7

    def allowed(table):
        slopes = [table[np.arange(8) | 1 << i] - table[np.arange(8) & ~(1 << i)] for i in range(3)]
        return all((sign * slope >= 0).all() for sign, slope in zip(signs, slopes, strict=True))

    table = grnopt.get_model("agn").table(Wiring(0, (0, 1, 2), signs, 0), counts).astype(int)
    assert allowed(table)
    assert wrong(table, counts) == pytest.approx(
        min(wrong(t, counts) for t in bits(8) if allowed(t))
    )


def filled(table, seen, signs=None):
    size = len(table).bit_length() - 1
    counts = np.eye(2)[np.asarray(table, int)] * np.asarray(seen)[:, None]
    wiring = Wiring(0, tuple(range(size)), signs or (0,) * size, 0)
    return grnopt.Rule(
        list("ABCDEFGH"[:size]), grnopt.get_model("agn").table(wiring, counts), signs
    )


def is_monotone(rule):
    return tuple(map(bool, rule.signs)) == rule.acts


@pytest.mark.parametrize("seed", range(40))
def test_agn_fills_in_a_monotone_rule_wherever_one_fits(seed):
    rng = np.random.default_rng(seed)
    table, seen = rng.integers(2, size=8), rng.random(8) < 0.7
    rule = filled(table, seen)
    fitting = [grnopt.Rule(list("ABC"), t) for t in bits(8) if (t == table)[seen].all()]
    assert rule in fitting
    assert is_monotone(rule) == any(map(is_monotone, fitting))
    if is_monotone(rule):
        assert sum(rule.acts) == min(sum(other.acts) for other in fitting if is_monotone(other))


@pytest.mark.parametrize("size", range(1, 9))
def test_agn_keeps_to_the_data_and_the_signs_when_it_fills_in(size):
    rng = np.random.default_rng(size)
    weights = rng.choice([-2, -1, 1, 2], size)
    table, seen = bits(size) @ weights > 0, rng.random(1 << size) < 0.4
    rule = filled(table, seen, tuple((np.sign(weights) * rng.integers(2, size=size)).tolist()))
    assert (rule.table == table)[seen].all()
    assert is_monotone(grnopt.Rule(rule.regulators, rule.table))


@pytest.mark.parametrize("weight", [0.01, 1, 50])
def test_agn_recovers_a_threshold_rule_from_half_its_patterns(weight):
    seen = np.random.default_rng(0).permutation(64) < 32
    rule = filled(bits(6) @ [1, -1, 1, 1, -1, 1] >= 1, seen * weight)
    assert str(rule) == "A + C + D + F - B - E >= 1"


@pytest.mark.parametrize("silent", [[2, 2], [0, 0.3]])
def test_agn_treats_a_tie_or_a_trace_as_silence(silent):
    counts = np.array([[9, 0], [0, 9], silent, [0, 9]])
    assert grnopt.get_model("agn").table(Wiring(0, (0, 1), (0, 0), 0), counts).tolist() == [
        0,
        1,
        0,
        1,
    ]


def test_agn_marks_the_patterns_that_it_never_saw():
    data = series_of([[0, 0, 0], [1, 0, 0], [0, 1, 1], [0, 0, 1], [0, 0, 0]], "ABC")
    rule = grnopt.infer(data, "agn", "tsallis", prior=prior_of("A C +-, B C +-")).network.rules["C"]
    assert str(rule) == "A | B  [1 of 4 patterns never observed]"
    assert rule.unobserved == [{"A": 1, "B": 1}]


def test_many_open_signs_are_settled_one_at_a_time():
    genes, signs = list("ABCDEFGHIJK"), [1, -1, -1, 1, 1, -1, 1, -1, -1, 1, -1]
    table = grnopt.get_model("bnp").table(Wiring(0, tuple(range(11)), tuple(signs), 1), None)
    rules = {gene: grnopt.Rule([gene], [1, 0]) for gene in genes} | {"Z": grnopt.Rule(genes, table)}
    data = grnopt.Network(rules).simulate(2, 2000)
    prior = prior_of(", ".join(f"{gene} Z +-" for gene in genes))
    assert grnopt.infer(data, "bnp", "tsallis", prior=prior).network.rules["Z"] == rules["Z"]
