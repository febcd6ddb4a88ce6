import numpy as np
import pandas as pd
import pytest
import rasterio
from pyproj import Transformer
from rasterio.transform import Affine

from linksel import InputError, plan, plan_network
from linksel.links import Equipment

A, B = (45.0, 10.0), (45.09, 10.0)  # 10,002 m apart


def radio(frequency_ghz=6.0, **others):
    link = {"kind": "radio", "tx_power_dbm": 30, "antenna_gain_dbi": 44}
    link["rates"] = [{"rate_mbps": 100, "sensitivity_dbm": -90}]
    frequencies = {"mw": frequency_ghz, **others}
    return Equipment.model_validate({"links": {name: link | {"frequency_ghz": f} for name, f in frequencies.items()}})


def ridge(path, crs="EPSG:32632", cell=20.0, south=44.98, north=45.11, scale=1.0, unit=None, nodata=-9999, edit=None):
    """A plain at 200 m, with a flat-topped ridge of 30 m across the middle of the hop."""
    project = Transformer.from_crs("EPSG:4326", crs, always_xy=True)
    left, bottom, right, top = project.transform_bounds(9.99, south, 10.01, north)
    x, y = np.meshgrid(np.arange(left + cell / 2, right, cell), np.arange(top - cell / 2, bottom, -cell))
    latitude = project.transform(x, y, direction="INVERSE")[1]
    heights = (200 + 30 * (abs(latitude - 45.045) < 0.001)) / scale
    heights = edit(heights, latitude) if edit else heights
    shape = {"width": x.shape[1], "height": x.shape[0], "count": 1, "dtype": "float32", "nodata": nodata}
    with rasterio.open(path, "w", "GTiff", crs=crs, transform=Affine(cell, 0, left, 0, -cell, top), **shape) as raster:
        raster.write(heights.astype("float32"), 1)
        raster.units = [unit] if unit else raster.units
    return path


def planned(terrain, masts=(50, 50), **options):
    return plan(site=[A, B], terrain=terrain, mast_m=masts, **{"equipment": radio(), "target_pct": 99.9} | options)


def test_the_six_reference_hops(shared_data):
    expected = pd.read_csv(shared_data / "terrain" / "expected.csv")
    table = expected.loc[:, "lat_a":"frequency_ghz"].assign(hop=range(6))
    hops = plan_network(table, equipment=radio(), terrain=shared_data / "terrain" / "N44W072.hgt").hops
    assert hops["clearance"].tolist() == expected["kind"].tolist()
    assert hops["least_fresnel_radii"].to_numpy() == pytest.approx(expected["least_fresnel_radii"], abs=0.05)
    assert hops["at_m"].to_numpy() == pytest.approx(expected["at_m"], abs=10)


@pytest.mark.parametrize(
    "grid",
    [
        {},
        {"crs": "EPSG:4326", "cell": 2e-4},
        {"crs": "EPSG:3857"},
        {"crs": "EPSG:3035"},
        {"scale": 0.3048, "unit": "ft"},
        {"crs": "EPSG:32632+6360", "scale": 0.3048},
    ],
)
def test_a_ridge_in_any_projection_and_unit(tmp_path, grid):
    # By hand: the bulge is 10,002² / (8 × 4/3 × 6,371,000) = 1.47 m, and the radius √(0.04997 × 10,002 / 4) = 11.18 m.
    result = planned(ridge(tmp_path / "dem.tif", **grid))
    assert (result.clearance.state, result.verdict) == ("clear", "meets")
    assert result.clearance.clearance_m == pytest.approx(50 - 30 - 1.47, abs=0.02)
    assert result.clearance.least_fresnel_radii == pytest.approx(18.53 / 11.18, abs=0.01)
    assert result.clearance.least_mast_m == pytest.approx(42.7)
    assert [end.height_m for end in result.ends] == pytest.approx([250, 250], abs=0.01)
    assert [end.azimuth_deg for end in result.ends] == pytest.approx([0, 180])
    assert result.ends[0].tilt_deg == pytest.approx(-np.degrees(10_002 / (2 * 4 / 3 * 6_371_000)), abs=1e-4)


