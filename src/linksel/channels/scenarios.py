"""The parameter tables of 3GPP TR 38.901, one file a release."""

from collections.abc import Sequence
from functools import cache
from pathlib import Path
from typing import Any, Literal, Self, TypeAlias

import numpy as np
from pydantic import BaseModel, ConfigDict, Field, PositiveFloat, model_validator

from linksel._core import FloatArray, PathLike, read_settings, validate
from linksel.errors import InputError

RELEASES = {path.stem: path for path in sorted(Path(__file__).with_name("releases").glob("*.toml"))}
DEFAULT_RELEASE = "16.1"
MACRO_CELLS = ("RMa-LoS", "RMa-NLoS", "UMa-LoS", "UMa-NLoS")
LARGE_SCALE = ("SF", "K", "DS", "ASD", "ASA", "ZSD", "ZSA")

ByFrequency: TypeAlias = float | tuple[float, float]
"""A constant, or (a, b) for a + b log10(frequency_offset_ghz + frequency in GHz)."""


class TableEntry(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True, allow_inf_nan=False)


class Normal(TableEntry):
    """A large-scale parameter: in dB for SF and K, and otherwise the log10 of seconds or degrees."""

    mean: ByFrequency = 0.0
    per_km: float = 0.0
    least_mean: float = -np.inf
    std: ByFrequency
    std_past_breakpoint: float | None = None
    correlation_m: PositiveFloat


class PathLoss(TableEntry):
    model: Literal["rural", "urban", "indoor"]
    max_distance_m: PositiveFloat
    """Along the ground, but indoors from antenna to antenna."""
    laws: tuple[tuple[float, float, float], ...] = ()
    """Indoor: each a constant, and the factors of log distance and log frequency. The greatest loss applies."""
    clear: tuple[float, float, float, float] | None = None
    """Urban: the constant, and the factors of log distance, log frequency and the breakpoint term."""
    blocked: tuple[float, float, float, float] | None = None
    """Urban, out of sight: the constant, and the factors of log distance, log frequency and terminal height."""


class ChannelScenario(TableEntry):
    line_of_sight: bool
    bs_height_m: PositiveFloat
    ue_height_m: PositiveFloat = 1.5
    max_frequency_ghz: PositiveFloat
    frequency_floor_ghz: float = 0.0
    """Below this, the table is read at this frequency."""
    frequency_offset_ghz: float = Field(default=0, ge=0)
    path_loss: PathLoss
    zod_offset: Literal["rural", "urban", "street"] | None = None
    clusters: int = Field(ge=2, le=50)
    delay_scaling: float = Field(ge=1)
    azimuth_scaling: PositiveFloat
    zenith_scaling: PositiveFloat
    cluster_ds_ns: ByFrequency
    cluster_asd_deg: float
    cluster_asa_deg: float
    cluster_zsa_deg: float
    cluster_shadowing_db: float = 3.0
    cluster_correlation_m: PositiveFloat
    SF: Normal
    K: Normal = Normal(std=0, correlation_m=1)
    DS: Normal
    ASD: Normal
    ASA: Normal
    ZSD: Normal
    ZSA: Normal
    correlations: dict[str, dict[str, float]] = {}

    @model_validator(mode="after")
    def _is_complete(self) -> Self:
        loss = self.path_loss
        if loss.model == "urban" and not (loss.clear and (self.line_of_sight or loss.blocked)):
            raise ValueError("an urban path loss needs clear, and out of sight also blocked")
        if (loss.model == "indoor") != bool(loss.laws):
            raise ValueError("an indoor path loss needs laws, and no other takes them")
        if unknown := set(self.correlations).union(*self.correlations.values()) - set(LARGE_SCALE):
            raise ValueError(f"correlations names {min(unknown)}, which is not one of {', '.join(LARGE_SCALE)}")
        if np.linalg.eigvalsh(self.correlation_matrix())[0] <= 0:
            raise ValueError("the correlations contradict each other: their matrix is not positive definite")
        return self

    def correlation_matrix(self) -> FloatArray:
        """In the order of `LARGE_SCALE`."""
        matrix = np.eye(len(LARGE_SCALE))
        for name, others in self.correlations.items():
            for other, value in others.items():
                row, column = LARGE_SCALE.index(name), LARGE_SCALE.index(other)
                matrix[row, column] = matrix[column, row] = value
        return matrix

    def at(self, value: ByFrequency, frequency_ghz: float) -> float:
        constant, slope = value if isinstance(value, tuple) else (value, 0.0)
        return constant + slope * float(
            np.log10(self.frequency_offset_ghz + max(frequency_ghz, self.frequency_floor_ghz))
        )


def load_scenarios(release: PathLike = DEFAULT_RELEASE) -> dict[str, ChannelScenario]:
    """The scenarios of a release of 3GPP TR 38.901.

    Parameters
    ----------
    release
        `16.1`, `19.2`, or a TOML file of the same form.

    Returns
    -------
    dict
        Each `ChannelScenario` by its name.
    """
    return dict(_shipped(str(release))) if str(release) in RELEASES else _read(Path(release))


def choose_scenarios(names: Sequence[str], release: PathLike = DEFAULT_RELEASE) -> dict[str, ChannelScenario]:
    """Those that are named. With no names, the four macro cells and whatever the user's file adds or changes."""
    scenarios = load_scenarios(release)
    if not names:
        shipped = [scenario for name in RELEASES for scenario in _shipped(name).values()]
        return {
            name: each for name, each in scenarios.items() if name in MACRO_CELLS or each not in shipped
        } or scenarios
    known = {_key(name): name for name in scenarios}
    for name in (name for name in names if _key(name) not in known):
        raise InputError(f"the scenario is {name!r}; it must be one of {', '.join(scenarios)}")
    return {known[key]: scenarios[known[key]] for key in map(_key, names)}


def _key(name: str) -> str:
    return name.casefold().replace("_", "-").replace(" ", "-")


@cache
def _shipped(release: str) -> dict[str, ChannelScenario]:
    return _read(RELEASES[release])


def _read(path: Path) -> dict[str, ChannelScenario]:
    tables = _tables(path)
    if not tables:
        raise InputError(f"{path} defines no scenario")
    return {name: validate(ChannelScenario, table, f"{path}, scenario {name}") for name, table in tables.items()}


def _tables(path: Path) -> dict[str, Any]:
    if not path.is_file():
        raise InputError(f"the release {path} is neither a file nor one of {', '.join(RELEASES)}")
    own = read_settings(path, "channels")
    like = str(own.pop("like", ""))
    if like and like not in RELEASES:
        raise InputError(f"{path}: like is {like!r}; it must be one of {', '.join(RELEASES)}")
    if stray := [name for name, table in own.items() if not isinstance(table, dict)]:
        raise InputError(f"{path}: the key {stray[0]} stands outside any scenario")
    tables = _tables(RELEASES[like]) if like else {}
    for name, table in own.items():
        parent = str(table.pop("like", name))
        if parent not in (*tables, name):
            raise InputError(
                f"{path}: {name} is like {parent!r}, which is no earlier table. For one of the standard's, start the "
                f'file with like = "{DEFAULT_RELEASE}"'
            )
        tables[name] = tables.get(parent, {}) | table
    return tables
