"""Runs the Python blocks of each page, top to bottom, as one script in an empty folder.

A block after the line ``<!-- not run -->`` is left out.
"""

import os
import re
import subprocess
import sys
import textwrap
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]
PAGES = {
    page.relative_to(ROOT).as_posix(): page.read_text("utf-8")
    for page in (ROOT / "README.md", *sorted(ROOT.glob("docs/**/*.md")))
}
BLOCK = re.compile(r"^( *<!-- not run -->\n+)? *```(\w*)\n(.*?)^ *```$", re.MULTILINE | re.DOTALL)


def script(page):
    """The page's Python, each line under the number that it has on the page."""
    code = ""
    for block in BLOCK.finditer(page):
        if not block[1] and block[2] in ("python", "py"):
            code += "\n" * (page.count("\n", 0, block.start(3)) - code.count("\n"))
            code += textwrap.dedent(block[3])
    return code


def test_blocks_are_found_and_keep_their_lines():
    page = "```python\na\n```\n<!-- not run -->\n```python\nb\n```\n```sh\nc\n```\n"
    page += "- item\n  ```python\n  d\n  ```\n"
    assert dict(enumerate(script(page).split("\n"), 1)).items() >= {(2, "a"), (13, "d")}
    assert script(page).split() == ["a", "d"]


@pytest.mark.parametrize("name", [name for name, page in PAGES.items() if script(page)])
def test_the_code_runs(name, tmp_path):
    path, folder = tmp_path / Path(name).name, tmp_path / "empty"
    path.write_text(script(PAGES[name]), "utf-8")
    folder.mkdir()
    run = subprocess.run(
        [sys.executable, path],
        cwd=folder,
        env=os.environ | {"MPLBACKEND": "Agg"},
        capture_output=True,
        text=True,
        timeout=900,
    )
    assert run.returncode == 0, run.stderr


@pytest.mark.parametrize("name", PAGES)
def test_links_lead_to_files(name):
    links = re.findall(r"\]\(([^)#:\s]+)[)#]", re.sub(r"`[^`]*`", "", BLOCK.sub("", PAGES[name])))
    assert [link for link in links if not (ROOT / name).parent.joinpath(link).exists()] == []
