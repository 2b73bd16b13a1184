"""Finance's steps. Each locks its rows in key order, then asks `states` which of them can take it."""

from collections import Counter
from collections.abc import Collection
from dataclasses import dataclass
from typing import Any

from django.db import transaction
from django.db.models import QuerySet
from django.utils import timezone
from django.utils.translation import gettext as _

from readingsite.accounts.doubts import raise_doubt
from readingsite.accounts.erasures import Erasure
from readingsite.accounts.history import actor_in_words
from readingsite.accounts.models import Action, Doubt, User
from readingsite.core.db import lock_in_order, retry_deadlocks
from readingsite.core.models import Restore
from readingsite.core.money import price
from readingsite.core.outcomes import Outcome, Refused
from readingsite.wallet.fraud import in_doubt
from readingsite.wallet.ledger import lock_wallet
from readingsite.wallet.models import Batch, GivenUp, PayoutPause, Transfer, Withdrawal, in_a_day
from readingsite.wallet.withdrawals import states
from readingsite.wallet.withdrawals.states import Obstacle

State, Route, Hold = Withdrawal.State, Withdrawal.Route, Withdrawal.Hold
MOST_ROWS = 1000


@dataclass(frozen=True)
class Batched:
    batch: Batch | None
    rows: int
    left_out: Counter[Obstacle]


@dataclass(frozen=True)
class Settled:
    rows: int
    left_out: Counter[Obstacle]


def _lock(ids: Collection[int]) -> list[Withdrawal]:
    Restore.refuse_until_resumed()
    if len(ids) > MOST_ROWS:
        raise Refused(Outcome.TOO_LARGE, _("Choose at most 1,000 withdrawals at a time."))
    return lock_in_order(Withdrawal, ids)


def _ready(
    ids: Collection[int],
    step: str,
    by: User | None,
    vouched: Collection[int] = (),
    shown: Collection[int] = (),
) -> tuple[list[Withdrawal], Counter[Obstacle]]:
    groups = states.sort_out(_lock(ids), step, by, vouched, shown)
    in_doubt.record_shown([row for row in groups[None] if states.lets_money_go(row, step)], shown, by)
    return groups[None], Counter({obstacle: len(rows) for obstacle, rows in groups.items() if obstacle})


def _stored(rows: list[Withdrawal]) -> QuerySet[Withdrawal]:
    return Withdrawal.objects.filter(pk__in=[row.pk for row in rows])


def _sent(route: Withdrawal.Route, by: User | None) -> dict[str, Any]:
    return {"route": route, "sent_at": timezone.now(), "sent_by": by.username if by else ""}


def _summary(rows: list[Withdrawal]) -> str:
    return f"{price(sum(row.amount_fen for row in rows))} / {len(rows)}"


def close(rows: list[Withdrawal], state: Withdrawal.State, *, by: User | None, reason: str = "") -> None:
    """Writes a result. Every result comes through here, with its rows locked and allowed."""
    if state in Withdrawal.GIVEN_BACK:
        _stored(rows).exclude(route="").update(stated_unpaid=True)
    if state == State.RETURNED:
        _stored(rows).filter(difference=Withdrawal.Difference.UNPAID_THERE).update(difference="")
    moment = "returned_at" if state == State.RETURNED else "settled_at"
    _stored(rows).update(
        state=state, reason=reason, hold="", compare_at=in_a_day(), **{moment: timezone.now()}
    )
    if state == State.RETURNED:
        _give_up_for_erased(rows)
    in_doubt.end_with(rows)
    if sent := [row.pk for row in rows if row.route == Route.PROVIDER]:
        Transfer.objects.filter(pk__in=sent).update(
            due_at=None, busy_until=None, package_info="", request=None
        )
    for row in rows:
        Action.log(by, Action.Kind(state.value), row, f"{price(row.amount_fen)} {reason}".strip())


def _give_up_for_erased(rows: list[Withdrawal]) -> None:
    """Nobody can open an erased reader's wallet, so what comes back to it goes the way of the rest."""
    for reader_id in sorted({row.reader_id for row in rows if row.reader_id}):
        # The lock puts an erasure wholly before this, or after it.
        if lock_wallet(reader_id) is None and Erasure.objects.filter(pk=reader_id).exists():
            fen = sum(row.amount_fen for row in rows if row.reader_id == reader_id)
            given_up = GivenUp.objects.create(reader_id=reader_id, amount_fen=fen)
            Action.log(None, Action.Kind.GIVE_UP, given_up, price(fen))


