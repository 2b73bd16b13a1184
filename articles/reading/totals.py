"""Keeps each reader's totals by article and day, which spans.py reads."""

from collections.abc import Iterable
from operator import itemgetter

from django.db import connection
from django.db.models import QuerySet

from articles.models import Reading
from articles.reading.models import ReaderDay

ADD = """
    INSERT INTO articles_readerday (reader_id, article_id, day, seconds, cursor_ms, parts, least_seconds)
    VALUES {} {}
"""
VALUES = "(%d,%d,'%s',%d,%d,%s,%s)"
ON_CONFLICT = {
    "mysql": """ON DUPLICATE KEY UPDATE
        seconds = seconds + VALUES(seconds), cursor_ms = GREATEST(cursor_ms, VALUES(cursor_ms)),
        parts = COALESCE(parts | VALUES(parts), parts, VALUES(parts)),
        least_seconds =
            COALESCE(LEAST(least_seconds, VALUES(least_seconds)), least_seconds, VALUES(least_seconds))""",
    "sqlite": """ON CONFLICT (reader_id, article_id, day) DO UPDATE SET
        seconds = seconds + excluded.seconds, cursor_ms = MAX(cursor_ms, excluded.cursor_ms),
        parts = COALESCE(parts | excluded.parts, parts, excluded.parts),
        least_seconds =
            COALESCE(MIN(least_seconds, excluded.least_seconds), least_seconds, excluded.least_seconds)""",
}


# What a reading adds to a ReaderDay, in the order of ADD's columns. The day is ISO text.
Gain = tuple[int, int, str, int, int, int | None, int | None]


def or_null(number: int | None) -> str:
    return "NULL" if number is None else f"{number:d}"


def add_to_readers(gains: Iterable[Gain]) -> None:
    """Call it in the transaction that saves the readings. Several may add to one row."""
    # In key order, so that two flushes queue and do not deadlock.
    if values := [
        VALUES % (reader_id, article_id, day, seconds, cursor_ms, or_null(parts), or_null(length))
        for reader_id, article_id, day, seconds, cursor_ms, parts, length in sorted(
            gains, key=itemgetter(0, 1, 2)
        )
    ]:
        with connection.cursor() as cursor:
            cursor.execute(ADD.format(",".join(values), ON_CONFLICT[connection.vendor]))


def forget(readings: QuerySet[Reading]) -> None:
    """Call it before pruning readings of one article's day: deleted readings unlock nothing."""
    keys = set(readings.exclude(reader=None).values_list("reader", "article", "day"))
    for article_id, day in {key[1:] for key in keys}:
        readers = [key[0] for key in keys if key[1:] == (article_id, day)]
        ReaderDay.objects.filter(reader__in=readers, article=article_id, day=day).delete()
