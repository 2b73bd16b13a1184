"""Whether each bill's lines in a provider's statements add up to what our books say. It moves no money.

A provider may take the money when a bill is made and give it back when the bill is closed, on another day.
So a bill is judged over all its days, and again whenever one more is read.
"""

import logging
from collections import defaultdict
from collections.abc import Collection, Iterable
from datetime import date, datetime, timedelta

from django.db import transaction
from django.db.models import Q
from django.utils import timezone

from readingsite.accounts.models import Action, User
from readingsite.core.clock import BEIJING
from readingsite.core.db import chunks, lock_in_order, retry_deadlocks
from readingsite.core.outcomes import Outcome, Refused
from readingsite.wallet.models import YOUR_OWN, StatementBill, StatementDay, Withdrawal

logger = logging.getLogger(__name__)

State, Difference = Withdrawal.State, StatementBill.Difference
DIFFERENT = Q(difference__in=Difference.values)
UNEXPLAINED = DIFFERENT & Q(explained__in=[False])  # With `in`, the index serves both columns.
UNREAD = (StatementDay.State.LATE, StatementDay.State.MISSING)
PAGE = 500
# A provider may enter a movement this long after we have learnt of it.
ENTERED_WITHIN = timedelta(hours=1)
# No bill stays open this long at a provider, once its money has left.
LONGEST_OPEN = timedelta(days=3)
VERDICT = ["is_waiting", "difference", "theirs_fen", "ours_fen", "explained"]


def day_of(moment: datetime) -> date:
    return moment.astimezone(BEIJING).date()


class Coverage:
    """Which of a provider's days have been read."""

    def __init__(self, method: str) -> None:
        days = StatementDay.objects.filter(method=method).order_by("day")
        self.first, self.last = (days.values_list("day", flat=True)[:1].get(), days.latest("day").day)
        # Whether each can still be had.
        unread = days.filter(state__in=UNREAD, read_at=None)
        self.gaps = {each.day: bool(each.due_at) for each in unread}

    def awaits(self, first: date, last: date) -> bool:
        return last > self.last or any(first <= day <= last for day, is_due in self.gaps.items() if is_due)

    def lacks(self, first: date, last: date) -> bool:
        return first < self.first or any(first <= day <= last for day in self.gaps)


def judge(method: str, bill_numbers: Iterable[str]) -> None:
    if numbers := set(bill_numbers):
        coverage = Coverage(method)
        for page in chunks(numbers, PAGE):
            _judge_page(method, page, coverage)


def judge_waiting(method: str) -> None:
    waiting = StatementBill.objects.filter(is_waiting__in=[True], statement__method=method)
    judge(method, waiting.values_list("bill_number", flat=True))


def judge_unexplained(most: int | None = None) -> None:
    """A difference ends when the books change, as when a restore books a payment or a bill is returned."""
    by_method = defaultdict(list)
    for method, number in StatementBill.objects.filter(UNEXPLAINED).values_list(
        "statement__method", "bill_number"
    )[:most]:
        by_method[method].append(number)
    for method, numbers in by_method.items():
        judge(method, numbers)


