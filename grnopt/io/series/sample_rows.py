"""Tables with a row per sample and a column per gene."""

from collections import Counter

from grnopt._base.errors import GrnoptError, listed
from grnopt.io.tables.names import check_genes

from .header import Headed
from .labels import MAYBE_SERIES, REMARKS, SAMPLE, SERIES, is_text, role_of
from .options import Options
from .samples import Roles, Samples, Sheet
from .times import ascends, is_time


def read_sample_rows(table: Headed, roles: Roles, used: list[int], options: Options) -> Samples:
    """The samples of such a table."""
    body, header, headings, first = table.body, table.header, table.headings, used[0]
    side = body.column(first)
    if not roles["time"] and not roles.get("sample"):
        if not header[first] or headings[first] in SAMPLE or is_text(side) or options.sheet:
            plain = all(map(is_time, side)) and ascends(side) and not options.sheet
            roles["time" if plain and headings[first] not in SAMPLE else "sample"] = [first]
        elif options.times is None:
            raise GrnoptError(
                f"{body.source} has no time column among {listed(filter(None, header))}. Name it "
                'with time=, or supply times=; if the rows are genes, add layout="genes-in-rows".'
            )
    elif not header[first] and is_text(side):
        roles.setdefault("sample", [first])
    taken = {j for found in roles.values() for j in found}
    free = [j for j in used if j not in taken]
    times = body.column(roles["time"][0]) if roles["time"] else list(map(str, range(len(body))))
    words = SERIES | MAYBE_SERIES | REMARKS
    known = {headings[j]: j for j in reversed(used) if headings[j] in words}.values()
    text = [j for j in free if is_text(table.some[j])]
    # What stands before the time is no gene, unless all genes do.
    time = min(roles["time"], default=-1)
    later = any(j > time for j in set(free) - {*known, *text})
    before = [j for j in free if later and j < time]
    # A column that numbers the series has as many values as the most frequent time has samples.
    most = max(Counter(times).values())
    counts = {j: set(table.some[j]) for j in free[:50] + free[-2:] if most > 1}
    whole = [j for j, cells in counts.items() if len(cells) <= most and cells - {"0", "1"}]
    whole = [j for j in whole if "".join(counts[j]).isdecimal()]
    suspects = {*known, *text, *before, *whole} - taken
    if "series" in roles:
        suspects = {j for j in text if headings[j] in REMARKS | SAMPLE}
    for j in sorted(suspects):
        label = header[j] if j in known or headings[j] not in words else f"{header[j]} again"
        role = role_of(label, body.column(j), times, body.source, j in before)
        roles.setdefault(role, []).append(j)
    roles.pop("gene", None)
    taken = {j for found in roles.values() for j in found}
    measured = [j for j in free if j not in taken]
    genes = [header[j] for j in measured]
    check_genes(genes, table.whole.where(0), lambda k: f"column {measured[k] + 1}")
    ignored = [header[j] for j in roles.pop("ignore", ())]
    about = {role: [(header[j], body.column(j)) for j in found] for role, found in roles.items()}
    sheet = Sheet.of(body, about, body.index).without("columns", ignored)
    return Samples(genes, body.numbers(measured, lambda _, k: f"gene {genes[k]}"), sheet)
