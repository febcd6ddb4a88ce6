"""What a table says of its own units and clock is used, or the table is refused."""

import pandas as pd
import pytest
from pytest import approx

from linksel import InputError
from linksel.weather import read_weather


@pytest.fixture
def read(tmp_path):
    def read(header, cells=(2, 1, 2), **options):
        rows = [f"2024-06-13 {10 + hour}:00,{cell}" for hour, cell in enumerate(cells)]
        (path := tmp_path / "logger.csv").write_text("\n".join([header, *rows, ""]))
        return read_weather(path, **options)

    return read


@pytest.mark.parametrize(
    ("header", "name", "column", "first"),
    [
        ('time,"RR, in/h"', "rain_mm_h", "RR, in/h", 50.8),
        ("time,RR_in_h", "rain_mm_h", "RR_in_h", 50.8),
        ("time,Sicht_m", "visibility_km", "Sicht_m", 0.002),
        ("time,RR (in/h)\n-,-", "rain_mm_h", "RR", 50.8),
        ("time,RR\n-,-\n,in/h", "rain_mm_h", "RR", 50.8),
        ("time,RR (avg)", "rain_mm_h", "RR", 2),
    ],
)
def test_a_mapped_column_is_read_in_the_unit_that_it_states(read, header, name, column, first):
    assert read(header, columns={name: column})[name].iloc[0] == approx(first)


@pytest.mark.parametrize("unit", ["iph", "mm per minute", '"'])
def test_an_unknown_unit_of_rain_is_refused_until_the_user_states_it(read, unit):
    with pytest.raises(InputError, match="not a known unit"):
        read(f"time,RR ({unit})", columns={"rain_mm_h": "RR"})
    record = read(f"time,RR ({unit})", columns={"rain_mm_h": "RR"}, units={"rain_mm_h": "in/h"})
    assert record["rain_mm_h"].iloc[0] == approx(50.8)


def test_two_units_for_one_column_are_refused(read):
    with pytest.raises(InputError, match="both 'mm' and 'in'"):
        read("time,Rain amount (in)\n,mm")
    assert read("time,Visibility (metres)\n,m")["visibility_km"].iloc[0] == approx(0.002)


def test_a_bare_number_does_not_take_the_unit_of_other_cells(read):
    with pytest.raises(InputError, match=r"line 3: '50'.*no unit"):
        read("time,Visibility", ["10 km", "50", "9 km"])
    assert read("time,Rain rate", ["1 mm/h", "0", "-99"], missing=-99)["rain_mm_h"].tolist()[:2] == [1, 0]


@pytest.mark.parametrize(
    ("heading", "utc"), [("time (UTC+2)", "08:00"), ("time [GMT-03:30]", "13:30"), ("time (UTC)", "10:00")]
)
def test_an_offset_in_the_heading_is_applied(read, heading, utc):
    assert read(f"{heading},rain_mm_h")["time"].iloc[0] == pd.Timestamp(f"2024-06-13 {utc}Z")


def test_a_short_running_total_is_not_taken_as_amounts(read):
    with pytest.raises(InputError, match="running total"):
        read("time,Rain amount (mm)", [40, 40, 41, 44, 44, 44])


def test_seconds_in_their_own_column_are_read(tmp_path):
    rows = "".join(f"2024-06-13,10,{row // 2},{row % 2 * 30},{row}\n" for row in range(4))
    (path := tmp_path / "logger.csv").write_text("Date,Hour,Minute,Second,rain_mm_h\n" + rows)
    assert read_weather(path)["rain_mm_h"].tolist() == [0, 1, 2, 3]


def test_a_row_of_davis_covers_the_interval_before_its_stamp(tmp_path):
    (path := tmp_path / "download.txt").write_text(
        "\t\tTemp\t\nDate\tTime\tOut\tRain\n14/07/24\t9:15\t17\t0.2\n14/07/24\t9:30\t16\t1.0\n"
    )
    record = read_weather(path, units={"precipitation_mm": "mm", "temperature_c": "C"})
    assert record[["duration_s", "temperature_c", "rain_mm_h"]].to_numpy().tolist() == [[900, 17, 0.8], [900, 16, 4]]
