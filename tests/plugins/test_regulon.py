"""The regulon scorer: learning from known edges, with nothing leaking from their labels."""

from dataclasses import replace
from itertools import count
from types import SimpleNamespace

import numpy as np
import pandas as pd
import pytest

import grnopt
from grnopt._base import progress
from grnopt.datasets import edgeless, kinetics
from grnopt.datasets.courses import as_series, names
from grnopt_plugins.gaussian import design, independent
from grnopt_plugins.gaussian.known import KnownEdges
from grnopt_plugins.gaussian.resemblance import Resemblance
from grnopt_plugins.gaussian.tuning import TUNING

RNG = np.random.default_rng(0)
GENES = np.array(names(300))
REGULATORS, PARENTS, SIGNS = GENES[:12], RNG.integers(12, size=288), RNG.choice([1, 1, -1], 288)
TRUTH = pd.DataFrame({"regulator": GENES[PARENTS], "target": GENES[12:], "sign": SIGNS})
KNOWN, HIDDEN = TRUTH[::2], TRUTH[1::2]
ACTIVITIES = edgeless.wandering(RNG, (5, 12, 12), 0.6)
# The regulators' own transcripts say nothing of their activity.
VALUES = np.dstack([0 * ACTIVITIES, ACTIVITIES[:, :, PARENTS] * SIGNS])
DATA = as_series(VALUES + 0.6 * RNG.normal(size=VALUES.shape))


def infer(data=DATA, known=KNOWN, **options):
    return grnopt.infer(
        data, prior=grnopt.Prior.from_frame(known, regulators=REGULATORS), **options
    )


def new_edges(result, least):
    edges = result.ranking()
    return edges[edges.target.isin(HIDDEN.target) & (edges.probability >= least)]


@pytest.fixture(scope="module")
def result():
    return infer()


def test_it_is_picked_and_finds_the_other_targets_with_their_signs(result):
    assert result.settings["scorer"] == "regulon"
    metrics = grnopt.evaluate(new_edges(result, 0.5), HIDDEN)
    assert min(metrics.precision, metrics.recall, metrics.sign_accuracy) > 0.9
    assert len(new_edges(result, 0.9)) > 20
    assert (result.edges.merge(KNOWN, on=["regulator", "target"]).probability == 1).sum() == 144


def test_activities_are_reported_and_saved(result, tmp_path):
    truth = pd.DataFrame(ACTIVITIES.reshape(60, 12), result.activities.index, REGULATORS)
    assert result.activities.corrwith(truth).min() > 0.9
    result.save(tmp_path / "result.json")
    saved = grnopt.load_result(tmp_path / "result.json")
    pd.testing.assert_frame_equal(saved.activities, result.activities)


def test_a_pairs_description_does_not_depend_on_its_targets_labels():
    def describe(known):
        prior = grnopt.Prior.from_frame(known, regulators=REGULATORS)
        problem = grnopt.Problem(
            DATA, grnopt.get_model("agn"), grnopt.get_discretizer("mean"), prior
        )
        at = problem.genes.index(KNOWN.target.iloc[0])
        edges = KnownEdges.of(problem, np.flatnonzero(np.isin(problem.genes, REGULATORS)))
        return Resemblance(edges).describe(slice(at, at + 1))[0]

    np.testing.assert_allclose(describe(KNOWN), describe(KNOWN[1:]), atol=1e-9)


@pytest.mark.parametrize("spoil", ["values", "labels", "all but one regulator"])
def test_with_nothing_to_learn_nothing_is_likely(spoil):
    rng = np.random.default_rng(1)
    data = DATA if spoil == "labels" else replace(DATA, values=rng.normal(size=DATA.values.shape))
    known = KNOWN.assign(regulator=rng.permutation(KNOWN.regulator))
    assert new_edges(
        infer(data, KNOWN.assign(regulator="G1") if "one" in spoil else known), 0.9
    ).empty


