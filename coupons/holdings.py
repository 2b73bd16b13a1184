"""What becomes of an account's unused codes when the account is deleted."""

from typing import Any

from django.db.models.signals import pre_delete
from django.dispatch import receiver
from django.utils.translation import gettext as _

from coupons.redeeming import CodeStatus, claimed_codes, reverse_win
from readingsite.accounts.models import BARRED, User
from readingsite.core.outcomes import Outcome


@receiver(pre_delete, sender=User)
def reverse_held_codes(instance: User, **kwargs: Any) -> None:
    """Otherwise deleting a frozen account would make its codes good again."""
    if not User.objects.filter(BARRED, pk=instance.pk).exists():
        return
    for code in claimed_codes().filter(reader=instance.pk):
        if CodeStatus(code).outcome is Outcome.FROZEN:
            reverse_win(code, reason=_("The account was deleted while it was frozen or inactive."), by=None)
