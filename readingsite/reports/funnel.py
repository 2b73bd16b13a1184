"""Counts who read, qualified, won and was paid for one reward, by day and channel."""

from bisect import bisect_right
from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping
from datetime import date, datetime, timedelta
from functools import cache
from itertools import chain, groupby
from operator import itemgetter
from typing import Any, NamedTuple

from django.db.models import Count, F, Q, QuerySet, Sum
from django.db.models.functions import Coalesce
from django.utils import timezone

from articles.models import Article, ArticleDay, Reading
from articles.reading.parts import Coverage, shortest
from coupons.models import Redemption
from readingsite.core.db import chunks, listed, stream
from readingsite.reports.models import PrunedVisitors, TidiedVisitor
from readingsite.reports.people import COUNTED, EARLIEST, WHO, Row, as_opened, of_articles, people, rows_of
from readingsite.rewards.models import Reward, Unit
from readingsite.rewards.requirement import Requirement
from readingsite.wallet.ledger import STANDING_FEN
from readingsite.wallet.models import Withdrawal

# `starts_at`, in SQL.
START = Coalesce("read_since", "opens_at")


def has_reading(reward: Reward) -> bool:
    return bool(reward.article_id or reward.has_articles or reward.any_article)


def counts(reward: Reward, article_id: int) -> bool:
    if reward.has_articles:
        return reward.requirement.counts(article_id)
    return reward.any_article or reward.article_id == article_id


def counting(article_ids: Collection[int]) -> Q:
    """For the rewards that count reading of any of these articles."""
    sets = Reward.articles.through.objects.filter(article__in=article_ids).values("reward")
    return Q(article__in=article_ids) | Q(pk__in=sets) | Q(any_article=True)


def starts_at(reward: Reward) -> datetime:
    """A packet at 20:00 for that day's reading has had its readers since midnight."""
    start = reward.read_since or reward.opens_at
    assert start, "a published reward has an opening time"
    return start


def first_day(reward: Reward) -> date:
    """Of the reading that can unlock it."""
    return timezone.localdate(reward.read_since) if reward.read_since else date.min


def days_counted(reward: Reward) -> tuple[date, date]:
    end = ends_at(reward)
    return first_day(reward), timezone.localdate(end - timedelta.resolution) if end else date.max


Place = tuple[date, str]
# By person.
Places = dict[int, Place]
Figures = defaultdict[Place, Counter[str]]


def ends_at(reward: Reward) -> datetime | None:
    return min(filter(None, [reward.closes_at, reward.closed_at]), default=None)


def wins(reward: Reward) -> QuerySet[Unit]:
    return Unit.objects.filter(reward=reward.pk, state=Unit.State.WON)


def lengths_for(requirements: Iterable[Requirement]) -> dict[int, int | None]:
    """The present length of each article whose parts they count."""
    named = [each.articles for each in requirements if each.min_percent]
    articles = Article.objects.filter(pk__in={pk for some in named for pk in some})
    return dict((articles if all(named) else Article.objects.all()).values_list("pk", "least_seconds"))


COLUMNS = (
    *("opened_at", "article", "day", "channel", "seconds", "overlap_seconds"),
    *("parts", "least_seconds", "visitor"),
)
VISITOR = itemgetter(-1)


