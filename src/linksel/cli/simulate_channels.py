"""linksel simulate channels"""

from pathlib import Path
from typing import Any

from linksel.cli.data_options import distance_or_range
from linksel.cli.output import JsonFlag, print_json


def simulate_channels(
    *,
    out: Path,
    rows: int = 5000,
    seed: int = 42,
    scenario: list[str] | None = None,
    frequency_ghz: float = 3.5,
    distance_m: str | None = None,
    release: str = "16.1",
    snapshots: int = 1,
    track_m: float = 0,
    legs: int = 1,
    sage: bool = False,
    bandwidth_mhz: float = 50,
    taps: int = 256,
    snr_db: float = 20,
    json: JsonFlag = False,
) -> None:
    """Write TR 38.901 channels, labelled with their scenario: by default the features of independent drops.

    Parameters
    ----------
    out
        A table of features (.csv or .parquet), or impulse responses (.npz or .mat).
    rows
        Snapshots in all, shared evenly among the scenarios.
    seed
        The same seed gives the same channels.
    scenario
        A class, such as UMi-LoS, InH-NLoS or InF-DH-NLoS. Can be repeated. By default, the four of RMa and UMa.
    frequency_ghz
        The carrier, from 0.5 to 100; in RMa only to 7.
    distance_m
        From the base station: one distance, or a range. By default 35:500 outdoors, and 1:100 indoors.
    release
        The parameter tables: 16.1, 19.2 or a TOML file.
    snapshots
        Snapshots along each track, which --track-m must come with.
    track_m
        The length of a track, or of each of its legs.
    legs
        Legs in a track. The scenario changes from each to the next.
    sage
        Sound with arrays of 31 and 8 elements: features come from SAGE's estimates, and responses are the arrays'.
    bandwidth_mhz
        For responses and SAGE: the width of the band, and the rate of the taps.
    taps
        For responses and SAGE: the length of each response.
    snr_db
        For responses and SAGE: received power over noise power.
    """
    from linksel import channels
    from linksel._core import refuse_overwriting
    from linksel.channels import ARRAY_SUFFIXES
    from linksel.tables import write_table

    refuse_overwriting([out], [release])
    settings: dict[str, Any] = {"frequency_ghz": frequency_ghz, "scenario": scenario or ()}
    settings["distance_m"] = None if distance_m is None else distance_or_range(distance_m)
    settings |= {"release": release, "snapshots": snapshots, "track_m": track_m, "legs": legs, "sage": sage}
    settings |= {"bandwidth_mhz": bandwidth_mhz, "taps": taps, "snr_db": snr_db}
    if out.suffix.lower() in ARRAY_SUFFIXES:
        channels.write_arrays(channels.simulate_responses(rows, seed=seed, **settings), out)
    else:
        write_table(channels.simulate_channels(rows, seed=seed, **settings), out)
    if json:
        print_json({"rows": rows, "drops": rows // (snapshots * legs), "out": out})
    else:
        print(f"Wrote {rows:,} snapshots of {rows // (snapshots * legs):,} drops to {out}")
