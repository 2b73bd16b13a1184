"""A withdrawal's state machine. Pages ask it what a step would do, and `paying` asks again under lock."""

from collections.abc import Collection, Iterable
from datetime import timedelta

from django.db import models
from django.db.models import Exists, OuterRef, Q
from django.utils import timezone
from django.utils.translation import gettext_lazy as _

from readingsite.accounts.models import BARRED, Doubt, User
from readingsite.core.models import Restore
from readingsite.wallet.fraud import in_doubt
from readingsite.wallet.models import Method, Withdrawal
from readingsite.wallet.payouts import providers

State, Route = Withdrawal.State, Withdrawal.Route
# A step is named by the state it leads to. These four leave the state as it is.
HOLD, RELEASE_HOLD, RETRY, CANCEL_TRANSFER = "hold", "release_hold", "retry", "cancel_transfer"
# Finance's way out for a transfer that the provider's answers never settle.
FOUND_PAID, FOUND_UNPAID = "found_paid", "found_unpaid"
# Money goes out through a batch or through a provider, and never through both.
SOURCES: dict[str, Collection[Withdrawal.State]] = {
    State.APPROVED: [State.REQUESTED],
    State.CANCELLED: [State.REQUESTED],
    State.SENDING: [State.APPROVED, State.SENDING],
    RETRY: [State.SENDING],
    CANCEL_TRANSFER: [State.SENDING],
    FOUND_PAID: [State.SENDING],
    FOUND_UNPAID: [State.SENDING],
    State.BATCHED: [State.REQUESTED, State.APPROVED],
    State.PAID: [State.BATCHED],
    State.FAILED: [State.BATCHED],
    State.RETURNED: [State.PAID],
    State.REJECTED: [State.REQUESTED, State.APPROVED, State.BATCHED],
    HOLD: Withdrawal.OPEN,
    RELEASE_HOLD: Withdrawal.OPEN,
}
# How long after a send it may still arrive, and how long a provider's "in progress" is believed.
QUIET, IN_PROGRESS = timedelta(minutes=5), timedelta(hours=48)
HELD = Q(state__in=Withdrawal.OPEN) & (~Q(hold="") | Q(reader__in=User.objects.filter(BARRED)))
UNEXPLAINED = Q(difference__in=Withdrawal.Difference.values, difference_explained=False)


class Obstacle(models.TextChoices):
    SETTLED = "settled", _("already settled")
    BATCHED = "batched", _("already in a batch")
    UNBATCHED = "unbatched", _("not yet in a batch")
    OWN = "own", _("it is your own")
    BARRED = "barred", _("the account is frozen or inactive")
    HELD = "held", _("on hold")
    IN_DOUBT = "in_doubt", _("in doubt")
    OWN_DOUBT = "own_doubt", _("you caused its doubt, so someone else must judge it")
    UNCOMPARED = "uncompared", _("it may have been paid before the restore, and the statement is not out yet")
    NOT_HELD = "not_held", _("not on hold")
    NOT_PAID = "not_paid", _("not marked paid")
    PROVIDER_PAID = "provider_paid", _("the provider's record says that it was paid")
    NOT_SENT = "not_sent", _("not known to have been in a file")
    SENT = "sent", _("exported, so the bank may have paid it")
    APPROVED = "approved", _("already approved")
    UNAPPROVED = "unapproved", _("not yet approved")
    WITH_PROVIDER = "with_provider", _("with the provider")
    NOT_WITH_PROVIDER = "not_with_provider", _("not with a provider")
    JUST_SENT = "just_sent", _("sent a short while ago, so the provider must be asked again first")
    IN_PROGRESS = "in_progress", _("the provider says that it is still in progress")
    NOT_CANCELLABLE = "not_cancellable", _("only a bill that waits at WeChat Pay can be cancelled")
    CANCELLING = "cancelling", _("already being cancelled")
    UNKNOWN = "unknown", _("the provider has given no result")


# Those that give way to someone who states what the bank did.
NEED_STATEMENT = (Obstacle.NOT_SENT, Obstacle.SENT, Obstacle.UNKNOWN)
Sorted = dict[Obstacle | None, list[Withdrawal]]


def barred_readers(rows: Iterable[Withdrawal]) -> set[int]:
    readers = User.objects.filter(BARRED, pk__in={row.reader_id for row in rows})
    return set(readers.values_list("pk", flat=True))


def why_held(row: Withdrawal, barred: Collection[int]) -> Obstacle | None:
    """Whatever sends money out asks this first, with the row locked."""
    if row.hold:
        return Obstacle.HELD
    return Obstacle.BARRED if row.reader_id in barred else None


def _wrong_source(row: Withdrawal, step: str) -> Obstacle:
    if step in (RETRY, CANCEL_TRANSFER, FOUND_PAID, FOUND_UNPAID):
        return Obstacle.NOT_WITH_PROVIDER
    if row.state == State.SENDING:
        return Obstacle.WITH_PROVIDER
    if row.state == State.BATCHED:
        return Obstacle.BATCHED
    if step in (State.PAID, State.FAILED):
        return Obstacle.UNBATCHED
    return Obstacle.APPROVED if row.state == State.APPROVED else Obstacle.UNAPPROVED


