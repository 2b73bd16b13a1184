"""Says whose a session is, so that one statement can read the session along with all else about its reader.

It proves nothing: the session may have ended. An arrival sets it, and a call without it only takes longer.
"""

import hmac
from collections.abc import Mapping

from django.conf import settings
from django.http import HttpRequest, HttpResponse

from readingsite.core.encryption import signature

NAME = "reader"


def value_for(session_cookie: str, reader_id: int | str) -> str:
    """Signed, or anyone could learn from a late grab whether some reader has won."""
    return f"{reader_id}.{signature(f'{reader_id}:{session_cookie}', 'reader-cookie')}"


def reader_in(cookies: Mapping[str, str]) -> int | None:
    value, session = cookies.get(NAME, ""), cookies.get(settings.SESSION_COOKIE_NAME, "")
    reader_id = value.partition(".")[0]
    is_good = session and value.isascii() and hmac.compare_digest(value, value_for(session, reader_id))
    return int(reader_id) if is_good else None


def renew(request: HttpRequest, response: HttpResponse, reader_id: int | None) -> None:
    """For a request whose cookie does not name this reader."""
    if reader_id:
        value = value_for(request.COOKIES[settings.SESSION_COOKIE_NAME], reader_id)
        age = settings.SESSION_COOKIE_AGE
        response.set_cookie(NAME, value, age, secure=settings.HTTPS, httponly=True, samesite="Lax")
    elif NAME in request.COOKIES:
        response.delete_cookie(NAME, samesite="Lax")
