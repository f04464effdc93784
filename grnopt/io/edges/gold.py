"""Gold standards and other tables of true edges."""

import pandas as pd

from grnopt._base.errors import GrnoptError
from grnopt._base.files import FilePath
from grnopt.io.tables.names import warn_of_dates
from grnopt.io.tables.table import read_table

from .columns import statements
from .layouts import read_edge_file


def read_edges(
    path: FilePath,
    *,
    zero: str | None = None,
    separator: str | None = None,
    sheet: str | None = None,
) -> pd.DataFrame:
    """The true edges of a gold standard, an edge table or a SIF file.

    Returns columns regulator, target and sign (1, -1 or NaN), with a row for each distinct edge.
    Pairs marked absent are left out; ``attrs["genes"]`` still names every gene of the file.

    Args:
        zero: what a 0 means where the file leaves that open: "absent" or "represses".
        separator, sheet: as for `read_series`.
    """
    found = read_edge_file(read_table(path, separator=separator, sheet=sheet))
    if found.edges is None:
        raise GrnoptError(f"{path} lists genes, not edges. Give each row a regulator and a target.")
    edges = true_edges(found.edges, zero=zero, source=str(path))
    warn_of_dates(edges.attrs["genes"], str(path))
    edges.attrs["genes"] = tuple(dict.fromkeys([*edges.attrs["genes"], *found.lone]))
    return edges


def true_edges(
    edges: pd.DataFrame, *, zero: str | None = None, source: str = "The edge table"
) -> pd.DataFrame:
    """What `read_edges` gives, from a DataFrame. An edge listed with both signs has none."""
    table = statements(edges, zero, source)
    table["present"] = table["present"].fillna(1)
    pairs = table.groupby(["regulator", "target"], sort=False)[["present", "sign"]]
    least, most = pairs.min(), pairs.max()
    if (clash := least["present"] != most["present"]).any():
        regulator, target = least.index[clash][0]
        raise GrnoptError(
            f"{source} lists {regulator} -> {target} as both present and absent. Keep one row."
        )
    sign = least["sign"].where(least["sign"] == most["sign"])
    true = sign[least["present"] == 1].reset_index()
    named = table[["regulator", "target"]].to_numpy().ravel().tolist()
    true.attrs["genes"] = tuple(dict.fromkeys([*edges.attrs.get("genes", ()), *named]))
    return true
