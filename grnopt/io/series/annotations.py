"""Numbers that stand among the genes and are none: statistics, and conditions of the culture."""

import re
from collections.abc import Sequence

import numpy as np
import pandas as pd

from grnopt._base.errors import listed, warn

from .samples import Samples

TOTAL = r"totals?|grand.?total|sum|mean|average"
SPREAD = r"s\.?d|s\.?e(?:\.?m)?|std|std?[ _.]?(?:dev|err(?:or)?)|standard.(?:deviation|error)"
STATISTIC = rf"{SPREAD}|err(?:or)?|variance|cv|ci95|[pq].?val(?:ue)?|padj|fdr|call|flag"

_BETWEEN = r"[ _.:(\[-]+"
_BOUND = r"var|ci|(?:ci(?:95)?.?)?(?:lower|upper)|ci.?(?:low|high)"
_OF_GENE = re.compile(
    rf"(?i)(.+?){_BETWEEN}(?:{STATISTIC}|{_BOUND})\W*|(?:{SPREAD}){_BETWEEN}(.+?)\W*"
)
_MEAN = re.compile(rf"(?i)(?:^|{_BETWEEN})(?:mean|avg|average|median)(?:\W*$|{_BETWEEN})")
_COVARIATE = re.compile(
    r"(?:SD|SEM|OD|RIN|"  # in capitals only: the fly has genes called sd and rin
    r"(?i:ph|temp(?:erature)?(?:[ _.]?°?c)?|od[ _.]?\d{3}(?:.?nm)?|optical.density|absorbance"
    r"|humidity|dose|conc|concentration|dilution|viability|biomass|growth.?rate|passage|lane|plate"
    r"|cell.?(?:count|number|density)|lib(?:rary)?.?size|size.?factor|(?:total.?|mapped.?)?reads"
    r"|depth|age|minutes|hours?|days?|year|std?.?dev|stderr))(?:\.\d+|[ _.]*[(\[].*[)\]])?"
)
_UNIT = re.compile(r"[(\[] ?(?:[°º] ?[CF]|%|rpm|[munµμ]M|[munµμ]?g/m?[lL]) ?[)\]]$")


def without_annotations(samples: Samples) -> Samples:
    """Less `lexA_sd` beside `lexA`, `Temperature`, `Total` and the like, with a warning."""
    genes, others = samples.genes, re.compile(f"(?i){TOTAL}|batch")
    dropped = pd.Index(genes).isin([*annotations_among(genes), *filter(others.fullmatch, genes)])
    if dropped.all() or not dropped.any():
        return samples
    names, kept = np.array(genes, object)[dropped].tolist(), np.flatnonzero(~dropped)
    warn(
        f"{samples.sheet.source}: left out as annotations: {listed(names)}. Name a treatment with "
        'inputs=. To keep them as genes, give columns={"ignore": []}.'
    )
    sheet = samples.sheet.without("annotations", names)
    return Samples([genes[j] for j in kept.tolist()], samples.values[:, kept], sheet)


def annotations_among(names: Sequence[str]) -> list[str]:
    """The covariates, and the statistics of a gene that is among the names too."""
    found = set(filter(_COVARIATE.fullmatch, names))
    if 2 * len(with_unit := list(filter(_UNIT.search, names))) < len(names):
        found.update(with_unit)
    compound = filter(re.compile(_BETWEEN).search, names)
    if matches := list(filter(None, map(_OF_GENE.fullmatch, compound))):
        genes = {_MEAN.sub("", name).casefold() for name in names}
        found.update(match[0] for match in matches if (match[1] or match[2]).casefold() in genes)
    return [name for name in names if name in found]
