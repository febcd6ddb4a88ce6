import numpy as np
import pytest

from benchmarks.trials import long_hops
from linksel.propagation.model_error import LOW_FACTOR, SHORT_HOP_FACTOR, weather_factor


def test_the_upper_end_never_falls_with_distance():
    factors = weather_factor(np.geomspace(1, 100_000, 500))
    assert (np.diff(factors) >= 0).all()
    assert 0 < LOW_FACTOR < 1 < factors[0]


def test_a_hop_of_up_to_30_km_can_meet_with_a_fifth_of_the_allowed_time_down():
    assert weather_factor(30_000) < 5


def test_the_later_editions_rain_matches_a_known_figure():
    """11 GHz horizontal, 42 mm/h, 50 km. The scaling to other percentages is itself 0.2% low at 0.01%."""
    assert long_hops.later_fade_db(11, 42, 50_000, 0.01, 0) == pytest.approx(36.8, rel=0.005)


def test_the_upper_end_holds_the_later_editions_rain_on_long_hops():
    table = long_hops.comparison(["Riyadh", "Fairbanks"], (6, 8, 11, 23), (30, 40, 60, 100))
    table = table[table["margin_db"] >= long_hops.LEAST_MARGIN_DB]
    assert table["ratio"].max() > weather_factor(30_000), "these hops should need the growth with distance"
    assert (table["ratio"] <= weather_factor(1000 * table["km"].to_numpy())).all()


def test_the_upper_end_holds_nine_of_italys_links_in_ten_at_every_margin(shared_data):
    from benchmarks.trials.measured_links import italy
    from benchmarks.trials.working_links import errors, held

    shares = held(errors(italy(shared_data / "links" / "openrainer")), SHORT_HOP_FACTOR)
    assert shares.shape == (1, 6)
    assert (shares.to_numpy() >= 0.9).all()
