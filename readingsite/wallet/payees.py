"""One payee for one account, both ways."""

import re
import unicodedata

from django.core.exceptions import ValidationError
from django.db import IntegrityError, transaction
from django.utils.translation import gettext as _

from readingsite.accounts.models import Action, User, name_of
from readingsite.core.outcomes import Outcome, Refused
from readingsite.core.sql import exact_key, retry_deadlocks
from readingsite.wallet.balance import lock_wallet
from readingsite.wallet.models import PAYEE_LENGTH_LIMIT, Payee, Withdrawal

MOBILE_NUMBER = re.compile(r"(?:(?:\+|00)?86)?(1[0-9]{10})")


def clean_payee(typed: str) -> str:
    """The payee as finance will see it. Case stays, since it matters in a WeChat openid."""
    name = " ".join(unicodedata.normalize("NFKC", typed).split())
    if any(unicodedata.category(character).startswith("C") for character in name):
        raise ValidationError(_("The payee holds an invisible character. Type it again by hand."))
    if not any(character.isalnum() for character in name) or len(name) > PAYEE_LENGTH_LIMIT:
        raise ValidationError(_("Give the account to be paid, in at most 128 characters."))
    return name


def key_of(name: str) -> str:
    """The same for every way of writing one cleaned payee."""
    plain = name.casefold().replace(" ", "")
    number = re.sub(r"[-.()]", "", plain)
    if mobile := MOBILE_NUMBER.fullmatch(number):
        return exact_key(mobile[1])
    return exact_key(number if number.isdecimal() else plain)


def is_fixed(payee: Payee) -> bool:
    to_it = Withdrawal.objects.filter(reader_id=payee.reader_id, payee_key=payee.key)
    return to_it.exclude(state__in=Withdrawal.GIVEN_BACK).exists()


def bind(reader: User, name: str) -> None:
    """The caller holds the wallet's lock, and rolls back on a refusal."""
    key = key_of(name)
    if current := Payee.objects.filter(reader=reader).first():
        if current.key == key:
            if current.name != name:
                Payee.objects.filter(pk=current.pk).update(name=name)
            return
        if is_fixed(current):
            raise Refused(Outcome.PAYEE_FIXED)
        current.delete()
    try:
        Payee.objects.create(reader=reader, name=name, key=key)
    except IntegrityError as error:
        raise Refused(Outcome.PAYEE_TAKEN) from error


@retry_deadlocks
@transaction.atomic
def release(payee: Payee, *, by: User, reason: str) -> None:
    """Frees the account to name another payee, and the payee to be named by another account."""
    assert payee.reader_id
    reader = lock_wallet(payee.reader_id)
    if not Payee.objects.filter(pk=payee.pk).delete()[0]:
        raise Refused(Outcome.WRONG_STATE, _("This payee has already been released."))
    Action.log(by, Action.Kind.RELEASE_PAYEE, payee, f"{name_of(reader, payee.reader_id)}: {reason}")
