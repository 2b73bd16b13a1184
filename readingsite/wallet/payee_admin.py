from typing import Any

from django.contrib import messages
from django.http import HttpRequest
from django.urls import reverse
from django.utils.translation import gettext_lazy as _

from readingsite.accounts.admin import ReasonForm
from readingsite.core.admin_tools import ReadOnlyAdmin, confirmed
from readingsite.wallet import admin_columns, payees
from readingsite.wallet.models import Payee


class PayeeAdmin(ReadOnlyAdmin):
    account = staticmethod(admin_columns.account)
    list_display = fields = ["name", "account", "bound_at"]
    search_fields = ["name", "reader__username"]
    actions_detail = ["release"]

    def get_queryset(self, request: HttpRequest) -> Any:
        return super().get_queryset(request).select_related("reader")

    @confirmed(
        _("Release"),
        _(
            "The account can then name another payee, and another account can name this one. "
            "Withdrawals already requested keep their payee."
        ),
        permissions=["wallet.release_payee"],
        form=ReasonForm,
        icon="link_off",
    )
    def release(self, request: Any, payee: Payee, reason: str) -> str:
        payees.release(payee, by=request.user, reason=reason)
        messages.success(request, _("The payee has been released."))
        return reverse("admin:wallet_payee_changelist")
