"""Named arrays in NumPy and MATLAB files. Nothing in a file is ever run."""

import zipfile
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np

from linksel._core import PathLike, replacing
from linksel.channels.matlab_files import read_matlab
from linksel.channels.simulation import MAX_SAMPLES
from linksel.errors import InputError

ARRAY_SUFFIXES = (".npy", ".npz", ".mat")
MAX_BYTES = 16 * MAX_SAMPLES


def read_arrays(path: Path) -> dict[str, np.ndarray]:
    """Every array of numbers or text. The fields of a MATLAB struct are named `struct.field`."""
    require_small(path, path.stat().st_size)
    try:
        return read_matlab(path, MAX_SAMPLES) if path.suffix.lower() == ".mat" else _numpy(path)
    except InputError:
        raise
    except Exception as error:  # these readers raise a dozen kinds of error on a damaged file
        raise InputError(f"{path} cannot be read as a {path.suffix} file of plain arrays: {error}") from error


def write_arrays(arrays: Mapping[str, Any], path: PathLike) -> None:
    """Write named arrays. The file appears only when it is complete.

    Parameters
    ----------
    arrays
        Each array by its name.
    path
        An `.npz` or `.mat` file.
    """
    from scipy.io import savemat

    suffix = Path(path).suffix.lower()
    if suffix not in ARRAY_SUFFIXES[1:]:
        raise InputError(f"{path}: impulse responses are written as .npz or .mat, which also hold the tap spacing")
    with replacing(path) as scratch, scratch.open("wb") as stream:
        if suffix == ".mat":
            savemat(stream, arrays)
        else:
            np.savez(stream, **arrays)


def _numpy(path: Path) -> dict[str, np.ndarray]:
    if path.suffix.lower() == ".npy":
        return {"responses": np.lib.format.open_memmap(path, mode="r")}
    with zipfile.ZipFile(path) as archive:
        members = [member for member in archive.infolist() if member.filename.endswith(".npy")]
        require_small(path, sum(member.file_size for member in members))
        return {
            member.filename.removesuffix(".npy"): np.lib.format.read_array(archive.open(member), allow_pickle=False)
            for member in members
        }


def require_small(path: Path, size: int) -> None:
    if size > MAX_BYTES:
        raise InputError(f"{path} holds over {MAX_BYTES // 10**6} MB, which is the limit; split it into several files")
