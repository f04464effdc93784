import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
import pytest
from scipy import stats

import grnopt
from troubled import Raises, small_case

RETURNED = "returned_average_precision"


@pytest.fixture(scope="module")
def comparison():
    scorers = {q: f"tsallis:q={q}" for q in (1, 2.5, 4)}
    searchers = {"fails": Raises(), "sffs": "sffs", "=$x^$": "random"}
    cases = {"a": small_case, ("b", 2): small_case(9)}
    return grnopt.compare(cases, "agn", scorers, searchers, 4, budget=10)


@pytest.fixture(autouse=True)
def _close_figures():
    yield
    plt.close("all")


def test_intervals_and_paired_differences_agree_with_scipy(comparison):
    mine, theirs = (
        comparison.select(case="a", scorer=4, searcher=label).runs.f1 for label in ("=$x^$", "sffs")
    )
    summary = comparison.summary("f1", baseline="sffs", confidence=0.9)
    row = summary.query("case == 'a' and scorer == 4 and searcher == '=$x^$'").iloc[0]
    assert (row.n, row.n_pairs, row.baseline) == (4, 4, "agn + 4.0 + sffs")
    assert row["mean"] == pytest.approx(mine.mean())
    own, paired = stats.ttest_1samp(mine, 0), stats.ttest_rel(mine, theirs)
    assert (row.low, row.high) == pytest.approx(own.confidence_interval(0.9))
    assert (row.difference_low, row.difference_high) == pytest.approx(
        paired.confidence_interval(0.9)
    )


def test_the_baseline_is_the_first_pairing_that_ran(comparison):
    summary = comparison.summary("f1")
    assert set(summary.baseline) == {"", "agn + 1.0 + sffs"}
    assert (summary.query("searcher == 'fails'").n == 0).all()


def test_scores_of_different_scorers_are_never_compared(comparison):
    paired = comparison.summary("score").query("n_pairs > 0")
    assert paired.baseline.tolist() == [f"agn + {q} + sffs" for q in paired.scorer] != []
    assert comparison.summary("score", baseline=1).difference.isna().all()
    assert "score" not in set(comparison.summary(over="case").metric)
    one = comparison.select(case="a")
    for plot in (
        one.plot_progress,
        lambda: one.plot_heatmap("score"),
        lambda: one.plot_sweep("q", "score"),
    ):
        with pytest.raises(grnopt.GrnoptError, match="different scorers"):
            plot()


def test_over_cases_the_seeds_are_averaged_first(comparison):
    part = comparison.select(scorer=1, searcher="sffs")
    row, means = (
        part.summary("f1", over="case").iloc[0],
        part.runs.groupby("case", sort=False).f1.mean(),
    )
    assert stats.ttest_1samp(means, 0).confidence_interval().high > 1
    assert (row.n, row["mean"], row.high) == (2, pytest.approx(means.mean()), 1)


def test_plots_show_the_means_of_the_runs(comparison):
    part = comparison.select(case="a", searcher="sffs")
    means = part.runs.groupby("scorer")[["f1", "score", RETURNED]].mean()
    np.testing.assert_allclose(part.plot_sweep("q").lines[0].get_xydata(), means.f1.reset_index())
    np.testing.assert_allclose(part.plot_heatmap().images[0].get_array()[:, 0], means.f1)
    areas = [line.get_ydata().mean() for line in part.plot_precision_recall().lines]
    np.testing.assert_allclose(areas, means[RETURNED], atol=0.02)
    for x in ("evaluations", "seconds"):
        best = part.select(scorer=4).plot_progress(x).lines[0].get_ydata()
        assert best[-1] == pytest.approx(means.score[4])
        assert (np.diff(best) <= 0).all()


def test_write_keeps_labels_as_text(comparison, tmp_path):
    runs, summary, plot = comparison.write(tmp_path / "new")
    assert set(pd.read_csv(runs).searcher) == {"fails", "sffs", "'=$x^$"}
    assert len(pd.read_csv(summary)) == len(comparison.summary())
    assert plt.imread(plot).std() > 0


def test_with_no_result_there_are_tables_but_no_plot(comparison, tmp_path):
    for part in (comparison.select(searcher="fails"), comparison.select(searcher=[])):
        assert [path.name for path in part.write(tmp_path)] == ["runs.csv", "summary.csv"]
        assert "runs" in repr(part)
        with pytest.raises(grnopt.GrnoptError, match="nothing to plot"):
            part.plot()


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda c: c.summary("F1"), "Did you mean 'f1'"),
        (lambda c: c.summary(baseline="sfs"), "Did you mean 'sffs'"),
        (lambda c: c.select(searcher="ga"), "No run has the searcher 'ga'"),
        (lambda c: c.plot_sweep("alpha"), "not one option that varies"),
    ],
)
def test_unknown_names_are_refused(comparison, call, message):
    with pytest.raises(grnopt.GrnoptError, match=message):
        call(comparison)
