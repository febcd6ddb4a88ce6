"""An option that would have no effect is refused, so that nobody takes it to have had one."""

from collections.abc import Collection
from dataclasses import fields
from typing import Any

from linksel.errors import InputError


def refuse_unused(options: Any, why: str, *, but: Collection[str] = ()) -> None:
    """Stop if any of a dataclass's options was given, apart from those named."""
    for each in fields(options) if options else ():
        if each.name not in but and getattr(options, each.name) not in (each.default, []):
            raise InputError(f"`{each.name}` {why}")