@pytest.mark.parametrize(
    ("mast_m", "state", "verdict"), [(31, "blocked", "misses"), (42.5, "grazing", "unproven"), (42.7, "clear", "meets")]
)
def test_every_link_level_and_network_row_gets_the_verdict_of_its_path(tmp_path, mast_m, state, verdict):
    terrain = ridge(tmp_path / "dem.tif")
    result = planned(terrain, (mast_m, mast_m), levels=[(50, 99)])
    every = [*result.levels, result.hybrid, result.links["mw"], result.standard.hybrid]
    assert (result.clearance.state, {each.verdict for each in every}) == (state, {verdict})
    row = {"hop": "x", "lat_a": 45, "lon_a": 10, "lat_b": 45.09, "lon_b": 10, "mast_a_m": mast_m, "mast_b_m": mast_m}
    hop = plan_network(pd.DataFrame([row]), equipment=radio(), terrain=terrain, target_pct=99.9).hops.iloc[0]
    assert (hop["clearance"], hop["verdict"], hop["clearance_m"]) == (state, verdict, result.clearance.clearance_m)
    assert hop["at_least_pct"] == pytest.approx(result.hybrid.availability_interval_pct[0], abs=1e-9)


def test_each_set_is_judged_by_its_own_lowest_frequency(tmp_path):
    result = planned(ridge(tmp_path / "dem.tif"), (40, 40), equipment=radio(high=13))
    assert [each.verdict for each in result.assessed] == ["unproven", "meets", "unproven"]


@pytest.mark.parametrize(
    "grid",
    [
        {"edit": lambda heights, _: np.where(heights > 200, -9999, heights)},
        {"edit": lambda heights, _: np.where(heights > 200, np.nan, heights), "nodata": None},
        {"edit": lambda heights, _: np.where(heights > 200, -32768, heights), "nodata": None},
        {"edit": lambda heights, _: np.where(heights > 200, 0, heights), "nodata": None},
        {"north": 45.03},
        {"south": 46, "north": 46.01},
    ],
)
def test_a_void_or_a_path_off_the_map_cannot_meet(tmp_path, grid):
    result = planned(ridge(tmp_path / "dem.tif", **grid), (25, 25))
    assert (result.clearance.state, result.verdict, result.clearance.least_mast_m) == ("unknown", "unproven", None)


def test_an_inland_path_over_nothing_but_zeros_is_off_the_map(tmp_path):
    shape = {"width": 99, "height": 99, "count": 1, "dtype": "int16", "crs": "EPSG:4326"}
    with rasterio.open(
        tmp_path / "t", "w", "GTiff", transform=Affine(1e-3, 0, -105, 0, -1e-3, 39.8), **shape
    ) as raster:
        raster.write(np.zeros((99, 99), "int16"), 1)
    result = plan(site=[(39.74, -104.99), (39.75, -104.98)], mast_m=(30, 30), terrain=tmp_path / "t", equipment=radio())
    assert (result.clearance.state, result.verdict) == ("unknown", "unproven")


def test_tiles_join_in_any_order_and_the_finest_counts(tmp_path):
    tiles = [ridge(tmp_path / "s.tif", north=45.03), ridge(tmp_path / "n.tif", "EPSG:3035", south=45.029)]
    tiles.append(ridge(tmp_path / "coarse.tif", cell=200, edit=lambda heights, _: 0 * heights + 150))
    assert planned(tiles).clearance == planned(tiles[::-1]).clearance
    assert planned(tiles).clearance.clearance_m == pytest.approx(18.53, abs=0.02)


def test_one_height_is_not_enough(tmp_path):
    result = plan(site=[(*A, 300), B], terrain=ridge(tmp_path / "dem.tif"), equipment=radio(), target_pct=99)
    assert (result.clearance.state, result.verdict, result.clearance.least_mast_m) == ("unknown", "unproven", 42.7)


def test_wrong_terrain_is_refused(tmp_path):
    (tmp_path / "N45E010.hgt").write_bytes(b"cut short")
    in_feet = ridge(tmp_path / "feet.tif", "+proj=utm +zone=32 +datum=WGS84 +units=ft", cell=100)
    for terrain, cause in [
        (tmp_path / "N45E010.hgt", "whole SRTM"),
        (tmp_path / "no", "not a file"),
        (in_feet, "feet"),
    ]:
        with pytest.raises(InputError, match=cause):
            planned(terrain)
    with pytest.raises(InputError, match="one for each"):
        planned(None, [30])
    with pytest.raises(InputError, match="not both"):
        plan(site=[(*A, 30), (*B, 30)], mast_m=(30, 30))


