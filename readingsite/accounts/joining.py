"""Makes the account of a person who has proved who they are.

One who erased their account lately gets its id back, so the keys that allow one win each still hold.
"""

from collections.abc import Sequence
from typing import Any

from django.db import transaction
from django.http import HttpRequest

from readingsite.accounts import signals
from readingsite.accounts.adapter import note_origin
from readingsite.accounts.models import User
from readingsite.accounts.wechat_people import PROVIDER, UNION
from readingsite.core.sql import exact_key


def by_phone(phone: str) -> list[str]:
    return [f"phone:{phone}"]


def by_host(host_id: int, subject_key: str) -> list[str]:
    return [f"host:{host_id}:{subject_key}"]


def by_wechat(uid: str, unionid: str | None) -> list[str]:
    return [f"{PROVIDER}:{uid}", *([f"{UNION}:{exact_key(unionid)}"] if unionid else [])]


def erased_id(identities: Sequence[str]) -> int | None:
    answers: list[tuple[Any, Any]] = signals.find_erased.send(User, identities=identities)
    return next((pk for _receiver, pk in answers if pk), None)


@transaction.atomic
def join(request: HttpRequest, user: User, way: str, identities: Sequence[str]) -> User:
    """Saves `user`. If they have already come back by another identity, it returns that account instead."""
    if pk := erased_id(identities):
        if back := User.objects.filter(pk=pk).first():
            return back
        user.pk = pk
        signals.returning.send(User, user=user, identities=identities)
    user.set_unusable_password()
    note_origin(request, user)
    user.save(force_insert=True)
    signals.joined.send(User, request=request, user=user, way=way)
    return user
