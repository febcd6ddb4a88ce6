"""A study's tables as a reader wants them: headings in words with units, and scores in per cent."""

from collections.abc import Collection

import pandas as pd

from linksel._display import Format, Table
from linksel.study import TableExhibit

_SHARES = {
    "accuracy": "Accuracy",
    "macro_f1": "Macro-F1",
    "balanced_accuracy": "Balanced accuracy",
    "interval_low": "From",
    "interval_high": "To",
    "precision": "Precision",
    "recall": "Recall",
    "f1": "F1",
    "explained_variance": "Explained variance",
    "each": "Explained variance",
    "cumulative": "Cumulative",
    "first_score": "First's score",
    "second_score": "Second's score",
    "rule_accuracy": "Accuracy of the rule",
    "settled_accuracy": "Settled accuracy",
    "shuffled": "Shuffled rows",
    "new tracks": "New tracks",
    "unseen drops": "Unseen drops",
}
_POINTS = {"change": "Change", "difference": "Difference", "low": "From", "high": "To"}
_WORDS = {
    "outage_pct": "Unavailability (%)",
    "outage_caused_pct": "Avoidable outage (%)",
    "energy_lost_pct": "Extra energy (%)",
    "usual_link_alone_outage_pct": "Unavailability of the usual link alone (%)",
    "no_feasible_link_pct": "No link up (%)",
    "corrected_p": "Corrected p",
    "holm_p": "Holm's p",
    "paired_t_p": "Paired t test's p",
    "wilcoxon_p": "Wilcoxon's p",
    "cohens_d": "Cohen's d",
    "train_s": "Training (s)",
    "batch_us_per_row": "In a batch (µs/row)",
    "single_row_us": "One row (µs)",
    "saved_kb": "File (kB)",
    "loss_points": "Loss (points)",
    "on_front": "Unbeaten",
    "vif": "VIF",
    "last_vif": "Last VIF",
    "delay_90pct_m": "Delay, 90th percentile (m)",
    "ours": "linksel",
    "true": "True class",
}
_P_VALUES = ("corrected_p", "holm_p", "paired_t_p", "wilcoxon_p")
_UNITS = {"_pct": "%", "_ms": "ms", "_m": "m", "_mb": "MB", "_db_km": "dB/km", "_per_km": "per km"}
_ACRONYMS = {"lasso": "LASSO", "vif": "VIF", "pca": "PCA", "kernel-pca": "kernel PCA", "umap": "UMAP", "rytov": "Rytov"}


def heading(column: str, own_names: Collection[str] = ()) -> str:
    """The words for a column. The names of the user's classes and features stay as they are."""
    if column in own_names:
        return column
    if column in _SHARES:
        return f"{_SHARES[column]} (%)"
    if column in _WORDS:
        return _WORDS[column]
    suffix = next((suffix for suffix in _UNITS if column.endswith(suffix)), "")
    words = " ".join(_ACRONYMS.get(word, word) for word in column.removesuffix(suffix).split("_"))
    return words[:1].upper() + words[1:] + (f" ({_UNITS[suffix]})" if suffix else "")


def is_share(column: object) -> bool:
    return column in _SHARES


def readable(table: TableExhibit) -> Table:
    """The table with each column under its heading, and in that heading's unit."""
    columns, formats = [], dict[str, Format]()
    for column, cells in table.frame.reset_index(drop=True).items():
        name = str(column)
        label, is_number = heading(name, table.own_names), cells.dtype.kind == "f" and name not in table.own_names
        # Beside a published figure, a difference has that figure's unit.
        if is_number and name in _POINTS and "published" not in table.frame:
            label, cells = f"{_POINTS[name]} (points)", 100 * cells
            formats[label] = "percent"
        elif is_number and is_share(name):
            formats[label], cells = "percent", (100 * cells).round(10)
        elif is_number and name.endswith("_pct"):
            formats[label] = "percent"
        elif is_number and name in _P_VALUES:
            formats[label] = "p-value"
        columns.append(cells.rename(label))
    return Table(table.name, table.caption, pd.concat(columns, axis=1), table.folded, table.frame, formats)
