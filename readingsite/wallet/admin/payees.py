from collections.abc import Iterator
from typing import Any

from django.contrib import admin, messages
from django.db.models import QuerySet
from django.http import HttpRequest
from django.urls import reverse
from django.utils.translation import gettext_lazy as _

from readingsite.accounts.admin.finding import FINDERS, MOST_READERS, FindsReaders
from readingsite.accounts.models import SignedInRequest
from readingsite.adminkit.base import ReadOnlyAdmin
from readingsite.adminkit.confirming import ReasonForm, confirmed
from readingsite.core.money import price
from readingsite.core.outcomes import Text
from readingsite.wallet import payees
from readingsite.wallet.admin import columns
from readingsite.wallet.ledger import total_fen
from readingsite.wallet.models import Payee, Withdrawal
from readingsite.wallet.payees import key_of


def readers_paid_to(typed: str) -> list[int]:
    """Whoever asked to be paid to this account, however it was spaced."""
    asked = Withdrawal.objects.filter(payee_key=key_of(typed))
    return list(asked.values_list("reader", flat=True).distinct()[:MOST_READERS])


FINDERS.append(readers_paid_to)


class TwinFilter(admin.SimpleListFilter):
    title = _("shared with another account")
    parameter_name = "twins"

    def lookups(self, request: HttpRequest, model_admin: admin.ModelAdmin) -> list[tuple[str, Text]]:
        return [("yes", _("Yes"))]

    def queryset(self, request: HttpRequest, rows: QuerySet) -> QuerySet:
        return rows.filter(has_twin=True).order_by("key") if self.value() else rows


def _figures(payee: Payee) -> Iterator[str]:
    unsettled = Withdrawal.objects.filter(reader=payee.reader_id, state__in=Withdrawal.OPEN)
    yield _("To be put on hold: %(amount)s.") % {"amount": price(total_fen(unsettled))}
    if sent_fen := total_fen(unsettled.exclude(route="")):
        yield _("%(amount)s of it has been exported. Only the bank can stop that.") % {
            "amount": price(sent_fen)
        }


class PayeeAdmin(FindsReaders, ReadOnlyAdmin):
    account = staticmethod(columns.account)
    list_display = fields = ["name", "kind", "is_wechat", "account", "has_twin", "bound_at"]
    list_filter = [TwinFilter]
    search_fields = ["name", "reader__username"]
    actions_detail = ["release"]

    def get_queryset(self, request: HttpRequest) -> QuerySet[Payee]:
        return super().get_queryset(request).select_related("reader").annotate(has_twin=payees.HAS_TWIN)

    @admin.display(description=_("shared with another account"))
    def has_twin(self, payee: Any) -> Any:
        return _("Yes") if payee.has_twin else "-"

    @confirmed(
        _("Release"),
        _(
            "The account can then name another payee, and another account can name this one. "
            "Its open withdrawals are put on hold."
        ),
        permissions=["wallet.release_payee"],
        form=ReasonForm,
        icon="link_off",
        figures=_figures,
    )
    def release(self, request: SignedInRequest, payee: Payee, reason: str) -> str:
        payees.release(payee, by=request.user, reason=reason)
        messages.success(request, _("The payee has been released."))
        return reverse("admin:wallet_payee_changelist")
