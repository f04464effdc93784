import importlib
import sys
import textwrap
import warnings

import joblib
import pytest

import grnopt
from grnopt import GrnoptError, GrnoptWarning
from grnopt.registry import lookup as registry

SCORER = '''
import grnopt

class Errors(grnopt.CountScorer):
    """Counts errors.

    More words.
    """

    name = "{name}"
    higher_is_better = False

    def score_counts(self, counts):
        return counts.table.min(axis=2).sum(axis=1) + 2.0 * counts.sizes
'''
HOOK = """
@grnopt.hookimpl
def register_scorers(register):
    register(Errors)
"""


def package(name):
    return SCORER.format(name=name) + HOOK


@pytest.fixture(autouse=True)
def fresh_registry(monkeypatch):
    monkeypatch.setattr(registry, "_registered", {})
    registry._installed.cache_clear()
    yield
    registry._installed.cache_clear()


@pytest.fixture
def install(tmp_path, monkeypatch):
    """Lay out a distribution as pip would, with an entry point for each module."""
    made = []

    def install(distribution, **modules):
        info = tmp_path / f"{distribution.replace('-', '_')}-1.0.dist-info"
        info.mkdir()
        (info / "METADATA").write_text(f"Name: {distribution}\nVersion: 1.0\n")
        points = "".join(f"{module} = {module}\n" for module in modules)
        (info / "entry_points.txt").write_text(f"[grnopt]\n{points}")
        for module, source in modules.items():
            (tmp_path / f"{module}.py").write_text(textwrap.dedent(source))
        made.extend(modules)
        monkeypatch.syspath_prepend(tmp_path)

    yield install
    for module in made:
        sys.modules.pop(module, None)


def run_cell(source):
    namespace = {"__name__": "__main__"}
    exec(source + "\ngrnopt.register(Errors)", namespace)
    return namespace["Errors"]


def test_an_installed_plugin_is_listed_with_origin_and_summary(install):
    install("lab-tools", lab=package("errors"))
    table = grnopt.list_plugins().set_index("name")
    assert table.loc["errors"].tolist() == ["scorer", "lab-tools", "Counts errors."]
    assert table.loc["tsallis", "distribution"] == "grnopt"


@pytest.mark.parametrize(
    ("source", "message"),
    [
        ("import no_such_module", "ModuleNotFoundError: No module named 'no_such_module'"),
        ("def broken(:", "SyntaxError"),
        ("raise SystemExit('no licence')", "SystemExit: no licence"),
        ("", "registers nothing"),
        (package("x").replace("register_scorers", "register_scorer"), "mean 'register_scorers'"),
        (package("x").replace("@grnopt.hookimpl", ""), "lacks the mark @grnopt.hookimpl"),
        (package("x").replace("(register)", "(add)"), "'add'"),
        (package("x").replace("register_scorers", "register_models"), "subclass of grnopt.Model"),
        (package("x").replace("register(Errors)", "register(Errors())"), "not an instance"),
        (package("x").replace("register(Errors)", "register(len)"), "'len' must be a subclass"),
        (package("x").replace("register(Errors)", "1 / 0"), "ZeroDivisionError"),
        (package("x").replace("score_counts", "score_count"), "must define score_counts"),
        (package("x:y"), "cannot be named 'x:y'"),
    ],
    ids=lambda value: value[-24:],
)
def test_a_broken_plugin_warns_once_and_spares_the_others(install, source, message):
    install("bad-tools", bad=source)
    install("lab-tools", lab=package("errors"))
    with pytest.warns(GrnoptWarning) as caught:
        names = [grnopt.get_scorer(name).name for name in ("errors", "tsallis", "errors")]
    assert names == ["errors", "tsallis", "errors"]
    (text,) = [str(warning.message) for warning in caught]
    assert "bad-tools" in text
    assert message in text
    assert "\n" not in text
    with pytest.raises(GrnoptError, match="Broken plugins of bad-tools"):
        grnopt.get_scorer("x")


def test_a_distribution_gets_one_warning_and_keeps_what_works(install):
    partly = package("errors").replace("register(Errors)", "register(3); register(Errors)")
    install("bad-tools", first="import no_such_module", second=partly)
    with pytest.warns(GrnoptWarning, match="no_such_module.*3 must be a subclass") as caught:
        assert grnopt.get_scorer("errors").name == "errors"
    assert len(caught) == 1


def test_the_hook_of_a_later_version_may_be_optional(install):
    later = "@grnopt.hookimpl(optionalhook=True)\ndef register_plots(register): pass"
    install("lab-tools", lab=package("errors") + later)
    with warnings.catch_warnings(action="error"):
        assert grnopt.get_scorer("errors").name == "errors"


