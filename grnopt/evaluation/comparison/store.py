"""Finished runs on disk: a folder with one JSON file for each, named by all that it depends on."""

import json
from pathlib import Path

from grnopt._base.errors import GrnoptError
from grnopt._base.files import FilePath, write_file

from .fingerprint import Fingerprinter
from .run import Outcome, Run


def make_folder(path: FilePath) -> Path:
    """The folder, made if it is not there."""
    folder = Path(path).expanduser()
    try:
        folder.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise GrnoptError(
            f"Cannot make the folder {path}: {error.strerror}. Name one that you can write to."
        ) from None
    return folder


class Store:
    """A plugin is digested once, at the first look-up, before any run can change its state."""

    def __init__(self, folder: FilePath) -> None:
        self._folder, self._fingerprint = make_folder(folder), Fingerprinter()

    def _path(self, run: Run) -> Path:
        return self._folder / f"{self._fingerprint(run)[:32]}.json"

    def load(self, run: Run) -> Outcome | None:
        """None if the run is not there or its file is damaged."""
        try:
            return Outcome(**json.loads(self._path(run).read_bytes()))
        except OSError, ValueError, TypeError:
            return None

    def save(self, run: Run, outcome: Outcome) -> None:
        """A failure is not kept: its cause, such as a lack of memory, may pass."""
        if outcome.row["status"] != "failed":
            write_file(self._path(run), json.dumps(vars(outcome)))
