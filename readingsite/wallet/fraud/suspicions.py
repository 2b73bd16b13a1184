"""Finds accounts that look like one person's: crowds, which raise doubts, and neighbours at one address."""

from collections import defaultdict
from collections.abc import Callable, Collection
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from heapq import nsmallest
from typing import Any

from django.db.models import Count, Exists, F, Max, Min, OuterRef, Q, QuerySet, Sum
from django.db.models.functions import TruncHour, TruncSecond
from django.utils import timezone

from articles.models import ArticleDay, Reading
from readingsite.accounts.doubts import raise_doubts
from readingsite.accounts.models import Doubt, User
from readingsite.core.db import chunks, exact_key
from readingsite.rewards.models import Unit
from readingsite.wallet.models import Withdrawal

MOST_OF_A_READER = 50  # Their latest rows, for each sign.


@dataclass(frozen=True)
class Sign:
    """At least `least` accounts have `rows` that agree in every one of `alike`."""

    kind: Doubt.Kind
    least: int
    rows: Callable[[], QuerySet[Any]]
    alike: tuple[str, ...]
    time: str
    shown: tuple[str, ...]
    to_account: str = "reader__"
    # Where no index finds the rows that are alike: how far apart their ids can be.
    id_spread: int = 0

    @property
    def account(self) -> str:
        return f"{self.to_account}id"

    @property
    def undecided(self) -> Q:
        """Frozen, deleted and staff accounts still make up a crowd, but leave nothing to decide."""
        # A dismissal from before doubts named their crowd covers all that came before it.
        dismissed = Doubt.objects.filter(
            reader=OuterRef(self.account), kind=self.kind, about=None, ended_at__gte=OuterRef(self.time)
        )
        ordinary = {f"{self.to_account}{flag}": False for flag in ("is_frozen", "is_staff")}
        return Q(~Exists(dismissed), **ordinary)

    def like(self, row: dict[str, Any]) -> Q:
        return Q(**{name: row[name] for name in self.alike})


def _sign_ups() -> QuerySet[Any]:
    return User.objects.filter(signup_address__isnull=False).annotate(
        hour=TruncHour("date_joined", tzinfo=UTC)
    )


def _first_readings() -> QuerySet[Any]:
    new = Reading.objects.filter(seconds__gt=0, opened_at__lt=F("reader__date_joined") + timedelta(hours=1))
    return new.annotate(second=TruncSecond("opened_at", tzinfo=UTC))


SIGNS = (
    Sign(
        Doubt.Kind.SIGN_UPS,
        least=10,
        rows=_sign_ups,
        alike=("signup_address", "hour"),
        time="date_joined",
        shown=("signup_address",),
        to_account="",
    ),
    Sign(
        Doubt.Kind.ADDRESS,
        least=5,
        rows=lambda: Unit.objects.filter(address__isnull=False),
        alike=("address", "won_on"),
        time="won_at",
        shown=("address", "reward__title"),
    ),
    Sign(
        Doubt.Kind.PAYEE,
        least=2,
        rows=lambda: Withdrawal.objects.exclude(payee_key=""),
        alike=("payee_key",),
        time="requested_at",
        shown=("payee",),
    ),
    Sign(
        Doubt.Kind.READING,
        least=5,
        rows=_first_readings,
        alike=("article", "second", "seconds", "depth"),
        time="reader__date_joined",
        shown=("article__title",),
        id_spread=5000,
    ),
)
BY_KIND = {sign.kind: sign for sign in SIGNS}
ADDRESSES_AT_ONCE = 500


def doubt_crowds_of(reader_id: int) -> None:
    """However long ago they formed, so a farm cannot wait it out."""
    for sign in SIGNS:
        own = sign.rows().filter(sign.undecided, **{sign.account: reader_id}).order_by(f"-{sign.time}")
        wanted = Q(pk__in=[])
        for row in own.values("pk", *sign.alike)[:MOST_OF_A_READER]:
            near = Q(pk__range=(row["pk"] - sign.id_spread, row["pk"] + sign.id_spread))
            wanted |= sign.like(row) & near if sign.id_spread else sign.like(row)
        _doubt_crowds(sign, sign.rows().filter(wanted))


def doubt_crowds() -> None:
    """All that there have ever been. After this, each withdrawal looks at its own payee."""
    for sign in SIGNS:
        _doubt_crowds(sign, sign.rows())


def mark_of_newcomers(since: datetime) -> list[int]:
    """Changes with a sign-up, and with any reading since then."""
    days = ArticleDay.objects.filter(day__gte=timezone.localdate(since))
    lasts = [model.objects.aggregate(last=Max("pk"))["last"] or 0 for model in (User, Reading)]
    return [*lasts, int(days.aggregate(sum=Sum("revision"))["sum"] or 0)]


