"""`check`: a working hop's log beside its budget."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from linksel._core import FloatArray, PathLike, weighted_sum
from linksel.errors import InputError
from linksel.links import Equipment, Hop, HopLike, RadioLink, SiteLike, as_hop, clear_air_snr_db, takes_a_hop
from linksel.logs import LinkLevels, LogLike, SignalLog, as_log
from linksel.monitoring.clear_air import ClearAir, clear_air
from linksel.monitoring.prediction import ModelledLog
from linksel.monitoring.results import Check, LinkCheck
from linksel.planning import ModeAvailability
from linksel.traces import Spells, Trace
from linksel.weather import WeatherLike

DEPTHS_DB = (3, 5, 10, 15, 20, 25, 30, 40)
LEAST_FADE_DB = 1.0


@takes_a_hop("log")
def check(
    hop: HopLike | None = None,
    log: LogLike | None = None,
    *,
    equipment: PathLike | Equipment | None = None,
    weather: WeatherLike | None = None,
    rate_mbps: float | None = None,
    site: SiteLike | Sequence[SiteLike] | None = None,
    assume: Mapping[str, float] | None = None,
) -> Check:
    """Compare a working hop's log with its budget: the clear-air level, the availability and the fades.

    Parameters
    ----------
    hop
        A `Hop`, or its length in metres. `distance_m` is another name for it. Two sites give the length too,
        and so may a NetCDF file.
    log
        From `read_log`, or the files or data frame to read. It may also come before the hop.
    equipment
        What was planned: a preset's name, a TOML file or an `Equipment`. Its links' names are those of the log.
    weather
        A record of the same dates, for the predicted availability and each outage's likely cause.
    rate_mbps
        The rate below which a link counts as down; the equipment's `min_rate_mbps` unless given.
    site, assume
        As for `plan`.

    Returns
    -------
    Check
        Its `calibrated` is the equipment with the measured levels, for `plan`.

    Examples
    --------
    >>> times = pd.date_range("2026-05-01", periods=1440, freq="min", tz="UTC")
    >>> result = check(pd.DataFrame({"time": times, "radio_rsl_dbm": -41.0}), 1000, equipment="starter")
    >>> round(result.links["radio"].clear_air_gap_db)
    6
    """
    if log is None:
        raise InputError("a check needs the hop's log of levels")
    if assume and weather is None:
        raise InputError("`assume` fills the gaps in a weather record, and none is given")
    log = as_log(log)
    whole = as_hop(hop if hop is not None or site else log.distance_m, equipment, site)
    levels = log.of_equipment(whole.equipment)
    hop = whole.with_equipment(whole.equipment.only(levels).at_rate(rate_mbps))
    nominal, received = log.trace(hop.equipment), log.trace(hop.equipment, as_received=True)
    prediction = None if weather is None else ModelledLog(weather, hop, nominal, assume)
    notes = [*log.notes, *(prediction.notes if prediction else [])]
    notes += [f"The log has no levels of {name}." for name in whole.links if name not in hop.links]
    links, outages = {}, []
    changes: dict[str, Any] = {}
    for name in hop.links:
        known = np.flatnonzero(~np.isnan(nominal.snr_db[name]))
        own = prediction if prediction and name in prediction.links else None
        if prediction and not own:
            notes.append(
                f"There is no prediction for {name}: the record lacks {', '.join(prediction.weather.missing[name])}."
            )
        link = _CheckedLink(name, hop, log, levels[name], nominal.take(known), received.take(known), own)
        links[name] = link.figures()
        outages.append(link.outages())
        changes |= link.calibration(notes)
    return Check(
        hop=hop,
        start=nominal.times[0],
        end=pd.Timestamp(nominal.start_s[-1] + nominal.duration_s[-1], unit="s", tz="UTC"),
        hours=float(nominal.duration_s.sum()) / 3600,
        availability_pct=_joint_availability_pct(received),
        links=links,
        outages=pd.concat(outages, ignore_index=True).sort_values("start", ignore_index=True),
        calibrated=whole.equipment.changed(changes),
        notes=tuple(notes),
        trace=received,
    )


def _up_pct(trace: Trace, names: tuple[str, ...], rate_mbps: float) -> float:
    return 100 - 100 * trace.share(trace.outages().chance(names, rate_mbps))


def _joint_availability_pct(trace: Trace) -> float | None:
    """Over the time in which some link is known to be up, or every link's level is known."""
    names, rate_mbps = trace.equipment.names, trace.equipment.min_rate_mbps
    is_whole = ~np.isnan(list(trace.snr_db.values())).any(axis=0)
    known = trace.take(is_whole | (trace.outages().chance(names, rate_mbps) == 0))
    return _up_pct(known, names, rate_mbps) if len(known) else None


