"""The options that say what `run` and `train` learn from."""

import ast
from dataclasses import dataclass, field
from pathlib import Path
from typing import Annotated, Any

from cyclopts import Parameter

from linksel.cli.assumptions import Assumptions
from linksel.cli.log_options import LogOptions, read_log_and_record
from linksel.cli.weather_options import WeatherOptions
from linksel.errors import InputError


@Parameter(name="*", group="Data")
@dataclass(frozen=True, kw_only=True)
class DataOptions:
    data: Path | None = None
    """A labelled table: CSV, XLSX or Parquet."""
    label: str | None = None
    """The table's label column."""
    group: str | None = None
    """A column whose rows must stay on one side of each split, such as a site or a recording."""
    time: str | None = None
    """A column of times. Each model is then tested only on rows later than those that it learned from."""
    ignore: list[str] | None = None
    """A column to leave out. Can be repeated."""
    weather: Annotated[list[Path] | None, Parameter(consume_multiple=True)] = None
    """A weather record, in one file or several."""
    distance_m: str | None = None
    """The hop's length, or a range such as 200:4000."""
    equipment: str | None = None
    """A preset or a TOML file. On weather, itu by default."""
    rule: str | None = None
    """What makes a link best: least-energy (the default), highest-snr or highest-capacity."""
    peaks: Annotated[bool | None, Parameter(negative="--no-peaks")] = None
    """Spread each interval's rain into one-minute rates; on by default."""
    max_rows: int | None = None
    """Larger data is sampled; 50,000 by default."""
    reading: WeatherOptions = field(default_factory=WeatherOptions)
    assume: Assumptions = field(default_factory=Assumptions)

    def files(self) -> list[Any]:
        return [self.data, self.equipment, *(self.weather or [])]

    def arguments(self, log: list[Path] | None = None, log_options: LogOptions | None = None) -> dict[str, Any]:
        """The keywords for `run_study`, or with a log for `train`."""
        given = {name: value for name, value in vars(self).items() if name != "reading"}
        given["distance_m"] = self.distance_m and distance_or_range(self.distance_m)
        given["assume"] = self.assume.stated() or None
        levels, given["weather"] = read_log_and_record(log, self.weather, log_options, self.reading)
        if self.weather:
            given["weather"].attrs["files"] = [str(path) for path in self.weather]
        return given | ({"log": levels} if log else {})


@Parameter(name="*", group="Fitting")
@dataclass(frozen=True, kw_only=True)
class FitOptions:
    folds: int | None = None
    """The folds of the cross-validation; 5 by default."""
    repeats: int | None = None
    """How often the cross-validation is repeated, with the rows shuffled again."""
    model_settings: Annotated[list[str] | None, Parameter(alias="--set")] = None
    """A scikit-learn parameter, such as svm.C=10 or, with one model, max_depth=8. Can be repeated."""

    def arguments(self) -> dict[str, Any]:
        """The keywords for `run_study` or `train`."""
        return vars(self) | {"model_settings": dict(map(_setting, self.model_settings or []))}


def _setting(text: str) -> tuple[str, Any]:
    key, equals, value = (part.strip() for part in text.partition("="))
    if not (key and equals and value):
        raise InputError(f"`model_settings` is {text!r}; give a name and a value, such as random-forest.max_depth=8")
    try:
        return key, ast.literal_eval(value.title() if value.lower() in ("none", "true", "false") else value)
    except (ValueError, SyntaxError):
        return key, value


def distance_or_range(text: str) -> float | tuple[float, float]:
    low, colon, high = text.partition(":")
    try:
        return (float(low), float(high)) if colon else float(low)
    except ValueError as error:
        raise InputError(f"`distance_m` is {text!r}; give metres, such as 1000 or 200:4000") from error
