from django.db import transaction
from django.utils.translation import gettext as _

from readingsite.accounts.models import Action, User, name_of
from readingsite.core.money import price
from readingsite.core.outcomes import Outcome, Refused
from readingsite.core.sql import retry_deadlocks
from readingsite.pool.models import Reversal, Unit
from readingsite.wallet.balance import balance_fen, lock_wallet


@retry_deadlocks
@transaction.atomic
def reverse_share(share: Unit, *, by: User | None, reason: str) -> Reversal:
    """Takes a won share out of its holder's wallet, if the wallet still covers it."""
    if share.reader_id is None or share.amount_fen is None:
        raise Refused(Outcome.WRONG_STATE, _("Only a share that was won can be reversed."))
    reader = lock_wallet(share.reader_id)
    if Reversal.objects.filter(unit_id=share.pk).exists():
        raise Refused(Outcome.REVERSED)
    if (held_fen := balance_fen(share.reader_id)) < share.amount_fen:
        detail = _(
            "The wallet holds %(balance)s, which does not cover this win of %(amount)s. "
            "If a withdrawal is still unpaid, reject it first."
        )
        figures = {"balance": price(held_fen), "amount": price(share.amount_fen)}
        raise Refused(Outcome.INSUFFICIENT_BALANCE, detail % figures)
    detail = f"{price(share.amount_fen)}, {name_of(reader, share.reader_id)}: {reason}"
    Action.log(by, Action.Kind.REVERSE, share, detail)
    return Reversal.objects.create(unit_id=share.pk, reason=reason)
