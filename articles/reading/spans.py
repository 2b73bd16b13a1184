"""One person's reading time within spans: some articles or all, since a time, by article or by day."""

from collections import Counter
from collections.abc import Sequence
from datetime import date, datetime, time, timedelta, tzinfo
from functools import lru_cache
from typing import Literal, NamedTuple

from django.db import connection
from django.utils import timezone

from articles.reading import store, totals
from readingsite.core.plain_sql import fetch

# Every part gives rows of (span, article, day, saved seconds to count, a reading that may be live or 0,
# that reading's saved seconds). They make one statement, so that a flush cannot come between them.
WHOLE_DAYS = """
    SELECT {{n}}, MIN(article_id), MAX({day}), CAST(SUM(seconds) AS SIGNED), 0, 0 FROM articles_readerday
    WHERE reader_id = {{who}} AND day >= '{whole_from}' AND article_id {articles} GROUP BY {by}
"""
# Here only the readings themselves can tell. `+ 0` keeps SQL on the index of the reader's day.
FIRST_DAY = """
    SELECT {{n}}, article_id, MAX({day}), CAST(SUM(seconds - overlap_seconds) AS SIGNED), 0, 0
    FROM articles_reading WHERE reader_id = {{who}} AND day = '{first_day}' AND opened_at >= '{since}'
        AND counted + 0 AND article_id + 0 {articles} GROUP BY article_id
"""
LATEST = """
    SELECT {{n}}, article_id, {day}, CASE WHEN {summed} THEN 0 ELSE seconds - overlap_seconds END, id, seconds
    FROM (
        SELECT id, article_id, reader_id, opened_at, day, seconds, overlap_seconds, counted
        FROM articles_reading WHERE {owner} = {{who}} ORDER BY id DESC LIMIT {latest}
    ) AS latest WHERE opened_at >= '{since}' AND article_id {articles} {more}
"""
ORDINAL = {"mysql": "TO_DAYS(day) - 365", "sqlite": "CAST(JULIANDAY(day) - 1721424.5 AS INTEGER)"}
COLUMNS = {"article": "article_id", "day": "day", None: "reader_id"}
# Times beyond these are no different to a reading, and would overflow.
EARLIEST, LATEST_TIME = (datetime.fromisoformat(f"{year}-01-01T00:00Z") for year in (2000, 9000))


class Span(NamedTuple):
    articles: tuple[int, ...]  # Empty means all.
    since: datetime | None
    # What must be told apart. The rest may be summed, under any one of its articles or days.
    by: Literal["article", "day"] | None


@lru_cache(maxsize=1024)
def _sql(span: Span, is_reader: bool, zone: tzinfo) -> str:
    since = min(max(span.since or EARLIEST, EARLIEST), LATEST_TIME)
    local = since.astimezone(zone)
    is_cut = since > EARLIEST and local.time() != time.min
    blanks = {
        "articles": f"IN ({','.join(f'{pk:d}' for pk in span.articles)})" if span.articles else "IS NOT NULL",
        "since": connection.ops.adapt_datetimefield_value(since),
        "first_day": local.date(),
        "whole_from": local.date() + timedelta(days=is_cut),
        "day": ORDINAL[connection.vendor],
        "by": COLUMNS[span.by],
    }
    if not is_reader:
        own = {"owner": "visitor", "latest": totals.LATEST_OF_A_VISITOR, "more": "AND reader_id IS NULL"}
        return LATEST.format(summed=0, **own, **blanks)
    own = {"owner": "reader_id", "latest": totals.LATEST_OF_A_READER, "more": ""}
    parts = [WHOLE_DAYS, LATEST, FIRST_DAY] if is_cut else [WHOLE_DAYS, LATEST]
    return " UNION ALL ".join(parts).format(summed="counted", **own, **blanks)


class SpanTime:
    """`seconds[span]` is by (article, day). It holds what is saved, after one statement, until `add_live`."""

    def __init__(self, spans: Sequence[Span], *, reader_id: int | None, visitor: int | None = None) -> None:
        self.seconds: dict[Span, Counter[tuple[int, date]]] = {span: Counter() for span in spans}
        self._reader_id, self._sums = reader_id, list(self.seconds.values())
        who, zone = reader_id or visitor, timezone.get_default_timezone()
        parts = (
            _sql(span, bool(reader_id), zone).format(n=n, who=f"{who:d}")
            for n, span in enumerate(self.seconds if who else ())
        )
        self._rows = fetch(" UNION ALL ".join(parts))
        for n, article_id, day, seconds, _reading, _saved in self._rows:
            if seconds:
                self._sums[n][article_id, date.fromordinal(day)] += seconds

    def add_live(self) -> None:
        """Call it once. It takes at most one round trip, and raises RedisDown."""
        readings = {(row[4], self._reader_id) for row in self._rows if row[4]}
        live = store.find(readings) if readings else {}
        for n, article_id, day, _seconds, pk, saved in self._rows:
            if pk in live and (entry := live[pk].entry):
                self._sums[n][article_id, date.fromordinal(day)] += max(0, entry.seconds - saved)
