"""Plans that were once wrong, each on an input of our own and, where they are at hand, on the public records."""

import numpy as np
import pytest

from linksel import Hop, load_equipment, plan, plan_network, read_weather, simulate_weather
from linksel.planning import answer

SCHIPHOL, JFK = (52.32, 4.79), (40.64, -73.78)
RAIN_COLUMNS = ["rain_mm_h", "snow_mm_h"]


@pytest.fixture(scope="module")
def year():
    return simulate_weather(8760, seed=5).drop(columns="source")


@pytest.fixture(scope="module")
def schiphol(shared_data):
    return read_weather(shared_data / "weather" / "knmi" / "schiphol-2011-2020.zip")


@pytest.fixture(scope="module")
def faults(shared_data):
    return shared_data.parent / "faults" / "plans"


def test_coordinates_do_not_meet_on_the_standards_word_alone():
    """Ten years at Schiphol give this hop 37.9 hours a year, and ITU-R P.530 gives it 6.7."""
    result = plan(distance_m=5900, site=(52.3, 4.77), equipment="starter", levels=[(1000, 99.9)])
    assert (result.verdict, result.standard.hybrid.verdict) == ("misses", "meets")
    assert result.standard.hybrid.down_min_per_year == pytest.approx(6.7 * 60, rel=0.02)
    assert 0.5 < result.hybrid.down_min_per_year / (37.9 * 60) < 2


def test_nor_do_links_that_add_their_rates(radio):
    high = radio({3000: -66, 6000: -59}, frequency_ghz=80, antenna_gain_dbi=44).links["radio"]
    low = radio({400: -65}, frequency_ghz=18).links["radio"]
    both = load_equipment().changed({"links": {"high": high, "low": low}, "combine": "sum"})
    result = plan(distance_m=4200, site=SCHIPHOL, equipment=both, levels=[(5000, 99.9)])
    assert result.standard.hybrid.verdict == "meets" != result.verdict


def test_the_multiband_hop_that_misses_in_schiphols_record(faults):
    ends = [(52.31, 4.76, 35), (52.346, 4.76, 40)]
    result = plan(site=ends, equipment=faults / "multiband.toml", levels=[(5000, 99.9)])
    assert result.verdict != "meets"
    assert 0.5 < (100 - result.hybrid.availability_pct) / (100 - 99.75) < 2


def test_terahertz_gets_a_figure_from_coordinates(cli):
    result = cli("plan", "--site", "48.8,2.3", "--distance-m", 500, "--equipment", "300ghz", "--json").json
    assert result["basis"] == "climate" and 99 < result["hybrid"]["availability_pct"] < 100


def test_a_record_without_rain_gives_the_fog_and_the_climate_the_rain(year):
    options = {"distance_m": 1500, "site": (9.99, -84.21), "equipment": "e-band-fso"}
    result, climate = plan(year.drop(columns=RAIN_COLUMNS), **options), plan(**options)
    assert next(iter(result.links["FSO"].down_min_per_year_by_cause)) == "fog"
    assert result.links["E-band"].down_min_per_year == pytest.approx(climate.hybrid.down_min_per_year, rel=0.25)


def test_san_joses_metar_gives_a_plan(cli, shared_data):
    record = shared_data / "weather" / "metar" / "san-jose-costa-rica-2018.txt"
    options = ["--site", "9.99,-84.21", "--distance-m", 1000, "--equipment", "e-band-fso", "--json"]
    result = cli("plan", record, *options).json
    assert result["basis"] == "record"
    assert result["links"]["FSO"]["down_min_per_year_by_cause"]["fog"] > 60
    assert result["links"]["E-band"]["down_min_per_year_by_cause"]["rain"] > 1


@pytest.mark.parametrize("distance_m", [1000, 3000])
@pytest.mark.parametrize("station", ["Schiphol", "JFK"])
def test_without_its_rain_a_record_gives_about_the_same_time_down(schiphol, shared_data, station, distance_m):
    record = read_weather(shared_data / "weather" / "iem" / "jfk-2020.csv") if station == "JFK" else schiphol
    options = {"distance_m": distance_m, "equipment": "e-band-fso", "site": JFK if station == "JFK" else SCHIPHOL}
    whole, rainless = (plan(each, **options).assessed for each in (record, record.drop(columns=RAIN_COLUMNS)))
    pairs = [(one.down_min_per_year, other.down_min_per_year) for one, other in zip(whole, rainless, strict=True)]
    ratios = [after / before for before, after in pairs if before > 10]
    assert len(pairs) == 3 and 0.5 < min(ratios) <= max(ratios) < 2


def test_a_record_and_a_site_give_one_figure_in_a_plan_and_a_network(year, tmp_path):
    (tmp_path / "hops.csv").write_text("hop,lat_a,lon_a,lat_b,lon_b,equipment\nit,41.0,29.0,41.025,29.0,starter\n")
    row = plan_network(tmp_path / "hops.csv", year).hops.iloc[0]
    alone = plan(year, site=[(41.0, 29.0), (41.025, 29.0)], equipment="starter").hybrid
    assert (row["availability_pct"], row["verdict"]) == (pytest.approx(alone.availability_pct, abs=1e-9), alone.verdict)


