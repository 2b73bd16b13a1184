"""What must be read to unlock a reward, and how far one reader is. It asks nothing of SQL or Redis."""

from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass, field
from datetime import date, datetime, timedelta
from functools import cached_property
from typing import Any, NamedTuple

from django.utils import timezone

from articles.reading.parts import Coverage
from articles.reading.span_sql import OTHERS
from articles.reading.spans import Span

DAY = timedelta(days=1)
# A streak's progress goes back this far, or as far as the streak is long.
DAYS_SHOWN = 62

# By (article id, local day). On the day of `since`, only readings opened from then on may be in it.
Seconds = Mapping[tuple[int, date], int]
# The parts read, in the same way.
Measures = Mapping[tuple[int, date], Coverage]
UNMEASURED: Measures = {}


class Progress(NamedTuple):
    """How far one reader is."""

    seconds_read: int
    seconds_needed: int
    # What today's reading can still take off `seconds_needed`: less than all of it only in a streak.
    needed_today: int
    # What is read and needed, by `article` for a series, by `day` for a streak, or else empty.
    parts: list[dict[str, Any]]
    met: bool
    days_in_a_row: int = 0
    # None unless a share of the text is asked for. In a series it is the least, and in a streak today's.
    percent_read: int | None = None
    percent_needed: int = 0

    @property
    def is_done_for_today(self) -> bool:
        return not (self.needed_today or self.percent_needed)

    def described(self) -> dict[str, Any]:
        """As an arrival and a `read_more` refusal give it."""
        described = {
            "seconds_read": self.seconds_read,
            "seconds_needed": self.seconds_needed,
            "needed_today": self.needed_today,
            "days_in_a_row": self.days_in_a_row,
            "progress": self.parts,
        }
        if self.percent_read is not None:
            described |= {"percent_read": self.percent_read, "percent_needed": self.percent_needed}
        return described


