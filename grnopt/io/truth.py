"""Files that may hold a network in any form: rules, a saved result or only edges."""

from pathlib import Path
from typing import Any

import pandas as pd

from grnopt._base.files import FilePath
from grnopt.io.edges.gold import read_edges
from grnopt.networks.network import Network

from .networks import read_network
from .results import load_result

# Not .txt: BoolNet's files have that suffix, but so have most gold standards.
_NETWORK_SUFFIXES = (".bnet", ".bn", ".cnet", ".sbml", ".xml", ".graphml", ".json")


def read_any_network(path: FilePath) -> Network:
    """The network in a network file or in a saved result."""
    return load_result(path).network if Path(path).suffix.lower() == ".json" else read_network(path)


def read_truth(path: FilePath, **options: Any) -> Network | pd.DataFrame:
    """A truth for `evaluate`: a network where the suffix says so, else an edge table, for
    which `options` are those of `read_edges`."""
    has_rules = Path(path).suffix.lower() in _NETWORK_SUFFIXES
    return read_any_network(path) if has_rules else read_edges(path, **options)
