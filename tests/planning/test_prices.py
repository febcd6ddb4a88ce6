from itertools import combinations

import numpy as np
import pandas as pd
import pytest

from benchmarks.catalogues import catalogue, cheapest_by_separate_plans
from linksel import InputError, link_budget, load_equipment, plan, plan_network, simulate_weather
from linksel.planning import Judge, locate
from linksel.planning.bounds import least_high

ENDS = [(52.3, 4.8), (52.33, 4.8)]


@pytest.mark.parametrize(
    ("seed", "combine", "rate_mbps", "weather"),
    [(0, "select", 900, None), (1, "sum", 2500, None), (2, "select", 900, simulate_weather(200, seed=1))],
)
def test_the_cheapest_is_that_of_separate_plans(seed, combine, rate_mbps, weather):
    links = catalogue(6, seed, combine)
    options = {"site": ENDS, "weather": weather, "levels": [(rate_mbps, 99), (100, 99.99)]}
    result = plan(equipment=links, **options)
    assert result.cheapest.price == cheapest_by_separate_plans(links, **options)
    assert result.hop.links == result.cheapest.links and result.verdict == "meets"
    assert f"cheapest set that meets every level is {result.hybrid.name}" in result.headline()
    reversed_links = plan(equipment=links.only(links.names[::-1]), **options).cheapest.links
    assert set(reversed_links) == set(result.cheapest.links)


@pytest.mark.parametrize("combine", ["select", "sum"])
@pytest.mark.parametrize("distance_m", [1500.0, 18_000.0])
def test_no_bound_is_above_the_judge(combine, distance_m):
    links = catalogue(8, 3, combine)
    judge = Judge(links, locate(distance_m, 52.3, 4.8, np.full(2, np.nan), np.nan), None, [], [1])
    sets = [each for size in (1, 2, 3) for each in combinations(range(8), size)]
    for rate_mbps in (150, 1200):
        bounds = least_high(judge, links.names, np.array([(*each, -1, -1)[:3] for each in sets]), rate_mbps)
        exact = [judge.estimate(tuple(links.names[at] for at in each), rate_mbps).high for each in sets]
        assert (bounds <= exact).all()
        assert combine == "sum" or bounds == pytest.approx(exact, rel=0.01)


def test_with_no_set_that_meets_the_plan_is_of_the_nearest():
    result = plan(site=ENDS, equipment=catalogue(6, 0), levels=[(5000, 99.999)])
    assert result.cheapest is None and result.verdict == result.offers[0].verdict != "meets"
    assert result.headline().startswith("No set")


def test_a_missing_price_is_not_zero():
    with pytest.raises(InputError, match="laser has no price"):
        plan(site=ENDS, equipment=load_equipment("starter").changed({"links.radio.price": 100}))


def test_a_network_gives_each_hop_the_set_of_its_plan():
    links, levels = catalogue(12, 4), [(900, 99.9), (100, 99.99)]
    table = pd.DataFrame({"hop": [1, 2, 3], "lat_a": 52.3, "lon_a": 4.8, "lat_b": [52.305, 52.33, 52.6], "lon_b": 4.8})
    for hop in plan_network(table, equipment=links, levels=levels).hops.itertuples():
        alone = plan(site=[ENDS[0], (hop.lat_b, 4.8)], equipment=links, levels=levels)
        assert (hop.cheapest, hop.verdict, hop.price) == (alone.cheapest, alone.verdict, alone.offers[0].price)


def test_power_draw_is_needed_only_for_energy():
    unstated = load_equipment("starter").changed({f"links.{name}.power_draw_w": None for name in ("radio", "laser")})
    result = plan(simulate_weather(100), 1000, equipment=unstated)
    assert result.hybrid.energy_j_per_bit is None and result.hybrid.mean_capacity_bps > 1e9
    assert link_budget(1000, equipment=unstated).selected == "radio"
    with pytest.raises(InputError, match=r"needs links\.radio\.power_draw_w"):
        plan(simulate_weather(100), 1000, equipment=unstated, rule="least-energy")
