import numpy as np
import pytest

from linksel import InputError
from linksel.propagation import maps, worst_month_pct
from linksel.propagation.p837 import RainClimate

needs_maps = pytest.mark.skipif(not maps.has_maps(), reason="the climate maps are not installed")
# Schiphol, Lagos, Quito, Cherrapunji, Fiji, Greenwich, Yakutsk and Aswan
LAT = np.array([52.32, 6.45, -0.18, 25.3, -16.8, 51.48, 62.03, 24.09])
LON = np.array([4.79, 3.39, -78.47, 91.7, 179.97, -0.01, 129.73, 32.9])
EARTH = np.meshgrid(np.linspace(-90, 90, 61), np.linspace(-180, 180, 49))


@needs_maps
def test_monthly_maps_match_itur():
    from itur.models import itu837, itu1510

    kelvin = itu1510.surface_month_mean_temperature(LAT, LON, list(range(1, 13))).value.T
    assert maps.monthly_temperature_c(LAT, LON) == pytest.approx(kelvin - 273.15, abs=1e-4)
    model = itu837._ITU837_7()
    assert pytest.approx(np.array([model.Mt(LAT, LON, m) for m in model.months])) == maps.monthly_rain_mm(LAT, LON).T
    climate = RainClimate.at(LAT, LON)
    assert 100 * climate.raining_share.sum(axis=-1) == pytest.approx(model.rainfall_probability(LAT, LON))
    for pct in (0.001, 0.1, 1, 3):
        expected = [model.rainfall_rate(LAT[[at]], LON[[at]], pct)[0] for at in range(len(LAT))]
        assert climate.rate_mm_h(pct) == pytest.approx(expected, rel=1e-4, abs=1e-4)


@needs_maps
def test_vapour_and_ground_match_itur():
    from itur.models import itu836

    model = itu836._ITU836_6()
    height_km = model.topo_alt(LAT, LON % 360)
    assert maps.ground_height_m(LAT, LON) == pytest.approx(1000 * height_km, abs=0.01)
    for found, km in (
        (maps.vapour_density_g_m3(LAT, LON), height_km),
        (maps.vapour_density_g_m3(LAT, LON, 0), 0 * LAT),
    ):
        expected = [model.surface_water_vapour_density(LAT, LON % 360, pct, km) for pct in maps.VAPOUR_EXCEEDED_PCT]
        assert pytest.approx(np.array(expected), rel=1e-4) == found.T


@needs_maps
def test_every_place_on_earth_has_a_climate():
    assert (maps.vapour_density_g_m3(*EARTH) >= 0).all()
    climate = RainClimate.at(*EARTH)
    assert climate.mean_mm_h.shape == (49, 61, 12)
    assert (climate.rate_mm_h(0.001) >= climate.rate_mm_h(0.1)).all()
    assert climate.scaled_to(42).rate_mm_h(0.01) == pytest.approx(42, rel=1e-4)


@needs_maps
def test_one_place_is_as_one_of_many():
    for read in (maps.monthly_rain_mm, maps.monthly_temperature_c, maps.ground_height_m, maps.vapour_density_g_m3):
        assert read(LAT[2], LON[2]) == pytest.approx(read(LAT, LON)[2])
        with pytest.raises(InputError, match="latitude_deg"):
            read(91, 0)


def test_the_typical_climate_by_hand():
    climate, median_mm_h = RainClimate.typical(), 1.5 * np.exp(-0.7938)
    exceeded = climate.exceeded_by_month([0, median_mm_h, median_mm_h * np.exp(2 * 1.26)])
    assert exceeded.sum(axis=0) == pytest.approx([0.05, 0.025, 0.05 * 0.02275], rel=1e-4)
    assert climate.rate_mm_h([2.5, 5.1]) == pytest.approx([median_mm_h, 0])


def test_scaling_leaves_places_without_a_rate_alone():
    typical = RainClimate.typical()
    assert typical.scaled_to([60, np.nan]).rate_mm_h(0.01) == pytest.approx([60, typical.rate_mm_h(0.01)])
    assert typical.scaled_to([np.nan] * 3).mean_mm_h.shape == (3, 12)
    with pytest.raises(InputError, match="r001_mm_h"):
        typical.scaled_to(-1)


def test_the_worst_month():
    year_pct = [0, 1e-6, 0.001, 0.01, 1, 10, 100]
    assert worst_month_pct(year_pct) == pytest.approx([0, 12e-6, 0.007, 0.0519, 2.85, 24.71, 100], rel=1e-3)
    assert (np.diff(worst_month_pct(np.geomspace(1e-7, 100, 500))) > 0).all()
    with pytest.raises(InputError, match="year_pct"):
        worst_month_pct(101)
