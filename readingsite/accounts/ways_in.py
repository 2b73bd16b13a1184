"""Which ways in the site offers, for its templates and its routes."""

from collections.abc import Callable
from functools import wraps
from typing import Any

from django.conf import settings
from django.http import Http404, HttpRequest, HttpResponse

View = Callable[..., Any]


def ways_in_context(request: HttpRequest) -> dict[str, Any]:
    return {
        "sms_on": bool(settings.SMS_URL),
        "email_on": bool(settings.EMAIL_URL),
        "support_contact": settings.SUPPORT_CONTACT,
    }


def only_with(setting: str, view: View) -> View:
    @wraps(view)
    def checked(request: HttpRequest) -> HttpResponse:
        if not getattr(settings, setting):
            raise Http404
        return view(request)

    return checked
