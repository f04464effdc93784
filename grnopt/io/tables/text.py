"""A file's bytes as text."""

import gzip
import math
import os
import zlib
from pathlib import Path

import charset_normalizer

from grnopt._base.errors import GrnoptError
from grnopt._base.files import FilePath

MAX_BYTES = 2_000_000_000

# The first that fits is taken. A table has too little prose for the detector's own ranking, which
# reads the UTF-8 of TGFβ as Western European.
ENCODINGS = ["utf_8", "utf_32", "utf_16", "cp1252", "utf_16_le"]


def read_bytes(path: FilePath) -> bytes:
    """The file's content, unpacked if its name ends in `.gz`."""
    if not isinstance(path, str | os.PathLike):
        raise GrnoptError(
            f"Expected the path of a file, not {type(path).__name__}. "
            "For a DataFrame use TimeSeries.from_frame or Prior.from_frame."
        )
    file = Path(path).expanduser()
    try:
        size, total, blocks = file.stat().st_size, 0, list[bytes]()
        with gzip.open(file) if file.suffix.lower() == ".gz" else file.open("rb") as stream:
            while max(size, total) <= MAX_BYTES:
                if not (block := stream.read(max(size, 1 << 16))):
                    return b"".join(blocks)
                blocks.append(block)
                total += len(block)
    except (OSError, EOFError, zlib.error) as error:
        cause = getattr(error, "strerror", None) or error
        raise GrnoptError(f"Cannot read {path}: {cause}. Check the path and the file.") from None
    raise GrnoptError(f"{path} is over the limit of {MAX_BYTES / 1e9:g} GB. Cut it down first.")


def decode(content: bytes, source: FilePath) -> str:
    """The text, with no byte-order mark and every line ending in a plain newline."""
    fits = charset_normalizer.from_bytes(content, cp_isolation=ENCODINGS, threshold=math.inf)
    texts = (str(fit) for fit in sorted(fits, key=lambda fit: ENCODINGS.index(fit.encoding)))
    if (text := next((text for text in texts if "\0" not in text), None)) is None:
        raise GrnoptError(f"{source} is not a text file. Save it as text in UTF-8.")
    return text.replace("\r\n", "\n").replace("\r", "\n") if "\r" in text else text


def read_text(path: FilePath) -> str:
    """The file's text. See `decode`."""
    return decode(read_bytes(path), path)
