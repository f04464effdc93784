"""Benchmark cases: simulated, and from folders."""

import numpy as np
import pandas as pd
import pytest

import grnopt
from grnopt import GrnoptError
from grnopt.datasets import beeline, boolean, continuous, dream


@pytest.mark.parametrize("make", [boolean, continuous])
def test_the_seed_decides_and_the_network_outlasts_a_change_of_noise(make):
    plain, again, other = (make(seed, n_genes=8) for seed in (1, 1, 2))
    assert plain.data == again.data != other.data
    harder = make(1, n_genes=8, noise=0.2, missing=0.4)
    edges = [getattr(case.truth, "edges", case.truth) for case in (plain, harder)]
    pd.testing.assert_frame_equal(*edges)
    assert 1 - harder.data.measured.mean() == pytest.approx(0.4, abs=0.1)


@pytest.mark.parametrize(
    ("options", "wrong"),
    [({}, 0), ({"noise": 0.1}, 0.1), ({"rate": 0.4}, 0.6), ({"every": 0.5}, 0.5)],
)
def test_boolean_series_follow_their_rules_and_timing(options, wrong):
    case = boolean(**{"noise": 0, "rules": "agn"} | options)
    values = case.data.values.reshape(10, 31, 30)
    ruled = case.truth.step(values[:, :-1])
    due = ruled != values[:, :-1]
    assert (values[:, 1:] != ruled)[due].mean() == pytest.approx(wrong, abs=0.05)


def test_boolean_misreading_own_rates_and_uneven_times():
    misread = boolean(misread=0.1).data.values != boolean().data.values
    assert misread.mean() == pytest.approx(0.1, abs=0.02)
    case = boolean(rate=(0.2, 0.5), every=(3, 9), network=grnopt.datasets.cell_cycle())
    assert case.truth.rates.between(0.2, 0.5).all()
    assert set(np.diff(case.data.times[:31])) == set(range(3, 10))


@pytest.mark.parametrize(
    "simulator", ["hill", "pulse", "counts", "uneven", "linear", "exponential", "tanh"]
)
def test_every_continuous_simulator_takes_the_same_options(simulator):
    data = continuous(simulator=simulator, n_genes=4, n_series=2, length=5, noise=0.1).data
    assert data.values.shape == (10, 4)
    assert np.isfinite(data.values).all()


@pytest.mark.parametrize(
    ("make", "options"),
    [
        *((boolean, {name: 1.5}) for name in ("rate", "missing", "noise", "misread", "length")),
        (boolean, {"every": (3, 2)}),
        (boolean, {"network": "cell_cycle"}),
        *((continuous, {name: -1}) for name in ("simulator", "noise", "missing", "n_genes")),
    ],
)
def test_a_bad_option_is_named(make, options):
    with pytest.raises(GrnoptError, match=next(iter(options))):
        make(**options)


def test_a_dream_folder(tmp_path):
    (tmp_path / "gold").mkdir()
    for k in 1, 2:
        stem = tmp_path / f"insilico_size2_{k}"
        files = {
            f"{stem}_timeseries.tsv": f'"Time"\t"G1"\t"G2"\n\n0\t.1\t.{k}\n50\t.3\t.4\n',
            f"{stem}_knockouts.tsv": '"G1"\t"G2"\n0\t.5\n.6\t0\n',
            f"{stem}_wildtype.tsv": '"G1"\t"G2"\n.7\t.8\n',
            f"gold/DREAM4_GoldStandard_Size2_{k}.tsv": f"G1\tG2\t{2 - k}\nG2\tG1\t{k - 1}\n",
        }
        for name, text in files.items():
            (tmp_path / name).write_text(text)
    second = dream(tmp_path)(1)
    assert (second.data.values[0, 1], second.truth.regulator.tolist()) == (0.2, ["G2"])
    assert dream(tmp_path, network=2)(7).data == second.data
    data = dream(tmp_path, knockouts=True)(0).data
    assert (data.steady.sum(), sorted(map(list, data.clamps.values()))) == (3, [["G1"], ["G2"]])
    for call, message in [
        (lambda: dream(tmp_path)(2), "seeds 0 to 1"),
        (lambda: dream(tmp_path, size=10), "networks of size 2"),
        (lambda: dream(tmp_path, network=3), "only 1, 2"),
        (lambda: dream(tmp_path / "gold"), "no file like"),
        (lambda: dream(tmp_path / "none"), "not a folder"),
    ]:
        with pytest.raises(GrnoptError, match=message):
            call()


@pytest.mark.parametrize("header", ["T1,T2", ",T1,T2", "Cell ID,T1,T2"])
def test_a_beeline_folder(tmp_path, header):
    (own := tmp_path / "X-1").mkdir()
    (own / "ExpressionData.csv").write_text(",a,b,c,d\nNA,1,2,3,4\nB,5,6,7,9\n")
    (own / "PseudoTime.csv").write_text(f"{header}\nd,,1\nb,0.1,\na,0,0\nc,1,NA\n")
    with pytest.raises(GrnoptError, match=r"no refNetwork\.csv"):
        beeline(tmp_path)(0)
    (tmp_path / "refNetwork.csv").write_text("Gene1,Gene2,Type\nNA,B,+\nB,B,-\nC,B,+\n")
    case = beeline(tmp_path, bins=2)(3)
    assert (case.data.genes, case.data.names) == (("NA", "B"), ("T1", "T2"))
    assert case.data.values.tolist() == [[1.5, 5.5], [3, 7], [1, 5], [4, 9]]
    assert case.assess(case.truth)[0][["tp", "tn"]].tolist() == [1, 1]


def test_the_public_folders(shared):
    assert [len(dream(shared, 10)(seed).truth) for seed in range(5)] == [15, 16, 15, 13, 12]
    case = beeline(shared / "beeline")(0)
    assert (case.data.values.shape, len(case.truth)) == ((100, 19), 79)
