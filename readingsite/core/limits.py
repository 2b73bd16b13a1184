"""Limits on size and rate, and the address that they count by."""

import ipaddress
from collections.abc import Callable, Mapping
from functools import lru_cache
from typing import Any

from django.conf import settings
from django.core.exceptions import ValidationError
from django.http import HttpRequest, HttpResponse
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy

from readingsite.core.bodies import is_usual
from readingsite.core.caches import LimitCache
from readingsite.core.clock import now_ms
from readingsite.core.outcomes import Outcome, Refused, worded
from readingsite.core.pages import refusal_page

MIB = 1024 * 1024
BODY_BYTES = 2 * MIB
UPLOAD_BYTES = 20 * MIB
TOO_MANY = gettext_lazy("Too many: the limit is %(limit)s a minute.")

Handler = Callable[[HttpRequest], HttpResponse]


def declared_bytes(meta: Mapping[str, object]) -> int:
    length = str(meta.get("CONTENT_LENGTH", ""))
    return int(length) if length.isdecimal() else 0


def too_large(limit: str) -> str:
    return _("That is too large: the limit is %(limit)s.") % {"limit": limit}


def body_limit_middleware(get_response: Handler) -> Handler:
    def middleware(request: HttpRequest) -> HttpResponse:
        if request.encoding and not is_usual(request.encoding):
            request.encoding = "utf-8"
        uploads = request.content_type == "multipart/form-data" and request.path.startswith("/admin/")
        # An upload comes with the rest of its form; validate_upload holds the file to the byte.
        if declared_bytes(request.META) > (UPLOAD_BYTES + BODY_BYTES if uploads else BODY_BYTES):
            return refusal_page(request, Outcome.TOO_LARGE, too_large("20 MiB" if uploads else "2 MiB"))
        return get_response(request)

    return middleware


def validate_upload(file: Any) -> None:
    is_stored = getattr(file, "_committed", False)  # Checked when it came, and perhaps gone from the disk.
    if not is_stored and file.size > UPLOAD_BYTES:
        raise ValidationError(too_large("20 MiB"))


@lru_cache(maxsize=256)  # Behind a proxy, every request has the same REMOTE_ADDR.
def _parsed(text: str) -> ipaddress.IPv4Address | ipaddress.IPv6Address | None:
    try:
        address = ipaddress.ip_address(text.strip())
    except ValueError:
        return None
    return getattr(address, "ipv4_mapped", None) or address


def client_address(request: HttpRequest) -> str:
    """The address that the outermost trusted proxy saw. IPv6 counts by /64, which one phone owns."""
    address = _parsed(request.META.get("REMOTE_ADDR", ""))
    if forwarded := request.META.get("HTTP_X_FORWARDED_FOR"):
        proxies = settings.TRUSTED_PROXIES
        if proxies is None:
            proxies = 1 if address and address.is_loopback else 0
        if proxies:
            address = _parsed(forwarded.split(",")[-proxies:][0]) or address
    if isinstance(address, ipaddress.IPv6Address):
        return str(ipaddress.IPv6Address(int(address) >> 64 << 64))
    return str(address or "0.0.0.0")


def limit_per_minute(key: str, limit: int, *, roughly: bool = False) -> None:
    """`roughly` spares Redis the first call that a process sees, so each further process allows one more."""
    key = f"limit:{key}:{now_ms() // 60_000}"
    if roughly and LimitCache.stand_in.add(f"first:{key}", None, 120):
        return
    if LimitCache.count(key, 120) + roughly > limit:
        raise Refused(Outcome.TOO_MANY, worded(TOO_MANY, limit=limit))
