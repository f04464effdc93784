"""Outside methods, named pairings and the user's own metrics."""

import numpy as np
import pandas as pd
import pytest

import grnopt
from troubled import small_case, timeless

CASE = small_case()
TRUE = CASE.truth.edges[["regulator", "target"]].assign(weight=1.0)


def returning(table):
    return lambda data, prior, seed: table


def alone(methods, case=CASE, **options):
    return grnopt.compare(case, methods=methods, **{"pairings": {}, "seeds": 1} | options)


def test_a_method_is_scored_as_evaluate_scores_its_table():
    def noisy(data, prior, seed):
        assert prior == grnopt.Prior()
        table = grnopt.baselines.correlation(data).drop(columns="present")
        return table.assign(weight=np.random.default_rng(seed).random(len(table)))

    comparison = grnopt.compare(CASE, methods={"noisy": noisy, "true": returning(TRUE)}, seeds=2)
    runs = comparison.runs
    assert runs.method.tolist() == ["", "", "noisy", "noisy", "true", "true"]
    assert runs.scorer.tolist() == ["default"] * 2 + [""] * 4
    expected = grnopt.evaluate(noisy(CASE.data, grnopt.Prior(), 1), CASE.truth)
    np.testing.assert_array_equal(runs.loc[3, expected.index].astype(float), expected)
    assert runs.loc[5, ["f1", "average_precision"]].tolist() == [1, 1]
    assert len(comparison.select(method="true", seed=0).edges) == len(TRUE)
    assert "2 noted, as in data, noisy: Most pairs count as edges" in repr(comparison)
    assert set(comparison.summary("f1", baseline="true").baseline) == {"", "true"}


@pytest.mark.parametrize(
    ("method", "reason"),
    [
        (lambda data, prior, seed: 1 / 0, "ZeroDivisionError: division by zero"),
        (lambda data: TRUE, "TypeError"),
        (returning(None), "must return a DataFrame"),
        (returning(TRUE.replace("G2", "g2")), "not in the data: g2. Did you mean 'G2'?"),
        (returning(TRUE.assign(weight=[np.nan] + [1] * (len(TRUE) - 1))), "NaN or infinity"),
        (returning(TRUE.assign(weight=np.nan)), "NaN or infinity"),
        (returning(TRUE.assign(weight=np.inf)), "NaN or infinity"),
        (returning(TRUE.assign(target=None)), "The method's table"),
        (returning(TRUE.assign(weight="abc")), "The method's table"),
    ],
)
def test_a_bad_method_is_a_failed_row_with_its_reason(method, reason):
    runs = alone({"bad": method, "good": "correlation"}).runs
    assert runs.status.tolist() == ["failed", "ok"]
    assert reason in runs.reason[0]


def test_pairs_that_a_method_leaves_out_still_count():
    case = grnopt.Case(CASE.data, TRUE[:1])
    runs = alone({"one": returning(TRUE[:1]), "none": returning(pd.DataFrame())}, case).runs
    assert runs[["tp", "fp", "fn", "tn"]].to_numpy().tolist() == [[1, 0, 0, 29], [0, 0, 1, 29]]


def test_the_store_tells_methods_apart_and_reuses_them(tmp_path):
    calls = []

    def counted(table):
        return lambda data, prior, seed: calls.append(seed) or table

    first, again = (alone({"m": counted(TRUE)}, store=tmp_path).runs for _ in range(2))
    pd.testing.assert_frame_equal(first, again)
    assert len(calls) == 1
    assert alone({"m": counted(TRUE[:1])}, store=tmp_path).runs.tp[0] == 1


def test_ranking_files_follow_the_case_and_the_seed(tmp_path):
    small_case(1).truth.edges.assign(weight=0.5).to_csv(tmp_path / "a-1.csv", index=False)
    methods = {
        "each": tmp_path / "{case}-{seed}.csv",
        "one": {"path": tmp_path / "a-1.csv", "separator": ","},
    }
    runs = alone(methods, {"a": small_case}, seeds=2).runs
    assert runs.status.tolist() == ["failed", "ok", "ok", "ok"]
    assert "a-0.csv" in runs.reason[0]
    assert runs.f1[1] == runs.f1[3] == 1
    assert "same ranking is scored on several data sets" in runs.notes[3]


def test_named_pairings_are_not_crossed():
    pairings = {"ours": {}, "theirs": {"scorer": "tsallis", "searcher": "random", "budget": 5}}
    runs = grnopt.compare(CASE, pairings=pairings, seeds=1).runs
    assert runs[["pairing", "scorer", "budget", "method"]].to_numpy().tolist() == [
        ["ours", "default", "default", ""],
        ["theirs", "tsallis", 5, ""],
    ]
    assert runs.score[1] == grnopt.infer(CASE.data, None, "tsallis", "random", budget=5).score


