import numpy as np
import pandas as pd
import pytest
from matplotlib.figure import Figure
from scipy import stats

from linksel import Hop, InputError, link_budget, load_equipment, plan, replay, simulate_weather
from linksel.curves import curves
from linksel.fading import Nakagami
from linksel.links import weather_arrays

FEW = {"snr_db": [10, 20, 30], "distances_m": [500, 1000]}


def planned_outage(hop, name, **weather):
    link = hop.equipment.links[name]
    margin_db = link_budget(hop, allow_for_fades=False, **weather).links[name].margin_db
    fades = link.fades(weather_arrays(None, weather, hop.equipment))(hop.distance_m, hop.climate)
    return float(fades.outage(margin_db))


@pytest.mark.parametrize(("distance_m", "visibility_km"), [(2000, 1.3), (3000, 2.5), (6000, 20)])
def test_an_optical_link_is_down_as_often_as_in_the_plan(distance_m, visibility_km):
    expected = planned_outage(Hop(distance_m), "FSO", visibility_km=visibility_km)
    [ours] = curves(distance_m, links="FSO", visibility_km=visibility_km, **FEW).at_distance.outage_probability
    assert 1e-8 < expected < 0.5
    assert ours == pytest.approx(expected, rel=0.1)


def test_a_long_radio_hop_has_the_multipath_of_p530():
    hop = Hop(30_000, load_equipment("itu").changed({"links.RF.tx_power_dbm": 45}))
    [ours] = curves(hop, "clear", links="RF", rate_mbps=30, **FEW).at_distance.outage_probability
    expected = planned_outage(Hop(30_000, hop.equipment.at_rate(30)), "RF")
    assert expected <= ours < 1.3 * expected


def test_the_snr_axis_is_that_of_clear_air_and_rain_shifts_it():
    points = curves(1000, {"dry": {}, "wet": {"rain_mm_h": 80}}, links="RF", threshold_db=8, **FEW).against_snr
    dry_db, wet_db = link_budget(1000, rain_mm_h=[0, 80]).links["RF"].snr_db
    k, mean_db = 10**1.2, points.snr_db - (points.weather == "wet") * (dry_db - wet_db)
    expected = stats.ncx2.cdf(2 * (k + 1) * 10 ** ((8 - mean_db) / 10), 2, 2 * k)
    assert points.outage_probability.to_numpy() == pytest.approx(expected, rel=1e-6)


@pytest.mark.parametrize("combining", ["selection", "hard", "hysteresis", "mrc"])
def test_the_hybrid_matches_monte_carlo(combining):
    how = {"links": ["FSO", "RF"], "threshold_db": 12, "combining": combining, "samples": 100_000}
    result = curves(2500, "clear", snr_db=[8, 12], distances_m=[500, 1000], **how)
    assert result.monte_carlo.outage_probability.notna().all()
    pd.testing.assert_frame_equal(result.against_snr, result.monte_carlo.fillna(0), rtol=0.05, atol=3e-4)
    assert result.plot(Figure().subplots(), metric="ber").get_ylabel() == "Bit error rate"


def test_a_record_gives_its_median_and_its_rare_weather():
    record = simulate_weather(3000)
    weathers = curves(800, record, links=["FSO"], **FEW).weathers
    assert weathers["median"]["rain_mm_h"] == 0
    assert weathers["rain of 0.1%"]["rain_mm_h"] == pytest.approx(record.rain_mm_h.quantile(0.999), rel=0.3)


def test_the_command_writes_each_figure_three_ways(cli, tmp_path):
    summary = cli("curves", "--distance-m", 900, "--weather", "haze", "--link", "FSO", "--out", tmp_path, "--json").json
    stems = [f"{metric}-{axis}" for metric in ("outage", "ber", "capacity") for axis in ("snr", "distance")]
    for folder, kind in [("figures", "svg"), ("figures", "pdf"), ("tables", "csv")]:
        assert {str(tmp_path / folder / f"{stem}.{kind}") for stem in stems} <= set(summary["files"])
    assert pd.read_csv(tmp_path / "tables" / "outage-snr.csv").iloc[:, 1].diff().max() < 1e-12
    assert "dense-fog" in cli("curves", "--distance-m", 900, "--weather", "drizzle", "--out", tmp_path).err


@pytest.mark.parametrize(
    ("arguments", "named"),
    [
        ({"links": ["laser"]}, "`links`"),
        ({"rain_mm_h": np.nan}, "rain_mm_h"),
        ({"rain": 5}, "rain is not a weather"),
        ({"laws": {"THz": 2}}, "`laws`"),
        ({"snr_db": [3]}, "`snr_db`"),
        ({"modulation": "fm"}, "`modulation`"),
        ({"combining": "hard", "rate_mbps": 5000}, "never carries"),
    ],
)
def test_bad_arguments_are_named(arguments, named):
    with pytest.raises(InputError, match=named):
        curves(1000, **arguments)


def test_links_with_your_own_laws_fade_independently():
    laws = {"RF": Nakagami(1), "THz": Nakagami(1)}
    result = curves(1000, "clear", links=list(laws), laws=laws, threshold_db=0, **FEW)
    hybrid, snr = result.against_snr.query("link == 'hybrid'"), np.array([10, 100, 1000])
    assert hybrid.outage_probability.to_numpy() == pytest.approx((1 - np.exp(-1 / snr)) ** 2)
    # The better of two Rayleigh links, with BPSK.
    expected = (1 - 2 * np.sqrt(snr / (1 + snr)) + np.sqrt(snr / (2 + snr))) / 2
    assert hybrid.bit_error_rate.to_numpy() == pytest.approx(expected)


