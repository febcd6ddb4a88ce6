import numpy as np
import pandas as pd
import pytest

from linksel import InputError, Trace, link_budget, load_equipment, plan, replay, simulate_weather, train
from linksel.policies import Fixed, Hysteresis, SwitchedHop
from linksel.switching import Device, answer
from linksel.switching.simulation import SimulatedHop
from linksel.switching.sources import from_weather

CLEAR = {
    "temperature_c": 15,
    "humidity_pct": 60,
    "pressure_hpa": 1013,
    "rain_mm_h": 0,
    "visibility_km": 20,
    "cn2": 1e-14,
}


def steady(hours, **changes):
    time = pd.date_range("2024-03-01", periods=hours, freq="h", tz="UTC")
    return pd.DataFrame({"time": time, "duration_s": 3600.0, **(CLEAR | changes)}).astype({"visibility_km": float})


def simulate(record, device, step_s=10):
    return SimulatedHop(from_weather(record, SwitchedHop(1000), device, step_s), SwitchedHop(1000), device)


@pytest.fixture(scope="module")
def weather():
    return simulate_weather(24 * 16, seed=2)


@pytest.fixture(scope="module")
def result(weather):
    return replay(weather, 1500, step_s=30)


def test_every_built_in_policy_is_scored_on_the_later_half_and_none_beats_the_bound(result):
    assert len(result.policies) == 10
    assert (result.hours, result.training_hours, result.start.day) == (192, 192, 9)
    for score in result.policies.values():
        assert score.gap_to_bound_pct == pytest.approx(score.outage_pct - result.bound.outage_pct)
        assert score.gap_to_bound_pct >= 0
        assert score.mean_capacity_bps <= result.capacity_ceiling_bps


def test_the_intervals_cover_the_truth_in_about_95_records_of_100():
    # Each hour is down with a chance of a tenth, so the outage is 10% and the throughput 9 Gbit/s.
    equipment, rng = load_equipment().only(["FSO"]), np.random.default_rng(0)
    start_s, hour_s = 3600.0 * np.arange(24 * 40), np.full(24 * 40, 3600.0)
    covered = []
    for _ in range(80):
        trace = Trace(equipment, start_s, hour_s, hour_s, {"FSO": np.where(rng.random(len(hour_s)) < 0.1, 0.0, 30)})
        score = replay(log=trace, policies="FSO").policies["FSO"]
        pairs = [(score.outage_interval_pct, 10), (score.mean_capacity_interval_bps, 9e9)]
        covered.append([low <= truth <= high for (low, high), truth in pairs])
    assert np.mean(covered, axis=0).min() >= 0.87


def test_a_replay_is_a_result(result):
    assert repr(result).startswith("<Replay: SYNTHETIC WEATHER, not a real site. At 1,500 m, use ")
    assert result.to_frame()["Policy"][0] == result.recommended
    assert "Mean throughput (Mbit/s)" in result._repr_html_()
    assert result.plot().get_xlabel() == "Outage (%)"


def test_a_long_hop_has_the_multipath_of_its_plan():
    hop, record = SwitchedHop(20_000, load_equipment("itu").only(["RF"])), steady(8784)
    device = {"fading_db": 0, "extra_loss_db": 0}
    planned = plan(record, hop).hybrid.availability_pct
    outage = replay(record, hop, policies="RF", device=device, step_s=60).policies["RF"].outage_pct
    assert planned < 99.95
    assert outage == pytest.approx(100 - planned, rel=0.3)


def test_modems_that_lose_lock_cost_no_throughput(weather):
    locked, lost = (
        replay(weather, 1500, policies="hysteresis", step_s=60, device={"lock_margin_db": db}).policies["hysteresis"]
        for db in (300, 3)
    )
    assert lost.mean_capacity_bps == pytest.approx(locked.mean_capacity_bps, rel=0.01)
    simulated = simulate(steady(2, visibility_km=[20, 0.05]), Device(missing_pct=0, weather_ramp_s=0))
    read = next(simulated.stretches(range(720), ["FSO_snr_db"])).readings.values["FSO_snr_db"]
    assert np.isneginf(read).tolist() == [False] * 361 + [True] * 359


def test_given_thresholds_are_scored_as_given(weather):
    policies = {"hard": Hysteresis(SwitchedHop(1500), 0, 0, 0), "tuned": "hysteresis"}
    found = replay(weather, 1500, policies=policies, thresholds={"leave_db": 0, "band_db": 0, "hold_s": 0}, step_s=60)
    assert found.policies["hard"].parameters == {"leave_db": 0, "band_db": 0, "hold_s": 0}
    assert found.policies["hard"] == found.policies["given"]
    assert found.policies["hard"].switches > 10 * found.policies["tuned"].switches


def test_a_missed_target_is_stated_and_a_rule_is_recommended(result):
    assert not result.comparison.target_met
    assert not result.fitted[result.recommended].is_learned
    assert f"use {result.recommended}" in answer(result)[0]
    assert "misses the target" in answer(result)[1]