class _Funnel:
    """One reward's read, qualified and seconds from `since` on. Earlier days do not depend on these."""

    def __init__(self, reward: Reward, since: date) -> None:
        self.reward, self.requirement, self.since = reward, reward.requirement, since
        self.first_day, self.last_day = days_counted(reward)
        self.counts_from = as_opened(reward.read_since, EARLIEST)
        self.opens, self.ends = as_opened(starts_at(reward)), as_opened(ends_at(reward))
        self.any_tidied = TidiedVisitor.objects.filter(reward=reward.pk).exists()
        held: Any = wins(reward).values_list("reader", "won_on", "channel")
        self.wins: Places = {row[0]: row[1:] for page in stream(held) for row in page}
        self.winners = [pk for pk, (day, _channel) in self.wins.items() if day >= since]
        # Whether reading before `since` counts too.
        self.looks_back = self.first_day < since
        self.read: Counter[Place] = Counter()
        self.qualified: Counter[Place] = Counter()
        self.seconds: dict[Place, int] = defaultdict(int)

    def counts(self, opened: datetime, article_id: int, day: date) -> bool:
        return (
            self.counts_from <= opened < self.ends
            and day >= self.first_day
            and self.requirement.counts(article_id)
        )

    def is_moved_by(self, figures: ArticleDay) -> bool:
        return self.since <= figures.day <= self.last_day and self.requirement.counts(figures.article_id)

    def add(self, rows: list[Row], lengths: Mapping[int, int | None]) -> None:
        """Takes all that it counts of some people's readings."""
        read, qualified = self._follow(rows, lengths)
        # The grab counts time read before opening too, so a winner may not have read since.
        for person in self.wins.keys() & set(map(WHO, rows)):
            win = self.wins[person]
            for places in (read, qualified):
                if person not in places or win[0] < places[person][0]:
                    places[person] = win
        if self.any_tidied and (tidied := tidied_among(self.reward, map(VISITOR, rows))):
            for person in {WHO(row) for row in rows if VISITOR(row) in tidied}:
                read.pop(person, None)
                if not self.reward.asks_reading:
                    qualified.pop(person, None)
        self.read.update(read.values())
        self.qualified.update(qualified.values())

    def _follow(self, rows: list[Row], lengths: Mapping[int, int | None]) -> tuple[Places, Places]:
        """Adds up the seconds, and gives where each person first read and where they qualified."""
        requirement = self.requirement
        is_a_sum, days = requirement.is_a_sum, requirement.streak_days or 1
        # Nobody with less in all has met it, which spares most of the asking.
        least = requirement.min_seconds * days
        read: Places = {}
        qualified: Places = {}
        seconds: dict[tuple[int, date], int] = {}
        measures: dict[tuple[int, date], Coverage] = defaultdict(Coverage)
        last_person, in_all = None, 0
        for person, opened, article_id, day, channel, saved, overlap, mask, length, _visitor in rows:
            if person != last_person:
                last_person, in_all, seconds = person, 0, {}
                measures.clear()
            in_all += (earned := saved - overlap)
            if not is_a_sum and person not in qualified:
                seconds[article_id, day] = seconds.get((article_id, day), 0) + earned
                if requirement.min_percent:
                    measures[article_id, day].add(mask, earned, shortest(length, lengths.get(article_id)))
            if opened >= self.opens:
                place = day, channel
                self.seconds[place] += earned
                read.setdefault(person, place)
                if in_all < least or person in qualified:
                    continue
                if is_a_sum or (len(seconds) >= days and requirement.is_met(seconds, measures)):
                    qualified[person] = place
        return read, qualified

    def add_to(self, figures: Figures) -> None:
        for name, by_place in (("read", self.read), ("qualified", self.qualified), ("seconds", self.seconds)):
            for place, number in by_place.items():
                if place[0] >= self.since:
                    figures[place][name] += number
        _count_pruned_visitors(self.reward, self.since, figures)


def count_readers(wanted: Collection[tuple[Reward, date, Figures]]) -> None:
    """Adds to each reward's figures from its day on, in one pass over the readings for all of them."""
    if not (funnels := [_Funnel(reward, since) for reward, since, _figures in wanted]):
        return
    lengths = lengths_for(each.requirement for each in funnels)
    share_out = _Sharer(funnels)
    for rows in _readers_of(funnels):
        for each, share in share_out(rows):
            each.add(share, lengths)
    for each, (_reward, _since, figures) in zip(funnels, wanted, strict=True):
        each.add_to(figures)


class _Sharer:
    """Gives each funnel what it counts of those who moved it, and spends no time on the other funnels."""

    def __init__(self, funnels: list[_Funnel]) -> None:
        self.funnels, self.moved_by = funnels, cache(self._moved_by)
        # Between two of these moments, the same rewards count an article.
        self.changes = sorted({EARLIEST, *(at for each in funnels for at in (each.counts_from, each.ends))})
        self.won: dict[int, list[_Funnel]] = defaultdict(list)
        for each in funnels:
            for pk in each.winners if each.looks_back else ():
                self.won[pk].append(each)

    def _moved_by(self, span: int, article_id: int, day: date) -> list[_Funnel]:
        opened = self.changes[span - 1]
        return [each for each in self.funnels if day >= each.since and each.counts(opened, article_id, day)]

    def __call__(self, rows: list[Row]) -> Iterator[tuple[_Funnel, list[Row]]]:
        shares: dict[_Funnel, list[Row]] = defaultdict(list)
        for row in rows:
            for each in self.moved_by(bisect_right(self.changes, row[1]), row[2], row[3]):
                shares[each].append(row)
        for person in self.won.keys() & set(map(WHO, rows)):
            for each in self.won[person]:
                shares[each] += rows_of(person, rows)
        for each, share in shares.items():
            if each.looks_back:
                theirs = (row for person in set(map(WHO, share)) for row in rows_of(person, rows))
                share = [row for row in theirs if each.counts(*row[1:4])]
            yield each, share


