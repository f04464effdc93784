"""Tables that name a gene in each row, beside a column for each sample or a single value."""

import re
from pathlib import PurePath

import numpy as np
import pandas as pd

from grnopt._base.arrays import Ints
from grnopt._base.errors import GrnoptError
from grnopt.io.tables.cells import in_threads
from grnopt.io.tables.names import check_gene_count, check_genes, heading, twins
from grnopt.io.tables.numbers import is_missing, number
from grnopt.io.tables.table import Table

from .header import Headed
from .labels import GENE, MAYBE_SERIES, SERIES, is_measured, is_text, role_of
from .samples import About, Roles, Samples, Sheet
from .times import ascends, is_time, time_heading

MAX_VALUES = 200_000_000

_ANNOTATION = re.compile(r"chr|chrom|chromosome|start|end|stop|strand|width|gc|gweight|\w*length")
_CORNERS = GENE | SERIES | {"protein", "target", "index", "unnamed0", "identifier"}
# The rows in which HTSeq and STAR count the reads that belong to no gene.
_NO_GENE = re.compile(r"__[a-zQ_]+|N_(?:unmapped|multimapping|noFeature|ambiguous)")


def read_gene_rows(table: Headed, roles: Roles, used: list[int]) -> Samples:
    """The samples of such a table. Columns of times or labels let a gene have several rows."""
    side = (roles.get("gene") or [j for j in used[:3] if table.headings[j] in GENE] or used)[0]
    if not (side or roles.get("gene") or roles.get("value")) and _lacks_header(table):
        file, width = PurePath(table.body.source).name.partition(".")[0], len(table.header)
        titles = [file] if width == 2 else [f"column {j + 2}" for j in range(width - 1)]
        table = Headed(["gene", *titles], table.whole, table.whole)
    header, headings = table.header, table.headings
    keys = {j: role for role, found in roles.items() for j in found if j in used and j != side}
    keys = {j: role for j, role in keys.items() if role != "value"}
    if "series" not in roles:
        labels = [j for j in used if j != side and headings[j] in SERIES | MAYBE_SERIES]
        if labels and (roles.get("value") or pd.Index(table.body.column(side)).has_duplicates):
            keys = dict.fromkeys(labels, "") | keys
    free = [j for j in used if j != side and j not in keys]
    columns = roles.get("value") or [j for j in free if not _is_annotation(table, j)]
    if not columns:
        raise GrnoptError(f"{table.body.source} holds no numbers. Give each sample a column.")
    unused = [j for j in free if j not in columns]
    across, body, names, others = About(), table.body, list[str](), list[str]()
    if not roles.get("value"):
        names = body.column(side)
        check_gene_count(len(names), body.source)
        across, rows = _rows_about_samples(table, roles, names, side, columns)
        others = list(filter(_NO_GENE.fullmatch, names))
        if dropped := {*rows, *map(names.index, others)}:
            kept = [i for i in range(len(names)) if i not in dropped]
            body, names = body.take(kept), [names[i] for i in kept]
    if keys:
        genes, gene_of, down, group_of = _groups(table, body, side, keys, unused)
    else:
        genes, down = names, About()
        gene_of, group_of = np.arange(len(body)), np.zeros(len(body), np.int64)
    check_genes(genes, body.source, lambda g: f"row {body.places[(gene_of == g).argmax()]}")
    count, width = int(group_of.max()) + 1, len(columns)
    if keys and count * width * len(genes) > MAX_VALUES:
        raise GrnoptError(
            f"{body.source} makes {count * width:,} samples of {len(genes):,} genes, over the "
            f"limit of {MAX_VALUES:,} values. Give the genes of one sample the same time."
        )

    def whose(i: int, k: int) -> str:
        return f"gene {genes[gene_of[i]]}" + f", column {columns[k] + 1}" * (width > 1)

    values = np.full((count, len(genes), width), np.nan)
    values[group_of, gene_of] = body.numbers(columns, whose)
    about = {
        role: [(label, np.repeat(cells, width).tolist()) for label, cells in down.get(role, ())]
        + [(label, cells * count) for label, cells in across.get(role, ())]
        for role in down | across
    }
    places = pd.Index(np.tile(columns, count) + 1, name="column")
    if roles.get("value"):
        places = body.index[_firsts(group_of)]
    sheet = Sheet.of(body, about, places).without("rows", others)
    sheet = sheet.without("columns", [header[j] for j in (*unused, *roles.get("ignore", ()))])
    return Samples(genes, values.transpose(0, 2, 1).reshape(-1, len(genes)), sheet)


def _lacks_header(table: Headed) -> bool:
    """Whether the first row is a gene like the others: a name that is no heading, and numbers."""
    corner, *titles = table.header
    if not corner or heading(corner) in _CORNERS or time_heading(corner, short=True):
        return False
    if any(map(time_heading, table.body.take(slice(5)).column(0))):
        return False
    if not all(is_missing(title) or number(title) is not None for title in titles):
        return False
    alike = "0" in _shape(corner) or _shape(corner) in map(_shape, table.some[0])
    odd = titles[0] != "0" and any((number(title) or 0) % 0.25 for title in titles)
    return alike or odd or not ascends(titles)


def _shape(name: str) -> str:
    """`Abx12` and `Cul3` are both `Aa0`."""
    return re.sub("[a-z]+", "a", re.sub(r"\d+", "0", re.sub("[A-Z]+", "A", name)))


