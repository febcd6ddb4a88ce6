"""Each format against values worked out by hand from its sample."""

import gzip
import io
import re

import numpy as np
import pandas as pd
import pytest
from pytest import approx

import linksel
from linksel import InputError
from linksel.weather import COLUMNS, as_record, audit, read_weather, write_weather
from linksel.weather.reports import PLACE

NAN = np.nan


def assert_columns(record, **expected):
    for name, values in expected.items():
        np.testing.assert_allclose(record[name], values, rtol=1e-3, err_msg=name)


def start(record):
    return f"{record['time'].iloc[0]:%Y-%m-%d %H:%M}"


def test_each_format_is_recognised_and_gives_ordered_rows(read, samples, format_name):
    record = read(samples[format_name])
    assert audit(record).format == format_name
    assert tuple(record.columns[: len(COLUMNS)]) == COLUMNS
    ends = record["time"] + pd.to_timedelta(record["duration_s"], unit="s")
    assert (ends.array[:-1] <= record["time"].array[1:]).all()


def test_iem_takes_one_running_total_an_hour_and_moves_it_back(read, samples):
    record = read(samples["iem"])
    assert_columns(
        record,
        duration_s=[1800, 1800, 3600, 3600, 3600],
        rain_mm_h=[7.62, 7.62, 0, 0, NAN],
        snow_mm_h=[0, 0, 2.54, 0, NAN],
        visibility_km=[16.09, 0.4023, 16.09, NAN, NAN],
    )
    assert record["humidity_pct"][0] == approx(100 * 8.725 / 12.28, abs=0.1)  # saturation at 5 and 10 °C, in hPa
    assert audit(record).visibility_below_1km_pct == approx(25)


def test_iem_in_local_time_is_moved_to_the_time_of_its_reports(read):
    record = read("station,valid,tmpf,metar\nAAA,2020-01-31 20:51,50,KAAA 010151Z 00000KT\n")
    assert start(record) == "2020-02-01 01:51"


def test_iem_zeros_are_dry_only_in_the_us(read):
    text = "station,valid,tmpf,p01i,vsby\nNAME,2020-01-01 00:25,50,0.00,0.62\nNAME,2020-01-01 01:25,50,0.00,6.21\n"
    assert audit(read(text.replace("NAME", "JFK"))).precipitation_mm == 0
    abroad = audit(read(text.replace("NAME", "EHAM")))
    assert (abroad.precipitation_mm, abroad.visibility_below_1km_pct) == (None, 0)


def test_the_last_of_three_routine_reports_closes_the_hour(read):
    totals = {
        "00:15": 0,
        "00:35": 0,
        "00:55": 0,
        "01:15": 1,
        "01:35": 2,
        "01:55": 4,
        "02:15": 1,
        "02:35": 1,
        "02:55": 1,
    }
    text = "station,valid,tmpc,p01m\n" + "".join(f"AAA,2020-01-01 {time},9,{mm}\n" for time, mm in totals.items())
    assert audit(read(text)).precipitation_mm == approx(5)


def test_knmi(read, samples):
    record = read(samples["knmi"])
    assert start(record) == "2000-12-31 23:00"
    assert_columns(
        record,
        temperature_c=[4.9, -1, NAN],
        visibility_km=[0.05, 6.5, 70],
        rain_mm_h=[2, 0, NAN],
        snow_mm_h=[0, 0.7, NAN],
        wet_fraction=[0.5, 1, NAN],
        pressure_hpa=[988.2] * 3,  # the standard atmosphere has 1001.3 hPa at 100 m
    )


def test_lcd_finds_its_offset_and_its_version(read, samples):
    record = read(samples["lcd"])
    assert start(record) == "2020-02-01 03:52"
    assert_columns(record, temperature_c=[10] * 3, visibility_km=[16.09, 0.8047, 16.09], rain_mm_h=[2.54, 2.54, NAN])
    metric = read(samples["lcd"].replace("72000000001", "USW00000001"))
    assert_columns(metric, temperature_c=[50] * 3, visibility_km=[10, 0.5, 10], rain_mm_h=[0.1, 0.1, NAN])