def _readers_of(funnels: list[_Funnel]) -> Iterator[list[Row]]:
    """All who may have changed one, with every reading that one may count."""
    of_any = [each for each in funnels if not each.requirement.articles]
    of_some = [each for each in funnels if each.requirement.articles]
    named = {pk for each in of_some for pk in each.requirement.articles}
    counted = Q(pk__in=[])
    for group, articles in ((of_any, Q()), (of_some, of_articles(named))):
        if group:
            starts, ends = (
                [each.reward.read_since for each in group],
                [ends_at(each.reward) for each in group],
            )
            since = Q(opened_at__gte=min(filter(None, starts))) if all(starts) else Q()
            until = Q(opened_at__lt=max(filter(None, ends))) if all(ends) else Q()
            counted |= COUNTED & articles & since & until
    span = min(each.since for each in funnels), max(each.last_day for each in funnels)
    read = ArticleDay.objects.filter(Q() if of_any else Q(article__in=named), day__range=span)
    return people(
        Reading.objects.filter(counted),
        [figures for figures in read if any(each.is_moved_by(figures) for each in funnels)],
        COLUMNS,
        also=(pk for each in funnels for pk in each.winners),
        runs_queries=any(each.any_tidied for each in funnels),
    )


def _count_pruned_visitors(reward: Reward, since: date, figures: Figures) -> None:
    days = PrunedVisitors.objects.filter(reward=reward.pk, day__gte=since)
    if end := ends_at(reward):
        days = days.filter(day__lte=timezone.localdate(end))
    for day, by_channel in days.values_list("day", "by_channel"):
        for channel, count in by_channel:
            figures[day, channel].update(read=count, qualified=0 if reward.asks_reading else count)


def tidied_among(reward: Reward, visitors: Iterable[int | None]) -> set[int]:
    rows = TidiedVisitor.objects.filter(reward=reward.pk, visitor__in=listed(set(filter(None, visitors))))
    return set(rows.values_list("visitor", flat=True))


def count_wins(wanted: Mapping[Reward, Figures]) -> None:
    """Adds won, reversed, used, cost_fen and what was paid, for every day."""
    for reward, figures in wanted.items():
        places = wins(reward).values("won_on", "channel")
        sums: dict[str, Any] = {"won": Count("pk"), "reversed": Count("reversal")}
        if reward.kind == "coupon":
            redeemed = Redemption.objects.filter(unit__reward=reward.pk, rolled_back_at=None)
            by_place = redeemed.values(won_on=F("unit__won_on"), channel=F("unit__channel"))
            rows: list[Any] = [
                *places.annotate(**sums),
                *by_place.annotate(used=Count("pk"), cost_fen=Sum("discount_fen")),
            ]
        else:
            rows = list(places.annotate(**sums, cost_fen=Sum(STANDING_FEN)))
        for row in rows:
            place = figures[row.pop("won_on"), row.pop("channel")]
            place.update({name: int(number) for name, number in row.items()})
    _count_paid({reward.pk: figures for reward, figures in wanted.items() if reward.kind != "coupon"})


def _count_paid(wanted: Mapping[int, Figures]) -> None:
    """A wallet pools its shares, so what a reader was paid covers theirs in the order won."""
    won = Unit.objects.filter(reward__in=list(wanted), state=Unit.State.WON)
    for some in chunks(set(won.values_list("reader", flat=True))):
        paid_fen = paid_fen_of(some)
        for share in shares_of(list(paid_fen)):
            covered = min(share.fen, paid_fen[share.reader_id] - share.earlier_fen)
            if covered > 0 and share.reward_id in wanted:
                step = "used" if covered == share.fen else "part_paid"
                wanted[share.reward_id][share.place].update({step: 1, "paid_fen": covered})


def paid_fen_of(reader_ids: list[int]) -> Counter[int]:
    """For those who have been paid."""
    paid: Counter[int] = Counter()
    theirs = Withdrawal.objects.filter(reader__in=listed(reader_ids))
    for reader_id, state, fen in theirs.values_list("reader", "state", "amount_fen"):
        if state == Withdrawal.State.PAID:
            paid[reader_id] += fen
    return paid


class WonShare(NamedTuple):
    reader_id: int
    reward_id: int
    place: Place
    # What stands of it, and of all that its reader won before it.
    fen: int
    earlier_fen: int


def shares_of(reader_ids: list[int]) -> Iterator[WonShare]:
    """Reader by reader, in the order won."""
    held = Unit.objects.filter(reader__in=listed(reader_ids), amount_fen__isnull=False)
    rows: Any = held.values_list("reader", "won_at", "pk", "reward", "won_on", "channel", STANDING_FEN)
    for reader_id, own in groupby(sorted(chain.from_iterable(stream(rows))), itemgetter(0)):
        earlier_fen = 0
        for *_order, reward_id, day, channel, fen in own:
            yield WonShare(reader_id, reward_id, (day, channel), fen, earlier_fen)
            earlier_fen += fen
