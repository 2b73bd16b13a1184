import re
from collections.abc import Iterator, Sequence
from functools import cached_property
from itertools import chain
from typing import Any, ClassVar

from allauth.core import context
from django.contrib.auth import hashers
from django.contrib.auth.models import AbstractUser, Permission, UserManager
from django.core.exceptions import ValidationError
from django.db import models
from django.db.models import OuterRef, Q
from django.http import HttpRequest
from django.utils import timezone
from django.utils.crypto import constant_time_compare
from django.utils.translation import gettext, gettext_noop
from django.utils.translation import gettext_lazy as _

from readingsite.accounts.usernames import ExactCharField, UsernameKeyField, username_key
from readingsite.core.limits import client_address
from readingsite.core.outcomes import Text
from readingsite.core.text import fold, tidy

MOBILE_AS_NAME = re.compile(r"1[0-9]{2}[0-9*]{4}[0-9]{4}")
# Stands for a payee, a name or a code while the owner is in doubt.
MASK = "***"
NAME_TAKEN = _("A user with that username already exists.")


def permission_names(permissions: models.QuerySet[Permission]) -> set[str]:
    rows = permissions.order_by().values_list("content_type__app_label", "codename")
    return {f"{app}.{codename}" for app, codename in rows}


# The accounts whose withdrawals and codes are held.
BARRED = Q(is_frozen=True) | Q(is_active=False)


class AccountManager(UserManager["User"]):
    def named(self, typed: str) -> list["User"]:
        """The accounts with this name, however it is typed. Only twins make several: the closest is first."""
        # By the name too, for a row that was written past the model and has no right key.
        found = self.filter(Q(username_key=username_key(typed)) | Q(username=typed)).order_by("pk")
        same = [user for user in found if fold(user.username) == fold(typed)]
        return sorted(same, key=lambda user: (user.username != typed, user.username.lower() != typed.lower()))

    def get_by_natural_key(self, username: str | None) -> "User":
        for user in self.named(username or ""):
            return user
        raise self.model.DoesNotExist