def test_isd_uses_only_good_one_hour_totals_of_routine_reports(read, samples):
    record = read(samples["isd"])
    assert_columns(record, temperature_c=[10, -1.5, 10], visibility_km=[9.999, 0.4, 0.4], rain_mm_h=[2.5, 2.5, NAN])
    assert record["solar_hour"][0] == approx(17.88)
    assert_columns(read(samples["isd-csv"]), temperature_c=[5.6, NAN], visibility_km=[0.5, 10], rain_mm_h=[1.2, NAN])


@pytest.mark.parametrize(
    ("groups", "metres"),
    [
        ("1 1/4SM", 2011.68),
        ("11/4SM", 2011.68),
        ("1/16SM", 100.584),
        ("M1/4SM", 25),
        ("P6SM", 9656.064),
        ("////", NAN),
        ("CAVOK", 10_000),
        ("9999 2500N", 10_000),
        ("0800 R07/1300U FG", 800),
        ("R07/1300U", NAN),
        ("20KM", 20_000),
    ],
)
@pytest.mark.parametrize("trend", ["TEMPO 0300 FG", "BECMG 1/2SM"])
def test_metar_visibility(read, groups, metres, trend):
    record = read(f"METAR KAAA 010000Z 12010KT {groups} 10/09 Q1013 {trend}=\n", month="2020-01")
    np.testing.assert_allclose(record["visibility_km"] * 1000, [metres])


def test_metar_wrapped_lines_remarks_and_nil(read, samples):
    assert_columns(
        read(samples["metar"]),
        temperature_c=[-3, NAN, 10.2],
        rain_mm_h=[NAN, 2.54, NAN],
        wind_m_s=[5.144, NAN, 5.144],
        pressure_hpa=[1013.2, NAN, 1013.2],
    )


def test_metar_without_dates_needs_the_month_and_runs_into_the_next(read):
    text = "EHAM 312325Z 12005MPS 9999 10/09 Q1013\nEHAM 010025Z 12005MPS 9999 10/09 Q1013\n"
    assert read(text, month="2023-12")["time"].iloc[-1] == pd.Timestamp("2024-01-01 00:25Z")
    assert start(read("2023/12/31 23:25\n" + text.splitlines()[0])) == "2023-12-31 23:25"
    with pytest.raises(InputError, match="`month="):
        read(text)
    with pytest.raises(InputError, match="no such day"):
        read(text, month="2023-11")


@pytest.mark.parametrize(
    ("groups", "snow_mm", "reported"),
    [("+TSGR", 0, 1), ("TSGS", 0, 1), ("-SHRASN", 0, 1), ("SHGS", 2.54, 1), ("-SN BR", 2.54, 1), ("VCSH BLSN", 0, 0)],
)
def test_metar_present_weather(read, groups, snow_mm, reported):
    text = "202001010000 KAAA 010000Z 10SM DZ 05/01 RMK AO2 P0000\n202001010100 KAAA 010100Z 1SM X 05/01 RERA RMK P0010"
    record = read(text.replace("X", groups))
    assert (audit(record).snow_mm, record["precipitation_reported"].tolist()) == (approx(snow_mm), [1, reported])


@pytest.mark.parametrize(("group", "snow_mm"), [("AW1871", 2), ("AW1891", 0), ("MW1851", 2), ("MW1901", 0)])
def test_isd_present_weather_has_a_table_for_observers_and_one_for_automatic_stations(read, isd, group, snow_mm):
    assert audit(read(isd("202001010053", "FM-15", "000900", "+0020", "AA101002095" + group))).snow_mm == snow_mm


