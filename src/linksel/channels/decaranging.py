"""The accumulator logs of DecaRanging, the program that comes with Decawave's DW1000 evaluation kits."""

import re
from pathlib import Path

import numpy as np

from linksel._core import PathLike
from linksel.channels.array_files import require_small
from linksel.errors import InputError

TAP_SPACING_NS = 1 / 0.9984
REPORTED = {
    "preamble_count": "PSC",
    "radio_first_path_index": "HLP",
    "rx_level_dbm": "RSL",
    "first_path_level_dbm": "FSL",
}
"""What the radio says of each frame, and its name in the log."""
_FRAME = re.compile(r"RX OK(?P<status>.*)\s+Accum Len +(?P<length>\d+)\s+(?P<taps>(?:-?\d{1,9}, *-?\d{1,9}\s+)*+)")
_RANGE = re.compile(r"ToF:.*? Dist: *(-?\d+\.\d+) m")


def is_decaranging(path: Path) -> bool:
    if not path.is_file():
        return False
    with path.open("rb") as stream:
        return bool(re.search(rb"created by DecaRanging|RX OK|Accum Len", stream.read(4096).replace(b"\0", b"")))


def read_decaranging(path: PathLike) -> dict[str, np.ndarray]:
    """The impulse responses of a DecaRanging log. Failed frames, which follow `RX E`, are left out.

    Parameters
    ----------
    path
        A log that was saved with the accumulator's values.

    Returns
    -------
    dict
        `responses` is (frames, taps), as logged, and `tap_spacing_ns` is one number. Each frame has a `preamble_count`,
        by which its response is to be divided, a `radio_first_path_index`, an `rx_level_dbm` and a
        `first_path_level_dbm`; these are NaN where the radio gave no number. `ranges_m` has each completed ranging.
    """
    path = Path(path)
    if not path.is_file():
        raise InputError(f"{path} is not a file")
    require_small(path, path.stat().st_size)
    text = path.read_text(encoding="latin-1").replace("\0", "")  # the program writes stray NULs
    frames = list(_FRAME.finditer(text))
    if not frames:
        raise InputError(f"{path} has no line `RX OK` with `Accum Len` after it; log the accumulator in DecaRanging")
    parts = [np.array(frame["taps"].replace(",", " ").split(), float) for frame in frames]
    length = int(frames[0]["length"])
    for frame, values in zip(frames, parts, strict=True):
        if len(values) != 2 * length or int(frame["length"]) != length:
            line = text.count("\n", 0, frame.start()) + 1
            raise InputError(
                f"{path}, line {line}: this frame has {len(values) // 2} taps in place of {length}. If the log was cut "
                "short or damaged there, delete the frame"
            )
    return {
        "responses": np.array(parts).view(complex),
        "tap_spacing_ns": np.array(TAP_SPACING_NS),
        **{name: np.array([_field(frame["status"], key) for frame in frames]) for name, key in REPORTED.items()},
        "ranges_m": np.array(_RANGE.findall(text), float),
    }


def _field(status: str, key: str) -> float:
    found = re.search(rf"\b{key}\((-?\d+(\.\d+)?)\)", status)
    return float(found[1]) if found else np.nan
