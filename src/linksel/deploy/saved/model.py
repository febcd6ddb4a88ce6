"""A fitted selector, ready to decide and to save."""

import warnings
from collections.abc import Collection, Mapping
from dataclasses import dataclass, field, fields, replace
from functools import cached_property
from typing import TYPE_CHECKING, Any, NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray

from linksel._core import FloatArray, PathLike, validate
from linksel.deploy.inference.chain import Chain
from linksel.deploy.inference.guard import REASONS, FillingGuard
from linksel.deploy.inference.step import IntArray, require
from linksel.deploy.link_states import Meters
from linksel.deploy.saved import archive, links
from linksel.deploy.saved.inputs import (
    array_rows,
    frame_rows,
    require_no_lookalike,
    series_as_frame,
    with_indexed_inputs,
)
from linksel.deploy.saved.likeness import FEWEST_ROWS, Likeness, TrainingRows, independent_rows
from linksel.deploy.saved.single_row import SingleRow
from linksel.errors import InputError, UnlikeTrainingWarning
from linksel.quantities import CLEAREST_SATURATED_KM, PLAUSIBLE, SATURATED_PCT
from linksel.results import Result, index_of, indexed_like

if TYPE_CHECKING:
    import pandas as pd

    from linksel.links import Equipment

Label: TypeAlias = str | int | float | bool
NO_LABEL = -1


class Decision(NamedTuple):
    """One row's label (None if there is none), its confidence from 0 to 1, and the reason."""

    label: Label | None
    confidence: float
    reason: str


