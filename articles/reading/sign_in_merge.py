"""A visitor who signs in keeps their readings, as far as their own clock has room for them."""

from contextlib import suppress

from django.db import transaction

from articles.models import Reading
from articles.reading import store, tokens
from articles.reading.beats import saved_cursor_ms
from articles.reading.saving import add_to_days, lock_readings, raise_totals
from readingsite.core import clock
from readingsite.core.redis import RedisDown
from readingsite.core.sql import overwrite, retry_deadlocks

MOST_READINGS = 200


def merge_readings(*, visitor: int, reader_id: int) -> None:
    now_ms = clock.now_ms()
    since = clock.from_ms(now_ms - tokens.LIFE_MS)
    begun = Reading.objects.filter(visitor=visitor, reader=None, opened_at__gte=since)
    if ids := list(begun.order_by("-pk").values_list("pk", flat=True)[:MOST_READINGS]):
        live = store.find((pk, None) for pk in ids)
        _take_over(ids, live, reader_id=reader_id, now_ms=now_ms)
        # The next beat is then cold, and learns of its reader from SQL. Failing that, a flush drops them.
        with suppress(RedisDown):
            store.release(((found, "drop", 0) for found in live.values()), now_ms=now_ms)


@retry_deadlocks
@transaction.atomic
def _take_over(ids: list[int], live: dict[int, store.Found], *, reader_id: int, now_ms: int) -> None:
    rows = [row for row in lock_readings(ids) if row.reader_id is None]
    raise_totals(rows, {pk: found.entry for pk, found in live.items() if found.entry})
    readings = list(Reading.objects.filter(pk__in=[row.pk for row in rows]).order_by("pk"))
    add_to_days({(reading.article_id, reading.day): [0, 0] for reading in readings})
    cursor_ms, credits = store.charge(
        reader_id,
        [(reading.pk, clock.to_ms(reading.opened_at), reading.seconds) for reading in readings],
        now_ms=now_ms,
        saved_cursor_ms=saved_cursor_ms(reader_id),
    )
    for reading, credit in zip(readings, credits, strict=True):
        reading.reader_id = reader_id
        reading.overlap_seconds = reading.seconds - credit
        reading.cursor_ms = cursor_ms
    overwrite(readings, ["reader", "overlap_seconds", "cursor_ms"])
