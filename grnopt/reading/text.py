"""A file's bytes as text."""

import gzip
import os
import zlib
from pathlib import Path

import charset_normalizer

from ..errors import GrnoptError
from ..files import FilePath

MAX_BYTES = 2_000_000_000

# Left to choose among all code pages, a detector takes the one accent of a short file for Cyrillic.
ENCODINGS = ["utf_8", "utf_16", "utf_16_le", "utf_16_be", "utf_32", "cp1252"]


def read_bytes(path: FilePath) -> bytes:
    """The file's content, unpacked if its name ends in `.gz`."""
    if not isinstance(path, str | os.PathLike):
        raise GrnoptError(
            f"Expected the path of a file, not {type(path).__name__}. "
            "For a DataFrame use TimeSeries.from_frame or Prior.from_frame."
        )
    file = Path(path).expanduser()
    try:
        if file.stat().st_size <= MAX_BYTES:
            with gzip.open(file) if file.suffix.lower() == ".gz" else file.open("rb") as stream:
                if len(content := stream.read(MAX_BYTES + 1)) <= MAX_BYTES:
                    return content
    except (OSError, EOFError, zlib.error) as error:
        cause = getattr(error, "strerror", None) or error
        raise GrnoptError(f"Cannot read {path}: {cause}. Check the path and the file.") from None
    raise GrnoptError(f"{path} is over the limit of {MAX_BYTES / 1e9:g} GB. Cut it down first.")


def decode(content: bytes, source: FilePath) -> str:
    """The text, with no byte-order mark and every line ending in a plain newline."""
    # threshold=1: rows of digits and punctuation are not to be rejected as garbled prose.
    match = charset_normalizer.from_bytes(content, cp_isolation=ENCODINGS, threshold=1).best()
    if match is None or "\0" in (text := str(match)):
        raise GrnoptError(f"{source} is not a text file. Save it as text in UTF-8.")
    return text.replace("\r\n", "\n").replace("\r", "\n") if "\r" in text else text


def read_text(path: FilePath) -> str:
    """The file's text. See `decode`."""
    return decode(read_bytes(path), path)
