"""The user's own labelled table."""

from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd

from linksel._core import PathLike
from linksel._display import Note
from linksel.channels import NOT_FEATURES, stated_settings
from linksel.errors import InputError
from linksel.study.data.dataset import Codes, Dataset, column_groups
from linksel.study.pipelines.fitting import sample_rows
from linksel.study.sources.base import DataSource
from linksel.study.sources.copies import clumps, exact_copies, pieces, recording_column, stretches
from linksel.study.sources.screening import MAX_CATEGORIES, holds_numbers, screen
from linksel.tables import find_column, flags_as_numbers, iter_table, numeric_columns, parse_times, place, read_table

MAX_CLASSES = 100
MAX_FEATURES = 2000
MAX_CELLS = 25_000_000  # each process holds several copies
LARGEST_VALUE = 1e150  # its square must stay finite


class TableSource(DataSource):
    file: PathLike | pd.DataFrame
    label: str
    group: str | None = None
    """By default `drop`, if the table has it."""
    time: str | None = None
    """By default `time`, if the table also has `duration_s`, as a weather record does."""
    ignore: list[str] = []

    def files(self) -> list[PathLike]:
        return [] if isinstance(self.file, pd.DataFrame) else [self.file]

    @property
    def _name(self) -> str:
        return "the table" if isinstance(self.file, pd.DataFrame) else str(self.file)

    def load(self, seed: int) -> Dataset:
        table = self.file.rename(columns=str) if isinstance(self.file, pd.DataFrame) else read_table(self.file)
        if not table.columns.is_unique:
            raise InputError(f"{self._name} has two columns named {table.columns[table.columns.duplicated()][0]!r}")
        label, group, time = self._roles(table)
        roles = [name for name in (label, group, time) if name]
        others = flags_as_numbers(table.drop(columns=[*roles, *self._ignored(table)]))
        numbers = self._numbers(others)
        rows, warnings = self._complete_rows(table[roles])
        codes, labels = self._classes(self._as_written(table[label]).iloc[rows])
        counts = others.drop(columns=numbers.columns).nunique()
        most = min(self.max_rows, MAX_CELLS // max(1, numbers.shape[1] + counts[counts <= MAX_CATEGORIES].sum()))
        if len(rows) > most:
            warnings.append(f"For speed, this is a stratified sample of about {most:,} of {len(rows):,} rows.")
            sample = sample_rows(codes, most, seed)
            rows, codes = rows[sample], codes[sample]

        table, numbers, text = (part.iloc[rows] for part in (table, numbers, others.drop(columns=numbers.columns)))
        kept, screened = screen(numbers, text, codes, is_grouped=bool(group or time))
        if not kept:
            raise InputError(" ".join([f"{self._name} has no column to learn from.", *screened]))
        features, categories = _as_numbers(pd.concat([numbers, text], axis=1)[kept], text.columns)
        if (width := len(kept) + sum(map(len, categories.values())) - len(categories)) > MAX_FEATURES:
            raise InputError(f"{self._name} has {width:,} features and categories, over the limit of {MAX_FEATURES:,}")
        groups, names, warnings = None, list[str](), [*warnings, *_encoding_notes(features, categories)]
        independent = None
        if group and not table[group].is_unique:
            groups, values = pd.factorize(table[group])
            names = list(map(str, values))
            warnings += _lone_classes(labels, codes, groups, group)
        elif not time:
            if not group and (name := recording_column(table[others.columns.drop(kept)], features, codes)):
                data = self.model_copy(update={"group": name}).load(seed)
                found = f"Rows with the same {name} are near copies, so they stay on one side of each split."
                return replace(data, warnings=(found, *data.warnings))
            is_first = ~exact_copies(features, codes)
            table, features, codes = table[is_first], features[is_first], codes[is_first]
            if copies := (~is_first).sum():
                warnings.append(
                    f"{copies:,} rows repeat an earlier row exactly. They were left out, lest they test themselves."
                )
            if not group and (near := _near_copies(features, codes)):
                groups, independent, note = near
                firsts = rows[is_first][np.unique(groups, return_index=True)[1]]
                names = [f"from {place(others.index, int(row))}" for row in firsts]
                warnings.append(note)
        return Dataset(
            f"{len(codes):,} rows of {Path(self._name).name}, with {len(kept)} features and the label {label}",
            features.reset_index(drop=True),
            labels,
            codes,
            groups=groups,
            group_names=names,
            independent=independent,
            times=pd.DatetimeIndex(parse_times(table[time], self._name)) if time else None,
            tags=table.drop(columns=[label, *numbers.columns.intersection(kept)]).reset_index(drop=True),
            column_groups=column_groups(kept),
            is_users=True,
            categories=categories,
            label_column=label,
            response_settings=stated_settings(table, self._name) if _is_of_responses(table) else None,
            warnings=(*screened, *warnings),
            notes=() if groups is None or not group else (f"Rows with the same {group} are one group.",),
        )

    def _ignored(self, table: pd.DataFrame) -> list[str]:
        """Those asked for, and those that say where one of our own tables' rows came from and not what it saw."""
        drop = _drop_column(table)
        places = [drop, find_column(table, "position_m")] if drop else []
        if "scenario" in table and column_groups(list(table)):
            places.append("scenario")
        if _is_of_responses(table):
            places += [name for name in NOT_FEATURES if name in table]
        return [*(self._column(table, name) for name in self.ignore), *filter(None, places)]

    def _roles(self, table: pd.DataFrame) -> tuple[str, str | None, str | None]:
        """The columns of the label, the group and the time."""
        if self.group and self.time:
            raise InputError("a table is split by group or by time, not both")
        label = self._column(table, self.label)
        if self.group or self.time:
            group, time = (name and self._column(table, name) for name in (self.group, self.time))
            if label in (group, time):
                raise InputError(f"the column {label!r} cannot be both the label and the group or time")
            return label, group, time
        time = find_column(table, "duration_s") and find_column(table, "time")
        drop = _drop_column(table)
        return label, None if time or drop == label else drop, time

    def _column(self, table: pd.DataFrame, name: str) -> str:
        if (column := find_column(table, name)) is None:
            raise InputError(f"{self._name} has no column {name!r}; its columns are {', '.join(table.columns[:40])}")
        return column

    def _numbers(self, table: pd.DataFrame) -> pd.DataFrame:
        names = [name for name in table if holds_numbers(table[name])]
        if len(names) > MAX_FEATURES:
            raise InputError(f"{self._name} has {len(names):,} feature columns, over the limit of {MAX_FEATURES:,}")
        values = numeric_columns(table, names, self._name)
        for row, column in np.argwhere(np.abs(values) > LARGEST_VALUE)[:1]:
            where = f"{self._name}, {place(table.index, row)}"
            raise InputError(f"{where}: {values[row, column]:g} in column {names[column]!r} is too large to learn from")
        return pd.DataFrame(values, table.index, names, copy=False)

    def _complete_rows(self, table: pd.DataFrame) -> tuple[Codes, list[str]]:
        """The rows that have their label, and their group or time, and a warning if there are others."""
        missing = table.isna()
        has_gap = missing.any(axis=1).to_numpy()
        if not has_gap.any():
            return np.arange(len(table)), []
        worst = " or ".join(table.columns[missing.any()])
        found = f"{has_gap.sum():,} of {len(table):,} rows have no value in the column {worst}"
        if has_gap.mean() > 0.5:
            raise InputError(f"{self._name}: {found}; fill that column")
        first = place(table.index, int(has_gap.argmax()))
        return np.flatnonzero(~has_gap), [f"{found}. Those rows were left out; the first is {first}."]

    def _as_written(self, labels: pd.Series) -> pd.Series:
        """Labels such as 1.1 and 1.10 are one number, so they are taken as text."""
        if isinstance(self.file, pd.DataFrame) or labels.dtype.kind != "f" or not (labels % 1 > 0).any():
            return labels
        text = pd.concat(chunk[labels.name] for chunk in iter_table(self.file, as_written=True)).where(labels.notna())
        return text if text.nunique() > labels.nunique() else labels

    def _classes(self, column: pd.Series) -> tuple[Codes, tuple[object, ...]]:
        if column.dtype.kind == "f" and (column % 1 == 0).all():
            column = column.astype("int64")  # whole numbers that an empty cell turned into floats
        codes, labels = pd.factorize(column if column.dtype.kind in "biuf" else column.astype("str"), sort=True)
        where = f"the label column {column.name!r} of {self._name}"
        if len(labels) < 2:
            raise InputError(f"{where} has only one class; there must be at least two")
        if len(labels) > MAX_CLASSES:
            raise InputError(f"{where} has {len(labels):,} classes, over the limit of {MAX_CLASSES}; is it a label?")
        plain = labels.astype("str").str.normalize("NFKC").str.strip().str.rstrip(".").str.casefold()
        spellings = pd.Series(labels, plain)
        if len(twins := spellings[spellings.index.duplicated(keep=False)].sort_index()):
            raise InputError(f"{where} has both {twins.iloc[0]!r} and {twins.iloc[1]!r}; spell each class one way")
        return codes, tuple(labels.tolist())


def _as_numbers(table: pd.DataFrame, text: pd.Index) -> tuple[pd.DataFrame, dict[str, tuple[str, ...]]]:
    """The table with each text as the index of its category, and each text column's categories."""
    found = {name: pd.factorize(table[name].astype("str"), sort=True) for name in table if name in text}
    indices = {name: np.where(codes < 0, np.nan, codes) for name, (codes, _) in found.items()}
    return table.assign(**indices), {name: tuple(names) for name, (_, names) in found.items()}


def _encoding_notes(features: pd.DataFrame, categories: dict[str, tuple[str, ...]]) -> list[str]:
    notes = [f"Text columns are used as categories: {', '.join(categories)}."] if categories else []
    missing = features.drop(columns=list(categories)).isna()
    if rows := missing.any(axis=1).sum():
        notes.append(
            f"{rows:,} of {len(features):,} rows have a missing value, most often in the column "
            f"{missing.sum().idxmax()}. Each gap is filled with its column's median in the training rows."
        )
    return notes


def _is_of_responses(table: pd.DataFrame) -> bool:
    return {"file", "record", "path_loss_db"} <= set(table) or "first_path_share_db" in table


def _drop_column(table: pd.DataFrame) -> str | None:
    """The column that names each row's drop. One of that name with fractions in it is a measurement."""
    drop = find_column(table, "drop")
    return None if drop and table[drop].dtype.kind == "f" and (table[drop] % 1 > 0).any() else drop


def _near_copies(features: pd.DataFrame, codes: Codes) -> tuple[Codes, Codes, Note] | None:
    """Groups that hold near copies together, their independent parts, and the warning that says so."""
    if (groups := stretches(features, codes)) is not None:
        return (
            groups,
            pieces(features, codes, groups),
            Note(
                "Neighbouring rows are near copies, as in a recording, so stretches of consecutive rows are held out "
                "together. A recording that spans several stretches still flatters the scores.",
                "Name the recordings with `group`, or give `time`.",
            ),
        )
    if (groups := clumps(features, codes)) is not None:
        return (
            groups,
            groups,
            Note(
                f"Many rows are near copies of others, so the table is held out in {groups.max() + 1:,} groups of like "
                "rows. Copies that lie further apart still flatter the scores.",
                "Name their source with `group`.",
            ),
        )
    return None


def _lone_classes(labels: tuple[object, ...], codes: Codes, groups: Codes, group: str) -> list[str]:
    counts = pd.Series(groups).groupby(codes).nunique()
    lone = ", ".join(str(labels[code]) for code in counts.index[counts == 1])
    warning = f"These classes occur in only one {group}, so no model has seen them when it is tested on them: {lone}."
    return [warning] if lone else []
