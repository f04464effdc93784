"""Numbers as they are written in cells."""

MISSING_WORDS = frozenset(
    ["", "na", "n/a", "#n/a", "<na>", "n.a.", "nan", "null", "none", "nd", "n.d.", "missing"]
)


def is_missing(cell: str) -> bool:
    """Whether the cell is one of the usual spellings of a missing value."""
    return cell.strip().casefold() in MISSING_WORDS


def number(cell: str) -> float | None:
    """The number in the cell, or None."""
    try:
        return float(cell.replace(",", "."))
    except ValueError:
        return None
