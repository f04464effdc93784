"""Gold standards and other tables of true edges."""

import pandas as pd

from grnopt._base.checks import check_choice
from grnopt._base.errors import GrnoptError
from grnopt._base.files import FilePath
from grnopt.io.tables.names import warn_of_spelling

from .columns import PAIR, Named
from .layouts import read_edge_table
from .statements import RANKS, statements


def read_edges(
    path: FilePath,
    *,
    columns: Named = None,
    weights: str | None = None,
    zero: str | None = None,
    separator: str | None = None,
    sheet: str | None = None,
    encoding: str | None = None,
) -> pd.DataFrame:
    """The true edges of a gold standard: an edge table, a matrix or a SIF file.

    Returns columns regulator, target and sign (1, -1 or NaN), with a row for each distinct edge.
    Pairs marked absent are left out; ``attrs["genes"]`` still names every gene of the file.
    The options are those of `read_prior`.
    """
    check_choice(weights, "weights", None, "known")
    table = read_edge_table(path, columns, separator=separator, sheet=sheet, encoding=encoding)
    edges = true_edges(table, str(path), columns, weights, zero)
    warn_of_spelling(edges.attrs["genes"], str(path))
    return edges


def true_edges(
    edges: pd.DataFrame,
    source: str = "The edge table",
    columns: Named = None,
    weights: str | None = None,
    zero: str | None = None,
) -> pd.DataFrame:
    """What `read_edges` gives, from a DataFrame."""
    table = statements(edges, source, columns, weights, zero)
    genes = table.attrs.pop("genes")  # at once, since pandas copies them at every step
    if table["probability"].notna().any():
        raise GrnoptError(f"{source}, column probability: {RANKS}")
    table = table.fillna({"present": 1})
    first = ~table["pair"].duplicated()
    again = table[table["pair"].isin(table.loc[~first, "pair"])].drop_duplicates(
        ["pair", "present"]
    )
    for regulator, target in again.loc[again.duplicated("pair"), PAIR].to_numpy():
        raise GrnoptError(
            f"{source} lists {regulator} -> {target} as both present and absent. Keep one row."
        )
    true = table.loc[first & (table["present"] == 1), [*PAIR, "sign"]].reset_index(drop=True)
    true = true.astype(dict.fromkeys(PAIR, object))
    true.attrs["genes"] = genes
    return true
