"""The one rule for a step that could take an account over, or end it: its owner must just have proved it.

A sign-in in the last ten minutes does that, as does the password, or a code sent to the account's number.
Pages ask through `for_its_owner`, and the API through `require`.
"""

import time
from datetime import timedelta

from allauth.account.adapter import get_adapter
from allauth.account.authentication import get_authentication_records
from allauth.account.decorators import reauthentication_required
from django.conf import settings
from django.contrib import auth
from django.contrib.auth.decorators import login_required
from django.core.exceptions import ValidationError
from django.http import HttpRequest
from django.utils import timezone
from django.utils.translation import gettext as _
from django.views.decorators.cache import never_cache
from rest_framework import serializers

from readingsite.accounts.api_tokens import bearer_key
from readingsite.accounts.models import User
from readingsite.accounts.sign_in import codes
from readingsite.accounts.sign_in.ways import View
from readingsite.core.api import StrictSerializer
from readingsite.core.outcomes import Outcome, Refused
from readingsite.core.slow_work import PASSWORDS

FRESH_FOR = timedelta(minutes=10)
APP = "ways_in"  # How allauth names this rule to the adapter.


def recent_proofs(request: HttpRequest) -> set[str]:
    """How this session has lately shown whose it is, in allauth's words: `password`, `code`, `mfa`..."""
    records = get_authentication_records(request, request.user)
    return {each["method"] for each in records if time.time() - each["at"] < FRESH_FOR.total_seconds()}


def has_password(user: User) -> bool:
    return bool(user.password) and user.has_usable_password()


def takes_a_code(user: User) -> bool:
    """A text message must not stand in for what staff have that is stronger."""
    if not settings.SMS_URL or not user.phone:
        return False
    return not user.has_any_power() or not (has_password(user) or user.authenticator_set.exists())  # type: ignore[attr-defined]


def for_its_owner(view: View) -> View:
    return never_cache(login_required(reauthentication_required(view, app=APP)))


class ProofSerializer(StrictSerializer):
    password = serializers.CharField(
        default="",
        allow_blank=True,
        max_length=1024,
        trim_whitespace=False,
        help_text="Proves the owner, if they signed in more than ten minutes ago.",
    )
    current_code = serializers.CharField(
        default="",
        allow_blank=True,
        max_length=20,
        help_text="In place of `password`: a code that was sent to the account's present number.",
    )


def require(request: HttpRequest, user: User, given: dict[str, str]) -> None:
    """`given` is what a ProofSerializer took. An account with no way to prove itself is let through."""
    ways = ["password"] * has_password(user) + ["current_code"] * takes_a_code(user)
    if not ways or _has_just_signed_in(request, user):
        return
    detail = None
    if given["current_code"] and user.phone and "current_code" in ways:
        try:
            return codes.use(user.phone, given["current_code"], by=f"reader {user.pk}")
        except Refused as refusal:
            detail = refusal.detail
    if given["password"]:
        if _is_password(request, user, given["password"]):
            return
        detail = _("That is not the account's password.")
    raise Refused(Outcome.SIGN_IN_AGAIN, detail, ways=ways)


def _has_just_signed_in(request: HttpRequest, user: User) -> bool:
    if key := bearer_key(request.META):
        return user.bearer_tokens.filter(key=key, issued_at__gt=timezone.now() - FRESH_FOR).exists()
    return auth.get_user(request) == user and bool(recent_proofs(request))


def _is_password(request: HttpRequest, user: User, password: str) -> bool:
    try:
        with PASSWORDS.turn():
            return get_adapter().authenticate(request, username=user.username, password=password) == user
    except ValidationError as error:  # Too many wrong passwords.
        raise Refused(Outcome.TOO_MANY, error.messages[0]) from None
