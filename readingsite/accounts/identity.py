"""DRF authentication that costs no SQL. A view must call `verify` before it gives the caller anything."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from django.contrib.auth import SESSION_KEY
from django.core.cache import caches
from drf_spectacular.authentication import SessionScheme, TokenScheme
from rest_framework.authentication import SessionAuthentication, TokenAuthentication

from readingsite.accounts.models import User
from readingsite.core.outcomes import Outcome, Refused
from readingsite.core.sql import exact_key


@dataclass
class Caller:
    pk: int
    load: Callable[[], Any]
    is_authenticated = True

    def verify(self) -> User:
        """The account, unless it has since been deleted, disabled or signed out by a new password."""
        user = self.load()
        if user.pk != self.pk:
            raise Refused(Outcome.SIGN_IN)
        return user


class CachedSessionAuthentication(SessionAuthentication):
    def authenticate(self, request: Any) -> Any:
        reader_id = request.session.get(SESSION_KEY)
        if reader_id is None:
            return None
        self.enforce_csrf(request)
        lazy_user = request._request.user  # DRF is about to replace it with the Caller.
        return Caller(int(reader_id), lambda: lazy_user), None


class CachedTokenAuthentication(TokenAuthentication):
    def authenticate_credentials(self, key: str) -> Any:
        check = super().authenticate_credentials
        cache_key = f"token:{exact_key(key)}"
        if reader_id := caches["sessions"].get(cache_key):
            return Caller(reader_id, lambda: check(key)[0]), None
        user = check(key)[0]
        caches["sessions"].set(cache_key, user.pk)
        return Caller(user.pk, lambda: user), None


class CachedSessionScheme(SessionScheme):
    target_class = CachedSessionAuthentication
    name = "readerCookie"


class CachedTokenScheme(TokenScheme):
    target_class = CachedTokenAuthentication
    name = "readerToken"
    priority = 0
