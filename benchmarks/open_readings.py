"""What open readings cost while they are open: the live dashboard's time, and Redis's memory."""

import time
from collections.abc import Iterator
from statistics import median

from articles.models import Article
from articles.reading import store
from articles.reading.tokens import Opened
from benchmarks.results import Figure, Options, alternate, check, percentile, ratios
from readingsite.core import clock
from tools import seed
from tools.http_client import Client
from tools.rig import Rig

SECONDS = 180
ARTICLES = 100
FEW = 1000
# Ids as long as those of a site that has been running for years.
FIRST_ID = 100_000_000


def _open(count: int, articles: list[Article], *, signed_in: bool = True) -> None:
    """One reader each. Neither figure looks at SQL's readings, so none is inserted."""
    opened_ms = clock.now_ms() - SECONDS * 1000
    for pk in range(FIRST_ID, FIRST_ID + count):
        article = articles[hash((pk,)) % len(articles)]
        seed.make_live(Opened(pk, pk if signed_in else 0, article.pk, opened_ms), SECONDS)
    check(store.count_entries() == count, f"Redis does not hold {count:,} readings")


def dashboard(rig: Rig, options: Options) -> Iterator[Figure]:
    many, looks = (10_000, 20) if options.quick else (100_000, 100)
    articles, session = seed.articles(ARTICLES), seed.superuser()

    def times_ms(count: int) -> list[float]:
        rig.redis.wipe()
        _open(count, articles)
        client, times = Client(site.port), []
        for _ in range(looks):
            started = time.perf_counter()
            page = client.get("/admin/live/", session)
            times.append((time.perf_counter() - started) * 1000)
            unsaved = count * SECONDS
            shown = any(text in page.text for text in (f"{unsaved:,}", clock.duration(unsaved)))
            check(page.status == 200 and shown, f"the dashboard does not show {unsaved:,} unsaved seconds")
        return times

    def describe(rounds: list[list[float]]) -> str:
        times = [ms for one in rounds for ms in one]
        return f"{median(times):.1f} ms (p99 {percentile(times, 99):.1f} ms)"

    with rig.site() as site:
        times_ms(FEW)
        busy, calm = alternate(options.rounds, lambda: times_ms(many), lambda: times_ms(FEW))
    ratio, spread = ratios([median(one) for one in busy], [median(one) for one in calm])
    detail = f"{describe(busy)} against {describe(calm)}, over {ARTICLES} articles; {spread}"
    yield Figure(f"Live dashboard at {many:,} open readings, against {FEW:,}", ratio, "×", detail, at_most=2)


def memory(rig: Rig, options: Options) -> Iterator[Figure]:
    count = 10_000 if options.quick else 100_000
    articles, readers = seed.articles(ARTICLES), seed.signed_in(count // 10)

    def used_bytes() -> int:
        figures = rig.redis.client.info("memory")
        return figures["used_memory"] - figures["mem_not_counted_for_evict"]  # Less the AOF's buffer.

    for who, signed_in in (("a signed-in reader's", True), ("a visitor's", False)):
        rig.redis.wipe()
        before = used_bytes()
        _open(count, articles, signed_in=signed_in)
        each = (used_bytes() - before) / count
        yield Figure(f"Redis memory for {who} reading, among {count:,}", each, " B", at_most=400)
    rig.redis.wipe()
    before = used_bytes()
    seed.cache_sessions(readers)
    yield Figure("  and for a session, while it is cached", (used_bytes() - before) / len(readers), " B")
