"""Beats per second, every one of them credited, from many signed-in readers."""

from collections.abc import Iterable, Iterator
from statistics import median
from typing import NamedTuple

from django.db.models import Sum

from articles.models import ArticleDay, Reading
from articles.reading import tokens
from articles.reading.flush import flush
from benchmarks import wrk
from benchmarks.baseline.models import Visit
from benchmarks.baseline.seed import make_visits
from benchmarks.contenders import BARE, BASELINE
from benchmarks.results import Figure, Options, alternate, check
from tools import seed
from tools.rig import Rig
from tools.servers import Site

# A reader earns no faster than the clock, so each has this much time in hand.
AGE_SECONDS = 3600


class Turn(NamedTuple):
    load: wrk.Load
    redis_us_each: float


def run(rig: Rig, options: Options) -> Iterator[Figure]:
    count = 500 if options.quick else 5000
    with rig.site() as product, rig.site(BASELINE) as baseline, rig.site(BARE) as bare:
        # Imports and connections are made on the first requests.
        _through_redis(rig, product, 100, 1)
        _through_sql(rig, baseline, 100, 1)
        _through_redis(rig, bare, 100, 1)
        ours, theirs, ceiling = alternate(
            options.rounds,
            lambda: _through_redis(rig, product, count, options.seconds),
            lambda: _through_sql(rig, baseline, count, options.seconds),
            lambda: _through_redis(rig, bare, count, options.seconds),
        )
    loads, baseline_loads, bare_loads = ([turn.load for turn in turns] for turns in (ours, theirs, ceiling))
    yield wrk.compare("Beats, against DRF with one UPDATE each", loads, baseline_loads, at_least=6)
    yield wrk.compare("Beats, against bare WSGI with the same script", loads, bare_loads)
    yield Figure("  Redis's CPU time for a beat", median(turn.redis_us_each for turn in ours), " µs")


def _drive(rig: Rig, site: Site, requests: Iterable[str], seconds: int) -> Turn:
    def used_seconds() -> float:
        figures = rig.redis.client.info("cpu")
        return figures["used_cpu_user"] + figures["used_cpu_sys"]

    before = used_seconds()
    load = wrk.drive(site, requests, seconds=seconds, status=200)
    return Turn(load, (used_seconds() - before) / load.answers * 1e6)


def _through_redis(rig: Rig, site: Site, count: int, seconds: int) -> Turn:
    articles = seed.articles(20)
    requests = []
    for opened in seed.readings(count, seed.accounts(count), articles, age_seconds=AGE_SECONDS):
        seed.make_live(opened, 0)
        requests.append(wrk.post("beat/", token=tokens.sign(opened), seconds=1, depth=seed.DEPTH))
    turn = _drive(rig, site, requests, seconds)
    flush(everything=True)
    readings = Reading.objects.filter(article__in=articles)
    saved = readings.aggregate(sum=Sum("seconds"))["sum"]
    turn.load.check_stored(saved, "one-second beats")
    credited = readings.filter(seconds__gt=0).count()
    check(credited >= min(count - 1, turn.load.answers), f"only {credited} of {count} readings were credited")
    by_day = ArticleDay.objects.filter(article__in=articles).aggregate(sum=Sum("seconds"))["sum"]
    check(by_day == saved, f"the readings have {saved} s, and the daily figures {by_day} s")
    return turn


def _through_sql(rig: Rig, site: Site, count: int, seconds: int) -> Turn:
    readers = seed.signed_in(count)
    seed.cache_sessions(readers)
    sessions = dict(readers)
    visits = make_visits(count, list(sessions))
    requests = (
        wrk.post("beat/", sessions[reader_id], id=pk, seconds=1, depth=seed.DEPTH)
        for pk, reader_id in visits.items()
    )
    turn = _drive(rig, site, requests, seconds)
    saved = Visit.objects.filter(pk__gte=min(visits)).aggregate(sum=Sum("seconds"))["sum"]
    turn.load.check_stored(saved, "one-second beats")
    return turn
