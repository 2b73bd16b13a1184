"""Keeps a reward's RewardDay rows, and its part of the time that rewards share, up to date."""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterator
from contextlib import nullcontext
from dataclasses import dataclass
from datetime import date, datetime
from functools import cached_property, partial
from hashlib import sha256
from itertools import groupby
from operator import itemgetter
from typing import Any

from django.db import transaction
from django.db.models import Case, Count, F, Q, QuerySet, Sum, When
from django.utils import timezone

from articles.models import ArticleDay, Reading
from readingsite.core.db import one_snapshot, retry_deadlocks
from readingsite.core.models import Mark
from readingsite.reports import funnel, trial
from readingsite.reports.day_summaries import OTHER, day_name, top_channels
from readingsite.reports.freshness import JOB, Failures, Stale
from readingsite.reports.funnel import counts, ends_at, starts_at
from readingsite.reports.models import RewardDay, RewardSummary, SharedDay
from readingsite.reports.people import readings_of
from readingsite.reports.periods import Period
from readingsite.reports.uses import Uses
from readingsite.rewards import audit
from readingsite.rewards.marks import COMMIT_MARGIN, win_marks
from readingsite.rewards.models import Reward, RewardQuerySet, Unit

READING_FIGURES = ("read", "qualified", "seconds")
WIN_FIGURES = ("won", "reversed", "used", "cost_fen", "part_paid", "paid_fen")
# A row here takes about twice as long as one in a day's summary.
ROW_WEIGHT = 2


@dataclass
class Change:
    before: RewardSummary
    after: RewardSummary
    # The first day whose readers must be counted again.
    since: date | None
    wins_changed: bool
    rows: int


def published() -> RewardQuerySet:
    return Reward.objects.exclude(status=Reward.Status.DRAFT).select_related("summary")


def stale_rewards(rewards: QuerySet[Reward], failures: Failures | None = None) -> Iterator[Stale]:
    if not (listed := list(rewards)):
        return
    sources = _Sources(listed)
    for reward in listed:
        name, update = audit.name(reward), partial(update_reward, reward.pk)
        with failures.noting(name) if failures else nullcontext():
            if change := _change(reward, sources):
                yield Stale(change.rows * ROW_WEIGHT, change.before.updated_at, update, name, reward.pk)


class _Sources:
    """What these rewards' summaries follow, in as many statements for a thousand as for one."""

    def __init__(self, rewards: list[Reward]) -> None:
        self.win_marks = {pk: str(mark) for pk, mark in win_marks([each.pk for each in rewards]).items()}
        known = {each.pk: each.summary for each in rewards if hasattr(each, "summary")}
        same = {pk: row.won for pk, row in known.items() if row.win_mark == self.win_marks.get(pk)}
        wins = Unit.objects.filter(reward__in=self.win_marks.keys() - same, state=Unit.State.WON)
        self.won = Counter(same | dict(wins.values_list("reward").annotate(Count("pk"))))
        # By reward, and then by article. None stands for all articles together.
        self.articles: dict[int, list[int | None]] = defaultdict(list)
        self.days: dict[int | None, list[tuple[date, int, int]]] = defaultdict(list)
        sets = Reward.articles.through.objects.filter(
            reward__in=[each for each in rewards if each.has_articles]
        )
        alone = [(each.pk, each.article_id) for each in rewards if each.article_id or each.any_article]
        for pk, article_id in [*alone, *sets.values_list("reward", "article")]:
            self.articles[pk].append(article_id)
        spans = [funnel.days_counted(each) for each in rewards]
        first, last = min(span[0] for span in spans), max(span[1] for span in spans)
        within = ArticleDay.objects.filter(day__range=(first, last))
        days = within.filter(article__in={pk for ids in self.articles.values() for pk in ids if pk})
        for article_id, day, revision, readings in days.values_list("article", "day", "revision", "readings"):
            self.days[article_id].append((day, revision, readings))
        if firsts := [funnel.first_day(each) for each in rewards if each.any_article]:
            site = within.filter(day__gte=min(firsts)).values_list("day")
            self.days[None] = list(site.annotate(Sum("revision"), Sum("readings")))

    @cached_property
    def uses(self) -> Uses:
        return Uses(Mark.of(JOB).get("uses", {}))

    def days_of(self, reward: Reward) -> list[tuple[date, int, int]]:
        """The day, revision and readings of each article's day that bears on it."""
        first, last = funnel.days_counted(reward)
        return [row for pk in self.articles[reward.pk] for row in self.days[pk] if first <= row[0] <= last]


