"""Turns the bank's file into lines, without looking at the database."""

import re
from dataclasses import dataclass, field
from typing import IO, NamedTuple

from django.utils.translation import gettext as _

from coupons.partner.cells import shown
from coupons.partner.files import BadList, Row, Table, tables
from readingsite.core.folding import fold_groups, tidy
from readingsite.wallet.bank_results import words
from readingsite.wallet.bank_results.words import Verdict

MOST_ROWS = 10_000
# Sought in every column, since a bank may hand it back in a remark. The second finds one that was cut short.
BILL = re.compile(r"(?<![A-Z0-9])W[0-9]{6}[A-Z0-9]{21}(?![A-Z0-9])")
PART_OF_BILL = re.compile(r"W[0-9]{6}[A-Z0-9]*")


class Line(NamedTuple):
    place: str
    bill_number: str
    amount_fen: int
    verdict: str
    reason: str


@dataclass
class Results:
    lines: list[Line] = field(default_factory=list)
    faults: list[str] = field(default_factory=list)
    skipped: list[str] = field(default_factory=list)  # Titles, totals and signatures.


class Columns:
    def __init__(self, headings: Row) -> None:
        self.headings = headings
        self.amounts, self.results, self.reasons = (
            [index for index, cell in enumerate(headings.cells) if words.is_heading(cell, kind)]
            for kind in ("amount", "result", "reason")
        )


class BadRow(Exception):
    pass


def read_results(file: IO[bytes]) -> Results:
    results = Results()
    for table in tables(file):
        _read_table(table, results)
    if not results.lines and not results.faults:
        raise BadList(_("No row in this file has a bill number with a result."))
    return results


def _read_table(table: Table, results: Results) -> None:
    columns = None
    for row in table.rows:
        if len(results.lines) + len(results.faults) + len(results.skipped) >= MOST_ROWS:
            raise BadList(_("The file has more than 10,000 rows. Upload it in parts."))
        place = f"{table.sheet}!{row.number}" if table.sheet else str(row.number)
        text = " ".join(map(tidy, row.cells)).strip()
        has_bill = bool(PART_OF_BILL.search(text.upper()))
        if not has_bill and (found := Columns(row)).amounts and found.results:
            columns = found
        elif has_bill and not columns:
            detail = _(
                "Row %(row)s has a bill number, but no row above it names the columns. The file needs "
                "headings such as Amount (金额) and Result (状态), and must be CSV or xlsx."
            )
            raise BadList(detail % {"row": place})
        elif columns and (has_bill or _looks_like_payment(row, columns, text)):
            try:
                results.lines.append(_line(place, row, columns, text))
            except BadRow as fault:
                results.faults.append(at_row(place, fault))
        else:
            results.skipped.append(at_row(place, shown(text)))


def at_row(place: str, cause: object) -> str:
    return _("Row %(row)s: %(cause)s") % {"row": place, "cause": cause}


def _looks_like_payment(row: Row, columns: Columns, text: str) -> bool:
    said = [words.verdict_in(row.cell(index))[0] for index in columns.results if tidy(row.cell(index))]
    return any(said) and not words.TOTAL.match(fold_groups(text))


def _line(place: str, row: Row, columns: Columns, text: str) -> Line:
    bills = set(BILL.findall(text.upper()))
    if len(bills) != 1:
        raise BadRow(_("“%(text)s” does not have exactly one whole bill number.") % {"text": shown(text)})
    verdict, reason = _verdict(row, columns)
    reason = next(filter(None, (words.plain(row.cell(index)) for index in columns.reasons)), reason)
    return Line(place, bills.pop(), _amount(row, columns, verdict), verdict, reason[:200])


def _verdict(row: Row, columns: Columns) -> tuple[Verdict, str]:
    cells = [row.cell(index) for index in columns.results if words.plain(row.cell(index))] or [""]
    (verdict, reason), *others = map(words.verdict_in, cells)
    if verdict is None or any(other != verdict for other, _why in others):
        detail = _("the result “%(text)s” is unclear. Write paid (成功), failed (失败) or pending (处理中).")
        raise BadRow(detail % {"text": shown(" / ".join(cells))})
    return verdict, reason


def _amount(row: Row, columns: Columns, verdict: Verdict) -> int:
    filled = [index for index in columns.amounts if words.plain(row.cell(index))]
    amounts = {words.fen_in(row.cell(index), columns.headings.cell(index)) for index in filled}
    if verdict != Verdict.PAID and len(amounts) > 1:
        amounts.discard(0)  # The column of what arrived.
    if len(amounts) != 1 or (amount := amounts.pop()) is None:
        detail = _("“%(text)s” is not one amount in yuan, like 12.30.")
        raise BadRow(detail % {"text": shown(" / ".join(row.cell(index) for index in columns.amounts))})
    return amount
