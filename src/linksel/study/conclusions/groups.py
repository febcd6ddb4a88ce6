"""How a pipeline did on each held-out group. The next site is one group, and not their mean."""

import pandas as pd

MAX_GROUPS_LISTED = 1000
MAX_IN_WORDS = 6


def groups_in_words(groups: pd.DataFrame) -> str:
    """For the table of `ScoredTrial.by_group`."""
    scores = [f"{accuracy:.1%} ({name})" for name, accuracy in zip(groups["group"], groups["accuracy"], strict=True)]
    if len(scores) <= MAX_IN_WORDS:
        return f"The accuracy on each held-out group is {', '.join(scores)}."
    return (
        f"The accuracy on each of the {len(scores):,} held-out groups is from {scores[0]} to {scores[-1]}, with a "
        f"median of {groups['accuracy'].median():.1%}."
    )
