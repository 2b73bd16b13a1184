"""Writes the one statement that spans.py reads. Being one, a flush cannot come between its pieces."""

from collections.abc import Iterable, Iterator
from datetime import date, datetime, timedelta, tzinfo
from functools import lru_cache
from typing import TYPE_CHECKING

from django.db import connection

from articles.reading.parts import COUNT
from readingsite.core.clock import is_midnight

if TYPE_CHECKING:
    from articles.reading.spans import Span

# Unsaved time is looked for in this many of the latest readings. The next flush brings in the rest.
LATEST_OF_A_READER = 64
# A visitor has only these, which are also the ones that signing in takes along.
LATEST_OF_A_VISITOR = 200
# Where only the best of many articles matters, those of so many of the latest readings may be gaining parts.
GAINING = 10
# The article that stands there for all the rest.
OTHERS = 0
# Times beyond these are no different to a reading, and would overflow.
LONG_AGO, FAR_OFF = (datetime.fromisoformat(f"{year}-01-01T00:00Z") for year in (1990, 9000))

# A row is a sum of one span's saved time, or else one of the latest readings, for all spans at once.
COLUMNS = 9
# A sum's span, by number. For a reading, how many of the spans' starting times it was opened after.
SPAN = RANK = 0
ARTICLE, DAY = 1, 2
# For a reading, those that the sums lack.
SECONDS = 3
# 0 in a sum.
READING = 4
# A reading's saved seconds. In a sum of OTHERS, the `believed_percent` of the best of them.
SAVED_SECONDS = BEST_PERCENT = 5
PARTS, LENGTH_THEN, LENGTH_NOW = 6, 7, 8
# Only if it was asked for.
CHANNEL = -1

# Single braces are filled in once for a set of spans, and double ones for each call.
WHOLE_DAYS = """
    SELECT {n}, {article}, {day}, {seconds}, 0, 0, {measure} {{more}} FROM articles_readerday
    WHERE reader_id = {{who:d}} {whole_from} {among} {group}
"""
FIRST_DAY = (
    "SELECT {n}, {article}, {day}, SUM(seconds - overlap_seconds), 0, 0, {measure} {{more}} {rest} {group}"
)
# For a span that starts after midnight. `+ 0` keeps SQL on the index of the reader's day.
REST_OF_A_DAY = """
    FROM articles_reading
    WHERE reader_id = {{who:d}} AND day = '{day}' AND opened_at >= '{since}' AND counted + 0 {among}
"""
# In place of WHOLE_DAYS and FIRST_DAY, for a span that `seeks_best`.
BEST = """
    SELECT {n}, CASE WHEN article_id = {{here:d}} OR ({keys}) IN (SELECT {keys} FROM (
            SELECT {keys} FROM {by_reader} WHERE reader_id = {{who:d}} ORDER BY id DESC LIMIT {gaining}
        ) AS newest) THEN article_id ELSE {others} END AS apart,
        {day}, SUM(seconds), 0, MAX({believed}), MAX(parts), MAX(length), NULL {{more}}
    FROM (
        SELECT {keys}, SUM(seconds) AS seconds, {all_parts} AS parts,
            MIN(CASE WHEN was < least_seconds OR least_seconds IS NULL THEN was ELSE least_seconds END)
                AS length
        FROM (
            SELECT article_id, day, seconds, parts, least_seconds AS was FROM articles_readerday
            WHERE reader_id = {{who:d}} {whole_from} {among} {first_day}
        ) AS saved LEFT JOIN articles_article ON id = article_id GROUP BY {keys}
    ) AS each_article GROUP BY apart {and_day}
"""
FIRST_DAY_OF_BEST = "UNION ALL SELECT article_id, day, seconds - overlap_seconds, parts, least_seconds {rest}"
LATEST = """
    SELECT {rank}, article_id, {day},
        CASE WHEN {summed} THEN 0 ELSE seconds - overlap_seconds END, id, seconds, {measure} {{last}}
    FROM {rows}
"""
ALL_LATEST = """
    (
        SELECT id, article_id, opened_at, day, seconds, overlap_seconds, counted, parts, least_seconds
            {{channel}}
        FROM {readings} WHERE {owner} = {{who:d}} ORDER BY id DESC LIMIT {latest}
    ) AS latest WHERE TRUE {among}
"""
# A reader's readings of one article have an index, which spares SQL a temporary table.
LATEST_OF_ONE = "{readings} WHERE reader_id = {{who:d}} {among} ORDER BY id DESC LIMIT {latest}"
BY_ARTICLE = {"mysql": "articles_reading FORCE INDEX (reading_by_reader)", "sqlite": "articles_reading"}
WITH_ITS_OWN_LIMIT = {"mysql": "({})", "sqlite": "SELECT * FROM ({})"}
# For a reader's latest. MySQL would take another index that starts with the reader, and sort all their rows.
BY_READER = {"mysql": "articles_reading FORCE INDEX (reading_latest_by_reader)", "sqlite": "articles_reading"}
OF_A_READER = {"owner": "reader_id", "summed": "counted", "latest": LATEST_OF_A_READER}
# Also those that an account has taken over: on a host's page its owner is still that visitor.
OF_A_VISITOR = {"owner": "visitor", "summed": 0, "latest": LATEST_OF_A_VISITOR}
# Three ways to fill PARTS, LENGTH_THEN and LENGTH_NOW.
MEASURE = "parts, least_seconds, {length}"
SUMMED_MEASURE = "{all_parts}, MIN(least_seconds), {length}"
NO_MEASURE = "NULL, NULL, NULL"
LENGTH = "(SELECT a.least_seconds FROM articles_article a WHERE a.id = {})"

