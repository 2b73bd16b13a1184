"""Live readings in Redis.

The keys are a stored format: they hold unsaved time, so their old forms must stay readable.

Half of the shards hold readers' readings, by reader id, and half hold visitors', by reading id. A shard's
keys share a hash tag, as in `reading:{r7}:entries`, so every script works on a Cluster.

    entries         reading id -> article,reader,seconds,saved,depth,seen_ms,cursor_ms,unsaved_since_ms
                    and ,parts,clicks once a beat has brought either. SQL may have more of both.
    c:READER        the reader's cursor, for 24 hours; SQL has a copy as of the last flush
    charged:READER  reading id -> seconds that joined the account at sign-in, so that a retry counts them once
    unsaved         article id -> unsaved seconds
    now:WINDOW      article id -> readings last heard from in that 30 s window
    aside           entries that a flush could not save

The flush walks each shard. It needs both idle readings and long ones that are due, and an index for each
would double a reading's memory and slow every beat.
"""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import chain
from typing import Any, Literal, NamedTuple

from articles.reading.parts import ALL
from articles.reading.tokens import Opened
from readingsite.core.redis import Script, client, execute, guarded

SHARDS = 64
WINDOW_MS = 30_000
PAGE = 1000
ENTRY = re.compile(
    rb"(\d{1,18}),(\d{1,18}),(\d{1,6}),(\d{1,6}),(100|\d\d?),(\d{1,13}),(\d{1,13}),(\d{1,13})"
    rb"(?:,(\d{1,7}),(\d{1,3}))?"
)
# Set in an entry's parts by any beat that has some, even none, to tell "read nothing" from "unmeasured".
MEASURED = ALL + 1
READING_ID = re.compile(rb"[1-9]\d{0,17}")

_beat = Script(__file__, "beat")
_release = Script(__file__, "release")
_charge = Script(__file__, "charge")

Form = Literal["total", "seconds"]
Action = Literal["end", "keep", "drop", "aside"]


class Entry(NamedTuple):
    article_id: int
    reader_id: int
    seconds: int
    saved_seconds: int
    depth: int
    seen_ms: int
    cursor_ms: int
    unsaved_since_ms: int
    parts: int | None = None
    clicks: int = 0


class Found(NamedTuple):
    """An entry as it was read. `entry` is None if it is corrupt."""

    shard: int
    field: bytes
    raw: bytes
    entry: Entry | None


class Saved(NamedTuple):
    seconds: int = 0
    depth: int = 0
    cursor_ms: int = 0


@dataclass(frozen=True)
class LiveFigures:
    """By article id. A reading is present if it was heard in this 30 s window or the one before."""

    reading_now: Counter[int]
    unsaved_seconds: Counter[int]
    set_aside: int


def shard_of(reading_id: int, reader_id: int | None) -> int:
    """A reader's readings share a shard with their cursor.

    Visitors have the other half, so that a token from before signing in never finds the reader's entry.
    """
    half = SHARDS // 2
    return reader_id % half if reader_id else half + reading_id % half


def _key(shard: int, name: str) -> str:
    return f"reading:{{r{shard}}}:{name}"


def _shard_keys(shard: int, now_ms: int) -> list[str]:
    prefix, window = _key(shard, ""), now_ms // WINDOW_MS
    return [f"{prefix}entries", f"{prefix}unsaved", f"{prefix}now:{window}", f"{prefix}now:{window - 1}"]


def _reader_key(reader_id: int, name: str) -> str:
    return _key(shard_of(0, reader_id), f"{name}:{reader_id}")


def _found(shard: int, field: bytes, raw: bytes) -> Found:
    if not (match := READING_ID.fullmatch(field) and ENTRY.fullmatch(raw)):
        return Found(shard, field, raw, None)
    numbers: list[Any] = list(map(int, match.groups(b"0")))
    numbers[8] = numbers[8] & ALL if numbers[8] & MEASURED else None
    return Found(shard, field, raw, Entry._make(numbers))


