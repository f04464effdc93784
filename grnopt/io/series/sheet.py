"""The sample sheet: matching its rows to samples, and reading what it says of each."""

from __future__ import annotations

import json
import re
from collections.abc import Iterable, Sequence
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from grnopt._base.arrays import Floats
from grnopt._base.errors import GrnoptError, listed, suggest, warn
from grnopt._base.files import FilePath
from grnopt.io.tables.names import heading
from grnopt.io.tables.numbers import as_text, is_missing, numbers
from grnopt.io.tables.table import read_table

from .courses import into_series
from .header import find_header
from .inferelator import from_inferelator
from .labels import TREATED
from .options import Options
from .sample_names import plain_name
from .samples import DOSE, Roles, Samples, Sheet
from .times import UNITS, time_heading, with_times

_HEADINGS = {
    "sample": "sample samples sampleid samplename",
    "series": "series",
    "condition": "condition conditions",
    "replicate": "replicate rep",
    "batch": "batch",
    "order": "seriesorder",
    "knockout": "knockout knockouts knockedout ko",
    "overexpressed": "overexpressed overexpression oe",
}
_NO_GENE = {"wt", "wildtype", "control", "ctrl", "no"}
_DOSE_WORDS = {"yes": "1", "y": "1", "on": "1", "+": "1", "no": "0", "n": "0", "off": "0"}
_DOSE = re.compile(r"(.*\d)\s*([^\W\d]+(?:/\w+)?|%|°C)")


def open_sheet(given: pd.DataFrame | FilePath, named: Iterable[str] = (), **saved: Any) -> Sheet:
    """The sheet as it stands. `named` are labels that it has; `saved` are for `read_table`."""
    if isinstance(given, pd.DataFrame):
        return Sheet("The sample sheet", given, unit=given.attrs.get("unit", ""))
    known = {*map(heading, named), *" ".join(_HEADINGS.values()).split(), "condname"}
    table = find_header(read_table(given, **saved), known)
    body = table.body
    cells = pd.DataFrame(body.grid(range(len(table.header))), body.index, table.header)
    return Sheet(body.source, cells, body.notation)


def described(samples: Samples, given: Sheet, options: Options) -> Samples:
    """The samples as the sheet describes them. Each of the two must name all of the other's."""
    names, source = samples.sheet.cells["sample"].tolist(), samples.sheet.source
    samples.sheet.refuse(pd.Index(names).duplicated(), "{sample!r} comes twice. Rename one.")
    sheet = from_inferelator(given) or given
    roles, branching = find_roles(sheet, options), sheet is not given
    roles["sample"], cells = _sample_column(sheet, roles, names, source)
    if not (roles["series"] or roles["condition"] or "condition" in options.columns):
        _warn_of_pooling(sheet, roles)
    sheet = understood(sheet, roles, samples.genes).assign(sample=cells)
    row_of = {name: i for same in (_loosely, str) for i, name in enumerate(map(same, names))}
    rows = [row_of.get(cell, row_of.get(_loosely(cell), -1)) for cell in cells]
    lacking = sorted(set(range(len(names))) - set(rows))
    if -1 in rows:
        cell, hint = cells[rows.index(-1)], [names[i] for i in lacking] or names
        raise GrnoptError(
            f"{sheet.where(rows.index(-1))}: {source} has no sample {cell!r}. "
            f"{suggest(cell, hint)} Correct or delete the row."
        )
    if not branching:
        sheet.refuse(pd.Index(rows).duplicated(), "{sample} is listed twice. Keep one row.")
    if lacking:
        raise GrnoptError(
            f"{sheet.source} lacks {listed(names[i] for i in lacking)} "
            f"({samples.sheet.where(lacking[0])}). Add a row for each, or delete them there."
        )
    sheet = replace(sheet, left_out=samples.sheet.left_out + sheet.left_out)
    return into_series(Samples(samples.genes, samples.values[rows], sheet))


