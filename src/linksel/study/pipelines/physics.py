"""The `physics` feature space: logarithms of quantities that span decades, and link margins."""

from functools import lru_cache

import numpy as np

from linksel._core import FloatArray
from linksel.errors import InputError
from linksel.links import STANDARD_DAY, Equipment, link_budget
from linksel.models import DerivedFeatures
from linksel.study.data.dataset import Dataset

# The least value that is told apart from zero.
FLOORS = {"distance_m": 1, "rain_mm_h": 0.01, "snow_mm_h": 0.01, "visibility_km": 0.01, "humidity_pct": 1, "cn2": 1e-18}
FLOORS |= {"delay_spread_s": 1e-10, "delay_spread_ns": 0.1, "kurtosis": 1}
FLOORS |= dict.fromkeys(["asa_deg", "asd_deg", "esa_deg", "esd_deg"], 0.01)

MARGIN_LIMITS_DB = (-20.0, 100.0)
DESIGN_ROWS = 20_000

# The shapes that losses take, as powers of each quantity. Temperature is not logged, so its term is an exponential.
_TERMS: list[dict[str, float]] = [
    {"distance_m": 1},
    *({"distance_m": 1, "rain_mm_h": power} for power in (0.6, 1, 1.7)),
    *({"distance_m": 1, "snow_mm_h": power} for power in (0.7, 1.4)),
    *({"distance_m": 1, "visibility_km": power} for power in (-0.5, -1, -1.5, -2)),
    *({"distance_m": 1, fall: 0.35, "visibility_km": -0.5} for fall in ("rain_mm_h", "snow_mm_h")),
    {"distance_m": 1, "humidity_pct": 1},
    *({"distance_m": 1, "humidity_pct": power, "temperature_c": 0.055 * power} for power in (1, 2)),
    *({"cn2": power, "distance_m": power * 11 / 6} for power in (0.25, 0.5)),
]
# Water on the antennas costs the same on any hop, and heavy rain covers less of a long one.
_WET_TERMS: list[dict[str, float]] = [
    *({"rain_mm_h": power} for power in (-0.5, 0.15, 0.4, 0.8)),
    *({"distance_m": length, "rain_mm_h": power} for length, power in [(0.5, 0.6), (0.5, 1), (1.3, 0.8)]),
]


def physics_features(data: Dataset, columns: list[str], margins: bool) -> tuple[list[str], DerivedFeatures]:
    """The inputs of the feature space, and its transformer.

    With known equipment the margins are estimated from the weather, so that a device needs no propagation model.
    In a link table of unknown equipment, the SNR columns stand for them and the rest of the budget is left out.
    """
    environment = data.column_groups.get("environment", [])
    if data.links is not None and margins:
        inputs = [name for name in columns if name in environment]
        return inputs, _with_margins(data.links.equipment.model_dump_json(), tuple(inputs))
    worked_out = [*data.column_groups.get("channel-metrics", []), *data.column_groups.get("physical-parameters", [])]
    indicators = [name for name in data.column_groups.get("weather", []) if name not in environment]
    columns = [
        name for name in columns if name not in worked_out + indicators or (margins and name.endswith("_snr_db"))
    ]
    if not FLOORS.keys() & columns:
        raise InputError(f"the physics feature space needs one of the columns {', '.join(FLOORS)}")
    return columns, DerivedFeatures(np.array([FLOORS.get(name, 0.0) for name in data.encoded_names(columns)]))


@lru_cache(maxsize=64)
def _with_margins(equipment_json: str, inputs: tuple[str, ...]) -> DerivedFeatures:
    """Fit `_TERMS` to the link budget on made-up weather. No row of the study takes part."""
    design = _design(inputs)
    weather = {name: values for name, values in design.items() if name != "distance_m"}
    equipment = Equipment.model_validate_json(equipment_json)
    budget = link_budget(design["distance_m"], STANDARD_DAY | weather, equipment=equipment)
    is_wet = any("wet" in link.losses_db for link in budget.links.values())
    terms = [term for term in _TERMS + _WET_TERMS * is_wet if term.keys() <= set(inputs)]
    exponents = np.array([[term.get(name, 0.0) for term in terms] for name in inputs])
    features = DerivedFeatures(np.array([FLOORS.get(name, 0.0) for name in inputs]), exponents)
    basis = features.terms(features.logarithms(np.column_stack([design[name] for name in inputs])))
    fits = np.column_stack([_fit(basis, margin_db) for margin_db in budget.stack("margin_db").T])
    return features.set_params(weights=fits[:-1], intercepts=fits[-1], limits=MARGIN_LIMITS_DB)


def _fit(basis: FloatArray, margin_db: FloatArray) -> FloatArray:
    """Least squares in which the error allowed grows with the distance from zero margin, where choices change."""
    target = np.maximum(margin_db, -1e5)
    weight = 1 / (10 + np.abs(target))
    weighted = np.column_stack([basis, np.ones(len(basis))]) * weight[:, None]
    scale = np.linalg.norm(weighted, axis=0)
    return np.linalg.lstsq(weighted / scale, target * weight)[0] / scale


def _design(inputs: tuple[str, ...]) -> dict[str, FloatArray]:
    rng = np.random.default_rng(0)

    def decades(low: float, high: float, share: float = 1) -> FloatArray:
        return np.exp(rng.uniform(np.log(low), np.log(high), DESIGN_ROWS)) * (rng.random(DESIGN_ROWS) < share)

    rain, snow = decades(0.1, 100, share=0.4), decades(0.1, 5, share=0.05)
    visibility = np.minimum(decades(0.05, 50), 15 / np.maximum(rain + 10 * snow, 0.01) ** 0.6)
    design = {
        "distance_m": decades(10, 20_000),
        "rain_mm_h": rain,
        "snow_mm_h": snow,
        "visibility_km": visibility,
        "humidity_pct": rng.uniform(np.where(visibility < 1, 85, 15), 100),
        "temperature_c": rng.uniform(-15, 35, DESIGN_ROWS),
        "cn2": decades(1e-16, 1e-13),
    }
    if "distance_m" not in inputs:
        raise InputError("the physics feature space needs distance_m to estimate link margins")
    return {name: design[name] for name in inputs}
