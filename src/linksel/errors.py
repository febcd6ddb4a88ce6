"""The one exception that means "the input is wrong", as opposed to "linksel is wrong"."""

from importlib import import_module
from types import ModuleType


class InputError(ValueError):
    """Bad input. The message names the file, row or argument, and the cause.

    Examples
    --------
    >>> from linksel import link_budget
    >>> link_budget(0.5)
    Traceback (most recent call last):
    linksel.errors.InputError: distance_m is 0.5; it must be from 1 to 100000. Give metres, not kilometres.
    """


class EmptyTableError(InputError):
    """A file holds no rows. Among other files of one series, it can be passed over."""


class UnlikeTrainingWarning(UserWarning):
    """A model was given a table whose inputs are not distributed as they were in training."""


def import_extra(module: str, extra: str) -> ModuleType:
    """Import an optional dependency, or say how to install it."""
    try:
        return import_module(module)
    except ModuleNotFoundError as error:
        raise missing_extra(error.name or module, extra) from error


def missing_extra(module: str, extra: str) -> InputError:
    return InputError(f"{module} is not installed. In the linksel source folder, run: pip install '.[{extra}]'")