@retry_deadlocks
@transaction.atomic
def _judge_page(method: str, numbers: list[str], coverage: Coverage) -> None:
    found = StatementBill.objects.filter(bill_number__in=numbers, statement__method=method)
    days = dict(found.values_list("pk", "statement__day"))
    lines_of = defaultdict(list)
    for line in sorted(lock_in_order(StatementBill, days), key=lambda line: days[line.pk]):
        lines_of[line.bill_number].append(line)
    rows = Withdrawal.objects.in_bulk(numbers, field_name="bill_number")
    changed: dict[tuple[object, ...], list[int]] = defaultdict(list)
    statements, newly_different = set(), []
    for number, lines in lines_of.items():
        verdict = _verdict(method, rows.get(number), lines, days[lines[0].pk], coverage)
        _is_waiting, difference, *amounts = verdict
        same = [
            line
            for line in lines
            if [line.difference, line.theirs_fen, line.ours_fen] == [difference, *amounts]
        ]
        if difference and not same:
            logger.warning("Bill %s differs from the provider's statements: %s", number, difference)
            newly_different.append(number)
        for line in lines:
            is_explained = bool(difference) and any(each.explained for each in same)
            values = (*verdict, is_explained) if line is lines[-1] else (False, "", 0, 0, False)
            if values != tuple(getattr(line, name) for name in VERDICT):
                changed[values].append(line.pk)
                statements.add(line.statement_id)
    for new, ids in changed.items():
        StatementBill.objects.filter(pk__in=ids).update(**dict(zip(VERDICT, new, strict=True)))
    # The provider's signed answer about such a bill may show what became of it.
    asked = [rows[number].pk for number in newly_different if number in rows]
    Withdrawal.objects.filter(pk__in=asked).update(compare_at=timezone.now())
    for pk in sorted(statements):
        note_state(pk)


def _verdict(
    method: str, row: Withdrawal | None, lines: list[StatementBill], first_seen: date, coverage: Coverage
) -> tuple[bool, str, int, int]:
    """Whether it must wait, its difference, and with a difference the provider's amount and ours."""
    theirs_fen, agreed, waiting = sum(line.moved_fen for line in lines), (False, "", 0, 0), (True, "", 0, 0)
    if row is None or (row.method, row.route) != (method, Withdrawal.Route.PROVIDER):
        difference = Difference.PAID_THERE if row else Difference.NO_ROW
        return (False, difference, theirs_fen, 0) if theirs_fen > 0 else agreed
    ours_fen, is_open = row.amount_fen if row.state == State.PAID else 0, row.state == State.SENDING
    if theirs_fen > row.amount_fen:
        return is_open, Difference.MISMATCH, theirs_fen, row.amount_fen
    if is_open:
        is_overdue = theirs_fen > 0 and day_of(timezone.now()) - first_seen > LONGEST_OPEN
        return (True, Difference.PAID_THERE, theirs_fen, 0) if is_overdue else waiting
    if theirs_fen == ours_fen:
        return agreed
    assert row.sent_at and row.settled_at
    span = day_of(row.sent_at), day_of((row.returned_at or row.settled_at) + ENTERED_WITHIN)
    if coverage.awaits(*span):
        return waiting
    if coverage.lacks(*span):  # Those days show as missing, or are from before the first that could be had.
        return agreed
    if not ours_fen and theirs_fen > 0:
        return False, Difference.PAID_THERE, theirs_fen, 0
    return False, Difference.MISMATCH if theirs_fen else Difference.NO_PAYMENT, theirs_fen, ours_fen


def note_state(statement_id: int) -> None:
    differs = StatementBill.objects.filter(DIFFERENT, statement=statement_id).exists()
    state = StatementDay.State.DIFFERS if differs else StatementDay.State.MATCHED
    StatementDay.objects.filter(pk=statement_id, read_at__isnull=False).update(state=state)


@retry_deadlocks
@transaction.atomic
def explain(ids: Collection[int], *, by: User, reason: str) -> int:
    """Stops the alarm for these differences, and keeps them on the record. Returns how many."""
    lines = [line for line in lock_in_order(StatementBill, ids) if line.difference and not line.explained]
    if Withdrawal.objects.filter(bill_number__in=[line.bill_number for line in lines], reader=by).exists():
        raise Refused(Outcome.FORBIDDEN, YOUR_OWN)
    StatementBill.objects.filter(pk__in=[line.pk for line in lines]).update(explained=True)
    rows = Withdrawal.objects.in_bulk([line.bill_number for line in lines], field_name="bill_number")
    for line in lines:  # On the withdrawal's history if there is one, where an erasure finds the reason.
        Action.log(by, Action.Kind.EXPLAIN, rows.get(line.bill_number, line), f"{line.difference}: {reason}")
    return len(lines)