@pytest.mark.parametrize("imported_first", [False, True])
def test_a_module_may_ask_for_plugins_while_it_is_imported(install, imported_first):
    source = "import grnopt\nclass Errors(type(grnopt.get_scorer('tsallis'))): pass\n"
    install("lab-tools", lab=source + HOOK)
    with warnings.catch_warnings(action="error"):
        if imported_first:
            importlib.import_module("lab")
        assert grnopt.get_scorer("errors").q == 2.5


def test_two_of_one_name_are_an_error_only_when_asked_for(install):
    install("lab-tools", lab=package("tsallis"))
    assert grnopt.get_scorer("likelihood").name == "likelihood"
    assert grnopt.list_plugins().name.tolist().count("tsallis") == 2
    with pytest.raises(GrnoptError, match=r"Tsallis of grnopt and lab\.Errors of lab-tools"):
        grnopt.get_scorer("tsallis")
    assert grnopt.get_scorer("grnopt/tsallis:q=2").q == 2
    assert type(grnopt.get_scorer("lab-tools/tsallis")).__name__ == "Errors"


def test_one_class_by_two_routes_is_one_plugin(install):
    install("lab-tools", lab=package("errors"), again="from lab import register_scorers")
    grnopt.register(type(grnopt.get_scorer("errors")))
    table = grnopt.list_plugins()
    assert table[table.name == "errors"].distribution.tolist() == ["lab-tools"]


def test_kinds_have_separate_names():
    run_cell(SCORER.format(name="sffs"))
    assert (grnopt.get_scorer("sffs").kind, grnopt.get_searcher("sffs").kind) == (
        "scorer",
        "searcher",
    )


def test_running_a_cell_again_replaces_its_plugin():
    first, second = (run_cell(SCORER.format(name="errors")) for _ in range(2))
    assert first is not second
    assert type(grnopt.get_scorer("errors")) is second


def test_a_script_cannot_shadow_a_built_in_and_can_withdraw():
    run_cell(SCORER.format(name="tsallis"))
    with pytest.raises(GrnoptError, match=r"__main__\.Errors of __main__ and .* of grnopt"):
        grnopt.get_scorer("tsallis")
    grnopt.unregister("tsallis")
    assert grnopt.get_scorer("tsallis").q == 2.5
    with pytest.raises(GrnoptError, match="No plugin named 'tsallis'"):
        grnopt.unregister("tsallis")


@pytest.mark.parametrize("plugin", [grnopt.Scorer, grnopt.Plugin, dict, "tsallis"])
def test_register_refuses_what_is_no_plugin(plugin):
    with pytest.raises(GrnoptError, match=r"incomplete|must be a subclass"):
        grnopt.register(plugin)


def test_a_name_an_instance_or_a_class_will_do():
    made = grnopt.get_scorer("tsallis:q=2,alpha=3", alpha=0.5)
    assert (made.q, made.alpha) == (2, 0.5)
    assert grnopt.get_scorer(made) is made
    assert grnopt.get_scorer(type(made), q=2, alpha=0.5) == made
    assert grnopt.get_scorer(made, levels=3).options == {"q": 2, "alpha": 0.5, "levels": 3}


def test_wrong_requests_name_the_cure():
    for request, message in [
        ("tsalis", "no scorer 'tsalis'. Did you mean 'tsallis'"),
        ("sffs", "'sffs' is a searcher, not a scorer"),
        ("tsallis:level=3", "Did you mean 'levels'"),
        (grnopt.get_model("agn"), "not the model agn"),
        (grnopt.CountScorer, "must define score_counts"),
        (3, "subclass of grnopt.Scorer, not 3"),
    ]:
        with pytest.raises(GrnoptError, match=message):
            grnopt.get_scorer(request)


def test_a_plugin_without_a_docstring_borrows_no_summary():
    run_cell(
        "import dataclasses, grnopt\n@dataclasses.dataclass\n"
        "class Errors(grnopt.Searcher):\n    def search(self, task): pass"
    )
    assert grnopt.list_plugins().set_index("name").summary["errors"] == ""


def test_a_notebook_class_works_in_other_processes():
    run_cell(SCORER.format(name="errors"))
    data = grnopt.random_network(5, 2, noise=0.05).simulate(40)
    cases = {"case": grnopt.Case(data)}
    grid = {"models": ["agn"], "scorers": ["errors"], "searchers": ["sffs"], "seeds": range(4)}
    serial = grnopt.infer(data, scorer="errors", searcher="sffs")
    with joblib.parallel_config("loky"):
        runs = grnopt.compare(cases, **grid, n_jobs=2).runs
    assert runs.score.tolist() == [serial.score] * 4
    assert grnopt.infer(data, scorer="errors", searcher="sffs", n_jobs=2).network == serial.network
