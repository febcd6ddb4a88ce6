"""Fast fades as tables: the chance that multipath, water, scintillation or sway is deeper than a margin."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cache, lru_cache
from math import exp
from typing import Any, TypeAlias

import numpy as np

from linksel import propagation
from linksel._core import FloatArray, kernel
from linksel.propagation import DB_PER_NEPER, radio_law
from linksel.quantities import QUANTITY

STEP_DB = 0.1
_ALL_DEPTHS_DB = STEP_DB * np.arange(-200, 824)  # a negative depth is a moment above the mean power
DEPTHS_DB: Any = _ALL_DEPTHS_DB[200:]
MULTIPATH_STEP_DB = 0.5
MULTIPATH_DEPTHS_DB: Any = np.arange(0, 34, MULTIPATH_STEP_DB)  # deeper, its logarithm is a straight line
NEGLIGIBLE = 1e-9  # a thirtieth of a second in a year
CLASSES_PER_DECADE = 20
_NARROWEST_DB = 0.25
_DEVIATIONS = np.arange(-3.0, 5.1, 0.5)  # of log Cn²; only the strong side makes rare outages

_BY_ROW = ("class_of_row", "wet_spread_db")

TurbulenceClasses: TypeAlias = tuple[tuple[float, float], ...]
"""Each a median Cn² and its spread in decades."""


@dataclass(frozen=True)
class Fades:
    """One link's fades. Each table has a row for each class of turbulence and a column for each of `DEPTHS_DB`."""

    table: FloatArray
    table_by_cause: Mapping[str, FloatArray]
    class_of_row: Any = 0
    log_multipath: FloatArray | None = None
    """The logarithm of P.530's multipath at `MULTIPATH_DEPTHS_DB`, for one hop or in a row for each."""
    wet_spread_db: Any = 0.0
    """In each sample, how far water on the antennas may exceed its typical loss, which it does half of the time."""

    def outage(self, margin_db: FloatArray, precipitation_db: Any = 0, spread_db: Any = 0) -> FloatArray:
        """The chance in each sample that the link is below its threshold. With no margin, it is down throughout.

        P.530's multipath needs layered air, so it counts against the margin that there would be with no rain. Where a
        sample stands for a range of weather, its margins lie evenly from `margin_db` to `spread_db` above that.
        """
        multipath = np.empty(0) if self.log_multipath is None else self.log_multipath
        arrays = (margin_db, precipitation_db, spread_db, self.wet_spread_db, self.class_of_row, self.table, multipath)
        chance = _compiled_outage()(*(np.require(np.atleast_2d(each), float, ["C", "W"]) for each in arrays))
        return chance.reshape(np.shape(margin_db))

    def shares(self, margin_db: FloatArray) -> dict[str, FloatArray]:
        """Each cause's share of that chance, in proportion to what it would give alone."""
        alone = {
            cause: Fades(table, {}, self.class_of_row).outage(np.fmax(margin_db, 0)) + 1e-300
            for cause, table in self.table_by_cause.items()
        }
        return {cause: chance / sum(alone.values()) for cause, chance in alone.items()}

    def take(self, rows: Any) -> "Fades":
        by_row = {name: values[rows] for name in _BY_ROW if np.ndim(values := getattr(self, name))}
        return replace(self, **by_row)

    @staticmethod
    def joined(parts: Sequence["Fades"]) -> "Fades":
        """The fades of several pieces of one trace."""
        if np.ndim(parts[0].wet_spread_db):
            return replace(parts[0], wet_spread_db=np.concatenate([part.wet_spread_db for part in parts]))
        if not np.ndim(parts[0].class_of_row):
            return parts[0]
        firsts = np.cumsum([0, *(len(part.table) for part in parts)])
        return Fades(
            np.vstack([part.table for part in parts]),
            {cause: np.vstack([part.table_by_cause[cause] for part in parts]) for cause in parts[0].table_by_cause},
            np.concatenate([part.class_of_row + first for part, first in zip(parts, firsts, strict=False)]),
        )


NO_FADES = Fades(np.zeros((1, DEPTHS_DB.size)), {})


@cache
def _compiled_outage() -> Callable[..., FloatArray]:
    return kernel(_outage)


def _outage(
    margins_db: FloatArray,
    precipitation_db: FloatArray,
    spreads_db: FloatArray,
    wet_spreads_db: FloatArray,
    classes: FloatArray,
    table: FloatArray,
    log_multipath: FloatArray,
) -> FloatArray:
    """By hop and sample. An array with one row, or one column, holds for them all."""

    def row_of(values: FloatArray, hop: int) -> FloatArray:
        return values[min(hop, len(values) - 1)]

    chances, last, has_table = np.ones(margins_db.shape), table.shape[1] - 2, table[:, 0].any()
    for hop in range(len(margins_db)):
        precipitation, spreads, kinds = row_of(precipitation_db, hop), row_of(spreads_db, hop), row_of(classes, hop)
        logs, wet, clear_db, multipath = row_of(log_multipath, hop), row_of(wet_spreads_db, hop), np.inf, 0.0
        for at, margin_db in enumerate(margins_db[hop]):
            spread_db = spreads[min(at, len(spreads) - 1)]
            if not margin_db + spread_db >= 0:
                continue
            up_db, fading = min(margin_db + spread_db, spread_db), 0.0
            middle_db, wet_db = max(margin_db, 0) + up_db / 2, wet[min(at, len(wet) - 1)]
            if has_table:
                place = min(middle_db * (1 / STEP_DB), last)
                kind, cell = int(kinds[min(at, len(kinds) - 1)]), int(place)
                fading = table[kind, cell] + (place - cell) * (table[kind, cell + 1] - table[kind, cell])
            if middle_db < wet_db:
                fading += (1 - fading) * (1 - middle_db / wet_db) / 2
            without_rain_db = margin_db + precipitation[min(at, len(precipitation) - 1)]
            if len(logs) and abs(without_rain_db - clear_db) > 1e-9:  # the samples of one shower share their air
                clear_db, place = without_rain_db, max(without_rain_db, 0) * (1 / MULTIPATH_STEP_DB)
                cell = int(min(place, len(logs) - 2))
                multipath = exp(logs[cell] + (place - cell) * (logs[cell + 1] - logs[cell]))
            fading = max(fading, multipath)
            chances[hop, at] = fading if margin_db >= 0 else 1 - up_db / spread_db * (1 - fading)
    return chances


