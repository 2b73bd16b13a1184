"""Beats per second, every one of them credited, from many signed-in readers."""

from collections.abc import Iterator

from django.db.models import Sum

from articles import tokens
from articles.flush import flush
from articles.models import Article, ArticleDay, Reading
from benchmarks import seed, wrk
from benchmarks.baseline.models import Visit
from benchmarks.results import Figure, Options, alternate, check
from benchmarks.rig import BARE, BASELINE, Rig
from tools.servers import Site

# A reader earns no faster than the clock, so each has this much time in hand.
AGE_SECONDS = 3600
ARTICLES = 20


def run(rig: Rig, options: Options) -> Iterator[Figure]:
    count = 500 if options.quick else 5000
    with rig.site() as product, rig.site(BASELINE) as baseline, rig.site(BARE) as bare:
        # Imports and connections are made on the first requests.
        _through_redis(product, 100, 1)
        _through_sql(baseline, 100, 1)
        _through_redis(bare, 100, 1)
        ours, theirs, ceiling = alternate(
            options.rounds,
            lambda: _through_redis(product, count, options.seconds),
            lambda: _through_sql(baseline, count, options.seconds),
            lambda: _through_redis(bare, count, options.seconds),
        )
        redis_us = _redis_cpu_us(rig, product, count, options.seconds)
    yield wrk.compare("Beats, against DRF with one UPDATE each", ours, theirs, at_least=6)
    yield wrk.compare("Beats, against bare WSGI with the same script", ours, ceiling)
    yield Figure("  Redis's CPU time for a beat", redis_us, " µs")


def _beats(count: int, articles: list[Article]) -> list[str]:
    requests = []
    for ticket in seed.readings(count, seed.accounts(count), articles, age_seconds=AGE_SECONDS):
        seed.make_live(ticket, 0)
        requests.append(wrk.post("beat/", token=tokens.sign(ticket), seconds=1, depth=seed.DEPTH))
    return requests


def _redis_cpu_us(rig: Rig, site: Site, count: int, seconds: int) -> float:
    def used_seconds() -> float:
        figures = rig.redis.client.info("cpu")
        return figures["used_cpu_user"] + figures["used_cpu_sys"]

    requests = _beats(count, seed.articles(ARTICLES))
    before = used_seconds()
    load = wrk.drive(site, requests, seconds=seconds, status=200)
    return (used_seconds() - before) / load.answers * 1e6


def _through_redis(site: Site, count: int, seconds: int) -> wrk.Load:
    articles = seed.articles(ARTICLES)
    load = wrk.drive(site, _beats(count, articles), seconds=seconds, status=200)
    flush(everything=True)
    readings = Reading.objects.filter(article__in=articles)
    saved = readings.aggregate(sum=Sum("seconds"))["sum"]
    load.check_stored(saved, "one-second beats")
    credited = readings.filter(seconds__gt=0).count()
    check(credited >= min(count - 1, load.answers), f"only {credited} of {count} readings were credited")
    by_day = ArticleDay.objects.filter(article__in=articles).aggregate(sum=Sum("seconds"))["sum"]
    check(by_day == saved, f"the readings have {saved} s, and the daily figures {by_day} s")
    return load


def _through_sql(site: Site, count: int, seconds: int) -> wrk.Load:
    readers = seed.signed_in(count)
    seed.cache_sessions(readers)
    sessions = dict(readers)
    visits = seed.visits(count, list(sessions))
    requests = (
        wrk.post("beat/", sessions[reader_id], id=pk, seconds=1, depth=seed.DEPTH)
        for pk, reader_id in visits.items()
    )
    load = wrk.drive(site, requests, seconds=seconds, status=200)
    saved = Visit.objects.filter(pk__gte=min(visits)).aggregate(sum=Sum("seconds"))["sum"]
    load.check_stored(saved, "one-second beats")
    return load
