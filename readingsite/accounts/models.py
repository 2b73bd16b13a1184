from typing import Any

from django.contrib.auth.models import AbstractUser
from django.db import models
from django.utils import timezone
from django.utils.translation import gettext, gettext_noop
from django.utils.translation import gettext_lazy as _
from rest_framework.authtoken.models import Token


class User(AbstractUser):
    nickname = models.CharField(_("nickname"), max_length=64, blank=True)
    is_frozen = models.BooleanField(_("frozen"), default=False, editable=False)
    signup_address = models.GenericIPAddressField(_("sign-up address"), null=True, blank=True, db_index=True)
    signup_channel = models.CharField(_("sign-up channel"), max_length=32, blank=True)

    class Meta:
        verbose_name = _("account")
        verbose_name_plural = _("accounts")
        permissions = [("freeze_user", gettext_noop("Can freeze and unfreeze a reader"))]

    @property
    def display_name(self) -> str:
        return self.nickname or self.username

    @property
    def masked_name(self) -> str:
        """For other readers' eyes. It hides the length too."""
        name = self.display_name
        return f"{name[0]}***{name[-1] if len(name) > 2 else ''}"


def lasting_link(verbose_name: Any, **options: Any) -> Any:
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


class ApiToken(Token):
    class Meta:
        proxy = True
        verbose_name = _("API token")
        verbose_name_plural = _("API tokens")


def action_kinds() -> list[tuple[str, Any]]:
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
        REJECTED = "rejected", _("Rejected")
        RELEASE_PAYEE = "release_payee", _("Released a payee")
        HOLD = "hold", _("Held a withdrawal")
        RELEASE_HOLD = "release_hold", _("Released a hold")
        CLEAR_FARM = "clear_farm", _("Froze and cleared")
        FREEZE = "freeze", _("Froze")
        UNFREEZE = "unfreeze", _("Unfroze")
        ISSUE_TOKEN = "issue_token", _("Issued a token")
        REVOKE_TOKEN = "revoke_token", _("Revoked a token")
        CHANGE_ACCESS = "change_access", _("Changed access")
        RESET_PASSWORD = "reset_password", _("Reset a password")
        RENAME = "rename", _("Renamed")
        DELETE = "delete", _("Deleted")

    done_at = models.DateTimeField(_("when"), default=timezone.now)
    actor = lasting_link(_("account"), blank=True)
    actor_name = models.CharField(_("who"), max_length=150, blank=True)
    kind = models.CharField(_("action"), max_length=20, choices=action_kinds)
    target_key = models.CharField(_("record"), max_length=64, db_index=True)
    target = models.CharField(_("on"), max_length=200)
    detail = models.CharField(_("detail"), max_length=300, blank=True)

    class Meta:
        verbose_name = _("logged action")
        verbose_name_plural = _("action log")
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
        )
