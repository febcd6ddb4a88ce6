import numpy as np
import pandas as pd
import pytest

from linksel import InputError, load_equipment
from linksel._core.files import PRESETS, preset_names
from linksel.links import Equipment
from linksel.weather import fill_gaps

STARTER = (PRESETS / "equipment" / "starter.toml").read_text(encoding="utf-8")


@pytest.mark.parametrize("name", preset_names("equipment"))
def test_presets_survive_a_json_round_trip(name):
    equipment = load_equipment(name)
    assert Equipment.model_validate_json(equipment.model_dump_json()) == equipment


def test_the_literal_preset_differs_from_the_paper_one_in_two_constants():
    literal = load_equipment("paper-literal")
    changes = {"links.THz.tx_power_dbm": 0, "label_noise": 0, "description": literal.description}
    assert load_equipment("paper").changed(changes) == literal


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("frequency_ghz = 80", "frequency_ghz = 80000", "GHz, not Hz, MHz"),
        ("frequency_ghz = 80", "frequency_ghz = true", "not a number"),
        ("frequency_ghz = 80", "frequency = 80", "frequency: unknown key"),
        ("wavelength_nm = 1550", "wavelength_nm = 1.55", "nanometres"),
        ("tx_power_dbm = 20", "tx_power_dbm = 100", "not mW"),
        ("tx_power_dbm = 20", "tx_power_dbm = nan", "is nan"),
        ("sensitivity_dbm = -24", "sensitivity_dbm = 24", "negative"),
        ("sensitivity_dbm = -24", "snr_db = 9", "bandwidth_mhz"),
        ("aperture_mm = 100", "aperture_mm = 0.1", "millimetres"),
        ("aperture_mm = 100", "", "aperture_mm"),
        ('kind = "optical"', 'kind = "sonar"', "'radio', 'optical'"),
        ("wavelength_nm = 1550", "wavelength_nm = 1", r": links\.laser\.wavelength_nm: the value is 1;"),
        ('kind = "optical"', "", "links.laser: kind must be"),
        ("[links.radio]", "[links.5.8GHz]", "a name with a dot needs quotes"),
        ("[links.radio]", "[links]", "a heading of its own"),
        ("frequency_ghz = 80", "frequency_ghz = 80\ngas_db_km = 15", "counts only with"),
        ("frequency_ghz = 80", 'frequency_ghz = 80\ngas = "linear"', "needs gas_db_km"),
        ("[links.laser]", "[links.Outage]", "cannot be named"),
    ],
)
def test_a_wrong_file_is_refused_with_its_cause(tmp_path, old, new, message):
    path = tmp_path / "hop.toml"
    path.write_text(STARTER.replace(old, new), encoding="utf-8")
    with pytest.raises(InputError, match=message):
        load_equipment(path)


def test_changes_are_checked_and_leave_the_original_alone():
    itu = load_equipment()
    assert itu.changed({"links.THz.frequency_ghz": 140}).links["THz"].frequency_ghz == 140
    assert itu.links["THz"].frequency_ghz == 300
    for key, message in [("links.THz.frequency_ghz", "from 1 to 1000"), ("links.X.rain", "RF, FSO"), ("x", "unknown")]:
        with pytest.raises(InputError, match=message):
            itu.changed({key: 0})


def test_only_harmless_gaps_are_filled():
    frame = pd.DataFrame(
        {"solar_hour": [12, 1, np.nan, 1], "cn2": [np.nan, np.nan, np.nan, 3e-16], "rain_mm_h": np.nan}
    ).assign(pressure_hpa=[830, np.nan, 850, 845], duration_s=3600.0)
    filled, notes = fill_gaps(frame, load_equipment().defaults)
    assert filled["cn2"].tolist() == [1e-14, 1e-15, 1e-14, 3e-16]
    assert 830 < filled["pressure_hpa"][1] < 850
    assert filled["rain_mm_h"].isna().all()
    assert len(notes) == 3
