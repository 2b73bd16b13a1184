"""Keeps each reader's totals by article and day, which spans.py reads."""

from collections.abc import Mapping

from django.db import connection
from django.db.models import QuerySet

from articles.models import Reading
from articles.reading.models import ReaderDay

ADD = "INSERT INTO articles_readerday (reader_id, article_id, day, seconds, cursor_ms) VALUES {} {}"
ON_CONFLICT = {
    "mysql": """ON DUPLICATE KEY UPDATE
        seconds = seconds + VALUES(seconds), cursor_ms = GREATEST(cursor_ms, VALUES(cursor_ms))""",
    "sqlite": """ON CONFLICT (reader_id, article_id, day) DO UPDATE SET
        seconds = seconds + excluded.seconds, cursor_ms = MAX(cursor_ms, excluded.cursor_ms)""",
}


def add_to_readers(added: Mapping[tuple[int, int, str], tuple[int, int]]) -> None:
    """Takes (seconds, cursor_ms) by (reader, article, ISO day), in the transaction that saves them."""
    # In key order, so that two flushes queue and do not deadlock.
    if values := ["(%d,%d,'%s',%d,%d)" % (key + added[key]) for key in sorted(added)]:  # noqa: UP031
        with connection.cursor() as cursor:
            cursor.execute(ADD.format(",".join(values), ON_CONFLICT[connection.vendor]))


def forget(readings: QuerySet[Reading]) -> None:
    """Call it before pruning readings of one article's day: deleted readings unlock nothing."""
    keys = set(readings.exclude(reader=None).values_list("reader", "article", "day"))
    for article_id, day in {key[1:] for key in keys}:
        readers = [key[0] for key in keys if key[1:] == (article_id, day)]
        ReaderDay.objects.filter(reader__in=readers, article=article_id, day=day).delete()
