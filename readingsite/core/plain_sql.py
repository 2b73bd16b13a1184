"""Statements written by hand, for the crowd's paths, where building a query costs more than running it."""

from collections.abc import Sequence
from typing import Any

from django.db import connection


def fetch(sql: str, values: Sequence[Any] | None = None) -> Sequence[tuple[Any, ...]]:
    """The statement's rows. An empty statement has none."""
    if not sql:
        return ()
    with connection.cursor() as cursor:
        cursor.execute(sql, values)
        return cursor.fetchall()