@dataclass(frozen=True, eq=False, repr=False)
class Model(Result):
    """A selector from `lower` or `load_model`. It may be shared between threads.

    A row with an input that is missing, or far outside the training range, gets `safe_label` and a confidence of 0.
    If there is no safe label, the first gets no label (None), and the second keeps the classifier's. `decide` gives
    the reason: `model`, `missing: INPUT` or `out-of-range: INPUT`. If the input is one of `link_inputs`, that link is
    unusable, and the label comes from the others. A link whose SNR says that it is dead is never the label while
    another is working or unknown; the reason is then `dead: INPUT`, with a confidence of 0.

    Attributes
    ----------
    inputs
        The input names, in the order of a vector.
    labels
        The classifier's labels, as they were given.
    defaults
        The value of an input whose column or key is absent.
    about
        What the trainer recorded, as JSON. A model trained on weather has `"weather": true`, its `equipment` and its
        `period`.
    categories
        The categories of each text input. A frame or a mapping gives the text, and an array or a vector its index.
    link_inputs
        The inputs that are the SNRs of the links among its labels.
    training_rows, independent_rows
        For a model that `train` fitted on a table: its rows, and how many independent ones each input's are worth.
        `predict` and `decide` then give an `UnlikeTrainingWarning` for a table that is distributed otherwise.
    """

    chain: Chain
    inputs: tuple[str, ...]
    labels: tuple[Label, ...]
    safe_label: Label | None = None
    defaults: Mapping[str, float] = field(default_factory=dict)
    about: Mapping[str, Any] = field(default_factory=dict)
    categories: Mapping[str, tuple[str, ...]] = field(default_factory=dict)
    link_inputs: tuple[links.LinkInput, ...] = ()
    training_rows: int = 0
    independent_rows: tuple[float, ...] = ()

    view_name = "linksel.report.deploy:ModelView"

    def __post_init__(self) -> None:
        inputs, classes = self.chain.widths[0], self.chain.widths[-1]
        require(len(set(self.inputs)) == len(self.inputs) == inputs, f"the model needs {inputs} distinct input names")
        require(len(set(self.labels)) == len(self.labels) == classes, f"the model needs {classes} distinct labels")
        require(set(self.defaults) <= set(self.inputs), "there is a default for something that is not an input")
        require(set(self.categories) <= set(self.inputs), "there are categories for something that is not an input")
        require(all(self.categories.values()), "a text input has no categories")
        if self.training_rows:
            is_sound = all(1 <= rows <= self.training_rows for rows in self.independent_rows)
            require(is_sound and len(self.independent_rows) == inputs, "independent_rows does not suit the inputs")
        links.require_sound(self.link_inputs, self.chain.guard, len(self.outcomes))
        object.__setattr__(self, "_idle", ([], []))

    def __reduce__(self) -> tuple[Any, ...]:
        """Leave the buffers behind when the model is copied or sent to another process."""
        return Model, tuple(getattr(self, item.name) for item in fields(self))

    @cached_property
    def outcomes(self) -> tuple[Label, ...]:
        """The labels, then the safe label if training never saw it."""
        if self.safe_label is None or self.safe_label in self.labels:
            return self.labels
        return (*self.labels, self.safe_label)

    @cached_property
    def safe_index(self) -> int:
        """The safe label's place in `outcomes`, or -1."""
        return NO_LABEL if self.safe_label is None else self.outcomes.index(self.safe_label)

    @cached_property
    def reasons(self) -> tuple[str, ...]:
        """Every reason that a decision can have."""
        return (REASONS[0], *(f"{reason}: {name}" for reason in REASONS[1:] for name in self.inputs))

    @cached_property
    def equipment(self) -> "Equipment | None":
        """What a model trained on weather was trained for; None for any other."""
        return self._equipment_of("weather")

    @cached_property
    def log_equipment(self) -> "Equipment | None":
        """What a model trained on a log was trained for; None for any other."""
        return self._equipment_of("log")

    @cached_property
    def metered_links(self) -> tuple[links.LinkInput, ...]:
        """Every link whose SNR is an input. A model with only one, or stored by release 0.2, has no `link_inputs`."""
        numbers = {name: at for at, name in enumerate(self.inputs) if name not in self.categories}
        return self.link_inputs or links.named_links(self.chain.guard, numbers, self.outcomes, {})

    @cached_property
    def meters(self) -> Meters:
        """What the states of those links are judged by."""
        return links.meters_of(self.metered_links, self.chain.guard, self.outcomes)

    @property
    def ranges(self) -> dict[str, tuple[float, float]]:
        """The values of each input that the model accepts, ends included."""
        guard = self.chain.guard
        return {name: (float(guard.low[at]), float(guard.high[at])) for at, name in enumerate(self.inputs)}

    @property
    def fills(self) -> dict[str, float]:
        """The value that stands in for a gap, in each input that had gaps in training."""
        if not isinstance(guard := self.chain.guard, FillingGuard):
            return {}
        return {self.inputs[at]: fill for at, fill in zip(guard.columns, guard.fills.tolist(), strict=True)}

    def predict(self, table: Any, /, **constants: float) -> Any:
        """The label of each row.

        Parameters
        ----------
        table
            A data frame, whose columns match by name, or a 2-D array in the order of `inputs`.
        **constants
            Inputs that the frame has no column for: `predict(weather, distance_m=800)`.

        Returns
        -------
        pandas.Series or numpy.ndarray
            A Series with the frame's index, or an array for an array.
        """
        indices, _, _ = self.decide_codes(self._compared_rows(table, constants), confident=False)
        values: list[Any] = [*self.outcomes, None] if (indices == NO_LABEL).any() else [*self.outcomes]
        alike = len(set(map(type, values))) == 1 and not isinstance(values[0], str)
        return indexed_like(np.array(values, None if alike else object).take(indices), table)

    def decide(self, table: Any, /, **constants: float) -> "pd.DataFrame":
        """As `predict`, but a frame with the columns `label`, `confidence` and `reason`, and the table's index."""
        return self.decide_rows(self._compared_rows(table, constants), index_of([table]))

    def decide_rows(self, rows: NDArray, index: "pd.Index | None") -> "pd.DataFrame":
        """`decide` for the result of `rows_of`."""
        import pandas as pd

        indices, confidences, faults = self.decide_codes(rows)
        columns = {
            "label": pd.array(list(self.outcomes), self._label_type).take(indices, allow_fill=True),
            "confidence": confidences,
            "reason": pd.array(list(self.reasons), "str").take(faults),
        }
        return pd.DataFrame(columns, index=index)

    def rows_of(
        self,
        table: Any,
        constants: Mapping[str, float],
        source: object = "the table",
        assume: Mapping[str, float] | None = None,
    ) -> tuple[NDArray, list[str]]:
        """A frame or an array as the rows that the chain is given, and notes on any weather that was assumed."""
        if index_of([table]) is not None and table.ndim == 1:
            table = series_as_frame(table, self.inputs, {*self.defaults, *constants})
        if not hasattr(table, "columns"):
            require(not constants, "an array holds every input, so no keyword can give one")
            return array_rows(self.inputs, table), []
        from linksel.tables import find_column

        table = with_indexed_inputs(table, self.inputs)
        for name in self.defaults:
            if name not in constants and not find_column(table, name):
                require_no_lookalike(table.columns, name, self.inputs, source)
        if self.log_equipment and (absent := [name for name in self.inputs if not find_column(table, name)]):
            advice = "For a log of levels, pass what linksel.switching.log_inputs(model, log) returns."
            require(set(absent) <= set(constants), f"{source} has no column {absent[0]!r}. {advice}")
        notes: list[str] = []
        if self.equipment:
            from linksel.deploy.saved.conditions import with_gaps_filled

            has_spread = "cn2_spread_decades" in self.about.get("equipment", {})
            table, notes = with_gaps_filled(
                table, self.inputs, has_spread, self.equipment.defaults, constants, assume or {}, source
            )
        rows = frame_rows(table, self.inputs, self.defaults, self.categories, constants, source)
        if len(rows) == 1:
            self.require_possible_air(rows[0])
        return rows, notes

    def require_possible_air(self, vector: Any) -> None:
        """Refuse a lone row whose visibility is in metres. A table's is found from its whole column."""
        if self._air_inputs:
            visibility_km, humidity_pct = vector[self._air_inputs[0]], vector[self._air_inputs[1]]
            if CLEAREST_SATURATED_KM < visibility_km <= PLAUSIBLE["visibility_km"][1] and humidity_pct >= SATURATED_PCT:
                raise InputError(
                    f"visibility_km is {visibility_km:g} at a humidity of {humidity_pct:g}%, and saturated air is "
                    "never that clear. Give kilometres, not metres."
                )

    def decide_codes(self, rows: NDArray, confident: bool = True) -> tuple[IntArray, FloatArray, IntArray]:
        """For an array of rows: places in `outcomes` (-1 for no label), confidences, and places in `reasons`."""
        rows = array_rows(self.inputs, rows)
        indices, confidences, faults = self._guarded(rows, confident)
        if self.metered_links:
            classify = (lambda filled: self._guarded(filled, confident=False)[0]) if self.link_inputs else None
            refused = links.relabel(self.metered_links, self.meters, self.safe_index, rows, indices, classify)
            is_dead = (refused >= 0) & (faults == 0)
            confidences[is_dead], faults[is_dead] = 0, 1 + 2 * len(self.inputs) + refused[is_dead]
        return indices, confidences, faults

    def predict_one(self, row: Any) -> Label | None:
        """The label of one row: a mapping from input names, or a vector in the order of `inputs`."""
        return self._one(row, False)[0]

    def decide_one(self, row: Any) -> Decision:
        """As `predict_one`, with the confidence and the reason."""
        label, confidence, fault = self._one(row, True)
        return Decision(label, confidence, self.reasons[fault])

    def save(self, path: PathLike) -> None:
        """Write the model as a zip of JSON and NumPy arrays. The file appears only when it is complete."""
        header = {name: getattr(self, name) for name in (*archive.HEADER_KEYS, "categories")}
        if self.link_inputs:
            header["link_inputs"] = [link._asdict() for link in self.link_inputs]
        if self.training_rows:
            header |= {"training_rows": self.training_rows, "independent_rows": self.independent_rows}
        archive.write(path, self.chain, header)

    @cached_property
    def _air_inputs(self) -> tuple[int, ...]:
        names = "visibility_km", "humidity_pct"
        return tuple(map(self.inputs.index, names)) if set(names) <= set(self.inputs) else ()

    @property
    def _label_type(self) -> str:
        """A column type that has room for a missing label."""
        kinds = set(map(type, self.outcomes))
        types = {str: "str", int: "Int64", float: "float64", bool: "boolean"}
        return types[kinds.pop()] if len(kinds) == 1 else "object"

    @property
    def _last_replaced(self) -> int:
        """Faults up to this one lose the classifier's label."""
        return len(self.inputs) * (1 if self.safe_label is None else 2)

    def _equipment_of(self, basis: str) -> "Equipment | None":
        if self.about.get(basis) is not True:
            return None
        from linksel.links import Equipment

        return validate(Equipment, self.about.get("equipment", {}), "the model's equipment")

    def _compared_rows(self, table: Any, constants: Mapping[str, float]) -> NDArray:
        rows, _ = self.rows_of(table, constants)
        if self.training_rows and len(rows) >= FEWEST_ROWS:
            likeness = self.likeness(constants)
            likeness.add(rows)
            for note in likeness.notes("the table"):
                warnings.warn(note, UnlikeTrainingWarning, stacklevel=3)
        return rows

    def likeness(self, given: Collection[str]) -> Likeness:
        """A tally that says whether rows are like those of training, apart from the inputs `given`."""
        quantiles = self.chain.guard.quantiles
        training = TrainingRows(self.inputs, quantiles, self.fills, self.training_rows, self.independent_rows)
        return Likeness(training, (*given, *self.defaults))

    def _guarded(self, rows: NDArray, confident: bool) -> tuple[IntArray, FloatArray, IntArray]:
        indices, confidences, faults = self.chain.run(rows, confident)
        if faults.any():
            indices[(faults > 0) & (faults <= self._last_replaced)] = self.safe_index
            confidences[faults > 0] = 0
        return indices, confidences, faults

    def _one(self, row: Any, confident: bool) -> tuple[Label | None, float, int]:
        idle = self._idle[confident]  # type: ignore[attr-defined]
        try:
            single = idle.pop()
        except IndexError:
            single = SingleRow(self.chain, self.inputs, self.defaults, self.categories, confident)
        try:
            single.take(row)
            if self._air_inputs:
                self.require_possible_air(single.memory)
            given = single.vector.copy() if self.metered_links else single.vector  # the guard fills gaps in place
            fault = single.faults[0] if single.find_faults(1) else 0
            if fault and self.metered_links:
                return self._one_by_the_rule(given)
            if fault and fault <= self._last_replaced:
                return self.safe_label, 0.0, fault
            for call in single.calls:
                call(1)
            for at, label, _, works_db in self.metered_links:
                if label == single.label[0] and given[at] < works_db:
                    return self._one_by_the_rule(given)
            return self.labels[single.label[0]], 0.0 if fault else single.confidence[0], fault
        finally:
            idle.append(single)

    def _one_by_the_rule(self, vector: FloatArray) -> tuple[Label | None, float, int]:
        labels, confidences, faults = self.decide_codes(vector[None])
        return (*self.outcomes, None)[labels.item()], confidences.item(), faults.item()


