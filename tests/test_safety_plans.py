"""More loss never helps a plan, less evidence never does, and one question has one answer."""

from typing import NamedTuple

import numpy as np
import pandas as pd
import pytest

from linksel import check, link_budget, plan, plan_network, simulate_weather
from linksel._core.units import YEAR_MIN
from linksel._display.words import percent_in_words
from linksel.links import Equipment
from linksel.planning.results import VERDICTS

BASES = ("climate", "record", "both", "no rain")
PLACES = [(52.3, 4.8), (1.35, 103.8), (24.0, 25.0), (-16.5, -68.1), (69.6, 19.0), (-16.8, 179.99), (40.7, -74.0)]
SEEDS = range(4)
"""Each has another of the four kinds of equipment: a radio, a radio and a laser, and either of two that add up."""
CASES = [*(("climate", seed) for seed in SEEDS), ("record", 3), ("both", 1), ("both", 2), ("no rain", 1)]
each_case = pytest.mark.parametrize(("basis", "seed"), CASES)


class Case(NamedTuple):
    weather: pd.DataFrame | None
    distance_m: float
    site: tuple[float, float] | None
    equipment: Equipment
    rate_mbps: float
    target_pct: float

    def plan(self, **changes):
        return plan(**self._asdict() | changes)


def link_with_margin(rng, distance_m, **settings):
    """Its two modulations lie where the weather can reach them."""
    link = {"tx_power_dbm": 20, "power_draw_w": 40, "rates": [{"rate_mbps": 100, "sensitivity_dbm": -90}]} | settings
    alone = Equipment.model_validate({"links": {"it": link}})
    lowest_dbm = float(link_budget(distance_m, equipment=alone).links["it"].rx_power_dbm) - rng.uniform(12, 40)
    lowest_dbm = max(lowest_dbm, -110)
    steps = ((100, 0), (400, rng.uniform(4, 10)))
    return link | {"rates": [{"rate_mbps": rate, "sensitivity_dbm": lowest_dbm + step_db} for rate, step_db in steps]}


def generated(basis, seed, hours=96):
    number = len(SEEDS) * BASES.index(basis) + seed
    rng = np.random.default_rng(number)
    frequency_ghz = float(2 * 450 ** (number * 0.6 % 1.03 / 1.03))
    distance_m = round(rng.uniform(0.5, 1.5) * min(100_000 / frequency_ghz, 4000 if seed % 2 else 25_000))
    radio = {"kind": "radio", "antenna_gain_dbi": 45}
    links = {"radio": link_with_margin(rng, distance_m, frequency_ghz=frequency_ghz, **radio)}
    if seed % 4 >= 2:
        links["other"] = link_with_margin(rng, distance_m, frequency_ghz=rng.uniform(6, 90), **radio)
    if seed % 2:
        optics = {"kind": "optical", "wavelength_nm": 1550, "divergence_mrad": 1.5, "aperture_mm": 100}
        links["laser"] = link_with_margin(rng, distance_m, **optics)
    is_sum = seed % 4 >= 2
    equipment = Equipment.model_validate({"links": links, "combine": "sum" if is_sum else "select"})
    weather = simulate_weather(hours, seed=number).drop(columns="source")
    weather.loc[rng.choice(hours, 4, replace=False), "rain_mm_h"] = rng.uniform(3, 25, 4)
    weather.loc[rng.choice(hours, 4, replace=False), "visibility_km"] = rng.uniform(0.1, 0.8, 4)
    return Case(
        {"climate": None, "no rain": weather.drop(columns=["rain_mm_h", "snow_mm_h"])}.get(basis, weather),
        distance_m,
        None if basis == "record" else PLACES[number % len(PLACES)],
        equipment,
        float(rng.choice([200, 500] if is_sum else [100, 400])),
        float(rng.choice([99, 99.9, 99.99])),
    )


def assert_no_better(after, before):
    for worse, better in zip(after.assessed, before.assessed, strict=True):
        assert worse.availability_pct <= better.availability_pct + 1e-9, worse.name
        assert VERDICTS.index(worse.verdict) >= VERDICTS.index(better.verdict), worse.name


@each_case
def test_more_loss_never_helps(basis, seed):
    case = generated(basis, seed)
    base, links = case.plan(), case.equipment.names
    harsher = [
        {"distance_m": 1.3 * case.distance_m},
        {"equipment": case.equipment.changed({f"links.{name}.tx_power_dbm": 17 for name in links})},
        {"rate_mbps": case.rate_mbps + 300},
    ]
    if basis in ("climate", "no rain"):
        assert_no_better(*(case.plan(r001_mm_h=factor * max(base.r001_mm_h, 1)) for factor in (1.5, 1)))
    else:
        harsher.append({"weather": case.weather.assign(rain_mm_h=1.5 * case.weather["rain_mm_h"])})
    if basis != "climate":
        harsher.append({"weather": case.weather.assign(visibility_km=case.weather["visibility_km"] / 2)})
    for change in harsher:
        assert_no_better(case.plan(**change), base)


@pytest.mark.parametrize("seed", SEEDS)
def test_no_verdict_improves_along_a_line_of_ever_longer_hops(seed, tmp_path):
    (tmp_path / "hop.toml").write_text(generated("climate", seed).equipment.to_toml())
    north_deg = np.geomspace(1e-4, 0.89, 30)
    rows = [
        {"lat_a": lat - north_deg / 2, "lat_b": lat + north_deg / 2, "lon_a": lon, "lon_b": lon, "target_pct": target}
        for lat, lon in PLACES
        for target in (99, 99.99, 99.999)
    ]
    hops = pd.concat(map(pd.DataFrame, rows), ignore_index=True).assign(equipment=str(tmp_path / "hop.toml"))
    planned = plan_network(hops.assign(hop=hops.index), rate_mbps=100).hops
    for rising in (planned["verdict"].map(VERDICTS.index), -planned["availability_pct"], -planned["at_least_pct"]):
        assert np.diff(rising.to_numpy().reshape(len(rows), -1)).min() > -1e-6


