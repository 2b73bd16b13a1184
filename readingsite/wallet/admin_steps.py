"""How the admin asks for each of finance's steps, and words its result."""

from collections.abc import Collection
from dataclasses import dataclass
from typing import Any

from django import forms
from django.contrib import messages
from django.utils.translation import gettext
from django.utils.translation import gettext_lazy as _
from unfold.forms import BaseDialogForm
from unfold.widgets import UnfoldAdminTextInputWidget

from readingsite.core.admin_tools import admin_url
from readingsite.wallet import paying
from readingsite.wallet.models import Withdrawal

State = Withdrawal.State


class ReasonForm(BaseDialogForm):
    reason = forms.CharField(
        label=_("Reason"),
        max_length=200,
        help_text=_("The reader sees this."),
        widget=UnfoldAdminTextInputWidget,
    )


class NoteForm(BaseDialogForm):
    reason = forms.CharField(
        label=_("Note"),
        max_length=200,
        required=False,
        help_text=_("Optional, such as the bank's reference. The reader does not see this."),
        widget=UnfoldAdminTextInputWidget,
    )


@dataclass(frozen=True)
class Step:
    target: Withdrawal.State
    title: Any
    explanation: Any
    form: type[BaseDialogForm]

    def take(self, request: Any, ids: Collection[int], reason: str = "") -> str | None:
        """Returns the page to go to, if it is another."""
        if self.target == State.BATCHED:
            return _batch(request, ids)
        _settle(request, ids, self.target, reason)
        return None


BATCH = Step(
    State.BATCHED,
    _("Put in a batch"),
    _("A batch is exported and paid together. Frozen readers' withdrawals stay out."),
    BaseDialogForm,
)
PAID = Step(State.PAID, _("Mark paid"), _("Only for money that has arrived. This is final."), NoteForm)
FAILED = Step(
    State.FAILED,
    _("Mark failed"),
    _("Only for a payment that surely did not arrive. The money goes back to the wallet. This is final."),
    ReasonForm,
)
REJECTED = Step(
    State.REJECTED,
    _("Reject"),
    _("Only if no payment has been sent. The money goes back to the wallet. This is final."),
    ReasonForm,
)


def _warn(request: Any, count: int, sentence: str) -> None:
    if count:
        messages.warning(request, sentence % {"count": count})


def _batch(request: Any, ids: Collection[int]) -> str | None:
    result = paying.make_batch(ids, by=request.user)
    _warn(request, result.frozen, gettext("Left out, because the reader is frozen: %(count)s."))
    _warn(request, result.not_waiting, gettext("Left out, because already batched or settled: %(count)s."))
    if result.batch is None:
        messages.error(request, gettext("No batch was made."))
        return None
    made = gettext("%(batch)s is ready to export. Withdrawals in it: %(count)s.")
    messages.success(request, made % {"batch": result.batch, "count": result.rows})
    return admin_url(result.batch)


def _settle(request: Any, ids: Collection[int], state: Withdrawal.State, reason: str) -> None:
    result = paying.settle(ids, state, by=request.user, reason=reason)
    if result.rows:
        done = gettext("Withdrawals marked “%(state)s”: %(count)s.")
        messages.success(request, done % {"state": state.label, "count": result.rows})
    _warn(request, result.final, gettext("Not changed, because already settled: %(count)s."))
    _warn(request, result.unbatched, gettext("Not changed, because not yet in a batch: %(count)s."))
