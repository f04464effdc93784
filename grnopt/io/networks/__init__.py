"""Network files. Each format is a module with `parse(text)`, `render(network)` or both."""

from collections.abc import Callable
from pathlib import Path

import pandas as pd

from grnopt._base.checks import check_noise
from grnopt._base.errors import GrnoptError
from grnopt._base.files import FilePath, write_file
from grnopt.io.edges.write import edge_text
from grnopt.io.tables.text import read_text
from grnopt.networks.network import Network

from . import bnet, cnet, graphml, sbml, sif

_PARSERS: dict[str, Callable[[str], Network]] = {
    ".bnet": bnet.parse,
    ".bn": bnet.parse,
    ".txt": bnet.parse,
    ".sbml": sbml.parse,
    ".xml": sbml.parse,
    ".graphml": graphml.parse,
    ".cnet": lambda text: Network(cnet.parse(text)),
}
_RENDERERS: dict[str, Callable[[Network], str]] = {
    ".bnet": bnet.render,
    ".bn": bnet.render,
    ".txt": bnet.render,
    ".sbml": sbml.render,
    ".xml": sbml.render,
    ".graphml": graphml.render,
    ".sif": sif.render,
    ".csv": lambda network: edge_text(network.edges, ","),
    ".tsv": lambda network: edge_text(network.edges, "\t"),
}


def read_network(path: FilePath, noise: float = 0.0) -> Network:
    """The Boolean network in a file, with this flip rate.

    The suffix picks the format: BoolNet (.bnet, .bn, .txt), SBML-qual (.sbml, .xml), BNS truth
    tables (.cnet), or the GraphML that `Network.write` makes. A gene that regulates but has no
    rule is an input: it keeps its value. Rates that `Network.write` noted come back.
    """
    check_noise(noise)
    if Path(path).suffix.lower() in _RENDERERS.keys() - _PARSERS.keys():
        raise GrnoptError(
            f"{path}: a {Path(path).suffix} file holds edges but no rules. Open it with read_edges "
            "or read_prior, or name it .bnet if it does hold rules."
        )
    parse, text = _by_suffix(path, _PARSERS), read_text(path)
    try:
        return parse(text).with_noise(noise)
    except GrnoptError as error:
        raise GrnoptError(f"{path}: {error}") from None


def write_network(network: Network, path: FilePath, edges: pd.DataFrame | None = None) -> None:
    """A result's `edges` go into the formats that have room for their gains and probabilities."""
    renderers = _RENDERERS
    if edges is not None:
        # `present` tells a reader that these are the network's edges, and no ranking.
        table = edges.assign(present=1)
        renderers = renderers | {
            ".graphml": lambda network: graphml.render(network, edges),
            ".csv": lambda _: edge_text(table, ","),
            ".tsv": lambda _: edge_text(table, "\t"),
        }
    write_file(path, _by_suffix(path, renderers)(network))


def _by_suffix[T](path: FilePath, formats: dict[str, T]) -> T:
    if (suffix := Path(path).suffix.lower()) not in formats:
        raise GrnoptError(f"{path}: the suffix picks the format. Use one of {', '.join(formats)}.")
    return formats[suffix]
