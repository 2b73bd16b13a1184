"""What readers' pages share."""

from typing import Any

import segno
from django.conf import settings
from django.http import HttpRequest, HttpResponse
from django.template.loader import render_to_string

from readingsite.core.api import answer
from readingsite.core.outcomes import Outcome


def site_context(request: HttpRequest | None = None) -> dict[str, Any]:
    return {
        "site_name": settings.SITE_NAME,
        "site_footer": settings.SITE_FOOTER,
        "site_footer_url": settings.SITE_FOOTER_URL,
    }


def refusal_page(request: HttpRequest, outcome: Outcome, detail: Any = None) -> HttpResponse:
    """Renders without the request, so it needs no session and no database."""
    if request.path.startswith("/api/"):
        return answer(outcome, detail=detail)
    page = render_to_string("refusal.html", {**site_context(), "detail": detail or outcome.detail})
    return HttpResponse(page, status=outcome.status)


def not_found(request: HttpRequest, exception: Exception) -> HttpResponse:
    return refusal_page(request, Outcome.NOT_FOUND)


def forbidden(request: HttpRequest, exception: Exception) -> HttpResponse:
    return refusal_page(request, Outcome.FORBIDDEN)


def too_many(request: HttpRequest) -> HttpResponse:
    return refusal_page(request, Outcome.TOO_MANY)


def server_error(request: HttpRequest) -> HttpResponse:
    return HttpResponse(render_to_string("500.html", site_context()), status=500)


def qr_code(text: str) -> str:
    """A data URI for an <img>. PNG, because WeChat's long press recognises no other QR code."""
    return segno.make(text, micro=False, error="m").png_data_uri(scale=6, border=3)
