"""What gp-ei, ga and optuna must all do, on awkward spaces and scores."""

import logging
import pickle
import random

import numpy as np
import optuna
import pytest

import grnopt
from grnopt_plugins.optuna_search import Encoding
from landscapes import Landscape, optimum, whole_task

SEARCHERS = ["gp-ei", "gp-ei:kernel=topology", "ga", "optuna"]
SHAPES = {
    "plain": None,
    "constant": np.zeros_like,
    "partly impossible": lambda scores: np.where(scores < 0.2, -np.inf, scores),
    "impossible": lambda scores: scores - np.inf,
    "tiny": lambda scores: 1e-7 * scores,
    "huge": lambda scores: 1e9 * scores,
}
pytestmark = pytest.mark.filterwarnings("ignore::optuna.exceptions.ExperimentalWarning")
every_searcher = pytest.mark.parametrize("searcher", SEARCHERS)


def run(searcher, objective, **options):
    return whole_task(objective, **options).run(grnopt.get_searcher(searcher).search)


@every_searcher
@pytest.mark.parametrize("shape", SHAPES)
@pytest.mark.parametrize("hinted", [False, True])
def test_runs_a_small_space_dry(searcher, shape, hinted):
    objective = Landscape.of(3, SHAPES[shape], bias=-0.5, regulators=["G0"])
    objective.hint = Landscape(objective.problem, SHAPES[shape], seed=1) if hinted else None
    ledger = run(searcher, objective)
    assert (ledger.used, ledger.stopped_by) == (27, "exhausted")
    assert ledger.score == pytest.approx(optimum(objective))


@every_searcher
@pytest.mark.parametrize(
    ("options", "size"),
    [({"bias": 0.5}, 3), ({"max_regulators": 0}, 2), ({}, 6)],
    ids=["one edge", "one bias", "both"],
)
def test_a_single_gene(searcher, options, size):
    ledger = run(searcher, Landscape.of(1, **options))
    assert (ledger.used, ledger.stopped_by) == (size, "exhausted")


@every_searcher
def test_thousands_of_variables(searcher):
    objective = Landscape.of(3000)
    ledger = run(searcher, objective, space=objective.problem.space(0), budget=30)
    assert (ledger.used, ledger.stopped_by) == (30, "budget")
    assert len(ledger.history) > 1


@every_searcher
def test_many_genes_at_once(searcher):
    ledger = run(searcher, Landscape.of(20, max_regulators=2), budget=15)
    assert (ledger.used, ledger.stopped_by) == (15, "budget")
    assert len(ledger.history) > 1


@pytest.mark.parametrize("searcher", ["gp-ei", "ga", "optuna"])
def test_does_better_than_chance(searcher):
    objective = Landscape.of(4)
    by_chance = max(run("random", objective, budget=80, seed=seed).score for seed in range(3))
    assert run(searcher, objective, budget=80).score > by_chance


@pytest.mark.parametrize("searcher", ["gp-ei", "ga", "optuna"])
def test_starts_from_the_hint_unless_told_not_to(searcher):
    objective = Landscape.of(3)
    objective.hint = Landscape(objective.problem)
    assert run(searcher, objective, budget=1).score == pytest.approx(optimum(objective))
    objective.hint.shape = pytest.fail
    assert run(f"{searcher}:hint=False", objective, budget=12).used == 12


@every_searcher
def test_leaves_global_state_alone_and_says_nothing(searcher, caplog, capfd):
    def state():
        return random.getstate(), np.random.get_state()[1].tolist(), optuna.logging.get_verbosity()  # noqa: NPY002

    before, logger = state(), logging.getLogger("optuna")
    logger.addHandler(caplog.handler)
    run(searcher, Landscape.of(3), budget=25)
    logger.removeHandler(caplog.handler)
    assert state() == before
    assert (caplog.text, *capfd.readouterr()) == ("", "", "")


@pytest.mark.parametrize(
    "text", ["gp-ei:kernel=rbf", "gp-ei:hint=maybe", "ga:population=1", "optuna:sampler=cma"]
)
def test_bad_options_are_refused(text):
    with pytest.raises(grnopt.GrnoptError, match="must be"):
        grnopt.get_searcher(text)


@pytest.mark.parametrize(("n_genes", "cap"), [(4, 1), (4, 2), (4, 4), (70, 2)])
def test_optuna_parameters_cover_the_space_and_no_more(n_genes, cap):
    space = Landscape.of(n_genes, max_regulators=cap).problem.space()
    rng = np.random.default_rng(0)
    encoding = Encoding(space)
    for candidate in space.sample(rng, 10):
        assert (encoding.decode(encoding.encode(candidate)) == candidate).all()
        drawn = {name: rng.choice(values) for name, values in encoding.domains.items()}
        space.to_choices(encoding.decode(drawn))


@pytest.mark.parametrize("kind", ["TPESampler", "NSGAIISampler", "BruteForceSampler"])
def test_a_users_sampler_serves_each_gene_alike_whatever_the_workers(kind):
    data = grnopt.random_network(5, 2, noise=0.05).simulate(60)
    searcher = grnopt.get_searcher("optuna", sampler=getattr(optuna.samplers, kind)(seed=3))
    serial, parallel = (
        grnopt.infer(data, scorer="tsallis", searcher=own, budget=14, n_jobs=n_jobs)
        for own, n_jobs in [(searcher, 1), (pickle.loads(pickle.dumps(searcher)), 2)]
    )
    assert serial.n_evaluations == 14
    assert serial.history.best_score.equals(parallel.history.best_score)


def test_a_sampler_that_runs_out_does_not_break_the_search():
    searcher = grnopt.get_searcher("optuna", sampler=optuna.samplers.BruteForceSampler(seed=0))
    assert run(searcher, Landscape.of(1)).stopped_by == "exhausted"
