"""What each sample is, where no sheet says: from the table's own times, labels and names."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

import numpy as np
import pandas as pd

from grnopt._base.arrays import Bools, Floats, Ints
from grnopt._base.errors import GrnoptError, SheetNeeded, listed
from grnopt._base.files import table_text
from grnopt.io.tables.numbers import Notation

from .courses import check_repeats, into_series
from .options import SHEET_ROLES, Options
from .sample_names import numbered_by_dots, split_names
from .samples import DOSE, Samples, Sheet, whole_numbers
from .sheet import read_doses, understood
from .times import is_time, with_times

_CURE = "describe them in a sample sheet (samples=, or from_samples)"


def identified(samples: Samples, options: Options, hints: Mapping[str, list[str]]) -> Samples:
    """The samples with their times and series. `hints` are further columns for a template."""
    sheet, cells = samples.sheet, samples.sheet.cells
    if options.sheet:
        if "sample" not in cells:
            raise GrnoptError(f"{sheet.source} names no samples. Add a column called sample.")
        return replace(samples, sheet=replace(sheet, cells=cells[["sample"]]))
    names = cells["sample"].tolist() if "sample" in cells else []
    if options.times is not None:
        times = _given(
            options.times, names or cells.get("time", cells.index).tolist(), sheet.source
        )
        given = Sheet("times=", pd.DataFrame(index=pd.RangeIndex(1, len(times) + 1, name="item")))
        given = with_times(replace(given, notation=Notation.of((), "", ".")), pd.Series(times))
        sheet = replace(sheet.assign(time=given.cells["time"].to_numpy()), unit=given.unit)
    elif "time" not in cells:
        sheet.refuse(not names, "the time is missing. Fill it in, or give times=.")
        times, labels, doubt = split_names(list(dict.fromkeys(names)))
        if doubt:
            if names[0] == "column 2":
                doubt = (
                    f"it has no header, unless columns= gives {samples.genes[0]!r} the role gene"
                )
            raise _ask_for_sheet(sheet.source, list(dict.fromkeys(names)), times, doubt, hints)
        codes = pd.factorize(cells["sample"])[0]
        sheet = sheet.assign(time=np.array(times, object)[codes])
        if labels and options.columns.get("series") != []:
            own = cells["series"] + "_" if "series" in cells else ""
            sheet = sheet.assign(series=own + np.array(labels, object)[codes])
    else:
        _check_dots(sheet)
    if all(map(is_time, names)):
        sheet = replace(sheet, cells=sheet.cells.drop(columns="sample", errors="ignore"))
    if any(role in cells for role in SHEET_ROLES):  # the table's own columns are a sheet
        roles = {str(role): [j] for j, role in enumerate(sheet.cells)}
        sheet = understood(sheet, roles, samples.genes).assign(sample=names or "")
        return into_series(replace(samples, sheet=sheet))
    for column in cells.filter(regex=f"^{DOSE}").columns:
        sheet = sheet.assign(**{column: read_doses(sheet, cells[column], column, samples.genes)})
    if "series" in sheet.cells:
        sheet = sheet.assign(series=whole_numbers(sheet.cells["series"].tolist()))
    return in_series(replace(samples, sheet=with_times(sheet, sheet.cells["time"])))


def _check_dots(sheet: Sheet) -> None:
    """Refuse times that may go time.replicate, unless decimal= has said that they do not."""
    times = list(map(str, sheet.cells["time"]))
    odd = numbered_by_dots(times, mostly=not times[0][:1].isalpha())
    sheet.refuse(
        [time == odd and not sheet.notation.stated for time in times],
        "the end of {time!r} may be a decimal or a replicate. If it is a decimal, name its mark "
        f"with decimal=. If not, give times=, or {_CURE}.",
    )


def _given(times: Sequence[str] | Mapping[str, str], names: list[str], source: str) -> list[str]:
    """The given times of these samples: matched by name if they have names, else in order."""
    if isinstance(times, Mapping):
        if unknown := [name for name in names if str(name) not in times]:
            raise GrnoptError(
                f"times= has no time for these samples of {source}: {listed(unknown)}. "
                "Add them, or give a list with a time for each sample in order."
            )
        return [times[str(name)] for name in names]
    if len(times) != len(names):
        raise GrnoptError(
            f"times= has {len(times)} times, but {source} has {len(names)} samples. "
            "Give one for each."
        )
    return list(times)


def _ask_for_sheet(
    source: str, names: list[str], times: list[str], doubt: str, hints: Mapping[str, list[str]]
) -> SheetNeeded:
    template = table_text(pd.DataFrame({"sample": names, "time": times, "condition": "", **hints}))
    error = SheetNeeded(
        f"The sample names of {source} give no sure times: {doubt}. Supply the {len(names)} times "
        f"with times=, or a sample sheet with samples=. `grnopt sheet {source}` prints one to "
        f"fill in.\n\n{''.join(template.splitlines(keepends=True)[:25])}"
    )
    error.template = template
    return error


def in_series(samples: Samples) -> Samples:
    """Less the empty rows without a time. Without labels, the times tell the series apart."""
    lost = ~np.isfinite(samples.sheet.cells["time"].to_numpy())
    if lost.any():
        fault = f"the time is missing or infinite. Fill it in; for steady states, {_CURE}."
        samples.sheet.refuse(lost & ~np.isnan(samples.values).all(axis=1), fault)
        samples = samples.take(~lost)
    sheet, times = samples.sheet, samples.sheet.cells["time"].to_numpy()
    if "series" in sheet.cells:
        sheet.refuse(sheet.cells["series"].isna(), "the series has no label. Fill it in.")
    else:
        rows = sheet.cells.index
        after_blank = np.diff(rows, prepend=0) > 1 if rows.name == "row" else times < -np.inf
        sheet = sheet.assign(series=_by_times(times, after_blank) + 1, numbered=True)
        runs = np.diff(np.flatnonzero(np.diff(times, prepend=np.inf, append=np.inf)))
        # One time that comes twice is as likely a slip as a replicate.
        if len(runs) == len(set(times)) and (runs > 1).sum() >= max(2, len(runs) / 2):
            return replace(samples, sheet=sheet)
    check_repeats(sheet, True, sheet.cells["series"].to_numpy(), _CURE)
    return replace(samples, sheet=sheet)


def _by_times(times: Floats, after_blank: Bools) -> Ints:
    """Each sample's series; all 0 unless one of two patterns is plain.

    Time starts again: it rises in runs, each of which begins at the first time or after an empty
    row. Or every time comes equally often, side by side, and the k-th samples make series k.
    """
    change = np.diff(times)
    falls = np.flatnonzero(change < 0) + 1
    announced = (times[falls] == times[:1]) | (after_blank[falls] & ~after_blank[1:].all())
    runs = np.diff(falls, prepend=0, append=len(times))
    if len(falls) and announced.all() and change.all() and runs.min() > 1:
        return np.repeat(np.arange(len(runs)), runs)
    distinct = len(np.unique(times))
    if distinct > 1 and len(times) % distinct == 0:
        blocks = times.reshape(distinct, -1)
        if (blocks == blocks[:, :1]).all():
            return np.tile(np.arange(blocks.shape[1]), distinct)
    return np.zeros(len(times), np.int64)
