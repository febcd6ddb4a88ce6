"""A hop's logged levels, and what a blank among them means."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np
import pandas as pd

from linksel._core import FloatArray
from linksel._display import listed
from linksel.errors import InputError
from linksel.links import Equipment, Terminal
from linksel.results import Result
from linksel.tables import name_key, wrong_unit
from linksel.traces import Trace

DEEP_FADE_DB = 20.0
NEAR_THRESHOLD_DB, LEAST_FADE_DB = 6.0, 3.0
SHORT_BLANK_S, LONGEST_ABSENCE_S = 3600.0, 86_400.0
HIGHEST_RADIO_DBM = -5.0


@dataclass(frozen=True, eq=False)
class LinkLevels:
    """One link's columns, with NaN for a blank."""

    is_snr: bool
    """Whether the levels are SNRs in dB, and not received levels in dBm."""
    level_db: FloatArray
    """Each row's level, or the lowest of its interval."""
    tsl_dbm: FloatArray | None = None
    """The transmit power, or the highest of the interval."""
    best_db: FloatArray | None = None
    """In a log of extremes, the highest level."""
    least_tsl_dbm: FloatArray | None = None
    """In a log of extremes, the lowest transmit power."""

    def snr_db(self, link: Terminal, as_received: bool = False, best: bool = False) -> FloatArray:
        """The SNR at the link's own `tx_power_dbm`, as far as the radio can reach that; or else as it was received.

        Power control raises the power long before the signal is lost. So power that is still unused when the received
        level is near the lowest threshold cannot be raised, and is not credited.
        """
        use_best = best and self.best_db is not None
        level_db, tsl_dbm = (self.best_db, self.least_tsl_dbm) if use_best else (self.level_db, self.tsl_dbm)
        snr_db = np.subtract(level_db, 0 if self.is_snr else link.noise_dbm)  # type: ignore[arg-type]
        if tsl_dbm is None:
            return snr_db + link.back_off_db(snr_db)
        if np.isnan(tsl_dbm).any():
            tsl_dbm = pd.Series(tsl_dbm).ffill().bfill().to_numpy()
        unused_db = link.tx_power_dbm - tsl_dbm
        if as_received:  # only a modulation's own back-off is made good, since the rate table takes it off again
            unused_db = np.clip(unused_db, 0, np.maximum(link.back_off_db(snr_db, at_most=True), 0))
        else:
            can_raise = snr_db >= link.required_snr_db(1e-3) + NEAR_THRESHOLD_DB - 1e-3
            unused_db = np.where(can_raise, unused_db, np.minimum(unused_db, 0))
        return snr_db + unused_db


