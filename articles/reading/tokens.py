"""A reading's token: all that a beat needs, so that it needs no session and no SQL."""

import hashlib
import hmac
from functools import cache
from typing import NamedTuple

from django.conf import settings

from readingsite.core.outcomes import Outcome, Refused

LIFE_MS = 24 * 3600 * 1000


class Ticket(NamedTuple):
    """What a token says. A visitor's reader_id is 0."""

    reading_id: int
    reader_id: int
    article_id: int
    opened_ms: int


@cache
def _key(secret: str) -> bytes:
    return hashlib.sha256(b"readingsite.reading-token:" + secret.encode()).digest()


def _signature(payload: str) -> str:
    # Keyed BLAKE2 is a MAC in one call, several times quicker than django.core.signing.
    return hashlib.blake2b(payload.encode(), key=_key(settings.SECRET_KEY), digest_size=16).hexdigest()


def sign(ticket: Ticket) -> str:
    payload = ".".join(map(str, ticket))
    return f"{payload}.{_signature(payload)}"


def opened_ms(token: str) -> int:
    """Of a token that has been verified."""
    return int(token.split(".")[3])


def verify(token: str, *, now_ms: int) -> Ticket:
    payload, _, signature = token.rpartition(".")
    if token.isascii() and hmac.compare_digest(signature, _signature(payload)):
        ticket = Ticket(*map(int, payload.split(".")))
        if now_ms - ticket.opened_ms <= LIFE_MS:
            return ticket
    raise Refused(Outcome.BAD_TOKEN)
