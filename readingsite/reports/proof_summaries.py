"""Counts people, and not readings, for a sponsor: who read a reward's or a campaign's articles, and how.

A day's row holds what that day changed: a reader who skimmed on Monday and finished on Tuesday takes one
from "skimmed" on Tuesday. So the rows add up, and only those who read since the last change are read again.
It is kept only while there is a link, and made final before readings are pruned.
"""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from datetime import date, datetime, timedelta
from functools import cached_property, partial
from hashlib import sha256
from itertools import groupby
from operator import itemgetter
from typing import Any

from django.db import transaction
from django.db.models import Max, Q, QuerySet, Subquery, Sum
from django.utils import timezone

from articles.models import Article, ArticleDay, Reading
from articles.reading import parts
from articles.reading.models import ReaderDay
from readingsite.accounts.models import Action, Doubt, User
from readingsite.campaigns.models import Campaign
from readingsite.core.clock import midnight
from readingsite.core.db import chunks, one_snapshot, retry_deadlocks
from readingsite.reports import funnel
from readingsite.reports.attention import Manner, manner_of, tally
from readingsite.reports.campaign_summaries import article_ids
from readingsite.reports.freshness import Stale
from readingsite.reports.models import Proof, ProofDay, ReportLink, Subject, of
from readingsite.reports.people import COUNTED, NAMELESS, WHO, is_account, of_articles, people
from readingsite.reports.reward_summaries import ROW_WEIGHT
from readingsite.rewards import audit
from readingsite.rewards.models import Reversal, Reward, Try

# A tally's groups are the articles' ids, and this for all of them together.
EVERY = "all"
MOST_ARTICLES_SHOWN = 20
COLUMNS = ("day", "article", "seconds", "overlap_seconds", "parts", "least_seconds", "depth", "clicks")
Kind = Action.Kind
# The logged actions that can change who is left out.
LEAVING_OUT = (
    *(Kind.FREEZE, Kind.UNFREEZE, Kind.CHANGE_ACCESS, Kind.REVERSE, Kind.DISMISS_SUSPICION),
    *(Kind.ERASE, Kind.DELETE, Kind.END_RESTORE),
)


@dataclass(frozen=True)
class Scope:
    """The reading that a sponsor paid for."""

    subject: Subject
    rewards: list[Reward]
    # Empty means every article.
    articles: list[int]
    start: datetime
    end: datetime | None
    has_reading: bool = True

    @classmethod
    def of(cls, subject: Subject) -> "Scope":
        if isinstance(subject, Campaign):
            end = min(filter(None, [subject.ended_at, midnight(subject.ends_on + timedelta(days=1))]))
            rewards = list(subject.rewards())
            return cls(subject, rewards, sorted(article_ids(subject)), midnight(subject.starts_on), end)
        times = funnel.starts_at(subject), funnel.ends_at(subject)
        return cls(
            subject, [subject], list(subject.requirement.articles), *times, funnel.has_reading(subject)
        )

    def days_from(self, first: date) -> Q:
        """For rows that have an article and a day."""
        days = Q(day__gte=max(first, timezone.localdate(self.start))) if self.has_reading else Q(day=date.min)
        if self.end:
            days &= Q(day__lte=timezone.localdate(self.end - timedelta.resolution))
        return days & Q(article__in=self.articles) if self.articles else days

    @property
    def readings(self) -> QuerySet[Reading]:
        until = Q(opened_at__lt=self.end) if self.end else Q()
        return Reading.objects.filter(COUNTED, until, opened_at__gte=self.start, seconds__gt=0)

    @property
    def asks_questions(self) -> bool:
        return any(reward.ask_questions for reward in self.rewards)


class _Accounts:
    """What one run's summaries share, and is looked up only if one needs it."""

    @cached_property
    def mark(self) -> str:
        latest = (Action.objects.filter(kind=kind).order_by("-pk").values("pk")[:1] for kind in LEAVING_OUT)
        ids = Action.objects.order_by("pk").values_list(*[Subquery(each) for each in latest]).first() or ()
        return f"{max(filter(None, ids), default=0)}:{_last_id(Doubt.objects.all())}"

    @cached_property
    def left_out(self) -> dict[int, str]:
        farms = Doubt.objects.filter(ended_at=None, kind__in=Doubt.OF_FARM).values_list("reader", flat=True)
        # `IN` for each column of the index, so that every database uses it.
        frozen = User.objects.filter(is_frozen__in=[True]).values_list("pk", flat=True)
        staff = User.objects.filter(is_frozen__in=[False, True], is_staff__in=[True]).values_list(
            "pk", flat=True
        )
        return dict.fromkeys([*farms, *frozen], "doubted") | dict.fromkeys(staff, "staff")


def _last_id(rows: QuerySet[Any]) -> int:
    return rows.aggregate(last=Max("pk"))["last"] or 0


def linked() -> list[Subject]:
    links = ReportLink.objects.live().select_related("reward", "campaign")
    return list(dict.fromkeys(link.subject for link in links))


