"""The one way to call a function on a hop: `function(hop, weather, ...)`."""

from collections.abc import Callable
from functools import wraps
from inspect import signature
from numbers import Real
from typing import Any, TypeAlias, TypeVar

from linksel.errors import InputError
from linksel.links.hop import Hop

HopLike: TypeAlias = Hop | float
"""A hop, or only its length in metres."""
Returned = TypeVar("Returned")

OTHER_NAMES = {"distance_m": "hop", "sites": "site", "reduce": "features"}
"""Keywords that mean the same in every function, and the name that its signature gives them."""


def takes_a_hop(data: str | None = None) -> Callable[[Callable[..., Returned]], Callable[..., Returned]]:
    """Let a function take the `OTHER_NAMES`, and its argument `data` before the hop as well as after it."""

    def decorate(function: Callable[..., Returned]) -> Callable[..., Returned]:
        names = list(signature(function).parameters)
        first = int(names[0] == "self")

        @wraps(function)
        def call(*arguments: Any, **keywords: Any) -> Returned:
            owner, arguments, given = arguments[:first], arguments[first:], list(keywords.items())
            if len(arguments) > 2:
                raise TypeError(f"{function.__name__}() takes all but its first two arguments by name")
            if data and arguments and _is_data_first(*arguments):
                given, arguments = [(data, arguments[0]), *given], arguments[1:]
            named: dict[str, Any] = {}
            for spelt, value in [*zip(names[first:], arguments, strict=False), *given]:
                name = OTHER_NAMES.get(spelt, spelt)
                if value is not None and named.get(name) is not None:
                    raise InputError(f"the {name} is given twice, once as `{spelt}`")
                named[name] = named.get(name) if value is None else value
            return function(*owner, **named)

        return call

    return decorate


def _is_data_first(first: Any, second: Any = None) -> bool:
    def is_hop(value: Any) -> bool:  # a pair of numbers is a range of lengths
        return isinstance(value[0] if isinstance(value, tuple) and value else value, Hop | Real)

    return is_hop(second) if first is None else not is_hop(first)
