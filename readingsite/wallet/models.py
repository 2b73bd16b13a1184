from datetime import datetime, timedelta

from django.db import models
from django.db.models import Q
from django.utils import timezone
from django.utils.translation import gettext, gettext_noop
from django.utils.translation import gettext_lazy as _

from readingsite.accounts.models import lasting_link
from readingsite.core.money import FenField
from readingsite.rewards.models import Reversal
from readingsite.wallet.withdrawals import bills

# What the database allows. MIN_WITHDRAWAL is this or more.
LEAST_FEN = 10
# No member of staff decides about their own money.
YOUR_OWN = _("This is your own, so someone else must do it.")
NAME_LENGTH_LIMIT = 64
PAYEE_LENGTH_LIMIT = 128
OPEN_STATES = ["requested", "approved", "batched", "sending"]
BY_PROVIDER = Q(route="provider")

# The database refuses these, and the audit looks for them.
ROUTE_FAULTS = {
    "withdrawal_sent_without_batch": ~Q(route__in=["", "provider"]) & Q(batch=None),
    "withdrawal_sent_without_time": ~Q(route="") & Q(sent_at=None),
    "withdrawal_paid_but_never_sent": Q(state__in=["paid", "returned"], route=""),
    "withdrawal_sent_and_given_back": ~Q(route="")
    & Q(state__in=["failed", "rejected", "returned"], stated_unpaid=False),
    "withdrawal_returned_without_time": Q(state="returned", returned_at=None),
    "withdrawal_returned_and_reopened": ~Q(state="returned") & Q(returned_at__isnull=False),
    "withdrawal_settled_but_held": ~Q(hold="") & ~Q(state__in=OPEN_STATES),
    "withdrawal_by_file_and_provider": BY_PROVIDER & Q(batch__isnull=False),
    "withdrawal_sent_unapproved": BY_PROVIDER & (Q(approved_at=None) | Q(method="manual")),
    "withdrawal_to_alipay_unnamed": Q(method="alipay", real_name="", state__in=OPEN_STATES),
}


def new_bill_number() -> str:
    return bills.new_number()


def in_a_day() -> datetime:
    return timezone.now() + timedelta(days=1)


class Batch(models.Model):
    """Withdrawals that finance pays together. Its id is its number."""

    # As it was made, so that the audit notices a row that joins or leaves.
    size = models.PositiveIntegerField(_("withdrawals"))
    total_fen = FenField(_("total"))
    created_at = models.DateTimeField(_("created"), default=timezone.now)
    exported_at = models.DateTimeField(_("first exported"), null=True, blank=True)

    class Meta:
        verbose_name = _("batch")
        verbose_name_plural = _("batches")
        default_permissions = ("view",)

    def __str__(self) -> str:
        return gettext("Batch %(number)s") % {"number": self.pk}


class Method(models.TextChoices):
    MANUAL = "manual", _("Another account")
    WECHAT = "wechat", _("WeChat")
    ALIPAY = "alipay", _("Alipay")


class PayeeKind(models.TextChoices):
    ALIPAY = "alipay", _("Alipay")
    WECHAT = "wechat", _("WeChat")
    BANK = "bank", _("Bank card")


def payee_kind_field() -> models.CharField:
    """Empty where the reader has never said, which the API allows."""
    return models.CharField(
        _("kind of account"), max_length=8, choices=PayeeKind.choices, blank=True, default="", db_default=""
    )


