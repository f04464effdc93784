"""What real experiments do to the gaussian scorer: rival explanations, and what data are worth."""

import runpy
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import grnopt
from grnopt.datasets import edgeless, kinetics
from grnopt.datasets.courses import as_series

BENCHMARKS = Path(__file__).parents[2] / "examples" / "benchmarks"
DATA, TRUTH = kinetics.discrete(20, 0)


def sure(result):
    edges = result.ranking().query("probability >= 0.9 and regulator != target")
    return set(zip(edges.regulator, edges.target, strict=True))


def pairs(edges):
    return set(zip(edges.regulator, edges.target, strict=True))


def precision(data, truth=TRUTH, **options):
    return grnopt.evaluate(grnopt.infer(data, **options), truth).average_precision


def chance(data, regulator, target, sign):
    row = {"regulator": [regulator], "target": [target], "sign": [sign]}
    ranking = grnopt.infer(data, prior=grnopt.Prior.from_frame(pd.DataFrame(row))).ranking()
    return ranking.set_index(["regulator", "target"]).probability[regulator, target]


@pytest.fixture(scope="module")
def clean():
    return grnopt.infer(DATA)


@pytest.mark.parametrize("kind", edgeless.CONFOUNDED)
def test_independent_genes_give_next_to_no_sure_edge(kind):
    runs = [grnopt.infer(edgeless.CONFOUNDED[kind](30, seed)) for seed in range(3)]
    assert sum(len(sure(result)) for result in runs) <= 1


def test_certainty_is_kept_where_it_is_earned(clean):
    assert len(sure(clean)) > 20
    assert len(sure(clean) - pairs(TRUTH)) <= 1
    assert "Even a clear edge" not in repr(clean)


def test_copies_of_a_course_are_one_piece_of_evidence():
    one = DATA.select_series([0])
    errors = 0.05 * np.random.default_rng(0).normal(size=(4, *one.values.shape))
    result = grnopt.infer(as_series(one.values + errors))
    assert result.settings["estimates"]["courses"] == pytest.approx(1)
    assert result.ranking().probability.max() < 0.5
    assert "hold in independent time courses" in repr(result)


