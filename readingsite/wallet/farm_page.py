"""The admin's page of suspected farms. Its forms lead to the bulk freeze, or back here to dismiss."""

from typing import Any

from django import forms
from django.contrib import messages
from django.core.exceptions import PermissionDenied
from django.http import HttpResponse
from django.shortcuts import redirect
from django.utils import timezone
from django.utils.translation import gettext as _

from readingsite.core.admin_tools import Admin
from readingsite.wallet import admin_steps, farms, suspicions

SIGNS = {sign.name: sign for sign in suspicions.SIGNS}


class DismissForm(forms.Form):
    dismiss = forms.ChoiceField(choices=[(name, name) for name in SIGNS])
    seen_at = forms.DateTimeField()


def show(admin: Admin, request: Any, reader_id: int | None, *, may_decide: bool) -> HttpResponse:
    if request.method == "POST":
        if not may_decide:
            raise PermissionDenied
        _dismiss(request)
        return redirect(request.path)
    return admin.page(
        request,
        "admin/wallet/farms.html",
        title=_("Suspected farms"),
        seen_at=timezone.now().isoformat(),
        suspicions=list(suspicions.find(reader_id)),
        reader_id=reader_id,
        days=suspicions.RECENT_DAYS,
        most_crowds=suspicions.MOST_CROWDS,
        most_accounts=farms.MOST_ACCOUNTS,
        may_decide=may_decide,
    )


def _dismiss(request: Any) -> None:
    form, ticked = DismissForm(request.POST), ",".join(request.POST.getlist("_selected_action"))
    if not (form.is_valid() and admin_steps.IDS.fullmatch(ticked)):
        messages.error(request, _("Nothing was dismissed. Tick at least one account, and try again."))
        return
    values = form.cleaned_data
    count = suspicions.dismiss(
        SIGNS[values["dismiss"]],
        admin_steps.ids_in(ticked),
        seen_at=min(values["seen_at"], timezone.now()),
        by=request.user,
    )
    done = _(
        "Accounts cleared of this suspicion: %(count)s. Withdrawals that already wait still need approving."
    )
    messages.success(request, done % {"count": count})
