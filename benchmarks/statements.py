"""SQL statements for a three-minute reading at one beat a second, as the database server counts them."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass

from django.db import connection

from articles.models import Reading
from articles.reading import tokens
from benchmarks import wrk
from benchmarks.baseline.models import Visit
from benchmarks.contenders import BASELINE
from benchmarks.results import Figure, Options, check
from readingsite.core import clock
from tools import seed
from tools.http_client import Client
from tools.rig import Rig
from tools.servers import Site

SECONDS = 180


@dataclass
class Meter:
    statements: int = 0

    @contextmanager
    def running(self) -> Iterator[None]:
        before = _questions()
        yield
        self.statements += _questions() - before - 1  # The second look counts itself.


def _questions() -> int:
    with connection.cursor() as cursor:
        cursor.execute("SHOW GLOBAL STATUS LIKE 'Questions'")
        return int(cursor.fetchone()[1])


def run(rig: Rig, options: Options) -> Iterator[Figure]:
    many = 30 if options.quick else 200
    with rig.site() as product, rig.site(BASELINE) as baseline:
        for site in (product, baseline):
            _connect_every_thread(site)
        theirs = _baseline(baseline)
        for count, name in ((1, "alone in its flush"), (many, f"among {many} in a flush")):
            opening, beating, flushing = (meter.statements / count for meter in _product(product, count))
            ours = opening + beating + flushing
            detail = f"{ours:.1f} (opening {opening:.1f}, beats {beating:.1f}, flush {flushing:.1f})"
            title = f"Fewer statements for a reading, {name}"
            yield Figure(title, theirs / ours, "×", f"{detail} against {theirs}", at_least=50)


def _readers(count: int) -> list[seed.Reader]:
    readers = seed.signed_in(count)
    seed.cache_sessions(readers)
    return readers


def _connect_every_thread(site: Site) -> None:
    """A new connection runs statements of its own, which a running site has long since paid for."""
    route = f"articles/{seed.articles(1)[0].slug}/readings/"
    wrk.drive(site, [wrk.post(route, reader.session) for reader in _readers(200)], seconds=1, status=201)
    if site.env["DJANGO_SETTINGS_MODULE"] != BASELINE:
        site.manage("flush_reading", "--all")


def _baseline(site: Site) -> int:
    client, session, meter = Client(site.port), _readers(1)[0].session, Meter()
    with meter.running():
        pk = client.post("articles/sample/readings/", session).json()["id"]
        for _ in range(SECONDS):
            client.post("beat/", session, id=pk, seconds=1, depth=seed.DEPTH)
    check(Visit.objects.get(pk=pk).seconds == SECONDS, "the baseline lost beats")
    return meter.statements


def _product(site: Site, count: int) -> tuple[Meter, Meter, Meter]:
    client, article, readers = Client(site.port), seed.articles(1)[0], _readers(count)
    opening, beating, flushing = Meter(), Meter(), Meter()
    with opening.running():
        opened = [client.post(f"articles/{article.slug}/readings/", r.session).json() for r in readers]
    signed = [_backdated(answer["token"]) for answer in opened]
    with beating.running():
        for total in range(1, SECONDS + 1):
            for token in signed:
                client.post("beat/", token=token, total=total, depth=seed.DEPTH)
    with flushing.running():
        site.manage("flush_reading", "--all")
    whole = Reading.objects.filter(article=article, seconds=SECONDS).count()
    check(whole == count, f"only {whole} of {count} readings were saved with {SECONDS} s")
    return opening, beating, flushing


def _backdated(token: str) -> str:
    """In place of waiting three minutes."""
    opened = tokens.verify(token, now_ms=clock.now_ms())
    opened_ms = opened.opened_ms - SECONDS * 1000
    Reading.objects.filter(pk=opened.reading_id).update(opened_at=clock.from_ms(opened_ms))
    return tokens.sign(opened._replace(opened_ms=opened_ms))
