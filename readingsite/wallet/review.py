"""The rules that approve a withdrawal as it is asked for, and the reasons for which they leave one."""

from collections.abc import Iterator

from django.db import models
from django.db.models import Q
from django.utils import timezone
from django.utils.translation import gettext_lazy as _

from readingsite.accounts.models import User
from readingsite.pool.models import Reversal
from readingsite.wallet import paying
from readingsite.wallet.balance import total_fen
from readingsite.wallet.models import ApprovalRules, Payee, Withdrawal
from readingsite.wallet.payees import HAS_TWIN
from readingsite.wallet.payouts import providers
from readingsite.wallet.shared_addresses import neighbours
from readingsite.wallet.suspicions import is_suspected

State = Withdrawal.State


class Wait(models.TextChoices):
    RULES_OFF = "rules_off", _("automatic approval was off")
    LARGE = "large", _("over the limit for one reader in a day")
    UNVERIFIED = "unverified", _("the account is not verified")
    STAFF = "staff", _("a staff account")
    SHARED_ADDRESS = "shared_address", _("shares an address with another account")
    SHARED_PAYEE = "shared_payee", _("shares its payee with another account")
    SUSPECTED = "suspected", _("in a suspected farm")
    RECORD = "record", _("an earlier hold, rejection or reversal")
    CEILING = "ceiling", _("the site's daily ceiling was reached")


def reasons_to_wait(row: Withdrawal, reader: User, rules: ApprovalRules) -> Iterator[Wait]:
    """Everything about this withdrawal and its reader that needs a person."""
    theirs = Withdrawal.objects.filter(reader=reader)
    if total_fen(theirs.filter(_by_rules_today())) + row.amount_fen > rules.reader_daily_fen:
        yield Wait.LARGE
    if not reader.is_verified:
        yield Wait.UNVERIFIED
    if reader.is_staff or reader.is_superuser or reader.granted_permissions():
        yield Wait.STAFF
    if rules.shared_address_waits and neighbours([reader.pk], named=0):
        yield Wait.SHARED_ADDRESS
    if Payee.objects.filter(HAS_TWIN, reader=reader).exists():
        yield Wait.SHARED_PAYEE
    if is_suspected(reader.pk):
        yield Wait.SUSPECTED
    doubted = Q(state=State.REJECTED) | ~Q(hold="") | Q(state=State.CANCELLED, waits_for=Wait.RECORD)
    if theirs.filter(doubted).exists() or Reversal.objects.filter(unit__reader=reader).exists():
        yield Wait.RECORD


def _by_rules_today() -> Q:
    midnight = timezone.localtime().replace(hour=0, minute=0, second=0, microsecond=0)
    return Q(approved_by_rules=True, approved_at__gte=midnight)


def approved_today_fen() -> int:
    return total_fen(Withdrawal.objects.filter(_by_rules_today()))


def review(row: Withdrawal, reader: User) -> None:
    """Judges a new withdrawal once, in the transaction that makes it, under its wallet's lock."""
    rules = ApprovalRules.objects.filter(enabled=True).first()
    if rules is None:
        return
    reasons = list(reasons_to_wait(row, reader, rules)) or _reasons_at_the_ceiling(row)
    if reasons:
        Withdrawal.objects.filter(pk=row.pk).update(waits_for=" ".join(reasons))
    else:
        paying.approve([row.pk], by=None, by_rules=True)
    row.refresh_from_db()


def _reasons_at_the_ceiling(row: Withdrawal) -> list[Wait]:
    """Holds the rules' lock until the commit, so that two requests cannot both take the last room."""
    rules = ApprovalRules.objects.select_for_update().get(pk=1)
    if not rules.enabled:
        return [Wait.RULES_OFF]
    return [Wait.CEILING] if approved_today_fen() + row.amount_fen > rules.site_daily_fen else []


def why_it_waits(row: Withdrawal) -> list[str]:
    if row.state == State.APPROVED and not row.route and row.method not in providers.turned_on():
        return [str(_("To pay it, put it in a batch."))]
    if row.state != State.REQUESTED:
        return []
    return [str(Wait(word).label) for word in row.waits_for.split() or [Wait.RULES_OFF]]
