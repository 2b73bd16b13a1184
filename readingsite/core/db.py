import hashlib
import random
import sqlite3
import time
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from contextvars import ContextVar
from datetime import date, datetime
from functools import wraps
from importlib import import_module
from typing import Any, ParamSpec, TypeVar

from django.core.exceptions import EmptyResultSet
from django.db import (
    DEFAULT_DB_ALIAS,
    InterfaceError,
    OperationalError,
    ProgrammingError,
    connection,
    connections,
    models,
)
from django.db.backends.signals import connection_created
from django.db.models.expressions import RawSQL
from django.dispatch import receiver

P = ParamSpec("P")
R = TypeVar("R")
M = TypeVar("M", bound=models.Model)
Key = TypeVar("Key", int, str)

# An outage, which trying again may get past. Any other database error is a bug, and deserves its traceback.
SQL_FAILURES = (OperationalError, InterfaceError)
# Unknown or ambiguous names, bad grouping, wrong counts, mixed collations, and values that do not fit.
MYSQL_BAD_STATEMENT = {1052, 1054, 1055, 1056, 1066, 1093, 1111, 1136, 1140, 1241, 1242, 1267, 1271, 1292}
MYSQL_BAD_STATEMENT |= {1305, 1364, 1366, 1582}
MYSQL_READ_ONLY = {1290, 1836}
MYSQL_DEADLOCK = 1213
DEADLOCK_TRIES = 6
ROWS_A_PAGE = 2000
# From 1,000 values MariaDB turns IN into a join, which is slower here.
KEYS_AT_ONCE = 900

_in_snapshot = ContextVar("in_snapshot", default=False)


def _sort_errors(execute: Callable[..., Any], sql: str, params: Any, many: bool, context: Any) -> Any:
    """The drivers call a misspelt column an OperationalError, as they do a lost connection."""
    try:
        return execute(sql, params, many, context)
    except OperationalError as error:
        code = error.args[0] if error.args else None
        sqlite_code = getattr(error.__cause__, "sqlite_errorcode", None)
        if code in MYSQL_BAD_STATEMENT or sqlite_code == sqlite3.SQLITE_ERROR:
            raise ProgrammingError(*error.args) from error
        if code in MYSQL_READ_ONLY:
            context["connection"].close_at = 0  # After a failover, the address leads to the new primary.
        raise


@receiver(connection_created)
def _watch_errors(connection: Any, **kwargs: Any) -> None:
    if _sort_errors not in connection.execute_wrappers:
        connection.execute_wrappers.insert(0, _sort_errors)


@receiver(connection_created)
def _parse_dates_in_c(connection: Any, **kwargs: Any) -> None:
    """The driver's own parsers are Python, and cost more than all the rest of a row."""
    if connection.vendor == "mysql":
        kinds = connection.Database.FIELD_TYPE
        parsers = {kinds.DATE: date.fromisoformat, kinds.DATETIME: datetime.fromisoformat}
        connection.connection.converter.update(parsers)


def in_transaction() -> bool:
    return connection.in_atomic_block or _in_snapshot.get()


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


def refresh_connection_in_a_crowd() -> None:
    """The same, at most twice a second while all is well: each time costs a ping before the next query."""
    link: Any = connections[DEFAULT_DB_ALIAS]
    now = time.monotonic()
    if link.errors_occurred or now - vars(link).get("refreshed_at", 0) > 0.5:
        link.refreshed_at = now
        refresh_connection()


def chunks(keys: Iterable[Key], size: int = KEYS_AT_ONCE) -> Iterator[list[Key]]:
    """In order, and few enough at a time for one statement."""
    ordered = sorted(keys)
    return (ordered[start : start + size] for start in range(0, len(ordered), size))


def lock_row(model: type[models.Model], pk: object) -> None:
    """Only in the model's own table, and not in a parent's."""
    list(model._base_manager.filter(pk=pk).order_by().select_for_update().values_list("pk"))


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


def listed(ids: Iterable[int]) -> RawSQL:
    """For `__in`, which would otherwise spend more on each id than the database does."""
    return RawSQL(",".join(f"{pk:d}" for pk in ids) or "NULL", ())


def stream(rows: models.QuerySet[Any, Any]) -> Iterator[Sequence[tuple[Any, ...]]]:
    """A `values_list` of any size, a page at a time. Until the last, MySQL can run no other query.

    Values are as the driver gives them, so times are in UTC without saying so.
    """
    try:
        sql, values = rows.query.sql_with_params()
    except EmptyResultSet:
        return
    with connection.cursor() as cursor:
        if connection.vendor == "mysql":  # Its usual cursor fetches every row at once.
            cursor.cursor.cursor = connection.connection.cursor(import_module("MySQLdb.cursors").SSCursor)
        cursor.execute(sql, values)
        while page := cursor.fetchmany(ROWS_A_PAGE):
            yield page


def exact_key(text: str) -> str:
    """For unique keys on outside text: MySQL's collations would equate `aB1` with `Ab1`."""
    return hashlib.sha256(text.encode()).hexdigest()


@contextmanager
def one_snapshot() -> Iterator[None]:
    """Every query inside sees the same moment, and no writer is held up."""
    if in_transaction():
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
