from collections.abc import Callable
from functools import partial
from typing import Any, ClassVar

from django.contrib import admin, messages
from django.contrib.admin.views.main import ChangeList
from django.core.exceptions import PermissionDenied
from django.db.models import Q, QuerySet
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.template.loader import render_to_string
from django.urls import URLPattern, path
from django.utils import timezone
from django.utils.decorators import method_decorator
from django.utils.html import format_html_join
from django.utils.translation import gettext_lazy as _
from django.views.decorators.http import require_POST
from unfold.decorators import display

from readingsite.accounts.admin.finding import FindsReaders
from readingsite.accounts.models import SignedInRequest
from readingsite.adminkit.base import ReadOnlyAdmin
from readingsite.adminkit.confirming import ReasonForm, confirmed, confirmed_many, ids_in
from readingsite.adminkit.forms import mixed
from readingsite.core.db import one_snapshot
from readingsite.core.money import price
from readingsite.core.outcomes import Refused, Text
from readingsite.wallet.admin import columns, steps
from readingsite.wallet.fraud import in_doubt, review
from readingsite.wallet.fraud.in_doubt import YOU_CAUSED_IT
from readingsite.wallet.fraud.suspicions import Neighbours, neighbours
from readingsite.wallet.ledger import balance_fen
from readingsite.wallet.models import Method, Payee, Withdrawal
from readingsite.wallet.payees import HAS_TWIN
from readingsite.wallet.payouts import comparing, diagnosing, providers, status
from readingsite.wallet.payouts.failures import for_finance
from readingsite.wallet.withdrawals import paying, states

State = Withdrawal.State
PAY = "wallet.pay_withdrawal"
COLOURS = {
    State.REQUESTED: "warning",
    State.BATCHED: "info",
    State.PAID: "success",
    State.FAILED: "danger",
    State.RETURNED: "danger",
    State.REJECTED: "",
    State.APPROVED: "info",
    State.SENDING: "info",
    State.CANCELLED: "",
}
BUTTONS = {
    "approve_one": steps.APPROVE,
    "retry_one": steps.RETRY,
    "cancel_one": steps.CANCEL_TRANSFER,
    "found_paid_one": steps.FOUND_PAID,
    "found_unpaid_one": steps.FOUND_UNPAID,
    "batch_one": steps.BATCH,
    "pay_one": steps.PAID,
    "fail_one": steps.FAILED,
    "return_one": steps.RETURNED,
    "reject_one": steps.REJECTED,
    "hold_one": steps.HOLD,
    "release_one": steps.RELEASE_HOLD,
}


def _for_selected(step: steps.Step) -> Any:
    def method(
        self: "WithdrawalAdmin", request: SignedInRequest, ids: set[int], reason: str = ""
    ) -> str | None:
        # The tick's value is the rows that it stood beside, so it vouches for none that was exported since.
        vouched = ids_in(request.POST["vouch"]) if "vouch" in request.POST else set()
        return step.take(request, ids, reason, vouched, steps.doubts_shown(request))

    preview = partial(steps.preview, step)
    ask = confirmed_many(step.title, step.explanation, permissions=["pay"], form=step.form, preview=preview)
    return ask(method)


def _button(name: str, icon: str) -> Any:
    step = BUTTONS[name]

    def method(
        self: "WithdrawalAdmin",
        request: SignedInRequest,
        row: Withdrawal,
        reason: str = "",
        vouch: bool = False,
        doubts: object = None,
    ) -> str | None:
        return step.take(request, [row.pk], reason, [row.pk] if vouch else [], steps.doubts_shown(request))

    def figures(row: Withdrawal) -> list[str]:
        warning = str(YOU_CAUSED_IT)
        return [
            f"{price(row.amount_fen)} → {row.payee} {row.real_name}".strip(),
            row.bill_number,
            *map(str, vars(row)["doubts"]),
            *([warning] if vars(row)["needs_another"] else []),
        ]

    method.__name__ = name
    form = mixed(steps.RowDialog, step.form, step=step)
    return confirmed(step.title, step.explanation, permissions=[PAY], form=form, icon=icon, figures=figures)(
        method
    )


def _to_pay_by_hand() -> Q:
    unpaid = Q(state=State.APPROVED) & ~Q(method__in=list(providers.turned_on()))
    return unpaid & ~states.HELD & ~in_doubt.IN_DOUBT


