"""A network from coordinates, beside ITU-Rpy hop by hop."""

import tempfile
import warnings
from pathlib import Path

import numpy as np
import pandas as pd

from benchmarks.harness import Race
from linksel import load_equipment, plan_network


def random_hops(count, around=None):
    rng = np.random.default_rng(7)
    lat, lon = (rng.uniform(-50, 60, count), rng.uniform(-170, 170, count))
    if around:
        lat, lon = around[0] + rng.uniform(-0.2, 0.2, count), around[1] + rng.uniform(-0.2, 0.2, count)
    length_deg = rng.uniform(0.003, 0.054, count) if around else rng.uniform(0.05, 0.3, count)
    ends = {"lat_a": lat, "lon_a": lon, "lat_b": lat + length_deg, "lon_b": lon}
    return pd.DataFrame({"hop": np.arange(count).astype(str), **ends, "height_a_m": 60.0, "height_b_m": 90.0})


def races():
    from itur.models import itu530

    radio = Path(tempfile.mkdtemp(), "radio.toml")
    radio.write_text(load_equipment().only(["RF"]).changed({"links.RF.rician_k_db": None}).to_toml())
    hops = random_hops(10_000).assign(equipment=str(radio))
    planned = plan_network(hops).hops

    def hop_by_hop():
        """The rain loss and the multipath alone; linksel adds its own figure, the verdict and the decibels to spare."""
        middles = zip((hops["lat_a"] + hops["lat_b"]) / 2, hops["lon_a"], planned["distance_m"] / 1000, strict=True)
        with warnings.catch_warnings(action="ignore"):
            return [
                (
                    itu530.rain_attenuation(lat, lon, km, 5.8, 0, 0.01, tau=0).value,
                    itu530.multipath_loss_for_A(lat, lon, 60, 90, km, 5.8, 35).value,
                )
                for lat, lon, km in middles
            ]

    def agree(ours, theirs):
        from linksel.propagation import rain_fade_db

        loss_db = rain_fade_db(5.8, ours.hops["r001_mm_h"], ours.hops["distance_m"])
        theirs_db = np.array(theirs)[:, 0]
        return np.allclose(loss_db[theirs_db > 0], theirs_db[theirs_db > 0], rtol=0.01)

    job = "10,000 hops from coordinates, by linksel's model and by P.530"
    yield Race(job, lambda: plan_network(hops), {"ITU-Rpy": hop_by_hop}, agree, 20, rounds=3, memory=False)
