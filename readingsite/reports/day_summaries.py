"""Works out a day's summaries from its readings."""

from bisect import bisect_left
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from datetime import date, datetime
from decimal import Decimal
from functools import partial
from heapq import nsmallest
from itertools import accumulate
from typing import Any

from django.db import transaction
from django.db.models import Count, Q, Sum
from django.utils import timezone

from articles.models import ArticleDay
from readingsite.core.db import lock_in_order, one_snapshot, retry_deadlocks
from readingsite.reports import attention
from readingsite.reports.attention import Attention, Manner
from readingsite.reports.freshness import Stale
from readingsite.reports.models import ArticleSummary, PrunedEmpties, SiteSummary
from readingsite.reports.people import PERSON, WHO, by_person, readings_of


def merge(parts: Iterable[Iterable[Sequence[Any]]]) -> Counter[Any]:
    """Adds up lists of (value, number) pairs."""
    total: dict[Any, int] = {}
    for pairs in parts:
        for value, number in pairs:
            total[value] = total.get(value, 0) + number
    return Counter(total)


def _nth(counts: Counter[int], rank: int) -> int:
    values = sorted(counts)
    return values[bisect_left(list(accumulate(counts[value] for value in values)), rank)]


def median(counts: Counter[int]) -> Decimal | None:
    if not (total := counts.total()):
        return None
    return Decimal(_nth(counts, (total + 1) // 2) + _nth(counts, total // 2 + 1)) / 2


def percentile(counts: Counter[int], percent: int) -> int | None:
    """By nearest rank: the least value that `percent` of them do not exceed."""
    return _nth(counts, -(-counts.total() * percent // 100)) if counts else None


def at_least(counts: Counter[int], up_to: int) -> list[int]:
    """How many reached 0, 1, 2 and so on."""
    return list(accumulate((-counts.get(value, 0) for value in range(up_to)), initial=counts.total()))


# Anyone can make up a channel's tag, so a day's figures name only the largest.
MOST_CHANNELS = 500
# All the rest together. No link can carry this tag.
OTHER = "*"


def top_channels(sizes: Mapping[str, tuple[int, ...]]) -> set[str]:
    """Ties go by tag, so the same figures always name the same channels."""
    ranks = (([-number for number in size], tag) for tag, size in sizes.items() if tag != OTHER)
    return {tag for _size, tag in nsmallest(MOST_CHANNELS, ranks)}


def with_other(numbers: Mapping[str, int], named: set[str]) -> Counter[str]:
    folded: Counter[str] = Counter()
    for tag, number in numbers.items():
        folded[tag if tag in named else OTHER] += number
    return folded


SUMS = ("readings", "seconds", "client_readings", "client_seconds", "measured", "read_through")
HISTOGRAMS = (
    "readings_by_seconds",
    "readings_by_depth",
    "readings_by_channel",
    "seconds_by_channel",
    "readings_by_host",
    "seconds_by_host",
    "attention",
)
COLUMNS = ("article", "seconds", "depth", "channel", "host", "client_reported", "parts")


def day_name(day: date) -> str:
    return f"day {day}"


def stale_article_days(article_id: int, within: Q) -> Iterator[Stale]:
    summaries = ArticleSummary.objects.filter(within, article=article_id)
    known = {
        day: (revision, at) for day, revision, at in summaries.values_list("day", "revision", "updated_at")
    }
    days = ArticleDay.objects.filter(within, article=article_id, pruned=False).order_by("day")
    for day, revision, readings in days.values_list("day", "revision", "readings"):
        summarised, updated_at = known.get(day, (None, None))
        if summarised != revision:
            yield Stale(readings, updated_at, partial(update_day, day, article_id), day_name(day))


def stale_site_days(within: Q) -> Iterator[Stale]:
    summaries = SiteSummary.objects.filter(within).values_list("day", "mark", "updated_at")
    known = {day: (mark, at) for day, mark, at in summaries}
    marks = day_marks(within)
    for day in sorted(marks.keys() | known.keys()):
        (mark, readings), (summarised, updated_at) = marks.get(day, ("", 0)), known.get(day, (None, None))
        if summarised != mark:
            yield Stale(readings, updated_at, partial(update_day, day), day_name(day))


def day_marks(within: Q) -> dict[date, tuple[str, int]]:
    days = ArticleDay.objects.filter(within).values_list("day")
    sums = days.annotate(Count("pk"), Sum("revision"), Sum("seconds"), Sum("readings"))
    return {day: (":".join(map(str, figures)), int(figures[-1])) for day, *figures in sums}


def update_day(day: date, article_id: int | None = None) -> None:
    """One article's summary, or with none named every article's and the site's."""
    scope = Q(day=day) if article_id is None else Q(day=day, article=article_id)
    now = timezone.now()
    with one_snapshot():
        days = list(ArticleDay.objects.filter(scope))
        known = dict(ArticleSummary.objects.filter(scope).values_list("article", "revision"))
        stale = [each for each in days if not each.pruned and known.get(each.article_id) != each.revision]
        summaries, readers = _summarise(day, stale, now)
        site = _summarise_site(day, days, summaries, readers, now) if days and article_id is None else None
    _save(day, days, summaries, site)
    if not days and article_id is None:
        SiteSummary.objects.filter(day=day).delete()


class _Tally:
    """One article's day. It has each of HISTOGRAMS."""

    def __init__(self) -> None:
        self.readers = self.client_readings = self.client_seconds = 0
        self.readings_by_seconds: dict[int, int] = defaultdict(int)
        self.readings_by_depth: dict[int, int] = defaultdict(int)
        self.readings_by_channel: dict[str, int] = defaultdict(int)
        self.seconds_by_channel: dict[str, int] = defaultdict(int)
        self.readings_by_host: dict[str, int] = defaultdict(int)
        self.seconds_by_host: dict[str, int] = defaultdict(int)
        self.attention: Counter[str] = Counter()
        self.last_person: int | None = None

    def fields(self, gone: PrunedEmpties) -> dict[str, Any]:
        """With the empty readings that have been deleted."""
        parts = {name: [getattr(self, name).items()] for name in HISTOGRAMS}
        parts["readings_by_seconds"].append([(0, gone.readings)] if gone.readings else [])
        parts["readings_by_depth"].append(gone.by_depth)
        parts["readings_by_channel"].append(gone.by_channel)
        parts["readings_by_host"].append(gone.by_host)
        parts["attention"].append(gone.attention)
        how = Attention(merge(parts["attention"]))
        return {
            "readers": self.readers + gone.readers,
            "readings": sum(self.readings_by_channel.values()) + gone.readings,
            "seconds": sum(self.seconds_by_channel.values()),
            "client_readings": self.client_readings + gone.client_readings,
            "client_seconds": self.client_seconds,
            "measured": how.measured,
            "read_through": how[Manner.THROUGH],
            **_histograms(parts),
        }


def _summarise(day: date, days: list[ArticleDay], now: datetime) -> tuple[list[ArticleSummary], int]:
    """Their summaries, and how many people their readings are of."""
    tallies = {each.article_id: _Tally() for each in days}
    readings, readers, measured = readings_of(day, days), 0, set()
    for rows in by_person(readings, COLUMNS):
        readers += len(set(map(WHO, rows)))
        for person, article_id, seconds, depth, channel, host, client_reported, mask in rows:
            tally = tallies[article_id]
            if person != tally.last_person:
                tally.readers, tally.last_person = tally.readers + 1, person
            tally.readings_by_seconds[seconds] += 1
            tally.readings_by_channel[channel] += 1
            tally.seconds_by_channel[channel] += seconds
            if host:
                tally.readings_by_host[host] += 1
                tally.seconds_by_host[host] += seconds
            if client_reported:  # Scrolling on another site cannot be seen.
                tally.client_readings += 1
                tally.client_seconds += seconds
            else:
                tally.readings_by_depth[depth] += 1
            if mask is not None:
                measured.add(article_id)
    for article_id, numbers in attention.by_article(day, readings, sorted(measured)).items():
        tallies[article_id].attention = numbers
    gone, nothing = PrunedEmpties.objects.in_bulk([each.pk for each in days]), PrunedEmpties()
    return [
        ArticleSummary(
            article_id=each.article_id,
            day=day,
            revision=each.revision,
            updated_at=now,
            **tallies[each.article_id].fields(gone.get(each.pk, nothing)),
        )
        for each in days
    ], readers


def _histograms(parts: dict[str, list[Any]]) -> dict[str, list[tuple[Any, int]]]:
    """Adds up each one's lists of pairs."""
    merged = {name: merge(lists) for name, lists in parts.items()}
    readings, seconds = merged["readings_by_channel"], merged["seconds_by_channel"]
    named = top_channels({tag: (count, seconds[tag]) for tag, count in readings.items()})
    merged["readings_by_channel"] = with_other(readings, named)
    merged["seconds_by_channel"] = with_other(seconds, named)
    return {name: sorted(numbers.items()) for name, numbers in merged.items()}


def _summarise_site(
    day: date, days: list[ArticleDay], new: list[ArticleSummary], their_readers: int, now: datetime
) -> SiteSummary:
    parts = [*new, *ArticleSummary.objects.filter(day=day).exclude(article__in=[s.article_id for s in new])]
    if any(each.pruned for each in days):
        # Readers cannot be told apart any more. Only deleting an article brings a pruned day here.
        before = SiteSummary.objects.filter(day=day).values_list("readers", flat=True)
        readers = min([*before, sum(part.readers for part in parts)])
    elif len(parts) == 1:
        readers = parts[0].readers
    else:
        readers = their_readers
        if len(new) < len(days):
            readers = readings_of(day, days).aggregate(people=Count(PERSON, distinct=True))["people"]
        readers += sum(PrunedEmpties.objects.filter(figures__in=days).values_list("site_readers", flat=True))
    return SiteSummary(
        day=day,
        mark=day_marks(Q(day=day))[day][0],
        updated_at=now,
        readers=readers,
        **{name: sum(getattr(part, name) for part in parts) for name in SUMS},
        **_histograms({name: [getattr(part, name) for part in parts] for name in HISTOGRAMS}),
    )


def lock_days(days: list[ArticleDay]) -> list[ArticleDay]:
    return lock_in_order(ArticleDay, (each.pk for each in days))


@retry_deadlocks
@transaction.atomic
def _save(
    day: date, days: list[ArticleDay], summaries: list[ArticleSummary], site: SiteSummary | None
) -> None:
    if {(each.pk, each.pruned) for each in lock_days(days)} != {(each.pk, each.pruned) for each in days}:
        return  # An article has gone, or pruning has since saved figures that are final.
    ArticleSummary.objects.filter(day=day, article__in=[each.article_id for each in summaries]).delete()
    ArticleSummary.objects.bulk_create(summaries, batch_size=20)
    if site:
        site.save()
