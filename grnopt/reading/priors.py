"""`read_prior`."""

from typing import Any

from ..prior import Prior
from .edges import edge_frame
from .text import FilePath


def read_prior(path: FilePath, others: str = "unknown", **limits: Any) -> Prior:
    """A prior from an edge table."""
    return Prior.from_frame(edge_frame(path), others, **limits)
