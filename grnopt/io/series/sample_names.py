"""Times and series from names such as `wt_10min_r1`, where the names allow only one reading."""

import re
from collections import Counter, defaultdict
from collections.abc import Sequence
from itertools import chain

from grnopt.io.tables.names import twins

from .annotations import STATISTIC
from .times import PREFIX, UNIT, is_time

_AMOUNT = r"\d+(?:[.,]\d+)?"
# A lookahead, since readings may overlap: `rep_1_day_2` holds both `1_day` and `day_2`.
_TIME = re.compile(
    rf"(?<![^\W_])(?=((?:{PREFIX})[ _=]?-?{_AMOUNT}(?:{UNIT})?"
    rf"|(?:(?<![^_ ])-)?{_AMOUNT}(?: |_(?=[a-z]{{2}}))?(?:{UNIT}))(?![^\W_]))",
    re.IGNORECASE,
)
_NO_SAMPLE = re.compile(rf"{STATISTIC}|conf|ci", re.IGNORECASE)
_MEASURE = re.compile(
    r"(?:read)?counts?|reads|[tc]pm|[fr]pkm|normali[sz]ed|vst|rlog|log(?:2|10)|(?:log2?|l)?fc"
    r"|(?:log2?)?(?:fold(?:change)?|ratio)|z?score|mean|avg|average|median|sum"
)
_REPLICATE = re.compile(r"(?:^|_)(?:r|rep|replicate)_?\d+$", re.IGNORECASE)


def plain_name(name: str) -> str:
    """Without the folder and ending of an alignment file, as featureCounts heads its columns."""
    return re.sub(r"(?i)^(?:.*[/\\])?(.+?)(?:[._]?(?:sorted|aligned).*)?\.[bs]am$", r"\1", name)


def split_names(names: Sequence[str]) -> tuple[list[str], list[str], str]:
    """Each sample's time (? if unsure) and series, and what speaks against this reading."""
    if all(map(is_time, names)):
        parts = [("", name, "") for name in names]
    else:
        parts = [_split(plain_name(name)) for name in names]
    times = [time for _, time, _ in parts]
    if "?" in times:
        return times, [], f"{names[times.index('?')]!r} does not hold exactly one time"
    if odd := numbered_by_dots(times):
        return ["?"] * len(names), [], f"the end of {odd!r} may be a decimal or a replicate"
    before = [re.search(r"(?<![^\W_])\d+\W?_?$", start) for start, _, _ in parts]
    leads = {match[0][:-1] if match else "" for match in before}
    fractions = all(re.match(r"(0|5|25|50|75)\D", time) for time in times)
    dotted = any(start.endswith(".") and "." in time for start, time, _ in parts)
    if dotted or (any(before) and (fractions or leads & {"", "0"})):
        times = ["?" if lead or dotted else time for lead, time in zip(before, times, strict=True)]
        return times, [], f"in {names[times.index('?')]!r}, a number may be part of the time"
    ends = {end[1:] for _, _, end in parts} - {"", "0"}
    if ends and ends <= {"5", "25", "75"}:
        return ["?"] * len(names), [], f"a last {min(ends)} may be a decimal or a replicate"
    words = [re.findall(r"[^_ .-]+", f"{start} {end}") for start, _, end in parts]
    for k in [] if any(before) else (0, 1, -1, -2, -3):
        column = [row[k] for row in words if -len(row) <= k < len(row)]
        if len(set(column)) == len(names) and all(word[-1:].isdigit() for word in column):
            stems = [word.rstrip("0123456789") for word in column]
            for row, stem in zip(words, stems, strict=True):  # the 12 of S12 says nothing
                row[k] = stem if len(set(stems)) > 1 else ""
    labels = ["_".join(filter(None, row)) for row in words]
    if not any(labels) and all(map(is_time, names)):
        return times, [], ""
    if len(set(zip(labels, times, strict=True))) < len(names):
        return times, [], "the names do not tell apart the samples of one time"
    for word in filter(_NO_SAMPLE.fullmatch, chain(*words)):
        return times, [], f"{word!r} may mark a spread or a test, for the role ignore in columns="
    kinds = {tuple(filter(_MEASURE.fullmatch, map(str.casefold, row))) for row in words}
    if len(kinds) > 1:
        return times, [], f"{max(kinds)[0]!r} may mark a second measure, for the role ignore"
    for one, other in twins(labels):
        return times, [], f"{other!r} may be the same as {one!r}"
    sizes = Counter(_REPLICATE.sub("", label) for label in labels)
    for name, label in zip(names, labels, strict=True):
        if sizes[_REPLICATE.sub("", label)] == 1 < len(names):
            return times, [], f"{name!r} would be a series of its own"
    return times, [label or "0" for label in labels] if len(set(labels)) > 1 else [], ""


def _split(name: str) -> tuple[str, str, str]:
    """What comes before the time, the time, and what follows."""
    found = list(_TIME.finditer(name))
    if len({match.end(1) for match in found}) != 1:
        return "", "?", ""
    return name[: found[0].start()], found[0][1], name[found[0].end(1) :]


def numbered_by_dots(times: Sequence[str], *, mostly: bool = False) -> str | None:
    """One of the times, if they go like 2.1, 2.2, 4.1, 4.2, or as pandas has it: 2, 2.1, 4, 4.1.

    With `mostly`, at least two whole numbers, and half of all, must have several such ends.
    """
    ends: dict[str, set[str]] = defaultdict(set)
    for time in times:
        whole, _, end = time.replace(",", ".").partition(".")
        ends[whole].add(end.strip("0") if mostly else end)
    counted = all({"", *"12345678"[: len(found - {""})]} >= found for found in ends.values())
    several = sum(len(found) > 1 for found in ends.values()) >= max(2, len(ends) / 2)
    some_lost = several and {"1"} <= set(chain(*ends.values())) <= {"", *"1234"}
    dotted = [time for time in times if re.search(r"(?<!^0)(?<=.)[.,](?!0+$)", time)]
    likely = some_lost or (counted and (several if mostly else len(ends) > 1))
    return dotted[0] if likely and dotted else None
