"""Django's cached sessions, stored so that a copy of the database signs nobody in.

A row's key is a hash of the cookie. Its data is encrypted, since it can hold a one-time link, or the secret
of an authenticator app that is being set up.
"""

import json
import secrets
import time
from functools import cache
from typing import Any

from django.conf import settings
from django.contrib.auth.models import AbstractUser
from django.contrib.sessions.backends import cached_db
from django.core.cache import BaseCache, caches
from django.utils import timezone

from readingsite.accounts.models import User
from readingsite.core.db import exact_key
from readingsite.core.encryption import decrypt, encrypt
from readingsite.core.plain_sql import fetch, moment, stored_time

LOAD = "SELECT session_data, expire_date FROM django_session WHERE session_key = '{}'"
JOIN = "LEFT JOIN django_session ON session_key = '{}' AND expire_date > '{}'"
PURPOSE = "sessions"


def row_key(cookie: str) -> str:
    return exact_key(cookie)[:40]  # All that Django's column takes.


def join(cookie: str) -> str:
    """Gives another statement `session_data`, which `opened` takes. It is NULL if the session has ended."""
    return JOIN.format(row_key(cookie), stored_time(timezone.now()))


def opened(stored: str | None) -> dict[str, Any]:
    return json.loads((stored and decrypt(stored, PURPOSE)) or "{}")


@cache
def _session_cache() -> BaseCache:
    """One for all threads. Finding the thread's own would cost a refused grab a twentieth of its time."""
    return caches[settings.SESSION_CACHE_ALIAS]


class SessionStore(cached_db.SessionStore):
    def __init__(self, session_key: str | None = None) -> None:
        self._cache, self._session_key, self.accessed, self.modified = (
            _session_cache(),
            session_key,
            False,
            False,
        )

    @property
    def cache_key(self) -> str:
        return self.cache_key_prefix + row_key(self._get_or_create_session_key())  # type: ignore[attr-defined]

    def encode(self, session_dict: dict[str, Any]) -> str:
        return encrypt(json.dumps(session_dict, separators=(",", ":")), PURPOSE)

    def decode(self, session_data: Any) -> dict[str, Any]:
        return opened(session_data)

    def load(self) -> dict[str, Any]:
        """In plain SQL: after a push, most of the crowd's sessions are not in the cache."""
        key = row_key(self.session_key or "")
        if (cached := self._cache.get(self.cache_key_prefix + key)) is not None:
            return cached
        for stored, expires_at in fetch(LOAD.format(key)):  # A hash, so it needs no quoting.
            if (life := moment(expires_at).timestamp() - time.time()) > 0:
                self._cache.set(self.cache_key_prefix + key, data := self.decode(stored), int(life))
                return data
        self._session_key = None
        return {}

    def create_model_instance(self, data: dict[str, Any]) -> Any:
        row = super().create_model_instance(data)
        row.session_key = row_key(row.session_key)
        return row

    def exists(self, session_key: str) -> bool:
        return super().exists(row_key(session_key))

    def delete(self, session_key: str | None = None) -> None:
        if cookie := session_key or self.session_key:
            self.delete_row(row_key(cookie))

    def delete_row(self, key: str) -> None:
        super().delete(key)


def sign_out_everywhere(user: User) -> None:
    """Ends sessions and bearer tokens as a new password does, by changing the hash that they must hold."""
    user.password_upgrade = f"{AbstractUser.get_session_auth_hash(user)}:{secrets.token_hex(32)}"
    User.objects.filter(pk=user.pk).update(password_upgrade=user.password_upgrade)
