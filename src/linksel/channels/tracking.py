"""Following a moving terminal's scenario: a hidden Markov filter over a snapshot identifier's answers."""

import warnings
from dataclasses import dataclass
from itertools import product
from typing import Any, Protocol, Self

import numpy as np
import pandas as pd

from linksel._core import FloatArray, require_within
from linksel.errors import InputError, UnlikeTrainingWarning
from linksel.tables import find_column, numeric_columns

CONFIDENCE_EDGES = (0.6, 0.75, 0.9, 0.97, 0.995)
EVIDENCE_M = (40, 20, 10, 5, 2.5)  # of equally good rules, the most cautious comes first
STAY_M = (100, 300, 1000, 3000, 10_000)


class Identifier(Protocol):
    """What the tracker needs of a saved model."""

    @property
    def labels(self) -> Any: ...
    def decide(self, table: Any, /) -> pd.DataFrame: ...
    def decide_one(self, row: Any) -> Any: ...


@dataclass(frozen=True, eq=False)
class TrackingRule:
    likelihoods: FloatArray
    """(answers, scenarios): how often each scenario gives each label at each level of confidence."""
    evidence_m: float
    """Snapshots this far apart count as independent; closer ones count for their share of it."""
    stay_m: float
    """The filter's mean distance between changes."""

    def advance(self, belief: FloatArray, answers: np.ndarray, moved_m: np.ndarray) -> FloatArray:
        """Beliefs, (..., scenarios), after one more snapshot each. An infinite move starts afresh."""
        kept = np.exp(-moved_m / self.stay_m)[..., None]
        weight = np.minimum(moved_m / self.evidence_m, 1)[..., None]
        belief = (kept * belief + (1 - kept) / belief.shape[-1]) * self.likelihoods[answers] ** weight
        return belief / belief.sum(axis=-1, keepdims=True)


class ScenarioTracker:
    """Names the scenario from all snapshots so far. Make one with `fit`, then call `update` for each snapshot."""

    def __init__(self, model: Identifier, rule: TrackingRule) -> None:
        self.model, self.rule = model, rule
        self.reset()

    @classmethod
    def fit(cls, model: Identifier, tracks: pd.DataFrame) -> Self:
        """Learn the rule from labelled tracks that `model` was not trained on.

        `tracks` has the model's inputs, `drop`, `position_m` and `scenario`, and its scenario must change on the way.
        The rule's two distances are those that get the most of these snapshots right.
        """
        walk, answers, count = _Walk(tracks), _answers_to(model, tracks), len(model.labels)
        truth = pd.Index(model.labels).get_indexer(_column(tracks, "scenario"))
        if (truth < 0).any():
            raise InputError(
                f"the model does not know the scenario {_column(tracks, 'scenario').iloc[truth.argmin()]!r}"
            )
        if not len(walk.changes(truth)):
            raise InputError(
                "the scenario never changes along these tracks, so they cannot show when to believe a change"
            )
        counts = np.full((count * (len(CONFIDENCE_EDGES) + 1) + 1, count), 0.5)
        np.add.at(counts, (answers, truth), 1)
        likelihoods = counts / counts.sum(axis=0)
        likelihoods[-1] = 1  # a snapshot that the model does not trust is no evidence
        rules = [TrackingRule(likelihoods, *distances) for distances in product(EVIDENCE_M, STAY_M)]
        return cls(model, max(rules, key=lambda rule: np.sum(walk.follow(rule, answers) == truth)))

    def reset(self) -> None:
        """Forget the track so far."""
        self._belief: FloatArray | None = None

    @property
    def belief(self) -> dict[Any, float]:
        """The weight of each scenario; they sum to 1. Empty before the first usable snapshot."""
        return {} if self._belief is None else dict(zip(self.model.labels, self._belief.tolist(), strict=True))

    def update(self, snapshot: Any, moved_m: float) -> Any:
        """The scenario, given one more snapshot's features and the distance moved since the last.

        A snapshot with a missing or implausible feature is no evidence. Until one is usable, the answer is None.
        """
        moved = require_within(moved_m, 0, np.inf, "moved_m")
        label, confidence, _ = self.model.decide_one(snapshot)
        labels = list(self.model.labels)
        if self._belief is None:
            if not confidence:
                return None
            self._belief, moved = np.zeros(len(labels)), np.array(np.inf)
        answer = _answers(np.array(labels.index(label) if confidence else -1), np.array(confidence))
        self._belief = self.rule.advance(self._belief, answer, moved)
        return labels[self._belief.argmax()]

    def follow(self, tracks: pd.DataFrame) -> np.ndarray:
        """What `update` would answer at each row, starting afresh on each `drop`. The tracker's state is not used."""
        codes = _Walk(tracks).follow(self.rule, _answers_to(self.model, tracks))
        return np.array([*self.model.labels, None], object)[codes]


