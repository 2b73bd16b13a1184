"""How the admin asks for each of finance's steps, and words its result."""

from collections import Counter, defaultdict
from collections.abc import Collection
from dataclasses import dataclass
from typing import Any, cast

from django import forms
from django.contrib import messages
from django.db.models import Case, Q, QuerySet, When
from django.http import HttpRequest
from django.utils.translation import gettext
from django.utils.translation import gettext_lazy as _
from unfold.forms import BaseDialogForm
from unfold.widgets import UnfoldBooleanWidget

from readingsite.accounts.models import SignedInRequest, User
from readingsite.adminkit.base import admin_url
from readingsite.adminkit.confirming import Figure, Preview, ReasonForm, ids_in, reason_form, rows_shown
from readingsite.core.money import price
from readingsite.core.outcomes import Outcome, Refused, Text
from readingsite.wallet.fraud import in_doubt
from readingsite.wallet.models import Withdrawal
from readingsite.wallet.withdrawals import paying, states

State = Withdrawal.State
ReaderReasonForm = reason_form(_("The reader sees this."))
NoteForm = reason_form(
    _("Optional, such as the bank's reference. The reader does not see this."),
    label=_("Note"),
    required=False,
)


@dataclass(frozen=True)
class Step:
    target: str
    title: Text
    explanation: Text
    form: type[BaseDialogForm]

    @property
    def statement(self) -> Text:
        """What finance must state of the rows whose fate the site does not know."""
        if self.target == states.FOUND_PAID:
            return _("I have seen in the provider's own records that these bills were paid.")
        if self.target == states.FOUND_UNPAID:
            return _(
                "I have seen in the provider's own records that these bills are closed unpaid, or absent."
            )
        if self.target == State.RETURNED:
            return _("I have checked that the money for these bills is back in our own account.")
        if self.target == State.PAID:
            return _("I have checked that these bills were paid, though no file is known to have held them.")
        return _("I have checked that the bank has not paid these bills, and will not pay them.")

    def take(
        self,
        request: SignedInRequest,
        ids: Collection[int],
        reason: str = "",
        vouched: Collection[int] = (),
        shown: Collection[int] = (),
    ) -> str | None:
        """Returns the page to go to, if it is another."""
        if self.target == State.BATCHED:
            return _batch(request, ids, shown)
        if self.target in (states.HOLD, states.RELEASE_HOLD):
            _set_held(request, ids, self.target == states.HOLD, reason)
        elif self.target == State.APPROVED:
            self._report(request, ids, paying.approve(ids, by=request.user, shown=shown))
        elif self.target == states.RETRY:
            self._report(request, ids, paying.retry_transfers(ids, by=request.user))
        elif self.target == states.CANCEL_TRANSFER:
            self._report(request, ids, paying.cancel_transfers(ids, by=request.user, reason=reason))
        elif self.target in (states.FOUND_PAID, states.FOUND_UNPAID):
            paid = self.target == states.FOUND_PAID
            left_out = paying.settle_transfers(
                ids, paid=paid, by=request.user, reason=reason, vouched=vouched
            )
            self._report(request, ids, left_out)
        else:
            _settle(request, ids, State(self.target), reason, vouched, shown)
        return None

    def _report(
        self, request: SignedInRequest, ids: Collection[int], left_out: Counter[states.Obstacle]
    ) -> None:
        if count := len(ids) - left_out.total():
            done = gettext("“%(step)s” was done for: %(count)s.")
            messages.success(request, done % {"step": self.title, "count": count})
        _warn(request, left_out)


