"""Tables as files that Excel opens safely."""

import codecs
import csv
import re
from collections.abc import Iterable, Iterator, Sequence
from datetime import datetime
from decimal import Decimal
from itertools import chain, islice
from typing import Any, NamedTuple

from django.http import HttpResponse
from django.utils import timezone
from django.utils.functional import Promise
from django.utils.http import content_disposition_header
from openpyxl import Workbook
from openpyxl.cell import WriteOnlyCell
from openpyxl.utils import get_column_letter

FORMATS = {
    "csv": "text/csv; charset=utf-8",
    "xlsx": "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet",
}
NOT_IN_XML = re.compile(r"[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")
STARTS_A_FORMULA = re.compile(r"[\t\r\n]|\s*[-=+@－＝＋＠]")
# Excel would drop the leading zero, round the long one, or read an exponent.
CHANGES_AS_A_NUMBER = re.compile(r"0\d+|\d{11,}|\d+[eE]\d+")
# In xlsx, _x0041_ stands for "A" unless its first underscore is escaped.
XLSX_ESCAPE = re.compile(r"_(?=x[0-9A-Fa-f]{4}_)")
# Excel calls a file damaged if a sheet's name has one of these, or is longer, or if it has more rows.
NOT_IN_A_SHEETS_NAME = re.compile(r"[][:*?/\\'\s]+")
SHEET_NAME_LIMIT = 31
MOST_ROWS = 1_048_576

Row = Sequence[Any]


class Sheet(NamedTuple):
    title: str
    header: Row
    rows: Iterable[Row]


def export(name: str, file_format: str, header: Row, rows: Iterable[Row]) -> HttpResponse:
    """A download called `name`.csv or .xlsx. A cell is text, a number, a date, a time or None.

    Give money as Decimal yuan, and anything that must keep its digits as text.
    """
    if file_format == "xlsx":
        return export_workbook(name, [Sheet("Sheet", header, rows)])
    response = _download(name, "csv")
    response.write(codecs.BOM_UTF8)  # Without it Excel reads the system's code page.
    csv.writer(response).writerows([_csv_cell(_plain(cell)) for cell in row] for row in chain([header], rows))
    return response


def export_workbook(name: str, sheets: Iterable[Sheet]) -> HttpResponse:
    """Several tables in one download, `name`.xlsx. One that is too long goes on in a further sheet."""
    book = Workbook(write_only=True)
    for title, header, rows in sheets:
        for part in _parts(iter(rows)):
            sheet = book.create_sheet(_sheet_name(title, book.sheetnames))
            sheet.freeze_panes = "A2"
            for column in range(1, len(header) + 1):
                # A narrower one shows a time as ####.
                sheet.column_dimensions[get_column_letter(column)].width = 22
            for row in chain([header], part):
                sheet.append([_xlsx_cell(sheet, _plain(value)) for value in row])
    response = _download(name, "xlsx")
    book.save(response)
    return response


def _download(name: str, file_format: str) -> HttpResponse:
    disposition = content_disposition_header(True, f"{name}.{file_format}")
    headers = {"Content-Disposition": disposition, "Cache-Control": "no-store"}
    return HttpResponse(content_type=FORMATS[file_format], headers=headers)


def _parts(rows: Iterator[Row]) -> Iterator[Iterable[Row]]:
    yield islice(rows, MOST_ROWS - 1)
    for first in rows:
        yield chain([first], islice(rows, MOST_ROWS - 2))


def _sheet_name(title: str, taken: list[str]) -> str:
    words = NOT_IN_A_SHEETS_NAME.sub(" ", _plain(title)).strip() or "Sheet"
    name, number = words[:SHEET_NAME_LIMIT], 1
    while name.casefold() in map(str.casefold, taken):
        number += 1
        name = f"{words[: SHEET_NAME_LIMIT - len(str(number)) - 1]} {number}"
    return name


def _plain(value: Any) -> Any:
    if isinstance(value, str | Promise):
        return NOT_IN_XML.sub("\ufffd", str(value))
    if isinstance(value, datetime):
        return timezone.localtime(value).replace(tzinfo=None, microsecond=0)
    return value


def _csv_cell(value: object) -> object:
    """CSV has no types, so text that Excel would run or round gets a mark that keeps it text."""
    if isinstance(value, str) and STARTS_A_FORMULA.match(value):
        return f"'{value}"
    if isinstance(value, str) and CHANGES_AS_A_NUMBER.fullmatch(value):
        return f"{value}\t"
    return value


def _xlsx_cell(sheet: Any, value: object) -> Any:
    if isinstance(value, str):
        cell = WriteOnlyCell(sheet, XLSX_ESCAPE.sub("_x005F_", value))
        cell.data_type, cell.number_format = "s", "@"
        return cell
    if isinstance(value, Decimal) and value.as_tuple().exponent == -2:
        cell = WriteOnlyCell(sheet, value)  # type: ignore[arg-type]
        cell.number_format = "0.00"
        return cell
    return value
