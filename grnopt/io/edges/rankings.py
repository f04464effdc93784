"""Edge rankings as CSV, and in the forms that the DREAM and BEELINE scripts score."""

import numpy as np
import pandas as pd

from grnopt._base.arrays import Floats
from grnopt._base.checks import check_choice
from grnopt._base.files import table_text


def render(candidates: pd.DataFrame, form: str, separator: str) -> str:
    check_choice(form, "form", "csv", "dream", "beeline")
    if form == "csv":
        return table_text(candidates.astype({"sign": "Int8", "present": int}), separator)
    table = candidates[["regulator", "target"]].assign(weight=_weights(candidates))
    table.columns = pd.Index(["Gene1", "Gene2", "EdgeWeight"])
    return table_text(table, "\t", header=form == "beeline")


def _weights(candidates: pd.DataFrame) -> Floats:
    """Probabilities if they set the order; else 1 for the best edge, falling evenly with rank.

    Gains will not do: DREAM asks for 0 to 1, and BEELINE ranks by the absolute value.
    """
    if candidates["probability"].is_monotonic_decreasing:
        return candidates["probability"].to_numpy(float)
    merit = candidates[["probability", "gain", "present"]].to_numpy(float).round(9)
    merit[np.isnan(merit)] = -np.inf
    ranks = np.append(0, np.cumsum((merit[1:] != merit[:-1]).any(axis=1)))
    return np.asarray(1 - ranks / (ranks[-1] + 1))
