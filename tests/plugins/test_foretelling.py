"""The gaussian scorer learns what data are worth from how one part foretells another."""

import numpy as np
import pandas as pd
import pytest

import grnopt
from grnopt_plugins.gaussian.foretelling import Parts
from grnopt_plugins.gaussian.timeline import Timeline
from grnopt_plugins.gaussian.worth import Worth


def series(values):
    n_series, length, n_genes = values.shape
    frame = pd.DataFrame(values.reshape(-1, n_genes)).add_prefix("G")
    times, names = np.tile(range(length), n_series), np.repeat(range(n_series), length)
    return grnopt.TimeSeries.from_frame(frame.assign(time=times, series=names))


def test_a_course_that_the_series_share_reaches_neither_part():
    rng = np.random.default_rng(0)
    course = np.pad(rng.normal(size=(9, 6)), ((1, 0), (0, 0)))
    data = series(np.array([0, 0.5, 1, 2, 3])[:, None, None] * course)
    parts = Parts(data.values.T, Timeline.of(data, np.ones(50)))
    assert all(np.abs(parts.of(data.values, part)).max() < 1e-9 for part in (0, 1))
    # Each point's error is spread over the parts without loss of independence.
    spread = np.hstack([parts.of(np.eye(50), part).T for part in (0, 1)])
    assert spread.T @ spread == pytest.approx(np.eye(30))


def test_the_share_that_holds_is_the_mean_of_a_beta_posterior():
    trials = np.array([40.0] * 7 + [-40.0] * 3 + [0.0] * 5)
    assert Worth(1, 1, trials).replicated == pytest.approx((4 * 0.45 + 7) / 14, abs=1e-3)


def test_edges_that_hold_in_only_one_part_lower_the_worth():
    def worth(holds):
        values = np.random.default_rng(0).normal(size=(8, 25, 40))
        for pair in range(20):
            own = slice(None) if holds else slice(pair % 2, None, 2)
            values[own, 1:, 2 * pair] += 2.5 * values[own, :-1, 2 * pair + 1]
        return grnopt.infer(series(values)).settings["estimates"]["held"]

    assert worth(holds=True) > 0.98
    assert worth(holds=False) < 0.5


def test_a_scorers_doubt_survives_the_prior_that_grnopt_adds():
    class Doubting(grnopt.GeneObjective):
        def score_gene(self, target, sets):
            return 30.0 * sets.sizes

        def worth(self, target, regulators):
            return 0.5

    class Scorer(grnopt.Scorer):
        log_probability = ignores_signs = True

        def objective(self, problem):
            return Doubting(problem)

    data = series(np.random.default_rng(0).integers(2, size=(2, 10, 2)))
    edge = pd.DataFrame({"regulator": ["G0"], "target": ["G1"], "probability": [0.2]})
    result = grnopt.infer(data, scorer=Scorer(), prior=grnopt.Prior.from_frame(edge))
    assert sorted(result.ranking().probability) == pytest.approx([0.5, 0.5, 0.5, 0.6])
