"""The figures of each link and of their hybrid, at one distance in one weather."""

import math
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial
from itertools import product
from typing import Any, Literal

import numpy as np

from linksel import fading
from linksel._display import rate_in_words
from linksel.curves.branches import FadingLink, after_detection_db, fading_link, usual_detection
from linksel.errors import InputError
from linksel.fading import Combiner, Detection
from linksel.links import HYBRID, Equipment, Hop, OpticalLink
from linksel.traces import Outages

Combining = Literal["selection", "hard", "hysteresis", "mrc"]
SCHEMES = {
    "selection": "uses the link with the highest SNR, and is down only when no link reaches its threshold",
    "hard": "uses the first link that reaches its threshold, or else the last",
    "hysteresis": "leaves a link below its threshold, and returns to it {:g} dB above",
    "mrc": "adds the links' SNRs by maximal-ratio combining, and is down below the highest of their thresholds",
}


@dataclass(frozen=True)
class LinkSet:
    """The links, and how they are received and combined."""

    hop: Hop
    equipment: Equipment
    names: Sequence[str]
    laws: Mapping[str, fading.FadingLaw]
    threshold_db: float | None
    chosen_modulation: str | None
    optical_detection: Detection | None
    combining: Combining
    hysteresis_db: float

    def detection(self, name: str) -> Detection:
        link = self.equipment.links[name]
        return (isinstance(link, OpticalLink) and self.optical_detection) or usual_detection(link)

    def own_threshold_db(self, name: str) -> float:
        if self.threshold_db is not None:
            return self.threshold_db
        needed_db = self.equipment.links[name].required_snr_db(self.equipment.min_rate_mbps)
        return after_detection_db(needed_db, self.detection(name))

    def at(self, weather: Mapping[str, Any], distance_m: float) -> dict[str, FadingLink]:
        links = self.equipment.links
        return {
            n: fading_link(links[n], weather, distance_m, self.hop.climate, self.detection(n), self.laws.get(n))
            for n in self.names
        }

    def figures(
        self,
        links: Mapping[str, FadingLink],
        snr_db: Any = 0.0,
        offsets_db: Mapping[str, float] | None = None,
        **how: Any,
    ) -> Iterator[dict[str, Any]]:
        """A row for each link and for the hybrid, with each mean SNR raised by `snr_db` and by its offset."""
        branches = {name: link.branch((offsets_db or {}).get(name, 0)) for name, link in links.items()}

        def below(name: str, threshold_db: float) -> Any:
            return fading.outage_probability(branches[name], snr_db, threshold_db, **how)

        for name, branch in branches.items():
            yield {
                "link": name,
                "outage_probability": below(name, self.own_threshold_db(name)),
                "bit_error_rate": fading.bit_error_rate(branch, snr_db, self.modulation, **how),
                "capacity_bps_hz": fading.ergodic_capacity(branch, snr_db, **how),
            }
        if len(branches) == 1:
            return
        if self.combining != "selection" and np.isinf(self._common_threshold_db):
            raise InputError("a link never carries the rate. Leave it out of `links`, or give `threshold_db`.")
        hybrids: list[Combiner]
        if self.combining == "selection":
            # Links that fade together give no diversity, so only the best of them counts.
            choices = product(*self._fading_together(links))
            hybrids = [fading.SelectionCombining([branches[name] for name in names]) for names in choices]
            outage = self._selection_outage(below)
        elif self.combining == "mrc":
            hybrids = [fading.MaximalRatioCombining(*branches.values())]
            outage = fading.outage_probability(hybrids[0], snr_db, self._common_threshold_db, **how)
        else:
            needed_db = [self.own_threshold_db(name) for name in branches]
            hybrids = [self._switching(*branches.values(), raised_db=needed_db)]
            # With each SNR taken over its own threshold, the hybrid is down below 0 dB.
            margins = (
                replace(branch, offset_db=np.subtract(branch.offset_db, own_db))
                for branch, own_db in zip(branches.values(), needed_db, strict=True)
            )
            outage = fading.outage_probability(self._switching(*margins), snr_db, 0.0, **how)
        yield {
            "link": HYBRID,
            "outage_probability": outage,
            "bit_error_rate": np.min([fading.bit_error_rate(h, snr_db, self.modulation, **how) for h in hybrids], 0),
            "capacity_bps_hz": np.max([fading.ergodic_capacity(h, snr_db, **how) for h in hybrids], 0),
        }

    def _fading_together(self, links: Mapping[str, FadingLink]) -> list[list[str]]:
        """The links in groups. As in a plan, those of one kind fade together, unless the user gave their laws."""
        groups: dict[object, list[str]] = {}
        for name, link in links.items():
            is_alone = name in self.laws or link.is_steady
            groups.setdefault((name,) if is_alone else self.equipment.links[name].kind, []).append(name)
        return list(groups.values())

    def _selection_outage(self, below: Callable[[str, float], Any]) -> Any:
        """By the plan's own rule, in which links of one kind fade together. Those with the user's laws do not."""

        def below_budgets(name: str, snr_db: float) -> Any:
            own_db = after_detection_db(snr_db, self.detection(name))
            return below(name, own_db if self.threshold_db is None else self.threshold_db)

        equipment = self.equipment if self.threshold_db is None else self.equipment.changed({"combine": "select"})
        chance = partial(Outages(equipment, below_budgets).chance, rate_mbps=equipment.min_rate_mbps)
        planned = tuple(name for name in self.names if name not in self.laws)
        independent = math.prod(chance(names) for names in [planned, *zip(self.laws)] if names)
        return np.minimum(independent, chance(tuple(self.names)))  # which is less where rates add

    @property
    def _common_threshold_db(self) -> float:
        return max(map(self.own_threshold_db, self.names))

    @property
    def modulation(self) -> str:
        return self.chosen_modulation or ("ook" if "direct" in map(self.detection, self.names) else "bpsk")

    @property
    def _switching(self) -> Callable[..., Combiner]:
        return partial(fading.HysteresisSwitching, lower_db=0, upper_db=self.hysteresis_db * (self.combining != "hard"))

    def facts(self, links: Mapping[str, FadingLink], name: str) -> dict[str, Any]:
        if name not in links:
            return {"threshold_db": self._common_threshold_db if self.combining == "mrc" else np.nan}
        link, threshold_db = links[name], self.own_threshold_db(name)
        return {
            "mean_snr_db": link.mean_snr_db,
            "threshold_db": threshold_db,
            "detection": link.detection,
            "law": repr(link.law),
        }

    def notes(self, links: Mapping[str, FadingLink]) -> list[str]:
        rate = rate_in_words(1e6 * self.equipment.min_rate_mbps)
        limit = f"the SNR that {rate} needs" if self.threshold_db is None else f"an SNR of {self.threshold_db:g} dB"
        notes = [f"A link is down below {limit}. Error rates are without coding, for {self.modulation.upper()}."]
        if direct := [name for name in self.names if self.detection(name) == "direct"]:
            notes.append(
                f"Direct detection is used for {' and '.join(direct)}. Its SNR is the electrical one, in "
                "which each decibel of light counts twice."
            )
        if len(self.names) > 1:
            notes.append(f"The hybrid {SCHEMES[self.combining].format(self.hysteresis_db)}.")
        how = "are taken to fade independently, which flatters links that share a path"
        how = "fade together, as in a plan" if self.combining == "selection" else how
        notes += [f"{' and '.join(names)} {how}." for names in self._fading_together(links) if len(names) > 1]
        for name, link in self.equipment.links.items():
            if link.noise_figure_db is None and link.min_snr_db is None:
                notes.append(
                    f"The equipment gives no noise level for {name}, so its SNR is taken as 0 dB at its sensitivity. "
                    "That leaves its outage right, but its error rate and capacity against distance too poor."
                )
        if steady := [name for name, link in links.items() if link.is_steady]:
            notes.append(f"No fast fading is given for {' or '.join(steady)}, so its outage is a step.")
        return [*notes, "Each weather is steady, so these are not a year's figures. For those, use linksel plan."]
