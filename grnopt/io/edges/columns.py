"""What the rows of an edge table say, whatever its columns are called."""

from __future__ import annotations

from collections.abc import Hashable, Iterable
from typing import Any

import numpy as np
import pandas as pd

from grnopt._base.arrays import Floats
from grnopt._base.checks import check_choice
from grnopt._base.errors import GrnoptError, listed
from grnopt.io.series.frames import as_text
from grnopt.io.tables.names import heading
from grnopt.io.tables.numbers import is_missing, number

# For each role, the headings that name it, the surest first. OmniPath has both `source` (a protein
# accession) and `source_genesymbol`; other databases have a `source` that is the evidence.
HEADINGS = {
    "regulator": "regulator regulators regulatorgene regulatorygene tf transcriptionfactor "
    "sourcegenesymbol sourcegene sourcenode source src gene1 genea from node1 parent",
    "target": "targetgenesymbol target targets targetgene targetnode regulatedgene "
    "tgt dst gene2 geneb to node2 child gene",
    "sign": "sign mor effect mode regulation interaction interactiontype type relation",
    "weight": "weight edgeweight",
    "probability": "probability prob",
    "gain": "gain",
    "present": "present",
}

# (present, sign); NaN where it is to be inferred.
_MEANINGS = {
    (1.0, 1.0): "+ -> --> activates activate activation activator activating positive up "
    "stimulation stimulates induces promotes",
    (1.0, -1.0): "- \N{MINUS SIGN} \N{EN DASH} -| --| represses repress repression repressor "
    "repressing inhibits inhibit inhibition inhibitor negative down",
    (1.0, np.nan): "+- -+ +/- ± regulates dual both unknown true yes present pd pp",
    (0.0, np.nan): "absent false no",
    (np.nan, np.nan): "?",
    (np.nan, 1.0): "+?",
    (np.nan, -1.0): "-?",
}
SIGNS = {word: meaning for meaning, words in _MEANINGS.items() for word in words.split()}


def roles(labels: Iterable[Hashable]) -> dict[str, int]:
    """The position of the column that plays each role."""
    found = [heading(label) for label in labels]
    return {
        role: found.index(named[0])
        for role, words in HEADINGS.items()
        if (named := [word for word in words.split() if word in found])
    }


def meaning(cell: object, *, weights: bool = False) -> tuple[float, float] | None:
    """(present, sign) for a cell of a sign column; None if it is no sign.

    With `weights`, any number stands for its sign.
    """
    text = str(cell).strip().removeprefix("'").casefold()
    if text in SIGNS:
        return SIGNS[text]
    if is_missing(text) and text != "none":  # which may as well mean that there is no edge
        return 1.0, np.nan
    if (value := number(text)) is None or (not weights and value not in (-1, 0, 1)):
        return None
    return (1.0, float(np.sign(value))) if value else (0.0, np.nan)


def statements(
    edges: pd.DataFrame, zero: str | None = None, source: str = "The edge table"
) -> pd.DataFrame:
    """A row for each of the table's: regulator, target, present, sign, probability.

    `present` is 1 or 0 and `sign` is 1 or -1; each is NaN where the table leaves it open.
    """
    check_choice(zero, "zero", None, "absent", "represses")
    if not isinstance(edges, pd.DataFrame):
        raise GrnoptError(
            f"An edge table must be a DataFrame, not {type(edges).__name__}. "
            "Open a file with read_prior or read_edges."
        )
    columns = _columns(edges, source)
    table = pd.DataFrame(
        {role: _names(columns[role], role, source) for role in ("regulator", "target")},
        dtype=object,
    ).set_axis(edges.index)
    table["present"], table["sign"] = _signs(columns, table, zero, source)
    table["probability"] = np.nan
    if "gain" in columns:  # a result's own table, whose probabilities are no beliefs
        if "present" in columns:
            table = table[_meanings(columns["present"], source)[0] == 1]
    elif "probability" in columns:
        chance = _probabilities(columns["probability"], source)
        if (clash := (table["present"].to_numpy() == 0) & (chance > 0)).any():
            raise GrnoptError(
                f"{source}, row {edges.index[clash.argmax()]} contradicts itself: the edge is "
                "marked absent, yet has a probability above 0. Drop one of the two."
            )
        certain = (chance == 0) | (chance == 1)
        unstated = table["present"] if "sign" in columns else np.nan
        table["present"] = np.select([certain, chance > 0], [chance, np.nan], unstated)
        table["probability"] = np.where(certain, np.nan, chance)
    table["sign"] = table["sign"].where(table["present"] != 0)
    return table


