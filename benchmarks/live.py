"""The largest live crowd that is held, against the release; what a reader costs; and twice that crowd."""

import gc
import time
from collections.abc import Iterator
from datetime import UTC, datetime, timedelta
from typing import NamedTuple

import uvloop

from benchmarks import cost
from benchmarks.cost import Cost
from benchmarks.live_crowd import LATE_SECONDS, Crowd, Pace, Waits
from benchmarks.phones import Phone
from benchmarks.results import Figure, Options, check, percentile
from benchmarks.versions import Story, Version, side_by_side
from tools.rig import Rig

PACE, QUICK_PACE = Pace(arriving=60, reading=90, required=65), Pace(arriving=3, reading=12, required=5)
READERS_A_SHARE = 100
STEP, MOST_STEPS = 1.2, 12
# For the phones' tasks to be made, before the first is due.
READY_SECONDS = 2


class Run(NamedTuple):
    size: int
    waits: Waits
    spent: Cost
    # None if it gave up.
    seconds_lost: int | None
    shares_left: int
    recovery_seconds: float

    @property
    def is_held(self) -> bool:
        return self.seconds_lost == self.shares_left == 0 and max(self.waits.p99().values()) < LATE_SECONDS

    def __str__(self) -> str:
        p99 = ", ".join(f"{kind} {seconds * 1000:,.0f}" for kind, seconds in self.waits.p99().items())
        end = "gave up" if self.seconds_lost is None else f"{self.seconds_lost:,} s lost"
        return f"{self.size:,} readers: p99 in ms of {p99}; {len(self.waits.refused):,} refusals; {end}"


def run(rig: Rig, options: Options) -> Iterator[Figure]:
    pace, steps = (QUICK_PACE, 1) if options.quick else (PACE, MOST_STEPS)
    with side_by_side(rig) as (present, release):
        for version in (present, release):  # Imports and connections are made on the first requests.
            _crowd(version, 200, Pace(2, 2, 1))
        theirs = _search(release, 200 if options.quick else options.crowd, pace, steps)
        then = _largest(theirs)
        yield _held("The release's largest crowd", theirs)
        same = _crowd(present, then.size, pace)
        ours = [same, *_search(present, 2 * then.size, pace, steps)]
        yield _held("The largest crowd", ours)
        yield Figure("  against the release", _largest(ours).size / then.size, "×", at_least=2)
        yield _cheaper("CPU for each reader of the release's crowd", same, then, target=1.5)
        fixed = _crowd(present, then.size, pace, obeys_interval=False)
        yield _cheaper("  with the interval fixed", fixed, then)
        yield from _overload(_crowd(present, 2 * _largest(ours).size, pace))


def _search(version: Version, size: int, pace: Pace, steps: int) -> list[Run]:
    """Up from a crowd that is held, or down from one that is not, until that changes."""
    runs = [_crowd(version, size, pace, gives_up=True)]
    while runs[-1].is_held == runs[0].is_held and len(runs) < steps:
        size = round(size * STEP if runs[0].is_held else size / STEP) // 100 * 100
        runs.append(_crowd(version, size, pace, gives_up=True))
    return runs


def _largest(runs: list[Run]) -> Run:
    held = [each for each in runs if each.is_held]
    check(held, f"no crowd was held: {runs[-1]}")
    return max(held, key=lambda each: each.size)


def _held(name: str, runs: list[Run]) -> Figure:
    best = _largest(runs)
    costs = f"each reader: {cost.split(best.spent, best.size)}; {cost.sql(best.spent, best.size)}"
    return Figure(name, best.size, " readers", f"{best}\n    {costs}")


def _cheaper(name: str, now: Run, then: Run, target: float | None = None) -> Figure:
    check(now.seconds_lost is not None, f"the release's crowd was not held: {now}")
    detail = f"{cost.split(now.spent, now.size)} against {cost.split(then.spent, then.size)}\n    {now}"
    return Figure(name, cost.cpu_ms(then.spent) / cost.cpu_ms(now.spent), "× less", detail, at_least=target)


def _overload(run: Run) -> Iterator[Figure]:
    yield Figure("Twice the crowd: grabs' p99", run.waits.p99()["grab"], " s", str(run), at_most=2)
    yield Figure("  refusals' p99", percentile(run.waits.refused or [0], 99), " s", at_most=LATE_SECONDS)
    yield Figure("  reading time lost", run.seconds_lost or 0, " s", at_most=0)
    yield Figure("  shares that nobody got", run.shares_left, "", at_most=0)
    yield Figure("  recovery, from the last grab", run.recovery_seconds, " s", at_most=60)


def _crowd(
    version: Version, size: int, pace: Pace, *, gives_up: bool = False, obeys_interval: bool = True
) -> Run:
    """Half are signed in, and they all grab."""
    phones, shares = version.readers(size // 2) + version.visitors(size - size // 2), size // READERS_A_SHARE
    with version.working():
        began = time.monotonic() + READY_SECONDS + size / 20_000
        opens_at = datetime.now(UTC) + timedelta(seconds=began + pace.opens - time.monotonic())
        story = version.publish(
            shares=shares, packet_seconds=pace.required, coupon_seconds=600, opens_at=opens_at.isoformat()
        )
        gc.disable()  # Its pauses would count as the site's.
        with version.metered() as spent:
            waits, recovery = uvloop.run(_play(version, story, pace, began, phones, gives_up, obeys_interval))
            version.flush()
        gc.enable()
    done = Run(size, waits, spent, None, shares, float("inf"))
    if recovery is not None:
        won, saved = sum(bool(phone.amount) for phone in phones), version.saved(story)
        version.check_wins(story, phones, shares, won)
        check(saved.seconds == saved.seconds_by_day <= size * pace.reading, f"{size} readers left {saved}")
        done = Run(size, waits, spent, size * pace.reading - saved.seconds, shares - won, recovery)
    print(f"({'then' if version.is_release else 'now'}, {done}; {cost.split(spent, size)})", flush=True)
    return done


async def _play(
    version: Version, story: Story, pace: Pace, began: float, phones: list[Phone], gives_up: bool, obeys: bool
) -> tuple[Waits, float | None]:
    crowd = Crowd(version.port, story, pace, began, obeys_interval=obeys)
    try:
        is_whole = await crowd.run(phones, gives_up=gives_up)
        recovery = await crowd.recovery_seconds(version.visitors(1200))
        return crowd.waits, recovery if is_whole else None
    finally:
        crowd.close()
