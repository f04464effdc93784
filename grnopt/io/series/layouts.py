"""Telling a table's layout: a row per sample, a row per gene, or a row per value."""

import re

from grnopt._base.errors import GrnoptError, listed, warn
from grnopt.io.tables.names import check_gene_count, heading
from grnopt.io.tables.numbers import number
from grnopt.io.tables.table import Table

from .annotations import SPREAD, TOTAL, without_annotations
from .counted import read_counted
from .gene_rows import read_gene_rows
from .geo import split_geo
from .header import Headed, find_header, has_header_rows
from .identify import identified
from .labels import GENE, MAYBE_SERIES, REMARKS, SAMPLE, SERIES, is_measured, is_text
from .midas import read_midas
from .options import Options
from .sample_rows import read_sample_rows
from .samples import Roles, Samples
from .times import ascends, mostly_times, time_heading

_NAMES = GENE | SAMPLE
_VAGUE = ("id", "name")  # of a gene or of a sample
_VALUE = re.compile(r"values?|expression|expr|level|counts?|tpm|fpkm|cpm")
_INDEX = re.compile(r"|(?:unnamed|level)\d+|index|x|row|n|no|nr")


def read_samples(table: Table, options: Options) -> Samples:
    """What the table holds."""
    table, hints = split_geo(_without_total(table))
    headed = find_header(table)
    if any(label[:3].upper() == "DV:" for label in headed.header):
        return read_midas(headed)
    if all(number(label) is not None for label in headed.header) and not options.layout:
        if counted := read_counted(table):
            return identified(counted, options, hints)
        raise GrnoptError(
            f"{table.source} has no header: row {headed.whole.places[0]} holds only numbers. Add "
            'one that names time and genes, or give layout="genes-in-rows" and times=.'
        )
    roles, used = _sort_columns(headed, options)
    if options.layout in (None, "long") and (long := _long_columns(headed, roles, used)):
        samples = read_gene_rows(headed, roles | long, used)
    elif options.layout == "long":
        raise GrnoptError(f"{table.source} is not in long form. Name gene and value with columns=.")
    elif options.layout == "genes-in-rows" or (
        not options.layout and _genes_in_rows(headed, roles, used, options)
    ):
        samples = read_gene_rows(headed, roles, used)
    else:
        samples = read_sample_rows(headed, roles, used, options)
    if options.columns.get("ignore") != []:
        samples = without_annotations(samples)
    return identified(samples, options, hints)


def _without_total(table: Table) -> Table:
    """Less the last rows, if the first of them is a total or a mean and any others are spreads."""
    end = table.take(slice(max(1, len(table) - 5), None))
    names = list(map(heading, end.column(0)))
    for i in range(1, len(end)):
        summaries = all(re.fullmatch(f"{TOTAL}|{SPREAD}", name) for name in names[i:])
        if summaries and re.fullmatch(TOTAL, names[i]) and names.count(names[i]) == 1:
            rows = listed(map(repr, end.column(0)[i:]))
            warn(f"{end.where(i)}: {rows} is taken for a summary of the rows above, and left out.")
            return table.take(slice(i - len(end)))
    return table


