"""Raises readings to absolute totals in SQL. Saving the same totals twice adds nothing."""

from collections import defaultdict
from collections.abc import Collection, Mapping
from datetime import date

from articles.models import ArticleDay, Reading
from articles.store import Entry
from readingsite.core.sql import overwrite


def lock_readings(ids: Collection[int]) -> list[Reading]:
    """In key order, as every writer takes them, so that two writers queue and do not deadlock."""
    return list(Reading.objects.filter(pk__in=ids).order_by("pk").select_for_update())


def raise_totals(readings: list[Reading], entries: Mapping[int, Entry]) -> int:
    """Saves locked readings with their days' figures, and returns the seconds added."""
    changed = []
    added: dict[tuple[int, date], list[int]] = defaultdict(lambda: [0, 0])
    for reading in readings:
        before = (reading.seconds, reading.depth, reading.cursor_ms)
        if entry := entries.get(reading.pk):
            reading.seconds = max(reading.seconds, entry.seconds)
            reading.depth = max(reading.depth, entry.depth)
            reading.cursor_ms = max(reading.cursor_ms, entry.cursor_ms)
        if reading.counted and before == (reading.seconds, reading.depth, reading.cursor_ms):
            continue
        day = added[reading.article_id, reading.day]
        day[0] += not reading.counted
        day[1] += reading.seconds - (before[0] if reading.counted else 0)
        reading.counted = True
        changed.append(reading)
    overwrite(changed, ["seconds", "depth", "cursor_ms", "counted"])
    add_to_days(added)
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
    days = list(
        ArticleDay.objects.filter(pk__in=[ids[key] for key in added]).order_by("pk").select_for_update()
    )
    for figures in days:
        readings, seconds = added[figures.article_id, figures.day]
        figures.readings += readings
        figures.seconds += seconds
        figures.revision += 1
    overwrite(days, ["readings", "seconds", "revision"])
