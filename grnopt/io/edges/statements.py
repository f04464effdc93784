"""What the rows of an edge table state: facts or beliefs, but never mere ranks."""

from __future__ import annotations

from typing import Any

import numpy as np
import pandas as pd

from grnopt._base.arrays import Floats
from grnopt._base.checks import check_choice
from grnopt._base.errors import GrnoptError
from grnopt.io.tables.names import heading

from .cells import SIGN_CURE, SIGNS, amounts, distinct, is_weight, meanings, refuse, sample
from .columns import PAIR, Columns, Named, by_role, is_numbered, named_columns, pairs_of, with_names
from .matrices import as_pairs

RANKS = (
    "these numbers may rank the rows, and a ranking is not a list of known edges. Give "
    'weights="known" if every row but those at 0 is an edge, or for a prior '
    'weights="probabilities". To score a ranking, open it with read_ranking.'
)


def columns_of(
    edges: pd.DataFrame, columns: Named, source: str, *, zeros: bool = False, ranked: bool = False
) -> tuple[Columns, tuple[str, ...]]:
    """A table's or a matrix's columns by role, and all the genes that it names."""
    if not isinstance(edges, pd.DataFrame):
        raise GrnoptError(
            f"An edge table must be a DataFrame, not {type(edges).__name__}. "
            "Open a file with read_prior, read_edges or read_ranking."
        )
    # A matrix without names would pass for edges between the genes 0 and 1.
    unnamed = columns is None and is_numbered(edges) and not (ranked and edges.shape[1] == 3)
    if (pairs := as_pairs(edges, columns, source, zeros=zeros, ranked=ranked)) is not None:
        edges, columns, unnamed = pairs, None, True
    named = named_columns(columns, "weight" if ranked else "sign")
    found = by_role(edges, named, source)
    if unnamed and len(edges) and any(all(map(is_weight, sample(found[r]))) for r in PAIR):
        raise GrnoptError(
            f"{source} seems to be a matrix without gene names. Put them in its first row and "
            'column; or if it lists edges, say where they are: columns="1,2".'
        )
    # What grnopt itself writes has no lists, whatever the names look like.
    own = list(edges)[:3] == [*PAIR, "sign"] and not sample(edges.iloc[:, 2]) & {"+", "-"}
    found = with_names(found, PAIR if own or ranked or "literal" in edges.attrs else named, source)
    names = found["target"].cat.categories.tolist()
    return found, tuple(dict.fromkeys([*names, *edges.attrs.get("genes", ())]))


def statements(
    edges: pd.DataFrame,
    source: str = "The edge table",
    columns: Named = None,
    weights: str | None = None,
    zero: str | None = None,
) -> pd.DataFrame:
    """A row for each pair listed: regulator, target, pair, present, sign, probability.

    `present` is 1 or 0 and `sign` is 1 or -1; each is NaN where the table leaves it open.
    """
    check_choice(zero, "zero", None, "absent", "represses")
    check_choice(weights, "weights", None, "known", "probabilities")
    found, genes = columns_of(edges, columns, source, zeros=zero is not None)
    if weights is None and "present" not in found and (doubt := _doubt(found, edges, source)):
        raise GrnoptError(f"{source}, column {doubt}: {RANKS}")
    if weights == "probabilities":
        found.pop("present", None)
        if (chances := found.get("probability", found.get("weight", found.get("numbers")))) is None:
            raise GrnoptError(f"{source} has no column of probabilities. Name it with columns=.")
    else:
        chances = None if weights or "gain" in found else found.get("probability")
    table = pairs_of(found)
    table["present"], table["sign"] = signs_in(found, table, zero, source)
    table["probability"] = np.nan
    if chances is not None:
        _add_probabilities(table, found, chances, source, "sign" in found and not weights)
    if "directed" in found:
        table["present"] = table["present"].where(meanings(found["directed"], source)[0] == 1)
    if "present" in found:
        table = table[meanings(found["present"], source)[0] == 1]
    # A pair that is listed with both signs has an open one.
    signs = table["sign"].where(table["present"] != 0)
    if (again := table["pair"].duplicated(keep=False)).any():
        alike = signs[again].groupby(table["pair"][again], sort=False)
        signs[again] = alike.transform("min").where(lambda least: least == alike.transform("max"))
    table = table.assign(sign=signs.where(signs != 0))
    table.attrs["genes"] = genes
    return table


