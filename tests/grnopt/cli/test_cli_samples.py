from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import grnopt


@pytest.fixture(autouse=True)
def experiment(run):
    values = np.random.default_rng(0).normal(size=(4, 24)) * [[0.01], [0.01], [1], [9]]
    names = [f"s{k}" for k in range(24)]
    pd.DataFrame(values, pd.Index(list("ABCD"), name="gene"), names).to_csv("counts.csv")
    sheet = pd.DataFrame({"sample": names, "time": range(24), "drug": [0, 1, 1] * 8})
    sheet.to_csv("samples.csv", index=False)
    Path("edges.csv").write_text("regulator,target,sign\ndrug,D,+\nB,D,+\n")


def test_a_sheet_with_an_input_in_prior_and_truth(run):
    flags = "--samples samples.csv --inputs drug --prior edges.csv --truth edges.csv"
    done = run(f"infer counts.csv {flags} -o result.json")
    assert "2 edges found, 0 missed" in done.out
    assert "drug" in set(grnopt.load_result("result.json").edges["regulator"])


def test_most_variable_keeps_the_regulators_of_a_file_and_of_the_prior(run):
    Path("tfs.txt").write_text("A\nB\n")
    Path("prior.csv").write_text("regulator,target,sign\nB,D,?\n")
    for flags, kept in [("--regulators tfs.txt", "AB"), ("--prior prior.csv", "B")]:
        run(f"infer counts.csv --samples samples.csv --most-variable 1 {flags} -o result.json")
        assert set(kept) < set(grnopt.load_result("result.json").network.genes)


def test_the_sheet_is_never_overwritten(refused):
    assert "is an input" in refused("infer counts.csv --samples samples.csv -o samples.csv")


def test_a_template_is_offered_and_printed(run, refused):
    assert "`grnopt sheet counts.csv`" in refused("infer counts.csv")
    assert run("sheet counts.csv").out.startswith("sample,time,condition\ns0,?,\n")
    Path("named.csv").write_text("gene,wt_0h,wt_2h\nA,1,2\n")
    assert run("sheet named.csv").out == "sample,time (h),series\nwt_0h,0.0,1\nwt_2h,2.0,1\n"


def test_columns_are_named(run):
    Path("qpcr.csv").write_text("time,Target,Cq\n0,A,1\n0,B,2\n5,A,3\n5,B,4\n")
    assert run("sheet qpcr.csv --columns gene=Target value=Cq").out.count("\n") == 3


def test_a_study_takes_a_sheet_from_its_own_folder():
    Path("studies").mkdir()
    Path("studies/study.toml").write_text(
        '[cases.x]\ndata={path = "../counts.csv", samples = "../samples.csv", inputs = ["drug"]}\n'
        'prior = "../edges.csv"\ntruth = "../edges.csv"\n'
    )
    assert grnopt.read_study("studies/study.toml")["cases"]["x"].data.inputs == ("drug",)
