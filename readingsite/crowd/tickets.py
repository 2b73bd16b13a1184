"""A refused arrival's ticket says when it came. Its reading opens as of then, so the wait counts."""

import hmac
from contextlib import suppress

from readingsite.core import clock
from readingsite.core.bodies import parse
from readingsite.core.encryption import signature
from readingsite.core.limits import address_in
from readingsite.core.outcomes import Refused
from readingsite.crowd.base import ARRIVAL_BYTES, CUT_BY_THE_TAG, Environ, peek_body

LIFE_MS = 5 * 60_000
# One of this age is let in, so that none runs out.
DUE_MS = 2 * 60_000


def _signed(environ: Environ, came: str) -> str:
    return f"{came}.{signature(f'{came}:{address_in(environ)}', 'arrival-ticket')}"


def issue(environ: Environ) -> str:
    return _signed(environ, str(clock.now_ms()))


def came_ms(environ: Environ, ticket: str) -> int | None:
    """None for a ticket that is old, false or from another address."""
    came = ticket.partition(".")[0]
    is_true = ticket.isascii() and hmac.compare_digest(ticket, _signed(environ, came))
    return int(came) if is_true and 0 <= clock.now_ms() - int(came) <= LIFE_MS else None


def can_wait(environ: Environ) -> bool:
    """Whether an arrival can be refused at no loss: not if its page is being left, or its ticket is due."""
    if b'"ticket"' in (raw := peek_body(environ, ARRIVAL_BYTES) or b""):
        with suppress(Refused):
            body = parse(raw, cut=CUT_BY_THE_TAG)
            if came := came_ms(environ, str(body.get("ticket"))):
                return "first_beat" not in body and clock.now_ms() - came < DUE_MS
    return True
