import os
import subprocess
import sys

from linksel._core.files import PRESETS


def test_synthetic_weather_stays_marked_and_its_audit_reads_back(cli, tmp_path):
    year, copy = tmp_path / "year.csv", tmp_path / "copy.parquet"
    assert cli("simulate", "weather", "--rows", 500, "--out", year, "--json").json["rows"] == 500
    first = cli("weather", year, "--out", copy, "--json").json
    assert (first["synthetic"], first["start"], first["hours"]) == (True, "2025-01-01T00:00:00Z", 500)
    assert cli("weather", copy, "--json").json == first
    assert "synthetic" in cli("weather", copy).out


def test_a_mapping_on_the_command_line(cli, tmp_path):
    (tmp_path / "t.csv").write_text("when,T\n2024-01-01 12:00,50\n")
    mapping = ["--column", "time=when", "--column", "temperature_c=T", "--unit", "temperature_c=F"]
    found = cli("weather", tmp_path / "t.csv", *mapping, "--utc-offset-h", -5, "--json").json
    assert (found["mean_temperature_c"], found["start"], found["precipitation_mm"]) == (
        10,
        "2024-01-01T17:00:00Z",
        None,
    )


def test_bad_input_ends_with_status_2_and_writes_nothing(cli, tmp_path):
    path = tmp_path / "t.csv"
    path.write_text("time,rain_mm_h\n2024-01-01,wet\n")
    for arguments, cause in [
        ([path, "--out", tmp_path / "out.csv"], "line 2"),
        ([path, "--out", path], "also an input"),
        ([path, "--column", "time"], "QUANTITY=COLUMN"),
        ([tmp_path / "absent.csv"], "no such file"),
        ([], "no weather file"),
    ]:
        outcome = cli("weather", *arguments)
        assert (outcome.code, outcome.out) == (2, "")
        assert cause in outcome.err
    assert list(tmp_path.iterdir()) == [path]


def test_a_loggers_options_and_the_flags_that_a_refusal_names(cli, tmp_path):
    rows = (f"2024-07-01 0{hour}:00,{mm}\n" for hour, mm in enumerate([0, 1, 2, 3, 3, -999, 3, 3, 3]))
    (path := tmp_path / "t.csv").write_text("time,Rain (mm)\n" + "".join(rows))
    assert "--missing -999" in cli("weather", path).err
    assert "--rain-totals running" in cli("weather", path, "--missing", -999).err
    options = ["--missing", -999, "--missing", "M", "--rain-totals", "running", "--time-zone", "Europe/Berlin"]
    found = cli("weather", path, *options, "--json").json
    assert (found["precipitation_mm"], found["start"]) == (3, "2024-06-30T21:00:00Z")


def run_in(encoding, *arguments):
    environment = os.environ | {"PYTHONIOENCODING": encoding}
    return subprocess.run(
        [sys.executable, "-m", "linksel", *arguments], env=environment, capture_output=True, check=True
    )


def test_a_terminal_that_lacks_a_sign_does_not_stop_a_command(tmp_path):
    (tmp_path / "t.csv").write_text("time,cn2\n2024-01-01,1e-14\n")
    assert b"Cn? known" in run_in("cp1251", "weather", tmp_path / "t.csv").stdout


def test_a_starter_file_is_utf8_whatever_the_systems_encoding():
    starter = (PRESETS / "equipment" / "starter.toml").read_text(encoding="utf-8")
    assert run_in("cp1252", "init", "equipment").stdout.decode().splitlines() == starter.splitlines()
