"""Writing files: whole or not at all, and with names that stay text."""

from __future__ import annotations

import os
import re
import secrets
import shutil
from pathlib import Path
from typing import TYPE_CHECKING

from .errors import GrnoptError

if TYPE_CHECKING:
    import pandas as pd

FilePath = str | os.PathLike[str]

_FORMULA = re.compile(r"'*(\s*[=+\-@]|[\t\r])")


def write_file(path: FilePath, content: str | bytes) -> None:
    """Replace the file in one step, so that a failure leaves the old one. Text goes as UTF-8."""
    raw = content.encode() if isinstance(content, str) else content
    try:
        target = Path(path).expanduser()
        if target.exists() and not target.is_file():  # a pipe or device must not be replaced
            target.write_bytes(raw)
        else:
            _replace(target.resolve(), raw)
    except OSError as error:
        cure = " Create its folder first." if isinstance(error, FileNotFoundError) else ""
        raise GrnoptError(f"Cannot write {path}: {error.strerror}.{cure}") from error


def _replace(target: Path, raw: bytes) -> None:
    if target.exists():
        target.open("ab").close()  # a rename would pass over write protection
    # Not tempfile, whose files only their owner may read.
    draft = target.with_name(f".{secrets.token_hex(8)}.tmp")
    try:
        with draft.open("xb") as file:
            file.write(raw)
            file.flush()
            os.fsync(file.fileno())
        if target.exists():
            shutil.copymode(target, draft)
        draft.replace(target)
    finally:
        draft.unlink(missing_ok=True)


def guard(name: str) -> str:
    """The name with an apostrophe in front if a spreadsheet would take it for a formula."""
    return f"'{name}" if _FORMULA.match(name) else name


def unguard(cell: str) -> str:
    """The name that `guard` was given."""
    return cell[1:] if cell.startswith("'") and _FORMULA.match(cell) else cell


def table_text(frame: pd.DataFrame, separator: str = ",", *, header: bool = True) -> str:
    """The frame without its index as CSV or TSV, with all text guarded, the header's too."""

    def guarded(cell: object) -> object:
        return guard(cell) if isinstance(cell, str) else cell

    safe = frame.set_axis(range(frame.shape[1]), axis=1)
    for column in safe.select_dtypes(exclude=["number", "bool"]):
        cells = safe[column].astype(object)
        if changed := {cell: new for cell in cells.unique() if (new := guarded(cell)) is not cell}:
            safe[column] = cells.replace(changed)
    labels = [guard(str(label)) for label in frame.columns]
    return safe.to_csv(sep=separator, index=False, header=header and labels, lineterminator="\n")
