"""Turns a CSV, text or xlsx file into numbered rows of text."""

import csv
import io
import re
import zipfile
from collections.abc import Iterable, Iterator
from itertools import islice
from typing import IO, Any, NamedTuple

import openpyxl
from django.utils.translation import gettext as _
from openpyxl.cell.read_only import ReadOnlyCell
from openpyxl.utils.escape import unescape
from openpyxl.worksheet._reader import WorkSheetParser

from coupons.partner.formats import digits_as_shown, text_as_shown
from readingsite.core.decoding import decode
from readingsite.core.folding import tidy
from readingsite.core.limits import MIB

DELIMITERS = "\t;,|，"
HEAD_ROWS = 50
MOST_ROWS = 3_000_000  # Blank ones included.
MOST_UNPACKED_MIB = 512
MOST_SHARED_TEXT_MIB = 64  # openpyxl keeps this part of a workbook in memory.
SPREADSHEET_DIGITS = 15


class BadList(Exception):
    """Its text gives the row, the cause and the cure."""

    row: int | None = None  # Set if leaving that row out is a cure.


class Number(str):
    """A cell that the spreadsheet holds as a number, so it may once have begun with zeros."""


class Damaged(str):
    """A cell that the spreadsheet has turned into a date, a fraction or a rounded number."""


class Row(NamedTuple):
    number: int
    cells: list[str]

    def cell(self, index: int) -> str:
        return self.cells[index] if index < len(self.cells) else ""


class HiddenRow(Row):
    """Hidden by hand or by a filter, so whoever looked at the workbook did not see it."""


class Table(NamedTuple):
    sheet: str | None
    rows: Iterator[Row]


def tables(file: IO[bytes]) -> list[Table]:
    """A text file's one table, or a workbook's visible sheets. Blank rows are left out."""
    start = file.read(4)
    file.seek(0)
    if start == b"PK\x03\x04":
        return _sheets(file)
    if start == b"\xd0\xcf\x11\xe0":
        raise BadList(_("This is an old .xls workbook, or one with a password. Save it as xlsx or CSV."))
    return [Table(None, _filled(_records(_decoded(file))))]


def _filled(rows: Iterable[Row]) -> Iterator[Row]:
    for row in rows:
        if row.number > MOST_ROWS:
            raise BadList(_("The file has more than 3,000,000 rows."))
        if tidy("".join(row.cells)):
            yield row


def _decoded(file: IO[bytes]) -> IO[str]:
    text = decode(file.read())
    if text is None:
        raise BadList(_("This file cannot be read as text. Save it as CSV in UTF-8, or as xlsx."))
    return io.TextIOWrapper(io.BytesIO(text.encode(errors="replace")), "utf-8", newline="")


def _records(text: IO[str]) -> Iterator[Row]:
    head = [line[:2000] for line in islice(text, HEAD_ROWS)]
    text.seek(0)
    # csv.Sniffer is misled by a title above the header.
    unquoted = [re.sub(r'"[^"]*"', "", line) for line in head]
    delimiter = max(DELIMITERS, key=lambda each: sum(each in line for line in unquoted))
    rows = 0
    try:
        # Strict, or one open quote would swallow every code after it.
        for cells in csv.reader(text, delimiter=delimiter, skipinitialspace=True, strict=True):
            rows += 1
            yield Row(rows, cells)
    except csv.Error as error:
        detail = _("Row %(row)s cannot be read as CSV (%(cause)s). Look for a stray quotation mark.")
        raise BadList(detail % {"row": rows + 1, "cause": error}) from error


def _sheets(file: IO[bytes]) -> list[Table]:
    try:
        with zipfile.ZipFile(file) as archive:
            parts = archive.infolist()
        kept = sum(part.file_size for part in parts if "worksheets/" not in part.filename)
        if (
            sum(part.file_size for part in parts) > MOST_UNPACKED_MIB * MIB
            or kept > MOST_SHARED_TEXT_MIB * MIB
        ):
            raise BadList(_("This workbook is too large once unpacked. Save its codes as CSV."))
        book = openpyxl.load_workbook(file, read_only=True, data_only=True, keep_links=False)
    except BadList:
        raise
    except Exception as error:  # openpyxl passes on whatever the zip and XML readers raise.
        raise _not_a_workbook() from error
    visible = [sheet for sheet in book.worksheets if sheet.sheet_state == "visible"]
    return [Table(sheet.title, _filled(_sheet_rows(sheet))) for sheet in visible]


def _sheet_rows(sheet: Any) -> Iterator[Row]:
    # openpyxl's streaming sheet does not tell which rows are hidden, though its parser does.
    book = sheet.parent
    try:
        with sheet._get_source() as source:
            parser: Any = WorkSheetParser(
                source, sheet._shared_strings, data_only=True, date_formats=book._date_formats
            )
            for number, cells in parser.parse():
                texts = {cell["column"]: _text_of(ReadOnlyCell(sheet, **cell)) for cell in cells}
                hidden = parser.row_dimensions.pop(str(number), {}).get("hidden") in ("1", "true")
                row = [texts.get(column + 1, "") for column in range(max(texts, default=0))]
                yield (HiddenRow if hidden else Row)(number, row)
    except Exception as error:
        raise _not_a_workbook() from error


def _not_a_workbook() -> BadList:
    return BadList(_("This file is damaged, or is not an xlsx workbook. Save it as xlsx or CSV."))


def _text_of(cell: Any) -> str:
    value = cell.value
    if value is None or value == "":
        return ""
    if isinstance(value, str):
        return text_as_shown(unescape(value), cell.number_format)
    if type(value) not in (int, float) or value % 1 or not 0 <= value < 10**SPREADSHEET_DIGITS:
        return Damaged(value)
    digits = str(int(value))
    shown = digits_as_shown(digits, cell.number_format)
    return Number(digits) if shown == digits and "00" not in cell.number_format else shown
