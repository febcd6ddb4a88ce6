"""The parameter tables of 3GPP TR 38.901, one file a release."""

from functools import cache
from pathlib import Path
from typing import Any, Literal, Self, TypeAlias

import numpy as np
from pydantic import BaseModel, ConfigDict, Field, PositiveFloat, model_validator

from linksel._core import FloatArray, PathLike, read_settings, validate
from linksel.errors import InputError

RELEASES = {path.stem: path for path in sorted(Path(__file__).with_name("releases").glob("*.toml"))}
DEFAULT_RELEASE = "16.1"
LARGE_SCALE = ("SF", "K", "DS", "ASD", "ASA", "ZSD", "ZSA")

ByFrequency: TypeAlias = float | tuple[float, float]
"""A constant, or (a, b) for a + b log10(frequency in GHz)."""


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
    model: Literal["rural", "urban"]
    max_distance_m: PositiveFloat
    clear: tuple[float, float, float, float] | None = None
    """Urban: the constant, and the factors of log distance, log frequency and the breakpoint term."""
    blocked: tuple[float, float, float, float] | None = None
    """Urban, out of sight: the constant, and the factors of log distance, log frequency and terminal height."""


class ChannelScenario(TableEntry):
    line_of_sight: bool
    bs_height_m: PositiveFloat
    max_frequency_ghz: PositiveFloat
    frequency_floor_ghz: float = 0.0
    """Below this, the table is read at this frequency."""
    path_loss: PathLoss
    zod_offset: Literal["rural", "urban"] | None = None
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
        return constant + slope * float(np.log10(max(frequency_ghz, self.frequency_floor_ghz)))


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
    base = _tables(RELEASES[like]) if like else {}
    return {name: base.get(name, {}) | own.get(name, {}) for name in base | own}
