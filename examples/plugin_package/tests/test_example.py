"""Run these once the package is installed: they find its plugins by name."""

import pandas as pd

import grnopt


def test_model():
    grnopt.testing.check_model("ncf")


def test_scorer():
    grnopt.testing.check_scorer("best-fit")


def test_searcher():
    grnopt.testing.check_searcher("tabu")


def test_best_fit_counts_errors():
    # Off is followed by on, off, on; on is followed by off, on, off.
    frame = pd.DataFrame({"time": range(7), "A": [0, 1, 0, 0, 1, 1, 0]})
    network = grnopt.Network({"A": grnopt.Rule(["A"], [1, 0])})
    data = grnopt.TimeSeries.from_frame(frame)
    assert grnopt.score(data, network, "best-fit") == 2
    assert grnopt.score(data, network, "best-fit:penalty=0.5") == 2.5


def test_ncf_rules_are_nested_canalizing():
    def nested(table):
        if len(table) == 2:
            return table[0] != table[1]
        halves = (table.reshape(-1, 2, 1 << i) for i in range(len(table).bit_length() - 1))
        return any(
            h[:, a].min() == h[:, a].max() and nested(h[:, 1 - a].ravel())
            for h in halves
            for a in (0, 1)
        )

    rules = grnopt.random_network(40, 4, model="ncf").rules.values()
    assert all(nested(rule.table) for rule in rules if rule.regulators)


def test_the_three_together_recover_a_network():
    truth = grnopt.random_network(8, 1.5, model="ncf", noise=0.05, seed=1)
    data = truth.simulate(5, n_series=100)
    result = grnopt.infer(data, "ncf", "best-fit:penalty=4", "tabu")
    assert grnopt.evaluate(result, truth)["f1"] > 0.9