@pytest.mark.parametrize("switch_delay_s", [0.5, 60, 200])
def test_the_bound_holds_where_every_link_fails_at_times(weather, switch_delay_s):
    device = {"switch_delay_s": switch_delay_s, "fading_db": 8}
    found = replay(weather[:40], 30_000, equipment="e-band-fso", device=device, step_s=60)
    assert 0 < found.bound.outage_pct <= min(score.outage_pct for score in found.policies.values()) + 1e-12


def test_a_perfect_device_agrees_with_the_plan(weather):
    calm = {"links.FSO.turbulence": "none", "links.FSO.jitter_mrad": 0, "links.RF.rician_k_db": None}
    options = {"equipment": load_equipment().changed(calm), "peaks": False}
    planned = plan(weather, 1500, **options)
    found = replay(weather, 1500, policies=["FSO", "THz", "highest-capacity"], device="perfect", step_s=60, **options)
    for name, service in [
        ("FSO", planned.links["FSO"]),
        ("THz", planned.links["THz"]),
        ("highest-capacity", planned.hybrid),
    ]:
        assert found.policies[name].outage_pct == pytest.approx(100 - service.availability_pct, abs=1e-6)
        assert found.policies[name].mean_capacity_bps == pytest.approx(service.mean_capacity_bps)
    assert found.policies["highest-capacity"].energy_j_per_bit == pytest.approx(planned.hybrid.energy_j_per_bit)


def test_each_switch_costs_its_delay_and_energy():
    foggy = steady(3, visibility_km=[20, 0.05, 20])
    device = {"snr_noise_db": 0, "fading_db": 0, "missing_pct": 0, "weather_ramp_s": 0, "switch_delay_s": 4}
    score = replay(foggy, 2500, policies="highest-capacity", device=device).policies["highest-capacity"]
    # The fog is seen one step of 10 s late, and so is its end.
    assert score.switches == 2
    assert score.outage_pct == pytest.approx(100 * (10 + 2 * 4) / 10_800)
    joules = 40 * 7200 + 28 * 3600 + 2 * 50
    assert score.energy_j_per_bit * score.mean_capacity_bps * 10_800 == pytest.approx(joules)


@pytest.mark.parametrize(("change", "peaks"), [({"visibility_km": 0.05}, True), ({"rain_mm_h": 80.0}, False)])
def test_changing_future_weather_changes_no_earlier_decision(weather, change, peaks):
    changed = pd.concat([weather[:250], weather[250:].assign(**change)])
    one, other = (replay(record, 1500, step_s=60, peaks=peaks) for record in (weather, changed))
    before = (250 - 192) * 60
    for name in one.fitted:
        np.testing.assert_array_equal(one.schedules[name][: before + 1], other.schedules[name][: before + 1])
    assert (one.schedules["hysteresis"] != other.schedules["hysteresis"]).any()


def test_no_reading_knows_of_a_later_report():
    def read(record):
        simulated = simulate(record, Device(missing_pct=0, lock_margin_db=300), step_s=1)
        return next(simulated.stretches(range(3700), simulated.sensors)).readings

    one, other = read(steady(2)), read(steady(2, visibility_km=[20, 0.1]))
    for name, values in one.values.items():
        np.testing.assert_array_equal(values[:3602], other.values[name][:3602])
    assert (other.values["FSO_snr_db"][3650:] < one.values["FSO_snr_db"][3650:]).all()
    np.testing.assert_array_equal(one.values["visibility_km"][:3660], other.values["visibility_km"][:3660])


def test_the_device_has_the_stated_imperfections():
    simulated = simulate(steady(24 * 10), Device(missing_pct=5, dropout_s=60))
    pieces = list(simulated.stretches(range(simulated.steps), ["FSO_snr_db"]))
    true = np.concatenate([piece.snr_db for piece in pieces])
    read = np.concatenate([piece.readings.values["FSO_snr_db"] for piece in pieces])
    assert true.mean(axis=0) == pytest.approx(link_budget(1000, **CLEAR).stack("snr_db")[0] - 2, abs=0.1)
    assert true.std(axis=0) == pytest.approx(1.5, rel=0.03)
    assert np.corrcoef(true.T)[0, 1] == pytest.approx(0.5, abs=0.03)
    assert np.corrcoef(true[6:, 1], true[:-6, 1])[0, 1] == pytest.approx(np.exp(-1), abs=0.03)
    assert np.nanstd(read[1:] - true[:-1, 1]) == pytest.approx(1, rel=0.02)
    assert np.isnan(read).mean() == pytest.approx(0.05, abs=0.01)