@pytest.mark.parametrize(("basis", "seed"), [("record", 0), ("record", 1), ("both", 2), ("no rain", 1)])
def test_losing_the_worst_rows_never_turns_a_miss_into_meets(basis, seed):
    case = generated(basis, seed, hours=8760)._replace(target_pct=99)
    name = "laser" if "laser" in case.equipment.links else "radio"
    column, sign = ("visibility_km", -1) if name == "laser" else ("rain_mm_h", 1)
    case = case._replace(equipment=case.equipment.only([name]), rate_mbps=400)
    case = case._replace(distance_m=1.5 * case.plan().hybrid.reach_interval_m[1])
    assert case.plan().verdict == "misses"
    record = case.weather
    worst = sign * record[column] > (sign * record[column]).quantile(0.96)
    blank = record.assign(**{column: record[column].mask(worst)})
    for poorer in (blank, record[~worst], blank.assign(**{column: blank[column].ffill()})):
        assert case.plan(weather=poorer).verdict != "meets"
    if name == "laser":
        assert case.plan(weather=None, site=PLACES[0]).verdict != "meets"


@each_case
def test_one_question_has_one_answer(basis, seed, tmp_path):
    case = generated(basis, seed)
    if case.site:
        lat, lon = case.site
        case = case._replace(site=[(lat, lon), (lat + case.distance_m / 111_000, lon)], distance_m=None)
    result = case.plan()
    level, best = result.levels[0], result.hybrid

    assert (level.availability_pct, level.verdict, level.spare_db) == (
        best.availability_pct,
        best.verdict,
        best.spare_db,
    )
    in_table = result.to_frame().iloc[-1][["Availability (%)", "Verdict", "Longest hop (m)"]]
    assert in_table.tolist() == [best.availability_pct, best.verdict, best.reach_m]
    assert not best.down_min_per_year or f"up {percent_in_words(best.availability_pct)} of" in result.headline()
    for each in result.assessed:
        low, high = each.availability_interval_pct
        assert low - 1e-9 <= each.availability_pct <= high + 1e-9
        assert each.worst_month_availability_pct <= each.availability_pct + 1e-9
        assert each.down_min_per_year == pytest.approx((1 - each.availability_pct / 100) * YEAR_MIN, abs=1e-6)
        assert sum(each.down_min_per_year_by_cause.values()) == pytest.approx(each.down_min_per_year, abs=1e-6)
        assert each.verdict != "meets" or (low >= case.target_pct - 1e-9 and each.spare_db >= 0)
        assert each.verdict != "misses" or each.availability_pct < case.target_pct
        on_chart = result.views.availability_pct[each.name] >= case.target_pct
        assert on_chart.tolist() == (np.floor(result.views.distances_m) <= each.reach_m).tolist()

    if 0 < best.reach_m < result.longest_searched_m - 1:
        at_m = (best.reach_m, 1.01 * best.reach_m + 1)
        at, beyond = (case.plan(distance_m=each, site=result.hop.middle).hybrid.availability_pct for each in at_m)
        assert 100 - at <= 1.01 * (100 - case.target_pct) and beyond < case.target_pct

    backwards = case.equipment.changed({"links": dict(reversed(case.equipment.links.items()))})
    other = case.plan(equipment=backwards, site=case.site and case.site[::-1]).hybrid
    assert (other.links, other.verdict) == (best.links[::-1], best.verdict)
    for name in ("availability_pct", "availability_interval_pct", "spare_db", "reach_m", "mean_capacity_bps"):
        assert getattr(other, name) == pytest.approx(getattr(best, name), rel=1e-9), name

    if case.site:
        (tmp_path / "hop.toml").write_text(case.equipment.to_toml())
        ends = dict(zip(("lat_a", "lon_a", "lat_b", "lon_b"), np.ravel(case.site), strict=True))
        hops = pd.DataFrame([{"hop": "it", "equipment": str(tmp_path / "hop.toml")} | ends])
        row = plan_network(hops, case.weather, rate_mbps=case.rate_mbps, target_pct=case.target_pct).hops.iloc[0]
        assert (row["verdict"], row["reason"]) == (level.verdict, level.reason)
        assert (row["at_least_pct"], row["at_most_pct"]) == pytest.approx(level.availability_interval_pct, rel=1e-9)
        for name in ("availability_pct", "worst_month_availability_pct", "spare_db", "climate_pct"):
            expected = np.float64(getattr(level, name))
            assert row[name] == pytest.approx(expected, rel=1e-9, nan_ok=True), name


@pytest.mark.parametrize(("basis", "seed"), [("record", 0), ("record", 3), ("both", 1), ("both", 2)])
def test_a_check_predicts_what_the_plan_gives(basis, seed):
    case = generated(basis, seed)._replace(rate_mbps=400)
    times = pd.date_range(case.weather["time"].iloc[0], periods=6 * len(case.weather), freq="10min")
    noise_db = np.random.default_rng(seed).normal(0, 0.5, len(times))
    log = pd.DataFrame({"time": times} | {f"{name}_rsl_dbm": noise_db - 40 for name in case.equipment.links})
    options = {name: getattr(case, name) for name in ("equipment", "weather", "rate_mbps", "site")}
    checked, planned = check(log, case.distance_m, **options), case.plan()
    for name, each in planned.links.items():
        assert 100 - checked.links[name].predicted_availability_pct == pytest.approx(100 - each.availability_pct)
