"""Simulated TR 38.901 channels, labelled with their scenario."""

import pandas as pd
from pydantic import Field

from linksel._core import PathLike
from linksel.channels import FEATURES, MAX_ROWS, Campaign, simulate_channels
from linksel.study.data.dataset import Dataset, column_groups
from linksel.study.sources.base import DataSource


class ChannelSource(DataSource, Campaign):
    max_rows: int = Field(MAX_ROWS, ge=100)

    def files(self) -> list[PathLike]:
        return [self.release]

    def load(self, seed: int) -> Dataset:
        track = self.snapshots * self.legs
        rows = min(self.rows, max(self.max_rows // track, 20) * track)  # whole tracks, and enough of them to split
        table = simulate_channels(rows, seed=seed, **self.model_dump(include=set(Campaign.model_fields) - {"rows"}))
        codes, labels = pd.factorize(table["scenario"], sort=True)
        drops = (
            f"snapshots on {rows // track:,} tracks of {self.legs * self.track_m:g} m"
            if self.track_m
            else "independent drops"
        )
        origin = (
            f"SAGE's estimates at {self.bandwidth_mhz:g} MHz and {self.snr_db:g} dB SNR"
            if self.sage
            else "the true rays"
        )
        notes = [f"The parameter tables are those of TR 38.901, release {self.release}."]
        if rows < self.rows:
            notes.append(f"Only {rows:,} of the {self.rows:,} rows were drawn, since max_rows is {self.max_rows:,}.")
        return Dataset(
            f"{rows:,} {drops}, simulated at {self.frequency_ghz:g} GHz, with features from {origin}",
            table[list(FEATURES)],
            tuple(labels),
            codes,
            groups=table["drop"].to_numpy() if self.track_m else None,
            tags=table.drop(columns=[*FEATURES, "scenario"]),
            column_groups=column_groups(FEATURES),
            notes=tuple(notes),
        )
