"""The servers' CPU time for a reader who arrives, against the release's."""

import time
from collections.abc import Callable, Iterator
from functools import partial
from typing import NamedTuple

from benchmarks import cost
from benchmarks.cost import Cost
from benchmarks.phones import Phone, together
from benchmarks.results import Figure, Options, alternate, check, ratios
from benchmarks.versions import Story, Version, side_by_side
from benchmarks.wrk import CONNECTIONS
from tools.rig import Rig

READERS_A_SECOND = 50
SHARES = 100


class Spent(NamedTuple):
    requests: Cost
    flush: Cost


def run(rig: Rig, options: Options) -> Iterator[Figure]:
    count = READERS_A_SECOND * options.seconds
    with side_by_side(rig) as versions:

        def turns(turn: Callable[[Version, int], Spent]) -> list[list[Spent]]:
            for version in versions:  # Imports and connections are made on the first requests.
                turn(version, CONNECTIONS)
            return alternate(options.rounds, *(partial(turn, version, count) for version in versions))

        ours, theirs = turns(lambda version, count: _arrive(version, version.readers(count)))
        yield _compare("A signed-in reader arrives", ours, theirs, count, at_least=10)
        for kind, most in (("reads", 2), ("writes", 1)):
            each = sum(turn.requests[kind] for turn in ours) / (count * options.rounds)
            # The whole crowd shares the few reads that renew the page.
            yield Figure(f"  SQL {kind} before the flush, to a tenth", round(each, 1), "", at_most=most)
        ours, theirs = turns(lambda version, count: _arrive(version, version.visitors(count)))
        yield _compare("A visitor arrives", ours, theirs, count, at_least=8)
        packets = {version: _sell_out(version) for version in versions}
        ours, theirs = turns(lambda version, count: _come_late(version, packets[version], count))
        yield _compare("A sold-out packet's page", ours, theirs, count, at_least=10)


def _open_and_beat(story: Story, phone: Phone) -> None:
    story.open_on(phone)
    phone.beat(1)


def _arrive(version: Version, phones: list[Phone]) -> Spent:
    story = version.publish(shares=SHARES, packet_seconds=60, coupon_seconds=120)
    with version.metered() as requests:
        together(phones, partial(_open_and_beat, story))
    with version.metered() as flush:
        version.flush()
    count, readers = len(phones), sum(bool(phone.name) for phone in phones)
    saved = version.saved(story)
    check(saved == (count, readers, count - readers, count, count), f"{count} arrivals were saved as {saved}")
    return Spent(requests, flush)


def _sell_out(version: Version) -> str:
    story = version.publish(shares=SHARES, packet_seconds=1, coupon_seconds=120)
    winners = version.readers(SHARES)
    together(winners, partial(_open_and_beat, story))
    together(winners, lambda phone: phone.grab(story.packet))
    check(all(phone.amount for phone in winners), "a packet sold out early")
    version.flush()
    version.ask("command", "settle_rewards")
    time.sleep(5)  # The longest that a change may take to show.
    return story.packet


def _come_late(version: Version, packet: str, count: int) -> Spent:
    phones = version.readers(count)
    with version.metered() as requests:
        together(phones, lambda phone: phone.open_packet(packet, "over"))
    return Spent(requests, Cost())


def _compare(name: str, ours: list[Spent], theirs: list[Spent], count: int, *, at_least: float) -> Figure:
    def describe(turns: list[Spent]) -> str:
        requests, flush = (sum(costs, Cost()) for costs in zip(*turns, strict=True))
        among = count * len(turns)
        flushing = f"; the flush is {cost.cpu_ms(flush) / among:.3f} ms, {cost.sql(flush, among)}"
        return f"{cost.split(requests + flush, among)}\n      {cost.sql(requests, among)}" + (
            flushing if flush else ""
        )

    ratio, spread = ratios(*([cost.cpu_ms(a + b) for a, b in turns] for turns in (theirs, ours)))
    detail = f"now {describe(ours)}\n    the release {describe(theirs)}\n    {count:,} in a turn; {spread}"
    return Figure(f"{name}: less CPU than the release", ratio, "×", detail, at_least=at_least)
