"""The columns that make `Carol`, `carol` and `ｃａｒｏｌ` one name, and `𠮷田` and `𡈽田` two."""

from typing import Any

from django.db import models
from django.db.backends.base.base import BaseDatabaseWrapper
from django.db.models import lookups

from readingsite.core.db import exact_key
from readingsite.core.text import fold


def username_key(username: str) -> str:
    return exact_key(fold(username))


class UsernameKeyField(models.CharField):
    """Filled in by the field, since `bulk_create` does not call `save`."""

    def pre_save(self, model_instance: Any, add: bool) -> str:
        model_instance.username_key = username_key(model_instance.username)
        return model_instance.username_key


class ExactCharField(models.CharField):
    """Compares on MySQL as on SQLite. MariaDB's default collation equates all characters beyond U+FFFF."""

    def db_parameters(self, connection: BaseDatabaseWrapper) -> Any:
        collation = "utf8mb4_bin" if connection.vendor == "mysql" else None
        return {**super().db_parameters(connection), "collation": collation}


class _AnyCase(lookups.BuiltinLookup):
    """MySQL's LIKE follows the column's collation, so a search must name one that ignores case."""

    def process_lhs(self, compiler: Any, connection: BaseDatabaseWrapper, lhs: Any = None) -> Any:
        sql, params = super().process_lhs(compiler, connection, lhs)
        return (f"{sql} COLLATE utf8mb4_unicode_520_ci" if connection.vendor == "mysql" else sql), params


for _lookup in (lookups.IExact, lookups.IContains, lookups.IStartsWith, lookups.IEndsWith):
    ExactCharField.register_lookup(type(_lookup.__name__, (_AnyCase, _lookup), {}))
