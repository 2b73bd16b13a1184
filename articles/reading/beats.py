"""Opening a reading, and crediting its beats."""

from contextlib import suppress
from datetime import tzinfo
from functools import lru_cache
from typing import NamedTuple

from django.db import IntegrityError
from django.db.models import Max, OuterRef, Subquery
from django.utils import timezone

from articles.models import Article, Reading
from articles.reading import store, tokens
from articles.reading.models import ReaderDay
from articles.reading.tokens import Opened
from articles.reading.totals import or_null
from readingsite.accounts.erased_meanwhile import refuse_if_gone
from readingsite.core import clock
from readingsite.core.db import refresh_connection, retry_deadlocks
from readingsite.core.outcomes import Outcome, Refused
from readingsite.core.plain_sql import partial_row, run, stored_time
from readingsite.core.redis import RedisDown

# Every time zone's days begin on a quarter of an hour.
QUARTER_MS = 15 * 60_000
# Every arrival runs it, and the ORM would take longer to build it than SQL takes to run it.
# Only the texts are parameters, since the driver is slow to quote each one.
INSERT = """
    INSERT INTO articles_reading (article_id, reader_id, visitor, client_reported, least_seconds,
        opened_at, day, channel, host, seconds, overlap_seconds, depth, cursor_ms, counted)
    VALUES ({}, '{}', '{}', %s, %s, 0, 0, 0, 0, 0)
"""
_insert = retry_deadlocks(run)  # An erasure locks the reader and then their readings.


class NotLive(Exception):
    """Redis does not have the reading, and nothing has been credited."""


class Credited(NamedTuple):
    seconds: int
    # Set once the visitor has signed in: the old token still works, at one SQL query a beat.
    new_token: str | None = None


def day_ends_ms(moment_ms: int) -> int:
    """The site's next midnight after this moment."""
    return _day_ends_ms(moment_ms // QUARTER_MS, timezone.get_default_timezone())


@lru_cache(maxsize=256)
def _day_ends_ms(quarter: int, zone: tzinfo) -> int:
    day = clock.from_ms(quarter * QUARTER_MS).astimezone(zone).date()
    return clock.to_ms(clock.end_of(day))


def is_of_a_past_day(token: str) -> bool:
    """For a token that a beat has just accepted. A reading earns only for the day on which it was opened."""
    return clock.now_ms() >= day_ends_ms(tokens.opened_ms(token))


def open_reading(
    article: Article,
    *,
    reader_id: int | None = None,
    visitor: int | None = None,
    channel: str = "",
    host: str = "",
    opened_ms: int | None = None,
) -> tuple[Reading, str]:
    """`opened_ms` is for a reader whom the site has kept waiting. The Reading is a partial row."""
    now_ms = clock.now_ms()
    opened_ms = opened_ms or now_ms
    opened_at = clock.from_ms(opened_ms)
    day, is_external = (
        opened_at.astimezone(timezone.get_default_timezone()).date(),
        bool(article.external_url) and not host,  # On a host's page, the time is measured.
    )
    numbers = ", ".join(map(or_null, (article.pk, reader_id, visitor, is_external, article.least_seconds)))
    try:
        pk = _insert(INSERT.format(numbers, stored_time(opened_at), day), [channel, host]).lastrowid
    except IntegrityError:  # The reader or the article was deleted a moment ago.
        refuse_if_gone(reader_id)
        raise Refused(Outcome.NOT_FOUND) from None
    opened = Opened(pk, reader_id or 0, article.pk, opened_ms)
    # Warms the first beat. In an outage the row still marks the start, so no time is lost.
    with suppress(RedisDown):
        store.beat(opened, now_ms=now_ms, form="total", amount=0, depth=0, saved=store.Saved())
    return partial_row(Reading, id=pk, opened_at=opened_at), tokens.sign(opened)


def beat(
    token: str,
    *,
    form: store.Form,
    amount: int,
    depth: int = 0,
    parts: int | None = None,
    clicks: int = 0,
    may_ask_sql: bool = True,
) -> Credited:
    now_ms = clock.now_ms()
    opened = tokens.verify(token, now_ms=now_ms)
    seconds = store.beat(
        opened, now_ms=now_ms, form=form, amount=amount, depth=depth, parts=parts, clicks=clicks
    )
    if seconds is not None:
        return Credited(seconds)
    if not may_ask_sql:
        raise NotLive
    current, saved = _saved_state(opened)
    seconds = store.beat(
        current, now_ms=now_ms, form=form, amount=amount, depth=depth, parts=parts, clicks=clicks, saved=saved
    )
    assert seconds is not None
    return Credited(seconds, None if current == opened else tokens.sign(current))


def saved_cursor_ms(reader_id: int) -> int:
    return ReaderDay.objects.filter(reader_id=reader_id).aggregate(ms=Max("cursor_ms"))["ms"] or 0


def _saved_state(opened: Opened) -> tuple[Opened, store.Saved]:
    refresh_connection()  # Beats run outside Django's request cycle.
    # By its opening time too: a database restored from a backup uses ids again.
    rows = Reading.objects.filter(pk=opened.reading_id, opened_at=clock.from_ms(opened.opened_ms))
    latest = ReaderDay.objects.filter(reader_id=OuterRef("reader_id")).order_by("-cursor_ms")
    row = rows.values_list("reader_id", "seconds", "depth", Subquery(latest.values("cursor_ms")[:1])).first()
    if row is None:
        raise Refused(Outcome.NOT_FOUND)
    reader_id, seconds, depth, cursor_ms = row
    return opened._replace(reader_id=reader_id or 0), store.Saved(seconds, depth, cursor_ms or 0)
