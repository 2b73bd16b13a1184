"""Statements written by hand, for the crowd's paths, where building a query costs more than running it."""

from collections.abc import Sequence
from datetime import UTC, datetime
from typing import Any, TypeVar

from django.db import DEFAULT_DB_ALIAS, connection
from django.db.models.base import Model, ModelState

M = TypeVar("M", bound=Model)


def fetch(sql: str, values: Sequence[Any] | None = None) -> Sequence[tuple[Any, ...]]:
    """The statement's rows. An empty statement has none."""
    if not sql:
        return ()
    with connection.cursor() as cursor:
        cursor.execute(sql, values)
        return cursor.fetchall()


def stored_time(when: datetime) -> str:
    """As Django stores a time in SQLite and MySQL."""
    return str(when.astimezone(UTC).replace(tzinfo=None))


def moment(stored: datetime | str) -> datetime:
    """A time as a driver gives it: in UTC without saying so, and from SQLite sometimes as text."""
    return (datetime.fromisoformat(stored) if isinstance(stored, str) else stored).replace(tzinfo=UTC)


def partial_row(model: type[M], **values: Any) -> M:
    """A stored row, made as unpickling makes one. As after `only()`, another field is loaded if asked for."""
    row = model.__new__(model)
    vars(row).update(values, _state=ModelState())
    row._state.adding, row._state.db = False, DEFAULT_DB_ALIAS
    return row
