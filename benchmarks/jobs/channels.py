"""TR 38.901 links: rays, and the complex gain of each tap.

Sionna needs PyTorch, so it is in no dependency group. Without it these races are left out; to run them, install
PyTorch's CPU build and then `pip install --no-deps sionna==2.2.0 h5py importlib-resources`.
"""

import sys
from functools import partial
from importlib.util import find_spec

import numpy as np

from benchmarks.harness import Race
from linksel.channels import load_scenarios
from linksel.channels.features import delay_moments_s
from linksel.channels.rays import draw_phases, draw_rays
from linksel.channels.simulation import BATCH_ROWS, INDOOR_M, OUTDOOR_M
from linksel.channels.sounding import tap_gains
from linksel.channels.tracks import Tracks

LINKS = 8 * BATCH_ROWS
FREQUENCY_GHZ = 3.5


def races():
    if not find_spec("sionna"):
        print("Sionna is not installed, so the channel races are left out.", file=sys.stderr)
        return
    for name in ("UMa-LoS", "UMa-NLoS", "UMi-LoS", "UMi-NLoS", "InH-LoS", "InH-NLoS", "InF-DH-LoS", "InF-DH-NLoS"):
        peers = {size: sionna_model(name, size) for size in (BATCH_ROWS, LINKS)}
        is_macro = name.startswith("UMa")
        for job, gains in [("rays", False), ("impulse responses", True)][: 1 + is_macro]:
            yield Race(
                f"TR 38.901 {name}, {LINKS} links: {job}",
                partial(ours, load_scenarios()[name], gains),
                {f"Sionna, batches of {size}": partial(run, gains) for size, run in peers.items()},
                agree,
                target=3 if is_macro else 4,
                rounds=3,
                memory=False,  # PyTorch's own allocations cannot be traced
            )


def distances_m(scenario):
    return INDOOR_M if scenario.path_loss.model == "indoor" else OUTDOOR_M


def ours(scenario, gains):
    rng, batches = np.random.default_rng(0), []
    for _ in range(LINKS // BATCH_ROWS):
        tracks = Tracks.draw(BATCH_ROWS, 1, 0, distances_m(scenario), rng)
        rays = draw_rays(scenario, FREQUENCY_GHZ, tracks, rng)
        if gains:
            batches.append((rays.tap_delay_s, tap_gains(rays, draw_phases(rays, FREQUENCY_GHZ, tracks, rng))))
        else:
            batches.append((rays.tap_delay_s[:, : scenario.clusters], None))
    return batches


def sionna_model(name, size):
    import torch
    from sionna.phy.channel.tr38901 import InF, InH, PanelArray, UMa, UMi

    torch.set_num_threads(1)
    antenna = PanelArray(1, 1, "single", "V", "omni", FREQUENCY_GHZ * 1e9)
    kind, variant = {
        "UMa": (UMa, {"o2i_model": "low"}),
        "UMi": (UMi, {"o2i_model": "low"}),
        "InH": (InH, {"indoor_scenario": "open"}),
        "InF": (InF, {"factory_scenario": "DH"}),
    }[name[:3]]
    ends = {"ut_array": antenna, "bs_array": antenna, "direction": "downlink"}
    model = kind(FREQUENCY_GHZ * 1e9, **variant, **ends, precision="single", spec_version="16.1")
    scenario = load_scenarios()[name]
    near_m, far_m = distances_m(scenario)
    zeros, indoors = torch.zeros(size, 1, 3), torch.full((size, 1), kind in (InH, InF))

    @torch.no_grad()
    def batch(gains):
        terminals = zeros + torch.tensor([0, 0, scenario.ue_height_m])
        terminals[:, 0, 0] = near_m + (far_m - near_m) * torch.rand(size)
        stations = zeros + torch.tensor([0, 0, scenario.bs_height_m])
        model.set_topology(terminals, stations, zeros, zeros, zeros, indoors, scenario.line_of_sight)
        if gains:
            h, delays = model(1, 1e6)
            return delays.numpy().reshape(size, -1), h.numpy()
        return model._ray_sampler(model._lsp).delays.numpy().reshape(size, -1), None

    return lambda gains: [batch(gains) for _ in range(LINKS // size)]


def agree(*results):
    """The draws differ, so compare medians: of the last cluster's delay, or of the delay spread and the energy."""

    def medians_db(batches):
        delay_s = np.concatenate([delay_s for delay_s, _ in batches])
        if batches[0][1] is None:
            return 10 * np.log10([np.median((delay_s * (delay_s < 0.5)).max(axis=1))])  # Sionna pads with seconds
        power = np.abs(np.concatenate([gains for _, gains in batches]).reshape(delay_s.shape)).astype(float) ** 2
        return 10 * np.log10([np.median(delay_moments_s(delay_s, power)[1]), np.median(power.sum(axis=1))])

    return np.allclose(*map(medians_db, results), atol=1.5)
