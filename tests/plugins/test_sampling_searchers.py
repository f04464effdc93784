"""What gp-ei, ga and optuna must all do, on awkward spaces and scores."""

import logging
import pickle
import random

import numpy as np
import optuna
import pytest
from pymoo.algorithms.moo.nsga2 import NSGA2
from pymoo.algorithms.soo.nonconvex.brkga import BRKGA
from pymoo.core.mixed import MixedVariableGA
from pymoo.operators.crossover.pntx import TwoPointCrossover
from pymoo.operators.mutation.bitflip import BitflipMutation
from pymoo.operators.sampling.rnd import BinaryRandomSampling

import grnopt
from grnopt_plugins.ga.algorithms import decode
from grnopt_plugins.optuna_search.encoding import Encoding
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
    "text",
    [
        "gp-ei:kernel=rbf",
        "gp-ei:hint=maybe",
        "ga:population=1",
        "ga:algorithm=x",
        "optuna:sampler=cma",
        "optuna:storage=1",
    ],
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
        drawn = {name: own[rng.integers(len(own))] for name, own in encoding.domains.items()}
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


CYCLE = {
    "data": grnopt.datasets.cell_cycle().simulate(40, missing=0.5),
    "prior": grnopt.datasets.cell_cycle_prior(),
    "model": "bnp:noise=0.1,bias=-0.5",
}


@pytest.mark.parametrize("end", [{"budget": 12}, {"callback": lambda step: step.evaluation > 6}])
def test_a_stored_study_has_named_edges_the_best_score_and_no_running_trial(end):
    storage = optuna.storages.InMemoryStorage()
    searcher = grnopt.get_searcher("optuna", storage=storage, hint=False)
    result = grnopt.infer(**CYCLE, searcher=searcher, **end)
    study = optuna.load_study(study_name="grnopt", storage=storage)
    assert all(trial.state.is_finished() for trial in study.trials)
    assert study.best_value == pytest.approx(result.score)
    signs = {f"{r} -> {t}": sign for r, t, sign in result.network.edges.to_numpy()}
    assert study.best_params == {name: signs.get(name, 0) for name in study.best_params}
    assert len(study.best_params) == 10


def test_a_database_keeps_a_study_for_each_gene_and_run(tmp_path):
    url, data = f"sqlite:///{tmp_path}/studies.db", grnopt.random_network(2, 1).simulate(20)
    options = {"scorer": "tsallis", "prior": grnopt.Prior(max_regulators=1), "budget": 2}
    for _ in range(2):
        grnopt.infer(data, searcher=f"optuna:storage={url}", **options)
    names = [f"grnopt/G{gene}{run}" for run in ("", " (2)") for gene in (1, 2)]
    assert optuna.get_all_study_names(url) == names
    first = optuna.load_study(study_name=names[0], storage=url).trials[0]
    assert first.distributions["regulator 1 of G1"].choices == ("(none)", "G1", "G2")
    with pytest.raises(grnopt.GrnoptError, match="cannot open its storage"):
        grnopt.infer(data, searcher="optuna:storage=studies.db", **options)


BITS = {
    "sampling": BinaryRandomSampling(),
    "crossover": TwoPointCrossover(),
    "mutation": BitflipMutation(),
}


@pytest.mark.parametrize("algorithm", ["es", "pso", BRKGA(4, 10, 2), NSGA2(10, **BITS)])
def test_pymoos_algorithms_search_repeatably_within_the_budget(algorithm):
    searcher = grnopt.get_searcher("ga", algorithm=algorithm)
    objective = Landscape.of(4, max_regulators=2)
    first, second = (run(searcher, objective, budget=50) for _ in range(2))
    assert (first.used, first.stopped_by, first.best) == (50, "budget", second.best)
    assert len(first.history) > 1


def test_any_numbers_decode_to_a_candidate_of_the_space():
    space = Landscape.of(4, max_regulators=2).problem.space()
    rows = decode(space, np.random.default_rng(0).random((30, space.n_choices)))
    assert space.keys(space.to_choices(space.to_candidates(rows))) == space.keys(rows)
    assert decode(space, np.eye(space.n_choices)).ravel().tolist() == list(range(space.n_choices))


def test_an_algorithm_that_does_not_fit_is_refused_before_the_search():
    searcher = grnopt.get_searcher("ga", algorithm=MixedVariableGA())
    with pytest.raises(grnopt.PairingError, match="MixedVariableGA does not fit"):
        grnopt.infer(**CYCLE, searcher=searcher)


@pytest.mark.parametrize(
    ("url", "saved"),
    [
        ("postgresql://me:se@c/ret@localhost:5432/db", "postgresql://me:***@localhost:5432/db"),
        (
            "mysql://localhost:3306/db?password=x&user=me",
            "mysql://localhost:3306/db?password=***&user=me",
        ),
        ("sqlite:///studies.db", "sqlite:///studies.db"),
    ],
)
def test_a_storages_password_is_not_among_the_saved_options(url, saved):
    searcher = grnopt.get_searcher("optuna", storage=url)
    assert (searcher.storage, searcher.options["storage"]) == (url, saved)