@retry_deadlocks
@transaction.atomic
def approve(
    ids: Collection[int], *, by: User | None, by_rules: bool = False, shown: Collection[int] = ()
) -> Counter[Obstacle]:
    """Lets the provider pay them, or finance batch them, and ends cancelling. Returns what it left out.

    `shown`, here and below, are the ids of the doubts that `by` was shown.
    """
    rows, left_out = _ready(ids, State.APPROVED, by, shown=shown)
    new = _stored(rows).filter(state=State.REQUESTED)
    new.update(state=State.APPROVED, approved_at=timezone.now(), approved_by_rules=by_rules)
    for row in rows:
        Action.log(by, Action.Kind.APPROVED, row, price(row.amount_fen))
    return left_out


@retry_deadlocks
@transaction.atomic
def set_paused(paused: bool, *, by: User | None) -> None:
    """Stops, or lets go on, every transfer and export. What has left already is still followed to its end."""
    if paused:
        changed = PayoutPause.objects.get_or_create(pk=1)[1]
    else:
        Restore.refuse_until_resumed()
        changed = bool(PayoutPause.objects.all().delete()[0])
    if changed:
        kind = Action.Kind.PAUSE_PAYOUTS if paused else Action.Kind.RESUME_PAYOUTS
        Action.log(by, kind, PayoutPause(pk=1))


@retry_deadlocks
@transaction.atomic
def make_batch(ids: Collection[int], *, by: User | None, shown: Collection[int] = ()) -> Batched:
    """Of these withdrawals, takes those that have gone nowhere yet, are not held, and are not `by`'s own."""
    rows, left_out = _ready(ids, State.BATCHED, by, shown=shown)
    batch = None
    if rows:
        batch = Batch.objects.create(size=len(rows), total_fen=sum(row.amount_fen for row in rows))
        _stored(rows).update(state=State.BATCHED, batch=batch)
        Action.log(by, Action.Kind.BATCH, batch, _summary(rows))
    return Batched(batch, len(rows), left_out)


def exports(batch: Batch) -> QuerySet[Action]:
    """The files made of this batch, newest first."""
    logged = Action.objects.filter(kind=Action.Kind.EXPORT, target_key=f"wallet.batch:{batch.pk}")
    return logged.order_by("-pk")


@retry_deadlocks
@transaction.atomic
def export(batch: Batch, *, by: User | None, known: int, only_new: bool = False) -> list[Withdrawal]:
    """The rows to pay now: none that is settled, held or in doubt. Each records its first file.

    `known` is the id of the newest of `exports` that the person has acknowledged, or 0. A newer file
    of someone else's stops this one. `only_new` leaves out the rows that were in any file.
    """
    if PayoutPause.objects.exists():
        raise Refused(Outcome.PAUSED, _("Payouts are paused, so nothing can be exported."))
    locked = _lock(list(batch.withdrawals.values_list("pk", flat=True)))
    barred = states.barred_readers(locked)
    rows = [row for row in locked if row.state == State.BATCHED and not states.why_held(row, barred)]
    rows = [row for row in rows if not (only_new and row.route)]
    waiting = in_doubt.doubts_of(rows)
    rows = [row for row in rows if row.pk not in waiting]
    if waiting and not rows:
        raise Refused(Outcome.IN_DOUBT, _("What is left of this batch is in doubt. Approve it again first."))
    if not rows:
        raise Refused(Outcome.WRONG_STATE, _("Nothing in this batch is left to pay."))
    if by and any(row.reader_id == by.pk for row in rows):
        raise Refused(Outcome.FORBIDDEN, _("This batch pays you, so someone else must export it."))
    if any(row.route for row in rows):
        _refuse_if_exported_since(batch, known, by)
    _stored(rows).filter(route__in=["", Route.PERHAPS_FILE]).update(**_sent(Route.FILE, by))
    Batch.objects.filter(pk=batch.pk, exported_at=None).update(exported_at=timezone.now())
    Action.log(by, Action.Kind.EXPORT, batch, _summary(rows))
    # Read again for the readers: joined to the locking query, they would be locked too.
    return list(_stored(rows).select_related("reader").order_by("pk"))


def _refuse_if_exported_since(batch: Batch, known: int, by: User | None) -> None:
    if other := exports(batch).filter(pk__gt=known).exclude(actor=by).first():
        detail = _("%(who)s exported this batch at %(when)s. Confirm below if you need another file.")
        when = f"{timezone.localtime(other.done_at):%Y-%m-%d %H:%M:%S}"
        raise Refused(Outcome.WRONG_STATE, detail % {"who": actor_in_words(other), "when": when})


