"""The saved file: a zip of `model.json` and one `.npy` file for each array of each step."""

import io
import json
import math
import zipfile
import zlib
from collections.abc import Mapping
from dataclasses import fields
from pathlib import Path
from typing import Any, TypeVar

import numpy as np
from numpy.lib import format as npy

from linksel import __version__
from linksel._core import PathLike, refuse_replacing, replacing
from linksel.deploy.inference.chain import MAX_STEPS, Chain
from linksel.deploy.inference.guard import FillingGuard, Guard
from linksel.deploy.inference.neighbours import Neighbours
from linksel.deploy.inference.scores import Duels, Softmax
from linksel.deploy.inference.step import Step, require
from linksel.deploy.inference.transforms import (
    Activation,
    Affine,
    Expansion,
    Log,
    OneHot,
    PowerSums,
    Scale,
    Select,
    UnitLength,
)
from linksel.deploy.inference.trees import Trees
from linksel.deploy.saved.links import LinkInput
from linksel.errors import InputError

FORMAT_VERSION = 2
SINCE_VERSION_2 = (FillingGuard, OneHot, Activation)
MAX_BYTES = 500_000_000
MAX_HEADER_BYTES = 10_000_000
MAX_MEMBERS = 1000
HEADER_KEYS = ("inputs", "labels", "safe_label", "defaults", "about")
TRANSFORMS = (Select, Scale, Log, UnitLength, Affine, Expansion, PowerSums, OneHot, Activation)
DECIDERS = (Softmax, Duels, Neighbours, Trees)
DAMAGE = (zipfile.BadZipFile, zlib.error, EOFError, OSError, OverflowError, RuntimeError, TypeError, ValueError)

Kind = TypeVar("Kind", bound=Step)


def write(path: PathLike, chain: Chain, header: Mapping[str, Any]) -> None:
    """The same model always gives the same bytes, in the oldest version of the format that can hold it."""
    refuse_replacing_other(path)
    is_new = any(isinstance(step, SINCE_VERSION_2) for step in (chain.guard, *chain.transforms))
    is_new |= bool(header["categories"] or header.get("link_inputs"))
    steps, members = [], {}
    for number, step in enumerate((chain.guard, *chain.transforms, chain.decider)):
        steps.append({"step": type(step).__name__})
        for item in fields(step):
            if "options" in item.metadata:
                steps[-1][item.name] = getattr(step, item.name)
            else:
                np.save(stream := io.BytesIO(), getattr(step, item.name), allow_pickle=False)
                members[f"{number}/{item.name}.npy"] = stream.getvalue()
    top = {"format": "linksel-model", "format_version": 2 if is_new else 1, "written_by": f"linksel {__version__}"}
    members = {"model.json": json.dumps({**top, **header, "steps": steps}, indent=1).encode(), **members}
    _require_small({name: len(content) for name, content in members.items()})
    with replacing(path) as scratch, zipfile.ZipFile(scratch, "w") as file:
        for name, content in members.items():
            file.writestr(zipfile.ZipInfo(name), content, zipfile.ZIP_DEFLATED, compresslevel=1)


def refuse_replacing_other(path: PathLike) -> None:
    """A model may replace an earlier model, of any version, and nothing else."""
    refuse_replacing(path, _is_model, "a saved model")


def _is_model(path: Path) -> bool:
    try:
        with zipfile.ZipFile(path) as file, file.open("model.json") as header:
            return b'"linksel-model"' in header.read(MAX_HEADER_BYTES)
    except (KeyError, *DAMAGE):
        return False


def read(path: PathLike) -> tuple[Chain, dict[str, Any]]:
    """The chain, whose steps have yet to be checked against one another, and the header."""
    require(Path(path).is_file(), "there is no such file")
    require(Path(path).stat().st_size <= MAX_BYTES, f"it is over the limit of {MAX_BYTES:,} bytes")
    with Path(path).open("rb") as stream:
        try:
            _require_few_members(stream)
            with zipfile.ZipFile(stream) as file:
                _require_small({member.filename: member.file_size for member in file.infolist()})
                top = json.loads(_member(file, "model.json"))
                return _chain(file, _steps(top)), checked_header(top)
        except InputError:
            raise
        except DAMAGE as error:
            raise InputError(f"it is cut off, damaged or another kind of file ({error})") from error