class User(AbstractUser):
    username = ExactCharField(
        _("username"),
        max_length=150,
        unique=True,
        help_text=_("Required. 150 characters or fewer. Letters, digits and @/./+/-/_ only."),
        validators=[AbstractUser.username_validator],
        error_messages={"unique": NAME_TAKEN},
    )
    username_key = UsernameKeyField(max_length=64, null=True, editable=False)
    # Above 0 only for twins: accounts that shared a key before keys had to differ.
    twin_number = models.PositiveIntegerField(default=0, db_default=0, editable=False)
    # "own:used": the password's own session hash, and the one that sessions hold in its place.
    password_upgrade = models.CharField(max_length=129, default="", db_default="", editable=False)
    nickname = models.CharField(_("nickname"), max_length=64, blank=True)
    is_frozen = models.BooleanField(_("frozen"), default=False, editable=False)
    signup_address = models.GenericIPAddressField(_("sign-up address"), null=True, blank=True, db_index=True)
    signup_channel = models.CharField(_("sign-up channel"), max_length=32, blank=True)
    # As +8613800138000. A number is stored only once its code has been typed.
    phone = models.CharField(
        _("phone number"), max_length=16, null=True, blank=True, unique=True, editable=False
    )
    # By a phone, WeChat or a host's word, and never by e-mail.
    is_verified = models.BooleanField(_("verified"), default=False, db_default=False, editable=False)

    objects: ClassVar[AccountManager] = AccountManager()

    class Meta:
        verbose_name = _("account")
        verbose_name_plural = _("accounts")
        permissions = [
            ("freeze_user", gettext_noop("Can freeze and unfreeze a reader")),
            ("give_link", gettext_noop("Can give a reader a one-time link")),
        ]
        indexes = [models.Index(fields=["is_frozen", "is_staff"], name="account_by_standing")]
        constraints = [
            models.UniqueConstraint(fields=["username_key", "twin_number"], name="one_account_a_name"),
            models.CheckConstraint(condition=Q(phone=None) | Q(is_verified=True), name="a_phone_verifies"),
        ]

    def save(self, *args: Any, **kwargs: Any) -> None:
        only = kwargs.get("update_fields")
        if (only is None or "username" in only) and self._has_new_name():
            self.twin_number = 0
            if only:
                kwargs["update_fields"] = {*only, "username_key", "twin_number"}
        super().save(*args, **kwargs)

    def _has_new_name(self) -> bool:
        return self.username_key != username_key(self.username)

    @classmethod
    def normalize_username(cls, username: Any) -> Any:
        return tidy(username) if isinstance(username, str) else username

    def clean(self) -> None:
        if self._has_new_name():  # A twin keeps the spelling that tells it from the other.
            super().clean()
            if any(other != self for other in User.objects.named(self.username)):
                raise ValidationError({"username": ValidationError(NAME_TAKEN, code="unique")})

    def check_password(self, raw_password: str | None) -> bool:
        return hashers.check_password(raw_password, self.password, self._upgrade_hash)

    def _upgrade_hash(self, raw_password: str) -> None:
        """Django's own would sign the reader out everywhere else, as a new password does."""
        unchanged = User.objects.filter(pk=self.pk, password=self.password)
        in_sessions = self.get_session_auth_hash()
        self.password = hashers.make_password(raw_password)
        self.password_upgrade = f"{super().get_session_auth_hash()}:{in_sessions}"
        unchanged.update(password=self.password, password_upgrade=self.password_upgrade)

    def get_session_auth_hash(self) -> str:
        return self._in_sessions(super().get_session_auth_hash())

    def get_session_auth_fallback_hash(self) -> Iterator[str]:
        return map(self._in_sessions, super().get_session_auth_fallback_hash())

    def _in_sessions(self, present: str) -> str:
        after, _colon, before = self.password_upgrade.partition(":")
        return before if after == present else present

    def is_signed_in_with(self, session_hash: str) -> bool:
        hashes = chain([self.get_session_auth_hash()], self.get_session_auth_fallback_hash())
        return self.is_active and any(constant_time_compare(session_hash, each) for each in hashes)

    def has_perm(self, perm: str, obj: models.Model | None = None) -> bool:
        return not self.is_frozen and super().has_perm(perm, obj)

    def has_module_perms(self, app_label: str) -> bool:
        return not self.is_frozen and super().has_module_perms(app_label)

    def granted_permissions(self) -> set[str]:
        """What the account was given, even if it is frozen or turned off for now."""
        by_role = Permission.objects.filter(group__user=self)
        return permission_names(self.user_permissions.all()) | permission_names(by_role)

    def has_any_power(self) -> bool:
        """Staff in the widest sense. A cashier, or an account for the API alone, has no staff status."""
        if self.is_staff or self.is_superuser:
            return True
        given = Q(groups__isnull=False) | Q(user_permissions__isnull=False)
        return User.objects.filter(given, pk=self.pk).exists()

    def may_act_on(self, other: "User") -> bool:
        """False if the other account can do anything that this one cannot."""
        if self.is_frozen:
            return False
        return self.is_superuser or (not other.is_superuser and self.has_perms(other.granted_permissions()))

    @cached_property
    def owner_in_doubt(self) -> bool:
        """An arrival fills this in from its own statement."""
        return Doubt.of_owner(self.pk).exists()

    @property
    def display_name(self) -> str:
        """For whoever is signed in to the account."""
        return MASK if self.owner_in_doubt else self.nickname or self.username

    @property
    def label(self) -> str:
        """For staff: the name that the reader knows, and the username, since only that is unique."""
        return self.username if self.nickname in ("", self.username) else f"{self.nickname} ({self.username})"

    @property
    def masked_name(self) -> str:
        """For other readers' eyes. It hides the length too."""
        name = self.nickname or self.username
        if MOBILE_AS_NAME.fullmatch(name):  # Its first and last digits alone are the same for too many.
            return f"1***{name[-4:]}"
        return f"{name[0]}***{name[-1] if len(name) > 2 else ''}"


class SignedInRequest(HttpRequest):
    """For type checking: a request that has passed `login_required` or the admin's door."""

    user: User


def lasting_link(verbose_name: Text, **options: Any) -> Any:
    """A link to an account that keeps its id when the account is deleted, as the books need.

    Read it through select_related, which gives None for a deleted account.
    """
    options.setdefault("related_name", "+")
    return models.ForeignKey(
        User, models.DO_NOTHING, verbose_name=verbose_name, db_constraint=False, null=True, **options
    )


