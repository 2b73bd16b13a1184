"""A refused arrival's ticket says when it came. Its one reading opens as of then, so the wait counts."""

import hmac
import json
import secrets
from contextlib import suppress
from typing import Any

from django.conf import settings
from django.http import HttpResponse, parse_cookie

from articles.reading import tokens, visitors
from readingsite.core import clock
from readingsite.core.api import answer
from readingsite.core.bodies import parse
from readingsite.core.encryption import signature
from readingsite.core.outcomes import Outcome, Refused
from readingsite.core.redis import RedisDown, Script
from readingsite.crowd.base import ARRIVAL_BYTES, CUT_BY_THE_TAG, Environ, peek_body

PURPOSE = "arrival-ticket"
LIFE_MS = 5 * 60_000
# One of this age is let in, so that none runs out.
DUE_MS = 2 * 60_000

_keep_first = Script(__file__, "keep_first")


def _body(environ: Environ) -> dict[str, Any]:
    with suppress(Refused):
        return parse(peek_body(environ, ARRIVAL_BYTES) or b"", cut=CUT_BY_THE_TAG)
    return {}


def refusal(environ: Environ, detail: str, interval: int) -> HttpResponse:
    """A new visitor is named now, since a page that has been left cannot hear the answer that lets it in."""
    body, payload = _body(environ), f"{clock.now_ms()}.{secrets.token_hex(8)}"
    later: dict[str, Any] = {"ticket": f"{payload}.{signature(payload, PURPOSE)}", "interval": interval}
    visitor = visitors.new_visitor() if body.get("open") and _is_nobody_yet(environ, body) else None
    if visitor and "host" in body:
        later["visitor"] = visitors.token_of(visitor)
    response = answer(Outcome.UNAVAILABLE, detail=detail, **later)
    if visitor and "host" not in body:
        visitors.remember_visitor(response, visitor)
    return response


def _is_nobody_yet(environ: Environ, body: dict[str, Any]) -> bool:
    if "HTTP_AUTHORIZATION" in environ:
        return False
    if "host" in body:
        return not (body.get("visitor") or body.get("assertion"))
    cookies = parse_cookie(environ.get("HTTP_COOKIE", ""))
    return cookies.keys().isdisjoint([visitors.COOKIE, settings.SESSION_COOKIE_NAME])


def _is_true(ticket: str) -> bool:
    payload, _, given = ticket.rpartition(".")
    return ticket.isascii() and hmac.compare_digest(given, signature(payload, PURPOSE))


def came_ms(ticket: str) -> int | None:
    """None for a ticket that is old or false."""
    came = int(ticket.partition(".")[0]) if _is_true(ticket) else 0
    return came if 0 <= clock.now_ms() - came <= LIFE_MS else None


def can_wait(environ: Environ) -> bool:
    """Whether an arrival can be refused at no loss: not if its page is being left, or its ticket is due."""
    body = _body(environ)
    came = came_ms(str(body.get("ticket")))
    return not came or ("first_beat" not in body and clock.now_ms() - came < DUE_MS)


def first_reading(ticket: str, article_id: int, reading: dict[str, Any], *, has_time: bool) -> dict[str, Any]:
    """This reading, unless the ticket has opened one and its answer was lost. Two would both be credited."""
    if _is_true(ticket):
        life_ms = tokens.LIFE_MS if has_time else LIFE_MS
        with suppress(RedisDown):
            key = f"ticket:{ticket.rpartition('.')[0]}:{article_id}"
            return json.loads(_keep_first([key], [json.dumps(reading), life_ms // 1000]))
    return reading
