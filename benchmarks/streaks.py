"""The servers' CPU time for a grab and an arrival under a 30-day streak, against a plain reward's."""

from collections.abc import Callable, Iterator, Sequence
from datetime import datetime, timedelta
from functools import partial
from statistics import median
from typing import Any

from django.db import connection
from django.db.models import Sum
from django.utils import timezone

from articles.models import Article, Reading
from articles.reading import totals
from benchmarks import cost
from benchmarks.results import Figure, Options, alternate, check, ratios
from readingsite.rewards import lifecycle, stock
from redpackets.models import RedPacket
from tools import seed
from tools.http_client import Client
from tools.rig import Rig

DAYS, READINGS, ARTICLES, SECONDS_EACH = 30, 2000, 100, 30
# Each reader reads this many different articles a day.
ARTICLES_A_DAY = 10
MIN_SECONDS = 300
# Over all the readers in one turn. Many more would meet the limit on opening readings.
PASSES = 2
COPY = "INSERT INTO {table} (reader_id, {columns}) SELECT %s, {columns} FROM {table} WHERE reader_id = %s"
COPIED = {
    "articles_reading": "article_id, opened_at, day, channel, client_reported, seconds, overlap_seconds, "
    "depth, cursor_ms, counted",
    "articles_readerday": "article_id, day, seconds, cursor_ms",
}


def run(rig: Rig, options: Options) -> Iterator[Figure]:
    readers, articles = seed.signed_in(50 if options.quick else 200), seed.articles(ARTICLES)
    # In the middle of a day, which costs more than midnight does.
    since = timezone.localtime().replace(hour=0, minute=0, second=1, microsecond=0) - timedelta(days=DAYS - 1)
    _give_history(readers, articles, since)
    plain = {"article": articles[0]}
    streak = {"any_article": True, "streak_days": DAYS, "read_since": since}
    with rig.site() as site:
        client = Client(site.port)
        meter = partial(_cpu_ms, [each.pid for each in (site, rig.database, rig.redis)])
        for name, ask in (("grab", _grab), ("arrival", partial(_arrive, articles[0]))):

            def turn(terms: dict[str, Any], ask: Callable[..., None] = ask) -> float:
                packets = [_publish(terms, len(readers)) for _ in range(PASSES)]
                seed.cache_sessions(readers)
                before = meter()
                for packet in packets:
                    for reader in readers:
                        ask(client, packet, reader)
                return (meter() - before) / (len(packets) * len(readers))

            turn(streak), turn(plain)  # Imports and connections are made on the first requests.
            ours, theirs = alternate(options.rounds, partial(turn, streak), partial(turn, plain))
            ratio, spread = ratios(ours, theirs)
            detail = (
                f"{median(ours):.2f} ms against {median(theirs):.2f} ms of web, SQL and Redis, "
                f"for readers with {READINGS:,} readings; {spread}"
            )
            yield Figure(f"CPU of one {name} under a {DAYS}-day streak", ratio, "×", detail, at_most=1.5)


def _give_history(readers: Sequence[seed.Reader], articles: list[Article], since: datetime) -> None:
    """The first reader's flushed readings are made here, and SQL copies them for the rest."""
    first, rows = readers[0].pk, []
    for number in range(READINGS):
        day = number * DAYS // READINGS
        opened_at = since + timedelta(days=day)
        article = articles[(day * ARTICLES_A_DAY + number % ARTICLES_A_DAY) % ARTICLES]
        when = {"opened_at": opened_at, "day": opened_at.date()}
        rows.append(Reading(reader_id=first, article=article, seconds=SECONDS_EACH, counted=True, **when))
    Reading.objects.bulk_create(rows)
    sums = Reading.objects.filter(reader=first).values_list("article", "day").annotate(Sum("seconds"))
    totals.add_to_readers((first, pk, day.isoformat(), seconds, 0, None, None) for pk, day, seconds in sums)
    with connection.cursor() as cursor:
        for table, columns in COPIED.items():
            for reader in readers[1:]:
                cursor.execute(COPY.format(table=table, columns=columns), [reader.pk, first])
            cursor.execute(f"ANALYZE TABLE {table}")


def _publish(terms: dict[str, Any], shares: int) -> str:
    """Link-only, so that an arrival describes just the one that it names."""
    money = {
        "title": "A sample",
        "total_fen": 10 * shares,
        "stock": shares,
        "listed": False,
        "wins_per_address": 0,
    }
    packet = lifecycle.begin_new(RedPacket, money | terms | {"min_read_seconds": MIN_SECONDS}, by=None)
    stock.restock(packet)
    return packet.public_id


def _grab(client: Client, packet: str, reader: seed.Reader) -> None:
    reply = client.post(f"red-packets/{packet}/grab/", reader.session)
    check(reply.status == 201, f"a grab was told {reply.text}")


def _arrive(article: Article, client: Client, packet: str, reader: seed.Reader) -> None:
    reply = client.post("arrivals/", reader.session, article=article.slug, rewards=[packet], open=True)
    check(
        reply.status == 200 and reply.json()["rewards"][0]["stage"] == "ready", f"arriving gave {reply.text}"
    )


def _cpu_ms(leaders: list[int]) -> float:
    return sum(map(cost.group_cpu_ns, leaders)) / 1e6
