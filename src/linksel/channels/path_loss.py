"""Median path loss (3GPP TR 38.901, Table 7.4.1-1)."""

import numpy as np
from numpy.typing import ArrayLike

from linksel._core import FloatArray, require_within
from linksel.channels.scenarios import ChannelScenario, load_scenarios
from linksel.errors import InputError

UE_HEIGHT_M = 1.5
MIN_DISTANCE_M = 10
LIGHT_M_PER_NS = 0.3  # the standard's own rounding
BUILDING_HEIGHT_M, STREET_WIDTH_M = 5.0, 20.0


def path_loss_db(
    scenario: str | ChannelScenario,
    frequency_ghz: ArrayLike,
    distance_2d_m: ArrayLike,
    bs_height_m: ArrayLike | None = None,
    ue_height_m: ArrayLike = UE_HEIGHT_M,
) -> FloatArray:
    """Path loss without shadowing.

    UMa has an environment height of 1 m, and RMa has buildings of 5 m and streets of 20 m.

    Parameters
    ----------
    scenario
        `RMa-LoS`, `RMa-NLoS`, `UMa-LoS`, `UMa-NLoS`, or a `ChannelScenario`.
    frequency_ghz
        From 0.5 to 100 GHz in UMa, and to 30 GHz in RMa.
    distance_2d_m
        Along the ground, from 10 m to 5 km (10 km for RMa-LoS).
    bs_height_m
        The base station's height, from 10 to 150 m. By default it is 35 m in RMa and 25 m in UMa, where any other
        height extrapolates the standard.
    ue_height_m
        The terminal's height, from 1.5 to 22.5 m in UMa and from 1 to 10 m in RMa.

    Returns
    -------
    numpy.ndarray
        The loss in dB. The numbers broadcast.

    References
    ----------
    3GPP TR 38.901, Table 7.4.1-1.
    """
    table = _named(scenario) if isinstance(scenario, str) else scenario
    is_rural = table.path_loss.model == "rural"
    frequency = require_within(frequency_ghz, 0.5, 30 if is_rural else 100, "frequency_ghz")
    distance = require_within(distance_2d_m, MIN_DISTANCE_M, table.path_loss.max_distance_m, "distance_2d_m")
    bs = require_within(table.bs_height_m if bs_height_m is None else bs_height_m, 10, 150, "bs_height_m")
    ue = require_within(ue_height_m, 1 if is_rural else 1.5, 10 if is_rural else 22.5, "ue_height_m")
    try:
        frequency, distance, bs, ue = np.broadcast_arrays(frequency, distance, bs, ue)
    except ValueError as error:
        raise InputError(f"the frequencies, distances and heights have shapes that do not fit: {error}") from error
    turn_m = breakpoint_m(table, frequency, bs, ue)
    loss = (_rural if is_rural else _urban)(table, frequency, np.hypot(distance, bs - ue), bs, ue, turn_m, distance)
    return loss[()]


def breakpoint_m(scenario: ChannelScenario, frequency_ghz: ArrayLike, bs_m: ArrayLike, ue_m: ArrayLike) -> FloatArray:
    """The distance beyond which the ground's reflection steepens the loss.

    References
    ----------
    3GPP TR 38.901, the notes to Table 7.4.1-1.
    """
    bs, ue = np.asarray(bs_m), np.asarray(ue_m)
    heights = 2 * np.pi * bs * ue if scenario.path_loss.model == "rural" else 4 * (bs - 1) * (ue - 1)
    return heights * frequency_ghz / LIGHT_M_PER_NS


def _named(name: str) -> ChannelScenario:
    scenarios = load_scenarios()
    for known, scenario in scenarios.items():
        if known.casefold() == name.casefold().replace("_", "-").replace(" ", "-"):
            return scenario
    raise InputError(f"the scenario is {name!r}; it must be one of {', '.join(scenarios)}")


def _urban(
    table: ChannelScenario,
    f: FloatArray,
    slant: FloatArray,
    bs: FloatArray,
    ue: FloatArray,
    turn: FloatArray,
    d: FloatArray,
) -> FloatArray:
    assert table.path_loss.clear
    constant, per_distance, per_frequency, per_turn = table.path_loss.clear
    far = 40 * np.log10(slant) - per_turn * np.log10(turn**2 + (bs - ue) ** 2)
    clear = constant + per_frequency * np.log10(f) + np.where(d <= turn, per_distance * np.log10(slant), far)
    if table.line_of_sight or not table.path_loss.blocked:
        return clear
    constant, per_distance, per_frequency, per_height = table.path_loss.blocked
    blocked = constant + per_distance * np.log10(slant) + per_frequency * np.log10(f) - per_height * (ue - 1.5)
    return np.maximum(clear, blocked)


def _rural(
    table: ChannelScenario,
    f: FloatArray,
    slant: FloatArray,
    bs: FloatArray,
    ue: FloatArray,
    turn: FloatArray,
    d: FloatArray,
) -> FloatArray:
    h, near = BUILDING_HEIGHT_M, np.where(d <= turn, slant, turn)
    clear = 20 * np.log10(40 * np.pi * near * f / 3) + 0.03 * h**1.72 * np.log10(near) - 0.044 * h**1.72
    clear = clear + 0.002 * np.log10(h) * near + 40 * np.log10(slant / near)
    if table.line_of_sight:
        return clear
    blocked = (
        161.04
        - 7.1 * np.log10(STREET_WIDTH_M)
        + 7.5 * np.log10(h)
        - (24.37 - 3.7 * (h / bs) ** 2) * np.log10(bs)
        + (43.42 - 3.1 * np.log10(bs)) * (np.log10(slant) - 3)
        + 20 * np.log10(f)
        - (3.2 * np.log10(11.75 * ue) ** 2 - 4.97)
    )
    return np.maximum(clear, blocked)
