"""A file's bytes as text, and the dialect of that text."""

import gzip
import os
import re
import zlib
from collections.abc import Buffer
from pathlib import Path

import numpy as np
import pyarrow as pa  # type: ignore[import-untyped]

from grnopt._base.errors import GrnoptError
from grnopt._base.files import FilePath

MAX_BYTES = 2_000_000_000
SEPARATORS = ["\t", ";", ",", " "]

_ENCODINGS = ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-32", "cp1252"]
_MARKS = re.compile("(?:\ufeff)+".encode())  # saving a file again may add another
_PADDING = re.compile(r"(?<=[\t;, ]) +| +(?=[\t;,])")


def read_bytes(path: FilePath) -> memoryview:
    """The file's content, unpacked if its name ends in `.gz`."""
    if not isinstance(path, str | os.PathLike):
        raise GrnoptError(
            f"Expected the path of a file, not {type(path).__name__}. "
            "For a DataFrame use TimeSeries.from_frame or Prior.from_frame."
        )
    file = Path(path).expanduser()
    try:
        size, total, blocks = file.stat().st_size, 0, []
        with gzip.open(file) if file.suffix.lower() == ".gz" else file.open("rb") as stream:
            while max(size, total) <= MAX_BYTES:
                # Arrow's memory is filled three times as fast as that of bytes.
                block = memoryview(pa.allocate_buffer(max(size + 1, 1 << 16))).cast("B")
                blocks.append(block[: stream.readinto(block)])
                total += len(blocks[-1])
                if len(blocks[-1]) < len(block) and total <= MAX_BYTES:
                    return memoryview(b"".join(blocks)) if blocks[1:] else blocks[0]
    except (OSError, EOFError, zlib.error) as error:
        cause = getattr(error, "strerror", None) or error
        raise GrnoptError(f"Cannot read {path}: {cause}. Check the path and the file.") from None
    raise GrnoptError(f"{path} is over the limit of {MAX_BYTES / 1e9:g} GB. Cut it down first.")


def as_utf8(content: memoryview, source: FilePath, encoding: str | None, cure: str) -> memoryview:
    """The text in UTF-8, with no byte-order mark."""
    if not encoding and _is_utf8(content):
        marks = _MARKS.match(content)
        return content[marks.end() if marks else 0 :]
    try:
        text = str(content, encoding or _detect(bytes(content))).removeprefix("\ufeff")
        if "\0" not in text:
            return memoryview(text.encode())
    except (UnicodeError, LookupError) as error:
        raise GrnoptError(f"{source}: {error}. {cure}") from None
    raise GrnoptError(f"{source} is not a text file. Save it as text in UTF-8.")


def _is_utf8(content: memoryview) -> bool:
    """Without decoding it. Zeros are valid, but mark UTF-16 or a file that is no text."""
    buffers = [None, pa.py_buffer(np.array([0, len(content)])), pa.py_buffer(content)]
    try:
        pa.Array.from_buffers(pa.large_string(), 1, buffers).validate(full=True)
    except pa.ArrowInvalid:
        return False
    return bool(np.frombuffer(content, np.uint8).min(initial=1))


def with_newlines(content: Buffer) -> bytes:
    """With every line ending in a plain newline."""
    text = bytes(content)
    return text.replace(b"\r\n", b"\n").replace(b"\r", b"\n") if b"\r" in text else text


def _detect(content: bytes) -> str:
    import chardet  # slow to import

    found = chardet.detect(content, max_bytes=len(content), include_encodings=_ENCODINGS)
    return found["encoding"] or "utf-8"


def read_text(path: FilePath) -> str:
    """The file's text. See `as_utf8` and `with_newlines`."""
    return with_newlines(as_utf8(read_bytes(path), path, None, "Save it in UTF-8.")).decode()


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