def _sort_columns(table: Headed, options: Options) -> tuple[Roles, list[int]]:
    """The columns with a role, and all that are neither empty, ignored nor a saved index.

    Places past the header's end stand for the first rows, where these are named instead.
    """
    header, headings, source = table.header, table.headings, table.body.source
    check_gene_count(max(1, len(header) - 2), source)
    named = [label and not label.startswith("Unnamed: ") for label in header]  # by pandas
    used = [
        j for j in range(len(header)) if named[j] or any(table.some[j]) or any(table.body.column(j))
    ]
    roles = options.find([*header, *table.body.take(slice(20)).column(used[0])], source)
    if len(used := [j for j in used if j not in roles.get("ignore", ())]) < 2:
        raise GrnoptError(f"{source} has one column only. It needs times and genes.")
    if "time" not in roles:
        sure = [j for j in used if "time" in headings[j] and time_heading(header[j])]
        labels = SERIES | MAYBE_SERIES | GENE | {""}
        first = [j for j in used[:6] if headings[j] not in labels and j not in sure[1:]][:1]
        maybe = [j for j in first if j not in sure and time_heading(header[j], short=True)]
        if (options.times or options.sheet) and maybe and not ascends(table.some[maybe[0]]):
            maybe = []
        # After the time column, a second one plainly called `time` is a gene.
        roles["time"] = [*maybe, *sure[:1], *(j for j in sure[1:] if headings[j] != "time")]
    if len(roles["time"]) > 1:
        raise GrnoptError(
            f"{source}: either {header[roles['time'][0]]!r} or {header[roles['time'][1]]!r} may be "
            "the time. Name the one with time=; the other is then read as a gene."
        )
    if not roles["time"] and not is_text(table.some[used[0]]):  # the genes may stand last
        genes = [j for j in used if headings[j] in GENE and is_text(table.some[j])]
        roles.setdefault("gene", genes[:1])
    # An index stands before the times or names; further on, only the headings of pandas mark one.
    start = min((j for j in used if j in roles["time"] or headings[j] in _NAMES), default=0)
    indices = [j for j in used if j < start and _INDEX.fullmatch(headings[j])]
    indices += [j for j in used[2:] if headings[j] in ("index", "unnamed0")]
    return roles, [j for j in used if j not in indices or not "".join(table.some[j]).isdecimal()]


def _long_columns(table: Headed, roles: Roles, used: list[int]) -> Roles:
    """The columns of the gene and of the value, if the table is in long form."""
    headings, taken = table.headings, [j for found in roles.values() for j in found]
    genes = roles.get("gene") or [j for j in used if headings[j] in GENE][:1]
    labels = SERIES | MAYBE_SERIES | REMARKS | GENE
    rest = [j for j in used if j not in taken and headings[j] not in labels]
    values = roles.get("value") or [j for j in rest if _VALUE.fullmatch(headings[j])][:1]
    if not genes or not (roles["time"] or "sample" in roles or SAMPLE & set(headings)):
        return {}
    if not roles.get("gene"):
        cells = set(table.body.take(slice(5000)).column(genes[0]))
        counts = "".join(cells).isdecimal() and (
            cells <= {"0", "1"} or len(cells) == len(table.body)
        )
        vague = not values and headings[genes[0]] in _VAGUE
        if counts or vague or is_measured(table.some[genes[0]]):  # a gene called `gene`
            return {}
    return {"gene": genes, "value": values or rest} if values or len(rest) == 1 else {}


def _genes_in_rows(table: Headed, roles: Roles, used: list[int], options: Options) -> bool:
    first, *rest = used
    corner, labels = table.headings[first], [table.header[j] for j in rest]
    if roles.get("gene") or any(j >= len(table.header) for js in roles.values() for j in js):
        return True
    if roles["time"] not in ([], [first]) or roles.get("sample"):
        return False
    side = list(filter(None, table.body.take(slice(200)).column(first)))
    times_down, times_across = mostly_times(side), mostly_times(labels[:200])
    if corner in SAMPLE and not times_across and not options.fit(labels):
        return has_header_rows(table.body)
    if corner in GENE and not is_measured(side) and not (options.sheet and corner in _VAGUE):
        return True
    if options.sheet or (options.times and is_text(side)):
        down, across = options.fit(table.body.column(first)), options.fit(labels)
        if down != across or not down or corner in _NAMES:
            return down + (corner in SAMPLE) <= across
    elif not times_down:  # under a time heading, a cell that is no time must be reported
        return times_across or not roles["time"]
    elif not times_across:  # the rows may be identifiers, such as Entrez's
        return not corner and not ascends(side) and "".join(side).isdecimal()
    else:  # numbers both ways, so one of the two axes holds identifiers
        down, across = _is_axis(side), _is_axis(labels[:200])
        if roles["time"] and down >= across:
            return False
        if (not corner and down != across) or (across >= 2 and not down):
            return across > down
    raise GrnoptError(
        f"The samples of {table.body.source} may be its rows or its columns. "
        'Say which: layout="time-in-rows" or layout="genes-in-rows".'
    )


def _is_axis(cells: list[str]) -> int:
    """How much the cells look like times rather than identifiers, none of which is 0 or 2.5."""
    return 2 * any(not value or value % 1 > 0 for value in map(number, cells)) + ascends(cells)
