"""Which accounts stand for a person. The answer is the column `User.is_verified`, so asking costs no join."""

from typing import Any

from django.conf import settings
from django.dispatch import Signal

from readingsite.accounts.models import User

# An app above this one answers True if it gives readers a way to verify.
offers_verification = Signal()


def mark_verified(user: User) -> None:
    """A phone can be replaced but not removed, and other connections are for good, so nothing undoes this."""
    user.is_verified = True
    User.objects.filter(pk=user.pk, is_verified=False).update(is_verified=True)


def note_wechat(instance: Any, created: bool, **kwargs: Any) -> None:
    if created:
        mark_verified(instance.user)


def readers_can_verify() -> bool:
    if settings.SMS_URL or settings.SOCIALACCOUNT_PROVIDERS:
        return True
    return any(answer for _receiver, answer in offers_verification.send(None))
