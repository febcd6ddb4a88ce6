"""Line of sight against the rest: which labels mean it, and the rule of thumb that tells it."""

import re
from collections.abc import Iterable

LOS, NLOS = "LoS", "NLoS"
RULE_DB = 6
"""A channel is out of sight if its whole power is more than this above its first path's."""
_BLOCKED = re.compile(r"(?<![a-z])(n|o|no[nt]?)[\W_]?(los|line.of.sight)(?![a-z])", re.IGNORECASE)
_CLEAR = re.compile(r"(?<![a-z])(los|line.of.sight)(?![a-z])", re.IGNORECASE)


def sights(labels: Iterable[object]) -> dict[object, str]:
    """`LoS` or `NLoS` for each label, such as `LOS`, `NDP NLOS` or `InH-NLoS`. Empty if any label says neither."""
    found = {}
    for label in labels:
        if not (_BLOCKED.search(str(label)) or _CLEAR.search(str(label))):
            return {}
        found[label] = NLOS if _BLOCKED.search(str(label)) else LOS
    return found
