"""A log of levels as the inputs of a model that was trained on one."""

import numpy as np
import pandas as pd

from linksel._display import listed
from linksel.deploy import Model
from linksel.errors import InputError
from linksel.logs import LogLike, as_log


def log_inputs(model: Model, log: LogLike) -> pd.DataFrame:
    """Each poll's SNRs, worked out as they were in training, for `Model.predict`.

    Parameters
    ----------
    model
        From `train(log=...)`.
    log
        Files, a data frame or a `SignalLog`.

    Returns
    -------
    pandas.DataFrame
        `time` and each `LINK_snr_db`, in order of time. A blank is NaN. The log's notes are in `attrs["notes"]`.
    """
    if (equipment := model.log_equipment) is None:
        raise InputError("only a model that was trained on a log knows how to turn levels into SNRs")
    log = as_log(log)
    levels = log.of_equipment(equipment)
    if lacking := [name for name in equipment.links if name not in levels]:
        raise InputError(f"the log has no levels for {listed(lacking)}, which the model needs")
    # The extremes of an interval are known only at its end.
    time_s = log.start_s + log.duration_s * any(own.best_db is not None for own in log.levels.values())
    snr_db = {f"{name}_snr_db": levels[name].snr_db(link) for name, link in equipment.links.items()}
    frame = pd.DataFrame(
        {"time": pd.to_datetime(np.round(time_s * 1e3).astype(np.int64), unit="ms", utc=True), **snr_db}
    )
    frame.attrs["notes"] = list(log.notes)
    return frame
