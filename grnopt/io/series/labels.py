"""Columns that label samples, told apart from genes that bear the same names."""

from collections.abc import Callable, Hashable, Sequence
from itertools import groupby, pairwise

from grnopt._base.errors import GrnoptError
from grnopt._base.files import unguard
from grnopt.io.tables.names import heading
from grnopt.io.tables.numbers import is_missing, number


def _words(text: str) -> frozenset[str]:
    return frozenset(text.split())


GENE = _words(
    "gene genes geneid genename genesymbol symbol name id idref probe probeid probeset orf locus "
    "feature transcript variable entrez entrezid ensembl ensemblid"
)
SERIES = _words(
    "series seriesid timeseries replicate replicates replicateid biologicalreplicate biorep rep "
    "experiment condition trajectory"
)
# Labels only on the evidence of their cells: `run` is also a gene of the fruit fly.
MAYBE_SERIES = _words(
    "run exp batch group treatment strain genotype subject patient donor individual culture sample"
)
REMARKS = _words(
    "note notes comment comments remark remarks description sample sampleid samplename"
)


def is_text(cells: Sequence[str]) -> bool:
    """Whether the cells hold words and no numbers."""
    filled = [cell for cell in set(cells) if not is_missing(cell)]
    return bool(filled) and all(number(cell) is None for cell in filled)


def is_measured(cells: Sequence[str]) -> bool:
    """Whether the cells hold fractions and mostly differ, as no labels would."""
    values = [number(cell) for cell in set(cells) if not is_missing(cell)]
    return None not in values and any(v and v % 1 for v in values) and 2 * len(values) > len(cells)


def labels_series(label: str, cells: Sequence[str], times: Sequence[Hashable], source: str) -> bool:
    """Whether a column with one of the headings above names each sample's series."""
    distinct, repeats = set(cells), len(set(times)) < len(times)
    if is_measured(cells):
        return False
    if heading(label) not in SERIES:
        if is_text(cells):
            return len(distinct) < len(cells)
        counted = all((number(cell) or 0) > 0 for cell in distinct)
        return repeats and counted and 1 < len(distinct) <= len(cells) / 2
    if repeats or len(distinct) == 1 or any(number(c) is None for c in distinct - {""}):
        return True
    if len(list(groupby(filter(None, cells)))) == len(distinct - {""}) and "0" not in distinct:
        return True
    raise GrnoptError(
        f"{source}: the column {label!r} may label the series or be a gene. "
        f"Say which: series={label!r}, or series=False for a gene."
    )


def series_labels(
    columns: Sequence[Sequence[str]], where: Callable[[int], str]
) -> Sequence[Hashable] | None:
    """Each sample's label, from one column or several joined. Whole numbers become ints."""
    if not columns:
        return None
    parts = [_filled_down(cells, where) for cells in columns]
    labels = parts[0] if len(parts) == 1 else ["_".join(row) for row in zip(*parts, strict=True)]
    distinct = set(labels)
    if all(name.isdecimal() and len(name) < 19 and name == str(int(name)) for name in distinct):
        return list(map(int, labels))
    return list(map({name: unguard(name) for name in distinct}.__getitem__, labels))


def _filled_down(cells: Sequence[str], where: Callable[[int], str]) -> Sequence[str]:
    """Labels written once at the head of each block, as merged cells are saved, in every row."""
    if "" not in cells:
        return cells
    if not any(cells):
        return ["1"] * len(cells)
    if not cells[0] or any(a and a == b for a, b in pairwise(cells)):
        raise GrnoptError(f"{where(cells.index(''))}: the series has no label. Fill it in.")
    last = ""
    return [last := cell or last for cell in cells]
