import random
import subprocess
import sys
from itertools import product

import numpy as np
import pandas as pd
import pytest

import grnopt
from grnopt._base import parallel
from grnopt.datasets import cell_cycle, cell_cycle_prior
from tables import pairs, prior_of, series_of, values_of, with_unknown

pytestmark = pytest.mark.filterwarnings("ignore::grnopt.GrnoptWarning")

SEARCHERS = ["exhaustive", "random", "sffs", "mcmc", "gp-ei", "ga", "optuna"]
SCORERS = ["likelihood", "tsallis", "bayes", "gaussian"]
TRUTH = grnopt.random_network(6, 2, "bnp", noise=0.1, seed=3)
PAPER = {"model": "bnp:noise=0.1,bias=-0.5", "scorer": "likelihood:start=uniform"}


@pytest.mark.parametrize("missing", [0, 0.3])
@pytest.mark.parametrize(("model", "scorer"), list(product(["agn", "bnp:bias=-0.5"], SCORERS)))
def test_every_searcher_reaches_the_optimum_of_three_unknown_edges(model, scorer, missing):
    data, prior = TRUTH.simulate(60, missing=missing, seed=1), with_unknown(TRUTH, 3)
    known = {belief[:2] for belief in prior.beliefs if belief.present}
    best = grnopt.infer(data, model, scorer, "exhaustive", prior=prior)
    for searcher in SEARCHERS:
        result = grnopt.infer(data, model, scorer, searcher, prior=prior, budget=100)
        assert result.score == pytest.approx(best.score, rel=1e-9), searcher
        assert result.score == pytest.approx(grnopt.score(data, result.network, scorer), rel=1e-9)
        assert result.history["best_score"].iloc[-1] == pytest.approx(result.score, rel=1e-9)
        assert known <= pairs(result.edges) <= pairs(TRUTH.edges)
        assert result.n_evaluations <= 27


@pytest.mark.parametrize("searcher", SEARCHERS[1:])
@pytest.mark.parametrize("scorer", ["likelihood", "tsallis"])
def test_every_searcher_keeps_to_the_prior_and_the_budget(scorer, searcher):
    prior = prior_of("G1 G2 -, G3 G2 0", "unknown", max_regulators=2, self_loops=False)
    data = TRUTH.simulate(40, missing=0.2)
    result = grnopt.infer(data, "bnp", scorer, searcher, prior=prior, budget=12)
    edges = result.edges
    assert result.n_evaluations <= 12
    assert edges["target"].value_counts().max() <= 2
    assert not (edges["regulator"] == edges["target"]).any()
    assert edges.set_index(["regulator", "target"]).loc[("G1", "G2"), "sign"] == -1
    assert ("G3", "G2") not in pairs(result.ranking())


@pytest.mark.parametrize(
    ("scorer", "searcher", "budget"),
    [(None, None, None), ("tsallis", "ga", 30), ("likelihood", "random", 1500)],
)
def test_workers_and_column_order_do_not_matter(scorer, searcher, budget, monkeypatch):
    monkeypatch.setattr(parallel, "_WORTH_SENDING", 0)
    monkeypatch.setattr(parallel, "_WORTH_STARTING", 0)
    monkeypatch.setattr("grnopt.scoring.objective._WORTH_THREADS", 0)
    data = grnopt.random_network(9, 2, noise=0.1).simulate(30, 2, missing=0.2)
    data = data if scorer else grnopt.random_network(18, 2, noise=0.1).simulate(30, 2, missing=0.2)
    options = {"scorer": scorer, "searcher": searcher, "budget": budget, "seed": 7}
    states = random.getstate(), np.random.get_state()[1].tolist()  # noqa: NPY002
    one = grnopt.infer(data, **options)
    two = grnopt.infer(data.select(data.genes[::-1]), n_jobs=2, **options)
    pd.testing.assert_frame_equal(one.ranking(), two.ranking())
    assert (one.network, one.score, one.n_evaluations) == (
        two.network,
        two.score,
        two.n_evaluations,
    )
    assert two.network.genes == data.genes[::-1]
    assert states == (random.getstate(), np.random.get_state()[1].tolist())  # noqa: NPY002