def _columns(edges: pd.DataFrame, source: str) -> dict[str, pd.Series[Any]]:
    found = roles(edges.columns)
    if edges.columns.equals(pd.RangeIndex(edges.shape[1])) and edges.shape[1] >= 2:
        found = {"regulator": 0, "target": 1} | ({"weight": 2} if edges.shape[1] > 2 else {})
    if not {"regulator", "target"} <= found.keys():
        raise GrnoptError(
            f"{source} needs columns regulator and target, but has: "
            f"{listed(edges.columns, 8) or 'none'}. Rename them."
        )
    after = max(found.values()) + 1
    if len(found) == 2 and after == edges.shape[1] - 1:  # a last column of signs, by any name
        cells = {cell.strip().casefold() for cell in as_text(edges.iloc[:, after])}
        if cells <= SIGNS.keys() | {"", "0", "1", "-1", "+1", "0.0", "1.0", "-1.0"}:
            found["weight"] = after
    return {role: edges.iloc[:, i] for role, i in found.items()}


def _names(column: pd.Series[Any], role: str, source: str) -> list[str]:
    if "" in (names := as_text(column)):
        raise GrnoptError(
            f"{source}, row {column.index[names.index('')]}: the {role} has no name. "
            "Fill it in, or delete the row."
        )
    return names


def _meanings(column: pd.Series[Any], source: str) -> tuple[Floats, Floats]:
    codes, cells = pd.factorize(np.array(as_text(column), object))
    weights = heading(column.name) not in ("sign", "type")
    meanings = [meaning(cell, weights=weights) for cell in cells]
    if None in meanings:
        bad = meanings.index(None)
        raise GrnoptError(
            f"{source}, row {column.index[(codes == bad).argmax()]}: {cells[bad]!r} is not a sign. "
            "Use + or 1, - or -1, 0 (absent), +- (present, either sign) or ? (to be inferred)."
        )
    present, sign = np.array(meanings, float).reshape(-1, 2)[codes].T
    return present, sign


def _signs(
    columns: dict[str, pd.Series[Any]], pairs: pd.DataFrame, zero: str | None, source: str
) -> tuple[Floats, Floats]:
    column = columns.get("sign", columns.get("weight"))
    if column is None:
        return np.ones(len(pairs)), np.full(len(pairs), np.nan)
    present, sign = _meanings(column, source)
    if zero == "represses":
        return np.where(present == 0, 1.0, present), np.where(present == 0, -1.0, sign)
    cells = [str(cell) for cell in column.dropna().unique()]
    if (
        "sign" in columns
        or (sign < 0).any()
        or any(SIGNS.get(c.casefold(), (0, 0))[1] == 1 for c in cells)
    ):
        return present, sign
    # Bare numbers, none negative, say that an edge is there and nothing of its sign.
    unnamed = not isinstance(column.name, str) and {"0", "1"} >= set(cells)
    if zero is None and unnamed and 0 in present and not _complete(pairs):
        raise GrnoptError(
            f"{source} lists only some gene pairs, so a 0 in its third column may mean no edge or "
            'repression. Say which: zero="absent" or zero="represses".'
        )
    return present, np.full(len(pairs), np.nan)


def _complete(pairs: pd.DataFrame) -> bool:
    """Whether every regulator is listed with every other target, as in DREAM's gold standards."""
    regulators, targets = set(pairs["regulator"]), set(pairs["target"])
    others = pairs.loc[pairs["regulator"] != pairs["target"], ["regulator", "target"]]
    possible = len(regulators) * len(targets) - len(regulators & targets)
    return len(others.drop_duplicates()) == possible


def _probabilities(column: pd.Series[Any], source: str) -> Floats:
    chances = np.full(len(column), np.nan)
    for i, cell in enumerate(as_text(column)):
        if is_missing(cell):
            continue
        chance, percent = number(cell.removesuffix("%")), cell.endswith("%")
        if chance is None or not 0 <= chance <= (100 if percent else 1):
            raise GrnoptError(
                f"{source}, row {column.index[i]}: {cell!r} is not a probability. "
                "Give a number from 0 to 1, or leave the cell empty."
            )
        chances[i] = chance / 100 if percent else chance
    return chances
