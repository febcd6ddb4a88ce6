"""The cells of a spreadsheet as text."""

import re
import zipfile
from datetime import date, time

from linksel.errors import EmptyTableError, InputError
from linksel.tables import limits
from linksel.tables.layout import find_header
from linksel.tables.limits import require_at_most
from linksel.tables.sources import ARCHIVE_ERRORS, Source


def read_worksheets(source: Source) -> dict[str, list[list[str]]]:
    """The rows of each visible sheet that has any."""
    from python_calamine import CalamineError, CalamineWorkbook, SheetVisibleEnum

    try:
        _require_small_sheets(source)
        with source.open() as stream:
            book = CalamineWorkbook.from_filelike(stream)
        names = [sheet.name for sheet in book.sheets_metadata if sheet.visible == SheetVisibleEnum.Visible]
        sheets = (sheet for name in names if (sheet := book.get_sheet_by_name(name, load_merged_cells=False)).height)
        rows = {
            sheet.name: [list(map(_as_text, row)) for row in sheet.to_python(skip_empty_area=False)] for sheet in sheets
        }
    except (CalamineError, *ARCHIVE_ERRORS) as error:
        raise InputError(f"{source} is cut off or damaged: {error}") from error
    if not rows:
        raise EmptyTableError(f"{source} is empty")
    return rows


def main_worksheet(source: Source) -> list[list[str]]:
    """The largest sheet. A cover is passed over; a second table with its width or most of its columns is refused."""
    sheets = {name: rows for name, rows in read_worksheets(source).items() if any(map(any, rows))} or {"": [[""]]}
    largest = max(sheets, key=lambda name: len(sheets[name]) * len(sheets[name][0]))
    names = {name: set(rows[find_header(rows[:120])]) - {""} for name, rows in sheets.items() if len(rows) > 1}
    own = names.get(largest, set())
    tables = [name for name, other in names.items() if len(other) == len(own) or 2 * len(other & own) > len(own)]
    if len(tables) > 1:
        raise InputError(f"{source} has several sheets of data ({', '.join(tables)}); save the one to read alone")
    return sheets[largest]


def _require_small_sheets(source: Source) -> None:
    """One stray cell far from the rest makes a small file into an enormous grid."""
    if not source.sample.startswith(b"PK"):
        return
    with source.open() as stream, zipfile.ZipFile(stream) as archive:
        cells = 0
        for name in archive.namelist():
            if corner := re.search(rb'<dimension ref="\w+:([A-Z]{1,3})(\d{1,9})"', archive.open(name).read(4096)):
                columns = sum((letter - 64) * 26**power for power, letter in enumerate(corner[1][::-1]))
                cells += columns * int(corner[2])
                require_at_most(cells, limits.MAX_SPREADSHEET_CELLS, "cells in a workbook", source)


def _as_text(cell: object) -> str:
    if isinstance(cell, float):
        return repr(cell).removesuffix(".0")
    return cell.isoformat() if isinstance(cell, date | time) else str(cell).strip()
