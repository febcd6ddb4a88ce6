"""Notes, and the arguments that they name, as a terminal or a report should show them."""

import re
from collections.abc import Iterable

# Messages and notes name a Python argument in backticks: `station`, `rain_totals="running"` or `assume["cn2"]`.
_ARGUMENT = re.compile(r"""`([a-z][a-z0-9_]*)(?:\["(\w+)"\])?(?:=([^`]+))?`""")
_FLAG_NAMES = {"columns": "column", "units": "unit", "policies": "policy", "levels": "level", "sites": "site"}


class Note(str):
    """A statement, and a hint that tells the caller which argument would change it. As a string it is both.

    A report shows only `text`, since its reader has no arguments to give. Adding to a note, or formatting it, gives a
    plain string, so put notes together with `Note.joined`.

    >>> note = Note("The times are taken as UTC.", "Give `time_zone` if they are local.")
    >>> note, note.text
    ('The times are taken as UTC. Give `time_zone` if they are local.', 'The times are taken as UTC.')
    """

    text: str
    hint: str
    about: str
    """The quantity that it concerns, if a caller may want to leave it out for that."""

    def __new__(cls, text: str, hint: str = "", *, about: str = "") -> "Note":
        note = super().__new__(cls, " ".join(filter(None, [text, hint])))
        note.text, note.hint, note.about = text_of(text), hint, about
        return note

    @classmethod
    def joined(cls, notes: Iterable[str]) -> "Note":
        """One paragraph of notes and plain strings. In its string, each hint still follows its own text."""
        parts = list(filter(None, notes))
        whole = cls(" ".join(parts))
        whole.text = " ".join(filter(None, map(text_of, parts)))
        whole.hint = " ".join(part.hint for part in parts if isinstance(part, Note) and part.hint)
        return whole


def text_of(note: str) -> str:
    """A note without its hint. A plain string has none."""
    return note.text if isinstance(note, Note) else note


def with_flags(text: str) -> str:
    """The text for a terminal, with each argument that it names written as its flag."""

    def flag(match: re.Match[str]) -> str:
        name, key, value = match.groups()
        if name in _FLAG_NAMES and key:
            return f"--{_FLAG_NAMES[name]} {key}={(value or '...').strip(chr(34))}"
        name = "-".join(filter(None, [_FLAG_NAMES.get(name, name), key])).replace("_", "-")
        if value in (None, "True", "False"):
            return f"--{'no-' if value == 'False' else ''}{name}"
        return f"--{name} {value.strip(chr(34))}"

    return _ARGUMENT.sub(flag, text)
