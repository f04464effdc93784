"""Gene names and column headings in files."""

import re
import warnings
from collections.abc import Iterable

from ..errors import GrnoptWarning, listed

_FORMULA = re.compile(r"'*[=+\-@\t\r]")
_MONTH = "(?:jan|feb|m[aä]r|mrz|apr|ma[iy]|jun|jul|aug|sep|o[ck]t|nov|de[cz])"
_DATE = re.compile(
    rf"\d\d?[-/. ]+{_MONTH}[a-z]*(?:[-/. ]+\d+)?|{_MONTH}[-/ ]\d\d"
    r"|\d{4}-\d\d-\d\d(?:[ T][\d:]+)?|\d\d?[/.]\d\d?[/.](?:\d\d){1,2}",
    re.IGNORECASE,
)


def guarded(name: str) -> str:
    """The name for a CSV cell: behind an apostrophe if a spreadsheet would run it as a formula."""
    return f"'{name}" if _FORMULA.match(name) else name


def literal(cell: str) -> str:
    """The name in a cell; the inverse of `guarded`."""
    return cell[1:] if cell.startswith("'") and _FORMULA.match(cell) else cell


def heading(label: object) -> str:
    """A column's label reduced to lower-case letters and digits: `Gene_ID` is `geneid`."""
    return re.sub(r"[\W_]+", "", str(label).casefold())


def warn_of_dates(names: Iterable[str], source: str) -> None:
    """Warn of names such as `1-Mar`, which a spreadsheet makes of MARCH1."""
    if dates := [name for name in dict.fromkeys(names) if _DATE.fullmatch(name)]:
        warnings.warn(
            f"{source}: a spreadsheet seems to have turned gene names into dates: {listed(dates)}. "
            "They are kept as they stand; restore them from the original file.",
            GrnoptWarning,
            stacklevel=4,
        )
