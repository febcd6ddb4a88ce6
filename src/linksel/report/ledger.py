"""Which files in a folder a report wrote, so that the next one replaces those and touches nothing else."""

import hashlib
import json
import os
from collections.abc import Iterable, Mapping
from pathlib import Path

from linksel.errors import InputError
from linksel.report.swap import settle, swap_files

LEDGER = ".linksel-files.json"


def require_replaceable(out: Path, names: Iterable[str] = ("report.html", "results.json")) -> None:
    """Stop if `out` is no writable folder, or holds a file of one of these names that no report wrote."""
    nearest = next(place for place in (out, *out.parents) if place.exists())
    if not nearest.is_dir():
        raise InputError(f"{nearest} is a file; give a folder for the report")
    if not os.access(nearest, os.W_OK):
        raise InputError(f"{nearest} cannot be written to; choose another folder for the report")
    earlier = _read(out)
    for name in names:
        if name not in earlier and (out / name).exists():
            raise InputError(f"{out / name} is not from an earlier report; move it, or choose another folder")


def replace_report(out: Path, files: Mapping[str, bytes]) -> None:
    """Write `files`, named from `out`, and remove the earlier report's other files unless they have been edited."""
    settle(out)
    require_replaceable(out, files)
    earlier, ledger = _read(out), {name: _digest(content) for name, content in files.items()}
    exhibits = (path.relative_to(out).as_posix() for path in [*out.glob("tables/*"), *out.glob("figures/*")])
    stale = [name for name in exhibits if name in earlier and name not in files]
    unedited = [name for name in stale if earlier[name] == _digest((out / name).read_bytes())]
    swap_files(out, {**files, LEDGER: json.dumps(ledger).encode()}, unedited)


def written_files(out: Path) -> list[Path]:
    """Every file of the report that was last written to this folder."""
    return [out / name for name in json.loads((out / LEDGER).read_bytes())]


def _read(out: Path) -> dict[str, str]:
    try:
        return dict(json.loads((out / LEDGER).read_bytes()))
    except (FileNotFoundError, ValueError, TypeError):
        return {}


def _digest(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()
