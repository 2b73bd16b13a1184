"""Makes readers, articles and readings in bulk."""

import secrets
from collections.abc import Iterator, Sequence
from datetime import timedelta
from typing import Any, NamedTuple

from allauth.mfa.totp.internal.auth import TOTP
from django.contrib.auth import BACKEND_SESSION_KEY, HASH_SESSION_KEY, SESSION_KEY
from django.contrib.sessions.models import Session
from django.db.models import Max
from django.utils import timezone

from articles.models import Article, Reading
from articles.reading import store
from articles.reading.tokens import Opened
from readingsite.accounts.models import User
from readingsite.accounts.sessions import SessionStore, row_key
from readingsite.accounts.sign_in import two_factor
from readingsite.core import clock

BATCH = 5000
DEPTH = 50
APP_SECRET = "ONSWKZDFMQQHG5DBMZTCAYLQOAQGWZLZ"


class Reader(NamedTuple):
    pk: int
    session: str


def new_ids(model: Any, count: int) -> range:
    """MySQL does not return the ids of a bulk insert, so they are chosen here."""
    first = (model.objects.aggregate(last=Max("pk"))["last"] or 0) + 1
    return range(first, first + count)


def accounts(count: int, **fields: Any) -> Sequence[int]:
    ids = new_ids(User, count)
    User.objects.bulk_create((User(pk=pk, username=f"reader-{pk}", **fields) for pk in ids), BATCH)
    return ids


def second_factor(user: User) -> dict[str, int]:
    """Enrols the account if need be, and returns what a session holds once it has given a code."""
    return {two_factor.PROVED: two_factor.app_of(user) or TOTP.activate(user, APP_SECRET).instance.pk}


def signed_in(count: int, **fields: Any) -> list[Reader]:
    readers = [Reader(pk, secrets.token_hex(16)) for pk in accounts(count, **fields)]
    login = {
        BACKEND_SESSION_KEY: "django.contrib.auth.backends.ModelBackend",  # The baseline knows no other.
        HASH_SESSION_KEY: User().get_session_auth_hash(),
    }
    encode, tomorrow = SessionStore().encode, timezone.now() + timedelta(days=1)

    def row(pk: int, key: str) -> Session:
        proof = second_factor(User(pk=pk)) if fields.get("is_staff") else {}
        return Session(row_key(key), encode(login | proof | {SESSION_KEY: str(pk)}), tomorrow)

    Session.objects.bulk_create([row(*reader) for reader in readers], BATCH)
    return readers


def superuser() -> str:
    return signed_in(1, is_staff=True, is_superuser=True)[0].session


def cache_sessions(readers: Sequence[Reader]) -> None:
    """As the page that a reader has just loaded would have."""
    for reader in readers:
        SessionStore(reader.session).load()


def articles(count: int) -> list[Article]:
    body = "A paragraph of sample text, with *some* emphasis.\n\n" * 40
    return [
        Article.objects.create(slug=secrets.token_hex(8), title="A sample", body=body, status="published")
        for _ in range(count)
    ]


def readings(
    count: int, reader_ids: Sequence[int], on: list[Article], *, age_seconds: int
) -> Iterator[Opened]:
    """Inserts rows opened a while ago, so that the clock has room to credit what follows."""
    opened_ms = clock.now_ms() - age_seconds * 1000
    opened_at = clock.from_ms(opened_ms)
    day, ids = timezone.localdate(opened_at), new_ids(Reading, count)
    for start in range(0, count, BATCH):
        batch = [
            Opened(pk, reader_ids[pk % len(reader_ids)], on[pk % len(on)].pk, opened_ms)
            for pk in ids[start : start + BATCH]
        ]
        Reading.objects.bulk_create(
            Reading(pk=pk, reader_id=reader_id, article_id=article_id, opened_at=opened_at, day=day)
            for pk, reader_id, article_id, _ in batch
        )
        yield from batch


def make_live(opened: Opened, seconds: int) -> None:
    """Through the product's own script, so that Redis holds just what beats would leave."""
    store.beat(opened, now_ms=clock.now_ms(), form="total", amount=seconds, depth=DEPTH, saved=store.Saved())
