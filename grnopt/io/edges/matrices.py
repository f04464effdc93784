"""Matrices with a column for each regulator and a row for each target, or the other way round."""

import re

import numpy as np
import pandas as pd

from grnopt._base.errors import GrnoptError, warn
from grnopt.io.tables.numbers import is_missing, number

from .cells import are_values, distinct, is_weight, meanings, sample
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
    if columns is None and not _is_matrix(corner, body):
        return None
    codes, names = distinct(rows)
    values = body.to_numpy()
    i, j = np.nonzero(pd.notna(values) & (zeros | (values != 0) & (values != "0")))
    weights, labels = pd.Series(values[i, j], frame.index[i]), list(map(str, body))
    ends = [np.array(labels, object)[j], np.array(names, object)[codes[i]]]
    if (columns or _across(corner, body.shape, source, ranked)) == "targets":
        ends.reverse()
    codes, texts = distinct(weights)
    # In a list of edges an empty sign is an edge. Here it is none.
    marks = {"?"} if any(map(number, texts[:100])) else {"?", "-"}
    empty = [is_missing(text) and text not in marks for text in texts]
    listed = ~np.array(empty, bool)[codes] & (zeros | (meanings(weights, source)[0] != 0))
    table = pd.DataFrame({"regulator": ends[0], "target": ends[1], "weight": weights})
    table = table.take(np.flatnonzero(listed))
    table.attrs = {"genes": (*labels, *names), "literal": True}
    return table


def _is_matrix(corner: str, body: pd.DataFrame) -> bool:
    """The cells decide more than the headings: SRC, TF and Gene1 may be genes."""
    found = roles(body)
    ends = sample(body.iloc[:, [found.pop(role) for role in PAIR if role in found]]) - {""}
    if 2 * len(found) >= body.shape[1] or (body.shape[1] == 1 and corner and "/" not in corner):
        return False
    return all(map(is_weight, ends)) and are_values(map(str, body.iloc[:20].to_numpy().flat))


def _across(corner: str, shape: tuple[int, int], source: str, ranked: bool) -> str:
    """What the columns are. A corner such as `TF/target` names the rows first."""
    found = roles(re.split(r"[/\\]", corner)) or roles(re.split(r"[\W_]+", corner))
    ask = 'Say what the columns are: columns="regulators" or columns="targets".'
    if ranked and not found:
        raise GrnoptError(f"{source} is a matrix, and tools write those either way round. {ask}")
    turned = found.get("regulator") == 0 or ("regulator" not in found and found.get("target"))
    if len(found) < 2 and (shape[0] > shape[1] if turned else shape[0] < shape[1] and not found):
        warn(f"{source} is read as a matrix of more regulators than targets, which is rare. {ask}")
    return "targets" if turned else "regulators"
