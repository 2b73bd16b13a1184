"""A reward's pool in Redis, and loading it. It is only a copy: `load` rebuilds all of it from SQL.

A reward's keys share a hash tag, as in `pool:{KIND:ID}:free`, so its scripts work on a Cluster.

    terms             its status, and its opening and closing times
    free              the ids of the free units
    owners            reader id -> the unit that they won
    held, hold-times  reader id -> the unit reserved for them until SQL confirms it, and since when
    lock, staged-*    a rebuild in progress, which appears all at once
"""

import secrets
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from functools import partial
from itertools import islice
from typing import Any, Literal, NamedTuple

from django.db.transaction import on_commit

from readingsite.core import clock
from readingsite.core.redis import RedisDown, Script, client, guarded
from readingsite.rewards.models import Pause, Reward, Unit

ABANDONED_MS = 30_000
LOCK_MS = 5000
# Lua cannot unpack more than about 8,000 values, and an owner takes two.
CHUNK = 3000
POOLS_A_TRIP = 200

_peek = Script(__file__, "peek")
_take = Script(__file__, "take")
_resolve = Script(__file__, "resolve")
_set_terms = Script(__file__, "set_terms")
_stage = Script(__file__, "stage")
_reveal = Script(__file__, "reveal")
_owners = Script(__file__, "owners")
_count = Script(__file__, "count")


class Terms(NamedTuple):
    status: str
    opens_ms: int
    closes_ms: int | Literal[""]


class Counts(NamedTuple):
    free: int
    holds: int
    owners: int


class Pool:
    def __init__(self, kind: str, public_id: str) -> None:
        self.prefix = f"pool:{{{kind}:{public_id}}}:"
        self.keys = [self.prefix + name for name in ("terms", "free", "owners", "held", "hold-times")]

    def peek(self, reader_id: int, *, now_ms: int) -> str:
        return _peek(self.keys, (reader_id, now_ms)).decode()

    def take(self, reader_id: int, *, now_ms: int) -> tuple[str, int]:
        verdict, number = _take(self.keys, (reader_id, now_ms, ABANDONED_MS))
        return verdict.decode(), number

    def put_back(self, reader_id: int, unit_id: int) -> None:
        _resolve(self.keys, (reader_id, unit_id, "put_back", ""))

    def mark_gone(self, reader_id: int, unit_id: int, *, holder_id: int | None) -> None:
        _resolve(self.keys, (reader_id, unit_id, "gone", holder_id or ""))

    def set_terms(self, terms: Terms) -> None:
        _set_terms(self.keys, terms)

    def counts(self) -> Counts | None:
        reply = _count(self.keys)
        return None if reply == b"missing" else Counts(*reply)

    def owners(self, *, most: int) -> set[int]:
        """Empty if there are more."""
        return set(map(int, _owners(self.keys, (most,))))

    @guarded
    def holds(self, *, before_ms: int, limit: int) -> list[tuple[int, int]]:
        """(reader, unit) pairs, oldest first."""
        readers = client().zrangebyscore(self.keys[4], "-inf", before_ms, start=0, num=limit)
        units = client().hmget(self.keys[3], readers) if readers else []
        return [(int(reader), int(unit)) for reader, unit in zip(readers, units, strict=True) if unit]

    @guarded
    def owners_page(self, cursor: int) -> tuple[int, dict[int, int]]:
        """The next cursor, and readers by unit."""
        cursor, page = client().hscan(self.keys[2], cursor, count=500)
        return cursor, {int(unit): int(reader) for reader, unit in page.items()}

    @guarded
    def drop(self) -> None:
        client().unlink(*self.keys)

    @contextmanager
    def building(self, *, wait_seconds: float) -> Iterator["Build | None"]:
        """Yields None if another process is still building after the wait."""
        build = Build(self)
        if not build.begin(wait_seconds):
            yield None
            return
        try:
            yield build
        finally:
            with suppress(RedisDown):  # The lock may have expired, or gone with Redis's data.
                build.end()


class Build:
    def __init__(self, pool: Pool) -> None:
        self.pool = pool
        self.keys = [pool.prefix + name for name in ("lock", "staged-free", "staged-owners")]
        self.token = secrets.token_hex(16)
        self.free = self.owners = 0

    @guarded
    def begin(self, wait_seconds: float) -> bool:
        self.lock = client().lock(self.keys[0], timeout=LOCK_MS / 1000, sleep=0.02)
        if not self.lock.acquire(blocking_timeout=wait_seconds, token=self.token):
            return False
        client().unlink(*self.keys[1:])
        return True

    @guarded
    def end(self) -> None:
        self.lock.release()

    def add_free(self, unit_ids: Sequence[int]) -> None:
        self.free += len(unit_ids)
        self._expect(b"staged", _stage(self.keys, (self.token, LOCK_MS, "free", *unit_ids)))

    def add_owners(self, pairs: Sequence[tuple[int, int]]) -> None:
        """Takes (unit, reader) pairs."""
        self.owners += len(pairs)
        values = (number for unit_id, reader_id in pairs for number in (reader_id, unit_id))
        self._expect(b"staged", _stage(self.keys, (self.token, LOCK_MS, "owners", *values)))

    def reveal(self, terms: Terms) -> None:
        reply = _reveal(self.pool.keys + self.keys, (self.token, self.free, self.owners, *terms))
        self._expect(b"revealed", reply)

    @staticmethod
    def _expect(wanted: bytes, reply: bytes) -> None:
        if reply != wanted:
            raise RedisDown(f"loading a pool ended in {reply.decode()}")


