"""`start` and `callback`, for searches of whole networks and gene by gene."""

import joblib
import pytest

import grnopt
from tables import pairs

pytestmark = pytest.mark.filterwarnings("ignore:.*mcmc")

TRUTH = grnopt.random_network(14, 2, noise=0.05, seed=4)
DATA = TRUTH.simulate(30, 6)
CYCLE = grnopt.datasets.cell_cycle()
SERIES = CYCLE.simulate(60, missing=0.5)
WHOLE = {
    "prior": grnopt.datasets.cell_cycle_prior(),
    "model": grnopt.get_model("bnp", noise=0.1, bias=-0.5),
    "scorer": "likelihood",
}
SEARCHERS = ["sffs", "mcmc", "ga", "gp-ei", "optuna", "random"]


@pytest.mark.parametrize("searcher", SEARCHERS)
def test_the_start_is_the_first_evaluation(searcher):
    result = grnopt.infer(SERIES, **WHOLE, searcher=searcher, start=CYCLE, budget=3)
    first = result.history.iloc[0]
    assert first.evaluation == 1
    assert first.best_score == pytest.approx(grnopt.score(SERIES, CYCLE, model=WHOLE["model"]))


@pytest.mark.parametrize("searcher", SEARCHERS)
def test_gene_by_gene_a_search_goes_on_from_a_result(searcher):
    earlier = grnopt.infer(DATA, scorer="tsallis", searcher="sffs")
    later = grnopt.infer(DATA, scorer="tsallis", searcher=searcher, start=earlier, budget=2)
    assert later.history.best_score[0] == pytest.approx(earlier.score)
    assert later.score <= earlier.score + 1e-9


@pytest.mark.parametrize("searcher", ["sffs", "mcmc", None])
def test_the_edges_of_the_start_are_not_frozen(searcher):
    wrong = grnopt.random_network(14, 2, seed=9)
    result = grnopt.infer(DATA, searcher=searcher, start=wrong)
    assert grnopt.evaluate(result, TRUTH, effective=True).f1 > 0.9


def test_signs_and_biases_of_the_start_are_kept():
    truth = grnopt.random_network(8, 2, "bnp", noise=0.05, seed=2)
    options = {"model": "bnp:noise=0.05", "scorer": "likelihood", "searcher": "random", "budget": 1}
    result = grnopt.infer(truth.simulate(30, missing=0.3), **options, start=truth)
    assert result.network.edges.equals(truth.edges)
    states = truth.simulate(50).values
    assert (result.network.step(states) == truth.step(states)).all()


def test_edges_with_no_place_are_left_out_with_a_note():
    earlier, genes = grnopt.infer(DATA), list(DATA.genes[1:])
    options = {"prior": grnopt.Prior(max_regulators=1), "searcher": "random", "budget": 1}
    with pytest.warns(grnopt.GrnoptWarning, match="began without these edges of start"):
        later = grnopt.infer(DATA.select(genes), **options, start=earlier)
    surest = earlier.edges.query("regulator in @genes and target in @genes")
    assert pairs(later.edges) == pairs(surest.drop_duplicates("target"))


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"start": "result.json"}, "load_result"),
        ({"start": CYCLE}, "none of the data's genes"),
        ({"callback": True}, "must be a function"),
        ({"callback_on": "gene"}, "callback_on must be"),
    ],
)
def test_bad_arguments_are_named(options, message):
    with pytest.raises(grnopt.GrnoptError, match=message):
        grnopt.infer(DATA, **options)


def test_the_callback_sees_each_improvement_and_changes_nothing():
    steps, options = [], WHOLE | {"searcher": "random", "budget": 200}
    result, plain = (grnopt.infer(SERIES, **options, callback=f) for f in (steps.append, None))
    seen = {(step.evaluation, step.score) for step in steps}
    assert seen >= set(zip(plain.history.evaluation, plain.history.best_score, strict=True))
    assert steps[-1].network == result.network == plain.network
    assert grnopt.score(SERIES, steps[1].network) == pytest.approx(steps[1].score)


def test_the_callback_can_see_every_evaluation():
    steps, options = [], WHOLE | {"searcher": "ga", "budget": 30}
    result = grnopt.infer(SERIES, **options, callback=steps.append, callback_on="evaluation")
    assert [step.evaluation for step in steps] == list(range(1, 31))
    assert [step.network for step in steps if step.improved][-1] == result.network


def stopping_at(n, steps):
    return lambda step: steps.append(step) or len(steps) == n


def test_a_stop_within_a_batch_returns_what_the_callback_saw():
    steps = []
    result = grnopt.infer(SERIES, **WHOLE, searcher="exhaustive", callback=stopping_at(6, steps))
    assert (result.network, result.n_evaluations) == (steps[5].network, steps[-1].evaluation)
    assert (result.stopped_by, result.cut_short) == ("callback", True)
    assert "CUT SHORT by the callback" in repr(result)


def test_gene_by_gene_the_callback_sees_the_whole_network_grow():
    steps = []
    result = grnopt.infer(DATA, callback=steps.append)
    assert steps[0].target is None
    assert [step.target for step in steps[1:]] == sorted(set(result.edges.target))
    assert [step.score for step in steps] == sorted(step.score for step in steps)
    assert steps[-1].score == pytest.approx(result.score)
    assert steps[-1].network == result.network == grnopt.infer(DATA).network


@pytest.mark.filterwarnings("ignore::grnopt.GrnoptWarning", "error:.*tasks")
@pytest.mark.parametrize("n", [1, 5])
def test_gene_by_gene_a_stop_gives_the_same_on_any_workers(n):
    steps = []
    alone = grnopt.infer(DATA, callback=stopping_at(n, steps))
    with joblib.parallel_config("threading"):
        shared = grnopt.infer(DATA, callback=stopping_at(n, []), n_jobs=2)
    assert alone.network == shared.network == steps[-1].network
    assert alone.score == shared.score == pytest.approx(steps[-1].score)
    assert (alone.stopped_by, alone.n_evaluations) == ("callback", shared.n_evaluations)


def test_only_true_or_stop_iteration_stops_and_errors_pass():
    options = WHOLE | {"searcher": "random", "budget": 9}
    assert grnopt.infer(SERIES, **options, callback=lambda step: 7).stopped_by == "budget"
    assert grnopt.infer(SERIES, **options, callback=lambda step: next(iter(()))).cut_short
    with pytest.raises(ZeroDivisionError):
        grnopt.infer(DATA, callback=lambda step: 1 / 0)