SAVED = "SELECT id, seconds, parts FROM articles_reading WHERE id IN ({ids})"

ALL_PARTS = {"mysql": "BIT_OR(parts)", "sqlite": " | ".join(f"MAX(parts & {1 << n})" for n in range(COUNT))}
_BITS = " + ".join(f"(parts >> {n} & 1)" for n in range(COUNT))
BELIEVED = {
    "mysql": f"LEAST(BIT_COUNT(parts) * 100 DIV {COUNT}, seconds * 100 DIV IF(length, length, 1))",
    "sqlite": f"MIN(({_BITS}) * 100 / {COUNT}, seconds * 100 / COALESCE(NULLIF(length, 0), 1))",
}
DAY_NUMBER = {"mysql": "TO_DAYS(day) - 365", "sqlite": "CAST(JULIANDAY(day) - 1721424.5 AS INTEGER)"}


@lru_cache(maxsize=1024)
def statement(spans: "tuple[Span, ...]", is_reader: bool, zone: tzinfo) -> tuple[str, list[int]]:
    """The SQL, and for each span the rank that a reading needs to be in it."""
    starts = sorted({span.start for span in spans} - {LONG_AGO})
    after = [f"(opened_at >= '{connection.ops.adapt_datetimefield_value(start)}')" for start in starts]
    named = {pk for span in spans for pk in span.articles} if all(span.articles for span in spans) else ()
    measured = [span for span in spans if span.with_parts]
    length = (len(measured) == 1 and measured[0].length) or LENGTH.format("article_id")
    vendor, whose = connection.vendor, OF_A_READER if is_reader else OF_A_VISITOR
    if is_of_one := is_reader and len(named) == 1:
        rows, readings = LATEST_OF_ONE, BY_ARTICLE[vendor]
    else:
        rows, readings = ALL_LATEST, BY_READER[vendor] if is_reader else "articles_reading"
    latest = LATEST.format(
        rank=" + ".join(["0", *after]),
        day=DAY_NUMBER[vendor],
        measure=MEASURE.format(length=length) if measured else NO_MEASURE,
        rows=rows.format(readings=readings, among=_among("article_id", named), **whose),
        **whose,
    )
    if is_of_one:
        latest = WITH_ITS_OWN_LIMIT[vendor].format(latest)
    sums = [piece for n, span in enumerate(spans) if is_reader for piece in _sums(n, span, zone)]
    ranks = [sum(start <= span.start for start in starts) for span in spans]
    return " UNION ALL ".join([*sums, latest]), ranks


def _among(column: str, articles: Iterable[int]) -> str:
    ids = ",".join(f"{pk:d}" for pk in articles)
    return ids and f"AND {column} IN ({ids})"


def _sums(n: int, span: "Span", zone: tzinfo) -> Iterator[str]:
    """Whole days come from the reader's totals. Only the readings themselves can tell of part of a day."""
    start, rest = span.start.astimezone(zone), ""
    if span.start > LONG_AGO and not is_midnight(start):
        since = connection.ops.adapt_datetimefield_value(span.start)
        rest = REST_OF_A_DAY.format(
            day=start.date(), since=since, among=_among("article_id + 0", span.articles)
        )
    whole_days: dict[str, object] = {
        "n": n,
        "day": DAY_NUMBER[connection.vendor] if span.by == "day" else date.max.toordinal(),
        "among": _among("article_id", span.articles),
        "whole_from": f"AND day >= '{start.date() + timedelta(days=bool(rest))}'" if span.since else "",
    }
    if span.seeks_best:
        yield _best(span, whole_days, rest)
        return
    by_article = "GROUP BY article_id" if span.by == "article" and len(span.articles) != 1 else ""
    article = "article_id" if by_article else next(iter(span.articles), 0)
    single, summed = NO_MEASURE, NO_MEASURE
    if span.with_parts:
        length = span.length or LENGTH.format(article)
        single = MEASURE.format(length=length)
        summed = SUMMED_MEASURE.format(all_parts=ALL_PARTS[connection.vendor], length=length)
    if span.by == "article" and span.articles:  # They have few rows, and summing would cost SQL more.
        yield WHOLE_DAYS.format(article=article, seconds="seconds", measure=single, group="", **whole_days)
    else:
        group = "GROUP BY day" if span.by == "day" else by_article
        yield WHOLE_DAYS.format(
            article=article, seconds="SUM(seconds)", measure=summed, group=group, **whole_days
        )
    if rest:
        yield FIRST_DAY.format(
            n=n, article=article, day=start.toordinal(), measure=summed, rest=rest, group=by_article
        )


def _best(span: "Span", whole_days: dict[str, object], rest: str) -> str:
    and_day = ", day" if span.by == "day" else ""
    return BEST.format(
        keys=f"article_id{and_day}",
        and_day=and_day,
        first_day=rest and FIRST_DAY_OF_BEST.format(rest=rest),
        all_parts=ALL_PARTS[connection.vendor],
        believed=BELIEVED[connection.vendor],
        by_reader=BY_READER[connection.vendor],
        gaining=GAINING,
        others=OTHERS,
        **whole_days,
    )
