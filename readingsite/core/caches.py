"""Cache backends that outlive a Redis outage, so that signing in does too."""

from contextlib import suppress
from typing import Any

from django.core.cache.backends.base import DEFAULT_TIMEOUT, BaseCache
from django.core.cache.backends.dummy import DummyCache
from django.core.cache.backends.locmem import LocMemCache
from django_redis.cache import RedisCache

from readingsite.core.redis import RedisDown, Script, execute, guarded

_count = Script(__file__, "count")
_execute = guarded(execute)


class TolerantCache(BaseCache):
    stand_in: BaseCache

    def __init__(self, location: str, params: dict[str, Any]) -> None:
        super().__init__(params)
        self.redis = RedisCache(location, params)

    def _call(self, method: str, key: str, *args: Any, version: int | None) -> Any:
        # A full or read-only Redis still answers reads, but knows nothing of what it refused to store.
        if not self.stand_in.has_key(key, version):
            with suppress(RedisDown):
                return guarded(getattr(self.redis, method))(key, *args, version)
        return getattr(self.stand_in, method)(key, *args, version)

    def get(self, key: str, default: Any = None, version: int | None = None) -> Any:
        return self._call("get", key, default, version=version)

    def set(self, key: str, value: Any, timeout: Any = DEFAULT_TIMEOUT, version: int | None = None) -> None:
        try:
            guarded(self.redis.set)(key, value, timeout, version)
        except RedisDown:
            self.delete(key, version)  # A full Redis would go on giving the old value.
            self.stand_in.set(key, value, timeout, version)
        else:
            self.stand_in.delete(key, version)

    def add(self, key: str, value: Any, timeout: Any = DEFAULT_TIMEOUT, version: int | None = None) -> bool:
        return bool(self._call("add", key, value, timeout, version=version))

    def incr(self, key: str, delta: int = 1, version: int | None = None) -> int:
        return self._call("incr", key, delta, version=version)

    def delete(self, key: str, version: int | None = None) -> bool:
        was_here = self.stand_in.delete(key, version)
        return bool(self._call("delete", key, version=version)) or was_here


class LimitCache(TolerantCache):
    """Rate limits. In an outage each process counts for itself, so a limit loosens but stays."""

    stand_in = LocMemCache("limits", {"OPTIONS": {"MAX_ENTRIES": 50_000}})

    @classmethod
    def count(cls, key: str, seconds: int) -> int:
        """Adds one, in one round trip. Every arrival comes through here."""
        try:
            return _count([cls.stand_in.make_key(key)], [seconds])
        except RedisDown:
            cls.stand_in.add(key, 0, seconds)
            return cls.stand_in.incr(key)


class SessionCache(TolerantCache):
    """A copy of what SQL says about who is signed in. In an outage, SQL answers."""

    stand_in = DummyCache("sessions", {})
    # Bounds how long a sign-out that Redis missed, or an old snapshot undid, goes unheeded.
    MAX_SECONDS = 300

    def get(self, key: str, default: Any = None, version: int | None = None) -> Any:
        """Every grab comes through here, so it takes the short way to Redis."""
        try:
            stored = _execute("GET", self.make_key(key, version))
        except RedisDown:
            return default
        return default if stored is None else self.redis.client.decode(stored)

    def set(self, key: str, value: Any, timeout: Any = DEFAULT_TIMEOUT, version: int | None = None) -> None:
        seconds = timeout if isinstance(timeout, int) else self.MAX_SECONDS
        if seconds <= 0:
            self.delete(key, version)
            return
        try:
            stored = self.redis.client.encode(value)
            _execute("SET", self.make_key(key, version), stored, "EX", min(seconds, self.MAX_SECONDS))
        except RedisDown:
            self.delete(key, version)  # A full Redis would go on giving the old value.