def _change(reward: Reward, sources: _Sources) -> Change | None:
    before = getattr(reward, "summary", None) or RewardSummary(reward_id=reward.pk)
    end = funnel.ends_at(reward)
    after = RewardSummary(
        reward_id=reward.pk,
        ends_at=end,
        won=sources.won[reward.pk],
        win_mark=sources.win_marks.get(reward.pk, ""),
        use_mark=(sources.won[reward.pk] and sources.uses.mark(reward.pk)) or before.use_mark,
        version=before.version + 1,
        pruned=before.pruned,
    )
    wins_changed = before.won != after.won or bool(after.won and before.use_mark != after.use_mark)
    since, rows = None, after.won if wins_changed else 0
    if funnel.has_reading(reward) and not before.pruned:
        figures = sources.days_of(reward)
        for day, revision, _ in figures:
            after.revisions[day.isoformat()] = after.revisions.get(day.isoformat(), 0) + int(revision)
        if since := _first_changed_day(reward, before, after):
            rows += sum(int(readings) for day, _, readings in figures if day >= since)
    if since or wins_changed or not before.updated_at:
        return Change(before, after, since, wins_changed, rows)
    return None


def _first_changed_day(reward: Reward, before: RewardSummary, after: RewardSummary) -> date | None:
    opening_day = timezone.localdate(min(filter(None, [reward.opens_at, reward.read_since])))
    if not before.updated_at:
        return opening_day
    days = [date.fromisoformat(day) for day, _ in after.revisions.items() ^ before.revisions.items()]
    if after.ends_at != before.ends_at:
        days += [timezone.localdate(end) for end in (before.ends_at, after.ends_at) if end]
    if after.won != before.won:
        days.append(timezone.localdate(before.updated_at - COMMIT_MARGIN))
    return max(min(days), opening_day) if days else None


def update_reward(reward_id: int) -> None:
    update_rewards([reward_id])


def update_rewards(reward_ids: Collection[int]) -> None:
    while reward_ids:
        now, counted, reward_ids = timezone.now(), _count(reward_ids), []
        for reward, change, figures in counted:
            change.after.updated_at = now
            RewardSummary.objects.bulk_create([RewardSummary(reward_id=reward.pk)], ignore_conflicts=True)
            if change.wins_changed:  # First, since nothing comes back here once the summary is saved.
                trial.await_week(reward, (day for (day, _tag), numbers in figures.items() if numbers["won"]))
            if not _save(change.after, _with_other(figures)):
                reward_ids.append(reward.pk)


def _count(reward_ids: Collection[int]) -> list[tuple[Reward, Change, funnel.Figures]]:
    with one_snapshot():
        if not (rewards := list(published().filter(pk__in=reward_ids))):
            return []
        sources = _Sources(rewards)
        stale = [(each, change, _kept(change)) for each in rewards if (change := _change(each, sources))]
        funnel.count_readers(
            [(each, change.since, figures) for each, change, figures in stale if change.since]
        )
        funnel.count_wins({each: figures for each, change, figures in stale if change.wins_changed})
    return stale


def _kept(change: Change) -> funnel.Figures:
    """The figures that the change leaves as they are."""
    figures: funnel.Figures = defaultdict(Counter)
    row: Any
    for row in RewardDay.objects.filter(reward=change.after.pk).values():
        kept = [] if change.wins_changed else [*WIN_FIGURES]
        if not change.since or row["day"] < change.since:
            kept += READING_FIGURES
        figures[row["day"], row["channel"]].update({name: row[name] for name in kept})
    return figures


def _with_other(figures: funnel.Figures) -> funnel.Figures:
    """Wins rank first, so that a flood of visits cannot hide a channel that cost money."""
    sizes: dict[date, dict[str, tuple[int, ...]]] = defaultdict(dict)
    for (day, tag), numbers in figures.items():
        sizes[day][tag] = tuple(numbers[name] for name in ("won", "qualified", "read", "seconds"))
    named = {day: top_channels(tags) for day, tags in sizes.items()}
    folded: funnel.Figures = defaultdict(Counter)
    for (day, tag), numbers in figures.items():
        folded[day, tag if tag in named[day] else OTHER].update(numbers)
    return folded


@retry_deadlocks
@transaction.atomic
def _save(summary: RewardSummary, figures: funnel.Figures) -> bool:
    """False if another update, or pruning, has saved figures since these were begun."""
    stored = RewardSummary.objects.select_for_update().get(pk=summary.pk)
    if (stored.version + 1, stored.pruned) != (summary.version, summary.pruned):
        return False
    RewardDay.objects.filter(reward=summary.pk).delete()
    rows = (
        RewardDay(reward_id=summary.pk, day=d, channel=c, **n) for (d, c), n in figures.items() if n.total()
    )
    RewardDay.objects.bulk_create(rows, batch_size=1000)
    summary.save()
    return True


