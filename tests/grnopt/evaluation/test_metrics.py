import itertools

import numpy as np
import pandas as pd
import pytest
from sklearn import metrics as sklearn

import grnopt


def edges(*rows):
    return pd.DataFrame(
        rows, columns=["regulator", "target", "sign"][: len(rows[0]) if rows else 2]
    )


def column_over(pairs, table, values, fill):
    known = dict(zip(zip(table.regulator, table.target, strict=True), values, strict=True))
    return np.array([known.get(pair, fill) for pair in pairs])


def assert_agrees_with_sklearn(metrics, actual, predicted, merit):
    tn, fp, fn, tp = sklearn.confusion_matrix(actual, predicted).ravel()
    precision = sklearn.precision_score(actual, predicted, zero_division=0)
    specificity = sklearn.recall_score(actual, predicted, pos_label=0)
    expected = {
        **{"tp": tp, "fp": fp, "fn": fn, "tn": tn},
        "precision": precision,
        "recall": sklearn.recall_score(actual, predicted),
        "f1": sklearn.f1_score(actual, predicted),
        "specificity": specificity,
        "similarity": np.sqrt(precision * specificity),
        "average_precision": sklearn.average_precision_score(actual, merit),
        "auroc": sklearn.roc_auc_score(actual, merit),
    }
    assert metrics[list(expected)].to_dict() == pytest.approx(expected)


@pytest.mark.parametrize("self_edges", [True, False])
@pytest.mark.parametrize("seed", range(4))
def test_a_table_with_ties_agrees_with_sklearn(seed, self_edges):
    rng, truth = np.random.default_rng(seed), grnopt.random_network(12, 2, seed=seed)
    pairs = list(itertools.product(truth.genes, repeat=2))
    table = edges(*pairs).sample(60, random_state=seed).assign(gain=rng.integers(5, size=60))
    pairs = [pair for pair in pairs if self_edges or pair[0] != pair[1]]
    merit = column_over(pairs, table, table.gain, -1)
    actual = column_over(pairs, truth.edges, [1] * len(truth.edges), 0)
    metrics = grnopt.evaluate(table, truth, self_edges=self_edges)
    assert_agrees_with_sklearn(metrics, actual, merit >= 0, merit)


def test_a_result_agrees_with_sklearn():
    truth = grnopt.random_network(10, 2, noise=0.1, seed=1)
    result = grnopt.infer(truth.simulate(20, 4), "agn", "tsallis", "sffs")
    pairs, ranking = list(itertools.product(truth.genes, repeat=2)), result.ranking()
    actual = column_over(pairs, truth.edges, [1] * len(truth.edges), 0)
    predicted = column_over(pairs, result.edges, [1] * len(result.edges), 0)
    merit = column_over(pairs, ranking, ranking.gain.round(9), -1e9) + 1e-11 * predicted
    assert_agrees_with_sklearn(grnopt.evaluate(result, truth), actual, predicted, merit)


def test_an_empty_prediction_scores_chance():
    metrics = grnopt.evaluate(edges(), grnopt.datasets.cell_cycle())
    assert metrics[["precision", "recall", "f1", "similarity"]].tolist() == [0, 0, 0, 0]
    assert metrics[["average_precision", "auroc"]].tolist() == pytest.approx([0.39, 0.5])


def test_the_order_of_tied_rows_earns_nothing():
    truth = grnopt.datasets.cell_cycle()
    everything = edges(*itertools.product(truth.genes, repeat=2))
    metrics = grnopt.evaluate(pd.concat([truth.edges, everything]), truth)
    assert metrics[["tp", "fp", "auroc"]].tolist() == [39, 61, 0.5]


def test_signs():
    truth = edges(("A", "B", "+"), ("B", "C", "-"), ("C", "A", "+"), ("A", "C", "-"))
    found = edges(("A", "B", 1), ("B", "C", 1), ("C", "A", np.nan), ("B", "A", -1))
    metrics = grnopt.evaluate(found, truth)
    assert metrics["sign_accuracy"] == 0.5
    assert metrics["connectivity_error"] == 2 + 1 + 1


def test_effective_counts_only_the_edges_that_act():
    truth = grnopt.datasets.cell_cycle()
    assert grnopt.evaluate(edges(), truth)["fn"] == 39
    assert grnopt.evaluate(edges(), truth, effective=True)["fn"] == 37


def test_self_edges_count_unless_a_table_is_silent_on_them():
    truth = grnopt.random_network(5, 3)
    found = edges(("G1", "G1"))
    assert grnopt.evaluate(found, truth)["fp"] == 1
    assert grnopt.evaluate(found, truth.edges)["fp"] == 0
    assert grnopt.evaluate(found, truth.edges, self_edges=True)["fp"] == 1
    assert grnopt.evaluate(found, edges(("G1", "G2"), ("G2", "G2")))["fp"] == 1


def test_a_row_with_sign_zero_is_no_edge():
    metrics = grnopt.evaluate(edges(("A", "B")), edges(("A", "B", 0), ("B", "C", 1)))
    assert metrics[["tp", "fp", "fn", "tn"]].tolist() == [0, 1, 1, 4]


def test_names_that_disagree_are_refused_unless_the_genes_are_chosen():
    found, truth = grnopt.datasets.cell_cycle(), edges(("Rb", "E2F"), ("cdh1", "CycB"))
    with pytest.raises(grnopt.GrnoptError, match="result lacks these genes: cdh1"):
        grnopt.evaluate(found, truth)
    metrics = grnopt.evaluate(found, truth, genes=["Rb", "E2F"])
    assert metrics[["tp", "fp", "fn", "tn"]].tolist() == [1, 0, 0, 1]


def test_nothing_is_stored_per_pair():
    chain = edges(*((f"G{i}", f"G{i + 1}") for i in range(99_999)))
    metrics = grnopt.evaluate(chain[:50_000], chain)
    assert metrics[["tp", "tn"]].tolist() == [50_000, 99_999**2]
