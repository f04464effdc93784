"""Which samples of a sheet make one series, what it is called, and the order of the series."""

import json
import re

import numpy as np
import pandas as pd

from grnopt._base.arrays import Ints
from grnopt._base.errors import GrnoptError

from .samples import DOSE, Samples, Sheet, distinct, whole_numbers


def into_series(samples: Samples) -> Samples:
    """The samples with their series named, in an order that owes nothing to the order of rows.

    That is the order of a column `rank`, and then of the names, with the steady states last.
    """
    sheet, cells = samples.sheet, samples.sheet.cells
    series, condition = cells["series"], cells["condition"]
    timed, followed = cells["time"].notna(), series != ""
    sheet.refuse(np.isinf(cells["time"]), "the time is infinite. Leave it empty if it is steady.")
    unlabelled = ~followed & (condition == "")
    if (timed & ~unlabelled).any():
        sheet.refuse(timed & unlabelled, "the sample has no series or condition. Fill it in.")
    sheet.refuse(
        followed & (condition == "") & series.isin(series[condition != ""]),
        "the condition is empty, though other samples of series {series} have one. Fill it in.",
    )
    if (condition[followed].groupby(series[followed]).nunique() > 1).any():  # 1, 2, 3 in each
        series = series.mask(followed & (condition != ""), condition + "_" + series)
    series = series.mask(unlabelled & ~timed, cells["sample"].replace("", "steady"))
    origin = pd.DataFrame({"followed": followed, "series": series, "condition": condition})
    course = origin.groupby(list(origin), sort=False).ngroup().to_numpy()
    check_repeats(sheet.assign(series=series), followed & timed, course)
    detail = _details(sheet, course)

    names = (series.where(series != "", condition) + detail).str.lstrip(", ").replace("", "1")
    keys = pd.DataFrame({"rank": cells["rank"], "name": names, "course": course})
    group = keys.groupby(["course", "name"], sort=False).ngroup().to_numpy()
    keys.insert(1, "steady", ~timed.groupby(group).transform("any").to_numpy())
    keys = keys.assign(course=followed, group=group, sample=cells["sample"]).reset_index(drop=True)
    keys["name"] = list(map(natural, names))
    order = keys.sort_values(["rank", "steady", "name", "course", "group", "sample"]).index
    codes, _ = pd.factorize(group[order])
    firsts = order[np.unique(codes, return_index=True)[1]]
    named = sheet.assign(
        series=np.array(whole_numbers(distinct(names.iloc[firsts])), object)[
            codes[order.argsort()]
        ],
        condition=condition.where(followed, ""),
    )
    return Samples(samples.genes, samples.values, named).take(order)


def check_repeats(sheet: Sheet, among: object, course: object, cure: str = "") -> None:
    """Refuse a series that has two samples at one time."""
    keys = pd.DataFrame({"course": course, "time": sheet.cells["time"].to_numpy()})
    for i in np.flatnonzero(keys.duplicated().to_numpy() & np.asarray(among))[:1].tolist():
        first = int((keys == keys.iloc[i]).all(axis=1).argmax())
        within = "" if "numbered" in sheet.cells else f" in series {sheet.cells['series'].iloc[i]}"
        raise GrnoptError(
            f"{sheet.source}: time {keys['time'][i]:g} is repeated{within}, "
            f"in {sheet.place(first)} and {sheet.place(i)}. "
            f"Correct it; if they are replicates, {cure or 'give a condition and no series'}."
        )


def _details(sheet: Sheet, course: Ints) -> pd.Series:
    """What tells apart the samples of one condition that were not treated alike."""
    cells = sheet.cells.assign(course=course).reset_index(drop=True)
    followed, timed = cells["series"] != "", cells["time"].notna()
    cure = "Correct it, or give these samples a series of their own."
    clamps = cells.groupby("course")["clamps"]
    sheet.refuse(
        followed & (cells["clamps"] != clamps.transform("first")),
        f"series {{series}} has other genes knocked out or over-expressed above. {cure}",
    )
    detail = cells["clamps"].map(_in_words).where(clamps.transform("nunique") > 1, "")
    for column in cells.filter(regex=f"^{DOSE}").columns:
        doses = cells.groupby(["course", "clamps", "time"], dropna=False)[column]
        other = cells[column] != doses.transform("first")
        sheet.refuse(followed & other, f"series {{series}} has another dose at this time. {cure}")
        # Steady states at several doses are no reason to cut up the course beside them.
        split = (other & timed).groupby([cells["course"], cells["clamps"]]).transform("any")
        words = f", {column.removeprefix(DOSE)}=" + cells[column].map("{:.12g}".format)
        detail += words.where(split | (doses.transform("nunique") > 1), "")
    return detail.set_axis(sheet.cells.index)


def _in_words(clamps: str) -> str:
    held = json.loads(clamps).items()
    words = (f", {gene} {'overexpressed' if on else 'knockout'}" for gene, on in held)
    return "".join(words) or ", wild type"


def natural(name: str) -> str:
    """A key by which `s2` comes before `s10`."""
    return re.sub(r"\d+", lambda digits: digits[0].zfill(20), name.casefold()) + " " + name
