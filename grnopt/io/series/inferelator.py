"""The Inferelator's meta data."""

from collections import defaultdict
from dataclasses import replace

import numpy as np
import pandas as pd

from grnopt.io.tables.names import heading
from grnopt.io.tables.numbers import as_text, is_missing, numbers

from .samples import Sheet

_INFERELATOR = ["condname", "prevcol", "delt", "ists", "is1stlast"]


def from_inferelator(sheet: Sheet) -> Sheet | None:
    """The Inferelator's meta data, which link each sample to the one before, as a sample sheet.

    A sample that several others follow starts a further series for each.
    """
    cells = sheet.cells.rename(columns=heading)
    if not {"condname", "prevcol", "delt"} <= set(cells):
        return None
    names, gaps = as_text(cells["condname"]), as_text(cells["delt"])
    before = ["" if is_missing(name) else name for name in as_text(cells["prevcol"])]
    waits = numbers(gaps, sheet.where, sheet.notation)
    sheet.refuse((np.array(before) != "") & ~(waits > 0), "del.t must be a time above 0. Mend it.")
    row_of = {name: i for i, name in enumerate(names)}
    lasts = [row_of[name] for name in names]
    other = [(before[i], gaps[i]) != (before[k], gaps[k]) for i, k in enumerate(lasts)]
    sheet.refuse(other, "the sample is listed again, with other links. Keep one row.")
    after = defaultdict(list)
    for name, i in sorted(row_of.items()):
        after[before[i]].append(name)
    found = [(name, name, 0.0 if after[name] else np.nan) for name in after[""]]
    copies = []
    for name, series, time in found:  # which grows as the links are followed
        for k, child in enumerate(after[name]):
            found.append((child, child if k else series, time + waits.item(row_of[child])))
            copies += [(name, child, time)] * (k > 0)
    rows = pd.DataFrame(found + copies, columns=["sample", "series", "time"])
    sheet.refuse(~np.isin(names, rows["sample"]), "prevCol leads to no first sample. Correct it.")
    others = sheet.cells.iloc[rows["sample"].map(row_of), ~cells.columns.isin(_INFERELATOR)]
    return replace(sheet, cells=others.assign(**{c: rows[c].to_numpy() for c in rows.columns}))
