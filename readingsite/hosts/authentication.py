"""Who is calling an ordinary API view: by a bearer token, an API token or a session."""

from datetime import datetime

from django.db.models import F
from django.utils import timezone
from django.utils.translation import gettext_lazy as _
from rest_framework.authentication import BaseAuthentication, SessionAuthentication
from rest_framework.request import Request

from readingsite.accounts.api_tokens import account_of, api_token, bearer_key
from readingsite.accounts.models import User
from readingsite.core.db import exact_key
from readingsite.core.outcomes import Outcome, Refused
from readingsite.hosts.models import BearerToken

UNKNOWN_BEARER = _("This token is unknown or long expired. Sign in again for a new one.")


class TokenOrSession(BaseAuthentication):
    """crowd/caller.py accepts the same three."""

    def authenticate(self, request: Request) -> tuple[User, str | None] | None:
        if key := bearer_key(request.META):
            return _holder_of(key), key
        if token := api_token(request):
            return account_of(token), exact_key(token)
        return SessionAuthentication().authenticate(request)

    def authenticate_header(self, request: Request) -> str:
        return "Token"


def check_bearer(reader: User, *, is_revoked: bool, signed_with: str, expires_at: datetime) -> None:
    if is_revoked or not reader.is_signed_in_with(signed_with):
        raise Refused(Outcome.REVOKED_TOKEN)
    if expires_at <= timezone.now():
        raise Refused(Outcome.EXPIRED_TOKEN)


def _holder_of(key: str) -> User:
    tokens = BearerToken.objects.select_related("reader").annotate(host_is_on=F("host__is_active"))
    if not (token := tokens.filter(key=key).first()):
        raise Refused(Outcome.SIGN_IN, UNKNOWN_BEARER)
    reader, is_revoked = token.reader, token.is_revoked or token.host_is_on is False
    check_bearer(reader, is_revoked=is_revoked, signed_with=token.signed_with, expires_at=token.expires_at)
    # It opens readers' routes only. Clearing `is_staff` instead could be saved by mistake.
    vars(reader).update(dict.fromkeys(["has_perm", "has_module_perms"], lambda *args: False))
    return reader
