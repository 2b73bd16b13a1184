"""POST beat/: the hottest route, with no session and no SQL."""

from typing import Any

from django.http import HttpRequest, HttpResponse
from django.utils.translation import gettext_lazy as _
from drf_spectacular.utils import extend_schema
from rest_framework import serializers

from articles.reading import beats, parts
from readingsite.core.api import refusals
from readingsite.core.bodies import invalid, parse, refuse_unknown
from readingsite.core.outcomes import Outcome
from readingsite.crowd.base import CrowdView, Environ, Reply, peek_body
from readingsite.crowd.load import interval

MOST_SECONDS = 2**31 - 1
FIELDS = frozenset({"token", "total", "seconds", "depth", "parts", "clicks"})
MOST_BYTES = 2048


class BeatSerializer(serializers.Serializer):
    """`token` alone adds one second. Prefer `total`: repeats, losses and reordering do it no harm."""

    token = serializers.CharField()
    total = serializers.IntegerField(required=False, min_value=0, help_text="The reading's running total.")
    seconds = serializers.IntegerField(required=False, min_value=0, help_text="Seconds to add.")
    depth = serializers.IntegerField(required=False, min_value=0, max_value=100)
    parts = serializers.ListField(
        child=serializers.IntegerField(min_value=0, max_value=parts.COUNT - 1),
        required=False,
        help_text="Which twentieths of the text have been read so far in this reading. They add up.",
    )
    clicks = serializers.IntegerField(
        required=False, min_value=0, help_text="The reading's clicks on outward links. At most 100 count."
    )


class CreditedSerializer(serializers.Serializer):
    seconds = serializers.IntegerField(help_text="All that this reading has been credited.")
    interval = serializers.IntegerField(
        help_text="Seconds until the next beat. It grows while the site is busy."
    )
    token = serializers.CharField(required=False, help_text="If present, use it from now on.")
    renew = serializers.BooleanField(
        required=False,
        help_text="If present, the site's day has turned: open a new reading to earn for today.",
    )


def _number(body: dict[str, Any], name: str, default: int) -> int:
    value = body.get(name, default)
    if type(value) is float and value.is_integer():
        value = int(value)
    if type(value) is not int or value < 0:
        raise invalid(name, _("Give a whole number, 0 or more."))
    return min(value, MOST_SECONDS)


def _mask(numbers: object) -> int:
    # True would pass for 1.
    if type(numbers) is list and bool not in map(type, numbers):
        try:
            return parts.to_mask(numbers)
        except (KeyError, TypeError):
            pass
    raise invalid("parts", _("Give a list of whole numbers, each from 0 to 19."))


def credit(body: dict[str, Any], *, may_ask_sql: bool = True) -> beats.Credited:
    """Checks a beat's body, and credits it."""
    refuse_unknown(body, FIELDS)
    if type(body.get("token")) is not str:
        raise invalid("token", _("Give the token that opening the reading returned."))
    if "total" in body and "seconds" in body:
        raise invalid("total", _("Give total or seconds, not both."))
    if (depth := _number(body, "depth", 0)) > 100:
        raise invalid("depth", _("Give a percentage, from 0 to 100."))
    form: Any = "total" if "total" in body else "seconds"
    return beats.beat(
        body["token"],
        form=form,
        amount=_number(body, form, 1),
        depth=depth,
        parts=_mask(body["parts"]) if "parts" in body else None,
        clicks=min(_number(body, "clicks", 0), parts.MOST_CLICKS) if "clicks" in body else 0,
        may_ask_sql=may_ask_sql,
    )


def _answer_to(raw: bytes, *, may_ask_sql: bool = True) -> bytes:
    body = parse(raw)
    seconds, token = credit(body, may_ask_sql=may_ask_sql)
    extra = f',"token":"{token}"' if token else ""
    if beats.is_of_a_past_day(body["token"]):
        extra += ',"renew":true'
    return f'{{"seconds":{seconds},"interval":{interval.seconds()}{extra}}}'.encode()


def live_reply(environ: Environ) -> Reply | None:
    """For the router. None if it takes the view, with its SQL, to answer."""
    raw = peek_body(environ, MOST_BYTES)
    try:
        return Reply(200, _answer_to(raw, may_ask_sql=False)) if raw else None
    except beats.NotLive:
        return None


class BeatView(CrowdView):
    """The serializers only describe it: running them would cost more than the beat."""

    authentication_classes = ()
    permission_classes = ()
    body_limit = (MOST_BYTES, "2 KiB")

    @extend_schema(request=BeatSerializer, responses={200: CreditedSerializer, **refusals(Outcome.BAD_TOKEN)})
    def post(self, request: HttpRequest) -> HttpResponse:
        """Credits reading time. The body is JSON, sent as application/json or as a beacon's text/plain."""
        return HttpResponse(_answer_to(request.read()), "application/json")
