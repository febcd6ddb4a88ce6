import numpy as np
import pytest

from linksel import Hop, InputError, Site, link_budget, plan, propagation, simulate_weather, write_report
from linksel.links import Equipment
from linksel.links.climate import Climate
from linksel.planning import answer
from linksel.propagation import maps

LAGOS, NEW_YORK = (6.45, 3.39), (40.64, -73.78)


@pytest.mark.parametrize(
    ("site", "r001_mm_h", "distance_m", "frequency_ghz", "losses_db"),
    [
        (LAGOS, 83.68, 1800, 83.5, [16.95, 45.34, 79.96]),
        ((1.29, 103.85), 99.78, 8000, 23, [18.41, 48.79, 93.01]),
        ((40.42, -3.70), 25.27, 8000, 23, [6.04, 16.02, 30.53]),
    ],
)
def test_rain_is_itu_rpys(radio, site, r001_mm_h, distance_m, frequency_ghz, losses_db):
    settings = {"frequency_ghz": frequency_ghz, "tx_power_dbm": 40}
    level_dbm = link_budget(distance_m, equipment=radio({1: -99}, **settings)).links["radio"].rx_power_dbm
    rates = {rate: level_dbm - loss_db for rate, loss_db in zip((300, 200, 100), losses_db, strict=True)}
    result = plan(distance_m=distance_m, site=site, equipment=radio(rates, multipath="none", **settings))
    assert (result.basis, result.r001_mm_h) == ("climate", pytest.approx(r001_mm_h, rel=0.001))
    modes = result.standard.links["radio"].modes
    assert [mode.fade_margin_db for mode in modes] == pytest.approx(losses_db[::-1])
    assert [100 - mode.availability_pct for mode in modes] == pytest.approx([0.001, 0.01, 0.1], rel=0.005)


@pytest.mark.parametrize(
    ("site", "distance_m", "frequency_ghz", "margin_db", "expected"),
    [
        ((52.32, 4.79), 40_000, 6.2, 18.3, (34.58, 0.3916, 444)),
        ((52.32, 4.79), 40_000, 6.2, 35, (34.58, 0.01093, 11.5)),
        (NEW_YORK, 25_000, 11.2, 10, (8.574, 0.6295, 1187)),
    ],
)
def test_multipath_is_the_standards(site, distance_m, frequency_ghz, margin_db, expected):
    climate = Climate.at(*site, 60, 60)
    p0_pct = propagation.multipath_occurrence_pct(frequency_ghz, distance_m, climate.factor, 60)
    minutes = 525_960 * climate.multipath_outage(frequency_ghz, distance_m, margin_db)
    assert (p0_pct, propagation.multipath_outage_pct(p0_pct, margin_db), minutes) == pytest.approx(expected, rel=0.005)


@pytest.mark.filterwarnings("ignore")
def test_1000_hops_over_land_agree_with_itu_rpy():
    from itur.models import itu530, itu837

    rng = np.random.default_rng(1)
    lat, lon = rng.uniform(-55, 70, 6000), rng.uniform(-180, 180, 6000)
    land = np.flatnonzero(itu530._ITU530_17_.s_a(lat, lon % 360) > 5)[:1000]
    lat, lon, km, pct = lat[land], lon[land], rng.uniform(0.2, 60, 1000), 10 ** rng.uniform(-3, 0, 1000)
    heights_m = rng.uniform(10, 900, (2, 1000))
    assert len(land) == 1000 and (lat < 0).sum() > 100
    r001_mm_h, climate = maps.rain_rate_001_mm_h(lat, lon), Climate.at(lat, lon, *heights_m)
    np.testing.assert_allclose(r001_mm_h, itu837.rainfall_rate(lat, lon, 0.01).value, rtol=1e-6, atol=1e-9)
    for ghz in (7, 23, 83.5):
        theirs_db = itu530.rain_attenuation(lat, lon, km, ghz, 0, pct, tau=90).value
        is_valid = theirs_db > 0.01  # where its denominator turns negative, ITU-Rpy gives a negative loss
        at_1_pct_db = propagation.rain_fade_db(ghz, r001_mm_h, 1000 * km, 1, 90)
        np.testing.assert_allclose(
            propagation.rain_outage_pct(ghz, at_1_pct_db, theirs_db)[is_valid], pct[is_valid], rtol=1e-4
        )
        p0_pct = propagation.multipath_occurrence_pct(
            ghz, 1000 * km, climate.factor, climate.lower_m, climate.rise_m / km
        )
        theirs_pct = itu530.multipath_loss_for_A(lat, lon, *heights_m, km, ghz, 45).value
        np.testing.assert_allclose(propagation.multipath_outage_pct(p0_pct, 45), theirs_pct, rtol=1e-4)


