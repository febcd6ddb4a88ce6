"""The one judge: from a hop's record, its climate and the standard, to a figure, an interval and a verdict."""

from collections.abc import Callable, Sequence
from functools import cached_property, partial
from typing import Any, NamedTuple

import numpy as np

from linksel._core import YEAR_MIN, FloatArray, last_true
from linksel._display import listed
from linksel.links import Equipment, RadioLink
from linksel.planning.from_climate import ClimateBasis
from linksel.planning.from_record import RecordBasis, RecordedWeather
from linksel.planning.paths import MISPLACED, Paths
from linksel.planning.standard import Standard, covered_links
from linksel.planning.throughput import allowed_share
from linksel.propagation import p530, p841
from linksel.site import Site
from linksel.traces import Names, TimeDown

MOST_SPARE_DB = 128.0
MIN_MONTH_S = 7 * 86_400
RAREST_MAPPED = p530.RAIN_DOWN_TO_PCT / 100
"""The ITU's statistics of rain vouch for no smaller share of the year."""


class Estimate(NamedTuple):
    """Shares of the time without a rate."""

    central: TimeDown
    least: Any
    """What the model gives with all the luck on its side. A miss rests on this."""
    low: Any
    high: Any
    """With `low`, the interval. A verdict of `meets` rests on this."""
    by_climate: Any = 0.0
    """The upper end that the climate alone gives."""
    backed: Any = 1.0
    """The upper end of the radios, when the climate stands in for the luck of the record."""