class RowDialog(BaseDialogForm):
    """A step's dialog on one withdrawal's page. It asks for the ticks that this row needs."""

    step: Step
    subject: Withdrawal

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        row, step = self.subject, self.step.target
        in_doubt.attach([row])
        doubts = {doubt.pk for doubt in vars(row)["doubts"]}
        groups = states.sort_out([row], step, self.request.user, shown=doubts)
        if groups.keys() & set(states.NEED_STATEMENT):
            self.fields["vouch"] = forms.BooleanField(label=self.step.statement, widget=UnfoldBooleanWidget)
        vars(row)["needs_another"] = states.Obstacle.OWN_DOUBT in groups
        for group in [] if vars(row)["needs_another"] else doubt_groups([row], step):
            # The tick's value is what it stood beside, so it covers no doubt that has arisen since.
            tick = UnfoldBooleanWidget(attrs={"value": group.ids}, check_test=lambda value: False)
            self.fields["doubts"] = forms.Field(
                label=_("I have looked into these doubts, and this money may be paid.")
                if group.needs_tick
                else "",
                widget=tick if group.needs_tick else forms.HiddenInput,
                initial=None if group.needs_tick else group.ids,
                error_messages={"required": _("Read the doubts above, and confirm again.")},
            )


@dataclass(frozen=True)
class DoubtGroup:
    """Withdrawals that wait for the same kinds of doubt. They share a tick."""

    rows: list[Withdrawal]
    # The rules' reasons only need showing: they say no more than that a person must approve.
    needs_tick: bool

    @property
    def ids(self) -> str:
        return ",".join(sorted({str(doubt.pk) for row in self.rows for doubt in vars(row)["doubts"]}))

    @property
    def total_fen(self) -> int:
        return sum(row.amount_fen for row in self.rows)


def doubt_groups(rows: list[Withdrawal], step: str) -> list[DoubtGroup]:
    """The rows have been through `in_doubt.attach`."""
    groups = defaultdict(list)
    for row in rows:
        if (doubts := vars(row)["doubts"]) and states.lets_money_go(row, step):
            groups[frozenset(doubt.kind for doubt in doubts if not doubt.bill_number)].append(row)
    return [DoubtGroup(group, needs_tick=bool(kinds)) for kinds, group in groups.items()]


def doubts_shown(request: HttpRequest) -> set[int]:
    return {pk for listed in request.POST.getlist("doubts") for pk in ids_in(listed)}


def preview(step: Step, request: HttpRequest, selected: QuerySet[Withdrawal]) -> Preview:
    if too_many := selected.count() > paying.MOST_ROWS:
        again = in_doubt.IN_DOUBT if step.target == State.APPROVED else Q()
        selected = selected.filter(Q(state__in=states.SOURCES[step.target]) | again)
    last = Case(When(states.HELD, then=1), default=0)
    shown = list(selected.order_by(last, "pk")[: paying.MOST_ROWS])
    if not shown:
        raise Refused(Outcome.WRONG_STATE, _("That step applies to none of these withdrawals."))
    in_doubt.attach(shown)
    doubts = {doubt.pk for row in shown for doubt in vars(row)["doubts"]}
    groups = states.sort_out(shown, step.target, cast(User, request.user), shown=doubts)
    unproven = [row for obstacle in states.NEED_STATEMENT for row in groups.pop(obstacle, [])]
    ready = groups.pop(None)
    doubted = doubt_groups(ready + unproven, step.target)
    to_tick = {row for group in doubted if group.needs_tick for row in group.rows}
    rows = [row for row in ready if row not in to_tick]
    total_fen = sum(row.amount_fen for row in rows)
    return Preview(
        [Figure(_("Withdrawals"), f"{len(rows):,}"), Figure(_("Total"), price(total_fen))],
        rows_shown(ready + unproven),
        "admin/wallet/confirm.html",
        {
            "step": step,
            "rows": rows,
            "total_fen": total_fen,
            "unproven": unproven,
            "unproven_fen": sum(row.amount_fen for row in unproven),
            "only_unproven": not ready,
            "doubt_groups": doubted,
            "left_out": [(obstacle.label, group) for obstacle, group in groups.items() if obstacle],
            "too_many": too_many,
        },
    )


