"""An equipment file: any number of named links, and what they have in common."""

import math
from collections.abc import Iterable, Mapping
from numbers import Real
from typing import Annotated, Any, Literal, Self, TypeAlias

from pydantic import BeforeValidator, Field, model_validator

from linksel._core import PathLike, read_settings, validate
from linksel.errors import InputError
from linksel.links.optical import OpticalLink
from linksel.links.radio import RadioLink
from linksel.links.terminal import RateMbps, Settings, Terminal, quantity, within
from linksel.propagation import SPEED_OF_LIGHT_M_S
from linksel.quantities import Defaults, checked

OUTAGE = "outage"
HYBRID = "hybrid"
MAX_LINKS = 64
MAX_ADDED_LINKS = 4

KINDS: dict[str, type[Terminal]] = {"radio": RadioLink, "optical": OpticalLink}


def _of_its_kind(link: object) -> Terminal:
    """Chosen here, since a pydantic union would put the kind into the key path of every error."""
    if isinstance(link, Terminal):
        return link
    if not isinstance(link, Mapping):
        raise ValueError("put each link's keys under a heading of its own, such as [links.backhaul]")
    if str(link.get("kind")) not in KINDS:
        dotted = any(isinstance(value, Mapping) for value in link.values())
        hint = '; a name with a dot needs quotes, as in [links."5.8 GHz"]' if dotted else ""
        raise ValueError(f"kind must be one of {', '.join(map(repr, KINDS))}{hint}")
    return KINDS[link["kind"]].model_validate(link)


Link: TypeAlias = Annotated[RadioLink | OpticalLink, BeforeValidator(_of_its_kind)]


class Equipment(Settings):
    """The links of one hop. `docs/equipment.md` describes each key."""

    description: str = ""
    links: dict[str, Link] = Field(min_length=1, max_length=MAX_LINKS)
    min_rate_mbps: RateMbps = 1.0
    energy: Literal["terminal", "radiated"] = "terminal"
    cn2_day: Annotated[float, quantity("cn2")] = 1e-14
    cn2_night: Annotated[float, quantity("cn2")] = 1e-15
    cn2_spread_decades: Annotated[float, within(0, 1.5)] = 0.56  # measured at Annapolis (Jellen et al., 2023)
    visibility_contrast: Annotated[float, quantity("contrast")] | None = None
    combine: Literal["select", "sum"] = "select"
    fallback: str | None = None
    label_noise: Annotated[float, within(0, 10)] = 0.0

    @model_validator(mode="after")
    def _links_fit(self) -> Self:
        for name in self.links:
            if name.strip().lower() in ("", OUTAGE, HYBRID):
                raise ValueError(f"a link cannot be named {name!r}")
        if self.combine == "sum" and len(self.links) > MAX_ADDED_LINKS and not self.is_catalogue:
            raise ValueError(f'combine = "sum" adds up to {MAX_ADDED_LINKS} links; give like carriers as one link')
        if self.fallback is not None and self.fallback not in self.links:
            raise ValueError(f"fallback is {self.fallback!r}, which is not one of the links")
        return self

    @property
    def names(self) -> tuple[str, ...]:
        return tuple(self.links)

    @property
    def is_catalogue(self) -> bool:
        """Whether its links have prices, so that a plan chooses among them."""
        return any(link.price is not None for link in self.links.values())

    @property
    def prices(self) -> dict[str, float]:
        if unpriced := [name for name, link in self.links.items() if link.price is None]:
            raise InputError(f"links.{unpriced[0]} has no price, though others do. Give 0 for a link that you own.")
        return {name: link.price for name, link in self.links.items() if link.price is not None}

    @property
    def top_rate_mbps(self) -> float:
        """The most that the links can carry in any weather."""
        tops = [
            min(max((rate.rate_mbps for rate in link.rates), default=math.inf), link.max_rate_mbps or math.inf)
            for link in self.links.values()
        ]
        return sum(tops) if self.combine == "sum" else max(tops)

    def lowest_frequency_ghz(self, names: Iterable[str] = ()) -> float:
        """Of these links, or else of all. It has the widest Fresnel zone."""
        links = (self.links[name] for name in names or self.links)
        return min(
            link.frequency_ghz if isinstance(link, RadioLink) else SPEED_OF_LIGHT_M_S / link.wavelength_nm
            for link in links
        )

    @property
    def needs(self) -> tuple[str, ...]:
        """The weather columns that any link depends on."""
        return tuple(dict.fromkeys(column for link in self.links.values() for column in link.needs))

    @property
    def defaults(self) -> Defaults:
        """What the equipment takes for weather that stations do not record."""
        return Defaults(self.cn2_day, self.cn2_night, self.cn2_spread_decades, self.visibility_contrast)

    def at_rate(self, rate_mbps: float | None) -> "Equipment":
        """The same equipment, down whenever it carries less than this rate; itself for None."""
        if rate_mbps is None:
            return self
        return self.model_copy(update={"min_rate_mbps": float(checked(rate_mbps, "rate_mbps"))})

    def only(self, names: Iterable[str]) -> "Equipment":
        """The same equipment with only these links."""
        links = {name: self.links[name] for name in names}
        return self.model_copy(update={"links": links, "fallback": self.fallback if self.fallback in links else None})

    def power_w(self, name: str) -> float:
        """The power that a link's energy per bit counts; NaN if it is not stated."""
        link = self.links[name]
        if self.energy == "terminal":
            return link.power_draw_w or math.nan
        return 10 ** (link.tx_power_dbm / 10) / 1000

    @property
    def knows_its_energy(self) -> bool:
        return not any(math.isnan(self.power_w(name)) for name in self.links)

    @property
    def usual_rule(self) -> str:
        """Which working link a budget selects, unless it is told."""
        return "least-energy" if self.knows_its_energy else "highest-capacity"

    def to_toml(self) -> str:
        """The text of an equipment file, with the settings that differ from the defaults."""
        import tomli_w

        return tomli_w.dumps(self.model_dump(exclude_defaults=True, exclude_none=True))

    def changed(self, changes: Mapping[str, Any]) -> "Equipment":
        """A checked copy with other values at dotted keys, such as `{"links.THz.frequency_ghz": 140}`."""
        settings = self.model_dump()
        for key, value in changes.items():
            if key.startswith("links."):
                name, _, setting = key.removeprefix("links.").rpartition(".")
                if name not in self.links:
                    raise InputError(f"{key} names no link's setting; the links are {', '.join(self.names)}")
                settings["links"][name][setting] = value
                if setting == "tx_power_dbm" and isinstance(value, Real):  # no modulation is sent with more
                    for rate in settings["links"][name]["rates"]:
                        if rate.get("tx_power_dbm") is not None:
                            rate["tx_power_dbm"] = min(rate["tx_power_dbm"], value)
            else:
                settings[key] = value
        return validate(Equipment, settings, "changed equipment")


def load_equipment(equipment: PathLike | Equipment = "itu") -> Equipment:
    """Read the links of a hop from a TOML file or a preset.

    Parameters
    ----------
    equipment
        A path, or the name of a preset such as `"itu"` or `"e-band-fso"`.

    Returns
    -------
    Equipment
        Checked settings. Its `changed` method gives a copy with other values.

    Examples
    --------
    >>> load_equipment("e-band-fso").names
    ('E-band', 'FSO')
    """
    if isinstance(equipment, Equipment):
        return equipment
    return validate(Equipment, read_settings(equipment, "equipment"), equipment)
