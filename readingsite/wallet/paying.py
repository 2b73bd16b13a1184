"""Finance's steps: batch, export, settle. Each locks its rows in key order, then reads their state."""

from collections.abc import Collection
from dataclasses import dataclass

from django.db import transaction
from django.utils import timezone
from django.utils.translation import gettext as _

from readingsite.accounts.models import Action, User
from readingsite.core.money import price
from readingsite.core.outcomes import Outcome, Refused
from readingsite.core.sql import lock_in_order, retry_deadlocks
from readingsite.wallet.models import Batch, Withdrawal

State = Withdrawal.State
MOST_ROWS = 1000
# Money goes out only through a batch, so only a batched row can have been paid or have failed.
SOURCES = {
    State.BATCHED: [State.REQUESTED],
    State.PAID: [State.BATCHED],
    State.FAILED: [State.BATCHED],
    State.REJECTED: [State.REQUESTED, State.BATCHED],
}


@dataclass(frozen=True)
class Batched:
    batch: Batch | None
    rows: int
    frozen: int
    not_waiting: int


@dataclass(frozen=True)
class Settled:
    rows: int
    final: int
    unbatched: int


def _lock(ids: Collection[int]) -> list[Withdrawal]:
    if len(ids) > MOST_ROWS:
        raise Refused(Outcome.TOO_LARGE, _("Choose at most 1,000 withdrawals at a time."))
    return lock_in_order(Withdrawal, ids)


def _not_frozen(rows: list[Withdrawal]) -> list[Withdrawal]:
    readers = User.objects.filter(pk__in={row.reader_id for row in rows}, is_frozen=True)
    frozen = set(readers.values_list("pk", flat=True))
    return [row for row in rows if row.reader_id not in frozen]


def _summary(rows: list[Withdrawal]) -> str:
    return f"{price(sum(row.amount_fen for row in rows))} / {len(rows)}"


@retry_deadlocks
@transaction.atomic
def make_batch(ids: Collection[int], *, by: User | None) -> Batched:
    """Of these withdrawals, takes those that await review and whose reader is not frozen."""
    waiting = [row for row in _lock(ids) if row.state in SOURCES[State.BATCHED]]
    rows = _not_frozen(waiting)
    batch = None
    if rows:
        batch = Batch.objects.create(size=len(rows), total_fen=sum(row.amount_fen for row in rows))
        Withdrawal.objects.filter(pk__in=[row.pk for row in rows]).update(state=State.BATCHED, batch=batch)
        Action.log(by, Action.Kind.BATCH, batch, _summary(rows))
    return Batched(batch, len(rows), frozen=len(waiting) - len(rows), not_waiting=len(ids) - len(waiting))


@retry_deadlocks
@transaction.atomic
def export(batch: Batch, *, by: User | None) -> list[Withdrawal]:
    """The rows to pay now: never a settled one, nor one whose reader has been frozen since."""
    locked = _lock(list(batch.withdrawals.values_list("pk", flat=True)))
    rows = _not_frozen([row for row in locked if row.state == State.BATCHED])
    if not rows:
        raise Refused(Outcome.WRONG_STATE, _("Nothing in this batch is left to pay."))
    Batch.objects.filter(pk=batch.pk, exported_at=None).update(exported_at=timezone.now())
    Action.log(by, Action.Kind.EXPORT, batch, _summary(rows))
    # Read again for the readers: joined to the locking query, they would be locked too.
    return list(
        Withdrawal.objects.filter(pk__in=[row.pk for row in rows]).select_related("reader").order_by("pk")
    )


@retry_deadlocks
@transaction.atomic
def settle(ids: Collection[int], state: Withdrawal.State, *, by: User | None, reason: str = "") -> Settled:
    """Marks withdrawals paid, failed or rejected, for good. The last two are back in the wallet at once."""
    unsettled = [row for row in _lock(ids) if row.state in Withdrawal.OPEN]
    rows = [row for row in unsettled if row.state in SOURCES[state]]
    Withdrawal.objects.filter(pk__in=[row.pk for row in rows]).update(
        state=state, reason=reason, settled_at=timezone.now()
    )
    for row in rows:
        Action.log(by, Action.Kind(state.value), row, f"{price(row.amount_fen)} {reason}".strip())
    return Settled(len(rows), final=len(ids) - len(unsettled), unbatched=len(unsettled) - len(rows))