# By reward and channel.
Seconds = Counter[tuple[int, str]]


def ceded_seconds(period: Period) -> Iterator[tuple[int, date, str, int]]:
    """A reward, a day, a channel, and how many of the seconds there belong to other rewards."""
    for day, rows in SharedDay.objects.filter(period.q).values_list("day", "ceded"):
        for reward_id, channel, seconds in rows:
            yield reward_id, day, channel, seconds


def stale_shared_days(within: Q) -> Iterator[Stale]:
    """It follows the rewards' summaries, so bring those up to date first."""
    saved = SharedDay.objects.filter(within).values_list("day", "mark", "updated_at")
    known = {day: (mark, at) for day, mark, at in saved}
    rows = RewardDay.objects.filter(within, seconds__gt=0).values_list("day", "reward")
    sizes = dict(ArticleDay.objects.filter(within).values_list("day").annotate(Sum("readings")))
    for day, group in groupby(rows.annotate(Sum("seconds")).order_by("day", "reward"), itemgetter(0)):
        sums = [(reward_id, int(seconds)) for _day, reward_id, seconds in group]
        mark = sha256(repr(sums).encode()).hexdigest()
        summarised, updated_at = known.get(day, (None, None))
        if len(sums) > 1 and summarised != mark:
            yield Stale(int(sizes.get(day, 0)), updated_at, partial(_update, day, mark), day_name(day))


def _update(day: date, mark: str) -> None:
    """`mark` is older than the figures, so a change in between leaves the day stale."""
    now = timezone.now()
    with one_snapshot():
        rows = RewardDay.objects.filter(day=day, seconds__gt=0).values_list("reward", "channel", "seconds")
        counted = Counter({(reward_id, channel): seconds for reward_id, channel, seconds in rows})
        rewards = list(Reward.objects.filter(pk__in={pk for pk, _channel in counted}).order_by("pk"))
        days = {each.article_id: each for each in ArticleDay.objects.filter(day=day)}
        by_article = {pk: [each for each in rewards if counts(each, pk)] for pk in days}
        shared = {pk: rivals for pk, rivals in by_article.items() if len(rivals) > 1}
        if any(days[pk].pruned for pk in shared):
            ceded = _split_totals(shared, counted)
        else:
            ceded = _split_readings(readings_of(day, [days[pk] for pk in shared]), shared, counted)
    listed = [[*place, seconds] for place, seconds in ceded.items() if seconds]
    SharedDay.objects.bulk_create([SharedDay(day=day)], ignore_conflicts=True)
    SharedDay.objects.filter(day=day).update(mark=mark, updated_at=now, ceded=listed)


def _is_open(reward: Reward, moment: datetime) -> bool:
    end = ends_at(reward)
    return starts_at(reward) <= moment and (end is None or moment < end)


def _split_readings(
    readings: QuerySet[Reading], shared: dict[int, list[Reward]], counted: Seconds
) -> Seconds:
    rewards = {each for rivals in shared.values() for each in rivals}
    # Between two of these moments, the same rewards are open.
    changes = sorted({at for each in rewards for at in (starts_at(each), ends_at(each)) if at}, reverse=True)
    span = Case(*(When(opened_at__gte=at, then=n) for n, at in enumerate(changes)), default=-1)
    groups = readings.annotate(span=span).values_list("article", "span", "channel")
    ceded: Seconds = Counter()
    for article_id, n, channel, earned in groups.annotate(earned=Sum(F("seconds") - F("overlap_seconds"))):
        rivals = [each for each in shared[article_id] if n >= 0 and _is_open(each, changes[n])]
        seconds = int(earned)
        for place, reward in enumerate(rivals):
            kept = seconds // len(rivals) + (place < seconds % len(rivals))
            ceded[reward.pk, channel if (reward.pk, channel) in counted else OTHER] += seconds - kept
    return ceded


def _split_totals(shared: dict[int, list[Reward]], counted: Seconds) -> Seconds:
    """The readings have been deleted, so all of a reward's time is taken to be shared with all its rivals."""
    rivals: dict[int, set[Reward]] = defaultdict(set)
    for rewards in shared.values():
        for each in rewards:
            rivals[each.pk].update(rewards)
    return Counter({key: n - n // max(len(rivals[key[0]]), 1) for key, n in counted.items()})
