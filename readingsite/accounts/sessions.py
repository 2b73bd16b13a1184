"""Django's cached sessions, for the crowd's paths. After a push, most sessions are not in the cache."""

from types import SimpleNamespace
from typing import Any

from django.contrib.sessions.backends import cached_db
from django.utils import timezone

from readingsite.core.plain_sql import fetch, moment

LOAD = "SELECT session_data, expire_date FROM django_session WHERE session_key = %s"


class SessionStore(cached_db.SessionStore):
    def _get_session_from_db(self) -> Any:
        for data, expires_at in fetch(LOAD, [self.session_key]):
            if (expire_date := moment(expires_at)) > timezone.now():
                return SimpleNamespace(session_data=data, expire_date=expire_date)
        self._session_key = None
        return None
