"""Holds the file's lines against the withdrawals, and settles all of them or none."""

from collections import defaultdict
from dataclasses import dataclass, field

from django.db import transaction
from django.utils.translation import gettext as _

from readingsite.accounts.models import User
from readingsite.core.db import chunks, lock_in_order, retry_deadlocks
from readingsite.core.money import price
from readingsite.wallet.fraud import in_doubt
from readingsite.wallet.models import Withdrawal
from readingsite.wallet.payouts.bank_results.meanings import COMES_BACK, Line
from readingsite.wallet.payouts.bank_results.reading import at_row
from readingsite.wallet.payouts.bank_results.words import Verdict
from readingsite.wallet.withdrawals import paying, states

State = Withdrawal.State


@dataclass
class Comparison:
    paid: list[Line] = field(default_factory=list)
    failed: list[Line] = field(default_factory=list)
    returned: list[Line] = field(default_factory=list)
    pending: list[Line] = field(default_factory=list)
    known: list[Line] = field(default_factory=list)  # Already marked as the file says.
    faults: list[str] = field(default_factory=list)


def _withdrawals(lines: list[Line]) -> dict[str, Withdrawal]:
    return Withdrawal.objects.in_bulk([line.bill_number for line in lines], field_name="bill_number")


def compare(lines: list[Line], by: User) -> Comparison:
    return _compare(lines, _withdrawals(lines), by)


def doubts_about(lines: list[Line]) -> list[str]:
    """Those that arose after the export. They cannot stop what the bank did, but finance should know."""
    rows = list(_withdrawals(lines).values())
    doubts = in_doubt.doubts_of(rows)
    return [f"{row.bill_number}: {doubt}" for row in rows for doubt in doubts.get(row.pk, [])]


def _compare(lines: list[Line], rows: dict[str, Withdrawal], by: User) -> Comparison:
    found, first_lines = Comparison(), dict[str, Line]()
    # The bank's file is the statement that a row in no known file needs.
    vouched = {row.pk for row in rows.values()}
    obstacles = {
        (verdict.value, row.bill_number): obstacle
        for verdict in (Verdict.PAID, *COMES_BACK)
        for obstacle, group in states.sort_out(list(rows.values()), State(verdict), by, vouched).items()
        for row in group
    }
    came_back = {(line.bill_number, line.amount_fen) for line in lines if line.verdict == Verdict.RETURNED}
    for line in lines:
        # A statement lists a returned bill twice: as it was paid, and as it came back.
        if line.verdict == Verdict.PAID and (line.bill_number, line.amount_fen) in came_back:
            came_back.remove((line.bill_number, line.amount_fen))
            continue
        row, first = rows.get(line.bill_number), first_lines.setdefault(line.bill_number, line)
        is_repeat = first is not line
        if row and row.state == State.BATCHED and line.verdict == Verdict.RETURNED:
            line = line._replace(verdict=Verdict.FAILED.value)  # The books never had it as paid.
        if is_repeat:
            fault = _("it is also in row %(row)s. Check that it was not paid twice.") % {"row": first.place}
        else:
            fault = _fault(line, row, obstacles.get((line.verdict, line.bill_number)))
        if fault or not row:
            found.faults.append(at_row(line.place, f"{line.bill_number}: {fault}"))
        else:
            getattr(found, line.verdict if _is_news(line, row) else "known").append(line)
    return found


def _is_news(line: Line, row: Withdrawal) -> bool:
    return row.state == State.BATCHED or (row.state == State.PAID and line.verdict == Verdict.RETURNED)


def _fault(line: Line, row: Withdrawal | None, obstacle: states.Obstacle | None) -> str:
    if row is None:
        return _("no withdrawal has this bill number.")
    if line.amount_fen != row.amount_fen:
        amounts = {"theirs": price(line.amount_fen), "ours": price(row.amount_fen)}
        return _("the file says %(theirs)s, but the withdrawal is for %(ours)s.") % amounts
    if not row.batch_id or (row.state == State.BATCHED and not row.route):
        return _("it was never exported. Its state is “%(state)s”.") % {"state": row.get_state_display()}
    if _is_news(line, row):
        return _("it cannot be marked: %(why)s.") % {"why": obstacle.label} if obstacle else ""
    if row.state == State.PAID and line.verdict == Verdict.FAILED:
        return _(
            "it is already marked paid. If the money is back with you, say that this value means Returned."
        )
    if row.state != State.PAID and line.verdict == Verdict.PAID:
        detail = _("the file says the opposite, but it is already marked “%(state)s”.")
        return detail % {"state": row.get_state_display()}
    return ""


@retry_deadlocks
@transaction.atomic
def settle_all(lines: list[Line], by: User) -> Comparison:
    """Compares again with the rows locked. If that finds any fault, nothing is changed."""
    ids = [row.pk for row in _withdrawals(lines).values()]
    rows = {row.bill_number: row for row in lock_in_order(Withdrawal, ids)}
    found = _compare(lines, rows, by)
    if found.faults:
        return found
    groups = defaultdict(list)
    for line in found.paid:
        groups[State.PAID, ""].append(rows[line.bill_number].pk)
    for line in found.failed:
        groups[State.FAILED, line.reason or _("The bank could not pay it.")].append(rows[line.bill_number].pk)
    for line in found.returned:
        reason = line.reason or _("The bank sent it back.")
        groups[State.RETURNED, reason].append(rows[line.bill_number].pk)
    for (state, reason), group in groups.items():
        for ids in chunks(group, paying.MOST_ROWS):
            paying.settle(ids, state, by=by, reason=reason, vouched=ids)  # The file is the bank's word.
    return found