def test_replicate_labels_change_nothing():
    rng, frame = np.random.default_rng(0), DATA.to_frame()
    frame = pd.concat([frame] * 2, ignore_index=True).rename(index=str)
    values = frame[list(DATA.genes)] + 0.2 * rng.normal(size=(len(frame), 20))
    sheet = pd.DataFrame({"sample": frame.index, "condition": frame.series, "time": frame.time})
    dealt = sheet.assign(sample=np.roll(sheet["sample"], len(frame) // 2))
    first, second = (
        grnopt.infer(grnopt.TimeSeries.from_samples(values, s)) for s in (sheet, dealt)
    )
    pd.testing.assert_frame_equal(first.ranking(), second.ranking())
    assert grnopt.evaluate(first, TRUTH).average_precision > 0.85


@pytest.mark.parametrize("spoil", [lambda row: 0 * row, lambda row: 10 + 8 * np.sin(row * 999)])
def test_failed_samples_are_named_and_left_out(clean, spoil):
    values = DATA.values + 10
    values[[21, 70]] = spoil(values[[21, 70]])
    with pytest.warns(grnopt.GrnoptWarning, match="time 5 of series 1, time 6 of series 4"):
        result = grnopt.infer(replace(DATA, values=values))
    assert len(pairs(result.edges) ^ pairs(clean.edges)) <= 5


@pytest.mark.parametrize("error", [0.0, 0.03, 0.2])
def test_a_second_probe_is_no_regulator_and_takes_none_away(clean, error):
    gene, frame = clean.edges.target[0], DATA.to_frame()
    probe = 3 * (frame[gene] + error * np.random.default_rng(0).normal(size=len(frame))) + 1
    found = pairs(grnopt.infer(grnopt.TimeSeries.from_frame(frame.assign(probe=probe))).edges)
    assert not found & {(gene, "probe"), ("probe", gene)}
    assert {edge for edge in sure(clean) if edge[1] == gene} <= found


def test_raw_counts_give_about_what_normalised_ones_do():
    (data, truth), rng = kinetics.discrete(50, 1), np.random.default_rng(0)
    amounts = 300 * np.exp(0.5 * data.values)
    even, raw = (
        replace(data, values=1.0 * rng.poisson(amounts * rng.lognormal(0, sd, (len(amounts), 1))))
        for sd in (0, 0.6)
    )
    assert precision(raw, truth) > precision(even, truth) - 0.06


def test_logs_give_about_what_amounts_do():
    data, truth = kinetics.hill(20, 0, lambda x, rng: np.abs(x + rng.normal(0, 0.03, x.shape)))
    logs = replace(data, values=np.log2(1000 * data.values + 5))
    assert precision(logs, truth) == pytest.approx(precision(data, truth), abs=0.1)


def test_batches_are_taken_out():
    rng = np.random.default_rng(0)
    batches = rng.integers(4, size=len(DATA.times))
    shifted = replace(DATA, values=DATA.values + rng.normal(size=(4, 20))[batches])
    told = replace(shifted, batches=tuple(map(str, batches)))
    assert precision(told) > max(precision(DATA) - 0.1, precision(shifted))


def test_a_shared_factor_hides_few_edges():
    rng = np.random.default_rng(0)
    data, truth = kinetics.discrete(40, 2)
    factor = edgeless.wandering(rng, (8, 16, 1), 0.7).reshape(-1, 1)
    result = grnopt.infer(replace(data, values=data.values + factor * rng.normal(0, 0.7, 40)))
    assert result.settings["estimates"]["factors"] > 0
    assert grnopt.evaluate(result, truth).average_precision > 0.6


def test_many_hidden_causes_leave_coexpression_and_no_certainty():
    rng = np.random.default_rng(0)
    causes = edgeless.wandering(rng, (8, 16, 16), 0.6)
    data = as_series(np.tile(causes, 6) + 0.5 * rng.normal(size=(8, 16, 96)))
    result = grnopt.infer(data, prior=grnopt.Prior(regulators=data.genes[:16]))
    modules = {(data.genes[gene % 16], data.genes[gene]) for gene in range(16, 96)}
    assert result.settings["estimates"]["evidence"] == "coexpression"
    assert pairs(result.ranking().head(80)) == modules
    assert result.ranking().probability.max() < 0.5


def test_exact_courses_are_not_taken_for_hidden_causes():
    rng, courses = np.random.default_rng(0), []
    targets, regulators, signs = edges = kinetics.wiring(40, rng)
    state = rng.normal(size=(6, 40))
    for _ in range(200):
        courses.append(state)
        drive = kinetics.summed(2 * signs * np.tanh(state[:, regulators]), targets, 40)
        state = state + 0.05 * (drive - state)
    data = as_series(np.stack(courses[::10], axis=1))
    assert precision(data, kinetics.truth(40, *edges)) > 0.5


def test_knockouts_alone_give_edges_their_direction():
    rng, genes = np.random.default_rng(0), list("ABCDEFGHIJ")
    held = [*genes, *genes, "", "", "", ""]
    values = pd.DataFrame(rng.normal(1, 0.05, (len(held), 10)), columns=genes).rename(index=str)
    for gene in genes:
        if parent := {"B": "A", "C": "B", "E": "D"}.get(gene):
            values[gene] += 0.8 * (values[parent] - 1)
        values.loc[np.equal(held, gene), gene] = 0
    sheet = pd.DataFrame({"sample": values.index, "time": np.nan, "knockout": held})
    data = grnopt.TimeSeries.from_samples(values, sheet)
    result = grnopt.infer(data)
    assert pairs(result.edges) == {("A", "B"), ("B", "C"), ("D", "E")}
    assert result.network.rules["C"].expression == "B"
    with pytest.raises(grnopt.PairingError, match="only steady states"):
        grnopt.infer(data, scorer="tsallis")


@pytest.mark.parametrize("prior", [None, grnopt.Prior(regulators=["G2"])])
def test_an_input_regulates_and_is_no_target(prior):
    doses = 5.0 * ((DATA.series % 2) * (DATA.times >= 4))
    values = DATA.values.copy()
    values[1:, 0] += 0.5 * doses[:-1] * (DATA.times[1:] > 0)
    result = grnopt.infer(replace(DATA, values=values, doses={"drug": doses}), prior=prior)
    assert ("drug", "G1") in sure(result)
    assert "drug" not in set(result.ranking().target)
    assert str(result.network.rules["drug"]) == "input"


def test_a_wrong_sign_is_not_confirmed(clean):
    regulator, target, sign = clean.edges.iloc[0, :3]
    right, wrong = ("+?", "-?") if sign > 0 else ("-?", "+?")
    assert chance(DATA, regulator, target, right) > 0.95
    assert chance(DATA, regulator, target, wrong) < 0.1


@pytest.mark.parametrize("model", ["agn", "bnp"])
def test_the_rules_agree_with_the_edges(model, tmp_path):
    data, _ = kinetics.hill(30, 0, kinetics.intensities, hubs=True)
    result = grnopt.infer(data, model=model)
    network, columns = result.network, ["regulator", "target", "sign"]
    assert set(map(tuple, network.edges.values)) == set(map(tuple, result.edges[columns].values))
    assert all(all(rule.acts) for rule in network.rules.values())
    inputs = [gene for gene in network.genes if gene not in set(result.edges.target)]
    assert inputs == [gene for gene in network.genes if f"\n{gene} = input" in f"\n{network}"] != []
    states = np.random.default_rng(0).integers(2, size=(5, 30))
    kept = np.isin(network.genes, inputs)
    assert (network.step(states)[:, kept] == states[:, kept]).all()

    result.save(tmp_path / "result.json")
    assert str(grnopt.load_result(tmp_path / "result.json").network) == str(network)
    for name in ("network.bnet", "network.graphml"):
        network.write(tmp_path / name)
        assert pairs(grnopt.read_network(tmp_path / name).edges) == pairs(result.edges)


@pytest.fixture
def benchmark(monkeypatch):
    monkeypatch.syspath_prepend(BENCHMARKS)
    return runpy.run_path(str(BENCHMARKS / "real.py"))


def test_b_subtilis_beats_correlation_and_claims_nothing(shared, benchmark):
    data, gold, regulators = benchmark["organism"](shared, "bsubtilis")
    figures = benchmark["measure"](data, gold, regulators, gold[:0], data.genes)
    assert figures["grnopt"] > 0.12 > figures["correlation"]
    assert figures["likely"] == 0


def test_dream4_gains_from_its_knockouts(shared):
    case = grnopt.datasets.dream(shared / "dream4", 100, knockouts=True)(0)
    assert precision(case.data, case.truth) > 0.75
