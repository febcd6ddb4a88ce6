"""From what radios report to the SNRs that a policy reads."""

import math
from collections.abc import Mapping
from typing import Any

import numpy as np

from linksel.errors import InputError
from linksel.logs import HIGHEST_RADIO_DBM, LinkLevels
from linksel.policies import Policy, SavedModel

SENT_DBM = (-100.0, 60.0)
"""A transmit power outside this is a code for no reading."""


class LevelInputs:
    """The inputs `LINK_rsl_dbm`, `LINK_tsl_dbm` and `LINK_up` of each link whose SNR a policy reads."""

    def __init__(self, policy: Policy) -> None:
        known = policy.equipment.links if policy.equipment else {}
        self._links = {name: (policy.links[at], known.get(policy.links[at])) for name, at in policy.snr_inputs.items()}
        self._takes_any_snr = isinstance(policy, SavedModel)
        self.flags = [f"{name}_up" for name, _ in self._links.values()]
        self.numbers = [f"{name}_{end}_dbm" for name, link in self._links.values() if link for end in ("rsl", "tsl")]
        self._own = {*self.flags, *self.numbers} - set(policy.ranges)

    def as_snrs(self, row: Mapping[str, Any], sent_dbm: dict[str, float]) -> dict[str, Any]:
        """The row with SNRs in place of levels. `sent_dbm` holds each link's last power, and is brought up to date."""
        read = {key: value for key, value in row.items() if key not in self._own}
        for snr_input, (name, link) in self._links.items():
            snr_db, rsl_dbm, tsl_dbm = (
                row.get(key) if key == snr_input or key in self._own else None
                for key in (snr_input, f"{name}_rsl_dbm", f"{name}_tsl_dbm")
            )
            if snr_db is not None and rsl_dbm is not None:
                raise InputError(f"send either {snr_input} or {name}_rsl_dbm, and not both")
            if snr_db is not None and link and not (link.knows_its_noise or self._takes_any_snr):
                raise InputError(
                    f"{snr_input} was sent, but the equipment of {name} has only sensitivities. Send {name}_rsl_dbm, "
                    "or add min_snr_db to the equipment: the SNR that the modem shows at its lowest sensitivity."
                )
            if tsl_dbm is not None and SENT_DBM[0] < tsl_dbm < SENT_DBM[1]:
                sent_dbm[name] = tsl_dbm
            if link and link.kind == "radio" and rsl_dbm is not None and rsl_dbm > HIGHEST_RADIO_DBM:
                read[snr_input] = None
            elif link and (rsl_dbm is not None or (snr_db is not None and name in sent_dbm)):
                level_db = np.array([snr_db if rsl_dbm is None else rsl_dbm])
                levels = LinkLevels(rsl_dbm is None, level_db, np.array([sent_dbm[name]]) if name in sent_dbm else None)
                read[snr_input] = levels.snr_db(link).item()
            if f"{name}_up" in self._own and row.get(f"{name}_up") is False:
                read[snr_input] = -math.inf
        return read