@pytest.mark.parametrize(("group", "left_out_mm"), [("AA101030041", 30), ("AA101000011", 0), ("AA112010091", 10)])
def test_isd_totals_of_a_longer_or_failed_period_give_no_rate(read, isd, group, left_out_mm):
    summary = audit(read(isd("202001010053", "FM-15", "000900", "+0020", group)))
    assert (summary.precipitation_mm, sum(summary.left_out_mm.values())) == (None, left_out_mm)


def test_a_special_report_that_no_routine_one_follows_is_named(read, samples):
    summary = audit(read(samples["iem"].replace("32.00,M,0.30", "32.00,M,M")))
    assert (summary.precipitation_mm, sum(summary.left_out_mm.values())) == approx((2.54, 2.54))


def test_lcd_under_its_older_names(read):
    record = read(
        "STATION,STATION_NAME,LONGITUDE,DATE,REPORTTPYE,HOURLYVISIBILITY,HOURLYDRYBULBTEMPF,HOURLYDRYBULBTEMPC,HOURLYPrecip\n"
        "WBAN:1,SOMEWHERE,-90,2014-03-01 00:51,FM-15,10,50,10,0.00\n"
        "WBAN:1,SOMEWHERE,-90,2014-03-01 01:51,FM-15,1,41,5,0.10\n"
    )
    assert (start(record), record.attrs["station_name"]) == ("2014-03-01 06:51", "SOMEWHERE")
    assert_columns(record, temperature_c=[10, 5], visibility_km=[16.09, 1.609], rain_mm_h=[2.54, NAN])


def test_ghcnh_takes_the_routine_total_and_drops_what_failed_a_check(read, samples, tmp_path):
    record = read(samples["ghcnh"])
    assert_columns(record, rain_mm_h=[7, 7, 0, NAN], temperature_c=[20, 20, 18, 17], visibility_km=[16, 0.8, 3, 16])
    assert record["precipitation_reported"].tolist() == [0, 1, 0, 0]
    pd.read_csv(io.StringIO(samples["ghcnh"]), sep="|", dtype=str).to_parquet(tmp_path / "year.parquet")
    pd.testing.assert_frame_equal(read_weather(tmp_path / "year.parquet"), record)


def test_one_minute_asos(read, samples):
    record = read(samples["iem-1min"])
    assert start(record) == "2024-07-01 17:00"
    assert_columns(record, visibility_km=[30, 0.5, NAN], rain_mm_h=[76.2, 0, NAN], pressure_hpa=[1015.9] * 3)


def test_dwd_files_of_one_station_each_add_their_quantities(read, samples):
    air = (
        "STATIONS_ID;MESS_DATUM;QN_9;TT_TU;RF_TU;eor\n44;2020060112;3;  15.5;80.0;eor\n44;2020060113;3;-999;-999;eor\n"
    )
    sight = "STATIONS_ID;MESS_DATUM;QN_8;V_VV_I;V_VV;eor\n44;2020060112;3;P;400;eor\n"
    place = "Stations_id;Stationshoehe;Geogr.Breite;Geogr.Laenge;Stationsname\n44;9;52;8;Alt\n44;44.00;52.9;8.2;Neu\n"
    record = read(air, samples["dwd"], sight, place)
    assert_columns(record, duration_s=[600, 600, 2400], rain_mm_h=[3, 0, NAN], temperature_c=[15.5] * 3)
    assert_columns(record, visibility_km=[0.4] * 3, wet_fraction=[0.5, 0, NAN])
    assert [record.attrs[name] for name in PLACE] == ["44", "Neu", 52.9, 8.2, 44]
    assert start(read(samples["dwd"].replace(";2020", ";1999"))) == "1999-06-01 11:00"


