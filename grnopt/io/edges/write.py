"""Edges as text that reads back the same, whatever the genes are called."""

import re

import pandas as pd

from grnopt._base.errors import GrnoptError
from grnopt._base.files import guard

from .columns import PAIR


def cell(name: str, separator: str) -> str:
    """The name as it is written. Quotes keep `# x` from being a comment, and `x;` from
    suggesting another separator."""
    if re.search(r'^\s|\s$|[\x00-\x1f]|^[", ]+$', name):  # readers would trim or skip these
        raise GrnoptError(f"An edge list cannot hold the name {name!r}. Write .graphml or .json.")
    quoted = re.search(f'^[#,;]|[,;]$|["{separator}]', name)
    return '"' + guard(name).replace('"', '""') + '"' if quoted else guard(name)


def edge_text(edges: pd.DataFrame, separator: str) -> str:
    """A table of regulator, target and numbers, with its header."""
    cells = {name: cell(name, separator) for role in PAIR for name in edges[role].unique()}
    numbers = edges.drop(columns=PAIR).astype({"sign": "Int8"} if "sign" in edges else {})
    columns = [edges[role].map(cells) for role in PAIR]
    columns += [column.astype(str).where(column.notna(), "") for _, column in numbers.items()]
    rows = zip(*(column.tolist() for column in columns), strict=True)
    return "\n".join(map(separator.join, [tuple(edges.columns), *rows])) + "\n"
