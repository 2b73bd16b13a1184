"""An API token is stored as a hash, and has only the powers that were chosen for it."""

import re
import secrets
from collections.abc import Collection, Iterable, Mapping
from typing import NamedTuple

from django.http import HttpRequest
from django.utils.functional import Promise
from django.utils.translation import gettext_lazy as _
from rest_framework.authentication import TokenAuthentication
from rest_framework.exceptions import AuthenticationFailed

from readingsite.accounts.models import ApiToken, User
from readingsite.core.db import exact_key


class Power(NamedTuple):
    label: str | Promise
    # Patterns of permissions: those that it lets through, and those that make it of use to an account.
    permissions: str
    needs: str = r"\w+\.(?!view_).*"


POWERS = {
    "articles": Power(_("Publish articles and read their figures"), r"articles\..*", needs=".*"),
    "rewards": Power(
        _("Publish rewards and campaigns"),
        r"(redpackets|campaigns)\..*|coupons\.\w+_coupon|reports\.add_reportlink",
    ),
    "redeem": Power(_("Redeem codes and roll them back"), r"coupons\.\w+_redemption", r".*\.(add|change)_.*"),
    "events": Power(_("Read the event feed"), r"events\..*", needs=".*"),
    "payouts": Power(_("Approve withdrawals"), r"wallet\..*"),
    "set_up": Power(_("Add hosts and webhooks"), r"accounts\.change_user"),
}


def _covers(powers: Iterable[str], permission: str) -> bool:
    return any(re.fullmatch(POWERS[name].permissions, permission) for name in powers)


def powers_of(account: User) -> list[str]:
    """Those that a token of this account could use."""
    granted = account.granted_permissions()
    return [
        name
        for name, power in POWERS.items()
        if account.is_superuser
        or any(_covers([name], each) and re.fullmatch(power.needs, each) for each in granted)
    ]


def issue(account: User, powers: Collection[str] = ()) -> str:
    """The token, which is not kept."""
    token = secrets.token_hex(20)
    ApiToken.objects.create(key=exact_key(token), user=account, powers=list(powers))
    return token


def account_of(token: str) -> User:
    """The token's account, with no permission beyond the token's powers."""
    row = ApiToken.objects.select_related("user").filter(key=exact_key(token), user__is_active=True).first()
    if row is None:
        raise AuthenticationFailed
    account, powers, has_perm = row.user, row.powers, row.user.has_perm
    if powers is not None:
        vars(account)["has_perm"] = lambda name, obj=None: _covers(powers, name) and has_perm(name, obj)
    return account


class _Header(TokenAuthentication):
    def authenticate_credentials(self, key: str) -> tuple[None, str]:
        return None, key


def api_token(request: HttpRequest) -> str | None:
    """The API token that the request carries, unchecked."""
    found = _Header().authenticate(request)  # type: ignore[arg-type]
    return found[1] if found else None


def bearer_key(meta: Mapping[str, str]) -> str | None:
    """The hash of the bearer token that a request carries."""
    kind, _space, token = meta.get("HTTP_AUTHORIZATION", "").partition(" ")
    return exact_key(token.strip()) if kind.lower() == "bearer" else None
