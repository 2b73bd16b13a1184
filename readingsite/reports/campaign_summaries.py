"""Keeps a campaign's CampaignDay rows in step with its readings and wins."""

from bisect import bisect_left
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping
from datetime import date, timedelta
from functools import partial
from hashlib import sha256
from itertools import chain
from typing import Any

from django.db.models import Case, F, IntegerField, Q, QuerySet, Sum, When
from django.db.models.functions import Coalesce
from django.utils import timezone

from articles.models import ArticleDay, Reading
from articles.reading.parts import Coverage, shortest
from readingsite.accounts.models import User
from readingsite.campaigns.models import Campaign
from readingsite.core.db import listed, one_snapshot, stream
from readingsite.reports.day_summaries import OTHER, day_marks, top_channels
from readingsite.reports.freshness import Stale
from readingsite.reports.funnel import lengths_for
from readingsite.reports.models import CampaignDay, RewardDay
from readingsite.reports.people import COUNTED, LATEST, WHO, Row, as_opened, is_account, people
from readingsite.reports.periods import Period
from readingsite.reports.reward_summaries import ROW_WEIGHT
from readingsite.rewards.models import Unit
from readingsite.rewards.requirement import UNMEASURED

# A reader returns by reading this many days later.
RETURN_DAYS = (1, 7)


def campaigns() -> QuerySet[Campaign]:
    return Campaign.objects.exclude(status=Campaign.Status.DRAFT)


def last_day(campaign: Campaign) -> date:
    if campaign.ended_at:
        return max(campaign.starts_on, min(campaign.ends_on, timezone.localdate(campaign.ended_at)))
    return campaign.ends_on


def last_day_watched(campaign: Campaign) -> date:
    return last_day(campaign) + timedelta(days=max(RETURN_DAYS))


def article_ids(campaign: Campaign) -> set[int]:
    """Empty means every article. A plan may have been changed since it made a reward."""
    named = [
        *campaign.plans.values_list("any_article", "articles"),
        *campaign.rewards().values_list("any_article", "article"),
        *campaign.rewards().values_list("any_article", "articles"),
    ]
    return set() if any(every for every, _pk in named) else {pk for _every, pk in named if pk}


class _Day:
    """The counts of one CampaignDay."""

    def __init__(self) -> None:
        # By (channel, whether it is their first day, whether they are new).
        self.readers: Counter[tuple[str, bool, bool]] = Counter()
        self.cohorts: Counter[str] = Counter({"winners+0": 0})
        self.streaks: dict[str, Counter[int]] = defaultdict(Counter)

    def fields(self) -> dict[str, Any]:
        by_channel: dict[str, Counter[str]] = defaultdict(Counter)
        for (tag, first, new), number in self.readers.items():
            by_channel[tag].update(readers=number, first=first * number, new=new * number)
        named = top_channels({tag: (numbers["readers"],) for tag, numbers in by_channel.items()})
        folded: dict[str, Counter[str]] = defaultdict(Counter)
        for tag, numbers in by_channel.items():
            folded[tag if tag in named else OTHER].update(numbers)
        return {"by_channel": folded, "cohorts": self.cohorts, "streaks": self.streaks}


# A deleted account's overlap counts again, as a visitor's would.
WITHOUT_OVERLAP = Case(
    When(reader=None, then="seconds"),
    default=F("seconds") - F("overlap_seconds"),
    output_field=IntegerField(),
)
COLUMNS = ("opened_at", "article", "day", "channel", "seconds", WITHOUT_OVERLAP, "parts", "least_seconds")
DAY, SAVED, EARNED = 3, 5, 6
COHORTS = [(timedelta(later), f"winners+{later}", f"others+{later}") for later in (0, *RETURN_DAYS)]


