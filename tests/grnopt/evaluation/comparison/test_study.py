from pathlib import Path

import numpy as np
import pytest

import grnopt

EXAMPLE = Path(__file__).parents[4] / "examples" / "study.toml"


def read(folder, text):
    (path := folder / "study.toml").write_text(text)
    return grnopt.read_study(path)


def test_the_example_runs():
    runs = grnopt.compare(**grnopt.read_study(EXAMPLE) | {"seeds": 1}).runs
    assert runs.status.tolist() == ["ok"] * 6


def test_the_study_for_a_paper_names_six_methods():
    study = grnopt.read_study(EXAMPLE.with_name("paper.toml"))
    study["pairings"]["Alali and Imani"]["budget"] = 2
    study["methods"]["Random forest"] = "correlation"  # a forest takes seconds
    brief = {"cases": study["cases"]["Boolean"], "seeds": 1, "n_jobs": 1, "store": None}
    assert grnopt.compare(**study | brief).runs.status.tolist() == ["ok"] * 6


def test_paths_are_relative_to_the_file(tmp_path):
    truth = grnopt.random_network(5, 2, noise=0.1)
    (data := truth.simulate(30)).to_frame().to_csv(tmp_path / "series.csv", index=False)
    truth.write(tmp_path / "truth.bnet")
    (tmp_path / "edges.csv").write_text("regulator,target,sign\nG1,G2,+\n")
    study = read(
        tmp_path,
        """
        store = "kept"
        searchers = ["sffs"]
        seeds = [4]
        scorers = { Shannon = "tsallis:q=1" }
        [cases.rules]
        data = "series.csv"
        truth = { path = "truth.bnet", noise = 0.2 }
        prior = { max_regulators = 1 }
        [cases.edges]
        data = { path = ["series.csv"], step = 1 }
        truth = "edges.csv"
        prior = { path = "edges.csv", others = "absent" }
        """,
    )
    runs = grnopt.compare(**study).runs.set_index("case")
    result = grnopt.infer(data, None, "tsallis:q=1", "sffs", prior=grnopt.Prior(max_regulators=1))
    assert runs.loc["rules", ["scorer", "seed", "score"]].tolist() == ["Shannon", 4, result.score]
    assert runs.f1["edges"] == 1
    assert study["cases"]["rules"].truth.noise == 0.2
    assert len(list((tmp_path / "kept").iterdir())) == 2


def test_a_simulation_follows_the_seed_unless_it_has_its_own(tmp_path):
    text = """
        cases.drawn = { truth = "cell_cycle", prior = "cell_cycle", simulate.length = 9 }
        cases.fixed = { truth = "cell_cycle", simulate = { length = 9, seed = 5 } }
        """
    cases, truth = read(tmp_path, text)["cases"], grnopt.datasets.cell_cycle()
    np.testing.assert_array_equal(cases["drawn"](2).data.values, truth.simulate(9, seed=2).values)
    np.testing.assert_array_equal(cases["fixed"](2).data.values, truth.simulate(9, seed=5).values)
    assert cases["drawn"](2).prior == grnopt.datasets.cell_cycle_prior()


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("seeds = [", "study.toml: "),
        ("seeds = 2", "There is no case"),
        ("scorer = ['bayes']", "Did you mean 'scorers'"),
        ("seeds = 2\nprogress = 'no'", "progress must be true or false"),
        ("cases.a = { data = 'x.csv', effective = 'no' }", "effective must be true or false"),
        ("cases.a = 3", "cases.a must be a table"),
        ("cases.a.truth = 'cell_cycle'", "either data or simulate"),
        ("cases.a.data = 3", "must be a path"),
        ("cases.a.data = 'none.csv'", "none.csv"),
        ("cases.a.data = { path = 'x.csv', stp = 1 }", "Did you mean 'step'"),
        ("cases.a.simulate.length = 9", "only from a truth that has rules"),
        ("cases.a = { truth = 'cell_cycle', simulate = {} }", "cases.a.simulate.*length"),
    ],
)
def test_mistakes_name_their_place(tmp_path, text, message):
    with pytest.raises(grnopt.GrnoptError, match=message):
        read(tmp_path, text)
