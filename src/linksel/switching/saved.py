"""The hysteresis that a replay tuned, from the folder of its report."""

from pathlib import Path

from pydantic import BaseModel, ValidationError

from linksel._core import PathLike
from linksel.errors import InputError
from linksel.links import Equipment
from linksel.policies import SETTINGS, Hysteresis, SwitchedHop


class _SavedScore(BaseModel):
    parameters: dict[str, float]


class _SavedReplay(BaseModel):
    distance_m: float | None
    equipment: Equipment
    safe_link: str
    policies: dict[str, _SavedScore]
    hysteresis: str | None = "hysteresis"


def load_hysteresis(path: PathLike) -> Hysteresis:
    """The policy that `Replay.hysteresis` names, from a replay's folder or its `results.json`."""
    file = Path(path) / "results.json" if Path(path).is_dir() else Path(path)
    try:
        saved = _SavedReplay.model_validate_json(file.read_bytes())
    except (OSError, ValidationError) as error:
        raise InputError(f"{file} is not the results.json of a replay") from error
    if saved.hysteresis not in saved.policies:
        raise InputError(f"the replay in {file} scored no hysteresis")
    parameters = saved.policies[str(saved.hysteresis)].parameters
    hop = SwitchedHop(saved.distance_m, saved.equipment, saved.safe_link)
    return Hysteresis(hop).changed(**{name: value for name, value in parameters.items() if name in SETTINGS})