def test_hysteresis_cuts_switches_a_hundredfold_near_a_boundary_with_no_more_outage():
    visibility_km = np.geomspace(0.3, 5, 400)
    margin_db = link_budget(2500, **CLEAR | {"visibility_km": visibility_km}).links["FSO"].margin_db
    edge = steady(24, visibility_km=np.interp(Device().extra_loss_db + 1, margin_db, visibility_km))
    found = replay(edge, 2500, policies=["highest-capacity", "hysteresis"], step_s=1).policies
    assert found["highest-capacity"].switches > 100 * max(found["hysteresis"].switches, 1)
    assert found["hysteresis"].outage_pct <= found["highest-capacity"].outage_pct


def test_a_gap_is_not_clear_weather():
    fog = steady(40, visibility_km=0.05)
    unknown = fog.assign(visibility_km=np.where(np.arange(40) % 4, 0.05, np.nan))
    for record, hours in [(pd.concat([fog[:5], fog[30:]]), 15), (unknown, 30)]:
        found = replay(record, 1000, policies="FSO")
        assert (found.hours, found.policies["FSO"].outage_pct) == (hours, 100)


def test_a_few_rows_work_and_say_what_was_not_learned():
    found = replay(steady(2), 1000)
    assert (found.hours, found.bound.outage_interval_pct) == (2, None)
    assert "nothing is tuned" in found.notes[0]
    assert found.policies["forecaster"].settings.startswith("not trained")


def test_fair_weather_does_not_recommend_a_link_with_no_fallback():
    found = replay(steady(12), 2000, device={"missing_pct": 1})
    assert min(found.policies, key=lambda name: found.policies[name].cost_pct) == "fixed-FSO"
    assert not found.recommended.startswith("fixed")


def test_a_learned_policy_that_meets_the_target_is_recommended():
    # In steady clear air, this hysteresis loses a second at each dropout and is slow to return; the other never leaves.
    class Steadfast(Fixed):
        is_learned = True

    hop = SwitchedHop(2000)
    policies = {"hysteresis": Hysteresis(hop), "learned": Steadfast(hop, "FSO")}
    found = replay(steady(24), 2000, policies=policies, device={"missing_pct": 5})
    assert (found.comparison.avoidable_outage_ratio, found.comparison.target_met) == (0, True)
    assert found.recommended == "learned"
    assert answer(found)[1].startswith("Learning meets the target")


def test_the_advice_says_when_the_record_is_short_or_no_link_works():
    assert "only 3 h of weather" in answer(replay(steady(3), 1000, policies=["Hysteresis", "rf"]))[0]
    hopeless = replay(steady(3), 100_000, equipment="d-band", policies=["hysteresis", "bandit"])
    assert (hopeless.recommended, len(answer(hopeless))) == (None, 2)


def test_a_score_does_not_depend_on_the_other_policies(weather, result):
    alone = replay(weather, 1500, step_s=30, policies={"mine": Hysteresis(SwitchedHop(1500))})
    assert alone.policies == {"mine": result.policies["hysteresis"]}


def test_a_saved_model_is_scored_after_its_training_or_else_is_marked(weather, tmp_path):
    train(weather=weather[:240], distance_m=1500, model="decision-tree").save(tmp_path / "early.linksel")
    later = replay(weather, 1500, policies=[tmp_path / "early.linksel"], step_s=60)
    assert (later.hours, later.policies["early"].seen_in_training) == (144, False)
    assert later.policies["early"].mean_capacity_bps > 0.8 * later.capacity_ceiling_bps
    same = replay(weather[:240], 1500, policies=[tmp_path / "early.linksel"], step_s=60)
    assert (same.policies["early"].seen_in_training, same.recommended) == (True, None)
    assert not any("other equipment" in note for note in same.notes)
    other = replay(weather[:30], 1500, policies=[tmp_path / "early.linksel"], equipment="paper")
    assert any("other equipment" in note for note in other.notes)
    with pytest.raises(InputError, match="was trained for hops of"):
        replay(weather, 4000, policies=[tmp_path / "early.linksel"])
    with pytest.raises(InputError, match="but the equipment has"):
        replay(weather, 1500, policies=[tmp_path / "early.linksel"], equipment="starter")


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"policies": ["hysterisis"]}, "neither a model file nor a policy"),
        ({"thresholds": {"leave": 1}}, "not one of leave_db"),
        ({"distance_m": None}, "the hop has no length"),
        ({"weather": None}, "either a weather record"),
        ({"step_s": 0}, "step_s"),
        ({"hold_s": -4}, "hold_s"),
        ({"train_share": 50}, "Give a fraction"),
        ({"device": {"snr_noise": 1}}, "unknown key"),
        ({"policies": {"hindsight": "bandit"}}, "two policies"),
        ({"weather": steady(5).drop(columns="visibility_km")}, "assume..visibility_km"),
        ({"weather": steady(1).assign(duration_s=3)}, "less than one step"),
        ({"weather": steady(30_000), "step_s": 1}, "over the limit"),
    ],
)
def test_bad_input_names_its_cause(arguments, message):
    with pytest.raises(InputError, match=message):
        replay(**{"weather": steady(5), "distance_m": 1000} | arguments)