class Withdrawal(models.Model):
    """Make one through `withdrawing` and change it through `paying`, never by save()."""

    class State(models.TextChoices):
        REQUESTED = "requested", _("To review")
        APPROVED = "approved", _("Approved")
        BATCHED = "batched", _("Being paid")
        SENDING = "sending", _("With the provider")
        PAID = "paid", _("Paid")
        RETURNED = "returned", _("Returned by the bank")
        FAILED = "failed", _("Failed")
        REJECTED = "rejected", _("Rejected")
        CANCELLED = "cancelled", _("Cancelled")

    class Route(models.TextChoices):
        """How the order to pay left the site. Once it has, only the bank's word brings the money back."""

        FILE = "file", _("In a file")
        PERHAPS_FILE = "perhaps_file", _("Perhaps in a file")  # Exported before rows recorded it.
        BY_HAND = "by_hand", _("Paid without a file")
        PROVIDER = "provider", _("Through the provider")

    class Hold(models.TextChoices):
        BY_STAFF = "by_staff", _("Held by finance")
        PAYEE_RELEASED = "payee_released", _("Held: its payee was released")
        ACCOUNT_DELETED = "account_deleted", _("Held: deleted while frozen or inactive")

    class Difference(models.TextChoices):
        PAID_THERE = "paid_there", _("The provider paid it, and our books do not say so")
        UNPAID_THERE = "unpaid_there", _("Our books say that the provider paid it, and the provider does not")
        OPEN_THERE = "open_there", _("The provider may still pay it, and our books do not say so")
        MISMATCH = "mismatch", _("The provider has another amount under this bill number")

    OPEN = (State.REQUESTED, State.APPROVED, State.BATCHED, State.SENDING)
    GIVEN_BACK = (State.FAILED, State.REJECTED, State.CANCELLED, State.RETURNED)
    ONCE_PAID = (State.PAID, State.RETURNED)

    reader = lasting_link(_("reader"), db_index=False)
    amount_fen = FenField(_("amount"))
    method = models.CharField(
        _("method"), max_length=8, choices=Method.choices, default=Method.MANUAL, db_default="manual"
    )
    # For WeChat, the reader's openid.
    payee = models.CharField(_("payee"), max_length=PAYEE_LENGTH_LIMIT)
    # The WeChat app of that openid. Empty means WECHAT_APP_ID.
    app_id = models.CharField(max_length=32, blank=True, default="", db_default="")
    payee_kind = payee_kind_field()
    real_name = models.CharField(
        _("real name"), max_length=NAME_LENGTH_LIMIT, blank=True, default="", db_default=""
    )
    payee_key = models.CharField(max_length=64)
    request_key = models.CharField(max_length=64)
    bill_number = models.CharField(_("bill number"), max_length=28, unique=True, default=new_bill_number)
    state = models.CharField(_("state"), max_length=10, choices=State.choices, default=State.REQUESTED)
    batch = models.ForeignKey(
        Batch, models.PROTECT, null=True, blank=True, related_name="withdrawals", verbose_name=_("batch")
    )
    reason = models.CharField(_("reason"), max_length=200, blank=True)
    requested_at = models.DateTimeField(_("requested"), default=timezone.now)
    approved_at = models.DateTimeField(_("approved"), null=True, blank=True, db_index=True)
    approved_by_rules = models.BooleanField(_("approved by the rules"), default=False, db_default=False)
    settled_at = models.DateTimeField(_("settled"), null=True, blank=True, db_index=True)
    # When a paid bill came back. `settled_at` stays the time at which it was paid.
    returned_at = models.DateTimeField(_("returned at"), null=True, blank=True, db_index=True)
    route = models.CharField(
        _("sent"), max_length=16, choices=Route.choices, blank=True, default="", db_default=""
    )
    sent_at = models.DateTimeField(_("sent at"), null=True, blank=True)
    sent_by = models.CharField(_("sent by"), max_length=150, blank=True, default="", db_default="")
    # The provider, or finance for the bank, has stated that it was not paid.
    # None if it was given back before that was asked.
    stated_unpaid = models.BooleanField(null=True, default=False, db_default=False)
    # A frozen or inactive account holds its withdrawals too, with no mark here.
    hold = models.CharField(
        _("hold"), max_length=16, choices=Hold.choices, blank=True, default="", db_default=""
    )
    compared_at = models.DateTimeField(_("compared with the provider"), null=True, blank=True)
    # When to ask the provider about it again. None once that is no longer needed.
    compare_at = models.DateTimeField(null=True, default=in_a_day, editable=False)
    difference = models.CharField(
        _("difference"), max_length=16, choices=Difference.choices, blank=True, default="", db_default=""
    )
    difference_explained = models.BooleanField(_("explained"), default=False, db_default=False)

    class Meta:
        verbose_name = _("withdrawal")
        verbose_name_plural = _("withdrawals")
        default_permissions = ("view",)
        permissions = [("pay_withdrawal", gettext_noop("Can batch, export and settle withdrawals"))]
        indexes = [
            models.Index(fields=["state", "amount_fen"], name="withdrawal_by_state"),
            models.Index(fields=["difference"], name="withdrawal_by_difference"),
            models.Index(fields=["method", "sent_at"], name="withdrawal_by_method"),
            models.Index(fields=["payee_key"], name="withdrawal_by_payee"),
            models.Index(fields=["method", "compare_at"], name="withdrawal_to_compare"),
            models.Index(fields=["method", "state", "settled_at"], name="withdrawal_by_method_and_state"),
        ]
        constraints = [
            models.UniqueConstraint(fields=["reader", "request_key"], name="one_withdrawal_per_request"),
            models.CheckConstraint(
                condition=Q(amount_fen__gte=LEAST_FEN, reader__isnull=False), name="withdrawal_is_payable"
            ),
            models.CheckConstraint(
                condition=Q(state="requested", batch=None, settled_at=None, approved_at=None)
                | Q(state="approved", batch=None, settled_at=None, approved_at__isnull=False, route="")
                | Q(state="sending", settled_at=None, route="provider")
                | Q(state="cancelled", batch=None, settled_at__isnull=False, approved_at=None)
                | Q(state__in=["paid", "failed", "returned"], route="provider", settled_at__isnull=False)
                | Q(state="batched", batch__isnull=False, settled_at=None)
                | Q(state__in=["paid", "failed", "returned"], batch__isnull=False, settled_at__isnull=False)
                | Q(state="rejected", settled_at__isnull=False) & ~BY_PROVIDER,
                name="withdrawal_state_fits",
            ),
            *(models.CheckConstraint(condition=~fault, name=name) for name, fault in ROUTE_FAULTS.items()),
        ]

    def __str__(self) -> str:
        return self.bill_number

    @property
    def is_to_collect(self) -> bool:
        return self.method == Method.WECHAT and self.state in (self.State.APPROVED, self.State.SENDING)

    @property
    def collect_by(self) -> datetime | None:
        """WeChat closes a bill 24 hours after the send that made it."""
        if self.state != self.State.SENDING or not self.transfer.package_info:
            return None
        return self.transfer.last_sent_at + timedelta(hours=24)