class Snapshot(NamedTuple):
    """Not of one moment: a grab in flight can make its parts disagree."""

    terms: Terms
    counts: Counts
    next_unit: int | None


def survey(pools: Iterable[Pool]) -> Iterator[Snapshot | None]:
    """One for each pool, in order, and None for a pool that Redis lacks."""
    rest = iter(pools)
    while some := list(islice(rest, POOLS_A_TRIP)):
        yield from _snapshots(some)


@guarded
def _snapshots(pools: Sequence[Pool]) -> list[Snapshot | None]:
    pipeline = client().pipeline(transaction=False)
    for pool in pools:
        terms, free, owners, held, _hold_times = pool.keys
        pipeline.hmget(terms, Terms._fields)
        pipeline.lindex(free, 0)
        pipeline.llen(free)
        pipeline.hlen(held)
        pipeline.hlen(owners)
    replies = pipeline.execute()
    return [_snapshot(*replies[start : start + 5]) for start in range(0, len(replies), 5)]


def _snapshot(terms: list[bytes], next_unit: bytes | None, *counts: int) -> Snapshot | None:
    if None in terms:
        return None
    status, opens_ms, closes_ms = terms
    return Snapshot(
        Terms(status.decode(), int(opens_ms), int(closes_ms) if closes_ms else ""),
        Counts(*counts),
        int(next_unit) if next_unit else None,
    )


def pool_of(reward: Reward) -> Pool:
    return Pool(reward.kind, reward.public_id)


def _current_terms(reward: Reward) -> Terms:
    current = Reward.objects.only("status", "opens_at", "closes_at").get(pk=reward.pk)
    return terms_of(current, all_paused=Pause.objects.exists())


def terms_of(reward: Reward, *, all_paused: bool) -> Terms:
    status, opens_at, closes_at = reward.status, reward.opens_at, reward.closes_at
    assert opens_at, "only a published reward has a pool"
    if status == Reward.Status.LIVE and all_paused:
        status = Reward.Status.PAUSED
    return Terms(status, clock.to_ms(opens_at), clock.to_ms(closes_at) if closes_at else "")


def sync_terms(reward: Reward) -> None:
    """Looks again after writing, or it could overwrite the word of a change that committed meanwhile."""
    written = None
    while (terms := _current_terms(reward)) != written:
        pool_of(reward).set_terms(written := terms)


def _chunks(reward: Reward, state: str) -> Iterator[list[Any]]:
    units = (
        Unit.objects.filter(reward_id=reward.pk, state=state).order_by("pk").values_list("pk", "reader_id")
    )
    last = 0
    while chunk := list(units.filter(pk__gt=last)[:CHUNK]):
        yield chunk
        last = chunk[-1][0]


def load(reward: Reward, *, replace: bool = False, wait_seconds: float = 2) -> None:
    """Builds the pool if it is missing, or with `replace` in any case."""
    pool = pool_of(reward)
    with pool.building(wait_seconds=wait_seconds) as build:
        if build is None:
            raise RedisDown("another process is loading the pool")
        if not replace and pool.counts():
            return
        # Grabs wait meanwhile: otherwise each unit that they won would be a miss in the new pool.
        pool.drop()
        # Free first: a unit won between the two passes is then in both, and never in neither.
        for chunk in _chunks(reward, Unit.State.FREE):
            build.add_free([unit_id for unit_id, _ in chunk])
        for chunk in _chunks(reward, Unit.State.WON):
            build.add_owners(chunk)
        build.reveal(_current_terms(reward))
    sync_terms(reward)  # A change made just before the reveal found no pool to write to.


def announce(reward: Reward, *, reload: bool = False) -> None:
    """Tells Redis once the change has committed. If Redis misses it, settle_rewards repairs."""
    on_commit(partial(_tell_redis, reward, reload=reload))


def _tell_redis(reward: Reward, *, reload: bool) -> None:
    with suppress(RedisDown):
        if reload:
            load(reward, replace=True, wait_seconds=30)
        else:
            sync_terms(reward)