@dataclass(frozen=True, eq=False, repr=False)
class SignalLog(Result):
    """The result of `read_log`."""

    start_s: FloatArray
    """When each row begins, in seconds since 1970 in UTC."""
    duration_s: FloatArray
    """How long it holds. What is left until the next row is a gap."""
    levels: Mapping[str, LinkLevels]
    """By the link's name, which is empty if the log has one link and does not name it."""
    distance_m: float | None = None
    """The hop's length, if the file states it."""
    notes: tuple[str, ...] = ()
    """What was assumed in reading it."""

    view_name = "linksel.report.logs:LogView"

    @property
    def links(self) -> tuple[str, ...]:
        return tuple(self.levels)

    def of_equipment(self, equipment: Equipment) -> dict[str, LinkLevels]:
        """The levels under the equipment's names. A link that the log lacks is left out; a misnamed one is refused."""
        by_key = {name_key(name): levels for name, levels in self.levels.items()}
        found = {name: by_key[name_key(name)] for name in equipment.links if name_key(name) in by_key}
        if "" in by_key and len(by_key) == len(equipment.links) == 1:
            found = {equipment.names[0]: by_key[""]}
        if len(found) < min(len(by_key), len(equipment.links)):
            raise InputError(self._misnamed(equipment))
        for name, own in found.items():
            link = equipment.links[name]
            if own.is_snr and not link.knows_its_noise:
                raise InputError(
                    f"the log has the SNR of {name}, but its equipment has only sensitivities. Add min_snr_db to it: "
                    "the SNR that the modem shows at its lowest sensitivity."
                )
            if not own.is_snr and link.kind == "radio" and (usual := np.nanmedian(own.level_db)) > HIGHEST_RADIO_DBM:
                raise wrong_unit(f"the level of {name} is about {usual:g}", "rsl")
        return found

    def trace(self, equipment: Equipment, *, as_received: bool = False) -> Trace:
        """Every link's SNR at its own `tx_power_dbm`, or else as it was received.

        A lost signal is minus infinity, and a lost poll is NaN. Time in which every poll was lost is a gap.
        """
        levels = self.of_equipment(equipment)
        if len(levels) < len(equipment.links):
            raise InputError(self._misnamed(equipment))
        snr_db, duration_s = {}, self.duration_s
        gap_s = np.append(self.start_s[1:] - self.start_s[:-1] - duration_s[:-1], 0)
        is_reported = np.sum([~np.isnan(each.level_db) for each in self.levels.values()], axis=0) > 0
        is_lost_after = gap_s > 1
        for name, own in levels.items():
            link = equipment.links[name]
            nominal_db, received_db = own.snr_db(link), own.snr_db(link, as_received=True)
            is_deep = _is_deep(nominal_db, received_db, link)
            is_polled = is_reported if own.tsl_dbm is None else is_reported | ~np.isnan(own.tsl_dbm)
            is_lost = self._is_signal_lost(np.isnan(own.level_db), is_deep, is_polled)
            snr_db[name] = np.where(is_lost, -np.inf, received_db if as_received else nominal_db)
            is_lost_after &= (is_deep | is_lost) & np.append((is_deep | is_lost)[1:], False)
        # A logger that is polled over the hop itself writes no row while the hop is down.
        absent = np.flatnonzero(is_lost_after & (gap_s < LONGEST_ABSENCE_S))
        start_s = np.insert(self.start_s, absent + 1, (self.start_s + duration_s)[absent])
        duration_s = np.insert(duration_s, absent + 1, gap_s[absent])
        snr_db = {name: np.insert(values, absent + 1, -np.inf) for name, values in snr_db.items()}
        is_known = ~np.logical_and.reduce([np.isnan(values) for values in snr_db.values()])
        return Trace(equipment, start_s, duration_s, duration_s, snr_db).take(is_known)

    def _is_signal_lost(self, is_blank: np.ndarray, is_deep: np.ndarray, is_polled: np.ndarray) -> np.ndarray:
        """A run of blanks beside a deep fade, if it is short, or the logger was alive, or both its ends are deep."""
        first, end = np.flatnonzero(np.diff(is_blank, prepend=False, append=False)).reshape(-1, 2).T
        deep = np.append(is_deep, False)
        before, after = deep[first - 1], deep[end]
        is_short = self.start_s[end - 1] + self.duration_s[end - 1] - self.start_s[first] < SHORT_BLANK_S
        is_sure = np.repeat((before & after) | ((before | after) & is_short), end - first)
        is_lost = is_blank.copy()
        is_lost[is_blank] = is_sure | (np.repeat(before | after, end - first) & is_polled[is_blank])
        return is_lost

    def _misnamed(self, equipment: Equipment) -> str:
        has = listed([repr(name) if name else "one with no name" for name in self.levels])
        lacks = next(name for name in equipment.links if name_key(name) not in map(name_key, self.levels))
        return (
            f"the log's links are {has}, but the equipment's are {listed(list(map(repr, equipment.links)))}. "
            f"Give the hop's own `equipment`, rename one side, or map a column as `columns` {lacks}_rsl_dbm=NAME."
        )


def _is_deep(snr_db: FloatArray, received_db: FloatArray, link: Terminal) -> np.ndarray:
    """Far below the usual level, or faded to near where the modem loses lock."""
    fade_db = np.quantile(snr_db[np.isfinite(snr_db)], 0.75) - snr_db
    is_near = received_db < link.modes(1e-3)[0].snr_db + NEAR_THRESHOLD_DB
    return (fade_db > DEEP_FADE_DB) | (is_near & (fade_db > LEAST_FADE_DB))
