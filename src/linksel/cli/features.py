"""linksel features"""

from pathlib import Path

from linksel.cli.output import JsonFlag, print_json, print_table, say
from linksel.cli.response_options import ResponseOptions


def features(
    *files: Path,
    out: Path,
    reading: ResponseOptions | None = None,
    json: JsonFlag = False,
) -> None:
    """Write a row of channel features for each impulse response.

    Parameters
    ----------
    files
        DecaRanging logs or a folder of them; or NumPy (.npy, .npz), MATLAB (.mat) or table files.
    out
        The table to write, CSV or Parquet.
    """
    from linksel._core import refuse_overwriting
    from linksel.channels import read_features, response_files
    from linksel.tables import write_table

    reading = reading or ResponseOptions()
    refuse_overwriting([out], [*response_files(files), reading.labels])
    table = read_features(files, **reading.stated())
    write_table(table, out)
    is_relative = (table["path_loss_db"] < 0).any()
    notes = ["The path loss is below 0 dB, so it is only relative: `gain_db` calibrates it."] if is_relative else []
    if json:
        print_json({"rows": len(table), "columns": list(table), "notes": notes, "out": out})
        return
    medians = table.drop(columns=["record", "drop", "id"], errors="ignore").median(numeric_only=True)
    print_table(["Column", "Median"], medians.items())
    say(*notes, f"Wrote {len(table):,} rows to {out}")
