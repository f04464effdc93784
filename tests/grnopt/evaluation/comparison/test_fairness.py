"""Axes, regret, intervals, tests and the table for a paper."""

import io
from functools import partial

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
import pytest
from scipy import stats

import grnopt
from troubled import Raises, small_case

AWKWARD = "=a|b_c & 50% $x$ \\in [1]\n<b>--"


@pytest.fixture(autouse=True)
def _close_figures():
    yield
    plt.close("all")


@pytest.fixture(scope="module")
def searches():
    cases = {"b": partial(grnopt.datasets.boolean, n_genes=8, n_series=4)}
    return grnopt.compare(cases, None, "bayes", ["random", "sffs"], 3, budgets=[1, 10, 100])


@pytest.fixture(scope="module")
def rivals():
    pairings = {
        "ours": {"scorer": "tsallis", "searcher": "sffs"},
        "broken": {"searcher": Raises()},
    }
    methods = {AWKWARD: "correlation", "lagged": "lagged_correlation"}
    cases = {"drawn": small_case, "[fixed]": small_case(1)}
    return grnopt.compare(cases, pairings=pairings, methods=methods, seeds=5)


def test_regret_is_the_distance_from_the_best_on_the_same_data(searches):
    runs = searches.runs
    np.testing.assert_allclose(
        runs.regret, runs.groupby("seed").score.transform("max") - runs.score, atol=1e-8
    )
    worst = searches.select(searcher="random", budget=1)
    assert worst.runs.regret.tolist() == runs.regret[:3].tolist()
    line = worst.plot_regret().lines[0]
    assert line.get_ydata()[-1] == pytest.approx(worst.runs.regret.mean())


def test_regret_follows_the_scorers_direction_and_knows_a_picked_plugin():
    runs = grnopt.compare(
        small_case(), None, "tsallis", ["random", "exhaustive"], 1, budgets=[1, None]
    ).runs
    assert runs.regret[0] == pytest.approx(runs.score[0] - runs.score[3]) != 0
    pairings = {"default": {}, "poor": {"scorer": "bayes", "searcher": "random", "budget": 1}}
    runs = grnopt.compare(small_case(), pairings=pairings, seeds=1).runs
    assert runs.regret[1] == pytest.approx(runs.score[0] - runs.score[1])
    assert grnopt.compare(small_case(), None, "tsallis", "sffs", 1).runs.regret.isna().all()


def test_a_search_gets_no_credit_for_gains_outside_its_budget(searches):
    means = searches.runs.groupby(["searcher", "budget"]).mean(numeric_only=True)
    lazy, real = means.loc["random", 1], means.loc["sffs", 100]
    assert lazy.returned_average_precision < lazy.average_precision
    assert lazy.returned_average_precision == pytest.approx(lazy.precision, abs=0.05)
    assert real.returned_average_precision > 2 * lazy.returned_average_precision
    assert searches.headlines() == ["returned_average_precision", "f1", "regret"]
    legend = searches.plot_precision_recall().get_legend().get_texts()[0].get_text()
    assert legend == f"random + budget 1 (AP {lazy.returned_average_precision:.2f})"
    costs = searches.costs
    assert (costs.preparation > costs.n_evaluations)[:3].all()
    assert (costs.preparation_seconds <= costs.seconds).all()


def test_sweeps_of_the_budget_and_of_a_case(searches):
    means = searches.runs.groupby(["searcher", "budget"]).regret.mean()
    line = searches.plot_sweep("budget", "regret").lines[1]
    np.testing.assert_allclose(line.get_xydata(), means["sffs"].reset_index())
    cases = {"b": partial(grnopt.datasets.continuous, n_genes=5), "fixed": small_case()}
    options = {"discretizers": ["mean", "kmeans"], "vary": {"missing": [0, 0.5]}}
    swept = grnopt.compare(cases, None, "tsallis", "sffs", 1, methods="correlation", **options)
    runs = swept.runs
    assert list(runs.case.unique()) == ["b:missing=0", "b:missing=0.5", "fixed"]
    data = cases["b"](0, missing=0.5).data
    assert runs.score[4] == grnopt.infer(data, None, "tsallis", "sffs", "kmeans").score
    lines = swept.plot_sweep("missing", "f1").lines
    assert [line.get_label() for line in lines] == ["mean", "kmeans", "correlation"]
    assert lines[1].get_ydata().tolist() == runs.f1[[1, 4]].tolist()


