"""Whether a larger share brought more reading. Among a lucky packet's winners, the amount is chance.

The winners of one packet on one day are a stratum, split at their middle amount. Each stratum is counted
once, when its week is over, and only sums are kept.
"""

import math
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import astuple, dataclass
from datetime import date, timedelta
from functools import partial
from itertools import accumulate, chain, groupby
from typing import Any, NamedTuple

from django.db.models import Q, Sum
from django.utils import timezone

from articles.models import ArticleDay, Reading
from articles.reading.models import ReaderDay
from readingsite.accounts.models import User
from readingsite.campaigns.models import Campaign
from readingsite.core.db import chunks, listed, one_snapshot, stream
from readingsite.reports.freshness import Stale
from readingsite.reports.models import TrialDay
from readingsite.rewards import audit
from readingsite.rewards.models import Reward, Unit
from redpackets.models import RedPacket

WEEK = timedelta(days=7)
# The week begins the day after the win, and a reading opened at its end can earn for another day.
WAIT = WEEK + timedelta(days=2)
Z_95 = 1.96
# With fewer, a few keen readers decide the result, and the interval is not to be trusted.
LEAST_IN_A_HALF = 30
LEAST_WHO_DIFFER = 10


@dataclass(frozen=True)
class Sample:
    """One measure of some winners."""

    size: int = 0
    total: int = 0
    squares: int = 0

    @classmethod
    def of(cls, values: Sequence[int]) -> "Sample":
        return cls(len(values), sum(values), sum(value * value for value in values))

    def __add__(self, other: "Sample") -> "Sample":
        return Sample(self.size + other.size, self.total + other.total, self.squares + other.squares)


class Effect(NamedTuple):
    """The halves' means, and how far their difference may be from the truth, 19 times in 20."""

    smaller: float
    larger: float
    margin: float

    @property
    def difference(self) -> float:
        return self.larger - self.smaller

    @property
    def interval(self) -> tuple[float, float]:
        return self.difference - self.margin, self.difference + self.margin


def compare(strata: Sequence[tuple[Sample, Sample]]) -> Effect:
    """Each stratum has somebody in both its smaller and its larger half, and weighs by its precision.

    The variance is that of dealing each stratum's shares out again. So it assumes nothing about the shape of
    the measure, and errs on the wide side if there is an effect.
    """
    weights = smaller_sum = larger_sum = variance = 0.0
    for smaller, larger in strata:
        both = smaller + larger
        weight = smaller.size * larger.size / both.size
        weights += weight
        smaller_sum += weight * smaller.total / smaller.size
        larger_sum += weight * larger.total / larger.size
        variance += weight * (both.size * both.squares - both.total**2) / (both.size * (both.size - 1))
    return Effect(smaller_sum / weights, larger_sum / weights, Z_95 * math.sqrt(variance) / weights)


@dataclass(frozen=True)
class Half:
    """Winners' shares, and their reading in the week after."""

    fen: Sample = Sample()
    seconds: Sample = Sample()
    came_back: Sample = Sample()

    @classmethod
    def of(cls, winners: Sequence[tuple[int, int]]) -> "Half":
        """Each winner's fen and seconds."""
        fen, seconds = [each[0] for each in winners], [each[1] for each in winners]
        return cls(Sample.of(fen), Sample.of(seconds), Sample.of([int(each > 0) for each in seconds]))

    def __add__(self, other: "Half") -> "Half":
        return Half(self.fen + other.fen, self.seconds + other.seconds, self.came_back + other.came_back)

    def __len__(self) -> int:
        return self.fen.size


def middle(amounts: Iterable[int]) -> int:
    """The most that is in the smaller half. Equal amounts stay together, so halves may differ in size."""
    ordered = sorted(amounts)
    sizes = {fen: len(list(same)) for fen, same in groupby(ordered)}
    cuts = zip(sizes, accumulate(sizes.values()), strict=True)
    return min(cuts, key=lambda cut: abs(2 * cut[1] - len(ordered)), default=(0, 0))[0]


class Result(NamedTuple):
    """A measure is None if there are too few winners to tell."""

    smaller: int
    larger: int
    fen: Effect | None = None
    seconds: Effect | None = None
    came_back: Effect | None = None


def estimate(strata: Iterable[tuple[Half, Half]]) -> Result:
    usable = [(smaller, larger) for smaller, larger in strata if smaller and larger]
    sizes = sum(len(pair[0]) for pair in usable), sum(len(pair[1]) for pair in usable)
    back = sum(half.came_back.total for pair in usable for half in pair)
    if min(sizes) < LEAST_IN_A_HALF or back < LEAST_WHO_DIFFER:
        return Result(*sizes)
    fen, seconds, came_back = (
        compare([(getattr(smaller, name), getattr(larger, name)) for smaller, larger in usable])
        for name in ("fen", "seconds", "came_back")
    )
    return Result(*sizes, fen, seconds, came_back if sum(sizes) - back >= LEAST_WHO_DIFFER else None)


