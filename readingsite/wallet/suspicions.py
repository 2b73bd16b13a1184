"""Finds crowds of accounts that look like one person's. The admin's page and the approval rules both ask."""

from collections.abc import Callable, Collection, Iterator
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from typing import Any

from django.db import transaction
from django.db.models import Count, Exists, F, Max, Min, OuterRef, Q, QuerySet
from django.db.models.functions import TruncHour, TruncSecond
from django.utils import timezone
from django.utils.translation import gettext_lazy as _

from articles.models import Reading
from readingsite.accounts.models import Action, User
from readingsite.pool.models import Unit
from readingsite.wallet.farms import MOST_ACCOUNTS
from readingsite.wallet.models import Dismissal, Withdrawal

RECENT_DAYS = 14
MOST_CROWDS = 10  # Of each sign.
MOST_OF_A_READER = 50  # Their latest rows, for each sign.


@dataclass(frozen=True)
class Sign:
    """At least `least` accounts have `rows` that agree in every one of `alike`."""

    name: str
    title: Any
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
        """Frozen, deleted and dismissed accounts still make up a crowd, but leave nothing to decide."""
        dismissed = Dismissal.objects.filter(
            reader=OuterRef(self.account), sign=self.name, covers_until__gte=OuterRef(self.time)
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
        "sign_ups",
        _("Many sign-ups from one address in one hour"),
        least=10,
        rows=_sign_ups,
        alike=("signup_address", "hour"),
        time="date_joined",
        shown=("signup_address",),
        to_account="",
    ),
    Sign(
        "address",
        _("Many winners at one address in one day"),
        least=5,
        rows=lambda: Unit.objects.filter(address__isnull=False),
        alike=("address", "won_on"),
        time="won_at",
        shown=("address", "reward__title"),
    ),
    Sign(
        "payee",
        _("Several accounts asked to be paid to one payee"),
        least=2,
        rows=lambda: Withdrawal.objects.exclude(payee_key=""),
        alike=("payee_key",),
        time="requested_at",
        shown=("payee",),
    ),
    Sign(
        "reading",
        _("New accounts read alike: opened in the same second, for as long and as far"),
        least=5,
        rows=_first_readings,
        alike=("article", "second", "seconds", "depth"),
        time="reader__date_joined",
        shown=("article__title",),
        id_spread=5000,
    ),
)


@dataclass(frozen=True)
class Suspicion:
    sign: Sign
    about: list[str]
    size: int
    latest_at: datetime
    # The oldest of those that are neither frozen nor dismissed, as (id, username).
    accounts: list[tuple[int, str]]


def _crowds(sign: Sign, reader_id: int | None) -> QuerySet[Any]:
    """The largest first: those that this reader is in, or else the recent ones."""
    rows = sign.rows()
    if reader_id is None:
        rows = rows.filter(**{f"{sign.time}__gte": timezone.now() - timedelta(days=RECENT_DAYS)})
    else:
        own = rows.filter(sign.undecided, **{sign.account: reader_id}).order_by(f"-{sign.time}")
        wanted = Q(pk__in=[])
        for row in own.values("pk", *sign.alike)[:MOST_OF_A_READER]:
            near = Q(pk__range=(row["pk"] - sign.id_spread, row["pk"] + sign.id_spread))
            wanted |= sign.like(row) & near if sign.id_spread else sign.like(row)
        rows = rows.filter(wanted)
    crowds = rows.values(*sign.alike).annotate(
        size=Count(sign.account, distinct=True),
        undecided=Count("pk", filter=sign.undecided),
        first_id=Min("pk"),
        last_id=Max("pk"),
        latest_at=Max(sign.time),
    )
    return crowds.filter(size__gte=sign.least, undecided__gt=0).order_by("-size", "first_id")[:MOST_CROWDS]


def is_suspected(reader_id: int) -> bool:
    """However long ago it was, so a farm cannot wait it out. At most two statements for each sign."""
    return any(_crowds(sign, reader_id) for sign in SIGNS)


def find(reader_id: int | None = None) -> Iterator[Suspicion]:
    """Two more statements for each crowd, whatever its size."""
    for sign in SIGNS:
        for crowd in _crowds(sign, reader_id):
            ids = (crowd["first_id"], crowd["last_id"])
            rows = sign.rows().filter(sign.like(crowd), sign.undecided, pk__range=ids).order_by(sign.account)
            names = rows.values_list(sign.account, f"{sign.to_account}username").distinct()
            if about := rows.values_list(*sign.shown).first():
                yield Suspicion(
                    sign, list(about), crowd["size"], crowd["latest_at"], list(names[:MOST_ACCOUNTS])
                )


@transaction.atomic
def dismiss(sign: Sign, ids: Collection[int], *, seen_at: datetime, by: User) -> int:
    """Covers only what had happened when the page was drawn. Returns how many accounts."""
    readers = list(User.objects.filter(pk__in=ids, is_staff=False))
    for reader in readers:
        if Dismissal.objects.get_or_create(reader=reader, sign=sign.name, covers_until=seen_at)[1]:
            Action.log(by, Action.Kind.DISMISS_SUSPICION, reader, sign.name)
    return len(readers)
