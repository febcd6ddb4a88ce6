import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from linksel import InputError, link_budget, load_equipment
from linksel._core.files import preset_names
from linksel.links import RULES, select

ITU = load_equipment("itu")
PRESETS = {name: load_equipment(name) for name in preset_names("equipment")}


def test_the_papers_equations_by_hand():
    links = link_budget(2000, equipment="paper", rain_mm_h=30, humidity_pct=70, visibility_km=4, cn2=5e-15).links
    # RF: 20 + 10 - 112.448 - 0.139 over -174 + 73.010 + 5
    assert links["RF"].snr_db == pytest.approx(13.403, abs=0.002)
    # FSO: 10 - (204.198 - 192) - 3.246 - 2 x 0.5956 over -174 + 90 + 3
    assert links["FSO"].snr_db == pytest.approx(74.365, abs=0.005)
    # THz: 17 + 80 - 148.011 - 0.042 x 70 x 2 over -174 + 100 + 7
    assert links["THz"].snr_db == pytest.approx(10.109, abs=0.002)
    assert links["THz"].capacity_bps == pytest.approx(1e10 * np.log2(1 + 10**1.0109), rel=1e-4)
    assert links["RF"].energy_j_per_bit == pytest.approx(0.1 / (2e7 * np.log2(1 + 10**1.3403)), rel=1e-4)


def test_gas_loss_over_1200_m_at_300_ghz():
    vapour_hpa = 7.5 * 288.15 / 216.7
    saturation_hpa = 17.122  # P.453 at 15 °C and this pressure
    budget = link_budget(1200, humidity_pct=100 * vapour_hpa / saturation_hpa, pressure_hpa=1013.25 + vapour_hpa)
    assert budget.links["THz"].losses_db["gas"] == pytest.approx(6.297, abs=0.002)


@pytest.mark.parametrize(
    ("distance_m", "weather", "expected"),
    [
        (300, {}, "THz"),
        (2500, {}, "FSO"),
        (2500, {"visibility_km": 0.2, "humidity_pct": 100}, "RF"),
        (90_000, {}, None),
    ],
)
def test_each_default_link_wins_somewhere_and_an_outage_is_one(distance_m, weather, expected):
    assert link_budget(distance_m, **weather).selected == expected


def test_the_papers_fallback_does_not_hide_an_outage_in_a_budget():
    assert link_budget(50_000, equipment="paper", visibility_km=0.1).selected is None


def test_rain_that_lowers_the_visibility_is_not_counted_twice():
    dry, wet = (link_budget(1000, visibility_km=0.5, humidity_pct=95, rain_mm_h=rain).links for rain in (0, 50))
    assert wet["FSO"].losses_db["rain"] > 10
    assert wet["FSO"].snr_db == pytest.approx(dry["FSO"].snr_db - wet["FSO"].losses_db["wet"])
    assert dry["THz"].losses_db["fog"] > 0
    assert wet["THz"].losses_db["fog"] == 0


def test_missing_weather_is_not_a_clear_sky():
    budget = link_budget(1000, visibility_km=[20, np.nan, 20], rain_mm_h=[0, 0, np.nan])
    for quantity in ("snr_db", "margin_db", "capacity_bps", "energy_j_per_bit"):
        assert np.isnan(budget.stack(quantity)).tolist() == [[False] * 3, [False, True, True], [True] * 3]
    assert budget.selected.tolist() == ["THz", "RF", None]
    assert budget.known.tolist() == [True, False, False]
    with pytest.raises(InputError, match="no visibility_km"):
        link_budget(1000, {"rain_mm_h": 0, "humidity_pct": 50, "temperature_c": 10})


def test_arrays_broadcast_and_agree_with_single_calls():
    grid = link_budget([[500], [3000]], rain_mm_h=[0, 10, 80])
    single = link_budget(3000, rain_mm_h=10)
    assert grid.stack("snr_db").shape == (2, 3, 3)
    np.testing.assert_allclose(grid.stack("snr_db")[1, 1], single.stack("snr_db")[0])
    assert isinstance(single.links["RF"].snr_db, float)


@pytest.mark.parametrize(
    ("arguments", "hint"),
    [
        ({"distance_m": -5}, "distance_m is -5"),
        ({"distance_m": 0.5}, "not kilometres"),
        ({"distance_m": np.nan}, "distance_m is nan"),
        ({"temperature_c": 288}, "kelvin"),
        ({"pressure_hpa": 101325}, "not Pa"),
        ({"humidity_pct": [0.7, 0.8]}, "fraction"),
        ({"visibility_km": 5000}, "not metres"),
        ({"cn2": -14}, "logarithm"),
        ({"rain": 5}, "not a weather quantity"),
        ({"rule": "best"}, "not a rule"),
        ({"distance_m": [1, 2], "rain_mm_h": [1, 2, 3]}, "broadcast"),
    ],
)
def test_bad_arguments_are_refused_with_a_hint(arguments, hint):
    with pytest.raises(InputError, match=hint):
        link_budget(**{"distance_m": 1000} | arguments)