def test_the_hop_may_come_before_the_weather(year):
    hop, record = Hop(2500, "starter", sites=[(24.0, 25.0)]), year[:2000].assign(rain_mm_h=20.0)
    assert plan(hop).verdict == "meets"
    assert plan(hop, record).hybrid == plan(record, hop).hybrid
    assert plan(hop, record).verdict == "misses"


@pytest.mark.parametrize(("site", "distance_m"), [((-73.98, 40.75), 4000), ((-0.12, 51.5), 100), ((-0.12, 51.5), 4000)])
def test_swapped_coordinates_are_questioned_whatever_the_figure(site, distance_m):
    result = plan(distance_m=distance_m, site=site, equipment="starter", rate_mbps=1000)
    assert result.verdict != "meets"
    assert "swapped" in result.hybrid.reason and "swapped" in result.headline()
    assert "holds up to" not in result.headline()


@pytest.mark.parametrize("hours", [200, 8760])
def test_a_record_does_not_undo_what_the_climate_proves(year, radio, hours):
    options = {"site": SCHIPHOL, "equipment": radio({100: -70}, frequency_ghz=18), "target_pct": 99.999}
    assert plan(None, 2000, **options).verdict == plan(year[:hours], 2000, **options).verdict == "meets"


def test_nor_do_schiphols_ten_years(schiphol, radio):
    options = {"site": SCHIPHOL, "equipment": radio({100: -68}, frequency_ghz=18), "target_pct": 99.999}
    alone = plan(None, 2000, **options)
    assert alone.hybrid.spare_db == pytest.approx(17, abs=1)
    assert alone.verdict == plan(schiphol, 2000, **options).verdict == "meets"


def test_the_order_of_three_links_that_add_up_changes_nothing(schiphol, faults):
    equipment = load_equipment(faults / "three-links.toml")
    orders = (equipment.changed({"links": {name: equipment.links[name] for name in order}}) for order in ("abc", "cba"))
    one, other = (plan(schiphol[:8760], 3000, equipment=each, rate_mbps=1000).hybrid for each in orders)
    assert one.down_min_per_year == pytest.approx(other.down_min_per_year, rel=1e-9) != 0


def test_the_longest_hop_is_where_the_charts_curve_crosses_the_target():
    result = plan(distance_m=2000, site=SCHIPHOL, equipment="starter", rate_mbps=1000)
    down_pct = 100 - result.views.availability_pct[result.hybrid.name]
    crossing_m = np.exp(np.interp(np.log(0.01), np.log(down_pct + 1e-30), np.log(result.views.distances_m)))
    assert result.hybrid.reach_m == pytest.approx(crossing_m, rel=0.01)
    assert f"99.99% at {result.hybrid.reach_m // 10 * 10:,.0f} m" in result.headline()


def test_a_few_dry_days_advise_no_longest_hop(year):
    result = plan(year[:48].assign(rain_mm_h=0.0), 5000, site=(1.3, 103.8), equipment="starter", target_pct=99.9)
    assert result.verdict != "meets"
    assert "Availability falls" not in result.headline()


def test_a_rate_that_only_light_carries_is_not_called_out_of_reach():
    result = plan(distance_m=600, site=SCHIPHOL, equipment=load_equipment().only(["RF", "FSO"]), rate_mbps=9000)
    assert result.verdict == "unproven"
    assert "No hop" not in answer(result)[0]


def test_light_is_planned_up_to_the_longest_hop_allowed():
    assert plan(distance_m=100_000, site=SCHIPHOL, equipment="starter").verdict == "misses"


def test_a_hop_does_not_come_to_meet_by_outgrowing_the_standard(radio):
    """In a desert P.530 is the harsher of the two, and its rain ends at 60 km."""
    equipment = radio({100: -90.7}, frequency_ghz=81.5, antenna_gain_dbi=45, tx_power_dbm=25)
    within, beyond = (
        plan(None, at_m, site=(-24, -69), equipment=equipment, target_pct=99) for at_m in (59_900, 60_100)
    )
    assert all("ITU-R P.530 gives less than the target" in each.hybrid.reason for each in (within, beyond))
    assert (within.verdict, beyond.verdict, beyond.standard) == ("unproven", "unproven", None)


@pytest.mark.parametrize("city", [(-33.45, -70.66, 560), (-12.05, -77.04, 150), (35.7, 51.4, 1200), (43.25, 76.9, 800)])
def test_a_city_beside_mountains_does_not_get_their_thin_air(city):
    """Santiago, Lima, Tehran and Almaty, which the coarse map puts 600 to 3,100 m too high."""
    bare, with_height = (plan(distance_m=800, site=site, equipment="300ghz").hybrid for site in (city[:2], city))
    assert bare.reach_m == pytest.approx(with_height.reach_m, rel=0.03)
