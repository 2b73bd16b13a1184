"""A wallet is never stored: it is won shares, less reversals, less withdrawals that were not given back."""

from django.db.models import QuerySet, Sum

from readingsite.accounts.models import User
from readingsite.wallet.models import Withdrawal
from redpackets.models import Share


def total_fen(rows: QuerySet) -> int:
    return int(rows.aggregate(fen=Sum("amount_fen", default=0))["fen"])


def balance_fen(reader_id: int) -> int:
    """Call it under `lock_wallet` to act on the figure, or in `one_snapshot` to show it."""
    kept = Share.objects.filter(reader_id=reader_id, reversal=None)
    taken = Withdrawal.objects.filter(reader_id=reader_id).exclude(state__in=Withdrawal.GIVEN_BACK)
    return total_fen(kept) - total_fen(taken)


def lock_wallet(reader_id: int) -> User | None:
    """Whatever lowers a wallet calls this first. Returns the account as it is now, unless it was deleted."""
    reader = User.objects.select_for_update().filter(pk=reader_id).first()
    if reader is None:
        # With no account row left, its first share stands in.
        first = Share.objects.filter(reader_id=reader_id).order_by("pk").values_list("pk", flat=True)[:1]
        Share.objects.select_for_update().filter(pk__in=list(first)).first()
    return reader