def _is_annotation(table: Headed, j: int) -> bool:
    if _ANNOTATION.fullmatch(table.headings[j]) or table.headings[j] in GENE:
        return True
    return is_text(table.some[j]) and not is_time(table.header[j]) and is_text(table.body.column(j))


def _rows_about_samples(
    table: Headed, roles: Roles, names: list[str], side: int, columns: list[int]
) -> tuple[About, list[int]]:
    """What the header and the first rows say of each sample, and which rows those are."""
    body, width, corner = table.body, len(table.header), table.header[side]
    titles = [table.header[j] for j in columns]

    def row(i: int) -> list[str]:
        return list(body.take([i]).grid(columns)[0])

    rows = {j - width: role for role, found in roles.items() for j in found if j >= width}
    # Numbers in the header may as well label the series, if a row below is called time.
    repeated = len(set(titles)) < len(titles)
    plain = heading(corner) in GENE or time_heading(corner) or not repeated
    timed = plain and all(map(is_time, titles)) and heading(corner) not in SERIES
    for i, name in enumerate(names[:5]):
        unnamed = not name or heading(name) in GENE
        if unnamed and not any(row(i)):
            rows[i] = "ignore"  # pandas names the index in a row of its own
        elif "time" in rows.values() or not (
            time_heading(name) or (unnamed and (repeated or heading(corner) not in GENE))
        ):
            continue
        elif not timed and all(map(is_time, row(i))):
            rows[i] = "time"
        elif not corner and name and titles[:2] in (["0", "1"], ["1", "2"]):
            raise GrnoptError(
                f"{body.where(i)}: {name!r} may hold the times or be a gene. "
                f"Say which: time={name!r}, or give the times with times=."
            )
    times = next((row(i) for i, role in rows.items() if role == "time"), titles)
    for i, name in enumerate(names[:5] if "series" not in roles else ()):
        known = heading(name) in SERIES | MAYBE_SERIES
        if i not in rows and (known if is_text(row(i)) else len(set(times)) < len(times)):
            rows[i] = role_of(name, row(i), times, body.source)
    rows = {i: role for i, role in sorted(rows.items()) if role != "gene"}
    labels = heading(corner) in SERIES or repeated
    about: About = {"series" if labels and times is not titles else "sample": [(corner, titles)]}
    for i, role in rows.items():
        about.setdefault(role, []).append((names[i], row(i)))
    about.pop("ignore", None)
    return about, list(rows)


def _groups(
    table: Headed, body: Table, side: int, keys: dict[int, str], unused: list[int]
) -> tuple[list[str], Ints, About, Ints]:
    """The genes and each row's gene; what the keys say of each group, and each row's group."""
    (gene_of, genes), (group_of, _), *more = in_threads(body.coded, [side, *keys])
    for codes, _ in more:
        group_of = pd.factorize(group_of * np.int64(len(body)) + codes)[0]
    for one, other in twins(genes):
        first, second = (gene_of == genes.index(name) for name in (one, other))
        if not np.isin(group_of[first], group_of[second]).any():
            raise GrnoptError(
                f"{body.where(int(second.argmax()))}: {other!r} may be the gene {one!r}, as no "
                "sample has both. Spell them alike, or rename one."
            )
    if (size := (int(group_of.max()) + 1) * len(genes)) <= MAX_VALUES:
        cell_of, filled = group_of * len(genes) + gene_of, np.zeros(size, bool)
        filled[cell_of] = True
        if np.count_nonzero(filled) < len(body):
            group_of = _with_repeats(table, body, pd.Series(cell_of), group_of, unused)
    firsts, about = body.take(_firsts(group_of)), About()
    cells = {j: firsts.column(j) for j in keys}
    times = next((cells[j] for j, role in keys.items() if role == "time"), [""] * len(firsts))
    for j, role in sorted(keys.items()):
        role = role or role_of(table.header[j], cells[j], times, body.source)
        about.setdefault(role, []).append((table.header[j], cells[j]))
    return genes, gene_of, about, group_of


def _with_repeats(
    table: Headed, body: Table, cell_of: pd.Series, group_of: Ints, unused: list[int]
) -> Ints:
    """Groups in which a gene's second value at a time belongs to a second sample."""
    repeats = cell_of.groupby(cell_of)
    counts, turn = repeats.transform("size"), repeats.cumcount().to_numpy()
    uneven = (counts != counts.groupby(group_of).transform("min")).to_numpy() & (turn > 0)
    labels = [j for j in unused if not is_measured(table.some[j])]
    telling = [
        j for j in labels if not body.frame([j]).assign(cell=cell_of.array).duplicated().any()
    ]
    if uneven.any() or telling:
        i = int((uneven if uneven.any() else turn > 0).argmax())
        column = repr(table.header[telling[0]]) if telling else ""
        raise GrnoptError(
            f"{body.where(i)}: the gene already has a value at this time, in row "
            f"{body.places[(cell_of == cell_of[i]).argmax()]}. Delete one, or name the column that "
            f"tells them apart with series={column}."
        )
    return pd.factorize(group_of * np.int64(len(body)) + turn)[0]


def _firsts(codes: Ints) -> Ints:
    """The first row of each code, where they are numbered in the order of first appearance."""
    highest = np.maximum.accumulate(codes)
    return highest.searchsorted(np.arange(highest[-1] + 1, dtype=codes.dtype))
