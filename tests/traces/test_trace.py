import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from linksel import Hop, Trace, link_budget, load_equipment, plan, read_weather, replay, simulate_weather, train
from linksel.study.sources.weather import WeatherSource
from linksel.traces import Spells, model_trace, prepare_weather, thinned
from linksel.weather import preparation

CALM = load_equipment().changed(
    {"links.FSO.turbulence": "none", "links.FSO.jitter_mrad": 0, "links.RF.rician_k_db": None, "min_rate_mbps": 1000}
)


@settings(max_examples=6)
@given(seed=st.integers(0, 1000), distance_m=st.floats(300, 4000), gaps=st.booleans())
def test_the_budget_a_plan_a_replay_and_the_training_labels_agree(seed, distance_m, gaps):
    record, rule = simulate_weather(300, seed=seed), "highest-capacity"
    if gaps:
        record.loc[::7, ["pressure_hpa", "snow_mm_h"]] = np.nan
    budget = link_budget(distance_m, record, equipment=CALM, rule=rule)
    options = {"equipment": CALM, "peaks": False}
    planned = plan(record, distance_m, **options).hybrid
    replayed = replay(record, distance_m, policies=rule, device="perfect", step_s=600, **options).policies[rule]
    rows = WeatherSource(kind="weather", file=record, distance_m=distance_m, rule=rule, **options).load(0)
    assert np.take(rows.names(), rows.codes).tolist() == budget.selected.fillna("outage").tolist()
    for outage_pct in (100 - planned.availability_pct, replayed.outage_pct):
        assert outage_pct == pytest.approx(100 * budget.selected.isna().mean(), abs=1e-9)
    for mean_bps in (planned.mean_capacity_bps, replayed.mean_capacity_bps):
        assert mean_bps == pytest.approx(budget.capacity_bps.mean())


def test_a_budget_of_a_record_keeps_its_rows_and_selects_the_optical_link():
    record = simulate_weather(500).set_index("time")
    assert record["cn2"].isna().all()
    budget = link_budget(2000, record)
    assert budget.selected.index.equals(record.index)
    assert (budget.selected == "FSO").mean() > 0.5


def test_training_sees_the_peaks_that_a_plan_sees():
    record = simulate_weather(1000)
    record.loc[[100, 400, 700], "rain_mm_h"] = 20.0
    model = train(weather=record, distance_m=2000, equipment="e-band-fso", model="decision-tree")
    assert "outage" in model.labels
    assert WeatherSource(kind="weather", file=record, distance_m=2000).load(0).frame["rain_mm_h"].max() > 100


def test_on_a_real_record_the_budget_uses_the_optical_link_as_the_plan_does(shared_data):
    record = read_weather(shared_data / "weather" / "iem" / "jfk-2020.csv")
    share = np.average(
        link_budget(1000, record, rule="highest-capacity").selected == "FSO", weights=record["duration_s"]
    )
    assert 100 * share == pytest.approx(plan(record, 1000).hybrid.in_use_pct["FSO"], abs=2)


def test_a_measured_trace_is_counted_like_a_modelled_one():
    minutes, snr_db = np.arange(2000.0), np.full(2000, 30.0)
    snr_db[100:110], snr_db[500:503] = 0, -np.inf
    trace = Trace(CALM.only(["FSO"]), 60 * minutes, np.full(2000, 60.0), np.full(2000, 60.0), {"FSO": snr_db})
    chance, spells = trace.outages().chance(("FSO",), 1000), Spells()
    spells.add(trace, chance)
    assert (trace.share(chance), spells.outages()[-1].tolist()) == (pytest.approx(0.0065), [600, 180])


def test_a_plan_is_the_same_in_pieces(monkeypatch):
    record = simulate_weather(600, seed=3)
    whole = plan(record, 2500, rate_mbps=1000)
    monkeypatch.setattr(preparation, "SAMPLES_AT_ONCE", 300)
    for before, after in zip(whole.assessed, plan(record, 2500, rate_mbps=1000).assessed, strict=True):
        for name in ("availability_pct", "outages", "longest_outage_min", "reach_m", "mean_capacity_bps", "spare_db"):
            assert getattr(after, name) == pytest.approx(getattr(before, name)), name


def test_a_thinned_trace_keeps_rare_and_common_outages():
    hop = Hop(1500, "e-band-fso")
    trace = model_trace(hop, next(prepare_weather(simulate_weather(30_000), hop.equipment).samples()))
    sample = thinned(trace, 6000)
    assert len(sample) <= 6001 < len(trace) / 10
    for loss_db in (-30, -10, 0, 10, 20):
        for names in (("E-band",), ("FSO",), ("E-band", "FSO")):
            whole_s, part_s = (each.duration_s @ each.outages(loss_db).chance(names, 1000) for each in (trace, sample))
            assert part_s == pytest.approx(whole_s, rel=0.05)
    assert pd.Series(sample.start_s).is_monotonic_increasing
