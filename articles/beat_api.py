"""POST beat/: the hottest route, which readingsite.wsgi calls before any middleware."""

import json
from typing import Any

from django.conf import settings
from django.http import HttpResponse
from django.utils import translation
from django.utils.functional import lazy
from django.utils.translation import gettext_lazy as _
from drf_spectacular.utils import extend_schema
from rest_framework import exceptions, serializers
from rest_framework.views import APIView

from articles import beats
from readingsite.core.api import exception_handler, refusals
from readingsite.core.limits import declared_bytes, too_large
from readingsite.core.outcomes import Outcome, Refused

BODY_BYTES = 2048
MOST_SECONDS = 2**31 - 1


class BeatSerializer(serializers.Serializer):
    """`token` alone adds one second. Prefer `total`: repeats, losses and reordering do it no harm."""

    token = serializers.CharField()
    total = serializers.IntegerField(required=False, min_value=0, help_text="The reading's running total.")
    seconds = serializers.IntegerField(required=False, min_value=0, help_text="Seconds to add.")
    depth = serializers.IntegerField(required=False, min_value=0, max_value=100)


class CreditedSerializer(serializers.Serializer):
    seconds = serializers.IntegerField(help_text="All that this reading has been credited.")
    interval = serializers.IntegerField(help_text="Seconds until the next beat.")
    token = serializers.CharField(required=False, help_text="If present, use it from now on.")


def _invalid(name: str, message: Any) -> Refused:
    return Refused(Outcome.INVALID, fields={name: [message]})


def _number(body: dict[str, Any], name: str, default: int) -> int:
    value = body.get(name, default)
    if type(value) is float and value.is_integer():
        value = int(value)
    if type(value) is not int or value < 0:
        raise _invalid(name, _("Give a whole number, 0 or more."))
    return min(value, MOST_SECONDS)


class BeatView(APIView):
    """The serializers only describe it: running them would cost more than the beat."""

    authentication_classes = ()
    permission_classes = ()

    def dispatch(self, request: Any, *args: Any, **kwargs: Any) -> HttpResponse:
        # The token is the only credential and the answer is always JSON: nothing to negotiate.
        try:
            if request.method != "POST":
                raise exceptions.MethodNotAllowed(request.method)
            return self.post(request)
        except Exception as error:
            with translation.override(translation.get_language_from_request(request)):
                response = exception_handler(error)
            if response is None:
                raise
            response["Allow"] = "POST"
            return response

    @extend_schema(request=BeatSerializer, responses={200: CreditedSerializer, **refusals(Outcome.BAD_TOKEN)})
    def post(self, request: Any) -> HttpResponse:
        """Credits reading time. The body is JSON, sent as application/json or as a beacon's text/plain."""
        if declared_bytes(request) > BODY_BYTES:
            raise Refused(Outcome.TOO_LARGE, lazy(too_large, str)("2 KiB"))
        try:
            body = json.loads(request.read())
        except ValueError:
            body = None
        if type(body) is not dict:
            raise _invalid("body", _("Send a JSON object."))
        if type(body.get("token")) is not str:
            raise _invalid("token", _("Give the token that opening the reading returned."))
        if "total" in body and "seconds" in body:
            raise _invalid("total", _("Give total or seconds, not both."))
        if (depth := _number(body, "depth", 0)) > 100:
            raise _invalid("depth", _("Give a percentage, from 0 to 100."))
        form: Any = "total" if "total" in body else "seconds"
        seconds, token = beats.beat(body["token"], form=form, amount=_number(body, form, 1), depth=depth)
        extra = f',"token":"{token}"' if token else ""
        content = f'{{"seconds":{seconds},"interval":{settings.BEAT_INTERVAL}{extra}}}'
        return HttpResponse(content, "application/json")
