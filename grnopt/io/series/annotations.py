"""Numbers that stand among the genes and are none: statistics, and conditions of the culture."""

import re
from collections.abc import Sequence

import numpy as np
import pandas as pd

from grnopt._base.errors import listed, warn

from .samples import Samples

_BETWEEN = r"[ _.:(\[-]+"
_SPREAD = r"s\.?d|s\.?e(?:\.?m)?|std|std?[ _.]?(?:dev|err(?:or)?)|standard.(?:deviation|error)"
_STATISTIC = (
    rf"{_SPREAD}|err(?:or)?|var(?:iance)?|cv|ci(?:95)?(?:.?(?:low|high|lower|upper))?|lower|upper"
    r"|[pq].?val(?:ue)?|padj|fdr"
)
_OF_GENE = re.compile(rf"(?i)(.+?){_BETWEEN}(?:{_STATISTIC})\W*|(?:{_SPREAD}){_BETWEEN}(.+?)\W*")
_MEAN = re.compile(rf"(?i)(?:^|{_BETWEEN})(?:mean|avg|average|median)(?:\W*$|{_BETWEEN})")
# The fly has genes called sd, se, ph and temp, so those count only as a table would spell them.
_ANNOTATION = re.compile(
    r"(?:SD|SEM|pH|Temp|OD|RIN|(?i:temp(?:erature)?[ _.]?°?c|temperature|od[ _.]?\d{3}(?: ?nm)?"
    r"|optical.density|absorbance|humidity|dose|conc|concentration|dilution|viability|biomass|age"
    r"|growth.?rate|cell.?(?:count|number|density)|n.?cells|lib(?:rary)?.?size|size.?factor"
    r"|(?:total.?|mapped.?)?reads|depth|passage|lane|std?.?dev|stderr|total|mean|average))"
    r"(?:[ _.]*[(\[].*[)\]])?"
)
_UNIT = re.compile(r"[(\[] ?(?:[°º] ?[CF]|%|rpm|[munµμ]M|[munµμ]?g/m?[lL]) ?[)\]]$")


def without_annotations(samples: Samples) -> Samples:
    """Less `lexA_sd` beside `lexA`, `Temperature` and the like, with a warning."""
    genes = samples.genes
    if not (names := annotations_among(genes)):
        return samples
    warn(
        f"{samples.sheet.source}: left out as annotations: {listed(names)}. Name a treatment with "
        'inputs=. To keep them as genes, give columns={"ignore": []}.'
    )
    kept = np.flatnonzero(~pd.Index(genes).isin(names)).tolist()
    sheet = samples.sheet.without("annotations", names)
    return Samples([genes[j] for j in kept], samples.values[:, kept], sheet)


def annotations_among(names: Sequence[str]) -> list[str]:
    """Those that do not seem to be genes, unless none does."""
    found = set(filter(_ANNOTATION.fullmatch, names))
    if 2 * len(with_unit := list(filter(_UNIT.search, names))) < len(names):
        found.update(with_unit)
    compound = filter(re.compile(_BETWEEN).search, names)
    if matches := list(filter(None, map(_OF_GENE.fullmatch, compound))):
        genes = {_MEAN.sub("", name).casefold() for name in names}
        found.update(match[0] for match in matches if (match[1] or match[2]).casefold() in genes)
    return [name for name in names if name in found] if len(found) < len(names) else []