APPROVE = Step(
    State.APPROVED,
    _("Approve"),
    _(
        "If its provider is set up, Alipay is paid within moments and WeChat when the reader collects. "
        "A payment cannot be taken back. Any other withdrawal still needs a batch."
    ),
    BaseDialogForm,
)
RETRY = Step(
    states.RETRY,
    _("Try again now"),
    _("The provider is asked again. A bill that it does not have is sent again, under the same number."),
    BaseDialogForm,
)
CANCEL_TRANSFER = Step(
    states.CANCEL_TRANSFER,
    _("Cancel the transfer"),
    _(
        "WeChat Pay is asked to close the bill, and the money then goes back to the wallet. "
        "If the reader confirms first, it is paid. This is final."
    ),
    ReasonForm,
)
FOUND_PAID = Step(
    states.FOUND_PAID,
    _("End a transfer as paid"),
    _("Only for a transfer that gets no result. Look it up at the provider first. This is final."),
    NoteForm,
)
FOUND_UNPAID = Step(
    states.FOUND_UNPAID,
    _("End a transfer as unpaid"),
    _(
        "Only for a transfer that gets no result. Look it up at the provider first. "
        "The money goes back to the wallet. This is final."
    ),
    ReaderReasonForm,
)
BATCH = Step(
    State.BATCHED,
    _("Put in a batch"),
    _("A batch is exported and paid together. Held withdrawals stay out."),
    BaseDialogForm,
)
PAID = Step(State.PAID, _("Mark paid"), _("Only for money that has arrived."), NoteForm)
FAILED = Step(
    State.FAILED,
    _("Mark failed"),
    _("Only for a payment that surely did not arrive. The money goes back to the wallet. This is final."),
    ReaderReasonForm,
)
RETURNED = Step(
    State.RETURNED,
    _("Mark returned"),
    _("Only for a paid bill whose money has come back to you. It goes back to the wallet. This is final."),
    ReaderReasonForm,
)
REJECTED = Step(
    State.REJECTED,
    _("Reject"),
    _("Only if no payment has been sent. The money goes back to the wallet. This is final."),
    ReaderReasonForm,
)
HOLD = Step(
    states.HOLD,
    _("Put on hold"),
    _("A held withdrawal stays out of batches and files. A hold cannot call back a file already exported."),
    ReasonForm,
)
RELEASE_HOLD = Step(
    states.RELEASE_HOLD,
    _("Release the hold"),
    _("It can then be paid to the payee that it names."),
    ReasonForm,
)


def _warn(request: SignedInRequest, left_out: Counter[states.Obstacle]) -> None:
    for obstacle, count in left_out.items():
        messages.warning(
            request, gettext("Left out (%(why)s): %(count)s.") % {"why": obstacle.label, "count": count}
        )


def _batch(request: SignedInRequest, ids: Collection[int], shown: Collection[int]) -> str | None:
    result = paying.make_batch(ids, by=request.user, shown=shown)
    _warn(request, result.left_out)
    if result.batch is None:
        messages.error(request, gettext("No batch was made."))
        return None
    made = gettext("%(batch)s is ready to export. Withdrawals in it: %(count)s.")
    messages.success(request, made % {"batch": result.batch, "count": result.rows})
    return admin_url(result.batch)


def _settle(
    request: SignedInRequest,
    ids: Collection[int],
    state: Withdrawal.State,
    reason: str,
    vouched: Collection[int],
    shown: Collection[int],
) -> None:
    result = paying.settle(ids, state, by=request.user, reason=reason, vouched=vouched, shown=shown)
    if result.rows:
        done = gettext("Withdrawals marked “%(state)s”: %(count)s.")
        messages.success(request, done % {"state": state.label, "count": result.rows})
    _warn(request, result.left_out)


def _set_held(request: SignedInRequest, ids: Collection[int], held: bool, reason: str) -> None:
    left_out = paying.set_held(ids, held, by=request.user, reason=reason)
    if count := len(ids) - left_out.total():
        done = gettext("Put on hold: %(count)s.") if held else gettext("Holds released: %(count)s.")
        messages.success(request, done % {"count": count})
    _warn(request, left_out)
