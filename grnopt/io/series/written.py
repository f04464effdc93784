"""The file that `TimeSeries.write` makes, in which no name is a matter of guessing.

Its columns are series, time, any of sample and batch, the inputs, and the genes. What they cannot
hold goes in a first line of comment, as JSON.
"""

import json
import re
from collections.abc import Callable
from dataclasses import replace
from pathlib import PurePath
from typing import Any
from urllib.parse import quote, unquote

import numpy as np
import pandas as pd

from grnopt._base.errors import GrnoptError, listed, warn
from grnopt._base.files import FilePath, table_text, write_file
from grnopt.data import time_grid
from grnopt.data.series import TimeSeries
from grnopt.io.tables.names import check_genes
from grnopt.io.tables.table import Table

from .annotations import annotations_among
from .courses import natural
from .header import check_widths
from .labels import is_text
from .layouts import read_samples
from .options import Options
from .samples import DOSE, Samples, Sheet, whole_numbers
from .times import with_times

_START = "# grnopt "
_FLOAT = re.compile(r"-?\d+(\.\d+|[.\d]*e[-+]\d+)")
_FRAGILE = re.compile(r"^\Z|^\s|\s\Z|[\0\r\n]")  # what the cell of a table does not keep


def write_series(data: TimeSeries, path: FilePath) -> None:
    suffix = PurePath(path).suffix.lower()
    if suffix not in (".csv", ".tsv", ".txt", ""):
        raise GrnoptError(f"Cannot write series as {suffix}. End the name in .csv or .tsv.")
    times, bounds, frame = data.times, data.bounds, data.to_frame()
    implied = data.step == time_grid.smallest_spacing(times, bounds)
    implied &= data.on_grid == time_grid.is_even(times, bounds, data.step)
    if np.isin(data.values[~np.isnan(data.values)], (0, 1, 2)).all():  # 1, not 1.0
        frame = pd.concat([frame.iloc[:, :2], frame.iloc[:, 2:].astype("Int8")], axis=1)
    given = {"sample": data.samples, "batch": data.batches}
    about: dict[str, Any] = {role: cells for role, cells in given.items() if cells}
    about |= {DOSE + name: doses for name, doses in data.doses.items()}
    for j, (role, cells) in enumerate(about.items()):
        frame.insert(2 + j, role.removeprefix(DOSE), list(cells), allow_duplicates=True)
    names = [*frame.columns, *map(str, data.names), *filter(None, data.samples + data.batches)]
    if escaped := any(map(_FRAGILE.search, names)):
        frame = frame.rename(columns=quote).map(lambda c: quote(c) if isinstance(c, str) else c)
    plain = not (about or escaped or data.steady.any()) and data.points[-1] == len(times) - 1
    settings = {
        "step": None if implied else data.step,
        "rounds": None if implied else data.on_grid,
        "stimulus": data.stimulus,
        "clamps": {str(name): held for name, held in data.clamps.items()} or None,
        "conditions": {str(name): of for name, of in data.conditions.items()} or None,
        "unit": data.unit or None,
        "columns": None if plain else list(about),
        "escaped": escaped or None,
    }
    # One cell, so that no name in it begins a formula.
    saved = json.dumps({name: value for name, value in settings.items() if value is not None})
    line = '"{}{}"\n'.format(_START, saved.replace('"', '""')) * (saved != "{}")
    write_file(path, line + table_text(frame, "\t" if suffix in (".tsv", ".txt") else ","))