def test_a_users_metric_sees_every_ranking_best_first():
    def first_is_true(ranking, case):
        assert ranking.weight.is_monotonic_decreasing
        return len(ranking[:1].merge(case.truth.edges, on=["regulator", "target"]))

    metrics = {"top": (first_is_true, 0, 1), "noise": lambda ranking, case, result: result.noise}
    wrong = pd.DataFrame({"regulator": ["G1"], "target": ["G1"], "weight": [2.0]})
    methods = {"m": returning(pd.concat([TRUE, wrong]))}
    runs = grnopt.compare(CASE, methods=methods, metrics=metrics, seeds=1).runs
    assert runs.top.tolist() == [1, 0]
    assert runs.noise[0] == grnopt.infer(CASE.data).noise
    assert (runs.status[1], np.isnan(runs.noise[1])) == ("ok", True)
    assert "The metric noise failed: AttributeError" in runs.notes[1]


def test_a_study_finds_functions_and_files_beside_it(tmp_path):
    (tmp_path / "mine.py").write_text(
        "import grnopt\n"
        "def rank(data, prior, seed): return grnopt.baselines.correlation(data)\n"
        "def size(ranking, case): return len(ranking)\n"
        "def case(seed, n=3): return grnopt.datasets.boolean(seed, n_genes=n)\n"
    )
    TRUE[:0].to_csv(tmp_path / "empty.csv", index=False)
    (study := tmp_path / "study.toml").write_text(
        """
        methods = { mine = "mine:rank", same = "correlation", file = "empty.csv" }
        metrics = { size = "mine:size" }
        pairings = {}
        vary = { n = [4], noise = [0.2] }
        seeds = 1
        store = "runs"
        cases.own.function = "mine:case"
        cases.built_in = { boolean = { n_genes = 5 }, prior = { regulators = ["G1"] } }
        cases.drawn = { truth = { n_genes = 3, mean_in_degree = 1 }, simulate.length = 9 }
        """
    )
    arguments = grnopt.read_study(study)
    runs = grnopt.compare(**arguments).runs
    assert list(runs.case.unique()) == ["own:n=4", "built_in:noise=0.2", "drawn:noise=0.2"]
    assert runs["size"].tolist() == [12, 12, 0, 20, 4, 0, 6, 6, 0]
    assert arguments["cases"]["drawn"](0, noise=0.2).truth.noise == 0.2
    pd.testing.assert_frame_equal(timeless(grnopt.compare(**arguments).runs), timeless(runs))
    (tmp_path / "mine.py").write_text((tmp_path / "mine.py").read_text().replace("len(r", "-len(r"))
    assert grnopt.compare(**grnopt.read_study(study)).runs["size"][0] == -12


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"methods": "corelation"}, "Did you mean 'correlation'"),
        ({"methods": "no_such_module:f"}, "Cannot import no_such_module:f"),
        ({"methods": "math:sqr"}, "Did you mean 'sqrt'"),
        ({"methods": "missing.csv"}, "missing.csv"),
        ({"methods": "random_forest:trees=3"}, "Did you mean 'n_trees'"),
        ({"methods": {"m": 3}}, "must be a function of"),
        ({"methods": {"": "correlation"}}, "not empty"),
        ({"pairings": {}}, "nothing to compare"),
        ({"pairings": {"p": {"scorers": "bayes"}}}, "Did you mean 'scorer'"),
        ({"metrics": {"f1": len}}, "cannot be called 'f1'"),
        ({"metrics": {"m": (len, 1, 0)}}, "lowest value, highest value"),
        ({"budget": [1, 2]}, "Give several as budgets="),
        ({"budget": 1, "budgets": [1, 2]}, "not both"),
        ({"vary": {"noise": [0.1]}}, "no case is a function with such a keyword"),
        ({"vary": {"noise": 0.1}}, "a list for each property"),
    ],
)
def test_mistakes_are_refused_before_any_run(arguments, message):
    with pytest.raises(grnopt.GrnoptError, match=message):
        grnopt.compare(CASE, **arguments)


def test_annotations_may_name_what_only_a_type_checker_imports():
    class Lazy(grnopt.Searcher):
        def __init__(self, tries: int = 1, log: Logger | None = None):  # noqa: F821
            self.tries, self.log = tries, log

        def search(self, task):
            task.evaluate(task.space.sample(task.rng, self.tries))

    def case(seed: Seed, noise: Noise = 0.0):  # noqa: F821
        return CASE

    def rows(ranking: Table, case: Case):  # noqa: F821
        return len(ranking)

    options = {"vary": {"noise": [0.1]}, "metrics": {"rows": rows}, "seeds": 1}
    runs = grnopt.compare({"lazy": case}, searchers=[Lazy(2)], **options).runs
    assert (runs.status.tolist(), runs.rows.gt(0).all()) == (["ok"], True)
    with pytest.raises(grnopt.GrnoptError, match="tries must be a whole number"):
        grnopt.get_searcher(Lazy, tries="two")
