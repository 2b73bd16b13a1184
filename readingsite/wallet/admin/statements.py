"""Each day's match with a provider, and the bills that differ. Whoever sees withdrawals sees these."""

from django.contrib import admin, messages
from django.db.models import Model, QuerySet
from django.http import HttpRequest
from django.urls import reverse
from django.utils import timezone
from django.utils.html import format_html
from django.utils.translation import gettext
from django.utils.translation import gettext_lazy as _
from unfold.decorators import display

from readingsite.accounts.models import SignedInRequest
from readingsite.adminkit.base import ReadOnlyAdmin
from readingsite.adminkit.confirming import Figure, Preview, ReasonForm, confirmed_many, rows_shown
from readingsite.core.money import price
from readingsite.core.outcomes import Outcome, Refused, Text
from readingsite.wallet.models import StatementBill, StatementDay
from readingsite.wallet.payouts import matching, status
from readingsite.wallet.withdrawals.paying import MOST_ROWS

State = StatementDay.State
COLOURS = {State.MATCHED: "success", State.DIFFERS: "danger", State.LATE: "info", State.MISSING: "warning"}


class ForFinance(ReadOnlyAdmin):
    def has_view_permission(self, request: HttpRequest, obj: Model | None = None) -> bool:
        return request.user.has_perm("wallet.view_withdrawal")

    def has_pay_permission(self, request: HttpRequest) -> bool:
        return request.user.has_perm("wallet.pay_withdrawal")


class AwaitedFilter(admin.SimpleListFilter):
    title = _("to look into")
    parameter_name = "attention"

    def lookups(self, request: HttpRequest, model_admin: admin.ModelAdmin) -> list[tuple[str, Text]]:
        return [("awaited", _("Statements that are late or missing"))]

    def queryset(self, request: HttpRequest, rows: QuerySet[StatementDay]) -> QuerySet[StatementDay]:
        return rows & status.awaited_statements() if self.value() else rows


class StatementDayAdmin(ForFinance):
    list_display = ["day", "method", "result", "theirs", "ours", "details"]
    fields = ["day", "method", "state", "theirs", "ours", "details"]
    list_filter = [AwaitedFilter, "method", "state"]
    ordering = ["-day", "method"]
    actions = ["fetch_again"]

    @display(description=_("state"), ordering="state", label=COLOURS)
    def result(self, day: StatementDay) -> tuple[str, str]:
        return day.state, day.get_state_display()

    @admin.display(description=_("in the statement"))
    def theirs(self, day: StatementDay) -> str:
        return f"{price(day.theirs_fen)} / {day.theirs_count:,}" if day.read_at else "-"

    @admin.display(description=_("in our books"))
    def ours(self, day: StatementDay) -> str:
        return f"{price(day.ours_fen)} / {day.ours_count:,}" if day.read_at else "-"

    @admin.display(description=_("details"))
    def details(self, day: StatementDay) -> str:
        if day.state == State.DIFFERS:
            url = reverse("admin:wallet_statementbill_changelist", query={"q": str(day.day)})
            return format_html('<a class="rs-link" href="{}">{}</a>', url, _("Bills that differ"))
        if day.read_at and day.theirs_fen != day.ours_fen:
            return gettext("Some bills were paid and booked on different days.")
        return day.fault or "-"

    @admin.action(description=_("Fetch again"), permissions=["pay"])
    def fetch_again(self, request: HttpRequest, selected: QuerySet[StatementDay]) -> None:
        selected.update(due_at=timezone.now())
        messages.success(request, _("They will be fetched within a minute."))


def _preview(request: HttpRequest, selected: QuerySet[StatementBill]) -> Preview:
    lines = list(selected.filter(explained=False)[:MOST_ROWS])
    if not lines:
        raise Refused(Outcome.WRONG_STATE, _("These are explained already."))
    figures = [
        Figure(_("Bills that differ"), f"{len(lines):,}"),
        Figure(_("Total"), price(sum(abs(line.theirs_fen - line.ours_fen) for line in lines))),
    ]
    return Preview(figures, rows_shown(lines))


class StatementBillAdmin(ForFinance):
    list_display = fields = ["bill_number", "statement_day", "finding", "theirs", "ours", "explained"]
    list_filter = ["explained", "difference"]
    search_fields = ["=bill_number", "statement__day"]
    search_help_text = _("A bill number, or a day such as 2026-12-31")
    ordering = ["-pk"]
    actions = ["explain_selected"]

    def get_queryset(self, request: HttpRequest) -> QuerySet[StatementBill]:
        return super().get_queryset(request).filter(matching.DIFFERENT).select_related("statement")

    @admin.display(description=_("provider's statement"))
    def statement_day(self, line: StatementBill) -> str:
        return str(line.statement)

    @admin.display(description=_("difference"))
    def finding(self, line: StatementBill) -> str:
        if line.difference == StatementBill.Difference.NO_ROW:
            return line.get_difference_display()
        url = reverse("admin:wallet_withdrawal_changelist", query={"q": line.bill_number})
        return format_html('<a class="rs-link" href="{}">{}</a>', url, line.get_difference_display())

    @admin.display(description=_("in the statement"))
    def theirs(self, line: StatementBill) -> str:
        return price(line.theirs_fen)

    @admin.display(description=_("in our books"))
    def ours(self, line: StatementBill) -> str:
        return price(line.ours_fen)

    @confirmed_many(
        _("Explain the difference"),
        _("This stops the alarm and records your reason. It moves no money."),
        permissions=["pay"],
        form=ReasonForm,
        preview=_preview,
    )
    def explain_selected(self, request: SignedInRequest, ids: set[int], reason: str) -> None:
        count = matching.explain(ids, by=request.user, reason=reason)
        done = gettext("“%(step)s” was done for: %(count)s.")
        messages.success(request, done % {"step": _("Explain the difference"), "count": count})
