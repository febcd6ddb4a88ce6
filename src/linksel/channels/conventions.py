"""What the user or the file states about a recording: its values, the time between taps, and the axis of the taps."""

import re
from collections.abc import Mapping
from typing import Literal, Self

import numpy as np
from pydantic import model_validator

from linksel._core import require_within
from linksel.channels.profiles import Window
from linksel.channels.spectra import impulse_responses
from linksel.errors import InputError
from linksel.tables import name_key

SECONDS = {"s": 1.0, "us": 1e-6, "ns": 1e-9}
SPACINGS = {f"tap_spacing_{unit}": size for unit, size in SECONDS.items()}
DELAYS = {f"{name}_{unit}": size for name in ("delay", "tau", "time") for unit, size in SECONDS.items()}
RATES = ("sample_rate_hz", "fs")
HERTZ = {"hz": 1.0, "khz": 1e3, "mhz": 1e6, "ghz": 1e9}
FREQUENCIES = {f"{name}_{unit}": size for name in ("frequency", "freq") for unit, size in HERTZ.items()}
SUBCARRIER_SPACINGS = {f"subcarrier_spacing_{unit}": size for unit, size in HERTZ.items()}
TAGS = ("drop", "position_m", "scenario", "label", "id")
"""Values for each response that go into the table as they are."""
CLEAR_PEAK = 30
"""Rows whose strongest value has this many times their mean power are responses, whatever the columns look like."""


class Reading(Window):
    """How to read a file. `docs/channels.md` describes each key."""

    domain: Literal["time", "frequency"] | None = None
    taper: bool = True
    tap_spacing_ns: float | None = None
    tap_axis: int | None = None
    variable: str | None = None
    values: Literal["amplitude", "power", "db"] | None = None
    gain_db: float = 0.0

    @model_validator(mode="after")
    def _tapers_a_spectrum(self) -> Self:
        if "taper" in self.model_fields_set and self.domain != "frequency":
            raise ValueError('`taper` is for frequency responses, which need `domain="frequency"`')
        return self


def column_key(name: object) -> str:
    """So that `Delay (ns)` and `delay_ns` are the same."""
    return re.sub(r"[()\[\]]", "", name_key(name))


def amplitudes(values: np.ndarray, kind: str | None) -> np.ndarray:
    """From values of the kind `amplitude`, `power` or `db`. Only values with a sign or a phase speak for themselves."""
    if kind is None and values.dtype.kind != "c" and not (values < 0).any() and values.any():
        raise InputError(
            "the values are real and never negative, so they may be magnitudes or a power delay profile. Say which "
            'with `values="amplitude"`, `values="power"` or `values="db"`'
        )
    kind = kind or "amplitude"
    if values.dtype.kind == "c" and kind != "amplitude":
        raise InputError(f"these are complex numbers, which are amplitudes and not {kind}")
    if kind == "db":
        return 10 ** (np.minimum(values, 3000.0) / 20)
    if values.dtype.kind != "c" and (values.min() < 0 if kind == "power" else values.max() < 0):
        raise InputError(f'the {kind}s are negative. If they are in dB, give `values="db"`')
    return np.sqrt(values) if kind == "power" else values


def scalar(known: Mapping[str, np.ndarray], name: str, low: float, high: float) -> float:
    values = np.unique(require_within(known[name], low, high, name))
    if len(values) != 1:
        raise InputError(f"{name} must be one number")
    return float(values[0])


def taps_last(data: np.ndarray, axis: int | None, known: Mapping[str, np.ndarray]) -> np.ndarray:
    if axis is None and "tap_axis" in known:
        axis = int(scalar(known, "tap_axis", -4, 3))
    if axis is not None:
        require_within(axis, -data.ndim, data.ndim - 1, "tap_axis")
        return np.moveaxis(data, axis, -1)
    if data.ndim < 2 or data.size in data.shape:
        return data.ravel()
    lengths = {known[name].size for name in (*DELAYS, *FREQUENCIES) if name in known}
    if len(fitting := [axis for axis, size in enumerate(data.shape) if size in lengths]) == 1:
        return np.moveaxis(data, fitting[0], -1)
    if data.dtype.kind != "c" and data.shape[-1] == 2:
        if data.ndim == 2:
            raise InputError(
                "two columns may be real and imaginary parts, or two responses: name them real and imag, or give "
                "`tap_axis`"
            )
        return taps_last(data[..., 0] + 1j * data[..., 1], None, known)
    if (along_rows := _peakiness(data, -1)) < CLEAR_PEAK and _peakiness(data, 0) > 2 * along_rows:
        raise InputError(
            f"the taps seem to run down the first axis of {data.shape}. Give `tap_axis=0` if so, or `tap_axis=-1`"
        )
    return data


