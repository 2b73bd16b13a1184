"""A process that stays beside a site, as `work --loop` does, so that no flush pays for starting Python.

It answers each line of JSON with another. It runs on both versions.
"""

import io
import json
import secrets
import sys
from datetime import timedelta
from functools import cache
from importlib import import_module
from types import ModuleType
from typing import Any

import django
from django.apps import apps
from django.conf import settings
from django.contrib import auth
from django.core.management import call_command
from django.db.models import F, Max


def source() -> str | None:
    return import_module("readingsite").__file__


def command(*arguments: str) -> None:
    call_command(*arguments, stdout=io.StringIO())


def sign_in(count: int, fields: dict[str, Any]) -> list[tuple[str, dict[str, str]]]:
    """New readers' names, and the cookies of someone who has been here before. Sessions are in SQL only."""
    user, session = auth.get_user_model(), apps.get_model("sessions.Session")
    first = (user.objects.aggregate(last=Max("pk"))["last"] or 0) + 1
    readers = {
        secrets.token_hex(16): user(pk=pk, username=f"reader-{pk}", password=secrets.token_hex(44), **fields)
        for pk in range(first, first + count)
    }
    user.objects.bulk_create(readers.values(), 1000)

    def row(key: str, reader: Any) -> Any:
        login = {
            auth.SESSION_KEY: str(reader.pk),
            auth.BACKEND_SESSION_KEY: settings.AUTHENTICATION_BACKENDS[0],
            auth.HASH_SESSION_KEY: reader.get_session_auth_hash(),
        }
        store = import_module(settings.SESSION_ENGINE).SessionStore(key)
        store.clear()  # So that it does not look for its row.
        return store.create_model_instance(login)

    session.objects.bulk_create([row(*each) for each in readers.items()], 1000)
    return [(reader.username, _cookies(key, reader.pk)) for key, reader in readers.items()]


def _cookies(session: str, reader_id: int) -> dict[str, str]:
    cookies = {"sessionid": session, "csrftoken": secrets.token_hex(16)}
    if reader_cookie := _module_if_any("readingsite.crowd.reader_cookie"):
        cookies[reader_cookie.NAME] = reader_cookie.value_for(session, reader_id)
    return cookies


@cache
def _module_if_any(name: str) -> ModuleType | None:
    try:
        return import_module(name)
    except ModuleNotFoundError:
        return None


def backdate(signed: list[str], seconds: int) -> list[str]:
    """In place of waiting: moves the readings' openings back, and gives their new tokens."""
    tokens = import_module("articles.reading.tokens")
    said = [tokens.verify(token, now_ms=0) for token in signed]
    readings = apps.get_model("articles.Reading").objects.filter(pk__in=[t.reading_id for t in said])
    readings.update(opened_at=F("opened_at") - timedelta(seconds=seconds))
    return [tokens.sign(each._replace(opened_ms=each.opened_ms - seconds * 1000)) for each in said]


if __name__ == "__main__":
    django.setup()
    for line in sys.stdin:
        name, *arguments = json.loads(line)
        print(json.dumps(globals()[name](*arguments)), flush=True)