def read_written(table: Table, options: Options) -> tuple[Samples, dict[str, Any]]:
    """The samples, and the arguments of `to_series` that were saved with them."""
    saved, first = {}, table
    try:
        if len(table) and table.quoted[0] and table.cells(0, 1)[0].startswith(_START + "{"):
            saved = json.loads(table.cells(0)[0].removeprefix(_START))
            table = table.take(slice(1, None))
        conditions, unit = dict(saved.get("conditions", {})), str(saved.get("unit", ""))
        roles = ["series", "time", *map(str, saved.get("columns", ()))]
    except TypeError, ValueError, RecursionError:
        raise GrnoptError(f"{first.where(0)}: the settings are damaged. Delete the line.") from None
    if "columns" in saved and (options.sheet or options.times):
        raise GrnoptError(f"{table.source} holds its own sheet. Give neither samples= nor times=.")
    if "columns" in saved or (options == Options() and _is_plain(table)):
        samples = _read_columns(table, roles, unquote if saved.get("escaped") else str)
        if not saved and (doubts := annotations_among(samples.genes)):  # pandas writes alike
            warn(
                f"{table.source}: read as genes: {listed(doubts)}. If they are annotations, give "
                "them the role ignore with columns=."
            )
    else:
        samples = read_samples(table, options)
    sheet = replace(samples.sheet, unit=samples.sheet.unit or unit)
    if conditions and "series" in sheet.cells:
        sheet = sheet.assign(condition=sheet.cells["series"].astype(str).map(conditions))
    arguments = {
        key: saved[key] for key in ("step", "rounds", "stimulus", "clamps") if key in saved
    }
    return replace(samples, sheet=sheet), arguments


def _is_plain(table: Table) -> bool:
    """Whether the table is just as grnopt writes series and genes, with times such as `10.0`."""
    if len(table) < 2 or len(header := table.cells(0)) < 3 or header[:2] != ["series", "time"]:
        return False
    body = table.take(slice(1, None))
    labels, times, sample = body.column(0), body.column(1), body.sample(9)
    if not all(labels) or not all(map(_FLOAT.fullmatch, times)):
        return False
    words = any(is_text([cell]) for i in range(len(sample)) for cell in sample.cells(i, 50)[2:])
    return not words and len(set(zip(labels, times, strict=True))) == len(times)


def _read_columns(table: Table, roles: list[str], name: Callable[[str], str]) -> Samples:
    header, body = [name(cell) for cell in table.cells(0)], table.take(slice(1, None))
    if header[: len(roles)] != [role.removeprefix(DOSE) for role in roles]:
        raise GrnoptError(f"{table.where(0)}: the first columns are not as written. Restore them.")
    check_widths(len(header), body)
    genes = header[len(roles) :]
    check_genes(genes, table.where(0), lambda k: f"column {len(roles) + k + 1}")
    sheet = Sheet.of(body, {}, body.index)
    for j, role in enumerate(roles):
        cells: Any = [name(cell) for cell in body.column(j)]
        if role.startswith(DOSE):
            cells = body.numbers([j], lambda *_: "a dose")[:, 0]
        sheet = sheet.assign(**{role: whole_numbers(cells) if j == 0 else cells})
    values = body.numbers(range(len(roles), len(header)), lambda _, k: f"gene {genes[k]}")
    return Samples(genes, values, with_times(sheet, sheet.cells["time"], is_sheet=True))


def sheet_of(data: TimeSeries) -> pd.DataFrame:
    """See `TimeSeries.to_sheet`."""
    names = pd.Series(list(map(str, data.names)))
    replicates = (np.diff(data.points) == 0) & ~data.steady[1:]
    shared = np.isin(np.arange(len(names)), data.series[1:][replicates])
    conditions = pd.Series([data.conditions.get(name) for name in data.names], dtype=object)
    conditions = conditions.mask(shared, names)
    order = pd.concat([names, conditions.dropna()]).unique()
    series = pd.DataFrame({"series": names.mask(shared), "condition": conditions})
    series = series.astype(pd.CategoricalDtype(order, ordered=True))
    # A file keeps no categories, and without them the series would be sorted.
    steady = np.logical_and.reduceat(data.steady, data.bounds[:-1])
    keys = list(zip(steady, map(natural, names), strict=True))
    if keys != sorted(keys):
        series["series order"] = names.index + 1
    for role, on in (("knockout", 0), ("overexpressed", 1)):
        series[role] = [
            ";".join(np.compress(row == on, data.genes)) or None for row in data.clamped
        ]
    sheet = series.dropna(axis=1, how="all").iloc[data.series].reset_index(drop=True)
    sheet.insert(0, "sample", list(data.samples or range(len(sheet))))
    sheet.insert(1, "time", data.times)
    sheet = sheet.assign(**({"batch": list(data.batches)} if data.batches else {}), **data.doses)
    sheet.attrs["unit"] = data.unit
    return sheet
