from pathlib import Path

from linksel._core import refuse_overwriting
from linksel.cli.output import JsonFlag, print_result
from linksel.cli.weather_options import WeatherOptions


def weather(
    *files: Path, out: Path | None = None, reading: WeatherOptions | None = None, json: JsonFlag = False
) -> None:
    """Read and audit a weather record.

    Args:
        files: One station's files, in any known format, perhaps in gzip or zip.
        out: Write the record here, as CSV or Parquet.
    """
    from linksel.weather import audit, write_weather

    reading = reading or WeatherOptions()
    refuse_overwriting([out] if out else [], [*files, *(reading.rain_from or [])])
    record = reading.read(files)
    summary = audit(record)
    if out:
        write_weather(record, out)
    print_result(summary, json)