def test_midas(read, samples):
    record = read(samples["midas"])
    assert_columns(record, rain_mm_h=[1.2, 0])
    assert sorted(audit(record).left_out_mm.values()) == [0.4, 3.8]
    assert [record.attrs[name] for name in PLACE] == ["9", "somewhere", 51.4, -0.8, 74]
    top = samples["midas"].split("data\n")[0] + "comments,x,a note\n" * 300
    rows = "ob_time,met_domain_name,version_num,src_id,wind_speed,prst_wx_id,visibility,air_temperature\n"
    rows += "1991-01-01 06:00:00,SYNOP,1,9,10,161,40,5\n1991-01-01 06:00:00,SYNOP,0,9,10,2,40,50\n"
    record = read(f"{top}data\n{rows}end data\n")
    assert_columns(record, temperature_c=[5], visibility_km=[0.4], wind_m_s=[5.144], precipitation_reported=[1])


@pytest.mark.parametrize(
    "text",
    [
        "2020-01-01,00,5,,80,0,,0,36,,1013,,2\n2020-01-01,01,5,,80,2,,0,36,,1013,,15\n",
        "time,temp,rhum,prcp,wspd,coco\n2020-01-01 00:00:00,5,80,0,36,2.0\n2020-01-01 01:00:00,5,80,2,36,15.0\n",
        None,
    ],
)
def test_meteostat_in_its_three_forms(read, samples, text):
    assert_columns(read(text or samples["meteostat"]), snow_mm_h=[2, NAN], wind_m_s=[10, 10], humidity_pct=[80, 80])


def test_era5(read, samples):
    record = read(samples["era5"])
    assert_columns(record, temperature_c=[17] * 3, rain_mm_h=[2, 0, NAN], wind_m_s=[5] * 3, pressure_hpa=[990] * 3)
    assert record.attrs["longitude_deg"] == -1.5
    with pytest.raises(InputError, match="2 stations"):
        read(samples["era5"] + "2022-07-01 01:00:00,290,0,99000,3,4,52.25,358.5\n")
    with pytest.raises(InputError, match="not its units"):
        read(samples["era5"].replace("290.15", "17"))


def test_a_table_that_states_its_units_is_not_taken_for_an_agencys(read):
    record = read("time,Temp (°F),RHum (%),SP\n2024-01-01 00:00,50,80,1\n")
    assert (audit(record).format, record["temperature_c"][0]) == ("table", 10)


def test_nsrdb_is_in_its_own_zone_and_may_be_a_typical_year(read, samples):
    record = read(samples["nsrdb"])
    assert (start(record), record.attrs["latitude_deg"]) == ("2019-02-01 06:30", 40.5)
    assert_columns(record, temperature_c=[-8, -9], pressure_hpa=[780, 781], rain_mm_h=[NAN] * 2)
    typical = audit(read(samples["nsrdb"].replace("2019,2", "2004,2")))
    assert (typical.start, typical.gaps) == (None, 0)


def test_toa5(read, samples):
    record = read(samples["toa5"])
    assert_columns(record, temperature_c=[NAN, 8, NAN], rain_mm_h=[1.2, 2.4, NAN], wind_m_s=[NAN, 3, 4])
    assert record.attrs["station"] == "Mast"


@pytest.mark.parametrize("name", ["tmy3", "epw"])
def test_a_typical_year_is_continuous_over_hour_24_a_leap_year_and_a_change_of_year(read, samples, name):
    record = read(samples[name])
    assert (record["time"].diff()[1:] == pd.Timedelta(hours=1)).all()
    summary = audit(record)
    assert (summary.start, summary.hours, summary.gaps) == (None, 3, 0)


def test_typical_year_markers_are_missing(read, samples):
    assert_columns(
        read(samples["tmy3"]),
        temperature_c=[10, NAN, 12],
        humidity_pct=[77, 77, NAN],
        visibility_km=[0.025, 16.1, NAN],
        rain_mm_h=[NAN] * 3,
    )
    assert_columns(read(samples["epw"]), temperature_c=[5, NAN, 5], visibility_km=[0.5, 20, NAN], rain_mm_h=[2, 0, NAN])