def test_radios_that_fade_together_give_no_diversity_in_any_figure():
    equipment = load_equipment("itu").changed({"links.RF.rician_k_db": 3, "links.THz.rician_k_db": 3})
    result = curves(1000, "clear", equipment=equipment, links=["RF", "THz"], threshold_db=5, **FEW)
    for metric in ("outage", "ber"):
        _, rf, _, hybrid = result.table(metric).to_numpy().T
        assert hybrid == pytest.approx(rf)
    assert "RF and THz fade together, as in a plan." in result.notes


def test_switching_holds_each_link_to_its_own_threshold():
    laws = {"RF": Nakagami(1), "THz": Nakagami(1)}
    result = curves(1000, "clear", links=list(laws), laws=laws, combining="hard", **FEW)
    first, second = 10 ** (result.at_distance.threshold_db[:2] / 10)
    hybrid, snr = result.against_snr.query("link == 'hybrid'"), np.array([10, 100, 1000])
    assert first > 2 * second
    assert hybrid.outage_probability.to_numpy() == pytest.approx(np.expm1(-first / snr) * np.expm1(-second / snr))
    one, other = np.random.default_rng(0).exponential(10, (2, 400_000))
    capacity = np.log2(1 + np.where(one >= first, one, other)).mean()
    assert hybrid.capacity_bps_hz.iloc[0] == pytest.approx(capacity, rel=0.005)


def test_a_misspelt_weather_is_not_taken_for_a_file():
    with pytest.raises(InputError, match="dense-fog; not fgo"):
        curves(1000, ["clear", "fgo"])


def test_each_link_keeps_its_own_modulation():
    alone, beside_light = (curves(1000, "fog", links=links, **FEW).at_distance for links in (["THz"], ["THz", "FSO"]))
    assert alone.bit_error_rate[0] == beside_light.bit_error_rate[0]
    assert beside_light.modulation[:2].tolist() == ["bpsk", "ook"]


def test_a_hybrids_capacity_is_in_bit_s_and_direct_detection_has_its_bound():
    steady = load_equipment("itu").changed({"links.FSO.turbulence": "none", "links.FSO.jitter_mrad": 0})
    rf, fso, hybrid = curves(1000, "clear", equipment=steady, links=["RF", "FSO"], **FEW).at_distance.itertuples()
    assert rf.capacity_bps < 1e9 and hybrid.capacity_bps == pytest.approx(1e10) == fso.capacity_bps
    assert fso.capacity_bps_hz == pytest.approx(np.log2(1 + 10 ** (fso.mean_snr_db / 10) * np.e / (2 * np.pi)))


@pytest.mark.parametrize(("combining", "gain"), [("selection", 1), ("hard", 1), ("hysteresis", 1), ("mrc", 2)])
def test_two_radios_fade_together_under_every_scheme(combining, gain):
    radio = load_equipment("itu").changed({"links.RF.rician_k_db": -40}).links["RF"]  # as good as Rayleigh
    twins = load_equipment("itu").changed({"links": {"a": radio, "b": radio}})
    result = curves(1000, "clear", equipment=twins, combining=combining, threshold_db=0, **FEW)
    hybrid = result.against_snr.query("link == 'hybrid'")
    assert hybrid.outage_probability.to_numpy() == pytest.approx(-np.expm1(-1 / (gain * np.array([10, 100, 1000]))))


def test_evm_and_interference_reach_the_budget_the_curves_the_plan_and_the_replay():
    """The RF link's noise is -174 + 10 log(B) + F. An EVM of 10% caps the SINR at 20 dB."""
    clean = load_equipment("itu").only(["RF"])
    link = clean.links["RF"]
    impaired = clean.changed({"links.RF.evm_pct": 10, "links.RF.interference_dbm": link.noise_dbm + 3})
    before, after = (link_budget(4000, equipment=each).links["RF"] for each in (clean, impaired))
    snr = 10 ** (before.snr_db / 10)
    assert after.snr_db == pytest.approx(10 * np.log10(snr / (0.01 * snr + 1 + 10**0.3)))
    assert (after.capacity_bps, after.rx_power_dbm) == (link.capacity_bps(after.snr_db), before.rx_power_dbm)
    points = curves(1000, "clear", equipment=impaired, laws={"RF": stats.expon()}, threshold_db=10, **FEW).against_snr
    needed = 10 * (1 + 10**0.3) / 0.9
    assert points.outage_probability.to_numpy() == pytest.approx(-np.expm1(-needed / np.array([10, 100, 1000])))
    options = {"weather": simulate_weather(48), "rate_mbps": 1.01 * link.capacity_bps(np.array(20.0)) / 1e6}
    assert [round(plan(500, equipment=each, **options).hybrid.availability_pct) for each in (clean, impaired)] == [
        100,
        0,
    ]
    assert replay(500, equipment=impaired, policies="fixed-RF", **options).policies["fixed-RF"].outage_pct == 100
    with pytest.raises(InputError, match="need the noise"):
        load_equipment("starter").changed({"links.radio.interference_dbm": -80})
