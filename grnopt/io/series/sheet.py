"""The sample sheet: matching its rows to samples, and reading what it says of each."""

from __future__ import annotations

import json
import re
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from grnopt._base.arrays import Floats
from grnopt._base.errors import GrnoptError, listed, suggest
from grnopt.io.tables.names import heading
from grnopt.io.tables.numbers import is_missing, numbers

from .arrange import DOSE, Samples, Sheet
from .courses import into_series
from .frames import as_text, column_times
from .options import Options
from .times import time_heading

_HEADINGS = {
    "sample": "sample samples sampleid samplename",
    "series": "series",
    "condition": "condition conditions",
    "replicate": "replicate rep",
    "batch": "batch",
    "knockout": "knockout knockouts knockedout ko",
    "overexpressed": "overexpressed overexpression oe",
}
_NO_GENE = {"wt", "wildtype", "control", "ctrl", "no"}
_DOSE_WORDS = {"yes": "1", "y": "1", "on": "1", "+": "1", "no": "0", "n": "0", "off": "0"}
_DOSE = re.compile(r"(.*\d)\s*([^\W\d]+(?:/\w+)?|%|°C)")


def described(samples: Samples, sheet: Sheet, options: Options) -> Samples:
    """The samples as the sheet describes them. Each of the two must name all of the other's."""
    names = samples.sheet.cells["sample"].tolist()
    source, roles = samples.sheet.source, find_roles(sheet, options)
    samples.sheet.refuse(pd.Index(names).duplicated(), "{sample!r} comes twice. Rename one.")
    roles["sample"], cells = _sample_column(sheet, roles, names, source)
    sheet = understood(sheet, roles, samples.genes).assign(sample=cells)
    rows = pd.Index(names).get_indexer(pd.Index(cells))
    for i in np.flatnonzero(rows < 0)[:1].tolist():
        raise GrnoptError(
            f"{sheet.where(i)}: {source} has no sample {cells[i]!r}. "
            f"{suggest(cells[i], sorted(set(names) - set(cells)) or names)} Correct or delete the row."
        )
    sheet.refuse(pd.Index(cells).duplicated(), "{sample} is listed twice. Keep one row.")
    if lacking := np.setdiff1d(np.arange(len(names)), rows).tolist():
        raise GrnoptError(
            f"{sheet.source} lacks {listed(names[i] for i in lacking)} "
            f"({samples.sheet.where(lacking[0])}). Add a row for each, or take them out of the table."
        )
    sheet = replace(sheet, left_out=samples.sheet.left_out + sheet.left_out)
    return into_series(Samples(samples.genes, samples.values[rows], sheet))


def find_roles(sheet: Sheet, options: Options) -> dict[str, list[int]]:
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


def _sample_column(
    sheet: Sheet, roles: dict[str, list[int]], names: list[str], source: str
) -> tuple[list[int], list[str]]:
    """The column that holds most of the samples' names, and its cells. The index may be it."""
    width, known = sheet.cells.shape[1], set(names)
    taken = {j for found in roles.values() for j in found}
    columns = [as_text(sheet.cells.iloc[:, j]) for j in range(width)]
    if sheet.cells.index.name != "row":
        columns.append(as_text(sheet.cells.index.to_series()))
    others = sorted(range(len(columns)), key=taken.__contains__)
    for candidates in (roles["sample"], others):
        counts = [len(known.intersection(columns[j])) for j in candidates]
        if any(counts):
            best = candidates[int(np.argmax(counts))]
            return [best], columns[best]
    raise GrnoptError(
        f"No column of {sheet.source} holds the names of the samples of {source}: "
        f"{listed(names)}. Put them in a column called sample."
    )


def understood(sheet: Sheet, roles: dict[str, list[int]], genes: Sequence[str]) -> Sheet:
    """The sheet with a column for each role, but for the samples' names."""
    cells = sheet.cells
    times = column_times(cells.iloc[:, roles["time"][0]], sheet.where, sheet.notation)
    sheet.refuse(np.isinf(times.values), "the time is infinite. Leave it empty for a steady state.")
    columns: dict[str, Any] = {"time": times.values, "rank": 0}
    for role in ("batch", "condition", "series"):
        parts = [cells.iloc[:, j] for j in roles[role]]
        columns[role] = _labels(parts, sheet)
        if len(parts) == 1 and role != "batch" and getattr(parts[0].dtype, "ordered", False):
            codes = parts[0].cat.codes.to_numpy()
            columns["rank"] = np.where(codes < 0, columns["rank"], codes)
    columns["clamps"] = _clamps(sheet, roles, set(genes))
    for role in filter(lambda role: role.startswith(DOSE), roles):
        columns[role] = read_doses(sheet, roles[role][0], role.removeprefix(DOSE), genes)
    used = {j for role, found in roles.items() if role != "ignore" for j in found}
    others = [label for j, label in enumerate(cells) if j not in used and label != ""]
    unit = {1: "s", 60: "min", 3600: "h", 86400: "days"}.get(times.unit or 0, "")
    sheet = replace(sheet, cells=pd.DataFrame(columns, cells.index), unit=unit)
    return sheet.without("columns of the sheet", others)


def _labels(parts: list[pd.Series[Any]], sheet: Sheet) -> list[str]:
    """The cells of these columns, joined."""
    rows = zip(*map(as_text, parts), strict=True) if parts else [()] * len(sheet.cells)
    labels = ["_".join(filter(None, row)) for row in rows]
    if any(getattr(part.dtype, "ordered", False) for part in parts):
        return labels  # whoever orders categories has seen them all
    spelling: dict[str, str] = {}
    for label in dict.fromkeys(labels):
        if (other := spelling.setdefault(label.casefold(), label)) != label and len(label) > 1:
            raise GrnoptError(
                f"{sheet.where(labels.index(label))}: {label!r} and {other!r} differ only in "
                "letter case. Spell them alike, or tell them apart more plainly."
            )
    return ["" if label in ("NA", "N/A", "#N/A", "NaN", "nan") else label for label in labels]


def _clamps(sheet: Sheet, roles: dict[str, list[int]], genes: set[str]) -> list[str]:
    places = [(j, on) for on, role in enumerate(("knockout", "overexpressed")) for j in roles[role]]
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
                        f"{gene!r} is not a gene of the table. {suggest(gene, sorted(genes))} Put ; "
                        "between genes; for one that was not measured, give a condition instead."
                    )
                else:
                    continue
                raise GrnoptError(f"{sheet.where(rows.index(row))}: {fault}")
        texts[row] = json.dumps(held, sort_keys=True)
    return [texts[row] for row in rows]


def read_doses(sheet: Sheet, j: int, name: str, genes: Sequence[str]) -> Floats:
    """Numbers, all in one unit or none, or yes and no. An empty dose is 0."""
    if name in genes:
        raise GrnoptError(f"{sheet.source}: the input {name!r} has a gene's name. Rename it.")
    cells = [_DOSE_WORDS.get(cell.casefold(), cell) for cell in as_text(sheet.cells.iloc[:, j])]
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
