"""The arguments that a message names, as a terminal or a report should show them."""

import re

# Messages and notes name a Python argument in backticks: `station`, `rain_totals="running"` or `assume["cn2"]`.
_ARGUMENT = re.compile(r"""`([a-z][a-z0-9_]*)(?:\["(\w+)"\])?(?:=([^`]+))?`""")
_FLAG_NAMES = {"columns": "column", "units": "unit", "policies": "policy", "levels": "level", "sites": "site"}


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


def without_hints(text: str) -> str:
    """The text for a report, less each sentence that names an argument."""
    return " ".join(sentence for sentence in re.split(r"(?<=[.?]) (?=[A-Z`])", text) if not _ARGUMENT.search(sentence))
