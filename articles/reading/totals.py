"""How long one person has read each article, at a cost that does not follow the number of their readings."""

from collections import Counter
from collections.abc import Collection, Iterable, Mapping
from typing import Any

from django.db import connection
from django.db.models import QuerySet

from articles.models import Reading
from articles.reading import store
from articles.reading.models import ReaderDay

# Unsaved time is looked for in this many of the latest readings. The next flush brings in the rest.
LATEST_OF_A_READER = 64
# A visitor has only these, which are also the ones that signing in takes along.
LATEST_OF_A_VISITOR = 200

# Rows of (article, saved seconds to count, a reading that may be live or 0, that reading's saved seconds).
# One statement, so that a flush cannot come between the sums and the readings.
OF_A_READER = """
    SELECT article_id, seconds, 0, 0 {more} FROM articles_readerday
    WHERE reader_id = {who:d} AND article_id IN ({articles})
    UNION ALL
    SELECT article_id, CASE WHEN counted THEN 0 ELSE seconds - overlap_seconds END, id, seconds {more} FROM (
        SELECT id, article_id, seconds, overlap_seconds, counted FROM articles_reading
        WHERE reader_id = {who:d} ORDER BY id DESC LIMIT {latest:d}
    ) AS latest WHERE article_id IN ({articles})
"""
OF_A_VISITOR = """
    SELECT article_id, seconds, id, seconds {more} FROM (
        SELECT id, article_id, reader_id, seconds FROM articles_reading
        WHERE visitor = {who:d} ORDER BY id DESC LIMIT {latest:d}
    ) AS latest WHERE reader_id IS NULL AND article_id IN ({articles})
"""
ADD = "INSERT INTO articles_readerday (reader_id, article_id, day, seconds, cursor_ms) VALUES {} {}"
ON_CONFLICT = {
    "mysql": """ON DUPLICATE KEY UPDATE
        seconds = seconds + VALUES(seconds), cursor_ms = GREATEST(cursor_ms, VALUES(cursor_ms))""",
    "sqlite": """ON CONFLICT (reader_id, article_id, day) DO UPDATE SET
        seconds = seconds + excluded.seconds, cursor_ms = MAX(cursor_ms, excluded.cursor_ms)""",
}


def time_sql(
    article_ids: Collection[int], *, reader_id: int | None, visitor: int | None, more_columns: int = 0
) -> str:
    """Empty if there is nothing to ask. `more_columns` pads it, for a caller who adds rows of their own."""
    if not article_ids or not (reader_id or visitor):
        return ""
    sql, latest = (OF_A_READER, LATEST_OF_A_READER) if reader_id else (OF_A_VISITOR, LATEST_OF_A_VISITOR)
    articles = ",".join(f"{pk:d}" for pk in article_ids)
    return sql.format(
        who=reader_id or visitor, articles=articles, latest=latest, more=", NULL" * more_columns
    )


def saved_seconds(rows: Iterable[Any]) -> Counter[int]:
    """By article, from the rows of `time_sql`."""
    totals: Counter[int] = Counter()
    for row in rows:
        totals[row[0]] += int(row[1])
    return totals


def unsaved_seconds(rows: Iterable[Any], *, reader_id: int | None) -> Counter[int]:
    """By article, from the rows of `time_sql`. It takes at most one round trip, and raises RedisDown."""
    readings = {int(row[2]): row for row in rows if row[2]}
    totals: Counter[int] = Counter()
    for pk, found in store.find((pk, reader_id) for pk in readings).items() if readings else ():
        if found.entry:
            totals[readings[pk][0]] += max(0, found.entry.seconds - int(readings[pk][3]))
    return totals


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