class AttentionFilter(admin.SimpleListFilter):
    title = _("to look into")
    parameter_name = "attention"
    CASES: ClassVar[dict[str, tuple[Text, Q | Callable[[], Q]]]] = {
        "to_approve": (_("To approve"), Q(state=State.REQUESTED) & ~states.HELD),
        "again": (_("To approve again"), in_doubt.IN_DOUBT & ~Q(state=State.REQUESTED)),
        "to_pay": (_("To put in a batch"), _to_pay_by_hand),
        "stuck": (_("Refused by the provider, or late"), status.stuck),
        "different": (_("Differs from the provider's record"), states.UNEXPLAINED),
        "doubt": (_("In doubt"), in_doubt.IN_DOUBT),
        "held": (_("On hold"), states.HELD),
        "unsent": (_("Batched, but in no file"), Q(state=State.BATCHED, route="")),
        "unconfirmed": (_("Rejected after an export, unchecked"), Q(stated_unpaid=None)),
        "twins": (
            _("Payee shared with another account"),
            Q(payee_key__in=Payee.objects.filter(HAS_TWIN).values("key")),
        ),
    }

    def lookups(self, request: HttpRequest, model_admin: admin.ModelAdmin) -> list[tuple[str, Text]]:
        return [(name, label) for name, (label, _condition) in self.CASES.items()]

    def queryset(self, request: HttpRequest, rows: QuerySet[Withdrawal]) -> QuerySet[Withdrawal]:
        case = self.value() or ""
        return rows.filter(self.condition(case)) if case in self.CASES else rows

    @classmethod
    def condition(cls, case: str) -> Q:
        _label, condition = cls.CASES[case]
        return condition() if callable(condition) else condition


def _lines(*parts: object) -> str:
    return format_html_join("", "<div>{}</div>", ([part] for part in parts if part)) or "-"


def _describe(found: Neighbours | None, *, addresses: bool) -> str:
    return render_to_string("admin/wallet/neighbours.html", {"found": found, "addresses": addresses})


