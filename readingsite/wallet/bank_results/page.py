"""Preview, then confirm. The preview's form carries the lines that it showed, signed."""

from typing import Any

from django import forms
from django.contrib import messages
from django.core import signing
from django.core.exceptions import PermissionDenied
from django.http import HttpResponse
from django.urls import reverse
from django.utils.translation import gettext
from django.utils.translation import gettext_lazy as _
from unfold.widgets import UnfoldAdminFileFieldWidget

from coupons.partner.files import BadList
from readingsite.core.admin_tools import Admin, go_to
from readingsite.core.limits import validate_upload
from readingsite.wallet.admin_steps import FAILED
from readingsite.wallet.bank_results import settling
from readingsite.wallet.bank_results.reading import Line, read_results

SALT = "bank-results"
PREVIEW_SECONDS = 3600


class ResultsForm(forms.Form):
    file = forms.FileField(
        label=_("File"),
        validators=[validate_upload],
        widget=UnfoldAdminFileFieldWidget({"accept": ".csv,.tsv,.txt,.xlsx,.xls"}),
    )


def results_page(admin: Admin, request: Any) -> HttpResponse:
    if not request.user.has_perm("wallet.pay_withdrawal"):
        raise PermissionDenied
    context: dict[str, Any] = {"title": gettext("Upload the bank's results"), "form": ResultsForm()}
    try:
        if "lines" in request.POST:
            if not (faults := _confirm(request)):
                return go_to(request, reverse("admin:wallet_batch_changelist"))
            context["faults"] = faults
        elif request.method == "POST":
            context |= _preview(request)
    except BadList as refusal:
        context["faults"] = [refusal]
    return admin.page(request, "admin/bank_results/upload.html", **context)


def _preview(request: Any) -> dict[str, Any]:
    form = ResultsForm(request.POST, request.FILES)
    if not form.is_valid():
        raise BadList(" ".join(map(str, form.errors["file"])))
    results = read_results(form.cleaned_data["file"].file)
    found = settling.compare(results.lines, request.user)
    if faults := results.faults + found.faults:
        return {"faults": faults}
    groups = [
        (_("To mark paid"), found.paid),
        (_("To mark failed, and return to wallets"), found.failed),
        (_("No result yet"), found.pending),
        (_("Already marked"), found.known),
    ]
    changes = found.failed + found.paid
    return {
        "name": form.cleaned_data["file"].name,
        "figures": [(label, len(lines), sum(line.amount_fen for line in lines)) for label, lines in groups],
        "changes": changes,
        "skipped": results.skipped,
        "statement": FAILED.statement if found.failed else "",
        "signed": signing.dumps(changes, salt=SALT, compress=True),
    }


def _confirm(request: Any) -> list[str]:
    try:
        lines = [
            Line(*each) for each in signing.loads(request.POST["lines"], salt=SALT, max_age=PREVIEW_SECONDS)
        ]
    except signing.BadSignature:
        raise BadList(gettext("This preview is too old. Choose the file again.")) from None
    if "vouch" not in request.POST and any(line.verdict == "failed" for line in lines):
        raise BadList(gettext("Choose the file again, and tick the box about the failed bills."))
    found = settling.settle_all(lines, request.user)
    if not found.faults:
        done = gettext("Marked paid: %(paid)s. Marked failed: %(failed)s.")
        messages.success(request, done % {"paid": len(found.paid), "failed": len(found.failed)})
    return found.faults
