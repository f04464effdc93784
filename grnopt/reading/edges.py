"""Gold standards and other tables of true edges."""

import io

import pandas as pd

from ..errors import GrnoptError
from .edge_columns import roles, statements
from .names import literal
from .text import FilePath, read_text


def read_edges(path: FilePath, *, zero: str | None = None) -> pd.DataFrame:
    """The true edges in a gold standard, an edge table or a SIF file. See `true_edges`."""
    return true_edges(edge_frame(path), zero=zero, source=str(path))


def true_edges(
    edges: pd.DataFrame, *, zero: str | None = None, source: str = "The edge table"
) -> pd.DataFrame:
    """Columns regulator, target and sign (1, -1 or NaN), a row for each distinct edge.

    Pairs marked absent are left out. An edge listed with both signs has none.

    Args:
        zero: what a 0 means where the table leaves that open: "absent" or "represses".
        source: what to call the table in a message.
    """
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
    return sign[least["present"] == 1].reset_index()


def edge_frame(path: FilePath) -> pd.DataFrame:
    text = io.StringIO(read_text(path))
    cells = pd.read_csv(text, sep=None, engine="python", header=None, dtype=str, na_filter=False)
    cells = cells.map(literal)
    return cells[1:].set_axis(cells.iloc[0], axis=1) if "target" in roles(cells.iloc[0]) else cells
