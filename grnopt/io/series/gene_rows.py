"""Tables that name a gene in each row, beside a column for each sample or a single value."""

import re
from dataclasses import replace
from functools import partial
from pathlib import PurePath

import numpy as np
import pandas as pd

from grnopt._base.errors import GrnoptError
from grnopt.io.tables.names import check_gene_count, check_genes, heading
from grnopt.io.tables.numbers import is_missing, number
from grnopt.io.tables.table import Table

from .header import Headed
from .labels import GENE, MAYBE_SERIES, REMARKS, SERIES, is_text, role_of
from .long_form import gathered
from .samples import About, Roles, Samples, Sheet
from .times import ascends, is_time, time_heading

_ANNOTATION = re.compile(r"chr|chrom|chromosome|start|end|stop|strand|width|gc|gweight|\w*length")
_CORNERS = GENE | SERIES | {"protein", "target", "index", "unnamed0", "identifier"}
# The rows in which HTSeq and STAR count the reads of no gene, and a PCL file weighs its samples.
_NO_GENE = re.compile(r"__[a-zQ_]+|N_(?:unmapped|multimapping|noFeature|ambiguous)|EWEIGHT")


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
        check_gene_count(len(set(names) if keys else names), body.source)
        across, rows = _rows_about_samples(table, roles, names, side, columns)
        others = list(filter(_NO_GENE.fullmatch, dict.fromkeys(names)))
        if rows or others:
            kept = [i for i, name in enumerate(names) if i not in rows and name not in others]
            body, names = body.take(kept), [names[i] for i in kept]

    def whose(i: int, k: int) -> str:
        (gene,) = body.take([i]).column(side)
        return f"gene {gene}" + f", column {columns[k] + 1}" * (len(columns) > 1)

    if keys:
        read = partial(body.numbers, columns, whose)
        genes, firsts, values = gathered(replace(table, body=body), side, [*keys], unused, read)
    else:
        check_genes(names, body.source, lambda g: f"row {body.places[g]}")
        genes, firsts, values = names, body.take(slice(1)), body.numbers(columns, whose).T
    down, count, width = _about_groups(table, firsts, keys), len(firsts), len(columns)
    about = {
        role: [(label, np.repeat(cells, width).tolist()) for label, cells in down.get(role, ())]
        + [(label, cells * count) for label, cells in across.get(role, ())]
        for role in down | across
    }
    places = pd.Index(np.tile(columns, count) + 1, name="column")
    if roles.get("value"):
        places = firsts.index
    sheet = Sheet.of(body, about, places).without("rows", others)
    sheet = sheet.without("columns", [header[j] for j in (*unused, *roles.get("ignore", ()))])
    return Samples(genes, values, sheet)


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
    if _ANNOTATION.fullmatch(table.headings[j]) or table.headings[j] in GENE | REMARKS:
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
    clock = next((i for i, role in rows.items() if role == "time"), -1)
    times = titles if clock < 0 else row(clock)
    for i, name in enumerate(names[:5] if "series" not in roles else ()):
        known = heading(name) in SERIES | MAYBE_SERIES
        doubtful = known if is_text(row(i)) else len(set(times)) < len(times)
        if i not in rows and (doubtful or (known and i < clock)):
            rows[i] = role_of(name, row(i), times, body.source)
    rows = {i: role for i, role in sorted(rows.items()) if role != "gene"}
    labels = heading(corner) in SERIES or repeated
    about: About = {"series" if labels and clock >= 0 else "sample": [(corner, titles)]}
    for i, role in rows.items():
        about.setdefault(role, []).append((names[i], row(i)))
    about.pop("ignore", None)
    return about, list(rows)


def _about_groups(table: Headed, firsts: Table, keys: dict[int, str]) -> About:
    """What the keys say of each group, in its first row."""
    about, cells = About(), {j: firsts.column(j) for j in keys}
    times = next((cells[j] for j, role in keys.items() if role == "time"), [""] * len(firsts))
    for j, role in sorted(keys.items()):
        role = role or role_of(table.header[j], cells[j], times, firsts.source)
        about.setdefault(role, []).append((table.header[j], cells[j]))
    return about
