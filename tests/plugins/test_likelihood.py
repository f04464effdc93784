"""The likelihood scorer in a search."""

import dataclasses
import math
import pickle

import numpy as np
import pandas as pd
import pytest

import grnopt
from grnopt.datasets import cell_cycle, cell_cycle_prior

PAPER_MODEL = {"noise": 0.1, "bias": -0.5}


def likelihood(**options):
    return grnopt.get_scorer("likelihood", **options)


def problem_of(data, model, prior=None, **settings):
    return grnopt.Problem(data, model, grnopt.get_discretizer("mean"), prior, **settings)


def prior_of(network, n_unknown, signed=True):
    edges = network.edges
    signs = edges.sign.map({1: "+", -1: "-"}).fillna("+-") if signed else "+-"
    edges["sign"] = np.where(np.arange(len(edges)) < n_unknown, "?", signs)
    return grnopt.Prior.from_frame(edges, others="absent")


def hide(data, rows):
    frame = data.to_frame().astype(dict.fromkeys(data.genes, float))
    frame.loc[frame.index[rows], list(data.genes)] = np.nan
    return grnopt.TimeSeries.from_frame(frame)


def test_the_papers_reference_values(shared):
    data = grnopt.TimeSeries.from_frame(pd.read_csv(shared / "alali2022" / "series.csv"))
    scorer, model = likelihood(start="uniform"), grnopt.get_model("bnp", **PAPER_MODEL)
    assert grnopt.score(data, cell_cycle(), scorer) == pytest.approx(-211.6070120993, abs=1e-9)

    result = grnopt.infer(data, model, scorer, "exhaustive", prior=cell_cycle_prior())
    assert result.score == pytest.approx(-211.28159814, abs=1e-8)
    unknown = pd.read_csv(shared / "alali2022" / "prior.csv").query("sign == '?'")
    pairs = unknown[["regulator", "target"]]
    signs = pairs.merge(result.edges, how="left").sign.fillna(0)
    assert signs.tolist() == [-1, 0, 0, 0, 1, -1, -1, 1, 1, -1]
    posterior = [0.620, 0.496, 0.435, 0.514, 1.0, 0.865, 0.999, 0.941, 1.0, 0.996]
    assert pairs.merge(result.ranking()).probability.tolist() == pytest.approx(posterior, abs=6e-4)
    assert not result.approximate


@pytest.mark.parametrize("model", ["bnp", "agn"])
@pytest.mark.parametrize("missing", [0, 0.5])
@pytest.mark.parametrize(
    "options", [{}, {"filter": "factored"}, {"start": "uniform"}, {"measurement_noise": 0.05}]
)
def test_search_and_score_agree(model, missing, options):
    truth, scorer = cell_cycle(), likelihood(**options)
    data = truth.simulate(30, n_series=2, missing=missing, seed=1)
    result = grnopt.infer(data, model, scorer, "sffs", prior=prior_of(truth, 2))
    assert grnopt.score(data, result.network, scorer) == result.score
    assert result.history.best_score.iloc[-1] == pytest.approx(result.score, rel=1e-12)
    assert result.approximate == (missing > 0 and options == {"filter": "factored"})


@pytest.mark.parametrize("kind", ["exact", "factored"])
@pytest.mark.parametrize("model", ["bnp", "agn"])
def test_a_batch_scores_as_its_networks_do_alone_and_after_pickling(kind, model):
    data = cell_cycle().simulate(60, missing=0.5, seed=2)
    problem = problem_of(data, grnopt.get_model(model))
    objective, space = likelihood(filter=kind).objective(problem), problem.space()
    batch = space.batch(space.to_choices(space.sample(np.random.default_rng(0), 6)))
    scores = objective.score(batch).tolist()
    copy = pickle.loads(pickle.dumps(objective))
    assert [copy.score_one([batch.wirings[i] for i in row]) for row in batch.index] == scores


def test_complete_data_split_by_gene_at_any_size():
    truth = grnopt.random_network(60, 2, "bnp", noise=0.05, seed=3)
    data = truth.simulate(40, n_series=3, seed=3)
    result = grnopt.infer(
        data, "bnp", likelihood(filter="exact"), "exhaustive", prior=prior_of(truth, 20)
    )
    assert not result.approximate
    assert result.gene_scores.sum() == pytest.approx(result.score)
    assert result.score >= grnopt.score(data, truth)
    states = data.to_frame()[list(truth.genes)].to_numpy().reshape(3, 40, 60)
    assert result.noise == pytest.approx(
        (result.network.step(states[:, :-1]) != states[:, 1:]).mean()
    )


def test_the_hint_is_the_likelihood_of_the_adjacent_pairs():
    truth, model = cell_cycle(), grnopt.get_model("bnp", **PAPER_MODEL)
    data = truth.simulate(60, missing=0.5, seed=4)
    states = data.to_frame()[list(truth.genes)].to_numpy(float)
    rows = np.flatnonzero(~np.isnan(states[:-1, 0] + states[1:, 0]))
    flips = truth.step(states[rows]) != states[rows + 1]
    problem = problem_of(data, model)
    found = likelihood().objective(problem).hint.score_one(problem.wirings_of(truth))
    assert found == pytest.approx(np.log(np.where(flips, 0.1, 0.9)).sum())

    apart = hide(truth.simulate(61, seed=4), slice(1, None, 2))
    assert likelihood().objective(problem_of(apart, model)).hint is None