def checked_header(top: Mapping[str, Any]) -> dict[str, Any]:
    """The arguments of a `Model` other than its chain, from JSON."""
    for key in HEADER_KEYS:
        require(key in top, f"model.json has no {key}")
    inputs, labels, safe_label, defaults, about = (top[key] for key in HEADER_KEYS)
    require(isinstance(inputs, list) and all(map(_is_text, inputs)), "the inputs must be a list of names")
    require(isinstance(labels, list) and all(map(_is_label, labels)), "the labels must be text or finite numbers")
    require(safe_label is None or _is_label(safe_label), "the safe label must be text or a finite number")
    require(isinstance(defaults, dict) and all(map(_is_number, defaults.values())), "a default must be a finite number")
    require(isinstance(about, dict), "about must be a mapping")
    categories = top.get("categories", {})
    listed = isinstance(categories, dict) and all(isinstance(names, list) for names in categories.values())
    require(listed and all(all(map(_is_text, names)) for names in categories.values()), "categories must be text")
    header = dict(zip(HEADER_KEYS, (tuple(inputs), tuple(labels), safe_label, defaults, about), strict=True))
    links = tuple(LinkInput(**link) for link in top.get("link_inputs", []))
    require(all(_is_number(value) for link in links for value in link), "link_inputs must hold finite numbers")
    rows, independent = top.get("training_rows", 0), top.get("independent_rows", [])
    require(isinstance(independent, list) and all(map(_is_number, [rows, *independent])), "rows must be numbers")
    header |= {"training_rows": rows, "independent_rows": tuple(independent)}
    return header | {"categories": {name: tuple(names) for name, names in categories.items()}, "link_inputs": links}


def _is_text(value: Any) -> bool:
    return isinstance(value, str) and value == value.encode(errors="replace").decode()


def _is_number(value: Any) -> bool:
    return math.isfinite(value) if isinstance(value, float) else isinstance(value, int) and abs(value) < 2**63


def _is_label(value: Any) -> bool:
    return _is_text(value) or _is_number(value)


def _require_few_members(stream: io.BufferedReader) -> None:
    """`zipfile` lists every member as it opens, which for millions of them takes gigabytes."""
    end = zipfile._EndRecData(stream)  # type: ignore[attr-defined]
    listing_bytes = end[zipfile._ECD_SIZE] if end else 0  # type: ignore[attr-defined]
    require(listing_bytes <= 200 * MAX_MEMBERS, f"it is over the limit of {MAX_MEMBERS:,} members")


def _require_small(sizes: Mapping[str, int]) -> None:
    require(sum(sizes.values()) <= MAX_BYTES, f"the model is over the limit of {MAX_BYTES:,} bytes")
    require(
        sizes.get("model.json", 0) <= MAX_HEADER_BYTES, f"model.json is over the limit of {MAX_HEADER_BYTES:,} bytes"
    )


def _member(file: zipfile.ZipFile, name: str) -> bytes:
    require(name in file.namelist(), f"it has no {name}")
    member = file.getinfo(name)
    require(member.compress_type in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED), f"{name} is not stored or deflated")
    with file.open(member) as stream:
        return stream.read(member.file_size + 1)  # a bounded read, whatever the member would really inflate to


def _steps(top: Any) -> list[dict[str, Any]]:
    require(isinstance(top, dict) and top.get("format") == "linksel-model", "model.json does not describe one")
    version, steps = top.get("format_version"), top.get("steps")
    require(
        version in range(1, FORMAT_VERSION + 1),
        f"its format version is {version!r:.20}, and this linksel reads up to {FORMAT_VERSION}; upgrade linksel",
    )
    listed = isinstance(steps, list) and 2 <= len(steps) <= MAX_STEPS + 2
    require(listed and all(isinstance(step, dict) for step in steps), f"it must list from 2 to {MAX_STEPS + 2} steps")
    return steps


def _chain(file: zipfile.ZipFile, steps: list[dict[str, Any]]) -> Chain:
    last = len(steps) - 1
    transforms = tuple(_step(file, number, steps[number], TRANSFORMS) for number in range(1, last))
    return Chain(_step(file, 0, steps[0], (Guard, FillingGuard)), transforms, _step(file, last, steps[last], DECIDERS))


def _step(file: zipfile.ZipFile, number: int, entry: Mapping[str, Any], kinds: tuple[type[Kind], ...]) -> Kind:
    kind = next((kind for kind in kinds if kind.__name__ == entry.get("step")), None)
    if kind is None:
        raise InputError(f"step {number} must be one of {', '.join(kind.__name__ for kind in kinds)}")
    values = {
        item.name: entry.get(item.name)
        if "options" in item.metadata
        else _array(file, f"{number}/{item.name}.npy", item.metadata["dtype"])
        for item in fields(kind)
    }
    return kind(**values)


def _array(file: zipfile.ZipFile, name: str, expected: type) -> np.ndarray:
    """Unlike `np.load`, this allocates nothing on the word of the header."""
    content = _member(file, name)
    stream = io.BytesIO(content)
    try:
        npy.read_magic(stream)
        shape, fortran_order, dtype = npy.read_array_header_1_0(stream)
    except Exception as error:  # NumPy's header parser lets through whatever Python's own parser raises
        raise InputError(f"{name} is not a NumPy array file") from error
    require(dtype.type is expected, f"{name} must hold {expected.__name__}")
    require(math.prod(shape) * dtype.itemsize == len(content) - stream.tell(), f"{name} has the wrong length")
    return np.frombuffer(content, dtype, offset=stream.tell()).reshape(shape, order="F" if fortran_order else "C")
