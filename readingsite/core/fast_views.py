"""The base of the views that a crowd calls, which readingsite.wsgi reaches before any middleware."""

from typing import Any

from django.http import HttpRequest, HttpResponse
from django.utils import translation
from django.utils.functional import lazy
from rest_framework import exceptions
from rest_framework.views import APIView

from readingsite.core.api import exception_handler
from readingsite.core.limits import BODY_BYTES, declared_bytes, too_large
from readingsite.core.outcomes import Outcome, Refused


def in_callers_language(request: HttpRequest) -> translation.override:
    return translation.override(translation.get_language_from_request(request))


class FastView(APIView):
    """POST only, on Django's own request. The answer is always JSON, so there is nothing to negotiate."""

    body_limit = (BODY_BYTES, "2 MiB")

    def post(self, request: Any, *args: Any, **kwargs: Any) -> HttpResponse:
        raise NotImplementedError

    def dispatch(self, request: Any, *args: Any, **kwargs: Any) -> HttpResponse:
        try:
            if request.method != "POST":
                raise exceptions.MethodNotAllowed(request.method)
            if declared_bytes(request) > self.body_limit[0]:
                raise Refused(Outcome.TOO_LARGE, lazy(too_large, str)(self.body_limit[1]))
            return self.post(request, **kwargs)
        except Exception as error:
            with in_callers_language(request):
                response = exception_handler(error)
            if response is None:
                raise
            response["Allow"] = "POST"
            return response
