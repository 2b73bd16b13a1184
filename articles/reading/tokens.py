"""A reading's token: all that a beat needs, so that it needs no session and no SQL."""

import hmac
from typing import NamedTuple

from readingsite.core.encryption import signature
from readingsite.core.outcomes import Outcome, Refused

LIFE_MS = 24 * 3600 * 1000
PURPOSE = "reading-token"


class Opened(NamedTuple):
    """What a token says. A visitor's reader_id is 0."""

    reading_id: int
    reader_id: int
    article_id: int
    opened_ms: int


def sign(opened: Opened) -> str:
    payload = ".".join(map(str, opened))
    return f"{payload}.{signature(payload, PURPOSE)}"


def opened_ms(token: str) -> int:
    """Of a token that has been verified."""
    return int(token.split(".")[3])


def verify(token: str, *, now_ms: int) -> Opened:
    payload, _, given = token.rpartition(".")
    if token.isascii() and hmac.compare_digest(given, signature(payload, PURPOSE)):
        opened = Opened(*map(int, payload.split(".")))
        if now_ms - opened.opened_ms <= LIFE_MS:
            return opened
    raise Refused(Outcome.BAD_TOKEN)
