"""The samples of several files as one table."""

from collections import Counter
from dataclasses import replace
from pathlib import PurePath

import numpy as np
import pandas as pd

from grnopt._base.errors import GrnoptError, listed, warn
from grnopt.io.tables.names import check_gene_count, twins

from .samples import Samples, Sheet
from .times import SECONDS


def merged(parts: list[Samples]) -> Samples:
    """Aligned by gene name, in the smallest unit of time, and with each file's series its own."""
    genes, sheets = _all_genes(parts), [part.sheet for part in parts]
    frames = [pd.DataFrame(part.values, columns=list(part.genes)) for part in parts]
    values = np.vstack([frame.reindex(columns=genes).to_numpy() for frame in frames])
    unit = min(
        {sheet.unit for sheet in sheets} & SECONDS.keys(), key=SECONDS.__getitem__, default=""
    )
    cells = pd.concat([sheet.cells for sheet in sheets])
    if "series" in cells:
        file_of = np.repeat(np.arange(len(sheets)), [len(sheet.cells) for sheet in sheets])
        scales = [SECONDS[s.unit] / SECONDS[unit] if s.unit in SECONDS else 1 for s in sheets]
        codes, own = pd.factorize(pd.Series(zip(file_of, cells["series"], strict=True)))
        # The files' own labels, with the file's name if they clash; else 1, 2, ...
        choices = [[n for _, n in own], [f"{PurePath(sheets[k].source).stem}_{n}" for k, n in own]]
        if all("numbered" in sheet.cells for sheet in sheets):
            choices = []
        names = next(
            (c for c in choices if len(set(map(str, c))) == len(c)), range(1, len(own) + 1)
        )
        times = cells["time"] * np.array(scales)[file_of]
        cells = cells.assign(time=times, series=np.array(names, object)[codes])
    left_out = tuple(dict.fromkeys(note for sheet in sheets for note in sheet.left_out))
    sheet = Sheet(listed((sheet.source for sheet in sheets), 3), cells, unit=unit)
    return Samples(genes, values, replace(sheet, left_out=left_out))


def _all_genes(parts: list[Samples]) -> list[str]:
    counts = Counter(gene for part in parts for gene in part.genes)
    check_gene_count(len(counts), "The list of files")
    for one, other in twins(counts):
        if not any(one in part.genes and other in part.genes for part in parts):
            source = next(part.sheet.source for part in parts if other in part.genes)
            raise GrnoptError(
                f"{source}: {other!r} may be the gene {one!r} of another file. "
                "Spell them alike, or rename one."
            )
    for part in parts:
        if all(counts[gene] == 1 for gene in part.genes):
            raise GrnoptError(
                f"{part.sheet.source} shares no gene with the other files: it has "
                f"{listed(part.genes)}. Name the genes alike in every file."
            )
    if partial := [gene for gene, count in counts.items() if count < len(parts)]:
        warn(f"Some genes are not in every file, and count as missing there: {listed(partial)}.")
    return list(counts)
