"""Median path loss (3GPP TR 38.901, Table 7.4.1-1)."""

import numpy as np
from numpy.typing import ArrayLike

from linksel._core import FloatArray, require_within
from linksel.channels.scenarios import ChannelScenario, choose_scenarios
from linksel.errors import InputError

MIN_OUTDOOR_M, MIN_INDOOR_M = 10, 1
# The base station's, then the terminal's. Indoors the standard sets only the highest ceiling.
HEIGHTS_M: dict[str, list[tuple[float, float]]] = {
    "rural": [(10, 150), (1, 10)],
    "urban": [(10, 150), (1.5, 22.5)],
    "indoor": [(0, 25), (0, 25)],
}
LIGHT_M_PER_NS = 0.3  # the standard's own rounding
BUILDING_HEIGHT_M, STREET_WIDTH_M = 5.0, 20.0


def path_loss_db(
    scenario: str | ChannelScenario,
    frequency_ghz: ArrayLike,
    distance_2d_m: ArrayLike,
    bs_height_m: ArrayLike | None = None,
    ue_height_m: ArrayLike | None = None,
) -> FloatArray:
    """Path loss without shadowing.

    UMa and UMi have an environment height of 1 m, and RMa has buildings of 5 m and streets of 20 m.

    Parameters
    ----------
    scenario
        A name such as `UMa-LoS`, `InH-NLoS` or `InF-DH-NLoS`, or a `ChannelScenario`.
    frequency_ghz
        From 0.5 to 100 GHz, but only to 30 GHz in RMa.
    distance_2d_m
        Along the ground, from 10 m to 5 km (10 km for RMa-LoS). Indoors the antennas must be from 1 m to 150 m (InH) or
        600 m (InF) apart.
    bs_height_m
        The base station's height, from 10 to 150 m outdoors and up to 25 m indoors. By default it is the scenario's.
        Any other than 25 m in UMa, or 10 m in UMi, extrapolates the standard.
    ue_height_m
        The terminal's height, from 1.5 to 22.5 m in UMa and UMi, from 1 to 10 m in RMa, and up to 25 m indoors. By
        default it is the scenario's.

    Returns
    -------
    numpy.ndarray
        The loss in dB. The numbers broadcast.

    References
    ----------
    3GPP TR 38.901, Table 7.4.1-1.
    """
    [table] = choose_scenarios([scenario]).values() if isinstance(scenario, str) else [scenario]
    model, reach_m = table.path_loss.model, table.path_loss.max_distance_m
    bs_limits_m, ue_limits_m = HEIGHTS_M[model]
    frequency = require_within(frequency_ghz, 0.5, 30 if model == "rural" else 100, "frequency_ghz")
    distance = require_within(distance_2d_m, 0 if model == "indoor" else MIN_OUTDOOR_M, reach_m, "distance_2d_m")
    bs = require_within(table.bs_height_m if bs_height_m is None else bs_height_m, *bs_limits_m, "bs_height_m")
    ue = require_within(table.ue_height_m if ue_height_m is None else ue_height_m, *ue_limits_m, "ue_height_m")
    try:
        frequency, distance, bs, ue = np.broadcast_arrays(frequency, distance, bs, ue)
    except ValueError as error:
        raise InputError(f"the frequencies, distances and heights have shapes that do not fit: {error}") from error
    slant = np.hypot(distance, bs - ue)
    if model == "indoor":
        require_within(slant.round(9), MIN_INDOOR_M, reach_m, "the distance between the antennas, in metres,")
        return _indoor(table, frequency, slant)[()]
    turn_m = breakpoint_m(table, frequency, bs, ue)
    return (_rural if model == "rural" else _urban)(table, frequency, slant, bs, ue, turn_m, distance)[()]


def ground_range_m(scenario: ChannelScenario) -> tuple[float, float]:
    """The least and the greatest distance along the ground at which the path loss holds."""
    reach_m, rise_m = scenario.path_loss.max_distance_m, scenario.bs_height_m - scenario.ue_height_m
    if scenario.path_loss.model != "indoor":
        return MIN_OUTDOOR_M, reach_m
    return max(MIN_INDOOR_M**2 - rise_m**2, 0) ** 0.5, max(reach_m**2 - rise_m**2, 0) ** 0.5


def breakpoint_m(scenario: ChannelScenario, frequency_ghz: ArrayLike, bs_m: ArrayLike, ue_m: ArrayLike) -> FloatArray:
    """The distance beyond which the ground's reflection steepens the loss.

    References
    ----------
    3GPP TR 38.901, the notes to Table 7.4.1-1.
    """
    bs, ue = np.asarray(bs_m), np.asarray(ue_m)
    heights = 2 * np.pi * bs * ue if scenario.path_loss.model == "rural" else 4 * (bs - 1) * (ue - 1)
    return heights * frequency_ghz / LIGHT_M_PER_NS


def _indoor(table: ChannelScenario, f: FloatArray, slant: FloatArray) -> FloatArray:
    return np.max([a + b * np.log10(slant) + c * np.log10(f) for a, b, c in table.path_loss.laws], axis=0)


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
