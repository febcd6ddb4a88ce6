import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from pytest import approx

from linksel.weather import as_record, spread_rain


def record_of(seconds, rates, **columns):
    time = pd.to_datetime(np.cumsum([0, *seconds[:-1]]), unit="s", utc=True)
    return as_record(pd.DataFrame({"time": time, "duration_s": seconds, "rain_mm_h": rates, **columns}))


def depth_mm(record):
    return record["rain_mm_h"] * record["duration_s"] / 3600


ROW = st.tuples(st.sampled_from([20, 60, 90, 600, 1234, 3600, 10_800]), st.sampled_from([0, np.nan, 0.2, 5, 40]))


@given(st.lists(ROW, min_size=1, max_size=8), st.integers(0, 99))
def test_time_and_rain_are_kept(rows, seed):
    record = record_of(*zip(*rows, strict=True), temperature_c=np.arange(len(rows)))
    spread = spread_rain(record, seed)
    assert list(spread) == list(record)
    assert depth_mm(spread).sum() == approx(depth_mm(record).sum())
    assert spread.groupby("temperature_c")["duration_s"].sum().tolist() == record["duration_s"].tolist()
    assert (spread["time"].diff()[1:].dt.total_seconds().to_numpy() == spread["duration_s"][:-1]).all()
    assert (spread["duration_s"][spread["rain_mm_h"] > 0] <= 60).all()
    assert spread["rain_mm_h"].isna().sum() == record["rain_mm_h"].isna().sum()
    pd.testing.assert_frame_equal(spread, spread_rain(record, seed))


def test_the_wetter_half_hour_holds_about_the_published_share():
    """US Weather Bureau Technical Paper 40 gives 0.79, and the cascade was not fitted to it."""
    spread = spread_rain(record_of([3600] * 4000, np.tile([5.0, 6.0], 2000)))
    halves = depth_mm(spread).to_numpy().reshape(4000, 2, -1).sum(axis=2)
    assert halves.sum(axis=1) == approx(np.tile([5, 6], 2000))
    assert np.mean(halves.max(axis=1) / halves.sum(axis=1)) == approx(0.79, abs=0.04)


def test_special_reports_do_not_flatten_the_hour():
    whole, cut = spread_rain(record_of([3600], [9.0])), spread_rain(record_of([600, 1200, 1800], [9.0] * 3))
    np.testing.assert_allclose(cut["rain_mm_h"], whole["rain_mm_h"])


def test_rain_falls_within_its_recorded_duration():
    spread = spread_rain(record_of([3600], [3.0], wet_fraction=[0.2]))
    assert (spread["rain_mm_h"] > 0).sum() in (12, 13)
    assert depth_mm(spread).sum() == approx(3)


@pytest.mark.parametrize(
    "file", ["weather/rain-5min/rosenthal-2010-2017.csv.gz", "links/openrainer/openrainer_gauges_8d.nc"]
)
def test_a_gauges_time_above_each_rate_is_recovered_from_its_hourly_sums(shared_data, file):
    from benchmarks.trials.rain_peaks import by_hour, ratios

    assert ratios(by_hour(shared_data / file)).iloc[0].between(0.8, 1.3).all()
