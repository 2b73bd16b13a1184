"""Where a reader is named outside their account's own rows. Free text about them goes whole, but for the
reasons that staff gave for reaching into the account.
"""

import re
from collections.abc import Collection
from typing import Any

from allauth.account.models import EmailAddress
from django.contrib.admin.models import LogEntry
from django.contrib.auth import SESSION_KEY
from django.contrib.sessions.models import Session
from django.db.models import Q, QuerySet
from django.utils import timezone

from readingsite.accounts.history import actions_on
from readingsite.accounts.models import Action, Doubt, User
from readingsite.accounts.sessions import SessionStore
from readingsite.core.db import chunks
from readingsite.core.models import SentForm
from readingsite.core.money import price
from readingsite.rewards.models import Reversal
from readingsite.wallet.models import Payee, Transfer, Withdrawal

PAGE = 1000
REACHING_IN = (
    Action.Kind.GIVE_LINK,
    Action.Kind.EXPORT_DATA,
    Action.Kind.RESET_TWO_FACTOR,
    Action.Kind.ERASE,
)
NO_PAYEE = {"payee": "", "real_name": "", "payee_key": ""}


def nameless(reader_id: int) -> str:
    """No username can be this."""
    return f"#{reader_id}"


def _rewrite(rows: QuerySet[Any], **values: Any) -> None:
    """Finds and then writes by key: an UPDATE that searched would wait on other people's rows."""
    for ids in chunks(rows.order_by().values_list("pk", flat=True), PAGE):
        rows.model._base_manager.filter(pk__in=ids).update(**values)


def remove_names(reader: User) -> None:
    mark, about = nameless(reader.pk), actions_on(reader)
    renamings = about.filter(kind=Action.Kind.RENAME).values_list("detail", flat=True)
    names = {reader.username, *(name for detail in renamings for name in detail.split(" → "))}
    _rewrite(about.exclude(kind__in=REACHING_IN), target=mark, detail="")
    _from_reasons(about.filter(kind__in=REACHING_IN), reader, names)
    doubts = Doubt.objects.filter(reader=reader)
    _rewrite(doubts.filter(kind__in=Doubt.OF_FARM), about=None, detail="")
    _rewrite(doubts.filter(ended_at=None), ended_at=timezone.now())
    _rewrite(Action.objects.filter(actor=reader), actor_name=mark)
    _from_money(reader, names)
    entries = LogEntry.objects.filter(content_type__app_label="accounts", content_type__model="user")
    _rewrite(entries.filter(object_id=str(reader.pk)), object_repr=mark)
    SentForm.objects.filter(sender=reader.pk).delete()
    # Staff's forms lead back to the list that they had searched, perhaps for this name or number.
    staff = User.objects.filter(is_staff=True).values("pk")
    searches = SentForm.objects.filter(Q(location__contains="q=") | Q(location__contains="q%3D"))
    for form in searches.filter(sender__in=staff):
        SentForm.objects.filter(pk=form.pk).update(location=form.location.partition("?")[0])


def _from_reasons(actions: QuerySet[Action], reader: User, names: set[str]) -> None:
    """Or staff could wipe out their own reasons. The names that the site knows are taken out of them."""
    known = {*names, reader.nickname, reader.email, (reader.phone or "").removeprefix("+86")}
    known.update(EmailAddress.objects.filter(user=reader).values_list("email", flat=True))
    for pair in Withdrawal.objects.filter(reader=reader).values_list("payee", "real_name"):
        known.update(pair)
    # With any spaces or hyphens inside, as people type a number.
    spellings = [r"[\s-]*".join(map(re.escape, re.sub(r"[\s-]", "", name))) for name in known]
    pattern = "|".join(sorted((each for each in spellings if len(each) > 2), key=len, reverse=True))
    mark = nameless(reader.pk)
    for pk, detail in actions.values_list("pk", "detail"):
        cleaned = re.sub(pattern, mark, detail, flags=re.IGNORECASE) if pattern else detail
        Action.objects.filter(pk=pk).update(target=mark, detail=cleaned[:300])


def _from_money(reader: User, names: set[str]) -> None:
    withdrawals = Withdrawal.objects.filter(reader=reader)
    for row in withdrawals:
        _rewrite(actions_on(row).exclude(detail=""), detail=price(row.amount_fen))
    _rewrite(withdrawals.exclude(reason=""), reason="")
    _rewrite(Transfer.objects.filter(withdrawal__reader=reader), package_info="", message="", request=None)
    for reversal in Reversal.objects.filter(unit__reader=reader).select_related("unit"):
        _rewrite(actions_on(reversal.unit), detail="")
    _rewrite(Reversal.objects.filter(unit__reader=reader), reason=nameless(reader.pk))
    # A released payee's row is gone, so its entry is known only by the name that it begins with.
    releases = Action.objects.filter(target_key__istartswith="wallet.payee:").values_list("pk", "detail")
    theirs = [pk for pk, detail in releases if detail.partition(": ")[0] in names]
    _rewrite(Action.objects.filter(pk__in=theirs), target=nameless(reader.pk), detail="")
    if Action.objects.filter(actor=reader, kind__in=[Action.Kind.EXPORT, Action.Kind.PAID]).exists():
        _rewrite(Withdrawal.objects.filter(sent_by__in=names), sent_by=nameless(reader.pk))


def remove_unpaid_payees(reader_id: int) -> None:
    theirs = Withdrawal.objects.filter(reader=reader_id)
    _rewrite(theirs.exclude(state=Withdrawal.State.PAID), **NO_PAYEE)
    Payee.objects.filter(reader=reader_id).exclude(key__in=theirs.values("payee_key")).delete()


def _accounts_in(session: dict[str, Any]) -> set[str]:
    """Whoever is signed in, or is part of the way through signing in or resetting a password."""
    steps = [step for step in session.values() if isinstance(step, dict)]
    return {str(session.get(SESSION_KEY))} | {
        str(step.get(name)) for step in steps for name in ("user_id", "user_pk")
    }


def end_sessions(reader_ids: Collection[int], *, most: int | None = None) -> None:
    """They no longer sign anyone in, but hold a username or an openid. No index says whose a session is."""
    wanted, store, after, seen = set(map(str, reader_ids)), SessionStore(), "", 0
    rows = Session.objects.order_by("pk").values_list("pk", "session_data")
    while wanted and (most is None or seen < most) and (page := list(rows.filter(pk__gt=after)[:PAGE])):
        for key, data in page:
            if wanted & _accounts_in(store.decode(data)):
                store.delete_row(key)
        after, seen = page[-1][0], seen + len(page)
