"""Weather that can be read in two ways is asked about, and read rightly once that is answered."""

import numpy as np
import pandas as pd
import pytest
from pytest import approx

from linksel import InputError, simulate_weather
from linksel.weather import audit

YEAR = simulate_weather(8760)[["time", "temperature_c", "humidity_pct", "rain_mm_h"]].round({"rain_mm_h": 1})
RAIN_MM = YEAR["rain_mm_h"].to_numpy()


def table(time=YEAR["time"], **columns):
    return pd.DataFrame({"time": time, **columns}).to_csv(index=False)


def total(record):
    return audit(record).precipitation_mm


@pytest.mark.parametrize("seed", range(4))
def test_the_past_hours_rain_at_uneven_times_is_refused(read, seed):
    rng = np.random.default_rng(seed)
    fallen = np.cumsum(np.repeat(rng.choice([0, 0.1, 0.3], 600, p=[0.96, 0.03, 0.01]), 20))
    minutes = 60 + np.cumsum(rng.integers(8, 30, 380))
    time = pd.Timestamp("2025-04-01") + pd.to_timedelta(minutes, "min")
    with pytest.raises(InputError, match="rolling sum"):
        read(table(time, rain_mm=(fallen[minutes] - fallen[minutes - 60]).round(1)))


def test_the_heading_or_the_values_or_the_user_says_what_the_rain_is(read):
    time, depths = YEAR["time"][:4], [0, 1, 3, 4]
    with pytest.raises(InputError, match=r'does not say which.*`rain_totals="interval"`'):
        read(table(time, rain_mm=depths))
    assert total(read(table(time, rain_mm=depths), rain_totals="interval")) == 8
    assert total(read(table(time, Rain_mm_Tot=depths))) == 8
    assert total(read(table(time, cumulative_rain_mm=depths))) == 4
    assert total(read(table(rain_mm=RAIN_MM))) == approx(RAIN_MM.sum())


@pytest.mark.parametrize("tips", [256, 1000, 500])
def test_a_counter_that_overflows_loses_nothing(read, tips):
    tipped = np.minimum(np.round(RAIN_MM * 10), 200)
    tipped[0] = 0
    summary = audit(read(table(rain_mm=np.cumsum(tipped) % tips / 10), rain_totals="running"))
    # The size of a counter that is no power of 2 or 10 is known only from the highest count that it shows.
    assert summary.precipitation_mm == approx(tipped.sum() / 10, rel=0.01 if tips == 500 else 1e-9)


def test_a_daily_running_total_is_not_a_rate(read):
    daily = RAIN_MM.reshape(-1, 24).cumsum(axis=1).ravel()
    for options in ({}, {"rain_totals": "running"}):
        with pytest.raises(InputError, match="named as a rate"):
            read(table(rain_mm_h=daily), **options)
    found = read(table(rain_mm_h=daily), columns={"precipitation_mm": "rain_mm_h"}, rain_totals="running")
    assert total(found) == approx(RAIN_MM[1:].sum(), rel=0.01)


@pytest.mark.parametrize(
    ("later", "doubt"),
    [
        (YEAR[5000:], "a gap"),
        (YEAR[4000:].assign(temperature_c=YEAR["temperature_c"] + 8), "jumps"),
        (YEAR[4000:][["time", "rain_mm_h"]], "no temperature"),
    ],
)
def test_unnamed_files_that_share_no_time_need_the_users_word(read, later, doubt):
    texts = [part.to_csv(index=False) for part in (later, YEAR[:4000])]
    with pytest.raises(InputError, match=f"two stations.*{doubt}.*`one_station=True`"):
        read(*texts)
    assert len(read(*texts, one_station=True)) == 4000 + len(later)


@pytest.mark.parametrize("empty", ["", "time,rain_mm_h\n"])
def test_one_loggers_monthly_files_join_and_an_empty_one_is_named(read, empty):
    months = [part.to_csv(index=False) for _, part in YEAR.groupby(YEAR["time"].dt.month)]
    summary = audit(read(empty, *months))
    assert (summary.hours, summary.precipitation_mm) == approx((8760, RAIN_MM.sum()))
    assert any("weather-0.txt" in note and "passed over" in note for note in summary.notes)


def test_a_unit_in_the_cells_is_converted(read):
    assert read(table(YEAR["time"][:2], Visibility=["800 m", "12000 m"]))["visibility_km"].tolist() == [0.8, 12]


def test_rows_from_a_clock_that_was_not_set_are_refused(read):
    time = YEAR["time"].mask(YEAR.index == 40, pd.Timestamp("1970-01-01 00:03Z"))
    with pytest.raises(InputError, match=r"line 42.*not set"):
        read(table(time, rain_mm_h=RAIN_MM))
