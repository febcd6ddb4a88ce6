"""Writing tables as CSV or Parquet, with Arrow's writers."""

import io
from collections.abc import Iterable, Iterator
from contextlib import suppress
from itertools import chain
from pathlib import Path
from typing import BinaryIO

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from pyarrow import csv

from linksel._core import PathLike, replacing
from linksel.errors import InputError
from linksel.tables.numbers import TEXT, cast

FORMULA_START = r"'*[-=+@\t\r]"  # apostrophes too, so that text which already looks escaped reads back as it was
MAY_START_FORMULA = np.isin(np.arange(256), list(b"'-=+@\t\r"))
SIGNED_NUMBER = r"^[-+](\d[\d.,]*|[.,]\d+)([eE][-+]?\d+)?$|^-inf$"
CHUNK_CELLS = 2_000_000
WRITTEN_CELLS = 200_000  # few enough to stay in the processor's cache


def write_table(table: pd.DataFrame | Iterable[pd.DataFrame], path: PathLike) -> int:
    """Write a frame, or a stream of frames with the same columns, by extension. Returns the number of rows.

    The file appears only when it is complete. The index is not written.
    """
    writers = {".csv": _write_csv, ".parquet": _write_parquet}
    suffix = Path(path).suffix.lower()
    if suffix not in writers:
        raise InputError(f"{path}: a table is written as .csv or .parquet")
    with replacing(path) as scratch, scratch.open("wb") as stream:
        return writers[suffix](_pieces([table] if isinstance(table, pd.DataFrame) else table), stream)


def csv_bytes(frame: pd.DataFrame) -> bytes:
    """UTF-8 CSV in which text that a spreadsheet would run as a formula starts with an apostrophe."""
    stream = io.BytesIO()
    _write_csv(_pieces([frame]), stream)
    return stream.getvalue()


def _pieces(frames: Iterable[pd.DataFrame]) -> Iterator[pa.Table]:
    for frame in frames:
        step = CHUNK_CELLS // max(frame.shape[1], 1) + 1
        for start in range(0, max(len(frame), 1), step):
            part = frame.iloc[start : start + step]
            yield pa.table([_as_arrow(column) for _, column in part.items()], names=list(map(str, frame.columns)))


def _as_arrow(column: pd.Series) -> pa.Array:
    return pa.array(column.astype("str") if column.dtype in (object, "category") else column, from_pandas=True)


def _write_parquet(pieces: Iterator[pa.Table], stream: BinaryIO) -> int:
    from pyarrow import parquet

    first, rows = next(pieces), 0
    text_columns = [field.name for field in first.schema if field.type == TEXT]
    with parquet.ParquetWriter(stream, first.schema, use_dictionary=text_columns) as writer:
        for piece in chain([first], pieces):
            writer.write_table(piece.cast(first.schema))
            rows += len(piece)
    return rows


def _write_csv(pieces: Iterator[pa.Table], stream: BinaryIO) -> int:
    first, rows = next(pieces), -1
    for piece in chain([pa.table([[name] for name in first.column_names], first.column_names)], [first], pieces):
        columns = [cells.chunk(0) if cells.num_chunks == 1 else cells.combine_chunks() for cells in piece.columns]
        written = pa.table(list(map(_cells, columns)), piece.column_names)
        stream.writelines(map(_lines, written.to_batches(WRITTEN_CELLS // len(columns) + 1)))
        rows += len(piece)
    return rows


def _lines(piece: pa.RecordBatch) -> bytes:
    """Text is quoted only in a piece where some of it holds a quote, a line break or anything taken for a separator."""

    def written(quoting: str) -> bytes:
        csv.write_csv(piece, stream := io.BytesIO(), csv.WriteOptions(include_header=False, quoting_style=quoting))
        return stream.getvalue()

    with suppress(pa.ArrowInvalid):
        if not any(map((lines := written("none")).__contains__, b";|\t")):
            return lines
    return written("needed")


def _cells(column: pa.Array) -> pa.Array:
    if pa.types.is_timestamp(column.type):
        text = pc.replace_substring(column.cast(pa.timestamp(column.type.unit)).cast(TEXT), " ", "T")
        return pc.replace_substring_regex(text, r"(\.0+)?$", "Z" if column.type.tz else "", max_replacements=1)
    if pa.types.is_nested(column.type) or pa.types.is_binary(column.type):
        column = pa.array([None if cell is None else str(cell) for cell in column.to_pylist()], TEXT)
    return _guarded(column.cast(TEXT)) if column.type in (pa.string(), TEXT) else column


def _guarded(text: pa.Array) -> pa.Array:
    """With an apostrophe before each formula. Most columns show by their first characters that they have none."""
    _, offsets, content = text.buffers()
    if not content:
        return text
    starts = np.frombuffer(offsets, np.int64)[text.offset :][: len(text)]
    suspect = MAY_START_FORMULA.take(np.frombuffer(content, np.uint8).take(starts, mode="clip"))
    if not suspect.any() or cast(text.filter(suspect), pa.float64()) is not None:
        return text
    guarded = pc.replace_substring_regex(text, f"(?s)^({FORMULA_START}.*)", r"'\1", max_replacements=1)
    return pc.if_else(pc.match_substring_regex(text, SIGNED_NUMBER), text, guarded)