@pytest.mark.parametrize("noise", [0.02, 0.2])
def test_noise_is_estimated_through_gaps(noise):
    truth = cell_cycle(noise)
    data = truth.simulate(400, missing=0.5, seed=5)
    result = grnopt.infer(data, "bnp", "likelihood", "sffs", prior=prior_of(truth, 3))
    assert result.noise == pytest.approx(noise, rel=0.25)
    for factor in (0.97, 1.03):
        other = dataclasses.replace(result.network, noise=result.noise * factor)
        assert grnopt.score(data, other) < result.score


@pytest.mark.parametrize("hidden", [slice(1, None, 2), np.random.default_rng(0).random(201) < 0.7])
def test_tables_are_learnt_through_gaps(hidden):
    shortfalls = []
    for seed in range(5):
        truth = grnopt.random_network(8, 2, noise=0.05, seed=seed)
        data = hide(truth.simulate(201, seed=seed), hidden)
        model, prior = grnopt.get_model("agn", noise=0.05), prior_of(truth, 0, signed=False)
        result = grnopt.infer(data, model, "likelihood", "exhaustive", prior=prior)
        shortfalls.append(grnopt.score(data, truth) - result.score)
    assert np.median(shortfalls) < 1


def test_auto_weighs_the_whole_search_but_reports_the_exact_score():
    truth = grnopt.random_network(20, 2, "bnp", noise=0.05, seed=6)
    data = truth.simulate(100, missing=0.5, seed=6)
    model, prior = grnopt.get_model("bnp", noise=0.05), prior_of(truth, 10)
    assert not likelihood().objective(problem_of(data, model, prior, budget=100)).approximate

    result = grnopt.infer(data, model, "likelihood", "sffs", prior=prior)
    assert result.approximate
    assert result.score == grnopt.score(data, result.network, likelihood(filter="exact"))


def test_past_24_genes_auto_approximates_and_exact_refuses():
    truth = grnopt.random_network(40, 2, "bnp", noise=0.05, seed=7)
    data, prior = truth.simulate(100, missing=0.5, seed=7), prior_of(truth, 8)
    result = grnopt.infer(data, "bnp", "likelihood", "sffs", prior=prior)
    assert result.approximate
    assert result.score >= grnopt.score(data, truth)
    with pytest.raises(grnopt.PairingError, match=r"40 genes have 2\^40 states"):
        grnopt.infer(data, "bnp", likelihood(filter="exact"), prior=prior)


@pytest.mark.parametrize("missing", [0, 0.3])
def test_noise_zero(missing):
    model, prior = grnopt.get_model("bnp", noise=0, bias=-0.5), prior_of(cell_cycle(), 3)
    clean = cell_cycle(0).simulate(10, n_series=5, missing=missing, seed=8)
    result = grnopt.infer(clean, model, "likelihood", "exhaustive", prior=prior)
    assert result.score == 0

    noisy = cell_cycle().simulate(50, missing=missing, seed=8)
    assert grnopt.score(noisy, cell_cycle(0)) == -math.inf
    with pytest.raises(grnopt.GrnoptError, match="noise"):
        grnopt.infer(noisy, model, "likelihood", "exhaustive", prior=prior)


@pytest.mark.parametrize("option", [{"start": "first"}, {"filter": 3}, {"measurement_noise": 0.5}])
def test_bad_options_are_named(option):
    with pytest.raises(grnopt.GrnoptError, match=next(iter(option))):
        likelihood(**option)


@pytest.mark.parametrize("model", ["bnp", "agn"])
def test_the_hint_does_not_reward_a_regulator_for_being_missing(model):
    frame = cell_cycle().simulate(100, seed=9).to_frame()
    frame["CycA"] = np.nan
    problem = problem_of(grnopt.TimeSeries.from_frame(frame), grnopt.get_model(model))
    target, empty = problem.genes.index("Rb"), problem.genes.index("CycA")
    alone = grnopt.Wiring(target, (), (), 0)
    sets = grnopt.Sets.of([alone, alone.plus(empty, problem.model.edge_values[0])])
    without, with_it = likelihood().objective(problem).hint.score_gene(target, sets)
    assert with_it == without < 0


def test_clamps_and_a_partly_seen_last_state_leave_the_split_exact():
    truth = cell_cycle()
    frame = truth.simulate(30, n_series=2, seed=10).to_frame().astype({"Rb": float})
    frame.loc[29, "Rb"], frame.loc[:29, "CycB"] = np.nan, 1
    data = grnopt.TimeSeries.from_frame(frame, clamps={frame.series[0]: {"CycB": 1}})
    for model in ("bnp", "agn"):
        result = grnopt.infer(data, model, "likelihood", "exhaustive", prior=prior_of(truth, 5))
        assert result.gene_scores.sum() == pytest.approx(result.score, rel=1e-12)
