"""An Excel workbook's sheet as tab-separated text."""

import io
import warnings
from typing import Any

import numpy as np
import pandas as pd

from grnopt._base.errors import GrnoptError, listed, suggest, warn

from .names import heading

MAX_CELLS = 50_000_000

_FORMULA = object()


def sheet_text(content: bytes, source: str, sheet: str | None, besides: str | None) -> str:
    """The named sheet, or the only one that holds a table, `besides` one that is read already."""
    sheets = {name: cells for name, cells in _load(content, source, sheet) if name != besides}
    filled = {name: cells.notna().sum(axis=1) for name, cells in sheets.items()}
    tables = [name for name in sheets if (filled[name] > 1).sum() > 1]
    if besides and len(tables) > 1:
        tables = [name for name in tables if heading(name) in ("samples", "samplesheet")] or tables
    if not (tables := tables or [name for name in sheets if filled[name].any()]):
        raise GrnoptError(f"{source} has no sheet with cells. Save the table in one.")
    if len(tables) > 1:
        raise GrnoptError(
            f"{source} has tables on several sheets: {listed(tables)}. Pick one with sheet=. For a "
            "sample sheet among them, give the workbook as samples= too, and call its tab samples."
        )
    cells = sheets[tables[0]]
    formulas = cells.map(lambda cell: cell is _FORMULA).to_numpy(bool)
    if formulas.any():  # openpyxl gives either the formulas or their values
        ((_, cells),) = _load(content, source, tables[0], values=True)
        for row, column in np.argwhere(formulas & cells.isna().to_numpy())[:1]:
            raise GrnoptError(
                f"{source}, row {row + 1}, column {column + 1}: the formula has no stored value. "
                "Open the workbook in a spreadsheet and save it again."
            )
        if (cells.to_numpy()[formulas] == 0).all():  # as XlsxWriter stores them
            warn(
                f"{source}: all formulas have the value 0. If a program wrote them, open the "
                "workbook in a spreadsheet, recalculate it and save it again."
            )
    return cells.to_csv(sep="\t", header=False, index=False, lineterminator="\n").replace("\r", "")


def _load(
    content: bytes, source: str, sheet: str | None, values: bool = False
) -> list[tuple[str, pd.DataFrame]]:
    """The cells of that sheet or of all in sight. A formula is its value, or `_FORMULA`."""
    import openpyxl

    try:
        with warnings.catch_warnings(action="ignore"):  # of styles, which do not matter here
            book = openpyxl.load_workbook(io.BytesIO(content), read_only=True, data_only=values)
            pages = {page.title: page for page in book.worksheets}
            if sheet is not None and sheet not in pages:
                raise GrnoptError(f"{source} has no sheet {sheet!r}. {suggest(sheet, pages)}")
            shown = [name for name, page in pages.items() if page.sheet_state == "visible"]
            return [(name, _cells(pages[name], source)) for name in ([sheet] if sheet else shown)]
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
        rows.append(list(map(_value, row)))
        if len(rows) * (width := max(width, len(row))) > MAX_CELLS:
            raise GrnoptError(f"{source} has over {MAX_CELLS:,} cells. Save the table as CSV.")
    return pd.DataFrame(rows, dtype=object)


def _value(cell: Any) -> object:
    if cell.data_type == "str":  # a formula that gave empty text has a value, though it reads None
        return cell.value or ""
    return _FORMULA if cell.data_type == "f" else cell.value
