"""Naming a format, and the two formats that are not plain tables: ERA5 as NetCDF, and Davis WeatherLink."""

import numpy as np
import pandas as pd
import pytest
from pytest import approx

from linksel import InputError
from linksel.weather import audit, read_weather

DAVIS = """\
                  Temp     Hi   Out   Wind          Rain
  Date    Time     Out   Temp   Hum  Speed   Rain   Rate
--------------------------------------------------------
 7/14/24  11:45a   68.0   69.0    80    5.0   0.01   0.30
 7/14/24  12:00p    ---    ---    81    5.0   0.02   0.50
 7/14/24  12:15p   50.0   51.0    82    5.0   0.05   0.90
"""
DAVIS_WITH_TABS = """\
\t\tTemp\tHi\tOut\tWind\t\tRain
Date\tTime\tOut\tTemp\tHum\tSpeed\tRain\tRate
7/14/24\t11:45 a\t68.0\t69.0\t80\t5.0\t0.01\t0.30
7/14/24\t12:00 p\t---\t---\t81\t5.0\t0.02\t0.50
7/14/24\t12:15 p\t50.0\t51.0\t82\t5.0\t0.05\t0.90
"""


@pytest.mark.parametrize("text", [DAVIS, DAVIS_WITH_TABS])
def test_davis_is_read_in_the_units_that_the_user_states(tmp_path, text):
    (path := tmp_path / "download.txt").write_text(text)
    with pytest.raises(InputError, match=r"states no units.*temperature_c, wind_m_s"):
        read_weather(path)
    record = read_weather(path, units={"precipitation_mm": "in", "temperature_c": "F"})
    assert (record["rain_mm_h"] * record["duration_s"]).sum() / 3600 == approx(0.08 * 25.4)
    assert (record["temperature_c"].max(), record["temperature_c"].min()) == approx((20, 10))
    assert record["time"].iloc[0] == pd.Timestamp("2024-07-14 11:30Z")
    assert record["wind_m_s"].isna().all()


@pytest.mark.parametrize("is_land", [False, True])
def test_era5_as_netcdf_gives_each_hour_its_own_rain(tmp_path, is_land):
    xarray = pytest.importorskip("xarray")
    hourly_mm = np.random.default_rng(0).choice([0, 0.5, 2.0], (3, 24))
    stored_m = (hourly_mm.cumsum(axis=1) if is_land else hourly_mm) / 1000
    axes = {
        "valid_time": pd.date_range("2023-05-01 01:00", periods=72, freq="h"),
        "latitude": [48.1],
        "longitude": [9.3],
    }
    variables = {"tp": stored_m, "t2m": np.full(72, 288.15)}
    data = {name: (list(axes), values.reshape(72, 1, 1).astype("float32")) for name, values in variables.items()}
    xarray.Dataset(data, axes).to_netcdf(path := tmp_path / "era5.nc")
    record = read_weather(path)
    assert (record["rain_mm_h"] * record["duration_s"]).sum() / 3600 == approx(hourly_mm.sum(), abs=0.01)
    assert record["rain_mm_h"].max() == approx(2, abs=0.01)
    assert record.attrs["latitude_deg"] == 48.1
    xarray.Dataset({"other": data["tp"]}, axes).to_netcdf(path := tmp_path / "other.nc")
    with pytest.raises(InputError, match="none of ERA5's variables"):
        read_weather(path)


def test_a_named_format_is_used_or_refused(tmp_path):
    text = "time,temp,rhum,t2m\n2024-01-01 00:00,5,80,283.15\n2024-01-01 01:00,5,80,283.15\n"
    (path := tmp_path / "both.csv").write_text(text)
    assert read_weather(path)["temperature_c"].iloc[0] == 5
    record = read_weather(path, format="era5")
    assert (audit(record).format, record["temperature_c"].iloc[0]) == ("era5", approx(10))
    with pytest.raises(InputError, match="not in the format knmi"):
        read_weather(path, format="knmi")
    with pytest.raises(InputError, match="none of our columns"):
        read_weather(path, format="table")
    with pytest.raises(InputError, match=r"must be one of .*era5"):
        read_weather(path, format="era")
    with pytest.raises(InputError, match="its own columns and units"):
        read_weather(path, format="era5", units={"temperature_c": "F"})
