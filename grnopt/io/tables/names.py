"""Gene names and column headings in files."""

import re
import unicodedata
from collections import Counter
from collections.abc import Callable, Iterable, Sequence

from grnopt._base.errors import GrnoptError, listed, suggest, warn

MAX_GENES = 200_000

_MONTH = "(?:jan|feb|m[aä]r|mrz|apr|ma[iy]|jun|jul|aug|sep|o[ck]t|nov|de[cz])"
_DATE = re.compile(
    rf"\d\d?[-/. ]+{_MONTH}[a-z]*(?:[-/. ]+\d+)?|{_MONTH}[-/ ]\d\d"
    r"|\d{4}-\d\d-\d\d(?:[ T][\d:]+)?|\d\d?[/.]\d\d?[/.](?:\d\d){1,2}",
    re.IGNORECASE,
)


def heading(label: object) -> str:
    """A column's label reduced to lower-case letters and digits: `Gene_ID` is `geneid`."""
    return re.sub(r"[\W_]+", "", str(label).casefold())


def position(label: object, labels: Sequence[object], source: str) -> int:
    """Where the column that the user named stands: as it is spelt, or else by its `heading`."""
    for same in (str, heading):
        if same(label) in (known := list(map(same, labels))):
            return known.index(same(label))
    raise GrnoptError(f"{source} has no column {label!r}. {suggest(label, map(str, labels))}")


def check_gene_count(count: int, source: str) -> None:
    """Refuse a table with no genes, or with more than the limit."""
    if not count:
        raise GrnoptError(f"{source} holds no genes. Give each gene a column or a row of numbers.")
    if count > MAX_GENES:
        raise GrnoptError(
            f"{source} holds {count:,} genes; the limit is {MAX_GENES:,}. Keep those of interest."
        )


def check_genes(genes: Sequence[str], source: str, place: Callable[[int], str]) -> None:
    """Refuse blank and repeated names. `place(i)` is the row or column that names gene i."""
    check_gene_count(len(genes), source)
    if "" in genes:
        raise GrnoptError(
            f"{source}, {place(genes.index(''))}: the gene has no name. Name it or delete it."
        )
    if len(set(genes)) < len(genes):
        repeated = [gene for gene, count in Counter(genes).items() if count > 1]
        first = genes.index(repeated[0])
        also = f" So do {listed(repeated[1:])}." if repeated[1:] else ""
        date = " A spreadsheet made one date of two names." * bool(_DATE.fullmatch(repeated[0]))
        raise GrnoptError(
            f"{source}: the gene {repeated[0]!r} appears twice, in {place(first)} and "
            f"{place(genes.index(repeated[0], first + 1))}.{also}{date} "
            "Rename, average or delete the duplicates."
        )


def twins(names: Iterable[str]) -> list[tuple[str, str]]:
    """The pairs of names that differ only in letter case, spacing or a closing point."""
    first: dict[str, str] = {}
    pairs = []
    for name in dict.fromkeys(names):
        plain = "".join(unicodedata.normalize("NFKC", name).casefold().split()).removesuffix(".")
        if first.setdefault(plain, name) != name:
            pairs.append((first[plain], name))
    return pairs


def warn_of_dates(names: Iterable[str], source: str) -> None:
    """Warn of names like `1-Mar`, which a spreadsheet makes of MARCH1."""
    if dates := list(filter(_DATE.fullmatch, dict.fromkeys(names))):
        warn(
            f"{source}: a spreadsheet seems to have turned gene names into dates: {listed(dates)}. "
            "They are kept as they stand; restore them from the original file."
        )


def warn_of_spelling(names: Sequence[str], source: str) -> None:
    """Warn of dates, and of `LEXA` beside `lexA`. No error: the fly has both `dl` and `Dl`."""
    warn_of_dates(names, source)
    if pairs := [f"{one} and {other}" for one, other in twins(names)]:
        warn(f"{source}: {listed(pairs)} are read as different genes. If not, spell them alike.")
