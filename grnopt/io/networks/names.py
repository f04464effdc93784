"""Stand-ins for gene names that a format forbids."""

import re
import unicodedata
from collections.abc import Callable, Sequence
from itertools import count

_IDENTIFIER = re.compile(r"[A-Za-z_][A-Za-z0-9_]*")
_KEYWORD = re.compile(
    r"true|false|and|or|not|targets|factors|all|any|maj|(sum|time)(is|gt|lt)", re.IGNORECASE
)


def is_keyword(name: str) -> bool:
    """Whether BoolNet, pyboolnet, AEON or mpbn gives this word a meaning of its own."""
    return bool(_KEYWORD.fullmatch(name))


def is_identifier(name: str) -> bool:
    return bool(_IDENTIFIER.fullmatch(name)) and not is_keyword(name)


def stand_ins(genes: Sequence[str], keep: Callable[[str], bool] = is_identifier) -> dict[str, str]:
    """A distinct name for each gene: its own if `keep` allows, else an identifier like it."""
    names = {gene: gene for gene in genes}
    taken = {gene for gene in genes if keep(gene)}
    numbers: dict[str, count[int]] = {}
    # Sorted, so that a gene's stand-in does not depend on the order of the genes.
    for gene in sorted(names.keys() - taken):
        name = stem = _identifier_like(gene)
        while name in taken:
            name = f"{stem}_{next(numbers.setdefault(stem, count(2)))}"
        names[gene] = name
        taken.add(name)
    return names


def _identifier_like(gene: str) -> str:
    """HLA-A becomes HLA_A, TGFβ TGFbeta, and 7157 g_7157."""
    spelt = "".join(map(_in_ascii, unicodedata.normalize("NFKD", gene)))
    stem = re.sub(r"[^A-Za-z0-9_]+", "_", spelt)
    return stem if is_identifier(stem) else f"g_{stem}"


def _in_ascii(character: str) -> str:
    words = unicodedata.name(character, "").lower().split()
    if words[:1] == ["greek"]:
        return words[-1]
    return "" if unicodedata.combining(character) else character
