"""Results in a notebook, and the names at the top of the package."""

import copy
import pickle
import subprocess
import sys

import pandas as pd
import pytest
from matplotlib.figure import Figure

import linksel
from linksel import InputError
from linksel._display import Note, Table, with_flags
from linksel.links import Equipment

HOSTILE = Equipment(links={"<b>$x^": linksel.load_equipment().links["RF"]})
ROW = {"hop": "<b>", "lat_a": 52, "lon_a": 4, "lat_b": 52, "lon_b": 4.01, "equipment": "starter"}
RESULTS = {
    "budget": lambda: linksel.link_budget(1000, equipment=HOSTILE),
    "budgets": lambda: linksel.link_budget(1000, linksel.simulate_weather(3000)),
    "grid": lambda: linksel.link_budget([[500], [900]], rain_mm_h=[0, 5, 9]),
    "plan": lambda: linksel.plan(linksel.simulate_weather(300), 1500, equipment=HOSTILE),
    "climate": lambda: linksel.plan(distance_m=1500, r001_mm_h=30),
    "terahertz": lambda: linksel.plan(distance_m=1500, r001_mm_h=30, equipment="300ghz"),
    "network": lambda: linksel.plan_network(pd.DataFrame([ROW])),
}


@pytest.mark.filterwarnings("error::UserWarning", "error::RuntimeWarning")
@pytest.mark.parametrize("name", RESULTS)
def test_every_result_shows_itself(name, tmp_path):
    result = RESULTS[name]()
    assert len(repr(result)) < 700
    assert "<table" in result._repr_html_() and "<b>" not in result._repr_html_()
    assert len(result.to_frame())
    assert result.answer()[0].startswith(result.headline()) and result.summary()
    blocks = [block for section in result.view.document().sections for block in section.blocks]
    for table in (block for block in blocks if isinstance(block, Table)):
        assert {heading for heading in table.frame if heading.endswith("(%)")} <= table.formats.keys()
    axes = Figure().subplots()
    assert result.plot(axes) is axes
    assert "<b>" not in linksel.write_report(result, tmp_path).read_text(encoding="utf-8")


def test_what_is_no_result_has_no_report(tmp_path):
    with pytest.raises(InputError, match="DataFrame"):
        linksel.write_report(linksel.simulate_weather(5), tmp_path)


def test_a_series_in_gives_a_series_out():
    rain = pd.Series([0.0, 30.0], ["dry", "wet"])
    budget = linksel.link_budget(1000, rain_mm_h=rain)
    link = budget.links["THz"]
    found = [budget.selected, link.snr_db, link.losses_db["gas"], linksel.propagation.rain_attenuation_db_km(38, rain)]
    assert all(series.index.equals(rain.index) for series in found)
    assert linksel.propagation.kim_db_km(1550, visibility_km=rain + 1).index.equals(rain.index)


def test_subpackages_are_there_after_a_plain_import():
    code = "import linksel; linksel.propagation.kim_db_km; [getattr(linksel, name) for name in linksel.__all__]"
    assert subprocess.run([sys.executable, "-c", code], check=False).returncode == 0


def test_an_argument_is_a_flag_in_a_terminal_and_no_hint_reaches_a_report():
    text = 'It is 3.5 m. Give `station`, `assume["rain_mm_h"]` or `rain_totals="running"`. That is all.'
    assert with_flags(text) == "It is 3.5 m. Give --station, --assume-rain-mm-h or --rain-totals running. That is all."


@pytest.mark.parametrize("copied", [copy.copy, copy.deepcopy, lambda note: pickle.loads(pickle.dumps(note))])
def test_a_note_keeps_its_hint_apart_when_joined_and_copied(copied):
    note = copied(Note.joined([Note("It is 3.5 m.", "Give `station`."), "", "That is all."]))
    assert note == "It is 3.5 m. Give `station`. That is all."
    assert (note.text, note.hint) == ("It is 3.5 m. That is all.", "Give `station`.")


def test_words_need_no_matplotlib():
    code = (
        "import sys, linksel; repr(linksel.link_budget(1000)); assert 'pandas' not in sys.modules;"
        "linksel.plan(distance_m=900, r001_mm_h=30)._repr_html_(); assert 'matplotlib' not in sys.modules"
    )
    assert subprocess.run([sys.executable, "-c", code], check=False).returncode == 0


def test_a_link_that_is_too_slow_is_not_said_to_be_down_all_year():
    result = linksel.plan(distance_m=1500, r001_mm_h=30, equipment=HOSTILE, rate_mbps=500_000)
    assert result.answer() == [result.headline()]
    assert result.headline().endswith("misses the 99.99% target. It is too slow for 500 Gbit/s.")
    row = result.to_frame().iloc[0]
    assert row["Main cause"] == "too slow for 500 Gbit/s" and pd.isna(row["Down (min a year)"])


def test_a_report_shows_a_note_without_its_hint(tmp_path):
    result = linksel.plan(distance_m=20_000, r001_mm_h=30)
    assert any(note.endswith("Give `site` for the hop's own.") for note in result.notes)
    page = linksel.write_report(result, tmp_path).read_text(encoding="utf-8")
    assert "on a level path at sea level." in page and "`site`" not in page
