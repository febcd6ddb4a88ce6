import numpy as np
import pandas as pd
import pytest

from linksel import InputError, load_equipment, read_log

RADIO = load_equipment("starter").only(["radio"])  # its lowest threshold is -72 dBm
NOISE_DBM = RADIO.links["radio"].noise_dbm


def table(rows=300, **columns):
    return pd.DataFrame(
        {"time": pd.date_range("2026-05-20", periods=rows, freq="min"), "radio_rsl_dbm": -35.0, **columns}
    )


def levels_dbm(frame, equipment=RADIO, **options):
    trace = read_log(frame, **options).trace(equipment)
    return pd.Series(trace.snr_db["radio"] + NOISE_DBM, (trace.start_s - trace.start_s[0]) / 60)


@pytest.mark.parametrize("suffix", ["csv", "xlsx", "parquet"])
def test_each_kind_of_table(tmp_path, suffix):
    frame = table(radio_tsl_dbm=12.0)
    frame.loc[7, "radio_rsl_dbm"] = -50.5
    getattr(frame, {"csv": "to_csv", "xlsx": "to_excel", "parquet": "to_parquet"}[suffix])(
        tmp_path / f"a.{suffix}", index=False
    )
    assert levels_dbm(tmp_path / f"a.{suffix}").tolist() == frame["radio_rsl_dbm"].tolist()


def test_a_log_as_a_spreadsheet_saves_it(tmp_path):
    lines = [f"20.05.2026;10:{minute:02d};-35,{minute % 10};12" for minute in range(50)]
    (tmp_path / "a.csv").write_text("Hop 7\n\nDate;Time;Radio RSL (dBm);Radio TSL (dBm)\n" + "\n".join(lines[::-1]))
    assert levels_dbm(tmp_path / "a.csv").tolist() == pytest.approx([-35 - minute % 10 / 10 for minute in range(50)])


def test_other_names_are_mapped_and_files_join_in_any_order(tmp_path):
    frame = table(radio_rsl_dbm=np.linspace(-35, -40, 300).round(2))
    theirs = frame.set_axis(["Stamp", "RX"], axis=1)
    theirs[:160].to_csv(tmp_path / "a.csv", index=False)
    theirs[140:].to_csv(tmp_path / "b.csv", index=False)
    found = levels_dbm([tmp_path / "b.csv", tmp_path / "a.csv"], columns={"time": "Stamp", "radio_rsl_dbm": "RX"})
    assert found.tolist() == pytest.approx(frame["radio_rsl_dbm"].tolist())


def test_a_row_for_each_link():
    wide = table(laser_rsl_dbm=-12.0)
    long = wide.melt("time", var_name="link", value_name="rsl_dbm").replace({"link": {"_rsl_dbm": ""}}, regex=True)
    assert {name: own.level_db[0] for name, own in read_log(long).levels.items()} == {"laser": -12, "radio": -35}


def test_a_change_of_transmit_power_is_no_fade():
    power_dbm = np.resize([12.0, 2.0, 255.0], 300)
    frame = table(radio_tsl_dbm=power_dbm, radio_rsl_dbm=np.resize([-35.0, -45.0, -45.0], 300))
    assert set(levels_dbm(frame)) == {-35}
    assert set(read_log(frame).trace(RADIO, as_received=True).snr_db["radio"] + NOISE_DBM) == {-35, -45}


@pytest.mark.parametrize(("code", "missing"), [(-99.9, ()), (-999, ()), (255, ()), (0, ()), (np.nan, ()), (-88, [-88])])
def test_a_blank_is_a_lost_signal_beside_a_deep_fade_and_otherwise_a_lost_poll(code, missing):
    frame = table()
    frame.loc[50:59, "radio_rsl_dbm"] = frame.loc[201:205, "radio_rsl_dbm"] = code
    frame.loc[200, "radio_rsl_dbm"] = -70
    found = levels_dbm(frame, missing=missing)
    assert len(found) == 290 and 55 not in found.index
    assert found.index[np.isneginf(found)].tolist() == [201, 202, 203, 204, 205]


def test_hours_of_blanks_are_a_lost_signal_while_another_link_reports():
    frame = table(laser_rsl_dbm=-15.0)
    frame.loc[20, "laser_rsl_dbm"], frame.loc[21:220, "laser_rsl_dbm"] = -23, np.nan  # 1 dB above its threshold
    assert np.isneginf(read_log(frame).trace(load_equipment("starter")).snr_db["laser"]).sum() == 200


def test_rows_that_are_absent_within_a_deep_fade_are_a_lost_signal():
    frame = table()
    frame.loc[[99, 120], "radio_rsl_dbm"] = -71
    trace = read_log(frame.drop(index=[*range(10, 40), *range(100, 120)])).trace(RADIO)
    assert (trace.duration_s.sum(), trace.duration_s[np.isneginf(trace.snr_db["radio"])].sum()) == (270 * 60, 20 * 60)


