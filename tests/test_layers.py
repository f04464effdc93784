"""The framework knows no plugin, and the built-ins know only what a third party may."""

import ast
import subprocess
import sys
from importlib.util import resolve_name
from pathlib import Path

import pytest

import grnopt

ROOT = Path(__file__).parents[1]


def sources(folder):
    """Each module below the folder, by name, as the list of dotted names that it uses."""
    paths = sorted((ROOT / folder).rglob("*.py*"))
    modules = {
        path: path.relative_to((ROOT / folder).parent).with_suffix("").parts
        for path in paths
        if path.suffix in (".py", ".pyi")
    }
    assert modules
    return [(parts, names_used(path.read_text("utf-8"), parts)) for path, parts in modules.items()]


def names_used(source, parts):
    names = []
    for node in ast.walk(ast.parse(source)):
        if isinstance(node, ast.Import):
            names += [alias.name for alias in node.names]
        elif isinstance(node, ast.ImportFrom):
            module = resolve_name("." * node.level + (node.module or ""), ".".join(parts[:-1]))
            names += [f"{module}.{alias.name}" for alias in node.names]
        elif isinstance(node, ast.Attribute) and getattr(node.value, "id", "") == "grnopt":
            names.append(f"grnopt.{node.attr}")
    return [name.split(".") for name in names]


def private(names):
    return [n for n in names if n[0] == "grnopt" and n[1:] and n[1] not in grnopt.__all__]


def test_every_way_to_a_private_name_is_seen():
    source = """
import grnopt.search
from grnopt import Task, io
def f():
    from grnopt.topology import Task
    return grnopt.registry, grnopt.infer
"""
    found = {name[1] for name in private(names_used(source, ("plugin", "module")))}
    assert found == {"search", "io", "topology", "registry"}


def test_the_framework_imports_no_plugin():
    for module, names in sources("grnopt"):
        assert not {name[0] for name in names} & {"grnopt_plugins", "optuna", "pymoo"}, module


@pytest.mark.parametrize(
    "folder", ["plugins/grnopt_plugins", "examples/plugin_package/src/grnopt_example"]
)
def test_plugins_use_only_public_names(folder):
    for module, names in sources(folder):
        assert not private(names), module


def test_no_built_in_imports_another():
    for module, names in sources("plugins/grnopt_plugins"):
        assert {name[1] for name in names if name[0] == "grnopt_plugins"} <= {module[1]}, module


def test_heavy_libraries_load_only_on_use():
    script = """
import sys, grnopt
def loaded(): return {name.partition(".")[0] for name in sys.modules}
grnopt.infer, grnopt.compare
assert "grnopt_plugins" not in loaded()
grnopt.list_plugins()
assert "grnopt_plugins" in loaded()
print(*loaded() & {"optuna", "pymoo", "matplotlib"})
"""
    run = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True)
    assert (run.returncode, run.stdout.split()) == (0, []), run.stderr
