import secrets

from django.db import models
from django.db.models import Q
from django.utils import timezone
from django.utils.translation import gettext, gettext_noop
from django.utils.translation import gettext_lazy as _

from readingsite.accounts.models import lasting_link
from readingsite.core.money import FenField

LEAST_FEN = 100
PAYEE_LENGTH_LIMIT = 128
BILL_ALPHABET = "23456789ABCDEFGHJKMNPQRSTUVWXYZ"

# The database refuses these, and the audit looks for them.
ROUTE_FAULTS = {
    "withdrawal_sent_without_batch": ~Q(route="") & Q(batch=None),
    "withdrawal_sent_without_time": ~Q(route="") & Q(sent_at=None),
    "withdrawal_paid_but_never_sent": Q(state="paid", route=""),
    "withdrawal_sent_and_given_back": ~Q(route="") & Q(state__in=["failed", "rejected"], stated_unpaid=False),
    "withdrawal_settled_but_held": ~Q(hold="") & ~Q(state__in=["requested", "batched"]),
}


def new_bill_number() -> str:
    """28 letters and digits. Random, since a row id comes round again on another site or after a restore."""
    return f"W{timezone.localdate():%y%m%d}" + "".join(secrets.choice(BILL_ALPHABET) for _ in range(21))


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


class Withdrawal(models.Model):
    """Make one through `withdrawing` and change it through `paying`, never by save()."""

    class State(models.TextChoices):
        REQUESTED = "requested", _("To review")
        BATCHED = "batched", _("Being paid")
        PAID = "paid", _("Paid")
        FAILED = "failed", _("Failed")
        REJECTED = "rejected", _("Rejected")

    class Route(models.TextChoices):
        """How the order to pay left the site. Once it has, only the bank's word brings the money back."""

        FILE = "file", _("In a file")
        PERHAPS_FILE = "perhaps_file", _("Perhaps in a file")  # Exported before rows recorded it.
        BY_HAND = "by_hand", _("Paid without a file")

    class Hold(models.TextChoices):
        BY_STAFF = "by_staff", _("Held by finance")
        PAYEE_RELEASED = "payee_released", _("Held: its payee was released")
        ACCOUNT_DELETED = "account_deleted", _("Held: deleted while frozen or inactive")

    OPEN = (State.REQUESTED, State.BATCHED)
    GIVEN_BACK = (State.FAILED, State.REJECTED)

    reader = lasting_link(_("reader"), db_index=False)
    amount_fen = FenField(_("amount"))
    payee = models.CharField(_("payee"), max_length=PAYEE_LENGTH_LIMIT)
    payee_key = models.CharField(max_length=64)
    request_key = models.CharField(max_length=64)
    bill_number = models.CharField(_("bill number"), max_length=28, unique=True, default=new_bill_number)
    state = models.CharField(_("state"), max_length=10, choices=State.choices, default=State.REQUESTED)
    batch = models.ForeignKey(
        Batch, models.PROTECT, null=True, blank=True, related_name="withdrawals", verbose_name=_("batch")
    )
    reason = models.CharField(_("reason"), max_length=200, blank=True)
    requested_at = models.DateTimeField(_("requested"), default=timezone.now)
    settled_at = models.DateTimeField(_("settled"), null=True, blank=True)
    route = models.CharField(
        _("sent"), max_length=16, choices=Route.choices, blank=True, default="", db_default=""
    )
    sent_at = models.DateTimeField(_("sent at"), null=True, blank=True)
    sent_by = models.CharField(_("sent by"), max_length=150, blank=True, default="", db_default="")
    # Finance has stated that the bank did not pay it. None if it was given back before that was asked.
    stated_unpaid = models.BooleanField(null=True, default=False, db_default=False)
    # A frozen or inactive account holds its withdrawals too, with no mark here.
    hold = models.CharField(
        _("hold"), max_length=16, choices=Hold.choices, blank=True, default="", db_default=""
    )

    class Meta:
        verbose_name = _("withdrawal")
        verbose_name_plural = _("withdrawals")
        default_permissions = ("view",)
        permissions = [("pay_withdrawal", gettext_noop("Can batch, export and settle withdrawals"))]
        indexes = [models.Index(fields=["state", "amount_fen"], name="withdrawal_by_state")]
        constraints = [
            models.UniqueConstraint(fields=["reader", "request_key"], name="one_withdrawal_per_request"),
            models.CheckConstraint(
                condition=Q(amount_fen__gte=LEAST_FEN, reader__isnull=False), name="withdrawal_is_payable"
            ),
            models.CheckConstraint(
                condition=Q(state="requested", batch=None, settled_at=None)
                | Q(state="batched", batch__isnull=False, settled_at=None)
                | Q(state__in=["paid", "failed"], batch__isnull=False, settled_at__isnull=False)
                | Q(state="rejected", settled_at__isnull=False),
                name="withdrawal_state_fits",
            ),
            *(models.CheckConstraint(condition=~fault, name=name) for name, fault in ROUTE_FAULTS.items()),
        ]

    def __str__(self) -> str:
        return self.bill_number


class Payee(models.Model):
    """Ties an account and a payee to each other. It outlives the account, against signing up again."""

    reader = lasting_link(_("reader"), db_index=False)
    name = models.CharField(_("payee"), max_length=PAYEE_LENGTH_LIMIT)
    key = models.CharField(max_length=64)
    # Above 0 only for twins: spellings of one payee that were bound before they counted as one.
    twin_number = models.PositiveIntegerField(default=0, db_default=0)
    bound_at = models.DateTimeField(_("since"), default=timezone.now)

    class Meta:
        verbose_name = _("payee")
        verbose_name_plural = _("payees")
        default_permissions = ("view",)
        permissions = [("release_payee", gettext_noop("Can release a payee from its account"))]
        constraints = [
            models.UniqueConstraint(fields=["reader"], name="one_payee_per_reader"),
            models.UniqueConstraint(fields=["key", "twin_number"], name="one_reader_per_payee"),
        ]

    def __str__(self) -> str:
        return self.name
