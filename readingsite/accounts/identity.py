"""Who is calling, from a cache and without SQL. A view must call `verify` before it gives them anything."""

from collections.abc import Callable
from typing import Any, NamedTuple

from django.contrib import auth
from django.core.cache import caches
from django.utils.crypto import constant_time_compare
from rest_framework.authentication import SessionAuthentication, TokenAuthentication

from readingsite.accounts.models import User
from readingsite.core.outcomes import Outcome, Refused
from readingsite.core.plain_sql import fetch, partial_row
from readingsite.core.sql import exact_key

COLUMNS = ("id", "password", "password_upgrade", "is_active", "is_frozen", "signup_channel")
ACCOUNT = f"SELECT {', '.join(COLUMNS)} FROM accounts_user WHERE id = %s"


class Caller(NamedTuple):
    pk: int
    # Gives the account, unless it has since been deleted, disabled or signed out.
    verify: Callable[[], User]


class CachedTokens(TokenAuthentication):
    def authenticate_credentials(self, key: str) -> Any:
        check = super().authenticate_credentials
        cache_key = f"token:{exact_key(key)}"
        if reader_id := caches["sessions"].get(cache_key):
            return Caller(reader_id, lambda: check(key)[0])
        user = check(key)[0]
        caches["sessions"].set(cache_key, user.pk)
        return Caller(user.pk, lambda: user)


def _is_signed_in(session: Any, user: User) -> bool:
    signed_with = session.get(auth.HASH_SESSION_KEY, "")
    return user.is_active and constant_time_compare(signed_with, user.get_session_auth_hash())


def _plainly_valid(session: Any) -> User | None:
    """auth.get_user's usual case, without the third of a win that it spends building its query."""
    for row in fetch(ACCOUNT, [int(session[auth.SESSION_KEY])]):
        user = partial_row(User, **dict(zip(COLUMNS, row, strict=True)))
        if _is_signed_in(session, user):
            return user
    return None


def _by_token(request: Any) -> Any:
    return "HTTP_AUTHORIZATION" in request.META and CachedTokens().authenticate(request)


def identify(request: Any) -> Caller:
    if by_token := _by_token(request):
        return by_token
    reader_id = request.session.get(auth.SESSION_KEY)
    if reader_id is None:
        raise Refused(Outcome.SIGN_IN)

    def verify() -> User:
        # Only now: a refusal changes nothing, so a forged request gains nothing from one.
        SessionAuthentication().enforce_csrf(request)
        user = _plainly_valid(request.session) or auth.get_user(request)
        if not isinstance(user, User):
            raise Refused(Outcome.SIGN_IN)
        return user

    return Caller(int(reader_id), verify)


def claimed_reader(request: Any) -> int | None:
    """For a view that visitors may call too. It reads the account itself, and gives it to `confirms`."""
    if caller := _by_token(request):
        request.token_reader_id = caller.verify().pk
        return request.token_reader_id
    reader_id = request.session.get(auth.SESSION_KEY)
    return reader_id and int(reader_id)


def confirms(request: Any, account: User | None) -> bool:
    """Whether the caller is a visitor, or still holds the account that `claimed_reader` named."""
    if hasattr(request, "token_reader_id"):
        return True
    if account is None:
        return auth.SESSION_KEY not in request.session
    return _is_signed_in(request.session, account)
