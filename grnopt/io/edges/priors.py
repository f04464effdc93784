"""`read_prior`."""

from collections.abc import Iterable
from dataclasses import replace

from grnopt._base.files import FilePath
from grnopt.data.prior import Prior, beliefs_in, with_beliefs
from grnopt.io.tables.names import warn_of_dates
from grnopt.io.tables.table import read_table

from .columns import statements
from .layouts import read_edge_file


def read_prior(
    path: FilePath,
    others: str = "unknown",
    *,
    regulators: Iterable[str] | None = None,
    max_regulators: int | None = None,
    self_loops: bool = True,
    genes: Iterable[str] | None = None,
    zero: str | None = None,
    separator: str | None = None,
    sheet: str | None = None,
) -> Prior:
    """A prior from an edge table (see `Prior.from_frame`), a SIF file or a list of regulators.

    Args:
        others: "absent" rules out the pairs that an edge table does not list.
        regulators, max_regulators, self_loops: as for `Prior`.
        genes: keep only what concerns these genes, and warn of the other names.
        zero: what a 0 means where the file leaves that open: "absent" or "represses".
        separator, sheet: as for `read_series`.
    """
    prior = Prior(regulators, max_regulators, self_loops, others=others)
    edges, listed = read_edge_file(read_table(path, separator=separator, sheet=sheet))
    if edges is None:
        allowed = [name for name in listed if prior.regulators is None or name in prior.regulators]
        prior = replace(prior, regulators=allowed, others="unknown")
        return prior if genes is None else prior.restrict(genes)
    table = statements(edges, zero, str(path))
    warn_of_dates([*table["regulator"], *table["target"]], str(path))
    return with_beliefs(prior, beliefs_in(table), genes)