class Audience:
    """Counts some days of one campaign, some people at a time."""

    def __init__(self, campaign: Campaign, days: Iterable[date]) -> None:
        self.campaign, self.days = campaign, {day: _Day() for day in days}
        self.articles, self.last_day = article_ids(campaign), last_day(campaign)
        self.ends, self.last_counted = as_opened(campaign.ended_at), max(self.days)
        rewards = list(campaign.rewards())
        self.streaks = {str(each.pk): each.requirement for each in rewards if each.streak_days}
        self.lengths = lengths_for(self.streaks.values())
        self.winners: dict[date, set[int]] = defaultdict(set)
        won_on = {day - back for day in self.days for back, *_names in COHORTS}
        wins: Any = Unit.objects.filter(reward__in=[each.pk for each in rewards], state=Unit.State.WON)
        for page in stream(wins.filter(won_on__in=won_on).values_list("reader", "won_on")):
            for reader_id, day in page:
                self.winners[day].add(reader_id)
        for day, counts in self.days.items():
            counts.cohorts["winners+0"] = len(self.winners[day])

    def add(
        self, by_day: Mapping[date, list[Row]], accounts: set[int], known_from: Mapping[int, date]
    ) -> None:
        """Takes all of some people's readings, which are accounts, and after which day each is not new."""
        took_part: dict[date, set[int]] = defaultdict(set)
        have_taken_part: set[int] = set()
        for day in sorted(day for day in by_day if self.campaign.starts_on <= day <= self.last_counted):
            channels, took_part[day] = (
                self._readers(day, by_day[day]) if day <= self.last_day else ({}, set())
            )
            if figures := self.days.get(day):
                figures.readers.update(
                    (tag, person not in have_taken_part, known_from.get(person, day) >= day)
                    for person, tag in channels.items()
                )
                came = accounts.intersection([row[0] for row in by_day[day] if row[SAVED]])
                self._add_to_cohorts(figures, day, came, took_part)
            have_taken_part |= took_part[day]
        if self.streaks:
            self._add_to_streaks(by_day, accounts)

    def _readers(self, day: date, rows: list[Row]) -> tuple[dict[int, str], set[int]]:
        """The channel of each who read in the campaign that day, and those of them who earned time."""
        channels, took_part = dict[int, str](), set()
        # A campaign that was ended has only a part of its last day.
        ends, articles = self.ends if day == self.last_day else LATEST, self.articles
        for person, opened, article_id, _day, tag, saved, earned, _mask, _length in rows:
            if saved and opened < ends and (not articles or article_id in articles):
                channels.setdefault(person, tag)
                if earned:
                    took_part.add(person)
        return channels, took_part

    def _add_to_cohorts(
        self, figures: _Day, day: date, came: set[int], took_part: Mapping[date, set[int]]
    ) -> None:
        for back, winners, others in COHORTS:
            won = came & self.winners[day - back]
            if won and back:
                figures.cohorts[winners] += len(won)
            if rest := (came & took_part[day - back]) - won:
                figures.cohorts[others] += len(rest)

    def _add_to_streaks(self, by_day: Mapping[date, list[Row]], accounts: set[int]) -> None:
        """Each reader counts on the day when they first had each number of days in a row."""
        seconds: dict[int, dict[tuple[int, date], int]] = defaultdict(lambda: defaultdict(int))
        measures: dict[int, dict[tuple[int, date], Coverage]] = defaultdict(lambda: defaultdict(Coverage))
        rows = (by_day[day] for day in by_day if self.campaign.starts_on <= day <= self.last_day)
        for person, opened, article_id, day, _tag, _saved, earned, mask, length in chain.from_iterable(rows):
            if person not in accounts:
                continue
            if self.lengths and (earned or mask):
                measures[person][article_id, day].add(
                    mask, earned, shortest(length, self.lengths.get(article_id))
                )
            if earned and (opened < self.ends or day < self.last_day):
                seconds[person][article_id, day] += earned
        for key, requirement in self.streaks.items():
            for person, own in seconds.items():
                longest = 0
                for day, run in requirement.runs(own, measures.get(person, UNMEASURED)).items():
                    if longest < run <= requirement.streak_days:
                        longest = run
                        if figures := self.days.get(day):
                            figures.streaks[key][run] += 1


