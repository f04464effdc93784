"""`read_series`."""

import io

import pandas as pd

from ..series import Clamps, TimeSeries
from .text import FilePath, read_text


def read_series(
    path: FilePath,
    step: float | None = None,
    stimulus: tuple[float, float] | None = None,
    times: None = None,
    clamps: Clamps | None = None,
) -> TimeSeries:
    """Time series from a table with a row per time point."""
    frame = pd.read_csv(io.StringIO(read_text(path)), sep=None, engine="python")
    frame = frame.rename(columns={"Time": "time"})
    if "series" not in frame:
        frame["series"] = (frame["time"].diff() <= 0).cumsum() + 1
    return TimeSeries.from_frame(frame, step=step, stimulus=stimulus, clamps=clamps)
