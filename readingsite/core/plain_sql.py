"""Statements written by hand, for the crowd's paths, where building a query costs more than running it."""

from collections.abc import Sequence
from datetime import UTC, datetime
from typing import Any, TypeVar

from django.db import DEFAULT_DB_ALIAS, connections
from django.db.models.base import Model, ModelState

M = TypeVar("M", bound=Model)


def run(sql: str, values: Sequence[Any] | None = None) -> Any:
    """Gives the cursor, to be read at once. Each connection keeps one, since making it is dear."""
    link: Any = connections[DEFAULT_DB_ALIAS]
    link.close_if_health_check_failed()
    if vars(link).get("cursor_made_for") != (link.connection, link.queries_logged):
        link.kept_cursor = link.cursor()
        link.cursor_made_for = (link.connection, link.queries_logged)
    link.kept_cursor.execute(sql, values)
    return link.kept_cursor


def fetch(sql: str, values: Sequence[Any] | None = None) -> Sequence[tuple[Any, ...]]:
    """The statement's rows. An empty statement has none."""
    return run(sql, values).fetchall() if sql else ()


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