@dataclass(frozen=True)
class Requirement:
    min_seconds: int = 0
    # Slugs by id, in reading order. Only the published ones of a set have slugs. Empty means any article.
    articles: Mapping[int, str | None] = field(default_factory=dict)
    each: bool = False
    since: datetime | None = None
    streak_days: int = 0
    # Of each article in a series, and otherwise of at least one: on each day, in a streak.
    min_percent: int = 0

    @cached_property
    def first_day(self) -> date | None:
        return timezone.localdate(self.since, timezone.get_default_timezone()) if self.since else None

    @cached_property
    def span(self) -> Span | None:
        """The reading to look up for it, if it asks for any."""
        if not (self.min_seconds or self.min_percent):
            return None
        articles, with_parts = tuple(self.articles), bool(self.min_percent)
        if self.streak_days:
            return Span(articles, self.since, "day", with_parts)
        return Span(articles, self.since, "article" if self.each or len(articles) == 1 else None, with_parts)

    def counts(self, article_id: int) -> bool:
        return not self.articles or article_id in self.articles

    @property
    def is_a_sum(self) -> bool:
        """Whether it asks only for `min_seconds` in all."""
        return not (self.each or self.streak_days or self.min_percent)

    def _sums(self, seconds: Seconds) -> defaultdict[Any, int]:
        """What counts: by day for a streak, and otherwise by article."""
        first, articles = self.first_day or date.min, self.articles
        sums: defaultdict[Any, int] = defaultdict(int)
        for (article_id, day), amount in seconds.items():
            if day >= first and (not articles or article_id in articles):
                sums[day if self.streak_days else article_id] += amount
        return sums

    def _percents(self, measures: Measures) -> dict[Any, int]:
        """The best of each day for a streak, and otherwise by article."""
        if not (self.min_percent and measures):
            return {}
        first, percents = self.first_day or date.min, defaultdict[Any, int](int)
        by_article: dict[int, Coverage] = defaultdict(Coverage)
        for (article_id, day), each in measures.items():
            if day >= first and (article_id == OTHERS or self.counts(article_id)):
                if self.streak_days:
                    percents[day] = max(percents[day], each.percent)
                else:
                    by_article[article_id].add(each.mask, each.seconds, each.length)
        return percents or {pk: each.percent for pk, each in by_article.items()}

    def coverage_of(self, article_id: int, measures: Measures, today: date) -> Coverage:
        """What one article has so far that counts, from which its page can follow the reading."""
        found, first = Coverage(), self.first_day or date.min
        for (pk, day), each in measures.items():
            if pk == article_id and (day == today if self.streak_days else day >= first):
                found.add(each.mask, each.seconds, each.length)
        return found

    def _runs(self, by_day: Mapping[date, int], percents: Mapping[date, int]) -> dict[date, int]:
        runs: dict[date, int] = {}
        for day in sorted(by_day):
            if by_day[day] >= self.min_seconds and percents.get(day, 0) >= self.min_percent:
                runs[day] = runs.get(day - DAY, 0) + 1
        return runs

    def runs(self, seconds: Seconds, measures: Measures) -> dict[date, int]:
        """For a streak: how many full days in a row end on each full day, oldest first."""
        return self._runs(self._sums(seconds), self._percents(measures))

    def is_met(self, seconds: Seconds, measures: Measures = UNMEASURED) -> bool:
        """As `progress` would say on any day, without listing a streak's days."""
        if self.streak_days:
            return self.streak_days in self.runs(seconds, measures).values()
        return self.progress(seconds, date.max, measures).met

    def progress(self, seconds: Seconds, today: date, measures: Measures = UNMEASURED) -> Progress:
        sums, percents = self._sums(seconds), self._percents(measures)
        if self.streak_days:
            return self._streak(sums, percents, today)
        if self.each:
            steps = self.articles.items()
            parts = [self._part("article", slug, sums[pk], percents.get(pk, 0)) for pk, slug in steps]
            needed = sum(part["seconds_needed"] for part in parts)
            read = self.min_seconds * len(parts) - needed
            percent = min((percents.get(pk, 0) for pk in self.articles), default=0)
        else:
            read, parts = sum(sums.values()), []
            needed, percent = max(0, self.min_seconds - read), max(percents.values(), default=0)
        met = not needed and percent >= self.min_percent
        return Progress(read, needed, needed, parts, met, **self._share(percent))

    def _share(self, percent: int) -> dict[str, Any]:
        if not self.min_percent:
            return {}
        return {"percent_read": percent, "percent_needed": max(0, self.min_percent - percent)}

    def _part(self, key: str, name: str | None, read: int, percent: int) -> dict[str, Any]:
        part = {key: name, "seconds_read": read, "seconds_needed": max(0, self.min_seconds - read)}
        return part | self._share(percent) if self.min_percent else part

    def _streak(self, by_day: Mapping[date, int], percents: Mapping[date, int], today: date) -> Progress:
        runs, whole = self._runs(by_day, percents), self.min_seconds * self.streak_days
        share = self._share(percents.get(today, 0))
        if met := self.streak_days in runs.values():
            run, read, needed_today = self.streak_days, whole, 0
            share = share and share | {"percent_needed": 0}
        elif today in runs:
            run, read, needed_today = runs[today], runs[today] * self.min_seconds, 0
        else:  # Yesterday's run stands until today is over.
            run, needed_today = runs.get(today - DAY, 0), max(0, self.min_seconds - by_day.get(today, 0))
            read = (run + 1) * self.min_seconds - needed_today
        since_first = (today - (self.first_day or min(by_day, default=today))).days + 1
        shown = min(since_first, max(DAYS_SHOWN, self.streak_days))
        days = (today - DAY * back for back in reversed(range(shown)))
        parts = [self._part("day", day.isoformat(), by_day.get(day, 0), percents.get(day, 0)) for day in days]
        return Progress(read, whole - read, needed_today, parts, met, run, **share)
