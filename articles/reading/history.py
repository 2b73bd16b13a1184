"""What one person has read."""

from collections import Counter
from dataclasses import dataclass
from datetime import datetime

from django.db.models import Max, QuerySet, Sum

from articles.models import Reading
from articles.reading import live_time
from readingsite.core.redis import RedisDown

# Only this many of the latest readings are looked for in Redis. Older ones show what is saved.
MOST_LIVE = 500


@dataclass
class Read:
    article_id: int
    seconds: int
    opened_at: datetime


@dataclass
class History:
    """One entry an article, latest first. While Redis is down it is not `live`, and lacks unsaved time."""

    articles: list[Read]
    live: bool

    @property
    def seconds(self) -> int:
        return sum(read.seconds for read in self.articles)


def history(readings: QuerySet[Reading]) -> History:
    sums = readings.values_list("article_id").annotate(
        saved=Sum("seconds") - Sum("overlap_seconds"), latest=Max("opened_at")
    )
    reads = [Read(*row) for row in sums.order_by("-latest")]
    try:
        unsaved = _unsaved_seconds(list(readings.order_by("-pk")[:MOST_LIVE])) if reads else Counter()
    except RedisDown:
        return History(reads, live=False)
    for read in reads:
        read.seconds += unsaved[read.article_id]
    return History(reads, live=True)


def _unsaved_seconds(readings: list[Reading]) -> Counter[int]:
    live = live_time.live_seconds(readings)
    unsaved: Counter[int] = Counter()
    for reading in readings:
        unsaved[reading.article_id] += live.get(reading.pk, reading.seconds) - reading.seconds
    return unsaved
