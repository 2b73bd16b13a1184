"""Django's cached sessions, for the crowd's paths. After a push, most sessions are not in the cache."""

from types import SimpleNamespace
from typing import Any

from django.contrib.sessions.backends import cached_db
from django.utils import timezone

from readingsite.core.plain_sql import fetch, moment, stored_time

LOAD = "SELECT session_data, expire_date FROM django_session WHERE session_key = %s AND expire_date > %s"


class SessionStore(cached_db.SessionStore):
    def _get_session_from_db(self) -> Any:
        now = stored_time(timezone.now())
        for data, expires_at in fetch(LOAD, [self.session_key, now]):
            return SimpleNamespace(session_data=data, expire_date=moment(expires_at))
        self._session_key = None
        return None
