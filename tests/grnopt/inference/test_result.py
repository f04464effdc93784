from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

import grnopt
from networks import AWKWARD, arbitrary_network


@pytest.fixture(scope="module")
def result():
    data = arbitrary_network(0, AWKWARD, size=50).with_noise(0.1).simulate(40, 2)
    return grnopt.infer(data, scorer="tsallis", searcher="sffs", prior=grnopt.Prior(None, 2))


def test_the_summary_says_what_was_picked_and_shows_the_best_edges(result):
    lines = repr(result).splitlines()
    assert lines[0] == f"{len(AWKWARD)} genes, {len(result.edges)} edges"
    assert lines[1] == "model agn (picked), scorer tsallis, searcher sffs"
    assert lines[5].split() == ["regulator", "target", "sign", "gain"]
    assert lines[6].lstrip().startswith(result.edges["regulator"][0])
    assert lines[26] == f"... and {len(result.edges) - 20} more in .edges"
    assert [line.partition(":")[0] for line in lines[28:]] == ["sign", "gain", "noise"]


def test_the_summary_warns_of_a_search_cut_short(result):
    text = repr(replace(result, stopped_by="time_limit", approximate=True, notes=("Take care",)))
    assert all(words in text for words in ("CUT SHORT", "(approximate)", "Note: Take care"))


def test_html_shows_names_as_text():
    network = grnopt.Network({"<script>": grnopt.Rule(["<script>"], [1, 0])})
    result = grnopt.infer(network.simulate(9), scorer="tsallis")
    for html in network._repr_html_(), replace(result, notes=("<script>",))._repr_html_():
        assert "!&lt;script&gt;" in html
        assert "<script>" not in html


@pytest.mark.parametrize("name", ["ranking.csv", "ranking.tsv"])
def test_the_csv_ranking_holds_no_formula_and_reads_back_as_the_edges(result, tmp_path, name):
    result.write_ranking(path := tmp_path / name)
    table = pd.read_csv(path, sep="," if name.endswith("csv") else "\t", keep_default_na=False)
    assert list(table) == ["regulator", "target", "sign", "gain", "probability", "present"]
    assert len(table) == len(result.ranking())
    assert not table["regulator"].str.match("[=+@-]").any()
    back, edges = grnopt.read_edges(path), result.edges[["regulator", "target", "sign"]]
    assert set(back.fillna(0).itertuples(False)) == set(edges.fillna(0).itertuples(False))


def test_weights_keep_the_order_although_gains_are_negative(result, tmp_path):
    result.write_ranking(tmp_path / "dream.txt", "dream")
    result.write_ranking(tmp_path / "rankedEdges.csv", "beeline")
    text = (tmp_path / "rankedEdges.csv").read_bytes()
    assert text == b"Gene1\tGene2\tEdgeWeight\n" + (tmp_path / "dream.txt").read_bytes()
    weights = pd.read_csv(tmp_path / "rankedEdges.csv", sep="\t")["EdgeWeight"]
    gains = result.ranking()["gain"]
    assert gains.min() < 0 < weights.min() < weights.max() == 1
    assert weights.is_monotonic_decreasing
    assert (weights.diff()[gains.diff() < -1e-8] < 0).all()


def test_probabilities_are_the_weights_where_there_are_any(result, tmp_path):
    chances = np.linspace(0.9, 0, len(result.candidates))
    surer = replace(result, candidates=result.candidates.assign(probability=chances))
    surer.write_ranking(tmp_path / "dream.txt", form="dream")
    assert pd.read_csv(tmp_path / "dream.txt", sep="\t", header=None)[2].tolist() == pytest.approx(
        chances
    )
    with pytest.raises(grnopt.GrnoptError, match="beeline"):
        surer.write_ranking(tmp_path / "dream.txt", form="excel")
