"""sample, predict, effects and suggest."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

import grnopt
from grnopt import GrnoptError, GrnoptWarning, Network, Rule

START = {"A": 1, "B": 1, "C": 0, "D": 1}


def test_boolean_courses_are_those_of_the_true_network(boolean, chain):
    table = boolean.predict([0, 5, 10, 25], START, {"A": 0})
    runs = chain.simulate(6, 4000, start=START, clamps={"A": 0}).to_frame().groupby("time").mean()
    assert list(table) == ["gene", "time", "mean", "low", "high"]
    true = [runs.loc[time / 5, gene] for gene, time in zip(table.gene, table.time, strict=True)]
    assert table["mean"].to_numpy() == pytest.approx(true, abs=0.08)
    assert table["mean"].between(table.low, table.high).all()
    halfway = boolean.predict(2.5, START, {"A": 0})["mean"].to_numpy()
    assert halfway == pytest.approx(
        table.query("time <= 5").groupby("gene", sort=False)["mean"].mean()
    )


def test_boolean_effects(boolean):
    table = boolean.effects({"A": 0}).set_index("gene")
    assert list(table) == ["baseline", "mean", "low", "high", "p_up"]
    assert table.baseline[["A", "B", "C"]].to_numpy() == pytest.approx([0.9, 0.82, 0.24], abs=0.05)
    assert table["mean"][["A", "B", "C"]].to_numpy() == pytest.approx([0, 0.1, 0.82], abs=0.05)
    assert table.p_up[["B", "C", "D"]].to_numpy() == pytest.approx([0, 1, 0.5], abs=0.1)


def test_a_knockout_is_no_expression_and_not_the_lowest_level_seen(continuous, relaxing):
    table = continuous.effects({"A": 0}).set_index("gene")
    assert table.baseline.to_numpy() == pytest.approx([800, 800, 400, 800], abs=30)
    assert table["mean"]["A"] == 0
    assert table.high["B"] < relaxing().to_frame().B.min()
    assert (table.p_up["B"], table.p_up["C"]) == (
        pytest.approx(0, abs=0.1),
        pytest.approx(1, abs=0.1),
    )
    assert table["mean"]["D"] == pytest.approx(800, abs=40)


def test_continuous_courses_are_in_the_datas_units(continuous, relaxing):
    first = relaxing().to_frame().iloc[0]
    assert continuous.predict(0)["mean"].to_numpy() == pytest.approx(first[list("ABCD")].to_numpy())
    start = {"A": 950, "B": 650, "C": 600, "D": 650}
    after = continuous.predict(10, start).set_index("gene")["mean"]
    assert after[["B", "C", "D"]].to_numpy() == pytest.approx([830, 570, 740], abs=30)
    pd.testing.assert_frame_equal(continuous.predict(10, first), continuous.predict(10))


def test_a_failed_sample_is_not_the_start():
    data, _ = grnopt.datasets.kinetics.hill(10, 0, grnopt.datasets.kinetics.intensities)
    values = data.values.copy()
    values[0] = 0
    with pytest.warns(GrnoptWarning, match="look failed"):
        result = grnopt.infer(replace(data, values=values))
    assert result.predict(0)["mean"].to_numpy() == pytest.approx(values[1])


def test_answers_do_not_depend_on_the_order_of_the_genes(continuous, relaxing):
    turned = grnopt.infer(relaxing().select("DCBA"[i] for i in range(4))).effects({"B": 1})
    pd.testing.assert_frame_equal(turned[::-1].reset_index(drop=True), continuous.effects({"B": 1}))


def test_a_dose_is_given_as_an_input():
    rng, doses = np.random.default_rng(0), np.repeat([0, 1, 2, 4, 0, 1, 2, 4], 8)
    sheet = pd.DataFrame({"series": np.repeat(range(8), 8), "time": [*range(8)] * 8, "drug": doses})
    values = pd.DataFrame({"A": 100 + 50 * doses * (1 - 0.5**sheet.time), "B": 100.0})
    values = (values + 3 * rng.normal(size=values.shape)).rename(index=str)
    data = grnopt.TimeSeries.from_samples(values, sheet.assign(sample=values.index), "drug")
    result = grnopt.infer(data)
    table = result.predict([1, 7], inputs={"drug": 3})
    assert list(table.gene.unique()) == ["A", "B"]
    assert table["mean"].to_numpy() == pytest.approx([175, 249, 100, 100], abs=15)
    with pytest.raises(GrnoptError, match="drug is a treatment"):
        result.effects({"drug": 0})


def test_without_a_posterior_there_is_one_network_and_no_interval(relaxing):
    for scorer in ("tsallis", "gaussian"):
        result = grnopt.infer(relaxing(), scorer=scorer, searcher="sffs")
        table = result.effects({"A": 0}).set_index("gene")
        assert 0 < table["mean"]["B"] < table.baseline["B"] < 1000
        assert table[["low", "high", "p_up"]].isna().all(axis=None)
        assert result.sample(2) == [result.network] * 2
        with pytest.raises(GrnoptError, match="no posterior"):
            result.suggest()


def test_a_scorer_without_dynamics_says_so(continuous):
    ranked = replace(continuous, equations=None)
    with pytest.raises(GrnoptError, match="fits no dynamics"):
        ranked.predict(1)
    assert sum(("A", 1) in each.rules["B"].edges for each in ranked.sample(200)) > 170


def test_steady_states_give_effects_and_no_times():
    rng = np.random.default_rng(0)
    a = rng.uniform(0, 1, 60)
    values = pd.DataFrame({"A": a, "B": 1 - 0.8 * a + 0.02 * rng.normal(size=60)}).rename(index=str)
    data = grnopt.TimeSeries.from_samples(
        values, pd.DataFrame({"sample": values.index, "time": np.nan})
    )
    result = grnopt.infer(data, prior=grnopt.Prior(["A"]))
    assert result.effects({"A": 0})["mean"][1] == pytest.approx(1, abs=0.1)
    with pytest.raises(GrnoptError, match="only steady states"):
        result.predict(1)


def test_dynamics_that_do_not_settle_are_named(boolean):
    ring = {"A": Rule("B", [1, 0]), "B": Rule("A", [0, 1]), "C": Rule([], [0]), "D": Rule([], [0])}
    cycling = replace(boolean, network=Network(ring), draws=())
    with pytest.warns(GrnoptWarning, match=r"the clamps these genes do not settle.*: A, B\."):
        table = cycling.effects({"C": 1})
    assert table["mean"].to_numpy() == pytest.approx([0.5, 0.5, 1, 0])


@pytest.mark.parametrize(
    ("question", "message"),
    [
        (lambda r: r.effects({"a": 0}), "no such gene: 'a'. Did you mean 'A'"),
        (lambda r: r.effects({"A": 0.5}), "Use 0 .knocked out. or 1"),
        (lambda r: r.effects("A"), "A clamp is"),
        (lambda r: r.predict(1, {"A": 1}), "lacks C, B, D"),
        (lambda r: r.predict(1, START | {"E": 1}), "start names no such gene: 'E'"),
        (lambda r: r.predict(1, START | {"A": np.nan}), "finite number"),
        (lambda r: r.predict(1, START | {"A": 7}), "0 or 1, not 7"),
        (lambda r: r.predict(1, inputs={"drug": 1}), "no such treatment"),
        (lambda r: r.predict([1, -2]), "cannot be negative: -2"),
        (lambda r: r.predict([]), "one or more"),
        (lambda r: r.predict("soon"), "one or more"),
        (lambda r: r.predict(1e12), "10,000 steps of 5"),
        (lambda r: r.suggest(genes=["E"]), "no such gene: 'E'"),
        (lambda r: r.suggest(size=2, genes="A"), "at most the number of genes"),
        (lambda r: r.sample(0), "at least 1"),
    ],
)
def test_bad_questions(boolean, question, message):
    with pytest.raises(GrnoptError, match=message):
        question(boolean)


@pytest.mark.parametrize("kind", ["boolean", "continuous"])
def test_drawn_edges_are_as_frequent_as_they_are_probable(kind, chain, relaxing):
    result = grnopt.infer(chain.simulate(8, 5) if kind == "boolean" else relaxing(1))
    drawn = pd.concat([each.edges for each in result.sample(200)])
    shares = drawn.value_counts(["regulator", "target"]) / 200
    rated = result.ranking().set_index(["regulator", "target"]).probability
    assert rated.between(0.2, 0.8).any()
    assert shares.reindex(rated.index, fill_value=0).to_numpy() == pytest.approx(rated, abs=0.2)
    assert result.sample(5, seed=1) == result.sample(5, seed=1) != result.sample(5, seed=2)


def test_suggest_picks_the_clamp_that_tells_rivals_apart(boolean):
    """At rest A and B are both on, so only clamping one of them shows which C follows."""
    rules = {"A": Rule([], [1]), "B": Rule([], [1]), "D": Rule([], [1])}
    rivals = [Network({"C": Rule(gene, [0, 1]), **rules}, 0.001) for gene in "AB"]
    result, rest = replace(boolean, draws=tuple(rivals)), dict.fromkeys("ABCD", 1)
    table = result.suggest(3, rest)
    assert table.clamps[0] in ({"A": 0}, {"B": 0})
    assert sorted(table.settles[0]) == [("A", "C"), ("B", "C")]
    assert table.information.to_numpy() == pytest.approx([np.log(2), 0, 0], abs=1e-3)
    assert result.suggest(1, rest, genes=["C", "D"]).information[0] < 0.1
    assert result.suggest(1, rest, value=1).information[0] < 0.1
    pairs = result.suggest(100, rest, size=2).clamps
    assert len({frozenset(each.items()) for each in pairs}) == len(pairs) == 24
    assert pairs[0].get("A", 1) != pairs[0].get("B", 1)


@pytest.mark.parametrize("kind", ["boolean", "continuous"])
def test_a_saved_result_gives_the_same_answers(kind, request, tmp_path):
    result = request.getfixturevalue(kind)
    result.save(tmp_path / "result.json")
    loaded = grnopt.load_result(tmp_path / "result.json")
    for ask in (
        lambda r: r.predict([3, 20]),
        lambda r: r.effects({"B": 0}),
        lambda r: r.suggest(2),
    ):
        pd.testing.assert_frame_equal(ask(loaded), ask(result))
    assert loaded.sample(5) == result.sample(5)


def test_a_result_that_kept_nothing_of_its_data_asks_for_what_it_lacks(boolean, continuous):
    old = replace(boolean, source=None, draws=())
    with pytest.raises(GrnoptError, match="Give start="):
        old.predict(1)
    with pytest.warns(GrnoptWarning, match="times count steps"):
        assert old.predict(1, START, {"A": 0})["mean"][2] == pytest.approx(0.37, abs=0.06)
    with pytest.raises(GrnoptError, match="Run infer again"):
        replace(continuous, source=None, equations=None).effects({"A": 0})
