"""Reads each day's statement from the providers, to compare it with the books."""

import logging
from collections import Counter
from collections.abc import Callable
from datetime import date, datetime, time, timedelta

from django.utils import timezone

from readingsite.core.clock import BEIJING
from readingsite.core.db import chunks
from readingsite.wallet.models import BY_PROVIDER, Method, StatementBill, StatementDay, Withdrawal
from readingsite.wallet.payouts import matching, pacing, providers
from readingsite.wallet.payouts.providers import NoStatement, Provider, Statement
from readingsite.wallet.withdrawals import bills

logger = logging.getLogger(__name__)

DAY = timedelta(days=1)
LEASE = timedelta(minutes=30)
# A day that is not had is tried again after a tenth of its age, within these.
SOONEST_RETRY, LATEST_RETRY = timedelta(minutes=30), DAY
# For this long, a day with no statement may be one whose statement is late.
MAY_YET_APPEAR = timedelta(days=4)


def compare_days(*, again: bool = False, stopped: Callable[[], bool] = lambda: False) -> int:
    """Reads each day that is due, or with `again` each that is awaited. Returns how many it read."""
    count = 0
    for method, provider in providers.turned_on().items():
        _add_days(method, provider)
    due_by = timezone.now() + (LATEST_RETRY if again else timedelta())
    for pk, due_at in (
        StatementDay.objects.filter(due_at__lte=due_by).order_by("due_at", "pk").values_list("pk", "due_at")
    ):
        if stopped():
            break
        # Whoever moves it on has it, so that a second `work` passes it by.
        if StatementDay.objects.filter(pk=pk, due_at=due_at).update(due_at=timezone.now() + LEASE):
            count += _compare_day(StatementDay.objects.get(pk=pk))
    return count


def _start_of(day: date) -> datetime:
    return datetime.combine(day, time.min, BEIJING)


def _add_days(method: str, provider: Provider) -> None:
    """Up to the latest that should be out. The first is the day of the first transfer that is in reach."""
    now = timezone.now()
    last = matching.day_of(now - provider.statement_delay) - DAY
    if known := StatementDay.objects.filter(method=method).order_by("-day").values_list("day").first():
        first = known[0] + DAY
    else:
        in_reach = _start_of(matching.day_of(now - provider.statement_reach) + 2 * DAY)
        sent = Withdrawal.objects.filter(BY_PROVIDER, method=method, sent_at__gte=in_reach).order_by(
            "sent_at"
        )
        first = min(last, matching.day_of(sent.values_list("sent_at", flat=True).first() or now))
    days = [
        StatementDay(method=method, day=first + n * DAY, due_at=now) for n in range((last - first).days + 1)
    ]
    StatementDay.objects.bulk_create(days, ignore_conflicts=True)


def _compare_day(day: StatementDay) -> bool:
    since, stored = _start_of(day.day), StatementDay.objects.filter(pk=day.pk)
    age = timezone.now() - since
    retry_at = timezone.now() + min(max(age / 10, SOONEST_RETRY), LATEST_RETRY)
    if not (provider := providers.turned_on().get(day.method)):
        stored.update(due_at=timezone.now() + LATEST_RETRY)
        return False
    try:
        pacing.take_turn(day.method)
        if not (statement := provider.statement(since, since + DAY - timedelta(seconds=1))):
            stored.update(due_at=retry_at)
            stored.filter(read_at=None).update(state=StatementDay.State.LATE, fault="")
            return False
        moved = ours_in(statement, day.method, since)
    except NoStatement as fault:
        logger.warning("The statement of %s was not read. %s", day, fault)
        stored.update(due_at=retry_at if age <= provider.statement_reach else None)
        stored.filter(read_at=None).update(state=StatementDay.State.MISSING, fault=str(fault)[:500])
        return False
    _store(day, moved)
    matching.judge_waiting(day.method)
    matching.note_state(day.pk)
    stored.update(due_at=retry_at if may_yet_appear(statement, since) else None)
    return True


def may_yet_appear(statement: Statement, since: datetime) -> bool:
    return statement.is_absent and timezone.now() - since < MAY_YET_APPEAR


def ours_in(statement: Statement, method: str, since: datetime) -> dict[str, int]:
    """The merchant may pay other things from the same account. Raises `NoStatement`."""
    moved = Counter(statement.fen_by_number)
    if statement.fen_by_reference:
        lately = (since - matching.LONGEST_OPEN, statement.until)
        sent = Withdrawal.objects.filter(BY_PROVIDER, method=method, sent_at__range=lately)
        numbers = dict(sent.values_list("transfer__reference", "bill_number"))
        for reference, fen in statement.fen_by_reference.items():
            if reference not in numbers:
                pacing.take_turn(method)
                numbers[reference] = provider_of(method).number_of(reference)
            moved[numbers[reference]] += fen
    return {number: fen for number, fen in moved.items() if bills.FORM.fullmatch(number)}


def _store(day: StatementDay, moved: dict[str, int]) -> None:
    """In small steps that are safe to repeat, since a day may have 100,000 bills."""
    since = _start_of(day.day)
    settled = Withdrawal.objects.filter(
        BY_PROVIDER,
        method=day.method,
        state__in=Withdrawal.ONCE_PAID,
        settled_at__gte=since,
        settled_at__lt=since + DAY,
    )
    paid = dict(settled.values_list("bill_number", "amount_fen"))
    known = dict(day.bills.values_list("bill_number", "moved_fen"))
    for number, fen in known.items():
        if fen != moved.get(number, 0):
            day.bills.filter(bill_number=number).update(moved_fen=moved.get(number, 0), is_waiting=True)
    for new in chunks((moved.keys() | paid.keys()) - known.keys(), matching.PAGE):
        lines = [
            StatementBill(statement=day, bill_number=number, moved_fen=moved.get(number, 0)) for number in new
        ]
        StatementBill.objects.bulk_create(lines, ignore_conflicts=True)
    StatementDay.objects.filter(pk=day.pk).update(
        theirs_fen=sum(moved.values()),
        theirs_count=sum(fen > 0 for fen in moved.values()),
        ours_fen=sum(paid.values()),
        ours_count=len(paid),
        fault="",
        read_at=timezone.now(),
    )


def provider_of(method: str) -> Provider:
    if provider := providers.turned_on().get(method):
        return provider
    raise NoStatement(f"{Method(method).label} was set up at the backup, and is not now.")
