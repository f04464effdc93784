import numpy as np
import pytest

import grnopt
from grnopt.datasets import cell_cycle_prior
from tables import series_of

PAPER = {"model": "bnp:noise=0.1,bias=-0.5", "scorer": "likelihood:start=uniform"}
POSTERIORS = {
    ("CycD", "Rb"): 0.620,
    ("CycE", "p27"): 0.496,
    ("CycB", "p27"): 0.435,
    ("Rb", "E2F"): 0.514,
    ("E2F", "CycE"): 1.000,
    ("Cdc20", "CycA"): 0.865,
    ("UbcH10", "CycA"): 0.999,
    ("p27", "Cdh1"): 0.941,
    ("CycA", "UbcH10"): 1.000,
    ("Cdh1", "UbcH10"): 0.996,
}


def probabilities(result):
    return result.ranking().set_index(["regulator", "target"])["probability"].sort_index()


@pytest.mark.parametrize(("searcher", "within"), [("exhaustive", 5e-4), ("mcmc", 0.03)])
def test_the_posteriors_of_the_papers_problem(shared, searcher, within):
    data = grnopt.read_series(shared / "alali2022/series.csv")
    found = probabilities(grnopt.infer(data, searcher=searcher, prior=cell_cycle_prior(), **PAPER))
    assert found.to_dict() == pytest.approx(dict.fromkeys(found.index, 1) | POSTERIORS, abs=within)


@pytest.mark.parametrize(
    ("model", "scorer", "n_genes", "cap", "missing"),
    [
        ("agn", "bayes", 14, 5, 0),
        ("bnp:noise=0.2", "likelihood", 8, 4, 0),
        ("bnp:noise=0.2", "likelihood", 3, 2, 0.3),
    ],
)
def test_the_chains_reach_the_exact_posterior(model, scorer, n_genes, cap, missing):
    data = grnopt.random_network(n_genes, 2, noise=0.1, seed=4).simulate(25, missing=missing)
    options = {"model": model, "scorer": scorer, "prior": grnopt.Prior(max_regulators=cap)}
    exact = grnopt.infer(data, searcher="exhaustive", **options)
    sampled = grnopt.infer(data, searcher="mcmc:scans=5000,tolerance=0.004", **options)
    assert sampled.stopped_by != "exhausted"
    assert probabilities(exact).between(0.1, 0.9).any()
    np.testing.assert_allclose(probabilities(sampled), probabilities(exact), atol=0.025)


def test_chains_stuck_in_different_modes_say_so():
    values = np.random.default_rng(0).integers(2, size=(300, 70))
    values[:, 4] = values[:, 1] ^ values[:, 2] ^ values[:, 3]
    values[1:, 0] = values[:-1, 1] ^ values[:-1, 2]  # and so g003 xor g004 too
    with pytest.warns(grnopt.GrnoptWarning, match="disagree.*g000"):
        result = grnopt.infer(
            series_of(values), searcher="mcmc:temperatures=1", prior=grnopt.Prior(max_regulators=2)
        )
    assert "disagree" in result.notes[0]
    assert probabilities(result)["g001", "g000"] == pytest.approx(0.5, abs=0.1)


def test_a_score_that_is_no_probability_gives_none():
    data = grnopt.random_network(15, 2, noise=0.05).simulate(30, 3)
    result = grnopt.infer(data, scorer="tsallis", searcher="mcmc")
    assert probabilities(result).isna().all()
    assert result.score <= grnopt.infer(data, scorer="tsallis", searcher="sffs").score


@pytest.mark.parametrize("option", [{"chains": 1}, {"temperatures": (2, 3)}, {"scans": 0}])
def test_bad_options(option):
    with pytest.raises(grnopt.GrnoptError, match=next(iter(option))):
        grnopt.get_searcher("mcmc", **option)