def name_of(user: User | None, user_id: int | None) -> str:
    if user is None and user_id is not None:
        return gettext("Deleted account %(id)s") % {"id": user_id}
    return user.username if user else ""


def label_of(user: User | None, user_id: int | None) -> str:
    """For screens. Files and the action log keep `name_of`, which a new nickname does not change."""
    return user.label if user else name_of(None, user_id)


class SentCode(models.Model):
    """The latest code for a phone number or an e-mail address. It and its recipient are keyed hashes."""

    recipient = models.CharField(max_length=64, primary_key=True)
    code = models.CharField(max_length=64)
    sent_at = models.DateTimeField()
    tries = models.PositiveSmallIntegerField(default=0)
    used_by = models.CharField(max_length=64, blank=True)
    # When each text message of the last 24 hours went, in milliseconds.
    sent_ms = models.JSONField(null=True)
    # Aliyun's id for the latest message, and the latest word that one was refused or not delivered.
    receipt = models.CharField(max_length=64, blank=True, default="", db_default="")
    undelivered = models.CharField(max_length=200, blank=True, default="", db_default="")

    class Meta:
        default_permissions = ()

    def __str__(self) -> str:
        return self.recipient


class SendingCount(models.Model):
    """A day's messages to one recipient, from one address, or from the site. The key is a keyed hash."""

    key = models.CharField(max_length=64, primary_key=True)
    day = models.DateField()
    sent = models.PositiveIntegerField(default=0)

    class Meta:
        default_permissions = ()

    def __str__(self) -> str:
        return self.key


class ApiToken(models.Model):
    key = models.CharField(max_length=64, primary_key=True)  # The token's hash.
    user = models.OneToOneField(User, models.CASCADE, related_name="+")
    created = models.DateTimeField(default=timezone.now)
    # Names from api_tokens.POWERS. None for a token from before they were chosen, which has them all.
    powers = models.JSONField(default=list, null=True)

    class Meta:
        verbose_name = _("API token")
        verbose_name_plural = _("API tokens")

    def __str__(self) -> str:
        return str(self.user)


class Predecessor(models.Model):
    """An erased account that had one of this reader's identities. They cannot win what it won."""

    # It outlives the account, so that erasing twice sheds nothing.
    reader = lasting_link(_("reader"), db_index=False)
    erased_id = models.BigIntegerField()

    class Meta:
        default_permissions = ()
        constraints = [models.UniqueConstraint(fields=["reader", "erased_id"], name="one_row_a_predecessor")]

    def __str__(self) -> str:
        return f"#{self.erased_id}"


def doubt_kinds() -> Sequence[tuple[str, Text]]:
    """A callable, so that a new kind needs no migration."""
    return Doubt.Kind.choices


