"""The imperfections of the simulated device."""

from collections.abc import Mapping
from typing import Annotated, TypeAlias

from linksel._core import PathLike, read_settings, validate
from linksel.links import Settings, within

Seconds: TypeAlias = Annotated[float, within(0, 3600, "Give seconds.")]
Decibels: TypeAlias = Annotated[float, within(0, 30, "Give a positive number of dB.")]


class Device(Settings):
    """How a real device and its air differ from the budget. The defaults are assumed; `docs/switching.md` has each."""

    snr_noise_db: Decibels = 1.0
    snr_delay_s: Seconds = 2.0
    lock_margin_db: Annotated[float, within(0, 300, "Give a positive number of dB.")] = 3.0
    weather_noise_pct: Annotated[float, within(0, 100)] = 10.0
    weather_delay_s: Seconds = 60.0
    missing_pct: Annotated[float, within(0, 100)] = 0.02
    dropout_s: Annotated[float, within(10, 86_400, "Give seconds.")] = 300.0
    lost_polls_pct: Annotated[float, within(0, 100)] = 0.0
    failed_pct: Annotated[float, within(0, 100)] = 0.0
    fading_db: Decibels = 1.5
    fading_time_s: Annotated[float, within(0.001, 86_400, "Give seconds.")] = 60.0
    fading_correlation: Annotated[float, within(0, 1)] = 0.5
    extra_loss_db: Annotated[float, within(-10, 60)] = 2.0
    wet_loss_db: Decibels = 0.0
    switch_delay_s: Seconds = 1.0
    switch_energy_j: Annotated[float, within(0, 1e6)] = 50.0
    weather_ramp_s: Seconds = 600.0


DeviceLike: TypeAlias = Device | Mapping[str, float] | PathLike | None


IN_A_LOG = {"snr_noise_db": 0, "missing_pct": 0, "fading_db": 0, "extra_loss_db": 0, "lock_margin_db": 300}
"""A log already holds these imperfections, so they are not added again."""


def load_device(device: DeviceLike, defaults: Mapping[str, float] | None = None) -> Device:
    """From settings that differ from the defaults: a mapping, a TOML file, or the preset `perfect`."""
    if isinstance(device, Device):
        device = device.model_dump(exclude_unset=True)
    if device is None or isinstance(device, Mapping):
        return validate(Device, {**(defaults or {}), **(device or {})}, "device")
    return validate(Device, {**(defaults or {}), **read_settings(device, "devices")}, device)
