import hashlib
import random
import time
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from contextvars import ContextVar
from functools import wraps
from typing import Any, ParamSpec, TypeVar

from django.db import DatabaseError, InterfaceError, OperationalError, connection, models

P = ParamSpec("P")
R = TypeVar("R")
M = TypeVar("M", bound=models.Model)

SQL_FAILURES = (DatabaseError, InterfaceError)
MYSQL_DEADLOCK = 1213
DEADLOCK_TRIES = 6

_in_snapshot = ContextVar("in_snapshot", default=False)


def retry_deadlocks(function: Callable[P, R]) -> Callable[P, R]:
    """For a function that is a whole transaction: MySQL has undone all of it, so it can run again."""

    @wraps(function)
    def call(*args: P.args, **kwargs: P.kwargs) -> R:
        for attempt in range(1, DEADLOCK_TRIES):
            try:
                return function(*args, **kwargs)
            except OperationalError as error:
                if error.args[:1] != (MYSQL_DEADLOCK,) or connection.in_atomic_block:
                    raise
                time.sleep(random.uniform(0, 0.01 * attempt))
        return function(*args, **kwargs)

    return call


def refresh_connection() -> None:
    """What Django does round each request, for code that runs outside its request cycle."""
    if not connection.in_atomic_block:
        connection.close_if_unusable_or_obsolete()


def lock_in_order(model: type[M], ids: Iterable[int]) -> list[M]:
    """In key order, so that two writers queue and do not deadlock."""
    # MariaDB makes a long list into a table, and locks in the list's order whatever ORDER BY says.
    return list(model._default_manager.filter(pk__in=sorted(ids)).order_by("pk").select_for_update())


def overwrite(rows: Sequence[Any], fields: Sequence[str]) -> None:
    """bulk_update for rows that the caller has locked, as an upsert, which is several times faster."""
    if rows:
        model: type[models.Model] = type(rows[0])
        target = ["pk"] if connection.features.supports_update_conflicts_with_target else None
        model._default_manager.bulk_create(
            rows, update_conflicts=True, update_fields=fields, unique_fields=target
        )


def exact_key(text: str) -> str:
    """For unique keys on outside text: MySQL's collations would equate `aB1` with `Ab1`."""
    return hashlib.sha256(text.encode()).hexdigest()


@contextmanager
def one_snapshot() -> Iterator[None]:
    """Every query inside sees the same moment, and no writer is held up."""
    if connection.in_atomic_block or _in_snapshot.get():
        yield
        return
    with connection.cursor() as cursor:
        if connection.vendor == "mysql":
            cursor.execute("SET TRANSACTION ISOLATION LEVEL REPEATABLE READ")
        # Not atomic(): on SQLite that takes the write lock.
        cursor.execute("BEGIN")
        _in_snapshot.set(True)
        try:
            yield
        finally:
            _in_snapshot.set(False)
            cursor.execute("ROLLBACK")
