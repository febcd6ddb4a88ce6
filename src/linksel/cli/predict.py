"""linksel predict"""

from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

from linksel.cli.assumptions import Assumptions
from linksel.cli.log_options import LogOptions
from linksel.cli.output import JsonFlag, print_result
from linksel.cli.response_options import ResponseOptions
from linksel.cli.unused import refuse_unused
from linksel.cli.weather_options import WeatherOptions
from linksel.errors import InputError


def predict(
    model: Path,
    table: Path,
    *more: Path,
    out: Path,
    distance_m: float | None = None,
    assumptions: Assumptions | None = None,
    weather: WeatherOptions | None = None,
    log_options: LogOptions | None = None,
    responses: ResponseOptions | None = None,
    json: JsonFlag = False,
) -> None:
    """Copy a table with the columns predicted, confidence and reason added, and score it if it has the labels.

    Parameters
    ----------
    model
        A file from linksel train.
    table
        CSV, XLSX or Parquet with the model's inputs. For a model trained on weather, a log or responses, any file of
        that kind.
    more
        Further files of responses. They are read with the settings that are saved in the model, unless you give others.
    out
        The CSV or Parquet file to write.
    distance_m
        The length of the hop, if the table has no such column. A model trained at one distance knows it.
    """
    from linksel._core import refuse_overwriting, require_within
    from linksel.deploy import load_model, predict_file, predict_responses

    refuse_overwriting([out], [model, *((weather and weather.rain_from) or [])])
    constants = {} if distance_m is None else {"distance_m": float(require_within(distance_m, 0, 1e9, "--distance-m"))}
    selector = load_model(model)
    if "responses" in selector.about:
        refuse_unused(weather, "is for reading a weather record, and this model takes responses")
        if not any(_columns_found(selector.inputs, table)):
            for options in (assumptions, log_options):
                refuse_unused(options, "does not apply to responses")
            if constants:
                raise InputError("`distance_m` does not apply to responses")
            done = predict_responses(selector, [table, *more], out, **(responses or ResponseOptions()).stated())
            print_result(done, json, f"Wrote {done.rows:,} rows to {out}", out=out)
            return
    refuse_unused(responses, "is for reading responses, for a model that was trained on their features")
    if more:
        raise InputError(f"give one file, not {1 + len(more)}; only responses may come in several")
    read_record: Callable[[Path], Any] | None = weather.read if weather and weather != WeatherOptions() else None
    if selector.log_equipment and (read_record or log_options or not all(_columns_found(selector.inputs, table))):
        from linksel.switching import log_inputs

        def read_record(path: Path) -> Any:
            return log_inputs(selector, (log_options or LogOptions()).read(path, weather))

    elif log_options and log_options != LogOptions():
        raise InputError(f"{model} was not trained on a log, so `cml` and `sublink` do not apply")
    assume = (assumptions or Assumptions()).stated()
    done = predict_file(selector, table, out, constants=constants, assume=assume, read_record=read_record)
    print_result(done, json, f"Wrote {done.rows:,} rows to {out}", out=out)


def _columns_found(inputs: Sequence[str], path: Path) -> list[bool]:
    from linksel.tables import find_column, iter_table

    if path.is_dir():
        return [False]
    try:
        first = next(iter_table(path))
    except InputError:  # it may be NetCDF; if not, the log's reader says why
        return [False]
    return [bool(find_column(first, name)) for name in inputs]
