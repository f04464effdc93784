"""An Excel workbook's sheet as lines of tab-separated text."""

import csv
import io
import warnings
from typing import Any

from grnopt._base.errors import GrnoptError, listed, suggest

MAX_CELLS = 50_000_000


def sheet_lines(content: bytes, source: str, sheet: str | None) -> list[str]:
    """A line for each row of the named sheet, or of the only sheet that holds a table."""
    sheets = _load(content, source, sheet)
    if not sheets:
        raise GrnoptError(f"{source} has no sheet with cells. Save the table in one.")
    tables = [name for name, rows in sheets.items() if sum(_filled(r) > 1 for r in rows) > 1]
    tables = tables or [name for name, rows in sheets.items() if any(map(_filled, rows))]
    if len(tables) > 1:
        raise GrnoptError(
            f"{source} has tables on several sheets: {listed(tables)}. Pick one with sheet=."
        )
    rows = sheets[tables[0]] if tables else []
    width = max(map(len, rows), default=0)
    text = io.StringIO()
    csv.writer(text, delimiter="\t", lineterminator="\n").writerows(
        [" ".join(cell.splitlines()) if isinstance(cell, str) else cell for cell in row]
        + [None] * (width - len(row) if row else 0)
        for row in rows
    )
    return text.getvalue().split("\n")


def _filled(row: tuple[Any, ...]) -> int:
    return len(row) - row.count(None)


def _load(content: bytes, source: str, sheet: str | None) -> dict[str, list[tuple[Any, ...]]]:
    import openpyxl

    try:
        with warnings.catch_warnings(action="ignore"):  # of styles, which do not matter here
            book = openpyxl.load_workbook(io.BytesIO(content), read_only=True, data_only=True)
            pages = {page.title: page for page in book.worksheets}
            if sheet is None:
                names = [name for name, page in pages.items() if page.sheet_state == "visible"]
            elif sheet in pages:
                names = [sheet]
            else:
                raise GrnoptError(f"{source} has no sheet {sheet!r}. {suggest(sheet, pages)}")
            return {name: _rows(pages[name], source) for name in names}
    except GrnoptError:
        raise
    except Exception as error:  # openpyxl lets through whatever its zip and XML readers raise
        raise GrnoptError(
            f"{source} cannot be opened as a workbook ({error}). Save it again as xlsx or CSV."
        ) from error


def _rows(page: Any, source: str) -> list[tuple[Any, ...]]:
    page.reset_dimensions()  # some writers record a size that would cut the table short
    rows, cells = [], 0
    for row in page.iter_rows(values_only=True):
        rows.append(tuple(row))
        if (cells := cells + len(row)) > MAX_CELLS:
            raise GrnoptError(f"{source} has over {MAX_CELLS:,} cells. Save the table as CSV.")
    return rows
