"""What a study does differently for a table of features from impulse responses."""

import numpy as np

from linksel.channels import LOS, RULE_DB, sights
from linksel.study.data.dataset import Codes, Dataset

SIGHT_RULE = f"{RULE_DB} dB"
SHARE = "first_path_share_db"


def suited_spaces(data: Dataset) -> list[str]:
    """The feature spaces, best first, for telling line of sight from responses. Empty for any other data or question.

    Of a simulated response's features, only the first path's share carries over to a real radio.
    """
    if data.response_settings is None or SHARE not in data.frame:
        return []
    if _in_sight(data) is None and (len(data.labels) > 2 or sights(data.labels)):
        return []
    is_simulated = "drop" in data.tags and (data.label_column == "scenario" or "scenario" in data.tags)
    return [*["first-path", "first-path-share"][:: -1 if is_simulated else 1], "original"]


def rule_choices(data: Dataset) -> Codes | None:
    """Each row's class by the 6 dB rule. Of several classes out of sight, it answers the commonest."""
    if SHARE not in data.frame or (clear := _in_sight(data)) is None:
        return None
    blocked = np.bincount(data.codes[data.codes != clear]).argmax()
    return np.where(data.frame[SHARE] >= -RULE_DB, clear, blocked)


def _in_sight(data: Dataset) -> int | None:
    """The class that is in sight, if the labels say that there is just one."""
    names = data.names()
    if names in (["0", "1"], ["False", "True"]) and (named := sights([data.label_column])):  # a column such as NLOS
        return int(named[data.label_column] == LOS)
    clear = [code for code, sight in enumerate(sights(names).values()) if sight == LOS]
    return clear[0] if len(clear) == 1 else None
