import secrets
from typing import Any

from django import forms
from django.contrib.auth.decorators import login_required
from django.core.paginator import Paginator
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.utils.translation import gettext_lazy as _
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_http_methods

from readingsite.core.money import YuanFormField
from readingsite.core.outcomes import Outcome, Refused
from readingsite.core.sql import one_snapshot
from readingsite.wallet import history, payees
from readingsite.wallet.balance import balance_fen, total_fen
from readingsite.wallet.models import LEAST_FEN, PAYEE_LENGTH_LIMIT, Payee, Withdrawal
from readingsite.wallet.withdrawing import REQUEST_ID_LENGTH_LIMIT, validate_amount, withdraw

PER_PAGE = 20


class WithdrawalForm(forms.Form):
    amount_fen = YuanFormField(label=_("Amount (¥)"), validators=[validate_amount])
    payee = forms.CharField(
        label=_("Pay to"),
        max_length=PAYEE_LENGTH_LIMIT,
        help_text=_("Your WeChat, Alipay or bank account. Check it well: later withdrawals go there too."),
    )
    # Made with the page, so that sending the form twice is one request.
    request_id = forms.CharField(
        max_length=REQUEST_ID_LENGTH_LIMIT, widget=forms.HiddenInput, initial=secrets.token_urlsafe
    )

    def clean_payee(self) -> str:
        return payees.clean_payee(self.cleaned_data["payee"])


@require_http_methods(["GET", "HEAD", "POST"])
@never_cache
@login_required
def wallet(request: Any) -> HttpResponse:
    if request.method != "POST":
        return _page(request)
    form = WithdrawalForm(request.POST.copy())
    if not form.is_valid():
        return _page(request, form, status=400)
    try:
        withdrawal = withdraw(request.user, **form.cleaned_data)[0]
    except Refused as refusal:
        detail = refusal.detail
        if refusal.outcome is Outcome.REQUEST_MISMATCH:
            form.data["request_id"] = secrets.token_urlsafe()  # type: ignore[index]
            detail = _("This form has already made a withdrawal. Send it again only if you want another.")
        form.add_error(None, detail)
        return _page(request, form, status=refusal.outcome.status)
    return redirect("withdrawal", withdrawal.bill_number)


@require_http_methods(["GET", "HEAD"])
@never_cache
@login_required
def result(request: Any, bill_number: str) -> HttpResponse:
    """It has no form, so a second tap that lands here withdraws nothing."""
    with one_snapshot():
        row = get_object_or_404(Withdrawal, reader=request.user, bill_number=bill_number)
        balance = balance_fen(request.user.pk)
    return render(request, "wallet/result.html", {"row": row, "balance_fen": balance})


def _page(request: Any, form: WithdrawalForm | None = None, status: int = 200) -> HttpResponse:
    reader = request.user
    with one_snapshot():
        balance = balance_fen(reader.pk)
        on_its_way = total_fen(Withdrawal.objects.filter(reader=reader, state__in=Withdrawal.OPEN))
        page = Paginator(history.entries(reader.pk), PER_PAGE).get_page(request.GET.get("page"))
        entries = list(page)
        payee = Payee.objects.filter(reader=reader).first()
        # One that is not fixed has only ever failed or been rejected, so it is not offered again.
        fixed_payee = payee.name if payee and payees.is_fixed(payee) else None
    form = form or WithdrawalForm(initial={"amount_fen": balance, "payee": fixed_payee})
    if fixed_payee and not form.is_bound:
        form.fields["payee"].widget.attrs["readonly"] = True
        form.fields["payee"].help_text = _("To be paid somewhere else, please contact the site.")
    context = {
        "balance_fen": balance,
        "on_its_way_fen": on_its_way,
        "can_withdraw": balance >= LEAST_FEN and not reader.is_frozen,
        "form": form,
        "page": page,
        "entries": entries,
    }
    return render(request, "wallet/wallet.html", context, status=status)