def mark_of_all(subjects: list[Subject]) -> str:
    """Changes with all that these follow, besides reading and their own terms."""
    if not subjects:
        return ""
    named = sorted(repr(of(each)) for each in subjects)
    return sha256(f"{named} {_Accounts().mark} {_last_id(Try.objects.all())}".encode()).hexdigest()


def stale_proofs(subjects: Iterable[Subject]) -> Iterator[Stale]:
    accounts = _Accounts()
    for subject in subjects:
        known = Proof.objects.filter(**of(subject)).defer("totals", "figures").first() or Proof()
        if known.final:
            continue
        scope = Scope.of(subject)
        mark = f"{accounts.mark}:{_last_id(Try.objects.all()) if scope.asks_questions else ''}"
        days = _day_marks(scope)
        changed = _first_change(known.revisions, {day: revision for day, (revision, _rows) in days.items()})
        if changed or mark != known.mark:
            since = changed if changed and mark == known.mark else date.min
            rows = sum(rows for day, (_revision, rows) in days.items() if day >= since.isoformat())
            name = f"campaign {subject.slug}" if isinstance(subject, Campaign) else audit.name(subject)
            yield Stale(rows * ROW_WEIGHT, known.updated_at, partial(_update, scope, mark, accounts), name)


def _day_marks(scope: Scope) -> dict[str, tuple[str, int]]:
    """By ISO day: what changes with its reading, and how many readings it has."""
    days = ArticleDay.objects.filter(scope.days_from(date.min)).values_list("day")
    terms = sha256(repr(scope.articles).encode()).hexdigest()[:8]
    last_day = timezone.localdate(scope.end) if scope.end else None
    # A day's change takes back what earlier days added, so all must be judged by the same lengths.
    sums = days.annotate(Sum("revision"), Sum("readings"), length=Sum("article__least_seconds"))
    return {
        day.isoformat(): (
            f"{revision}:{length}:{terms}:{scope.end if day == last_day else ''}",
            int(readings),
        )
        for day, revision, readings, length in sums
    }


def _first_change(before: dict[str, str], after: dict[str, str]) -> date | None:
    return min((date.fromisoformat(day) for day, _mark in before.items() ^ after.items()), default=None)


def _left_out(scope: Scope, accounts: _Accounts) -> tuple[dict[int, str], dict[str, str]]:
    """Why each account is left out; and by ISO day, a mark of those among them who read then."""
    reversals = Reversal.objects.filter(unit__reward__in=scope.rewards).values_list("unit__reader", flat=True)
    reasons = accounts.left_out | dict.fromkeys(reversals, "reversed")
    by_day: dict[str, set[tuple[int, str]]] = defaultdict(set)
    for ids in chunks(reasons):
        theirs = ReaderDay.objects.filter(scope.days_from(date.min), reader__in=ids)
        for reader_id, day in theirs.values_list("reader", "day"):
            by_day[day.isoformat()].add((reader_id, reasons[reader_id]))
    return reasons, {day: sha256(repr(sorted(who)).encode()).hexdigest()[:16] for day, who in by_day.items()}


@dataclass
class _Read:
    """One person's reading of one article so far."""

    coverage: parts.Coverage = field(default_factory=parts.Coverage)
    depth: int = 0
    is_measured: bool = False


@dataclass
class _Person:
    kind: str
    articles: dict[int, _Read] = field(default_factory=lambda: defaultdict(_Read))
    # Whether any of their time was counted by the page, and was not merely time away.
    was_timed: bool = False
    clicked: bool = False

    def counted_as(self) -> Iterator[str | tuple[str, Manner, int]]:
        if not self.articles:
            return
        manners = set()
        for pk, read in self.articles.items():
            yield f"{pk} readers"
            if read.is_measured:
                manners.add(manner := manner_of(read.coverage, read.depth))
                yield str(pk), manner, read.coverage.mask
        unmeasured = "unmeasured" if self.was_timed else "client"
        best = next((manner for manner in Manner if manner in manners), unmeasured)
        yield from (f"{EVERY} {key}" for key in ["readers", self.kind, best, *["clicked"] * self.clicked])


def _count(scope: Scope, since: date, left_out: dict[int, str]) -> dict[date, Counter[str]]:
    """What each day from `since` changed."""
    changes: dict[date, Counter[Any]] = defaultdict(Counter)
    if not (recent := list(ArticleDay.objects.filter(scope.days_from(since)))):
        return {}
    any_day = set(ArticleDay.objects.filter(scope.days_from(date.min)).values_list("article", flat=True))
    lengths = dict(Article.objects.filter(pk__in=any_day).values_list("pk", "least_seconds"))
    columns = (*COLUMNS, "client_reported")
    for rows in people(scope.readings.filter(of_articles(scope.articles)), recent, columns):
        for person, own in groupby(rows, WHO):
            readings = [row[1:] for row in own]
            if reason := "nameless" if person > NAMELESS else left_out.get(person):
                if (first_day := readings[0][0]) >= since:
                    changes[first_day][f"out {reason}"] += 1
            else:
                kind = "reader" if is_account(person) else "visitor"
                _follow(_Person(kind), readings, lengths, since, changes)
    return {day: _in_keys(found) for day, found in changes.items()}


