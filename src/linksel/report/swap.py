"""Replacing many files of a folder at one instant, so that no kill leaves a new page beside old tables.

Only one name can be changed atomically. So each file first becomes a symbolic link, by way of the one link `current`,
to a copy of its old content. Pointing `current` at the new contents then changes them all, and the links are made files
again. The folder itself stays, and so does every other file in it.
"""

import os
import shutil
from collections.abc import Collection, Mapping
from pathlib import Path

from linksel._core import write_files

STAGE = ".linksel-swap"


def swap_files(out: Path, files: Mapping[str, bytes], removed: Collection[str]) -> None:
    """Write `files` and delete `removed`, all named from `out`. Call `settle` first."""
    stage, names = out.resolve() / STAGE, [*files, *removed]
    (stage / "old").mkdir(parents=True)
    try:
        if not _can_link(stage / "current", "old"):
            write_files({out / name: content for name, content in files.items()})
            for name in removed:
                (out / name).unlink()
            return
        _fill(stage / "old", {name: (out / name).read_bytes() for name in names if (out / name).is_file()})
        _fill(stage / "new", files)
        for name in names:
            (out / name).parent.mkdir(exist_ok=True)
            _point(out / name, os.path.relpath(stage / "current" / name, (out / name).parent.resolve()), stage)
        _point(stage / "current", "new", stage)
    except OSError as error:
        error.filename = str(out)  # the user knows only the folder's name
        raise
    finally:
        settle(out)


def settle(out: Path) -> None:
    """Make plain files of the links that a swap left, whether it ended or was killed."""
    stage = out / STAGE
    if not stage.exists():
        return
    for name in {path.relative_to(side) for side in (stage / "old", stage / "new") for path in side.rglob("*")}:
        link = out / name
        if link.is_symlink() and STAGE in link.readlink().parts:
            if link.exists():
                link.resolve().replace(link)
            else:
                link.unlink()
    shutil.rmtree(stage)


def _can_link(link: Path, target: str) -> bool:
    """FAT has no symbolic links, and Windows cannot replace one to a folder. There, files change one by one."""
    if os.name == "nt":
        return False
    try:
        link.symlink_to(target)
    except OSError:
        return False
    return True


def _fill(folder: Path, files: Mapping[str, bytes]) -> None:
    for name, content in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(content)


def _point(link: Path, target: str, stage: Path) -> None:
    (stage / "link").symlink_to(target)
    (stage / "link").replace(link)
