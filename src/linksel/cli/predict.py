"""linksel predict"""

from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

from linksel.cli.assumptions import Assumptions
from linksel.cli.log_options import LogOptions
from linksel.cli.output import JsonFlag, print_result
from linksel.cli.weather_options import WeatherOptions
from linksel.errors import InputError


def predict(
    model: Path,
    table: Path,
    *,
    out: Path,
    distance_m: float | None = None,
    assumptions: Assumptions | None = None,
    weather: WeatherOptions | None = None,
    log_options: LogOptions | None = None,
    json: JsonFlag = False,
) -> None:
    """Copy a table with the columns predicted, confidence and reason added.

    Parameters
    ----------
    model
        A file from linksel train.
    table
        CSV, XLSX or Parquet with the model's inputs. For a model trained on weather or a log, any file of that kind.
    out
        The CSV or Parquet file to write.
    distance_m
        The length of the hop, if the table has no such column. A model trained at one distance knows it.
    """
    from linksel._core import refuse_overwriting, require_within
    from linksel.deploy import load_model, predict_file

    refuse_overwriting([out], [model, *((weather and weather.rain_from) or [])])
    constants = {} if distance_m is None else {"distance_m": float(require_within(distance_m, 0, 1e9, "--distance-m"))}
    selector = load_model(model)
    read_record: Callable[[Path], Any] | None = weather.read if weather and weather != WeatherOptions() else None
    if selector.log_equipment and (read_record or log_options or not _is_table_of(selector.inputs, table)):
        from linksel.switching import log_inputs

        def read_record(path: Path) -> Any:
            return log_inputs(selector, (log_options or LogOptions()).read(path, weather))

    elif log_options and log_options != LogOptions():
        raise InputError(f"{model} was not trained on a log, so `cml` and `sublink` do not apply")
    assume = (assumptions or Assumptions()).stated()
    done = predict_file(selector, table, out, constants=constants, assume=assume, read_record=read_record)
    print_result(done, json, f"Wrote {done.rows:,} rows to {out}", out=out)


def _is_table_of(inputs: Sequence[str], path: Path) -> bool:
    from linksel.tables import find_column, iter_table

    try:
        first = next(iter_table(path))
    except InputError:  # it may be NetCDF; if not, the log's reader says why
        return False
    return all(find_column(first, name) for name in inputs)
