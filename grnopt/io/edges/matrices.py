"""Matrices with a column for each regulator and a row for each target, or the other way round."""

import re

import numpy as np
import pandas as pd

from grnopt._base.errors import GrnoptError, warn
from grnopt.io.tables.numbers import is_missing

from .cells import distinct, meaning, meanings, sample
from .columns import PAIR, Named, is_numbered, roles

AXES = ("regulators", "targets")


def as_pairs(
    frame: pd.DataFrame, columns: Named, source: str, *, zeros: bool, ranked: bool
) -> pd.DataFrame | None:
    """A matrix as regulator, target and weight, with its `zeros` or without; None for a table."""
    if columns not in (None, *AXES) or frame.empty or is_numbered(frame):
        return None
    if frame.index.name == "row" or isinstance(frame.index, pd.RangeIndex):
        corner, rows, body = str(frame.columns[0]), frame.iloc[:, 0], frame.iloc[:, 1:]
    else:
        corner = f"{frame.index.name or ''}/{frame.columns.name or ''}"
        rows, body = frame.index.to_series(), frame
    codes, names = distinct(rows)
    if columns is None:
        cells = sample(body.iloc[:, :50])
        if not any(cells) or None in map(meaning, cells):
            return None
        # Edges between numbered genes look like a matrix, whose genes may be Gene1 and Gene2.
        if roles([corner, *body]).keys() >= set(PAIR) and (
            names[0].isdecimal() or not roles(body).keys() >= set(PAIR)
        ):
            return None
    values = body.to_numpy()
    i, j = np.nonzero(pd.notna(values) & (zeros | (values != 0) & (values != "0")))
    weights, labels = pd.Series(values[i, j], frame.index[i]), list(map(str, body))
    ends = [np.array(labels, object)[j], np.array(names, object)[codes[i]]]
    if (columns or _across(corner, body.shape, source, ranked)) == "targets":
        ends.reverse()
    table = pd.DataFrame({"regulator": ends[0], "target": ends[1], "weight": weights})
    codes, texts = distinct(weights)
    # In a list of edges an empty sign is an edge. Here it is none.
    empty = [
        is_missing(text) and text != "?" and (text != "-" or "+" not in texts) for text in texts
    ]
    table = table.loc[~np.array(empty, bool)[codes] & (zeros | (meanings(weights, source)[0] != 0))]
    table.attrs = {"genes": (*labels, *names), "literal": True}
    return table


def _across(corner: str, shape: tuple[int, int], source: str, ranked: bool) -> str:
    """What the columns are. A corner such as `TF/target` names the rows first."""
    found = roles(re.split(r"[/\\]", corner)) or roles(re.split(r"[\W_]+", corner))
    if found.get("regulator") == 0 or ("regulator" not in found and found.get("target")):
        return "targets"
    ask = 'Say what the columns are: columns="regulators" or columns="targets".'
    if ranked and not found:
        raise GrnoptError(f"{source} is a matrix, and tools write those either way round. {ask}")
    if shape[0] < shape[1] and not found:
        warn(f"{source} has fewer rows than columns, and is read as columns regulating rows. {ask}")
    return "regulators"