@retry_deadlocks
@transaction.atomic
def settle(
    ids: Collection[int],
    state: Withdrawal.State,
    *,
    by: User | None,
    reason: str = "",
    vouched: Collection[int],
    shown: Collection[int] = (),
) -> Settled:
    """Marks withdrawals paid, failed, rejected or returned. All but the first are back in the wallet.

    `vouched` are the rows for which `by` states what the bank did: paid though in no file, or not paid
    though exported.
    """
    rows, left_out = _ready(ids, state, by, vouched, shown)
    if state == State.PAID:
        _stored(rows).filter(route="").update(**_sent(Route.BY_HAND, by))
    close(rows, state, by=by, reason=reason)
    if state == State.RETURNED:
        _doubt_forgotten_returns(rows)
    return Settled(len(rows), left_out)


def _doubt_forgotten_returns(rows: list[Withdrawal]) -> None:
    """An older bill may have come back, and been paid anew, in the time that a restore has forgotten."""
    if restore := Restore.objects.filter(known_until=None).order_by("restored_at").last():
        assert restore.restored_at
        detail = _("backup of %(time)s") % {"time": restore}
        for row in rows:
            if row.reader_id and row.requested_at <= restore.restored_at:
                raise_doubt(row.reader_id, Doubt.Kind.RESTORED, about=row.bill_number, detail=detail)


@retry_deadlocks
@transaction.atomic
def settle_transfers(
    ids: Collection[int], *, paid: bool, by: User | None, reason: str, vouched: Collection[int]
) -> Counter[Obstacle]:
    """Ends transfers on `by`'s statement of what the provider's records show. Returns what it left out."""
    rows, left_out = _ready(ids, states.FOUND_PAID if paid else states.FOUND_UNPAID, by, vouched)
    close(rows, State.PAID if paid else State.FAILED, by=by, reason=reason)
    return left_out


@retry_deadlocks
@transaction.atomic
def retry_transfers(ids: Collection[int], *, by: User | None) -> Counter[Obstacle]:
    """Has `work` ask about them now, and not wait to send a refused one again. Returns what it left out."""
    rows, left_out = _ready(ids, states.RETRY, by)
    transfers = Transfer.objects.filter(pk__in=[row.pk for row in rows])
    transfers.filter(status=Transfer.Status.REFUSED).update(status=Transfer.Status.UNKNOWN)
    transfers.update(due_at=timezone.now())
    return left_out


@retry_deadlocks
@transaction.atomic
def cancel_transfers(ids: Collection[int], *, by: User | None, reason: str) -> Counter[Obstacle]:
    """Has `work` ask WeChat Pay to close them. Only its answer gives money back. Returns what it left out."""
    rows, left_out = _ready(ids, states.CANCEL_TRANSFER, by)
    now = timezone.now()
    Transfer.objects.filter(pk__in=[row.pk for row in rows]).update(cancel_asked_at=now, due_at=now)
    for row in rows:
        Action.log(by, Action.Kind.CANCEL_TRANSFER, row, reason)
    return left_out


@retry_deadlocks
@transaction.atomic
def set_held(ids: Collection[int], held: bool, *, by: User | None, reason: str = "") -> Counter[Obstacle]:
    """Puts withdrawals on hold, or releases them. Returns what it left out."""
    step = states.HOLD if held else states.RELEASE_HOLD
    rows, left_out = _ready(ids, step, by)
    _stored(rows).update(hold=Hold.BY_STAFF if held else "")
    for row in rows:
        Action.log(by, Action.Kind(step), row, reason)
    return left_out


def hold_open(withdrawals: QuerySet[Withdrawal], hold: Withdrawal.Hold, *, by: User | None) -> None:
    """For a deed that makes these unsafe to pay. The caller holds their wallet's lock."""
    ids = withdrawals.filter(state__in=Withdrawal.OPEN).values_list("pk", flat=True)
    rows = [row for row in lock_in_order(Withdrawal, ids) if row.state in Withdrawal.OPEN]
    _stored(rows).update(hold=hold)
    for row in rows:
        Action.log(by, Action.Kind.HOLD, row, str(hold.label))


def keep_held(instance: User, **signal: object) -> None:
    """Before deleting an account. A freeze goes with its row, so the withdrawals take it over."""
    reader = lock_wallet(instance.pk)
    if reader and (reader.is_frozen or not reader.is_active):
        hold_open(Withdrawal.objects.filter(reader=reader), Hold.ACCOUNT_DELETED, by=None)
