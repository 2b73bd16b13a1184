"""Beats against the release's, by their rate and by the servers' CPU time."""

from collections.abc import Iterator
from functools import partial
from typing import NamedTuple

from benchmarks import cost, wrk
from benchmarks.cost import Cost
from benchmarks.phones import Phone, together
from benchmarks.results import Figure, Options, alternate, ratios
from benchmarks.versions import Story, Version, side_by_side
from tools import seed
from tools.rig import Rig

# A reader earns no faster than the clock, so each has this much time in hand.
AGE_SECONDS = 20 * 3600


class Beaten(NamedTuple):
    load: wrk.Load
    spent: Cost
    credited: int


def run(rig: Rig, options: Options) -> Iterator[Figure]:
    with side_by_side(rig) as versions:
        turns = [partial(_beat, each, *_open(each, 100 if options.quick else 1000)) for each in versions]
        for turn in turns:
            turn(1)
        ours, theirs = alternate(options.rounds, *(partial(turn, options.seconds) for turn in turns))

    def describe(turns: list[Beaten]) -> str:
        return cost.split(sum((turn.spent for turn in turns), Cost()), sum(turn.credited for turn in turns))

    loads = ([turn.load for turn in turns] for turns in (ours, theirs))
    yield wrk.compare("Beats a second, against the release", *loads, at_least=1)
    each_ms = ([cost.cpu_ms(turn.spent) / turn.credited for turn in turns] for turns in (ours, theirs))
    ratio, spread = ratios(*each_ms)
    detail = f"{describe(ours)} against\n    {describe(theirs)}; {spread}"
    yield Figure("  CPU time for a beat, against the release", ratio, "×", detail, at_most=1)


def _open(version: Version, count: int) -> tuple[Story, list[Phone]]:
    story, phones = version.publish(shares=10, packet_seconds=60, coupon_seconds=120), version.readers(count)
    route = f"articles/{story.slug}/readings/"
    for phone, opened in zip(phones, together(phones, lambda p: p.post(route, None, "", 201)), strict=True):
        phone.token = opened["token"]
    version.backdate(phones, AGE_SECONDS)
    return story, phones


def _beat(version: Version, story: Story, phones: list[Phone], seconds: int) -> Beaten:
    # The last turn's flush ended the readings, and the beat that resumes one asks SQL.
    together(
        phones, lambda phone: phone.post("beat/", {"token": phone.token, "seconds": 0}, "text/plain", 200)
    )
    before = version.saved(story).seconds
    requests = [wrk.post("beat/", token=phone.token, seconds=1, depth=seed.DEPTH) for phone in phones]
    with version.metered() as spent:
        load = wrk.drive(version, requests, seconds=seconds, status=200)
    version.flush()
    credited = version.saved(story).seconds - before
    load.check_stored(credited, "one-second beats")
    return Beaten(load, spent, credited)
