"""The one place that reads and writes tables: CSV as people save it, XLSX and Parquet."""

from linksel.tables.columns import find_column, flags_as_numbers, name_key, numeric_columns, place, to_numbers
from linksel.tables.layout import DATE, NUMBER
from linksel.tables.parquet import parquet_chunks
from linksel.tables.reading import find_region, iter_region, iter_table, read_table
from linksel.tables.sheet import Region, Sheet
from linksel.tables.sources import Source, open_sources
from linksel.tables.times import (
    DateOrder,
    find_date_order,
    in_zone,
    is_year_last,
    join_times,
    parse_times,
    refuse_clock_change,
)
from linksel.tables.workbook import read_worksheets
from linksel.tables.writing import csv_bytes, write_table

__all__ = [
    "DateOrder",
    "Sheet",
    "Source",
    "csv_bytes",
    "find_column",
    "in_zone",
    "iter_table",
    "join_times",
    "name_key",
    "numeric_columns",
    "open_sources",
    "parse_times",
    "place",
    "read_table",
    "refuse_clock_change",
    "to_numbers",
    "write_table",
]