class Doubt(models.Model):
    """A reason why an account's money waits for a person. It is open until `ended_at`."""

    class Kind(models.TextChoices):
        SUPPORT_LINK = "support_link", _("someone came in by support's one-time link")
        STAFF_ACCESS = "staff_access", _("staff changed how the account signs in")
        NUMBER_CHANGED = "number_changed", _("the phone number was changed")
        DORMANT = "dormant", _("someone came in by a phone code after 90 idle days")

        MAKERS_ADDRESS = "makers_address", _("won from the address of the staff who published the reward")
        PRIVATE_REWARD = "private_reward", _("won an unlisted reward of very few shares")
        RESTORED = "restored", _("money won before the backup may already have been paid")
        FORGOTTEN_WINS = "forgotten_wins", _("asked for wins that a restore from a backup forgot")
        HOLD_CANCELLED = "hold_cancelled", _("cancelled a withdrawal that was on hold")

        SIGN_UPS = "sign_ups", _("many sign-ups from one address in one hour")
        ADDRESS = "address", _("many winners at one address in one day")
        PAYEE = "payee", _("several accounts asked to be paid to one payee")
        READING = "reading", _("new accounts read alike: opened in the same second, for as long and as far")

        # The approval rules' reasons. Each is about one request, and ends with it.
        LARGE = "large", _("over the limit for one reader in a day")
        UNVERIFIED = "unverified", _("the account is not verified")
        STAFF = "staff", _("a staff account")
        SHARED_ADDRESS = "shared_address", _("shares an address with another account")
        SHARED_PAYEE = "shared_payee", _("shares its payee with another account")
        SUSPECTED = "suspected", _("in a suspected farm")
        RECORD = "record", _("an earlier hold, rejection or reversal")
        CEILING = "ceiling", _("the site's daily ceiling was reached")

    # These hide earlier codes. Whoever changes the number was signed in already, and has seen them.
    OF_ENTRY = (Kind.SUPPORT_LINK, Kind.STAFF_ACCESS, Kind.DORMANT)
    OF_OWNER = (*OF_ENTRY, Kind.NUMBER_CHANGED)
    OF_FARM = (Kind.SIGN_UPS, Kind.ADDRESS, Kind.PAYEE, Kind.READING)

    # It outlives the account, as the account's withdrawals do.
    reader = lasting_link(_("reader"), db_index=False)
    kind = models.CharField(_("doubt"), max_length=20, choices=doubt_kinds)
    # Names the cause, such as one crowd or one reward, so that it is raised once.
    about = models.CharField(max_length=64, null=True)  # noqa: DJ001  Nulls never clash.
    # Set if only this withdrawal waits for it.
    bill_number = models.CharField(max_length=28, blank=True)
    detail = models.CharField(_("detail"), max_length=200, blank=True)
    caused_by = lasting_link(_("caused by"), db_index=False)
    raised_at = models.DateTimeField(_("raised"), default=timezone.now)
    ended_at = models.DateTimeField(_("ended"), null=True)

    class Meta:
        default_permissions = ()
        indexes = [models.Index(fields=["ended_at", "kind", "about"], name="doubt_by_cause")]
        constraints = [models.UniqueConstraint(fields=["reader", "kind", "about"], name="one_doubt_a_cause")]

    def __str__(self) -> str:
        return f"{self.get_kind_display()} ({self.facts})"

    @classmethod
    def of_owner(cls, reader: int | OuterRef) -> models.QuerySet["Doubt"]:
        """The open ones that say that whoever is signed in may not be the owner."""
        return cls.objects.filter(reader=reader, kind__in=cls.OF_OWNER, ended_at=None)

    @property
    def facts(self) -> str:
        when = f"{timezone.localtime(self.raised_at):%Y-%m-%d %H:%M}"
        return " · ".join(filter(None, [when, self.detail, name_of(self.caused_by, self.caused_by_id)]))


class DoubtShown(models.Model):
    """A person was shown the doubt, and let this one withdrawal be paid."""

    doubt = models.ForeignKey(Doubt, models.CASCADE, related_name="+")
    bill_number = models.CharField(max_length=28)
    shown_to = lasting_link(_("who"), db_index=False)
    shown_at = models.DateTimeField(default=timezone.now)

    class Meta:
        default_permissions = ()
        constraints = [
            models.UniqueConstraint(fields=["bill_number", "doubt"], name="doubt_shown_once_a_bill"),
            models.CheckConstraint(condition=Q(shown_to__isnull=False), name="doubt_shown_to_a_person"),
        ]

    def __str__(self) -> str:
        return self.bill_number


def action_kinds() -> Sequence[tuple[str, Text]]:
    """A callable, so that a new kind needs no migration."""
    return Action.Kind.choices