def test_a_profile_with_an_obstacle(cli, tmp_path):
    (path := tmp_path / "profile.csv").write_text("distance_m;ground_m;obstacle_m\n0;100;\n501,5;104;18\n2000;100;\n")
    words = ["plan", "--profile", path, "--r001-mm-h", 20, "--equipment", "starter", "--mast-m", 20, "--mast-m", 20]
    result = cli(*words, "--json").json
    assert (result["distance_m"], result["verdict"], result["clearance"]["at_m"]) == (
        2000,
        "misses",
        pytest.approx(501.5),
    )
    assert result["clearance"]["clearance_m"] == pytest.approx(-2 - 501.5 * 1498.5 / (2 * 4 / 3 * 6_371_000))
    assert "hop is 3,000 m" in cli(*words, "--distance-m", 3000).err
    path.write_text("distance_m,ground_m\n0,100\n500,\n2000,100\n")
    assert cli(*words, "--json").json["clearance"]["state"] == "unknown"
    path.write_text("distance_m,ground_m,trees_ft\n0,100,0\n2000,100,0\n")
    assert "trees_ft" in cli(*words).err


def test_the_bulge_alone_blocks_a_hop_below_the_horizon():
    options = {"equipment": radio(), "levels": [(20, 99)]}
    result = plan(site=[(29.30, -94.80, 10), (29.82, -94.80, 10)], **options)
    assert (result.clearance.state, result.verdict) == ("blocked", "misses")
    assert result.clearance.clearance_m == pytest.approx(10 - 49, abs=0.5)
    assert "blocked" in result.headline() and "%" not in result.headline()
    assert plan(site=[(29.30, -94.80), (29.82, -94.80)], mast_m=(10, 10), **options).verdict == "unproven"
    high = plan(site=[(29.30, -94.80, 150), (29.82, -94.80, 150)], **options)
    assert (high.clearance.state, high.verdict) == ("unknown", "meets")
    assert "line of sight is assumed" in high.headline()
    assert plan(site=[(31.5, 35.45, -380), (31.52, 35.45, -380)], **options).clearance.state == "unknown"


@pytest.mark.parametrize(("height_m", "verdict"), [(8, "unproven"), (14, "meets")])
def test_a_path_that_would_graze_level_ground_cannot_meet(height_m, verdict):
    # By hand, as for the ridge: 1.47 m of bulge and a radius of 11.18 m need 12.65 m.
    options = {"equipment": radio(), "levels": [(20, 99)]}
    assert plan(site=[(45, 10), (45.09, 10)], mast_m=(height_m, height_m), **options).verdict == verdict
    assert plan(site=[(43, 5, height_m), (43.09, 5, height_m)], **options).verdict == verdict


def test_a_height_under_the_ground_is_questioned(cli):
    words = ["plan", "--distance-m", 1000, "--equipment", "starter", "--site"]
    assert "give it as --mast-m" in " ".join(cli(*words, "39.74,-104.99,30").out.split())
    assert "under the ground" not in cli(*words, "39.74,-104.99,1630").out
    assert cli(*words, "39.74,-104.99", "--mast-m", 30, "--json").json["underground"] is False


def test_the_report_states_what_an_installer_needs(cli, tmp_path):
    rates = [(20, -87.8, 26), (71, -69.1, 18)]
    link = {"kind": "radio", "frequency_ghz": 13, "antenna_gain_dbi": 41.8, "other_loss_db": 1}
    link["rates"] = [{"rate_mbps": rate, "sensitivity_dbm": low, "tx_power_dbm": sent} for rate, low, sent in rates]
    (tmp_path / "mw.toml").write_text(Equipment.model_validate({"links": {"mw": link}}).to_toml())
    ends = ["--site", "45,10", "--site", "45.09,10", "--mast-m", 50, "--mast-m", 50, "--terrain", ridge(tmp_path / "t")]
    result = cli("plan", *ends, "--equipment", tmp_path / "mw.toml", "--out", tmp_path / "out", "--json").json
    assert [mode["level_dbm"] for mode in result["hybrid"]["modes"]] == pytest.approx([-26.3, -34.3], abs=0.06)
    page = (tmp_path / "out" / "report.html").read_text(encoding="utf-8")
    for fact in (">13<", ">horizontal<", ">67.8 / 67.8<", ">-34.3<", ">180.00<", ">45.090000<", "trees and buildings"):
        assert fact in page
