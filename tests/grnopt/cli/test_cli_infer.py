import os
import warnings
from pathlib import Path

import pandas as pd
import pytest

import grnopt

QUICK = "--scorer tsallis --searcher sffs"


def searcher(name, search):
    grnopt.register(type(name, (grnopt.Searcher,), {"search": lambda _, task: search(task)}))


def test_it_gives_what_the_library_gives(run):
    done = run(
        "infer series.csv --model bnp:noise=0.1 --scorer tsallis:q=2,alpha=0.5 --searcher random "
        "--budget 5 --patience 4 --seed 3 -j 2 --max-regulators 2 --no-self-loops -o result.json"
    )
    expected = grnopt.infer(
        grnopt.read_series("series.csv"),
        grnopt.get_model("bnp", noise=0.1),
        grnopt.get_scorer("tsallis", q=2, alpha=0.5),
        "random",
        prior=grnopt.Prior(max_regulators=2, self_loops=False),
        budget=5,
        patience=4,
        seed=3,
    )
    saved = grnopt.load_result("result.json")
    assert (done.status, done.messages) == (0, [])
    assert (saved.network, saved.settings) == (expected.network, expected.settings)
    pd.testing.assert_frame_equal(saved.ranking(), expected.ranking())


def test_the_summary_and_every_output(run):
    done = run(
        "infer series.csv --truth truth.bnet -o net.bnet -o net.sif --plot net.png "
        "--ranking ranks.tsv --ranking-form beeline"
    )
    for text in ("3 genes, 4 edges", "(picked)", "C = A & B", "4 edges found", "Wrote net.sif"):
        assert text in done.out
    assert grnopt.read_network("net.bnet") == grnopt.read_network("truth.bnet")
    assert len(grnopt.read_edges("net.sif")) == 4
    assert Path("net.png").read_bytes().startswith(b"\x89PNG")
    assert Path("ranks.tsv").read_text().startswith("Gene1\tGene2\tEdgeWeight")


def test_quiet_prints_nothing(run):
    done = run(f"infer series.csv {QUICK} -q -o net.bnet")
    assert (done.status, done.out, done.messages) == (0, "", [])
    assert Path("net.bnet").exists()


@pytest.mark.parametrize(
    ("flags", "keywords"),
    [
        ("--step 0.5 --stimulus 0 4", {"step": 0.5, "stimulus": (0, 4)}),
        (
            "--clamp 2:A=0 --clamp 2:B=1 --clamp 10:C=1",
            {"clamps": {2: {"A": 0, "B": 1}, 10: {"C": 1}}},
        ),
        ("--layout time-in-rows --time time --series series --decimal . --separator ,", {}),
    ],
)
def test_flags_reach_the_reader(run, flags, keywords):
    seen = []

    class Spy(type(grnopt.get_scorer("tsallis"))):
        def objective(self, problem):
            seen.append(problem.data)
            raise grnopt.GrnoptError("seen")

    grnopt.register(Spy)
    run(f"infer series.csv --scorer spy {flags}")
    assert seen == [grnopt.read_series("series.csv", **keywords)]


@pytest.mark.parametrize("times", ["0,10,20,40", "times.csv"])
def test_times_come_from_a_list_or_a_file(run, times):
    Path("samples.csv").write_text("gene,w,x,y,z\nA,0,1,0,1\nB,1,0,1,1\n")
    Path("times.csv").write_text("sample,time\nw,0\nx,10\ny,20\nz,40\n")
    assert "step 10" in run(f"infer samples.csv --times {times} {QUICK}").out


def test_a_selection_narrows_the_prior_and_the_truth(run):
    Path("prior.csv").write_text("regulator,target,sign\nA,B,+\nA,C,?\n")
    done = run(
        f"infer series.csv {QUICK} --genes A B --prior prior.csv --others absent --truth truth.bnet"
    )
    assert "1 edges found, 0 missed, 0 false" in done.out
    assert "2 genes" in run(f"infer series.csv {QUICK} --most-variable 2").out


def test_a_prior_with_other_names_needs_consent(run, refused):
    Path("prior.csv").write_text("regulator,target,sign\nA,B,+\nZ,C,+\n")
    assert "--restrict-prior" in refused("infer series.csv --prior prior.csv")
    done = run(f"infer series.csv {QUICK} --prior prior.csv --restrict-prior")
    assert done.status == 0
    assert ["Z" in message for message in done.messages] == [True]


