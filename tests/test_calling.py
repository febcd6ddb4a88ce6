"""One way to call a function on a hop."""

import pandas as pd
import pytest

import linksel
from linksel import Hop, InputError, check, link_budget, plan, replay, run_study, simulate_weather, train
from linksel.policies import Hysteresis
from linksel.switching.gym import SwitchingEnv

HOP, WEATHER = Hop(2500, "e-band-fso"), simulate_weather(200, seed=3)
LOG = pd.DataFrame({"time": pd.date_range("2026-05-01", periods=200, freq="min"), "E-band_rsl_dbm": -41.0})
TREE = {"model": "decision-tree", "folds": 2}


@pytest.mark.parametrize(
    ("function", "name", "data", "options", "figure"),
    [
        (plan, "weather", WEATHER, {}, lambda result: result.summary()["links"]),
        (replay, "weather", WEATHER, {"policies": "highest-snr"}, lambda result: result.policies),
        (check, "log", LOG, {}, lambda result: result.links["E-band"].clear_air_gap_db),
        (SwitchingEnv, "weather", WEATHER, {}, lambda result: result.reset(seed=0)[0].tolist()),
        (train, "weather", WEATHER, TREE, lambda result: (result.labels, result.about["equipment"])),
    ],
    ids=["plan", "replay", "check", "gym", "train"],
)
def test_every_spelling_gives_one_result(function, name, data, options, figure):
    first, *others = (
        function(HOP, data, **options),
        function(data, HOP, **options),
        function(2500, data, equipment="e-band-fso", **options),
        function(**{name: data}, distance_m=2500, equipment="e-band-fso", **options),
        function(data, hop=HOP, **options),
    )
    assert [figure(each) for each in others] == [figure(first)] * 4
    with pytest.raises(InputError, match="hop is given twice"):
        function(HOP, data, distance_m=100, **options)


def test_a_study_takes_a_hop_first():
    options = {"features": ["original"], "models": ["decision-tree"], "folds": 2, "repeats": 1, "jobs": 1}
    assert run_study(HOP, WEATHER, **options).study == run_study(weather=WEATHER, distance_m=HOP, **options).study


def test_there_is_one_hop():
    assert linksel.policies.Hop is Hop
    assert Hop(900, site=(52, 5)) == Hop(900, sites=[(52, 5)])
    hop = Hop.between((52, 5), (52, 5.01))
    assert Hysteresis(hop, safe_link="THz").safe == 2
    assert Hysteresis("e-band-fso").links == ("E-band", "FSO")


def test_a_replay_takes_a_rate_and_curves_can_be_called():
    slow, fast = (replay(500, WEATHER, policies="fixed-RF", rate_mbps=rate) for rate in (None, 5000))
    assert (slow.policies["fixed-RF"].outage_pct, fast.policies["fixed-RF"].outage_pct) == (0, 100)
    assert linksel.curves(HOP, "clear").distance_m == 2500


@pytest.mark.parametrize(
    "call",
    [
        lambda: link_budget(HOP, shadowing_db={"RF": 3}),
        lambda: check(HOP, LOG, assume={"rain_mm_h": 0}),
        lambda: plan(HOP, r001_mm_h=30, peaks=False),
        lambda: replay(log=LOG, equipment=HOP.equipment.only(["E-band"]), site=(52, 5)),
        lambda: train(HOP, WEATHER, core="cortex-m0"),
    ],
)
def test_an_argument_that_cannot_be_used_is_refused(call):
    with pytest.raises(InputError):
        call()