def tracking_scores(tracks: pd.DataFrame, predicted: Any, settle_m: float = 100) -> dict[str, float]:
    """Accuracy along labelled tracks, and the delay in noticing a change.

    `settled_accuracy` is at the last snapshot within `settle_m` of each start or change that is followed so far.
    A change's delay is the distance to the first right answer; one that is never noticed counts its whole leg.
    `false_changes_per_km` counts the answer's changes to a wrong scenario.

    Parameters
    ----------
    tracks
        Labelled snapshots along tracks, as from `simulate_channels`.
    predicted
        The scenario that was named for each row.
    settle_m
        The distance, in metres, at which the settled accuracy is taken.

    Returns
    -------
    dict
        Each score by its name.
    """
    walk, truth = _Walk(tracks), _column(tracks, "scenario").to_numpy(object)
    said = np.asarray(predicted, object)
    if said.shape != truth.shape:
        raise InputError(f"there are {said.size} answers for {len(truth)} snapshots")
    changes = walk.changes(truth)
    rows = pd.DataFrame({"right": said == truth, "changed": False, "position_m": walk.position_m})
    rows.loc[changes, "changed"] = True
    rows = rows.assign(starts=rows["changed"] | np.isinf(walk.moved_m)).iloc[walk.order]
    leg = rows["starts"].cumsum()
    since_m = rows["position_m"] - rows["position_m"].groupby(leg).transform("first")
    length_m = since_m.groupby(leg).max()
    settled = rows["right"][since_m <= settle_m + 1e-6].groupby(leg).last()[length_m >= settle_m - 1e-6]
    delay_m = since_m.where(rows["right"]).groupby(leg).min().fillna(length_m)[rows["changed"].groupby(leg).first()]
    walked_km = walk.moved_m[np.isfinite(walk.moved_m)].sum() / 1000
    return {
        "accuracy": float(rows["right"].mean()),
        "settled_accuracy": float(settled.mean()),
        "mean_delay_m": float(delay_m.mean()),
        "delay_90pct_m": float(delay_m.quantile(0.9)),
        "false_changes_per_km": float((said != truth)[walk.changes(said)].sum() / walked_km) if walked_km else np.nan,
    }


class _Walk:
    """The rows of a table of tracks, in the order in which they were walked."""

    def __init__(self, tracks: pd.DataFrame) -> None:
        drop = pd.factorize(_column(tracks, "drop"))[0]
        self.position_m = require_within(numeric_columns(tracks, ["position_m"])[:, 0], -1e12, 1e12, "position_m")
        self.order = np.lexsort([self.position_m, drop])
        self.previous = np.empty(len(drop), int)
        self.previous[self.order] = np.roll(self.order, 1)
        self.moved_m = np.where(drop == drop[self.previous], self.position_m - self.position_m[self.previous], np.inf)
        self.moved_m[self.order[0]] = np.inf
        place = pd.Series(drop[self.order]).groupby(drop[self.order]).cumcount()
        self._steps = [self.order[rows] for rows in place.groupby(place).indices.values()]

    def changes(self, values: np.ndarray) -> np.ndarray:
        """The rows whose value differs from that of the snapshot before."""
        return np.flatnonzero((values != values[self.previous]) & np.isfinite(self.moved_m))

    def follow(self, rule: TrackingRule, answers: np.ndarray) -> np.ndarray:
        """Every track at once, a snapshot at a time. The result is -1 until a track has had a usable snapshot."""
        beliefs, is_known = np.zeros((len(answers), rule.likelihoods.shape[1])), np.zeros(len(answers), bool)
        for rows in self._steps:
            before = self.previous[rows]
            was_known = is_known[before] & np.isfinite(self.moved_m[rows])
            beliefs[rows] = rule.advance(
                beliefs[before], answers[rows], np.where(was_known, self.moved_m[rows], np.inf)
            )
            is_known[rows] = was_known | (answers[rows] >= 0)
        return np.where(is_known, beliefs.argmax(axis=1), -1)


def _answers(codes: np.ndarray, confidence: np.ndarray) -> np.ndarray:
    """A label and its level of confidence as one number; -1 where the model has no confidence."""
    return np.where(confidence > 0, codes * (len(CONFIDENCE_EDGES) + 1) + np.digitize(confidence, CONFIDENCE_EDGES), -1)


def _answers_to(model: Identifier, tracks: pd.DataFrame) -> np.ndarray:
    # A few tracks are never distributed as the training rows of all scenarios are.
    with warnings.catch_warnings(action="ignore", category=UnlikeTrainingWarning):
        decisions = model.decide(tracks)
    return _answers(pd.Index(model.labels).get_indexer(decisions["label"]), decisions["confidence"].to_numpy())


def _column(tracks: pd.DataFrame, name: str) -> pd.Series:
    if (column := find_column(tracks, name)) is None or tracks.empty or tracks[column].isna().any():
        raise InputError(f"tracks need rows, and a column {name} with a value in each")
    return tracks[column]
