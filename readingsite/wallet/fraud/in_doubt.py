"""The doubts that a withdrawal waits for: those that are open, and that its approver was not shown."""

from collections import defaultdict
from collections.abc import Collection

from django.contrib.auth.models import Permission
from django.db import transaction
from django.db.models import Exists, OuterRef, Q
from django.utils import timezone
from django.utils.translation import gettext_lazy

from readingsite.accounts.models import Action, Doubt, DoubtShown, User
from readingsite.core.db import lock_in_order, retry_deadlocks
from readingsite.core.outcomes import Outcome, Refused
from readingsite.wallet.models import YOUR_OWN, Withdrawal

YOU_CAUSED_IT = gettext_lazy("You caused this doubt, so someone else must judge it.")

_shown = DoubtShown.objects.filter(doubt=OuterRef("pk"), bill_number=OuterRef(OuterRef("bill_number")))
_awaited = Exists(
    Doubt.objects.filter(
        Q(bill_number="") | Q(bill_number=OuterRef("bill_number")),
        ~Exists(_shown),
        reader=OuterRef("reader"),
        ended_at=None,
    )
)
IN_DOUBT = Q(_awaited, state__in=Withdrawal.OPEN)


def doubts_of(rows: Collection[Withdrawal]) -> dict[int, list[Doubt]]:
    """By the withdrawal's id, for those that wait. One statement, or two if there is any doubt."""
    rows = [row for row in rows if row.state in Withdrawal.OPEN]
    by_reader = defaultdict(list)
    standing = Doubt.objects.filter(reader__in={row.reader_id for row in rows}, ended_at=None)
    for doubt in standing.select_related("caused_by").order_by("pk"):
        by_reader[doubt.reader_id].append(doubt)
    bills = [row.bill_number for row in rows if row.reader_id in by_reader]
    shown = set(DoubtShown.objects.filter(bill_number__in=bills).values_list("doubt", "bill_number"))
    waiting = defaultdict(list)
    for row in rows:
        for doubt in by_reader[row.reader_id]:
            if doubt.bill_number in ("", row.bill_number) and (doubt.pk, row.bill_number) not in shown:
                waiting[row.pk].append(doubt)
    return dict(waiting)


def attach(rows: Collection[Withdrawal]) -> None:
    """Sets each row's `doubts`, for a page."""
    waiting = doubts_of(rows)
    for row in rows:
        vars(row)["doubts"] = waiting.get(row.pk, [])


def needs_another(doubts: Collection[Doubt], by: User) -> bool:
    """Whoever caused a doubt may judge it only if the site has nobody else who could."""
    own = [doubt for doubt in doubts if doubt.caused_by_id == by.pk]
    if not own:
        return False
    pay = Permission.objects.filter(content_type__app_label="wallet", codename="pay_withdrawal")
    may_pay = Q(is_superuser=True) | Q(user_permissions__in=pay) | Q(groups__permissions__in=pay)
    others = User.objects.filter(may_pay, is_active=True, is_frozen=False)
    return others.exclude(pk__in=[by.pk, own[0].reader_id]).exists()


def record_shown(rows: Collection[Withdrawal], shown: Collection[int], by: User | None) -> None:
    """The caller holds the rows' locks. A doubt raised since they were checked is not in `shown`."""
    waiting = doubts_of(rows) if shown else {}
    DoubtShown.objects.bulk_create(
        DoubtShown(doubt=doubt, bill_number=row.bill_number, shown_to=by)
        for row in rows
        for doubt in waiting.get(row.pk, [])
        if doubt.pk in shown
    )


def end_with(rows: Collection[Withdrawal]) -> None:
    """Ends the doubts that were about these requests alone."""
    own = Doubt.objects.filter(
        reader__in={row.reader_id for row in rows},
        bill_number__in=[row.bill_number for row in rows],
        ended_at=None,
    )
    Doubt.objects.filter(pk__in=list(own.values_list("pk", flat=True))).update(ended_at=timezone.now())


@retry_deadlocks
@transaction.atomic
def dismiss(doubts: Collection[Doubt], *, by: User, reason: str) -> int:
    """Ends all of them or none. Returns how many were still open."""
    standing = [doubt for doubt in lock_in_order(Doubt, [doubt.pk for doubt in doubts]) if not doubt.ended_at]
    if any(doubt.reader_id == by.pk for doubt in standing):
        raise Refused(Outcome.FORBIDDEN, YOUR_OWN)
    if needs_another(standing, by):
        raise Refused(Outcome.FORBIDDEN, YOU_CAUSED_IT)
    Doubt.objects.filter(pk__in=[doubt.pk for doubt in standing]).update(ended_at=timezone.now())
    readers = User.objects.in_bulk({doubt.reader_id for doubt in standing})
    for doubt in standing:
        if reader := readers.get(doubt.reader_id):
            Action.log(by, Action.Kind.DISMISS_SUSPICION, reader, f"{doubt.kind}: {reason}")
    return len(standing)