def doubt_newcomers(since: datetime) -> None:
    """The crowds among those who signed up after then."""
    last_old = User.objects.filter(date_joined__lt=since).order_by("-pk").values_list("pk", flat=True).first()
    for sign in (BY_KIND[Doubt.Kind.SIGN_UPS], BY_KIND[Doubt.Kind.READING]):
        _doubt_crowds(sign, sign.rows().filter(**{f"{sign.account}__gt": last_old or 0}))


def doubt_winners(wins: QuerySet[Unit]) -> None:
    """The crowds that these wins are in."""
    sign, by_day = BY_KIND[Doubt.Kind.ADDRESS], defaultdict(set)
    for address, day in wins.values_list("address", "won_on"):
        if address:
            by_day[day].add(address)
    for day, addresses in by_day.items():
        for some in chunks(addresses, ADDRESSES_AT_ONCE):
            _doubt_crowds(sign, sign.rows().filter(address__in=some, won_on=day))


def _doubt_crowds(sign: Sign, rows: QuerySet[Any]) -> None:
    crowds = rows.values(*sign.alike).annotate(
        size=Count(sign.account, distinct=True), first_id=Min("pk"), last_id=Max("pk")
    )
    for crowd in crowds.filter(size__gte=sign.least).order_by("first_id"):
        about = exact_key(" ".join(str(crowd[name]) for name in sign.alike))
        has_it = Exists(Doubt.objects.filter(reader=OuterRef(sign.account), kind=sign.kind, about=about))
        ids = (crowd["first_id"], crowd["last_id"])
        new = (
            sign.rows()
            .filter(sign.like(crowd), sign.undecided, ~has_it, pk__range=ids)
            .order_by(sign.account)
        )
        if found := list(new.values_list(sign.account, *sign.shown)):
            readers = dict.fromkeys(row[0] for row in found)
            raise_doubts(readers, sign.kind, about=about, detail=" · ".join(found[0][1:]))


MOST_AT_AN_ADDRESS = 500


@dataclass(frozen=True)
class Neighbours:
    addresses: list[str]
    count: int
    # The oldest few, by id. None is a deleted account.
    first: dict[int, User | None]
    # An address is too busy to read in full, so `count` is only the least there can be.
    busy: bool = False

    @property
    def more(self) -> int:
        return self.count - len(self.first)


def _users_at(rows: QuerySet, column: str, addresses: set[str]) -> tuple[list[tuple[int, str]], set[str]]:
    """Walks the index by pages. An address that fills a page is busy, and is read no further."""
    rows = rows.filter(**{f"{column}__in": addresses}).order_by(column)
    found, busy = [], set()
    page = list(rows[:MOST_AT_AN_ADDRESS])
    while len(page) == MOST_AT_AN_ADDRESS:
        found += page
        last = page[-1][1]
        if page[0][1] == last:
            busy.add(last)
        page = list(
            rows.filter(**{f"{column}__{'gt' if last in busy else 'gte'}": last})[:MOST_AT_AN_ADDRESS]
        )
    return found + page, busy


def neighbours(reader_ids: Collection[int], *, named: int) -> dict[int, Neighbours]:
    """For each of these readers who has any. The cost does not follow the crowd at an address."""
    signups = User.objects.values_list("pk", "signup_address")
    wins = Unit.objects.values_list("reader_id", "address")
    own = signups.filter(pk__in=reader_ids).union(wins.filter(reader_id__in=reader_ids))
    used = [(pk, address) for pk, address in own if address]
    addresses = {address for _, address in used}
    signed_up, busy_signups = _users_at(signups, "signup_address", addresses)
    won, busy_wins = _users_at(wins, "address", addresses)
    busy = busy_signups | busy_wins
    users_at = defaultdict(set)
    for pk, address in used + signed_up + won:
        users_at[address].add(pk)
    shared = defaultdict(list)
    for pk, address in sorted(used):
        if len(users_at[address]) > 1 or address in busy:
            shared[pk].append(str(address))
    counts, first = {}, {}
    for pk, places in shared.items():
        others = set().union(*(users_at[address] for address in places)) - {pk}
        counts[pk], first[pk] = len(others), nsmallest(named, others)
    users = User.objects.in_bulk({other for others in first.values() for other in others})
    return {
        pk: Neighbours(
            places, counts[pk], {other: users.get(other) for other in first[pk]}, not busy.isdisjoint(places)
        )
        for pk, places in shared.items()
    }
