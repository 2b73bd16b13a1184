"""The way to Redis for every store.py: the client, the outage guard and the script loader."""

import hashlib
import os
import re
import time
from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import cache, wraps
from pathlib import Path
from typing import Any, ParamSpec, TypeVar

import hiredis
from django.conf import settings
from django_redis import get_redis_connection
from django_redis.exceptions import ConnectionInterrupted
from redis import RedisCluster, exceptions

from readingsite.core.logs import log_outage
from readingsite.core.outcomes import Outcome, Refused

P = ParamSpec("P")
R = TypeVar("R")

REST_SECONDS = 2.0
# No Redis stops and starts again in less, so a connection that answered since then needs no test.
JUST_USED_SECONDS = 0.02
FAILURES = (exceptions.RedisError, exceptions.RedisClusterException, ConnectionInterrupted)
# The states of the server that can stop a sound script. Before Redis 7 they come inside a script's error.
SERVER_STATES = re.compile(r"\b(OOM|READONLY|MISCONF|NOREPLICAS|MASTERDOWN|CLUSTERDOWN)\b")

_just_used: list[tuple[Any, float]] = []
os.register_at_fork(after_in_child=_just_used.clear)


class RedisDown(Refused):
    def __init__(self, cause: object) -> None:
        super().__init__(Outcome.UNAVAILABLE)
        self.cause = cause


class Breaker:
    """After a timeout, calls fail at once for a while: a hung Redis must not hold every web thread."""

    closed_until = 0.0

    @classmethod
    def trip(cls) -> None:
        cls.closed_until = time.monotonic() + REST_SECONDS


def _held_the_thread(error: Exception, seconds: float) -> bool:
    """Hung sentinels or cluster nodes give other errors than a timeout, and CLUSTERDOWN sleeps first."""
    slow = (exceptions.TimeoutError, exceptions.ClusterDownError, exceptions.SlotNotCoveredError)
    return seconds >= settings.REDIS_TIMEOUT or isinstance(error, slow) or isinstance(error.__cause__, slow)


def _is_bug(error: BaseException) -> bool:
    text = str(error)
    return (
        type(error) is exceptions.ResponseError and "user_script" in text and not SERVER_STATES.search(text)
    )


def _leave_if_demoted(error: BaseException) -> None:
    """After a failover the address leads to the new primary, but open connections stay with the old one."""
    is_replica = isinstance(error, exceptions.ReadOnlyError) or "READONLY" in str(error)
    if is_replica and not isinstance(client(), RedisCluster):
        _return_borrowed()
        client().connection_pool.disconnect(inuse_connections=False)


def guarded(function: Callable[P, R]) -> Callable[P, R]:
    """Turns any failure of Redis into RedisDown. An error in a script is a bug, and passes through."""

    @wraps(function)
    def call(*args: P.args, **kwargs: P.kwargs) -> R:
        probing = bool(Breaker.closed_until)
        if probing:
            if time.monotonic() < Breaker.closed_until:
                raise RedisDown("it timed out a moment ago")
            Breaker.trip()  # This call finds out; the other threads keep away meanwhile.
        started, timed_out = time.monotonic(), False
        try:
            return function(*args, **kwargs)
        except FAILURES as error:
            if _is_bug(error):
                raise
            _leave_if_demoted(error)
            timed_out = _held_the_thread(error, time.monotonic() - started)
            log_outage("Redis", error)
            raise RedisDown(error) from error
        finally:
            if timed_out:
                Breaker.trip()
            elif probing:
                Breaker.closed_until = 0.0

    return call


@cache
def client() -> Any:
    """Call it only under `guarded`, and never nest two guarded functions."""
    return get_redis_connection("scripts")


def _borrow(pool: Any) -> Any:
    """The pool tests each connection that it lends, which costs a crowd more than its commands do."""
    with suppress(IndexError):
        connection, used_at = _just_used.pop()
        if time.monotonic() - used_at < JUST_USED_SECONDS:
            return connection
        pool.release(connection)
    return pool.get_connection()


def _return_borrowed() -> None:
    with suppress(IndexError):
        while True:
            connection, _ = _just_used.pop()
            connection.disconnect()
            client().connection_pool.release(connection)


def execute(*command: Any) -> Any:
    """One command and its raw reply. Packing it in C and skipping the client's layers halves its cost."""
    redis = client()
    if type(redis) is RedisCluster:  # It is a protocol, which isinstance takes long over.
        return redis.execute_command(*command)
    packed = hiredis.pack_command(command)
    connection = _borrow(redis.connection_pool)
    try:
        connection.send_packed_command([packed])
        return connection.read_response()
    except exceptions.ResponseError:
        raise
    except BaseException:
        connection.disconnect()  # Or the next caller might read this command's reply.
        raise
    finally:
        _just_used.append((connection, time.monotonic()))


class Script:
    """A Lua file in the `lua/` folder beside a module. It needs no connection until it is called."""

    def __init__(self, module_file: str, name: str) -> None:
        self.source = (Path(module_file).parent / "lua" / f"{name}.lua").read_bytes()
        self.sha = hashlib.sha1(self.source, usedforsecurity=False).hexdigest()

    @guarded
    def __call__(self, keys: Sequence[str], args: Sequence[Any] = ()) -> Any:
        try:
            return execute("EVALSHA", self.sha, len(keys), *keys, *args)
        except exceptions.NoScriptError:
            # EVAL caches it on just the node that needs it; SCRIPT LOAD would need every node up.
            return client().eval(self.source, len(keys), *keys, *args)