class _CheckedLink:
    """One link over the rows that have its level. Fades count from its SNR at full power, and outages as received."""

    def __init__(
        self,
        name: str,
        hop: Hop,
        log: SignalLog,
        levels: LinkLevels,
        nominal: Trace,
        received: Trace,
        prediction: ModelledLog | None,
    ) -> None:
        self._name, self._nominal, self._received, self._prediction = name, nominal, received, prediction
        self._link, self._rate_mbps = hop.equipment.links[name], hop.equipment.min_rate_mbps
        self._log, self._levels = log, levels
        snr_db = nominal.snr_db[name]
        if self._levels.best_db is not None:  # clear air lies between the extremes
            self._row = np.searchsorted(log.start_s, nominal.start_s, side="right") - 1
            snr_db = (snr_db + np.fmax(self._levels.snr_db(self._link, best=True)[self._row], snr_db)) / 2
        is_dry = prediction.is_dry(name, nominal.start_s) if prediction else None
        self._clear: ClearAir = clear_air(name, self._link.kind, nominal.start_s, nominal.duration_s, snr_db, is_dry)
        self._fade_db = self._clear.baseline_db - nominal.snr_db[name]
        in_weather_db = prediction.clear_snr_db(name, nominal.start_s[self._clear.is_clear]) if prediction else None
        self._planned_db = in_weather_db or float(clear_air_snr_db(hop.equipment, hop.distance_m)[name])

    def figures(self) -> LinkCheck:
        names, received, noise_dbm = (self._name,), self._received, self._link.noise_dbm
        total_s = float(received.duration_s.sum())
        modes = [
            ModeAvailability(label, rate_mbps, self._clear.usual_db - snr_db, _up_pct(received, names, rate_mbps))
            for label, rate_mbps, snr_db in self._link.modes(self._rate_mbps)
        ]
        at_most_pct = None
        if self._levels.best_db is not None:
            best_db = np.fmax(self._levels.snr_db(self._link, True, True)[self._row], received.snr_db[self._name])
            at_most_pct = _up_pct(replace(received, snr_db={self._name: best_db}), names, self._rate_mbps)
        modelled = self._prediction.during(received) if self._prediction else None
        is_compared = (
            self._prediction.row_of(received.start_s) >= 0 if self._prediction else np.ones(len(received), bool)
        )
        if modelled and not (is_compared.any() and modelled.duration_s.any()):
            modelled, is_compared = None, np.ones(len(received), bool)
        span_s = self._log.start_s[-1] + self._log.duration_s[-1] - self._log.start_s[0]
        return LinkCheck(
            availability_pct=_up_pct(received, names, self._rate_mbps),
            availability_at_most_pct=at_most_pct,
            predicted_availability_pct=_up_pct(modelled, names, self._rate_mbps) if modelled else None,
            compared_availability_pct=_up_pct(received.take(is_compared), names, self._rate_mbps) if modelled else None,
            planned_level_dbm=self._planned_db + noise_dbm,
            clear_air_level_dbm=self._clear.usual_db + noise_dbm,
            clear_air_gap_db=self._planned_db - self._clear.usual_db,
            latest_gap_db=self._planned_db - self._clear.latest_db,
            power_gap_db=self._power_gap_db,
            drift_db=self._clear.drift_db,
            hours=total_s / 3600,
            lost_signal_min=weighted_sum(received.duration_s, np.isneginf(received.snr_db[self._name])) / 60,
            lost_poll_min=max(span_s - total_s, 0) / 60,
            modes=tuple(modes),
            fades=pd.DataFrame([self._fades(depth_db, is_compared, modelled) for depth_db in DEPTHS_DB]),
        )

    def outages(self) -> pd.DataFrame:
        start_s, end_s, down_s = self._spells(self._received.outages().chance((self._name,), self._rate_mbps))
        bounds = np.searchsorted(self._nominal.start_s, np.column_stack([start_s, end_s - 1e-3]).ravel())
        depth_db = np.maximum.reduceat(np.append(self._fade_db, 0), bounds)[::2]
        margin_db = max(self._clear.usual_db - self._link.required_snr_db(self._rate_mbps), LEAST_FADE_DB)
        cause = (
            self._prediction.causes(self._name, start_s, end_s, np.minimum(depth_db, margin_db))
            if self._prediction
            else None
        )
        if cause is not None:  # a link that is short of the rate even in clear air has no other cause
            cause[depth_db < LEAST_FADE_DB] = "unexplained"
        start = pd.to_datetime(np.round(start_s), unit="s", utc=True)
        return pd.DataFrame(
            {"link": self._name, "start": start, "duration_min": down_s / 60, "depth_db": depth_db, "cause": cause}
        )

    def calibration(self, notes: list[str]) -> dict[str, Any]:
        """The changes that give the measured level: the usual one, or the latest if the link has drifted down."""
        link, key = self._link, f"links.{self._name}"
        loss_db = link.other_loss_db + self._planned_db - min(self._clear.usual_db, self._clear.latest_db)
        changes: dict[str, Any] = {f"{key}.other_loss_db": round(min(max(loss_db, 0), 100), 2)}
        power_dbm = link.tx_power_dbm
        if self._power_gap_db and self._levels.tsl_dbm is not None:
            changes[f"{key}.tx_power_dbm"] = power_dbm = float(np.nanmax(self._levels.tsl_dbm))
            changes[f"{key}.rates"] = [
                rate.model_dump()
                | ({} if rate.tx_power_dbm is None else {"tx_power_dbm": min(rate.tx_power_dbm, power_dbm)})
                for rate in link.rates
            ]
            notes.append(
                f"{self._name} never sent more than {power_dbm:g} dBm, so the calibrated equipment has that power."
            )
        if loss_db < 0 and isinstance(link, RadioLink):
            gains_dbi = np.minimum(np.broadcast_to(link.antenna_gain_dbi, 2) - loss_db / 2, 75).round(2).tolist()
            changes[f"{key}.antenna_gain_dbi"] = gains_dbi
        elif loss_db < 0:
            changes[f"{key}.tx_power_dbm"] = round(min(power_dbm - loss_db, 50), 2)
        return changes

    @cached_property
    def _power_gap_db(self) -> float:
        """By how much the transmitter always stayed below the most power that its modulations called for."""
        if self._levels.tsl_dbm is None:
            return 0.0
        lowest_db = np.nanmin(self._levels.level_db) - (0 if self._levels.is_snr else self._link.noise_dbm)
        due_dbm = self._link.tx_power_dbm - float(self._link.back_off_db(np.array(lowest_db), at_most=True))
        gap_db = due_dbm - float(np.nanmax(self._levels.tsl_dbm))
        return gap_db if gap_db > 0.5 else 0.0

    def _fades(self, depth_db: float, is_compared: np.ndarray, modelled: Trace | None) -> dict[str, Any]:
        is_deeper, duration_s = self._fade_db > depth_db, self._nominal.duration_s * is_compared
        *_, lengths_s = self._spells(is_deeper)
        row = {"depth_db": depth_db, "measured_pct": 100 * weighted_sum(duration_s, is_deeper) / duration_s.sum()}
        if modelled:
            chance = modelled.outages().below(self._name, self._planned_db - depth_db)
            row["predicted_pct"] = 100 * modelled.share(chance)
        median_min = float(np.median(lengths_s)) / 60 if len(lengths_s) else np.nan
        return row | {"fades": len(lengths_s), "median_min": median_min, "longest_min": lengths_s.max(initial=0) / 60}

    def _spells(self, is_in: np.ndarray) -> tuple[FloatArray, FloatArray, FloatArray]:
        spells = Spells()
        spells.add(self._nominal, is_in)
        return spells.outages()
