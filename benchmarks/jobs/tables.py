"""Reading a large CSV file, against pandas."""

from collections.abc import Iterator
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pandas as pd

from benchmarks.harness import Race
from linksel import simulate_links
from linksel.tables import read_table, write_table


def agree(ours: pd.DataFrame, peer: pd.DataFrame) -> bool:
    numbers = peer.select_dtypes("number").columns
    same_text = (ours.drop(columns=numbers).to_numpy() == peer.drop(columns=numbers).to_numpy()).all()
    return same_text and all(np.allclose(ours[name], peer[name], 1e-12, 0, equal_nan=True) for name in numbers)


def races() -> Iterator[Race]:
    with TemporaryDirectory() as folder:
        write_table([simulate_links(100_000, seed=7).round(4)] * 10, path := Path(folder) / "links.csv")
        yield Race(
            "Read a CSV file of a million rows of short decimals",
            lambda: read_table(path),
            {"pandas": lambda: pd.read_csv(path)},
            agree,
            target=0.9,
            rounds=3,
            memory=False,
        )