@lru_cache(maxsize=64)
def radio_fades(rician_k_db: float | None, lognormal_sigma_db: float | None) -> FloatArray:
    """The table of a radio link's own fading law."""
    if rician_k_db is None and not lognormal_sigma_db:
        return np.zeros(DEPTHS_DB.size)
    law, level = radio_law(rician_k_db, lognormal_sigma_db)
    return _cleaned(law.cdf(level * 10 ** (DEPTHS_DB / -10)))


def turbulence_classes(weather: Mapping[str, FloatArray]) -> tuple[TurbulenceClasses, Any]:
    """The kinds of turbulence in this weather, and each row's. Cn² is rounded up to a twentieth of a decade."""
    cn2, spread = np.broadcast_arrays(weather["cn2"], weather.get("cn2_spread_decades", 0.0))
    step = np.ceil(CLASSES_PER_DECADE * np.log10(np.fmax(cn2, 1e-20) / 1e-20) - 1e-6).astype(np.intp)
    key, widest = 2 * step + (spread > 0), float(spread.max(initial=0))
    is_seen = np.bincount(key.ravel()) > 0
    classes = tuple((1e-20 * 10 ** (at // 2 / CLASSES_PER_DECADE), at % 2 * widest) for at in np.flatnonzero(is_seen))
    return classes, (np.cumsum(is_seen) - 1)[key]


@lru_cache(maxsize=1024)
def optical_fades(
    distance_m: float,
    wavelength_nm: float,
    divergence_mrad: float,
    aperture_mm: float,
    jitter_mrad: float,
    classes: TurbulenceClasses,
) -> tuple[FloatArray, dict[str, FloatArray]]:
    """The table of scintillation and sway together, which are independent, and the table of each alone."""
    alone, count = {}, DEPTHS_DB.size
    if classes:
        masses = np.array([_scintillation(distance_m, wavelength_nm, aperture_mm, *each) for each in classes])
        deeper = masses[:, ::-1].cumsum(axis=1)[:, ::-1] - masses / 2
        together = alone["scintillation"] = _cleaned(deeper[:, -count:])
    if jitter_mrad:
        sway = propagation.sway_outage(distance_m, divergence_mrad, aperture_mm, jitter_mrad, DEPTHS_DB)
        together = alone["sway"] = np.tile(_cleaned(sway), (max(len(classes), 1), 1))
    if classes and jitter_mrad:
        # Sway must take what scintillation leaves of the margin, which may be less than nothing.
        left = np.concatenate([np.ones(count - 1), [0.5 + sway[1] / 2], sway[1:], np.full(200, sway[-1])])
        together = _cleaned(np.array([np.convolve(left, mass, "valid") for mass in masses]))
    return together, alone


def _scintillation(
    distance_m: float, wavelength_nm: float, aperture_mm: float, cn2: float, spread_decades: float
) -> FloatArray:
    """The chance of each of `_ALL_DEPTHS_DB`, from the gamma-gamma law's moments averaged over log-normal Cn²."""
    from linksel.fading import GammaGamma

    deviations = _DEVIATIONS[:, None] if spread_decades else np.zeros((1, 1))
    weights = np.exp(-(deviations**2) / 2)
    strengths = np.minimum(cn2 * 10 ** (spread_decades * deviations), QUANTITY["cn2"].high)
    alpha, beta = propagation.gamma_gamma_shapes(wavelength_nm, distance_m, strengths, aperture_mm)
    per_db = 2 * np.pi * np.fft.rfftfreq(_ALL_DEPTHS_DB.size, STEP_DB)
    # A fade much narrower than the grid would ring, so it is taken as normal and a quarter of a decibel wide.
    deviation_db = DB_PER_NEPER * np.sqrt(1 / alpha + 1 / beta)
    is_narrow = deviation_db < _NARROWEST_DB
    spectra = is_narrow * np.exp(-((_NARROWEST_DB * per_db) ** 2) / 2) + 0j
    row, column = np.nonzero(~is_narrow & (deviation_db * per_db < 14))  # the rest are zero
    law = GammaGamma(alpha[row, 0], beta[row, 0])
    spectra[row, column] = np.exp(law.log_moment(1j * DB_PER_NEPER * per_db[column]))
    return np.fft.irfft((weights * spectra).sum(axis=0) / weights.sum() * np.exp(1j * per_db * _ALL_DEPTHS_DB[0]))


def _cleaned(chances: FloatArray) -> FloatArray:
    return np.minimum.accumulate(np.where(chances < NEGLIGIBLE, 0, np.minimum(chances, 1)), axis=-1)
