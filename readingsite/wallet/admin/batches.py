import re
from decimal import Decimal
from functools import partial
from typing import Any

from django.contrib import admin, messages
from django.core.exceptions import PermissionDenied
from django.db.models import Count, Q, QuerySet, Sum
from django.http import Http404, HttpRequest, HttpResponse, HttpResponseRedirect
from django.urls import URLPattern, path
from django.utils.decorators import method_decorator
from django.utils.translation import gettext_lazy as _
from django.views.decorators.http import require_POST

from readingsite.accounts.models import SignedInRequest, name_of
from readingsite.adminkit.base import ReadOnlyAdmin, admin_url
from readingsite.core.money import price, yuan
from readingsite.core.outcomes import Refused, Text
from readingsite.core.tables.export import FORMATS, export
from readingsite.wallet.admin.bank_results import results_page
from readingsite.wallet.models import Batch, Withdrawal
from readingsite.wallet.withdrawals import paying
from readingsite.wallet.withdrawals.states import HELD

State = Withdrawal.State
HEADER = [_("Bill number"), _("Payee"), _("Amount (¥)"), _("Account"), _("Batch"), _("Requested")]
HEADER += [_("Method"), _("Real name"), _("Kind of account")]


class WaitingFilter(admin.SimpleListFilter):
    title = _("to look into")
    parameter_name = "waiting"
    CASES = {"export": _("Batches to export"), "results": _("Batches that await the bank's results")}

    def lookups(self, request: HttpRequest, model_admin: admin.ModelAdmin) -> list[tuple[str, Text]]:
        return list(self.CASES.items())

    def queryset(self, request: HttpRequest, rows: QuerySet[Batch]) -> QuerySet[Batch]:
        case = self.value() or ""
        return rows.filter(pk__in=self.batches(case)) if case in self.CASES else rows

    @staticmethod
    def batches(case: str) -> QuerySet[Batch]:
        """Found from the unsettled withdrawals, so that no finished batch is read."""
        unsettled = set(Withdrawal.objects.filter(state=State.BATCHED).values_list("batch", flat=True))
        return Batch.objects.filter(pk__in=unsettled, exported_at__isnull=case == "export")


class BatchAdmin(ReadOnlyAdmin):
    list_filter = [WaitingFilter]
    list_display = ["name", "size", "total", "progress", "created_at", "exported_at"]
    fields = ["size", "total", "created_at"]
    ordering = ["-pk"]
    change_form_outer_before_template = "admin/wallet/batch.html"

    def get_queryset(self, request: HttpRequest) -> QuerySet[Batch]:
        unsettled = Q(withdrawals__state=State.BATCHED)
        return (
            super()
            .get_queryset(request)
            .annotate(
                unsettled=Count("withdrawals", filter=unsettled),
                unsettled_fen=Sum("withdrawals__amount_fen", filter=unsettled, default=0),
                paid=Count("withdrawals", filter=Q(withdrawals__state=State.PAID)),
                given_back=Count("withdrawals", filter=Q(withdrawals__state__in=Withdrawal.GIVEN_BACK)),
            )
        )

    def render_change_form(
        self, request: SignedInRequest, context: dict[str, Any], *args: Any, **kwargs: Any
    ) -> Any:
        batch = context["original"]
        unsettled = batch.withdrawals.filter(state=State.BATCHED)
        exports = list(paying.exports(batch))
        context |= {
            "exports": exports,
            "exported_by_others": any(each.actor_id != request.user.pk for each in exports),
            "held": unsettled.filter(HELD).count(),
            "unsent": unsettled.filter(route="").exclude(HELD).count(),
        }
        return super().render_change_form(request, context, *args, **kwargs)

    def get_urls(self) -> list[URLPattern]:
        view = self.admin_site.admin_view(self.download)
        results = self.admin_site.admin_view(partial(results_page, self))
        return [
            path("results/", results, name="wallet_batch_results"),
            path("<str:object_id>/export/", view, name="wallet_batch_export"),
            *super().get_urls(),
        ]

    @admin.display(description=_("batch"), ordering="pk")
    def name(self, batch: Batch) -> str:
        return str(batch)

    @admin.display(description=_("total"), ordering="total_fen")
    def total(self, batch: Batch) -> str:
        return price(batch.total_fen)

    @admin.display(description=_("still to settle"), ordering="unsettled")
    def progress(self, batch: Any) -> Any:
        return batch.unsettled or _("None left")

    @method_decorator(require_POST)  # It is logged, so no link or prefetch may set it off.
    def download(self, request: SignedInRequest, object_id: str) -> HttpResponse:
        if not request.user.has_perm("wallet.pay_withdrawal"):
            raise PermissionDenied
        batch = self.object_or_404(request, object_id)
        if request.POST.get("format") not in FORMATS:
            raise Http404
        known = request.POST.get("known", "0")
        if not re.fullmatch("[0-9]{1,18}", known):
            raise Http404
        try:
            rows = paying.export(
                batch, by=request.user, known=int(known), only_new="only_new" in request.POST
            )
        except Refused as refusal:
            messages.error(request, str(refusal))
            return HttpResponseRedirect(admin_url(batch))
        return export(f"batch-{batch.pk}", request.POST["format"], HEADER, map(_line, rows))


def _line(row: Withdrawal) -> list[object]:
    account = name_of(row.reader, row.reader_id)
    return [
        row.bill_number,
        row.payee,
        Decimal(yuan(row.amount_fen)),
        account,
        row.batch_id,
        row.requested_at,
        row.method,
        row.real_name,
        row.payee_kind,
    ]
