"""A file's bytes as text, and the dialect of that text."""

import gzip
import os
import re
import zlib
from pathlib import Path

from grnopt._base.errors import GrnoptError
from grnopt._base.files import FilePath

MAX_BYTES = 2_000_000_000
SEPARATORS = ["\t", ";", ",", " "]

_ENCODINGS = ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-32", "cp1252"]
_PADDING = re.compile(r"(?<=[\t;, ]) +| +(?=[\t;,])")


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


def as_utf8(content: bytes, source: FilePath, encoding: str | None, cure: str) -> bytes:
    """The text in UTF-8, with no byte-order mark and every line ending in a plain newline."""
    if encoding or not content.isascii() or b"\0" in content:
        found = encoding or _detect(content)
        try:
            content = content.decode(found).removeprefix("\ufeff").encode()
        except (UnicodeError, LookupError) as error:
            raise GrnoptError(f"{source}: {error}. {cure}") from None
        if b"\0" in content:
            raise GrnoptError(f"{source} is not a text file. Save it as text in UTF-8.")
    return content.replace(b"\r\n", b"\n").replace(b"\r", b"\n") if b"\r" in content else content


def _detect(content: bytes) -> str:
    import chardet  # slow to import

    found = chardet.detect(content, max_bytes=len(content), include_encodings=_ENCODINGS)
    return found["encoding"] or "utf-8"


def read_text(path: FilePath) -> str:
    """The file's text. See `as_utf8`."""
    return as_utf8(read_bytes(path), path, None, "Save it in UTF-8.").decode()


def find_separator(text: str) -> str:
    """What parts the cells, judged by a dozen rows under any title."""
    lines = text.split("\n", 200)[:200]
    rows = [line for line in lines if line.strip() and not line.startswith(("#", '"#'))]
    rows = [_PADDING.sub("", row[:400].strip(" ")) for row in rows[-12:]]
    common = [mark for mark in SEPARATORS if 2 * sum(mark in row for row in rows) > len(rows)]
    if len(common) == 1:
        return common[0]
    import clevercsv  # slow to import

    dialect = clevercsv.Sniffer().sniff("\n".join(rows), delimiters=common or SEPARATORS)
    return (dialect and dialect.delimiter) or [*common, ","][0]
