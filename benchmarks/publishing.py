"""Publishing the largest red packet, while a reader keeps loading an article."""

import time
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from statistics import median

from django.db.models import Count, Sum

from benchmarks.results import Figure, Options, check, percentile
from readingsite.rewards.models import Unit
from redpackets.models import MOST_SHARES
from tools import seed
from tools.http_client import Client
from tools.rig import Rig
from tools.servers import Site

TOTAL_YUAN = 20_000
BETWEEN_PAGES_SECONDS = 0.05


def run(rig: Rig, options: Options) -> Iterator[Figure]:
    shares = 10_000 if options.quick else MOST_SHARES
    path, session = seed.articles(1)[0].get_absolute_url(), seed.superuser()
    seconds, busy_ms = [], []
    with rig.site() as site, ThreadPoolExecutor(1) as editor:
        reader = Client(site.port)
        calm_ms = [_page_ms(reader, path) for _ in range(40)]
        for _round in range(options.rounds):
            publishing = editor.submit(_publish, site, session, shares)
            while not publishing.done():
                busy_ms.append(_page_ms(reader, path))
                time.sleep(BETWEEN_PAGES_SECONDS)
            took, public_id = publishing.result()
            seconds.append(took)
            minted = Unit.objects.filter(reward__public_id=public_id).aggregate(
                shares=Count("pk"), fen=Sum("amount_fen")
            )
            check(minted == {"shares": shares, "fen": TOTAL_YUAN * 100}, f"publishing minted {minted}")
            grabbed = reader.post(f"red-packets/{public_id}/grab/", seed.signed_in(1)[0].session)
            check(grabbed.status == 201, f"it cannot be won: {grabbed}")
    detail = f"rounds {min(seconds):.1f}–{max(seconds):.1f} s"
    yield Figure(f"Publishing {shares:,} shares", median(seconds), " s", detail, at_most=10)
    detail = (
        f"{len(busy_ms)} pages, all answered: median {median(busy_ms):.0f} ms, "
        f"p99 {percentile(busy_ms, 99):.0f} ms; {median(calm_ms):.0f} ms on an idle site"
    )
    yield Figure("  the slowest article page meanwhile", max(busy_ms), " ms", detail, at_most=1000)


def _publish(site: Site, session: str, shares: int) -> tuple[float, str]:
    started = time.perf_counter()
    reply = Client(site.port).post(
        "red-packets/", session, title="A sample", total=str(TOTAL_YUAN), shares=shares, split="lucky"
    )
    check(reply.status == 201, f"publishing was answered {reply}")
    return time.perf_counter() - started, reply.json()["id"]


def _page_ms(reader: Client, path: str) -> float:
    started = time.perf_counter()
    status = reader.get(path).status
    check(status == 200, f"the article was answered {status}")
    return (time.perf_counter() - started) * 1000