@pytest.mark.parametrize(("searcher", "budget"), [("exhaustive", None), ("gp-ei", 100)])
def test_the_papers_problem(shared, searcher, budget):
    data = grnopt.read_series(shared / "alali2022/series.csv")
    prior = grnopt.read_prior(shared / "alali2022/prior.csv", others="absent")
    assert prior == cell_cycle_prior()
    result = grnopt.infer(data, searcher=searcher, prior=prior, budget=budget, **PAPER)
    assert result.score == pytest.approx(-211.28159814, abs=1e-8)
    lost = pairs(cell_cycle().edges) - pairs(result.edges)
    assert lost == {("CycE", "p27"), ("CycB", "p27"), ("Rb", "E2F")}


@pytest.mark.parametrize(("scorer", "missing"), [("tsallis", 0), ("likelihood", 0.3)])
def test_a_gain_is_the_change_in_score_with_the_other_edges_held(scorer, missing):
    data, model = TRUTH.simulate(50, missing=missing), "bnp:noise=0.1,bias=-0.5"
    result = grnopt.infer(data, model, scorer, "sffs")
    edges, direction = result.edges, 1 if scorer == "likelihood" else -1
    for row in result.ranking().iloc[::4].itertuples():
        same = (edges["regulator"] == row.regulator) & (edges["target"] == row.target)
        added = pd.DataFrame([row._asdict()]).drop(columns="Index")
        changed = edges[~same] if same.any() else pd.concat([edges, added])
        prior = grnopt.Prior.from_frame(changed, others="absent")
        other = grnopt.infer(data, model, scorer, "exhaustive", prior=prior).score
        expected = direction * (result.score - other) * (1 if same.any() else -1)
        assert row.gain == pytest.approx(expected, abs=1e-9)
    assert result.ranking()["gain"].round(9).is_monotonic_decreasing
    assert result.ranking()["probability"].isna().all()


def test_a_large_ranking_keeps_the_best_candidates_of_each_target():
    data = grnopt.random_network(230, 2, noise=0.05).simulate(20, 5)
    result = grnopt.infer(data, scorer="tsallis", prior=grnopt.Prior(max_regulators=2))
    assert set(result.ranking()["target"].value_counts()) == {200}
    assert pairs(result.edges) == pairs(result.network.edges)
    assert result.gene_scores.sum() == pytest.approx(result.score)


def test_an_unknown_noise_is_estimated():
    data = cell_cycle(0.15).simulate(400, missing=0.3)
    result = grnopt.infer(data, "bnp", "likelihood", "sffs", prior=cell_cycle_prior())
    assert result.noise == pytest.approx(0.15, abs=0.02)
    assert result.history["best_score"].is_monotonic_increasing
    assert result.history["evaluation"].is_unique


def test_what_is_picked():
    def picked(data, **options):
        settings = grnopt.infer(data, **options).settings
        return settings["model"], settings["scorer"], settings["searcher"]

    wide = grnopt.random_network(20, 2, noise=0.05).simulate(30, 3)
    blurred = values_of(wide) + np.random.default_rng(0).normal(0, 0.1, (3, 30, 20))
    gappy, prior = cell_cycle().simulate(100, missing=0.5), cell_cycle_prior()
    assert picked(wide) == ("agn", "bayes", "mcmc")
    assert picked(wide, scorer="tsallis") == ("agn", "tsallis", "sffs")
    assert picked(series_of(blurred)) == ("agn", "gaussian", "mcmc")
    assert picked(gappy, prior=prior) == ("bnp", "likelihood", "mcmc")
    assert picked(gappy, prior=prior, budget=10) == ("bnp", "likelihood", "gp-ei")


def test_ctrl_c_while_the_model_is_picked_is_not_lost(monkeypatch):
    def interrupted(task, leads):
        raise KeyboardInterrupt

    monkeypatch.setattr("grnopt.search.survey.opening", interrupted)
    result = grnopt.infer(TRUTH.simulate(30), prior=with_unknown(TRUTH, 3))
    assert result.stopped_by == "interrupt"


