"""Live beside saved. Each function takes one Redis round trip, and raises RedisDown."""

from collections import Counter
from collections.abc import Iterable

from django.db.models import QuerySet, Sum

from articles.models import Article, Reading
from articles.reading import spans, store
from readingsite.core import clock


def live_seconds(readings: Iterable[Reading]) -> dict[int, int]:
    """max(saved, live) by reading id, for those of the readings that have not ended."""
    by_id = {reading.pk: reading for reading in readings}
    live = store.find((pk, reading.reader_id) for pk, reading in by_id.items())
    return {pk: max(by_id[pk].seconds, found.entry.seconds) for pk, found in live.items() if found.entry}


def seconds_by_article(readings: QuerySet[Reading]) -> Counter[int]:
    """The time that counts towards rewards, for one person's readings."""
    rows = list(readings.only("article_id", "reader_id", "seconds", "overlap_seconds"))
    live = live_seconds(rows)
    seconds: Counter[int] = Counter()
    for row in rows:
        seconds[row.article_id] += live.get(row.pk, row.seconds) - row.overlap_seconds
    return seconds


def readings_of(*, reader_id: int | None, visitor: int | None = None) -> QuerySet[Reading]:
    if reader_id:
        return Reading.objects.filter(reader_id=reader_id)
    return Reading.objects.filter(visitor=visitor, reader=None) if visitor else Reading.objects.none()


def seconds_read(article_id: int, *, reader_id: int | None, visitor: int | None = None) -> int:
    """The time that counts towards an article's rewards."""
    span = spans.ever([article_id])
    read = spans.SpanTime([span], reader_id=reader_id, visitor=visitor)
    read.add_live()
    return read.seconds[span].total()


def article_stats(article: Article) -> dict[str, int]:
    live = store.live_figures(now_ms=clock.now_ms())
    saved = article.days.aggregate(readings=Sum("readings", default=0), seconds=Sum("seconds", default=0))
    return {
        "readings": saved["readings"] + Reading.objects.filter(counted=False, article=article).count(),
        "saved_seconds": saved["seconds"],
        "unsaved_seconds": live.unsaved_seconds[article.pk],
        "reading_now": live.reading_now[article.pk],
    }