def test_more_margin_always_helps_and_never_promises_perfection():
    margins_db = np.linspace(0.01, 200, 4000)
    for outage_pct in (
        propagation.rain_outage_pct(38, 3, margins_db),
        propagation.multipath_outage_pct(300, margins_db),
    ):
        assert (np.diff(outage_pct) <= 0).all() and outage_pct[-1] > 0


def test_meets_needs_the_standard_too(radio):
    def planned(spare_db, weather=None):
        level_dbm = link_budget(1000, equipment=radio({1: -99}, frequency_ghz=38)).links["radio"].rx_power_dbm
        threshold_dbm = level_dbm - propagation.rain_fade_db(38, 42, 1000, 0.01, 90) - spare_db
        return plan(weather, 1000, r001_mm_h=42, equipment=radio({1: threshold_dbm}, frequency_ghz=38))

    short, enough = planned(-1), planned(1)
    assert (short.standard.hybrid.verdict, enough.standard.hybrid.verdict) == ("misses", "meets")
    assert enough.standard.hybrid.spare_db == pytest.approx(1, abs=0.07)
    assert (enough.verdict, planned(35).verdict) == ("misses", "meets")  # the standard knows no wet antenna
    dry = planned(-1, simulate_weather(100).assign(rain_mm_h=0.0, snow_mm_h=0.0))
    assert dry.verdict == "unproven" and "P.530 gives less" in dry.hybrid.reason


def test_the_standard_covers_only_microwaves_and_60_km(radio):
    result = plan(Hop(1000, sites=[LAGOS]))
    assert list(result.standard.links) == ["RF"]
    assert [result.links[name].best_case for name in ("RF", "FSO", "THz")] == [False, True, False]
    assert result.hybrid.left_out == ("FSO",)
    assert "No map gives fog" in " ".join(answer(result))
    assert plan(distance_m=1000, site=LAGOS, equipment="300ghz").standard is None
    far = plan(distance_m=70_000, site=LAGOS, equipment=radio({100: -75}, frequency_ghz=7))
    assert far.standard is None and 90 < far.hybrid.availability_pct < 100


def test_with_a_record_and_a_place_meets_needs_both(radio):
    options = {"equipment": radio({1000: -55}, frequency_ghz=83.5, antenna_gain_dbi=50), "target_pct": 99.9}
    record = simulate_weather(8760, seed=5)
    record["rain_mm_h"] = record["rain_mm_h"].clip(upper=0.3)
    temperate, both = plan(record, 5000, **options), plan(record, 5000, site=(1.29, 103.85), **options)
    assert both.hybrid.availability_pct == temperate.hybrid.availability_pct > 99.9
    assert both.standard.hybrid.availability_pct < 99.9
    assert (both.basis, both.verdict, both.hybrid.verdict) == ("record", "unproven", "unproven")
    assert "P.530" in answer(both)[0]


@pytest.mark.parametrize("basis", [{"r001_mm_h": 30}, {"weather": simulate_weather(200)}])
def test_links_that_add_their_rates(radio, basis):
    link = radio({130: -75, 260: -60}, frequency_ghz=18).links["radio"]
    either, both = (Equipment(links={"H": link, "V": link}, combine=combine) for combine in ("select", "sum"))
    assert plan(distance_m=9000, equipment=either, rate_mbps=500, **basis).hybrid.availability_pct == 0
    result = plan(distance_m=9000, equipment=both, rate_mbps=500, **basis)
    assert result.hybrid.availability_pct == pytest.approx(result.links["H"].modes[1].availability_pct)
    assert 500e6 < result.hybrid.mean_capacity_bps < 520e6
    assert link_budget(9000, equipment=both, rate_mbps=500).capacity_bps == 520e6


