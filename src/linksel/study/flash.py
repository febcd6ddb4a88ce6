"""Choosing the best pipeline whose C fits in a device's flash."""

from collections.abc import Callable, Collection, Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Any

from sklearn.base import clone

from linksel._core import require_within
from linksel._display import Note
from linksel.deploy import FLOAT32, Model, Program, Size, check_c, checked_core, measure, write_c
from linksel.errors import InputError
from linksel.study.execution.trials import ScoredTrial, Trial

_FORESTS = [(3, 16), (5, 32), (10, 64), (20, 128), (40, 256), (100, 512), (100, None)]
_BOOSTING = [(5, 2), (10, 3), (25, 3), (50, 4), (100, 6)]
SIZES: dict[str, list[dict[str, Any]]] = {
    "decision-tree": [{"max_leaf_nodes": leaves} for leaves in (4, 8, 16, 32, 64, 96, 128, 256, 1024, None)],
    "random-forest": [{"n_estimators": trees, "max_leaf_nodes": leaves} for trees, leaves in _FORESTS],
    "xgboost": [{"n_estimators": rounds, "max_depth": depth} for rounds, depth in _BOOSTING],
    "gradient-boosting": [{"max_iter": rounds} for rounds in (5, 10, 25, 50, 100)],
    "logistic-regression": [{}],
}
"""For each classifier, settings from the smallest model to the largest."""
SEARCHED = ("decision-tree", "random-forest", "xgboost", "logistic-regression")
SCORED_OF_EACH = 3
SOFT_FLOAT_BYTES = 4000  # what an estimate leaves out, on a Cortex-M0


@dataclass(frozen=True)
class Candidate:
    trial: Trial
    settings: dict[str, Any]
    model: Model
    program: Program
    size: Size


class FlashBudget:
    def __init__(self, max_flash_kb: float, core: str, users_settings: Collection[str]) -> None:
        self.users_settings = users_settings
        self.max_kb = float(require_within(max_flash_kb, 0.001, 1e6, "`max_flash_kb`"))
        self.core = checked_core(core)

    def candidates(self, trials: Sequence[Trial], fit: Callable[[Trial], Model]) -> list[Candidate]:
        """The largest few sizes of each pipeline that fit, smallest first, so that an equal score goes to that."""
        kept, least_bytes = [], []
        for trial in trials:
            fitting = []
            for candidate in self._growing(trial, fit):
                is_unknown = not (candidate.size.core or candidate.program.is_exact)
                least_bytes.append(candidate.size.flash_bytes + SOFT_FLOAT_BYTES * is_unknown)
                if least_bytes[-1] > 1000 * self.max_kb:
                    break
                fitting.append(candidate)
            kept += fitting[-SCORED_OF_EACH:]
        if not kept:
            raise InputError(
                f"no model fits in {self.max_kb:g} kB on the {self.core}; the smallest takes {min(least_bytes):,} "
                "bytes. Raise `max_flash_kb`."
            )
        return sorted(kept, key=lambda candidate: candidate.size.flash_bytes)

    def best(self, candidates: Sequence[Candidate], ranked: Sequence[ScoredTrial]) -> tuple[Candidate, ScoredTrial]:
        """The first whose decisions survive float32."""
        for scored in ranked:
            candidate = next(candidate for candidate in candidates if candidate.trial is scored.trial)
            try:
                if not candidate.program.is_exact:
                    check_c(candidate.model, candidate.program)
            except InputError as error:
                cause = error
            else:
                return candidate, scored
        raise InputError(f"no model that fits can be exported: {cause}")

    def note(self, chosen: Candidate, count: int) -> str:
        amount = f"{'' if chosen.size.core else 'about '}{chosen.size.flash_bytes:,} bytes"
        note = f"As float32 C for the {self.core}, this model takes {amount} of the {self.max_kb:g} kB allowed."
        if count > 1:
            note += f" It scored best of {count} that fit, so its scores are slightly optimistic."
        return Note(
            note if chosen.size.core else f"{note} {chosen.size.method}", 'Export it with `precision="float32"`.'
        )

    def _growing(self, trial: Trial, fit: Callable[[Trial], Model]) -> Iterator[Candidate]:
        earlier = None
        fixed = {key.removeprefix(f"{trial.learner.name}.") for key in self.users_settings}
        for size in SIZES.get(trial.learner.name, [{}]):
            settings = {key: value for key, value in size.items() if key not in fixed}
            learner = replace(trial.learner, classifier=clone(trial.learner.classifier).set_params(**settings))
            model = fit(sized := replace(trial, learner=learner))
            program = write_c(model, "selector", FLOAT32)
            if program.files == earlier:  # the rows need no more than the last size gave
                return
            earlier = program.files
            yield Candidate(sized, settings, model, program, measure(program, self.core))
