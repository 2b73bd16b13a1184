"""Compares recent withdrawals with the provider's records. It reports differences, and moves no money."""

import logging
from collections.abc import Callable
from datetime import timedelta

from django.db import transaction
from django.db.models import Exists, OuterRef, Q, QuerySet
from django.utils import timezone

from readingsite.accounts.models import Action, User
from readingsite.core.db import retry_deadlocks
from readingsite.core.outcomes import Outcome, Refused
from readingsite.wallet.models import BY_PROVIDER, YOUR_OWN, Method, StatementBill, Withdrawal, in_a_day
from readingsite.wallet.payouts import matching, pacing, providers
from readingsite.wallet.payouts.providers import IN_PROGRESS, NO_NEWS, Answer, Result
from readingsite.wallet.withdrawals.states import UNEXPLAINED

logger = logging.getLogger(__name__)

State, Difference = Withdrawal.State, Withdrawal.Difference
DAY, RECENT = timedelta(days=1), timedelta(days=7)
# WeChat Pay forgets a bill after 30 days, which would look like a difference.
FORGOTTEN = timedelta(days=28)


def _marked(unchecked_for: timedelta) -> QuerySet[Withdrawal]:
    due_by = timezone.now() + DAY - unchecked_for
    return Withdrawal.objects.filter(method__in=list(providers.turned_on()), compare_at__lte=due_by)


def _worth_asking() -> Q:
    """Also those that we never sent: after a restore, the provider may know better."""
    now = timezone.now()
    differs = StatementBill.objects.filter(matching.UNEXPLAINED, bill_number=OuterRef("bill_number"))
    is_recent = Q(settled_at=None) | Q(settled_at__gte=now - RECENT) | Exists(differs)
    is_forgotten = BY_PROVIDER & Q(sent_at__lt=now - FORGOTTEN) & (Q(method=Method.WECHAT) | ~Exists(differs))
    return Q(is_recent, ~Q(state=State.SENDING), ~is_forgotten)


def recent(*, unchecked_for: timedelta) -> QuerySet[Withdrawal]:
    return _marked(unchecked_for).filter(_worth_asking()).order_by("compare_at")


def _unmark_old(stopped: Callable[[], bool]) -> None:
    """So that the next round does not read them. A result marks a transfer again."""
    old = _marked(DAY).exclude(_worth_asking()).values_list("pk", flat=True)
    while not stopped() and (page := list(old[: matching.PAGE])):
        Withdrawal.objects.filter(pk__in=page, compare_at__lte=timezone.now()).update(compare_at=None)


def compare(
    *, unchecked_for: timedelta = DAY, stopped: Callable[[], bool] = lambda: False
) -> tuple[int, int]:
    """Returns how many it compared, and how many the provider gave no clear answer about."""
    compared = unanswered = 0
    if not _marked(unchecked_for).exists():  # The index alone answers this.
        return 0, 0
    _unmark_old(stopped)
    for row in recent(unchecked_for=unchecked_for):
        if stopped():
            break
        pacing.take_turn(row.method)
        answer = providers.turned_on()[row.method].ask(row.bill_number)
        if answer.result == Result.SLOW_DOWN:
            pacing.slow_down(row.method)
        if answer.result in NO_NEWS:
            unanswered += 1
        else:
            compared += note(row, answer)
    return compared, unanswered


def _difference(row: Withdrawal, answer: Answer) -> str:
    if answer.amount_fen not in (None, row.amount_fen):
        return Difference.MISMATCH
    if row.state == State.PAID and row.route == Withdrawal.Route.PROVIDER:
        return "" if answer.result == Result.PAID else Difference.UNPAID_THERE
    if answer.result == Result.PAID:
        return Difference.PAID_THERE
    return Difference.OPEN_THERE if answer.result in IN_PROGRESS else ""


def note(row: Withdrawal, answer: Answer) -> bool:
    """False if the withdrawal has moved on since it was read, so that the answer may be out of date."""
    difference = _difference(row, answer)
    explained = row.difference_explained and difference == row.difference
    if difference and difference != row.difference:
        logger.warning("Withdrawal %s differs from the provider's record: %s", row.bill_number, difference)
    unchanged = Withdrawal.objects.filter(
        pk=row.pk, state=row.state, difference_explained=row.difference_explained
    )
    return bool(
        unchanged.update(
            compared_at=timezone.now(),
            compare_at=in_a_day(),
            difference=difference,
            difference_explained=explained,
        )
    )


@retry_deadlocks
@transaction.atomic
def explain(row: Withdrawal, *, by: User, reason: str) -> None:
    """Stops the alarm for this difference, and keeps it on the record."""
    if by.pk == row.reader_id:
        raise Refused(Outcome.FORBIDDEN, YOUR_OWN)
    if not Withdrawal.objects.filter(UNEXPLAINED, pk=row.pk).update(difference_explained=True):
        raise Refused(Outcome.WRONG_STATE)
    Action.log(by, Action.Kind.EXPLAIN, row, f"{row.difference}: {reason}")