def test_rows_count_by_time_when_the_interval_changes():
    minutes = np.r_[0:600:15, 600:700, 700:1300:15, 5000:5300:15]
    log = read_log(
        pd.DataFrame({"time": pd.Timestamp("2026") + pd.to_timedelta(minutes, "min"), "radio_rsl_dbm": -35.0})
    )
    assert log.duration_s.sum() == 60 * 1600


def test_the_extremes_of_each_interval():
    frame = table(radio_rsl_min_dbm=-60.0, radio_rsl_max_dbm=-34.0).drop(columns="radio_rsl_dbm")
    log = read_log(frame[::15])
    assert set(levels_dbm(frame[::15])) == {-60}
    assert log.to_frame()["Time"][0] == pd.Timestamp("2026-05-19 23:45", tz="UTC")


@pytest.mark.parametrize(("unit", "length"), [("m", 6868), (None, 6.868)])
def test_opensense_netcdf(tmp_path, unit, length):
    import xarray as xr

    rsl = np.arange(-40.0, -48, -2).reshape(2, 2, 1) + np.zeros(30)
    ends = {"site_0_lat": 52, "site_0_lon": 4, "site_1_lat": 52, "site_1_lon": 4.1, "length": length}
    coordinates = {"cml_id": ["a", "b"], "sublink_id": ["up", "down"], "time": table(30)["time"].to_numpy()}
    dimensions = tuple(coordinates)
    data = xr.Dataset({"rsl": (dimensions, rsl), "tsl": (dimensions, 0 * rsl + 12)}, coordinates)
    data = data.assign_coords({name: ("cml_id", [value] * 2) for name, value in ends.items()})
    data["length"].attrs = {"units": unit} if unit else {}
    data.to_netcdf(tmp_path / "cml.nc", engine="h5netcdf")
    assert read_log(tmp_path / "cml.nc", cml="b").distance_m == pytest.approx(6868)
    assert [levels_dbm(tmp_path / "cml.nc", cml="b", sublink=way)[0] for way in (None, "up")] == [-46, -44]
    with pytest.raises(InputError, match=r"2 values of cml_id \(a, b\)"):
        read_log(tmp_path / "cml.nc")
    (tmp_path / "cut.nc").write_bytes((tmp_path / "cml.nc").read_bytes()[:900])
    with pytest.raises(InputError, match="cannot be read"):
        read_log(tmp_path / "cut.nc")


@pytest.mark.parametrize(
    ("frame", "message"),
    [
        (
            table().rename(columns={"radio_rsl_dbm": "mw_rsl_dbm"}),
            "log's links are 'mw', but the equipment's are 'radio'",
        ),
        (table(radio_rsl_dbm=np.linspace(1e-4, 3e-4, 300)), "another unit"),
        (table(radio_rsl_dbm=-350), "another unit"),
        (table(radio_rsl_dbm=35), "another unit"),
        (table(radio_tsl_dbm=120), "another unit"),
        (table(radio_rsl_dbm=-45).rename(columns={"radio_rsl_dbm": "radio_snr_db"}), "LINK_rsl_dbm"),
        (table().rename(columns={"radio_rsl_dbm": "power"}), "no column of levels"),
        (table().rename(columns={"time": "when"}), "no column of times"),
        (table(radio_rsl_dbm=np.nan), "every level of radio is missing"),
        (pd.concat([table(), table(radio_rsl_dbm=-50)]), "one hop's log only"),
    ],
)
def test_a_wrong_log_is_refused_with_its_cause(frame, message):
    with pytest.raises(InputError, match=message):
        levels_dbm(frame)


def test_minus_infinity_and_a_blank_lowest_level_are_lost_signals():
    frame = table()
    frame.loc[9, "radio_rsl_dbm"] = -np.inf
    extremes = table(radio_rsl_min_dbm=-36.0, radio_rsl_max_dbm=-34.0).drop(columns="radio_rsl_dbm")
    extremes.loc[9, "radio_rsl_min_dbm"] = -99.9
    assert [np.isneginf(levels_dbm(each)).sum() for each in (frame, extremes)] == [1, 1]


def test_an_optical_level_may_be_above_0_dbm_and_a_radios_may_not():
    strong = table(laser_rsl_dbm=3.0).drop(columns="radio_rsl_dbm")
    assert len(read_log(strong).trace(load_equipment("starter").only(["laser"]))) == 300
    with pytest.raises(InputError, match="another unit"):
        levels_dbm(table(radio_rsl_dbm=3.0))


def test_snrs_need_equipment_that_knows_its_noise():
    frame = table(radio_snr_db=30.0).drop(columns="radio_rsl_dbm")
    with pytest.raises(InputError, match="min_snr_db"):
        levels_dbm(frame)
    assert read_log(frame).trace(RADIO.changed({"links.radio.min_snr_db": 8})).margin_db("radio")[0] == 22


def test_a_series_and_a_row_of_units(tmp_path):
    (tmp_path / "a.csv").write_text("time,radio_rsl_avg\n,dBm\n2026-05-20 10:00,-35\n2026-05-20 10:01,-36\n")
    assert levels_dbm(tmp_path / "a.csv").tolist() == [-35, -36]
    assert set(levels_dbm(table().set_index("time")["radio_rsl_dbm"])) == {-35}
