"""Writing a record so that it reads back with its station."""

import pandas as pd

from linksel._core import PathLike
from linksel.tables import write_table
from linksel.weather.reports import KEPT

ROWS_AT_ONCE = 200_000


def write_weather(record: pd.DataFrame, path: PathLike) -> None:
    """Write a record as CSV or Parquet, by extension, with a column for each thing known about its station.

    Parameters
    ----------
    record
        From `read_weather`, `as_record` or `simulate_weather`.
    path
        The file to write. It appears only when it is complete.
    """
    place = {name: record.attrs[name] for name in KEPT if record.attrs.get(name) is not None}
    starts = range(0, len(record), ROWS_AT_ONCE)
    write_table((record.iloc[start : start + ROWS_AT_ONCE].assign(**place) for start in starts), path)