class Judge:
    """Judges some sets of links at some rates. Without a record, `paths` may hold many hops, and figures are arrays.

    The figures come from the record if there is one, and otherwise from the climate. `equipment` has every link of
    the hop, and `link_sets` only those that the record can judge.
    """

    def __init__(
        self,
        equipment: Equipment,
        paths: Paths,
        recorded: RecordedWeather | None,
        link_sets: Sequence[Names],
        rates_mbps: Sequence[float],
        rule: str | None = None,
    ) -> None:
        self.equipment, self.paths, self._recorded, self._rates_mbps = equipment, paths, recorded, rates_mbps
        self._covered = covered_links(equipment)
        subsets = [*link_sets, *map(self.radios, link_sets), *map(self.microwaves, link_sets)]
        self._link_sets = list(filter(None, dict.fromkeys(subsets)))
        self.record = recorded and RecordBasis(recorded, *paths[:2], self._link_sets, rates_mbps, rule)
        self.climate = paths.climate and ClimateBasis(equipment, paths.climate, *paths[:2])
        self.basis: Any = self.record or self.climate
        self.standard = paths.climate and Standard(
            equipment, paths.distance_m, paths.climate.r001_mm_h, paths.multipath
        )

    def radios(self, names: Names) -> Names:
        return tuple(name for name in names if isinstance(self.equipment.links[name], RadioLink))

    def microwaves(self, names: Names) -> Names:
        """The radios that P.530 covers. Fog hardly stops them."""
        return tuple(name for name in names if name in self._covered)

    def counted(self, names: Names) -> Names:
        """The links that a figure counts. A climate has no fog, so it counts light only where there is no radio."""
        return names if self.record else self.radios(names) or names

    def figures(self, names: Names, rate_mbps: float, target_pct: Any) -> dict[str, Any]:
        """The fields of an `Availability` that a plan and a network share."""
        allowed, estimate = allowed_share(target_pct), self.estimate(names, rate_mbps)
        verdict, reason = self.verdict(names, rate_mbps, target_pct, estimate)
        is_blocked = self.paths.sight.is_blocked

        def down_with(loss_db: Any) -> Any:
            sample = self.basis.sample
            return sample.share(sample.outages(np.expand_dims(loss_db, -1)).chance(self.counted(names), rate_mbps))

        return self.stated(estimate.central) | {
            "availability_interval_pct": (
                np.where(is_blocked, 0.0, 100 - 100 * estimate.high),
                100 - 100 * estimate.low,
            ),
            "verdict": verdict,
            "reason": reason,
            "blocked": is_blocked,
            "spare_db": np.where(is_blocked, np.nan, spare_db(down_with, allowed)),
            "left_out": tuple(name for name in names if name not in self.counted(names)),
            "best_case": not self.record and not self.radios(names),
            **self._worst_recorded_month(names, rate_mbps, estimate.central),
        }

    def of_hop(self, rate_mbps: float, target_pct: Any) -> dict[str, Any]:
        """The figures of all the links that can be judged."""
        names = self.basis.sample.equipment.names
        figures = self.figures(names, rate_mbps, target_pct)
        figures |= {"links": names, "climate_pct": np.nan}
        if self.climate:
            figures["climate_pct"] = 100 - 100 * self.climate.share(self.radios(names) or names, rate_mbps)
        if names != self.equipment.names and figures["verdict"] == "misses" and not figures["blocked"]:
            figures |= {"verdict": "unproven", "reason": "these links miss it, but others could not be judged"}
        return figures

    def verdict(self, names: Names, rate_mbps: float, target_pct: Any, estimate: Estimate) -> tuple[Any, Any]:
        """With its reason."""
        return self.in_sight(names, *self._in_weather(names, rate_mbps, allowed_share(target_pct), estimate))

    def in_sight(self, names: Names, verdict: Any, reason: Any) -> tuple[Any, Any]:
        """What becomes of a verdict on this path: a blocked one misses, and one in doubt cannot meet."""
        sight = self.paths.sight
        doubt = sight.doubt(self.equipment.lowest_frequency_ghz(names))
        is_barred = (doubt != "") & (verdict != "misses")
        reason = np.where(is_barred, np.where(reason == "", doubt, doubt + ", and " + reason), reason)
        verdict = np.where(is_barred, "unproven", verdict)
        return np.where(sight.is_blocked, "misses", verdict), np.where(sight.is_blocked, doubt, reason)

    def stated(self, down: TimeDown) -> dict[str, Any]:
        """A year's figures, with the average worst month by ITU-R P.841."""
        return {
            "availability_pct": 100 - 100 * down.share,
            "down_min_per_year": down.share * YEAR_MIN,
            "worst_month_availability_pct": self._month_pct(_average_worst_month(down), down),
        }

    def estimate(self, names: Names, rate_mbps: float, record: RecordBasis | None = None) -> Estimate:
        bases = (record or self.record, self.climate)
        by_set = (basis and partial(basis.time_down, rate_mbps=rate_mbps) for basis in bases)
        return self.combined(names, self.paths.distance_m, *by_set)

    def by_distance(self, grid_m: FloatArray, link_sets: Sequence[Names], rate_mbps: float) -> list[Estimate]:
        """Each set's estimate, had the hop been of each of these lengths."""
        in_climate = list(filter(None, dict.fromkeys([*link_sets, *map(self.radios, link_sets)])))
        record = self.record and self.record.by_distance(grid_m, link_sets, rate_mbps).__getitem__
        climate = self.climate and self.climate.by_distance(grid_m, in_climate, rate_mbps).__getitem__
        return [self.combined(names, grid_m, record, climate) for names in link_sets]

    @cached_property
    def doubts(self) -> tuple[str, ...]:
        """Why the record is likely to understate outages."""
        place = self.paths.latitude_deg, self.paths.longitude_deg
        return self.record.weather.doubts(None if np.isnan(place[0]) else Site(*place)) if self.record else ()

    def combined(self, names: Names, distance_m: Any, record: Any, climate: Any) -> Estimate:
        """`record` and `climate` give the time down of a set of links. Either may be None."""
        radios = self.radios(names)
        if not record:
            best = climate(names)
            central = best if radios in ((), names) else climate(radios)
            high = np.maximum(central.interval(distance_m)[1], RAREST_MAPPED) if radios else 1 + 0 * best.share
            return Estimate(central, best.share, best.interval(distance_m)[0], high)
        central = record(names)
        low, high = central.interval(distance_m)
        if not climate:
            return Estimate(central, central.least, low, high)
        # A record may have lost its storms, so the climate holds it back.
        by_climate = backed = climate(names).interval(distance_m)[1]
        if radios != names:
            backed = climate(radios).interval(distance_m)[1] if radios else 1.0
        # In return it stands in for the record's luck, so the record counts only for what luck cannot explain.
        certain = TimeDown.without_luck(np.maximum(central.least, central.multipath), central.multipath)
        lucky = np.maximum(certain.interval(distance_m)[1], central.share)
        backed = np.maximum(np.maximum(backed, lucky), RAREST_MAPPED)
        return Estimate(
            central, central.least, low, np.minimum(np.maximum(high, by_climate), backed), by_climate, backed
        )

    def _in_weather(self, names: Names, rate_mbps: float, allowed: Any, estimate: Estimate) -> tuple[Any, Any]:
        reason: Any = np.full(np.shape(estimate.high + allowed), "", object)
        for applies, text in [
            self._shortfall(names, allowed, estimate),
            *self._bars(names, rate_mbps, allowed, estimate),
        ]:
            if np.any(applies):
                reason = np.where(applies, np.where(reason == "", text, reason + ", and " + text), reason)
        misses = estimate.least > allowed
        if self.record and self.record.weather.assumed:
            harsh, mild = (self.estimate(names, rate_mbps, each) for each in self._extremes)
            if (misses and mild.least <= allowed) or (not misses and reason == "" and harsh.high > allowed):
                return "unproven", f"that rests on the assumed {listed(list(self.record.weather.assumed))}"
        reason = np.where(misses, np.where(self.paths.is_misplaced, MISPLACED, ""), reason)
        return np.where(misses, "misses", np.where(reason == "", "meets", "unproven")), reason

    def _shortfall(self, names: Names, allowed: Any, estimate: Estimate) -> tuple[Any, Any]:
        """Whether the interval falls short of the target, and the main cause."""
        months, is_short = self.record.months_missing if self.record else 0, estimate.high > allowed
        light = [name for name in names if name not in self.radios(names)]
        causes = {
            f"the record is too short, with too little of {months} of the 12 months": bool(months),
            "the site's climate has more bad weather than the record": (estimate.by_climate > allowed)
            & (estimate.central.interval(self.paths.distance_m)[1] <= allowed),
            "the record is too short to tell": bool(self.record) and estimate.central.most > allowed,
            f"no map gives fog, so {' or '.join(light)} counts only in a weather record": bool(
                light and not self.record
            ),
            f"the ITU's statistics of rain end at {100 - 100 * RAREST_MAPPED:g}%": allowed < RAREST_MAPPED,
        }
        cause = np.select(np.broadcast_arrays(is_short, *causes.values())[1:], np.array(list(causes), object), "")
        cause = np.where(cause == "", "the model's error could take more than there is to spare", cause)
        return is_short | ((months > 0) & (estimate.backed > allowed)), cause

    def _bars(self, names: Names, rate_mbps: float, allowed: Any, estimate: Estimate) -> list[tuple[Any, str]]:
        """What else can stand between the interval and `meets`."""
        microwaves, doubts = self.microwaves(names), list(self.doubts)
        if (
            self.record
            and microwaves != names
            and not (microwaves and self.estimate(microwaves, rate_mbps).high <= allowed)
        ):
            doubts += self.record.weather.fog_doubts
        bars = [(self.paths.is_misplaced, MISPLACED)]
        if self.standard and microwaves:
            # The other links are taken to save as large a share of the standard's time down as they do of ours.
            theirs, ours = self.standard.time_down(microwaves, rate_mbps).share, self.basis.share(microwaves, rate_mbps)
            left = (estimate.central.share + 1e-300) / (ours + 1e-300)
            bars.append((theirs * left > allowed, "ITU-R P.530 gives less than the target"))
        return [(True, listed(doubts)), *bars] if doubts else bars

    @cached_property
    def _extremes(self) -> list[RecordBasis]:
        extremes = self._recorded.extremes if self._recorded else []
        return [RecordBasis(each, *self.paths[:2], self._link_sets, self._rates_mbps) for each in extremes]

    def _worst_recorded_month(self, names: Names, rate_mbps: float, down: TimeDown) -> dict[str, Any]:
        if not self.record:
            return {}
        month = self.record.month - self.record.month[0]
        month_s, down_s = (
            np.bincount(month, each) for each in (self.record.time_s, self.record.hourly_down_s(names, rate_mbps))
        )
        shares = np.where(month_s >= min(MIN_MONTH_S, month_s.max()), down_s / np.maximum(month_s, 1e-9), -1)
        weather = max(shares.max() - down.multipath, 0)
        if self.record.weather.rain_from_climate and _average_worst_month(down) > weather:
            return {}
        worst = str(np.datetime64(int(self.record.month[0] + shares.argmax()), "M")) if shares.max() else None
        return {"worst_month": worst, "worst_month_availability_pct": self._month_pct(weather, down)}

    def _month_pct(self, in_weather: Any, down: TimeDown) -> Any:
        """The availability of a month with that share down in weather, and with the worst month's multipath."""
        multipath = down.multipath * 10 ** (self.paths.multipath.worst_month_db(self.paths.distance_m) / 10)
        return 100 - 100 * np.clip(in_weather + multipath, down.share, 1)


def spare_db(down_with: Callable[[Any], Any], allowed: Any) -> Any:
    """The further loss at which the time down is just what is allowed; NaN if no gain would bring it there."""
    found_db = last_true(lambda loss_db: down_with(loss_db) <= allowed, -MOST_SPARE_DB, MOST_SPARE_DB, steps=12)
    return np.where(found_db > -MOST_SPARE_DB, found_db, np.nan)[()]


def _average_worst_month(down: TimeDown) -> Any:
    return p841.worst_month_pct(np.clip(100 * (down.share - down.multipath), 0, 100)) / 100