class Transfer(models.Model):
    """What has passed between us and the provider about one withdrawal. Written under that row's lock."""

    class Status(models.TextChoices):
        """The providers' `Result`, in finance's words."""

        UNKNOWN = "unknown", _("No clear answer")
        NO_SUCH_BILL = "no_such_bill", _("The provider has no such bill")
        REFUSED = "refused", _("The provider refused the request")
        BAD_PAYEE = "bad_payee", _("The provider refused the payee")
        UNREADABLE = "unreadable", _("The provider's answer is signed with a key that we do not have")
        STALLED = "stalled", _("The provider has the bill, and has not begun on it")
        NO_MONEY = "no_money", _("The merchant balance is too low")
        SLOW_DOWN = "slow_down", _("The provider asked us to slow down")
        WORKING = "working", _("The provider is working on it")
        TO_CONFIRM = "to_confirm", _("Waiting for the reader to confirm")
        PAID = "paid", _("Paid")
        FAILED = "failed", _("Failed")

    withdrawal = models.OneToOneField(Withdrawal, models.CASCADE, primary_key=True, related_name="transfer")
    # An answer counts as a failure only if no send has begun since it was asked for.
    sends = models.PositiveIntegerField(default=0)
    last_sent_at = models.DateTimeField(default=timezone.now)
    # While a send may be on its way, nobody else sends or asks.
    busy_until = models.DateTimeField(null=True)
    # When to ask next. None once there is a result.
    due_at = models.DateTimeField(null=True, db_index=True)
    asked_at = models.DateTimeField(null=True)
    status = models.CharField(max_length=16, choices=Status.choices, default=Status.UNKNOWN)
    code = models.CharField(max_length=64, blank=True)
    # The provider's own words for `code`, with the payee masked, and its id for that call.
    message = models.CharField(max_length=300, blank=True, default="", db_default="")
    request_id = models.CharField(max_length=128, blank=True, default="", db_default="")
    # The fields as they were sent, since a repeat must have the same. They go once there is a result.
    request = models.JSONField(null=True)
    # When finance asked for it to be cancelled. It is not sent again after that.
    cancel_asked_at = models.DateTimeField(null=True)
    # When the provider last said that it has the bill and has not finished with it.
    in_progress_at = models.DateTimeField(null=True)
    reference = models.CharField(max_length=64, blank=True)
    # WeChat gives this only when the bill is made.
    package_info = models.TextField(blank=True)

    class Meta:
        default_permissions = ()

    def __str__(self) -> str:
        return f"{self.get_status_display()} {self.code}".strip()


