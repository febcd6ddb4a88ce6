"""linksel init"""

import io
import sys
from typing import Literal

from linksel._core import PRESETS, preset_names
from linksel.cli.output import JsonFlag, print_json
from linksel.errors import InputError

FOLDERS = {"study": "studies", "equipment": "equipment"}


def init(what: Literal["study", "equipment"], /, *, preset: str = "starter", json: JsonFlag = False) -> None:
    """Print a commented starter file, to be saved and edited.

    Parameters
    ----------
    what
        The kind of file.
    preset
        Start from this preset instead.
    """
    if preset not in (presets := preset_names(FOLDERS[what])):
        raise InputError(f"{preset} is not a {what} preset; choose from {', '.join(presets)}")
    text = (PRESETS / FOLDERS[what] / f"{preset}.toml").read_text(encoding="utf-8")
    if json:
        print_json({"toml": text})
    else:
        if isinstance(sys.stdout, io.TextIOWrapper) and not sys.stdout.isatty():
            sys.stdout.reconfigure(encoding="utf-8")  # TOML is UTF-8, whatever the system's own encoding
        print(text, end="")
