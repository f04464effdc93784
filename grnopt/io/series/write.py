"""Writing series."""

from pathlib import PurePath

import numpy as np
import pandas as pd

from grnopt._base.errors import GrnoptError
from grnopt._base.files import FilePath, table_text, write_file
from grnopt.data import time_grid
from grnopt.data.series import TimeSeries

from .settings_line import settings_line


def write_series(data: TimeSeries, path: FilePath) -> None:
    suffix = PurePath(path).suffix.lower()
    if suffix not in (".csv", ".tsv", ".txt", ""):
        raise GrnoptError(f"Cannot write series as {suffix}. End the name in .csv or .tsv.")
    times, bounds = data.times, data.bounds
    implied = data.step == time_grid.smallest_spacing(times, bounds)
    implied &= data.on_grid == time_grid.is_even(times, bounds, data.step)
    settings = {
        "step": None if implied else data.step,
        "rounds": None if implied else data.on_grid,
        "stimulus": data.stimulus,
        "clamps": {str(name): held for name, held in data.clamps.items()} or None,
    }
    frame = data.to_frame()
    if np.isin(data.values[~np.isnan(data.values)], (0, 1, 2)).all():  # 1, not 1.0
        frame = pd.concat([frame.iloc[:, :2], frame.iloc[:, 2:].astype("Int8")], axis=1)
    text = table_text(frame, "\t" if suffix in (".tsv", ".txt") else ",")
    write_file(path, settings_line(settings) + text)
