"""A file's bytes as text."""

import os
from pathlib import Path

import charset_normalizer

from ..errors import GrnoptError

FilePath = str | os.PathLike[str]

# Left to choose among all code pages, a detector turns the one accent of a short file into Cyrillic.
ENCODINGS = ["utf_8", "utf_16", "utf_32", "cp1252"]


def read_bytes(path: FilePath) -> bytes:
    """The file's content."""
    try:
        return Path(path).expanduser().read_bytes()
    except OSError as error:
        raise GrnoptError(f"Cannot read {path}: {error.strerror}. Check the path.") from None


def read_text(path: FilePath) -> str:
    """The file's text, with no byte-order mark and every line ending in a plain newline."""
    match = charset_normalizer.from_bytes(read_bytes(path), cp_isolation=ENCODINGS).best()
    if match is None:
        raise GrnoptError(f"{path} is not a text file. Save it as text in UTF-8.")
    return str(match).replace("\r\n", "\n").replace("\r", "\n")