def test_open_meteo_takes_the_hourly_block_in_its_own_units(read, samples):
    record = read(samples["open-meteo"])
    assert start(record) == "2024-01-01 04:00"
    assert_columns(
        record, temperature_c=[10, 0], visibility_km=[0.3048, 3.048], rain_mm_h=[2.54, NAN], snow_mm_h=[2.54, NAN]
    )


def test_eccc_takes_its_offset_from_the_province(read, samples):
    record = read(samples["eccc"])
    assert start(record) == "2020-01-01 07:00"
    assert_columns(record, pressure_hpa=[895, 895], rain_mm_h=[1.5, NAN], visibility_km=[0.4, 32.2])
    assert start(read(samples["eccc"].replace("LST", "UTC"))) == "2020-01-01 00:00"


def test_rain_gauge(read, samples):
    assert_columns(read(samples["rain-5min"]), rain_mm_h=[0, 2.4, 0], duration_s=[300] * 3)


@pytest.mark.parametrize(
    "text",
    [
        "# STN,YYYYMMDD,RH\n260,20000101,5\n",
        "latitude,longitude,elevation,utc_offset_seconds\n52,5,1,0\n\ntime,rain_sum (mm)\n2024-01-01,1\n2024-01-02,1\n",
    ],
)
def test_daily_values_are_refused(read, text):
    with pytest.raises(InputError, match="hide rain and fog"):
        read(text)


def test_eccc_rows_without_readings_end_after_their_time(read, samples):
    short = samples["eccc"].replace(',"","","",""', "")
    pd.testing.assert_frame_equal(read(short), read(samples["eccc"]))
    with pytest.raises(InputError, match="cut off"):
        read(short.rstrip() + ',"9.1"')


@pytest.mark.parametrize(
    "header",
    ["#DEBUG: Time Zone     -> America/Chicago\nstation,valid,vsby", "station,valid (America/Chicago timezone),vsby"],
)
def test_iem_follows_its_stated_zone_through_the_hour_that_autumn_repeats(read, header):
    record = read(header + "".join(f"\nAAA,2020-11-01 0{hour}:51,10" for hour in (0, 1, 1, 2)))
    assert record["time"].dt.hour.tolist() == [5, 6, 7, 8]


def test_iem_with_only_the_reports_is_decoded_from_them(read):
    record = read("station,valid,metar\nEHAM,2024-07-01 12:25,EHAM 011225Z 24012KT 0300 FG 12/12 Q1016 NOSIG\n")
    assert_columns(record, visibility_km=[0.3], temperature_c=[12], humidity_pct=[100])


@pytest.mark.parametrize("trace", ["", "null", "0.0001"])
def test_iem_trace_is_dry_however_the_download_writes_it(read, samples, trace):
    clean = samples["iem"].replace("010351Z", "010351Z RMK P0000")
    pd.testing.assert_frame_equal(read(clean.replace(",T,", f",{trace},")), read(clean))


def test_metar_in_ogimets_csv(read):
    record = read("EHAM,2024,07,01,12,25,METAR EHAM 011225Z 24012KT 0300 FG 12/12 Q1016=\n")
    assert (start(record), record["visibility_km"].tolist()) == ("2024-07-01 12:25", [0.3])


def open_meteo(*blocks, latitude=52.5):
    return f"latitude,longitude,elevation,utc_offset_seconds\n{latitude},13.4,38,0\n\n" + "\n".join(blocks)


def block(names, values, rows=4, step="h"):
    times = pd.date_range("2024-01-01", periods=rows, freq=step)
    return f"time,{names}\n" + "".join(f"{time:%Y-%m-%dT%H:%M},{values}\n" for time in times)