def test_no_legend_covers_a_plot(searches):
    figure = searches.plot()
    figure.draw_without_rendering()
    legends = [ax.get_legend().get_window_extent() for ax in figure.axes if ax.get_legend()]
    assert len(legends) >= 4
    assert not any(box.overlaps(ax.get_window_extent()) for box in legends for ax in figure.axes)


def test_intervals_stay_in_range_and_never_have_zero_width(searches, rivals):
    table = pd.concat([searches.summary(), rivals.summary()]).dropna(subset="low")
    assert (table.low < table.high).all()
    assert (table.query("metric != 'score'").low >= 0).all()
    assert (table.query("metric in ['f1', 'recall', 'auroc', 'precision']").high <= 1).all()


def test_repeats_of_one_run_count_once(rivals):
    table = rivals.select(pairing=["ours", ""]).summary(["f1", "seconds"])
    assert table.query("case == 'drawn'").n.eq(5).all()
    fixed = table.query("case == '[fixed]' and metric == 'f1'")
    assert (fixed.n.tolist(), fixed.n_pairs.tolist()) == ([1, 1, 1], [0, 1, 1])
    assert fixed[["low", "difference_low", "p"]].isna().all(axis=None)


@pytest.mark.parametrize(("test", "oracle"), [("t", stats.ttest_rel), ("wilcoxon", stats.wilcoxon)])
def test_paired_tests_and_their_corrections(rivals, test, oracle):
    drawn = rivals.select(case="drawn")
    ours = drawn.select(pairing="ours").runs.auroc
    p = [oracle(drawn.select(method=m).runs.auroc, ours).pvalue for m in (AWKWARD, "lagged")]
    holm, fdr = (
        rivals.summary("auroc", "ours", test=test, correction=correction).dropna(subset="p")
        for correction in ("holm", "fdr")
    )
    np.testing.assert_allclose(holm.p, p)
    least = min(2 * min(p), 1)
    np.testing.assert_allclose(sorted(holm.p_adjusted), [least, max(least, *p)])
    np.testing.assert_allclose(fdr.p_adjusted, stats.false_discovery_control(p))


def test_the_tables_hold_the_summary_and_keep_labels_as_text(rivals):
    row = rivals.summary("auroc").iloc[0]
    csv = pd.read_csv(io.StringIO(rivals.table("auroc", form="csv")))
    assert csv.method.tolist()[:4] == ["ours", "broken", f"'{AWKWARD}", "lagged"]
    assert (csv.runs[1], csv.auroc_low[0]) == ("failed", pytest.approx(row.low))
    figures = f"[{row.low:.2f}, {row.high:.2f}]"
    markdown, latex = (rivals.table("auroc", form=form) for form in ("markdown", "latex"))
    assert f"| drawn | ours | 5 | **{row['mean']:.2f}** {figures} |" in markdown
    assert r"| =a\|b\_c \& 50% \$x\$ \\in \[1\] \<b\>-- | 5 |" in markdown
    assert rf"ours & 5 & \textbf{{{row['mean']:.2f}}} {figures} \\" in latex
    assert r"=a\textbar{}b\_c \& 50\% \$x\$ \textbackslash{}in [1] \textless{}b" in latex
    assert "\\emph{{}[fixed]}} \\\\\nours & 5, all alike &" in latex


def test_write_paper(rivals, tmp_path):
    paths = rivals.write_paper(tmp_path, "f1")
    names = ["table.csv", "table.md", "table.tex", "figure.pdf", "figure.png"]
    assert [path.name for path in paths] == names
    assert plt.imread(paths[-1]).std() > 0
    assert rivals.select(pairing="broken").write_paper(tmp_path) == paths[:3]
    assert rivals.select(pairing=[]).write_paper(tmp_path) == paths[:3]
    grid = rivals.plot_heatmap("f1").images[0].get_array()
    assert grid[3, 0] == pytest.approx(rivals.select(case="drawn", method="lagged").runs.f1.mean())
