import subprocess
import sys
from dataclasses import replace

import matplotlib as mpl
import numpy as np
import pandas as pd
import pytest
from matplotlib.colors import to_hex
from matplotlib.figure import Figure

import grnopt
from grnopt import GrnoptError, Network, Rule, States, TimeSeries
from grnopt.plots.fit import predictions
from grnopt.plots.style import ACTIVATES, REPRESSES

BAD_MATHS = r"$\nosuch{$"
RING = Network({"C": Rule([BAD_MATHS], [1, 0]), BAD_MATHS: Rule(["C"], [0, 1])})


@pytest.fixture
def ax():
    return Figure().add_subplot()


@pytest.fixture(scope="module")
def result():
    return grnopt.infer(RING.simulate(20), scorer="tsallis", searcher="sffs")


def cells(ax):
    return ax.images[0].get_array().filled(np.nan)


def test_every_plot_draws_names_as_text_and_leaves_the_settings_alone(result, tmp_path):
    import matplotlib.pyplot as plt

    plt.switch_backend("agg")
    before, data = dict(mpl.rcParams), RING.simulate(12, 2, missing=0.3)
    for ax in RING.plot(), result.plot(), data.plot(), result.plot_fit(data), result.plot_history():
        ax.figure.savefig(tmp_path / "plot.png", dpi=20)  # maths would fail to parse here
        plt.close(ax.figure)
    assert dict(mpl.rcParams) == before


def test_matplotlib_is_imported_only_to_plot():
    code = "import grnopt, sys; grnopt.Result, grnopt.read_network, grnopt.load_result; "
    code += "sys.exit(bool({'matplotlib', 'networkx', 'libsbml'} & set(sys.modules)))"
    subprocess.run([sys.executable, "-c", code], check=True)


@pytest.mark.parametrize("measure", ["gain", "probability"])
def test_edges_show_sign_and_confidence(result, ax, measure):
    table = result.candidates.copy()
    table[measure] = np.where(table["sign"] == 1, 0.9, 0.1)
    lines = replace(result, candidates=table).plot(ax).collections[0]
    assert [to_hex(colour).upper() for colour in lines.get_colors()] == [REPRESSES, ACTIVATES]
    assert lines.get_linewidths()[0] < lines.get_linewidths()[1]
    assert ax.get_legend().get_texts()[-1].get_text().startswith(measure)


@pytest.mark.parametrize(("n_genes", "in_degree"), [(1, 1), (3, 0), (40, 0), (40, 1)])
def test_no_gene_hides_another(ax, n_genes, in_degree):
    network = grnopt.random_network(n_genes, in_degree)
    lines, _, discs = network.plot(ax).collections
    centres = np.asarray(discs.get_offsets()) @ [1, 1j]
    gaps = abs(centres - centres[:, None]) + 9 * np.eye(n_genes)
    assert gaps.min() > discs.get_widths()[0]
    assert len(lines.get_segments()) == len(network.edges)


def test_genes_can_be_chosen(ax):
    network = grnopt.random_network(1_001, 1)
    assert [text.get_text() for text in network.plot(ax, genes=["G7", "G2"]).texts] == ["G7", "G2"]
    with pytest.raises(GrnoptError, match="genes="):
        network.plot(ax)
    with pytest.raises(GrnoptError, match="Did you mean 'G7'"):
        network.plot(ax, genes=["g7"])


def test_the_heat_map_shows_skipped_times_and_missing_values(ax):
    frame = pd.DataFrame({"time": [0, 5, 15], "A": [2, 4, 10], "B": [0, np.nan, 0], "C": np.nan})
    expected = [[0, 0.25, np.nan, 1], [0, np.nan, np.nan, 0], [np.nan] * 4]
    np.testing.assert_array_equal(cells(TimeSeries.from_frame(frame).plot(ax)), expected)
    assert ax.xaxis.get_major_formatter()(2, 0) == "10"


def test_times_off_the_grid_get_a_column_each(ax):
    frame = pd.DataFrame({"time": [0, 2, 5.3], "A": [1, 2, 3]})
    assert cells(TimeSeries.from_frame(frame).plot(ax)).tolist() == [[0, 0.5, 1]]


def test_predictions_run_through_gaps_and_need_known_regulators():
    values = np.array([[1, -1], [0, 1], [-1, -1], [1, 1], [0, 0], [0, 1]], np.int8)
    states = States(values, np.array([0, 4, 6]), np.array([[-1, -1], [0, -1]], np.int8))
    expected = [[-1, -1], [-1, 1], [0, 0], [1, 0], [-1, -1], [-1, 0]]
    assert predictions(RING, states).tolist() == expected


def test_the_fit_marks_a_wrong_value_at_the_results_own_thresholds(result, ax):
    frame = pd.DataFrame({"time": range(3), BAD_MATHS: [0, 0, 200], "C": [0, 20, 5]})
    cut = replace(result, thresholds=pd.DataFrame({0: {"C": 10, BAD_MATHS: 100}}))
    shown = cells(cut.plot_fit(TimeSeries.from_frame(frame), ax))
    np.testing.assert_array_equal(shown, [[np.nan, 3, 1], [np.nan, 0, 3]])


def test_the_history_runs_to_the_last_evaluation(result, ax):
    end = result.plot_history(ax).lines[0].get_xydata()[-1]
    assert end.tolist() == pytest.approx([result.n_evaluations, result.score])