def as_taps(data: np.ndarray, known: Mapping[str, np.ndarray], reading: Reading) -> tuple[np.ndarray, float]:
    """Impulse responses and the time between their taps, from data whose last axis is delay or frequency."""
    if reading.domain == "frequency":
        return impulse_responses(data, reading.taper), _tap_spacing_s(_of_band(known, data.shape[-1]), reading)
    if reading.domain is None and _seems_a_spectrum(data, known):
        raise InputError(
            'these values seem to be a frequency response, and not taps. Give `domain="frequency"` if so, or '
            '`domain="time"`'
        )
    return data, _tap_spacing_s(known, reading)


def _seems_a_spectrum(data: np.ndarray, known: Mapping[str, np.ndarray]) -> bool:
    """It comes with frequencies; or it has no clear peak, while its inverse FFT has a far clearer one."""
    if any(len(np.unique(known[name])) == data.shape[-1] for name in FREQUENCIES if name in known):
        return True
    some = np.atleast_2d(data)[:: len(np.atleast_2d(data)) // 64 + 1]
    if some.dtype.kind != "c" or some.shape[-1] < 16 or not np.isfinite(some).all() or not some.imag.any():
        return False
    return 2 * _peakiness(some, -1) < min(2 * CLEAR_PEAK, _peakiness(np.fft.ifft(some), -1))


def _of_band(known: Mapping[str, np.ndarray], points: int) -> dict[str, np.ndarray]:
    """What is known, with the rate of the taps that follows from the step between frequencies."""
    steps_hz = [scalar(known, name, 1e-9, 1e12) * size for name, size in SUBCARRIER_SPACINGS.items() if name in known]
    for name in (name for name in FREQUENCIES if name in known):
        frequencies = require_within(known[name], -1e13, 1e13, name).ravel()
        if np.ptp(frequencies) == 0:  # the carrier
            continue
        if len(frequencies) != points or (step := even_step(frequencies)) is None:
            raise InputError(f"{name} must rise in equal steps, with a value for each of the {points} points")
        steps_hz.append(step * FREQUENCIES[name])
    return {**known, "bandwidth_hz": np.array(steps_hz[-1] * points)} if steps_hz else dict(known)


def _peakiness(data: np.ndarray, axis: int) -> float:
    """The usual ratio of the largest power to the mean power along an axis."""
    lines = np.moveaxis(data, axis, -1)
    lines = lines[:: len(lines) // 64 + 1]
    with np.errstate(all="ignore"):
        power = np.abs(lines.astype(complex)) ** 2
        ratios = power.max(axis=-1) / power.mean(axis=-1)
    return float(np.median(np.nan_to_num(ratios, nan=1.0)))


def _tap_spacing_s(known: Mapping[str, np.ndarray], reading: Reading) -> float:
    stated = {} if reading.tap_spacing_ns is None else {"tap_spacing_ns as given": reading.tap_spacing_ns * 1e-9}
    stated |= {name: scalar(known, name, 0, 1e9) * size for name, size in SPACINGS.items() if name in known}
    stated |= {name: 1 / scalar(known, name, 1e3, 1e13) for name in (*RATES, "bandwidth_hz") if name in known}
    for name in (name for name in DELAYS if name in known):
        if (step := even_step(require_within(known[name], -1e12, 1e12, name).ravel())) is None:
            raise InputError(f"{name} does not rise in equal steps; paths at any delays go in a table, one a row")
        stated[name] = step * DELAYS[name]
    if not stated:
        raise InputError(
            "the time between taps is not stated: give `tap_spacing_ns`, or save tap_spacing_s in the file. For a "
            "frequency response that is one over its width, or save frequency_hz or subcarrier_spacing_hz"
        )
    if max(stated.values()) > 1.01 * min(stated.values()):
        both = ", ".join(f"{value * 1e9:g} ns by {name}" for name, value in stated.items())
        raise InputError(f"the time between taps is {both}")
    return next(iter(stated.values()))


def even_step(delays: np.ndarray) -> float | None:
    """The step between delays that are equally spaced but for rounding."""
    steps = np.diff(delays)
    return float(steps.mean()) if len(steps) and steps.min() > 0 and np.ptp(steps) <= 0.1 * steps.mean() else None
