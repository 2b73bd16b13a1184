"""The base of the views that a crowd calls, which the router reaches before any middleware."""

from functools import cache, lru_cache
from http import HTTPStatus
from io import BytesIO
from typing import Any, NamedTuple
from wsgiref.types import StartResponse

from django.conf import settings
from django.http import HttpRequest, HttpResponse, parse_cookie
from django.utils import translation
from django.utils.functional import lazy
from rest_framework import exceptions
from rest_framework.views import APIView

from readingsite.core.api import answer, exception_handler
from readingsite.core.limits import BODY_BYTES, declared_bytes, too_large
from readingsite.core.outcomes import Outcome, Refused

Environ = dict[str, Any]

STATUS_LINES = {each.value: f"{each.value} {each.phrase}" for each in HTTPStatus}
# Of an arrival's body, which is also looked at before it is refused.
ARRIVAL_BYTES, CUT_BY_THE_TAG = 8192, ("title",)


class Reply(NamedTuple):
    """JSON that is sent with no request or response made. Those would cost a beat a quarter more."""

    status: int
    body: bytes


def peek_body(environ: Environ, most_bytes: int) -> bytes | None:
    """None if it is longer. A view can still read it."""
    if (size := declared_bytes(environ)) > most_bytes:
        return None
    environ["wsgi.input"] = BytesIO(raw := environ["wsgi.input"].read(size))
    return raw


def language_of(environ: Environ) -> str:
    """As Django would choose it, without parsing what a crowd sends again and again."""
    cookies, name = environ.get("HTTP_COOKIE", ""), settings.LANGUAGE_COOKIE_NAME
    chosen = parse_cookie(cookies).get(name) if name in cookies else None
    return _language(chosen, environ.get("HTTP_ACCEPT_LANGUAGE", ""), settings.LANGUAGE_CODE)


@lru_cache(maxsize=256)
def _language(chosen: str | None, accepted: str, default: str) -> str:
    request = HttpRequest()
    request.META["HTTP_ACCEPT_LANGUAGE"] = accepted
    request.COOKIES = {settings.LANGUAGE_COOKIE_NAME: chosen} if chosen else {}
    return translation.get_language_from_request(request)


@cache
def sentence(outcome: Outcome, language: str) -> str:
    with translation.override(language):
        return str(outcome.detail)


def plain_answer(request: HttpRequest, outcome: Outcome, **extra: Any) -> HttpResponse:
    """With the outcome's own sentence, and without the cost of switching language."""
    return answer(outcome, detail=sentence(outcome, language_of(request.META)), **extra)


def refusal(environ: Environ, error: Exception) -> HttpResponse:
    """In the caller's language. An error that is no refusal is raised again."""
    with translation.override(language_of(environ)):
        response = exception_handler(error)
    if response is None:
        raise error
    response["Allow"] = "POST"
    return response


def send(response: HttpResponse, start_response: StartResponse, cors: dict[str, str]) -> list[bytes]:
    cookies = [("Set-Cookie", cookie.OutputString()) for cookie in response.cookies.values()]
    start_response(STATUS_LINES[response.status_code], [*response.items(), *cors.items(), *cookies])
    return [response.content]


class CrowdView(APIView):
    """POST only, on Django's own request. The answer is always JSON, so there is nothing to negotiate."""

    body_limit = (BODY_BYTES, "2 MiB")

    def post(self, request: HttpRequest, *args: Any, **kwargs: Any) -> HttpResponse:
        raise NotImplementedError

    def dispatch(self, request: HttpRequest, *args: Any, **kwargs: Any) -> HttpResponse:
        try:
            if request.method != "POST":
                raise exceptions.MethodNotAllowed(str(request.method))
            if declared_bytes(request.META) > self.body_limit[0]:
                raise Refused(Outcome.TOO_LARGE, lazy(too_large, str)(self.body_limit[1]))
            return self.post(request, **kwargs)
        except Exception as error:
            return refusal(request.META, error)
