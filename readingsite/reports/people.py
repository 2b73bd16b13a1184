"""Fetches readings person by person, so that each is counted once and few are in memory at a time."""

from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator
from datetime import UTC, date, datetime
from operator import itemgetter
from typing import Any

from django.db.models import BigIntegerField, Expression, F, Max, Min, Q, QuerySet
from django.db.models.functions import Coalesce
from django.db.models.lookups import In

from articles.models import ArticleDay, Reading
from readingsite.core.db import chunks, listed, stream

# Not counted=True: MariaDB would intersect with that column's index, which holds every reading.
COUNTED = ~Q(counted=False)
# An account is its id, and outranks a visitor's cookie, which is negative. A reading with neither is a
# person of its own, above this number.
NAMELESS = 2**62
PERSON = Coalesce("reader", -F("visitor"), F("pk") + NAMELESS, output_field=BigIntegerField())
# Going through the table costs about a quarter as much for each row as going by an index.
SCAN_IS_QUICKER_BY = 4
LEAST_TO_SCAN_FOR = 5000

# The person, and then the columns that were asked for, as `stream` gives them.
Row = tuple[Any, ...]
WHO = itemgetter(0)
EARLIEST, LATEST = datetime.min, datetime.max  # noqa: DTZ901


def is_account(person: int) -> bool:
    return 0 < person < NAMELESS


def as_opened(moment: datetime | None, default: datetime = LATEST) -> datetime:
    """To compare with `opened_at` in a Row."""
    return moment.astimezone(UTC).replace(tzinfo=None) if moment else default


def of_articles(article_ids: Collection[int]) -> Q:
    """As an expression, so that the planner does not follow the article's index. None named means any."""
    return Q(In(F("article") + 0, list(article_ids))) if article_ids else Q()


def readings_of(day: date, days: Collection[ArticleDay]) -> QuerySet[Reading]:
    """The counted readings of these articles' days. If their ids lie close together, by those ids."""
    article_ids = [each.article_id for each in days]
    indexed = Reading.objects.filter(article__in=article_ids, day=day)
    if (wanted := sum(each.readings for each in days)) >= LEAST_TO_SCAN_FOR:
        ends = list(indexed.values_list("article", "day").annotate(Min("pk"), Max("pk")))
        first, last = min((row[2] for row in ends), default=0), max((row[3] for row in ends), default=0)
        if last - first < wanted * SCAN_IS_QUICKER_BY:
            return Reading.objects.filter(COUNTED, of_articles(article_ids), day=day, pk__range=(first, last))
    return indexed.filter(COUNTED)


def by_person(readings: QuerySet[Reading], columns: Iterable[str | Expression]) -> Iterator[list[Row]]:
    """Some people at a time, each with all their readings, oldest first. Run no query meanwhile."""
    ordered = readings.annotate(person=PERSON).order_by("person", "opened_at", "pk")
    rows: list[Row] = []
    for page in stream(ordered.values_list("person", *columns)):
        # The last person may go on in the next page.
        if whole := rows and bisect_left(rows, WHO(page[0]), key=WHO):
            yield rows[:whole]
            del rows[:whole]
        rows += page
    if rows:
        yield rows


def rows_of(person: int, rows: list[Row]) -> list[Row]:
    """In one of `by_person`'s lists."""
    return rows[bisect_left(rows, person, key=WHO) : bisect_right(rows, person, key=WHO)]


def people(
    readings: QuerySet[Reading],
    recent: Collection[ArticleDay],
    columns: Collection[str | Expression],
    *,
    also: Iterable[int] = (),
    runs_queries: bool = False,
) -> Iterator[list[Row]]:
    """`by_person`, for at least those who read on the `recent` days and the accounts in `also`.

    A caller that `runs_queries` between one list and the next must say so.
    """
    if not runs_queries and _is_much_of_the_table(sum(each.readings for each in recent)):
        yield from by_person(readings, columns)
        return
    found = {*also, *_who_read(readings, recent)}
    # As an expression, so that the planner follows the visitor's index.
    signed_out = readings.alias(account=Coalesce("reader", 0)).filter(account=0)
    for theirs, lookup, ids in (
        (readings, "reader__in", filter(is_account, found)),
        (signed_out, "visitor__in", (-person for person in found if person <= 0)),
        (readings, "pk__in", (person - NAMELESS for person in found if person > NAMELESS)),
    ):
        for some in chunks(ids):
            yield from list(by_person(theirs.filter(**{lookup: listed(some)}), columns))


def _is_much_of_the_table(readings: int) -> bool:
    if readings < LEAST_TO_SCAN_FOR:
        return False
    ids = Reading.objects.order_by("pk").values_list("pk", flat=True)
    first, last = ids.first() or 0, ids.last() or 0
    return last - first < readings * SCAN_IS_QUICKER_BY


def _who_read(readings: QuerySet[Reading], recent: Iterable[ArticleDay]) -> Iterator[int]:
    by_day = defaultdict(list)
    for each in recent:
        by_day[each.day].append(each)
    for day, days in by_day.items():
        for page in stream((readings & readings_of(day, days)).values_list(PERSON)):
            yield from map(WHO, page)