def test_the_rules_pick_among_feasible_links():
    budget = link_budget([1150, 90_000], humidity_pct=[70, 70])
    capacity_bps = budget.stack("capacity_bps")[0]
    assert capacity_bps[1] < capacity_bps[2] < 1.5 * capacity_bps[1]  # THz is faster, at 1.5 times the power
    assert {rule: select(budget, rule).tolist() for rule in RULES} == {
        "least-energy": [1, -1],
        "highest-snr": [0, -1],
        "highest-capacity": [2, -1],
    }


def test_a_rate_table_steps_at_its_sensitivities():
    link = link_budget(np.geomspace(100, 50_000, 200), equipment="starter").links["radio"]
    level = link.rx_power_dbm
    np.testing.assert_array_equal(
        link.capacity_bps, np.select([level >= -52, level >= -62, level >= -72], [1e10, 5e9, 1e9])
    )
    np.testing.assert_allclose(link.margin_db, level + 72)


@pytest.mark.parametrize("rate_mbps", [1, 300, 10_000, 15_000, 50_000])
def test_feasible_means_carrying_the_required_rate(rate_mbps):
    budget = link_budget(np.geomspace(10, 50_000, 300), equipment=ITU.changed({"min_rate_mbps": rate_mbps}))
    np.testing.assert_array_equal(budget.stack("feasible"), budget.stack("capacity_bps") >= rate_mbps * 1e6)


def test_rain_is_averaged_along_a_long_hop_unless_it_is_said_to_be_uniform():
    default, uniform, p530 = (
        link_budget([100, 8000], equipment=PRESETS["e-band-fso"].changed(change), rain_mm_h=40)
        .links["E-band"]
        .losses_db
        for change in ({}, {"links.E-band.rain": "p838"}, {"links.E-band.rain": "p530"})
    )
    assert default["rain"][0] == pytest.approx(uniform["rain"][0], rel=0.03)
    assert default["rain"][1] < 0.8 * uniform["rain"][1]
    assert (sum(p530.values()) >= sum(default.values())).all()


def test_wet_antennas_have_a_ceiling_fall_away_at_low_frequencies_and_can_be_covered():
    def wet_db(frequency_ghz, rain_mm_h, **settings):
        changes = {f"links.radio.{key}": value for key, value in {"frequency_ghz": frequency_ghz, **settings}.items()}
        budget = link_budget(500, equipment=PRESETS["starter"].changed(changes), rain_mm_h=rain_mm_h)
        return budget.links["radio"].losses_db.get("wet", 0)

    assert wet_db(38, 0) == wet_db(38, 50, wet_loss_db=0) == 0
    assert 1 < wet_db(38, 10) < wet_db(38, 50) < wet_db(38, 3000) <= 14
    assert wet_db(5, 50) < wet_db(38, 50) / 3
    assert wet_db(5, 3000, wet_loss_db=4) == pytest.approx(4, abs=0.01)
    assert [wet_db(25, rain_mm_h) for rain_mm_h in (1, 5, 15, 24)] == pytest.approx([0.95, 1.85, 3.65, 4.85], abs=0.3)


def test_in_snow_light_has_no_advantage_from_its_wavelength():
    """A visibility of 1.5 km at 5% contrast is 13.01 dB in 1.5 km."""

    def loss_db(**weather):
        losses_db = link_budget(1500, visibility_km=1.5, contrast=0.05, **weather).links["FSO"].losses_db
        return losses_db["fog"] + losses_db["snow"] + losses_db["rain"]

    assert loss_db(snow_mm_h=0.1, temperature_c=-5) == pytest.approx(13.01, abs=0.01)
    assert loss_db(rain_mm_h=0.1, temperature_c=-5) == pytest.approx(13.01, abs=0.01)
    assert loss_db(temperature_c=-5) < 8


@given(
    preset=st.sampled_from(sorted(PRESETS)),
    state=st.fixed_dictionaries(
        {
            "distance_m": st.floats(1, 50_000),
            "rain_mm_h": st.floats(0, 200),
            "snow_mm_h": st.floats(0, 10),
            "visibility_km": st.floats(0, 60),
            "humidity_pct": st.floats(5, 100),
            "temperature_c": st.floats(-40, 45),
            "cn2": st.floats(0, 1e-13),
        }
    ),
)
def test_more_distance_rain_snow_or_fog_never_helps(preset, state):
    worsening = {
        "distance_m": np.geomspace(1, 100_000, 120),
        "rain_mm_h": np.append(0, np.geomspace(1e-3, 300, 120)),
        "snow_mm_h": np.append(0, np.geomspace(1e-3, 30, 120)),
        "visibility_km": np.append(np.geomspace(100, 0.005, 120), 0),
    }
    for name, values in worsening.items():
        budget = link_budget(**state | {name: values}, equipment=PRESETS[preset])
        assert (np.diff(budget.stack("snr_db"), axis=0) <= 1e-9).all(), name
        if not preset.startswith("paper"):
            for link in budget.links.values():
                assert all((loss >= 0).all() for loss in link.losses_db.values())
                assert (sum(link.losses_db.values()) >= link.gain_db).all()


def test_a_rate_table_may_reach_below_the_noise():
    spread = ITU.changed({"links.RF.rates": [{"snr_db": -10, "rate_mbps": 2}]})
    link = link_budget(1000, equipment=spread).links["RF"]
    assert link.margin_db == pytest.approx(link.snr_db + 10)