def test_open_meteo_prefers_the_series_with_the_most_quantities(read):
    current = block("temperature_2m (°C),visibility (m),pressure_msl (hPa)", "1,1,1000", rows=1)
    quarters = block("temperature_2m (°C)", "5", rows=16, step="15min")
    hours = block("temperature_2m (°C),visibility (m)", "6,500")
    assert_columns(read(open_meteo(current, quarters, hours)), visibility_km=[0.5] * 4)
    assert audit(read(open_meteo(quarters))).hours == 4


def test_open_meteo_without_its_location_or_with_a_variable_that_the_model_lacks(read):
    hours = block("temperature_2m (°F),visibility (undefined)", "50,NaN")
    for text in (hours, open_meteo(hours)):
        assert_columns(read(text), temperature_c=[10] * 4, visibility_km=[NAN] * 4)


def test_open_meteo_rain_is_liquid_even_in_frost(read):
    assert audit(read(open_meteo(block("temperature_2m (°C),rain (mm)", "-2,1")))).snow_mm == 0


def test_open_meteo_places_are_never_merged(read):
    hours = block("rain (mm)", "1")
    with pytest.raises(InputError, match="several stations"):
        read(open_meteo(hours), open_meteo(hours, latitude=48.1))


MOR = {"knmi", "isd", "isd-csv", "eccc", "ghcnh", "iem-1min"}


def test_an_agency_s_format_says_how_visibility_was_measured(read, samples, format_name, tmp_path):
    record = read(samples[format_name])
    expected = "asos" if format_name in ("iem", "lcd", "metar", "tmy3") else "mor" if format_name in MOR else None
    if format_name == "metar":  # its two reports are 10SM and 1/2SM
        record = read(samples["metar"] + "202001010300 METAR KAAA 010300Z 12010KT 7SM CLR 10/10 A2992=\n")
    assert record.attrs.get("visibility_method") == expected
    assert as_record(record).attrs.get("visibility_method") == expected
    for path in (tmp_path / "record.csv", tmp_path / "record.parquet"):
        write_weather(record, path)
        assert read_weather(path).attrs.get("visibility_method") == expected


def test_a_table_may_state_how_visibility_was_measured(read):
    text = "time,visibility_km,visibility_method\n2024-01-01 00:00,2,MOR\n"
    assert read(text).attrs["visibility_method"] == "mor"
    with pytest.raises(InputError, match="visibility_method is 'eye'"):
        read(text.replace("MOR", "eye"))


@pytest.mark.parametrize(
    "text",
    [
        "202001010151 METAR REPORT\n",
        "station,valid,vsby,metar\nAAA,2020-01-01 01:51,0.25,REPORT\n",
        "station,valid,vsby\nAAA,2020-01-01 01:51,M0.25\n",
        "STATION,DATE,REPORT_TYPE,HourlyDryBulbTemperature,HourlyVisibility,REM\n1,2020-01-01T01:51,FM-15,50,0.25,REPORT\n",
        "STATION,DATE,visibility,visibility_Quality_Code,REM\nUSW1,2020-01-01T01:51:00,0.402,5,REPORT\n",
        'STATION,DATE,REPORT_TYPE,VIS,TMP,REM\n1,2020-01-01T01:51:00,FM-15,"000402,5,N,5","+0056,1",REPORT\n',
    ],
)
def test_less_than_a_quarter_mile_is_below_the_smallest_step(read, text):
    assert_columns(read(text.replace("REPORT\n", "KAAA 010151Z 00000KT M1/4SM FG 10/10\n")), visibility_km=[0.025])


