"""What the user has said about a table, where the table itself leaves it open."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from grnopt._base.errors import GrnoptError, listed
from grnopt.io.tables.names import position
from grnopt.io.tables.numbers import as_text

from .samples import DOSE, Sheet

Labels = str | Sequence[str]
SHEET_ROLES = ("condition", "batch", "knockout", "overexpressed")
TABLE_ROLES = ("gene", "value", "ignore")
_ROLES = ("sample", "time", "series", *SHEET_ROLES, *TABLE_ROLES)


@dataclass(frozen=True)
class Options:
    """`columns` has the labels that were named for each role; none says that there is no such."""

    columns: Mapping[str, Sequence[str]] = field(default_factory=dict)
    layout: str | None = None
    times: Sequence[str] | Mapping[str, str] | None = None
    sheet: Sheet | None = None

    def find(self, labels: Sequence[str], source: str) -> dict[str, list[int]]:
        """Where among the labels the named columns are."""
        return {
            role: [position(name, labels, source) for name in names]
            for role, names in self.columns.items()
        }

    def fit(self, names: Sequence[str]) -> int:
        """How many of these names the sheet or the given times speak of."""
        if self.sheet is not None:
            cells = self.sheet.cells.reset_index(allow_duplicates=True)
            return max(len(set(as_text(column)) & set(names)) for _, column in cells.items())
        if isinstance(self.times, Mapping):
            return len(self.times.keys() & set(names))
        return len(names) if len(names) == len(self.times or ()) else 0


def named_columns(
    columns: Mapping[str, Labels] | None, inputs: Labels | None, **more: Any
) -> dict[str, list[str]]:
    """The labels for each role, from `columns=`, `inputs=` and keywords such as `time=`."""
    if not isinstance(columns := columns or {}, Mapping) or not columns.keys() <= set(_ROLES):
        raise GrnoptError(f"columns= maps any of {listed(_ROLES, 10)} to a label, not {columns!r}.")
    given = {**columns, **{role: labels for role, labels in more.items() if labels is not None}}
    doses = {DOSE + name: [name] for name in _labels(inputs)}
    return {role: _labels(labels) for role, labels in given.items()} | doses


def _labels(given: Any) -> list[str]:
    if given is None or given is False:
        return []
    several = isinstance(given, Iterable) and not isinstance(given, str)
    return list(map(str, given if several else [given]))
