"""What `tidy_up` forgets as it grows old. No statement changes more than a page of rows."""

from collections.abc import Iterator
from datetime import datetime, timedelta
from typing import Any, NamedTuple

from django.db.models import Case, Exists, Max, Model, OuterRef, Q, QuerySet, Subquery, When
from django.utils import timezone

from readingsite.accounts.erasures import ErasedIdentity, Erasure
from readingsite.accounts.models import Action, Doubt, Predecessor, User
from readingsite.core.db import chunks
from readingsite.privacy import erasing, traces
from readingsite.privacy.models import AddressRun, Retention
from readingsite.rewards.marks import COMMIT_MARGIN
from readingsite.rewards.models import Unit
from readingsite.wallet.models import Payee, Withdrawal

# By then, no request that began before an erasure is still running.
IN_FLIGHT = timedelta(minutes=5)


def _ago(days: int) -> datetime:
    return timezone.now() - timedelta(days=days)


def _pages(rows: QuerySet[Any]) -> Iterator[QuerySet[Any]]:
    """Not in the order of ids, for which SQL might walk the whole table."""
    for some in chunks(rows.values_list("pk", flat=True)):
        yield rows.model._base_manager.filter(pk__in=some)


class Addresses(NamedTuple):
    """Where a table keeps them."""

    model: type[Model]
    time: str
    held: Q
    blank: dict[str, str | None]
    # The rows that may get one later.
    awaited: Q = Q(pk=None)

    def rows(self, run: AddressRun) -> QuerySet[Any]:
        return self.model._base_manager.filter(pk__gt=run.after_id, pk__lte=run.last_id)

    def times(self, rows: QuerySet[Any]) -> QuerySet[Any, Any]:
        """Each row's id, and its address's time if it has one. As an expression, so that SQL goes by id."""
        return rows.order_by("pk").values_list("pk", Case(When(self.held, then=self.time)))


ADDRESSES = {
    "accounts": Addresses(User, "date_joined", Q(signup_address__isnull=False), {"signup_address": None}),
    "wins": Addresses(
        Unit,
        "won_at",
        Q(address__isnull=False),
        {"address": None},
        Q(state__in=[Unit.State.FREE, Unit.State.WITHDRAWN]),
    ),
    "actions": Addresses(Action, "done_at", Q(address__isnull=False), {"address": None}),
    "doubts": Addresses(
        Doubt,
        "raised_at",
        Q(kind__in=[Doubt.Kind.SIGN_UPS, Doubt.Kind.ADDRESS], about__isnull=False),
        {"about": None, "detail": ""},
    ),
}
RUN = 200


def _list_new_rows(table: str) -> None:
    """A run is due from now at the latest, since a row among its ids may have yet to commit."""
    kept, latest = ADDRESSES[table], timezone.now() - COMMIT_MARGIN
    last_id = AddressRun.objects.filter(table=table).aggregate(last=Max("last_id"))["last"] or 0
    while page := list(kept.times(kept.model._base_manager.filter(pk__gt=last_id))[:RUN]):
        oldest_at = min([latest, *(at for _pk, at in page if at)])
        AddressRun.objects.create(table=table, after_id=last_id, last_id=page[-1][0], oldest_at=oldest_at)
        last_id = page[-1][0]


def _forget_addresses(before: datetime) -> None:
    for table in ADDRESSES:
        _list_new_rows(table)
    for run in AddressRun.objects.filter(oldest_at__lt=before):
        kept, latest = ADDRESSES[run.table], timezone.now() - COMMIT_MARGIN
        awaited = Case(When(kept.awaited, then=True), default=False)
        rows = list(kept.times(kept.rows(run)).annotate(awaited=awaited))
        kept.model._base_manager.filter(pk__in=[pk for pk, at, _ in rows if at and at < before]).update(
            **kept.blank
        )
        left = [at for _pk, at, _ in rows if at and at >= before] + [latest for *_, more in rows if more]
        AddressRun.objects.filter(pk=run.pk).update(oldest_at=min(left, default=None))


def _forget_payees(before: datetime) -> None:
    due = Erasure.objects.filter(Q(payees_since=None) | Q(payees_since__lt=before))
    ids = list(due.values_list("pk", flat=True))
    for some in chunks(ids):
        latest, theirs = timezone.now() - COMMIT_MARGIN, Withdrawal.objects.filter(reader__in=some)
        # Read first: one that settles meanwhile leaves its account due.
        since: dict[int, datetime | None] = dict.fromkeys(some, latest)
        old = []
        for pk, reader_id, at in theirs.exclude(payee="").values_list("pk", "reader", "settled_at"):
            if at and at < before:
                old.append(pk)
            elif known := since[reader_id]:
                since[reader_id] = at and min(at, known)
        for page in chunks(old):
            Withdrawal.objects.filter(pk__in=page).update(**traces.NO_PAYEE)
        in_use = Withdrawal.objects.filter(reader=OuterRef("reader"), payee_key=OuterRef("key"))
        for unused in _pages(Payee.objects.filter(~Exists(in_use), reader__in=some)):
            unused.delete()
        for reader_id, at in since.items():
            Erasure.objects.filter(pk=reader_id, is_checked=True).update(payees_since=at)


def forget_old() -> None:
    _check_erasures()
    keep = Retention.current()
    if keep.address_days:
        _forget_addresses(_ago(keep.address_days))
    _forget_payees(_ago(keep.payee_days))
    for page in _pages(ErasedIdentity.objects.filter(erased_at__lt=_ago(keep.identity_days))):
        page.delete()
    erased_at = Subquery(Erasure.objects.filter(pk=OuterRef("erased_id")).values("erased_at"))
    for page in _pages(Predecessor.objects.alias(at=erased_at).filter(at__lt=_ago(keep.identity_days))):
        page.delete()


def _check_erasures() -> None:
    due = Erasure.objects.filter(is_checked=False, erased_at__lt=timezone.now() - IN_FLIGHT)
    ids = list(due.values_list("pk", flat=True))
    traces.end_sessions(ids)
    for reader_id in ids:
        erasing.check_again(reader_id)
