"""Tables that have a form of their own: GEO's, MIDAS, the Inferelator's, and IRMA's."""

import re
from collections import defaultdict
from dataclasses import replace

import numpy as np
import pandas as pd

from grnopt._base.errors import GrnoptError
from grnopt.io.tables.names import check_genes, heading
from grnopt.io.tables.numbers import as_text, is_missing, numbers
from grnopt.io.tables.table import Table

from .courses import into_series
from .header import Headed
from .samples import DOSE, Samples, Sheet, distinct

_INFERELATOR = ["condname", "prevcol", "delt", "ists", "is1stlast"]


def split_geo(table: Table) -> tuple[Table, dict[str, list[str]]]:
    """The values of a GEO series matrix, and what the lines above them say of each sample."""
    if not len(table) or not table.line(0).lstrip('"').startswith(("!Series_", "!Sample_")):
        return table, {}
    marked = table.starting("!") | table.starting('"!')
    rows = [table.cells(i) for i in np.flatnonzero(marked).tolist()]
    table = table.take(~marked)
    wanted = ("!Sample_title", "!Sample_characteristics_ch1")
    rows = [row for row in rows if row[0] in wanted and len(row) == len(table.cells(0))]
    labels = distinct(row[0].split("_")[1] for row in rows)
    return table, {label: row[1:] for label, row in zip(labels, rows, strict=True)}


def read_midas(table: Headed) -> Samples:
    """Treatments (TR:) are inputs, and each DV: column is measured at the time under its DA:."""
    body, header = table.body, [label[:3].upper() + label[3:] for label in table.header]
    named: dict[str, dict[str, int]] = defaultdict(dict)
    for j, label in enumerate(header):
        kind, name, detail = [*map(str.strip, label.split(":")), "", ""][:3]
        inhibitor = "i" * (detail.lower() == "inhibitors" and not name.endswith("i"))
        name = "ALL" if kind == "DA" and name.upper() == "ALL" else name + inhibitor
        named["line" if "cellline" in heading(label) else kind][name] = j
    genes, measured = list(named["DV"]), [j for j, h in enumerate(header) if h.startswith("DV:")]
    check_genes(
        [header[j][3:] for j in measured], body.source, lambda k: f"column {measured[k] + 1}"
    )
    if untimed := [gene for gene in genes if gene not in named["DA"] and "ALL" not in named["DA"]]:
        raise GrnoptError(f"{body.source} has no column DA:{untimed[0]}. Add it, or DA:ALL.")
    clocks = [named["DA"].get(gene, named["DA"].get("ALL", 0)) for gene in genes]
    times = body.numbers(clocks, lambda _, k: header[clocks[k]])
    values = body.numbers(measured, lambda _, k: f"gene {genes[k]}")
    sheet = Sheet.of(body, {}, pd.Index(body.places, name="row"))
    sheet.refuse((np.isnan(times) & ~np.isnan(values)).any(axis=1), "a time is missing. Add it.")
    cells, words = pd.DataFrame(index=sheet.cells.index), [[""] * len(body)]
    for name, j in (named["line"] | named["TR"]).items():
        doses = np.nan_to_num(body.numbers([j], lambda *_: "a treatment")[:, 0])
        words.append([f"{name}={dose:g}".removesuffix("=1") if dose else "" for dose in doses])
        if name in named["TR"] and not re.fullmatch("NO-?(INHIB|LIG|CYTO)", name):
            cells[DOSE + "TR:" * (name in genes) + name] = doses
    conditions = [", ".join(filter(None, row)) or "untreated" for row in zip(*words, strict=True)]
    cells = cells.assign(condition=conditions, series="", sample="", clamps="{}", rank=0)
    # The genes of one row may have been measured at different times.
    points = pd.DataFrame({"row": np.indices(times.shape)[0].ravel(), "time": times.ravel()})
    rows, moments = (column.to_numpy() for _, column in points.dropna().drop_duplicates().items())
    values = np.where(times[rows] == moments[:, None], values[rows], np.nan)
    sheet = replace(sheet, cells=cells.iloc[rows].assign(time=moments))
    others = [label for label in header if label[:3] not in ("TR:", "DA:", "DV:")]
    return into_series(Samples(genes, values, sheet.without("columns", others)))


def from_inferelator(sheet: Sheet) -> Sheet | None:
    """The Inferelator's meta data, which link each sample to the one before, as a sample sheet.

    A sample that several others follow starts a further series for each.
    """
    cells = sheet.cells.rename(columns=heading)
    if not {"condname", "prevcol", "delt"} <= set(cells):
        return None
    names, before, waits = (as_text(cells[label]) for label in ("condname", "prevcol", "delt"))
    before, gaps = (
        ["" if is_missing(n) else n for n in before],
        numbers(waits, sheet.where, sheet.notation),
    )
    links = pd.DataFrame({"name": names, "before": before, "gap": gaps}).drop_duplicates()
    row_of, after = dict(zip(links["name"], links.index, strict=True)), defaultdict(list)
    sheet.refuse(
        [i in links.index and row_of[name] != i for i, name in enumerate(names)],
        "the sample is listed again, with other links. Keep one row.",
    )
    sheet.refuse(
        [bool(n) and not gap > 0 for n, gap in zip(before, gaps, strict=True)],
        "del.t must be the time since prevCol. Fill it in.",
    )
    for name in sorted(row_of):
        after[before[row_of[name]]].append(name)
    rows = []
    pending = [(name, name, 0.0 if after[name] else np.nan) for name in after[""]]
    for name, series, time in pending:
        rows.append((row_of[name], series, time))
        for k, following in enumerate(after[name]):
            rows += [(row_of[name], following, time)] * (k > 0)
            pending.append(
                (following, following if k else series, time + gaps.item(row_of[following]))
            )
    reached = {name for name, _, _ in pending}
    sheet.refuse([n not in reached for n in names], "prevCol leads to no first sample. Correct it.")
    places, labels, times = map(list, zip(*rows, strict=True))
    others = sheet.cells.loc[:, ~cells.columns.isin(_INFERELATOR)].iloc[places]
    return replace(
        sheet, cells=others.assign(sample=[names[i] for i in places], series=labels, time=times)
    )


def read_counted(table: Table) -> Samples | None:
    """A table without names, as IRMA's: its genes are G1, G2, ... as in its gold standard.

    Three lines come first: the numbers of genes and of series, here 1; the number of time points;
    and the time since the previous point.
    """
    body, head = table.take(slice(3, None)), [line.split() for line in table.lines[:3]]
    width = len(table.cells(-1))
    if head[:2] != [[str(width), "1"], [str(len(body))]] or len(head[-1]) != len(body):
        return None
    times = np.cumsum(numbers(head[2], lambda _: table.where(2), table.notation)).round(12)
    sheet = Sheet.of(body, {}, pd.Index(body.places, name="row")).assign(time=times)
    genes = [f"G{j + 1}" for j in range(width)]
    return Samples(genes, body.numbers(range(width), lambda _, k: f"gene {genes[k]}"), sheet)
