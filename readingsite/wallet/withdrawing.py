from django.core.exceptions import ValidationError
from django.db import transaction
from django.utils.translation import gettext as _

from readingsite.accounts.models import Action, User
from readingsite.core.money import price
from readingsite.core.outcomes import Outcome, Refused
from readingsite.core.sql import exact_key, retry_deadlocks
from readingsite.wallet import payees
from readingsite.wallet.balance import balance_fen, lock_wallet
from readingsite.wallet.models import LEAST_FEN, Withdrawal

REQUEST_ID_LENGTH_LIMIT = 128


def validate_amount(amount_fen: int) -> None:
    if amount_fen < LEAST_FEN:
        raise ValidationError(_("The least that can be withdrawn is ¥1."))


@retry_deadlocks
@transaction.atomic
def withdraw(reader: User, *, amount_fen: int, payee: str, request_id: str) -> tuple[Withdrawal, bool]:
    """Returns the withdrawal, and whether it is new. `payee` has been through `clean_payee`."""
    current = lock_wallet(reader.pk)
    if current is None:
        raise Refused(Outcome.SIGN_IN)
    request_key, payee_key = exact_key(request_id), payees.key_of(payee)
    if earlier := Withdrawal.objects.filter(reader=reader, request_key=request_key).first():
        if (earlier.amount_fen, earlier.payee_key) != (amount_fen, payee_key):
            raise Refused(Outcome.REQUEST_MISMATCH)
        return earlier, False
    if current.is_frozen:
        raise Refused(Outcome.FROZEN)
    if amount_fen > balance_fen(reader.pk):
        raise Refused(Outcome.INSUFFICIENT_BALANCE)
    payees.bind(reader, payee)
    withdrawal = Withdrawal.objects.create(
        reader=reader, amount_fen=amount_fen, payee=payee, payee_key=payee_key, request_key=request_key
    )
    Action.log(reader, Action.Kind.WITHDRAW, withdrawal, f"{price(amount_fen)} → {payee}")
    return withdrawal, True
