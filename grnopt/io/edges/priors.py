"""`read_prior`."""

from collections.abc import Iterable
from dataclasses import replace

from grnopt._base.files import FilePath
from grnopt.data.prior import Prior, beliefs_in, with_beliefs
from grnopt.io.tables.names import warn_of_spelling

from .columns import Named
from .layouts import read_edge_file
from .statements import statements


def read_prior(
    path: FilePath,
    others: str = "unknown",
    *,
    regulators: Iterable[str] | None = None,
    max_regulators: int | None = None,
    self_loops: bool = True,
    genes: Iterable[str] | None = None,
    columns: Named = None,
    weights: str | None = None,
    zero: str | None = None,
    separator: str | None = None,
    sheet: str | None = None,
    encoding: str | None = None,
) -> Prior:
    """A prior from an edge table, a matrix, a SIF file or a list of regulators.

    Args:
        others, genes, columns, weights, zero: as for `Prior.from_frame`.
        regulators, max_regulators, self_loops: as for `Prior`.
        separator, sheet, encoding: as for `read_series`.
    """
    prior = Prior(regulators, max_regulators, self_loops, others=others)
    edges = read_edge_file(path, columns, separator=separator, sheet=sheet, encoding=encoding)
    if isinstance(edges, list):
        warn_of_spelling(edges, str(path))
        allowed = [name for name in edges if prior.regulators is None or name in prior.regulators]
        prior = replace(prior, regulators=allowed, others="unknown")
        return prior if genes is None else prior.restrict(genes)
    table = statements(edges, str(path), columns, weights, zero)
    warn_of_spelling(table.attrs["genes"], str(path))
    return with_beliefs(prior, beliefs_in(table), genes)