def _doubt(found: Columns, edges: pd.DataFrame, source: str) -> str | None:
    """The heading of a column that may make the table a ranking."""
    if "gain" in found:  # a result's table: of its network's edges, or of all candidates?
        chance = amounts(found["probability"], source) if "probability" in found else 0
        likely = (amounts(found["gain"], source) > 0) | (chance >= 0.5)
        n = len(found["target"].cat.categories)
        # Saving or joining tables loses the count. A ranking is mostly of unlikely edges.
        chosen = 4 * sum(~likely) <= len(likely) and not 6 <= n * (n - 1) <= len(likely)
        return "gain" if len(edges) > edges.attrs.get("n_edges", len(edges) * chosen) else None
    for column in (found[role] for role in ("sign", "weight") if role in found):
        size = np.abs(meanings(column, source)[1])
        graded = (size > 0) & (size != 1)
        if heading(column.name) in ("sign", "type"):
            refuse(column, graded, source, SIGN_CURE)
        elif graded.any() and column.name != "mor":  # DoRothEA scales signs by their evidence
            return str(column.name)
    return str(found["numbers"].name) if "numbers" in found and "probability" not in found else None


def signs_in(
    found: Columns, pairs: pd.DataFrame, zero: str | None, source: str
) -> tuple[Floats, Floats]:
    """Each row's presence and sign, as `meanings` gives them."""
    if {"activates", "represses"} <= found.keys():
        up, down = (np.nan_to_num(amounts(found[r], source)) for r in ("activates", "represses"))
        return np.ones(len(pairs)), np.where(up + down, up - down, np.nan)
    column = found.get("sign", found.get("weight"))
    if column is None:
        return np.ones(len(pairs)), np.full(len(pairs), np.nan)
    present, sign = meanings(column, source)
    if heading(column.name).endswith("function"):  # RegulonDB's ? is an edge of unknown sign
        present = np.nan_to_num(present, nan=1)
    if zero == "represses":
        return np.where(present == 0, 1.0, present), np.where(present == 0, -1.0, np.sign(sign))
    if "sign" in found and "weight" in found:
        present = np.where(meanings(found["weight"], source)[0] == 0, 0, present)
    if "sign" in found or (sign < 0).any():
        return present, np.sign(sign)
    cells = set(distinct(column)[1])
    if any(SIGNS.get(cell.casefold(), (0, 0))[1] == 1 for cell in cells):
        return present, np.sign(sign)
    # Bare numbers, none negative, say that an edge is there and nothing of its sign.
    unnamed = not isinstance(column.name, str) and {"0", "1"} >= cells
    if zero is None and unnamed and 0 in present and not _complete(pairs):
        raise GrnoptError(
            f"{source} lists only some gene pairs, so a 0 in its third column may mean no edge or "
            'repression. Say which: zero="absent" or zero="represses".'
        )
    return present, np.full(len(pairs), np.nan)


def _complete(pairs: pd.DataFrame) -> bool:
    """Whether every regulator is listed with every other target, as in DREAM's gold standards."""
    regulators, targets = (set(pairs[role].unique()) for role in PAIR)
    others = pairs.loc[pairs["regulator"] != pairs["target"], PAIR]
    possible = len(regulators) * len(targets) - len(regulators & targets)
    return len(others.drop_duplicates()) == possible


def _add_probabilities(
    table: pd.DataFrame, found: Columns, column: pd.Series[Any], source: str, signs_say: bool
) -> None:
    """With `signs_say`, a row without a probability means what its sign means."""
    chance = amounts(column, source)
    chance = np.abs(chance) if column is found.get("weight") else chance
    fault = "is not a probability. Give a number from 0 to 1, or leave the cell empty."
    refuse(column, (chance < 0) | (chance > 1), source, fault)
    fault = "is the probability of an edge marked absent, so the row contradicts itself. Drop one."
    refuse(column, (table["present"].to_numpy() == 0) & (chance > 0), source, fault)
    certain = (chance == 0) | (chance == 1)
    unstated = table["present"] if signs_say else np.nan
    table["present"] = np.select([certain, chance > 0], [chance, np.nan], unstated)
    table["probability"] = np.where(certain, np.nan, chance)
