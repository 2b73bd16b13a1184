"""Raises readings to absolute totals in SQL. Saving the same totals twice adds nothing."""

from collections import defaultdict
from collections.abc import Collection, Mapping
from datetime import date, datetime
from typing import NamedTuple

from django.db import connection
from django.db.models.constants import OnConflict

from articles.models import ArticleDay
from articles.reading.parts import union
from articles.reading.store import Entry
from articles.reading.totals import Gain, add_to_readers, or_null
from readingsite.core import clock
from readingsite.core.db import lock_in_order, overwrite

# The dates come as text: the driver's and the ORM's conversions would cost more than the query.
SELECT = """
    SELECT id, article_id, reader_id, CAST(opened_at AS CHAR), CAST(day AS CHAR),
        seconds, depth, cursor_ms, counted, overlap_seconds, parts, clicks, least_seconds
    FROM articles_reading WHERE id IN ({}) ORDER BY id {}
"""
# An upsert is the quickest bulk update that SQLite and MySQL share, and by hand it is five times quicker
# than bulk_create. The rows are locked, so they exist, and the fillers after `counted` are never stored.
UPSERT = """
    INSERT INTO articles_reading (id, article_id, seconds, depth, cursor_ms, clicks, parts, counted,
        opened_at, day, channel, client_reported, overlap_seconds) VALUES {} {}
"""
VALUES = "(%d,%d,%d,%d,%d,%d,%s,1,'2000-01-01','2000-01-01','',0,0)"
SAVED_COLUMNS = ["seconds", "depth", "cursor_ms", "clicks", "parts", "counted"]


class Row(NamedTuple):
    """A locked reading. Model instances would cost more than all the rest of a flush."""

    pk: int
    article_id: int
    reader_id: int | None
    opened_utc: str
    day: str
    seconds: int
    depth: int
    cursor_ms: int
    counted: bool
    overlap_seconds: int = 0
    parts: int | None = None
    clicks: int = 0
    least_seconds: int | None = None

    @property
    def opened_ms(self) -> int:
        return clock.to_ms(datetime.fromisoformat(f"{self.opened_utc}Z"))


def lock_readings(ids: Collection[int]) -> list[Row]:
    """`lock_in_order`, without model instances."""
    if not ids:
        return []
    listed = ",".join(f"{pk:d}" for pk in sorted(ids))
    with connection.cursor() as cursor:
        cursor.execute(
            SELECT.format(listed, "FOR UPDATE" if connection.features.has_select_for_update else "")
        )
        return list(map(Row._make, cursor.fetchall()))


def raise_totals(rows: list[Row], entries: Mapping[int, Entry]) -> int:
    """Saves locked readings with their articles' and readers' figures, and returns the seconds added."""
    values = []
    added: dict[tuple[int, str], list[int]] = defaultdict(lambda: [0, 0])
    gains: list[Gain] = []
    for row in rows:
        pk, article_id, reader_id, _, day, saved, depth, cursor_ms, counted, overlap, parts, clicks, _ = row
        before, seconds = (saved, depth, cursor_ms, clicks, parts), saved
        if entry := entries.get(pk):
            seconds, depth = max(seconds, entry.seconds), max(depth, entry.depth)
            cursor_ms, clicks = max(cursor_ms, entry.cursor_ms), max(clicks, entry.clicks)
            parts = union(parts, entry.parts)
        if counted and before == (seconds, depth, cursor_ms, clicks, parts):
            continue
        sums = added[article_id, day]
        sums[0] += not counted
        sums[1] += seconds - (saved if counted else 0)
        gain = seconds - (saved if counted else overlap)
        if reader_id and (gain or parts):
            gains.append((reader_id, article_id, day, gain, cursor_ms, parts, row.least_seconds))
        values.append(VALUES % (pk, article_id, seconds, depth, cursor_ms, clicks, or_null(parts)))
    if values:
        on_conflict = connection.ops.on_conflict_suffix_sql([], OnConflict.UPDATE, SAVED_COLUMNS, ["id"])
        with connection.cursor() as cursor:
            cursor.execute(UPSERT.format(",".join(values), on_conflict))
    add_to_readers(gains)
    add_to_days({(article_id, date.fromisoformat(day)): sums for (article_id, day), sums in added.items()})
    return sum(seconds for _, seconds in added.values())


def add_to_days(added: Mapping[tuple[int, date], list[int]]) -> None:
    """Adds [readings, seconds] under row locks, so that a concurrent flush's part is never lost."""
    if not added:
        return
    nearby = ArticleDay.objects.filter(article__in={a for a, _ in added}, day__in={d for _, d in added})
    keys = nearby.values_list("article_id", "day", "pk")
    ids = {(article_id, day): pk for article_id, day, pk in keys}
    if missing := sorted(added.keys() - ids.keys()):
        new_days = [ArticleDay(article_id=article_id, day=day) for article_id, day in missing]
        ArticleDay.objects.bulk_create(new_days, ignore_conflicts=True)
        ids = {(article_id, day): pk for article_id, day, pk in keys.all()}
    days = lock_in_order(ArticleDay, (ids[key] for key in added))
    for figures in days:
        readings, seconds = added[figures.article_id, figures.day]
        figures.readings += readings
        figures.seconds += seconds
        figures.revision += 1
        figures.is_reported = False
    overwrite(days, ["readings", "seconds", "revision", "is_reported"])
