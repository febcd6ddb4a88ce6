"""linksel features"""

from pathlib import Path
from typing import Literal

from linksel.cli.output import JsonFlag, print_json, print_table, say


def features(
    *files: Path,
    out: Path,
    tap_spacing_ns: float | None = None,
    tap_axis: int | None = None,
    variable: str | None = None,
    values: Literal["amplitude", "power", "db"] | None = None,
    window_taps: int | None = None,
    lead_taps: int = 5,
    first_path_db: float = 20,
    noise_free: bool = False,
    gain_db: float = 0,
    json: JsonFlag = False,
) -> None:
    """Write a row of channel features for each impulse response.

    Parameters
    ----------
    files
        NumPy (.npy, .npz), MATLAB (.mat) or table files.
    out
        The table to write, CSV or Parquet.
    tap_spacing_ns
        The time between taps, unless the file states it.
    tap_axis
        The axis that the taps run along: -1, the last, by default; 0 if each column is a response.
    variable
        The array that holds the responses, in a file with several.
    values
        What real values are. It must be given for values that are never negative, such as a power delay profile.
    window_taps
        The taps to use, from just before the first path. By default, all until the response sinks into the noise.
    lead_taps
        How many taps before the first path the window starts.
    first_path_db
        The first path is no further than this below the strongest.
    noise_free
        The responses have no noise to find and take away.
    gain_db
        What the recording would show for a channel with no loss. It calibrates path_loss_db.
    """
    from linksel._core import refuse_overwriting
    from linksel.channels import read_features
    from linksel.tables import write_table

    refuse_overwriting([out], files)
    layout = {"tap_spacing_ns": tap_spacing_ns, "tap_axis": tap_axis, "variable": variable, "values": values}
    window = {"window_taps": window_taps, "lead_taps": lead_taps, "first_path_db": first_path_db}
    table = read_features(files, **layout, **window, noise_free=noise_free, gain_db=gain_db)
    write_table(table, out)
    is_relative = (table["path_loss_db"] < 0).any()
    notes = ["The path loss is below 0 dB, so it is only relative: `gain_db` calibrates it."] if is_relative else []
    if json:
        print_json({"rows": len(table), "columns": list(table), "notes": notes, "out": out})
        return
    medians = table.drop(columns=["record", "drop"], errors="ignore").median(numeric_only=True)
    print_table(["Column", "Median"], medians.items())
    say(*notes, f"Wrote {len(table):,} rows to {out}")