class WithdrawalAdmin(FindsReaders, ReadOnlyAdmin):
    account = staticmethod(columns.account)
    amount = staticmethod(columns.amount)
    list_display = [
        "account",
        "amount",
        "paid_to",
        "same_address",
        "progress",
        "standing",
        "bill",
    ]
    list_filter = ["state", "method", AttentionFilter, "route", "reader__is_frozen", "requested_at"]
    search_fields = ["bill_number", "payee", "reader__username"]
    search_help_text = _("A bill number, or a reader's name, phone number or payee")
    list_per_page = 100
    change_list_template = "admin/wallet/withdrawal_list.html"
    history_includes = ["batch"]
    fieldsets = [
        (None, {"fields": ["bill_number", "amount", "paid_to", "state", "standing", "why", "batch"]}),
        (_("Reader"), {"fields": ["account", "reader_links", "all_at_same_address"]}),
        (
            _("History"),
            {
                "fields": [
                    "requested_at",
                    "approved_at",
                    "approved_by_rules",
                    "route",
                    "sent_at",
                    "sent_by",
                    "settled_at",
                    "returned_at",
                ]
            },
        ),
    ]
    provider_fields = (
        _("Provider"),
        {"fields": ["reference", "providers_words", "compared_at", "difference", "difference_explained"]},
    )
    actions = [
        "approve_selected",
        "batch_selected",
        "pay_selected",
        "fail_selected",
        "return_selected",
        "reject_selected",
        "hold_selected",
        "release_selected",
        "retry_selected",
        "found_paid_selected",
        "found_unpaid_selected",
    ]
    approve_selected = _for_selected(steps.APPROVE)
    retry_selected = _for_selected(steps.RETRY)
    found_paid_selected = _for_selected(steps.FOUND_PAID)
    found_unpaid_selected = _for_selected(steps.FOUND_UNPAID)
    batch_selected = _for_selected(steps.BATCH)
    pay_selected = _for_selected(steps.PAID)
    fail_selected = _for_selected(steps.FAILED)
    return_selected = _for_selected(steps.RETURNED)
    reject_selected = _for_selected(steps.REJECTED)
    hold_selected = _for_selected(steps.HOLD)
    release_selected = _for_selected(steps.RELEASE_HOLD)
    actions_detail = [*BUTTONS, "explain"]
    approve_one = _button("approve_one", "thumb_up")
    cancel_one = _button("cancel_one", "cancel")
    retry_one = _button("retry_one", "refresh")
    found_paid_one = _button("found_paid_one", "check")
    found_unpaid_one = _button("found_unpaid_one", "undo")
    batch_one = _button("batch_one", "playlist_add")
    pay_one = _button("pay_one", "check")
    fail_one = _button("fail_one", "error")
    return_one = _button("return_one", "keyboard_return")
    reject_one = _button("reject_one", "block")
    hold_one = _button("hold_one", "pause")
    release_one = _button("release_one", "play_arrow")

    def has_pay_permission(self, request: HttpRequest) -> bool:
        return request.user.has_perm(PAY)

    def get_urls(self) -> list[URLPattern]:
        view = self.admin_site.admin_view(self.switch)
        return [path("switch/", view, name="wallet_payout_switch"), *super().get_urls()]

    @method_decorator(require_POST)
    def switch(self, request: SignedInRequest) -> HttpResponse:
        if not self.has_pay_permission(request):
            raise PermissionDenied
        try:
            paying.set_paused("resume" not in request.POST, by=request.user)
        except Refused as refusal:
            messages.error(request, str(refusal))
        return redirect("admin:wallet_withdrawal_changelist")

    @confirmed(
        _("Explain the difference"),
        _("This stops the alarm and records your reason. It moves no money."),
        permissions=[PAY],
        form=ReasonForm,
        icon="edit_note",
        figures=lambda row: [row.get_difference_display(), price(row.amount_fen)],
    )
    def explain(self, request: SignedInRequest, row: Withdrawal, reason: str) -> None:
        comparing.explain(row, by=request.user, reason=reason)

    def get_fieldsets(self, request: HttpRequest, row: Any = None) -> Any:
        return (
            [*self.fieldsets, self.provider_fields] if row and row.method != Method.MANUAL else self.fieldsets
        )

    def offers(self, action_name: str, row: Withdrawal) -> bool:
        if action_name == "explain":
            return bool(row.difference) and not row.difference_explained
        if action_name == "cancel_one":
            return not states.obstacle_to(row, states.CANCEL_TRANSFER)
        if action_name == "return_one":
            return states.obstacle_to(row, State.RETURNED) in states.NEED_STATEMENT
        if action_name == ("hold_one" if row.hold else "release_one"):
            return False
        if action_name == "approve_one" and in_doubt.doubts_of([row]):
            return True
        return row.state in states.SOURCES[BUTTONS[action_name].target]

    def get_queryset(self, request: HttpRequest) -> QuerySet[Withdrawal]:
        # Joined, a filter by reader would lose a deleted account's rows.
        return super().get_queryset(request).select_related("batch", "transfer").prefetch_related("reader")

    def get_changelist_instance(self, request: HttpRequest) -> ChangeList:
        changelist = super().get_changelist_instance(request)
        in_doubt.attach(changelist.result_list)
        found = neighbours({row.reader_id for row in changelist.result_list}, named=3)
        for row in changelist.result_list:
            row.neighbours = found.get(row.reader_id)
        return changelist

    @display(description=_("state"), ordering="state", label=COLOURS)
    def progress(self, row: Withdrawal) -> tuple[str, str]:
        return row.state, row.get_state_display()

    @admin.display(description=_("bill number"), ordering="requested_at")
    def bill(self, row: Withdrawal) -> str:
        return _lines(row.bill_number, f"{timezone.localtime(row.requested_at):%Y-%m-%d %H:%M}")

    @admin.display(description=_("payee"), ordering="payee")
    def paid_to(self, row: Withdrawal) -> str:
        return _lines(row.payee, f"{row.get_payee_kind_display()} {row.real_name}".strip())

    @admin.display(description=_("details"), ordering="batch")
    def standing(self, row: Withdrawal) -> str:
        if "doubts" not in vars(row):
            in_doubt.attach([row])
        route = row.get_route_display()
        if is_sending := row.state == State.SENDING:
            route = f"{row.transfer.get_status_display()}: {for_finance(row.transfer.code)}".rstrip(": ")
        return _lines(
            *(doubt.get_kind_display() for doubt in vars(row)["doubts"]),
            "" if vars(row)["doubts"] else review.what_is_next(row),
            row.state in Withdrawal.GIVEN_BACK and for_finance(row.reason),
            row.batch,
            route,
            is_sending and row.transfer.cancel_asked_at and _("Being cancelled"),
            row.get_hold_display(),
            row.get_difference_display(),
        )

    @admin.display(description=_("reason"))
    def why(self, row: Withdrawal) -> str:
        return for_finance(row.reason) or "-"

    @admin.display(description=_("the provider's number"))
    def reference(self, row: Withdrawal) -> str:
        return (row.route == Withdrawal.Route.PROVIDER and row.transfer.reference) or "-"

    @admin.display(description=_("the provider's answer"))
    def providers_words(self, row: Withdrawal) -> str:
        if row.route != Withdrawal.Route.PROVIDER or not (transfer := row.transfer).code:
            return "-"
        needs_cure = row.state == State.SENDING and transfer.status in diagnosing.BY_OPERATOR
        return _lines(
            f"{transfer.code} {transfer.message}",
            transfer.request_id and _("Request id: %(id)s") % {"id": transfer.request_id},
            needs_cure and diagnosing.cure_for(row.method, transfer.code, transfer.message),
        )

    @admin.display(description=_("shares an address with"))
    def same_address(self, row: Any) -> str:
        return _describe(row.neighbours, addresses=False)

    @admin.display(description=_("shares an address with"))
    def all_at_same_address(self, row: Any) -> str:
        if not hasattr(row, "neighbours"):  # The page asks for a field's value five times.
            row.neighbours = neighbours([row.reader_id], named=50).get(row.reader_id)
        return _describe(row.neighbours, addresses=True)

    @admin.display(description=_("wallet"))
    def reader_links(self, row: Any) -> str:
        with one_snapshot():
            balance = price(balance_fen(row.reader_id))
        return render_to_string("admin/wallet/reader.html", {"row": row, "balance": balance})
