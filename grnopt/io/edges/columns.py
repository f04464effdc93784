"""Which column of an edge table is which, whatever they are called."""

import re
from collections.abc import Hashable, Iterable, Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd

from grnopt._base.errors import GrnoptError, listed
from grnopt.io.tables.names import heading, position

from .cells import SIGNS, amount, distinct, refuse, sample

Named = Mapping[str, Hashable] | Sequence[Hashable] | None
Columns = dict[str, "pd.Series[Any]"]
PAIR = ["regulator", "target"]

# For each role, the headings that name it, the surest first. OmniPath has both `source` (a protein
# accession) and `source_genesymbol`; other databases have a `source` that is the evidence.
HEADINGS = {
    "regulator": "regulatorgenename regulator regulators regulatorgene regulatorygene "
    "regulatorname tf tfs tfname transcriptionfactor transcriptionfactors sourcegenesymbol "
    "sourcegene sourcenode source src gene1 genea from node1 parent",
    "target": "targetgenesymbol target targets targetgene targetgenes targetname targetnode "
    "regulatedgene regulatedgenes regulatedname tgt dst gene2 geneb to node2 child gene",
    "sign": "sign mor effect mode regulation interaction interactiontype type relation "
    "modeofregulation regulationtype",
    "weight": "weight edgeweight importance score combinedconfidences confidence strength "
    "value zscore posterior mi mutualinformation correlation corr cor coef coefficient",
    "probability": "probability prob",
    "gain": "gain",
    "present": "present",
    "activates": "isstimulation consensusstimulation stimulation",
    "represses": "isinhibition consensusinhibition inhibition",
    "directed": "isdirected",
}
_PLURAL = re.compile(r"\d*regulatorgenename|(regulator|tf|target|.*gene|.*factor)s")
_BETWEEN = re.compile(r"[;|]|,(?!\d\d?\b)")  # not the comma of ARG5,6
_IS_EDGE = re.compile(r"(is|has)?(true)?(edge|link|label|true|truth|gold|exists)")
_UNITS = {"", "0", "1", "-1", "+1", "0.0", "1.0", "-1.0"}


def roles(labels: Iterable[Hashable]) -> dict[str, int]:
    """The position of the column that plays each role. RegulonDB numbers its headings."""
    found = [heading(re.sub(r"^\W*\d+\)", "", str(label))) for label in labels]
    if "regulatedname" in found:  # elsewhere a function is the gene's
        found = ["sign" if word == "function" else word for word in found]
    return {
        role: found.index(named[0])
        for role, words in HEADINGS.items()
        if (named := [word for word in words.split() if word in found])
    }


def is_numbered(frame: pd.DataFrame) -> bool:
    """Whether the columns have no headings. pandas counts from 0, and a file's count from 1."""
    return any(list(frame) == list(range(first, first + frame.shape[1])) for first in (0, 1))


def named_columns(columns: Named, third: str = "sign") -> dict[str, Hashable]:
    """`columns=` as a column for each role. On the command line it is one string."""
    if isinstance(columns, str):
        parts = [part.strip() for part in columns.split(",")]
        columns = dict(p.partition("=")[::2] for p in parts) if "=" in columns else parts
    if isinstance(columns, Sequence) and len(columns) in (2, 3):
        columns = dict(zip((*PAIR, third), columns, strict=False))
    if columns is None or (isinstance(columns, Mapping) and columns.keys() <= HEADINGS.keys()):
        return dict(columns or {})
    raise GrnoptError(
        f"columns= lists the regulator, target and {third} columns, or maps any of regulator, "
        f"target, sign, weight and probability to a column. It cannot be {columns!r}."
    )


