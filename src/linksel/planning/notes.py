"""What a plan assumes, noted as it is made."""

from collections.abc import Sequence

from linksel._display import Note
from linksel.links import CAUTIOUS_FACTOR, Hop, RadioLink
from linksel.planning.judge import Judge
from linksel.propagation import maps, p530
from linksel.site import Site

FAR_STATION_M = 50_000


def plan_notes(hop: Hop, judge: Judge, station: Site | None, is_rain_stated: bool) -> tuple[str, ...]:
    placed, climate = hop.at(station), judge.paths.climate
    texts = list(judge.record.weather.notes) if judge.record else []
    if climate:
        origin = "as given" if is_rain_stated else "by the map of ITU-R P.837-7"
        texts.append(f"The rain rate that is exceeded for 0.01% of a year is {climate.r001_mm_h:.3g} mm/h, {origin}.")
        if not (placed.sites and maps.has_maps()):
            texts.append("With no map of the place, it rains for 5% of the year, and the air is tropical.")
    elif placed.sites:
        texts.append("The climate maps are not installed, so nothing checks the record's rain.")
    if hop.middle and station:
        apart_m = hop.middle.distance_m(station)
        far = ", so its weather may not be the hop's" if apart_m > FAR_STATION_M else ""
        texts.append(f"The station is {apart_m / 1000:,.0f} km from the hop{far}.")
    return (*texts, *_multipath_note(placed))


def unjudged_note(links: Sequence[str], has_record: bool) -> list[str]:
    """On the links of a catalogue that the search by price could not count."""
    cause = "the record lacks weather that they need" if has_record else "no map gives fog"
    return [f"These links cannot be part of the cheapest set, since {cause}: {', '.join(links)}."] if links else []


def _multipath_note(hop: Hop) -> list[str]:
    radios = [link for link in hop.equipment.links.values() if isinstance(link, RadioLink) and link.multipath != "none"]
    if not radios or hop.distance_m <= p530.MULTIPATH_ABOVE_M:
        return []
    cautious = (
        f"Multipath follows ITU-R P.530-17 in a cautious climate (K = {CAUTIOUS_FACTOR:g}, worse than 90% of land)"
    )
    if hop.middle is None:
        return [Note(f"{cautious}, on a level path at sea level.", "Give `site` for the hop's own.")]
    if not maps.has_maps():
        return [f"{cautious}, since the climate maps are not installed."]
    height = f"the lower antenna {hop.climate.lower_m:,.0f} m above sea level"
    if any(site.height_m is None for site in hop.sites):
        height = "the path taken to be at sea level, which is cautious"
    return [f"Multipath follows ITU-R P.530-17, with K = {hop.climate.factor:.2g} from its maps and {height}."]