@pytest.mark.parametrize("role", ["prior", "truth"])
def test_an_ambiguous_edge_file_names_its_own_flag(run, refused, role):
    Path("edges.txt").write_text("A\tB\t1\nC\tA\t0\nA\tC\t1\nB\tC\t1\n")
    assert f"--{role}-zero" in refused(f"infer series.csv --{role} edges.txt")
    assert run(f"infer series.csv {QUICK} --{role} edges.txt --{role}-zero represses").status == 0


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("missing.csv", "missing.csv"),
        ("series.csv --prior missing.csv", "missing.csv"),
        ("series.csv --truth missing.bnet", "missing.bnet"),
        ("series.csv --scorer tsalis", "Did you mean 'tsallis'"),
        ("series.csv --scorer tsallis:p=2", "no option 'p'"),
        ("series.csv --scorer tsallis:q=high", "not 'high'"),
        ("series.csv --scorer tsallis:seed=1,seed=2", "'tsallis:seed=1,seed=2' gives seed twice"),
        ("series.csv --model bnp:noise=0.7", "[0, 0.5)"),
        ("series.csv --searcher exhaustive --budget 2", "budget is 2"),
        ("series.csv --budget many", "See grnopt infer --help"),
        ("series.csv --others absent", "unless --prior lists"),
        ("series.csv --clamp A=0", "SERIES:GENE"),
        ("series.csv --clamp 1:A=2", "=0 or =1"),
        ("series.csv --genes A Z", "Z"),
    ],
)
def test_bad_input_is_one_line(refused, arguments, message):
    assert message in refused(f"infer {arguments}")


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        ("-o nowhere/net.bnet", "folder does not exist"),
        ("-o .", "is a folder"),
        ("-o new/", "is a folder"),
        ("-o net.docx", ".bnet"),
        ("--plot net.docx", ".png"),
        ("-o a.csv --ranking ./a.csv", "two outputs"),
        ("-o series.csv", "is an input"),
        ("--ranking link.csv", "is an input"),
        ("--truth truth.bnet -o truth.bnet", "is an input"),
        ("--prior prior.csv -o prior.csv", "is an input"),
        ("--times prior.csv -o prior.csv", "is an input"),
        ("--truth prior.csv", "lacks these genes: Z"),
    ],
)
def test_what_would_waste_the_search_is_refused_first(refused, flags, message):
    os.link("series.csv", "link.csv")
    Path("prior.csv").write_text("regulator,target,sign\nA,Z,+\n")
    searcher("never", lambda task: pytest.fail("the search ran"))
    assert message in refused(f"infer series.csv --searcher never {flags}")


def test_a_failed_write_spares_the_other_outputs(run):
    Path("out").mkdir()
    searcher("vandal", lambda task: Path("out").exists() and Path("out").rmdir())
    done = run("infer series.csv --searcher vandal -o out/net.bnet -o result.json")
    assert done.status == 1
    assert "Cannot write out/net.bnet" in done.messages[-1]
    assert grnopt.load_result("result.json").settings["searcher"] == "vandal"


def test_ctrl_c_gives_the_best_so_far(run):
    def search(task):
        task.evaluate(task.space.neighbours(task.space.empty))
        raise KeyboardInterrupt

    searcher("halted", search)
    done = run("infer series.csv --searcher halted -o result.json")
    assert done.status == 130
    assert "CUT SHORT" in done.out
    assert str(grnopt.load_result("result.json").network.rules["A"]) == "!C"


def test_a_warning_is_one_line(run):
    searcher("noisy", lambda task: warnings.warn("two\nlines", grnopt.GrnoptWarning, stacklevel=1))
    with warnings.catch_warnings(action="default"):
        done = run("infer series.csv --scorer tsallis --searcher noisy")
    assert (done.status, set(done.messages)) == (0, {"grnopt: warning: two lines"})


@pytest.mark.parametrize("terminal", [False, True])
def test_it_says_once_that_it_is_compiling(run, capsys, monkeypatch, terminal):
    import numba

    from grnopt.cli import main

    searcher("fresh", lambda task: numba.njit(lambda: 0)())
    monkeypatch.setattr("sys.stderr.isatty", lambda: terminal)
    main(["infer", "series.csv", "--scorer", "tsallis", "--searcher", "fresh"])
    assert capsys.readouterr().err.count("compiling") == 1


def test_a_dream4_file_of_100_genes_becomes_a_network(run, shared):
    series = next((shared / "dream4" / "size100").rglob("*_timeseries.tsv"))
    assert run(f"infer '{series}' {QUICK} -o net.bnet").status == 0
    network = grnopt.read_network("net.bnet")
    assert len(network.genes) == 100
    assert len(network.edges) >= 100


@pytest.mark.parametrize(("flags", "status"), [("--searcher early", 130), ("--time-limit 1e-9", 1)])
def test_a_run_that_found_nothing_replaces_no_file(run, tmp_path, flags, status):
    def search(task):
        raise KeyboardInterrupt

    searcher("early", search)
    line = "infer series.csv --scorer tsallis -o net.bnet -o result.json --ranking ranking.csv"
    assert run(line).status == 0
    good = {path: path.read_bytes() for path in tmp_path.iterdir()}
    assert run(f"{line} {flags}").status == status
    assert {path: path.read_bytes() for path in tmp_path.iterdir()} == good