class ForgottenWins(models.Model):
    """Wins that a restore forgot, and whose money had already been withdrawn. They pay for that."""

    reader = lasting_link(_("reader"))
    amount_fen = FenField(_("amount"))
    booked_at = models.DateTimeField(default=timezone.now, db_index=True)

    class Meta:
        default_permissions = ()
        constraints = [
            models.CheckConstraint(
                condition=Q(amount_fen__gt=0, reader__isnull=False), name="forgotten_wins_are_money"
            )
        ]

    def __str__(self) -> str:
        return f"{self.reader_id} {self.amount_fen}"


class FurtherReversal(models.Model):
    """Dates a later step of a reversal. Its amount is already out of the reversal's `kept_fen`."""

    reversal = models.ForeignKey(Reversal, models.CASCADE, related_name="further")
    amount_fen = FenField(_("amount"))
    reversed_at = models.DateTimeField(default=timezone.now, db_index=True)

    class Meta:
        default_permissions = ()
        constraints = [
            models.CheckConstraint(condition=Q(amount_fen__gt=0), name="further_reversal_is_money")
        ]

    def __str__(self) -> str:
        return str(self.reversal)


class ProviderQueue(models.Model):
    """What all processes share about one provider: its pace, and whether it has run out of money."""

    method = models.CharField(max_length=8, choices=Method.choices, primary_key=True)
    next_call_at = models.DateTimeField(default=timezone.now)
    empty_since = models.DateTimeField(null=True)
    # While it is empty, one transfer is tried at this time.
    retry_at = models.DateTimeField(null=True)
    # When an answer last came under a key that could not be had. Nothing is sent until one can be read.
    unreadable_at = models.DateTimeField(null=True)

    class Meta:
        default_permissions = ()

    def __str__(self) -> str:
        return self.get_method_display()


class StatementDay(models.Model):
    """One day of a provider's statement, by Beijing time, and how it compares with our withdrawals."""

    class State(models.TextChoices):
        MATCHED = "matched", _("Matched")
        DIFFERS = "differs", _("Differs")
        LATE = "late", _("Not out yet")
        MISSING = "missing", _("Could not be read")

    READ = (State.MATCHED, State.DIFFERS)

    method = models.CharField(_("provider"), max_length=8, choices=Method.choices)
    day = models.DateField(_("day"))
    state = models.CharField(_("state"), max_length=8, choices=State.choices, default=State.LATE)
    # What left under our bill numbers, less what came back. A bill that spans midnight sets the totals apart.
    theirs_fen = models.BigIntegerField(default=0)
    theirs_count = models.PositiveIntegerField(default=0)
    # What our books say that this provider paid on that day.
    ours_fen = models.BigIntegerField(default=0)
    ours_count = models.PositiveIntegerField(default=0)
    fault = models.CharField(_("reason"), max_length=500, blank=True)
    read_at = models.DateTimeField(_("compared with the provider"), null=True)
    # When to fetch it, or fetch it again. None once there is no more to be had.
    due_at = models.DateTimeField(null=True, db_index=True)

    class Meta:
        verbose_name = _("provider's statement")
        verbose_name_plural = _("providers' statements")
        default_permissions = ()
        indexes = [models.Index(fields=["state"], name="statement_by_state")]
        constraints = [models.UniqueConstraint(fields=["method", "day"], name="one_statement_a_day")]

    def __str__(self) -> str:
        return f"{self.get_method_display()} {self.day}"


