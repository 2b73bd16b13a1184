"""What tells one visitor's readings from another's until they sign in: a cookie, or elsewhere a token."""

import secrets

from django.conf import settings
from django.core import signing
from django.http import HttpRequest, HttpResponse

COOKIE = "visitor"
# Who they were on a host's page. It ends as COOKIE does, which crowd/router.py looks for.
CARRIED_COOKIE = f"carried_{COOKIE}"
COOKIE_SECONDS = 365 * 86_400
TOKEN_SALT = "readingsite.visitor-token"


def visitor_of(request: HttpRequest, cookie: str = COOKIE) -> int | None:
    value = request.get_signed_cookie(cookie, default=None)
    return int(value) if value else None


def token_of(visitor: int) -> str:
    return signing.Signer(salt=TOKEN_SALT).sign(str(visitor))


def in_token(token: str) -> int | None:
    try:
        return int(signing.Signer(salt=TOKEN_SALT).unsign(token)) if token.isascii() else None
    except signing.BadSignature:
        return None


def new_visitor() -> int:
    return secrets.randbelow(2**62) + 1


def remember_visitor(response: HttpResponse, visitor: int, cookie: str = COOKIE) -> None:
    response.set_signed_cookie(
        cookie, str(visitor), max_age=COOKIE_SECONDS, secure=settings.HTTPS, httponly=True, samesite="Lax"
    )
