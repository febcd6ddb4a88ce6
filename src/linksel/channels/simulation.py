"""Labelled TR 38.901 channels: independent drops or tracks, as features or as impulse responses."""

from collections.abc import Iterator
from typing import Any, Self

import numpy as np
import pandas as pd
from pydantic import Field, model_validator

from linksel._core import PathLike, require_within, validate
from linksel.channels.arrays import BASE_STATION, ONE_ELEMENT, TERMINAL
from linksel.channels.features import FEATURES, ray_features
from linksel.channels.path_loss import LIGHT_M_PER_NS, ground_range_m
from linksel.channels.rays import Rays, draw_phases, draw_rays
from linksel.channels.responses import response_features
from linksel.channels.sage import BATCH_SAMPLES
from linksel.channels.scenarios import DEFAULT_RELEASE, ChannelScenario, choose_scenarios
from linksel.channels.sounding import Sounder, tap_gains
from linksel.channels.tracks import Tracks
from linksel.errors import InputError

MAX_ROWS = 2_000_000
MAX_SNAPSHOTS = 10_000
MAX_SAMPLES = 50_000_000
BATCH_ROWS = 256
OUTDOOR_M, INDOOR_M = (35, 500), (1, 100)


class Campaign(Sounder):
    """What to simulate. `docs/channels.md` describes each key."""

    rows: int = Field(default=5000, ge=1, le=MAX_ROWS)
    scenario: str | tuple[str, ...] = ()
    frequency_ghz: float = 3.5
    distance_m: float | tuple[float, float] | None = None
    release: PathLike = DEFAULT_RELEASE
    snapshots: int = Field(default=1, ge=1, le=MAX_SNAPSHOTS)
    track_m: float = Field(default=0, ge=0)
    legs: int = Field(default=1, ge=1, le=1000)
    sage: bool = False

    @model_validator(mode="after")
    def _tracks_are_whole(self) -> Self:
        if (self.snapshots > 1) != (self.track_m > 0) or (self.legs > 1 and not self.track_m):
            raise ValueError("a track needs both track_m and two or more snapshots")
        if self.rows % (self.snapshots * self.legs):
            raise ValueError(f"rows must be a multiple of {self.snapshots * self.legs}, the snapshots of a whole track")
        return self

    @property
    def step_m(self) -> float:
        return self.track_m / max(self.snapshots - 1, 1)

    @property
    def arrays(self) -> tuple[np.ndarray, np.ndarray]:
        """At the terminal, which receives, and at the base station."""
        return (TERMINAL, BASE_STATION) if self.sage else (ONE_ELEMENT, ONE_ELEMENT)


def simulate_channels(rows: int = 5000, *, seed: int = 42, **settings: Any) -> pd.DataFrame:
    """Simulate channels by 3GPP TR 38.901, section 7.5, with the scenarios in equal shares.

    Parameters
    ----------
    rows
        Snapshots in all, up to 2,000,000. By default each is an independent drop, with features from the true rays.
    seed
        The same seed gives the same channels.
    **settings
        `scenario` (one name or several, such as `InH-LoS`; the four of RMa and UMa), `frequency_ghz` (0.5 to 100, but
        to 7 in RMa; 3.5), `distance_m` (one or a range; 35 to 500 outdoors and 1 to 100 indoors) and `release`;
        `snapshots`, `track_m` and `legs` for tracks; and `sage`, `bandwidth_mhz`, `taps` and `snr_db` for features
        that are estimated from noisy array responses.

    Returns
    -------
    pandas.DataFrame
        The seven features, `drop` and `scenario`, and for tracks `position_m`.

    References
    ----------
    3GPP TR 38.901, section 7.5.

    Examples
    --------
    >>> simulate_channels(8)["scenario"].nunique()
    4
    """
    draw = _Draw(validate(Campaign, {"rows": rows, **settings}, "the channels"), seed)
    campaign, values = draw.campaign, np.empty((rows, len(FEATURES)))
    if campaign.sage:
        receiver, sender = campaign.arrays
        for places, responses in draw.responses():
            features = response_features(responses, campaign.tap_spacing_s, receiver=receiver, sender=sender)
            values[places] = features[list(FEATURES)]
    else:
        for places, rays, _ in draw.rays():
            values[places] = np.column_stack(list(ray_features(rays).values()))
    return pd.DataFrame(values, columns=FEATURES).assign(**draw.tags())