def _loosely(name: str) -> str:
    """A sample's name in any letter case, and as R rewrites a heading: `1-wt` is `X1.wt`."""
    return re.sub(r"\W", ".", re.sub(r"^X(?=\d)", "", plain_name(name))).casefold()


def _warn_of_pooling(sheet: Sheet, roles: Roles) -> None:
    """Without conditions all samples are one course, though `treatment` may tell them apart."""
    taken = {j for found in roles.values() for j in found}
    for j, (label, column) in enumerate(sheet.cells.items()):
        if j not in taken and heading(label) in TREATED and column.nunique() > 1:
            warn(
                f"{sheet.source} has no column called condition, so samples of different {label} "
                f"are pooled. To part them, give {label!r} the role condition with columns=."
            )


def find_roles(sheet: Sheet, options: Options) -> Roles:
    """The columns that play each role. An input's role is `DOSE` and its name."""
    labels = list(map(str, sheet.cells.columns))
    roles = options.find(labels, sheet.source)
    free = [j for j in range(len(labels)) if not any(j in found for found in roles.values())]
    for role, words in _HEADINGS.items():
        roles.setdefault(role, [j for j in free if heading(labels[j]) in words.split()])
    if "time" not in roles:
        exact = [j for j in free if heading(labels[j]) == "time"]
        sure = [j for j in free if time_heading(labels[j])]
        roles["time"] = exact or sure or [j for j in free if time_heading(labels[j], short=True)]
    roles["unit"] = [j for j in free if _is_unit(sheet.cells.iloc[:, j])][:1]
    if not roles["time"]:
        raise GrnoptError(
            f"{sheet.source} has no time column among {listed(labels, 8)}. Name it with time=, or "
            "add one; it stays empty for a steady state."
        )
    for role in roles.keys() - options.columns.keys() - {"sample", "replicate"}:
        if len(roles[role]) > 1:
            raise GrnoptError(
                f"{sheet.source} has several columns for the {role}: "
                f"{listed(labels[j] for j in roles[role])}. Name the one with columns=."
            )
    return roles


def _is_unit(column: pd.Series[Any]) -> bool:
    """Whether the column gives the unit of each time. Under `unit`, it may be that of a dose."""
    word = heading(column.name).removesuffix("s")
    return word == "timeunit" or (
        word == "unit" and any(heading(cell) in UNITS and cell != "M" for cell in as_text(column))
    )


def _sample_column(
    sheet: Sheet, roles: Roles, names: list[str], source: str
) -> tuple[list[int], list[str]]:
    """The column that holds most of the samples' names, and its cells. The index may be it."""
    width, known = sheet.cells.shape[1], set(map(_loosely, names))
    taken = {j for found in roles.values() for j in found}
    columns = [as_text(sheet.cells.iloc[:, j]) for j in range(width)]
    if sheet.cells.index.name != "row":
        columns.append(as_text(sheet.cells.index.to_series()))
    others = sorted(range(len(columns)), key=taken.__contains__)
    for candidates in (roles["sample"], others):
        counts = [len(known.intersection(map(_loosely, columns[j]))) for j in candidates]
        if any(counts):
            best = candidates[int(np.argmax(counts))]
            return [best], columns[best]
    raise GrnoptError(
        f"No column of {sheet.source} holds the names of the samples of {source}: "
        f"{listed(names)}. Put them in a column called sample."
    )


