"""A form that carries the `once` mark is acted on once. A repeat is sent where the first one led.

It rests on a unique key in SQL, so it holds across workers and without Redis.
"""

import secrets
import time
from contextlib import suppress
from typing import Any

from django import template
from django.contrib import messages
from django.db import DatabaseError, InterfaceError
from django.http import HttpRequest, HttpResponse, HttpResponseRedirect
from django.template.defaulttags import CsrfTokenNode
from django.utils.crypto import salted_hmac
from django.utils.deprecation import MiddlewareMixin
from django.utils.html import format_html
from django.utils.translation import gettext as _

from readingsite.core.db import retry_deadlocks
from readingsite.core.models import SentForm
from readingsite.core.outcomes import Outcome
from readingsite.core.pages import refusal_page

WAIT_SECONDS = 15
KEPT_FOR_EACH_SENDER = 100
# The admin's three Save buttons differ only in where they lead.
NOT_CONTENT = {"csrfmiddlewaretoken", "_save", "_continue", "_addanother"}


def go_to(request: HttpRequest, url: str) -> HttpResponse:
    if "HX-Request" in request.headers:
        return HttpResponse(headers={"HX-Redirect": url})
    return HttpResponseRedirect(url)


def reload_page(request: HttpRequest) -> HttpResponse:
    """For a poll that is no longer allowed. A redirect would put the sign-in page inside the panel."""
    if not request.user.is_authenticated:
        messages.error(request, _("You have been signed out. Sign in again, then check your last step."))
    return HttpResponse(status=403, headers={"HX-Refresh": "true"})


class OnceMiddleware(MiddlewareMixin):
    def process_view(self, request: Any, view: Any, *arguments: Any) -> HttpResponse | None:
        if request.method != "POST" or getattr(view, "csrf_exempt", False) or FIELD not in request.POST:
            return None
        if not request.user.is_authenticated:
            if request.path.startswith("/admin/"):
                messages.error(request, _("You had been signed out, so that was not done. Sign in again."))
            return None
        key, deadline = _key(request), time.monotonic() + WAIT_SECONDS
        claim = retry_deadlocks(SentForm.objects.get_or_create)
        while time.monotonic() < deadline:
            sent, is_first = claim(key=key, sender=request.user.pk)
            if is_first:
                request.sent_form = sent
                return None
            if sent.location:
                messages.info(request, _("That was sent twice, and done once."))
                return go_to(request, sent.location)
            time.sleep(0.1)
        detail = _("This form was sent before, and has no result yet. Look whether it was done, then reload.")
        return refusal_page(request, Outcome.WRONG_STATE, detail)

    def process_response(self, request: HttpRequest, response: HttpResponse) -> HttpResponse:
        if sent := getattr(request, "sent_form", None):
            with suppress(DatabaseError, InterfaceError):  # The answer matters more. A repeat stays barred.
                _settle(sent, _result(request, response))
        return response


def _key(request: HttpRequest) -> str:
    """The same page sent with other values is another request."""
    values = sorted(pair for pair in request.POST.lists() if pair[0] not in NOT_CONTENT)
    files = [(name, file.name, file.size) for name, each in request.FILES.lists() for file in each]
    content = repr((request.user.pk, request.get_full_path(), values, files))
    return salted_hmac("sent form", content, algorithm="sha256").hexdigest()


def _result(request: Any, response: HttpResponse) -> str:
    """Empty if a repeat must run for itself: to get the errors, the download or the cookie."""
    refused = any(message.level == messages.ERROR for message in request._messages._queued_messages)
    if refused or response.cookies:
        return ""
    return response.get("Location") or response.get("HX-Redirect") or ""


@retry_deadlocks
def _settle(sent: SentForm, location: str) -> None:
    if not location:
        SentForm.objects.filter(pk=sent.pk).delete()
        return
    SentForm.objects.filter(pk=sent.pk).update(location=location)
    theirs = SentForm.objects.filter(sender=sent.sender).order_by("-pk").values_list("pk", flat=True)
    SentForm.objects.filter(pk__in=list(theirs[KEPT_FOR_EACH_SENDER:])).delete()


# Built into every template, so that no admin form can forget its mark.
register = template.Library()
FIELD = "_once"


@register.simple_tag
def once() -> str:
    """Has a signed-in user's form acted on once, however often it is sent. Not for a cached page."""
    return format_html('<input type="hidden" name="{}" value="{}">', FIELD, secrets.token_urlsafe(12))


@register.simple_tag(takes_context=True)
def csrf_token(context: template.Context) -> str:
    """Django's own, and in the admin `once` as well."""
    in_admin = getattr(context.get("request"), "path", "").startswith("/admin/")
    return format_html("{}{}", CsrfTokenNode().render(context), once() if in_admin else "")
