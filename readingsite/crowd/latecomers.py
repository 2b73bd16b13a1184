"""Turns away the rest of a crowd, once a reward has refused one of them. It needs no SQL, and so no seat.

It gives what rewards/grab.py would have given from Redis alone a moment ago, and passes on any other grab.
"""

import time
from contextlib import suppress

from readingsite.core import clock
from readingsite.core.api import answer_body
from readingsite.core.redis import RedisDown
from readingsite.crowd.base import Environ, Reply, language_of, peek_body, sentence
from readingsite.crowd.caller import likely_reader
from readingsite.rewards.grab import CROWD_ANSWERS
from readingsite.rewards.redis import Pool

MOST_POOLS = 1000
# After so many refusals, a sold-out reward's winners are copied, unless there are too many to copy quickly.
REFUSALS_FOR_A_COPY, MOST_WINNERS = 100, 5000
# New stock is seen this much later.
COPY_SECONDS = 0.25


class RefusingPool:
    """In a crowd, waiting for Redis would take longer than all the rest of a refusal."""

    def __init__(self, pool: Pool) -> None:
        self.pool, self.refusals, self.copied_at = pool, 0, -COPY_SECONDS
        self.winners: set[int] = set()

    def peek(self, reader_id: int) -> str:
        if (now := time.monotonic()) - self.copied_at < COPY_SECONDS:
            return "yours" if reader_id in self.winners else "sold_out"
        if (verdict := self.pool.peek(reader_id, now_ms=clock.now_ms())) == "sold_out":
            self.refusals += 1
            if not self.refusals % REFUSALS_FOR_A_COPY and (winners := self.pool.owners(most=MOST_WINNERS)):
                self.winners, self.copied_at = winners, now
        return verdict


class Latecomers:
    def __init__(self) -> None:
        # By the path of their grab. Winners are spared a second look at Redis, since no other pool is here.
        self.refusing: dict[str, RefusingPool] = {}

    def note(self, path: str, kind: str, public_id: str) -> None:
        if len(self.refusing) >= MOST_POOLS:
            self.refusing.clear()
        self.refusing.setdefault(path, RefusingPool(Pool(kind, public_id)))

    def refusal(self, environ: Environ) -> Reply | None:
        pool = self.refusing.get(environ["PATH_INFO"])
        if not (pool and peek_body(environ, 2) in (b"", b"{}") and (reader_id := likely_reader(environ))):
            return None
        with suppress(RedisDown):
            verdict = pool.peek(reader_id)
            if outcome := CROWD_ANSWERS.get(verdict):
                return Reply(outcome.status, answer_body(outcome, sentence(outcome, language_of(environ))))
            if verdict != "yours":
                self.refusing.pop(environ["PATH_INFO"], None)
        return None