class Group(NamedTuple):
    """Winners of one stratum whom any report will either all count or all leave out as repeats."""

    is_larger: bool
    # The ISO day of their last lucky win before this one, if they had one.
    won_before: str
    won_in_campaign_before: bool


def groups_of(row: TrialDay) -> Iterator[tuple[Group, Half]]:
    for group, samples in row.groups:
        yield Group(*group), Half(*(Sample(*each) for each in samples))


def is_lucky(reward: Reward) -> bool:
    return reward.kind == "redpacket" and reward.specific.split == RedPacket.Split.LUCKY


def await_week(reward: Reward, days: Iterable[date]) -> None:
    """Notes the days on which it was won, so that nothing has to search for them later."""
    if (listed := set(days)) and is_lucky(reward):
        rows = [TrialDay(reward_id=reward.pk, day=day) for day in sorted(listed)]
        TrialDay.objects.bulk_create(rows, ignore_conflicts=True)


def stale_trial_days(within: Q) -> Iterator[Stale]:
    """The rewards' summaries note the days, so bring those up to date first."""
    due = TrialDay.objects.filter(within, counted_at=None, day__lte=timezone.localdate() - WAIT)
    for row in list(due.select_related("reward").order_by("day", "pk")):
        # By its index: only the last few minutes' readings are uncounted, unless flushing has stopped.
        if not Reading.objects.filter(counted=False, day__lte=row.day + WEEK).exists():
            yield Stale(row.reward.stock, None, partial(_count, row), audit.name(row.reward))


def _count(row: TrialDay) -> None:
    week = Q(day__gt=row.day, day__lte=row.day + WEEK)
    found: dict[Group, list[tuple[int, int]]] = defaultdict(list)
    with one_snapshot():
        winners = _winners(row)
        cut = middle(fen for _reader, fen, _before, _in_campaign in winners)
        is_gone = ArticleDay.objects.filter(week, pruned=True).exists()
        by_reader = {} if is_gone else {winner[0]: winner for winner in winners}
        for some in chunks(by_reader):
            days = ReaderDay.objects.filter(week, reader__in=listed(some)).values_list("reader")
            seconds = dict(chain.from_iterable(stream(days.annotate(Sum("seconds")))))
            # An erased account's reading is unknown, which is not the same as none.
            silent = User.objects.filter(pk__in=listed(set(some) - seconds.keys()))
            known = {*seconds, *silent.values_list("pk", flat=True)}
            for reader_id, fen, before, in_campaign in (by_reader[pk] for pk in some):
                if reader_id in known:
                    group = Group(fen > cut, str(before or ""), bool(in_campaign))
                    found[group].append((fen, int(seconds.get(reader_id, 0))))
    TrialDay.objects.filter(pk=row.pk, counted_at=None).update(
        counted_at=timezone.now(),
        groups=[[group, astuple(Half.of(members))] for group, members in found.items()],
        unknown=len(winners) - sum(map(len, found.values())),
    )


def _winners(row: TrialDay) -> list[tuple[int, int, date | None, bool]]:
    """A reversed win stays: large shares are looked at harder, so dropping those would tilt the halves."""
    campaign = Campaign.objects.filter(plans__minted__reward=row.reward_id).first()
    won: Any = Unit.objects.filter(reward=row.reward_id, state=Unit.State.WON, won_on=row.day)
    pages = stream(won.values_list("reader", "won_at", "pk", "amount_fen"))
    wins = {each[0]: each[1:] for page in pages for each in page}
    before: dict[int, date] = {}
    in_campaign = set()
    for some in chunks(wins):
        # The rewards apart, since MySQL would begin a join from every packet there has been.
        theirs: Any = Unit.objects.filter(reader__in=listed(some), won_on__lte=row.day)
        theirs = theirs.exclude(reward=row.reward_id)
        pages = stream(theirs.values_list("reader", "reward", "won_on", "won_at", "pk"))
        earlier = [each[:3] for page in pages for each in page if each[3:] < wins[each[0]][:2]]
        packets = RedPacket.objects.filter(pk__in={each[1] for each in earlier}, split=RedPacket.Split.LUCKY)
        lucky = dict(packets.values_list("pk", "minted__plan__campaign"))
        for reader_id, reward_id, day in earlier:
            if reward_id in lucky:
                before[reader_id] = max(day, before.get(reader_id, day))
                if campaign and lucky[reward_id] == campaign.pk and day >= campaign.starts_on:
                    in_campaign.add(reader_id)
    return [(pk, fen or 0, before.get(pk), pk in in_campaign) for pk, (_at, _id, fen) in wins.items()]
