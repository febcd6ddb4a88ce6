"""Saved models: a fitted pipeline as a chain of plain steps, which decides quickly and exports to C and ONNX."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from linksel.deploy import link_states
from linksel.deploy.export.c_source import Program, write_c
from linksel.deploy.export.c_text import refuse_replacing_source, render_c
from linksel.deploy.export.exporting import check_c
from linksel.deploy.export.precision import FLOAT32, precision_named
from linksel.deploy.export.sizes import Size, checked_core, measure
from linksel.deploy.link_states import (
    DEAD,
    LOST_POLLS,
    LOWEST_SNR_DB,
    MAX_AGE_S,
    NEAR_DB,
    NO_LINK,
    STATE_NAMES,
    UNKNOWN,
    UNMETERED,
    UNREAD,
    WAS_DEAD,
    WORKING,
    Meters,
    no_readings,
    permitted,
    permitted_links,
    states_of_links,
)
from linksel.deploy.saved.archive import refuse_replacing_other
from linksel.deploy.saved.inputs import category_index
from linksel.deploy.saved.links import HEADROOM_DB
from linksel.deploy.saved.model import Decision, Label, Model, load_model, with_link_inputs, with_training_rows

if TYPE_CHECKING:
    from linksel.deploy.export.exporting import Export, export_model
    from linksel.deploy.lowering.pipelines import lower
    from linksel.deploy.saved.streaming import Predictions, predict_file, predict_responses

__all__ = [
    "Decision",
    "Export",
    "Model",
    "Predictions",
    "export_model",
    "load_model",
    "lower",
    "predict_file",
    "predict_responses",
]

# These need scikit-learn, pandas or Jinja, which deciding does not, so each is imported on first use.
_HOMES = {
    "Export": "export.exporting",
    "Predictions": "saved.streaming",
    "export_model": "export.exporting",
    "lower": "lowering.pipelines",
    "predict_file": "saved.streaming",
    "predict_responses": "saved.streaming",
}


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.{_HOMES[name]}"), name)