def _count(audiences: list[Audience]) -> None:
    """In one pass over the readings for all of them."""
    recent = ArticleDay.objects.filter(day__in={day for each in audiences for day in each.days})
    pruned = sorted(ArticleDay.objects.filter(pruned=True).values_list("day", flat=True).distinct())
    # Once a campaign is over, only accounts are followed. As an expression, so that no index is tried.
    followed = Q(day__lte=max(each.last_day for each in audiences)) | Q(account__gt=0)
    readings = Reading.objects.alias(account=Coalesce("reader", 0))
    readings = readings.filter(COUNTED, followed, Q(seconds__gt=0) | Q(parts__gt=0))
    for rows in people(readings, list(recent), COLUMNS, runs_queries=bool(pruned)):
        by_day = defaultdict(list)
        for row in rows:
            by_day[row[DAY]].append(row)
        accounts = set(filter(is_account, set(map(WHO, rows))))
        known_from = {row[0]: row[DAY] for row in reversed(rows) if row[EARNED]}
        for pk, day in _lost_from(accounts, pruned).items() if pruned else ():
            known_from[pk] = min(day, known_from.get(pk, day))
        for each in audiences:
            each.add(by_day, accounts, known_from)


def _lost_from(reader_ids: Iterable[int], pruned: list[date]) -> dict[int, date]:
    """For each account, the first day since it joined whose readings have been deleted."""
    joined = User.objects.filter(pk__in=listed(reader_ids)).values_list("pk", "date_joined")
    places = {pk: bisect_left(pruned, timezone.localdate(at)) for pk, at in joined}
    return {pk: pruned[place] for pk, place in places.items() if place < len(pruned)}


def stale_campaign_days(campaigns: Iterable[Campaign]) -> Iterator[Stale]:
    """Wins are noticed through the rewards' summaries, so bring those up to date first."""
    for campaign in campaigns:
        rows = list(CampaignDay.objects.filter(campaign=campaign).only("day", "mark", "updated_at", "final"))
        if any(row.final for row in rows):
            continue
        known = {row.day: (row.mark, row.updated_at) for row in rows}
        for day, mark, readings in _marks(campaign):
            summarised, updated_at = known.get(day, (None, None))
            if summarised != mark:
                key, name = (campaign, day, mark), f"campaign {campaign.slug}"
                yield Stale(
                    readings * ROW_WEIGHT, updated_at, partial(update_campaign_days, [key]), name, key
                )


def _marks(campaign: Campaign) -> Iterator[tuple[date, str, int]]:
    """For each day with reading or wins: a mark of it and all the days before, and its readings."""
    period = Period(campaign.starts_on, last_day_watched(campaign))
    read = day_marks(period.q)
    wins = RewardDay.objects.filter(period.q, ~Q(won=0), reward__minted__plan__campaign=campaign)
    won = dict(wins.values_list("day").annotate(Sum("won")))
    streaks = list(campaign.rewards().filter(streak_days__gt=0).values_list("pk", flat=True))
    terms = period, sorted(article_ids(campaign)), streaks
    so_far = sha256(f"{terms!r}{campaign.ended_at or ''}".encode())
    # A day whose only article was deleted has nothing left but its row.
    kept = CampaignDay.objects.filter(period.q, campaign=campaign).values_list("day", flat=True)
    for day in sorted({*read, *won, *kept}):
        mark, readings = read.get(day, ("", 0))
        so_far.update(f"{day} {mark} {won.get(day, 0)};".encode())
        yield day, so_far.hexdigest(), readings


def update_campaign_days(days: list[tuple[Campaign, date, str]]) -> None:
    """Each has its mark, which is older than the figures, so a change in between leaves the day stale."""
    now = timezone.now()
    marks: dict[Campaign, dict[date, str]] = defaultdict(dict)
    for campaign, day, mark in days:
        marks[campaign][day] = mark
    with one_snapshot():
        audiences = [Audience(campaign, own) for campaign, own in marks.items()]
        _count(audiences)
    for each in audiences:
        for day, figures in each.days.items():
            CampaignDay.objects.bulk_create(
                [CampaignDay(campaign=each.campaign, day=day)], ignore_conflicts=True
            )
            row = CampaignDay.objects.filter(campaign=each.campaign, day=day, final=False)
            row.update(mark=marks[each.campaign][day], updated_at=now, **figures.fields())


def make_final(day: date) -> list[Campaign]:
    """Call it before deleting readings of this day. Returns the campaigns that it bears on."""
    started = campaigns().filter(starts_on__lte=day)
    watching = [each for each in started if day <= last_day_watched(each)]
    for stale in stale_campaign_days(watching):
        stale.update()
    CampaignDay.objects.filter(campaign__in=watching, final=False).update(final=True)
    return watching