def test_thresholds_are_not_picked_for_rules_that_they_cannot_express():
    all_three = grnopt.Rule(["A", "B", "C"], [0] * 7 + [1])
    flip = {gene: grnopt.Rule([gene], [1, 0]) for gene in "ABC"}
    truth = grnopt.Network(flip | {"D": all_three}, noise=0.05)
    result = grnopt.infer(truth.simulate(30, 10), prior=with_unknown(truth, 0))
    assert result.settings["model"] == "agn"
    assert result.network.rules["D"] == all_three


@pytest.mark.parametrize("scorer", [None, *SCORERS])
@pytest.mark.parametrize("model", ["agn", "bnp"])
def test_degenerate_problems_simply_work(model, scorer):
    constant = grnopt.infer(series_of([[0, 1]] * 8), model, scorer)
    assert constant.edges.empty
    assert constant.network.step([[0, 1]]).tolist() == [[0, 1]]
    assert grnopt.infer(series_of([[0], [1]] * 8), model, scorer).network.genes == ("g000",)
    known = grnopt.infer(TRUTH.simulate(30), model, scorer, prior=with_unknown(TRUTH, 0))
    assert pairs(known.edges) == pairs(TRUTH.edges)


def test_a_results_edges_serve_as_a_prior():
    data = grnopt.random_network(8, 2, noise=0.05, seed=2).simulate(30, 5)
    first = grnopt.infer(data)
    prior = grnopt.Prior.from_frame(first.edges, others="absent")
    assert grnopt.infer(data, "agn", prior=prior).network == first.network


EVERY_OTHER = series_of([[0, 1], [np.nan] * 2, [1, 1], [np.nan] * 2, [1, 0]])


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"scorer": "tsalis"}, "Did you mean 'tsallis'"),
        ({"prior": grnopt.Prior(regulators=["G1", "G77"])}, "not in the data: G77"),
        ({"model": "agn:noise=0.5"}, r"\[0, 0.5\)"),
        ({"data": series_of([[[0, 1]], [[1, 1]]])}, "no usable transition"),
        ({"data": EVERY_OTHER, "scorer": "tsallis"}, "one step apart"),
        ({"data": pd.DataFrame()}, "must be a TimeSeries"),
        ({"model": "bnp:noise=0", "scorer": "likelihood"}, "can explain the data"),
        ({"model": "agn:noise=0", "scorer": "bayes:measurement_noise=0"}, "can explain the data"),
        ({"scorer": "tsallis", "searcher": "exhaustive", "budget": 9}, "64 candidates.*is 9"),
        (
            {
                "data": TRUTH.simulate(9, missing=0.3),
                "scorer": "likelihood",
                "searcher": "exhaustive",
            },
            r"9\.61e\+18 candidates",
        ),
        ({"budget": 0}, "budget must be"),
        ({"time_limit": -1}, "time_limit must be"),
        ({"seed": None}, "seed must be"),
        ({"n_jobs": 0}, "n_jobs must be"),
    ],
)
def test_bad_input_is_explained(options, message):
    with pytest.raises(grnopt.GrnoptError, match=message):
        grnopt.infer(**{"data": TRUTH.simulate(100)} | options)


def test_score_needs_the_same_genes():
    with pytest.raises(grnopt.GrnoptError, match="differ in G6"):
        grnopt.score(TRUTH.simulate(5).select(TRUTH.genes[:5]), TRUTH)


def test_progress_is_quiet_off_a_terminal(capsys):
    grnopt.infer(TRUTH.simulate(20), scorer="tsallis")
    assert capsys.readouterr() == ("", "")
    grnopt.infer(TRUTH.simulate(20), scorer="tsallis", progress=True)
    assert "genes" in capsys.readouterr().err


def test_a_default_run_loads_no_heavy_library():
    code = (
        "import sys, grnopt; grnopt.infer(grnopt.random_network(4, 1).simulate(9));"
        "print({'optuna', 'pymoo', 'matplotlib'} & sys.modules.keys())"
    )
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "set()"