class StatementBill(models.Model):
    """A bill of ours on one day: it is in that statement, or our books say that it was paid then."""

    class Difference(models.TextChoices):
        NO_ROW = "no_row", _("The provider paid it, and there is no such withdrawal here")
        PAID_THERE = "paid_there", _("The provider paid it, and our books do not say so")
        NO_PAYMENT = "no_payment", _("Our books say that it was paid, and the statements do not")
        MISMATCH = "mismatch", _("The provider has another amount under this bill number")

    statement = models.ForeignKey(StatementDay, models.CASCADE, related_name="bills", db_index=False)
    bill_number = models.CharField(_("bill number"), max_length=28, db_index=True)
    moved_fen = models.BigIntegerField(default=0)  # On this day. Below 0 if money came back.
    # It has no result yet, or a statement that may hold the rest of it is unread.
    is_waiting = models.BooleanField(default=True)
    # Only a bill's latest day carries its difference. The amounts are over all its days.
    difference = models.CharField(_("difference"), max_length=16, choices=Difference.choices, blank=True)
    theirs_fen = models.BigIntegerField(default=0)
    ours_fen = models.BigIntegerField(default=0)
    explained = models.BooleanField(_("explained"), default=False)

    class Meta:
        verbose_name = _("difference from a statement")
        verbose_name_plural = _("differences from statements")
        default_permissions = ()
        indexes = [
            models.Index(fields=["difference", "explained"], name="statement_bill_by_difference"),
            models.Index(fields=["is_waiting"], name="statement_bill_waiting"),
        ]
        constraints = [
            models.UniqueConstraint(fields=["statement", "bill_number"], name="one_line_per_bill_and_day")
        ]

    def __str__(self) -> str:
        return self.bill_number


class PayoutPause(models.Model):
    """While its one row exists, no order to pay leaves the site."""

    paused_at = models.DateTimeField(default=timezone.now)
    reason = models.CharField(max_length=200, blank=True)  # Only 0.2.0's restore gave one.

    class Meta:
        default_permissions = ()

    def __str__(self) -> str:
        return gettext("Payouts")


class ApprovalRules(models.Model):
    """One row. Its lock makes approvals take turns under the ceiling."""

    enabled = models.BooleanField(
        _("approve automatically"),
        default=False,
        help_text=_("Only for verified accounts with nothing against them. It applies to new requests."),
    )
    reader_daily_fen = FenField(
        _("most for one reader in a day (¥)"),
        default=1000,
        help_text=_("A larger withdrawal waits for a person, and so do several that add up to more."),
    )
    site_daily_fen = FenField(
        _("most for the whole site in a day (¥)"),
        default=50_000,
        help_text=_(
            "Once the rules have approved this much, the rest of the day's requests wait for a person."
        ),
    )
    shared_address_waits = models.BooleanField(
        _("a shared address waits for a person"),
        default=True,
        help_text=_("Mobile carriers share addresses, so this stops some honest readers as well as farms."),
    )

    class Meta:
        verbose_name = verbose_name_plural = _("approval rules")
        default_permissions = ("view", "change")

    def __str__(self) -> str:
        return gettext("Approval rules")


class GivenUp(models.Model):
    """Money that a reader left in their wallet when they erased their account. The site no longer owes it."""

    reader = lasting_link(_("reader"))
    amount_fen = FenField(_("amount"))
    given_up_at = models.DateTimeField(default=timezone.now, db_index=True)

    class Meta:
        default_permissions = ()
        constraints = [
            models.CheckConstraint(
                condition=Q(amount_fen__gt=0, reader__isnull=False), name="given_up_is_money"
            )
        ]

    def __str__(self) -> str:
        return f"#{self.reader_id}"


class Payee(models.Model):
    """Ties an account and a payee to each other. It outlives the account, against signing up again."""

    reader = lasting_link(_("reader"), db_index=False)
    name = models.CharField(_("payee"), max_length=PAYEE_LENGTH_LIMIT)
    kind = payee_kind_field()
    key = models.CharField(max_length=64)
    # An account may have its own WeChat beside one payee that was typed.
    is_wechat = models.BooleanField(_("the reader's own WeChat"), default=False, db_default=False)
    # Above 0 only for twins: spellings of one payee that were bound before they counted as one.
    twin_number = models.PositiveIntegerField(default=0, db_default=0)
    bound_at = models.DateTimeField(_("since"), default=timezone.now)

    class Meta:
        verbose_name = _("payee")
        verbose_name_plural = _("payees")
        default_permissions = ("view",)
        permissions = [("release_payee", gettext_noop("Can release a payee from its account"))]
        constraints = [
            models.UniqueConstraint(fields=["reader", "is_wechat"], name="one_payee_of_a_kind_per_reader"),
            models.UniqueConstraint(fields=["key", "twin_number"], name="one_reader_per_payee"),
        ]

    def __str__(self) -> str:
        return self.name
