"""The options of every command that reads impulse or frequency responses."""

from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Any, Literal

from cyclopts import Parameter


@Parameter(name="*", group="Reading responses")
@dataclass(frozen=True, kw_only=True)
class ResponseOptions:
    labels: Path | None = None
    """A table with a row for each file: its name, with or without the suffix, and its label."""
    domain: Literal["time", "frequency"] | None = None
    """Whether the values are taps, as by default, or subcarriers or the points of a sweep."""
    taper: Annotated[bool | None, Parameter(negative="--no-taper")] = None
    """Taper the edges of a frequency response; on by default."""
    tap_spacing_ns: float | None = None
    """The time between taps, unless the file states it. For a frequency response, one over its whole width."""
    tap_axis: int | None = None
    """The axis that the taps run along: -1, the last, by default; 0 if each column is a response."""
    variable: str | None = None
    """The array that holds the responses, in a file with several."""
    values: Literal["amplitude", "power", "db"] | None = None
    """What real values are. It must be given for values that are never negative, such as a power delay profile."""
    window_taps: int | None = None
    """The taps to use, from just before the first path. By default, all until the response sinks into the noise."""
    lead_taps: int | None = None
    """How many taps before the first path the window starts; 5 by default."""
    first_path_db: float | None = None
    """The first path is no further than this below the strongest; 20 by default."""
    noise_free: Annotated[bool | None, Parameter(negative="--no-noise-free")] = None
    """The responses have no noise to find and take away."""
    gain_db: float | None = None
    """What the recording would show for a channel with no loss. It calibrates path_loss_db and first_path_db."""

    def stated(self) -> dict[str, Any]:
        """The keywords for `read_features`."""
        return {name: value for name, value in vars(self).items() if value is not None}