class Action(models.Model):
    """Who did what to money or to access, and when. Written in the same transaction as the deed."""

    class Kind(models.TextChoices):
        PUBLISH = "publish", _("Published")
        EDIT = "edit", _("Edited")
        PAUSE = "pause", _("Paused")
        RESUME = "resume", _("Resumed")
        CLOSE = "close", _("Closed")
        CHANGE_STOCK = "change_stock", _("Changed stock")
        IMPORT_CODES = "import_codes", _("Imported codes")
        PAUSE_ALL = "pause_all", _("Paused every reward")
        RESUME_ALL = "resume_all", _("Resumed every reward")
        REDEEM = "redeem", _("Redeemed")
        ROLL_BACK = "roll_back", _("Rolled back")
        REVERSE = "reverse", _("Reversed a win")
        WITHDRAW = "withdraw", _("Requested a withdrawal")
        BATCH = "batch", _("Put in a batch")
        EXPORT = "export", _("Exported a batch")
        PAID = "paid", _("Marked paid")
        FAILED = "failed", _("Marked failed")
        RETURNED = "returned", _("Marked returned")
        REJECTED = "rejected", _("Rejected")
        APPROVED = "approved", _("Approved")
        CANCELLED = "cancelled", _("Cancelled")
        SENDING = "sending", _("Sent to the provider")
        CANCEL_TRANSFER = "cancel_transfer", _("Asked the provider to cancel")
        EXPLAIN = "explain", _("Explained a difference")
        PAUSE_PAYOUTS = "pause_payouts", _("Paused payouts")
        RESUME_PAYOUTS = "resume_payouts", _("Resumed payouts")
        RELEASE_PAYEE = "release_payee", _("Released a payee")
        HOLD = "hold", _("Held a withdrawal")
        RELEASE_HOLD = "release_hold", _("Released a hold")
        CLEAR_FARM = "clear_farm", _("Froze and cleared")
        DISMISS_SUSPICION = "dismiss_suspicion", _("Dismissed a doubt")
        GIVE_UP = "give_up", _("Gave up money")
        FREEZE = "freeze", _("Froze")
        UNFREEZE = "unfreeze", _("Unfroze")
        ISSUE_TOKEN = "issue_token", _("Issued a token")
        LIMIT_TOKEN = "limit_token", _("Limited a token")
        REVOKE_TOKEN = "revoke_token", _("Revoked a token")
        CHANGE_ACCESS = "change_access", _("Changed access")
        RESET_PASSWORD = "reset_password", _("Reset a password")
        GIVE_LINK = "give_link", _("Gave a one-time link")
        USE_LINK = "use_link", _("Used a one-time link")
        GIVE_REPORT = "give_report", _("Made a sponsor's link")
        REVOKE_REPORT = "revoke_report", _("Revoked a sponsor's link")
        START_TWO_FACTOR = "start_two_factor", _("Turned on two-factor sign-in")
        STOP_TWO_FACTOR = "stop_two_factor", _("Turned off two-factor sign-in")
        RESET_TWO_FACTOR = "reset_two_factor", _("Reset two-factor sign-in")
        RENAME = "rename", _("Renamed")
        DELETE = "delete", _("Deleted")
        EXPORT_DATA = "export_data", _("Downloaded a reader's data")
        ERASE = "erase", _("Erased an account")
        RESTORE = "restore", _("Restored a backup")
        END_RESTORE = "end_restore", _("Resumed after a restore")
        RELEASE_CODES = "release_codes", _("Released unconfirmed codes")
        UPLOAD = "upload", _("Uploaded a file")
        FIRST_PAYOUT = "first_payout", _("Confirmed the first ¥1")

    MAKING = (Kind.PUBLISH, Kind.EDIT, Kind.CHANGE_STOCK, Kind.IMPORT_CODES)

    done_at = models.DateTimeField(_("when"), default=timezone.now)
    actor = lasting_link(_("account"), blank=True)
    actor_name = models.CharField(_("who"), max_length=150, blank=True)
    kind = models.CharField(_("action"), max_length=20, choices=action_kinds)
    target_key = models.CharField(_("record"), max_length=64, db_index=True)
    target = models.CharField(_("on"), max_length=200)
    detail = models.CharField(_("detail"), max_length=300, blank=True)
    # Only for the kinds that make a reward, so that a win from the same place is noticed.
    address = models.GenericIPAddressField(null=True, editable=False, db_index=True)

    class Meta:
        verbose_name = _("logged action")
        verbose_name_plural = _("action log")
        indexes = [models.Index(fields=["kind"], name="action_by_kind")]
        default_permissions = ("view",)

    def __str__(self) -> str:
        return f"{self.get_kind_display()}: {self.target}"

    @classmethod
    def log(cls, by: User | None, kind: Kind, target: models.Model, detail: str = "") -> None:
        """`by` is None when a command did it."""
        cls.objects.create(
            actor=by,
            actor_name=by.username if by else "",
            kind=kind,
            target_key=f"{target._meta.label_lower}:{target.pk}",
            target=str(target)[:200],
            detail=detail[:300],
            address=client_address(context.request)
            if by and context.request and kind in cls.MAKING
            else None,
        )
