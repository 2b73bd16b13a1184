"""Clears many accounts at once: freezes them, rejects their withdrawals, and reverses what is left."""

from collections.abc import Collection
from dataclasses import dataclass

from django.db import transaction
from django.db.models import QuerySet

from coupons.models import Code
from coupons.redeeming import IS_USED, reverse_win
from readingsite.accounts.models import Action, User
from readingsite.accounts.roles import set_frozen
from readingsite.core.db import chunks, one_snapshot, retry_deadlocks
from readingsite.core.money import price
from readingsite.core.outcomes import Refused
from readingsite.wallet.ledger import (
    STANDING_FEN,
    balance_fen,
    balances_fen,
    lock_wallet,
    reverse_share,
    total_fen,
)
from readingsite.wallet.models import Withdrawal
from readingsite.wallet.withdrawals import paying
from redpackets.models import Share

MOST_ACCOUNTS = 200


@dataclass(frozen=True)
class Clearing:
    """What clearing some accounts would do now."""

    withdrawals: int
    rejected_fen: int
    reversed_fen: int
    codes: int
    exported_fen: int
    paid_fen: int


def _unused_codes(ids: Collection[int]) -> QuerySet[Code]:
    return Code.objects.filter(~IS_USED, reader__in=ids, reversal=None)


def foresee(ids: Collection[int]) -> Clearing:
    theirs = Withdrawal.objects.filter(reader__in=ids)
    unsettled = theirs.filter(state__in=Withdrawal.OPEN)
    with one_snapshot():
        rejected_fen = total_fen(unsettled.filter(route=""))
        return Clearing(
            withdrawals=unsettled.filter(route="").count(),
            rejected_fen=rejected_fen,
            reversed_fen=balances_fen(ids) + rejected_fen,
            codes=_unused_codes(ids).count(),
            exported_fen=total_fen(unsettled.exclude(route="")),
            paid_fen=total_fen(theirs.filter(state=Withdrawal.State.PAID)),
        )


@retry_deadlocks
@transaction.atomic
def clear(reader: User, *, by: User, reason: str) -> int:
    """One account, whole or not at all. An exported withdrawal stays open. Returns the fen taken back."""
    lock_wallet(reader.pk)
    set_frozen(reader, True, by=by, reason=reason)
    unsettled = Withdrawal.objects.filter(reader=reader, state__in=Withdrawal.OPEN)
    for ids in chunks(unsettled.values_list("pk", flat=True), paying.MOST_ROWS):
        paying.settle(ids, Withdrawal.State.REJECTED, by=by, reason=reason, vouched=())
    before_fen = left_fen = balance_fen(reader.pk)
    # Newest first, since the reports take the oldest wins to be those that were paid.
    shares = Share.objects.filter(reader=reader).alias(fen=STANDING_FEN).filter(fen__gt=0)
    for share in shares.order_by("-won_at", "-pk"):
        if left_fen <= 0:
            break
        reverse_share(share, by=by, reason=reason, in_part=True)
        left_fen = balance_fen(reader.pk)
    for code in _unused_codes([reader.pk]):
        try:
            reverse_win(code, reason=reason, by=by)
        except Refused:  # Redeemed a moment ago.
            continue
    Action.log(by, Action.Kind.CLEAR_FARM, reader, f"{price(before_fen - left_fen)} {reason}")
    return before_fen - left_fen
