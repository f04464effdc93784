"""Refusing a bad output path before the work starts, and writing tables and pictures."""

from __future__ import annotations

import os
import tempfile
from collections.abc import Iterable
from pathlib import Path
from typing import TYPE_CHECKING

import pandas as pd

from grnopt._base.errors import GrnoptError
from grnopt._base.files import FilePath, table_text, write_file
from grnopt.networks.network import Network
from grnopt.networks.rule import Rule

if TYPE_CHECKING:
    from matplotlib.axes import Axes

SUFFIXES = {
    "table": (".csv", ".tsv"),
    "plot": (".png", ".svg", ".pdf"),
    "report": (".html", ".htm"),
}


def check_suffix(path: str | None, kind: str) -> None:
    if path is not None and Path(path).suffix.lower() not in SUFFIXES[kind]:
        raise GrnoptError(f"{path}: a {kind}'s name must end in {', '.join(SUFFIXES[kind])}.")


def write_table(table: pd.DataFrame, path: str) -> None:
    write_file(path, table_text(table, "\t" if path.lower().endswith(".tsv") else ","))


def write_picture(ax: Axes, path: str) -> None:
    from grnopt.plots.style import images

    figure = ax.get_figure(root=True)
    assert figure is not None
    write_file(path, images(figure, path)[path])


def check_outputs(outputs: Iterable[FilePath | None], inputs: Iterable[FilePath | None]) -> None:
    """Each output must be writable, and be neither an input nor another output."""
    read = [Path(path).expanduser() for path in inputs if path is not None]
    written: list[Path] = []
    for given in (path for path in outputs if path is not None):
        path = Path(given).expanduser()
        folder = path.resolve().parent
        if path.is_dir() or os.fspath(given).endswith(os.sep):
            fault = "it is a folder. Name a file"
        elif any(_same(path, other) for other in read):
            fault = "it is an input of this command. Choose another name"
        elif any(_same(path, other) for other in written):
            fault = "it is named for two outputs. Give each its own file"
        elif not (path.exists() or folder.is_dir()):
            fault = "its folder does not exist. Create it first"
        elif not _writable(path, folder):
            fault = "permission denied. Choose another place"
        else:
            written.append(path)
            continue
        raise GrnoptError(f"Cannot write {given}: {fault}.")


def _same(a: Path, b: Path) -> bool:
    return a.samefile(b) if a.exists() and b.exists() else a.resolve() == b.resolve()


def _writable(path: Path, folder: Path) -> bool:
    # A file is replaced through its folder; a pipe or device is written in place.
    places = [path] * path.exists() + [folder] * (path.is_file() or not path.exists())
    return all(os.access(place, os.W_OK) for place in places)


def check_network_format(path: str, aside: str = "") -> None:
    """Write a network of one gene aside, which shows an unknown suffix or a missing extra."""
    with tempfile.TemporaryDirectory() as folder:
        trial = Path(folder, Path(path).name)
        try:
            Network({"A": Rule([], [0])}).write(trial)
        except GrnoptError as error:
            raise GrnoptError(f"{str(error).replace(str(trial), path)} {aside}") from None
