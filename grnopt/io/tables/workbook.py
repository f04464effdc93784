"""An Excel workbook's sheet as tab-separated text."""

import io
import warnings
from typing import Any

import pandas as pd

from grnopt._base.errors import GrnoptError, listed, suggest

MAX_CELLS = 50_000_000


def sheet_text(content: bytes, source: str, sheet: str | None) -> str:
    """The named sheet, or the only one that holds a table."""
    sheets = _load(content, source, sheet, values=True)
    filled = {name: cells.notna().sum(axis=1) for name, cells in sheets.items()}
    tables = [name for name in sheets if (filled[name] > 1).sum() > 1]
    if not (tables := tables or [name for name in sheets if filled[name].any()]):
        raise GrnoptError(f"{source} has no sheet with cells. Save the table in one.")
    if len(tables) > 1:
        raise GrnoptError(
            f"{source} has tables on several sheets: {listed(tables)}. Pick one with sheet=. "
            "A sample sheet needs a file of its own."
        )
    cells = sheets[tables[0]]
    if cells.isna().any(axis=None):
        typed = _load(content, source, tables[0], values=False)[tables[0]]
        for row, column in zip(*(cells.isna() & typed.notna()).to_numpy().nonzero(), strict=True):
            raise GrnoptError(
                f"{source}, row {row + 1}, column {column + 1}: the formula has no stored value. "
                "Open the workbook in a spreadsheet and save it again."
            )
    return cells.to_csv(sep="\t", header=False, index=False, lineterminator="\n").replace("\r", "")


def _load(content: bytes, source: str, sheet: str | None, values: bool) -> dict[str, pd.DataFrame]:
    """The cells of that sheet or of all in sight, with formulas as values or as they were typed."""
    import openpyxl

    try:
        with warnings.catch_warnings(action="ignore"):  # of styles, which do not matter here
            book = openpyxl.load_workbook(io.BytesIO(content), read_only=True, data_only=values)
            pages = {page.title: page for page in book.worksheets}
            if sheet is not None and sheet not in pages:
                raise GrnoptError(f"{source} has no sheet {sheet!r}. {suggest(sheet, pages)}")
            shown = [name for name, page in pages.items() if page.sheet_state == "visible"]
            return {name: _cells(pages[name], source) for name in ([sheet] if sheet else shown)}
    except GrnoptError:
        raise
    except Exception as error:  # openpyxl lets through whatever its zip and XML readers raise
        raise GrnoptError(
            f"{source} cannot be opened as a workbook ({error}). Save it again as xlsx or CSV."
        ) from error


def _cells(page: Any, source: str) -> pd.DataFrame:
    page.reset_dimensions()  # some writers record a size that would cut the table short
    rows, width = [], 0
    for row in page.iter_rows():
        # A formula that gave empty text has a value, though openpyxl reads it as None.
        rows.append([cell.value or "" if cell.data_type == "str" else cell.value for cell in row])
        if len(rows) * (width := max(width, len(row))) > MAX_CELLS:
            raise GrnoptError(f"{source} has over {MAX_CELLS:,} cells. Save the table as CSV.")
    return pd.DataFrame(rows, dtype=object)