def understood(sheet: Sheet, roles: Roles, genes: Sequence[str]) -> Sheet:
    """The sheet with a column for each role, but for the samples' names."""
    cells, bare = sheet.cells, replace(sheet, cells=sheet.cells.iloc[:, :0])
    times = cells.iloc[:, roles["time"][0]]
    for j in roles.get("unit", ()):
        pairs = zip(as_text(times), as_text(cells.iloc[:, j]), strict=True)
        times = pd.Series([time if is_missing(time) else f"{time} {unit}" for time, unit in pairs])
    bare = with_times(bare, times, is_sheet=True)
    columns: dict[str, Any] = {"rank": 0}
    for role in ("batch", "condition", "series"):
        parts = [cells.iloc[:, j] for j in roles.get(role, ())]
        columns[role] = _labels(parts, sheet)
        if len(parts) == 1 and role != "batch" and getattr(parts[0].dtype, "ordered", False):
            codes = parts[0].cat.codes.to_numpy()
            columns["rank"] = np.where(codes < 0, columns["rank"], codes)
    for j in roles.get("order", ()):
        cure = "Number the series in their order, or delete the column."
        columns["rank"] = numbers(as_text(cells.iloc[:, j]), sheet.where, sheet.notation, cure)
    columns["clamps"] = _clamps(sheet, roles, set(genes))
    for role in filter(lambda role: role.startswith(DOSE), roles):
        columns[role] = read_doses(sheet, cells.iloc[:, roles[role][0]], role, genes)
    used = {j for role, found in roles.items() if role != "ignore" for j in found}
    others = [label for j, label in enumerate(cells) if j not in used and label != ""]
    return bare.assign(**columns).without("columns of the sheet", others)


def _labels(parts: list[pd.Series[Any]], sheet: Sheet) -> list[str]:
    """The cells of these columns, joined."""
    rows = zip(*map(as_text, parts), strict=True) if parts else [()] * len(sheet.cells)
    labels = ["_".join(filter(None, row)) for row in rows]
    if any(getattr(part.dtype, "ordered", False) for part in parts):
        return labels  # whoever orders categories has seen them all
    sheet.check_spelling(labels)
    return ["" if label in ("NA", "N/A", "#N/A", "NaN", "nan") else label for label in labels]


def _clamps(sheet: Sheet, roles: Roles, genes: set[str]) -> list[str]:
    held_at = {"knockout": 0, "overexpressed": 1}
    places = [(j, on) for role, on in held_at.items() for j in roles.get(role, ())]
    columns = [as_text(sheet.cells.iloc[:, j]) for j, _ in places]
    rows = list(zip(*columns, strict=True)) or [()] * len(sheet.cells)
    texts = {}
    for row in dict.fromkeys(rows):
        held: dict[str, int] = {}
        for cell, (_, on) in zip(row, places, strict=True):
            for gene in [cell] if cell in genes else map(str.strip, cell.split(";")):
                if gene in genes and held.setdefault(gene, on) != on:
                    fault = f"{gene} is both knocked out and over-expressed. Keep one."
                elif gene not in genes and not is_missing(gene) and heading(gene) not in _NO_GENE:
                    fault = (
                        f"{gene!r} is not a gene of the table. {suggest(gene, sorted(genes))} Put "
                        "; between genes. For one that was not measured, give a condition instead."
                    )
                else:
                    continue
                raise GrnoptError(f"{sheet.where(rows.index(row))}: {fault}")
        texts[row] = json.dumps(held, sort_keys=True)
    return [texts[row] for row in rows]


def read_doses(sheet: Sheet, column: pd.Series[Any], role: str, genes: Sequence[str]) -> Floats:
    """Numbers, all in one unit or none, or yes and no. An empty dose is 0."""
    if (name := role.removeprefix(DOSE)) in genes:
        raise GrnoptError(f"{sheet.source}: the input {name!r} has a gene's name. Rename it.")
    cells = [_DOSE_WORDS.get(cell.casefold(), cell) for cell in as_text(column)]
    parts = [match.groups() if (match := _DOSE.fullmatch(c)) else (c, "") for c in cells]
    cure = "Write a dose as a number, or as yes or no."
    amounts = [amount for amount, _ in parts]
    doses = numbers(amounts, lambda i: f"{sheet.where(i)}, input {name}", sheet.notation, cure)
    sheet.refuse(np.isinf(doses), "the dose is infinite. Correct it.")
    doses = np.nan_to_num(doses)
    units = np.array([re.sub("[µμ]", "u", unit).replace("L", "l") for _, unit in parts])
    other = (doses != 0) & (units != units[(doses != 0).argmax()])
    sheet.refuse(other, "the doses of one input are in different units. Write them all in one.")
    return doses