def simulate_responses(rows: int = 5000, *, seed: int = 42, **settings: Any) -> dict[str, Any]:
    """The channels of `simulate_channels` as noisy impulse responses.

    Parameters
    ----------
    rows, seed, **settings
        As for `simulate_channels`.

    Returns
    -------
    dict
        Named arrays that `read_features` understands. `responses` is (rows, taps) or, with `sage`, (rows, 8 terminal
        elements, 31 base station elements, taps).
    """
    draw = _Draw(validate(Campaign, {"rows": rows, **settings}, "the channels"), seed)
    campaign, (receiver, sender) = draw.campaign, draw.campaign.arrays
    shape = len(receiver), len(sender), campaign.taps
    if rows > (most := MAX_SAMPLES // int(np.prod(shape))):
        raise InputError(
            f"{rows:,} such responses are over the limit of {MAX_SAMPLES:,} samples; ask for up to {most:,}"
        )
    recorded = np.empty((rows, *shape), np.complex64)
    for places, responses in draw.responses():
        recorded[places] = responses
    arrays = {"responses": recorded[:, 0, 0], "tap_spacing_s": campaign.tap_spacing_s, "tap_axis": -1, **draw.tags()}
    if campaign.sage:
        wavelength_m = LIGHT_M_PER_NS / campaign.frequency_ghz
        arrays |= {"rx_positions_m": receiver * wavelength_m, "tx_positions_m": sender * wavelength_m}
        arrays |= {"responses": recorded, "frequency_ghz": campaign.frequency_ghz}
    return arrays


def _start_range_m(campaign: Campaign, name: str, scenario: ChannelScenario) -> tuple[float, float]:
    """Where this scenario's tracks start, once the campaign is known to lie within its tables."""
    hint = f"The tables of {name} go no further. Choose others with `scenario`: UMa, UMi, InH and InF reach 100 GHz."
    require_within(campaign.frequency_ghz, 0.5, scenario.max_frequency_ghz, "frequency_ghz", hint=hint)
    least_m, reach_m = ground_range_m(scenario)
    usual_m = np.clip(INDOOR_M if scenario.path_loss.model == "indoor" else OUTDOOR_M, least_m, reach_m)
    hint = f"The path loss of {name} goes no further, and a track must end within its range."
    wanted_m = usual_m if campaign.distance_m is None else campaign.distance_m
    ends = require_within(wanted_m, least_m, reach_m, "distance_m", hint=hint)
    require_within(campaign.track_m, 0, reach_m - ends.max(), "track_m", hint=hint)
    return float(ends.min()), float(ends.max())


class _Draw:
    """One campaign's channels in batches. The rays depend on the seed alone, and not on how they are observed."""

    def __init__(self, campaign: Campaign, seed: int) -> None:
        require_within(seed, 0, 2**63, "seed")
        names = [campaign.scenario] if isinstance(campaign.scenario, str) else campaign.scenario
        self.campaign, self.scenarios = campaign, choose_scenarios(names, campaign.release)
        self.rng, self.sounding_rng = np.random.default_rng(seed).spawn(2)
        self.distances_m = [_start_range_m(campaign, *each) for each in self.scenarios.items()]

        # Tracks start in each scenario in turn, and each later leg is in one of the others.
        tracks, count = campaign.rows // (campaign.snapshots * campaign.legs), len(self.scenarios)
        moves = self.rng.integers(1, max(count, 2), (tracks, campaign.legs))
        moves[:, 0] = np.arange(tracks)
        self.leg_codes = (moves.cumsum(axis=1) % count).ravel()

    def tags(self) -> dict[str, np.ndarray]:
        campaign = self.campaign
        drop, snapshot = np.divmod(np.arange(campaign.rows), campaign.snapshots * campaign.legs)
        scenario = np.array(list(self.scenarios))[np.repeat(self.leg_codes, campaign.snapshots)]
        position = {"position_m": snapshot * campaign.step_m} if campaign.track_m else {}
        return {"drop": drop, **position, "scenario": scenario}

    def rays(self) -> Iterator[tuple[np.ndarray, Rays, Tracks]]:
        """Each batch's rows in the table, its rays and its tracks."""
        campaign, size = self.campaign, max(1, BATCH_ROWS // self.campaign.snapshots)
        for code, scenario in enumerate(self.scenarios.values()):
            own = np.flatnonzero(self.leg_codes == code)
            for start in range(0, len(own), size):
                legs = own[start : start + size]
                tracks = Tracks.draw(len(legs), campaign.snapshots, campaign.step_m, self.distances_m[code], self.rng)
                places = (legs[:, None] * campaign.snapshots + np.arange(campaign.snapshots)).ravel()
                yield places, draw_rays(scenario, campaign.frequency_ghz, tracks, self.rng), tracks

    def responses(self) -> Iterator[tuple[np.ndarray, np.ndarray]]:
        campaign, (receiver, sender) = self.campaign, self.campaign.arrays
        size = max(1, BATCH_SAMPLES // (len(receiver) * len(sender) * campaign.taps))
        for places, rays, tracks in self.rays():
            phases_rad = draw_phases(rays, campaign.frequency_ghz, tracks, self.sounding_rng)
            for start in range(0, len(places), size):
                rows = slice(start, start + size)
                gains = tap_gains(rays[rows], phases_rad[rows], receiver, sender)
                yield places[rows], campaign.record(rays[rows], gains, self.sounding_rng)