def test_equipment_as_a_data_sheet_gives_it():
    rates = [
        {"name": "QPSK", "rate_mbps": 100, "sensitivity_dbm": -80, "tx_power_dbm": 23},
        {"name": "1024QAM", "rate_mbps": 500, "sensitivity_dbm": -55, "tx_power_dbm": 17},
    ]
    link = {"kind": "radio", "frequency_ghz": 18, "antenna_gain_dbi": [33, 39], "power_draw_w": 40, "gas": "none"}
    equipment = Equipment.model_validate({"links": {"radio": link | {"rates": rates, "fog": "none"}}})
    modes = plan(distance_m=1000, r001_mm_h=30, equipment=equipment).links["radio"].modes
    # 72 dB of antennas less 117.55 dB of free space
    expected = [("QPSK", pytest.approx(57.45, abs=0.01)), ("1024QAM", pytest.approx(26.45, abs=0.01))]
    assert [(mode.name, mode.fade_margin_db) for mode in modes] == expected
    assert Equipment.model_validate_json(equipment.model_dump_json()) == equipment


def test_several_service_levels_in_one_run(radio):
    options = {"distance_m": 4000, "r001_mm_h": 60, "equipment": radio({100: -85, 1000: -50}, frequency_ghz=18)}
    result = plan(levels=[(100, 99.99), (1000, 99.999)], **options)
    assert ([level.verdict for level in result.levels], result.verdict) == (["meets", "misses"], "misses")
    alone = plan(rate_mbps=1000, **options)
    assert result.levels[1].availability_pct == alone.hybrid.availability_pct
    assert result.levels[1].standard.availability_pct == alone.standard.hybrid.availability_pct
    assert "misses the 99.999% target" in result.headline()


def test_clearance_by_hand():
    """17.3 sqrt(20 x 20 / (6 x 40)) = 22.3 m, and 20 x 20 / 17 = 23.5 m."""
    assert propagation.fresnel_radius_m(6, 40_000) == pytest.approx(22.3, abs=0.1)
    assert propagation.earth_bulge_m(40_000) == pytest.approx(23.5, abs=0.1)


def test_a_customers_report_names_the_sites_and_no_flag(tmp_path):
    ends = [Site(40.7484, -73.9857, 80, "Midtown"), Site(40.80, -73.90, 60, "<Bronx>")]
    record = simulate_weather(300).drop(columns=["solar_hour", "visibility_km"])
    page = write_report(plan(record, site=ends), tmp_path).read_text(encoding="utf-8").partition("<body>")[2]
    assert all(words in page for words in ("Midtown", "&lt;Bronx&gt;", "Fade margin", "Fresnel", "Modulation"))
    assert "--" not in page and "`" not in page


def test_a_typed_rain_rate_needs_no_maps(monkeypatch):
    monkeypatch.setattr(maps, "find_spec", lambda name: None)
    maps._grid.cache_clear()
    assert plan(distance_m=9000, site=LAGOS, r001_mm_h=80).links["RF"].availability_pct > 90
    with pytest.raises(InputError, match=r"\[climate\]"):
        plan(distance_m=9000, site=LAGOS)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"distance_m": 1000}, "weather or a climate"),
        ({"site": LAGOS}, "no length"),
        ({"site": (103.85, 1.29), "distance_m": 1000}, "latitude first"),
        ({"site": [LAGOS, NEW_YORK]}, "apart"),
        ({"site": [(52, 4), (52, 4.1)], "distance_m": 2000}, "6,868 m apart"),
        ({"site": "52;4", "distance_m": 2000}, "LAT,LON"),
        ({"site": LAGOS, "distance_m": 101_000}, "distance_m"),
        ({"site": LAGOS, "distance_m": 1000, "levels": [(99.99, 1000)]}, "target_pct"),
    ],
)
def test_bad_arguments_are_refused(arguments, message):
    with pytest.raises(InputError, match=message):
        plan(**arguments)
