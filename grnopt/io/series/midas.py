"""MIDAS, the format of DataRail and CellNOpt."""

import re
from collections import defaultdict
from dataclasses import replace

import numpy as np
import pandas as pd

from grnopt._base.errors import GrnoptError
from grnopt.io.tables.names import check_genes, heading

from .courses import into_series
from .header import Headed
from .samples import DOSE, Samples, Sheet


def read_midas(table: Headed) -> Samples:
    """Treatments (TR:) are inputs, and each DV: column is measured at the time under its DA:."""
    body, header = table.body, [label[:3].upper() + label[3:] for label in table.header]
    named: dict[str, dict[str, int]] = defaultdict(dict)
    for j, label in enumerate(header):
        kind, name, detail = [*map(str.strip, label.split(":")), "", ""][:3]
        inhibitor = "i" * (detail.lower() == "inhibitors" and not name.endswith("i"))
        name = "ALL" if kind == "DA" and name.upper() == "ALL" else name + inhibitor
        named["line" if "cellline" in heading(label) else kind][name] = j
    measured = [j for j, label in enumerate(header) if label.startswith("DV:")]
    genes = [header[j].split(":")[1].strip() for j in measured]
    check_genes(genes, body.source, lambda k: f"column {measured[k] + 1}")
    if untimed := [gene for gene in genes if gene not in named["DA"] and "ALL" not in named["DA"]]:
        raise GrnoptError(f"{body.source} has no column DA:{untimed[0]}. Add it, or DA:ALL.")
    clocks = [named["DA"].get(gene, named["DA"].get("ALL", 0)) for gene in genes]
    times = body.numbers(clocks, lambda _, k: header[clocks[k]])
    values = body.numbers(measured, lambda _, k: f"gene {genes[k]}")
    sheet = Sheet.of(body, {}, body.index)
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
