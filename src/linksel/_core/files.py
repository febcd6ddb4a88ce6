"""Writing files so that nothing is lost, and reading settings files."""

import os
import signal
import tomllib
import uuid
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import ExitStack, contextmanager
from pathlib import Path
from threading import current_thread, main_thread
from typing import TYPE_CHECKING, Any, TypeAlias, TypeVar

from linksel.errors import InputError

if TYPE_CHECKING:
    from pydantic import BaseModel

PathLike: TypeAlias = str | Path
Settings = TypeVar("Settings", bound="BaseModel")

PRESETS = Path(__file__).parents[1] / "presets"
OPEN_FILES = Path("/proc/self/fd")
MAX_OPEN_FILES = 100
MAX_SETTINGS_BYTES = 1_000_000


def refuse_overwriting(outputs: Iterable[PathLike], inputs: Iterable[PathLike | None]) -> None:
    """Stop if any output is one of the inputs, by whatever name."""
    existing = [Path(path) for path in inputs if path is not None and Path(path).exists()]
    for output in map(Path, outputs):
        if output.exists() and any(output.samefile(path) for path in existing):
            raise InputError(f"{output} is also an input; choose another output")


def refuse_replacing(path: PathLike, is_ours: Callable[[Path], bool], kind: str) -> None:
    """Stop if `path` holds something other than an earlier output of the same `kind`, such as "a saved model"."""
    target = Path(path)
    if target.is_file() and target.stat().st_size and not is_ours(target):
        raise InputError(f"{target} exists and is not {kind}; choose another name or remove it")


@contextmanager
def replacing(path: PathLike, *, unnamed: bool = True) -> Iterator[Path]:
    """Give a scratch path to write to. It becomes `path` only if the block ends without an error.

    An `unnamed` scratch file cannot outlive the process, but its path has no suffix to tell a writer the format.
    """
    target = Path(path)
    if target.is_dir():
        raise InputError(f"{target} is a folder; give a file name")
    target.parent.mkdir(parents=True, exist_ok=True)
    named = target.with_name(f".{uuid.uuid4().hex}{target.suffix}")
    descriptor = _open_unnamed(target.parent) if unnamed else None
    scratch = named if descriptor is None else OPEN_FILES / str(descriptor)
    try:
        with _removed_if_terminated(named):
            yield scratch
            if descriptor is not None:
                os.link(scratch, named, src_dir_fd=descriptor)  # only with a descriptor does `link` follow the path
            named.replace(target)
    except OSError as error:
        if str(error.filename) in ("None", str(scratch), str(named)) and error.strerror:
            error.filename = str(target)  # the user knows only the target's name
        raise
    finally:
        named.unlink(missing_ok=True)
        if descriptor is not None:
            os.close(descriptor)


def _open_unnamed(folder: Path) -> int | None:
    """On Linux, a file that vanishes with the process, however that ends, unless it has been given a name."""
    try:
        return os.open(folder, os.O_TMPFILE | os.O_WRONLY, 0o666) if OPEN_FILES.is_dir() else None
    except (AttributeError, OSError):  # another system, or a file system without such files
        return None


@contextmanager
def _removed_if_terminated(path: Path) -> Iterator[None]:
    """By default SIGTERM runs no `finally` block. A program that has its own handler keeps it."""
    earlier = signal.getsignal(signal.SIGTERM)
    if current_thread() is not main_thread() or earlier != signal.SIG_DFL:
        yield
        return

    def remove_and_pass_on(number: int, _: object) -> None:
        path.unlink(missing_ok=True)
        signal.signal(number, earlier)
        signal.raise_signal(number)

    signal.signal(signal.SIGTERM, remove_and_pass_on)
    try:
        yield
    finally:
        signal.signal(signal.SIGTERM, earlier)


def write_files(contents: Mapping[Path, bytes]) -> None:
    """Write every file in full before any of them replaces an earlier one."""
    with ExitStack() as stack:
        for path, content in contents.items():  # each unnamed file stays open, and a process may open only so many
            stack.enter_context(replacing(path, unnamed=len(contents) <= MAX_OPEN_FILES)).write_bytes(content)


def preset_names(kind: str) -> list[str]:
    """The shipped presets of one kind, `studies` or `equipment`."""
    return sorted(path.stem for path in (PRESETS / kind).glob("*.toml"))


def read_settings(source: PathLike, kind: str) -> dict[str, Any]:
    """Read a TOML file, or the shipped preset of that name."""
    presets = preset_names(kind)
    path = PRESETS / kind / f"{source}.toml" if source in presets else Path(source)
    if not path.is_file():
        raise InputError(f"{source} is neither a file nor a preset ({', '.join(presets)})")
    if path.stat().st_size > MAX_SETTINGS_BYTES:
        raise InputError(f"{source} is over the limit of {MAX_SETTINGS_BYTES:,} bytes for a settings file")
    try:
        return tomllib.loads(path.read_text(encoding="utf-8-sig"))
    except UnicodeDecodeError as error:
        raise InputError(f"{source} is not UTF-8, which TOML requires; save it as UTF-8") from error
    except tomllib.TOMLDecodeError as error:
        raise InputError(f"{source} is not valid TOML: {error}") from error


def validate(schema: type[Settings], settings: Mapping[str, Any], source: object) -> Settings:
    """Check settings against a pydantic model, with one message that names each wrong key."""
    from pydantic import ValidationError

    try:
        return schema.model_validate(settings)
    except ValidationError as error:
        problems = [
            ": ".join(filter(None, [".".join(map(str, item["loc"])), _cause(item)])) for item in error.errors()[:5]
        ]
        raise InputError(f"{source}: {'; '.join(problems)}") from error


def _cause(item: Mapping[str, Any]) -> str:
    return "unknown key" if item["type"] == "extra_forbidden" else item["msg"].removeprefix("Value error, ")