def by_role(edges: pd.DataFrame, named: dict[str, Hashable], source: str) -> Columns:
    """The columns that say something of the edges. Under `numbers` is one that might."""
    labels = list(edges)
    found = dict(zip((*PAIR, "weight"), range(len(labels)), strict=False))
    if not is_numbered(edges):
        found = roles(labels)
        grades = sample(edges.iloc[:, found["weight"]]) - {""} if "weight" in found else ()
        if grades and all(amount(cell) is None and cell not in SIGNS for cell in grades):
            del found["weight"]  # a confidence of A to E
    if found.keys() >= {"activates", "represses"}:  # OmniPath's `type` is the kind of interaction
        found.pop("activates" if "sign" in named else "sign", None)
    for role, label in named.items():
        i = -1 if label in (None, "") else _position(label, labels, source)
        found = {other: j for other, j in found.items() if j != i} | {role: i}
    if min(found.get(role, -1) for role in PAIR) < 0:
        raise GrnoptError(
            f"{source} needs columns regulator and target, but has: "
            f"{listed(labels, 8) or 'none'}. Rename them, or name them with columns=."
        )
    columns = {role: edges.iloc[:, i] for role, i in found.items() if i >= 0}
    for i in sorted(set(range(len(labels))) - set(found.values())):
        cells, title = sample(edges.iloc[:, i]), heading(labels[i])
        after = i == max(found[role] for role in PAIR) + 1 and title != "strand"
        if _IS_EDGE.fullmatch(title) and cells <= _UNITS:
            columns.setdefault("weight", edges.iloc[:, i])
        if "sign" not in columns | named and _are_signs(cells, after, last=i == len(labels) - 1):
            columns.setdefault("weight" if cells <= _UNITS else "sign", edges.iloc[:, i])
        elif _may_rank(cells, title):
            columns.setdefault("numbers", edges.iloc[:, i])
    if "regulatorgenename" in heading((genes := columns["regulator"]).name):
        others = edges.iloc[:, found["regulator"] - 1]  # no gene codes for ppGpp
        columns["regulator"] = genes.where(genes.notna() & (genes != ""), others)
    return columns


def _are_signs(cells: set[str], after_genes: bool, *, last: bool) -> bool:
    """Under any heading, words such as `activation` are signs. Marks must follow the genes."""
    signed = [cell for cell in cells if cell == "-1" or SIGNS.get(cell, (0, 0))[1] in (1, -1)]
    likely = any(map(str.isalpha, signed)) or (after_genes and bool(last or signed))
    return likely and cells <= SIGNS.keys() | _UNITS


def _may_rank(cells: set[str], title: str) -> bool:
    """Whole numbers are mostly counts or IDs, and `1234567,2345678` is two papers."""
    sizes = [size for cell in cells if 0 < (size := abs(amount(cell) or 0)) < 1e5]
    return any(size % 1 or re.search("rank|score|weight|confidence", title) for size in sizes)


def _position(label: Hashable, labels: list[Hashable], source: str) -> int:
    """By the column's heading, or else by its number from 1."""
    if str(label).isdecimal() and label not in labels and 0 < int(str(label)) <= len(labels):
        return int(str(label)) - 1
    return position(label, labels, source)


def with_names(columns: Columns, literal: Iterable[str], source: str) -> Columns:
    """With one gene in each cell. The categories of both columns are all genes, as they come."""
    found = {role: distinct(columns[role]) for role in PAIR}
    for role in PAIR:
        column, cells = columns[role], found[role][1]
        lists = {cell: _BETWEEN.split(cell) for cell in filter(_BETWEEN.search, cells)}
        if (plural := _PLURAL.fullmatch(heading(column.name))) and lists:
            names = pd.Series(np.array(cells, object)[found[role][0]], name=column.name)
            names = names.astype(object).str.strip("[],;| ").str.split(_BETWEEN).explode()
            columns = {key: other.iloc[names.index] for key, other in columns.items()}
            columns[role] = names.str.strip().str.strip("'\"").set_axis(columns[role].index)
            found = {role: distinct(columns[role]) for role in PAIR}
        elif (plural or lists) and role not in literal:
            genes = {gene for _, names in found.values() for gene in names}
            doubts = [c for c, p in lists.items() if p[2:] or p[1][:1] == " " or genes & set(p)]
            doubts += [cell for cell in cells if plural and " " in cell]
            doubts += lists if 2 * len(lists) > len(cells) > 1 else []
            fault = f"may be a list. If so, head the column {role}s and put ; between the genes. "
            fault += f'If not, say columns="{role}={column.name}".'
            refuse(column, column.isin(doubts), source, fault)
    (first, regulators), (second, targets) = found.values()
    shared, every = pd.factorize(np.array(regulators + targets, object))
    codes, order = pd.factorize(shared[np.column_stack([first, second + len(regulators)]).ravel()])
    for k, role in enumerate(PAIR):
        ends = pd.Categorical.from_codes(codes[k::2], pd.Index(every[order], dtype=object))
        fault = f"the {role} has no name. Fill it in, or delete the row."
        refuse(columns[role], ends == "", source, fault)
        columns[role] = pd.Series(ends, columns[role].index)
    return columns


def pairs_of(columns: Columns) -> pd.DataFrame:
    """Regulator and target from `with_names`, and in `pair` a number for each distinct pair."""
    regulators, targets = (columns[role].reset_index(drop=True) for role in PAIR)
    pair = regulators.cat.codes.astype(int) * len(targets.cat.categories) + targets.cat.codes
    return pd.DataFrame({"regulator": regulators, "target": targets, "pair": pair})
