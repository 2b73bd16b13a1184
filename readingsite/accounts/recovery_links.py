"""The one-time link that support hands out. It is allauth's link for a new password, and is not stored."""

from typing import Any

from allauth.account.forms import UserTokenForm
from allauth.account.utils import user_pk_to_url_str
from django.conf import settings
from django.contrib.auth.tokens import PasswordResetTokenGenerator
from django.db import transaction
from django.urls import reverse
from django.utils.translation import gettext as _

from readingsite.accounts.models import Action, User
from readingsite.core.outcomes import Outcome, Refused


def takes_a_link(user: User) -> bool:
    return user.is_active and not user.has_any_power()


class LinkKeys(PasswordResetTokenGenerator):
    """A key ends when the password changes, the reader signs in, or a newer link is given."""

    def _make_hash_value(self, user: Any, timestamp: int) -> str:
        given = Action.objects.filter(kind=Action.Kind.GIVE_LINK, target_key=f"accounts.user:{user.pk}")
        return f"{super()._make_hash_value(user, timestamp)}:{given.count()}"

    def check_token(self, user: Any, token: str | None) -> bool:
        return takes_a_link(user) and super().check_token(user, token)


class LinkForm(UserTokenForm):
    token_generator = LinkKeys()


@transaction.atomic
def give_link(reader: User, *, by: User, reason: str) -> str:
    if not takes_a_link(reader):
        raise Refused(Outcome.FORBIDDEN, _("A link is only for an active account that has no staff role."))
    Action.log(by, Action.Kind.GIVE_LINK, reader, reason)
    parts = {"uidb36": user_pk_to_url_str(reader), "key": LinkKeys().make_token(reader)}
    return settings.SITE_URL + reverse("account_reset_password_from_key", kwargs=parts)