def test_a_wrong_sign_counts_against_an_edge():
    asked = HIDDEN[:2].assign(sign=np.where(HIDDEN.sign[:2] * [1, -1] > 0, "+?", "-?"))
    ranking = infer(known=pd.concat([KNOWN.astype(str), asked])).ranking()
    right, wrong = asked.merge(ranking, on=["regulator", "target"]).probability
    assert right > 0.8 > 0.1 > wrong


def test_where_the_dynamics_hold_they_are_used():
    data, truth = kinetics.linear(50, 0)
    prior = grnopt.Prior.from_frame(truth[::2])
    picked, plain = (grnopt.infer(data, prior=prior, scorer=s) for s in (None, "gaussian"))
    assert picked.settings["scorer"] == "regulon"
    pd.testing.assert_frame_equal(picked.ranking(), plain.ranking())


def test_a_target_may_have_more_known_regulators_than_a_rule_holds():
    crowd = pd.DataFrame({"regulator": GENES[20:45], "target": "G300", "sign": 1})
    with pytest.warns(grnopt.GrnoptWarning, match="at most 20 regulators.*G300"):
        result = grnopt.infer(DATA, prior=grnopt.Prior.from_frame(pd.concat([KNOWN, crowd])))
    assert len(result.network.rules["G300"].regulators) == 10


def test_without_known_edges_it_is_gaussian():
    data = DATA.select(GENES[:15])
    assert grnopt.infer(data, scorer="regulon").score == grnopt.infer(data).score


def test_keeping_the_likeliest_of_many_candidates_changes_none_of_them(monkeypatch):
    prior = grnopt.Prior.from_frame(KNOWN)
    whole = grnopt.infer(DATA, prior=prior)
    monkeypatch.setitem(vars(TUNING), "kept_edges", (10, 10))
    screened = grnopt.infer(DATA, prior=prior)
    assert screened.ranking().target.value_counts().max() <= 11
    best = (result.ranking().groupby("target").head(10) for result in (whole, screened))
    pd.testing.assert_frame_equal(*(table.reset_index(drop=True) for table in best))
    # A network beyond the shortlists is scored all the same.
    other = grnopt.Network({**whole.network.rules, "G300": grnopt.Rule("G150", [0, 1])})
    score = grnopt.score(DATA, other, "regulon", prior=prior)
    monkeypatch.undo()
    assert score == pytest.approx(grnopt.score(DATA, other, "regulon", prior=prior))


def test_a_sample_of_the_genes_can_show_that_the_dynamics_suffice(monkeypatch):
    data, truth = kinetics.discrete(400, 0, n_regulators=20)
    prior = grnopt.Prior.from_frame(truth[::2], regulators=data.genes[:20])
    monkeypatch.setitem(vars(TUNING), "tried_targets", 100)
    monkeypatch.setattr("grnopt_plugins.gaussian.independent._PAIRS_AT_ONCE", 1000)
    picked, plain = (
        grnopt.infer(data, scorer=s, searcher="sffs", prior=prior) for s in (None, "gaussian")
    )
    pd.testing.assert_frame_equal(picked.ranking(), plain.ranking())


@pytest.mark.parametrize("n_jobs", [1, 2])
def test_each_long_phase_writes_progress_off_a_terminal(n_jobs, monkeypatch, capsys):
    monkeypatch.setattr(progress, "time", SimpleNamespace(monotonic=count(0, 100).__next__))
    monkeypatch.setattr(independent, "_PAIRS_AT_ONCE", 1500)
    monkeypatch.setattr(design, "_VALUES_AT_ONCE", 1)
    infer(n_jobs=n_jobs)
    written = capsys.readouterr().err
    assert "grnopt: 200 of 300 genes learnt from before the search" in written
    assert "grnopt: 200 of 300 genes screened before the search" in written
    assert "grnopt: 200 of 300 genes ranked" in written
    infer(known=KNOWN[:1], n_jobs=n_jobs)
    assert "grnopt: 200 of 300 equations fitted" in capsys.readouterr().err
