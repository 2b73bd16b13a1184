import re
from typing import Any

from django.contrib import admin, messages
from django.core.exceptions import BadRequest
from django.db.models import QuerySet
from django.http import HttpRequest, HttpResponse, HttpResponseRedirect
from django.template.loader import render_to_string
from django.utils.translation import gettext_lazy as _
from unfold.decorators import display

from readingsite.core.admin_tools import ReadOnlyAdmin, confirmed
from readingsite.core.money import price
from readingsite.core.outcomes import Refused
from readingsite.core.sql import one_snapshot
from readingsite.wallet import admin_columns, admin_steps, paying
from readingsite.wallet.balance import balance_fen
from readingsite.wallet.models import Withdrawal
from readingsite.wallet.shared_addresses import Neighbours, neighbours

State = Withdrawal.State
PAY = "wallet.pay_withdrawal"
# One field for all the ids, since Django takes at most 1,000 fields in a form.
IDS = re.compile(r"[0-9]{1,18}(,[0-9]{1,18})*")
COLOURS = {
    State.REQUESTED: "warning",
    State.BATCHED: "info",
    State.PAID: "success",
    State.FAILED: "danger",
    State.REJECTED: "",
}
BUTTONS = {
    "batch_one": admin_steps.BATCH,
    "pay_one": admin_steps.PAID,
    "fail_one": admin_steps.FAILED,
    "reject_one": admin_steps.REJECTED,
}


def _for_selected(step: admin_steps.Step) -> Any:
    @admin.action(description=step.title, permissions=["pay"])
    def action(self: "WithdrawalAdmin", request: HttpRequest, selected: QuerySet) -> HttpResponse | None:
        return self.ask_then_take(step, request, selected)

    return action


def _button(name: str, icon: str) -> Any:
    step = BUTTONS[name]

    def method(
        self: "WithdrawalAdmin", request: HttpRequest, row: Withdrawal, reason: str = ""
    ) -> str | None:
        return step.take(request, [row.pk], reason)

    method.__name__ = name
    return confirmed(step.title, step.explanation, permissions=[PAY], form=step.form, icon=icon)(method)


def _describe(found: Neighbours | None, *, addresses: bool) -> str:
    return render_to_string("admin/wallet/neighbours.html", {"found": found, "addresses": addresses})


class WithdrawalAdmin(ReadOnlyAdmin):
    account = staticmethod(admin_columns.account)
    amount = staticmethod(admin_columns.amount)
    list_display = ["account", "amount", "payee", "same_address", "progress", "batch", "requested_at"]
    list_filter = ["state", "reader__is_frozen", "requested_at"]
    search_fields = ["bill_number", "payee", "reader__username"]
    search_help_text = _("Bill number, payee or username")
    list_per_page = 100
    fieldsets = [
        (None, {"fields": ["bill_number", "amount", "payee", "state", "reason", "batch"]}),
        (_("Reader"), {"fields": ["account", "reader_links", "all_at_same_address"]}),
        (_("History"), {"fields": ["requested_at", "settled_at"]}),
    ]
    actions = ["batch_selected", "pay_selected", "fail_selected", "reject_selected"]
    batch_selected = _for_selected(admin_steps.BATCH)
    pay_selected = _for_selected(admin_steps.PAID)
    fail_selected = _for_selected(admin_steps.FAILED)
    reject_selected = _for_selected(admin_steps.REJECTED)
    actions_detail = list(BUTTONS)
    batch_one = _button("batch_one", "playlist_add")
    pay_one = _button("pay_one", "check")
    fail_one = _button("fail_one", "error")
    reject_one = _button("reject_one", "block")

    def has_pay_permission(self, request: HttpRequest) -> bool:
        return request.user.has_perm(PAY)

    def offers(self, action_name: str, row: Withdrawal) -> bool:
        return row.state in paying.SOURCES[BUTTONS[action_name].target]

    def get_queryset(self, request: HttpRequest) -> Any:
        return super().get_queryset(request).select_related("reader", "batch")

    def get_changelist_instance(self, request: HttpRequest) -> Any:
        changelist = super().get_changelist_instance(request)
        found = neighbours({row.reader_id for row in changelist.result_list}, named=3)
        for row in changelist.result_list:
            row.neighbours = found.get(row.reader_id)
        return changelist

    @display(description=_("state"), ordering="state", label=COLOURS)
    def progress(self, row: Withdrawal) -> tuple[str, str]:
        return row.state, row.get_state_display()

    @admin.display(description=_("shares an address with"))
    def same_address(self, row: Any) -> str:
        return _describe(row.neighbours, addresses=False)

    @admin.display(description=_("shares an address with"))
    def all_at_same_address(self, row: Any) -> str:
        return _describe(neighbours([row.reader_id], named=50).get(row.reader_id), addresses=True)

    @admin.display(description=_("wallet"))
    def reader_links(self, row: Any) -> str:
        with one_snapshot():
            balance = price(balance_fen(row.reader_id))
        return render_to_string("admin/wallet/reader.html", {"row": row, "balance": balance})

    def ask_then_take(self, step: admin_steps.Step, request: Any, selected: QuerySet) -> HttpResponse | None:
        """Acts on exactly the rows that were shown, whatever has arrived or changed since."""
        shown = request.POST.get("ids")
        form = step.form(data=None if shown is None else request.POST, request=request)
        if shown is None:
            return self.ask(step, request, selected, form)
        if not IDS.fullmatch(shown):
            raise BadRequest("The list of withdrawals is damaged.")
        ids = {int(pk) for pk in shown.split(",")}
        if not form.is_valid():
            return self.ask(step, request, self.get_queryset(request).filter(pk__in=ids), form)
        try:
            url = step.take(request, ids, form.cleaned_data.get("reason", ""))
        except Refused as refusal:
            messages.error(request, str(refusal))
            return None
        return HttpResponseRedirect(url) if url else None

    def ask(self, step: admin_steps.Step, request: Any, selected: QuerySet, form: Any) -> HttpResponse | None:
        if too_many := selected.count() > paying.MOST_ROWS:
            selected = selected.filter(state__in=paying.SOURCES[step.target])
        rows = list(selected.order_by("reader__is_frozen", "pk")[: paying.MOST_ROWS])
        if not rows:
            messages.warning(request, _("That step applies to none of these withdrawals."))
            return None
        return self.page(
            request,
            "admin/wallet/confirm.html",
            title=step.title,
            step=step,
            form=form,
            rows=rows,
            total_fen=sum(row.amount_fen for row in rows),
            frozen=sum(bool(row.reader and row.reader.is_frozen) for row in rows),
            too_many=too_many,
        )
