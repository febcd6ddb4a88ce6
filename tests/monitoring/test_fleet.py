"""Three hops in both directions for four days. One is sound, one was down for a day, and one has lost 12 dB."""

import numpy as np
import pandas as pd
import pytest
from pytest import approx

from linksel import InputError, check, load_equipment

TIME = pd.date_range("2026-04-06", periods=384, freq="15min", tz="UTC")
ROW = np.arange(384)
LOSS_DB = {"Mill 1": 0 * ROW, "Mill 1-2": 50 * (ROW // 96 == 1), "Dock": 12 * (ROW >= 300)}
LONG = pd.concat(
    pd.DataFrame({"time": TIME, "hop": hop, "direction": way, "rsl": np.resize([-35.2, -34.9, -35], 384) - loss_db})
    for hop, loss_db in LOSS_DB.items()
    for way in ("ab", "ba")
).sort_values("time", ignore_index=True)
EXPECTED = [("Dock", "visit", 100), ("Mill 1-2", "watch", 75), ("Mill 1", "sound", 100)]


@pytest.fixture
def hops(tmp_path):
    (tmp_path / "radio.toml").write_text(load_equipment("starter").only(["radio"]).to_toml())
    ends = {"lat_a": 52, "lon_a": [4, 4.1, 4.2], "lat_b": 52.009, "lon_b": [4, 4.1, 4.2]}
    return pd.DataFrame({"hop": list(LOSS_DB), **ends, "equipment": str(tmp_path / "radio.toml")})


def outcome(result):
    return [(hop.hop, hop.state, approx(hop.availability_pct)) for hop in result.hops]


@pytest.mark.parametrize("heading", ["{} {} rsl", "{}_radio_{}_rsl_dbm", 'rsl {{hop="{}", dir="{}"}}', "{}/{}"])
def test_a_wide_table(hops, heading):
    wide = LONG.pivot(index="time", columns=["hop", "direction"], values="rsl")
    result = check(wide.set_axis([heading.format(*each) for each in wide], axis=1), hops=hops)
    assert outcome(result) == EXPECTED
    assert result.hops[0].links["radio"].directions == ("ab", "ba")


def test_influxdbs_fields(hops):
    fields = LONG.assign(tsl=12, heat=40).melt(["time", "hop", "direction"], var_name="_field", value_name="_value")
    result = check(fields.assign(_measurement="radio"), hops=hops)
    assert outcome(result) == EXPECTED and "The field 'heat' is not read." in result.notes


def test_daily_files_with_own_headings_give_a_report(hops, cli, tmp_path):
    for day, rows in LONG.rename(columns={"hop": "Strecke"}).groupby(LONG["time"].dt.day):
        rows.to_parquet(tmp_path / f"{day}.parquet", index=False)
    hops.rename(columns={"lat_a": "North", "hop": "Name"}).to_csv(tmp_path / "hops.csv", index=False)
    mapped = [f"--column={each}" for each in ("hop=Strecke", "lat_a=North", "hops.hop=Name")]
    days = sorted(tmp_path.glob("*.parquet"), reverse=True)
    result = cli("check", *days, "--hops", tmp_path / "hops.csv", *mapped, "--out", tmp_path / "out", "--json").json
    fault = result["hops"][0]["links"]["radio"]["faults"][0]
    assert (fault["kind"], fault["start"], fault["loss_db"]) == ("step", "2026-04-09T03:00:00Z", approx(12, abs=0.3))
    table = pd.read_csv(tmp_path / "out" / "check.csv")
    assert list(table[["hop", "state", "availability_pct"]].itertuples(index=False)) == EXPECTED


def test_no_hop_is_dropped_in_silence_or_stops_the_rest(hops):
    one = LONG[LONG["hop"] == "Dock"]
    log = pd.concat(
        [LONG, one.assign(hop="Stray"), one.assign(hop="Watts", rsl=3e-4), one.assign(hop="Blank", rsl=np.nan)]
    )
    result = check(log, hops=pd.concat([hops, hops.assign(hop=["Watts", "Blank", "Absent"])]))
    assert outcome(result) == EXPECTED
    assert (result.only_in_log, result.only_in_table) == (("Stray",), ("Absent",))
    assert "another unit" in result.unchecked["Watts"] and "missing" in result.unchecked["Blank"]


def test_a_hop_that_stops_reporting_comes_first(hops):
    result = check(LONG[(LONG["hop"] != "Mill 1") | (LONG["time"] < TIME[200])], hops=hops)
    assert "The worst is Mill 1: no level" in result.headline()


def test_without_the_table_the_column_of_hops_is_named():
    with pytest.raises(InputError, match=r"column 'hop' has 3 values.*`hops`"):
        check(LONG, 1000, equipment="starter")


def test_a_hop_whose_outage_is_blanked_is_not_sound(hops):
    result = check(LONG.assign(rsl=LONG["rsl"].mask(LONG["rsl"] < -80, -99.9)), hops=hops)
    assert [hop.state for hop in result.hops if hop.hop == "Mill 1-2"] == ["watch"]


IS_MILL, IS_BACK = LONG["hop"] == "Mill 1", LONG["direction"] == "ba"


@pytest.mark.parametrize("blank", [np.nan, -99.9])
def test_a_blank_direction_is_silent(hops, blank):
    result = check(LONG.assign(rsl=LONG["rsl"].mask(IS_MILL & IS_BACK, blank)), hops=hops)
    assert "The worst is Mill 1: no level (ba) since 06 April" in result.headline()
    assert result.hops[0].availability_pct is None


@pytest.mark.parametrize(
    ("log", "doubt"),
    [
        (LONG[~(IS_MILL & IS_BACK)], "only one direction"),
        (LONG[~IS_MILL | (LONG["time"] > TIME[-20])], "tenth of the time"),
        (LONG.assign(rsl=LONG["rsl"] - 15 * (LONG["time"] > TIME[-6])), "15 dB as the log ends"),
    ],
)
def test_a_hop_whose_log_leaves_a_doubt_is_watched(hops, log, doubt):
    hop = next(hop for hop in check(log, hops=hops).hops if hop.hop == "Mill 1")
    assert hop.state == "watch" and doubt in hop.doubts[0]


def test_a_blank_link_is_watched(hops):
    log = LONG.rename(columns={"rsl": "radio_rsl_dbm"}).assign(laser_rsl_dbm=np.nan)
    hop = check(log, hops=hops.assign(equipment="starter")).hops[-1]
    assert (hop.state, hop.doubts) == ("watch", ("no level of laser",))
