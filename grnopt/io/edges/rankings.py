"""Edge rankings: as a table of weights, and in the forms that DREAM and BEELINE score."""

from pathlib import Path

import numpy as np
import pandas as pd

from grnopt._base.arrays import Floats
from grnopt._base.checks import check_choice
from grnopt._base.errors import GrnoptError
from grnopt._base.files import FilePath, write_file
from grnopt.inference.ranking import chances
from grnopt.io.tables.names import warn_of_spelling

from .cells import amounts
from .columns import PAIR, Named, is_numbered, pairs_of
from .layouts import read_edge_table
from .statements import columns_of
from .write import edge_text

_MERITS = ["probability", "gain", "present"]


def read_ranking(
    path: FilePath,
    *,
    columns: Named = None,
    separator: str | None = None,
    sheet: str | None = None,
    encoding: str | None = None,
) -> pd.DataFrame:
    """Some method's ranking, for `evaluate`: regulator, target and weight, the best first.

    The larger a weight's size, the surer the edge. The options are those of `read_prior`.
    """
    edges = read_edge_table(path, columns, separator=separator, sheet=sheet, encoding=encoding)
    source = str(path)
    found, genes = columns_of(edges, columns, source, zeros=True, ranked=True)
    warn_of_spelling(genes, source)
    table = pairs_of(found)
    if "weight" in found or ("probability" in found and "gain" not in found):
        table["weight"] = amounts(found["weight" if "weight" in found else "probability"], source)
        places = len(table) > 2 and (table["weight"] == table.index + 1).all()
        if places and columns is None and is_numbered(edges):
            raise GrnoptError(
                f"{source} counts 1, 2, 3 in its third column, as ranks do, but larger must mean "
                'surer. Give each edge a score; or if these are scores, say columns="1,2,3".'
            )
    elif "gain" in found:  # a result's own, in which the network's edges may lead
        for role in _MERITS:
            table[role] = amounts(found[role], source) if role in found else np.nan
        probability, gain, present = table[_MERITS].to_numpy().T
        lead = present * (np.isnan(probability).any() or table["present"].is_monotonic_decreasing)
        table = table.take(np.lexsort((-present, -gain, -chances(probability, gain), -lead)))
        table["weight"] = _weights(table)
    else:
        raise GrnoptError(
            f"{source} has no weights that rank its rows. Name the column in which larger means "
            'surer: columns="weight=NAME". Open a list of edges with read_edges.'
        )
    table = table.sort_values("weight", ascending=False, kind="stable", key=abs)
    table = table.drop_duplicates("pair", ignore_index=True)[[*PAIR, "weight"]]
    table = table.astype(dict.fromkeys(PAIR, object))
    table.attrs["genes"] = genes
    return table


def check_ranking_path(path: FilePath) -> None:
    if Path(path).suffix.lower() not in (".csv", ".tsv", ".txt", ".tab", ""):
        raise GrnoptError(f"{path}: a ranking is written as text. Name it .csv, .tsv or .txt.")


def write_ranking(candidates: pd.DataFrame, path: FilePath, form: str) -> None:
    check_choice(form, "form", "csv", "dream", "beeline")
    check_ranking_path(path)
    if form == "csv":
        separator = "\t" if Path(path).suffix.lower() in (".tsv", ".tab") else ","
        return write_file(path, edge_text(candidates.astype({"present": int}), separator))
    table = candidates[PAIR].assign(weight=_weights(candidates))
    header = "Gene1\tGene2\tEdgeWeight\n" if form == "beeline" else ""
    return write_file(path, header + edge_text(table, "\t").partition("\n")[2])


def _weights(candidates: pd.DataFrame) -> Floats:
    """Probabilities if they set the order; else 1 for the best edge, falling evenly with rank.

    Gains will not do: DREAM asks for 0 to 1, and BEELINE ranks by the absolute value.
    """
    if candidates["probability"].is_monotonic_decreasing:
        return candidates["probability"].to_numpy(float)
    merit = candidates[_MERITS].to_numpy(float).round(9)
    merit[np.isnan(merit)] = -np.inf
    ranks = np.append(0, np.cumsum((merit[1:] != merit[:-1]).any(axis=1)))
    # Where nothing sets absent edges apart, all 1s would state that every pair is an edge.
    return np.asarray((1 - ranks / (ranks[-1] + 1)) * (ranks[-1] > 0 or merit[0, 2] != 0))