def _why_unsettled(row: Withdrawal) -> Obstacle:
    transfer, now = row.transfer, timezone.now()
    if transfer.in_progress_at and now - transfer.in_progress_at < IN_PROGRESS:
        return Obstacle.IN_PROGRESS
    asked_at = transfer.asked_at if row.method in providers.turned_on() else now
    return Obstacle.UNKNOWN if asked_at and asked_at - transfer.last_sent_at >= QUIET else Obstacle.JUST_SENT


def _why_not_cancelled(row: Withdrawal) -> Obstacle | None:
    if row.transfer.cancel_asked_at:
        return Obstacle.CANCELLING
    return None if row.method == Method.WECHAT and row.transfer.in_progress_at else Obstacle.NOT_CANCELLABLE


def _why_not_returned(row: Withdrawal, by: User | None) -> Obstacle:
    if row.state != State.PAID:
        return Obstacle.NOT_PAID
    if by and by.pk == row.reader_id:
        return Obstacle.OWN
    if row.route == Route.PROVIDER and row.difference != Withdrawal.Difference.UNPAID_THERE:
        return Obstacle.PROVIDER_PAID
    return Obstacle.SENT


def lets_money_go(row: Withdrawal, step: str) -> bool:
    """A doubt cannot call back a file, so it does not stop the bank's result from being recorded."""
    return step in (State.APPROVED, State.BATCHED, State.SENDING) or (step == State.PAID and not row.route)


def _why_in_doubt(doubts: list[Doubt], by: User | None, shown: Collection[int]) -> Obstacle | None:
    if by and in_doubt.needs_another(doubts, by):
        return Obstacle.OWN_DOUBT
    return None if by and all(doubt.pk in shown for doubt in doubts) else Obstacle.IN_DOUBT


def _awaiting_statements(rows: Collection[Withdrawal]) -> set[int]:
    """The readers whom a provider may have paid in the time that a restore has forgotten."""
    unread = Restore.objects.filter(known_until=None, unread_statements__isnull=False)
    doubted = Doubt.objects.filter(
        Exists(unread.filter(restored_at__lte=OuterRef("raised_at"))),
        reader__in={row.reader_id for row in rows},
        kind=Doubt.Kind.RESTORED,
    )
    return set(doubted.values_list("reader", flat=True))


def _obstacle(
    row: Withdrawal, step: str, by: User | None, barred: Collection[int], has_doubts: bool
) -> Obstacle | None:
    if step == State.RETURNED:
        return _why_not_returned(row, by)
    if row.state not in Withdrawal.OPEN:
        return Obstacle.SETTLED
    # A doubt that arose after the approval asks for another.
    if row.state not in SOURCES[step] and not (has_doubts and step == State.APPROVED):
        return _wrong_source(row, step)
    if step == State.CANCELLED:
        return None
    if by and by.pk == row.reader_id:
        return Obstacle.OWN
    if step == RETRY:
        return None
    if step == CANCEL_TRANSFER:
        return _why_not_cancelled(row)
    if step == HOLD:
        return Obstacle.HELD if row.hold else None
    if step == RELEASE_HOLD:
        return None if row.hold else why_held(row, barred) or Obstacle.NOT_HELD
    if step in (State.APPROVED, State.BATCHED, State.SENDING):
        return why_held(row, barred)
    if step in (FOUND_PAID, FOUND_UNPAID):
        return _why_unsettled(row)
    if step != State.PAID:
        return Obstacle.SENT if row.route else None
    # A hold cannot call back a file, so what the bank has paid can always be recorded.
    if row.route:
        return Obstacle.NOT_SENT if row.route == Route.PERHAPS_FILE else None
    return why_held(row, barred) or Obstacle.NOT_SENT


def obstacle_to(row: Withdrawal, step: str, by: User | None = None) -> Obstacle | None:
    return next(obstacle for obstacle, rows in sort_out([row], step, by).items() if rows)


def sort_out(
    rows: list[Withdrawal],
    step: str,
    by: User | None,
    vouched: Collection[int] = (),
    shown: Collection[int] = (),
) -> Sorted:
    """The rows by what keeps each from the step. Those under None can take it.

    `shown` are the ids of the doubts that `by` was shown.
    """
    barred, waiting = barred_readers(rows), in_doubt.doubts_of(rows)
    uncompared = _awaiting_statements([row for row in rows if lets_money_go(row, step)])
    groups: Sorted = {None: []}
    for row in rows:
        obstacle = _obstacle(row, step, by, barred, row.pk in waiting)
        if obstacle in NEED_STATEMENT and row.pk in vouched:
            obstacle = None
        if obstacle in (None, *NEED_STATEMENT) and row.reader_id in uncompared and lets_money_go(row, step):
            obstacle = Obstacle.UNCOMPARED
        if obstacle in (None, *NEED_STATEMENT) and row.pk in waiting and lets_money_go(row, step):
            obstacle = _why_in_doubt(waiting[row.pk], by, shown) or obstacle
        groups.setdefault(obstacle, []).append(row)
    return groups