def with_link_inputs(model: Model, works_db: Mapping[str, float] | None = None) -> Model:
    """The model with each `LABEL_snr_db` input tied to its label, if it has two or more. Unless given, 0 dB works."""
    numbers = {name: at for at, name in enumerate(model.inputs) if name not in model.categories}
    guard, tied = links.tie_to_labels(model.chain.guard, numbers, model.outcomes, works_db or {})
    return replace(model, chain=replace(model.chain, guard=guard), link_inputs=tied) if tied else model


def with_training_rows(model: Model, rows: FloatArray, groups: NDArray) -> Model:
    """The model with what it needs to tell a table that is unlike these rows from one that differs by chance."""
    return replace(model, training_rows=len(rows), independent_rows=tuple(independent_rows(rows, groups).tolist()))


def load_model(path: PathLike) -> Model:
    """Open a saved model. No code in the file runs, and a damaged file raises `InputError`.

    Parameters
    ----------
    path
        A file from `linksel train` or `Model.save`.

    Returns
    -------
    Model

    Examples
    --------
    >>> load_model("hop.linksel").predict(weather, distance_m=800)  # doctest: +SKIP
    """
    try:
        chain, header = archive.read(path)
        return Model(chain, **header)
    except InputError as error:
        raise InputError(f"{path} is not a usable linksel model: {error}") from error