def _follow(
    person: _Person,
    readings: list[Any],
    lengths: dict[int, int | None],
    since: date,
    changes: dict[date, Counter[Any]],
) -> None:
    for day, rows in groupby(readings, itemgetter(0)):
        change = changes[day] if day >= since else None
        if change is not None:
            change.subtract(person.counted_as())
        for _day, pk, saved, overlap, mask, length, depth, clicks, client_reported in rows:
            read = person.articles[pk]
            read.coverage.add(mask, saved - overlap, parts.shortest(length, lengths.get(pk)))
            read.depth, read.is_measured = max(read.depth, depth), read.is_measured or mask is not None
            person.was_timed |= not client_reported
            person.clicked |= bool(clicks)
            if change is not None:
                change.update(
                    {f"{EVERY} seconds": saved - overlap, f"{EVERY} clicks": clicks, f"{pk} clicks": clicks}
                )
        if change is not None:
            change.update(person.counted_as())


def _in_keys(found: Counter[Any]) -> Counter[str]:
    total = tally({key: number for key, number in found.items() if isinstance(key, tuple)})
    total.update({key: number for key, number in found.items() if isinstance(key, str)})
    return Counter({key: number for key, number in total.items() if number})


def _answers(scope: Scope, left_out: dict[int, str]) -> dict[str, int]:
    """People again: one who answered for several of a campaign's rewards counts once, at their best."""
    tried, right, at_once = set(), set(), set()
    tries = Try.objects.filter(reward__in=scope.rewards).values_list("reader", "place", "is_right")
    for reader_id, place, is_right in tries.iterator() if scope.asks_questions else ():
        if reader_id not in left_out:
            tried.add(reader_id)
            right.update([reader_id] * is_right)
            at_once.update([reader_id] * (is_right and place == 1))
    return {"answers tried": len(tried), "answers right": len(right), "answers at once": len(at_once)}


def _for_the_page(totals: Counter[str]) -> dict[str, int]:
    """All but the articles that fewest read, so that the page's cost has a bound."""
    read = [key for key, _n in totals.most_common() if key.endswith(" readers") and key[0].isdigit()]
    hidden = {key.split()[0] for key in read[MOST_ARTICLES_SHOWN:]}
    shown = {key: number for key, number in totals.items() if key.split()[0] not in hidden}
    return shown | {f"{EVERY} articles": len(read)}


def _update(scope: Scope, mark: str, accounts: _Accounts) -> None:
    """`mark` is older than the figures, so a change in between leaves them stale."""
    Proof.objects.bulk_create([Proof(**of(scope.subject))], ignore_conflicts=True)
    now = timezone.now()
    with one_snapshot():
        proof = Proof.objects.get(**of(scope.subject))
        revisions = {day: revision for day, (revision, _rows) in _day_marks(scope).items()}
        reasons, left_out = _left_out(scope, accounts)
        firsts = _first_change(proof.revisions, revisions), _first_change(proof.left_out, left_out)
        since, totals = min(filter(None, firsts), default=None), Counter(proof.totals)
        days = _count(scope, since, reasons) if since else {}
        for before in proof.days.filter(day__gte=since).values_list("change", flat=True) if since else ():
            totals.subtract(before)
        gone = ArticleDay.objects.filter(scope.days_from(date.min), pruned=True)
        more = _answers(scope, reasons) | gone.aggregate(**{"deleted": Sum("readings", default=0)})
    for change in days.values():
        totals.update(change)
    fields = {"mark": mark, "revisions": revisions, "left_out": left_out, "updated_at": now}
    _save(
        proof,
        since,
        days,
        totals=+totals,
        figures=_for_the_page(+totals) | {k: int(n) for k, n in more.items()},
        **fields,
    )


@retry_deadlocks
@transaction.atomic
def _save(proof: Proof, since: date | None, days: dict[date, Counter[str]], **fields: object) -> None:
    """The totals were worked out from the rows of one version, so only one update of it may be saved."""
    same = Proof.objects.filter(pk=proof.pk, version=proof.version, final=False)
    if same.update(version=proof.version + 1, **fields) and since:
        proof.days.filter(day__gte=since).delete()
        rows = [ProofDay(proof=proof, day=day, change=change) for day, change in days.items()]
        ProofDay.objects.bulk_create(rows, batch_size=20)


def make_final(subjects: Iterable[Subject]) -> None:
    """Call it before deleting readings that they count. A link that is made later still has its figures."""
    listed = list(subjects)
    for stale in stale_proofs(listed):
        stale.update()
    for subject in listed:
        Proof.objects.filter(**of(subject)).update(final=True, totals={})
        ProofDay.objects.filter(proof__in=Proof.objects.filter(**of(subject))).delete()
