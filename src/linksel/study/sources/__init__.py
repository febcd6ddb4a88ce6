"""Where a study's rows come from. Each kind of `[data]` table is one module."""

from collections.abc import Mapping
from typing import Any

from linksel._core import validate
from linksel.errors import InputError
from linksel.study.sources.base import DataSource
from linksel.study.sources.channels import ChannelSource
from linksel.study.sources.links import LinkSource
from linksel.study.sources.log import LogSource
from linksel.study.sources.table import TableSource
from linksel.study.sources.weather import WeatherSource

SOURCES: dict[str, type[DataSource]] = {
    "channels": ChannelSource,
    "links": LinkSource,
    "log": LogSource,
    "table": TableSource,
    "weather": WeatherSource,
}


def make_source(settings: Mapping[str, Any]) -> DataSource:
    if (kind := str(settings.get("kind"))) not in SOURCES:
        raise InputError(f"the study's data must have a kind, one of {', '.join(SOURCES)}; it has {kind}")
    return validate(SOURCES[kind], settings, f"data of kind {kind}")