def beat(
    opened: Opened,
    *,
    now_ms: int,
    form: Form,
    amount: int,
    depth: int,
    parts: int | None = None,
    clicks: int = 0,
    saved: Saved | tuple[()] = (),
) -> int | None:
    """The reading's seconds, or None if Redis does not have it and `saved` was not given."""
    keys = _shard_keys(shard_of(opened.reading_id, opened.reader_id), now_ms)
    if opened.reader_id:
        keys.append(_reader_key(opened.reader_id, "c"))
    marked = 0 if parts is None else parts | MEASURED
    measure = f",{marked},{clicks}" if marked or clicks else ""
    reply = _beat(keys, (".".join(map(str, opened)), now_ms, form, amount, depth, measure, *saved))
    return None if reply == b"cold" else reply


def charge(
    reader_id: int, readings: Sequence[tuple[int, int, int]], *, now_ms: int, saved_cursor_ms: int
) -> tuple[int, list[int]]:
    """Takes (reading id, opened_ms, seconds). Returns the new cursor and each one's credited seconds."""
    keys = [_reader_key(reader_id, "c"), _reader_key(reader_id, "charged")]
    cursor_ms, *credits = _charge(keys, [now_ms, saved_cursor_ms, *chain.from_iterable(readings)])
    return cursor_ms, credits


def release(steps: Iterable[tuple[Found, Action, int]], *, now_ms: int) -> int:
    """Takes (what was read, what to do, the seconds in SQL), once each. Returns how many left Redis."""
    by_shard: dict[int, list[object]] = defaultdict(list)
    for found, action, in_sql in steps:
        by_shard[found.shard] += (found.field, found.raw, action, in_sql)
    # A page at a time, because beats wait while a script runs.
    step = 4 * PAGE
    return sum(
        _release([*_shard_keys(shard, now_ms), _key(shard, "aside")], [now_ms, *args[start : start + step]])
        for shard, args in by_shard.items()
        for start in range(0, len(args), step)
    )


@guarded
def _page(shard: int, cursor: int) -> tuple[int, dict[bytes, bytes]]:
    return client().hscan(_key(shard, "entries"), cursor, count=PAGE)


def walk(shard: int) -> Iterator[Found]:
    """Every entry that stays in the shard throughout, at least once, a page at a time."""
    cursor = 0
    while True:
        cursor, page = _page(shard, cursor)
        for field, raw in page.items():
            yield _found(shard, field, raw)
        if not cursor:
            return


@guarded
def count_entries() -> int:
    pipeline = client().pipeline(transaction=False)
    for shard in range(SHARDS):
        pipeline.hlen(_key(shard, "entries"))
    return sum(pipeline.execute())


@guarded
def find(readings: Iterable[tuple[int, int | None]]) -> dict[int, Found]:
    """The live ones among these (reading id, reader id) pairs, by reading id, in one round trip."""
    by_shard: dict[int, list[int]] = defaultdict(list)
    for reading_id, reader_id in readings:
        by_shard[shard_of(reading_id, reader_id)].append(reading_id)
    commands = [("HMGET", _key(shard, "entries"), *ids) for shard, ids in by_shard.items()]
    if len(commands) == 1:  # One reader's, as every grab asks for. A pipeline would cost three times as much.
        replies = [execute(*commands[0])]
    else:
        pipeline = client().pipeline(transaction=False)
        for command in commands:
            pipeline.execute_command(*command)
        replies = pipeline.execute()
    return {
        reading_id: _found(shard, b"%d" % reading_id, raw)
        for (shard, ids), raws in zip(by_shard.items(), replies, strict=True)
        for reading_id, raw in zip(ids, raws, strict=True)
        if raw is not None
    }


@guarded
def live_figures(*, now_ms: int) -> LiveFigures:
    """One round trip, which grows with the articles being read and not with their readers."""
    pipeline = client().pipeline(transaction=False)
    for shard in range(SHARDS):
        for key in _shard_keys(shard, now_ms)[1:]:
            pipeline.hgetall(key)
        pipeline.hlen(_key(shard, "aside"))
    replies = pipeline.execute()
    return LiveFigures(
        reading_now=_add_up(replies[1::4] + replies[2::4]),
        unsaved_seconds=_add_up(replies[0::4]),
        set_aside=sum(replies[3::4]),
    )


def _add_up(hashes: list[dict[bytes, bytes]]) -> Counter[int]:
    totals: dict[bytes, int] = defaultdict(int)
    for counts in hashes:
        for article, count in counts.items():
            totals[article] += int(count)
    return Counter({int(article): total for article, total in totals.items() if total > 0})
