"""A ranking is scored as one, and is never taken for known edges."""

import pandas as pd
import pytest

import grnopt
from grnopt import GrnoptError, Prior, evaluate, read_edges, read_prior, read_ranking
from grnopt.cli import main

RANKINGS = [
    '"","regulatoryGene","targetGene","weight"|"7","A","B",0.5|"2","C","A",1e-4|"3","B","C",0.1',
    "TF\ttarget\timportance|A\tB\t50|B\tC\t10|C\tA\t2",
    "regulator;target;confidence|C;A;0|A;B;0,9|B;C;0,01",
    "Gene1\tGene2\tEdgeWeight|A\tB\t-0.9|B\tC\t0.5|C\tA\t-0.1|A\tB\t0.2",
    "A\tB\t1.0|B\tC\t0.5|C\tA\t0.25",
    "source,target,sign,score|A,B,-,90%|B,C,+,50%|C,A,+,NA",
]
TRUTH = grnopt.datasets.cell_cycle()


@pytest.fixture(scope="module", params=["bayes", "tsallis"])
def result(request):
    return grnopt.infer(TRUTH.simulate(30, 3), scorer=request.param)


@pytest.mark.parametrize("text", RANKINGS)
def test_a_ranking_is_read_best_first(file, text):
    ranking = read_ranking(file(text))
    assert list(ranking) == ["regulator", "target", "weight"]
    assert (ranking["regulator"] + ranking["target"]).tolist() == ["AB", "BC", "CA"]


@pytest.mark.parametrize("read", [read_prior, read_edges])
@pytest.mark.parametrize(
    "text",
    [*RANKINGS, "TF,target,pvalue|A,B,1e-9", "TF,target,rank|A,B,1|B,C,2", ",A,B|A,0,0.3|B,0.9,0"],
)
def test_weights_are_asked_about(file, read, text):
    with pytest.raises(GrnoptError, match=r'data\.csv.*weights="known".*read_ranking'):
        read(file(text))


def test_weights_settles_it(file):
    path = file("regulator,target,confidence|A,B,0.25|B,C,1|C,A,0")
    assert [b[2:] for b in read_prior(path, weights="probabilities").beliefs] == [
        *((None, 0, 0.25), (True, 0, None), (False, 0, None))
    ]
    assert [b.present for b in read_prior(path, weights="known").beliefs] == [True, True, False]
    assert read_edges(file("A,B,0.5|B,C,-2"), weights="known")["sign"].tolist() == [1, -1]


def test_probabilities_are_no_truth(file):
    path = file("regulator,target,probability|A,B,0.01|B,C,0.9")
    with pytest.raises(GrnoptError, match="read_ranking"):
        read_edges(path)
    assert read_ranking(path)["weight"].tolist() == [0.9, 0.01]


def test_a_ranking_needs_weights_whose_direction_is_known(file):
    path = file("TF,target,merit|A,B,0.1|B,C,0.2")
    with pytest.raises(GrnoptError, match="larger means surer"):
        read_ranking(path)
    assert read_ranking(path, columns=["TF", "target", "merit"])["weight"].tolist() == [0.2, 0.1]
    path = file(",A,B|A,0,0.3|B,0.9,0")
    with pytest.raises(GrnoptError, match="either way round"):
        read_ranking(path)
    assert read_ranking(path, columns="targets").iloc[0].tolist() == ["B", "A", 0.9]


def test_a_perfect_ranking_of_all_pairs_scores_one(tmp_path):
    true = set(zip(TRUTH.edges["regulator"], TRUTH.edges["target"], strict=True))
    pairs = [(a, b) for a in TRUTH.genes for b in TRUTH.genes]
    rows = [(*pair, (pair in true) + i / 1000) for i, pair in enumerate(pairs)]
    pd.DataFrame(rows, columns=["TF", "target", "importance"]).to_csv(tmp_path / "rival.csv")
    ranking = read_ranking(tmp_path / "rival.csv")
    assert evaluate(ranking, TRUTH)[["average_precision", "auroc"]].tolist() == [1, 1]
    assert evaluate(ranking.assign(present=ranking["weight"] >= 1), TRUTH)["f1"] == 1


def test_every_row_of_a_weighted_table_is_a_predicted_edge():
    table = pd.DataFrame({"source": [*"ABC"], "target": [*"BCA"], "weight": [0.9, -0.5, 0.2]})
    truth = pd.DataFrame({"regulator": ["B"], "target": ["C"], "sign": [-1]})
    metrics = evaluate(table, truth)
    assert metrics[["tp", "fp", "sign_accuracy", "average_precision"]].tolist() == [1, 2, 1, 0.5]


@pytest.mark.parametrize("form", ["csv", "dream", "beeline"])
def test_a_written_ranking_scores_like_its_result(result, tmp_path, form):
    result.write_ranking(path := tmp_path / "ranking.txt", form)
    found, expected = evaluate(read_ranking(path), TRUTH), evaluate(result, TRUTH)
    assert found["average_precision"] == pytest.approx(expected["average_precision"], abs=0.01)
    if form == "csv":
        assert read_prior(path) == Prior.from_frame(result.edges)
    else:
        with pytest.raises(GrnoptError, match="read_ranking"):
            read_prior(path)


def test_a_results_edges_are_known_but_its_ranking_is_not(result, tmp_path):
    known = Prior.from_frame(result.edges)
    assert [belief.present for belief in known.beliefs] == [True] * len(result.edges)
    result.edges.to_csv(tmp_path / "edges.csv")
    assert read_prior(tmp_path / "edges.csv") == known
    result.ranking().to_csv(tmp_path / "ranking.csv")
    for read, given in (Prior.from_frame, result.ranking()), (read_prior, tmp_path / "ranking.csv"):
        with pytest.raises(GrnoptError, match="not a list of known edges"):
            read(given)


def test_a_ranking_as_probabilities_requires_only_what_is_certain(result):
    ranking = result.ranking()
    beliefs = Prior.from_frame(ranking, weights="probabilities").beliefs
    assert sum(bool(belief.present) for belief in beliefs) == sum(ranking["probability"] == 1)


def test_numbers_that_rank_nothing_are_named():
    with pytest.warns(grnopt.GrnoptWarning, match="not ranked by 'merit'"):
        evaluate(TRUTH.edges.assign(merit=0.5), TRUTH)


def test_an_unknown_suffix_is_refused(result, tmp_path, capsys):
    with pytest.raises(GrnoptError, match=r"\.csv, \.tsv"):
        result.write_ranking(tmp_path / "ranking.xlsx")
    assert main(["infer", "absent.csv", "--ranking", str(tmp_path / "ranking.xlsx")]) == 1
    assert "ranking.xlsx" in capsys.readouterr().err
    assert not list(tmp_path.iterdir())


def test_the_command_line_names_its_own_flags(file, tmp_path, capsys):
    TRUTH.simulate(10).write(tmp_path / "series.csv")
    prior = file("boss,worker,score|Rb,E2F,0.9")
    command = ["infer", str(tmp_path / "series.csv"), "-q", "--prior", str(prior)]
    command += ["--prior-columns", "boss,worker"]
    assert main(command) == 1
    assert "--prior-weights" in capsys.readouterr().err
    assert main([*command, "--prior-weights", "probabilities"]) == 0


def test_bare_ranks_are_not_taken_for_weights(file):
    path = file("A,B,1|B,C,2|C,A,3")
    with pytest.raises(GrnoptError, match=r'as ranks do.*columns="1,2,3"'):
        read_ranking(path)
    assert read_ranking(path, columns="1,2,3")["regulator"].tolist() == ["C", "B", "A"]
