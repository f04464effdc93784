"""Columns that say what a sample is, told apart from genes that bear the same names."""

from collections import Counter
from collections.abc import Sequence
from itertools import groupby

from grnopt._base.errors import GrnoptError
from grnopt.io.tables.names import heading
from grnopt.io.tables.numbers import is_missing, number


def _words(text: str) -> frozenset[str]:
    return frozenset(text.split())


GENE = _words(
    "gene genes geneid genename genesymbol symbol name id idref probe probeid probeset orf locus "
    "yorf feature transcript variable entrez entrezid entrezgene ensembl ensemblid ensemblgeneid "
    "trackingid"
)
SAMPLE = _words("sample samples sampleid samplename")
SERIES = _words(
    "series seriesid timeseries replicate replicates replicateid biologicalreplicate biorep rep "
    "experiment condition trajectory"
)
TREATED = _words("group treatment strain genotype")
_FOLLOWED = _words("subject patient donor individual culture mouse animal flask plate well")
# Labels only on the evidence of their cells: `run` is also a gene of the fruit fly.
MAYBE_SERIES = SAMPLE | TREATED | _FOLLOWED | _words("run exp batch")
REMARKS = _words("note notes comment comments remark remarks description")


def is_text(cells: Sequence[str]) -> bool:
    """Whether the cells hold words and no numbers."""
    return all(number(cell) is None for cell in cells) and not all(map(is_missing, cells))


def is_measured(cells: Sequence[str]) -> bool:
    """Whether the cells hold fractions and mostly differ, as no labels would."""
    values = [number(cell) for cell in set(cells) if not is_missing(cell)]
    return None not in values and any(v and v % 1 for v in values) and 2 * len(values) > len(cells)


def role_of(
    label: str, cells: Sequence[str], times: Sequence[str], source: str, before_time: bool = False
) -> str:
    """Whether a column holds a "gene", names each "sample" or "series", or is one to "ignore"."""
    word, filled = heading(label), [cell for cell in cells if not is_missing(cell)]
    distinct, most = set(filled), max(Counter(times).values())
    if not filled or is_measured(cells):
        return "ignore" if word in REMARKS | SERIES and not filled else "gene"
    if word in SAMPLE and len(distinct) == len(cells):
        return "sample"
    values, binary = [number(cell) for cell in distinct], distinct == {"0", "1"}
    # Whether each value has each time once, with no more values than that takes.
    apart = len(distinct) == most > 1 and len(set(zip(filled, times, strict=False))) == len(cells)
    counted = 0 not in values and 1 < len(distinct) <= len(cells) / 2
    if word in SERIES:
        blocks = len(list(groupby(filled))) == len(distinct) and "0" not in distinct
        if most > 1 or None in values or len(distinct) == 1 or blocks:
            return "series"
    elif is_text(filled):
        if word in MAYBE_SERIES and len(distinct) < len(cells):
            return "series"
        spoilt = all(cell[0] in "0123456789<>" for cell in distinct)  # such as `0.5 ng` or `<1`
        if word in REMARKS or (len(distinct) in (1, len(filled)) and not spoilt):
            return "ignore"
    elif word in MAYBE_SERIES and (apart or counted):
        if apart and not binary:
            return "series"
    elif not before_time and (not apart or binary or None in values):
        return "gene"
    raise GrnoptError(
        f"{source}: {label!r} holds {filled[0][:20]!r}, and may be a label or a gene. Say which: "
        f"series={label!r}, inputs={label!r}, series=False for a gene, or columns= with its role: "
        "gene (and value) for a row per value, or ignore."
    )