def test_metar_text_and_isd_fields_give_one_time_down_in_fog(read, shared_data):
    archive = shared_data / "weather/isd/longmont-2020.gz"
    text = gzip.decompress(archive.read_bytes()).decode()
    reports = re.findall(r"(?m)^.{15}(\d{12}).*?((?:METAR|SPECI) K.*?)(?:EQD.*)?$", text)
    records = read("\n".join(map(" ".join, reports))), read_weather(archive)
    densest = [record["time"][record["visibility_km"] < 0.1].tolist() for record in records]
    assert densest[0] == densest[1] != []
    rejected = [line[15:27] for line in text.splitlines() if line[84] == "7"]  # by the archive's own checks
    flagged = pd.to_datetime(rejected, format="%Y%m%d%H%M", utc=True)
    records = [record[~record["time"].isin(flagged)] for record in records]
    plans = (linksel.plan(record, 300, equipment="e-band-fso", assume={"rain_mm_h": 0}) for record in records)
    from_text, from_fields = (plan.to_frame().set_index("Links").loc["FSO", "Down (min a year)"] for plan in plans)
    assert from_text == approx(from_fields, rel=0.05)
    assert from_text > 10


def hours_of(header, row, step_h=1):
    stamps = pd.date_range("2022-07-01", periods=6, freq=f"{step_h}h")
    return "".join([f"{header}\n" if header else "", *(f"{stamp},{row}\n" for stamp in stamps)])


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (hours_of("time,lat,lon,tp", "50,8,0.001") + hours_of("", "50,8.25,0"), "2 stations"),
        (hours_of("valid_time,number,tp", "0,0.001") + hours_of("", "1,0"), "repeat a time"),
        (hours_of("time,temp,rhum,prcp", "9,80,1") + hours_of("", "12,70,0"), "repeat a time"),
        (hours_of("time,temp,rhum,prcp", "9,80,1", step_h=24), "totals over 24 h"),
        (hours_of("time,temp,rhum,prcp", "9,80,1", step_h=3), "totals over 3 h"),
        ("STATIONS_ID;MESS_DATUM;RSK;eor\n4;20140101;1;eor\n4;20140102;3;eor\n4;20140103;0;eor\n", "totals over 24 h"),
    ],
)
def test_an_agency_s_names_do_not_excuse_several_places_or_long_totals(read, text, cause):
    with pytest.raises(InputError, match=cause):
        read(text)


@pytest.mark.parametrize(
    ("text", "depth_mm"),
    [
        (hours_of("time,expver,tp", "1,0.001") + hours_of("", "5,"), 6),
        (hours_of("valid_time,t2m,avg_tprate", "290,0.0005"), 10.8),
        ("station,valid(UTC),tmpf,precip\nAAA,2024-07-01 12:00,70,0.1\nAAA,2024-07-01 12:01,70,0\n", 2.54),
        ("STATIONS_ID; MESS_DATUM;NIEDERSCHLAGSHOEHE;eor\n4;2014010100;0.5;eor\n4;2014010101;0.7;eor\n\x1a", 1.2),
        (hours_of("DATE,precipitation,precipitation_Quality_Code,precipitation_5_minute", ",,0.5"), 3),
        (hours_of("DATE,temperature,precipitation,precipitation_Quality_Code", "5,2,1-Good"), 12),
        (hours_of("DATE,temperature,precipitation,precipitation_Quality_Code", "5,2,3-Erroneous"), None),
    ],
)
def test_other_forms_of_a_format_keep_their_rain(read, text, depth_mm):
    assert audit(read(text)).precipitation_mm == approx(depth_mm)


def test_midas_reports_of_one_hour_fill_each_other(read):
    text = "ob_time,met_domain_name,version_num,src_id,air_temperature,visibility\n"
    text += "1991-01-01 08:00:00,AWSHRLY,1,9,4,NA\n1991-01-01 08:00:00,SYNOP,1,9,4,20\n"
    assert_columns(read(text), visibility_km=[0.2])


def test_files_as_they_are_saved_again(read, samples):
    bulk = "Title\n\n2020-01-01,00,5,1,80,0,,90,9,,1010,,2,\n2020-01-01,01,5,1,80,2,,90,9,,1010,,8,\n"
    assert audit(read(bulk)).precipitation_mm == 2
    assert audit(read(re.sub(r"(2020\d{8})", r"\1.0", samples["dwd"]))).precipitation_mm == approx(0.5)
